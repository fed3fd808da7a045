//! Sequences such as 2^n − 1, whose differences grow by a constant factor.

use num_integer::Integer;

use super::{Fit, Sequence, VARIABLE, linear};

const FEWEST_VALUES: usize = 5;

pub(super) fn fit(sequence: &Sequence) -> Option<Fit> {
    let values: Vec<_> = sequence.values.iter().copied().map(i128::from).collect();
    let [first, second, third, ..] = values[..] else { return None };
    let base =
        (third - second).checked_div(second - first).filter(|base| (2..1 << 16).contains(base))?;
    let shift = second - base * first;
    let follows = values.windows(2).all(|pair| pair[1] == base * pair[0] + shift);
    (follows && values.len() >= FEWEST_VALUES && sequence.first >= 0).then_some(())?;

    // The value at n is (times · base^n − shift · scale) / ((base − 1) · scale).
    let scale = base.checked_pow(sequence.first.try_into().ok()?).filter(|&it| it < 1 << 32)?;
    let terms = [second - first, -shift * scale, (base - 1) * scale];
    let common = terms.iter().fold(0, |common, term| term.gcd(&common));
    let [times, constant, divisor] = terms.map(|term| term / common);
    let sum = linear([(times, format!("{base}**{VARIABLE}").as_str()), (constant, "")]);
    Some(Fit::new("exponential", if divisor == 1 { sum } else { format!("({sum}) // {divisor}") }))
}
