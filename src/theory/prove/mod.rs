//! Proves a theory for every position in a scope, with sets of positions as automata or as decision
//! diagrams. `docs/discovery.md` gives the argument.

mod argument;
mod attempts;
mod child;
mod descent;
mod heaps;
mod induction;
mod model;
mod scope;
mod strategy;
#[cfg(test)]
mod tests;
mod variables;

use std::cell::OnceCell;
use std::rc::Rc;

use super::Counterexample;
use crate::automata::Numeration;
use crate::compile::Variant;
use crate::engine::RuleMoves;
use crate::game::{Budget, Location, Result};
use crate::lang::{Machine, Position, Value};
use attempts::Attempts;
use scope::{Extent, Outline};
pub(crate) use strategy::Strategy;

/// The most nodes that the diagrams of a proof, or one automaton, may have.
pub(crate) const MOST_NODES: usize = 1 << 24;

pub(crate) struct Proof {
    /// The positions that it speaks of, in words.
    pub scope: String,
    pub status: Status,
    outline: Outline,
    shape: Position,
    /// The system that the rules or the theory name.
    system: Option<Numeration>,
}

impl Proof {
    pub fn is_proved(&self) -> bool {
        matches!(self.status, Status::Proved)
    }

    /// Whether it is proved with no limit on the integers that have no declared bounds.
    pub fn is_unbounded(&self) -> bool {
        self.is_proved() && self.outline.extent == Extent::Unbounded
    }

    pub fn is_any_length(&self) -> bool {
        self.is_proved() && self.outline.is_any_length
    }

    /// Whether it speaks of positions with lists as long as this one's.
    pub fn suits(&self, position: &Position) -> bool {
        fn is_like(a: &Value, b: &Value) -> bool {
            a.as_list().zip(b.as_list()).is_none_or(|(a, b)| {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| is_like(&a, &b))
            })
        }
        self.is_any_length()
            || self.shape.fields.iter().zip(&position.fields).all(|(a, b)| is_like(a, b))
    }

    /// For the same rules and theory, if they suit automata.
    pub fn strategy(&self, variant: &Variant, theory: usize, budget: &Budget) -> Result<Strategy> {
        let named = Rc::new(self.system.clone().map_or_else(OnceCell::new, OnceCell::from));
        let attempts = Attempts { variant, theory, most_nodes: MOST_NODES, budget, named };
        crate::symbolic::with_stack(budget, || Strategy::new(&attempts, &self.shape))
    }

    /// Whether it is proved for this position, and so for all that can follow.
    pub fn covers(&self, machine: &mut Machine, position: &Position) -> Result<bool> {
        Ok(self.is_proved() && self.suits(position) && self.outline.has(machine, position)?)
    }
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
    /// A cap was reached.
    pub is_cut_short: bool,
}

impl Doubt {
    fn about(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), place: None, position: None, is_cut_short: false }
    }
}

impl From<Doubt> for Status {
    fn from(doubt: Doubt) -> Self {
        Self::Unknown(doubt)
    }
}

/// Lists are taken to be as long as those of `shape`, unless their length makes no difference.
/// Passing a cap makes the status unknown.
pub(crate) fn prove(
    variant: &Variant,
    theory: usize,
    shape: &Position,
    most_nodes: usize,
    budget: &Budget,
) -> Result<Proof> {
    let attempts = Attempts { variant, theory, most_nodes, budget, named: Default::default() };
    let argued = crate::symbolic::with_stack(budget, || attempts.best(shape));
    let (outline, status) = attempts::or_unknown(argued, variant)?;
    let scope = outline.describe(&variant.setup, shape);
    Ok(Proof {
        scope,
        status,
        outline,
        shape: shape.clone(),
        system: attempts.named.get().cloned(),
    })
}
