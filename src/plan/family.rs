//! One rule file under many choices of params: a planner for each, and the work that they share.

use std::sync::Arc;

use hashbrown::HashMap;

use super::trusted::Record;
use super::{Lookup, Planner, QUICK_EFFORT, Theories};
use crate::compile::Variant;
use crate::engine::{Engine, RuleMoves};
use crate::game::{Budget, Error, ErrorKind, Pace, Result, Warn};
use crate::lang::{Given, Position, Program, Setup, Value};
use crate::load::{Saved, allow_sums};
use crate::schedule::Method;
use crate::text::closest;
use crate::theory::{CheckCache, Play, RuleTheory};

/// Solved games are kept until there are this many.
pub(super) const MOST_GAMES: usize = 512;

#[derive(Clone)]
pub(crate) struct FamilyOptions {
    pub misere: bool,
    pub symmetric: bool,
    pub engine_only: bool,
    pub proved_only: bool,
    pub theory: Option<String>,
    pub method: Method,
    pub warn: Warn,
    /// Makes an engine with the methods that solve other games on the way, and so lie above this module.
    pub new_engine: fn(&RuleMoves, &FamilyOptions) -> Engine<Position>,
}

pub(crate) struct Family {
    pub program: Arc<Program>,
    /// The table that the rules came from.
    pub saved: Option<Saved>,
    pub options: FamilyOptions,
    pub budget: Budget,
    /// Those that `--theory` leaves.
    pub theories: Vec<usize>,
    quick_budget: Budget,
    checks: CheckCache,
    /// One for each theory of the program.
    records: Vec<Arc<Record>>,
    games: Vec<Planner<RuleMoves>>,
    places: HashMap<Vec<(usize, Value)>, usize>,
    latest: usize,
}

impl Family {
    pub fn new(
        program: Arc<Program>,
        saved: Option<Saved>,
        mut options: FamilyOptions,
        budget: Budget,
    ) -> Result<Self> {
        if let Some(saved) = &saved {
            saved.confirm_misere(options.misere)?;
            options.misere = saved.keys.variant().misere;
            options.symmetric &= saved.keys.variant().symmetric;
        }
        Ok(Self {
            theories: match &options.theory {
                Some(name) => vec![theory_named(&program, name)?],
                None => (0..program.theories.len()).collect(),
            },
            records: program.theories.iter().map(|_| Arc::default()).collect(),
            quick_budget: budget.with_effort(QUICK_EFFORT),
            checks: CheckCache::default(),
            games: Vec::new(),
            places: HashMap::new(),
            latest: 0,
            program,
            saved,
            options,
            budget,
        })
    }

    /// How the games of a check are solved.
    pub fn play(&self) -> Play<'_> {
        let FamilyOptions { misere, symmetric, method, .. } = self.options;
        Play { misere, symmetric, method, pace: Pace::Full, budget: &self.budget }
    }

    /// The number of the game with these params, good until the next [`make_room`](Self::make_room).
    pub fn game(&mut self, given: &Given) -> Result<usize> {
        match self.find(&given.params) {
            Some(game) => Ok(game),
            None => self.add(Setup::new(self.program.clone(), &given.params, &self.budget)?),
        }
    }

    /// The same, but `None` if a `require` refuses the params.
    pub fn game_if_allowed(&mut self, given: &Given) -> Result<Option<usize>> {
        if let Some(game) = self.find(&given.params) {
            return Ok(Some(game));
        }
        let setup = Setup::if_allowed(self.program.clone(), &given.params, &self.budget)?;
        setup.map(|setup| self.add(setup)).transpose()
    }

    /// The game, and its start position.
    pub fn start(&mut self, given: &Given) -> Result<(usize, Position)> {
        let game = self.game(given)?;
        let machine = &mut self.planner(game).generator_mut().machine;
        Ok((game, machine.start(&given.fields, given.player())?))
    }

    /// The same, but `None` if a `require` refuses either.
    pub fn start_if_allowed(&mut self, given: &Given) -> Result<Option<(usize, Position)>> {
        let Some(game) = self.game_if_allowed(given)? else { return Ok(None) };
        let machine = &mut self.planner(game).generator_mut().machine;
        Ok(machine.start_if_allowed(&given.fields, given.player())?.map(|start| (game, start)))
    }

    /// The sum of these starts, which all have the params of `base`.
    pub fn start_sum(
        &mut self,
        base: &Given,
        starts: impl Iterator<Item = Result<Given>>,
    ) -> Result<(usize, Position)> {
        allow_sums(&self.program)?;
        let (game, mut components) = (self.game(base)?, Vec::new());
        for start in starts {
            self.budget.poll()?;
            components.push(self.start(&start?)?.1);
        }
        let first = components
            .first()
            .map(|first| first.player)
            .or(base.player().filter(|_| self.program.has_player));
        Ok((game, Position::sum(components, first.unwrap_or_default())))
    }

    pub fn planner(&mut self, game: usize) -> &mut Planner<RuleMoves> {
        &mut self.games[game]
    }

    /// The planner of the game that a position was made in, even if that has been forgotten since.
    pub fn planner_of(&mut self, setup: &Arc<Setup>) -> Result<&mut Planner<RuleMoves>> {
        if !Arc::ptr_eq(&setup.program, &self.program) {
            return Err(Error::new(ErrorKind::Input, "this position came from other `Rules`"));
        }
        let game = match self.find(&setup.given) {
            Some(game) => game,
            None => self.add(setup.clone())?,
        };
        Ok(self.planner(game))
    }

    pub fn game_count(&self) -> usize {
        self.games.len()
    }

    /// Forgets solved games if there are many, or if several are taking much of the memory.
    pub fn make_room(&mut self) {
        let is_tight = || self.budget.is_half_used();
        if self.games.len() >= MOST_GAMES || self.games.len() > 1 && is_tight() {
            self.clear();
        }
    }

    /// Forgets every other game, and gives this one's new number.
    pub fn keep_only(&mut self, game: usize) -> usize {
        let kept = self.games.swap_remove(game);
        self.clear();
        self.places.insert(kept.generator().variant.setup.given.clone(), 0);
        self.games.push(kept);
        self.latest = 0;
        0
    }

    pub fn clear(&mut self) {
        self.games.clear();
        self.places.clear();
    }

    /// Sentences for `--explain`, about the game last asked about.
    pub fn explain(&mut self) -> Vec<String> {
        self.games.get_mut(self.latest).map(Planner::explain).unwrap_or_default()
    }

    fn find(&mut self, params: &[(usize, Value)]) -> Option<usize> {
        // Comparing with the latest is instant for the same list, where hashing it is not.
        if self.games.get(self.latest).is_none_or(|it| it.generator().variant.setup.given != params)
        {
            self.latest = *self.places.get(params)?;
        }
        Some(self.latest)
    }

    fn add(&mut self, setup: Arc<Setup>) -> Result<usize> {
        let FamilyOptions { misere, symmetric, engine_only, method, ref warn, .. } = self.options;
        let variant = Variant::new(setup, misere, symmetric)?.warning(warn.clone());
        let params = &variant.setup.given;
        let generator = || RuleMoves::new(variant.clone(), self.budget.clone());
        let mut theories = Theories::new(
            method,
            self.options.proved_only,
            self.quick_budget.clone(),
            warn.clone(),
        );
        // Theories describe the rules as written.
        if !engine_only && !misere {
            for &index in &self.theories {
                let (generator, checks) = (generator(), self.checks.clone());
                let theory = RuleTheory::new(&generator, index, params, checks, QUICK_EFFORT);
                theories.add(Box::new(theory), self.records[index].clone(), generator);
            }
        }
        let options = self.options.clone();
        let new_engine = Box::new(move |it: &RuleMoves| (options.new_engine)(it, &options));
        let mut planner = Planner::new(generator(), new_engine, theories);
        planner.names_theorems = !engine_only;
        planner.prefers_theorems = self.options.theory.is_none();
        if let Some(saved) = &self.saved {
            saved.confirm_params(&variant.setup)?;
            saved.confirm_symmetries(&**warn, &self.budget)?;
            let mut lookup = Lookup::new(saved.table.clone(), saved.keys.clerk(), &self.budget);
            saved.keys.variant().assumed_symmetries().for_each(|name| lookup.assumed.add(name));
            planner.set_table(lookup);
            planner.use_saved_forms(saved, &self.budget);
        }
        self.latest = self.games.len();
        self.games.push(planner);
        self.places.insert(params.clone(), self.latest);
        Ok(self.latest)
    }
}

fn theory_named(program: &Program, name: &str) -> Result<usize> {
    let names: Vec<_> = program.theories.iter().map(|theory| theory.name.as_str()).collect();
    names.iter().position(|&known| known == name).ok_or_else(|| {
        let error = Error::new(ErrorKind::Input, format!("this game has no theory named `{name}`"));
        match closest(name, names.iter().copied()) {
            Some(near) => error.help(format!("did you mean `{near}`?")),
            None if names.is_empty() => error,
            None => error.help(format!("it has: {}", names.join(", "))),
        }
    })
}
