//! Moves reversed, in compressed rows.
//!
//! The blocks of the graph are dealt out to shards, and each shard reverses the moves of its own
//! positions. A thread that works on a shard therefore changes only that shard's positions, and
//! needs no locked instruction.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::Worths;
use super::graph::{Block, Graph, Link, Positions, Row, Scratch, too_large};
use crate::game::{Key, Kind, Result};
use crate::solve::code;
use crate::solve::crew::{Crew, Worker};
use crate::solve::memory::{self, prefetch};

pub(super) struct Parents {
    pub shards: Vec<Shard>,
    /// For each position, how many of its moves are still open. Zero once it is solved.
    pub open_moves: Vec<AtomicU32>,
}

/// The moves into each position from some of the unsolved ones.
pub(super) struct Shard {
    /// Row `id` runs from `starts[id]` to `starts[id + 1]`.
    starts: Vec<u32>,
    links: Vec<u32>,
    weights: Vec<i64>,
}

impl Parents {
    /// Whether there is room to reverse `graph`.
    pub fn fit<K: Key>(crew: &Crew<K>, graph: &Graph<K>) -> bool {
        let (_, bytes) = Self::size(crew, graph);
        bytes <= crew.tuning.parent_bytes && crew.budget.admit(bytes).is_ok()
    }

    /// How many shards to make, and the bytes needed.
    fn size<K: Key>(crew: &Crew<K>, graph: &Graph<K>) -> (usize, u64) {
        let count = graph.positions.keys.len();
        let moves: usize = graph.blocks.iter().map(Block::moves).sum();
        // Each shard costs four bytes a position, and its offsets must fit in 32 bits.
        let shards =
            crew.threads_for(count).min((moves / count / 2).max(2)).max(moves / (1 << 31) + 1);
        let move_bytes = if crew.traits.kind == Kind::Cost { 12 } else { 4 };
        // Besides the offsets, a position has a counter and a place in a frontier.
        (shards, (moves * move_bytes + (shards + 3) * count * 4) as u64)
    }

    /// Takes the moves out of `graph`, freeing each block once it is reversed.
    pub fn reverse<K: Key>(
        crew: &mut Crew<K>,
        graph: &mut Graph<K>,
        worths: &Worths,
    ) -> Result<Self> {
        let count = worths.codes.len();
        let (threads, (shards, bytes)) = (crew.threads_for(count), Self::size(crew, graph));
        crew.budget.admit(bytes)?;
        let mut hands: Vec<Vec<_>> = (0..shards).map(|_| Vec::new()).collect();
        for (index, block) in graph.blocks.drain(..).enumerate() {
            hands[index % shards].push(((index as u32) << graph.block_bits, block));
        }
        let open_moves = memory::default_table(count, &crew.budget)?;
        let shards = crew.map(threads, hands.into_iter(), |worker, blocks| {
            Shard::reverse(worker, blocks, &graph.positions, worths, &open_moves)
        })?;
        Ok(Self { shards, open_moves })
    }
}

impl Shard {
    #[inline]
    pub fn row(&self, id: u32) -> Row<'_> {
        let span = self.starts[id as usize] as usize..self.starts[id as usize + 1] as usize;
        Row::of(&self.links, &self.weights, span)
    }

    /// Prefetches in two steps: where the row of `later` starts, and the row of `soon` itself.
    #[inline]
    pub fn prefetch(&self, soon: u32, later: u32) {
        prefetch(&self.starts, later as usize);
        prefetch(&self.links, self.starts[soon as usize] as usize);
    }

    /// A counting sort. Each of `blocks` comes with the number of its first position.
    fn reverse<K: Key>(
        worker: &mut Worker<K>,
        blocks: Vec<(u32, Block)>,
        positions: &Positions<K>,
        worths: &Worths,
        open_moves: &[AtomicU32],
    ) -> Result<Self> {
        if blocks.iter().map(|(_, block)| block.moves()).sum::<usize>() > u32::MAX as usize {
            return Err(too_large("2^32 moves in a shard"));
        }
        let unsolved = |first: u32, block: &Block| {
            let rows = (first..).zip(0..block.positions());
            rows.filter(|&(id, _)| !code::is_solved(worths.codes[id as usize]))
        };
        let mut scratch = Scratch::default();
        let mut starts = memory::table(worths.codes.len() + 1, 0u32, &worker.budget)?;
        for (first, block) in &blocks {
            for (id, row) in unsolved(*first, block) {
                let links = block.row(row, id, positions, worker, &mut scratch)?.links();
                open_moves[id as usize].store(links.len() as u32, Relaxed);
                links.for_each(|link| starts[link.id() as usize] += 1);
            }
        }
        // Each entry becomes the end of its row, and moves down to the start as the row is filled.
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let weighted = if worker.traits.kind == Kind::Cost { total } else { 0 };
        let mut weights = memory::table(weighted as usize, 0, &worker.budget)?;
        let mut links = memory::table(total as usize, 0, &worker.budget)?;
        // Freed last first, blocks go back to the system while the rows' pages are being touched.
        for (first, block) in blocks.into_iter().rev() {
            for (id, row) in unsolved(first, &block) {
                for link in block.links_after(row, 32) {
                    prefetch(&links, starts[link.id() as usize] as usize);
                }
                for (child, edge) in block.row(row, id, positions, worker, &mut scratch)?.moves() {
                    let at = &mut starts[child as usize];
                    *at -= 1;
                    links[*at as usize] = Link::new(id, edge.again).0;
                    if let Some(weight) = weights.get_mut(*at as usize) {
                        *weight = edge.weight;
                    }
                }
            }
        }
        Ok(Self { starts, links, weights })
    }
}
