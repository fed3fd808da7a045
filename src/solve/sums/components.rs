//! Grundy values in a game whose moves lead to sums, by depth-first search on an explicit stack.

use crate::game::{Children, Error, ErrorKind, Key, Result};
use crate::solve::crew::Worker;
use crate::solve::key_map::{ABSENT, KeyMap};
use crate::solve::tuning::Tuning;
use crate::solve::{backup, memory};

/// Marks a component on the current line. Any other code is a Grundy value plus one.
const OPEN: u32 = u32::MAX;
/// Marks one that was on a line that has been given up.
const UNSOLVED: u32 = OPEN - 1;

#[inline]
fn is_solved(code: u32) -> bool {
    !matches!(code, ABSENT | OPEN | UNSOLVED)
}

/// Hears of each component as it is solved: its key, its value and whether it has no move.
type Listener<'a, K> = &'a mut dyn FnMut(K, u32, bool) -> Result<()>;

pub(super) struct Components<K> {
    codes: KeyMap<K>,
    frames: Vec<Frame<K>>,
    /// The moves of each frame.
    children: Children<K>,
    /// Each frame's parts that were unsolved when it began, the next to solve last.
    waiting: Vec<K>,
    /// Which values the moves of one component have.
    seen: Vec<bool>,
}

/// A component being solved, and where its shares of the stacks start.
#[derive(Clone, Copy)]
struct Frame<K> {
    key: K,
    children: usize,
    waiting: usize,
}

impl<K: Key> Components<K> {
    pub fn new(tuning: &Tuning) -> Self {
        let (frames, children, waiting, seen) = Default::default();
        Self { codes: KeyMap::new(tuning.dense_from), frames, children, waiting, seen }
    }

    /// How many components are solved, and about `most` of them.
    pub fn solved(&self, most: usize) -> (usize, Vec<K>) {
        self.codes.sample(most, is_solved)
    }

    /// Searches from `start`, or carries on. `None` if the worker's work reaches `until` first.
    pub fn grundy(
        &mut self,
        worker: &mut Worker<K>,
        start: K,
        until: u64,
        solved: Listener<K>,
    ) -> Result<Option<u32>> {
        if self.frames.first().is_none_or(|first| first.key != start) {
            for frame in self.frames.drain(..) {
                *self.codes.entry(frame.key, &worker.budget)? = UNSOLVED;
            }
            self.children.truncate(0);
            self.waiting.clear();
            self.waiting.push(start);
        }
        loop {
            if let Some(&frame) = self.frames.last().filter(|top| top.waiting == self.waiting.len())
            {
                self.frames.pop();
                let grundy = self.mex(frame.children).ok_or_else(backup::fickle_moves)?;
                self.finish(worker, frame, grundy, solved)?;
                continue;
            }
            let Some(key) = self.waiting.pop() else { return Ok(Some(self.codes.get(start) - 1)) };
            match self.codes.get(key) {
                ABSENT | UNSOLVED => {
                    self.begin(worker, key, solved)?;
                    if !self.frames.is_empty() && worker.work() >= until {
                        return Ok(None);
                    }
                }
                OPEN => return Err(self.cycle_error(worker, key)),
                _ => {}
            }
        }
    }

    fn begin(&mut self, worker: &mut Worker<K>, key: K, solved: Listener<K>) -> Result<()> {
        let frame = Frame { key, children: self.children.len(), waiting: self.waiting.len() };
        worker.visit();
        worker.expand_all(key, &mut self.children)?;
        if let Some(grundy) = self.mex(frame.children) {
            return self.finish(worker, frame, grundy, solved);
        }
        memory::push(&mut self.frames, frame, &worker.budget)?;
        *self.codes.entry(key, &worker.budget)? = OPEN;
        memory::reserve(&mut self.waiting, self.children.len() - frame.children, &worker.budget)?;
        let parts = self.children.sums(frame.children).flatten();
        self.waiting.extend(parts.filter(|&&part| !is_solved(self.codes.get(part))));
        // The parts least like this one are usually the simplest. Solving them first keeps the
        // line short, where a heap of n would otherwise stack up n lists of n moves.
        self.waiting[frame.waiting..]
            .sort_unstable_by_key(|part| part.widen().abs_diff(key.widen()));
        Ok(())
    }

    /// The least value that none of the moves from `first` on has, if all their parts are solved.
    fn mex(&mut self, first: usize) -> Option<u32> {
        self.seen.clear();
        self.seen.resize(self.children.len() - first, false);
        for parts in self.children.sums(first) {
            let mut value = 0;
            for &part in parts {
                match self.codes.get(part) {
                    code if is_solved(code) => value ^= code - 1,
                    _ => return None,
                }
            }
            if let Some(seen) = self.seen.get_mut(value as usize) {
                *seen = true;
            }
        }
        Some(self.seen.iter().take_while(|&&seen| seen).count() as u32)
    }

    fn finish(
        &mut self,
        worker: &Worker<K>,
        frame: Frame<K>,
        grundy: u32,
        solved: Listener<K>,
    ) -> Result<()> {
        *self.codes.entry(frame.key, &worker.budget)? = grundy + 1;
        let is_end = self.children.len() == frame.children;
        self.children.truncate(frame.children);
        solved(frame.key, grundy, is_end)
    }

    #[cold]
    fn cycle_error(&self, worker: &Worker<K>, repeated: K) -> Error {
        let line = self.frames.iter().map(|frame| frame.key);
        let cycle: Vec<_> = line.skip_while(|&key| key != repeated).collect();
        Error::new(ErrorKind::Rules, "there is a cycle among the parts: a position leads to itself")
            .note(backup::cycle_note(&*worker.space, &cycle))
            .help("parts add up only in a game that always ends")
    }
}
