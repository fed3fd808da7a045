//! From one level to the next: expand, deal the children into ranges of keys, and sort each range
//! in the cache.

use std::ops::RangeInclusive;

use super::BATCH;
use super::columns::{KeyColumn, WorthColumn};
use super::piles::Piles;
use super::ranges::Ranges;
use super::store::{BitCounts, Part, Stage};
use crate::game::{Children, Goal, Key, Result};
use crate::solve::crew::{Crew, Worker};
use crate::solve::{backup, memory};

/// More ranges than this would make dealing miss the cache.
const MOST_RANGES: usize = 1 << 12;
/// Positions expanded for each range, to find boundaries that share the children evenly.
const SAMPLES_PER_RANGE: usize = 16;

/// What expanding a level showed about it.
pub(super) struct Survey {
    pub ends: u64,
    /// The values of the stage hint, if the game has one.
    pub hints: Option<RangeInclusive<i64>>,
    bit_counts: BitCounts,
}

impl Survey {
    const EMPTY: Self = Self { ends: 0, hints: None, bit_counts: BitCounts::NONE };

    #[inline]
    fn add_hints(&mut self, least: i64, most: i64) {
        let (start, end) = self.hints.take().map_or((least, most), RangeInclusive::into_inner);
        self.hints = Some(start.min(least)..=end.max(most));
    }

    fn add(&mut self, other: Self) {
        self.ends += other.ends;
        self.bit_counts = self.bit_counts.union(other.bit_counts);
        if let Some(hints) = other.hints {
            self.add_hints(*hints.start(), *hints.end());
        }
    }
}

/// What a sample says about the children of a level.
pub(super) struct Plan<K> {
    pub sample: Vec<K>,
    ranges: Ranges<K>,
    /// An estimate of their number.
    moves: usize,
}

impl<K: Key> Plan<K> {
    pub fn new(crew: &mut Crew<K>, level: &Stage<K>) -> Result<Self> {
        let parents: Vec<_> = level.parts.iter().flat_map(|part| part.keys.sample()).collect();
        let step = (parents.len() / (4 * SAMPLES_PER_RANGE * level.parts.len()).max(64)).max(1);
        let mut children = Children::default();
        for &parent in parents.iter().step_by(step) {
            crew.lead().expand_all(parent, &mut children)?;
        }
        let mut sample = children.keys;
        let moves = sample.len().saturating_mul(level.len()) / parents.len().div_ceil(step);
        let count = moves.div_ceil(crew.tuning.part_moves).min(MOST_RANGES).min(sample.len());
        if count > 1 {
            sample.sort_unstable();
        }
        let mut boundaries: Vec<_> =
            (1..count).map(|at| sample[at * sample.len() / count]).collect();
        boundaries.dedup();
        Ok(Self { sample, ranges: Ranges::new(&boundaries), moves })
    }
}

#[derive(Default)]
#[repr(align(128))] // Neighbours in a list must not share a cache line.
struct Sorter<K> {
    recent: Vec<K>,
    keys: Vec<K>,
    merged: Vec<K>,
    bytes: Vec<u8>,
}

/// The buffers of the forward pass, kept from level to level.
pub(super) struct Forward<K> {
    piles: Vec<Piles<K>>,
    sorters: Vec<Sorter<K>>,
}

impl<K: Key> Forward<K> {
    pub fn new(threads: usize) -> Self {
        let sorters = (0..threads).map(|_| Sorter::default()).collect();
        Self { piles: vec![Piles::default(); threads], sorters }
    }

    /// Marks the ends of `level`, and returns the level of its children, which may be empty.
    pub fn advance(
        &mut self,
        crew: &mut Crew<K>,
        goal: Goal,
        level: &mut Stage<K>,
        Plan { ranges, moves, .. }: Plan<K>,
    ) -> Result<(Stage<K>, Survey)> {
        let threads = crew.threads_for(level.len());
        // When the piles would be too large, they are merged into the level in several rounds.
        let mut room = crew.tuning.pile_bytes;
        let bytes = (moves * size_of::<K>()) as u64;
        if bytes > 1 << 20 {
            room = room.min(crew.budget.memory_left() / 8).max(1 << 20);
        }
        let per_round = level.parts.len().div_ceil(bytes.div_ceil(room).max(1) as usize);

        let mut next: Vec<_> = (0..ranges.count()).map(|_| KeyColumn::default()).collect();
        let mut survey = Survey::EMPTY;
        for parts in level.parts.chunks_mut(per_round.max(threads)) {
            self.piles[..threads].iter_mut().for_each(|piles| piles.reset(&ranges));
            let deal =
                |worker: &mut _, piles: &mut _, part| deal(worker, goal, part, &ranges, piles);
            let surveys = crew.map_with(&mut self.piles[..threads], parts.iter_mut(), deal)?;
            surveys.into_iter().for_each(|other| survey.add(other));
            let piles = &self.piles[..threads];
            let tasks = next.iter_mut().enumerate();
            crew.map_with(
                &mut self.sorters[..threads],
                tasks,
                |worker, sorter, (range, column)| {
                    sorter.merge(worker, piles.iter().flat_map(|piles| piles.chunks(range)), column)
                },
            )?;
        }
        level.bit_counts = survey.bit_counts;
        Ok((Stage::new(next), survey))
    }
}

/// Expands the positions of `part` on to `piles`, and notes which are ends.
fn deal<K: Key>(
    worker: &mut Worker<K>,
    goal: Goal,
    part: &mut Part<K>,
    ranges: &Ranges<K>,
    piles: &mut Piles<K>,
) -> Result<Survey> {
    let (mut survey, mut children, mut ends) = (Survey::EMPTY, Children::default(), Vec::new());
    let mut is_end = vec![0; part.keys.len().div_ceil(64)];
    let (keys, mut done, mut next) = (part.keys.iter().collect::<Vec<_>>(), Vec::new(), 0);
    survey.bit_counts = BitCounts::of_all(&keys);
    for &key in keys.iter().take(if worker.traits.has_stage { usize::MAX } else { 0 }) {
        let hint = worker.stage(key)?;
        survey.add_hints(hint, hint);
    }
    while next < keys.len() {
        worker.expand_run(&keys[next..], BATCH, &mut children, &mut done)?;
        for (index, value) in (next..).zip(&done).filter_map(|(at, done)| Some((at, done.1?))) {
            is_end[index / 64] |= 1 << (index % 64);
            ends.push(backup::at_end(goal, value)?);
        }
        memory::admit::<K>(children.len(), &worker.budget)?;
        piles.add(&children.keys, ranges);
        next += done.len();
    }
    worker.visit_many(keys.len());
    survey.ends = ends.len() as u64;
    (part.is_end, part.worths) = (is_end, WorthColumn::new(&ends));
    Ok(survey)
}

impl<K: Key> Sorter<K> {
    /// Adds the keys on `piles` to `column`.
    fn merge<'a>(
        &mut self,
        worker: &mut Worker<K>,
        piles: impl Iterator<Item = &'a [K]> + Clone,
        column: &mut KeyColumn<K>,
    ) -> Result<()> {
        let Some(&first) = piles.clone().flatten().next() else { return Ok(()) };
        let count: usize = piles.clone().map(<[K]>::len).sum();
        if count + column.len() > self.keys.capacity() {
            memory::admit::<K>(3 * (count + column.len()), &worker.budget)?;
        }
        worker.tick(count)?;

        // A cache of recent keys drops most repeats without a branch; sorting finds the rest.
        self.recent.clear();
        self.recent.resize(count.min(1 << 17), first);
        self.keys.resize(count + 1, first);
        let (recent, keys, mut kept) = (&mut self.recent[..], &mut self.keys[..], 1);
        keys[0] = first;
        for pile in piles {
            for &key in pile {
                keys[kept] = key;
                let slot = &mut recent[memory::home(key, recent.len())];
                kept += usize::from(std::mem::replace(slot, key) != key);
            }
        }
        self.keys.truncate(kept);
        self.keys.sort_unstable();
        if column.len() > 0 {
            self.merged.clear();
            self.merged.extend(column.iter());
            self.keys.extend_from_slice(&self.merged);
            // The stable sort finds the two runs and merges them.
            self.keys.sort();
        }
        self.keys.dedup();
        *column = KeyColumn::new(&self.keys, &mut self.bytes);
        Ok(())
    }
}
