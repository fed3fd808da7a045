//! A saved table as a source of answers.

use std::sync::Arc;

use super::{Question, Reply, Source, reply};
use crate::engine::{Answered, MoveGenerator, Values, add_up, decline};
use crate::game::{Assumed, Budget, Goal, Result, Worth};
use crate::table::{self, Reader, Speller, Table};

/// The memory for decoded blocks, at most.
const MOST_KEPT: u64 = 256 << 20;

/// The values in a table.
pub(crate) struct Lookup<P> {
    pub reader: Reader,
    speller: Box<dyn Speller<P>>,
    key: Vec<u64>,
    /// What its entries rest on.
    pub assumed: Assumed,
}

impl<P> Lookup<P> {
    pub fn new(table: Arc<Table>, speller: impl Speller<P> + 'static, budget: &Budget) -> Self {
        Self {
            key: vec![0; table.header.words],
            reader: Reader::new(table, MOST_KEPT.min(budget.memory_left() / 4)),
            speller: Box::new(speller),
            assumed: Assumed::default(),
        }
    }

    pub fn entry(&mut self, position: &P) -> Result<Option<table::Entry>> {
        if !self.speller.spell(position, &mut self.key)? {
            return Ok(None);
        }
        Ok(self.reader.find(&self.key)?.map(|(_, entry)| entry))
    }

    pub fn answers(&self, goals: &[Goal]) -> bool {
        goals.iter().all(|&goal| self.reader.table.header.holds.answers(goal))
    }

    pub(super) fn answer<R: MoveGenerator<Position = P>>(
        &mut self,
        generator: &mut R,
        position: &P,
        question: Question,
    ) -> Answered<Reply<R::Move>> {
        let question = question.with_unasked(generator.traits());
        let reply = reply(generator, self, position, question)?;
        Ok(Reply { source: Source::Table, assumed: self.assumed.clone(), ..reply })
    }
}

impl<R: MoveGenerator> Values<R> for Lookup<R::Position> {
    fn worth(&mut self, position: &R::Position, goal: Goal) -> Answered<Worth> {
        match R::components(position) {
            Some(components) if matches!(goal, Goal::Outcome | Goal::Grundy) => {
                add_up::<R>(self, components, goal)
            }
            None if self.answers(&[goal]) => match self.entry(position)? {
                Some(entry) => Ok(entry.worth(goal)),
                None => decline("it does not hold the position"),
            },
            _ => decline("it does not hold such values"),
        }
    }

    fn cyclic(&self) -> bool {
        self.reader.table.header.cyclic
    }

    fn play_ends(&mut self, _: &mut R, _: &R::Position) -> Answered<bool> {
        Ok(!self.reader.table.header.cyclic)
    }
}
