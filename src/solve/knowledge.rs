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
        let read = |held: Goal, get: &dyn Fn() -> Option<Worth>| match (held, goal) {
            _ if held == goal => get(),
            (Goal::Distance, Goal::Outcome) => Some(Worth::plain(get()?.value)),
            (Goal::Grundy, Goal::Outcome) => Some(Worth::plain(2 * get()?.value.signum() - 1)),
            _ => None,
        };
        let memoized = self.memos.iter().find_map(|(held, memo)| read(*held, &|| memo.get(key)));
        memoized
            .or_else(|| self.solutions.iter().find_map(|all| read(all.goal(), &|| all.get(key))))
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
