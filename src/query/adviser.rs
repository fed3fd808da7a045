//! Chooses between a table, the engine and a theory: the fast path.

use std::sync::Arc;

use super::Lookup;
use super::trusted::{Prospect, Record, Trusted};
use crate::engine::{Analyst, Engine, Referee, ValuedMove, Values};
use crate::game::{Budget, Error, ErrorKind, Goal, Kind, Result, Signal, Worth};
use crate::solve::Method;
use crate::theory::Candidate;

/// The steps that the engine may take before a theory is asked, in all; and that checking a theory
/// under the question's own params may take.
pub(crate) const QUICK_EFFORT: u64 = 600_000;

pub(crate) type Warn = Arc<dyn Fn(String) + Send + Sync>;

/// Where an answer came from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// The engine solved the position.
    Engine,
    /// A saved table holds it.
    Table,
    /// A closed form gave it. That is checked, and not proved.
    #[non_exhaustive]
    Theory {
        /// The theory's name.
        name: Arc<str>,
        /// On how many positions it agreed with the engine.
        checked: u64,
        /// Whether the claims that answered were also checked with the params of this question.
        checked_params: bool,
    },
}

impl Source {
    /// Adds it to a list that has each source once, with the weakest check that a theory had.
    pub(crate) fn add_to(&self, sources: &mut Vec<Source>) {
        let same = sources.iter_mut().find(|known| match (&**known, self) {
            (Self::Theory { name, .. }, Self::Theory { name: other, .. }) => name == other,
            (known, _) => known == self,
        });
        match (same, self) {
            (Some(known), Self::Theory { checked_params: false, .. }) => known.clone_from(self),
            (Some(_), _) => {}
            (None, _) => sources.push(self.clone()),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Best {
    #[default]
    NotWanted,
    /// A theory's value is worth having even without a move.
    IfKnown,
    Required,
}

/// What is wanted besides the value.
#[derive(Clone, Copy, Default)]
pub(crate) struct Question {
    pub distance: bool,
    pub grundy: bool,
    pub best: Best,
    pub moves: bool,
    pub line: bool,
}

impl Question {
    /// The value and, if it is known, a best move.
    pub fn of_move() -> Self {
        Self { best: Best::IfKnown, ..Self::default() }
    }

    /// What must be solved for. The first gives the value.
    pub fn goals(self, kind: Kind) -> &'static [Goal] {
        match (self.distance, self.grundy, kind) {
            (true, true, _) => &[Goal::Distance, Goal::Grundy],
            (true, false, _) => &[Goal::Distance],
            (false, true, _) => &[Goal::Grundy],
            (false, false, Kind::Outcome) => &[Goal::Outcome],
            (false, false, Kind::Score) => &[Goal::Score],
            (false, false, Kind::Cost) => &[Goal::Cost],
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Reply<M> {
    pub worth: Worth,
    /// If it was asked for, and there is one.
    pub distance: Option<u64>,
    pub grundy: Option<i64>,
    pub best_move: Option<M>,
    /// There may be a best move, but the theory that answered does not know one.
    pub move_unknown: bool,
    pub moves: Option<Vec<ValuedMove<M>>>,
    pub line: Option<Vec<M>>,
    pub source: Source,
}

/// Answers questions about one game.
pub(crate) struct Adviser<R: Referee> {
    pub referee: R,
    pub engine: Engine<R::Position>,
    /// It is asked first.
    pub table: Option<Lookup<R::Position>>,
    method: Method,
    /// The allowance for quick looks, which the games of one session share.
    quick_budget: Budget,
    quick_engine: Option<Engine<R::Position>>,
    theories: Vec<Prospect<R>>,
    has_used_theory: bool,
    warn: Warn,
}

impl<R: Referee> Adviser<R> {
    pub fn new(referee: R, method: Method, quick_budget: Budget, warn: Warn) -> Self {
        Self {
            engine: referee.engine(method),
            referee,
            table: None,
            method,
            quick_budget,
            quick_engine: None,
            theories: Vec::new(),
            has_used_theory: false,
            warn,
        }
    }

    pub fn add_theory(&mut self, theory: Box<dyn Candidate<R>>, record: Arc<Record>) {
        self.theories.push(Prospect::new(theory, record, &self.referee, self.warn.clone()));
    }

    /// Fails if the game has no such value as is asked for.
    pub fn allow(&self, question: Question) -> Result<()> {
        let traits = self.referee.traits();
        let (what, why) = match traits.kind {
            _ if !question.distance && !question.grundy => return Ok(()),
            Kind::Score => ("distances or Grundy values", "it is a score game"),
            Kind::Cost => ("distances or Grundy values", "it is a cost game"),
            Kind::Outcome => match self.referee.why_no_grundy().filter(|_| question.grundy) {
                Some(why) => ("Grundy values", why),
                None => return Ok(()),
            },
        };
        Err(Error::new(ErrorKind::Unsupported, format!("this game has no {what}: {why}")))
    }

    /// Whether some theory might answer this question.
    pub fn has_theory_for(&self, question: Question) -> bool {
        let goals = question.goals(self.referee.traits().kind);
        self.theories.iter().any(|theory| theory.may_answer(goals))
    }

    /// Lets the engine solve the positions of a sweep together.
    pub fn prepare(&mut self, starts: &[R::Position], question: Question) -> Result<()> {
        self.allow(question)?;
        if self.has_theory_for(question) {
            return Ok(());
        }
        let (goals, mut unknown) = (question.goals(self.referee.traits().kind), Vec::new());
        let starts = match self.table.as_mut().filter(|table| table.answers(goals)) {
            Some(table) => {
                for start in starts {
                    unknown.extend(table.entry(start)?.is_none().then(|| start.clone()));
                }
                &unknown
            }
            None => starts,
        };
        let mut goals = goals.iter().filter(|_| !starts.is_empty());
        goals.try_for_each(|&goal| self.engine.prepare(starts, goal))
    }

    pub fn answer(&mut self, position: &R::Position, question: Question) -> Result<Reply<R::Move>> {
        self.allow(question)?;
        if R::components(position).is_some() {
            return self.answer_sum(position, question);
        }
        let fuller = self.with_unasked(question);
        if let Some(table) = &mut self.table {
            match reply(&mut self.referee, table, position, fuller) {
                Err(error) if error.is(Signal::Silent) => {}
                answered => return Ok(Reply { source: Source::Table, ..answered? }),
            }
        }
        if self.has_theory_for(question) {
            if let Some(reply) = self.quick_look(position, fuller)? {
                return Ok(reply);
            }
            let question = if self.has_theory_for(fuller) { fuller } else { question };
            let goals = question.goals(self.referee.traits().kind);
            for theory in self.theories.iter_mut().filter(|theory| theory.may_answer(goals)) {
                let answered = Trusted::about(theory, position, goals).and_then(|mut trusted| {
                    let reply = match question {
                        Question { best: Best::IfKnown, moves: false, line: false, .. } => {
                            reply_briefly(&mut self.referee, &mut trusted, position, question)?
                        }
                        _ => reply(&mut self.referee, &mut trusted, position, question)?,
                    };
                    Ok(Reply { source: trusted.into_source()?, ..reply })
                });
                match answered {
                    Err(error) if error.is(Signal::Silent) => {}
                    answered => {
                        self.has_used_theory = true;
                        return answered;
                    }
                }
            }
        }
        self.answer_by_engine(position, question)
    }

    pub fn answer_by_engine(
        &mut self,
        position: &R::Position,
        question: Question,
    ) -> Result<Reply<R::Move>> {
        let question = self.with_unasked(question);
        reply(&mut self.referee, &mut self.engine, position, question)
    }

    /// Adds what the engine finds anyway.
    fn with_unasked(&self, question: Question) -> Question {
        Question { grundy: question.grundy || self.referee.traits().adds_grundy(), ..question }
    }

    fn quick_look(
        &mut self,
        position: &R::Position,
        question: Question,
    ) -> Result<Option<Reply<R::Move>>> {
        let Self { referee, quick_budget, quick_engine, method, .. } = self;
        if !quick_budget.has_effort() || quick_budget.spend(referee.cells(position) as u64).is_err()
        {
            *quick_engine = None;
            return Ok(None);
        }
        let engine = quick_engine
            .get_or_insert_with(|| referee.with_budget(quick_budget.clone()).engine(*method));
        match reply(referee, engine, position, question) {
            Err(error) if matches!(error.kind(), ErrorKind::Limit | ErrorKind::Memory) => {
                *quick_engine = None;
                Ok(None)
            }
            answered => answered.map(Some),
        }
    }

    /// Sentences for `--explain`.
    pub fn explain(&self) -> Vec<String> {
        let was_quick = self.quick_engine.as_ref().is_some_and(|it| !it.explain().is_empty());
        let source = if self.has_used_theory {
            Some("The engine could not answer within its small allowance, so a checked theory did.")
        } else {
            was_quick.then_some(
                "The engine answered within its small allowance, so no theory was needed.",
            )
        };
        source.map(String::from).into_iter().chain(self.engine.explain()).collect()
    }
}

/// A theory's value is not lost for want of a move, where moves are too costly to list.
fn reply_briefly<R: Referee>(
    referee: &mut R,
    values: &mut Trusted<R>,
    position: &R::Position,
    question: Question,
) -> Result<Reply<R::Move>> {
    const MOST_STEPS: u64 = 20_000_000;
    let budget = referee.budget().with_steps(referee.budget().steps().min(MOST_STEPS));
    match reply(&mut referee.with_budget(budget), values, position, question) {
        Err(error) if matches!(error.kind(), ErrorKind::Limit | ErrorKind::Memory) => {
            let bare = Question { best: Best::NotWanted, ..question };
            Ok(Reply { move_unknown: true, ..reply(referee, values, position, bare)? })
        }
        answered => answered,
    }
}

pub(super) fn reply<R: Referee>(
    referee: &mut R,
    values: &mut dyn Values<R>,
    position: &R::Position,
    question: Question,
) -> Result<Reply<R::Move>> {
    let goal = if question.distance { Goal::Distance } else { Goal::of(referee.traits().kind) };
    let mut analyst = Analyst { referee, values, goal, with_grundy: question.grundy };
    let (worth, grundy) = (analyst.worth(position)?, analyst.grundy(position)?);
    let best =
        if question.best == Best::NotWanted { Ok(None) } else { analyst.best_move(position) };
    let move_unknown = question.best == Best::IfKnown
        && best.as_ref().is_err_and(|error| error.is(Signal::Silent));
    Ok(Reply {
        worth,
        distance: if question.distance { analyst.values.distance(position)? } else { None },
        grundy,
        best_move: if move_unknown { None } else { best?.map(|step| step.label) },
        move_unknown,
        moves: question.moves.then(|| analyst.valued_moves(position)).transpose()?,
        line: question.line.then(|| analyst.line(position)).transpose()?,
        source: Source::Engine,
    })
}
