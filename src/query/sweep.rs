//! Answers for every start of a sweep.

use super::session::MOST_GAMES;
use super::{Question, Reply, Session, Settings};
use crate::game::{Result, Signal};
use crate::lang::{Move, Position, Value};

/// Starts are solved together in batches, which double up to this size so that rows come early.
const LARGEST_BATCH: usize = 1 << 14;

pub(crate) struct Row<'a> {
    /// The value of each setting, swept or not.
    pub values: &'a [Value],
    pub reply: Reply<Move>,
}

/// Starts that wait for their answers.
#[derive(Default)]
struct Batch {
    games: Vec<usize>,
    starts: Vec<Position>,
    values: Vec<Value>,
}

impl Session {
    /// Hands over a row for each start that no `require` refuses.
    pub fn sweep(
        &mut self,
        settings: &Settings,
        question: Question,
        each: &mut dyn FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        let (program, budget) = (self.program.clone(), self.budget.clone());
        let (mut batch, mut size) = (Batch::default(), 64);
        settings.for_each(&program, &budget, &mut |given, values| {
            let (game, start) = match self.start(given) {
                Err(error) if error.is(Signal::Refused) => return Ok(()),
                started => started?,
            };
            // Games that are not coming back should not be held for long.
            let is_new_game = batch.games.last().is_some_and(|&last| game > last);
            batch.games.push(game);
            batch.starts.push(start);
            batch.values.extend_from_slice(values);
            if batch.games.len() >= size || is_new_game || self.game_count() >= MOST_GAMES {
                self.answer_batch(&mut batch, question, each)?;
                size = (2 * size).min(LARGEST_BATCH);
            }
            Ok(())
        })?;
        self.answer_batch(&mut batch, question, each)
    }

    fn answer_batch(
        &mut self,
        batch: &mut Batch,
        question: Question,
        each: &mut dyn FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        let (width, mut row) = (batch.values.len() / batch.games.len().max(1), 0);
        for run in batch.games.chunk_by(|a, b| a == b) {
            let (adviser, starts) = (self.adviser(run[0]), &batch.starts[row..row + run.len()]);
            if starts.len() > 1 {
                adviser.prepare(starts, question)?;
            }
            for start in starts {
                each(Row {
                    values: &batch.values[row * width..][..width],
                    reply: adviser.answer(start, question)?,
                })?;
                row += 1;
            }
        }
        batch.games.clear();
        batch.starts.clear();
        batch.values.clear();
        self.make_room();
        Ok(())
    }
}
