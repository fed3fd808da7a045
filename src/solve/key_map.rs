//! A map from keys to non-zero 32-bit numbers.

use super::memory::{self, home, prefetch};
use crate::game::{Budget, Key, Result};

/// What [`KeyMap::get`] returns for a key that is not there.
pub(super) const ABSENT: u32 = 0;

/// A direct index may be larger than the hash table it replaces, up to this size.
const AFFORDABLE_BYTES: u64 = 256 << 20;
const AFFORDABLE_RATIO: u128 = 8;

/// A hash table with linear probing, or a plain array while the keys are small for their number.
/// Unlike a library map, it can prefetch.
pub(super) struct KeyMap<K> {
    /// At most one of `dense` and `slots` is in use.
    dense: Vec<u32>,
    slots: Vec<Slot<K>>,
    len: usize,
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
        Self { dense: Vec::new(), slots: Vec::new(), len: 0, largest: K::default(), dense_from }
    }

    #[inline]
    pub fn get(&self, key: K) -> u32 {
        if self.slots.is_empty() {
            self.dense.get(dense_index(key)).copied().unwrap_or(ABSENT)
        } else {
            self.slots[self.find(key)].value
        }
    }

    #[inline]
    pub fn prefetch(&self, key: K) {
        if self.slots.is_empty() {
            prefetch(&self.dense, dense_index(key));
        } else {
            // A probe often runs on into the next cache line.
            let home = home(key, self.slots.len());
            prefetch(&self.slots, home);
            prefetch(&self.slots, home + 2);
        }
    }

    /// The value of `key`. If it is [`ABSENT`], the caller must set it.
    #[inline]
    pub fn entry(&mut self, key: K, budget: &Budget) -> Result<&mut u32> {
        if dense_index(key) >= self.dense.len() && 2 * self.len >= self.slots.len() {
            self.grow(key, budget)?;
        }
        Ok(self.claim(key))
    }

    #[inline]
    fn claim(&mut self, key: K) -> &mut u32 {
        let value = if self.slots.is_empty() {
            &mut self.dense[dense_index(key)]
        } else {
            let at = self.find(key);
            self.slots[at].key = key;
            &mut self.slots[at].value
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
        match self.dense_len(self.largest.max(key), slots, budget) {
            Some(len) => grown.dense = memory::table(len, ABSENT, budget)?,
            None => grown.slots = memory::default_table(slots, budget)?,
        }
        let dense = (0..).zip(&self.dense).map(|(key, &value)| (K::narrow(key), value));
        let hashed = self.slots.iter().map(|slot| (slot.key, slot.value));
        for (index, (key, value)) in dense.chain(hashed).enumerate() {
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
