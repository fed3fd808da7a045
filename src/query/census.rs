//! Counts over every position that can be reached.

use super::{Adviser, Question};
use crate::engine::{Referee, RuleReferee, Solved};
use crate::game::{Budget, Goal, Kind, Outcome, Result, Worth};
use crate::lang::Position;
use crate::table::Feed;

pub(crate) struct Census {
    pub positions: u64,
    pub ends: u64,
    /// Losses, draws and wins for the player to move; in a score game, by the sign of the score.
    outcomes: Option<[u64; 3]>,
    /// How many positions are at each distance, if distances were asked for.
    pub by_distance: Option<Vec<u64>>,
    /// A position at the greatest distance.
    pub longest_at: Option<Position>,
}

impl Census {
    pub fn count(&self, outcome: Outcome) -> Option<u64> {
        self.outcomes.map(|counts| counts[(outcome as i64 + 1) as usize])
    }

    pub fn longest(&self) -> Option<usize> {
        self.by_distance.as_ref()?.len().checked_sub(1)
    }
}

impl Adviser<RuleReferee> {
    /// Solves everything reachable from `start`, with the engine.
    pub fn solve_all(&mut self, start: &Position, question: Question) -> Result<Solved<Position>> {
        self.allow(question)?;
        self.engine.solve_all(start.components(), question.goals(self.referee.traits().kind))
    }

    pub fn census(&mut self, start: &Position, question: Question) -> Result<Census> {
        Census::of(&self.solve_all(start, question)?, start, &self.referee, question)
    }
}

impl Census {
    pub(super) fn of(
        solved: &Solved<Position>,
        start: &Position,
        referee: &RuleReferee,
        question: Question,
    ) -> Result<Self> {
        let (solution, kind) = (&solved.solutions[0], referee.traits().kind);
        let mut census = Census {
            positions: solution.positions(),
            ends: solution.ends(),
            outcomes: None,
            by_distance: None,
            longest_at: None,
        };
        if kind == Kind::Cost {
            return Ok(census);
        }
        let (mut outcomes, mut by_distance) = ([0; 3], Vec::new());
        for (worth, count) in solution.census() {
            let value =
                if solution.goal() == Goal::Grundy { worth.outcome_of_grundy() } else { worth }
                    .value;
            outcomes[(value.signum() + 1) as usize] += count;
            if let Some(distance) = worth.finite_distance().map(|distance| distance as usize) {
                by_distance.resize(by_distance.len().max(distance + 1), 0);
                by_distance[distance] += count;
            }
        }
        (census.outcomes, census.by_distance) =
            (Some(outcomes), question.distance.then_some(by_distance));
        census.longest_at = census
            .longest()
            .map(|longest| example(solved, start, longest, referee.budget()))
            .transpose()?
            .flatten();
        Ok(census)
    }
}

/// A position at this distance. It is the least, since keys may differ from run to run.
fn example(
    solved: &Solved<Position>,
    start: &Position,
    distance: usize,
    budget: &Budget,
) -> Result<Option<Position>> {
    let mut codec = solved.codec();
    let is_there =
        |worth: Worth| worth.finite_distance().is_some_and(|own| own as usize == distance);
    let mut least = None;
    for entry in Feed::of(&*solved.solutions[0], budget)?.unordered(budget) {
        let (key, worth) = entry?;
        if !is_there(worth) {
            continue;
        }
        least = codec.images(key)?.into_iter().map(|image| (image, key)).chain(least).min();
    }
    let Some((image, key)) = least else { return Ok(None) };
    let reached = if start.parts.is_some() { None } else { codec.reached_image(start, key)? };
    Ok(Some(reached.unwrap_or(image)))
}
