//! Lists the graph breadth first, and can pause.
//!
//! Threads expand whole blocks of positions against an index that nobody is changing. One thread
//! then numbers the children that were not in it, in order. So there are no locks, and numbers and
//! errors do not depend on timing.

use super::graph::{Block, Found, Graph, Job, Positions};
use super::{Known, Worths};
use crate::game::{Goal, Key, Result};
use crate::schedule::Task;
use crate::solve::crew::Crew;
use crate::solve::key_map::KeyMap;

/// Roughly how many moves each thread generates between two rounds of numbering.
const ROUND_MOVES: usize = 1 << 18;
/// The first block is listed so many positions at a time, since each may have very many moves.
const FIRST_STEP: usize = 16;

/// A graph that is being listed.
pub(in crate::solve) struct Exploration<K> {
    pub goal: Goal,
    /// It passes through positions that are known, too.
    wants_all: bool,
    /// The starts have the numbers below this.
    starts: usize,
    graph: Graph<K>,
    /// Of the ends and the known positions.
    worths: Worths,
    /// The block that is being filled.
    open: Block,
    found: Found<K>,
}

impl<K: Key> Exploration<K> {
    pub fn new(crew: &Crew<K>, starts: &[K], goal: Goal, wants_all: bool) -> Result<Self> {
        let positions = Positions { keys: Vec::new(), index: KeyMap::new(crew.tuning.dense_from) };
        let block_bits = crew.tuning.block_bits;
        let mut graph = Graph { positions, blocks: Vec::new(), block_bits, ends: 0, room: None };
        for &start in starts {
            graph.positions.add(start, &crew.budget)?;
        }
        Ok(Self {
            goal,
            wants_all,
            starts: graph.positions.keys.len(),
            graph,
            worths: Worths::default(),
            open: Block::default(),
            found: Found::default(),
        })
    }

    /// Whether finishing it would answer this task.
    pub fn serves(&self, task: &Task<K>) -> bool {
        let ids = task.starts.iter().map(|&start| self.graph.positions.id(start));
        let has_goal =
            self.goal == task.goal || (self.goal, task.goal) == (Goal::Distance, Goal::Outcome);
        if !task.wants_all() {
            let is_start = |id: Option<u32>| id.is_some_and(|id| (id as usize) < self.starts);
            return !self.wants_all && has_goal && ids.into_iter().all(is_start);
        }
        // Numbers go by first appearance, so the same starts count up to the same total.
        let count =
            |seen: u32, id: Option<u32>| id.filter(|&id| id <= seen).map(|id| seen.max(id + 1));
        self.wants_all && has_goal && ids.into_iter().try_fold(0, count) == Some(self.starts as u32)
    }

    /// Lists positions until there are no more, which it says, or the crew's moves pass `until`.
    pub fn advance(&mut self, crew: &mut Crew<K>, known: Known<K>, until: u64) -> Result<bool> {
        loop {
            // It pauses only at numbers that are the same for any number of threads.
            let (expanded, size) = (self.expanded(), 1 << self.graph.block_bits);
            let stop = match expanded < size {
                true => (expanded + FIRST_STEP).min(size),
                false => (expanded + expanded / 4 + 1).next_multiple_of(size),
            };
            while self.expanded() < stop.min(self.graph.positions.keys.len()) {
                self.expand_some(crew, known, stop)?;
            }
            let is_whole = self.expanded() == self.graph.positions.keys.len();
            if is_whole || crew.moves() >= until {
                return Ok(is_whole);
            }
        }
    }

    fn expanded(&self) -> usize {
        (self.graph.blocks.len() << self.graph.block_bits) + self.open.positions()
    }

    fn expand_some(&mut self, crew: &mut Crew<K>, known: Known<K>, stop: usize) -> Result<()> {
        let next = self.expanded();
        let Self { goal, graph, worths, open, found, .. } = self;
        let size = 1 << graph.block_bits;
        let waiting = graph.positions.keys.len().min(stop) - next;
        let job = Job { positions: &graph.positions, goal: *goal, known };
        let threads = crew.threads_for(waiting);
        if threads == 1 || waiting < size || open.positions() > 0 {
            let count = waiting.min(size - open.positions());
            open.extend(crew.lead(), job, next..next + count, found)?;
            graph.absorb(crew, open, found, worths)?;
            if open.positions() == size {
                graph.store(crew, std::mem::take(open))?;
            }
            return Ok(());
        }
        let moves = graph.blocks.last().map_or(ROUND_MOVES, Block::moves).max(size);
        let count = (waiting / size).min(threads * ROUND_MOVES.div_ceil(moves));
        let round = crew.map(threads, 0..count, |worker, index| {
            let (mut block, mut found) = (Block::default(), Found::default());
            block.links.reserve(moves.min(ROUND_MOVES));
            let first = next + index * size;
            block.extend(worker, job, first..first + size, &mut found)?;
            Ok((block, found))
        })?;
        for (mut block, mut found) in round {
            graph.absorb(crew, &mut block, &mut found, worths)?;
            graph.store(crew, block)?;
        }
        Ok(())
    }

    /// The whole graph, and the worths of its ends and known positions.
    pub(super) fn into_graph(mut self) -> (Graph<K>, Worths) {
        self.graph.blocks.push(self.open);
        (self.graph, self.worths)
    }
}
