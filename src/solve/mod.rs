//! The solvers over keys. `docs/solvers.md` describes them.

mod alpha_beta;
mod backup;
mod bundles;
mod code;
mod crew;
mod heaps;
mod indexed;
mod intern;
mod key_map;
mod knowledge;
mod memo;
mod memory;
mod note;
mod pages;
mod probe;
mod retrograde;
mod sieve;
mod solution;
mod solver;
mod staged;
mod sums;
#[cfg(test)]
mod tests;
mod tuning;

pub(crate) use heaps::{HeapMoves, HeapValues, Part, Period, Split};
pub(crate) use intern::{Interner, WordInterner};
pub(crate) use memory::{table, while_paging_in};
pub(crate) use sieve::Sieve;
pub(crate) use solution::{Listed, Run, Solution};
pub(crate) use solver::Solver;
pub(crate) use staged::{Peers, Scratch, Site};

/// How a game is solved. Two methods that both answer give the same answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Picks from the question and the shape of the game.
    #[default]
    Auto,
    /// Lists every reachable position and works back from the ends. Handles cycles.
    Retrograde,
    /// Searches from the position, pruning where it can. Refuses a game in which it finds a cycle.
    Search,
}
