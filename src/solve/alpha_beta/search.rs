//! One thread's null-window search.

use std::sync::atomic::Ordering::Relaxed;

use super::killers::Killers;
use super::order::{self, Candidate, Ranker};
use super::shared::Shared;
use super::table::LARGEST;
use super::threats::Lacking;
use super::{DEEPEST, Retreat, WIDEST};
use crate::game::{Children, Edge, Error, Expanded, Key};
use crate::solve::crew::{Crew, Worker};
use crate::solve::{backup, memory};

/// A position that is settled at a glance is not recorded unless it has more moves than this.
const CHEAP_MOVES: usize = 8;
/// Searching a position again counts as this many repeats; finding it in the table, as one.
const REVISION: usize = 6;
/// Deepening goes over its ground again by design, so its repeats count for this much less.
const DEEPENING: usize = 16;
/// Counting replies pays only above subtrees of this many positions.
const WORTH_LOOKING_AHEAD: u64 = 4;
/// The same, for putting every child to the claims before any is searched.
const WORTH_ASKING_CLAIMS: u64 = 48;

/// Why a search stopped without an answer.
pub(super) enum Stop {
    Failed(Error),
    Retreat(Retreat),
    /// Another thread has stopped, or the table is due to grow, or the nodes are used up.
    Paused,
    /// Another thread has answered for the position at this depth.
    Overtaken(usize, i32),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// A position, and what is asked of it.
#[derive(Clone, Copy)]
struct Node<K> {
    key: K,
    /// The one that the table knows it by.
    stored: K,
    target: i32,
    /// It flips with the turn, and only tells the two players' move orders apart.
    side: u8,
}

/// What a thread keeps from one search to the next.
#[derive(Clone)]
#[repr(align(128))] // Neighbours in a list must not share a cache line.
pub(super) struct Searcher<K> {
    ranker: Ranker,
    /// The positions being searched.
    line: Vec<Node<K>>,
    /// The threats in each of them.
    lacking: Vec<Lacking>,
    /// How many positions of `line` have each hash, to notice a cycle without a scan.
    on_line: Vec<u16>,
    /// The open moves of each position of `line`.
    candidates: Vec<Candidate<K>>,
    killers: Killers,
    /// The size of the latest subtrees at each depth.
    typical_nodes: Vec<u64>,
    children: Children<K>,
    ends: Vec<Option<i64>>,
    reduced: Vec<K>,
    check_every: u64,
    nodes: u64,
    reported_nodes: u64,
    added: usize,
    repeats: usize,
}

impl<K: Key> Searcher<K> {
    pub fn new(crew: &Crew<K>) -> Self {
        Self {
            ranker: Ranker::new(&crew.traits),
            line: Vec::new(),
            lacking: vec![Lacking::default(); DEEPEST],
            ends: Vec::new(),
            reduced: Vec::new(),
            reported_nodes: 0,
            on_line: vec![0; 1 << 12],
            candidates: Vec::new(),
            killers: Killers::new(),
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
        let mut stored = [key];
        if shared.reduces {
            worker.reduce(None, &mut stored)?;
        }
        let root = Node { key, stored: stored[0], target, side: side as u8 };
        let recalled = shared.recall(root.stored, target);
        let result = recalled.map_or_else(|| self.search(worker, shared, root), Ok);
        self.report(shared, target);
        result
    }

    /// A result of at least the target is a lower bound on the value; any other is an upper bound.
    fn search(
        &mut self,
        worker: &mut Worker<K>,
        shared: &Shared<K>,
        node: Node<K>,
    ) -> Result<i32, Stop> {
        let (depth, first, nodes_before) = (self.line.len(), self.candidates.len(), self.nodes);
        self.nodes += 1;
        if self.nodes & (self.check_every - 1) == 0 {
            self.check_in(shared, node.target)?;
        }
        let mut result = self.list_moves(worker, shared, node);
        let costly = self.children.len() > CHEAP_MOVES;
        if let Ok(best) = result
            && best < node.target
            && self.candidates.len() > first
        {
            let mark = self.enter(worker, shared, node)?;
            result = self.try_moves(worker, shared, first, best);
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
            let mut bounds = shared.scale.widest();
            *(if value >= node.target { &mut bounds.lower } else { &mut bounds.upper }) = value;
            let held = shared.table.record(node.stored, bounds, nodes);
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
        node: Node<K>,
    ) -> Result<usize, Stop> {
        let mark = memory::home(node.stored, self.on_line.len());
        // A horizon ends every line, round a cycle or not.
        if self.on_line[mark] > 0
            && shared.scale.horizon(node.target).is_none()
            && let Some(at) = self.line.iter().position(|earlier| earlier.stored == node.stored)
        {
            if !shared.is_cycle_fatal {
                return Err(Stop::Retreat(Retreat::Cycle));
            }
            let cycle: Vec<_> = self.line[at..].iter().map(|node| node.key).collect();
            return Err(backup::cycle_error(&*worker.space, shared.goal, &cycle).into());
        }
        let depth = self.line.len();
        if depth == DEEPEST {
            return Err(Stop::Retreat(Retreat::TooDeep));
        } else if !shared.threats.is_empty() {
            let parent = self.line.last().map(|it| (it.key.widen(), &self.lacking[depth - 1]));
            self.lacking[depth] = shared.threats.lacking(node.key.widen(), parent);
        }
        self.line.push(node);
        self.on_line[mark] += 1;
        Ok(mark)
    }

    /// Pushes the moves that need a search on to `candidates`, and returns the best of the others.
    #[inline(always)]
    fn list_moves(
        &mut self,
        worker: &mut Worker<K>,
        shared: &Shared<K>,
        Node { key, target, .. }: Node<K>,
    ) -> Result<i32, Stop> {
        let Self { children, candidates, ends, reduced, line, killers, .. } = self;
        let (scale, depth) = (shared.scale, line.len());
        // 1. Generate the moves. At the horizon, it only matters whether there is one.
        let in_play = scale.in_play();
        let is_settled = target <= in_play.lower || target > in_play.upper;
        worker.visit();
        children.truncate(0);
        if worker.traits.has_claims
            && let Some(value) = scale.claimed(worker.claimed(key)?).settles(target)
        {
            return Ok(value);
        }
        let expanded = worker.expand_plain(key, if is_settled { 1 } else { WIDEST }, children)?;
        if shared.reduces {
            worker.reduce(Some((key, matches!(expanded, Expanded::End(_)))), &mut [])?;
        }
        match expanded {
            Expanded::End(value) => return small(scale.at_end(value)),
            _ if is_settled => return Ok(if target > 0 { in_play.upper } else { in_play.lower }),
            Expanded::Some => return Err(Stop::Retreat(Retreat::TooWide)),
            Expanded::All => {}
        }
        // 2. Look for a move that ends the game well enough. This spares the table many visits.
        let (first, mut best) = (candidates.len(), i32::MIN);
        let candidate = |index: usize, worker: &Worker<K>| -> Result<_, Stop> {
            let Edge { weight, again } = children.edge(index, &worker.traits);
            let rank = order::preferred(children.prefers.get(index).copied().unwrap_or(0));
            let (key, gain) = (children.keys[index], small(weight)? as i16);
            let (place, followers) = (index as u8, (children.len() - 1 - index) as u8);
            Ok(Candidate { key, stored: key, rank, gain, again, place, followers })
        };
        let at_end = |index: usize, value: i64, worker: &mut Worker<K>| -> Result<_, Stop> {
            if shared.reduces {
                worker.reduce(Some((children.keys[index], true)), &mut [])?;
            }
            Ok(candidate(index, worker)?.value(scale, small(scale.at_end(value))?))
        };
        // A threat refutes each of the moves that ignore it in the same way.
        if let Some(index) = killers.enter(depth, children.len()) {
            worker.ends_in_sight(&children.keys[index..=index], ends)?;
            let value = ends[0].map(|value| at_end(index, value, worker)).transpose()?;
            if let Some(value) = value.filter(|&value| value >= target) {
                killers.note(depth, index as u8, true);
                return Ok(value);
            }
        }
        let slower = scale.through(0, false, in_play.lower.max(-LARGEST));
        let needs_end = scale.counts_moves && worker.traits.wins_are_in_sight && target > slower;
        // The table's lines can load while the end rules run.
        if !(shared.reduces || needs_end) {
            children.keys.iter().for_each(|&key| shared.table.prefetch(key));
        }
        worker.ends_in_sight(&children.keys, ends)?;
        for (index, &end) in ends.iter().enumerate() {
            match end {
                None => candidates.push(candidate(index, worker)?),
                Some(value) => best = best.max(at_end(index, value, worker)?),
            }
            if best >= target {
                killers.note(depth, index as u8, true);
                return Ok(best);
            }
        }
        // 3. The other moves take longer, which may be too long.
        if candidates.len() == first {
            return Ok(best);
        } else if needs_end {
            candidates.truncate(first);
            return Ok(best.max(slower));
        }
        // 4. Drop the moves that the table settles.
        if shared.reduces {
            reduced.clear();
            reduced.extend(candidates[first..].iter().map(|candidate| candidate.key));
            worker.reduce(None, reduced)?;
            candidates[first..].iter_mut().zip(&*reduced).for_each(|(it, &key)| it.stored = key);
            reduced.iter().for_each(|&key| shared.table.prefetch(key));
        }
        let mut kept = first;
        for index in first..candidates.len() {
            let candidate = candidates[index];
            if let Some(value) = shared.recall(candidate.stored, candidate.target(scale, target)) {
                self.repeats += 1;
                best = best.max(candidate.value(scale, value));
                if best >= target {
                    // Memoized search would have got here without generating every move.
                    self.repeats += children.len() / 3;
                    killers.note(depth, candidate.place, false);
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
    ) -> Result<i32, Stop> {
        let (depth, scale) = (self.line.len() - 1, shared.scale);
        let Node { key, target, side, .. } = self.line[depth];
        let has_choice = self.candidates.len() > first + 1;
        let learning = shared.threats.is_empty() && order::leaves_ties(&self.children);
        if learning && has_choice {
            self.rank_moves(worker, first, side.into())?;
        } else if has_choice && !shared.threats.is_empty() {
            // What all children have is the position's own, even if the rules swap the two sides.
            let common = self.children.keys.iter().fold(u128::MAX, |all, key| all & key.widen());
            for candidate in &mut self.candidates[first..] {
                let worth =
                    shared.threats.worth(&self.lacking[depth], candidate.key.widen() & !common);
                candidate.rank = order::threatening(worth, candidate.rank);
            }
        }
        if worker.traits.has_claims && self.typical_nodes[depth] >= WORTH_ASKING_CLAIMS {
            for candidate in &self.candidates[first..] {
                let wanted = candidate.target(scale, target);
                let settled = scale.claimed(worker.claimed(candidate.key)?).settles(wanted);
                if let Some(value) = settled.map(|it| candidate.value(scale, it))
                    && value >= target
                {
                    return Ok(value);
                }
            }
        }
        let heeds_killers = shared.threats.is_empty();
        if heeds_killers && depth > 0 {
            order::promote(&mut self.candidates[first..], self.killers.place(depth, depth));
        }
        let claiming = shared.is_threaded && self.typical_nodes[depth + 1] >= self.check_every / 4;
        let (mut next, nodes_before) = (first, self.nodes);
        while next < self.candidates.len() {
            order::bring_forward(&mut self.candidates[next..]);
            let candidate = self.candidates[next];
            let child = Node {
                key: candidate.key,
                stored: candidate.stored,
                target: candidate.target(scale, target),
                side: side ^ u8::from(!candidate.again),
            };

            // A first move usually settles the question, so threads search it together. They put
            // off any later move that another thread is in.
            let hash = memory::hash(child.stored);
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
            let recalled =
                if wasted > 8 { shared.recall(child.stored, child.target) } else { None };
            self.killers.play(depth, candidate.place);
            let result = recalled.map_or_else(|| self.search(worker, shared, child), Ok);
            if let Some(claim) = claim {
                claim.store(0, Relaxed);
            }
            best = best.max(candidate.value(scale, result?));
            if best >= target {
                self.killers.note(depth, candidate.place, false);
                if learning && next > first {
                    let tried = next - first;
                    let blame = 1 + (wasted / tried as u64).max(1).ilog2() as i16;
                    for failed in &self.candidates[first..next] {
                        self.ranker.reward(side.into(), key, failed, -blame);
                    }
                    self.ranker.reward(side.into(), key, &candidate, blame * tried as i16);
                }
                break;
            }
            next += 1;
            if heeds_killers {
                // The spot that refuted this move is the one to take.
                order::promote(&mut self.candidates[next..], self.killers.place(depth, depth + 1));
            }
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
        // Each move leaves as many spots as any other.
        let look_ahead =
            self.typical_nodes[depth] >= WORTH_LOOKING_AHEAD && !self.killers.have_spots(depth);
        for candidate in &mut self.candidates[first..] {
            self.children.truncate(0);
            if look_ahead && !candidate.again {
                worker.expand_plain(candidate.key, WIDEST, &mut self.children)?;
            }
            let replies = self.children.len();
            candidate.rank += self.ranker.rank(side, self.line[depth].key, candidate, replies);
        }
        Ok(())
    }

    /// Adds its counts to those of all threads. Gives the entries added, the repeats and the nodes.
    fn report(&mut self, shared: &Shared<K>, target: i32) -> (usize, usize, u64) {
        let is_deepening = shared.scale.horizon(target).is_some();
        let repeats = std::mem::take(&mut self.repeats) / if is_deepening { DEEPENING } else { 1 };
        let nodes = self.nodes - std::mem::replace(&mut self.reported_nodes, self.nodes);
        let added = std::mem::take(&mut self.added);
        (
            shared.added.fetch_add(added, Relaxed) + added,
            shared.repeats.fetch_add(repeats, Relaxed),
            shared.nodes.fetch_add(nodes, Relaxed) + nodes,
        )
    }

    /// Reports to the other threads, and stops if they have made this work needless.
    #[cold]
    fn check_in(&mut self, shared: &Shared<K>, target: i32) -> Result<(), Stop> {
        let (added, repeats, nodes) = self.report(shared, target);
        if repeats > 2 * REVISION * (added + (1 << 13)) {
            return Err(Stop::Retreat(Retreat::Repetitive));
        }
        if added >= shared.pause_at || nodes >= shared.last_node || shared.stop.load(Relaxed) {
            return Err(Stop::Paused);
        }
        if shared.is_threaded {
            for (depth, node) in self.line.iter().enumerate() {
                if let Some(value) = shared.recall(node.stored, node.target) {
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
