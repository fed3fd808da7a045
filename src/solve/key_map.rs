//! A map from keys to non-zero 32-bit numbers.

use super::memory::{self, home, prefetch};
use super::pages::Pages;
use crate::game::{Budget, Key, Result};

/// What [`KeyMap::get`] returns for a key that is not there.
pub(super) const ABSENT: u32 = 0;

/// A direct index may be larger than the hash table it replaces, up to this size.
const AFFORDABLE_BYTES: u64 = 256 << 20;
const AFFORDABLE_RATIO: u128 = 8;

/// A hash table with linear probing; or a plain array while the keys are small for their number,
/// or pages of one while they come in runs. Unlike a library map, it can prefetch.
pub(crate) struct KeyMap<K> {
    /// At most one of `dense`, `pages` and `slots` is in use.
    dense: Vec<u32>,
    pages: Pages,
    slots: Vec<Slot<K>>,
    len: usize,
    /// With so many keys, `pages` or `slots` is full.
    most: usize,
    largest: K,
    dense_from: usize,
}

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Slot<K> {
    key: K,
    value: u32,
}

impl<K: Key> KeyMap<K> {
    pub fn new(dense_from: usize) -> Self {
        let (dense, pages, slots, largest) = Default::default();
        Self { dense, pages, slots, len: 0, most: 0, largest, dense_from }
    }

    #[inline(always)]
    pub fn get(&self, key: K) -> u32 {
        if !self.slots.is_empty() {
            return self.slots[self.find(key)].value;
        }
        let index = dense_index(key);
        self.dense.get(index).copied().unwrap_or_else(|| self.pages.get(index))
    }

    #[inline(always)]
    pub fn prefetch(&self, key: K) {
        if !self.slots.is_empty() {
            // A probe often runs on into the next cache line.
            let home = home(key, self.slots.len());
            prefetch(&self.slots, home);
            prefetch(&self.slots, home + 2);
        } else if self.pages.is_in_use() {
            self.pages.prefetch(dense_index(key));
        } else {
            prefetch(&self.dense, dense_index(key));
        }
    }

    /// The value of `key`. If it is [`ABSENT`], the caller must set it.
    #[inline(always)]
    pub fn entry(&mut self, key: K, budget: &Budget) -> Result<&mut u32> {
        let index = dense_index(key);
        let has_room = index < self.dense.len()
            || self.len < self.most && (!self.slots.is_empty() || self.pages.has_room_for(index));
        if !has_room {
            self.grow(key, budget)?;
        }
        Ok(self.claim(key))
    }

    #[inline(always)]
    fn claim(&mut self, key: K) -> &mut u32 {
        let value = if !self.slots.is_empty() {
            let at = self.find(key);
            self.slots[at].key = key;
            &mut self.slots[at].value
        } else if self.pages.is_in_use() {
            self.pages.cell(dense_index(key))
        } else {
            &mut self.dense[dense_index(key)]
        };
        self.len += usize::from(*value == ABSENT);
        self.largest = self.largest.max(key);
        value
    }

    /// The slot that holds `key`, or the empty one where it would go.
    #[inline]
    fn find(&self, key: K) -> usize {
        let mut at = home(key, self.slots.len());
        loop {
            let Slot { key: held, value } = self.slots[at];
            if held == key || value == ABSENT {
                return at;
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    #[cold]
    fn grow(&mut self, key: K, budget: &Budget) -> Result<()> {
        let slots = (2 * self.len + 1).next_power_of_two().max(32);
        let mut grown = Self::new(self.dense_from);
        let largest = self.largest.max(key);
        if let Some(len) = self.dense_len(largest, slots, budget) {
            grown.dense = memory::table(len, ABSENT, budget)?;
        } else if let Some(pages) = self.pages_instead_of(slots, key, budget)? {
            (grown.pages, grown.most) = (pages, slots / 2);
        } else {
            (grown.slots, grown.most) = (memory::default_table(slots, budget)?, slots / 2);
        }
        for (index, (key, value)) in self.cells().enumerate() {
            if value != ABSENT {
                *grown.claim(key) = value;
            }
            if index & 0xffff == 0xffff {
                budget.poll()?;
            }
        }
        *self = grown;
        Ok(())
    }

    /// How many keys have a value that `counts`, and about `most` of them, evenly spread.
    pub fn sample(&self, most: usize, counts: fn(u32) -> bool) -> (usize, Vec<K>) {
        let spacing = (self.len / most) | 1;
        let mut count = 0;
        let mut sample = Vec::new();
        for (key, _) in self.cells().filter(|&(_, value)| counts(value)) {
            sample.extend((count % spacing == 0).then_some(key));
            count += 1;
        }
        (count, sample)
    }

    /// Every key that has a place, with its value or [`ABSENT`].
    fn cells(&self) -> impl Iterator<Item = (K, u32)> {
        let direct = self.dense.iter().copied().enumerate().chain(self.pages.iter());
        let hashed = self.slots.iter().map(|slot| (slot.key, slot.value));
        direct.map(|(index, value)| (K::narrow(index as u128), value)).chain(hashed)
    }

    /// Pages in the memory of `slots` slots, if the keys and `key` come in runs.
    fn pages_instead_of(&self, slots: usize, key: K, budget: &Budget) -> Result<Option<Pages>> {
        if self.len < self.dense_from {
            return Ok(None);
        }
        let held = self.cells().filter(|&(_, value)| value != ABSENT).map(|(key, _)| key);
        let (indices, largest) = (held.chain([key]).map(dense_index), self.largest.max(key));
        Pages::if_roomy(indices, dense_index(largest), slots * size_of::<Slot<K>>(), budget)
    }

    /// The length of a direct index, if that is a better buy than `slots` slots.
    fn dense_len(&self, largest: K, slots: usize, budget: &Budget) -> Option<usize> {
        if self.len < self.dense_from {
            return None;
        }
        let len = u128::from(u64::try_from(largest.widen()).ok()?) + 1;
        let bytes = len.next_power_of_two() * 4;
        let hashed_bytes = (slots * size_of::<Slot<K>>()) as u128;
        let affordable = || {
            bytes <= AFFORDABLE_RATIO * hashed_bytes
                && (bytes < 1 << 20
                    || bytes <= AFFORDABLE_BYTES.min(budget.memory_left() / 8).into())
        };
        (bytes <= hashed_bytes || affordable()).then_some((bytes / 4) as usize)
    }
}

#[inline]
fn dense_index<K: Key>(key: K) -> usize {
    usize::try_from(key.widen()).unwrap_or(usize::MAX)
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    #[test]
    fn each_form_and_each_change_of_form_keeps_what_a_plain_map_does() {
        let form = |map: &KeyMap<u64>| (map.slots.is_empty(), map.pages.is_in_use());
        let (budget, mut changes) = (Budget::default(), BTreeSet::new());
        for seed in 0..60 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut map, mut plain) = (KeyMap::<u64>::new(16), BTreeMap::new());
            for _ in 0..4 {
                let (bits, run) = (random.u32(8..23), 1 << random.u32(0..10));
                for _ in 0..=random.u64(..6000) / run {
                    let first = random.u64(..1 << bits);
                    for key in first..first + run {
                        assert_eq!(map.get(key), plain.get(&key).copied().unwrap_or(ABSENT));
                        let (before, value) = (form(&map), random.u32(1..));
                        *map.entry(key, &budget).unwrap() = value;
                        plain.insert(key, value);
                        changes.extend((before != form(&map)).then_some((before, form(&map))));
                    }
                }
            }
            assert!(plain.iter().all(|(&key, &value)| map.get(key) == value));
            assert_eq!((map.len, map.get(u64::MAX)), (plain.len(), ABSENT));
        }
        assert_eq!(changes.len(), 6, "{changes:?}");
    }
}
