//! Retrograde analysis of the positions nearest the start, for graphs too large to list.
//!
//! Positions that have not been expanded form the *frontier*. The rest are solved twice: as if
//! reaching the frontier lost the game for the player to move, and as if it won it. The true value
//! lies between the two, so it is known wherever they agree. That finds forced wins, and also draws
//! in which each side can keep to the positions that have been listed.

use std::collections::VecDeque;

use super::crew::Worker;
use super::key_map::{ABSENT, KeyMap};
use super::memory;
use crate::game::{
    Answered, Budget, Children, Edge, ErrorKind, Expanded, Goal, Key, Result, Worth, decline,
};

/// Any further moves of a position count as one move to the frontier.
const WIDEST: usize = 1 << 10;
/// The node that such a move leads to. It is never expanded.
const BEYOND: usize = 0;
const START: usize = 1;
const NO_LINK: usize = usize::MAX;

/// A position's worth if the frontier is against the player to move, and if it is for that player.
type Bounds = [Worth; 2];

pub(super) struct Frontier<K> {
    /// In breadth-first order.
    nodes: Vec<Node<K>>,
    numbers: KeyMap<K>,
    links: Vec<Link>,
    next_to_expand: usize,
    /// The analysis is done again each time that the number of moves has doubled.
    analyse_at: usize,
}

struct Node<K> {
    key: K,
    state: State,
    /// The latest of the links that lead here.
    last_link: usize,
}

#[derive(Clone, Copy)]
enum State {
    Unknown,
    End(i64),
    Moves(u32),
}

/// A move, in the list of those that lead to one position.
struct Link {
    parent: u32,
    again: bool,
    previous: usize,
}

impl<K: Key> Frontier<K> {
    pub fn new(start: K, budget: &Budget) -> Result<Self> {
        let mut frontier = Self {
            nodes: vec![Node { key: start, state: State::Unknown, last_link: NO_LINK }],
            numbers: KeyMap::new(usize::MAX),
            links: Vec::new(),
            next_to_expand: START,
            analyse_at: 16,
        };
        frontier.number(start, budget)?;
        Ok(frontier)
    }

    pub fn start(&self) -> K {
        self.nodes[START].key
    }

    /// Pushes the frontier back until the worker's work reaches `until`. If that settles the start,
    /// gives every position that is settled, the start first.
    pub fn advance(
        &mut self,
        worker: &mut Worker<K>,
        goal: Goal,
        until: u64,
    ) -> Answered<Option<Vec<(K, Worth)>>> {
        let mut children = Children::default();
        loop {
            let is_exhausted = self.next_to_expand == self.nodes.len();
            if is_exhausted || self.links.len() >= self.analyse_at {
                self.analyse_at = 2 * self.links.len();
                let bounds = self.analyse(worker)?;
                let settled = |&[low, high]: &Bounds| {
                    let [low, high] = [low, high].map(|it| it.under(Goal::Distance, goal));
                    low.filter(|_| low == high)
                };
                if settled(&bounds[START]).is_some() {
                    let nodes = self.nodes.iter().zip(&bounds);
                    let found = nodes.filter_map(|(node, it)| Some((node.key, settled(it)?)));
                    return Ok(Some(found.collect()));
                } else if is_exhausted {
                    return decline("the value rests on a position that fails, or is too wide");
                }
            }
            self.expand_next(worker, &mut children)?;
            if worker.work() >= until {
                return Ok(None);
            }
        }
    }

    fn number(&mut self, key: K, budget: &Budget) -> Result<usize> {
        let number = self.numbers.entry(key, budget)?;
        if *number == ABSENT {
            *number = u32::try_from(self.nodes.len()).map_err(|_| memory::too_many_positions())?;
            let node = Node { key, state: State::Unknown, last_link: NO_LINK };
            memory::push(&mut self.nodes, node, budget)?;
        }
        Ok(*number as usize)
    }

    fn expand_next(&mut self, worker: &mut Worker<K>, children: &mut Children<K>) -> Result<()> {
        let parent = self.next_to_expand;
        self.next_to_expand += 1;
        children.truncate(0);
        worker.visit();
        let expanded = match worker.expand(self.nodes[parent].key, WIDEST, children) {
            // Far out, numbers may overflow. The value may not depend on such a position.
            Err(error) if error.kind() == ErrorKind::Rules && !worker.traits.has_symmetry => {
                return Ok(());
            }
            expanded => expanded?,
        };
        if let Expanded::End(value) = expanded {
            self.nodes[parent].state = State::End(value);
            return Ok(());
        }
        let first_link = self.links.len();
        for (index, &key) in children.keys.iter().enumerate() {
            let child = self.number(key, &worker.budget)?;
            self.link(parent, child, children.edge(index, &worker.traits).again, &worker.budget)?;
        }
        if expanded == Expanded::Some {
            self.link(parent, BEYOND, false, &worker.budget)?;
        }
        self.nodes[parent].state = State::Moves((self.links.len() - first_link) as u32);
        Ok(())
    }

    fn link(&mut self, parent: usize, child: usize, again: bool, budget: &Budget) -> Result<()> {
        let previous = std::mem::replace(&mut self.nodes[child].last_link, self.links.len());
        memory::push(&mut self.links, Link { parent: parent as u32, again, previous }, budget)
    }

    /// Counts down from the ends and the frontier, a distance at a time, for both bounds at once.
    fn analyse(&self, worker: &mut Worker<K>) -> Result<Vec<Bounds>> {
        let endless = Worth::plain(-i64::from(worker.traits.puzzle));
        let mut bounds = memory::table(self.nodes.len(), [endless; 2], &worker.budget)?;
        let mut open_moves = memory::table(self.nodes.len(), [0; 2], &worker.budget)?;
        memory::admit::<[(usize, usize); 2]>(self.nodes.len(), &worker.budget)?;
        let mut decided = VecDeque::new();
        for (number, node) in self.nodes.iter().enumerate() {
            let values = match node.state {
                State::Unknown => [-1, 1],
                State::End(0) => continue,
                State::End(value) => [value; 2],
                State::Moves(moves) => {
                    open_moves[number] = [moves; 2];
                    continue;
                }
            };
            bounds[number] = values.map(|value| Goal::Distance.at_end(value));
            decided.extend([(number, 0), (number, 1)]);
        }
        while let Some((child, side)) = decided.pop_front() {
            let mut next = self.nodes[child].last_link;
            while let Some(&Link { parent, again, previous }) = self.links.get(next) {
                next = previous;
                worker.tick(1)?;
                // What is for one player is against the other.
                let (parent, own_side) = (parent as usize, if again { side } else { 1 - side });
                let open = &mut open_moves[parent][own_side];
                if *open > 0 {
                    let edge = Edge { weight: 0, again };
                    let worth = Goal::Distance.through(edge, bounds[child][side])?;
                    *open = if worth.value > 0 { 0 } else { *open - 1 };
                    if *open == 0 {
                        bounds[parent][own_side] = worth;
                        decided.push_back((parent, own_side));
                    }
                }
            }
        }
        worker.moves += (self.nodes.len() + self.links.len()) as u64;
        Ok(bounds)
    }
}
