//! One rule file under many choices of params: a planner for each, and the work that they share.

use std::sync::{Arc, Mutex};

use hashbrown::HashMap;

use super::expected_theories::ExpectedTheory;
use super::trusted::Record;
use super::{ChancePlanner, Exactness, Lookup, Planner, QUICK_EFFORT, Theories, guidance};
use crate::compile::Variant;
use crate::engine::{Engine, RuleMoves, SharedGraph, Sharer};
use crate::game::{Budget, Error, ErrorKind, Pace, Result, Warn};
use crate::lang::{Given, Position, Program, Setup, Sketched, Value};
use crate::load::{Saved, allow_sums};
use crate::schedule::{Method, Precedent};
use crate::text::closest;
use crate::theory::{CheckCache, Play, RuleTheory};

/// Solved games are kept until there are this many.
pub(super) const MOST_GAMES: usize = 512;
/// A param with so many items is large.
const LARGE: usize = 1000;

#[derive(Clone)]
pub(crate) struct FamilyOptions {
    pub misere: bool,
    pub symmetric: bool,
    pub engine_only: bool,
    pub proved_only: bool,
    pub theory: Option<String>,
    pub method: Method,
    pub exactness: Exactness,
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
    places: HashMap<Vec<(usize, Sketched)>, usize>,
    latest: usize,
    /// Its params as they were last passed. An equal copy is compared in full only once.
    latest_params: Vec<(usize, Value)>,
    /// Of the latest run of games that share a large param.
    precedent: Precedent,
    /// Of the latest run of games that have the same moves.
    shared_graph: Option<Arc<Mutex<SharedGraph>>>,
}

impl Family {
    pub fn new(
        program: Arc<Program>,
        saved: Option<Saved>,
        mut options: FamilyOptions,
        budget: Budget,
    ) -> Result<Self> {
        options.exactness.validate(program.draw.is_some())?;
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
            latest_params: Vec::new(),
            precedent: Precedent::default(),
            shared_graph: None,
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

    /// The sum of so many starts, each of which is `base` with some of its fields set.
    pub fn start_sum(
        &mut self,
        base: &Given,
        count: usize,
        mut set_fields: impl FnMut(usize, &mut Given) -> Result<()>,
    ) -> Result<(usize, Position)> {
        allow_sums(&self.program)?;
        let (game, mut given) = (self.game(base)?, base.clone());
        let machine = &mut self.games[game].generator_mut().machine;
        let mut components = Vec::with_capacity(count);
        for index in 0..count {
            if index % 256 == 0 {
                self.budget.poll()?;
            }
            set_fields(index, &mut given)?;
            components.push(machine.start(&given.fields, given.player())?);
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
        self.latest_params.clone_from(&kept.generator().variant.setup.given);
        self.places.insert(key(&self.latest_params), 0);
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
        if self.games.is_empty() || self.latest_params != params {
            self.latest = *self.places.get(&key(params))?;
        }
        params.clone_into(&mut self.latest_params);
        Some(self.latest)
    }

    /// A game on the same large value as the last one, such as a graph, is likely to go as that did.
    fn follow_precedent(&mut self, planner: &mut Planner<RuleMoves>, params: &[(usize, Value)]) {
        let is_shared = |((_, a), (_, b)): (&(usize, Value), &(usize, Value))| {
            a.as_list().zip(b.as_list()).is_some_and(|(a, b)| a.len() >= LARGE && a.is_identical(b))
        };
        match self.games.last_mut() {
            Some(last) if params.iter().zip(&self.latest_params).any(is_shared) => {
                planner.engine().follow(last.engine(), &mut self.precedent);
            }
            _ => self.precedent = Precedent::default(),
        }
    }

    fn share_graph(&mut self, planner: &mut Planner<RuleMoves>, variant: &Variant) {
        let Some(last) = self
            .games
            .last_mut()
            .filter(|it| self.options.method == Method::Auto && it.chance.is_none())
        else {
            return;
        };
        let (setup, work) = (last.generator().variant.setup.clone(), last.engine().work());
        if self.shared_graph.is_none() && work >= SharedGraph::LEAST_WORK {
            self.shared_graph = SharedGraph::new(&setup).map(|it| Arc::new(Mutex::new(it)));
        }
        self.shared_graph
            .take_if(|shared| !shared.lock().is_ok_and(|mut it| it.goes_on(work, &variant.setup)));
        if let Some(shared) = &self.shared_graph {
            planner.engine().sharer = Some(Box::new(Sharer::new(shared, variant, &self.budget)));
        }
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
        let mut chance = self
            .program
            .draw
            .map(|_| ChancePlanner::new(method, self.options.exactness, warn.clone()));
        if !engine_only && !misere {
            for &index in &self.theories {
                if let Some(chance) = &mut chance {
                    chance.theories.push(Box::new(ExpectedTheory::new(
                        generator(),
                        index,
                        warn.clone(),
                    )));
                    continue;
                }
                let (generator, checks) = (generator(), self.checks.clone());
                let theory = RuleTheory::new(&generator, index, params, checks, QUICK_EFFORT);
                theories.add(Box::new(theory), self.records[index].clone(), generator);
            }
        }
        let options = self.options.clone();
        let is_guided =
            !(engine_only || misere || options.proved_only) && method != Method::Retrograde;
        let guides = if is_guided { self.theories.clone() } else { Vec::new() };
        let checks = self.checks.clone();
        let new_engine = Box::new(move |generator: &RuleMoves| {
            let mut engine = (options.new_engine)(generator, &options);
            if let Some(vetting) = guidance::vetting(generator, &guides, &checks, &options.warn) {
                engine.set_guide(vetting);
            }
            engine
        });
        let mut planner = Planner::new(generator(), new_engine, theories);
        planner.chance = chance;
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
        self.follow_precedent(&mut planner, params);
        self.share_graph(&mut planner, &variant);
        self.latest = self.games.len();
        self.latest_params.clone_from(params);
        self.games.push(planner);
        self.places.insert(key(params), self.latest);
        Ok(self.latest)
    }
}

fn key(params: &[(usize, Value)]) -> Vec<(usize, Sketched)> {
    params.iter().map(|(index, value)| (*index, Sketched(value.clone()))).collect()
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
