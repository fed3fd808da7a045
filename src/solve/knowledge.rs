//! What a solver remembers between calls.

use std::sync::Arc;

use super::Solution;
use super::memo::Memo;
use super::retrograde::Analysis;
use super::tuning::Tuning;
use crate::game::{Budget, Goal, Key, Result, Worth};

/// Each whole solution that is kept slows every look-up.
const MOST_KEPT: usize = 4;

/// Every exact worth found so far.
#[derive(Default)]
pub(super) struct Knowledge<K> {
    memos: Vec<(Goal, Memo<K>)>,
    solutions: Vec<Arc<dyn Solution<K>>>,
}

impl<K: Key> Knowledge<K> {
    #[inline]
    pub fn get(&self, key: K, goal: Goal) -> Option<Worth> {
        let memoized = self.memos.iter().find_map(|(held, memo)| memo.get(key)?.under(*held, goal));
        memoized
            .or_else(|| self.solutions.iter().find_map(|it| it.get(key)?.under(it.goal(), goal)))
    }

    fn existing_memo(&self, goal: Goal) -> Option<&Memo<K>> {
        self.memos.iter().find(|(held, _)| *held == goal).map(|(_, memo)| memo)
    }

    /// How many expansions a paused search from this start has made.
    pub fn expansions(&self, start: K, goal: Goal) -> u64 {
        self.existing_memo(goal).map_or(0, |memo| memo.expansions(start))
    }

    /// As [`Memo::solved`].
    pub fn memoized(&self, goal: Goal, most: usize) -> (usize, Vec<K>) {
        self.existing_memo(goal).map(|memo| memo.solved(most)).unwrap_or_default()
    }

    /// Whether a method that follows every move has been from this position, and met no cycle.
    pub fn shows_end(&self, key: K) -> bool {
        self.get(key, Goal::Grundy).is_some()
            || self.solutions.iter().any(|all| !all.cyclic() && all.get(key).is_some())
    }

    pub fn memo(&mut self, goal: Goal, tuning: &Tuning) -> &mut Memo<K> {
        let index = self.memos.iter().position(|(held, _)| *held == goal).unwrap_or_else(|| {
            self.memos.push((goal, Memo::new(goal, tuning)));
            self.memos.len() - 1
        });
        &mut self.memos[index].1
    }

    /// Keeps a solution whole, if need be in place of the smallest.
    pub fn keep(&mut self, solution: Arc<dyn Solution<K>>) {
        if self.solutions.len() == MOST_KEPT {
            self.solutions.sort_by_key(|kept| std::cmp::Reverse(kept.positions()));
            self.solutions.pop();
        }
        self.solutions.push(solution);
    }

    /// Keeps a large analysis whole while there is a place for it, and copies any other.
    pub fn absorb(
        &mut self,
        analysis: Analysis<K>,
        tuning: &Tuning,
        budget: &Budget,
    ) -> Result<()> {
        if analysis.positions() >= tuning.keep_from && self.solutions.len() < MOST_KEPT {
            self.keep(Arc::new(analysis));
            return Ok(());
        }
        let memo = self.memo(analysis.goal(), tuning);
        analysis.entries().try_for_each(|(key, worth)| memo.insert(key, worth, budget))
    }
}
