//! Counts over every position that can be reached.

use serde::Serialize;

use crate::engine::{MoveGenerator, RuleMoves, Solved};
use crate::game::{Budget, Goal, Kind, Result, Worth};
use crate::lang::Position;
use crate::plan::Question;
use crate::table::Feed;

/// Counts over every position that can be reached. Where play splits, they count components.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Census {
    /// How many there are.
    pub positions: u64,
    /// How many the player to move wins, or in a score game is ahead in. A cost game has no count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wins: Option<u64>,
    /// The same for draws.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draws: Option<u64>,
    /// The same for losses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub losses: Option<u64>,
    /// How many are finished.
    pub ends: u64,
    /// If distances were asked for.
    #[serde(flatten)]
    pub distances: Option<Distances>,
    /// Symmetric positions count as one.
    #[serde(skip)]
    pub is_up_to_symmetry: bool,
}

/// How far positions are from the end.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Distances {
    /// The greatest distance, unless all are draws.
    pub longest: Option<usize>,
    /// A position that has it.
    pub longest_at: Option<super::Position>,
    /// How many positions are at each distance.
    pub by_distance: Vec<u64>,
}

impl Census {
    pub(super) fn of(
        solved: &Solved<Position>,
        starts: &[Position],
        generator: &RuleMoves,
        question: Question,
    ) -> Result<Self> {
        let solution = &solved.solutions[0];
        let mut census = Census {
            positions: solution.positions(),
            ends: solution.ends(),
            is_up_to_symmetry: generator.variant.symmetric,
            ..Self::default()
        };
        if generator.traits().kind == Kind::Cost {
            return Ok(census);
        }
        let (mut outcomes, mut by_distance) = ([0; 3], Vec::new());
        for (worth, count) in solution.census() {
            let is_grundy = solution.goal() == Goal::Grundy;
            let outcome = if is_grundy { worth.outcome_of_grundy() } else { worth };
            outcomes[(outcome.value.signum() + 1) as usize] += count;
            if let Some(distance) = worth.finite_distance().map(|distance| distance as usize) {
                by_distance.resize(by_distance.len().max(distance + 1), 0);
                by_distance[distance] += count;
            }
        }
        [census.losses, census.draws, census.wins] = outcomes.map(Some);
        if question.distance {
            let longest = by_distance.len().checked_sub(1);
            let found = longest.map(|it| example(solved, starts, it, generator.budget()));
            let found = found.transpose()?.flatten();
            let longest_at = found.map(|at| super::Position::new(&generator.variant.setup, at));
            census.distances = Some(Distances { longest, longest_at, by_distance });
        }
        Ok(census)
    }
}

/// A position at this distance. It is the least, since keys may differ from run to run.
fn example(
    solved: &Solved<Position>,
    starts: &[Position],
    distance: usize,
    budget: &Budget,
) -> Result<Option<Position>> {
    let mut codec = solved.codec();
    let is_there =
        |worth: Worth| worth.finite_distance().is_some_and(|own| own as usize == distance);
    let (solution, mut least) = (&*solved.solutions[0], None);
    let mut consider = |key| {
        budget.poll()?;
        least = codec.images(key)?.into_iter().map(|image| (image, key)).chain(least.take()).min();
        Ok(())
    };
    match solution.at_distance(distance as u32) {
        Some(keys) => keys.into_iter().try_for_each(consider)?,
        None => Feed::of(solution, budget)?.unordered(budget).try_for_each(|entry| {
            entry.and_then(|(key, worth)| if is_there(worth) { consider(key) } else { Ok(()) })
        })?,
    }
    let Some((image, key)) = least else { return Ok(None) };
    let reached =
        if starts[0].parts.is_some() { None } else { codec.reached_image(starts, key)? };
    Ok(Some(reached.unwrap_or(image)))
}
