//! What the library is asked with, and what it answers.

use std::sync::{Arc, Mutex};

use crate::engine::Referee;
use crate::game::{Claim, Limits, Value};
use crate::query::{Question, SessionOptions, Source, Warn};
use crate::solve::Method;
use crate::theory::Comparison;

/// How to solve.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The caps. The time limit is for each call.
    pub limits: Limits,
    /// The method.
    pub method: Method,
    /// Treat symmetric positions as different ones.
    pub no_symmetry: bool,
    /// Swap win and loss at every end, and use no theory. Only for two-player outcome games.
    pub misere: bool,
    /// Never answer from a theory.
    pub engine_only: bool,
}

impl Options {
    pub(crate) fn session(&self, warn: Warn) -> SessionOptions {
        let &Self { method, no_symmetry, misere, engine_only, .. } = self;
        SessionOptions { misere, symmetric: !no_symmetry, engine_only, theory: None, method, warn }
    }
}

/// What a position is worth, and how to play it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer<M> {
    /// For the player to move.
    pub value: Value,
    /// The first move that keeps the value; none in a lost or finished position, or if a theory
    /// gives the value and no move. A [`Game`](crate::Game)'s move is the position that it leads to.
    pub best_move: Option<M>,
    /// Where the answer came from.
    pub source: Source,
}

/// The result of comparing a theory with the engine.
#[derive(Clone, Debug)]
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
#[derive(Clone, Debug)]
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

/// What a table or a graph holds besides each position's value. Only outcome games have these.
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
    pub(super) fn of<R: Referee>(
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
            position: position(found.referee, found.position),
        });
        Self { theory: theory.into(), holds, positions, counterexample }
    }
}

/// Warnings that wait to be asked for, since the library prints nothing.
#[derive(Clone, Default)]
pub(super) struct Warnings(Arc<Mutex<Vec<String>>>);

impl Warnings {
    pub fn sink(&self) -> Warn {
        let log = self.0.clone();
        Arc::new(move |warning| _ = log.lock().map(|mut log| log.push(warning)))
    }

    pub fn take(&self) -> Vec<String> {
        self.0.lock().map(|mut warnings| std::mem::take(&mut *warnings)).unwrap_or_default()
    }
}
