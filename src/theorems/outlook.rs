//! A glance at how much lies beyond a position.

use std::ops::ControlFlow;

use hashbrown::HashSet;

use crate::compile::Variant;
use crate::engine::{MoveGenerator, RuleMoves, bits};
use crate::game::{Budget, Result};
use crate::lang::Position;
use crate::lang::ir::Variable;
use crate::lang::ir::visit::Mentions;

const MANY_MOVES: usize = 256;
const LONG_LINE: usize = 1000;
/// For the whole glance.
const EFFORT: u64 = 100_000;
/// No table has a cell for each value of so many bits.
const HOPELESS_BITS: u128 = 36;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Play {
    /// Few moves, and an early end or a repeat. Large numbers alone make no game hard.
    Brief,
    Long,
    Wide,
}

pub(super) fn play_from(variant: &Variant, position: &Position) -> Play {
    // It has a budget of its own, since it also explains why the user's has run out.
    let budget = Budget::default().with_effort(EFFORT).with_steps(EFFORT);
    let mut generator = RuleMoves::new(variant.clone(), budget);
    let mut follow = |takes_last: bool| -> Result<Play> {
        let (mut seen, mut next) = (HashSet::new(), Some(position.clone()));
        while let Some(at) = next.take().filter(|at| seen.insert(at.clone())) {
            let mut count = 0;
            generator.moves(&at, &mut |step| {
                if takes_last || count == 0 {
                    next = Some(step.child);
                }
                count += 1;
                if count < MANY_MOVES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            if count == MANY_MOVES {
                return Ok(Play::Wide);
            } else if seen.len() == LONG_LINE {
                return Ok(Play::Long);
            }
        }
        Ok(Play::Brief)
    };
    let mut plays = [false, true].into_iter().map(|last| follow(last).unwrap_or(Play::Long));
    plays.find(|&play| play != Play::Brief).unwrap_or(Play::Brief)
}

/// Whether only a theorem could answer.
pub(super) fn is_hopeless(variant: &Variant, position: &Position) -> bool {
    let program = variant.program();
    let rules: Vec<_> = program.moves.iter().map(|rule| Mentions::of_rule(program, rule)).collect();
    let changes = |field| {
        program.part.is_some() || rules.iter().any(|it| it.writes(Variable::Field(field)) > 0)
    };
    let changing = position.fields.iter().enumerate().filter(|(field, _)| changes(*field));
    let changing = Position::new(changing.map(|it| it.1.clone()).collect(), position.player);
    let longest = changing.fields.iter().filter_map(|it| it.as_list()).map(|it| it.len()).max();
    bits(&changing) > HOPELESS_BITS
        && match play_from(variant, position) {
            Play::Brief => false,
            // A long row that is used up from its ends has few positions.
            Play::Long => longest.is_none_or(|len| len < LONG_LINE / 16),
            Play::Wide => true,
        }
}
