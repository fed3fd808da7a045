mod agreement;
mod extremes;
mod interning;
mod random;
mod reference;

use std::sync::Arc;

use super::{Solution, Solver};
use crate::game::{Budget, Goal, Key, Limits, Result};
use crate::schedule::{Method, Scope, Task};

const METHODS: [Method; 3] = [Method::Auto, Method::Retrograde, Method::Search];

fn budget(threads: usize) -> Budget {
    Budget::new(&Limits { threads: Some(threads), memory: Some(4 << 30), ..Limits::default() })
}

impl<K: Key> Solver<K> {
    fn reaches(&mut self, key: K, goal: Goal, bound: i64) -> Result<bool> {
        let task = Task { starts: &[key], goal, scope: Scope::Start { bound: Some(bound) } };
        let worth = match self.known(key, goal) {
            Some(worth) => worth,
            None => self.solve(&task)?.worth(),
        };
        Ok(goal.rank(worth) >= bound)
    }

    fn solve_all(&mut self, starts: &[K], goal: Goal) -> Result<Arc<dyn Solution<K>>> {
        Ok(self.solve(&Task { starts, goal, scope: Scope::Everything })?.solution())
    }
}
