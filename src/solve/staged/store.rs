//! Stages as parts, each of which is in memory, in a file, or with another process.

use std::ops::RangeInclusive;
use std::sync::Arc;

use bincode::{Decode, Encode};

use super::columns::{KeyColumn, Layout, WorthColumn};
use super::scratch::{Extent, Shelf};
use super::site::{Site, decode, encode};
use crate::game::{Error, ErrorKind, Key, Result, Worth};

/// Where a column is.
#[derive(Default)]
pub(super) enum Slot<T> {
    Held(Arc<T>),
    Filed(Arc<Shelf>, Extent),
    #[default]
    Absent,
}

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        match self {
            Self::Held(column) => Self::Held(column.clone()),
            Self::Filed(shelf, extent) => Self::Filed(shelf.clone(), *extent),
            Self::Absent => Self::Absent,
        }
    }
}

impl<T: Encode + Decode<()>> Slot<T> {
    /// On the shelf, if there is one.
    pub fn new(column: impl Into<Arc<T>>, shelf: Option<&Arc<Shelf>>) -> Result<Self> {
        let column = column.into();
        let Some(shelf) = shelf else { return Ok(Self::Held(column)) };
        Ok(Self::Filed(shelf.clone(), shelf.put(&encode(column))?))
    }

    /// `None` if the piece is damaged.
    pub fn reopen(shelf: &Arc<Shelf>, extent: Option<Extent>) -> Option<Self> {
        extent.map_or(Some(Self::Absent), |extent| {
            shelf.get(extent).ok().map(|_| Self::Filed(shelf.clone(), extent))
        })
    }

    pub fn extent(&self) -> Option<Extent> {
        if let Self::Filed(_, extent) = self { Some(*extent) } else { None }
    }

    pub fn is_here(&self) -> bool {
        !matches!(self, Self::Absent)
    }

    pub fn load(&self) -> Result<Arc<T>> {
        match self {
            Self::Held(column) => Ok(column.clone()),
            Self::Filed(shelf, extent) => decode(&shelf.get(*extent)?).map(Arc::new),
            Self::Absent => {
                Err(Error::new(ErrorKind::File, "this part of a stage is with another rank"))
            }
        }
    }
}

/// What every rank knows of a part.
#[derive(Clone, Copy, Encode, Decode)]
pub(super) struct Outline {
    /// The number of its range of keys, which says who has it.
    pub range: usize,
    pub first: u128,
    pub last: u128,
    pub len: usize,
    /// The size of its keys.
    pub bytes: usize,
    pub bit_counts: BitCounts,
    /// Of its worths, once it is solved.
    pub layout: Layout,
}

/// The positions of a stage in one range of keys; at least one.
#[derive(Clone)]
pub(super) struct Part<K> {
    pub outline: Outline,
    pub keys: Slot<KeyColumn<K>>,
    pub worths: Slot<WorthColumn>,
    /// Where its children are.
    pub reach: Reach,
}

impl<K: Key> Part<K> {
    /// `keys` increase, and `scratch` saves an allocation.
    pub fn new(
        range: usize,
        keys: &[K],
        scratch: &mut Vec<u8>,
        shelf: Option<&Arc<Shelf>>,
    ) -> Result<Self> {
        let (column, bit_counts, layout) =
            (KeyColumn::new(keys, scratch), BitCounts::of_all(keys), Layout::default());
        let (first, last, bytes) = (column.first().widen(), column.last().widen(), column.bytes());
        let outline = Outline { range, first, last, len: keys.len(), bytes, bit_counts, layout };
        Ok(Self { keys: Slot::new(column, shelf)?, ..Self::elsewhere(outline) })
    }

    pub fn elsewhere(outline: Outline) -> Self {
        Self { outline, keys: Slot::Absent, worths: Slot::Absent, reach: Reach::default() }
    }

    /// With its columns moved to a shelf, or else to memory.
    pub fn moved_to(&self, shelf: Option<&Arc<Shelf>>) -> Result<Self> {
        let (keys, worths) =
            (Slot::new(self.keys.load()?, shelf)?, Slot::new(self.worths.load()?, shelf)?);
        Ok(Self { keys, worths, ..self.clone() })
    }
}

/// These parts, with copies of those that other ranks have.
pub(super) fn gather<K: Key>(site: &Site, parts: &[Part<K>]) -> Result<Vec<Part<K>>> {
    let mut parts = parts.to_vec();
    if site.ranks() > 1 {
        let own = parts.iter().enumerate().filter(|(_, part)| site.owns(part.outline.range));
        let columns = |(place, part): (usize, &Part<K>)| {
            Ok((
                place,
                part.keys.load()?,
                part.worths.is_here().then(|| part.worths.load()).transpose()?,
            ))
        };
        for (place, keys, worths) in
            site.share(own.map(columns).collect::<Result<Vec<_>>>()?)?.into_iter().flatten()
        {
            (parts[place].keys, parts[place].worths) =
                (Slot::Held(keys), worths.map_or(Slot::Absent, Slot::Held));
        }
    }
    Ok(parts)
}

/// Positions in parts, in increasing order of key.
#[derive(Clone)]
pub(super) struct Stage<K> {
    pub parts: Vec<Part<K>>,
    pub bit_counts: BitCounts,
}

/// A set that holds the number of one bits, modulo 64, of every key in a stage. Where moves place
/// pieces, this alone tells stages apart.
#[derive(Clone, Copy, Encode, Decode)]
pub(super) struct BitCounts(u64);

impl BitCounts {
    #[inline]
    pub fn of<K: Key>(key: K) -> Self {
        Self(1 << (key.widen().count_ones() % 64))
    }

    fn of_all<K: Key>(keys: &[K]) -> Self {
        #[multiversion::multiversion(targets("x86_64+popcnt"))]
        fn all<K: Key>(keys: &[K]) -> u64 {
            keys.iter().fold(0, |all, &key| all | BitCounts::of(key).0)
        }
        Self(all(keys))
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// A set of ranges of the next stage, sixteen to a bit.
#[derive(Clone, Copy, Default, Encode, Decode)]
pub(super) struct Reach([u64; 4]);

impl Reach {
    pub const MOST_RANGES: usize = 1 << 12;

    pub fn of(ranges: impl Iterator<Item = usize>) -> Self {
        let mut words = [0; 4];
        ranges.for_each(|range| words[range / 1024] |= 1 << (range / 16 % 64));
        Self(words)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0.iter().zip(other.0).any(|(own, other)| own & other != 0)
    }
}

impl<K: Key> Stage<K> {
    pub fn new(mut parts: Vec<Part<K>>) -> Self {
        parts.sort_by_key(|part| part.outline.range);
        let bit_counts =
            BitCounts(parts.iter().fold(0, |all, part| all | part.outline.bit_counts.0));
        Self { parts, bit_counts }
    }

    pub fn len(&self) -> usize {
        self.parts.iter().map(|part| part.outline.len).sum()
    }

    /// The parts that this process has.
    pub fn own(&self) -> impl Iterator<Item = &Part<K>> {
        self.parts.iter().filter(|part| part.keys.is_here())
    }

    pub fn own_mut(&mut self) -> Vec<&mut Part<K>> {
        self.parts.iter_mut().filter(|part| part.keys.is_here()).collect()
    }

    /// The part that holds `key`, and its index there, if that can be read.
    pub fn find(&self, key: K) -> Option<(&Part<K>, usize)> {
        let part = parts_in(&self.parts, key.widen()..=key.widen()).first()?;
        let (index, found) = part.keys.load().ok()?.iter_from(key).next()?;
        (found == key).then_some((part, index))
    }

    /// The worth of `key`, in a solved stage.
    pub fn get(&self, key: K) -> Option<Worth> {
        let (part, index) = self.find(key)?;
        Some(part.worths.load().ok()?.get(index))
    }

    /// Runs of parts that each weigh no more than `room`, unless one part does. At least one.
    pub fn slices(&self, room: u64, weight: impl Fn(&Outline) -> usize) -> Vec<&[Part<K>]> {
        let (mut slices, mut start, mut total) = (Vec::new(), 0, 0);
        for (place, part) in self.parts.iter().enumerate() {
            total += weight(&part.outline) as u64;
            if total > room && place > start {
                slices.push(&self.parts[start..place]);
                (start, total) = (place, weight(&part.outline) as u64);
            }
        }
        slices.push(&self.parts[start..]);
        slices
    }
}

/// The parts that may hold keys in `range`.
pub(super) fn parts_in<K>(parts: &[Part<K>], range: RangeInclusive<u128>) -> &[Part<K>] {
    let parts = &parts[parts.partition_point(|part| part.outline.last < *range.start())..];
    &parts[..parts.partition_point(|part| part.outline.first <= *range.end())]
}
