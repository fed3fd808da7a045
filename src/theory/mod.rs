//! Claims against solutions.

mod check_lines;
mod compare;
mod expected;
mod general;
mod nearby;
mod partisan;
mod progress;
mod prove;
mod rule_theory;
mod rust_theory;

pub(crate) use check_lines::{Play, check_claimant, check_theory};
pub(crate) use compare::{Actual, Comparison, Counterexample};
pub(crate) use expected::{Compared, check_expected, claimed_values};
pub(crate) use nearby::{Breadth, LOOK_EFFORT};
pub(crate) use prove::{Doubt, MOST_NODES, Proof, Status, Strategy, prove, prove_for_all};
pub(crate) use rule_theory::{CheckCache, RuleClaimant, RuleTheory};
pub(crate) use rust_theory::RustTheory;

use crate::engine::MoveGenerator;
use crate::game::{Claim, Goal, Location, Result};

/// A theory of one game, ready to make claims. Clones are for other threads.
pub(crate) trait Claimant<R: MoveGenerator>: Clone + Send {
    /// The claims made about a position, each with its number. A theory is trusted claim by claim.
    fn claims(&mut self, position: &R::Position) -> Result<Vec<(usize, Claim<R::Move>)>>;

    /// How many numbers there are.
    fn claim_count(&self) -> usize;
}

/// A theory that could answer in place of the engine.
pub(crate) trait Candidate<R: MoveGenerator>: Send {
    fn name(&self) -> &str;

    /// False if it certainly makes no claim that gives this goal.
    fn may_claim(&self, goal: Goal) -> bool;

    fn claims(&mut self, position: &R::Position) -> Result<Vec<(usize, Claim<R::Move>)>>;

    /// Where a claim is written.
    fn place(&self, _claim: usize) -> Option<Location> {
        None
    }

    /// Whether it may answer without a proof.
    fn is_assumed(&self) -> bool {
        true
    }

    /// Why it is not proved for this position and all that can follow, unless it is.
    fn unproved_at(&mut self, _generator: &R, _position: &R::Position) -> Result<Option<Unproved>> {
        Ok(Some(Unproved::Anywhere("only a rule file's theory can be proved".into())))
    }

    /// Compares it with the engine.
    fn vet(&mut self, generator: &R) -> Result<Verdict>;

    /// How its `compared` claims disagree with the rules at this position or just after, if a short
    /// look shows that they do. The generator has the allowance for one look.
    fn contradiction_near(
        &mut self,
        generator: &R,
        position: &R::Position,
        compared: &[bool],
        breadth: Breadth,
    ) -> Result<Option<String>>;
}

/// Why a theory is not proved for a position.
pub(crate) enum Unproved {
    /// It may yet be for another.
    Here(String),
    Anywhere(String),
    Refuted(String),
}

/// What a theory's checks showed.
#[derive(Clone, Debug)]
pub(crate) enum Verdict {
    Passed(Trust),
    /// With the reason, worded to follow the theory's name.
    Failed(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Trust {
    pub positions: u64,
    /// Whether each claim was compared at least once.
    pub compared: Vec<bool>,
    /// The same, under the params of the question.
    pub pinned: Vec<bool>,
    /// Whether the checks met a position that can be reached from itself.
    pub cyclic: bool,
    /// Whether following its moves could fail to end a game that it must end.
    pub goes_round: bool,
}

impl Trust {
    /// Adds what the check under the question's own params showed.
    fn add_pinned(&mut self, pinned: Self) {
        self.pinned = pinned.pinned;
        self.positions += pinned.positions;
        self.cyclic |= pinned.cyclic;
        self.goes_round |= pinned.goes_round;
        self.compared.iter_mut().zip(pinned.compared).for_each(|(own, more)| *own |= more);
    }
}
