//! Losses that the digits of one variable give, in a base that another sets.

use super::{Column, Fit, linear};

/// What is counted, as the next state of an automaton from each of two on a digit `d`; and in Rust.
type Count = (&'static str, [&'static str; 2], fn(bool, i64) -> bool);

const COUNTS: [Count; 2] = [
    ("ends in an # number of zeros", ["int(¤d¤ == 0)", "0"], |is_odd, digit| {
        digit == 0 && !is_odd
    }),
    ("has an # sum of digits", ["¤d¤ % 2", "1 - ¤d¤ % 2"], |is_odd, digit| {
        is_odd != (digit % 2 == 1)
    }),
];

/// `wins` are 1 or 0. At 0, which has no digits, they may be an exception.
pub(crate) fn in_varying_base(number: &Column, base: &Column, wins: &[i64]) -> Option<Fit> {
    let choices = [0, 1].into_iter().flat_map(|more| COUNTS.map(|count| (more, count)));
    choices.flat_map(|it| [(it, false), (it, true)]).find_map(
        |((more, (words, steps, step)), loses_odd)| {
            let mut exceptions = Vec::new();
            for ((&n, &base), &win) in number.values.iter().zip(&base.values).zip(wins) {
                let base = Some(base + more).filter(|&base| (2..=64).contains(&base) && n >= 0)?;
                let rests = std::iter::successors(Some(n), |rest| Some(rest / base));
                let digits: Vec<_> =
                    rests.take_while(|&rest| rest > 0).map(|rest| rest % base).collect();
                if (digits.into_iter().rfold(false, step) == loses_odd) == (win == 1) {
                    exceptions.push((n == 0).then_some(())?);
                }
            }
            let (n, base) = (&number.text, linear([(1, base.text.as_str()), (more.into(), "")]));
            let state = |is_odd: bool| {
                let (output, to) = (u8::from(is_odd == loses_odd), steps[usize::from(is_odd)]);
                format!("    ({output}, {{¤d¤: {to} for ¤d¤ in range({base})}}),\n")
            };
            let (first, but) = match (exceptions.is_empty(), loses_odd) {
                (true, _) => (String::new(), ""),
                (false, true) => (format!("{n} > 0 and "), ", and 0"),
                (false, false) => (format!("{n} == 0 or "), ", but for 0"),
            };
            let words = words.replace('#', if loses_odd { "odd" } else { "even" });
            Some(Fit {
                summary: Some(format!("in base {base}, the losses are where {n} {words}{but}")),
                helpers: format!("const ¤LOSSES¤ = [\n{}{}]\n", state(false), state(true)),
                ..Fit::new("digits", format!("{first}not automaton(¤LOSSES¤, {base}, {n})"))
            })
        },
    )
}
