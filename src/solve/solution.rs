//! A solved game.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::game::{Budget, Goal, Key, Result, Worth};

/// Positions with their worths, in increasing order of key.
pub(crate) type Run<'a, K> = Box<dyn Iterator<Item = (K, Worth)> + Send + 'a>;

/// The worth of every position that can be reached from some starts, and of no other.
pub(crate) trait Solution<K>: Send + Sync {
    fn goal(&self) -> Goal;

    fn get(&self, key: K) -> Option<Worth>;

    /// How many positions there are, ends included.
    fn positions(&self) -> u64;

    /// How many of the positions are finished games.
    fn ends(&self) -> u64;

    /// Whether some position can be reached from itself.
    fn cyclic(&self) -> bool;

    /// How many positions have each worth, in order of value and then distance.
    fn census(&self) -> Vec<(Worth, u64)>;

    /// The positions at a distance, if there is a quicker way to them than through all the runs.
    fn at_distance(&self, _distance: u32) -> Option<Vec<K>> {
        None
    }

    /// Disjoint runs that together hold every position.
    fn runs(&self, budget: &Budget) -> Result<Vec<Run<'_, K>>>;
}

/// Adds up counts of worths into a [`Solution::census`].
pub(super) fn census(counts: impl Iterator<Item = (Worth, u64)>) -> Vec<(Worth, u64)> {
    let mut totals = HashMap::<Worth, u64>::new();
    counts.for_each(|(worth, count)| *totals.entry(worth).or_default() += count);
    let mut census: Vec<_> = totals.into_iter().collect();
    census.sort_unstable_by_key(|(worth, _)| (worth.value, worth.distance));
    census
}

/// A solution of a game without cycles, as a plain list.
pub(crate) struct Listed<K> {
    goal: Goal,
    entries: Vec<(K, Worth)>,
    ends: u64,
}

impl<K: Key> Listed<K> {
    pub fn new(goal: Goal, mut entries: Vec<(K, Worth)>, ends: u64) -> Self {
        entries.sort_unstable_by_key(|&(key, _)| key);
        Self { goal, entries, ends }
    }
}

impl<K: Key> Solution<K> for Listed<K> {
    fn goal(&self) -> Goal {
        self.goal
    }

    fn get(&self, key: K) -> Option<Worth> {
        self.entries.binary_search_by_key(&key, |&(key, _)| key).ok().map(|at| self.entries[at].1)
    }

    fn positions(&self) -> u64 {
        self.entries.len() as u64
    }

    fn ends(&self) -> u64 {
        self.ends
    }

    fn cyclic(&self) -> bool {
        false
    }

    fn census(&self) -> Vec<(Worth, u64)> {
        census(self.entries.iter().map(|&(_, worth)| (worth, 1)))
    }

    fn runs(&self, _: &Budget) -> Result<Vec<Run<'_, K>>> {
        Ok(vec![Box::new(self.entries.iter().copied())])
    }
}

/// A solution with distances, as one without.
pub(super) struct Outcomes<K>(pub Arc<dyn Solution<K>>);

impl<K: Key> Solution<K> for Outcomes<K> {
    fn goal(&self) -> Goal {
        Goal::Outcome
    }

    fn get(&self, key: K) -> Option<Worth> {
        self.0.get(key).map(|worth| Worth::plain(worth.value))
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
        census(self.0.census().into_iter().map(|(worth, count)| (Worth::plain(worth.value), count)))
    }

    fn runs(&self, budget: &Budget) -> Result<Vec<Run<'_, K>>> {
        let plain = |(key, worth): (K, Worth)| (key, Worth::plain(worth.value));
        Ok(self.0.runs(budget)?.into_iter().map(|run| Box::new(run.map(plain)) as _).collect())
    }
}
