//! Unions of bit sets by label.

use crate::game::{Budget, Result};
use crate::solve::memory;

/// A hash table that stays in the cache and is emptied at no cost.
pub(super) struct Merger<T> {
    sets: Vec<Set<T>>,
    /// An index into `sets`, which counts only if that set points back here.
    slots: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Set<T> {
    label: T,
    bits: u64,
    hash: u32,
    slot: u32,
}

impl<T> Default for Merger<T> {
    fn default() -> Self {
        Self { sets: Vec::new(), slots: Vec::new() }
    }
}

impl<T: Copy + Eq> Merger<T> {
    /// Makes room for `more` labels.
    #[inline]
    pub fn reserve(&mut self, more: usize, budget: &Budget) -> Result<()> {
        let wanted = 8 * (self.sets.len() + more);
        if wanted > self.slots.len() { self.grow(wanted, budget) } else { Ok(()) }
    }

    #[cold]
    fn grow(&mut self, slots: usize, budget: &Budget) -> Result<()> {
        self.slots = memory::table(slots.next_power_of_two().max(1 << 11), 0, budget)?;
        let sets = std::mem::take(&mut self.sets);
        memory::reserve(&mut self.sets, self.slots.len() / 8, budget)?;
        sets.into_iter().for_each(|set| self.add(set.label, set.hash, set.bits));
        Ok(())
    }

    #[inline]
    pub fn add(&mut self, label: T, hash: u32, bits: u64) {
        let mut slot = hash as usize;
        loop {
            slot &= self.slots.len() - 1;
            match self.sets.get_mut(self.slots[slot] as usize) {
                Some(set) if set.label == label => return set.bits |= bits,
                Some(set) if set.slot as usize == slot => slot += 1,
                _ => break,
            }
        }
        self.slots[slot] = self.sets.len() as u32;
        self.sets.push(Set { label, bits, hash, slot: slot as u32 });
    }

    pub fn drain(&mut self) -> impl ExactSizeIterator<Item = (T, u64)> {
        self.sets.drain(..).map(|set| (set.label, set.bits))
    }
}
