//! Runs a `judge` block, and answers its `solve(…)` calls.

use std::io::{BufRead, Write};

use super::{Best, Question, Session, Source};
use crate::engine::Referee;
use crate::game::{Error, ErrorKind, Kind, Result, Worth};
use crate::lang::{Attribute, Given, List, Machine, Oracle, Setting, Setup, Value};

struct Answers<'a> {
    session: &'a mut Session,
    /// The command's own settings, which each call may override.
    base: &'a Given,
    given: Given,
    sources: Vec<Source>,
    games_seen: usize,
}

impl Session {
    /// Gives each source that some answer came from.
    pub fn judge(
        &mut self,
        base: &Given,
        input: &mut dyn BufRead,
        output: &mut dyn Write,
    ) -> Result<Vec<Source>> {
        if self.program.judge.is_none() {
            let error = Error::new(ErrorKind::Input, "this game has no `judge:` block");
            return Err(
                error.help("add one that reads the input, calls solve(…) and prints the answer")
            );
        }
        let mut machine = Machine::new(
            Setup::new(self.program.clone(), &base.params, &self.budget)?,
            self.budget.clone(),
        );
        let mut answers = Answers {
            session: self,
            base,
            given: base.clone(),
            sources: Vec::new(),
            games_seen: 0,
        };
        machine.judge(input, output, &mut answers)?;
        Ok(answers.sources)
    }
}

impl Oracle for Answers<'_> {
    fn attribute(
        &mut self,
        settings: &[(Setting, Value)],
        sum: bool,
        attribute: Attribute,
    ) -> Result<Value> {
        let session = &mut *self.session;
        let kind = match attribute {
            Attribute::Score => Kind::Score,
            Attribute::Cost => Kind::Cost,
            Attribute::Move => session.program.kind,
            _ => Kind::Outcome,
        };
        if kind != session.program.kind {
            let (noun, help) = match session.program.kind {
                Kind::Outcome => ("an outcome", "read `.win` or `.outcome`"),
                Kind::Score => ("a score", "read `.score`"),
                Kind::Cost => ("a cost", "read `.cost`"),
            };
            let message = format!("{noun} game has no such value");
            return Err(Error::new(ErrorKind::Rules, message).help(help));
        }
        if std::mem::replace(&mut self.games_seen, session.game_count()) < session.game_count() {
            session.make_room();
        }
        self.given.reset_to(self.base);
        for (setting, value) in &settings[usize::from(sum)..] {
            self.given.set(&session.program, *setting, value.clone())?;
        }
        let (game, start) = match settings.first().filter(|_| sum) {
            Some((field, values)) => session.start_over(&self.given, *field, values)?,
            None => session.start(&self.given)?,
        };
        let best = if attribute == Attribute::Move { Best::Required } else { Best::NotWanted };
        let question = Question {
            distance: attribute == Attribute::Distance,
            grundy: attribute == Attribute::Grundy,
            best,
            ..Question::default()
        };
        let adviser = session.adviser(game);
        let reply = adviser.answer(&start, question)?;
        reply.source.add_to(&mut self.sources);
        Ok(Value::Int(match attribute {
            Attribute::Win => (reply.worth.value > 0).into(),
            Attribute::Outcome | Attribute::Score | Attribute::Cost => reply.worth.value,
            Attribute::Distance => {
                reply.distance.map_or(Worth::INFINITE, |distance| distance as i64)
            }
            Attribute::Grundy => reply.grundy.unwrap_or(0),
            Attribute::Move => {
                return reply
                    .best_move
                    .map(|best| {
                        let component = best.component.map(|index| Value::Int(index as i64));
                        List::from_values(component.into_iter().chain(best.args).collect()).into()
                    })
                    .ok_or_else(|| {
                        let error = Error::new(
                            ErrorKind::Rules,
                            "there is no best move: the position is lost, or the game is over",
                        );
                        error.note(format!("in the position {}", adviser.referee.describe(&start)))
                    });
            }
        }))
    }
}
