//! A bounded look for cycles.
//!
//! A pruned search can finish without meeting a cycle that lies right beside its path. Looking
//! first makes "play can cycle" depend on the game and not on the search.

use std::ops::Range;

use super::crew::Worker;
use super::key_map::{ABSENT, KeyMap};
use super::memory::{self, hash};
use crate::game::{Children, Error, ErrorKind, Expanded, Key, Result};

/// Children looked at in one position, until everything else has been seen.
const LIMIT: usize = 64;
/// What an expansion costs besides its children.
const EXPANSION: usize = 2;
/// So much work counts as one more child, which bounds the look where the rules are slow.
const SLOW_WORK_A_CHILD: u64 = 1 << 10;
const WALKS: u64 = 4;

/// The part of the game seen so far. What a small game leaves of the allowance goes to later starts.
pub(super) struct Probe<K> {
    allowance: usize,
    /// One more than each key's index in `nodes`.
    numbers: KeyMap<K>,
    nodes: Vec<Node<K>>,
    targets: Vec<usize>,
    /// Nodes with more moves than were looked at.
    wide: Vec<usize>,
    unexpanded: usize,
    /// The rules failed in some position, whose moves are therefore unknown.
    has_faults: bool,
    children: Children<K>,
}

struct Node<K> {
    key: K,
    /// A range of `targets`, once the position is expanded.
    moves: Option<Range<usize>>,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Fresh,
    OnPath,
    Cleared,
}

impl<K: Key> Probe<K> {
    pub fn new(allowance: usize) -> Self {
        let (numbers, children) = (KeyMap::new(usize::MAX), Children::default());
        Self {
            allowance,
            numbers,
            nodes: Vec::new(),
            targets: Vec::new(),
            wide: Vec::new(),
            unexpanded: 0,
            has_faults: false,
            children,
        }
    }

    /// A cycle that can be reached from `start`, if one shows within the allowance.
    pub fn find_cycle(&mut self, worker: &mut Worker<K>, start: K) -> Result<Option<Vec<K>>> {
        if self.allowance == 0 {
            return Ok(None);
        }
        let root = self.number(worker, start)?;
        if self.nodes[root].state == State::Cleared {
            return Ok(None);
        }
        let for_walks = self.allowance / 2;
        let mut next = self.spread(worker, root, for_walks)?;
        if next < self.nodes.len() {
            for walk in 0..WALKS {
                self.walk(worker, root, walk, for_walks / WALKS as usize)?;
            }
            next = self.spread(worker, next, 0)?;
        }
        while self.allowance > LIMIT
            && let Some(node) = self.wide.pop()
        {
            self.expand(worker, node, self.allowance)?;
            next = self.spread(worker, next, 0)?;
        }
        Ok(self.cycle_from(root))
    }

    /// Whether the game, as far as it was asked about, is so small that it has all been looked at.
    pub fn has_seen_all(&self) -> bool {
        !self.nodes.is_empty() && self.unexpanded == 0
    }

    pub fn has_met_faults(&self) -> bool {
        self.has_faults
    }

    /// Whether it has followed every move that play from this position can make, and met no cycle.
    pub fn has_cleared(&self, key: K) -> bool {
        let number = self.numbers.get(key);
        let is_whole = self.unexpanded == 0 && self.wide.is_empty() && !self.has_faults;
        is_whole && number != ABSENT && self.nodes[number as usize - 1].state == State::Cleared
    }

    /// Expands breadth first from node `next` until `keep` of the allowance is left.
    fn spread(&mut self, worker: &mut Worker<K>, mut next: usize, keep: usize) -> Result<usize> {
        while next < self.nodes.len() && self.allowance > keep {
            self.moves(worker, next)?;
            next += 1;
        }
        Ok(next)
    }

    /// Plays arbitrary but repeatable moves, since cycles may begin only late in a game.
    fn walk(&mut self, worker: &mut Worker<K>, root: usize, walk: u64, share: usize) -> Result<()> {
        let (mut at, keep) = (root, self.allowance.saturating_sub(share));
        for step in 0..(share / EXPANSION) as u64 {
            if self.allowance <= keep {
                break;
            }
            let moves = self.moves(worker, at)?;
            let choice = (hash(step * WALKS + walk) >> 40) as usize;
            at = choice.checked_rem(moves.len()).map_or(root, |at| self.targets[moves.start + at]);
        }
        Ok(())
    }

    fn moves(&mut self, worker: &mut Worker<K>, node: usize) -> Result<Range<usize>> {
        match &self.nodes[node].moves {
            Some(moves) => Ok(moves.clone()),
            None => self.expand(worker, node, LIMIT),
        }
    }

    fn expand(
        &mut self,
        worker: &mut Worker<K>,
        node: usize,
        limit: usize,
    ) -> Result<Range<usize>> {
        self.children.truncate(0);
        let work_before = worker.work();
        match worker.expand(self.nodes[node].key, limit, &mut self.children) {
            Err(error) if is_local(&error) => {
                self.children.truncate(0);
                self.has_faults = true;
            }
            Err(error) => return Err(error),
            Ok(Expanded::Some) => self.wide.push(node),
            Ok(_) => {}
        }
        let in_slow_rules = ((worker.work() - work_before) / SLOW_WORK_A_CHILD) as usize;
        let cost = EXPANSION + self.children.len() + in_slow_rules;
        self.allowance = self.allowance.saturating_sub(cost);
        let first = self.targets.len();
        for index in 0..self.children.len() {
            let target = self.number(worker, self.children.keys[index])?;
            self.targets.push(target);
        }
        let before = self.nodes[node].moves.replace(first..self.targets.len());
        self.unexpanded -= usize::from(before.is_none());
        Ok(first..self.targets.len())
    }

    fn number(&mut self, worker: &Worker<K>, key: K) -> Result<usize> {
        let number = self.numbers.entry(key, &worker.budget)?;
        if *number == ABSENT {
            memory::push(
                &mut self.nodes,
                Node { key, moves: None, state: State::Fresh },
                &worker.budget,
            )?;
            self.unexpanded += 1;
            *number = self.nodes.len() as u32;
        }
        Ok(*number as usize - 1)
    }

    fn cycle_from(&mut self, root: usize) -> Option<Vec<K>> {
        let mut path = vec![root];
        while let Some(&at) = path.last() {
            self.nodes[at].state = State::OnPath;
            let Some(edge) = self.nodes[at].moves.as_mut().and_then(Range::next) else {
                self.nodes[at].state = State::Cleared;
                path.pop();
                continue;
            };
            let target = self.targets[edge];
            match self.nodes[target].state {
                State::Fresh => path.push(target),
                State::Cleared => {}
                State::OnPath => {
                    self.allowance = 0;
                    let cycle = path.iter().skip_while(|&&node| node != target);
                    return Some(cycle.map(|&node| self.nodes[node].key).collect());
                }
            }
        }
        None
    }
}

/// Whether this is a fault in one position, which the search will report if it goes there.
fn is_local(error: &Error) -> bool {
    error.kind() == ErrorKind::Rules
}
