//! Questions about canonical forms.

use hashbrown::HashMap;

use super::{Lookup, Planner, Question, Reply, Source, reply};
use crate::engine::{RuleMoves, SavedForms, Unanswered, Valuer, allow_values, unless_declined};
use crate::game::{Budget, Result};
use crate::lang::ir::ClaimKind;
use crate::lang::{Move, Position};
use crate::load::Saved;
use crate::partisan::{Form, Forms, HeldForm};
use crate::table::Holds;

/// The forms in a table.
struct FormLookup {
    lookup: Lookup<Position>,
    restored: HashMap<u32, Form>,
}

impl SavedForms for FormLookup {
    fn form(&mut self, position: &Position, forms: &mut Forms) -> Result<Option<Form>> {
        let Some(entry) = self.lookup.entry(position)? else { return Ok(None) };
        self.lookup.reader.table.form(entry, forms, &mut self.restored).map(Some)
    }

    fn afresh(self: Box<Self>) -> Box<dyn SavedForms> {
        Box::new(Self { restored: HashMap::new(), ..*self })
    }
}

impl Planner<RuleMoves> {
    fn valuer(&mut self) -> &mut Valuer {
        self.engine.valuer.as_mut().expect("a rule file's engine has a valuer")
    }

    pub(super) fn use_saved_forms(&mut self, saved: &Saved, budget: &Budget) {
        if saved.table.header.holds == Holds::Values {
            let lookup = Lookup::new(saved.table.clone(), saved.keys.clerk(), budget);
            self.valuer().saved = Some(Box::new(FormLookup { lookup, restored: HashMap::new() }));
        }
    }

    /// Answers a question, along with the position's form.
    pub fn answer_with_form(
        &mut self,
        position: &Position,
        question: Question,
    ) -> Result<(Reply<Move>, HeldForm<'_>)> {
        allow_values(&self.generator().variant)?;
        self.allow(question)?;
        let program = self.generator().variant.program();
        // Where the players are alike, the form is a nimber, and every method for those can find it.
        if !program.has_player && (program.regions.is_none() || self.table().is_some()) {
            let reply =
                self.answer(position, Question { grundy: true, allows_loops: false, ..question })?;
            let grundy = reply.grundy.unwrap_or(0).unsigned_abs();
            return Ok((reply, self.valuer().nimber(grundy)?));
        }
        let mut claims = program.theories.iter().flat_map(|theory| &theory.claims);
        if claims.any(|(kind, _)| *kind == ClaimKind::Value)
            && position.parts.is_none()
            && self.table.is_none()
            && let Some((reply, text)) = unless_declined(self.theories.answer_with_form(
                &mut self.generator,
                position,
                question,
            ))?
        {
            return Ok((reply, self.valuer().read(&text)?));
        }
        let reply = self.vouched(|planner| planner.answer_by_form(position, question))?;
        Ok((reply, self.valuer().form(position)?))
    }

    fn answer_by_form(&mut self, position: &Position, question: Question) -> Result<Reply<Move>> {
        self.valuer().has_solved = false;
        self.valuer().form(position)?;
        if question.distance {
            return self.answer_within(position, question);
        }
        let Self { generator, engine, .. } = self;
        let valuer = &mut **engine.valuer.as_mut().expect("a rule file's engine has a valuer");
        let mut reply =
            reply(generator, valuer, position, question).map_err(Unanswered::into_error)?;
        if valuer.saved.is_some() && !valuer.has_solved {
            reply.source = Source::Table;
        }
        Ok(reply)
    }
}
