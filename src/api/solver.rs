//! The library's face for games written in Rust.

use std::path::Path;
use std::sync::Arc;

use petgraph::graph::DiGraph;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::options::Warnings;
use super::states::states;
use super::{Answer, Arrow, Detail, Extent, Node, Options, Report, answers, serialized};
use crate::engine::{MoveGenerator, RustMoves};
use crate::game::{Game, Pace, Result, Theory, Value};
use crate::plan::{ChancePlanner, Planner, QUICK_EFFORT, Theories};
use crate::table::Destination;
use crate::theory::{Candidate, RustTheory};

/// Answers questions about one game. It keeps what it has worked out, so questions share work.
pub struct Solver<G: Game> {
    planner: Planner<RustMoves<G>>,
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
        let (budget, warnings) = (options.budget(), Warnings::default());
        let quick = budget.with_effort(QUICK_EFFORT);
        let theories =
            Theories::new(options.method, options.proved_only, quick, warnings.sink(options));
        let mut generator = RustMoves::new(Arc::new(game), budget);
        (generator.symmetric, generator.misere) = (!options.no_symmetry, options.misere);
        let method = options.method;
        let new_engine = Box::new(move |it: &RustMoves<G>| it.engine(method, Pace::Full));
        let has_chance = generator.game.has_chance();
        let mut planner = Planner::new(generator, new_engine, theories);
        planner.chance = has_chance
            .then(|| ChancePlanner::new(method, options.exactness(), warnings.sink(options)));
        Self { planner, warnings, engine_only: options.engine_only || options.misere }
    }

    /// Assumes a theory, and lets it answer what the engine cannot answer quickly. It is checked first;
    /// if it fails, it is not used, and [`warnings`](Self::warnings) says why.
    pub fn add_theory(&mut self, theory: impl Theory<G>) {
        if !self.engine_only {
            let (theory, generator) = (self.bind(theory), self.planner.generator());
            let generator = generator.with_budget(generator.budget().clone());
            self.planner.theories().add(Box::new(theory), Arc::default(), generator);
        }
    }

    /// The value of a position, and a best move.
    ///
    /// # Errors
    /// If the game reports one, a cap is reached, or a score game has a cycle.
    pub fn solve(&mut self, position: &G::Position) -> Result<Answer<G::Position>> {
        self.call(|planner| answers::solve(planner, position))
    }

    /// The value alone, which is one probe if a table holds the position.
    ///
    /// # Errors
    /// As [`solve`](Self::solve).
    pub fn value(&mut self, position: &G::Position) -> Result<Value> {
        self.call(|planner| answers::value(planner, position))
    }

    /// The number of moves to the end, the winner hurrying and the loser delaying. `None` for a
    /// draw, or for endless play.
    ///
    /// # Errors
    /// As [`solve`](Self::solve), and if this is not an outcome game.
    pub fn distance(&mut self, position: &G::Position) -> Result<Option<u64>> {
        self.call(|planner| answers::distance(planner, position))
    }

    /// The Grundy value. It means something only if both players have the same moves.
    ///
    /// # Errors
    /// As [`solve`](Self::solve), and if the game has draws, extra turns, cycles or an end that is
    /// not a loss.
    pub fn grundy(&mut self, position: &G::Position) -> Result<u64> {
        self.call(|planner| answers::grundy(planner, position))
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
        self.call(|planner| states(planner, start, detail.question(), extent))
    }

    /// Compares a theory with the engine on everything reachable from the theory's starts.
    ///
    /// # Errors
    /// If those positions cannot be solved.
    pub fn check(&self, theory: impl Theory<G>) -> Result<Report<G::Position>> {
        let (theory, generator) = (self.bind(theory), self.planner.generator());
        let comparison = generator.budget().call(|| theory.check(generator))?;
        Ok(Report::of(theory.name(), comparison, |_, at| at, |child| format!("{child:?}")))
    }

    /// Takes the reasons, so far, why a theory was not used.
    pub fn warnings(&mut self) -> Vec<String> {
        self.warnings.take()
    }

    fn call<T>(&mut self, work: impl FnOnce(&mut Planner<RustMoves<G>>) -> Result<T>) -> Result<T> {
        self.planner.generator().budget().clone().call(|| work(&mut self.planner))
    }

    fn bind(&self, theory: impl Theory<G>) -> RustTheory<G> {
        RustTheory { game: self.planner.generator().game.clone(), theory: Arc::new(theory) }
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
        let destination = Destination::new(path.as_ref())?;
        self.call(|planner| serialized::save(planner, start, detail.question(), &destination))
    }

    /// Answers from this table from now on, wherever it holds the position and the value asked for.
    ///
    /// # Errors
    /// If the file is no table or is damaged, it has another [label](Game::label) or other options,
    /// or its entries do not suit this game. With a label only a sample of them is looked at.
    pub fn open(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.call(|planner| serialized::open(planner, path.as_ref()))
    }

    /// Derives each entry of the [open](Self::open) table from its children. Gives their number.
    ///
    /// # Errors
    /// If no table is open, or it is wrong or damaged.
    pub fn verify(&self) -> Result<u64> {
        self.planner.generator().budget().call(|| serialized::verify(&self.planner))
    }
}

impl<G: Game> std::fmt::Debug for Solver<G> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Solver").finish_non_exhaustive()
    }
}
