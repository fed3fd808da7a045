//! A* search for a puzzle, guided by a claimed lower bound on the moves or the cost that are left.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::crew::Worker;
use super::key_map::{ABSENT, KeyMap};
use super::memory;
use crate::game::{Children, ClaimedBounds, Goal, Key, Result, Worth};

/// A cost, and then a number of moves. Outside a cost game the cost is 0.
type Length = (i64, u32);

struct Node<K> {
    key: K,
    parent: u32,
    /// From the start, by the best way so far.
    length: Length,
}

pub(super) struct AStar<K> {
    /// One more than each key's index in `nodes`. The start is first.
    numbers: KeyMap<K>,
    nodes: Vec<Node<K>>,
    /// The least that a way through each can take. Among equals, the furthest from the start is first.
    open: BinaryHeap<(Reverse<Length>, Length, u32)>,
    children: Children<K>,
}

pub(super) enum Way<K> {
    /// Each position on a best one, from the end back.
    Found(Vec<(K, Worth)>),
    /// None is as short as was asked for. This is the most that the start can be worth.
    NoneWithin(Worth),
    Paused,
}

impl<K: Key> AStar<K> {
    pub fn new(worker: &mut Worker<K>, start: K) -> Result<Self> {
        let (nodes, open, children) = Default::default();
        let mut search = Self { numbers: KeyMap::new(usize::MAX), nodes, open, children };
        search.reach(worker, start, 0, (0, 0))?;
        Ok(search)
    }

    pub fn start(&self) -> K {
        self.nodes[0].key
    }

    /// A bound need not be consistent, so a position is opened again when a shorter way is found.
    fn reach(&mut self, worker: &mut Worker<K>, key: K, parent: u32, length: Length) -> Result<()> {
        let number = self.numbers.entry(key, &worker.budget)?;
        if *number == ABSENT {
            memory::push(&mut self.nodes, Node { key, parent, length }, &worker.budget)?;
            *number = u32::try_from(self.nodes.len()).map_err(|_| memory::too_many_positions())?;
        } else if length < self.nodes[*number as usize - 1].length {
            self.nodes[*number as usize - 1] = Node { key, parent, length };
        } else {
            return Ok(());
        }
        let ClaimedBounds([cost, _, moves]) = worker.claimed(key)?;
        let cost =
            if worker.traits.has_weights() { length.0.saturating_add(cost.max(0)) } else { 0 };
        let moves = length.1.saturating_add(moves.try_into().unwrap_or(u32::MAX));
        if self.open.len() == self.open.capacity() {
            memory::admit::<[Length; 3]>(self.open.len(), &worker.budget)?;
        }
        self.open.push((Reverse((cost, moves)), length, *number - 1));
        Ok(())
    }

    /// Goes on until it has the answer, or the worker's work reaches `until`.
    pub fn advance(
        &mut self,
        worker: &mut Worker<K>,
        goal: Goal,
        most_moves: u32,
        until: u64,
    ) -> Result<Way<K>> {
        let (solved, unsolved) = if goal == Goal::Cost { (0, Worth::INFINITE) } else { (1, -1) };
        while let Some(&(Reverse((_, moves)), length, number)) = self.open.peek() {
            if moves > most_moves {
                return Ok(Way::NoneWithin(Worth { value: 1, distance: moves }));
            } else if worker.work() >= until {
                return Ok(Way::Paused);
            }
            self.open.pop();
            let node = &self.nodes[number as usize];
            if node.length != length {
                continue;
            }
            worker.visit();
            self.children.truncate(0);
            if worker.expand_all(node.key, &mut self.children)? == Some(solved) {
                return Ok(Way::Found(self.way_to(number, solved)));
            }
            for index in 0..self.children.len() {
                let edge = self.children.edge(index, &worker.traits);
                let Worth { value, distance } =
                    Goal::Cost.through(edge, Worth { value: length.0, distance: length.1 })?;
                self.reach(worker, self.children.keys[index], number, (value, distance))?;
            }
        }
        Ok(Way::NoneWithin(Worth::plain(unsolved)))
    }

    fn way_to(&self, end: u32, solved: i64) -> Vec<(K, Worth)> {
        let back = |&number: &u32| (number != 0).then(|| self.nodes[number as usize].parent);
        let (cost, moves) = self.nodes[end as usize].length;
        let worth = |number: u32| {
            let Node { key, length, .. } = self.nodes[number as usize];
            (key, Worth { value: solved + cost - length.0, distance: moves - length.1 })
        };
        std::iter::successors(Some(end), back).map(worth).collect()
    }
}
