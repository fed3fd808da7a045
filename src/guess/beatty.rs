//! Lost pairs whose smaller number is a multiple of a quadratic irrational, rounded down.

use super::{Fit, linear};

const FEWEST_PAIRS: usize = 8;
/// Times the square of 10^18, this still fits in 128 bits.
const LARGEST_RADICAND: i128 = 170;

/// `losses` are the lost values of two variables with these names.
pub(crate) fn beatty_pairs(losses: &[(i64, i64)], [a, b]: [&str; 2]) -> Option<Fit> {
    let mut pairs: Vec<_> =
        losses.iter().map(|&(a, b)| (a.abs_diff(b).into(), a.min(b).into())).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let step: i128 = pairs.iter().map(|&(gap, _)| gap).find(|&gap| gap > 0)?;
    (pairs.len() >= FEWEST_PAIRS && pairs.iter().all(|&(gap, _)| gap % step == 0 && gap < 1 << 40))
        .then_some(())?;
    let radicands =
        || (2..=LARGEST_RADICAND).filter(|radicand| radicand.isqrt().pow(2) != *radicand);
    let mut numbers = radicands()
        .flat_map(|it| (1..=6).flat_map(move |over| (-12..=12).map(move |plus| (plus, it, over))));
    let (plus, radicand, over) = numbers.find(|&(plus, radicand, over)| {
        let multiple = |k: i128| (plus * k + (radicand * k * k).isqrt()).div_euclid(over);
        pairs.iter().all(|&(gap, least): &(i128, i128)| multiple(gap / step) == least)
    })?;
    let gap = format!("abs({a} - {b})");
    let k = if step == 1 { gap.clone() } else { format!("({gap} // {step})") };
    let sum = linear([(1, format!("isqrt({radicand} * {k}**2)").as_str()), (plus, &k)]);
    let multiple = if over == 1 { sum } else { format!("({sum}) // {over}") };
    let off_step = if step == 1 { String::new() } else { format!("{gap} % {step} != 0 or ") };
    let (number, apart) =
        (linear([(plus, ""), (1, &format!("√{radicand}"))]), linear([(step, "k")]));
    let number = if over == 1 { number } else { format!("({number}) / {over}") };
    Some(Fit {
        summary: Some(format!("the losses are ⌊kα⌋ and ⌊kα⌋ + {apart}, with α = {number}")),
        ..Fit::new("beatty", format!("{off_step}min({a}, {b}) != {multiple}"))
    })
}
