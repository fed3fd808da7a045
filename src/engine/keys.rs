//! Positions as keys, for the methods that work on those.

use std::sync::Arc;

use crate::compile::{Guidance, Packed};
use crate::game::{Answered, Assumed, Budget, Codec, Error, Goal, Key, Result, Worth};
use crate::schedule::{Bid, Method, Scope, Task, Turn};
use crate::solve::{Found, Listed, Run, Site, Solution, Solver};

/// Chooses keys for a game's positions.
pub(super) trait Keying<P>: Send {
    /// A solver whose keys can hold these positions.
    fn open(&mut self, starts: &[P], upcoming: &[P]) -> Result<Opened<P>>;

    /// Arranges for the next keys to hold the position that an error found out of range. False if
    /// there was none.
    fn widen(&mut self, _error: &Error) -> Result<bool> {
        Ok(false)
    }

    /// A hint that positions will be like those of another game.
    fn expect_ranges(&mut self, _other: &Packed) {}

    /// Has the next solver heed these claims.
    fn guide(&mut self, _guidance: Arc<Guidance>) {}

    /// Whether other keys would suit a task of this scope better. If so, the next will be those.
    fn reconsider(&mut self, _scope: Scope) -> bool {
        false
    }

    /// Fails if the work so far rests on something false about the keys, such as a symmetry.
    fn confirm(&mut self) -> Result<()> {
        Ok(())
    }

    /// Adds what the keys assume.
    fn add_assumed(&self, _assumed: &mut Assumed) {}

    /// What an error should say of the last position that was out of range.
    fn describe_farthest(&self) -> Option<String> {
        None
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

/// A solver, and the keys that it works on.
pub(super) struct Opened<P> {
    pub solver: Box<dyn AnySolver>,
    pub codec: Box<dyn Codec<P>>,
    codecs: Codecs<P>,
    /// Solutions that were found elsewhere.
    adopted: Vec<Arc<dyn Solution<u128>>>,
    /// The solver has been told the starts of the sweep in hand.
    pub has_upcoming: bool,
}

impl<P> Opened<P> {
    pub fn new<K: Key>(solver: Solver<K>, codecs: Codecs<P>) -> Self {
        let solver = Box::new((solver, Vec::new()));
        Self { solver, codec: codecs(), codecs, adopted: Vec::new(), has_upcoming: false }
    }

    pub fn adopted_worth(&self, key: u128, goal: Goal) -> Option<Worth> {
        self.adopted.iter().find_map(|solution| solution.get(key)?.under(solution.goal(), goal))
    }

    pub fn keys(&mut self, positions: &[P]) -> Result<Vec<u128>> {
        positions.iter().map(|position| self.codec.key(position)).collect()
    }

    /// Gives keys to a solution with no cycles that was found elsewhere: so many positions, and ends.
    pub fn adopt(
        &mut self,
        goal: Goal,
        (len, ends): (usize, u64),
        entry: &dyn Fn(usize) -> Option<(P, Worth)>,
        budget: &Budget,
    ) -> Result<Arc<dyn Solution<u128>>> {
        budget.admit((len * size_of::<(u128, Worth)>()) as u64)?;
        let mut entries = Vec::with_capacity(len);
        for (position, worth) in (0..len).filter_map(entry) {
            budget.poll()?;
            entries.push((self.codec.key(&position)?, worth));
        }
        let solution = Arc::new(Listed::new(goal, entries, ends));
        self.adopted.retain(|earlier| earlier.goal() != goal);
        self.adopted.push(solution.clone());
        Ok(solution)
    }

    pub fn solved(&self, solutions: Vec<Arc<dyn Solution<u128>>>) -> Solved<P> {
        Solved { solutions, codecs: self.codecs.clone() }
    }
}

/// A [`Solver`] of either key width.
pub(super) trait AnySolver: Send {
    /// Sets the starts of the tasks that follow. `unreduced` and `is_child` are as in [`Solver`].
    fn aim(&mut self, starts: &[u128], unreduced: Option<u128>, is_child: bool);
    fn bid(&mut self, method: Method, goal: Goal, scope: Scope) -> Answered<Bid>;
    fn run(
        &mut self,
        method: Method,
        goal: Goal,
        scope: Scope,
        turn: &mut Turn,
    ) -> Answered<Option<Found<u128>>>;
    fn known(&self, key: u128, goal: Goal) -> Option<Worth>;
    fn expect(&mut self, starts: &[u128]);
    fn solved_by_search(&self, goal: Goal, most: usize) -> (usize, Vec<u128>);
    fn is_won_quickly(&mut self, key: u128) -> Result<bool>;
    fn shows_win(&mut self, keys: [u128; 2], again: bool) -> Result<Option<bool>>;
    fn worth_of_sum(&mut self, keys: &[u128], goal: Goal) -> Result<Worth>;
    fn has_shown_end(&self, key: u128) -> bool;
    fn explore_to_end(&mut self, key: u128) -> Result<bool>;
    fn cyclic(&self) -> bool;
    fn explain(&self) -> Vec<String>;
}

fn narrow<K: Key>(keys: &[u128]) -> Vec<K> {
    keys.iter().copied().map(K::narrow).collect()
}

/// With the starts that it is aimed at.
impl<K: Key> AnySolver for (Solver<K>, Vec<K>) {
    fn aim(&mut self, starts: &[u128], unreduced: Option<u128>, is_child: bool) {
        self.1.clear();
        self.1.extend(starts.iter().copied().map(K::narrow));
        self.0.unreduced = unreduced.map(K::narrow);
        self.0.is_child = is_child;
    }
    fn bid(&mut self, method: Method, goal: Goal, scope: Scope) -> Answered<Bid> {
        self.0.bid(method, &Task { starts: &self.1, goal, scope })
    }
    fn run(
        &mut self,
        method: Method,
        goal: Goal,
        scope: Scope,
        turn: &mut Turn,
    ) -> Answered<Option<Found<u128>>> {
        let found = self.0.run(method, &Task { starts: &self.1, goal, scope }, turn)?;
        Ok(found.map(|found| match found {
            Found::Worth(worth) => Found::Worth(worth),
            Found::Solution(solution) => Found::Solution(Arc::new(Widened(solution))),
        }))
    }
    fn known(&self, key: u128, goal: Goal) -> Option<Worth> {
        self.0.known(K::narrow(key), goal)
    }
    fn expect(&mut self, starts: &[u128]) {
        self.0.expect(narrow(starts));
    }
    fn solved_by_search(&self, goal: Goal, most: usize) -> (usize, Vec<u128>) {
        let (count, sample) = self.0.solved_by_search(goal, most);
        (count, sample.into_iter().map(K::widen).collect())
    }
    fn is_won_quickly(&mut self, key: u128) -> Result<bool> {
        self.0.is_won_quickly(K::narrow(key))
    }
    fn shows_win(&mut self, keys: [u128; 2], again: bool) -> Result<Option<bool>> {
        self.0.shows_win(keys.map(K::narrow), again)
    }
    fn worth_of_sum(&mut self, keys: &[u128], goal: Goal) -> Result<Worth> {
        self.0.worth_of_sum(&narrow(keys), goal)
    }
    fn has_shown_end(&self, key: u128) -> bool {
        self.0.has_shown_end(K::narrow(key))
    }
    fn explore_to_end(&mut self, key: u128) -> Result<bool> {
        self.0.explore_to_end(K::narrow(key))
    }
    fn cyclic(&self) -> bool {
        self.0.cyclic()
    }
    fn explain(&self) -> Vec<String> {
        self.0.explain()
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
