//! Where stages are kept. The passes read and write whole parts, each from front to back.

use std::ops::RangeInclusive;

use super::columns::{KeyColumn, WorthColumn};
use crate::game::{Goal, Key, Worth};
use crate::solve::solution::{self, Run, Solution};

/// The positions of a stage in one range of keys; at least one.
#[derive(Default)]
pub(super) struct Part<K> {
    pub keys: KeyColumn<K>,
    /// Between the forward and the backward pass, a bit for each position that is an end.
    pub is_end: Vec<u64>,
    /// Between the passes, the worths of the ends. After them, of all positions.
    pub worths: WorthColumn,
}

/// Positions in parts, in increasing order of key; at least one.
pub(super) struct Stage<K> {
    pub parts: Vec<Part<K>>,
    pub bit_counts: BitCounts,
}

/// A set that holds the number of one bits, modulo 64, of every key in a stage. Where moves place
/// pieces, this alone tells stages apart.
#[derive(Clone, Copy)]
pub(super) struct BitCounts(u64);

impl BitCounts {
    pub const NONE: Self = Self(0);

    #[inline]
    pub fn of<K: Key>(key: K) -> Self {
        Self(1 << (key.widen().count_ones() % 64))
    }

    pub fn of_all<K: Key>(keys: &[K]) -> Self {
        #[multiversion::multiversion(targets("x86_64+popcnt"))]
        fn all<K: Key>(keys: &[K]) -> u64 {
            keys.iter().fold(0, |all, &key| all | BitCounts::of(key).0)
        }
        Self(all(keys))
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl<K: Key> Stage<K> {
    /// A stage of these keys, about which nothing is known yet.
    pub fn new(columns: impl IntoIterator<Item = KeyColumn<K>>) -> Self {
        let columns = columns.into_iter().filter(|keys| keys.len() > 0);
        let parts = columns.map(|keys| Part { keys, ..Part::default() }).collect();
        Self { parts, bit_counts: BitCounts::NONE }
    }

    pub fn len(&self) -> usize {
        self.parts.iter().map(|part| part.keys.len()).sum()
    }

    pub fn keys(&self) -> impl Iterator<Item = K> {
        self.parts.iter().flat_map(|part| part.keys.iter())
    }

    /// The parts that may hold keys in `range`.
    pub fn parts_in(&self, range: RangeInclusive<K>) -> &[Part<K>] {
        let first = self.parts.partition_point(|part| part.keys.last() < *range.start());
        let parts = &self.parts[first..];
        &parts[..parts.partition_point(|part| part.keys.first() <= *range.end())]
    }

    /// The part that holds `key`, and its index there.
    pub fn find(&self, key: K) -> Option<(&Part<K>, usize)> {
        let part = self.parts_in(key..=key).first()?;
        let (index, found) = part.keys.iter_from(key).next()?;
        (found == key).then_some((part, index))
    }

    /// The worth of `key`, in a solved stage.
    pub fn get(&self, key: K) -> Option<Worth> {
        self.find(key).map(|(part, index)| part.worths.get(index))
    }
}

/// Disjoint, solved stages.
pub(in crate::solve) struct Stages<K> {
    pub(super) goal: Goal,
    pub(super) stages: Vec<Stage<K>>,
    pub(super) ends: u64,
    pub(super) cyclic: bool,
}

impl<K: Key> Solution<K> for Stages<K> {
    fn goal(&self) -> Goal {
        self.goal
    }

    fn get(&self, key: K) -> Option<Worth> {
        let count = BitCounts::of(key);
        self.stages
            .iter()
            .filter(|stage| stage.bit_counts.meets(count))
            .find_map(|stage| stage.get(key))
    }

    fn positions(&self) -> u64 {
        self.stages.iter().map(|stage| stage.len() as u64).sum()
    }

    fn ends(&self) -> u64 {
        self.ends
    }

    fn cyclic(&self) -> bool {
        self.cyclic
    }

    fn census(&self) -> Vec<(Worth, u64)> {
        let parts = self.stages.iter().flat_map(|stage| &stage.parts);
        solution::census(parts.flat_map(|part| part.worths.counts()))
    }

    fn runs(&self) -> Vec<Run<'_, K>> {
        fn entries<K: Key>(part: &Part<K>) -> impl Iterator<Item = (K, Worth)> + Send {
            part.keys.iter().enumerate().map(|(index, key)| (key, part.worths.get(index)))
        }
        let runs = self.stages.iter().map(|stage| stage.parts.iter().flat_map(entries));
        runs.map(|run| Box::new(run) as Run<K>).collect()
    }
}
