//! The planner: whether a saved table, a theory or the engine answers a question.

mod advice;
mod chance;
mod expected_theories;
mod family;
mod guidance;
mod loops;
mod period;
mod premises;
mod question;
mod saved_table;
mod sums;
mod sweep;
mod theories;
mod trusted;
mod values;

pub(crate) use advice::{Listing, advise, win_at_once};
pub(crate) use chance::{ChancePlanner, Exactness};
pub(crate) use family::{Family, FamilyOptions};
pub use question::Source;
pub(crate) use question::{Best, Grounds, Question, Reply, reply};
pub(crate) use saved_table::Lookup;
pub(crate) use sweep::{Row, RowSink, Sweep, Swept};
pub(crate) use theories::{QUICK_EFFORT, Theories};

use crate::engine::{Engine, MoveGenerator, Solved, Unanswered};
use crate::game::{Cycle, Error, ErrorKind, Goal, Kind, Result, not_with_chance};
use crate::schedule::Method;

pub(crate) type EngineMaker<R> = Box<dyn Fn(&R) -> Engine<<R as MoveGenerator>::Position> + Send>;

/// Answers questions about one game. It asks a saved table, then the theories, then the engine.
pub(crate) struct Planner<R: MoveGenerator> {
    generator: R,
    table: Option<Lookup<R::Position>>,
    theories: Theories<R>,
    engine: Engine<R::Position>,
    new_engine: EngineMaker<R>,
    /// In a game of chance, this answers every question.
    pub chance: Option<ChancePlanner<R::Position>>,
    /// An answer that the engine gives by a theorem names that as its source.
    pub names_theorems: bool,
    /// No theory is asked where Schwenk's theorem answers, which needs neither checks nor a long proof.
    pub prefers_theorems: bool,
    /// For `--explain`, why the table and the theories declined the last question.
    declined: [Option<&'static str>; 2],
    /// What an engine did that has been replaced since the last question.
    former_engine: Vec<String>,
    last_sum: Option<sums::LastSum<R::Position>>,
    loops: loops::Loops<R::Position>,
    /// How many answers so far rest on an assumed symmetry, or on assumed regions.
    answers_on_premises: u64,
}

impl<R: MoveGenerator> Planner<R> {
    pub fn new(generator: R, new_engine: EngineMaker<R>, theories: Theories<R>) -> Self {
        Self {
            engine: new_engine(&generator),
            generator,
            table: None,
            theories,
            new_engine,
            chance: None,
            names_theorems: false,
            prefers_theorems: false,
            declined: [None; 2],
            former_engine: Vec::new(),
            last_sum: None,
            loops: loops::Loops::default(),
            answers_on_premises: 0,
        }
    }

    pub fn generator(&self) -> &R {
        &self.generator
    }

    pub fn generator_mut(&mut self) -> &mut R {
        &mut self.generator
    }

    pub fn engine(&mut self) -> &mut Engine<R::Position> {
        &mut self.engine
    }

    pub fn solve_all(
        &mut self,
        starts: &[R::Position],
        goals: &[Goal],
    ) -> Result<Solved<R::Position>> {
        if self.chance.is_some() {
            return Err(not_with_chance("table of wins and losses"));
        }
        self.minding_premises(|Self { generator, engine, .. }| {
            generator.solve_all(engine, starts, goals)
        })
    }

    pub fn replace_engine(&mut self) {
        self.former_engine = self.engine.explain();
        self.engine.restart((self.new_engine)(&self.generator));
    }

    pub fn theories(&mut self) -> &mut Theories<R> {
        &mut self.theories
    }

    pub fn table(&self) -> Option<&Lookup<R::Position>> {
        self.table.as_ref()
    }

    pub fn set_table(&mut self, table: Lookup<R::Position>) {
        self.table = Some(table);
    }

    /// Fails if the game has no such value as is asked for.
    pub fn allow(&self, question: Question) -> Result<()> {
        let asked = [
            (question.distance, "distances"),
            (question.grundy, "Grundy values"),
            (question.line, "one line of best play"),
        ];
        if let Some((_, what)) = asked.into_iter().find(|it| it.0 && self.chance.is_some()) {
            return Err(not_with_chance(what));
        }
        let (what, why) = match self.generator().traits().kind {
            _ if !question.distance && !question.grundy => return Ok(()),
            Kind::Score => ("distances or Grundy values", "it is a score game"),
            Kind::Cost => ("distances or Grundy values", "it is a cost game"),
            Kind::Outcome => match self.generator().why_no_grundy() {
                Some(why) if question.grundy => ("Grundy values", why),
                _ => return Ok(()),
            },
        };
        Err(Error::new(ErrorKind::Unsupported, format!("this game has no {what}: {why}")))
    }

    /// Whether some theory might answer this question.
    pub fn has_theory_for(&self, question: Question) -> bool {
        self.theories.may_answer(question.goals(self.generator.traits().kind))
    }

    pub fn answer(&mut self, position: &R::Position, question: Question) -> Result<Reply<R::Move>> {
        let may_loop = question.allows_loops && question.grundy;
        self.vouched(|planner| {
            if may_loop && planner.loops.has(position) {
                return planner.answer_among_loops(position, question);
            }
            match planner.answer_within(position, question) {
                Err(error) if may_loop && error.subject::<Cycle>().is_some() => {
                    planner.answer_among_loops(position, question)
                }
                answered => answered,
            }
        })
    }

    /// The same, as a part of the work on another answer, which will name what both assume.
    fn answer_within(
        &mut self,
        position: &R::Position,
        question: Question,
    ) -> Result<Reply<R::Move>> {
        self.allow(question)?;
        if R::components(position).is_some() {
            return sums::answer(self, position, question);
        }
        self.first_reply(position, question).map_err(|error| {
            error.during(|| format!("the question was {}", self.generator.describe(position)))
        })
    }

    fn first_reply(
        &mut self,
        position: &R::Position,
        question: Question,
    ) -> Result<Reply<R::Move>> {
        self.declined = [None; 2];
        self.former_engine.clear();
        if let Some(chance) = &mut self.chance {
            return chance.answer(&mut self.generator, self.table.as_mut(), position, question);
        }
        if let Some(table) = &mut self.table {
            match table.answer(&mut self.generator, position, question) {
                Err(Unanswered::Declined(reason)) => self.declined[0] = Some(reason),
                answered => return answered.map_err(Unanswered::into_error),
            }
        }
        if !self.theories.is_empty() && !self.has_theorem(position, question)? {
            match self.theories.answer(&mut self.generator, position, question) {
                Err(Unanswered::Declined(reason)) => self.declined[1] = Some(reason),
                answered => return answered.map_err(Unanswered::into_error),
            }
        }
        self.reply_by_engine(position, question)
    }

    fn has_theorem(&mut self, position: &R::Position, question: Question) -> Result<bool> {
        match question.goals(self.generator.traits().kind) {
            &[goal] if self.prefers_theorems => self.engine.is_free(Method::Base, position, goal),
            _ => Ok(false),
        }
    }

    /// For when the engine holds every position already, or nothing else can answer.
    pub fn answer_by_engine(
        &mut self,
        position: &R::Position,
        question: Question,
    ) -> Result<Reply<R::Move>> {
        if self.chance.is_some() {
            return self.answer(position, question);
        }
        self.vouched(|planner| planner.reply_by_engine(position, question))
    }

    fn reply_by_engine(
        &mut self,
        position: &R::Position,
        question: Question,
    ) -> Result<Reply<R::Move>> {
        let question = question.with_unasked(self.generator.traits());
        self.engine.expect_line(question.line);
        let answered = reply(&mut self.generator, &mut self.engine, position, question);
        let theorem = self.engine.take_theorem().filter(|_| self.names_theorems);
        let mut reply = answered.map_err(Unanswered::into_error)?;
        if let Some(theorem) = theorem {
            reply.source = Source::of(&theorem);
        }
        Ok(reply)
    }

    /// Tells the engine which of a sweep's starts will come to it.
    fn expect(&mut self, starts: &[R::Position], question: Question) -> Result<()> {
        let goals = question.goals(self.generator.traits().kind);
        let mut upcoming = Vec::new();
        if !self.theories.may_answer(goals) && self.chance.is_none() {
            for start in starts {
                let is_saved = match &mut self.table {
                    Some(table) => table.answers(goals) && table.entry(start)?.is_some(),
                    None => false,
                };
                upcoming.extend((!is_saved).then(|| start.clone()));
            }
        }
        self.engine.expect(upcoming);
        Ok(())
    }

    /// Sentences for `--explain`: why each source and method declined, or what it did.
    pub fn explain(&mut self) -> Vec<String> {
        if let Some(chance) = &self.chance {
            return chance.explain();
        }
        let mut lines = Vec::new();
        for (name, reason) in ["table", "theories"].into_iter().zip(self.declined) {
            lines.extend(reason.map(|reason| format!("{name}: declined, since {reason}.")));
        }
        lines.extend(self.theories.explain());
        lines.extend(self.former_engine.iter().cloned().chain(self.engine.explain()));
        lines
    }
}
