//! One rule file under many choices of params, with the work that they share.

use std::sync::Arc;

use hashbrown::HashMap;

use super::adviser::Warn;
use super::trusted::Record;
use super::{Adviser, QUICK_EFFORT, Saved, Settings};
use crate::compile::Variant;
use crate::engine::RuleReferee;
use crate::game::{Budget, Error, ErrorKind, Result};
use crate::lang::{Given, Position, Program, Setup, Value};
use crate::solve::Method;
use crate::text::closest;
use crate::theory::{CheckCache, Play, RuleTheory};

/// Solved games are kept until there are this many.
pub(super) const MOST_GAMES: usize = 512;

#[derive(Clone)]
pub(crate) struct SessionOptions {
    pub misere: bool,
    pub symmetric: bool,
    pub engine_only: bool,
    pub theory: Option<String>,
    pub method: Method,
    pub warn: Warn,
}

impl SessionOptions {
    pub fn play<'a>(&self, budget: &'a Budget) -> Play<'a> {
        Play { misere: self.misere, symmetric: self.symmetric, method: self.method, budget }
    }
}

pub(crate) struct Session {
    pub program: Arc<Program>,
    pub options: SessionOptions,
    pub budget: Budget,
    /// Those that `--theory` leaves.
    pub theories: Vec<usize>,
    /// The table that the rules came from.
    pub saved: Option<Saved>,
    quick_budget: Budget,
    checks: CheckCache,
    /// One for each theory of the program.
    records: Vec<Arc<Record>>,
    games: Vec<Game>,
    places: HashMap<Vec<(usize, Value)>, usize>,
    latest: usize,
}

struct Game {
    given: Vec<(usize, Value)>,
    adviser: Adviser<RuleReferee>,
}

impl Session {
    pub fn new(program: Arc<Program>, options: SessionOptions, budget: Budget) -> Result<Self> {
        let names = || program.theories.iter().map(|theory| theory.name.as_str());
        let is_chosen = |index: &usize| {
            options.theory.as_ref().is_none_or(|name| *name == program.theories[*index].name)
        };
        let theories: Vec<_> = (0..program.theories.len()).filter(is_chosen).collect();
        if let Some(name) = options.theory.as_ref().filter(|_| theories.is_empty()) {
            let error =
                Error::new(ErrorKind::Input, format!("this game has no theory named `{name}`"));
            return Err(match closest(name, names()) {
                Some(near) => error.help(format!("did you mean `{near}`?")),
                None if program.theories.is_empty() => error,
                None => error.help(format!("it has: {}", names().collect::<Vec<_>>().join(", "))),
            });
        }
        program.warnings.iter().for_each(|warning| (options.warn)(warning.clone()));
        let (quick_budget, checks, games, places) =
            (budget.with_effort(QUICK_EFFORT), CheckCache::default(), Vec::new(), HashMap::new());
        Ok(Self {
            records: program.theories.iter().map(|_| Arc::default()).collect(),
            program,
            options,
            budget,
            theories,
            saved: None,
            quick_budget,
            checks,
            games,
            places,
            latest: 0,
        })
    }

    /// The number of the game with these params, good until the next [`make_room`](Self::make_room),
    /// and its start position.
    pub fn start(&mut self, given: &Given) -> Result<(usize, Position)> {
        let game = self.game(given)?;
        Ok((game, self.adviser(game).referee.machine.start(&given.fields, given.player())?))
    }

    /// The number of the game with these params.
    pub fn game(&mut self, given: &Given) -> Result<usize> {
        // Comparing with the latest is instant for the same list, where hashing it is not.
        if self.games.get(self.latest).is_none_or(|game| game.given != given.params) {
            self.latest = match self.places.get(&given.params) {
                Some(&place) => place,
                None => self.add(&given.params)?,
            };
        }
        Ok(self.latest)
    }

    /// Reads `NAME=VALUE` arguments. A table has a start of its own, and params that cannot change.
    pub fn settings(&self, arguments: &[String]) -> Result<Settings> {
        let sets_player = |it: &String| it.split('=').next().map(str::trim) == Some("player");
        // Rules with `state player` know the table's first mover, and work it out for other starts.
        let is_second = self.program.start_player.is_none()
            && self.saved.as_ref().is_some_and(|saved| saved.second_player_starts);
        let player = (is_second && !arguments.iter().any(sets_player)).then(|| "player=1".into());
        let arguments: Vec<_> = arguments.iter().cloned().chain(player).collect();
        let settings = Settings::parse(&self.program, &arguments, &self.budget)?;
        self.saved.iter().try_for_each(|saved| saved.refuse_other_params(&settings))?;
        Ok(settings)
    }

    /// The theories that `check` and `prove` are about. One from `--claim` comes last in the rules.
    pub fn theories_to_test(&self, has_claim: bool) -> Result<Vec<usize>> {
        let last = self.program.theories.len().saturating_sub(1);
        let theories = if has_claim { vec![last] } else { self.theories.clone() };
        if theories.is_empty() {
            let error = Error::new(ErrorKind::Input, "this game has no theory to check");
            Err(error.help("add a `theory` block, or state one with --claim 'win = …'"))
        } else if self.options.misere && !has_claim {
            let message = "theories describe the rules as written, so --misere has none";
            Err(Error::new(ErrorKind::Unsupported, message)
                .help("state one for misère play with --claim"))
        } else {
            Ok(theories)
        }
    }

    pub fn adviser(&mut self, game: usize) -> &mut Adviser<RuleReferee> {
        &mut self.games[game].adviser
    }

    pub(super) fn game_count(&self) -> usize {
        self.games.len()
    }

    /// Forgets solved games if there are many, or if several are taking much of the memory.
    pub fn make_room(&mut self) {
        let is_tight = || self.budget.memory_used() > self.budget.memory_left();
        if self.games.len() >= MOST_GAMES || self.games.len() > 1 && is_tight() {
            self.games.clear();
            self.places.clear();
        }
    }

    /// Sentences for `--explain`, about the game last asked about.
    pub fn explain(&self) -> Vec<String> {
        self.games.get(self.latest).map(|game| game.adviser.explain()).unwrap_or_default()
    }

    fn add(&mut self, params: &[(usize, Value)]) -> Result<usize> {
        let SessionOptions { misere, symmetric, engine_only, method, ref warn, .. } = self.options;
        let setup = Setup::new(self.program.clone(), params, &self.budget)?;
        let referee =
            RuleReferee::new(Variant::new(setup, misere, symmetric)?, self.budget.clone());
        let mut adviser = Adviser::new(referee, method, self.quick_budget.clone(), warn.clone());
        adviser.table =
            self.saved.as_ref().map(|saved| saved.lookup_for(&adviser.referee)).transpose()?;
        // Theories describe the rules as written.
        for &theory in self.theories.iter().filter(|_| !engine_only && !misere) {
            let record = self.records[theory].clone();
            let theory = RuleTheory::new(
                &adviser.referee,
                theory,
                params,
                self.checks.clone(),
                QUICK_EFFORT,
            );
            adviser.add_theory(Box::new(theory), record);
        }
        self.games.push(Game { given: params.to_vec(), adviser });
        self.places.insert(params.to_vec(), self.games.len() - 1);
        Ok(self.games.len() - 1)
    }
}
