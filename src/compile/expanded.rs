//! Which positions a solver has expanded, so that the symmetries can be tested at those.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashSet;

/// Up to this many images, every position is tested. It is a million, with room for the error in
/// estimating their number from the sample.
pub(super) const MOST_IMAGES: u64 = 1_150_000;
const MOST_ENDS: usize = 250_000;
/// A larger solve is tested at this many of its first positions, which lie near the start or, in a
/// depth-first search, near an end.
const FIRST: usize = 1 << 14;
/// The sample starts at one position in this many, and thins out once it has [`MOST_SAMPLED`].
const FIRST_SPACING: u64 = 256;
const MOST_SAMPLED: usize = 1 << 14;

/// Shared by all threads. A solver may expand a position more than once.
pub(super) struct ExpandedLog {
    lists: Mutex<Lists>,
    keeps_all: AtomicBool,
    ends_left: AtomicUsize,
    /// A key is in the sample if its hash is below this.
    threshold: AtomicU64,
}

#[derive(Default)]
struct Lists {
    /// These three are yet to be tested.
    all: Vec<u128>,
    ends: Vec<u128>,
    newly_sampled: Vec<u128>,
    sample: HashSet<u128>,
}

fn hash(key: u128) -> u64 {
    super::symmetry::mix(key, 0)
}

impl ExpandedLog {
    pub fn new() -> Self {
        Self {
            lists: Mutex::default(),
            keeps_all: true.into(),
            ends_left: MOST_ENDS.into(),
            threshold: (u64::MAX / FIRST_SPACING).into(),
        }
    }

    fn lists(&self) -> MutexGuard<'_, Lists> {
        self.lists.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Each key comes with whether the game is over there. Says how many keys wait to be tested,
    /// if that has grown.
    #[inline]
    pub fn record(&self, keys: impl Iterator<Item = (u128, bool)>) -> usize {
        let (keeps_all, threshold) = (self.keeps_all.load(Relaxed), self.threshold.load(Relaxed));
        let keeps_ends = self.ends_left.load(Relaxed) > 0;
        let mut locked = None;
        for (key, is_end) in keys {
            let is_sampled = hash(key) < threshold;
            if !(keeps_all || is_sampled || is_end && keeps_ends) {
                continue;
            }
            let lists = locked.get_or_insert_with(|| self.lists());
            if keeps_all {
                lists.all.push(key);
            }
            if is_end && let Some(left) = self.ends_left.load(Relaxed).checked_sub(1) {
                self.ends_left.store(left, Relaxed);
                lists.ends.push(key);
            }
            if is_sampled && lists.sample.insert(key) {
                lists.newly_sampled.push(key);
                self.thin_out(lists);
            }
        }
        locked.map_or(0, |lists| lists.all.len() + lists.ends.len())
    }

    fn thin_out(&self, lists: &mut Lists) {
        if lists.sample.len() as u64 * FIRST_SPACING > MOST_IMAGES {
            self.give_up_on_all(lists);
        }
        if lists.sample.len() > MOST_SAMPLED {
            let threshold = self.threshold.load(Relaxed) / 2;
            self.threshold.store(threshold, Relaxed);
            lists.sample.retain(|&key| hash(key) < threshold);
            lists.newly_sampled.retain(|&key| hash(key) < threshold);
        }
    }

    fn give_up_on_all(&self, lists: &mut Lists) {
        if self.keeps_all.swap(false, Relaxed) {
            lists.all.truncate(FIRST);
            lists.all.shrink_to_fit();
        }
    }

    pub fn is_empty(&self) -> bool {
        let lists = self.lists();
        lists.all.is_empty() && lists.ends.is_empty() && lists.newly_sampled.is_empty()
    }

    /// The newly sampled keys, each of which stands for so many positions.
    pub fn newly_sampled(&self) -> (Vec<u128>, u64) {
        (self.lists().newly_sampled.clone(), u64::MAX / self.threshold.load(Relaxed))
    }

    /// The keys that are yet to be tested, in order. If the solve `is_large`, only a part of them.
    pub fn take(&self, is_large: bool) -> Vec<u128> {
        let lists = &mut *self.lists();
        if is_large {
            self.give_up_on_all(lists);
        }
        let mut keys = std::mem::take(&mut lists.all);
        keys.append(&mut lists.ends);
        keys.append(&mut lists.newly_sampled);
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}
