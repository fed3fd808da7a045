//! For a block of heaps at once, which values their splits give.
//!
//! Each value has a bitmap of the heaps that have it. Splitting a part of value `g` off every heap
//! of a block gives `w` wherever a shifted stretch of the bitmap for `w ^ g` is set.

use multiversion::multiversion;

use crate::game::{Budget, Result};

/// A stretch is read by whole bytes, and up to seven of its bits are then shifted out.
pub(super) const BLOCK: usize = 64 * WORDS - 8;
pub(super) const WORDS: usize = 8;
/// Parts are tried in rounds of this many, when it is enough to find a value for most heaps.
const ROUND: usize = 64;

/// A bit for each heap of a block.
pub(super) type Row = [u64; WORDS];

/// A part to split off: how many bytes before the block the other part's stretch starts, and its value.
#[derive(Clone, Copy)]
pub(super) struct Tap {
    back: u32,
    value: u32,
}

/// Parts, by how many bits into its first byte their stretch starts.
#[derive(Default)]
pub(super) struct Taps([Vec<Tap>; 8]);

impl Taps {
    /// The other part is less than the heap by `distance`.
    pub fn add(&mut self, distance: usize, value: u16) {
        let tap = Tap { back: distance.div_ceil(8) as u32, value: value.into() };
        self.0[distance.wrapping_neg() % 8].push(tap);
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(Vec::clear);
    }
}

/// The bitmaps, for a window of heaps that slides up.
#[derive(Default)]
pub(super) struct Bitmaps {
    bytes: Vec<u8>,
    /// The length of each, and their number, which is a power of two.
    stride: usize,
    count: usize,
    /// The window's first heap, and the first that is not yet entered.
    first: usize,
    end: usize,
}

impl Bitmaps {
    /// Covers at least the last `reach` values, all below `count`. False if memory is short.
    pub fn cover(
        &mut self,
        values: &[u16],
        reach: usize,
        count: usize,
        budget: &Budget,
    ) -> Result<bool> {
        let first = values.len().saturating_sub(reach + 8) / 8 * 8;
        if count != self.count
            || first < self.first
            || values.len() + 64 * WORDS > self.first + 8 * self.stride
        {
            // An odd number of cache lines keeps the bitmaps from sharing cache sets.
            let stride = 64 * (((values.len() - first) * 5 / 4 + (1 << 14)).div_ceil(512) | 1);
            *self = Self::default();
            if (stride * count) as u64 > budget.memory_left() / 4 {
                return Ok(false);
            }
            budget.admit((stride * count) as u64)?;
            *self = Self { bytes: vec![0; stride * count], stride, count, first, end: first };
        }
        for (index, &value) in (self.end - self.first..).zip(&values[self.end..]) {
            self.bytes[usize::from(value) * self.stride + index / 8] |= 1 << (index % 8);
        }
        self.end = values.len();
        Ok(true)
    }

    /// The heaps of the next block in which splitting off one of these parts gives `wanted`.
    pub fn all(&self, wanted: usize, taps: &Taps) -> Row {
        let mut row = Row::default();
        gather(self, wanted, taps, 0, usize::MAX, &mut row);
        row
    }

    /// Adds such heaps to `row`, until it lacks just `few` of `heaps`.
    pub fn most(&self, wanted: usize, taps: &Taps, heaps: u64, few: usize, row: &mut Row) {
        for from in (0..taps.len() / 8).step_by(ROUND / 8) {
            let mut lacking = row.map(|word| !word & heaps);
            lacking[WORDS - 1] <<= 8;
            if count_ones(&lacking) <= few {
                return;
            }
            gather(self, wanted, taps, from, ROUND / 8, row);
        }
    }
}

#[multiversion(targets("x86_64+popcnt"))]
fn count_ones(row: &Row) -> usize {
    row.iter().map(|word| word.count_ones() as usize).sum()
}

/// Uses up to `count` taps of each shift, starting at `from`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn gather(maps: &Bitmaps, wanted: usize, taps: &Taps, from: usize, count: usize, row: &mut Row) {
    let here = (maps.end - maps.first) / 8;
    for (shift, taps) in taps.0.iter().enumerate() {
        let mut found = Row::default();
        for tap in taps.get(from..).unwrap_or_default().iter().take(count) {
            let start = (wanted ^ tap.value as usize) * maps.stride + here - tap.back as usize;
            let stretch = maps.bytes[start..start + 8 * WORDS].as_chunks().0;
            (0..WORDS).for_each(|word| found[word] |= u64::from_le_bytes(stretch[word]));
        }
        let above: Row = std::array::from_fn(|word| found.get(word + 1).copied().unwrap_or(0));
        (0..WORDS)
            .for_each(|word| row[word] |= found[word] >> shift | above[word] << 1 << (63 - shift));
    }
}

/// Swaps bit `j` of word `i` with bit `i` of word `j`.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn transpose(words: &mut [u64; 64]) {
    let mut mask = u64::MAX;
    for width in [32, 16, 8, 4, 2, 1] {
        mask ^= mask << width;
        for pair in words.chunks_exact_mut(2 * width) {
            let (low, high) = pair.split_at_mut(width);
            for (low, high) in low.iter_mut().zip(high) {
                let swapped = (*low >> width ^ *high) & mask;
                *high ^= swapped;
                *low ^= swapped << width;
            }
        }
    }
}

/// Whether a value of `small` and the one as far from the end of `large` give `wanted`.
#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
pub(super) fn any_pair(small: &[u16], large: &[u16], wanted: u16) -> bool {
    let hits = |small: &[u16], large: &[u16]| {
        small.iter().zip(large.iter().rev()).fold(false, |any, (a, b)| any | (a ^ b == wanted))
    };
    let ((firsts, small), (large, lasts)) = (small.as_chunks::<128>(), large.as_rchunks::<128>());
    firsts.iter().zip(lasts.iter().rev()).any(|(a, b)| hits(a, b)) || hits(small, large)
}
