//! The planner: which method answers a question.

mod advice;
mod boxes;
mod dense_table;
mod family;
mod heaps;
mod method;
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
pub(crate) use family::{Family, FamilyOptions};
use method::{LineValues, SolvingMethod, Survey, Tools};
pub(crate) use period::PeriodSearch;
pub use question::Source;
pub(crate) use question::{Best, Grounds, Question, Reply, reply};
pub(crate) use saved_table::Lookup;
pub(crate) use sweep::{Row, RowSink, Sweep, Swept};
pub(crate) use theories::{QUICK_EFFORT, Theories};

use crate::compile::Variant;
use crate::dense::{BoxMethod, Obstacle};
use crate::engine::{Answered, Engine, MoveGenerator, RuleMoves, Solved, Unanswered};
use crate::game::{Budget, Error, ErrorKind, Goal, Kind, Pace, Result};
use crate::solve::Method;

/// A method for one game, or its name and why the rules do not suit it.
type Offer<R> = Result<Box<dyn SolvingMethod<R>>, (&'static str, Obstacle)>;

/// The methods that rest on a shape in the rules, in the order in which they are asked.
fn shaped_methods(variant: &Variant, budget: &Budget) -> Vec<Offer<RuleMoves>> {
    vec![
        heaps::offer(variant, budget),
        boxes::offer(variant, budget, BoxMethod::Sieve),
        boxes::offer(variant, budget, BoxMethod::Thresholds),
        dense_table::offer(variant, budget),
    ]
}

/// Answers questions about one game. It asks a saved table, the theories, each of the
/// [`shaped_methods`] and the general solver, until one does not decline.
pub(crate) struct Planner<R: MoveGenerator> {
    tools: Tools<R>,
    methods: Methods<R>,
    /// Why the methods that were asked last declined, in their order. Only `--explain` reads it.
    declined: Vec<Obstacle>,
    /// The same for whole lines, if the last sweep was answered a start at a time.
    declined_lines: Vec<Obstacle>,
    method: Method,
    /// What an engine did that has been replaced since the last question.
    former_engine: Vec<String>,
    /// How many answers so far rest on an assumed symmetry, or on assumed regions.
    answers_on_premises: u64,
}

struct Methods<R: MoveGenerator> {
    table: Option<Lookup<R::Position>>,
    theories: Theories<R>,
    shaped: Vec<Box<dyn SolvingMethod<R>>>,
    unsuited: Vec<(&'static str, Obstacle)>,
}

impl<R: MoveGenerator> Methods<R> {
    fn in_order(&mut self) -> impl Iterator<Item = &mut (dyn SolvingMethod<R> + 'static)> {
        let table = self.table.as_mut().map(|table| table as &mut dyn SolvingMethod<R>);
        let theories = (!self.theories.is_empty()).then_some(&mut self.theories as _);
        table.into_iter().chain(theories).chain(self.shaped.iter_mut().map(Box::as_mut))
    }
}

impl Planner<RuleMoves> {
    fn add_shaped_methods(&mut self) {
        let generator = &self.tools.generator;
        // They would add the parts as Grundy values.
        if generator.variant.program().has_partisan_parts() {
            return;
        }
        for offer in shaped_methods(&generator.variant, generator.budget()) {
            match offer {
                Ok(method) => self.methods.shaped.push(method),
                Err(reason) => self.methods.unsuited.push(reason),
            }
        }
    }
}

impl<R: MoveGenerator> Planner<R> {
    pub fn new(generator: R, method: Method, theories: Theories<R>) -> Self {
        Self {
            tools: Tools { engine: generator.engine(method, Pace::Full), generator },
            methods: Methods { table: None, theories, shaped: Vec::new(), unsuited: Vec::new() },
            declined: Vec::new(),
            declined_lines: Vec::new(),
            method,
            former_engine: Vec::new(),
            answers_on_premises: 0,
        }
    }

    pub fn generator(&self) -> &R {
        &self.tools.generator
    }

    pub fn generator_mut(&mut self) -> &mut R {
        &mut self.tools.generator
    }

    pub fn engine(&mut self) -> &mut Engine<R::Position> {
        &mut self.tools.engine
    }

    pub fn solve_all(
        &mut self,
        starts: &[R::Position],
        goals: &[Goal],
    ) -> Result<Solved<R::Position>> {
        self.minding_premises(|Self { tools: Tools { generator, engine }, method, .. }| {
            generator.solve_all(engine, starts, goals, (*method, Pace::Full))
        })
    }

    pub fn replace_engine(&mut self) {
        self.former_engine = self.tools.engine.explain();
        self.tools.engine.restart(self.tools.generator.engine(self.method, Pace::Full));
    }

    pub fn theories(&mut self) -> &mut Theories<R> {
        &mut self.methods.theories
    }

    pub fn table(&self) -> Option<&Lookup<R::Position>> {
        self.methods.table.as_ref()
    }

    pub fn set_table(&mut self, table: Lookup<R::Position>) {
        self.methods.table = Some(table);
    }

    /// Fails if the game has no such value as is asked for.
    pub fn allow(&self, question: Question) -> Result<()> {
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
    fn has_theory_for(&self, question: Question) -> bool {
        self.methods.theories.may_answer(question.goals(self.generator().traits().kind))
    }

    pub fn answer(&mut self, position: &R::Position, question: Question) -> Result<Reply<R::Move>> {
        self.vouched(|planner| planner.answer_within(position, question))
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
        let answered = self.first(|method, tools| method.answer(tools, position, question));
        let reply = match answered {
            Ok(Some(reply)) => Ok(reply),
            Ok(None) => self.tools.reply_by_engine(position, question),
            Err(error) => Err(error),
        };
        reply.map_err(|error| {
            error.during(|| format!("the question was {}", self.generator().describe(position)))
        })
    }

    /// For when the general solver holds every position already, or nothing else can answer.
    pub fn answer_by_engine(
        &mut self,
        position: &R::Position,
        question: Question,
    ) -> Result<Reply<R::Move>> {
        self.vouched(|planner| planner.tools.reply_by_engine(position, question))
    }

    /// Asks each method in turn. `None` if all decline.
    fn first<T>(
        &mut self,
        mut ask: impl FnMut(&mut dyn SolvingMethod<R>, &mut Tools<R>) -> Answered<T>,
    ) -> Result<Option<T>> {
        self.declined.clear();
        self.former_engine.clear();
        for method in self.methods.in_order() {
            match ask(method, &mut self.tools) {
                Ok(answer) => return Ok(Some(answer)),
                Err(Unanswered::Declined(reason)) => self.declined.push(reason),
                Err(Unanswered::Failed(error)) => return Err(error),
            }
        }
        Ok(None)
    }

    /// Lets the general solver take together those of a sweep's starts that will come to it.
    fn prepare(&mut self, starts: &[R::Position], question: Question) -> Result<()> {
        self.minding_premises(|planner| planner.try_to_prepare(starts, question))
    }

    fn try_to_prepare(&mut self, starts: &[R::Position], question: Question) -> Result<()> {
        self.allow(question)?;
        let values = Question { best: Best::NotWanted, ..question };
        let mut starts = starts.to_vec();
        for method in self.methods.in_order() {
            method.take_starts(&mut self.tools, &mut starts, values)?;
        }
        let traits = self.generator().traits();
        if !(starts.is_empty() || traits.has_parts && traits.is_partisan) {
            for &goal in question.goals(self.generator().traits().kind) {
                self.tools.engine.prepare(&starts, goal)?;
            }
        }
        Ok(())
    }

    /// The number of the first method that will answer this sweep by whole lines.
    fn take_lines(&mut self, survey: &Survey) -> Result<Option<usize>> {
        self.allow(survey.question)?;
        let mut asked = 0;
        let taker = self.first(|method, _| {
            asked += 1;
            method.take_lines(survey).map(|()| asked - 1)
        })?;
        self.declined_lines = if taker.is_none() { self.declined.clone() } else { Vec::new() };
        Ok(taker)
    }

    fn method(&mut self, number: usize) -> Option<&mut (dyn SolvingMethod<R> + 'static)> {
        self.methods.in_order().nth(number)
    }

    /// Sentences for `--explain`: why each method declined, or what it did.
    pub fn explain(&mut self) -> Vec<String> {
        let declined = |name, reason| format!("{name} declined, since {reason}.");
        let mut lines: Vec<_> =
            self.methods.unsuited.iter().map(|&(name, reason)| declined(name, reason)).collect();
        for (number, method) in self.methods.in_order().enumerate() {
            lines.extend(self.declined.get(number).map(|&reason| declined(method.name(), reason)));
            if let Some(reason) = self.declined_lines.get(number)
                && Some(reason) != self.declined.get(number)
            {
                lines.push(format!(
                    "{} declined the sweep as a whole, since {reason}.",
                    method.name()
                ));
            }
            lines.extend(method.explain());
        }
        lines.extend(self.former_engine.iter().cloned().chain(self.tools.engine.explain()));
        lines
    }
}
