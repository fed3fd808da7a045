//! A sweep as a set of starts, for a solve of every position.

use std::sync::Arc;

use super::Session;
use super::play::State;
use super::solve::Solve;
use crate::game::{Error, ErrorKind, Result};
use crate::lang::{Position, Setup};

impl Session {
    /// The first start of the settings' sweeps that no `require` refuses.
    ///
    /// # Errors
    /// If there is none, or a param is swept.
    pub fn first_start(&mut self) -> Result<State> {
        let (setup, mut starts) = self.swept_starts(1)?;
        let position = super::Position::new(&setup, starts.remove(0));
        Ok(State { to_move: position.inner.player, position, banked: 0, is_under_way: false })
    }

    /// The state's position, and then any others that `solve` asks for.
    pub(super) fn starts(
        &mut self,
        State { position, .. }: &State,
        solve: &Solve,
    ) -> Result<Vec<Position>> {
        let mut starts = vec![position.inner.clone()];
        if solve.sweep && (solve.all || solve.save.is_some() || solve.hosts.is_some()) {
            let refusal = |why| Err(Error::new(ErrorKind::Input, why));
            if solve.scratch.is_some() || solve.hosts.is_some() {
                return refusal("a sweep of starts cannot be solved on disk or among hosts");
            }
            let (setup, swept) = self.swept_starts(usize::MAX)?;
            if position.is_sum() || setup.params != position.setup.params {
                return refusal("the position is a sum, or has other params than the sweep");
            }
            starts.extend(swept.into_iter().filter(|start| *start != position.inner));
        }
        Ok(starts)
    }

    /// At least one start, and at most so many.
    fn swept_starts(&mut self, most: usize) -> Result<(Arc<Setup>, Vec<Position>)> {
        self.call(|Self { family, settings, .. }| {
            let (program, budget) = (family.program.clone(), family.budget.clone());
            let (mut games, mut starts) = (None, Vec::new());
            let walked = settings.for_each(&program, &budget, &mut |given, _| {
                let Some((game, start)) = family.start_if_allowed(given)? else { return Ok(()) };
                if *games.get_or_insert(game) != game {
                    return Err(Error::new(ErrorKind::Input, "the sweep changes a param")
                        .help("one table is for one game, so sweep only fields and `player`"));
                }
                starts.push(start);
                // Nothing but an error ends the walk.
                if starts.len() == most {
                    Err(Error::new(ErrorKind::Limit, "enough starts"))
                } else {
                    Ok(())
                }
            });
            if starts.len() < most {
                walked?;
            }
            let none =
                || Error::new(ErrorKind::Input, "the sweep has no start that the rules allow");
            Ok((family.planner(games.ok_or_else(none)?).generator().variant.setup.clone(), starts))
        })
    }
}
