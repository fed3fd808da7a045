//! Alpha-beta search for the outcome, the distance or the score of one position.

mod killers;
mod order;
mod scale;
mod search;
mod shared;
mod table;
mod threats;
mod windows;

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashSet;

use self::scale::Scale;
use self::search::{Searcher, Stop};
use self::shared::Shared;
use self::table::Table;
pub(super) use self::windows::Query;
use super::crew::Crew;
use crate::game::{Children, Goal, Key, Result};

/// Longer lines and wider positions are left to memoized search, which has no call stack to
/// overflow and takes moves a few at a time.
const DEEPEST: usize = 400;
const WIDEST: usize = 256;

/// Several times what a searcher and its stack take, so that most of the room goes to the table.
const BYTES_A_THREAD: u64 = 2 << 20;
const TABLE_GROWTH: usize = 4;
/// From this size on, what earlier questions added counts for an eighth towards growth. Little of it
/// is of use again, and a larger table is slower.
const LARGE_TABLE: usize = 16 << 20;
/// Symmetries are used if two of about so many positions near the root are images of each other.
const NEAR_THE_ROOT: usize = 300;

/// Why a game is better left to another method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Retreat {
    TooDeep,
    TooWide,
    LargeScores,
    /// The same positions keep being searched with different targets.
    Repetitive,
    Cycle,
}

impl Retreat {
    /// Worded to follow "since".
    pub fn reason(self) -> &'static str {
        match self {
            Self::TooDeep => "play is too long",
            Self::TooWide => "positions have too many moves",
            Self::LargeScores => "scores are too large",
            Self::Repetitive => "it kept returning to the same positions",
            Self::Cycle => "play can cycle, and it found no short win",
        }
    }
}

/// Why a search gave no answer.
pub(super) enum Unsettled {
    Failed(crate::game::Error),
    Retreat(Retreat),
    /// It has searched all the positions that it was allowed.
    OutOfNodes,
}

impl From<crate::game::Error> for Unsettled {
    fn from(error: crate::game::Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) type Attempt<T> = std::result::Result<T, Unsettled>;

pub(super) struct AlphaBeta<K> {
    shared: Shared<K>,
    searchers: Vec<Searcher<K>>,
    root: K,
    /// Flips with the turn, to tell the two players' move orders apart.
    side: usize,
    /// How many entries the table takes before it grows.
    grow_at: usize,
    /// How many had been added when the question was put.
    added_before: usize,
    /// Threads start only once a question has added so many.
    alone_until: usize,
    /// It may use more than one thread.
    pub may_share: bool,
    /// In its latest turn.
    pub work_a_node: Option<u64>,
}

impl<K: Key> AlphaBeta<K> {
    /// One that is made for an outcome serves for distances too.
    pub fn new(crew: &Crew<K>, goal: Goal, is_cycle_fatal: bool) -> Result<Self> {
        let table = Table::new(crew.tuning.first_table_bytes, &crew.budget)?;
        let shared = Shared::new(goal, Scale::new(goal, &crew.traits), is_cycle_fatal, table);
        let (grow_at, searchers) = (shared.table.comfortable_load(), vec![Searcher::new(crew)]);
        Ok(Self {
            shared,
            searchers,
            root: K::default(),
            side: 0,
            grow_at,
            added_before: 0,
            alone_until: 0,
            may_share: false,
            work_a_node: None,
        })
    }

    /// One whose every step is the same in each run, since it keeps to one thread and one table.
    pub fn repeatable(&self, crew: &Crew<K>) -> Result<Self> {
        let mut fresh = Self::new(crew, self.shared.goal, self.shared.is_cycle_fatal)?;
        fresh.grow_at = usize::MAX;
        Ok(fresh)
    }

    /// Sets the position that is asked about, whose key need not be reduced by symmetry.
    pub fn aim(&mut self, crew: &mut Crew<K>, root: K, is_reply: bool) -> Result<()> {
        (self.root, self.side) = (root, is_reply.into());
        let added = *self.shared.added.get_mut();
        if !is_reply {
            let earlier = added - std::mem::replace(&mut self.added_before, added);
            if self.shared.table.bytes() >= LARGE_TABLE {
                self.grow_at = self.grow_at.saturating_add(earlier / 8 * 7);
            }
        }
        self.alone_until = self.alone_until.max(added + crew.tuning.parallel_from);
        self.shared.reduces = meets_images(crew, root)?;
        if self.shared.scale.counts_moves {
            self.shared.threats.sample(crew.lead(), root)?;
        }
        Ok(())
    }

    pub fn nodes(&self) -> u64 {
        self.shared.nodes.load(Relaxed)
    }

    /// A bound on the root's value, on the same side of `target` as that is, where `target` itself
    /// counts as above. Every thread searches, until one has the answer or `nodes` more are searched.
    fn search(&mut self, crew: &mut Crew<K>, target: i32, nodes: u64) -> Attempt<i32> {
        self.shared.last_node = self.nodes().saturating_add(nodes);
        while self.nodes() < self.shared.last_node {
            let added = *self.shared.added.get_mut();
            if added >= self.grow_at {
                self.grow(crew)?;
            }
            let alone = added < self.alone_until || !self.may_share;
            let threads = if alone { 1 } else { self.affordable_threads(crew) };
            let will_share = self.may_share && added < self.alone_until;
            let wakes_at = if will_share { self.alone_until } else { usize::MAX };
            self.shared.pause_at = self.grow_at.min(wakes_at);
            *self.shared.stop.get_mut() = false;
            self.shared.expect_threads(threads);
            if self.searchers.len() < threads {
                self.searchers.resize(threads, self.searchers[0].clone());
            }
            let (shared, root, side) = (&self.shared, self.root, self.side);
            let searchers = &mut self.searchers[..threads];
            let results = crew.map_with(searchers, 0..threads, |worker, searcher, _| {
                let result = searcher.start(worker, shared, root, target, side);
                shared.stop.store(true, Relaxed);
                match result {
                    Ok(value) => Ok(Some(Ok(value))),
                    Err(Stop::Retreat(retreat)) => Ok(Some(Err(retreat))),
                    Err(Stop::Paused | Stop::Overtaken(..)) => Ok(None),
                    Err(Stop::Failed(error)) => Err(error),
                }
            })?;
            if results.contains(&Some(Err(Retreat::Cycle))) {
                return Err(Unsettled::Retreat(Retreat::Cycle));
            } else if let Some(result) = results.into_iter().flatten().min_by_key(Result::is_err) {
                return result.map_err(Unsettled::Retreat);
            }
        }
        Err(Unsettled::OutOfNodes)
    }

    fn affordable_threads(&self, crew: &Crew<K>) -> usize {
        let wanted = crew.budget.threads();
        if self.searchers.len() >= wanted {
            return wanted;
        }
        wanted.min(self.searchers.len() + (crew.budget.memory_left() / BYTES_A_THREAD) as usize)
    }

    /// Enlarges the table, or settles for its size, after which cheap entries are replaced.
    fn grow(&mut self, crew: &Crew<K>) -> Result<()> {
        let bytes = self.shared.table.bytes();
        let room = crew.tuning.most_table_bytes.min(crew.budget.memory_left() / 4 * 3);
        let wanted = ((bytes * TABLE_GROWTH) as u64).min(room) as usize;
        self.grow_at = usize::MAX;
        if wanted >= 2 * bytes {
            self.shared.table = self.shared.table.resized(wanted, &crew.budget)?;
            self.grow_at = self.shared.table.comfortable_load();
        }
        Ok(())
    }
}

/// Whether symmetries would save work below a position. Once a game has lost its symmetry, it seldom
/// meets a position's image, and reducing keys only takes time.
fn meets_images<K: Key>(crew: &mut Crew<K>, root: K) -> Result<bool> {
    if !crew.traits.reduces_apart {
        return Ok(false);
    }
    let (worker, mut children) = (crew.lead(), Children::default());
    let (mut near, mut seen, mut next) = (vec![root], HashSet::<K>::from([root]), 0);
    while next < near.len() && near.len() < NEAR_THE_ROOT {
        children.truncate(0);
        threats::forgiven(worker.expand_plain(near[next], WIDEST, &mut children))?;
        near.extend(children.keys.iter().filter(|&&child| seen.insert(child)));
        next += 1;
    }
    worker.reduce(None, &mut near)?;
    Ok(near.into_iter().collect::<HashSet<_>>().len() < seen.len()
        && crew.space.trusts_symmetries()?)
}
