//! Proves a theory for every position in a scope, with sets of positions as automata or as decision
//! diagrams. `docs/discovery.md` gives the argument.

mod argument;
mod attempts;
mod child;
mod descent;
mod heaps;
mod induction;
mod model;
mod radices;
mod scope;
mod strategy;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod tests_of_params;
mod variables;

use super::Counterexample;
use crate::automata::Numeration;
use crate::compile::Variant;
use crate::engine::RuleMoves;
use crate::game::{Budget, Location, Result};
use crate::lang::{Machine, Position, Setup, Value};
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
    /// A copy, if it is proved.
    pub fn if_proved(&self) -> Option<Self> {
        let Self { scope, outline, shape, system, .. } = self;
        let (scope, shape, system) = (scope.clone(), shape.clone(), system.clone());
        self.is_proved().then_some(Self {
            scope,
            status: Status::Proved,
            outline: *outline,
            shape,
            system,
        })
    }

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
        let attempts = Attempts::new(variant, theory, MOST_NODES, budget);
        if let Some(system) = &self.system {
            attempts.named.get_or_init(|| system.clone());
        }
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
    /// The values that unknown params have there.
    params: Vec<(usize, Value)>,
    /// A cap was reached.
    pub is_cut_short: bool,
}

impl Doubt {
    fn about(reason: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            place: None,
            position: None,
            params: Vec::new(),
            is_cut_short: false,
        }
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
    prove_for_all(variant, theory, shape, &[], most_nodes, budget)
}

/// The same, where the `unknown` params, which are integers, may be any natural numbers.
pub(crate) fn prove_for_all(
    variant: &Variant,
    theory: usize,
    shape: &Position,
    unknown: &[usize],
    most_nodes: usize,
    budget: &Budget,
) -> Result<Proof> {
    let mut attempts = Attempts::new(variant, theory, most_nodes, budget);
    attempts.unknown = unknown;
    let argued = crate::symbolic::with_stack(budget, || attempts.best(shape));
    let (outline, mut status) = attempts::or_unknown(argued, variant)?;
    if let Status::Unknown(doubt) = &mut status
        && !doubt.params.is_empty()
    {
        // The interpreter must agree with a refutation, and it needs the params.
        let (program, mut given) = (&variant.setup.program, variant.setup.given.clone());
        given.retain(|(index, _)| !unknown.contains(index));
        given.extend(doubt.params.iter().cloned());
        let named =
            doubt.params.iter().map(|(at, it)| format!(" {}={it}", program.params[*at].name));
        doubt.reason += &format!(", with{}", named.collect::<String>());
        if let Ok(setup) = Setup::new(program.clone(), &given, budget) {
            let fixed = Variant::new(setup, variant.misere, false)?;
            if let refuted @ Status::Refuted(_) =
                prove(&fixed, theory, shape, most_nodes, budget)?.status
            {
                status = refuted;
            }
        }
    }
    let (scope, system) =
        (outline.describe(&variant.setup, shape, unknown), attempts.named.get().cloned());
    Ok(Proof { scope, status, outline, shape: shape.clone(), system })
}
