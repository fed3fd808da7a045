//! Finds a field that only caps the moves.
//!
//! The rules must show that no move's result and no end rule depends on the field, that a larger
//! value allows more, and that of each rule's moves it allows the first so many. A position is then
//! won exactly if its cap allows the first winning move of some rule.

use crate::compile::Cap;
use crate::lang::ir::{Builtin, EndResult, EndRule, ExprKind, MoveRule};
use crate::lang::{Machine, Program};
use crate::methods::Obstacle;
use crate::methods::tracer::Tracer;
use crate::methods::trend::Trend;

pub(super) fn find(program: &Program, machine: &mut Machine) -> Result<Cap, Obstacle> {
    if program.fields.len() < 2 || program.moves.is_empty() {
        return Err("it has no field besides the pile");
    } else if program
        .ends
        .iter()
        .any(|end| end.reads_stuck || !matches!(end.result, EndResult::Win | EndResult::Lose))
    {
        return Err("an end rule is a draw, or reads `stuck`");
    } else if program.moves.iter().any(|rule| rule.args.len() != 1) {
        return Err("a move does not have exactly one argument");
    } else if program.stage.is_some() {
        return Err("its `stage` would go unchecked");
    }
    let mut attempts: Vec<_> =
        (0..program.fields.len()).map(|field| as_cap(program, machine, field)).collect();
    attempts.swap_remove(attempts.iter().position(Result::is_ok).unwrap_or(attempts.len() - 1))
}

fn as_cap(program: &Program, machine: &mut Machine, field: usize) -> Result<Cap, Obstacle> {
    const INTRICATE: Obstacle = "a move is too intricate to follow";
    let fixed = vec![Trend::Fixed; program.fields.len()];
    let mut varying = fixed.clone();
    varying[field] = Trend::Shifted(field);
    let is_blind = |end: &EndRule| {
        Tracer::new(program, machine, varying.clone())
            .thunk(&end.condition)
            .is_some_and(|trend| trend.is_fixed())
    };
    if !program.ends.iter().all(is_blind) {
        return Err("an end rule reads the field that caps the moves");
    }
    let mut exhausting = Vec::new();
    for rule in &program.moves {
        let with_cap = Tracer::new(program, machine, varying.clone())
            .rule(rule, &Trend::Fixed)
            .ok_or(INTRICATE)?;
        if !with_cap.fields.iter().all(Trend::is_fixed) {
            return Err("no field is overwritten by every move, without being read");
        }
        if with_cap.may_fail {
            return Err("a move might fail for only some values of the field that caps it");
        }
        let with_argument = Tracer::new(program, machine, fixed.clone())
            .rule(rule, &Trend::Shifted(0))
            .ok_or(INTRICATE)?;
        let only_fails_later = |place| {
            with_argument.conditions.iter().all(|(other, trend)| *other != place || trend.falls())
        };
        let allows_a_prefix = |(place, trend): &(_, Trend)| {
            trend.is_fixed() || trend.rises() && only_fails_later(*place)
        };
        let range_grows = with_cap.ranges[0].is_fixed() || with_cap.ranges[0] == Trend::Growing;
        if !counts_up(rule) || !range_grows || !with_cap.conditions.iter().all(allows_a_prefix) {
            return Err(
                "the field that every move overwrites is not just an upper limit on the argument",
            );
        }
        let places = with_argument.conditions.iter().map(|((span, _), _)| *span);
        let all_links_fall = |span: &_| {
            with_argument
                .conditions
                .iter()
                .all(|((other, _), trend)| other != span || trend.falls())
        };
        exhausting.extend(places.filter(all_links_fall));
    }
    Ok(Cap { field, exhausting })
}

/// Whether the argument's range is in increasing order. The translator refuses a step that is not
/// known to be positive.
fn counts_up(rule: &MoveRule) -> bool {
    matches!(rule.args[0].1.kind, ExprKind::Through(..) | ExprKind::Builtin(Builtin::Range, _))
}
