//! A `theory` block as a candidate for the fast path.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use hashbrown::HashMap;

use super::check_lines::check_first_starts;
use super::general::Generalisations;
use super::nearby::{Breadth, LOOK_EFFORT, Look};
use super::{
    Candidate, Claimant, Comparison, Play, Proof, Status, Trust, Unproved, Verdict, check_theory,
    partisan, prove,
};
use crate::compile::ClaimRunner;
use crate::engine::{MoveGenerator, RuleMoves};
use crate::game::{Budget, Claim, Error, ErrorKind, Goal, Location, Pace, Result};
use crate::lang::ir::{ClaimKind, Theory};
use crate::lang::{Claimed, Given, Machine, Move, Position, Setting, Setup, Value};
use crate::schedule::Method;

#[derive(Clone)]
pub(crate) struct RuleClaimant {
    setup: Arc<Setup>,
    theory: usize,
    runner: ClaimRunner,
    budget: Budget,
}

impl RuleClaimant {
    pub fn new(setup: &Arc<Setup>, theory: usize, budget: &Budget, pace: Pace) -> Self {
        let runner = ClaimRunner::new(setup, theory, budget, pace);
        Self { setup: setup.clone(), theory, runner, budget: budget.clone() }
    }

    fn source(&self) -> &Theory {
        &self.setup.program.theories[self.theory]
    }
}

impl Claimant<RuleMoves> for RuleClaimant {
    fn claims(&mut self, position: &Position) -> Result<Vec<(usize, Claim<Move>)>> {
        let mut claims = Vec::new();
        for (number, claimed) in self.runner.claims(position)? {
            let (kind, span) = self.source().claims[number];
            let value = match claimed {
                Claimed::Move(label) => {
                    claims.push((number, Claim::Move(self.setup.program.shown_move(&label))));
                    continue;
                }
                Claimed::Value(value) if kind.is_two_sided() => {
                    let read = partisan::read(kind, &value, position.player, &self.budget);
                    let place = |error: Error| error.at(self.setup.program.sources.locate(span));
                    claims.extend(read.map_err(place)?.map(|claim| (number, claim)));
                    continue;
                }
                // No position is worth a number that large.
                Claimed::Value(value) => value.as_i128().unwrap_or(if value < Value::Int(0) {
                    i128::MIN
                } else {
                    i128::MAX
                }),
            };
            claims.push((
                number,
                match kind {
                    ClaimKind::Win => Claim::Outcome(if value == 0 { -1 } else { 1 }),
                    ClaimKind::Grundy => Claim::Grundy(value),
                    ClaimKind::Distance => Claim::Distance(value),
                    ClaimKind::Score => Claim::Score(value),
                    ClaimKind::Cost => Claim::Cost(value),
                    ClaimKind::Bound(goal, relation) => Claim::Bound(goal, relation, value),
                    _ => Claim::Outcome(value),
                },
            ));
        }
        Ok(claims)
    }

    fn claim_count(&self) -> usize {
        self.source().claims.len()
    }
}

/// A judge may bring thousands of params that are too large to check under, and each attempt wastes
/// a whole allowance. After this many, only a [`LATE_SHARE`]th of it is offered.
const MOST_WASTED_CHECKS: u64 = 64;
const LATE_SHARE: u64 = 32;

/// The steps that an attempt at a proof may take before an answer, and the nodes.
const PROOF_EFFORT: u64 = 12_000_000;
const PROOF_NODES: usize = 1 << 19;
/// After this many have spent that in vain, later ones get a [`LATE_SHARE`]th of it.
const MOST_WASTED_PROOFS: u64 = 4;

/// What the checks of one session's games have in common.
pub(crate) type CheckCache = Arc<Checks>;

/// A theory, and the params that its `check` lines leave to the user.
type Subject = (usize, Vec<(usize, Value)>);

#[derive(Default)]
pub(crate) struct Checks {
    as_written: Mutex<HashMap<Subject, Verdict>>,
    /// Checks under a question's own params that did not fit their allowance.
    wasted: AtomicU64,
    /// The steps that attempts at proofs have spent in vain.
    wasted_on_proofs: AtomicU64,
    general: Generalisations,
}

pub(crate) struct RuleTheory {
    claimant: RuleClaimant,
    /// The params that the user set.
    given: Vec<(usize, Value)>,
    cache: CheckCache,
    /// The allowance for checking under the question's own params.
    pinned_effort: u64,
    /// What its claims cost for each cell in the latest wide look.
    toll: u64,
    /// An attempt for each shape of position that has been asked about.
    proofs: Vec<Proof>,
    machine: Machine,
}

impl RuleTheory {
    pub fn new(
        generator: &RuleMoves,
        theory: usize,
        given: &[(usize, Value)],
        cache: CheckCache,
        pinned_effort: u64,
    ) -> Self {
        let claimant =
            RuleClaimant::new(&generator.variant.setup, theory, generator.budget(), Pace::Full);
        let machine = Machine::new(generator.variant.setup.clone(), generator.budget().clone());
        Self {
            claimant,
            given: given.to_vec(),
            cache,
            pinned_effort,
            toll: 0,
            proofs: Vec::new(),
            machine,
        }
    }

    /// How many of the `check` lines set this param.
    fn lines_setting(&self, param: usize) -> usize {
        let lines = self.claimant.source().checks.iter();
        lines
            .filter(|line| line.sweeps.iter().any(|(setting, _)| *setting == Setting::Param(param)))
            .count()
    }

    fn check_as_written(&self, generator: &RuleMoves) -> Result<Verdict> {
        let RuleClaimant { setup, theory, .. } = &self.claimant;
        let lines = self.claimant.source().checks.len();
        let left_to_user =
            self.given.iter().filter(|(param, _)| self.lines_setting(*param) < lines);
        let key = (*theory, left_to_user.cloned().collect::<Vec<_>>());
        let verdicts = || self.cache.as_written.lock().ok();
        if let Some(verdict) = verdicts().and_then(|verdicts| verdicts.get(&key).cloned()) {
            return Ok(verdict);
        }
        let (in_use, play) =
            (Given::of_params(key.1.clone()), play(generator, generator.budget(), Pace::Full));
        let mut one_row = |each: &mut dyn FnMut(&Given) -> Result<()>| each(&Given::default());
        let verdict =
            check_theory(&setup.program, *theory, &mut one_row, &in_use, play)?.verdict(false);
        if let Some(mut verdicts) = verdicts() {
            verdicts.insert(key, verdict.clone());
        }
        Ok(verdict)
    }

    /// Checks the first `starts` under the question's own params. `None` if they do not fit.
    fn check_pinned(
        &self,
        generator: &RuleMoves,
        starts: usize,
        allowance: &Budget,
    ) -> Result<Option<Comparison<RuleMoves>>> {
        let RuleClaimant { setup, theory, .. } = &self.claimant;
        let pinned = Given::of_params(setup.params.iter().cloned().enumerate().collect());
        match check_first_starts(
            &setup.program,
            *theory,
            &pinned,
            starts,
            play(generator, allowance, Pace::Quick),
        ) {
            Err(error) if !allowance.has_effort() || error.kind() == ErrorKind::Memory => Ok(None),
            result => result.map(Some),
        }
    }

    /// The whole check under the question's own params, or else a part of it that refutes.
    fn check_within_allowance(
        &self,
        generator: &RuleMoves,
    ) -> Result<Option<Comparison<RuleMoves>>> {
        let is_late = self.cache.wasted.load(Relaxed) >= MOST_WASTED_CHECKS;
        let effort = self.pinned_effort / if is_late { LATE_SHARE } else { 1 };
        let whole =
            self.check_pinned(generator, usize::MAX, &generator.budget().with_effort(effort))?;
        if whole.is_some() {
            return Ok(whole);
        }
        self.cache.wasted.fetch_add(1, Relaxed);
        // Params that a theory does not suit usually show it at the first starts, which are small.
        let allowance = generator.budget().with_effort(effort / 2);
        for starts in [4, 16, 64, 256, 1024] {
            match self.check_pinned(generator, starts, &allowance)? {
                Some(part) if part.counterexample.is_none() => {}
                part => return Ok(part),
            }
        }
        Ok(None)
    }
}

fn play<'a>(generator: &RuleMoves, budget: &'a Budget, pace: Pace) -> Play<'a> {
    Play {
        misere: false,
        symmetric: generator.variant.symmetric,
        method: Method::Auto,
        pace,
        budget,
    }
}

impl Candidate<RuleMoves> for RuleTheory {
    fn name(&self) -> &str {
        &self.claimant.source().name
    }

    fn is_assumed(&self) -> bool {
        self.claimant.source().is_assumed
    }

    fn may_claim(&self, goal: Goal) -> bool {
        self.claimant.source().claims.iter().any(|(kind, _)| match kind {
            ClaimKind::Win | ClaimKind::Outcome | ClaimKind::Value | ClaimKind::Class => {
                goal == Goal::Outcome
            }
            ClaimKind::Grundy => matches!(goal, Goal::Outcome | Goal::Grundy),
            ClaimKind::Distance => goal == Goal::Distance,
            ClaimKind::Score => goal == Goal::Score,
            ClaimKind::Cost => goal == Goal::Cost,
            ClaimKind::Move | ClaimKind::Expected | ClaimKind::Bound(..) => false,
        })
    }

    fn claims(&mut self, position: &Position) -> Result<Vec<(usize, Claim<Move>)>> {
        self.claimant.claims(position)
    }

    fn place(&self, claim: usize) -> Option<Location> {
        Some(self.claimant.setup.program.sources.locate(self.claimant.source().claims[claim].1))
    }

    fn unproved_at(
        &mut self,
        generator: &RuleMoves,
        position: &Position,
    ) -> Result<Option<Unproved>> {
        let (variant, budget) = (&generator.variant, generator.budget());
        let at = self.proofs.iter().position(|proof| proof.suits(position));
        if at.is_none() {
            let wasted = &self.cache.wasted_on_proofs;
            let is_late = wasted.load(Relaxed) >= MOST_WASTED_PROOFS * PROOF_EFFORT;
            let effort = PROOF_EFFORT / if is_late { LATE_SHARE } else { 1 };
            let allowance = budget.with_effort(effort);
            let theory = self.claimant.theory;
            let mut proof = match self.cache.general.proof(variant, theory, position, budget)? {
                Some(proof) => proof,
                None => prove(variant, theory, position, PROOF_NODES, &allowance)?,
            };
            // Running out of time says nothing about the theory.
            budget.poll()?;
            if let Status::Unknown(doubt) = &mut proof.status {
                wasted.fetch_add(effort - allowance.effort_left(), Relaxed);
                if doubt.is_cut_short {
                    doubt.reason = "a proof would take too long".into();
                }
            }
            self.proofs.push(proof);
        }
        let proof = &self.proofs[at.unwrap_or(self.proofs.len() - 1)];
        if proof.covers(&mut self.machine, position)? {
            return Ok(None);
        }
        // A proof is for lists of certain lengths.
        let has_lists = position.fields.iter().any(|field| field.as_list().is_some());
        let unproved = if has_lists { Unproved::Here } else { Unproved::Anywhere };
        Ok(Some(match &proof.status {
            Status::Proved => Unproved::Here(format!("it is proved only for {}", proof.scope)),
            Status::Refuted(it) => Unproved::Refuted(format!(
                "its proof fails at {}",
                generator.describe(&it.found.position)
            )),
            Status::Unknown(doubt) => unproved(format!("it could not be proved: {}", doubt.reason)),
        }))
    }

    fn vet(&mut self, generator: &RuleMoves) -> Result<Verdict> {
        if self.claimant.source().checks.is_empty() {
            let claims = self.claimant.claim_count();
            let (compared, pinned) = (vec![true; claims], vec![false; claims]);
            let trust = Trust { positions: 0, compared, pinned, cyclic: false, goes_round: false };
            return Ok(Verdict::Passed(trust));
        }
        let mut trust = match self.check_as_written(generator)? {
            Verdict::Passed(trust) => trust,
            failed => return Ok(failed),
        };
        let params = &self.claimant.setup.params;
        if (0..params.len()).all(|param| self.lines_setting(param) == 0) {
            trust.pinned.clone_from(&trust.compared);
            return Ok(Verdict::Passed(trust));
        }
        if let Some(comparison) = self.check_within_allowance(generator)? {
            match comparison.verdict(true) {
                Verdict::Passed(pinned) => trust.add_pinned(pinned),
                Verdict::Failed(reason) if comparison.counterexample.is_some() => {
                    return Ok(Verdict::Failed(format!("with these params {reason}")));
                }
                Verdict::Failed(_) => {}
            }
        }
        Ok(Verdict::Passed(trust))
    }

    fn contradiction_near(
        &mut self,
        generator: &RuleMoves,
        position: &Position,
        compared: &[bool],
        breadth: Breadth,
    ) -> Result<Option<String>> {
        let allowance = generator.budget().with_steps(LOOK_EFFORT);
        let generator = generator.with_budget(allowance.clone());
        if breadth == Breadth::Narrow {
            // The claimant that answers may run natively, where it counts no effort.
            return Look::new(generator, &mut self.claimant, compared, self.toll)
                .contradiction(position, breadth);
        }
        let mut theory =
            RuleClaimant::new(&self.claimant.setup, self.claimant.theory, &allowance, Pace::Quick);
        let mut look = Look::new(generator, &mut theory, compared, 0);
        let found = look.contradiction(position, breadth);
        self.toll = look.effort_a_cell();
        found
    }
}
