//! What the planner needs of a method.

use super::{PeriodSearch, Question, Reply, reply};
use crate::engine::{
    Answered, Engine, MoveGenerator, Unanswered, Values, decline, unless_declined,
};
use crate::game::{Goal, Result, Worth};
use crate::lang::Given;

/// What every method may use.
pub(crate) struct Tools<R: MoveGenerator> {
    pub generator: R,
    /// The general solver, which declines nothing.
    pub engine: Engine<R::Position>,
}

/// A way to answer some questions about one game. Only `name` and `answer` are needed; the rest
/// make sweeps and periods faster.
pub(crate) trait SolvingMethod<R: MoveGenerator>: Send {
    /// The subject of a sentence.
    fn name(&self) -> &'static str;

    /// The position is never a sum.
    fn answer(
        &mut self,
        tools: &mut Tools<R>,
        position: &R::Position,
        question: Question,
    ) -> Answered<Reply<R::Move>>;

    /// Removes the starts that it expects to answer, so that the general solver does not prepare
    /// for them. By default that is all of them, if it answers the last.
    fn take_starts(
        &mut self,
        tools: &mut Tools<R>,
        starts: &mut Vec<R::Position>,
        question: Question,
    ) -> Result<()> {
        let Some(last) = starts.last() else { return Ok(()) };
        if unless_declined(self.answer(tools, last, question))?.is_some() {
            starts.clear();
        }
        Ok(())
    }

    /// Gets ready to answer a sweep a [`line`](Self::line) at a time.
    fn take_lines(&mut self, _survey: &Survey) -> Answered<()> {
        decline("whole lines of starts are not answered")
    }

    /// The values of `len` starts from `first`, in which the survey's field counts up.
    fn line(&mut self, _first: &R::Position, _len: usize) -> Answered<LineValues<'_>> {
        decline("whole lines of starts are not answered")
    }

    /// How many starts of a line are lost, if that takes no look at each.
    fn count_losses(&mut self, _first: &R::Position, _len: usize) -> Answered<usize> {
        decline("it must look at each start")
    }

    /// The period of a one-heap game's Grundy values, from heaps up to `last`.
    fn period(&mut self, _last: usize) -> Answered<PeriodSearch> {
        decline("it finds no periods")
    }

    /// What it has done, in sentences for `--explain`.
    fn explain(&self) -> Vec<String> {
        Vec::new()
    }
}

/// The extent of a sweep whose innermost setting is a field.
pub(crate) struct Survey<'a> {
    pub field: usize,
    /// The greatest value of each field.
    pub tops: &'a [usize],
    pub rows: u128,
    /// The settings of the last row.
    pub last: &'a Given,
    /// It asks for values alone, and no moves.
    pub question: Question,
    /// A theory could answer instead, so much work outside the sweep is not worth it.
    pub has_theory: bool,
}

pub(crate) enum LineValues<'a> {
    /// The offset of each start that is lost. The rest are won.
    Losses(&'a [u32]),
    Grundy(&'a [u16]),
}

impl<R: MoveGenerator> Tools<R> {
    /// Answers from `values` if they hold the position. The general solver makes up for any
    /// position after it that they lack.
    pub fn reply_from(
        &mut self,
        values: &mut dyn Values<R>,
        position: &R::Position,
        question: Question,
    ) -> Answered<Reply<R::Move>> {
        let question = question.with_unasked(self.generator.traits());
        for &goal in question.goals(self.generator.traits().kind) {
            values.worth(position, goal)?;
        }
        if self.needs_distance(values, position, question)? {
            values.worth(position, Goal::Distance)?;
        }
        let mut backed = Backed { values, engine: &mut self.engine };
        reply(&mut self.generator, &mut backed, position, question)
    }

    /// Whether a best move is wanted in a won game that is not shown to end.
    pub fn needs_distance(
        &mut self,
        values: &mut dyn Values<R>,
        position: &R::Position,
        question: Question,
    ) -> Answered<bool> {
        let is_outcome = question.goals(self.generator.traits().kind) == [Goal::Outcome];
        Ok(is_outcome
            && question.wants_moves()
            && values.worth(position, Goal::Outcome)?.value > 0
            && !values.play_ends(&mut self.generator, position)?)
    }

    pub fn reply_by_engine(
        &mut self,
        position: &R::Position,
        question: Question,
    ) -> Result<Reply<R::Move>> {
        let question = question.with_unasked(self.generator.traits());
        reply(&mut self.generator, &mut self.engine, position, question)
            .map_err(Unanswered::into_error)
    }
}

struct Backed<'a, R: MoveGenerator> {
    values: &'a mut dyn Values<R>,
    engine: &'a mut dyn Values<R>,
}

impl<R: MoveGenerator> Values<R> for Backed<'_, R> {
    fn worth(&mut self, position: &R::Position, goal: Goal) -> Answered<Worth> {
        match self.values.worth(position, goal) {
            Err(Unanswered::Declined(_)) => self.engine.worth(position, goal),
            answered => answered,
        }
    }

    fn play_ends(&mut self, generator: &mut R, position: &R::Position) -> Answered<bool> {
        Ok(self.values.play_ends(generator, position)?
            || self.engine.play_ends(generator, position)?)
    }

    fn reach(&self) -> Option<usize> {
        self.values.reach()
    }
}
