//! What the writer is fed: a solution's positions, a stage at a time.
//!
//! Stages are merged by key, with one position of each in hand. So memory does not grow with the
//! table, and its bytes do not show how the solver divided the positions up.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use crate::game::{Goal, Result, Worth};
use crate::solve::Solution;

/// Positions in increasing order of key. Reading them may fail, as it can from a disk.
pub(crate) type Stage<'a> = Box<dyn Iterator<Item = Result<(u128, Worth)>> + 'a>;

/// The fields mean what the methods of a [`Solution`] do.
pub(crate) struct Feed<'a> {
    pub goal: Goal,
    pub positions: u64,
    pub ends: u64,
    pub cyclic: bool,
    /// Disjoint, and in any order.
    pub stages: Vec<Stage<'a>>,
}

impl<'a> Feed<'a> {
    pub fn of(solution: &'a dyn Solution<u128>) -> Self {
        Self {
            goal: solution.goal(),
            positions: solution.positions(),
            ends: solution.ends(),
            cyclic: solution.cyclic(),
            stages: solution.runs().into_iter().map(|run| Box::new(run.map(Ok)) as _).collect(),
        }
    }

    /// Every position, in no useful order.
    pub fn unordered(self) -> impl Iterator<Item = Result<(u128, Worth)>> {
        self.stages.into_iter().flatten()
    }

    pub(super) fn merged(mut self) -> Result<Merged<'a>> {
        let (mut heads, mut worths) = (BinaryHeap::new(), vec![Worth::plain(0); self.stages.len()]);
        for (index, stage) in self.stages.iter_mut().enumerate() {
            if let Some((key, worth)) = stage.next().transpose()? {
                heads.push(Reverse((key, index)));
                worths[index] = worth;
            }
        }
        Ok(Merged { stages: self.stages, heads, worths })
    }
}

/// Every position, in increasing order of key.
pub(super) struct Merged<'a> {
    stages: Vec<Stage<'a>>,
    heads: BinaryHeap<Reverse<(u128, usize)>>,
    /// For each stage, the worth of its head.
    worths: Vec<Worth>,
}

impl Merged<'_> {
    #[inline]
    pub fn next(&mut self) -> Result<Option<(u128, Worth)>> {
        let Some(mut head) = self.heads.peek_mut() else { return Ok(None) };
        let Reverse((key, index)) = *head;
        let worth = self.worths[index];
        match self.stages[index].next().transpose()? {
            Some(next) => (head.0.0, self.worths[index]) = next,
            None => drop(PeekMut::pop(head)),
        }
        Ok(Some((key, worth)))
    }
}
