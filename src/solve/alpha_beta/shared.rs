//! What the threads of a search share.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use super::scale::Scale;
use super::table::Table;
use super::threats::Threats;
use crate::game::{Goal, Key};

const CLAIMS: usize = 1 << 12;

pub(super) struct Shared<K> {
    pub goal: Goal,
    pub scale: Scale,
    pub threats: Threats,
    /// The table is asked under keys that are reduced by symmetry.
    pub reduces: bool,
    /// No other method can take over if play cycles.
    pub is_cycle_fatal: bool,
    pub table: Table<K>,
    pub stop: AtomicBool,
    /// Positions put in the table, and returns to those that were there.
    pub added: AtomicUsize,
    pub repeats: AtomicUsize,
    pub nodes: AtomicU64,
    /// The search pauses when `added` or `nodes` reaches these.
    pub pause_at: usize,
    pub last_node: u64,
    pub is_threaded: bool,
    /// Hashes of positions that some thread is in. They affect only the order of moves.
    claims: Vec<AtomicU64>,
}

impl<K: Key> Shared<K> {
    pub fn new(goal: Goal, scale: Scale, is_cycle_fatal: bool, table: Table<K>) -> Self {
        let (stop, added, repeats, nodes) = Default::default();
        Self {
            goal,
            scale,
            threats: Threats::new(),
            reduces: false,
            is_cycle_fatal,
            table,
            stop,
            added,
            repeats,
            nodes,
            pause_at: 0,
            last_node: 0,
            is_threaded: false,
            claims: Vec::new(),
        }
    }

    pub fn expect_threads(&mut self, threads: usize) {
        self.is_threaded = threads > 1;
        if self.is_threaded {
            self.claims.resize_with(CLAIMS, AtomicU64::default);
        }
    }

    /// A result for "is the value at least `target`?", if the table has one.
    #[inline]
    pub fn recall(&self, key: K, target: i32) -> Option<i32> {
        self.table.get(key)?.settles(target)
    }

    /// Where a thread says that it is in the position with this hash.
    #[inline]
    pub fn claim(&self, hash: u64) -> &AtomicU64 {
        &self.claims[(hash >> 40) as usize % CLAIMS]
    }
}
