//! Sieves and thresholds as methods: the outcomes of a whole box of positions at once.

use super::{LineValues, Offer, Question, Reply, SolvingMethod, Survey, Tools};
use crate::compile::Variant;
use crate::dense::{BoxMethod, Dense};
use crate::engine::{Answered, MoveGenerator, RuleMoves, Values, decline};
use crate::game::{Budget, Goal, Worth};
use crate::lang::{Move, Position};

/// Where a theory could answer a sweep instead, a box may have this many positions for each row.
const POSITIONS_A_ROW: u128 = 256;
const ONLY_OUTCOMES: &str = "it finds only outcomes";

struct Boxes {
    dense: Dense,
    losses: Vec<u32>,
}

pub(super) fn offer(variant: &Variant, budget: &Budget, method: BoxMethod) -> Offer<RuleMoves> {
    let dense = Dense::new(variant, budget, method).map_err(|reason| (name(method), reason))?;
    Ok(Box::new(Boxes { dense, losses: Vec::new() }))
}

fn name(method: BoxMethod) -> &'static str {
    match method {
        BoxMethod::Sieve => "The sieve",
        BoxMethod::Thresholds => "The threshold method",
    }
}

impl Values<RuleMoves> for Boxes {
    fn worth(&mut self, position: &Position, goal: Goal) -> Answered<Worth> {
        if goal != Goal::Outcome {
            return decline(ONLY_OUTCOMES);
        }
        match self.dense.is_won(position)? {
            Some(is_won) => Ok(Worth::plain(if is_won { 1 } else { -1 })),
            None => decline(self.dense.obstacle()),
        }
    }

    /// Under a sieve every move subtracts.
    fn play_ends(&mut self, generator: &mut RuleMoves, position: &Position) -> Answered<bool> {
        Ok(matches!(self.dense.method, BoxMethod::Sieve) || generator.proves_end(position)?)
    }
}

impl SolvingMethod<RuleMoves> for Boxes {
    fn name(&self) -> &'static str {
        name(self.dense.method)
    }

    fn answer(
        &mut self,
        tools: &mut Tools<RuleMoves>,
        position: &Position,
        question: Question,
    ) -> Answered<Reply<Move>> {
        tools.reply_from(self, position, question)
    }

    fn take_lines(&mut self, survey: &Survey) -> Answered<()> {
        let most = match survey.has_theory {
            true => survey.rows.saturating_mul(POSITIONS_A_ROW),
            false => u128::MAX,
        };
        if survey.question.distance || survey.question.grundy {
            decline(ONLY_OUTCOMES)
        } else if !self.dense.solve(survey.tops, survey.field, most)? {
            decline(self.dense.obstacle())
        } else if !self.dense.serves(survey.last, survey.field) {
            decline("the starts do not lie along its lines")
        } else {
            Ok(())
        }
    }

    fn line(&mut self, first: &Position, len: usize) -> Answered<LineValues<'_>> {
        self.losses.clear();
        match self.dense.losses(first, len, &mut self.losses) {
            Some(()) => Ok(LineValues::Losses(&self.losses)),
            None => decline("a start is outside its box"),
        }
    }

    fn explain(&self) -> Vec<String> {
        self.dense.explain()
    }
}
