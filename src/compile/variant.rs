//! Rules with their params, and the flags that change what game they describe.

use std::sync::Arc;

use super::{Guidance, Premises, guidance};
use crate::game::{ClaimedBounds, Error, ErrorKind, Kind, Pace, Result, Traits, Warn};
use crate::lang::Setup;
use crate::lang::ir::{EndResult, EndRule, ExprKind, Program};

#[derive(Clone)]
pub(crate) struct Variant {
    pub setup: Arc<Setup>,
    pub misere: bool,
    /// Whether `symmetry` blocks are used.
    pub symmetric: bool,
    /// Whether the rules may be compiled.
    pub native: bool,
    /// Whether `regions` are used.
    pub cuts_regions: bool,
    pub guidance: Option<Arc<Guidance>>,
    /// Shared by all its clones.
    pub premises: Arc<Premises>,
}

impl Variant {
    pub fn new(setup: Arc<Setup>, misere: bool, symmetric: bool) -> Result<Self> {
        let program = &setup.program;
        let refusal = match program.kind {
            _ if program.puzzle => "this is a one-player game",
            Kind::Score => "this is a score game",
            Kind::Cost => "this is a cost game",
            Kind::Outcome if program.has_partisan_parts() => {
                "partisan parts add up only in normal play"
            }
            Kind::Outcome => "",
        };
        if misere && !refusal.is_empty() {
            let message = format!("--misere swaps the winner and the loser, but {refusal}");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        Ok(Self {
            symmetric: symmetric && !program.symmetries.is_empty(),
            cuts_regions: program.regions.is_some(),
            premises: Arc::new(Premises::new(&setup, Arc::new(drop))),
            setup,
            misere,
            native: true,
            guidance: None,
        })
    }

    /// The same, saying there why a claim in the rules is not used.
    pub fn warning(self, warn: Warn) -> Self {
        Self { premises: Arc::new(Premises::new(&self.setup, warn)), ..self }
    }

    /// The names of the symmetries in use that rest on the user's word.
    pub fn assumed_symmetries(&self) -> impl Iterator<Item = &str> {
        let in_use = self.program().symmetries[..self.symmetries()].iter();
        in_use.filter(|symmetry| symmetry.is_assumed).map(|symmetry| &*symmetry.name)
    }

    /// The same game, to be solved at this pace.
    pub fn paced(&self, pace: Pace) -> Self {
        match pace {
            Pace::Full => self.clone(),
            Pace::Quick => Self { symmetric: false, native: false, ..self.clone() },
        }
    }

    pub fn program(&self) -> &Program {
        &self.setup.program
    }

    /// How many symmetries are in use.
    pub fn symmetries(&self) -> usize {
        if self.symmetric { self.program().symmetries.len() } else { 0 }
    }

    pub fn traits(&self) -> Traits {
        let program = self.program();
        Traits {
            kind: program.kind,
            puzzle: program.puzzle,
            endless_winner: program.endless_winner,
            has_again: program.again.is_some(),
            has_prefer: program.prefer.is_some(),
            has_stage: program.stage.is_some() && program.part.or(program.draw).is_none(),
            has_parts: program.part.is_some(),
            is_partisan: program.has_player,
            misere: self.misere,
            has_chance: program.draw.is_some(),
            has_symmetry: self.symmetric,
            ..Traits::default()
        }
    }

    /// The same, with what the end rules show about how soon a game can be won.
    pub(super) fn traits_of_ends(&self) -> Traits {
        let (program, (early, late)) = (self.program(), self.program().ends_around_moves());
        // `None` if it depends on the position.
        let value = |rule: &EndRule| match rule.result {
            EndResult::Win => Some(self.end_value(Some(1))),
            EndResult::Lose => Some(self.end_value(Some(-1))),
            EndResult::Draw => Some(self.end_value(Some(0))),
            _ => None,
        };
        let covers_stuck = late.iter().any(|it| matches!(it.condition.expr.kind, ExprKind::Stuck));
        let unruled = (!covers_stuck).then(|| Some(self.end_value(None)));
        let mut late_values = late.iter().map(value).chain(unruled);
        let mut values = early.iter().map(value).chain(late_values.clone());
        let takes_turns = program.again.is_none() && !program.puzzle;
        let claims =
            self.guidance.iter().flat_map(|it| it.iter()).flat_map(|(theory, are_used)| {
                program.theories[*theory].claims.iter().zip(are_used).filter(|it| *it.1)
            });
        let estimate =
            if program.kind == Kind::Cost { ClaimedBounds::LOW } else { ClaimedBounds::MOVES };
        let mut effects = claims.flat_map(|((kind, _), _)| guidance::effects(*kind));
        Traits {
            has_claims: self.guidance.is_some(),
            has_estimates: effects.any(|(bound, _)| *bound == estimate),
            ends_need_moves: early.is_empty(),
            wins_are_in_sight: late_values.all(|value| value == Some(0)),
            last_mover_never_loses: takes_turns && values.all(|it| matches!(it, Some(..=0))),
            ..self.traits()
        }
    }

    /// What a finished game is worth, given the result of the end rule that holds, if one does.
    #[inline]
    pub fn end_value(&self, ruled: Option<i64>) -> i64 {
        match ruled.unwrap_or_else(|| self.traits().stuck_value()) {
            value if self.misere => -value,
            0 if self.program().puzzle && self.program().kind == Kind::Outcome => -1,
            value => value,
        }
    }
}
