//! What [`Rules`](super::Rules) and a [`Solver`](super::Solver) are asked with, and what they answer.

use serde::Serialize;

use super::data::Exact;
use crate::engine::MoveGenerator;
use crate::game::{Assumed, Claim, Result, Value};
use crate::plan::{Planner, Question, Source};
use crate::theory::Comparison;

/// What a position is worth, and how to play it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Answer<M> {
    /// For the player to move.
    pub value: Value,
    /// In a game of chance, what the [options](super::Options::exact) ask for besides.
    #[serde(flatten)]
    pub exact: Exact,
    /// The first move that keeps the value; none in a lost or finished position, or if a theory
    /// gives the value and no move. A [`Game`](crate::Game)'s move is the position that it leads to.
    pub best_move: Option<M>,
    /// Where the answer came from.
    #[serde(flatten)]
    pub source: Source,
    /// What it assumes.
    #[serde(skip_serializing_if = "Assumed::is_empty")]
    pub assumed: Assumed,
}

/// The result of comparing a theory with the engine.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report<P> {
    /// The theory's name.
    pub theory: String,
    /// Whether it claimed something, and every claim was right.
    pub holds: bool,
    /// How many positions it made claims about.
    pub positions: u64,
    /// The simplest position at which it is wrong.
    pub counterexample: Option<Counterexample<P>>,
}

/// A position at which a theory is wrong.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Counterexample<P> {
    /// The position.
    pub position: P,
    /// The kind of claim: `outcome`, `grundy`, `distance`, `score`, `cost` or `move`.
    pub claim: &'static str,
    /// What the theory says, in words.
    pub claimed: String,
    /// What the engine finds, in words.
    pub actual: String,
}

/// What a table, a graph or a picture holds besides each position's value. Only outcome games have these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Detail {
    /// The number of moves to the end.
    pub distance: bool,
    /// The Grundy value.
    pub grundy: bool,
}

impl Detail {
    /// Values alone.
    pub const NONE: Self = Self { distance: false, grundy: false };
    /// Distances too.
    pub const DISTANCE: Self = Self { distance: true, grundy: false };
    /// Grundy values too.
    pub const GRUNDY: Self = Self { distance: false, grundy: true };

    pub(super) fn question(self) -> Question {
        Question { distance: self.distance, grundy: self.grundy, ..Question::default() }
    }
}

impl<P> Report<P> {
    pub(super) fn of<R: MoveGenerator>(
        theory: &str,
        comparison: Comparison<R>,
        position: impl FnOnce(R, R::Position) -> P,
        label: impl FnOnce(&R::Move) -> String,
    ) -> Self {
        let (holds, positions) = (comparison.holds(), comparison.positions);
        let counterexample = comparison.counterexample.map(|found| Counterexample {
            claim: found.claim.name(),
            claimed: match &found.claim {
                Claim::Move(claimed) => label(claimed),
                claim => claim.number().unwrap_or_default(),
            },
            actual: found.actual.to_string(),
            position: position(found.generator, found.position),
        });
        Self { theory: theory.into(), holds, positions, counterexample }
    }
}

pub(super) fn solve<R: MoveGenerator>(
    planner: &mut Planner<R>,
    position: &R::Position,
) -> Result<Answer<R::Move>> {
    planner.chance.iter().try_for_each(|it| it.exactness().validate(true))?;
    let reply = planner.answer(position, Question::of_move())?;
    let (value, exact) =
        (reply.value(planner.generator().traits().kind), Exact::of(reply.expected.as_deref()));
    Ok(Answer {
        value,
        exact,
        best_move: reply.best_move,
        source: reply.source,
        assumed: reply.assumed,
    })
}

pub(super) fn value<R: MoveGenerator>(planner: &mut Planner<R>, at: &R::Position) -> Result<Value> {
    let reply = planner.answer(at, Question::default())?;
    Ok(reply.value(planner.generator().traits().kind))
}

pub(super) fn distance<R: MoveGenerator>(
    planner: &mut Planner<R>,
    at: &R::Position,
) -> Result<Option<u64>> {
    Ok(planner.answer(at, Detail::DISTANCE.question())?.distance)
}

pub(super) fn grundy<R: MoveGenerator>(planner: &mut Planner<R>, at: &R::Position) -> Result<u64> {
    Ok(planner.answer(at, Detail::GRUNDY.question())?.grundy.map_or(0, i64::unsigned_abs))
}
