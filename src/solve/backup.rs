//! The worth of a position from the worths of its children, and why there may be none.

use crate::game::{Cycle, Edge, Error, ErrorKind, Goal, Key, Player, Result, Space, Worth};

/// The worth of a finished game.
#[inline]
pub(super) fn at_end(goal: Goal, value: i64) -> Result<Worth> {
    if goal == Goal::Grundy && value != -1 {
        return Err(no_grundy("it can end in something other than a loss for the player to move"));
    }
    Ok(goal.at_end(value))
}

/// The worth of a move to the player who makes it.
#[inline(always)]
pub(super) fn through(goal: Goal, edge: Edge, child: Worth) -> Result<Worth> {
    if goal == Goal::Grundy && edge.again {
        return Err(no_grundy("a player can move twice in a row"));
    }
    goal.through(edge, child)
}

/// Whichever `mover` would rather have.
#[inline(always)]
pub(super) fn better(goal: Goal, mover: Player, a: Worth, b: Worth) -> Worth {
    if goal.compare(mover, b, a).is_gt() { b } else { a }
}

/// No move is worse than this for `mover`, so it is where a running best starts.
#[inline(always)]
pub(super) fn worst(goal: Goal, mover: Player) -> Worth {
    match (goal, mover) {
        (Goal::Cost, Player::First) => Worth::plain(Worth::INFINITE),
        (Goal::Cost | Goal::Distance, _) => Worth { value: i64::MIN, distance: 0 },
        _ => Worth::plain(i64::MIN),
    }
}

/// The least natural number that is not among `values`, which are overwritten.
pub(super) fn mex(values: &mut [u64]) -> Worth {
    const PRESENT: u64 = 1 << 63;
    for index in 0..values.len() {
        if let Some(slot) = values.get_mut((values[index] & !PRESENT) as usize) {
            *slot |= PRESENT;
        }
    }
    Worth::plain(values.iter().take_while(|&&slot| slot & PRESENT != 0).count() as i64)
}

/// The worth of a position that has these moves, at least one. `scratch` saves an allocation.
#[inline(always)]
pub(super) fn combine(
    goal: Goal,
    mover: Player,
    moves: impl Iterator<Item = (Edge, Worth)>,
    scratch: &mut Vec<u64>,
) -> Result<Worth> {
    #[inline(always)]
    fn best(
        goal: Goal,
        mover: Player,
        moves: impl Iterator<Item = (Edge, Worth)>,
    ) -> Result<Worth> {
        let mut best = worst(goal, mover);
        for (edge, child) in moves {
            best = better(goal, mover, best, goal.through(edge, child)?);
        }
        Ok(best)
    }

    // A constant goal in each arm gives each its own tight loop.
    match goal {
        Goal::Outcome => best(Goal::Outcome, mover, moves),
        Goal::Distance => best(Goal::Distance, mover, moves),
        Goal::Score => best(Goal::Score, mover, moves),
        Goal::Cost => best(Goal::Cost, mover, moves),
        Goal::Grundy => {
            scratch.clear();
            for (edge, child) in moves {
                scratch.push(through(goal, edge, child)?.value as u64);
            }
            Ok(mex(scratch))
        }
    }
}

/// The error for a `cycle`, each of whose positions leads to the next and the last to the first.
#[cold]
pub(super) fn cycle_error<K: Key>(space: &dyn Space<K>, goal: Goal, cycle: &[K]) -> Error {
    let error = match goal {
        Goal::Grundy => no_grundy("play can cycle").about(Cycle),
        _ => Error::new(ErrorKind::Unsupported, "play can cycle, so search cannot solve this game")
            .help("use `--method retrograde`"),
    };
    error.note(cycle_note(space, cycle))
}

pub(super) fn cycle_note<K: Key>(space: &dyn Space<K>, cycle: &[K]) -> String {
    const SHOWN: usize = 12;
    let mut line: Vec<_> = cycle.iter().take(SHOWN).map(|&key| space.describe(key)).collect();
    if cycle.len() > SHOWN {
        line.push(format!("({} more)", cycle.len() - SHOWN));
    }
    line.push(space.describe(cycle[0]));
    format!("the cycle: {}", line.join(" -> "))
}

#[cold]
pub(crate) fn no_grundy(reason: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("this game has no Grundy values: {reason}"))
}

/// For a method that expands a position twice and is given other moves the second time.
#[cold]
pub(super) fn fickle_moves() -> Error {
    Error::new(ErrorKind::Rules, "a position's moves changed from one look to the next")
}
