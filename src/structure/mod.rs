//! Proofs about the rules themselves: that a symmetry is true, that a board is the sum of its
//! regions, and that play ends. Each covers every position of a [`Domain`], reachable or not, and has
//! a small counted allowance. So a failure shows nothing.

mod ending;
mod measures;
mod model;
mod regions;
mod symmetry;
#[cfg(test)]
mod tests;

use crate::game::{Budget, Result};
use crate::lang::Position;
pub(crate) use ending::Ending;
pub(crate) use regions::prove_regions;
pub(crate) use symmetry::prove_symmetries;

/// The steps on diagrams that one proof may take: about a tenth of a second.
const EFFORT: u64 = 3_000_000;

/// The positions whose lists are as long as those of `shape`, and whose integers are in range.
#[derive(Clone, PartialEq)]
pub(crate) struct Domain {
    pub shape: Position,
    /// For each field, the least and the greatest integer.
    pub ranges: Vec<(i128, i128)>,
}

/// Why a claim is not proved, unless it is.
pub(crate) type Proved = std::result::Result<(), String>;

/// Runs a proof, whose failure is no failure of the call unless that is interrupted.
fn attempt(allowance: &Budget, proof: impl FnOnce() -> Result<()>) -> Result<Proved> {
    match crate::symbolic::with_stack(allowance, proof) {
        Ok(()) => Ok(Ok(())),
        Err(error) if error.is_interruption() => Err(error),
        Err(_) if !allowance.has_effort() => Ok(Err("a proof would take too long".into())),
        Err(error) => Ok(Err(error.message().into())),
    }
}
