//! The library's face for games written in Rust.

use std::sync::{Arc, Mutex};

use crate::engine::{Referee, RustReferee};
use crate::game::{Budget, Claim, Game, Limits, Result, Theory, Value};
use crate::query::{Adviser, Best, QUICK_EFFORT, Question, Source};
use crate::solve::Method;
use crate::theory::RustTheory;

/// How to solve.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The caps. The time limit counts from when the solver is made.
    pub limits: Limits,
    /// The method.
    pub method: Method,
}

/// What a position is worth, and how to play it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer<M> {
    /// For the player to move.
    pub value: Value,
    /// The first move that keeps the value; none in a lost or finished position, or if a theory
    /// gives the value and no move. A [`Game`]'s move is the position that it leads to.
    pub best_move: Option<M>,
    /// Where the answer came from.
    pub source: Source,
}

/// The result of comparing a theory with the engine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report<P> {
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

/// Answers questions about one game. It keeps what it has worked out, so questions share work.
pub struct Solver<G: Game> {
    adviser: Adviser<RustReferee<G>>,
    warnings: Arc<Mutex<Vec<String>>>,
}

impl<G: Game> Solver<G> {
    /// A solver with the default options.
    pub fn new(game: G) -> Self {
        Self::with_options(game, &Options::default())
    }

    /// A solver with these options.
    pub fn with_options(game: G, options: &Options) -> Self {
        let (budget, warnings) = (Budget::new(&options.limits), Arc::<Mutex<Vec<_>>>::default());
        let (quick, log) = (budget.with_effort(QUICK_EFFORT), warnings.clone());
        let warn = Arc::new(move |warning| _ = log.lock().map(|mut log| log.push(warning)));
        Self {
            adviser: Adviser::new(
                RustReferee::new(Arc::new(game), budget),
                options.method,
                quick,
                warn,
            ),
            warnings,
        }
    }

    /// Lets a theory answer what the engine cannot answer quickly. It is checked first; if it
    /// fails, it is not used, and [`warnings`](Self::warnings) says why.
    pub fn add_theory(&mut self, theory: impl Theory<G>) {
        let theory = self.bind(theory);
        self.adviser.add_theory(Box::new(theory));
    }

    /// The value of a position, and a best move.
    ///
    /// # Errors
    /// If the game reports one, a cap is reached, or a score game has a cycle.
    pub fn solve(&mut self, position: &G::Position) -> Result<Answer<G::Position>> {
        let reply = self
            .adviser
            .answer(position, Question { best: Best::IfKnown, ..Question::default() })?;
        let value = Value::new(self.adviser.referee.traits().kind, reply.worth.value);
        Ok(Answer { value, best_move: reply.best_move, source: reply.source })
    }

    /// The number of moves to the end, the winner hurrying and the loser delaying. `None` for a
    /// draw, or for endless play.
    ///
    /// # Errors
    /// As [`solve`](Self::solve), and if this is not an outcome game.
    pub fn distance(&mut self, position: &G::Position) -> Result<Option<u64>> {
        let reply =
            self.adviser.answer(position, Question { distance: true, ..Question::default() })?;
        Ok(reply.distance)
    }

    /// The Grundy value. It means something only if both players have the same moves.
    ///
    /// # Errors
    /// As [`solve`](Self::solve), and if the game has draws, extra turns, cycles or an end that is
    /// not a loss.
    pub fn grundy(&mut self, position: &G::Position) -> Result<u64> {
        let reply =
            self.adviser.answer(position, Question { grundy: true, ..Question::default() })?;
        Ok(reply.grundy.map_or(0, i64::unsigned_abs))
    }

    /// Compares a theory with the engine on everything reachable from the theory's starts.
    ///
    /// # Errors
    /// If those positions cannot be solved.
    pub fn check(&self, theory: impl Theory<G>) -> Result<Report<G::Position>> {
        let comparison = self.bind(theory).check(&self.adviser.referee)?;
        let (holds, positions) = (comparison.holds(), comparison.positions);
        let counterexample = comparison.counterexample.map(|found| Counterexample {
            claim: found.claim.name(),
            claimed: match &found.claim {
                Claim::Move(child) => format!("{child:?}"),
                claim => claim.number().unwrap_or_default(),
            },
            actual: found.actual.to_string(),
            position: found.position,
        });
        Ok(Report { holds, positions, counterexample })
    }

    /// Takes the reasons, so far, why a theory was not used.
    pub fn warnings(&mut self) -> Vec<String> {
        self.warnings.lock().map(|mut warnings| std::mem::take(&mut *warnings)).unwrap_or_default()
    }

    fn bind(&self, theory: impl Theory<G>) -> RustTheory<G> {
        RustTheory { game: self.adviser.referee.game.clone(), theory: Arc::new(theory) }
    }
}
