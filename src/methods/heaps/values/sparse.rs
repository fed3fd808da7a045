//! The sparse-space method of Gangolli and Plambeck.
//!
//! A mask divides values by the parity of their masked bits, so that most heaps have a *common*
//! value and few a *rare* one. Two common parts add up to a rare value. So only splits with a rare
//! part can give a common value, and a rare value is usually given by one of the first few splits.
//! The mask affects only speed.

use super::rows::{BLOCK, Bitmaps, Row, Taps, any_pair, transpose};
use super::{HeapMoves, Split};
use crate::game::{Budget, Result, pool};

/// Rare values are sought for a whole block among this many parts of each split.
const MOST_SAMPLED: usize = 4096;
/// A block with fewer stretches to read is not worth a second thread.
const READS_A_THREAD: usize = 1 << 15;
/// Once so few heaps lack a rare value, it is quicker to look for it in each of them.
const FEW: usize = 12;
const EVEN_BITS: u64 = u64::MAX / 3;

#[derive(Clone, Copy, Default)]
struct Mask {
    bits: u16,
    /// Where every split takes a number of this parity, the heap's own parity can count as a bit.
    taken: Option<usize>,
}

impl Mask {
    fn is_rare(self, value: u16, heap: usize) -> bool {
        let own = self.taken.map_or(0, |taken| heap + taken);
        ((value & self.bits).count_ones() as usize + own).is_multiple_of(2)
    }
}

pub(crate) struct HeapValues {
    pub moves: HeapMoves,
    values: Vec<u16>,
    greatest: u16,
    mask: Mask,
    /// The numbers of values and of rare heaps at which to choose the mask again.
    review_at: (usize, usize),
    rare: Vec<usize>,
    /// Smaller parts from here on are *far*: they leave the larger part outside the block.
    far: usize,
    bitmaps: Bitmaps,
    rare_taps: Taps,
    sampled_taps: Taps,
    /// Rare parts that are legal for only some heaps of the block.
    irregular: Vec<(Split, usize)>,
    /// For each heap of the block, the values that far splits are known to give, 64 to a word.
    given: Vec<[u64; 512]>,
    /// The common values below this are in `given` if far splits give them.
    settled: usize,
    /// For each value, the last heap at which a move outside the far splits was seen to give it.
    marks: Vec<usize>,
}

impl HeapValues {
    /// `values` are those below `moves.regular_from`, and perhaps more.
    pub fn new(moves: HeapMoves, values: Vec<u16>) -> Self {
        Self {
            far: BLOCK + moves.splits.iter().map(|split| split.least).max().unwrap_or(0),
            greatest: values.iter().copied().max().unwrap_or(0),
            marks: vec![usize::MAX; 1 << 16],
            moves,
            values,
            mask: Mask::default(),
            review_at: (0, 0),
            rare: Vec::new(),
            bitmaps: Bitmaps::default(),
            rare_taps: Taps::default(),
            sampled_taps: Taps::default(),
            irregular: Vec::new(),
            given: Vec::new(),
            settled: 0,
        }
    }

    pub fn values(&self) -> &[u16] {
        &self.values
    }

    pub fn rare_heaps(&self) -> usize {
        self.rare.len()
    }

    /// Finds at least `len` values. False if one does not fit in 16 bits.
    pub fn extend_to(&mut self, len: usize, budget: &Budget) -> Result<bool> {
        let more = (len + BLOCK).saturating_sub(self.values.len());
        crate::solve::memory::reserve(&mut self.values, more, budget)?;
        while self.values.len() < len {
            let first = self.values.len();
            self.settled = 0;
            self.given.clear();
            self.irregular.clear();
            if first.is_multiple_of(8) && first > 4 * self.far && !self.moves.splits.is_empty() {
                self.survey_block(budget)?;
            }
            for heap in first..(first + BLOCK) / 8 * 8 {
                let Some(value) = self.mex(heap, heap - first) else { return Ok(false) };
                self.values.push(value);
                self.greatest = self.greatest.max(value);
                if self.review_at.0 > 0 && self.mask.is_rare(value, heap) {
                    self.rare.push(heap);
                }
            }
            budget.count_visited((self.values.len() - first) as u64);
            if (first / BLOCK).is_multiple_of(16) || self.rare.len() > 1 << 10 {
                budget.poll()?;
            }
        }
        Ok(true)
    }

    fn value_count(&self) -> usize {
        (usize::from(self.greatest) + 1).next_power_of_two()
    }

    /// Takes the mask with the fewest rare heaps, by a Walsh–Hadamard transform of their counts.
    fn choose_mask(&mut self) {
        let parity = self.moves.splits[0].taken % 2;
        let is_alike = self.moves.splits.iter().all(|split| split.taken % 2 == parity);
        let mut excess = vec![0i64; 2 * self.value_count()];
        for (heap, &value) in self.values.iter().enumerate() {
            excess[2 * usize::from(value) + (heap + parity) % 2] += 1;
        }
        for width in (0..excess.len().ilog2()).map(|bit| 1 << bit) {
            for low in (0..excess.len()).filter(|index| index & width == 0) {
                let (a, b) = (excess[low], excess[low + width]);
                (excess[low], excess[low + width]) = (a + b, a - b);
            }
        }
        let allowed = (0..excess.len()).filter(|index| is_alike || index % 2 == 0);
        let best = allowed.min_by_key(|&index| excess[index]).unwrap_or(0);
        self.mask = Mask { bits: (best / 2) as u16, taken: (best % 2 == 1).then_some(parity) };
        let is_rare = |&heap: &usize| self.mask.is_rare(self.values[heap], heap);
        self.rare = (0..self.values.len()).filter(is_rare).collect();
        self.review_at =
            (4 * self.values.len(), self.rare.len() * 5 / 4 + self.values.len() / 4096 + 16);
    }

    /// Fills `given` for the next block.
    fn survey_block(&mut self, budget: &Budget) -> Result<()> {
        let first = self.values.len();
        if first >= self.review_at.0 || self.rare.len() >= self.review_at.1 {
            self.choose_mask();
        }
        let reach = self.list_taps(first);
        if !self.bitmaps.cover(&self.values, reach, self.value_count(), budget)? {
            return Ok(());
        }
        self.settled = usize::from(self.greatest) + 1;
        let mut rows = vec![Row::default(); self.settled.next_multiple_of(64)];
        let mut latest = self.values[first - BLOCK..].to_vec();
        latest.sort_unstable();
        let reaching = |value| BLOCK - latest.partition_point(|&it| usize::from(it) < value);
        let fill = |from: usize, rows: &mut [Row]| {
            (from..).zip(rows).for_each(|(value, row)| *row = self.row(value, reaching(value)));
        };
        let threads =
            (self.settled * self.rare_taps.len() / READS_A_THREAD).clamp(1, budget.threads());
        let share = self.settled.div_ceil(threads);
        let shares = rows[..self.settled].chunks_mut(share).enumerate();
        pool::map(&mut vec![(); threads], shares, |(), (index, rows)| {
            fill(index * share, rows);
            Ok(())
        })?;
        self.given.resize(rows.len() / 64, [0; 512]);
        for (given, rows) in self.given.iter_mut().zip(rows.chunks_exact(64)) {
            for (word, heaps) in given.as_chunks_mut().0.iter_mut().enumerate() {
                *heaps = std::array::from_fn(|value| rows[value][word]);
                transpose(heaps);
            }
        }
        Ok(())
    }

    /// Lists the parts to split off the block from `first`, and says how far back they reach.
    fn list_taps(&mut self, first: usize) -> usize {
        let Self { moves, values, rare, far, rare_taps, sampled_taps, irregular, .. } = self;
        let mut reach = 0;
        rare_taps.clear();
        for &split in &moves.splits {
            let rest = first.saturating_sub(split.taken);
            // Beside a larger part than these, the other is near in every heap of the block.
            let parts = rare.iter().filter(|&&part| part >= *far && part + split.least <= rest);
            for &part in parts {
                let even_splits = (2 * part + 1).saturating_sub(split.gap)..2 * part + split.gap;
                if split.gap > 0 && even_splits.start < rest + BLOCK && rest < even_splits.end {
                    irregular.push((split, part));
                } else {
                    rare_taps.add(part + split.taken, values[part]);
                    reach = reach.max(part + split.taken);
                }
            }
        }
        let end = moves.splits.iter().map(|split| split.end(first)).min().unwrap_or(0);
        let sampled = *far..end.min(*far + MOST_SAMPLED);
        let most_taken = moves.splits.iter().map(|split| split.taken).max().unwrap_or(0);
        if sampled_taps.len() < sampled.len() * moves.splits.len() {
            sampled_taps.clear();
            for part in sampled.clone() {
                moves.splits.iter().for_each(|it| sampled_taps.add(part + it.taken, values[part]));
            }
        }
        reach.max(sampled.end + most_taken)
    }

    /// The heaps of the block at which a far split gives this value: all where it is common, and
    /// most where it is rare. About `reaching` heaps will have no lower value missing.
    fn row(&self, value: usize, reaching: usize) -> Row {
        let rare_at =
            |parity| if self.mask.is_rare(value as u16, parity) { EVEN_BITS << parity } else { 0 };
        let rare_at = rare_at(0) | rare_at(1);
        let mut row = match rare_at {
            u64::MAX => Row::default(),
            _ => self.bitmaps.all(value, &self.rare_taps),
        };
        self.bitmaps.most(
            value,
            &self.sampled_taps,
            rare_at,
            FEW * BLOCK / reaching.max(1),
            &mut row,
        );
        row
    }

    /// The value of a heap, at this place in its block.
    fn mex(&mut self, heap: usize, place: usize) -> Option<u16> {
        let Self { moves, values, marks, .. } = self;
        for parts in &moves.others[heap % 2] {
            let sum = parts.iter().fold(0, |sum, part| sum ^ values[part.size(heap)]);
            marks[usize::from(sum)] = heap;
        }
        for &(split, part) in &self.irregular {
            let other = heap - split.taken - part;
            if part.abs_diff(other) >= split.gap {
                marks[usize::from(values[part] ^ values[other])] = heap;
            }
        }
        for word in 0..marks.len() / 64 {
            let mut open = !self.given.get(word).map_or(0, |given| given[place]);
            while open != 0 {
                let value = 64 * word + open.trailing_zeros() as usize;
                if self.marks[value] != heap && !self.some_split_gives(heap, value) {
                    return Some(value as u16);
                }
                open &= open - 1;
            }
        }
        None
    }

    fn some_split_gives(&self, heap: usize, value: usize) -> bool {
        let within = |split: &Split, from: usize, end: usize| {
            let (end, rest) = (end.min(split.end(heap)), heap.wrapping_sub(split.taken));
            from < end
                && any_pair(
                    &self.values[from..end],
                    &self.values[rest + 1 - end..=rest - from],
                    value as u16,
                )
        };
        let is_settled = value < self.settled && !self.mask.is_rare(value as u16, heap);
        // The near splits are taken in whole chunks.
        let (splits, near) = (&self.moves.splits, |it: &Split| {
            it.least + (self.far - it.least).next_multiple_of(128)
        });
        splits.iter().any(|split| within(split, split.least, near(split)))
            || !is_settled
                && value < self.value_count()
                && splits.iter().any(|split| within(split, near(split), usize::MAX))
    }
}
