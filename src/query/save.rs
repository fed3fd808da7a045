//! Solves a rule file's game, and writes it as a table.

use std::slice;

use super::{Adviser, Census, Question, pieces};
use crate::compile::TableKeys;
use crate::engine::{Referee, RuleReferee, Solved};
use crate::game::{Error, ErrorKind, Goal, Player, Result};
use crate::lang::{Position, Setting, Setup};
use crate::table::{self, Destination, Piece, Plan, SavedGame, SavedGraph, SavedRules};

impl<R: Referee> Adviser<R> {
    /// Solves everything reachable from `start`, for all that its table may need.
    pub fn solve_for_table(
        &mut self,
        start: &R::Position,
        question: Question,
    ) -> Result<Solved<R::Position>> {
        self.allow(question)?;
        let traits = self.referee.traits();
        if traits.has_parts && (traits.misere || question.distance) {
            let message = "a table of components holds their Grundy values, which give neither \
                           distances nor misère outcomes";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let goals = match question.goals(traits.kind) {
            _ if traits.has_parts => &[Goal::Grundy],
            // Whether play cycles is not known yet, and if it does the table needs distances.
            [Goal::Outcome] => &[Goal::Distance],
            goals => goals,
        };
        self.engine.solve_all(R::components(start).unwrap_or(slice::from_ref(start)), goals)
    }
}

impl Adviser<RuleReferee> {
    /// A [`census`](Self::census) that is also written as the table of the game called `name`.
    pub fn save(
        &mut self,
        start: &Position,
        question: Question,
        name: &str,
        destination: &Destination,
    ) -> Result<Census> {
        let nothing = || Error::new(ErrorKind::Input, "no component is left to save");
        // The components of a sum may be added in any way later, which takes their Grundy values.
        let grundy = question.grundy || start.parts.is_some();
        let (whole, start) = (start, start.components().first().ok_or_else(nothing)?);
        let solved = self.solve_for_table(whole, Question { grundy, ..question })?;
        self.referee.refuse_ambiguous_moves(&solved)?;
        let unkeyed = || Error::new(ErrorKind::Unsupported, "this game cannot be saved as a table");
        let packed = self.engine.packed().ok_or_else(unkeyed)?;
        let keys = TableKeys::fitting(&packed, start, &*solved.solutions[0])?;
        let fields = self.start_fields(start);
        let (variant, program) = (keys.variant(), keys.variant().program());
        let rules = SavedRules {
            name: name.into(),
            text: program.flattened(),
            functions: program.function_settings.clone(),
            params: self.params(),
            fields,
            second_player_starts: start.player == Player::Second,
            misere: variant.misere,
            symmetric: variant.symmetric,
            is_octal: program.is_octal,
            ranges: keys.ranges(),
            graph: program.names.as_ref().map(|names| SavedGraph {
                names: names.0.clone(),
                consts: program.plain_consts().map(pieces::split).collect(),
            }),
        };
        let plan = Plan {
            words: keys.words(),
            spell: &mut keys.respeller(&packed),
            keeps_order: keys.keeps_order_of(&packed),
            weave: keys.weave(),
            game: SavedGame::Rules(rules),
        };
        let budget = self.referee.budget();
        table::write(destination, &solved.solutions, question.distance, plan, budget)?;
        Census::of(&solved, start, &self.referee, question)
    }

    /// As [`start_fields`](Self::start_fields), for a theory's checks, which set other params.
    fn params(&self) -> Vec<Option<Vec<Piece>>> {
        let Setup { program, params, .. } = &*self.referee.variant.setup;
        let all: Vec<_> = params.iter().cloned().enumerate().collect();
        let saved = all.iter().map(|(index, value)| {
            let others = [&all[..*index], &all[index + 1..]].concat();
            let is_derived = !program.has_plain_default(Setting::Param(*index))
                && Setup::new(program.clone(), &others, self.referee.budget())
                    .is_ok_and(|it| it.params == *params);
            (!is_derived).then(|| pieces::split(value))
        });
        saved.collect()
    }

    /// Leaves out a field that the rules would derive as it is, so that it goes on following the
    /// earlier ones when a question sets those.
    fn start_fields(&mut self, start: &Position) -> Vec<Option<Vec<Piece>>> {
        let all: Vec<_> = start.fields.iter().cloned().enumerate().collect();
        let fields = all.iter().map(|(index, value)| {
            let others = [&all[..*index], &all[index + 1..]].concat();
            let is_derived = !self
                .referee
                .variant
                .program()
                .has_plain_default(Setting::Field(*index))
                && self.referee.machine.start(&others, start.player).is_ok_and(|it| it == *start);
            (!is_derived).then(|| pieces::split(value))
        });
        fields.collect()
    }
}
