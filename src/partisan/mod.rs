//! Canonical forms of short partisan games: their arithmetic, their temperatures and their notation.
//! `docs/partisan.md` describes them.

mod arithmetic;
mod atomic;
mod canonical;
mod dyadic;
mod forms;
mod held;
mod parse;
mod print;
mod solver;
mod stored;
#[cfg(test)]
mod tests;
mod thermograph;

pub(crate) use dyadic::Dyadic;
pub(crate) use forms::{Form, Forms};
pub(crate) use held::HeldForm;
pub(crate) use parse::parse;
pub(crate) use print::Notation;
pub(crate) use solver::{Sums, TwoSided, ValueSolver};
pub(crate) use stored::StoredForm;

/// Indexes a pair of things, one for each player.
const LEFT: usize = 0;
const RIGHT: usize = 1;
