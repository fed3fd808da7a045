//! Alpha-beta search for the outcome or score of one position.

mod order;
mod search;
mod shared;
mod table;

use std::sync::atomic::Ordering::Relaxed;

use self::search::{Searcher, Stop};
use self::shared::Shared;
use self::table::{LARGEST, Table};
use super::crew::Crew;
use crate::game::{Goal, Key, Result};

/// Several times what a searcher and its stack take, so that most of the room goes to the table.
const BYTES_A_THREAD: u64 = 2 << 20;

const TABLE_GROWTH: usize = 4;

/// Why a game is better left to another method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Retreat {
    TooDeep,
    TooWide,
    LargeScores,
    /// The same positions keep being searched with different targets.
    Repetitive,
    Cycle,
}

pub(super) type Attempt<T> = Result<Result<T, Retreat>>;

pub(super) struct AlphaBeta<K> {
    shared: Shared<K>,
    searchers: Vec<Searcher<K>>,
    first_root: Option<K>,
    /// How many entries the table takes before it grows.
    grow_at: usize,
}

impl<K: Key> AlphaBeta<K> {
    /// `goal` is an outcome or a score.
    pub fn new(crew: &Crew<K>, goal: Goal, is_cycle_fatal: bool) -> Result<Self> {
        let table = Table::new(crew.tuning.first_table_bytes, &crew.budget)?;
        let shared = Shared::new(goal, is_cycle_fatal, table);
        let grow_at = shared.table.comfortable_load();
        Ok(Self { shared, searchers: vec![Searcher::new(crew)], first_root: None, grow_at })
    }

    /// Closes in on the value with null windows, from zero outwards and then by halving.
    pub fn value(&mut self, crew: &mut Crew<K>, key: K) -> Attempt<i64> {
        let widest = self.shared.widest();
        let mut bounds = self.shared.table.get(key).unwrap_or(widest);
        let mut stride = 0;
        while bounds.lower < bounds.upper {
            let target = match (bounds.lower == -LARGEST, bounds.upper == LARGEST) {
                (true, true) => 1,
                (true, false) => bounds.upper - stride / 4,
                (false, true) => bounds.lower + 1 + stride / 4,
                (false, false) => (bounds.lower + bounds.upper).div_euclid(2) + 1,
            };
            let target = target.clamp(bounds.lower + 1, bounds.upper);
            match self.search(crew, key, target)? {
                Ok(value) if value >= target => bounds.lower = value,
                Ok(value) => bounds.upper = value,
                Err(retreat) => return Ok(Err(retreat)),
            }
            stride = (2 * stride + 1).min(LARGEST);
        }
        Ok(Ok(bounds.lower.into()))
    }

    /// A number on the same side of `bound` as the value, where `bound` itself counts as above.
    pub fn bound(&mut self, crew: &mut Crew<K>, key: K, bound: i64) -> Attempt<i64> {
        let widest = self.shared.widest();
        if bound > widest.lower.into() && bound <= widest.upper.into() {
            Ok(self.search(crew, key, bound as i32)?.map(i64::from))
        } else if self.shared.goal == Goal::Outcome {
            Ok(Ok(0))
        } else {
            self.value(crew, key)
        }
    }

    /// Every thread searches from `key`, until one has the answer.
    fn search(&mut self, crew: &mut Crew<K>, key: K, target: i32) -> Attempt<i32> {
        // Later questions are mostly about the first one's children.
        let side = usize::from(*self.first_root.get_or_insert(key) != key);
        // Threads start only once this question has proved large.
        let alone_until = *self.shared.added.get_mut() + crew.tuning.parallel_from;
        loop {
            let added = *self.shared.added.get_mut();
            if added >= self.grow_at {
                self.grow(crew)?;
            }
            let alone = added < alone_until;
            let fitting =
                self.searchers.len() + (crew.budget.memory_left() / BYTES_A_THREAD) as usize;
            let threads = if alone { 1 } else { crew.budget.threads().min(fitting) };
            self.shared.pause_at = if alone { self.grow_at.min(alone_until) } else { self.grow_at };
            *self.shared.stop.get_mut() = false;
            if self.searchers.len() < threads {
                self.shared.expect_threads();
                self.searchers.resize(threads, self.searchers[0].clone());
            }
            let shared = &self.shared;
            let searchers = &mut self.searchers[..threads];
            let results = crew.map_with(searchers, 0..threads, |worker, searcher, _| {
                let result = searcher.start(worker, shared, key, target, side);
                shared.stop.store(true, Relaxed);
                match result {
                    Ok(value) => Ok(Some(Ok(value))),
                    Err(Stop::Retreat(retreat)) => Ok(Some(Err(retreat))),
                    Err(Stop::Paused | Stop::Overtaken(..)) => Ok(None),
                    Err(Stop::Failed(error)) => Err(error),
                }
            })?;
            if results.contains(&Some(Err(Retreat::Cycle))) {
                return Ok(Err(Retreat::Cycle));
            } else if let Some(result) = results.into_iter().flatten().min_by_key(Result::is_err) {
                return Ok(result);
            }
        }
    }

    /// Enlarges the table, or settles for its size, after which cheap entries are replaced.
    fn grow(&mut self, crew: &Crew<K>) -> Result<()> {
        let bytes = self.shared.table.bytes();
        let room = crew.tuning.most_table_bytes.min(crew.budget.memory_left() / 4 * 3);
        let wanted = ((bytes * TABLE_GROWTH) as u64).min(room) as usize;
        self.grow_at = usize::MAX;
        if wanted >= 2 * bytes {
            self.shared.table = self.shared.table.resized(wanted, &crew.budget)?;
            self.grow_at = self.shared.table.comfortable_load();
        }
        Ok(())
    }
}
