//! A game that is open for questions. Each question has a file of its own beside this one.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::options::Warnings;
use super::recent::Recent;
use super::{Options, Position, words};
use crate::discovery::{self, Guesses, Target};
use crate::engine::RuleMoves;
use crate::game::{Budget, ErrorKind, Kind, Result, SourceFile};
use crate::lang::{Extras, Given};
use crate::load::{self, Opened, Settings};
use crate::plan::{Family, Planner};
use crate::text::encoding_named;

/// A rule file, a bundled game, a table, a graph file or an octal code, with settings as on the
/// command line. It answers every question that the `mexer` program does, and keeps what it has
/// worked out, so questions share work.
///
/// Every call fails if the rules do, if a cap is reached, if it is [cancelled](crate::Cancel), or if
/// it is given a position from another session. The session can be used again after that.
///
/// ```
/// use mexer::questions::{Solve, Tabulate};
/// use mexer::{Options, Outcome, Session};
///
/// let mut session = Session::open("takeaway", &["pile=32"], &Options::default())?;
/// let start = session.start()?;
/// let solution = session.solve(&start, &Solve::default())?;
/// assert_eq!(solution.best_move.as_deref(), Some("take(3)"));
///
/// session.set(&["pile=2..100"])?;
/// let mut losses = Tabulate::default();
/// losses.only = Some(Outcome::Loss);
/// assert_eq!(session.count(&losses)?.count, 9); // The Fibonacci numbers.
/// # Ok::<(), mexer::Error>(())
/// ```
pub struct Session {
    pub(super) name: String,
    pub(super) family: Family,
    pub(super) settings: Settings,
    pub(super) origin: Origin,
    pub(super) options: Options,
    pub(super) recent: Recent,
    /// The settings of functions that the rules were loaded with.
    functions: Vec<String>,
    is_rule_file: bool,
    warnings: Warnings,
    /// What is solved must be forgotten before the next call.
    is_stale: bool,
}

/// Where the rules come from.
#[derive(Clone)]
pub(super) enum Origin {
    Path(PathBuf),
    Text { name: String, text: String },
}

/// What sort of game a [`Session`] has.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct About {
    /// Its short name.
    pub name: String,
    /// The text that opens its rules.
    pub description: String,
    /// What the players are after.
    pub kind: Kind,
    /// It has one player.
    pub is_puzzle: bool,
    /// Its moves draw at random, so its values are expected values.
    pub has_chance: bool,
    /// Somebody wrote its rules: they were not made from a table, a graph or a code.
    pub is_rule_file: bool,
    /// It is a graph file, or the table of one.
    pub is_graph: bool,
    /// A move can split a position into components.
    pub has_parts: bool,
    /// Its rules allow canonical forms, unless play can cycle.
    pub has_forms: bool,
    /// Its rules have a `show` block.
    pub has_show: bool,
    /// The names of its params and fields.
    pub settings: Vec<String>,
    /// The names of its theories.
    pub theories: Vec<String>,
    /// The names of the settings that [`Session::tabulate`] sweeps.
    pub sweeps: Vec<String>,
}

impl Session {
    /// Opens a game. Each setting is `NAME=VALUE`.
    ///
    /// # Errors
    /// If it cannot be read, or there is a mistake in it or in the settings.
    pub fn open(game: impl AsRef<Path>, settings: &[&str], options: &Options) -> Result<Self> {
        Self::new(Origin::Path(game.as_ref().into()), settings, options)
    }

    /// Reads rules from a string. `name` stands for it in messages and tables.
    ///
    /// # Errors
    /// If there is a mistake in the rules or the settings.
    pub fn parse(name: &str, text: &str, settings: &[&str], options: &Options) -> Result<Self> {
        Self::new(Origin::Text { name: name.into(), text: text.into() }, settings, options)
    }

    /// Replaces all the settings. What is solved is kept, unless a function changes.
    ///
    /// # Errors
    /// If there is a mistake in them. The old ones then stay.
    pub fn set(&mut self, settings: &[&str]) -> Result<()> {
        self.call(|own| {
            let arguments = owned(settings);
            if Settings::functions(&arguments) == own.functions {
                own.family.make_room();
                return own.read_settings(arguments);
            }
            let (budget, warnings) = (own.family.budget.clone(), own.warnings.clone());
            *own = Self::load(own.origin.clone(), arguments, &own.options, budget, warnings)?;
            Ok(())
        })
    }

    /// What sort of game it is.
    pub fn about(&self) -> About {
        let program = &self.family.program;
        let nodes = self.settings.sweep_of_nodes(program);
        let sweeps = self.settings.sweeps().map(|(_, sweep)| sweep).chain(&nodes);
        let params = program.params.iter().map(|param| param.name.clone());
        About {
            name: self.name.clone(),
            description: program.description.clone(),
            kind: program.kind,
            is_puzzle: program.puzzle,
            has_chance: program.draw.is_some(),
            is_rule_file: self.is_rule_file,
            is_graph: program.names.is_some(),
            has_parts: program.part.is_some(),
            has_forms: (program.has_player || program.impartial)
                && program.why_not_normal_play().is_none()
                && program.draw.is_none()
                && !self.family.options.misere,
            has_show: program.show.is_some(),
            settings: params.chain(program.fields.iter().map(|field| field.name.clone())).collect(),
            theories: program.theories.iter().map(|theory| theory.name.clone()).collect(),
            sweeps: sweeps.map(|sweep| sweep.name.clone()).collect(),
        }
    }

    /// Whether any setting is a sweep.
    pub fn has_sweep(&self) -> bool {
        self.settings.sweeps().next().is_some()
    }

    /// The rules as one file, with all that they include.
    pub fn rules(&self) -> String {
        self.family.program.flattened()
    }

    /// The game's name, with the params of this position: `takeaway k=2`.
    pub fn heading(&mut self, position: &Position) -> Result<String> {
        let name = self.name.clone();
        self.ask(position, |planner| Ok(words::heading(&name, &planner.generator().variant)))
    }

    /// Proposes closed forms for the outcomes of the sweeps, or for their Grundy values, and gives
    /// those that survive a larger range.
    pub fn guess(&mut self, grundy: bool) -> Result<Guesses> {
        self.family.program.refuse_chance("closed forms that `guess` knows")?;
        let target = if grundy { Target::Grundy } else { Target::Win };
        self.call(|own| discovery::guess(&own.family, &own.settings, target))
    }

    /// The same for distances. Each guess claims the outcome too.
    ///
    /// # Errors
    /// As for [`guess`](Self::guess), and if the game has no distances.
    pub fn guess_distance(&mut self) -> Result<Guesses> {
        self.family.program.refuse_chance("distances")?;
        self.call(|own| discovery::guess(&own.family, &own.settings, Target::Distance))
    }

    /// The same for canonical forms.
    ///
    /// # Errors
    /// As for [`guess`](Self::guess), and if the game has no such forms.
    pub fn guess_value(&mut self) -> Result<Guesses> {
        self.family.program.refuse_chance("canonical forms")?;
        self.call(|own| discovery::guess(&own.family, &own.settings, Target::Value))
    }

    /// Sentences that say why each method declined the latest question, or what it did.
    pub fn explain(&mut self) -> Vec<String> {
        self.family.explain()
    }

    /// Takes the warnings so far, such as why a theory was not used.
    pub fn warnings(&mut self) -> Vec<String> {
        self.warnings.take()
    }

    /// Does one call of the library.
    pub(super) fn call<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if std::mem::take(&mut self.is_stale) {
            self.family.clear();
        }
        let result = self.family.budget.clone().call(|| work(self));
        self.is_stale |= result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Memory);
        result
    }

    /// Does a call with the planner of this position's game.
    pub(super) fn ask<T>(
        &mut self,
        position: &Position,
        work: impl FnOnce(&mut Planner<RuleMoves>) -> Result<T>,
    ) -> Result<T> {
        self.call(|own| work(own.family.planner_of(&position.setup)?))
    }

    /// The settings, for a question that takes no sweep.
    pub(super) fn given(&self) -> Result<Given> {
        self.settings.single(&self.family.program, &self.family.budget)
    }

    fn new(origin: Origin, settings: &[&str], options: &Options) -> Result<Self> {
        let budget = options.budget();
        budget.call(|| Self::load(origin, owned(settings), options, budget.clone(), <_>::default()))
    }

    fn load(
        origin: Origin,
        arguments: Vec<String>,
        options: &Options,
        budget: Budget,
        warnings: Warnings,
    ) -> Result<Self> {
        let warn = warnings.sink(options);
        let extras = Extras {
            functions: Settings::functions(&arguments),
            claim: options.claim.clone(),
            assume: if options.proved_only { Some(false) } else { options.assume.then_some(true) },
            encoding: options.file.encoding.as_deref().map(encoding_named).transpose()?,
        };
        let Opened { name, program, saved, is_rule_file } = match origin.clone() {
            Origin::Path(path) => load::open(&path, &options.file, &extras, &*warn, &budget)?,
            Origin::Text { name, text } => {
                let program = load::load_source(SourceFile { name: name.clone(), text }, &extras)?;
                Opened { name, program: Arc::new(program), saved: None, is_rule_file: true }
            }
        };
        program.warnings.iter().cloned().for_each(&*warn);
        let mut session = Self {
            family: Family::new(program, saved, options.for_family(warn), budget)?,
            settings: Settings { list: Vec::new() },
            options: options.clone(),
            recent: Recent::default(),
            functions: extras.functions,
            is_stale: false,
            name,
            origin,
            is_rule_file,
            warnings,
        };
        session.read_settings(arguments)?;
        Ok(session)
    }

    /// A table has a start of its own, and params that cannot change.
    fn read_settings(&mut self, mut arguments: Vec<String>) -> Result<()> {
        let Family { program, saved, budget, .. } = &self.family;
        let sets_player = |it: &String| it.split('=').next().map(str::trim) == Some("player");
        // Rules with `state player` know the table's first mover, and work it out for other starts.
        if program.start_player.is_none()
            && saved.as_ref().is_some_and(|saved| saved.second_player_starts)
            && !arguments.iter().any(sets_player)
        {
            arguments.push("player=1".into());
        }
        let settings = self.settings.reparse(program, &arguments, budget)?;
        if let Some(saved) = saved {
            saved.refuse_other_params(&settings)?;
        }
        self.settings = settings;
        Ok(())
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Session").field("name", &self.name).finish_non_exhaustive()
    }
}

pub(super) fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.into()).collect()
}
