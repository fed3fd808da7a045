//! What the threads of a search share.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use super::table::{Bounds, LARGEST, Table};
use crate::game::{Goal, Key};

const CLAIMS: usize = 1 << 12;

pub(super) struct Shared<K> {
    pub goal: Goal,
    /// No other method can take over if play cycles.
    pub is_cycle_fatal: bool,
    pub table: Table<K>,
    pub stop: AtomicBool,
    /// Positions put in the table, and returns to those that were there.
    pub added: AtomicUsize,
    pub repeats: AtomicUsize,
    /// The search pauses when `added` reaches this.
    pub pause_at: usize,
    /// Hashes of positions that some thread is in. They affect only the order of moves.
    claims: Vec<AtomicU64>,
}

impl<K: Key> Shared<K> {
    pub fn new(goal: Goal, is_cycle_fatal: bool, table: Table<K>) -> Self {
        let (stop, added, repeats) = Default::default();
        Self { goal, is_cycle_fatal, table, stop, added, repeats, pause_at: 0, claims: Vec::new() }
    }

    pub fn expect_threads(&mut self) {
        self.claims.resize_with(CLAIMS, AtomicU64::default);
    }

    /// The bounds of a position about which nothing is known.
    pub fn widest(&self) -> Bounds {
        let upper = if self.goal == Goal::Outcome { 1 } else { LARGEST };
        Bounds { lower: -upper, upper }
    }

    /// A result for "is the value at least `target`?", if the table has one.
    #[inline]
    pub fn recall(&self, key: K, target: i32) -> Option<i32> {
        let Bounds { lower, upper } = self.table.get(key)?;
        if lower >= target && lower != -LARGEST {
            return Some(lower);
        }
        (upper < target && upper != LARGEST).then_some(upper)
    }

    pub fn is_threaded(&self) -> bool {
        !self.claims.is_empty()
    }

    /// Where a thread says that it is in the position with this hash.
    #[inline]
    pub fn claim(&self, hash: u64) -> &AtomicU64 {
        &self.claims[(hash >> 40) as usize % CLAIMS]
    }
}
