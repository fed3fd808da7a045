//! Proves a theory for every position in a scope, with sets of positions as decision diagrams.
//! `docs/discovery.md` gives the argument.

mod argument;
mod descent;
mod induction;
mod integer;
mod logic;
mod model;
mod run;
mod scope;
mod symbol;
#[cfg(test)]
mod tests;
mod variables;

use super::Counterexample;
use crate::compile::Variant;
use crate::engine::RuleMoves;
use crate::game::{Budget, ErrorKind, Location, Result};
use crate::lang::Position;
use scope::Outline;

/// The most diagram nodes that a proof may use, and what each takes with its share of the caches.
pub(crate) const MOST_NODES: usize = 1 << 24;
const BYTES_A_NODE: u64 = 48;
/// The diagram library recurses once for each variable.
const STACK_BYTES: usize = 64 << 20;
/// It also starts two threads of its own, and panics if it cannot.
const LIBRARY_STACKS_BYTES: u64 = 8 << 20;

pub(crate) struct Proof {
    /// The positions that it speaks of, in words.
    pub scope: String,
    pub status: Status,
}

pub(crate) enum Status {
    Proved,
    Refuted(Box<Refutation>),
    Unknown(Doubt),
}

pub(crate) struct Refutation {
    pub found: Counterexample<RuleMoves>,
    /// The theory is right about everything that can follow this position, and so really wrong
    /// here. Otherwise it is wrong here or further on.
    pub is_pinned: bool,
}

/// Why there is neither a proof nor a refutation.
pub(crate) struct Doubt {
    pub reason: String,
    pub place: Option<Location>,
    pub position: Option<Position>,
}

impl Doubt {
    fn about(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), place: None, position: None }
    }
}

impl From<Doubt> for Status {
    fn from(doubt: Doubt) -> Self {
        Self::Unknown(doubt)
    }
}

/// Lists are taken to be as long as those of `shape`. Passing a cap makes the status unknown.
pub(crate) fn prove(
    variant: &Variant,
    theory: usize,
    shape: &Position,
    most_nodes: usize,
    budget: &Budget,
) -> Result<Proof> {
    // One operation on diagrams can take minutes, and cannot be interrupted.
    let owned = (variant.clone(), shape.clone(), budget.for_this_call());
    let argue = move || {
        let (variant, shape, budget) = &owned;
        budget.admit_untouched(LIBRARY_STACKS_BYTES)?;
        // Measured here, since this thread's stack counts against a limit on address space.
        let affordable = (budget.memory_left() / 2 / BYTES_A_NODE) as usize;
        argument::argue(variant, theory, shape, most_nodes.min(affordable).max(1 << 12), budget)
    };
    let argued = budget.wait_for(STACK_BYTES, argue).flatten();
    let (outline, status) = match argued {
        // A fault in the rules may lie outside the scope.
        Err(error)
            if matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::Rules)
                || error.kind().is_cap() =>
        {
            let doubt = Doubt { place: error.location().cloned(), ..Doubt::about(error.message()) };
            (Outline::plain(variant.program().kind), doubt.into())
        }
        argued => argued?,
    };
    Ok(Proof { scope: outline.describe(&variant.setup, shape), status })
}
