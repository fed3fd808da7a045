//! Choosing a move for play, where a quick look is worth more than a complete one.

use std::ops::ControlFlow;

use super::{Best, Planner, QUICK_EFFORT, Question, Reply, reply};
use crate::engine::{MoveGenerator, RuleMoves, StepOf, Unanswered, Values};
use crate::game::{Error, ErrorKind, Goal, Kind, Pace, Result, Worth};
use crate::lang::{Move, Position};
use crate::schedule::Method;

/// The steps spent on distances, which make a game shorter but never change its result.
const DISTANCE_EFFORT: u64 = 4 * QUICK_EFFORT;
/// How many moves, and replies to each, a loser looks at when it has no distances.
const MOST_WEIGHED: usize = 64;
/// The effort of looking for a move that wins at once.
const AT_ONCE_EFFORT: u64 = 100_000;

/// A position's first moves. There may be 10^18, or a long way between two.
pub(crate) struct Listing {
    pub steps: Vec<StepOf<RuleMoves>>,
    /// Some may be left out.
    pub has_more: bool,
}

impl Listing {
    pub fn of(generator: &RuleMoves, position: &Position, most: usize) -> Result<Self> {
        let mut generator = generator.with_budget(generator.budget().with_effort(QUICK_EFFORT));
        let (mut steps, mut has_more) = (Vec::new(), false);
        let mut moves = 0;
        let listed = generator.moves(position, &mut |step| {
            moves += usize::from(step.starts_move());
            has_more = moves > most;
            steps.extend((!has_more).then_some(step));
            if has_more { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        match listed {
            Err(_) if !generator.budget().has_effort() => has_more = true,
            listed => _ = listed?,
        }
        Ok(Self { steps: generator.distinct(position, steps)?, has_more })
    }
}

/// The first move that ends the game with a win for its maker, as far as a quick look goes.
pub(crate) fn win_at_once(generator: &RuleMoves, position: &Position) -> Result<Option<Move>> {
    let budget = generator.budget().with_effort(AT_ONCE_EFFORT);
    let [mut lister, mut generator] = [(); 2].map(|()| generator.with_budget(budget.clone()));
    let mut wins = |step: &StepOf<RuleMoves>| -> Result<bool> {
        budget.spend(generator.cells(&step.child) as u64)?;
        let Some(end) = generator.ending(&step.child)? else { return Ok(false) };
        Ok(Goal::Outcome.through(step.edge, Worth::plain(end))?.value > 0)
    };
    let mut found = Ok(None);
    let listed = lister.moves(position, &mut |step| {
        found = wins(&step).map(|wins| wins.then_some(step.label));
        if let Ok(None) = found { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    match listed.and(found) {
        // The answer does not rest on these moves, so an error among them does not spoil it.
        Err(error) if !error.is_interruption() => Ok(None),
        found => found,
    }
}

/// The results of a best move, or failing that of one that does not lose at once; and the position's value.
pub(crate) fn advise(
    planner: &mut Planner<RuleMoves>,
    position: &Position,
) -> Result<(Vec<StepOf<RuleMoves>>, Reply<Move>)> {
    let reply = with_cheap_distance(planner, position)?;
    let generator = planner.generator_mut();
    let results = match &reply.best_move {
        Some(best) => generator.play(position, best)?,
        None => Vec::from_iter(hold_out(generator, position)?),
    };
    if results.is_empty() {
        Err(Error::new(ErrorKind::Input, "the game is over"))
    } else {
        Ok((results, reply))
    }
}

/// The value and a best move; where distances come cheap, one that keeps the distance too.
fn with_cheap_distance(planner: &mut Planner<RuleMoves>, at: &Position) -> Result<Reply<Move>> {
    let question = Question { best: Best::Required, ..Question::default() };
    let plain = planner.answer(at, question)?;
    if planner.generator().traits().kind != Kind::Outcome || plain.worth.value == 0 {
        return Ok(plain);
    }
    let question = Question { distance: true, ..question };
    if Values::<RuleMoves>::cyclic(planner.engine()) {
        return planner.answer(at, question);
    }
    let budget = planner.generator().budget().with_effort(DISTANCE_EFFORT);
    let mut generator = planner.generator().with_budget(budget);
    let mut engine = generator.engine(Method::Auto, Pace::Quick);
    match reply(&mut generator, &mut engine, at, question).map_err(Unanswered::into_error) {
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::Limit | ErrorKind::Memory | ErrorKind::Unsupported
            ) =>
        {
            Ok(plain)
        }
        answered => answered,
    }
}

fn hold_out(generator: &mut RuleMoves, position: &Position) -> Result<Option<StepOf<RuleMoves>>> {
    for step in Listing::of(generator, position, MOST_WEIGHED)?.steps {
        if !loses_at_once(generator, &step)? {
            return Ok(Some(step));
        }
    }
    let mut first = None;
    generator.moves(position, &mut |step| {
        first = Some(step);
        ControlFlow::Break(())
    })?;
    Ok(first)
}

/// Whether a move ends the game in a loss, or lets the opponent end it in a win.
fn loses_at_once(generator: &mut RuleMoves, step: &StepOf<RuleMoves>) -> Result<bool> {
    let result = |generator: &mut RuleMoves, step: &StepOf<RuleMoves>| {
        let ending = generator.ending(&step.child)?;
        Ok::<_, Error>(ending.map(|value| if step.edge.again { value } else { -value }))
    };
    if let Some(value) = result(generator, step)? {
        return Ok(value < 0);
    }
    for answer in Listing::of(generator, &step.child, MOST_WEIGHED)?.steps {
        if !step.edge.again && result(generator, &answer)? > Some(0) {
            return Ok(true);
        }
    }
    Ok(false)
}
