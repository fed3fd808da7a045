//! The library's face for games written in Rust.

use std::path::Path;
use std::sync::Arc;

use petgraph::graph::DiGraph;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::answers::Warnings;
use super::{Answer, Detail, Options, Report};
use crate::engine::{Referee, RustReferee};
use crate::game::{Budget, Game, Result, Theory, Value};
use crate::query::{Adviser, Arrow, Extent, Node, QUICK_EFFORT};
use crate::table::Destination;
use crate::theory::{Candidate, RustTheory};

/// Answers questions about one game. It keeps what it has worked out, so questions share work.
pub struct Solver<G: Game> {
    adviser: Adviser<RustReferee<G>>,
    warnings: Warnings,
    engine_only: bool,
}

/// A solved [`Game`]. A move is named by the position that it leads to.
type Solved<P> = DiGraph<Node<P>, Arrow<P>>;

impl<G: Game> Solver<G> {
    /// A solver with the default options.
    pub fn new(game: G) -> Self {
        Self::with_options(game, &Options::default())
    }

    /// A solver with these options.
    pub fn with_options(game: G, options: &Options) -> Self {
        let (budget, warnings) = (Budget::new(&options.limits), Warnings::default());
        let quick = budget.with_effort(QUICK_EFFORT);
        let mut referee = RustReferee::new(Arc::new(game), budget);
        (referee.symmetric, referee.misere) = (!options.no_symmetry, options.misere);
        let adviser = Adviser::new(referee, options.method, quick, warnings.sink());
        Self { adviser, warnings, engine_only: options.engine_only || options.misere }
    }

    /// Lets a theory answer what the engine cannot answer quickly. It is checked first; if it
    /// fails, it is not used, and [`warnings`](Self::warnings) says why.
    pub fn add_theory(&mut self, theory: impl Theory<G>) {
        if !self.engine_only {
            let theory = self.bind(theory);
            self.adviser.add_theory(Box::new(theory), Arc::default());
        }
    }

    /// The value of a position, and a best move.
    ///
    /// # Errors
    /// If the game reports one, a cap is reached, or a score game has a cycle.
    pub fn solve(&mut self, position: &G::Position) -> Result<Answer<G::Position>> {
        self.afresh().solve(position)
    }

    /// The value alone, which is one probe if a table holds the position.
    ///
    /// # Errors
    /// As [`solve`](Self::solve).
    pub fn value(&mut self, position: &G::Position) -> Result<Value> {
        self.afresh().value(position)
    }

    /// The number of moves to the end, the winner hurrying and the loser delaying. `None` for a
    /// draw, or for endless play.
    ///
    /// # Errors
    /// As [`solve`](Self::solve), and if this is not an outcome game.
    pub fn distance(&mut self, position: &G::Position) -> Result<Option<u64>> {
        self.afresh().distance(position)
    }

    /// The Grundy value. It means something only if both players have the same moves.
    ///
    /// # Errors
    /// As [`solve`](Self::solve), and if the game has draws, extra turns, cycles or an end that is
    /// not a loss.
    pub fn grundy(&mut self, position: &G::Position) -> Result<u64> {
        self.afresh().grundy(position)
    }

    /// The positions that can be reached, with their values and moves. Node 0 is the start.
    ///
    /// # Errors
    /// As [`solve`](Self::solve), and if the graph is larger than the extent allows.
    pub fn graph(
        &mut self,
        start: &G::Position,
        detail: Detail,
        extent: Extent,
    ) -> Result<Solved<G::Position>> {
        self.afresh().states(start, detail.question(), extent)
    }

    /// Compares a theory with the engine on everything reachable from the theory's starts.
    ///
    /// # Errors
    /// If those positions cannot be solved.
    pub fn check(&self, theory: impl Theory<G>) -> Result<Report<G::Position>> {
        self.adviser.referee.budget().restart_clock();
        let theory = self.bind(theory);
        let comparison = theory.check(&self.adviser.referee)?;
        Ok(Report::of(theory.name(), comparison, |_, at| at, |child| format!("{child:?}")))
    }

    /// Takes the reasons, so far, why a theory was not used.
    pub fn warnings(&mut self) -> Vec<String> {
        self.warnings.take()
    }

    /// Gives a call the whole of the time limit.
    fn afresh(&mut self) -> &mut Adviser<RustReferee<G>> {
        self.adviser.referee.budget().restart_clock();
        &mut self.adviser
    }

    fn bind(&self, theory: impl Theory<G>) -> RustTheory<G> {
        RustTheory { game: self.adviser.referee.game.clone(), theory: Arc::new(theory) }
    }
}

/// Tables. A position's key is its serde form, so equal positions must serialize alike.
impl<G: Game<Position: Serialize + DeserializeOwned>> Solver<G> {
    /// Solves everything that can be reached from `start`, and writes it as a table. Gives the
    /// number of positions.
    ///
    /// # Errors
    /// As [`solve`](Self::solve), and if the file cannot be written. Any old table is left whole.
    pub fn save(
        &mut self,
        start: &G::Position,
        detail: Detail,
        path: impl AsRef<Path>,
    ) -> Result<u64> {
        self.afresh().save_serialized(start, detail.question(), &Destination::new(path.as_ref())?)
    }

    /// Answers from this table from now on, wherever it holds the position and the value asked for.
    ///
    /// # Errors
    /// If the file is no table or is damaged, it has another [label](Game::label) or other options,
    /// or a sample of its entries does not suit this game. Only [`verify`](Self::verify) looks at them all.
    pub fn open(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.afresh().open_serialized(path.as_ref())
    }

    /// Derives each entry of the [open](Self::open) table from its children. Gives their number.
    ///
    /// # Errors
    /// If no table is open, or it is wrong or damaged.
    pub fn verify(&self) -> Result<u64> {
        self.adviser.referee.budget().restart_clock();
        self.adviser.verify_serialized()
    }
}

impl<G: Game> std::fmt::Debug for Solver<G> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Solver").finish_non_exhaustive()
    }
}
