//! The library's face for one game from a rule file, with the same calls as a `Solver`.

use std::fmt;
use std::path::Path;

use petgraph::graph::DiGraph;

use super::save::save;
use super::session::owned;
use super::states::states;
use super::{Answer, Arrow, Detail, Extent, Node, Options, Position, Report, Session, answers};
use crate::engine::{MoveGenerator, RuleMoves};
use crate::game::{Error, ErrorKind, Result, Value};
use crate::lang::{Given, Setting};
use crate::load::{Settings, Underway};
use crate::table::Destination;

/// A game from a rule file, under one choice of params. Settings and moves are written as on the
/// command line. It keeps what it has worked out, so questions share work. A [`Session`] answers
/// more kinds of question.
///
/// ```
/// use mexer::{Options, Outcome, Rules, Value};
///
/// let mut game = Rules::open("takeaway", &["k=2"], &Options::default())?;
/// let start = game.position(&["pile=32"])?;
/// assert_eq!(game.solve(&start)?.best_move.as_deref(), Some("take(3)"));
///
/// let next = game.play(&start, "take(3)")?;
/// assert_eq!(next.to_string(), "pile=29 cap=6");
/// assert_eq!(game.value(&next)?, Value::Outcome(Outcome::Loss));
/// # Ok::<(), mexer::Error>(())
/// ```
pub struct Rules {
    session: Session,
    given: Given,
}

impl Rules {
    /// Opens a rule file, a bundled game, a saved table or a graph file.
    ///
    /// # Errors
    /// If it cannot be read, or there is a mistake in it or in the settings.
    pub fn open(game: impl AsRef<Path>, settings: &[&str], options: &Options) -> Result<Self> {
        Self::new(Session::open(game, settings, options)?)
    }

    /// Reads rules from a string. `name` stands for it in messages and tables.
    ///
    /// # Errors
    /// If there is a mistake in the rules or the settings.
    pub fn parse(name: &str, text: &str, settings: &[&str], options: &Options) -> Result<Self> {
        Self::new(Session::parse(name, text, settings, options)?)
    }

    fn new(mut session: Session) -> Result<Self> {
        session.start()?;
        Ok(Self { given: session.given()?, session })
    }

    /// The start, with these settings of fields or `player` in place of their defaults.
    ///
    /// # Errors
    /// If a setting is malformed or sets a param, or a `require` refuses the position.
    pub fn position(&mut self, settings: &[&str]) -> Result<Position> {
        self.session.call(|Session { family, .. }| {
            let parsed = Settings::parse(&family.program, &owned(settings), &family.budget)?;
            if parsed.list.iter().any(|it| matches!(it.setting, Setting::Param(_)))
                || settings.iter().any(|setting| Settings::sets_function(setting))
            {
                return Err(Error::new(
                    ErrorKind::Input,
                    "params are set when the rules are opened",
                ));
            }
            let given = self.given.with_all(&parsed.single(&family.program, &family.budget)?);
            let (game, start) = family.start(&given)?;
            Ok(Position::new(&family.planner(game).generator().variant.setup, start))
        })
    }

    /// The legal moves in order, each with the position that it leads to.
    ///
    /// # Errors
    /// If the rules fail there, a cap is reached, or the position is from other `Rules`. So can
    /// every other method that takes a position.
    pub fn moves(&mut self, position: &Position) -> Result<Vec<(String, Position)>> {
        let Position { setup, inner } = position;
        let steps =
            self.session.ask(position, |planner| planner.generator_mut().all_moves(inner))?;
        Ok(steps
            .into_iter()
            .map(|it| (it.label.to_string(), Position::new(setup, it.child)))
            .collect())
    }

    /// The position after one move or several, such as `take(3) take(1)`.
    ///
    /// # Errors
    /// If a move is not legal.
    pub fn play(&mut self, position: &Position, moves: &str) -> Result<Position> {
        let to_move = position.inner.player;
        let mut game = Underway { position: position.inner.clone(), to_move, banked: 0 };
        self.session.ask(position, |planner| game.play_all(planner.generator_mut(), moves))?;
        Ok(Position::new(&position.setup, game.position))
    }

    /// As [`Solver::solve`](crate::Solver::solve).
    pub fn solve(&mut self, position: &Position) -> Result<Answer<String>> {
        let Answer { value, exact, best_move, source, assumed } =
            self.session.ask(position, |planner| answers::solve(planner, &position.inner))?;
        Ok(Answer {
            value,
            exact,
            best_move: best_move.map(|best| best.to_string()),
            source,
            assumed,
        })
    }

    /// As [`Solver::value`](crate::Solver::value).
    pub fn value(&mut self, position: &Position) -> Result<Value> {
        self.session.ask(position, |planner| answers::value(planner, &position.inner))
    }

    /// As [`Solver::distance`](crate::Solver::distance).
    pub fn distance(&mut self, position: &Position) -> Result<Option<u64>> {
        self.session.ask(position, |planner| answers::distance(planner, &position.inner))
    }

    /// As [`Solver::grundy`](crate::Solver::grundy).
    pub fn grundy(&mut self, position: &Position) -> Result<u64> {
        self.session.ask(position, |planner| answers::grundy(planner, &position.inner))
    }

    /// As [`Solver::graph`](crate::Solver::graph).
    pub fn graph(
        &mut self,
        start: &Position,
        detail: Detail,
        extent: Extent,
    ) -> Result<DiGraph<Node<Position>, Arrow<String>>> {
        let question = detail.question();
        let states =
            self.session.ask(start, |planner| states(planner, &start.inner, question, extent))?;
        Ok(states.map_owned(
            |_, Node { position, value, distance, grundy, source, assumed, is_trimmed }| Node {
                position: Position::new(&start.setup, position),
                value,
                distance,
                grundy,
                source,
                assumed,
                is_trimmed,
            },
            |_, Arrow { label, value, is_best, again, chance, draws }| Arrow {
                label: label.to_string(),
                value,
                is_best,
                again,
                chance,
                draws,
            },
        ))
    }

    /// Compares each of the file's theories with the engine, as `mexer check` does.
    ///
    /// # Errors
    /// If there is none, the positions to compare cannot be solved, or a theory fails to run.
    pub fn check(&self) -> Result<Vec<Report<Position>>> {
        let own = |generator: RuleMoves, inner| Position { setup: generator.variant.setup, inner };
        let mut reports = Vec::new();
        self.session.family.budget.call(|| {
            self.session.compare(&mut |theory, comparison| {
                reports.push(Report::of(&theory.name, comparison, own, ToString::to_string));
                Ok(())
            })
        })?;
        Ok(reports)
    }

    /// As [`Solver::save`](crate::Solver::save). The table holds the rules, so it can be
    /// [opened](Self::open) in their place.
    pub fn save(
        &mut self,
        start: &Position,
        detail: Detail,
        path: impl AsRef<Path>,
    ) -> Result<u64> {
        let (name, destination) = (self.session.name.clone(), Destination::new(path.as_ref())?);
        self.session.ask(start, |planner| {
            Ok(save(
                planner,
                std::slice::from_ref(&start.inner),
                (detail.question(), false),
                &name,
                &destination,
            )?
            .positions)
        })
    }

    /// Derives each entry of the table that was opened from its children. Gives their number.
    ///
    /// # Errors
    /// If these rules are not from a table, or it is wrong or damaged.
    pub fn verify(&self) -> Result<u64> {
        Ok(self.session.verify()?.verified)
    }

    /// Takes the warnings so far, such as why a theory was not used.
    pub fn warnings(&mut self) -> Vec<String> {
        self.session.warnings()
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Rules").field("name", &self.session.name).finish_non_exhaustive()
    }
}
