//! The solvers, asked about positions and not keys.

use std::sync::Arc;

use super::{Answered, MoveGenerator, StepOf, Valuer, Values, add_up};
use crate::compile::Packed;
use crate::game::{Assumed, Budget, Codec, Error, Goal, Key, Result, Worth, is_out_of_range};
use crate::solve::{Listed, Run, Site, Solution, Solver};

/// Chooses keys for a game's positions.
pub(super) trait Keying<P>: Send {
    /// A solver whose keys can hold these positions.
    fn open(&mut self, starts: &[P]) -> Result<Opened<P>>;

    /// Arranges for the next keys to hold a position that did not fit. False if there was none.
    fn widen(&mut self) -> Result<bool> {
        Ok(false)
    }

    /// Fails if the work so far rests on something false about the keys, such as a symmetry.
    fn confirm(&mut self) -> Result<()> {
        Ok(())
    }

    /// Adds what the keys assume.
    fn add_assumed(&self, _assumed: &mut Assumed) {}

    /// Adds to a failure what the keys show about its cause.
    fn annotate(&self, error: Error) -> Error {
        error
    }

    /// Has the next solver keep its stages there, if its keys allow that.
    fn move_to(&mut self, _site: Arc<Site>) {}

    /// The rules over the keys in use, if those are a rule file's packed positions.
    fn packed(&self) -> Option<Packed> {
        None
    }

    /// Sentences for `--explain`.
    fn explain(&self) -> Vec<String> {
        Vec::new()
    }
}

type Codecs<P> = Arc<dyn Fn() -> Box<dyn Codec<P>> + Send + Sync>;

pub(super) struct Opened<P> {
    solver: Box<dyn AnySolver>,
    codec: Box<dyn Codec<P>>,
    codecs: Codecs<P>,
    /// Solutions that were found elsewhere.
    adopted: Vec<Arc<dyn Solution<u128>>>,
}

impl<P> Opened<P> {
    pub fn new<K: Key>(solver: Solver<K>, codecs: Codecs<P>) -> Self {
        Self { solver: Box::new(solver), codec: codecs(), codecs, adopted: Vec::new() }
    }

    fn adopted_worth(&self, key: u128, goal: Goal) -> Option<Worth> {
        self.adopted.iter().find_map(|solution| solution.get(key)?.under(solution.goal(), goal))
    }

    /// Asks the solver about a position's key, which may be a child of the one in question.
    fn ask<T>(
        &mut self,
        position: &P,
        is_child: bool,
        question: impl FnOnce(&mut dyn AnySolver, u128) -> Result<T>,
    ) -> Result<T> {
        let Self { solver, codec, .. } = self;
        let key = codec.key(position)?;
        solver.set_context(is_child, Some(codec.plain_key(position)?));
        let answer = question(&mut **solver, key);
        solver.set_context(false, None);
        answer
    }

    fn keys(&mut self, positions: &[P]) -> Result<Vec<u128>> {
        positions.iter().map(|position| self.codec.key(position)).collect()
    }
}

/// A [`Solver`] of either key width.
trait AnySolver: Send {
    fn set_context(&mut self, is_child: bool, unreduced: Option<u128>);
    fn is_won_quickly(&mut self, key: u128) -> Result<bool>;
    fn shows_win(&mut self, keys: [u128; 2], again: bool) -> Result<Option<bool>>;
    fn worth(&mut self, key: u128, goal: Goal) -> Result<Worth>;
    fn reaches(&mut self, key: u128, goal: Goal, bound: i64) -> Result<bool>;
    fn worth_of_sum(&mut self, keys: &[u128], goal: Goal) -> Result<Worth>;
    fn prepare(&mut self, starts: &[u128], goal: Goal) -> Result<()>;
    fn solve_all(&mut self, starts: &[u128], goal: Goal) -> Result<Arc<dyn Solution<u128>>>;
    fn has_shown_end(&self, key: u128) -> bool;
    fn explore_to_end(&mut self, key: u128) -> Result<bool>;
    fn cyclic(&self) -> bool;
    fn explain(&self) -> Vec<String>;
}

fn narrow<K: Key>(keys: &[u128]) -> Vec<K> {
    keys.iter().copied().map(K::narrow).collect()
}

impl<K: Key> AnySolver for Solver<K> {
    fn set_context(&mut self, is_child: bool, unreduced: Option<u128>) {
        (self.is_child, self.unreduced) = (is_child, unreduced.map(K::narrow));
    }
    fn is_won_quickly(&mut self, key: u128) -> Result<bool> {
        self.is_won_quickly(K::narrow(key))
    }
    fn shows_win(&mut self, keys: [u128; 2], again: bool) -> Result<Option<bool>> {
        self.shows_win(keys.map(K::narrow), again)
    }
    fn worth(&mut self, key: u128, goal: Goal) -> Result<Worth> {
        self.worth(K::narrow(key), goal)
    }
    fn reaches(&mut self, key: u128, goal: Goal, bound: i64) -> Result<bool> {
        self.reaches(K::narrow(key), goal, bound)
    }
    fn worth_of_sum(&mut self, keys: &[u128], goal: Goal) -> Result<Worth> {
        self.worth_of_sum(&narrow(keys), goal)
    }
    fn prepare(&mut self, starts: &[u128], goal: Goal) -> Result<()> {
        self.prepare(&narrow(starts), goal)
    }
    fn solve_all(&mut self, starts: &[u128], goal: Goal) -> Result<Arc<dyn Solution<u128>>> {
        Ok(Arc::new(Widened(self.solve_all(&narrow(starts), goal)?)))
    }
    fn has_shown_end(&self, key: u128) -> bool {
        self.has_shown_end(K::narrow(key))
    }
    fn explore_to_end(&mut self, key: u128) -> Result<bool> {
        self.explore_to_end(K::narrow(key))
    }
    fn cyclic(&self) -> bool {
        self.cyclic()
    }
    fn explain(&self) -> Vec<String> {
        self.explain()
    }
}

struct Widened<K>(Arc<dyn Solution<K>>);

impl<K: Key> Solution<u128> for Widened<K> {
    fn goal(&self) -> Goal {
        self.0.goal()
    }
    fn get(&self, key: u128) -> Option<Worth> {
        self.0.get(K::narrow(key))
    }
    fn positions(&self) -> u64 {
        self.0.positions()
    }
    fn ends(&self) -> u64 {
        self.0.ends()
    }
    fn cyclic(&self) -> bool {
        self.0.cyclic()
    }
    fn census(&self) -> Vec<(Worth, u64)> {
        self.0.census()
    }
    fn at_distance(&self, distance: u32) -> Option<Vec<u128>> {
        Some(self.0.at_distance(distance)?.into_iter().map(K::widen).collect())
    }
    fn runs(&self, budget: &Budget) -> Result<Vec<Run<'_, u128>>> {
        let runs = self.0.runs(budget)?.into_iter();
        Ok(runs.map(|run| Box::new(run.map(|(key, worth)| (key.widen(), worth))) as _).collect())
    }
}

/// Every position reachable from some starts, solved for one or more goals under the same keys.
pub(crate) struct Solved<P> {
    /// In the order of the goals asked for.
    pub solutions: Vec<Arc<dyn Solution<u128>>>,
    codecs: Codecs<P>,
}

impl<P> Solved<P> {
    /// One for each thread.
    pub fn codec(&self) -> Box<dyn Codec<P>> {
        (self.codecs)()
    }
}

/// Solves one game, and keeps what it has learnt from one question to the next.
pub(crate) struct Engine<P> {
    keying: Box<dyn Keying<P>>,
    opened: Option<Opened<P>>,
    expects_children: bool,
    /// It has worked since [`take_assumed`](Self::take_assumed) was last called.
    was_asked: bool,
    /// The side solver of a rule file, for canonical forms.
    pub valuer: Option<Box<Valuer>>,
    /// It has solved a whole game, or works on disk, so it must not be stopped and replaced.
    pub is_committed: bool,
    /// It works on disk or among hosts, where it cannot start again by itself.
    pub has_site: bool,
    /// For `--explain`, how a solution that it was handed was found.
    pub(super) adopted_from: Vec<String>,
}

impl<P> Engine<P> {
    pub(super) fn new(keying: impl Keying<P> + 'static) -> Self {
        Self {
            keying: Box::new(keying),
            opened: None,
            expects_children: false,
            was_asked: false,
            valuer: None,
            is_committed: false,
            has_site: false,
            adopted_from: Vec::new(),
        }
    }

    fn by_valuer<R: MoveGenerator<Position = P>>(
        &mut self,
        position: &P,
    ) -> Option<&mut dyn Values<R>> {
        R::by_valuer(self.valuer.as_mut()?, position)
    }

    /// Does some work, again with wider keys as often as a position outgrows them.
    fn attempt<T>(
        &mut self,
        starts: &[P],
        mut work: impl FnMut(&mut Opened<P>) -> Result<T>,
    ) -> Result<T> {
        self.was_asked = true;
        loop {
            let result = match &mut self.opened {
                Some(opened) => work(opened),
                None => {
                    self.keying.open(starts).and_then(|opened| work(self.opened.insert(opened)))
                }
            };
            let result = result.and_then(|found| self.keying.confirm().map(|()| found));
            let Err(error) = result else { return result };
            if !self.widen_after(&error)? {
                return Err(self.keying.annotate(error));
            }
        }
    }

    /// Starts afresh, with wider keys if the error calls for those. Says whether it does.
    pub fn widen_after(&mut self, error: &Error) -> Result<bool> {
        self.opened = None;
        Ok(is_out_of_range(error) && self.keying.widen()?)
    }

    /// Becomes a fresh engine of the same game, but keeps its canonical forms.
    pub fn restart(&mut self, fresh: Self) {
        *self = Self { valuer: self.valuer.take(), ..fresh };
    }

    /// Adds what its work since the last call assumes.
    pub fn take_assumed(&mut self, assumed: &mut Assumed) {
        if std::mem::take(&mut self.was_asked) {
            self.keying.add_assumed(assumed);
        }
        self.valuer.iter_mut().for_each(|valuer| valuer.take_assumed(assumed));
    }

    pub fn move_to(&mut self, site: Arc<Site>) {
        (self.opened, self.is_committed, self.has_site) = (None, true, true);
        self.keying.move_to(site);
    }

    /// As [`Keying::packed`].
    pub fn packed(&self) -> Option<Packed> {
        self.keying.packed()
    }

    fn worth_of_whole(&mut self, components: &[P], goal: Goal) -> Result<Worth> {
        self.attempt(components, |opened| {
            let keys = opened.keys(components)?;
            opened.solver.worth_of_sum(&keys, goal)
        })
    }

    /// Lets the positions of a sweep share one solve.
    pub fn prepare(&mut self, starts: &[P], goal: Goal) -> Result<()> {
        self.attempt(starts, |opened| {
            let keys = opened.keys(starts)?;
            opened.solver.prepare(&keys, goal)
        })
    }

    pub fn solve_all(&mut self, starts: &[P], goals: &[Goal]) -> Result<Solved<P>> {
        self.is_committed = true;
        self.attempt(starts, |opened| {
            let keys = opened.keys(starts)?;
            let solutions = goals.iter().map(|&goal| opened.solver.solve_all(&keys, goal));
            Ok(Solved {
                solutions: solutions.collect::<Result<_>>()?,
                codecs: opened.codecs.clone(),
            })
        })
    }

    /// Gives keys to a solution with no cycles that was found elsewhere: so many positions, and ends.
    pub(super) fn adopt(
        &mut self,
        starts: &[P],
        goals: &[Goal],
        (len, ends): (usize, u64),
        entry: &dyn Fn(usize, Goal) -> Option<(P, Worth)>,
        budget: &Budget,
    ) -> Result<Solved<P>> {
        self.is_committed = true;
        self.attempt(starts, |opened| {
            let mut solutions = Vec::<Arc<dyn Solution<u128>>>::new();
            for &goal in goals {
                budget.admit((len * size_of::<(u128, Worth)>()) as u64)?;
                let mut entries = Vec::with_capacity(len);
                for (position, worth) in (0..len).filter_map(|number| entry(number, goal)) {
                    budget.poll()?;
                    entries.push((opened.codec.key(&position)?, worth));
                }
                solutions.push(Arc::new(Listed::new(goal, entries, ends)));
            }
            opened.adopted.clone_from(&solutions);
            Ok(Solved { solutions, codecs: opened.codecs.clone() })
        })
    }

    /// Sentences for `--explain`; none if the engine has not run.
    pub fn explain(&self) -> Vec<String> {
        let solver = self.opened.iter().flat_map(|opened| opened.solver.explain());
        let valuer = self.valuer.iter().flat_map(|valuer| valuer.explain());
        self.keying
            .explain()
            .into_iter()
            .chain(solver)
            .chain(self.adopted_from.clone())
            .chain(valuer)
            .collect()
    }
}

impl<R: MoveGenerator> Values<R> for Engine<R::Position> {
    fn worth(&mut self, position: &R::Position, goal: Goal) -> Answered<Worth> {
        if let Some(valuer) = self.by_valuer::<R>(position) {
            return valuer.worth(position, goal);
        }
        Ok(match R::components(position) {
            Some(components) if goal == Goal::Grundy => add_up::<R>(self, components, goal)?,
            Some(components) => self.worth_of_whole(components, goal)?,
            None => self.attempt(std::slice::from_ref(position), |opened| {
                let key = (!opened.adopted.is_empty()).then(|| opened.codec.key(position));
                match key.transpose()?.and_then(|key| opened.adopted_worth(key, goal)) {
                    Some(worth) => Ok(worth),
                    None => opened.ask(position, false, |solver, key| solver.worth(key, goal)),
                }
            })?,
        })
    }

    fn reaches(&mut self, position: &R::Position, goal: Goal, bound: i64) -> Answered<bool> {
        if let Some(valuer) = self.by_valuer::<R>(position) {
            return valuer.reaches(position, goal, bound);
        } else if let Some(components) = R::components(position) {
            return Ok(goal.rank(self.worth_of_whole(components, goal)?) >= bound);
        } else if self.opened.as_ref().is_some_and(|opened| !opened.adopted.is_empty()) {
            return Ok(goal.rank(Values::<R>::worth(self, position, goal)?) >= bound);
        }
        let is_child = self.expects_children;
        Ok(self.attempt(std::slice::from_ref(position), |opened| {
            opened.ask(position, is_child, |solver, key| solver.reaches(key, goal, bound))
        })?)
    }

    fn known_move(&mut self, position: &R::Position) -> Answered<Option<StepOf<R>>> {
        self.by_valuer::<R>(position).map_or(Ok(None), |valuer| valuer.known_move(position))
    }

    fn is_won_quickly(&mut self, position: &R::Position) -> Answered<bool> {
        if R::components(position).is_some() || self.by_valuer::<R>(position).is_some() {
            return Ok(false);
        }
        Ok(self.attempt(std::slice::from_ref(position), |Opened { solver, codec, .. }| {
            solver.is_won_quickly(codec.plain_key(position)?)
        })?)
    }

    fn shows_win(&mut self, position: &R::Position, step: &StepOf<R>) -> Answered<bool> {
        Ok(self.attempt(std::slice::from_ref(position), |opened| {
            let keys = [opened.codec.plain_key(position)?, opened.codec.plain_key(&step.child)?];
            if let Some(shown) = opened.solver.shows_win(keys, step.edge.again)? {
                return Ok(shown);
            }
            let worth = opened.ask(&step.child, false, |it, key| it.worth(key, Goal::Outcome))?;
            Ok(Goal::Outcome.through(step.edge, worth)?.value > 0)
        })?)
    }

    fn expect_children(&mut self, are_children: bool) {
        self.expects_children = are_children;
    }

    /// By the work so far, or else by the rules, or else by a look at every position.
    fn play_ends(&mut self, generator: &mut R, position: &R::Position) -> Answered<bool> {
        // Parts are valued only where they cannot cycle.
        if generator.traits().has_parts || self.by_valuer::<R>(position).is_some() {
            return Ok(true);
        } else if Values::<R>::cyclic(self) {
            return Ok(false);
        }
        for component in R::components(position).unwrap_or(std::slice::from_ref(position)) {
            let alone = std::slice::from_ref(component);
            let is_shown = self.attempt(alone, |opened| {
                let key = opened.codec.key(component)?;
                Ok(opened.adopted_worth(key, Goal::Outcome).is_some()
                    || opened.solver.has_shown_end(key))
            })?;
            let explore = |it: &mut Opened<_>| it.solver.explore_to_end(it.codec.key(component)?);
            if !(is_shown || generator.proves_end(component)? || self.attempt(alone, explore)?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn cyclic(&self) -> bool {
        self.opened.as_ref().is_some_and(|opened| opened.solver.cyclic())
    }
}
