//! Assumed claims, as bounds on what the inner positions of a search are worth.

use crate::game::{ClaimedBounds, ErrorKind, Goal, Relation, Result};
use crate::lang::ir::ClaimKind;
use crate::lang::{Claimed, Machine, Position, Value};

/// Each theory that may guide a search, with whether each of its claims has earned that.
pub(crate) type Guidance = [(usize, Vec<bool>)];

/// Which of the three [`ClaimedBounds`] a claim sets, each with what is added to the number claimed. A truth
/// or a Grundy value counts as its outcome.
pub(super) fn effects(kind: ClaimKind) -> &'static [(usize, i64)] {
    use {ClaimedBounds as C, Relation::*};
    match kind {
        ClaimKind::Move | ClaimKind::Expected | ClaimKind::Bound(Goal::Grundy, _) => &[],
        ClaimKind::Value | ClaimKind::Class => &[],
        ClaimKind::Distance | ClaimKind::Bound(Goal::Distance, AtLeast) => &[(C::MOVES, 0)],
        ClaimKind::Bound(Goal::Distance, Above) => &[(C::MOVES, 1)],
        ClaimKind::Bound(Goal::Distance, _) | ClaimKind::Bound(_, Unlike) => &[],
        ClaimKind::Bound(_, AtLeast) => &[(C::LOW, 0)],
        ClaimKind::Bound(_, Above) => &[(C::LOW, 1)],
        ClaimKind::Bound(_, AtMost) => &[(C::HIGH, 0)],
        ClaimKind::Bound(_, Below) => &[(C::HIGH, -1)],
        _ => &[(C::LOW, 0), (C::HIGH, 0)],
    }
}

/// What native code must equal. A theory that fails at a position says nothing of it.
pub(super) fn interpreted(
    machine: &mut Machine,
    guidance: &Guidance,
    position: &Position,
) -> Result<ClaimedBounds> {
    let (mut bounds, program) = (ClaimedBounds::NONE, machine.setup().program.clone());
    for (theory, are_used) in guidance {
        let claims = match machine.claims(*theory, position) {
            Err(error) if error.kind() == ErrorKind::Rules => continue,
            claims => claims?,
        };
        for (index, claimed) in claims.into_iter().filter(|(index, _)| are_used[*index]) {
            let kind = program.theories[*theory].claims[index].0;
            let claimed = match claimed {
                Claimed::Value(value) if matches!(kind, ClaimKind::Win | ClaimKind::Grundy) => {
                    if value == Value::Int(0) {
                        -1
                    } else {
                        1
                    }
                }
                Claimed::Value(Value::Int(n)) => n,
                _ => continue,
            };
            for &(at, more) in effects(kind) {
                let (old, new) = (bounds.0[at], claimed.saturating_add(more));
                bounds.0[at] = if at == ClaimedBounds::HIGH { old.min(new) } else { old.max(new) };
            }
        }
    }
    Ok(bounds)
}

pub(crate) fn can_guide(kind: ClaimKind) -> bool {
    !effects(kind).is_empty()
}
