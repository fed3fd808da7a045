//! Expanders that keep to the budget, and the threads that they work on.

use std::sync::Arc;

use super::staged::Site;
use super::tuning::Tuning;
use crate::game::{
    Budget, Children, ClaimedBounds, Expanded, Expander, Goal, Key, Player, Result, Space, Traits,
    pool,
};

/// Work between looks at the clock, counted roughly in children generated.
const POLL_EVERY: usize = 1 << 11;
/// How much a limit on children grows when it proves too small.
pub(super) const LIMIT_GROWTH: usize = 4;

/// One thread's view of the game.
#[repr(align(128))] // Neighbours in a list must not share a cache line.
pub(super) struct Worker<K: Key> {
    pub space: Arc<dyn Space<K>>,
    pub traits: Traits,
    pub budget: Budget,
    expander: Box<dyn Expander<K>>,
    /// A limit that has been enough for every position so far.
    ample_limit: usize,
    /// The moves generated so far, and four for each position.
    pub moves: u64,
    unpolled: usize,
    visited: u64,
}

impl<K: Key> Worker<K> {
    /// [`Expander::expand`], within the budget.
    #[inline(always)]
    pub fn expand(&mut self, key: K, limit: usize, out: &mut Children<K>) -> Result<Expanded> {
        if limit > self.ample_limit {
            self.make_room(limit, out)?;
        }
        let before = out.len();
        let expanded = self.expander.expand(key, limit, out)?;
        self.count(4 + out.len() - before)?;
        Ok(expanded)
    }

    #[cold]
    fn make_room(&self, limit: usize, out: &mut Children<K>) -> Result<()> {
        out.reserve(&self.traits, limit, &self.budget)
    }

    /// Appends every child, or returns the value of an end.
    #[inline(always)]
    pub fn expand_all(&mut self, key: K, out: &mut Children<K>) -> Result<Option<i64>> {
        let before = out.len();
        match self.expand(key, self.ample_limit, out)? {
            Expanded::End(value) => Ok(Some(value)),
            Expanded::All => Ok(None),
            Expanded::Some => self.expand_wide(key, before, out),
        }
    }

    /// Replaces `out` with the children of one or more leading keys, about `enough` in all, and
    /// `done` as in [`Expander::expand_run`].
    #[inline]
    pub fn expand_run(
        &mut self,
        keys: &[K],
        enough: usize,
        out: &mut Children<K>,
        done: &mut Vec<(usize, Option<i64>)>,
    ) -> Result<()> {
        out.truncate(0);
        done.clear();
        self.expander.expand_run(&keys[..keys.len().min(enough)], enough, out, done)?;
        self.count(4 * done.len() + out.len())?;
        // What could not be done quickly is unlikely to be alone.
        for &key in keys.iter().take(if done.is_empty() { 64 } else { 0 }) {
            let end = self.expand_all(key, out)?;
            done.push((out.len(), end));
            if out.len() >= enough {
                break;
            }
        }
        Ok(())
    }

    #[cold]
    fn expand_wide(&mut self, key: K, before: usize, out: &mut Children<K>) -> Result<Option<i64>> {
        loop {
            // Another thread might have known the limit that is needed.
            self.moves -= (4 + out.len() - before) as u64;
            out.truncate(before);
            let limit = self.ample_limit.saturating_mul(LIMIT_GROWTH);
            let expanded = self.expand(key, limit, out)?;
            self.ample_limit = limit;
            match expanded {
                Expanded::End(value) => return Ok(Some(value)),
                Expanded::All => return Ok(None),
                Expanded::Some => {}
            }
        }
    }

    /// [`Expander::expand_plain`], for a limit that is small.
    #[inline(always)]
    pub fn expand_plain(
        &mut self,
        key: K,
        limit: usize,
        out: &mut Children<K>,
    ) -> Result<Expanded> {
        let expanded = self.expander.expand_plain(key, limit, out)?;
        self.count(4 + out.len())?;
        Ok(expanded)
    }

    /// Replaces `out` and `done`, as [`Expander::expand_plain_run`] fills them.
    #[inline]
    pub fn expand_plain_run(
        &mut self,
        keys: &[K],
        enough: usize,
        out: &mut Children<K>,
        done: &mut Vec<(usize, Option<i64>)>,
    ) -> Result<()> {
        out.truncate(0);
        done.clear();
        self.expander.expand_plain_run(keys, enough, out, done)?;
        self.count(4 * done.len() + out.len())
    }

    #[inline]
    pub fn reduce(&mut self, relied_on: Option<(K, bool)>, keys: &mut [K]) -> Result<()> {
        self.expander.reduce(relied_on, keys)
    }

    /// [`Expander::ends_in_sight`].
    #[inline(always)]
    pub fn ends_in_sight(&mut self, keys: &[K], ends: &mut Vec<Option<i64>>) -> Result<()> {
        if !self.traits.ends_need_moves {
            return self.expander.ends_in_sight(keys, ends);
        }
        ends.clear();
        ends.resize(keys.len(), None);
        Ok(())
    }

    #[inline]
    pub fn claimed(&mut self, key: K) -> Result<ClaimedBounds> {
        self.count(4)?;
        self.expander.claimed(key)
    }

    #[inline]
    pub fn stage(&mut self, key: K) -> Result<i64> {
        self.expander.stage(key)
    }

    /// Whose turn it is, as far as comparing worths under `goal` depends on it.
    #[inline]
    pub fn mover(&self, goal: Goal, key: K) -> Player {
        let matters = goal == Goal::Cost && !self.traits.puzzle;
        if matters { self.space.mover(key) } else { Player::First }
    }

    /// Counts a position as visited.
    #[inline]
    pub fn visit(&mut self) {
        self.visited += 1;
    }

    pub fn visit_many(&mut self, positions: usize) {
        self.visited += positions as u64;
    }

    /// The [work](crate::schedule) that this thread has done.
    #[inline]
    pub fn work(&self) -> u64 {
        self.moves + self.expander.work_in_rules()
    }

    #[inline(always)]
    fn count(&mut self, moves: usize) -> Result<()> {
        self.moves += moves as u64;
        self.tick(moves)
    }

    /// Checks the caps, each time that the work adds up to enough.
    #[inline(always)]
    pub fn tick(&mut self, work: usize) -> Result<()> {
        self.unpolled += work;
        if self.unpolled < POLL_EVERY { Ok(()) } else { self.poll() }
    }

    #[cold]
    fn poll(&mut self) -> Result<()> {
        self.report_visits();
        self.budget.charge(std::mem::take(&mut self.unpolled) as u64)
    }

    pub fn report_visits(&mut self) {
        if self.visited > 0 {
            self.budget.count_visited(std::mem::take(&mut self.visited));
        }
    }
}

/// The workers of one solver, each made when it is first needed.
pub(super) struct Crew<K: Key> {
    pub space: Arc<dyn Space<K>>,
    pub traits: Traits,
    pub budget: Budget,
    pub tuning: Tuning,
    pub site: Arc<Site>,
    workers: Vec<Worker<K>>,
}

impl<K: Key> Crew<K> {
    pub fn new(space: Arc<dyn Space<K>>, budget: Budget, tuning: Tuning) -> Self {
        Self {
            traits: space.traits(),
            space,
            budget,
            tuning,
            site: Arc::default(),
            workers: Vec::new(),
        }
    }

    /// The worker of the calling thread.
    #[inline]
    pub fn lead(&mut self) -> &mut Worker<K> {
        if self.workers.is_empty() {
            self.hire(1);
        }
        &mut self.workers[0]
    }

    /// How many threads a job of this many positions is worth.
    pub fn threads_for(&self, positions: usize) -> usize {
        if positions < self.tuning.parallel_from { 1 } else { self.budget.threads() }
    }

    /// As [`Worker::moves`], for all threads.
    pub fn moves(&self) -> u64 {
        self.workers.iter().map(|worker| worker.moves).sum()
    }

    pub fn report_visits(&mut self) {
        self.workers.iter_mut().for_each(Worker::report_visits);
    }

    /// [`pool::map`] with a worker for each of up to `threads` threads.
    pub fn map<T: Send, R: Send>(
        &mut self,
        threads: usize,
        tasks: impl ExactSizeIterator<Item = T> + Send,
        work: impl Fn(&mut Worker<K>, T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        self.map_with(&mut vec![(); threads], tasks, |worker, (), task| work(worker, task))
    }

    /// Like [`map`](Self::map), with a thread for each of `states`, which is that thread's own.
    pub fn map_with<S: Send, T: Send, R: Send>(
        &mut self,
        states: &mut [S],
        tasks: impl ExactSizeIterator<Item = T> + Send,
        work: impl Fn(&mut Worker<K>, &mut S, T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let threads = states.len().min(tasks.len());
        let mut workers: Vec<_> = self.hire(threads).iter_mut().zip(states).collect();
        pool::map(&mut workers, tasks, |(worker, state), task| work(worker, state, task))
    }

    fn hire(&mut self, count: usize) -> &mut [Worker<K>] {
        while self.workers.len() < count {
            self.workers.push(Worker {
                space: self.space.clone(),
                traits: self.traits,
                budget: self.budget.clone(),
                expander: self.space.expander(),
                ample_limit: 16 * self.tuning.first_limit,
                moves: 0,
                unpolled: 0,
                visited: 0,
            });
        }
        &mut self.workers[..count]
    }
}
