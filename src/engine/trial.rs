//! The general solver's trial, before a dense table is filled in its place.
//!
//! Nothing short of solving tells how much of a box can be reached, or how well a search will prune.
//! So the general solver gets a small share of the time that the table would take.

use std::time::{Duration, Instant};

use super::{Engine, MoveGenerator, RuleMoves, Solved};
use crate::dense::{Reachable, Tables};
use crate::game::{Answered, ErrorKind, Goal, Pace, Result, Unanswered, decline};
use crate::lang::Position;
use crate::solve::Method;

/// A game that is solved sooner is not even surveyed.
const FIRST_TRIAL: Duration = Duration::from_millis(3);
/// With fewer moves in a position, the general solver lists a whole game as fast.
const MANY_MOVES: f64 = 32.0;

/// The time that the general solver has had, over however many questions, and that it may have.
pub(crate) struct Trial {
    spent: Duration,
    allowed: Duration,
}

impl Default for Trial {
    fn default() -> Self {
        Self { spent: Duration::ZERO, allowed: FIRST_TRIAL }
    }
}

impl Trial {
    pub fn has_begun(&self) -> bool {
        !self.spent.is_zero()
    }

    pub fn is_extended(&self) -> bool {
        self.allowed > FIRST_TRIAL
    }

    /// Allows so much in all. Says whether that is worth another try.
    pub fn extend_to(&mut self, time: Duration) -> bool {
        let is_longer = time > self.spent + FIRST_TRIAL;
        self.allowed = if is_longer { time } else { self.allowed };
        is_longer
    }

    /// `None` if the time or the memory runs out.
    pub fn run<T>(
        &mut self,
        generator: &mut RuleMoves,
        engine: &mut Engine<Position>,
        work: &mut dyn FnMut(&mut RuleMoves, &mut Engine<Position>) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(left) = self.allowed.checked_sub(self.spent) else { return Ok(None) };
        let (began, allowed, budget) =
            (Instant::now(), left.max(FIRST_TRIAL), generator.budget().clone());
        let result = budget.on_trial(allowed, || work(generator, engine));
        self.spent += began.elapsed();
        match result {
            Err(error) if matches!(error.kind(), ErrorKind::Timeout | ErrorKind::Memory) => {
                engine.restart(generator.engine(Method::Auto, Pace::Full));
                budget.poll().map(|()| None)
            }
            result => result.map(Some),
        }
    }
}

/// Solves every position by a dense table, unless the general solver passes its trial.
pub(super) fn solve_all(
    generator: &mut RuleMoves,
    engine: &mut Engine<Position>,
    starts: &[Position],
    goals: &[Goal],
) -> Answered<Solved<Position>> {
    let traits = generator.traits();
    // A saved table of costs holds distances too, and a symmetry is tested only where it is used.
    let are_cells_enough = match goals {
        [Goal::Grundy] => !traits.misere,
        _ => !traits.has_parts && !goals.contains(&Goal::Cost),
    };
    if !are_cells_enough || generator.variant.symmetric || engine.is_committed || starts.is_empty()
    {
        return decline("its cells do not hold all that is needed");
    }
    let (mut tables, mut trial) =
        (Tables::new(&generator.variant, generator.budget()), Trial::default());
    starts.iter().try_for_each(|start| tables.accept(start))?;
    let by_engine =
        &mut |_: &mut RuleMoves, engine: &mut Engine<_>| engine.solve_all(starts, goals);
    if let Some(solved) = trial.run(generator, engine, by_engine)? {
        return Ok(solved);
    }
    let estimate = tables.survey(starts, Goal::Score)?;
    if estimate.moves < MANY_MOVES {
        return decline("positions have few moves");
    } else if trial.extend_to(estimate.time / 4)
        && let Some(solved) = trial.run(generator, engine, by_engine)?
    {
        return Ok(solved);
    }
    goals.iter().try_for_each(|&goal| tables.fill(goal, true))?;
    if !tables.share_a_grid() {
        return decline("its tables differ");
    }
    let Reachable { cells, ends } = tables.reachable()?;
    let entry = |number: usize, goal| tables.cell(cells[number], goal);
    let solved = engine.adopt(starts, goals, (cells.len(), ends), &entry, generator.budget());
    engine.adopted_from = tables.explain();
    solved.map_err(Unanswered::Failed)
}
