//! From one solved level to the level before it: expand again, and look the children up.

use std::ops::Range;

use super::BATCH;
use super::columns::{self, Layout, PADDING, WorthColumn};
use super::ranges::Ranges;
use super::store::{Part, Stage};
use crate::game::{Children, Goal, Key, Result, Worth};
use crate::solve::crew::{Crew, Worker};
use crate::solve::{backup, memory};

/// Solves `levels`, each of which holds the children of the one before.
pub(super) fn solve<K: Key>(crew: &mut Crew<K>, goal: Goal, levels: &mut [Stage<K>]) -> Result<()> {
    let mut bytes = Vec::new();
    // The last level is all ends, so it is solved as it stands.
    for depth in (1..levels.len()).rev() {
        let index = Index::new(crew, &levels[depth], &mut bytes)?;
        let level = &mut levels[depth - 1];
        let mut scratch = vec![Vec::new(); crew.threads_for(level.len())];
        crew.map_with(&mut scratch, level.parts.iter_mut(), |worker, worths, part| {
            solve_part(worker, goal, part, &index, worths)
        })?;
    }
    Ok(())
}

fn solve_part<K: Key>(
    worker: &mut Worker<K>,
    goal: Goal,
    part: &mut Part<K>,
    index: &Index<K>,
    worths: &mut Vec<Worth>,
) -> Result<()> {
    let (traits, len) = (worker.traits, part.keys.len());
    let (mut children, mut parents, mut ends) = (Children::default(), Vec::new(), 0);
    let (mut places, mut found, mut values) = (Vec::new(), Vec::new(), Vec::new());
    worths.clear();
    memory::reserve(worths, len, &worker.budget)?;
    worths.resize(len, Worth::plain(0));
    for (at, key) in part.keys.iter().enumerate() {
        if part.is_end[at / 64] >> (at % 64) & 1 == 1 {
            worths[at] = part.worths.get(ends);
            ends += 1;
        } else if worker.expand_all(key, &mut children)?.is_none() {
            parents.push((at, children.len(), worker.mover(goal, key)));
        } else {
            return Err(backup::fickle_moves());
        }
        if children.len() >= BATCH || at + 1 == len {
            memory::admit::<(Place, Worth)>(children.len(), &worker.budget)?;
            index.get_all(&children.keys, &mut places, &mut found)?;
            let mut first = 0;
            for (at, end, mover) in parents.drain(..) {
                let moves = (first..end).map(|child| (children.edge(child, &traits), found[child]));
                worths[at] = backup::combine(goal, mover, moves, &mut values)?;
                first = end;
            }
            children.truncate(0);
        }
    }
    (part.is_end, part.worths) = (Vec::new(), WorthColumn::new(worths));
    Ok(())
}

/// A solved level as hash tables with linear probing, one for each part. A slot is a key and then
/// a worth, in as few bytes as the level allows. Spare slots repeat a real entry, so none is empty.
struct Index<'a, K> {
    ranges: Ranges<K>,
    /// The slots of each table.
    tables: Vec<Range<usize>>,
    shape: Shape,
    bytes: &'a [u8],
}

#[derive(Clone, Copy)]
struct Shape {
    key_width: usize,
    layout: Layout,
}

impl Shape {
    #[inline(always)]
    fn width(self) -> usize {
        self.key_width + self.layout.width()
    }
}

/// A key's first slot, and its table.
type Place = (usize, usize);

impl<'a, K: Key> Index<'a, K> {
    /// Builds the index in `bytes`, which grows if it must.
    fn new(crew: &mut Crew<K>, level: &Stage<K>, bytes: &'a mut Vec<u8>) -> Result<Self> {
        let parts = &level.parts;
        let key_width = columns::width_of(parts[parts.len() - 1].keys.last());
        let layout =
            parts.iter().map(|part| part.worths.layout).fold(Layout::default(), Layout::union);
        let shape = Shape { key_width, layout };
        // Emptier tables are quicker, if there is room.
        let roomy = 2 * level.len() * shape.width();
        let tight = roomy > bytes.len().max(1 << 20)
            && roomy as u64 > (crew.budget.memory_left() + bytes.len() as u64) / 2;
        let (mut tables, mut slots) = (Vec::new(), 0);
        let gap = PADDING.div_ceil(shape.width());
        for part in parts {
            let len = part.keys.len() + part.keys.len() / if tight { 4 } else { 1 };
            tables.push(slots..slots + len);
            slots += len + gap;
        }
        if bytes.len() < slots * shape.width() {
            *bytes = Vec::new();
            *bytes = memory::table(slots * shape.width(), 0, &crew.budget)?;
        }

        let mut rest = &mut bytes[..];
        let tasks = parts.iter().zip(&tables).map(|(part, table)| {
            let own;
            (own, rest) =
                std::mem::take(&mut rest).split_at_mut((table.len() + gap) * shape.width());
            (part, table.len(), own)
        });
        let mut scratch = vec![Filler::default(); crew.threads_for(level.len())];
        crew.map_with(&mut scratch, tasks, |worker, filler, (part, slots, bytes)| {
            filler.fill(worker, part, shape, slots, bytes)
        })?;
        let boundaries: Vec<_> = parts[1..].iter().map(|part| part.keys.first()).collect();
        Ok(Self { ranges: Ranges::new(&boundaries), tables, shape, bytes })
    }

    /// Replaces `worths` with those of `keys`. Every slot is prefetched before any is read.
    fn get_all(&self, keys: &[K], places: &mut Vec<Place>, worths: &mut Vec<Worth>) -> Result<()> {
        let (shape, bytes, width) = (self.shape, self.bytes, self.shape.width());
        places.clear();
        self.ranges.classify(keys, |key, range| {
            let table = &self.tables[range];
            let slot = table.start + memory::home(key, table.end - table.start);
            memory::prefetch(bytes, slot * width);
            memory::prefetch(bytes, (slot + 1) * width + PADDING);
            places.push((slot, range));
        });
        worths.resize(keys.len(), Worth::plain(0));
        for ((&key, &(home, range)), worth) in keys.iter().zip(&*places).zip(worths) {
            let mut slot = home;
            while columns::read::<K>(bytes, slot * width, shape.key_width) != key {
                let table = &self.tables[range];
                slot = if slot + 1 == table.end { table.start } else { slot + 1 };
                if slot == home {
                    return Err(backup::fickle_moves());
                }
            }
            *worth = shape.layout.read(bytes, slot * width + shape.key_width);
        }
        Ok(())
    }
}

/// Lays a table out in the cache, then writes it from front to back.
#[derive(Clone, Default)]
struct Filler<K> {
    keys: Vec<K>,
    /// For each slot, the index of its key. The first key also fills the spare slots.
    owners: Vec<usize>,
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
        keys.clear();
        memory::reserve(keys, part.keys.len(), &worker.budget)?;
        keys.extend(part.keys.iter());
        owners.clear();
        memory::reserve(owners, slots, &worker.budget)?;
        owners.resize(slots, 0);
        for (index, &key) in keys.iter().enumerate().skip(1) {
            let mut slot = memory::home(key, slots);
            while owners[slot] != 0 {
                slot = if slot + 1 == slots { 0 } else { slot + 1 };
            }
            owners[slot] = index;
        }
        for (slot, &owner) in owners.iter().enumerate() {
            let at = slot * shape.width();
            columns::write(bytes, at, keys[owner]);
            shape.layout.write(bytes, at + shape.key_width, part.worths.get(owner));
        }
        Ok(())
    }
}
