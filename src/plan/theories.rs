//! Theories as a source of answers. One answers only what a quick look with the engine cannot.

use std::sync::Arc;

use super::trusted::{Prospect, Record, Trusted};
use super::{Best, Question, Reply, Source, reply};
use crate::engine::{
    Answered, Engine, MoveGenerator, RuleMoves, Unanswered, Valuer, decline, unless_declined,
};
use crate::game::{Budget, ErrorKind, Goal, Pace, Result, Warn};
use crate::lang::{Move, Position};
use crate::schedule::Method;
use crate::theory::Candidate;

/// The steps that the engine may take before a theory is asked, in all; and that checking a theory
/// under the question's own params may take.
pub(crate) const QUICK_EFFORT: u64 = 600_000;

pub(crate) struct Theories<R: MoveGenerator> {
    prospects: Vec<Prospect<R>>,
    method: Method,
    /// The allowance for quick looks, which the games of one family share.
    quick_budget: Budget,
    quick_engine: Option<Engine<R::Position>>,
    has_answered: bool,
    proved_only: bool,
    warn: Warn,
}

/// Whether work under an allowance was merely too much for it.
fn is_too_much<T>(answered: &Answered<T>) -> bool {
    let Err(Unanswered::Failed(error)) = answered else { return false };
    matches!(error.kind(), ErrorKind::Limit | ErrorKind::Memory)
}

impl<R: MoveGenerator> Theories<R> {
    pub fn new(method: Method, proved_only: bool, quick_budget: Budget, warn: Warn) -> Self {
        let prospects = Vec::new();
        Self {
            prospects,
            method,
            quick_budget,
            quick_engine: None,
            has_answered: false,
            proved_only,
            warn,
        }
    }

    /// A method that is asked for by name is to do the work itself, so then the theory is left out.
    pub fn add(&mut self, theory: Box<dyn Candidate<R>>, record: Arc<Record>, generator: R) {
        if !self.method.is_general() {
            return;
        }
        self.prospects.push(Prospect::new(
            theory,
            record,
            generator,
            self.warn.clone(),
            self.proved_only,
        ));
    }

    pub(super) fn warn(&self, warning: String) {
        (self.warn)(warning);
    }

    /// For each theory that has passed its checks and is not proved, how to rely on it.
    pub(super) fn advice(&self) -> impl Iterator<Item = &str> {
        self.prospects.iter().filter_map(Prospect::advice)
    }

    /// Finds out before a long sweep which theories will not be proved.
    pub(super) fn try_proofs(&mut self, position: &R::Position, goals: &[Goal]) -> Result<()> {
        for theory in self.prospects.iter_mut().filter(|theory| theory.may_answer(goals)) {
            unless_declined(theory.require_proof(position))?;
        }
        Ok(())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.prospects.is_empty()
    }

    pub(super) fn may_answer(&self, goals: &[Goal]) -> bool {
        self.prospects.iter().any(|theory| theory.may_answer(goals))
    }

    fn quick_look(
        &mut self,
        generator: &mut R,
        position: &R::Position,
        question: Question,
    ) -> Answered<Option<Reply<R::Move>>> {
        let budget = &self.quick_budget;
        if budget.has_effort() && budget.spend(generator.cells(position) as u64).is_ok() {
            let engine = self.quick_engine.get_or_insert_with(|| {
                generator.with_budget(budget.clone()).engine(self.method, Pace::Quick)
            });
            let answered = reply(generator, engine, position, question);
            if !is_too_much(&answered) {
                return answered.map(Some);
            }
        }
        self.quick_engine = None;
        Ok(None)
    }

    pub(super) fn answer(
        &mut self,
        generator: &mut R,
        position: &R::Position,
        asked: Question,
    ) -> Answered<Reply<R::Move>> {
        let (kind, fuller) = (generator.traits().kind, asked.with_unasked(generator.traits()));
        let mut answered = decline("none that can be trusted claims such values");
        if self.may_answer(asked.goals(kind))
            && let Some(reply) = self.quick_look(generator, position, fuller)?
        {
            return Ok(reply);
        }
        let question = if self.may_answer(fuller.goals(kind)) { fuller } else { asked };
        let goals = question.goals(kind);
        for theory in self.prospects.iter_mut().filter(|theory| theory.may_answer(goals)) {
            answered = answer_by(theory, generator, position, question);
            if !matches!(answered, Err(Unanswered::Declined(_))) {
                self.has_answered = true;
                return answered;
            }
        }
        for theory in self.prospects.iter().filter(|theory| theory.advice().is_some()) {
            if self.proved_only || generator.is_vast(position) {
                theory.advise_once();
            }
        }
        answered
    }

    /// The Grundy value that the theory which gave an answer from this source also gives here, on the
    /// same grounds.
    pub(super) fn grundy_by(
        &mut self,
        source: &Source,
        position: &R::Position,
    ) -> Result<Option<i64>> {
        let Some(theory) = self.prospects.iter_mut().find(|it| it.stands_as(source)) else {
            return Ok(None);
        };
        Ok(unless_declined(theory.grundy(position))?.filter(|_| theory.stands_as(source)))
    }

    pub(super) fn explain(&self) -> Vec<String> {
        let sentence = if self.has_answered {
            "The engine could not answer within its small allowance, so a theory did."
        } else if self.quick_engine.is_some() {
            "The engine answered within its small allowance, so no theory was needed."
        } else {
            return self.advice().map(|advice| format!("The {advice}.")).collect();
        };
        let quick = self.quick_engine.iter().flat_map(Engine::explain);
        [sentence.into()].into_iter().chain(quick).collect()
    }
}

impl Theories<RuleMoves> {
    /// An answer with the text of the position's canonical form, unless a quick look finds that.
    pub(super) fn answer_with_form(
        &mut self,
        generator: &mut RuleMoves,
        position: &Position,
        question: Question,
    ) -> Answered<(Reply<Move>, String)> {
        let mut answered = decline("none that can be trusted claims such values");
        let look = || Valuer::new(&generator.variant, &self.quick_budget).form(position).map(drop);
        if self.quick_budget.has_effort() && !is_too_much(&look().map_err(Unanswered::from)) {
            return answered;
        }
        for theory in self.prospects.iter_mut().filter(|it| it.may_answer(&[Goal::Outcome])) {
            answered = theory
                .claimed_form(position)
                .and_then(|text| Ok((answer_by(theory, generator, position, question)?, text)));
            if !matches!(answered, Err(Unanswered::Declined(_))) {
                self.has_answered = true;
                break;
            }
        }
        answered
    }
}

fn answer_by<R: MoveGenerator>(
    theory: &mut Prospect<R>,
    generator: &mut R,
    position: &R::Position,
    question: Question,
) -> Answered<Reply<R::Move>> {
    /// A theory's value is not lost for want of a move, where listing moves takes more than this.
    const MOST_STEPS: u64 = 20_000_000;
    let mut values = Trusted::about(theory, position, question.goals(generator.traits().kind))?;
    let mut answered;
    if question.best == Best::IfKnown && !question.moves && !question.line {
        let budget = generator.budget().with_steps(generator.budget().steps().min(MOST_STEPS));
        answered = reply(&mut generator.with_budget(budget), &mut values, position, question);
        if is_too_much(&answered) {
            let bare = Question { best: Best::NotWanted, ..question };
            let value = reply(generator, &mut values, position, bare)?;
            answered = Ok(Reply { move_unknown: true, ..value });
        }
    } else {
        answered = reply(generator, &mut values, position, question);
    }
    values.credit(answered?)
}
