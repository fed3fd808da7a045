//! The terms on which each of the methods on keys will work.

use super::Solver;
use crate::game::{Answered, Goal, Key, Result, decline};
use crate::schedule::{Bid, FULL_SHARE, Feature, Method, Task};

/// A sweep needs most positions anyway, so one memo for all its starts is kept so much longer.
const PATIENCE_IN_SWEEPS: u64 = 64;
/// In a cyclic game, the shares of the methods that look near the start: from so much work on the
/// game, one in so many. What they can find they usually find early, and no proof shows when they
/// cannot.
const DEEPENING_SHARES: [(u64, u64); 3] = [(0, 1), (1 << 21, 2), (1 << 28, 8)];
const FRONTIER_SHARES: [(u64, u64); 3] = [(0, 2), (1 << 21, 8), (1 << 24, 16)];
const READS_RULES: &str = "it needs a rule file, and a position that is no sum";

impl<K: Key> Solver<K> {
    pub fn bid(&mut self, method: Method, task: &Task<K>) -> Answered<Bid> {
        if method.reads_rules() {
            return decline(READS_RULES);
        }
        self.look_for_cycles(task)?;
        // Grundy values exist only out of the reach of cycles, where they do not matter.
        let is_cyclic = self.findings.is_cyclic && task.goal != Goal::Grundy;
        method.accept(task.features(&self.crew.traits).with_if(is_cyclic, Feature::Cycles))?;
        match method {
            Method::Parts if self.crew.traits.has_parts => Ok(FULL_SHARE),
            Method::Parts => decline("no move splits a position"),
            Method::Memo if self.has_alpha_beta_taken_over(task) => {
                Ok(Bid::Standby("alpha-beta search took over"))
            }
            Method::Memo => Ok(FULL_SHARE),
            Method::AlphaBeta if is_cyclic && task.goal == Goal::Score => decline("play can cycle"),
            Method::AlphaBeta if is_cyclic => self
                .findings
                .deepening_obstacle
                .map_or(Ok(self.nearby_share(DEEPENING_SHARES)), decline),
            Method::AlphaBeta if self.has_alpha_beta_taken_over(task) => Ok(FULL_SHARE),
            Method::AlphaBeta => {
                self.findings.search_obstacle.map_or(Ok(Bid::Standby(MEMO_SUFFICES)), decline)
            }
            Method::Frontier if is_cyclic => Ok(self.nearby_share(FRONTIER_SHARES)),
            // Most long lines end.
            Method::Frontier if self.findings.has_long_lines => {
                Ok(self.nearby_share(FRONTIER_SHARES.map(|(from, one_in)| (from, one_in.max(8)))))
            }
            Method::Frontier => {
                Ok(Bid::Standby("play has not been seen to cycle, or go on and on"))
            }
            Method::AStar if self.crew.traits.puzzle && self.crew.traits.has_estimates => {
                Ok(Bid::Later { after: 0, work: 8, one_in: 1 })
            }
            Method::AStar => decline("it needs a puzzle, and an assumed bound on what is left"),
            Method::Stages => self.stages_bid(task, is_cyclic),
            Method::Indexed => self.index_bid(task),
            Method::Retrograde => Ok(self.retrograde_bid(task, is_cyclic)),
            _ => decline(READS_RULES),
        }
    }

    /// A search that prunes could pass a cycle by. Any other meets it.
    fn look_for_cycles(&mut self, task: &Task<K>) -> Result<()> {
        let may_prune = matches!(task.goal, Goal::Outcome | Goal::Distance | Goal::Score);
        if may_prune
            && !(task.wants_all() || self.crew.traits.has_parts || self.findings.is_cyclic)
            && self.choice != Method::Retrograde
            && let Some(cycle) = self.probe.find_cycle(self.crew.lead(), task.starts[0])?
        {
            self.meet_cycle(task.goal, &cycle)?;
        }
        Ok(())
    }

    /// The expansions that memoized search may still make before the game counts as large.
    pub(super) fn patience_left(&self, task: &Task<K>) -> u64 {
        let factor = if self.findings.has_sweeps { PATIENCE_IN_SWEEPS } else { 1 };
        let expansions = self.knowledge.expansions(task.starts[0], task.goal);
        (factor * self.crew.tuning.patience).saturating_sub(expansions)
    }

    fn has_alpha_beta_taken_over(&self, task: &Task<K>) -> bool {
        matches!(task.goal, Goal::Outcome | Goal::Distance | Goal::Score)
            && self.findings.search_obstacle.is_none()
            && (self.alpha_beta.is_some() || self.patience_left(task) == 0)
    }

    fn nearby_share(&self, shares: [(u64, u64); 3]) -> Bid {
        // A game whose numbers grow fast looks small, since they soon overflow.
        let has_large_numbers = self.crew.traits.key_bits.is_none_or(|bits| bits > 32);
        if self.probe.has_seen_all() && !(has_large_numbers && self.probe.has_met_faults()) {
            return Bid::Standby("the game is small enough to list");
        }
        let latest = shares.into_iter().rfind(|&(from, _)| from <= self.findings.work);
        Bid::Share { one_in: latest.map_or(1, |(_, one_in)| one_in) }
    }

    fn stages_bid(&self, task: &Task<K>, is_cyclic: bool) -> Answered<Bid> {
        if task.wants_all() {
            return Ok(Bid::Price(0));
        }
        self.findings.stages_obstacle.map_or(Ok(()), decline)?;
        if self.crew.site.ranks() > 1 {
            decline("the other hosts have done their part")
        } else if is_cyclic {
            Ok(Bid::Standby("play can cycle"))
        } else if matches!(task.goal, Goal::Outcome | Goal::Score)
            || self.has_alpha_beta_taken_over(task)
        {
            Ok(Bid::Standby("a search can prune"))
        } else if self.patience_left(task) > 0 {
            Ok(Bid::Standby(MEMO_SUFFICES))
        } else {
            // Nearly every position is needed, and stages do that on all cores in less memory.
            Ok(Bid::Price(0))
        }
    }

    fn index_bid(&self, task: &Task<K>) -> Answered<Bid> {
        let Some(bits @ ..=32) = self.crew.traits.key_bits else {
            return decline("a position takes over 32 bits");
        };
        if bits < self.crew.tuning.indexed_from_bits {
            return Ok(Bid::Standby("the game is small"));
        } else if task.wants_all() {
            return Ok(Bid::Price(0));
        }
        self.findings.index_obstacle.map_or(Ok(()), decline)?;
        Ok(match self.findings.is_cyclic {
            true => Bid::Price((1 << bits) / 32),
            false => Bid::Standby(NO_CYCLE),
        })
    }

    fn retrograde_bid(&self, task: &Task<K>, is_cyclic: bool) -> Bid {
        match &self.findings.fault {
            _ if task.wants_all() => FULL_SHARE,
            Some((start, _, until)) if *start == task.starts[0] && self.findings.work < *until => {
                Bid::Standby("it met an error in the rules, on which the value may not depend")
            }
            _ if is_cyclic => FULL_SHARE,
            _ => Bid::Standby(NO_CYCLE),
        }
    }
}

const MEMO_SUFFICES: &str = "memoized search had not run for long";
const NO_CYCLE: &str = "play has not been seen to cycle";
