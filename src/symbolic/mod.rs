//! Runs rules on every position at once, with sets of positions as decision diagrams or as automata.

pub(crate) mod bits;
pub(crate) mod diagrams;
pub(crate) mod integer;
pub(crate) mod logic;
pub(crate) mod mixed;
pub(crate) mod pieces;
pub(crate) mod run;
pub(crate) mod symbol;
pub(crate) mod unknowns;

/// Operations on diagrams recurse once for each variable.
const STACK_BYTES: usize = 64 << 20;

/// Does symbolic work on a stack that is large enough for it.
pub(crate) fn with_stack<T>(
    budget: &crate::game::Budget,
    work: impl FnOnce() -> crate::game::Result<T>,
) -> crate::game::Result<T> {
    budget.admit_untouched(STACK_BYTES as u64)?;
    stacker::grow(STACK_BYTES, work)
}
