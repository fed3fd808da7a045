//! One thread's null-window search.

use std::sync::atomic::Ordering::Relaxed;

use super::Retreat;
use super::order::{self, Candidate, Ranker};
use super::shared::Shared;
use super::table::LARGEST;
use crate::game::{Children, Edge, Error, Expanded, Key};
use crate::solve::crew::{Crew, Worker};
use crate::solve::{backup, memory};

/// Longer lines and wider positions are left to memoized search, which has no call stack to
/// overflow and takes moves a few at a time.
const DEEPEST: usize = 400;
const WIDEST: usize = 256;
/// A position that is settled at a glance is not recorded unless it has more moves than this.
const CHEAP_MOVES: usize = 8;
/// Searching a position again counts as this many repeats; finding it in the table, as one.
const REVISION: usize = 6;
/// Counting replies pays only above subtrees of this many positions.
const WORTH_LOOKING_AHEAD: u64 = 4;

/// Why a search stopped without an answer.
pub(super) enum Stop {
    Failed(Error),
    Retreat(Retreat),
    /// Another thread has stopped, or the table is due to grow.
    Paused,
    /// Another thread has answered for the position at this depth.
    Overtaken(usize, i32),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// What a thread keeps from one search to the next.
#[derive(Clone)]
#[repr(align(128))] // Neighbours in a list must not share a cache line.
pub(super) struct Searcher<K> {
    ranker: Ranker,
    /// The positions being searched, each with its target.
    line: Vec<(K, i32)>,
    /// How many positions of `line` have each hash, to notice a cycle without a scan.
    on_line: Vec<u16>,
    /// The open moves of each position of `line`.
    candidates: Vec<Candidate<K>>,
    /// The size of the latest subtrees at each depth.
    typical_nodes: Vec<u64>,
    children: Children<K>,
    check_every: u64,
    nodes: u64,
    added: usize,
    repeats: usize,
}

impl<K: Key> Searcher<K> {
    pub fn new(crew: &Crew<K>) -> Self {
        Self {
            ranker: Ranker::new(&crew.traits),
            line: Vec::new(),
            on_line: vec![0; 1 << 12],
            candidates: Vec::new(),
            typical_nodes: vec![0; DEEPEST + 1],
            children: Children::default(),
            check_every: crew.tuning.check_every,
            nodes: 0,
            added: 0,
            repeats: 0,
        }
    }

    /// Searches from the root.
    pub fn start(
        &mut self,
        worker: &mut Worker<K>,
        shared: &Shared<K>,
        key: K,
        target: i32,
        side: usize,
    ) -> Result<i32, Stop> {
        self.candidates.clear();
        shared
            .recall(key, target)
            .map_or_else(|| self.search(worker, shared, key, target, side), Ok)
    }

    /// A result of at least `target` is a lower bound on the value; any other is an upper bound.
    /// `side` flips with the turn, and only tells the two players' move orders apart.
    fn search(
        &mut self,
        worker: &mut Worker<K>,
        shared: &Shared<K>,
        key: K,
        target: i32,
        side: usize,
    ) -> Result<i32, Stop> {
        let (depth, first, nodes_before) = (self.line.len(), self.candidates.len(), self.nodes);
        self.nodes += 1;
        if self.nodes & (self.check_every - 1) == 0 {
            self.check_in(shared)?;
        }
        let mut result = self.list_moves(worker, shared, key, target);
        let costly = self.children.len() > CHEAP_MOVES;
        if let Ok(best) = result
            && best < target
            && self.candidates.len() > first
        {
            let mark = self.enter(worker, shared, key, target)?;
            result = self.try_moves(worker, shared, first, best, side);
            self.on_line[mark] -= 1;
            self.line.pop();
        }
        self.candidates.truncate(first);
        let value = match result {
            Err(Stop::Overtaken(at, value)) if at == depth => return Ok(value),
            result => small(result?.into())?,
        };

        let nodes = self.nodes - nodes_before;
        if nodes > 1 || costly {
            let mut bounds = shared.widest();
            *(if value >= target { &mut bounds.lower } else { &mut bounds.upper }) = value;
            let held = shared.table.record(key, bounds, nodes);
            self.added += usize::from(!held);
            self.repeats += REVISION * usize::from(held);
            self.typical_nodes[depth] = (3 * self.typical_nodes[depth] + nodes) / 4;
        }
        Ok(value)
    }

    /// Adds a position to the line, and returns its place in `on_line`.
    #[inline(always)]
    fn enter(
        &mut self,
        worker: &Worker<K>,
        shared: &Shared<K>,
        key: K,
        target: i32,
    ) -> Result<usize, Stop> {
        let mark = memory::home(key, self.on_line.len());
        if self.on_line[mark] > 0
            && let Some(at) = self.line.iter().position(|&(earlier, _)| earlier == key)
        {
            if !shared.is_cycle_fatal {
                return Err(Stop::Retreat(Retreat::Cycle));
            }
            let cycle: Vec<_> = self.line[at..].iter().map(|&(key, _)| key).collect();
            return Err(backup::cycle_error(&*worker.space, shared.goal, &cycle).into());
        }
        if self.line.len() == DEEPEST {
            return Err(Stop::Retreat(Retreat::TooDeep));
        }
        self.line.push((key, target));
        self.on_line[mark] += 1;
        Ok(mark)
    }

    /// Pushes the moves that need a search on to `candidates`, and returns the best of the others.
    #[inline(always)]
    fn list_moves(
        &mut self,
        worker: &mut Worker<K>,
        shared: &Shared<K>,
        key: K,
        target: i32,
    ) -> Result<i32, Stop> {
        let Self { children, candidates, .. } = self;
        // 1. Generate the moves.
        worker.visit();
        children.truncate(0);
        match worker.expand(key, WIDEST, children)? {
            Expanded::End(value) => return small(value),
            Expanded::Some => return Err(Stop::Retreat(Retreat::TooWide)),
            Expanded::All => {}
        }
        // 2. Look for a move that ends the game well enough. This spares the table many visits.
        let (first, mut best) = (candidates.len(), i32::MIN);
        for index in 0..children.len() {
            let Edge { weight, again } = children.edge(index, &worker.traits);
            let rank = order::preferred(children.prefers.get(index).copied().unwrap_or(0));
            let (key, gain) = (children.keys[index], small(weight)? as i16);
            let candidate = Candidate { key, rank, gain, again };
            match worker.end_in_sight(key, children)? {
                Some(value) => best = best.max(candidate.value(small(value)?)),
                None => candidates.push(candidate),
            }
            if best >= target {
                return Ok(best);
            }
        }
        // 3. Drop the moves that the table settles.
        candidates[first..].iter().for_each(|candidate| shared.table.prefetch(candidate.key));
        let mut kept = first;
        for index in first..candidates.len() {
            let candidate = candidates[index];
            if let Some(value) = shared.recall(candidate.key, candidate.target(target)) {
                self.repeats += 1;
                best = best.max(candidate.value(value));
                if best >= target {
                    // Memoized search would have got here without generating every move.
                    self.repeats += children.len() / 3;
                    return Ok(best);
                }
            } else {
                candidates[kept] = candidate;
                kept += 1;
            }
        }
        candidates.truncate(kept);
        Ok(best)
    }

    /// Searches the candidates from `first` on, best rank first, until one reaches the target.
    #[inline(always)]
    fn try_moves(
        &mut self,
        worker: &mut Worker<K>,
        shared: &Shared<K>,
        first: usize,
        mut best: i32,
        side: usize,
    ) -> Result<i32, Stop> {
        let depth = self.line.len() - 1;
        let (key, target) = self.line[depth];
        let learning = order::leaves_ties(&self.children);
        if learning && self.candidates.len() > first + 1 {
            self.rank_moves(worker, first, side)?;
        }
        let claiming =
            shared.is_threaded() && self.typical_nodes[depth + 1] >= self.check_every / 4;
        let (mut next, nodes_before) = (first, self.nodes);
        while next < self.candidates.len() {
            order::bring_forward(&mut self.candidates[next..]);
            let candidate = self.candidates[next];
            let (child, child_target) = (candidate.key, candidate.target(target));

            // A first move usually settles the question, so threads search it together. They put
            // off any later move that another thread is in.
            let hash = memory::hash(child);
            let claim = claiming.then(|| shared.claim(hash));
            if let Some(claim) = claim {
                if next > first && candidate.rank != i64::MIN && claim.load(Relaxed) == hash {
                    self.candidates[next].rank = i64::MIN;
                    continue;
                }
                claim.store(hash, Relaxed);
            }
            let wasted = self.nodes - nodes_before;
            // Unless a search has gone by, the table has only just been asked.
            let recalled = if wasted > 1 { shared.recall(child, child_target) } else { None };
            let result = match recalled {
                Some(value) => Ok(value),
                None => self.search(
                    worker,
                    shared,
                    child,
                    child_target,
                    side ^ usize::from(!candidate.again),
                ),
            };
            if let Some(claim) = claim {
                claim.store(0, Relaxed);
            }
            best = best.max(candidate.value(result?));
            if best >= target {
                if learning && next > first {
                    let tried = next - first;
                    let blame = 1 + (wasted / tried as u64).max(1).ilog2() as i16;
                    for failed in &self.candidates[first..next] {
                        self.ranker.reward(side, key, failed, -blame);
                    }
                    self.ranker.reward(side, key, &candidate, blame * tried as i16);
                }
                break;
            }
            next += 1;
        }
        Ok(best)
    }

    /// Adds to the candidates' ranks what has been learnt, and favours those that leave few replies.
    fn rank_moves(
        &mut self,
        worker: &mut Worker<K>,
        first: usize,
        side: usize,
    ) -> Result<(), Stop> {
        let depth = self.line.len() - 1;
        let look_ahead = self.typical_nodes[depth] >= WORTH_LOOKING_AHEAD;
        for candidate in &mut self.candidates[first..] {
            self.children.truncate(0);
            if look_ahead {
                worker.expand(candidate.key, WIDEST, &mut self.children)?;
            }
            let replies = self.children.len();
            candidate.rank += self.ranker.rank(side, self.line[depth].0, candidate, replies);
        }
        Ok(())
    }

    /// Reports to the other threads, and stops if they have made this work needless.
    #[cold]
    fn check_in(&mut self, shared: &Shared<K>) -> Result<(), Stop> {
        let added = shared.added.fetch_add(std::mem::take(&mut self.added), Relaxed);
        let repeats = shared.repeats.fetch_add(std::mem::take(&mut self.repeats), Relaxed);
        if repeats > 2 * REVISION * (added + (1 << 13)) {
            return Err(Stop::Retreat(Retreat::Repetitive));
        }
        if added >= shared.pause_at || shared.stop.load(Relaxed) {
            return Err(Stop::Paused);
        }
        if shared.is_threaded() {
            for (depth, &(key, target)) in self.line.iter().enumerate() {
                if let Some(value) = shared.recall(key, target) {
                    return Err(Stop::Overtaken(depth, value));
                }
            }
        }
        Ok(())
    }
}

/// A number that the table can hold, strictly inside the range that stands for "unknown".
#[inline]
fn small(number: i64) -> Result<i32, Stop> {
    let fits = number.unsigned_abs() < LARGEST as u64;
    if fits { Ok(number as i32) } else { Err(Stop::Retreat(Retreat::LargeScores)) }
}
