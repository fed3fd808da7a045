//! The library's face for rule files, and for all else that the program takes as a game.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use petgraph::graph::DiGraph;

use super::answers::Warnings;
use super::{Answer, Detail, Options, Position, Report};
use crate::engine::{Referee, RuleReferee};
use crate::game::{Budget, Error, ErrorKind, Result, SourceFile, Value};
use crate::lang::{self, Extras, Given, Setting};
use crate::query::{
    Adviser, Arrow, Extent, Node, Progress, Request, Session, SessionOptions, Settings,
    load_source, no_table, open_game,
};
use crate::table::Destination;
use crate::theory::check_theory;

/// A game from a rule file, under one choice of params. Settings and moves are written as on the
/// command line. It keeps what it has worked out, so questions share work.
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
    name: String,
    session: Session,
    given: Given,
    /// Its number in the session.
    game: usize,
    warnings: Warnings,
}

impl Rules {
    /// Opens a rule file, a bundled game, a saved table or a graph file.
    ///
    /// # Errors
    /// If it cannot be read, or there is a mistake in it or in the settings.
    pub fn open(game: impl AsRef<Path>, settings: &[&str], options: &Options) -> Result<Self> {
        let not_text = || Error::new(ErrorKind::File, "the path is not valid Unicode");
        let game = game.as_ref().to_str().ok_or_else(not_text)?;
        Self::new(settings, options, |settings, options, budget| {
            open_game(
                Request { game, settings, claim: None, hints: Default::default() },
                options,
                budget,
            )
        })
    }

    /// Reads rules from a string. `name` stands for it in messages and tables.
    ///
    /// # Errors
    /// If there is a mistake in the rules or the settings.
    pub fn parse(name: &str, text: &str, settings: &[&str], options: &Options) -> Result<Self> {
        Self::new(settings, options, |settings, options, budget| {
            let extras = Extras { functions: Settings::functions(settings), claim: None };
            let program =
                load_source(SourceFile { name: name.into(), text: text.into() }, &extras)?;
            let settings = Settings::parse(&program, settings, &budget)?;
            Ok((name.into(), Session::new(Arc::new(program), options, budget)?, settings))
        })
    }

    fn new(
        settings: &[&str],
        options: &Options,
        open: impl FnOnce(&[String], SessionOptions, Budget) -> Result<(String, Session, Settings)>,
    ) -> Result<Self> {
        let (warnings, budget) = (Warnings::default(), Budget::new(&options.limits));
        let options = options.session(warnings.sink());
        let (name, mut session, settings) = open(&owned(settings), options, budget)?;
        let given = settings.single(&session.program, &session.budget)?;
        Ok(Self { name, game: session.start(&given)?.0, session, given, warnings })
    }

    /// The start, with these settings of fields or `player` in place of their defaults.
    ///
    /// # Errors
    /// If a setting is malformed or sets a param, or a `require` refuses the position.
    pub fn position(&mut self, settings: &[&str]) -> Result<Position> {
        let Session { program, budget, .. } = &self.session;
        budget.restart_clock();
        let parsed = Settings::parse(program, &owned(settings), budget)?;
        if parsed.list.iter().any(|it| matches!(it.setting, Setting::Param(_)))
            || settings.iter().any(|setting| Settings::sets_function(setting))
        {
            return Err(Error::new(ErrorKind::Input, "params are set when the rules are opened"));
        }
        let given = self.given.with_all(&parsed.single(program, budget)?);
        let inner =
            self.session.adviser(self.game).referee.machine.start(&given.fields, given.player())?;
        Ok(self.own(inner))
    }

    /// The legal moves in order, each with the position that it leads to.
    ///
    /// # Errors
    /// If the rules fail there, a cap is reached, or the position is from other `Rules`. So can
    /// every other method that takes a position.
    pub fn moves(&mut self, position: &Position) -> Result<Vec<(String, Position)>> {
        let steps = self.adviser(position)?.referee.all_moves(&position.inner)?;
        Ok(steps.into_iter().map(|step| (step.label.to_string(), self.own(step.child))).collect())
    }

    /// The position after one move or several, such as `take(3) take(1)`.
    ///
    /// # Errors
    /// If a move is not legal.
    pub fn play(&mut self, position: &Position, moves: &str) -> Result<Position> {
        let to_move = position.inner.player;
        let mut progress = Progress { position: position.inner.clone(), to_move, banked: 0 };
        progress.play_all(&mut self.adviser(position)?.referee, moves)?;
        Ok(self.own(progress.position))
    }

    /// As [`Solver::solve`](crate::Solver::solve).
    pub fn solve(&mut self, position: &Position) -> Result<Answer<String>> {
        let Answer { value, best_move, source } = self.adviser(position)?.solve(&position.inner)?;
        Ok(Answer { value, best_move: best_move.map(|best| best.to_string()), source })
    }

    /// As [`Solver::value`](crate::Solver::value).
    pub fn value(&mut self, position: &Position) -> Result<Value> {
        self.adviser(position)?.value(&position.inner)
    }

    /// As [`Solver::distance`](crate::Solver::distance).
    pub fn distance(&mut self, position: &Position) -> Result<Option<u64>> {
        self.adviser(position)?.distance(&position.inner)
    }

    /// As [`Solver::grundy`](crate::Solver::grundy).
    pub fn grundy(&mut self, position: &Position) -> Result<u64> {
        self.adviser(position)?.grundy(&position.inner)
    }

    /// As [`Solver::graph`](crate::Solver::graph).
    pub fn graph(
        &mut self,
        start: &Position,
        detail: Detail,
        extent: Extent,
    ) -> Result<DiGraph<Node<Position>, Arrow<String>>> {
        let states = self.adviser(start)?.states(&start.inner, detail.question(), extent)?;
        Ok(states.map_owned(
            |_, Node { position, value, distance, grundy, source, is_trimmed }| Node {
                position: self.own(position),
                value,
                distance,
                grundy,
                source,
                is_trimmed,
            },
            |_, Arrow { label, value, is_best, again }| Arrow {
                label: label.to_string(),
                value,
                is_best,
                again,
            },
        ))
    }

    /// Compares each of the file's theories with the engine, as `mexer check` does.
    ///
    /// # Errors
    /// If there is none, the positions to compare cannot be solved, or a theory fails to run.
    pub fn check(&self) -> Result<Vec<Report<Position>>> {
        let Session { program, options, budget, .. } = &self.session;
        budget.restart_clock();
        let report = |&theory: &usize| {
            let (all, play) = (Given::default(), options.play(budget));
            let found = check_theory(program, theory, &mut |each| each(&self.given), &all, play)?;
            let own =
                |referee: RuleReferee, inner| Position { setup: referee.variant.setup, inner };
            Ok(Report::of(&program.theories[theory].name, found, own, ToString::to_string))
        };
        self.session.theories_to_test(false)?.iter().map(report).collect()
    }

    /// As [`Solver::save`](crate::Solver::save). The table holds the rules, so it can be
    /// [opened](Self::open) in their place.
    pub fn save(
        &mut self,
        start: &Position,
        detail: Detail,
        path: impl AsRef<Path>,
    ) -> Result<u64> {
        let (name, destination) = (self.name.clone(), Destination::new(path.as_ref())?);
        Ok(self
            .adviser(start)?
            .save(&start.inner, detail.question(), &name, &destination)?
            .positions)
    }

    /// Derives each entry of the table that was opened from its children. Gives their number.
    ///
    /// # Errors
    /// If these rules are not from a table, or it is wrong or damaged.
    pub fn verify(&self) -> Result<u64> {
        self.session.budget.restart_clock();
        self.session.saved.as_ref().ok_or_else(no_table)?.verify(&self.session.budget)
    }

    /// Takes the warnings so far, such as why a theory was not used.
    pub fn warnings(&mut self) -> Vec<String> {
        self.warnings.take()
    }

    fn adviser(&mut self, position: &Position) -> Result<&mut Adviser<RuleReferee>> {
        self.session.budget.restart_clock();
        let adviser = self.session.adviser(self.game);
        if !Arc::ptr_eq(&adviser.referee.variant.setup, &position.setup) {
            return Err(Error::new(ErrorKind::Input, "this position came from other `Rules`"));
        }
        Ok(adviser)
    }

    fn own(&mut self, inner: lang::Position) -> Position {
        Position { setup: self.session.adviser(self.game).referee.variant.setup.clone(), inner }
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Rules").field("name", &self.name).finish_non_exhaustive()
    }
}

fn owned(settings: &[&str]) -> Vec<String> {
    settings.iter().map(|&setting| setting.into()).collect()
}
