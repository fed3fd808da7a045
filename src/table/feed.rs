//! What the writer is fed: a solution's positions, a stage at a time.
//!
//! Stages are merged by key, with one position of each in hand. So memory does not grow with the
//! table, and its bytes do not show how the solver divided the positions up.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use crate::game::{Budget, Error, ErrorKind, Goal, Result, Worth};
use crate::solve::{Run, Solution};

/// The fields mean what the methods of a [`Solution`] do.
pub(crate) struct Feed<'a> {
    pub goal: Goal,
    pub positions: u64,
    pub ends: u64,
    pub cyclic: bool,
    /// Disjoint, and in any order.
    pub stages: Vec<Run<'a, u128>>,
}

impl<'a> Feed<'a> {
    pub fn of(solution: &'a dyn Solution<u128>, budget: &Budget) -> Result<Self> {
        Ok(Self {
            goal: solution.goal(),
            positions: solution.positions(),
            ends: solution.ends(),
            cyclic: solution.cyclic(),
            stages: solution.runs(budget)?,
        })
    }

    /// Every position, in no useful order. Fails if a stage on disk has lost some.
    pub fn unordered(self, budget: &Budget) -> impl Iterator<Item = Result<(u128, Worth)>> {
        let mut entries = self.stages.into_iter().flatten();
        (0..self.positions).map(move |count| {
            if count.is_multiple_of(1024) {
                budget.poll()?;
            }
            entries
                .next()
                .ok_or_else(|| Error::new(ErrorKind::File, "a solved stage cannot be read"))
        })
    }

    pub(super) fn merged(mut self) -> Merged<'a> {
        let (mut heads, mut worths) = (BinaryHeap::new(), vec![Worth::plain(0); self.stages.len()]);
        for (index, stage) in self.stages.iter_mut().enumerate() {
            if let Some((key, worth)) = stage.next() {
                heads.push(Reverse((key, index)));
                worths[index] = worth;
            }
        }
        Merged { stages: self.stages, heads, worths }
    }
}

/// Every position, in increasing order of key.
pub(super) struct Merged<'a> {
    stages: Vec<Run<'a, u128>>,
    heads: BinaryHeap<Reverse<(u128, usize)>>,
    /// For each stage, the worth of its head.
    worths: Vec<Worth>,
}

impl Merged<'_> {
    #[inline]
    pub fn next(&mut self) -> Option<(u128, Worth)> {
        let mut head = self.heads.peek_mut()?;
        let Reverse((key, index)) = *head;
        let worth = self.worths[index];
        match self.stages[index].next() {
            Some(next) => (head.0.0, self.worths[index]) = next,
            None => drop(PeekMut::pop(head)),
        }
        Some((key, worth))
    }
}
