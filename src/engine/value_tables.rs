//! Every position with its canonical form, as a table holds them.

use hashbrown::HashMap;

use super::{Engine, MoveGenerator, RuleMoves, Solved, Valuer};
use crate::game::{Error, ErrorKind, Goal, Player, Result, Worth};
use crate::lang::Position;
use crate::partisan::StoredForm;

impl RuleMoves {
    /// Solves all that either player's moves reach, and lists each position once for each mover. Under
    /// [`Goal::Grundy`] it has the place of its form in the list that comes with it.
    pub fn solve_all_by_value(
        &mut self,
        engine: &mut Engine<Position>,
        starts: &[Position],
        goals: &[Goal],
    ) -> Result<(Solved<Position>, Vec<StoredForm>)> {
        if goals.contains(&Goal::Distance) {
            return Err(Error::new(
                ErrorKind::Unsupported,
                "canonical forms give outcomes, but no distances",
            ));
        } else if self.variant.symmetric && self.variant.program().symmetries_take_sides {
            let message = "a symmetry that reads `player` cannot be used for canonical forms";
            return Err(Error::new(ErrorKind::Unsupported, message).help("pass --no-symmetry"));
        }
        let budget = self.budget().clone();
        let mut valuer = Valuer::new(&self.variant, &budget).without_regions();
        valuer.terms(starts)?;
        let (mut list, mut places, mut entries, mut ends) =
            (Vec::new(), HashMap::new(), Vec::new(), 0);
        let (solved, mut forms) = valuer.take_solved();
        for (mut position, form) in solved {
            budget.poll()?;
            let place = forms.store(form, &mut list, &mut places)?;
            for mover in [Player::First, Player::Second] {
                position.player = mover;
                ends += u64::from(self.ending(&position)?.is_some());
                entries.push((position.clone(), forms.is_won_by(form, mover)?, place));
            }
        }
        let entry = |number: usize, goal| {
            let (position, is_won, place) = entries[number].clone();
            let value = if goal == Goal::Grundy { place.into() } else { 2 * i64::from(is_won) - 1 };
            Some((position, Worth::plain(value)))
        };
        Ok((engine.adopt(starts, goals, (entries.len(), ends), &entry)?, list))
    }
}
