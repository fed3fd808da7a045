//! Memoized depth-first search for exact worths, on an explicit stack.

use super::backup::{self, better, worst};
use super::code::{Coder, OPEN, UNSOLVED, is_solved};
use super::crew::{LIMIT_GROWTH, Worker};
use super::key_map::KeyMap;
use super::memory;
use super::tuning::Tuning;
use crate::game::{Budget, Children, Edge, Error, ErrorKind, Expanded, Goal, Key, Result, Worth};

/// The exact worths found so far under one goal, and the means to find more.
pub(super) struct Memo<K> {
    goal: Goal,
    first_limit: usize,
    codes: KeyMap<K>,
    coder: Coder,
    frames: Vec<Frame>,
    /// The start, then each frame's unsolved children, the next to try last. A child stays here
    /// while it is searched, so the top of a frame's share is the position of the frame above.
    waiting: Children<K>,
    /// The same positions as play reached them, if symmetry changes their keys. Moves are tried in
    /// the order that these have, so a symmetry can only make a search that prunes shorter.
    unreduced: Vec<K>,
    fresh_unreduced: Vec<K>,
    /// The frame of the last waiting position, if the search has paused there.
    paused: Option<Frame>,
    /// Since the search began.
    expansions: u64,
    /// The Grundy values of each frame's solved children.
    seen: Vec<u64>,
    fresh: Children<K>,
}

/// A position being solved. Twenty bytes, since a line may be millions of moves long.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Frame {
    /// The best move so far. For Grundy values, where the frame's share of `seen` starts.
    value: i64,
    distance: u32,
    /// The size of the frame's share of `waiting`.
    waiting: u32,
    expansions: u8,
    /// No further children need be generated.
    complete: bool,
}

const _: () = assert!(size_of::<Frame>() == 20);

impl Frame {
    fn best(self) -> Worth {
        Worth { value: self.value, distance: self.distance }
    }
}

impl<K: Key> Memo<K> {
    pub fn new(goal: Goal, tuning: &Tuning) -> Self {
        Self {
            goal,
            // Only outcomes are often settled by the first few moves.
            first_limit: tuning.first_limit * if goal == Goal::Outcome { 1 } else { 16 },
            codes: KeyMap::new(tuning.dense_from),
            coder: Coder::default(),
            frames: Vec::new(),
            waiting: Children::default(),
            unreduced: Vec::new(),
            fresh_unreduced: Vec::new(),
            paused: None,
            expansions: 0,
            seen: Vec::new(),
            fresh: Children::default(),
        }
    }

    #[inline(always)]
    pub fn get(&self, key: K) -> Option<Worth> {
        self.coder.decode(self.codes.get(key))
    }

    #[inline(always)]
    pub fn insert(&mut self, key: K, worth: Worth, budget: &Budget) -> Result<()> {
        let code = self.coder.encode(worth, budget)?;
        *self.codes.entry(key, budget)? = code;
        Ok(())
    }

    /// How many positions are solved, and about `most` of them.
    pub fn solved(&self, most: usize) -> (usize, Vec<K>) {
        self.codes.sample(most, is_solved)
    }

    /// How many expansions a paused search from this start has made.
    pub fn expansions(&self, start: K) -> u64 {
        if self.waiting.keys.first() == Some(&start) { self.expansions } else { 0 }
    }

    /// Searches from `start`, or carries on. It pauses after `patience` expansions, or when the
    /// worker's work reaches `until`. What was solved on the way is kept, however the search ends.
    pub fn solve(
        &mut self,
        worker: &mut Worker<K>,
        [start, unreduced]: [K; 2],
        patience: u64,
        until: u64,
    ) -> Result<Searched<K>> {
        if self.waiting.keys.first() != Some(&start) {
            self.abandon_line(&worker.budget)?;
            self.waiting.push(&worker.traits, start, Edge::default(), 0);
            let keeps_order = self.goal == Goal::Outcome && worker.traits.reduces_apart;
            self.unreduced.extend(keeps_order.then_some(unreduced));
        }
        let limits = (self.expansions.saturating_add(patience), until);
        // A constant goal in each arm gives each its own tight loop.
        let searched = match self.goal {
            Goal::Outcome => self.run(Goal::Outcome, worker, limits),
            Goal::Score => self.run(Goal::Score, worker, limits),
            goal => self.run(goal, worker, limits),
        }?;
        if !matches!(searched, Searched::Paused { .. }) {
            self.abandon_line(&worker.budget)?;
        }
        Ok(searched)
    }

    fn abandon_line(&mut self, budget: &Budget) -> Result<()> {
        self.frames.extend(self.paused.take());
        for (count, key) in line(&self.frames, &self.waiting).enumerate() {
            if count.is_multiple_of(1 << 16) {
                budget.poll()?;
            }
            if self.codes.get(key) == OPEN {
                *self.codes.entry(key, budget)? = UNSOLVED;
            }
        }
        self.frames.clear();
        self.waiting.truncate(0);
        self.unreduced.clear();
        self.seen.clear();
        self.expansions = 0;
        Ok(())
    }

    #[inline(always)]
    fn run(
        &mut self,
        goal: Goal,
        worker: &mut Worker<K>,
        (last_expansion, until): (u64, u64),
    ) -> Result<Searched<K>> {
        let traits = worker.traits;
        let mut resumed = self.paused.take();
        'descend: loop {
            // 1. Take up the position on top of `waiting`.
            let mut at = self.waiting.len() - 1;
            let mut key = self.waiting.keys[at];
            let code = self.codes.get(key);
            if code == OPEN && resumed.is_none() {
                return self.cycle(worker, key).map(Searched::Cycle);
            }
            let Worth { value, distance } = match goal {
                Goal::Grundy => Worth::plain(self.seen.len() as i64),
                _ => worst(goal, worker.mover(goal, key)),
            };
            let (mut frame, mut solved) = match resumed.take() {
                Some(frame) => (frame, None),
                None => (
                    Frame { value, distance, waiting: 0, expansions: 0, complete: false },
                    self.coder.decode(code),
                ),
            };
            loop {
                // 2. Hand a solved position to its parent, and carry on with that.
                if let Some(worth) = solved.take() {
                    let Some(parent) = self.frames.pop() else {
                        return Ok(Searched::Solved(worth));
                    };
                    let edge = self.waiting.edge(at, &traits);
                    frame = parent;
                    at -= frame.waiting as usize;
                    key = self.waiting.keys[at];
                    frame.waiting -= 1;
                    self.absorb(goal, worker, &mut frame, key, edge, worth)?;
                    self.waiting.truncate(at + 1 + frame.waiting as usize);
                }
                // 3. Search a child, finish, or ask for more children.
                if frame.waiting > 0 {
                    memory::push(&mut self.frames, frame, &worker.budget)?;
                    *self.codes.entry(key, &worker.budget)? = OPEN;
                    continue 'descend;
                }
                if frame.complete {
                    solved = Some(self.finish(goal, frame));
                } else if self.expansions >= last_expansion || worker.work() >= until {
                    self.paused = Some(frame);
                    return Ok(Searched::Paused { depth: self.frames.len() });
                } else {
                    self.expansions += 1;
                    solved = self.expand(goal, worker, &mut frame, key)?;
                }
                if let Some(worth) = solved {
                    self.insert(key, worth, &worker.budget)?;
                }
            }
        }
    }

    /// Absorbs the next children that are solved and queues the rest, or gives the worth of an end.
    #[inline(always)]
    fn expand(
        &mut self,
        goal: Goal,
        worker: &mut Worker<K>,
        frame: &mut Frame,
        key: K,
    ) -> Result<Option<Worth>> {
        let traits = worker.traits;
        let limit = self.first_limit * LIMIT_GROWTH.pow(frame.expansions.into());
        if limit > u32::MAX as usize {
            return Err(Error::new(ErrorKind::Limit, "a position has too many moves to search"));
        }
        let done = if frame.expansions == 0 { 0 } else { limit / LIMIT_GROWTH };
        if done == 0 {
            worker.visit();
        }
        frame.expansions += 1;
        self.fresh.truncate(0);
        let keeps_order = goal == Goal::Outcome && traits.reduces_apart;
        let expanded = match keeps_order {
            true => self.expand_unreduced(worker, limit)?,
            false => worker.expand(key, limit, &mut self.fresh)?,
        };
        match expanded {
            Expanded::End(value) => return backup::at_end(goal, value).map(Some),
            expanded => frame.complete = expanded == Expanded::All,
        }
        const AHEAD: usize = 16;
        let count = self.fresh.len();
        self.fresh.keys.iter().skip(done).take(AHEAD).for_each(|&key| self.codes.prefetch(key));
        let base = self.waiting.len();
        self.waiting.reserve(&traits, count, &worker.budget)?;
        for index in done..count {
            if let Some(&later) = self.fresh.keys.get(index + AHEAD) {
                self.codes.prefetch(later);
            }
            let (child, edge) = (self.fresh.keys[index], self.fresh.edge(index, &traits));
            if let Some(worth) = self.get(child) {
                if self.absorb(goal, worker, frame, key, edge, worth)? {
                    self.waiting.truncate(base);
                    return Ok(None);
                }
            } else {
                self.waiting.push(&traits, child, edge, 0);
                frame.waiting += 1;
                if keeps_order {
                    memory::push(&mut self.unreduced, self.fresh_unreduced[index], &worker.budget)?;
                }
            }
        }
        self.unreduced.get_mut(base..).unwrap_or_default().reverse();
        let Children { keys, weights, again, .. } = &mut self.waiting;
        keys[base..].reverse();
        weights.get_mut(base..).unwrap_or_default().reverse();
        again.get_mut(base..).unwrap_or_default().reverse();
        Ok(None)
    }

    /// Expands the last waiting position as play reached it, and then reduces its children.
    fn expand_unreduced(&mut self, worker: &mut Worker<K>, limit: usize) -> Result<Expanded> {
        self.unreduced.truncate(self.waiting.len());
        let key = self.unreduced[self.waiting.len() - 1];
        let expanded = worker.expand_plain(key, limit, &mut self.fresh)?;
        self.fresh_unreduced.clone_from(&self.fresh.keys);
        worker.reduce(Some((key, expanded.end().is_some())), &mut self.fresh.keys)?;
        Ok(expanded)
    }

    /// Takes a solved child into account. Returns whether no other move can do better.
    #[inline(always)]
    fn absorb(
        &mut self,
        goal: Goal,
        worker: &Worker<K>,
        frame: &mut Frame,
        key: K,
        edge: Edge,
        child: Worth,
    ) -> Result<bool> {
        let worth = backup::through(goal, edge, child)?;
        if goal == Goal::Grundy {
            memory::push(&mut self.seen, worth.value as u64, &worker.budget)?;
            return Ok(false);
        }
        let best = better(goal, worker.mover(goal, key), frame.best(), worth);
        (frame.value, frame.distance) = (best.value, best.distance);
        let unbeatable = match goal {
            Goal::Outcome => best.value == 1,
            Goal::Distance => best == Worth { value: 1, distance: 1 },
            _ => false,
        };
        if unbeatable {
            (frame.waiting, frame.complete) = (0, true);
        }
        Ok(unbeatable)
    }

    #[inline(always)]
    fn finish(&mut self, goal: Goal, frame: Frame) -> Worth {
        if goal != Goal::Grundy {
            return frame.best();
        }
        let worth = backup::mex(&mut self.seen[frame.value as usize..]);
        self.seen.truncate(frame.value as usize);
        worth
    }

    #[cold]
    fn cycle(&self, worker: &Worker<K>, repeated: K) -> Result<Vec<K>> {
        memory::admit::<K>(self.frames.len(), &worker.budget)?;
        Ok(line(&self.frames, &self.waiting).skip_while(|&key| key != repeated).collect())
    }
}

/// How a search ended.
pub(super) enum Searched<K> {
    Solved(Worth),
    /// With so many moves in the current line.
    Paused {
        depth: usize,
    },
    /// Each of these positions leads to the next, and the last to the first.
    Cycle(Vec<K>),
}

/// The positions of the frames, from the start on.
fn line<K: Key>(frames: &[Frame], waiting: &Children<K>) -> impl Iterator<Item = K> {
    frames.iter().scan(0, |at, frame| {
        let key = waiting.keys[*at];
        *at += frame.waiting as usize;
        Some(key)
    })
}
