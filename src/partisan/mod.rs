//! Canonical forms of short partisan games: their arithmetic, their temperatures and their notation.
//! `docs/partisan.md` describes them.

mod arithmetic;
mod atomic;
mod canonical;
mod dyadic;
mod forms;
mod heating;
mod held;
mod nimbers;
mod parse;
mod print;
mod solver;
mod stored;
mod sum_search;
#[cfg(test)]
mod tests;
mod thermograph;

pub(crate) use dyadic::Dyadic;
pub(crate) use forms::{Form, Forms};
pub(crate) use held::HeldForm;
pub(crate) use nimbers::{Halt, Nimbers};
pub(crate) use parse::{parse, parse_value};
pub(crate) use print::Notation;
pub(crate) use solver::{Sums, TwoSided, ValueSolver};
pub(crate) use stored::StoredForm;
pub(crate) use sum_search::SumSearch;

/// Indexes a pair of things, one for each player.
const LEFT: usize = 0;
const RIGHT: usize = 1;

/// The letter for these outcomes with Left to move and with Right, or `D` if either is a draw.
pub(crate) fn class_of(outcomes: [i64; 2]) -> char {
    match outcomes {
        [1, -1] => 'L',
        [-1, 1] => 'R',
        [1, 1] => 'N',
        [-1, -1] => 'P',
        _ => 'D',
    }
}
