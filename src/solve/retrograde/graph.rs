//! The reachable positions, numbered breadth first, and the moves between them.

use std::ops::Range;

use super::{Known, Worths};
use crate::game::{Budget, Children, Edge, Error, ErrorKind, Goal, Key, Result, Worth};
use crate::solve::code::UNSOLVED;
use crate::solve::crew::{Crew, Worker};
use crate::solve::key_map::{ABSENT, KeyMap};
use crate::solve::{backup, memory};

/// Children are looked up this many at a time, after their slots have been prefetched.
const LOOK_UP_BATCH: usize = 256;

/// One end of a move: a position's number in 31 bits, then whether the same player moves again.
/// Lists hold the bare number, since the allocator can hand those out zeroed and untouched.
#[derive(Clone, Copy)]
pub(super) struct Link(pub u32);

impl Link {
    #[inline]
    pub fn new(id: u32, again: bool) -> Self {
        Self(id << 1 | u32::from(again))
    }

    #[inline]
    pub fn id(self) -> u32 {
        self.0 >> 1
    }

    #[inline]
    pub fn again(self) -> bool {
        self.0 & 1 == 1
    }
}

/// Moves in columns. `weights` is empty in an outcome game.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    links: &'a [u32],
    weights: &'a [i64],
}

impl<'a> Row<'a> {
    #[inline]
    pub fn of(links: &'a [u32], weights: &'a [i64], span: Range<usize>) -> Self {
        Self { weights: weights.get(span.clone()).unwrap_or_default(), links: &links[span] }
    }

    #[inline]
    pub fn links(self) -> impl ExactSizeIterator<Item = Link> {
        self.links.iter().map(|&link| Link(link))
    }

    #[inline]
    pub fn moves(self) -> impl Iterator<Item = (u32, Edge)> {
        self.links().enumerate().map(move |(index, link)| {
            let weight = self.weights.get(index).copied().unwrap_or(0);
            (link.id(), Edge { weight, again: link.again() })
        })
    }
}

/// Keys and their numbers.
pub(super) struct Positions<K> {
    pub keys: Vec<K>,
    /// One more than each key's number.
    pub index: KeyMap<K>,
}

impl<K: Key> Positions<K> {
    #[inline]
    pub fn key(&self, id: u32) -> K {
        self.keys[id as usize]
    }

    #[inline]
    pub fn id(&self, key: K) -> Option<u32> {
        self.index.get(key).checked_sub(1)
    }

    #[inline]
    pub fn add(&mut self, key: K, budget: &Budget) -> Result<u32> {
        let entry = self.index.entry(key, budget)?;
        if *entry == ABSENT {
            if self.keys.len() == i32::MAX as usize {
                return Err(too_large("2^31 positions"));
            }
            memory::push(&mut self.keys, key, budget)?;
            *entry = self.keys.len() as u32;
        }
        Ok(*entry - 1)
    }
}

/// The moves of consecutive positions.
#[derive(Default)]
pub(super) struct Block {
    /// Where each position's moves end. Ends and known positions have none.
    row_ends: Vec<u32>,
    /// Emptied if memory is short, after which moves are generated anew when needed.
    pub links: Vec<u32>,
    weights: Vec<i64>,
}

impl Block {
    pub fn positions(&self) -> usize {
        self.row_ends.len()
    }

    pub fn moves(&self) -> usize {
        self.row_ends.last().map_or(0, |&end| end as usize)
    }

    /// Some links a little after `row`, if they are stored, for the caller to prefetch from.
    #[inline]
    pub fn links_after(&self, row: usize, distance: usize) -> impl Iterator<Item = Link> {
        let span = self.span(row);
        let links = self.links.get(span.start + distance..span.end + distance);
        links.unwrap_or_default().iter().map(|&link| Link(link))
    }

    #[inline]
    fn span(&self, row: usize) -> Range<usize> {
        let start = row.checked_sub(1).map_or(0, |before| self.row_ends[before]);
        start as usize..self.row_ends[row] as usize
    }

    /// The moves of position `id`, which is in this block at `row`.
    #[inline(always)]
    pub fn row<'a, K: Key>(
        &'a self,
        row: usize,
        id: u32,
        positions: &Positions<K>,
        worker: &mut Worker<K>,
        scratch: &'a mut Scratch<K>,
    ) -> Result<Row<'a>> {
        let span = self.span(row);
        worker.tick(1 + span.len() / 4)?;
        if !self.links.is_empty() {
            return Ok(Row::of(&self.links, &self.weights, span));
        }
        scratch.generate(worker, positions, id, span.len())
    }

    /// Adds the rows of positions `ids`. Links to unnumbered children are left to be filled in.
    pub fn extend<K: Key>(
        &mut self,
        worker: &mut Worker<K>,
        job: Job<K>,
        ids: Range<usize>,
        found: &mut Found<K>,
    ) -> Result<()> {
        for id in ids.clone() {
            let key = job.positions.keys[id];
            let before = found.children.len();
            if let Some(worth) = (job.known)(worker, key)? {
                found.leaves.push((id as u32, worth));
            } else {
                worker.visit();
                if let Some(value) = worker.expand_all(key, &mut found.children)? {
                    found.leaves.push((id as u32, backup::at_end(job.goal, value)?));
                    found.ends += 1;
                }
            }
            let children = &found.children.keys;
            children[before..].iter().for_each(|&child| job.positions.index.prefetch(child));
            let end = u32::try_from(self.links.len() + children.len());
            self.row_ends.push(end.map_err(|_| too_large("2^32 moves from a few positions"))?);
            if children.len() >= LOOK_UP_BATCH || id + 1 == ids.end {
                self.link(worker, job.positions, found)?;
            }
        }
        Ok(())
    }

    fn link<K: Key>(
        &mut self,
        worker: &Worker<K>,
        positions: &Positions<K>,
        found: &mut Found<K>,
    ) -> Result<()> {
        let Found { children, unnumbered, .. } = found;
        let first = self.links.len();
        memory::reserve(&mut self.links, children.len(), &worker.budget)?;
        memory::reserve(&mut self.weights, children.weights.len(), &worker.budget)?;
        memory::reserve(unnumbered, children.len(), &worker.budget)?;
        let puzzle = worker.traits.puzzle;
        self.links.extend(children.keys.iter().enumerate().map(|(index, &child)| {
            let id = positions.id(child).unwrap_or_else(|| {
                unnumbered.push((first + index, child));
                0
            });
            Link::new(id, children.again.get(index).copied().unwrap_or(puzzle)).0
        }));
        self.weights.extend_from_slice(&children.weights);
        children.truncate(0);
        Ok(())
    }
}

/// Room for a row that has to be generated anew.
#[derive(Default)]
pub(super) struct Scratch<K> {
    children: Children<K>,
    links: Vec<u32>,
}

impl<K: Key> Scratch<K> {
    /// The `count` moves of position `id`.
    fn generate(
        &mut self,
        worker: &mut Worker<K>,
        positions: &Positions<K>,
        id: u32,
        count: usize,
    ) -> Result<Row<'_>> {
        let Self { children, links } = self;
        children.truncate(0);
        links.clear();
        if count > 0 {
            worker.expand_all(positions.key(id), children)?;
        }
        children.keys.iter().for_each(|&child| positions.index.prefetch(child));
        links.extend(children.keys.iter().enumerate().filter_map(|(index, &child)| {
            Some(Link::new(positions.id(child)?, children.edge(index, &worker.traits).again).0)
        }));
        if links.len() != count {
            return Err(backup::fickle_moves());
        }
        Ok(Row { links, weights: &children.weights })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Job<'a, K: Key> {
    pub positions: &'a Positions<K>,
    pub goal: Goal,
    pub known: Known<'a, K>,
}

/// What expanding part of a block turned up.
#[derive(Default)]
pub(super) struct Found<K> {
    children: Children<K>,
    /// Indices of links, and the keys that they should point to.
    unnumbered: Vec<(usize, K)>,
    leaves: Vec<(u32, Worth)>,
    ends: u64,
}

pub(super) struct Graph<K> {
    pub positions: Positions<K>,
    pub blocks: Vec<Block>,
    pub block_bits: u32,
    pub ends: u64,
    /// Bytes that may still go to stored moves; measured when the first block is full.
    pub room: Option<u64>,
}

impl<K: Key> Graph<K> {
    #[inline]
    pub fn row<'a>(
        &'a self,
        id: u32,
        worker: &mut Worker<K>,
        scratch: &'a mut Scratch<K>,
    ) -> Result<Row<'a>> {
        let row = id as usize % (1 << self.block_bits);
        self.blocks[id as usize >> self.block_bits].row(row, id, &self.positions, worker, scratch)
    }

    /// Numbers the new children and notes the worths of the leaves, emptying `found`.
    pub fn absorb(
        &mut self,
        crew: &Crew<K>,
        block: &mut Block,
        found: &mut Found<K>,
        worths: &mut Worths,
    ) -> Result<()> {
        const AHEAD: usize = 16;
        for (index, &(link, key)) in found.unnumbered.iter().enumerate() {
            if let Some(&(_, later)) = found.unnumbered.get(index + AHEAD) {
                self.positions.index.prefetch(later);
            }
            block.links[link] |= Link::new(self.positions.add(key, &crew.budget)?, false).0;
            if index & 0xffff == 0xffff {
                crew.budget.poll()?;
            }
        }
        found.unnumbered.clear();
        let added = self.positions.keys.len() - worths.codes.len();
        memory::reserve(&mut worths.codes, added, &crew.budget)?;
        worths.codes.resize(self.positions.keys.len(), UNSOLVED);
        self.ends += std::mem::take(&mut found.ends);
        found.leaves.drain(..).try_for_each(|(id, worth)| worths.set(id, worth, &crew.budget))
    }

    /// Keeps a full block, with its moves if they fit in a quarter of the memory.
    pub fn store(&mut self, crew: &Crew<K>, mut block: Block) -> Result<()> {
        let share = || crew.tuning.edge_bytes.min(crew.budget.memory_left() / 4);
        let room = self.room.get_or_insert_with(share);
        let bytes = size_of_val(&block.links[..]) + size_of_val(&block.weights[..]);
        match room.checked_sub(bytes as u64) {
            Some(left) => *room = left,
            None => (block.links, block.weights) = Default::default(),
        }
        block.links.shrink_to_fit();
        block.weights.shrink_to_fit();
        memory::push(&mut self.blocks, block, &crew.budget)
    }
}

#[cold]
pub(super) fn too_large(what: &str) -> Error {
    Error::new(ErrorKind::Limit, format!("retrograde analysis cannot hold over {what}"))
}
