//! The methods that see a game only as keys and moves. `docs/solvers.md` describes them.

mod a_star;
mod alpha_beta;
mod backup;
mod code;
mod crew;
mod frontier;
mod indexed;
mod intern;
mod key_map;
mod knowledge;
mod memo;
pub(crate) mod memory;
mod note;
mod pages;
mod probe;
mod retrograde;
pub(crate) mod smith;
mod solution;
mod solver;
mod staged;
mod sums;
#[cfg(test)]
mod tests;
mod tuning;

pub(crate) use backup::no_grundy;
pub(crate) use intern::{Interner, WordInterner};
pub(crate) use key_map::KeyMap;
pub(crate) use solution::{Listed, Run, Solution};
pub(crate) use solver::{Found, Solver};
pub(crate) use staged::{Peers, Scratch, Site};
