//! A sweep as a set of starts, for a solve of every position.

use std::sync::Arc;

use super::Session;
use super::play::State;
use super::save::solve_all;
use super::solve::Solve;
use crate::engine::{MoveGenerator, RuleMoves};
use crate::game::{Codec, Error, ErrorKind, Result};
use crate::lang::{Given, Position, Program, Setup, Value};
use crate::plan::{Planner, Question};
use crate::solve::Solution;

/// So many starts are solved on their own, to learn which of the rest they reach.
const SCOUTS: usize = 1 << 16;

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

    /// At least one start, and at most so many. Some that earlier ones reach are left out.
    fn swept_starts(&mut self, most: usize) -> Result<(Arc<Setup>, Vec<Position>)> {
        self.call(|Self { family, settings, .. }| {
            let (program, budget) = (family.program.clone(), family.budget.clone());
            let (mut games, mut starts) = (None, Vec::new());
            let mut reached = None::<Reached>;
            let walked = settings.for_each(&program, &budget, &mut |given, _| {
                // The look-up costs far less than a `require` that tests for check, so it goes first
                // where it can.
                let spelt = reached.as_ref().and_then(|_| spelt_out(&program, given));
                let mut is_reached = |start| reached.as_mut().is_some_and(|it| it.has(start));
                if let Some(start) = &spelt
                    && family.game_if_allowed(given)? == games
                    && is_reached(start)
                {
                    return Ok(());
                }
                let Some((game, start)) = family.start_if_allowed(given)? else { return Ok(()) };
                if *games.get_or_insert(game) != game {
                    return Err(Error::new(ErrorKind::Input, "the sweep changes a param")
                        .help("one table is for one game, so sweep only fields and `player`"));
                }
                if spelt.is_none() && is_reached(&start) {
                    return Ok(());
                }
                starts.push(start);
                if starts.len() == SCOUTS && !family.planner(game).generator().traits().has_parts {
                    reached = Some(Reached::by(family.planner(game), &starts)?);
                }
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

/// The start that these settings give if the rules allow it, where no rule need run to know that.
fn spelt_out(program: &Program, given: &Given) -> Option<Position> {
    let is_whole = given.fields.len() == program.fields.len()
        && given.fields.iter().all(|(_, value)| matches!(value, Value::Int(_)))
        && given.player().is_some() == program.has_player;
    is_whole.then(|| given.partial_position(program))
}

/// What some starts reach. In an ending that is nearly every other start, and those would take a
/// hundred times the memory of their table.
struct Reached {
    solution: Arc<dyn Solution<u128>>,
    codec: Box<dyn Codec<Position>>,
}

impl Reached {
    fn by(planner: &mut Planner<RuleMoves>, starts: &[Position]) -> Result<Self> {
        let solved = solve_all(planner, starts, Question::default())?;
        // The whole sweep may need other keys, or suit another method.
        planner.replace_engine();
        Ok(Self { solution: solved.solutions[0].clone(), codec: solved.codec() })
    }

    fn has(&mut self, position: &Position) -> bool {
        // One that the keys cannot hold was not reached.
        self.codec.key(position).is_ok_and(|key| self.solution.get(key).is_some())
    }
}
