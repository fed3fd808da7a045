//! Lost pairs whose smaller number is a multiple of a quadratic irrational, rounded down.

use super::{Fit, linear};

const FEWEST_PAIRS: usize = 8;
/// A few pairs suit several numbers, which only a larger range tells apart.
const MOST_FITS: usize = 4;
/// Times the square of 10^18, this still fits in 128 bits.
const LARGEST_RADICAND: i128 = 170;

/// `losses` are the lost values of two variables with these names.
pub(crate) fn beatty_pairs(losses: &[(i64, i64)], names: [&str; 2]) -> Vec<Fit> {
    let mut pairs: Vec<(i128, i128)> =
        losses.iter().map(|&(a, b)| (a.abs_diff(b).into(), a.min(b).into())).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let step = pairs.iter().map(|&(gap, _)| gap).find(|&gap| gap > 0).unwrap_or(1);
    if pairs.len() < FEWEST_PAIRS || pairs.iter().any(|&(gap, _)| gap % step != 0 || gap >= 1 << 40)
    {
        return Vec::new();
    }
    let radicands = (2..=LARGEST_RADICAND).filter(|radicand| radicand.isqrt().pow(2) != *radicand);
    let numbers = radicands
        .flat_map(|it| (1..=6).flat_map(move |over| (-12..=12).map(move |plus| (plus, it, over))));
    let suits = |&(plus, radicand, over): &(i128, i128, i128)| {
        let multiple = |k: i128| (plus * k + (radicand * k * k).isqrt()).div_euclid(over);
        pairs.iter().all(|&(gap, least)| multiple(gap / step) == least)
    };
    let mut numbers: Vec<_> = numbers.filter(suits).collect();
    numbers.sort_by_key(|&(plus, radicand, over)| plus.abs() + radicand + over);
    // (2 + √20) / 4 is (1 + √5) / 2 again.
    let is_reduced = |&(plus, radicand, over): &(i128, i128, i128)| {
        (2..=over).all(|by| over % by != 0 || plus % by != 0 || radicand % (by * by) != 0)
    };
    numbers
        .into_iter()
        .filter(is_reduced)
        .take(MOST_FITS)
        .map(|number| written(number, step, names))
        .collect()
}

fn written((plus, radicand, over): (i128, i128, i128), step: i128, [a, b]: [&str; 2]) -> Fit {
    let gap = format!("abs({a} - {b})");
    let k = if step == 1 { gap.clone() } else { format!("({gap} // {step})") };
    let sum = linear([(1, format!("isqrt({radicand} * {k}**2)").as_str()), (plus, &k)]);
    let multiple = if over == 1 { sum } else { format!("({sum}) // {over}") };
    let off_step = if step == 1 { String::new() } else { format!("{gap} % {step} != 0 or ") };
    let (number, apart) =
        (linear([(plus, ""), (1, &format!("√{radicand}"))]), linear([(step, "k")]));
    let number = if over == 1 { number } else { format!("({number}) / {over}") };
    Fit {
        summary: Some(format!("the losses are ⌊kα⌋ and ⌊kα⌋ + {apart}, with α = {number}")),
        ..Fit::new("beatty", format!("{off_step}min({a}, {b}) != {multiple}"))
    }
}
