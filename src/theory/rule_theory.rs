//! A `theory` block as a candidate for the fast path.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use hashbrown::HashMap;

use super::{Candidate, Claimant, Play, Verdict, check_theory};
use crate::compile::ClaimRunner;
use crate::engine::{Referee, RuleReferee};
use crate::game::{Budget, Claim, ErrorKind, Goal, Location, Result, Signal};
use crate::lang::ir::{ClaimKind, Theory};
use crate::lang::{Claimed, Given, Move, Position, Setting, Setup, Value};
use crate::solve::Method;

#[derive(Clone)]
pub(super) struct RuleClaimant {
    setup: Arc<Setup>,
    theory: usize,
    runner: ClaimRunner,
}

impl RuleClaimant {
    pub fn new(setup: &Arc<Setup>, theory: usize, budget: &Budget) -> Self {
        Self { setup: setup.clone(), theory, runner: ClaimRunner::new(setup, theory, budget) }
    }

    fn source(&self) -> &Theory {
        &self.setup.program.theories[self.theory]
    }
}

impl Claimant<RuleReferee> for RuleClaimant {
    fn claims(&mut self, position: &Position) -> Result<Vec<(usize, Claim<Move>)>> {
        let claims = self.runner.claims(position)?.into_iter().map(|(number, claimed)| {
            let value = match claimed {
                Claimed::Move(label) => return (number, Claim::Move(label)),
                // No position is worth a number that large.
                Claimed::Value(value) => value.as_i128().unwrap_or(i128::MAX),
            };
            let claim = match self.source().claims[number].0 {
                ClaimKind::Win => Claim::Outcome(if value == 0 { -1 } else { 1 }),
                ClaimKind::Outcome | ClaimKind::Move => Claim::Outcome(value),
                ClaimKind::Grundy => Claim::Grundy(value),
                ClaimKind::Distance => Claim::Distance(value),
                ClaimKind::Score => Claim::Score(value),
                ClaimKind::Cost => Claim::Cost(value),
            };
            (number, claim)
        });
        Ok(claims.collect())
    }

    fn claim_count(&self) -> usize {
        self.source().claims.len()
    }
}

/// A judge may bring thousands of params that are too large to check under, and each attempt wastes
/// a whole allowance. After this many, only a [`LATE_SHARE`]th of it is offered.
const MOST_WASTED_CHECKS: u64 = 64;
const LATE_SHARE: u64 = 32;

/// What the checks of one session's games have in common.
pub(crate) type CheckCache = Arc<Checks>;

/// A theory, and the params that its `check` lines leave to the user.
type Subject = (usize, Vec<(usize, Value)>);

#[derive(Default)]
pub(crate) struct Checks {
    as_written: Mutex<HashMap<Subject, Verdict>>,
    /// Checks under a question's own params that did not fit their allowance.
    wasted: AtomicU64,
}

pub(crate) struct RuleTheory {
    claimant: RuleClaimant,
    /// The params that the user set.
    given: Vec<(usize, Value)>,
    cache: CheckCache,
    /// The allowance for checking under the question's own params.
    pinned_effort: u64,
}

impl RuleTheory {
    pub fn new(
        referee: &RuleReferee,
        theory: usize,
        given: &[(usize, Value)],
        cache: CheckCache,
        pinned_effort: u64,
    ) -> Self {
        let claimant = RuleClaimant::new(&referee.variant.setup, theory, referee.budget());
        Self { claimant, given: given.to_vec(), cache, pinned_effort }
    }

    /// How many of the `check` lines set this param.
    fn lines_setting(&self, param: usize) -> usize {
        let lines = self.claimant.source().checks.iter();
        lines
            .filter(|line| line.sweeps.iter().any(|(setting, _)| *setting == Setting::Param(param)))
            .count()
    }

    fn check(
        &self,
        referee: &RuleReferee,
        pinned: &Given,
        in_use: &Given,
        budget: &Budget,
    ) -> Result<super::Comparison<RuleReferee>> {
        let how = Play {
            misere: false,
            symmetric: referee.variant.symmetric,
            method: Method::Auto,
            budget,
        };
        check_theory(
            &self.claimant.setup.program,
            self.claimant.theory,
            &mut |each| each(pinned),
            in_use,
            how,
        )
    }

    fn check_as_written(&self, referee: &RuleReferee) -> Result<Verdict> {
        let lines = self.claimant.source().checks.len().max(1);
        let left_to_user =
            self.given.iter().filter(|(param, _)| self.lines_setting(*param) < lines);
        let key = (self.claimant.theory, left_to_user.cloned().collect::<Vec<_>>());
        if let Some(verdict) = self.cache.as_written.lock().ok().and_then(|cache| cache.get(&key).cloned()) {
            return Ok(verdict);
        }
        let verdict = self
            .check(referee, &Given::default(), &Given::of_params(key.1.clone()), referee.budget())?
            .verdict(false);
        if let Ok(mut cache) = self.cache.as_written.lock() {
            cache.insert(key, verdict.clone());
        }
        Ok(verdict)
    }
}

impl Candidate<RuleReferee> for RuleTheory {
    fn name(&self) -> &str {
        &self.claimant.source().name
    }

    fn may_claim(&self, goal: Goal) -> bool {
        self.claimant.source().claims.iter().any(|(kind, _)| match kind {
            ClaimKind::Win | ClaimKind::Outcome => goal == Goal::Outcome,
            ClaimKind::Grundy => matches!(goal, Goal::Outcome | Goal::Grundy),
            ClaimKind::Distance => goal == Goal::Distance,
            ClaimKind::Score => goal == Goal::Score,
            ClaimKind::Cost => goal == Goal::Cost,
            ClaimKind::Move => false,
        })
    }

    fn claims(&mut self, position: &Position) -> Result<Vec<(usize, Claim<Move>)>> {
        let claims = self.claimant.claims(position);
        // A judge keeps many games, and each would hold on to the room that its largest claim took.
        // A clone has the native code and none of that, nor any `@cache` results.
        if !self.claimant.setup.program.functions.iter().any(|function| function.cached) {
            self.claimant = self.claimant.clone();
        }
        claims
    }

    fn place(&self, claim: usize) -> Option<Location> {
        Some(self.claimant.setup.program.sources.locate(self.claimant.source().claims[claim].1))
    }

    fn vet(&mut self, referee: &RuleReferee) -> Result<Verdict> {
        let mut trust = match self.check_as_written(referee)? {
            Verdict::Passed(trust) => trust,
            failed => return Ok(failed),
        };
        let params = &self.claimant.setup.params;
        if (0..params.len()).all(|param| self.lines_setting(param) == 0) {
            trust.checked_params = true;
            return Ok(Verdict::Passed(trust));
        }
        let pinned = Given::of_params(params.iter().cloned().enumerate().collect());
        let is_late = self.cache.wasted.load(Relaxed) >= MOST_WASTED_CHECKS;
        let effort = self.pinned_effort / if is_late { LATE_SHARE } else { 1 };
        match self.check(referee, &pinned, &Given::default(), &referee.budget().with_effort(effort)) {
            Err(error) if error.is(Signal::EffortSpent) || error.kind() == ErrorKind::Memory => {
                self.cache.wasted.fetch_add(1, Relaxed);
            }
            Err(error) => return Err(error),
            Ok(comparison) => match comparison.verdict(true) {
                Verdict::Passed(pinned) => trust.add_pinned(pinned),
                Verdict::Failed(reason) if comparison.counterexample.is_some() => {
                    return Ok(Verdict::Failed(format!("with these params {reason}")));
                }
                Verdict::Failed(_) => {}
            },
        }
        Ok(Verdict::Passed(trust))
    }
}
