//! The null windows that are tried, one after another, to settle a question about the root.

use super::scale::{self, MATE};
use super::table::{Bounds, LARGEST};
use super::{AlphaBeta, Attempt, DEEPEST, Retreat, Unsettled, WIDEST};
use crate::game::{Children, Goal, Key, Result, Worth};
use crate::solve::crew::Crew;

/// The nodes that the first search to the end of the game gets, and how that grows.
const FIRST_ALLOWANCE: u64 = 1 << 12;
const GROWTH: u64 = 4;
/// The most moves by which a search for a distance goes beyond the last that was too short.
const LONGEST_STRIDE: i32 = 8;
/// A win is *quick* if a search with perfect order would find it within about so many leaves.
const QUICK_LEAVES: u64 = 1 << 16;
/// What all the moves of such a position get, to show that they win in some slower way.
const BRIEF_NODES: u64 = 1 << 21;

/// What is to be settled.
#[derive(Clone, Copy)]
pub(in crate::solve) struct Query {
    pub goal: Goal,
    /// Only which side of this [rank](Goal::rank) the value is on.
    pub bound: Option<i64>,
    /// Nodes, after which it gives up.
    pub allowance: u64,
    /// Play can cycle, so every search must have a horizon.
    pub is_cyclic: bool,
}

/// Bounds on the root's value, as they narrow.
struct Narrowing<'a, K: Key> {
    search: &'a mut AlphaBeta<K>,
    crew: &'a mut Crew<K>,
    bounds: Bounds,
    /// The count of nodes at which it gives up.
    last_node: u64,
}

impl<K: Key> AlphaBeta<K> {
    /// The root's worth or, given a bound, a worth on the same side of that.
    pub fn settle(&mut self, crew: &mut Crew<K>, query: Query) -> Attempt<Worth> {
        let (bounds, last_node) =
            (self.shared.scale.widest(), self.nodes().saturating_add(query.allowance));
        let mut narrowing = Narrowing { search: self, crew, bounds, last_node };
        match query.goal {
            Goal::Score => narrowing.score(query.bound).map(|score| Worth::plain(score.into())),
            _ => narrowing.result(query),
        }
    }

    /// Whether the root is won within a few moves. How many depends only on its number of moves.
    pub fn is_won_quickly(&mut self, crew: &mut Crew<K>) -> Attempt<bool> {
        let target = MATE - quick_horizon(crew, self.root)?.0;
        Ok(self.search(crew, target, u64::MAX)? >= target)
    }

    /// Whether the root is a win, or else a loss, as far as a brief search shows. It shows
    /// that for some child of any parent that [is won quickly](Self::is_won_quickly).
    pub fn shows_win(&mut self, crew: &mut Crew<K>, parent: K, is_win: bool) -> Result<bool> {
        let (moves, width) = quick_horizon(crew, parent)?;
        for (target, nodes) in [(MATE + 1 - moves, u64::MAX), (1, BRIEF_NODES / width)] {
            let target = if is_win { target } else { 1 - target };
            match self.search(crew, target, nodes) {
                Ok(value) if (value >= target) == is_win => return Ok(true),
                Err(Unsettled::Failed(error)) => return Err(error),
                _ => {}
            }
        }
        Ok(false)
    }
}

/// The moves within which a win is quick, and how many the position has to choose from.
fn quick_horizon<K: Key>(crew: &mut Crew<K>, key: K) -> Result<(i32, u64)> {
    let mut children = Children::default();
    crew.lead().expand_plain(key, WIDEST, &mut children)?;
    let width = children.len().max(4) as u64;
    Ok((2 * QUICK_LEAVES.ilog(width) as i32 - 1, width))
}

impl<K: Key> Narrowing<'_, K> {
    /// Narrows the bounds to one side of a target. False if so many nodes are not enough.
    fn split(&mut self, target: i32, nodes: u64) -> Attempt<bool> {
        if target <= self.bounds.lower || target > self.bounds.upper {
            return Ok(true);
        }
        let left = self.last_node.saturating_sub(self.search.nodes());
        match self.search.search(self.crew, target, nodes.min(left)) {
            Ok(value) if value >= target => self.bounds.lower = value,
            Ok(value) => self.bounds.upper = value,
            Err(Unsettled::OutOfNodes) if nodes < left => return Ok(false),
            Err(unsettled) => return Err(unsettled),
        }
        Ok(true)
    }

    /// Closes in from zero outwards, and then by halving.
    fn score(&mut self, bound: Option<i64>) -> Attempt<i32> {
        if let Some(bound) =
            bound.filter(|bound| (1 - i64::from(LARGEST)..=LARGEST.into()).contains(bound))
        {
            self.split(bound as i32, u64::MAX)?;
            return Ok(self.bounds.lower);
        }
        let mut stride = 0;
        while self.bounds.lower < self.bounds.upper {
            let Bounds { lower, upper } = self.bounds;
            let target = match (lower == -LARGEST, upper == LARGEST) {
                (true, true) => 1,
                (true, false) => upper - stride / 4,
                (false, true) => lower + 1 + stride / 4,
                (false, false) => (lower + upper).div_euclid(2) + 1,
            };
            self.split(target.clamp(lower + 1, upper), u64::MAX)?;
            stride = (2 * stride + 1).min(LARGEST);
        }
        Ok(self.bounds.lower)
    }

    fn result(&mut self, query: Query) -> Attempt<Worth> {
        let too_deep = || Unsettled::Retreat(Retreat::TooDeep);
        let target = match (query.goal, query.bound) {
            (Goal::Distance, Some(rank)) => Some(scale::of_rank(rank).ok_or_else(too_deep)?),
            (_, bound) => bound.filter(|it| (0..=1).contains(it)).map(|it| it as i32),
        };
        match target {
            Some(target) if self.search.shared.scale.horizon(target).is_some() => {
                self.split(target, u64::MAX)?;
            }
            Some(target) => self.decide(&[target], query.is_cyclic)?,
            None => self.decide(&[1, 0], query.is_cyclic)?,
        }
        if query.goal == Goal::Outcome || target.is_some() {
            // The lower bound is on the right side of every target that has been tried.
            let plain = Worth::plain(self.bounds.lower.signum().into());
            return Ok(scale::worth(self.bounds.lower)
                .filter(|_| query.goal == Goal::Distance)
                .unwrap_or(plain));
        }
        while self.bounds.lower < self.bounds.upper {
            let (Bounds { lower, upper }, is_win) = (self.bounds, self.bounds.lower > 0);
            let [fewest, most] =
                if is_win { [upper, lower] } else { [lower, upper] }.map(|it| MATE - it.abs());
            // A search costs far more with each move, so it is cheaper to err on the short side.
            let moves = fewest + ((most - fewest) / 2).min(LONGEST_STRIDE);
            if moves >= DEEPEST as i32 {
                return Err(too_deep());
            }
            self.split(if is_win { MATE - moves } else { moves + 1 - MATE }, u64::MAX)?;
        }
        scale::worth(self.bounds.lower).ok_or_else(too_deep)
    }

    /// Settles these targets, which have no horizon. A search to the end can dive past a win in
    /// three, so it takes turns with ones that deepen.
    fn decide(&mut self, targets: &[i32], is_cyclic: bool) -> Attempt<()> {
        let is_open =
            |bounds: Bounds, target: &i32| bounds.lower < *target && *target <= bounds.upper;
        let (mut allowance, mut moves) = (FIRST_ALLOWANCE, 1);
        loop {
            // Most wins that deepening finds, it finds early.
            let falling = (allowance / 2).min((allowance * FIRST_ALLOWANCE).isqrt() * 2);
            let share = if is_cyclic { u64::MAX } else { falling.max(allowance / 16) };
            let deepens_until = self.search.nodes().saturating_add(share);
            while targets.iter().any(|target| is_open(self.bounds, target)) {
                if moves >= DEEPEST as i32 {
                    if is_cyclic {
                        return Err(Unsettled::Retreat(Retreat::Cycle));
                    }
                    break;
                }
                let left = deepens_until.saturating_sub(self.search.nodes());
                if !(self.split(MATE - moves, left)? && self.split(moves + 2 - MATE, left)?) {
                    break;
                }
                moves += 2;
            }
            let mut is_settled = true;
            for &target in targets {
                is_settled = is_settled && self.split(target, allowance)?;
            }
            if is_settled {
                return Ok(());
            }
            allowance = allowance.saturating_mul(GROWTH).min(1 << 50);
        }
    }
}
