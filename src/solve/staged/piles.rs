//! Unsorted keys by range, in chunks of one size. Which ranges are busy shifts from round to round,
//! so lists that each kept their own room would take several times the memory.

use super::ranges::{LANES, Ranges};
use crate::game::Key;
use crate::solve::memory;

const CHUNK_BYTES: usize = 4096;

#[derive(Clone, Default)]
#[repr(align(128))] // Neighbours in a list must not share a cache line.
pub(super) struct Piles<K> {
    /// For each range, the chunk being filled and those that are full.
    open: Vec<Vec<K>>,
    full: Vec<Vec<Vec<K>>>,
    spare: Vec<Vec<K>>,
    /// The size of each pile when it was last asked which had grown.
    sizes: Vec<(usize, usize)>,
}

impl<K: Key> Piles<K> {
    /// Leaves an empty pile for each of `ranges`.
    pub fn reset(&mut self, ranges: &Ranges<K>) {
        let chunks = self.full.drain(..).flatten().chain(self.open.drain(..));
        self.spare.extend(chunks.filter(|chunk| !chunk.is_empty()));
        self.open.resize_with(ranges.count(), Vec::new);
        self.full.resize_with(ranges.count(), Vec::new);
        self.sizes = vec![(0, 0); ranges.count()];
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        CHUNK_BYTES
            * (self.spare.len() + self.open.len() + self.full.iter().map(Vec::len).sum::<usize>())
    }

    /// The ranges that have had keys added since the last call.
    pub fn grown(&mut self) -> impl Iterator<Item = usize> {
        let now = self.full.iter().zip(&self.open).map(|(full, open)| (full.len(), open.len()));
        let changes =
            self.sizes.iter_mut().zip(now).map(|(size, now)| std::mem::replace(size, now) != now);
        changes.enumerate().filter_map(|(range, has_grown)| has_grown.then_some(range))
    }

    #[inline(never)]
    pub fn add(&mut self, keys: &[K], ranges: &Ranges<K>) {
        for keys in keys.chunks(LANES) {
            for (&key, range) in keys.iter().zip(ranges.search(keys)) {
                if self.open[range].len() == self.open[range].capacity() {
                    self.open_chunk(range);
                }
                let chunk = &mut self.open[range];
                memory::prefetch(chunk, chunk.len() + 64 / size_of::<K>());
                chunk.push(key);
            }
        }
    }

    pub fn chunks(&self, range: usize) -> impl Iterator<Item = &[K]> + Clone {
        self.full[range].iter().chain([&self.open[range]]).map(Vec::as_slice)
    }

    #[cold]
    fn open_chunk(&mut self, range: usize) {
        let fresh = || Vec::with_capacity(CHUNK_BYTES / size_of::<K>());
        let mut chunk = self.spare.pop().unwrap_or_else(fresh);
        chunk.clear();
        let filled = std::mem::replace(&mut self.open[range], chunk);
        if !filled.is_empty() {
            self.full[range].push(filled);
        }
    }
}
