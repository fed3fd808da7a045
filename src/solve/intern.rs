//! Small numbers that stand for positions too wide to be keys.
//!
//! An id is an index within a shard, followed by the shard's number in the low bits.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::{DefaultHashBuilder, HashTable};

use super::memory;
use crate::game::{Budget, Error, ErrorKind, Result};

const SHARD_BITS: u32 = 5;

/// Gives equal values equal ids, from any thread.
pub(crate) struct Interner<T>(Rows<T>);

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self(Rows::new(1))
    }
}

impl<T: Hash + Eq + Clone + Send + Sync> Interner<T> {
    pub fn intern(&self, value: &T, budget: &Budget) -> Result<u64> {
        self.0.intern(std::slice::from_ref(value), budget)
    }

    /// The value that was given this id.
    pub fn get(&self, id: u64) -> T {
        self.0.with_row(id, |row| row[0].clone())
    }
}

/// An [`Interner`] for keys of a fixed number of words, which are stored flat.
pub(crate) struct WordInterner(Rows<u64>);

impl WordInterner {
    pub fn new(words: usize) -> Self {
        Self(Rows::new(words))
    }

    pub fn intern(&self, words: &[u64], budget: &Budget) -> Result<u64> {
        self.0.intern(words, budget)
    }

    /// Copies out the words that were given this id.
    pub fn read(&self, id: u64, words: &mut [u64]) {
        self.0.with_row(id, |row| words.copy_from_slice(row));
    }
}

/// Distinct rows of `width` items.
struct Rows<T> {
    width: usize,
    hasher: DefaultHashBuilder,
    shards: Box<[Mutex<Shard<T>>]>,
}

#[repr(align(64))] // Threads in different shards must not share a cache line.
struct Shard<T> {
    indices: HashTable<u32>,
    items: Vec<T>,
}

impl<T> Rows<T> {
    fn new(width: usize) -> Self {
        let shard = |_| Mutex::new(Shard { indices: HashTable::new(), items: Vec::new() });
        let shards = (0..1 << SHARD_BITS).map(shard).collect();
        Self { width, hasher: DefaultHashBuilder::default(), shards }
    }

    fn lock(&self, number: u64) -> MutexGuard<'_, Shard<T>> {
        // A panic in a user's `Hash` or `Clone` is already on its way to the caller.
        self.shards[number as usize].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_row<R>(&self, id: u64, read: impl FnOnce(&[T]) -> R) -> R {
        let shard = self.lock(id % (1 << SHARD_BITS));
        read(&shard.items[(id >> SHARD_BITS) as usize * self.width..][..self.width])
    }
}

impl<T: Hash + Eq + Clone> Rows<T> {
    fn intern(&self, row: &[T], budget: &Budget) -> Result<u64> {
        assert_eq!(row.len(), self.width);
        let hash = self.hasher.hash_one(row);
        // The table itself uses the lowest and the highest bits.
        let number = (hash >> 40) % (1 << SHARD_BITS);
        let id = |index: u32| u64::from(index) << SHARD_BITS | number;
        let Shard { indices, items } = &mut *self.lock(number);
        let span = |index: u32| index as usize * self.width..(index as usize + 1) * self.width;
        if let Some(&index) = indices.find(hash, |&index| items[span(index)] == *row) {
            return Ok(id(index));
        }
        let index = u32::try_from(indices.len())
            .map_err(|_| Error::new(ErrorKind::Limit, "there are too many positions to number"))?;
        if indices.len() == indices.capacity() {
            budget.admit(2 * indices.allocation_size() as u64)?;
        }
        memory::reserve(items, self.width, budget)?;
        items.extend_from_slice(row);
        indices.insert_unique(hash, index, |&index| self.hasher.hash_one(&items[span(index)]));
        Ok(id(index))
    }
}
