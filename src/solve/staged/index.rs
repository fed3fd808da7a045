//! Fast look-ups in one solved stage.
//!
//! Each part becomes a hash table with linear probing. A slot is a key and then a worth, in as few
//! bytes as the stage allows. Spare slots repeat a real entry, so any match is right.

use super::columns::{self, Layout, PADDING};
use super::ranges::{LANES, Ranges};
use super::store::Part;
use crate::game::{Error, ErrorKind, Key, Result, Worth};
use crate::solve::crew::{Crew, Worker};
use crate::solve::{backup, memory};

/// Slots past a key's home that are tried without a branch. Each table ends in as many spares.
const GLANCE: usize = 2;
/// How many keys lie between the prefetch of a slot and its use; a multiple of [`LANES`].
const AHEAD: usize = 64;

/// The index of one stage after another, in the same memory.
pub(super) struct Index<K> {
    ranges: Ranges<K>,
    tables: Vec<Table>,
    shape: Shape,
    bytes: Vec<u8>,
    /// How many positions the largest stage has.
    largest: usize,
}

#[derive(Clone, Copy)]
struct Table {
    /// In bytes.
    start: usize,
    slots: usize,
}

/// What a slot holds.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    key_width: usize,
    layout: Layout,
}

impl Shape {
    pub fn of<K>(parts: &[Part<K>]) -> Self {
        Self {
            key_width: columns::width_of(parts.last().map_or(0, |part| part.outline.last)),
            layout: parts
                .iter()
                .map(|part| part.outline.layout)
                .fold(Layout::default(), Layout::union),
        }
    }

    /// The size of the fullest table for so many keys.
    pub fn least_bytes(self, keys: usize) -> usize {
        self.table_bytes(keys + keys / 4)
    }

    #[inline(always)]
    fn width(self) -> usize {
        self.key_width + self.layout.width()
    }

    fn table_bytes(self, slots: usize) -> usize {
        (slots + GLANCE) * self.width() + PADDING
    }
}

impl<K: Key> Index<K> {
    pub fn new(largest: usize) -> Self {
        let (tables, shape, bytes) = Default::default();
        Self { ranges: Ranges::new(&[]), tables, shape, bytes, largest }
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.bytes.len()
    }

    /// Replaces the contents with these solved parts, in `room` bytes if they allow it.
    pub fn load(
        &mut self,
        crew: &mut Crew<K>,
        parts: &[Part<K>],
        shape: Shape,
        room: u64,
    ) -> Result<()> {
        // Emptier tables are quicker, if there is room.
        let len: usize = parts.iter().map(|part| part.outline.len).sum();
        let fitting =
            room.saturating_sub((parts.len() * shape.table_bytes(0)) as u64) / shape.width() as u64;
        let sixteenths = (16 * u128::from(fitting) / len.max(1) as u128).clamp(20, 32) as usize;
        self.tables.clear();
        let mut total = 0;
        for slots in parts.iter().map(|part| part.outline.len * sixteenths / 16) {
            self.tables.push(Table { start: total, slots });
            total += shape.table_bytes(slots);
        }
        if self.bytes.len() < total || self.bytes.len() as u64 > (total as u64).max(room) * 5 / 4 {
            self.bytes = Vec::new();
            // Fresh pages are slow to come by, so take at once what the largest stage will need.
            let ample = (2 * self.largest * shape.width() / 64 * 65).min(room as usize);
            self.bytes = memory::table(ample.max(total), 0, &crew.budget)?;
        }

        let mut rest = &mut self.bytes[..];
        let tasks = parts.iter().zip(&self.tables).map(|(part, table)| {
            let own;
            (own, rest) = std::mem::take(&mut rest).split_at_mut(shape.table_bytes(table.slots));
            (part, table.slots, own)
        });
        let mut fillers = vec![Filler::default(); crew.threads_for(len)];
        crew.map_with(&mut fillers, tasks, |worker, filler, (part, slots, bytes)| {
            filler.fill(worker, part, shape, slots, bytes)
        })?;
        let boundaries: Vec<_> =
            parts.iter().skip(1).map(|part| K::narrow(part.outline.first)).collect();
        (self.ranges, self.shape) = (Ranges::new(&boundaries), shape);
        Ok(())
    }

    /// Replaces `worths` with those of `keys`, which must all be in the stage.
    #[inline(never)]
    pub fn get_all(&self, keys: &[K], worths: &mut Vec<Worth>) -> Result<()> {
        let (shape, bytes, width) = (self.shape, &self.bytes[..], self.shape.width());
        let mut homes = [(0, 0); AHEAD];
        if self.tables.is_empty() && !keys.is_empty() {
            return Err(backup::fickle_moves());
        }
        worths.resize(keys.len(), Worth::plain(0));
        for next in (0..keys.len() + AHEAD).step_by(LANES) {
            let homes = &mut homes[next % AHEAD..][..LANES];
            if let Some(due) = next.checked_sub(AHEAD) {
                for ((&key, worth), &(home, range)) in
                    keys[due..].iter().zip(&mut worths[due..]).zip(&*homes)
                {
                    let holds = |at| columns::read::<K>(bytes, at, shape.key_width) == key;
                    let mut at = home;
                    for _ in 0..GLANCE {
                        at = std::hint::select_unpredictable(holds(at), at, at + width);
                    }
                    if !holds(at) {
                        at = self.find_far(key, range, at).ok_or_else(backup::fickle_moves)?;
                    }
                    *worth = shape.layout.read(bytes, at + shape.key_width);
                }
            }
            if next < keys.len() {
                let coming = &keys[next..];
                for ((&key, range), home) in
                    coming.iter().zip(self.ranges.search(coming)).zip(homes)
                {
                    let Table { start, slots } = self.tables[range];
                    let at = start + memory::home(key, slots) * width;
                    *home = (at, range);
                    memory::prefetch(bytes, at);
                    memory::prefetch(bytes, at + 2 * width + size_of::<K>());
                }
            }
        }
        Ok(())
    }

    /// Probes on from byte `at`, once round the table at most.
    #[inline(never)]
    fn find_far(&self, key: K, table: usize, mut at: usize) -> Option<usize> {
        let (Table { start, slots }, width) = (self.tables[table], self.shape.width());
        for _ in 0..slots {
            at = if at + width >= start + slots * width { start } else { at + width };
            if columns::read::<K>(&self.bytes, at, self.shape.key_width) == key {
                return Some(at);
            }
        }
        None
    }
}

/// Lays a table out in the cache, then writes it from front to back.
#[derive(Clone, Default)]
struct Filler<K> {
    keys: Vec<K>,
    /// For each slot, the index of its key. The first key also fills the spare slots.
    owners: Vec<u32>,
}

impl<K: Key> Filler<K> {
    fn fill(
        &mut self,
        worker: &mut Worker<K>,
        part: &Part<K>,
        shape: Shape,
        slots: usize,
        bytes: &mut [u8],
    ) -> Result<()> {
        let Self { keys, owners } = self;
        worker.tick(slots)?;
        if slots > u32::MAX as usize {
            return Err(Error::new(
                ErrorKind::Limit,
                "a stage has too many positions close together",
            ));
        }
        keys.clear();
        memory::reserve(keys, part.outline.len, &worker.budget)?;
        keys.extend(part.keys.load()?.iter());
        let worths = part.worths.load()?;
        owners.clear();
        memory::reserve(owners, slots + GLANCE, &worker.budget)?;
        owners.resize(slots + GLANCE, 0);
        let (keys, owners) = (&keys[..], &mut owners[..]);
        for (index, &key) in keys.iter().enumerate().skip(1) {
            let mut slot = memory::home(key, slots);
            for _ in 0..GLANCE {
                slot += usize::from(owners[slot] != 0);
            }
            while slot >= slots || owners[slot] != 0 {
                slot = if slot >= slots { 0 } else { slot + 1 };
            }
            owners[slot] = index as u32;
        }
        for (slot, &owner) in owners.iter().enumerate() {
            let at = slot * shape.width();
            columns::write(bytes, at, keys[owner as usize]);
            worths.copy(owner as usize, shape.layout, bytes, at + shape.key_width);
        }
        Ok(())
    }
}
