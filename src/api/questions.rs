//! The questions that both faces of the library ask.

use super::{Answer, Detail};
use crate::engine::Referee;
use crate::game::{Result, Value};
use crate::query::{Adviser, Question};

impl<R: Referee> Adviser<R> {
    pub(super) fn solve(&mut self, position: &R::Position) -> Result<Answer<R::Move>> {
        let reply = self.answer(position, Question::of_move())?;
        let value = Value::new(self.referee.traits().kind, reply.worth.value);
        Ok(Answer { value, best_move: reply.best_move, source: reply.source })
    }

    pub(super) fn value(&mut self, position: &R::Position) -> Result<Value> {
        let reply = self.answer(position, Question::default())?;
        Ok(Value::new(self.referee.traits().kind, reply.worth.value))
    }

    pub(super) fn distance(&mut self, position: &R::Position) -> Result<Option<u64>> {
        Ok(self.answer(position, Detail::DISTANCE.question())?.distance)
    }

    pub(super) fn grundy(&mut self, position: &R::Position) -> Result<u64> {
        Ok(self.answer(position, Detail::GRUNDY.question())?.grundy.map_or(0, i64::unsigned_abs))
    }
}
