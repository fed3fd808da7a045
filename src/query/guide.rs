//! What a person playing a game needs: moves to choose from, advice, and an opponent.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::adviser::reply;
use super::{Adviser, Best, QUICK_EFFORT, Question, Reply};
use crate::engine::{Referee, RuleReferee, StepOf, Values};
use crate::game::{Budget, Error, ErrorKind, Goal, Kind, Result, Signal, Worth};
use crate::lang::{Move, Position};
use crate::solve::Method;

/// The steps spent on distances, which make a game shorter but never change its result.
const DISTANCE_EFFORT: u64 = 4 * QUICK_EFFORT;
/// How many moves, and replies to each, a loser looks at when it has no distances.
const MOST_WEIGHED: usize = 64;
/// The effort of looking for a move that wins at once.
const AT_ONCE_EFFORT: u64 = 100_000;

/// A position's first moves. There may be 10^18, or a long way between two.
pub(crate) struct Listing {
    pub steps: Vec<StepOf<RuleReferee>>,
    /// Some may be left out.
    pub has_more: bool,
}

impl Listing {
    pub fn of(referee: &RuleReferee, position: &Position, most: usize) -> Result<Self> {
        let mut referee = referee.with_budget(referee.budget().with_effort(QUICK_EFFORT));
        let (mut steps, mut has_more) = (Vec::new(), false);
        let listed = referee.moves(position, &mut |step| {
            has_more = steps.len() == most;
            steps.extend((!has_more).then_some(step));
            if has_more { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        match listed {
            Err(error) if error.is(Signal::EffortSpent) => has_more = true,
            listed => _ = listed?,
        }
        Ok(Self { steps: referee.distinct(position, steps)?, has_more })
    }
}

impl Adviser<RuleReferee> {
    /// The first move that ends the game with a win for its maker, as far as a quick look goes.
    pub fn win_at_once(&self, position: &Position) -> Result<Option<Move>> {
        let budget = self.referee.budget().with_effort(AT_ONCE_EFFORT);
        let [mut lister, mut referee] = [(); 2].map(|()| self.referee.with_budget(budget.clone()));
        let mut found = Ok(None);
        let listed = lister.moves(position, &mut |step| {
            let wins = budget.spend(referee.cells(&step.child) as u64).and_then(|()| {
                let Some(end) = referee.ending(&step.child)? else { return Ok(false) };
                Ok(Goal::Outcome.through(step.edge, Worth::plain(end))?.value > 0)
            });
            found = wins.map(|wins| wins.then_some(step.label));
            if let Ok(None) = found { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        match listed.and(found) {
            // The answer does not rest on these moves, so an error among them does not spoil it.
            Err(error) if error.kind() != ErrorKind::Timeout => Ok(None),
            found => found,
        }
    }

    /// An adviser of the same game under another budget, with just the engine.
    pub fn hurried(&self, budget: Budget) -> Self {
        Self::new(self.referee.with_budget(budget.clone()), Method::Auto, budget, Arc::new(drop))
    }

    /// The value and a best move; where distances come cheap, one that keeps the distance too.
    pub fn advise(&mut self, position: &Position) -> Result<Reply<Move>> {
        let question = Question { best: Best::Required, ..Question::default() };
        let plain = self.answer(position, question)?;
        if self.referee.traits().kind != Kind::Outcome || plain.worth.value == 0 {
            return Ok(plain);
        }
        let question = Question { distance: true, ..question };
        if Values::<RuleReferee>::cyclic(&self.engine) {
            return self.answer(position, question);
        }
        let budget = self.referee.budget().with_effort(DISTANCE_EFFORT);
        let mut referee = self.referee.with_budget(budget);
        let mut engine = referee.engine(Method::Auto);
        match reply(&mut referee, &mut engine, position, question) {
            Err(error) if matches!(error.kind(), ErrorKind::Limit | ErrorKind::Memory) => Ok(plain),
            answered => answered,
        }
    }

    /// The move that `advice` gives, or failing that one that does not lose at once.
    pub fn follow(
        &mut self,
        position: &Position,
        advice: &Reply<Move>,
    ) -> Result<StepOf<RuleReferee>> {
        let referee = &mut self.referee;
        let mut chosen = None;
        if let Some(best) = &advice.best_move {
            chosen = referee.play(position, best)?.pop();
        } else {
            for step in Listing::of(referee, position, MOST_WEIGHED)?.steps {
                if !loses_at_once(referee, &step)? {
                    return Ok(step);
                }
            }
            referee.moves(position, &mut |step| {
                chosen = Some(step);
                ControlFlow::Break(())
            })?;
        }
        chosen.ok_or_else(|| Error::new(ErrorKind::Input, "the game is over"))
    }
}

/// Whether a move ends the game in a loss, or lets the opponent end it in a win.
fn loses_at_once(referee: &mut RuleReferee, step: &StepOf<RuleReferee>) -> Result<bool> {
    let result = |referee: &mut RuleReferee, step: &StepOf<RuleReferee>| {
        let ending = referee.ending(&step.child)?;
        Ok::<_, Error>(ending.map(|value| if step.edge.again { value } else { -value }))
    };
    if let Some(value) = result(referee, step)? {
        return Ok(value < 0);
    }
    for answer in Listing::of(referee, &step.child, MOST_WEIGHED)?.steps {
        if !step.edge.again && result(referee, &answer)? > Some(0) {
            return Ok(true);
        }
    }
    Ok(false)
}
