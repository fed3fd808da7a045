//! An automaton as a file for the theorem prover Walnut.
//!
//! Walnut pads a number with any count of zeros, and gives no output where a step is missing. Ours
//! are padded only to a multiple of their system's period, and give 0 there.

use super::spaced;
use crate::automata::{Numeration, Table};

/// The systems that Walnut ships, with the size of each one's alphabet.
const SHIPPED: [(&str, &str, i64); 6] = [
    ("fibonacci", "msd_fib", 2),
    ("pell", "msd_pell", 3),
    ("tribonacci", "msd_trib", 2),
    ("recurrence(1, 3; 2, 2)", "msd_kim", 3),
    ("recurrence(1, 2, 3; 1, 0, 1)", "msd_nara", 2),
    ("recurrence(1, 2, 4, 7; 1, 1, 0, 1)", "msd_pisot4", 2),
];

/// The name of an input's alphabet, its size, and any comment that a user needs.
fn alphabet(system: &Numeration, radix: i64) -> (String, i64, String) {
    let is_it = |name: &str| Numeration::parse(name).is_ok_and(|it| it.terms() == system.terms());
    if let Some((_, name, size)) = SHIPPED.iter().find(|it| is_it(it.0)) {
        return ((*name).into(), *size, String::new());
    } else if system.is_base() {
        return (format!("msd_{}", system.source()), radix, String::new());
    }
    // Each term of an Ostrowski system is a quotient times the last, plus the one before.
    let (terms, period) = (system.terms(), system.period());
    let quotients: Vec<_> = terms.windows(2).map(|pair| (pair[1] / pair[0]) as i64).collect();
    for early in (1..=8).take_while(|early| early + period <= quotients.len()) {
        let (start, rest) = (&quotients[..early], &quotients[early..early + period]);
        if is_it(&format!("ostrowski({}; {})", spaced(start, ", "), spaced(rest, ", "))) {
            let largest = start[1..].iter().chain(rest).fold(start[0] - 1, |a, &b| a.max(b));
            let (start, rest) = (spaced(start, " "), spaced(rest, " "));
            return (
                "msd_game".into(),
                largest + 1,
                format!("# First run: ost game [0 {start}] [{rest}];\n"),
            );
        }
    }
    let comment = format!("# Walnut needs a custom base for {}.\n", system.in_words());
    (format!("{{{}}}", spaced(0..radix, ",")), radix, comment)
}

/// The digits read since the leading zeros, modulo the period; and for each count of zeros that might
/// turn out to be the padding, the table's state. `None` is before any digit but 0.
type State = Option<(usize, Vec<Option<usize>>)>;

/// `value` gives what an output of the table stands for.
pub(super) fn file(
    table: &Table,
    (system, radix): (&Numeration, i64),
    inputs: usize,
    value: impl Fn(i64) -> i64,
) -> String {
    let ((name, size, comment), period) = (alphabet(system, radix), system.period());
    let letter =
        |code: i64| (0..inputs as u32).rev().map(|at| code / size.pow(at) % size).collect();
    let letters: Vec<Vec<i64>> = (0..size.pow(inputs as u32)).map(letter).collect();
    let padded = std::iter::successors(Some(Some(0)), |at| {
        Some(at.and_then(|at| table.step(at, &letters[0])))
    });
    let padded = (0, padded.take(period).collect::<Vec<_>>());
    // Most tables stay at their start on zeros, and need no state for those.
    let skips_zeros = period == 1 && table.step(0, &letters[0]) == Some(0);
    let mut states: Vec<State> = vec![skips_zeros.then(|| padded.clone())];
    let (mut text, mut number) = (format!("{comment}{}\n", vec![name; inputs].join(" ")), 0);
    while let Some(state) = states.get(number).cloned() {
        let (read, runs) = state.as_ref().unwrap_or(&padded);
        let output = runs[(period - read) % period].map_or(0, |at| table.0[at].0);
        text += &format!("\n{number} {}\n", value(output));
        for letter in &letters {
            let runs = runs.iter().map(|at| at.and_then(|at| table.step(at, letter))).collect();
            let next =
                (state.is_some() || *letter != letters[0]).then_some(((read + 1) % period, runs));
            let to = states.iter().position(|known| *known == next).unwrap_or_else(|| {
                states.push(next);
                states.len() - 1
            });
            text += &format!("{} -> {to}\n", spaced(letter, " "));
        }
        number += 1;
    }
    text
}
