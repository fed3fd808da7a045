//! Finds the vectors that a game's moves subtract.
//!
//! The rules must show that each move adds a fixed amount to each field, and that a move which is
//! legal stays legal as the fields grow. Then a few positions settle the rest: the top corner of
//! the box has every move, and a move that is legal exactly from its own amounts upward is so at
//! the least position where it could be, and not just short of that.

use std::ops::ControlFlow;

use crate::game::Budget;
use crate::lang::{Machine, Move, Position, Program, Value};
use crate::methods::Obstacle;
use crate::methods::tracer::Tracer;
use crate::methods::trend::Trend;

/// Each move takes a few microseconds to confirm.
const MOST_MOVES: usize = 1 << 20;

/// Fails unless the rules have the shape.
pub(super) fn confirm_shape(program: &Program, machine: &mut Machine) -> Result<(), Obstacle> {
    if !program.ends.is_empty() {
        return Err("it has an end rule");
    }
    for rule in &program.moves {
        let fields = (0..program.fields.len()).map(Trend::Itself).collect();
        let trends = Tracer::new(program, machine, fields)
            .rule(rule, &Trend::Fixed)
            .ok_or("a move is too intricate to follow")?;
        let is_shifted = |(index, trend): (usize, &Trend)| matches!(*trend, Trend::Itself(own) | Trend::Shifted(own) if own == index);
        if !trends.fields.iter().enumerate().all(is_shifted) {
            return Err("a move changes a field by an amount that depends on the position");
        }
        let ranges_grow =
            trends.ranges.iter().all(|range| range.is_fixed() || *range == Trend::Growing);
        if !ranges_grow || !trends.conditions.iter().all(|(_, condition)| condition.rises()) {
            return Err("a move may stop being legal as a field grows");
        }
        if trends.may_fail {
            return Err("a move might fail at a position that the sieve would never look at");
        }
    }
    crate::methods::confirm_stage(program, machine)
}

fn position(fields: &[usize]) -> Position {
    Position {
        fields: fields.iter().map(|&field| Value::Int(field as i64)).collect(),
        ..Position::default()
    }
}

/// What each move in the box subtracts.
pub(super) fn vectors(
    machine: &mut Machine,
    tops: &[usize],
    budget: &Budget,
) -> Result<Vec<Vec<usize>>, Obstacle> {
    const FAULT: Obstacle = "the rules fail somewhere in the box";
    const BYTES_A_MOVE: u64 = 256;
    let most = MOST_MOVES.min((budget.memory_left() / BYTES_A_MOVE) as usize);
    let mut moves: Vec<(Move, Option<Vec<usize>>)> = Vec::new();
    let listed = machine.moves(&position(tops), &mut |label, played| {
        let amount =
            |(&top, after): (&usize, &Value)| top.checked_sub(after.as_i64()?.try_into().ok()?);
        moves.push((label, tops.iter().zip(&played.position.fields).map(amount).collect()));
        if moves.len() > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    listed.map_err(|_| FAULT)?;
    if moves.len() > most {
        return Err("a position has too many moves");
    }
    let origin = position(&vec![0; tops.len()]);
    let confirmed = moves.into_iter().map(|(label, vector)| {
        let vector = vector.filter(|vector| vector.iter().any(|&amount| amount > 0));
        let vector = vector.ok_or("a move raises a field, takes it below 0 or changes nothing")?;
        let mut results =
            |fields: &[usize]| machine.play(&position(fields), &label).map_err(|_| FAULT);
        if results(&vector)?.iter().all(|played| played.position != origin) {
            return Err("a move needs more in a field than it takes");
        }
        for (axis, &amount) in vector.iter().enumerate().filter(|&(_, &amount)| amount > 0) {
            let mut short = tops.to_vec();
            short[axis] = amount - 1;
            if !results(&short)?.is_empty() {
                return Err("a move can take a field below 0");
            }
        }
        Ok(vector)
    });
    confirmed.collect()
}
