//! The numbers that a search works in.
//!
//! A score is itself. A win in `d` moves is `MATE - d`, a loss in `d` is `d - MATE`, and a draw is 0,
//! so a null window on the number asks for a win within so many moves. A distance that would reach
//! zero stops at ±1, which says only who wins.

use super::table::{Bounds, LARGEST};
use crate::game::{ClaimedBounds, Goal, Traits, Worth};

pub(super) const MATE: i32 = 4000;

#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// It is not for scores.
    pub counts_moves: bool,
    /// Wins take an odd number of moves, and losses an even one.
    pub alternates: bool,
}

impl Scale {
    pub fn new(goal: Goal, traits: &Traits) -> Self {
        Self { counts_moves: goal != Goal::Score, alternates: traits.last_mover_never_loses }
    }

    /// The bounds of a position about which nothing is known.
    #[inline]
    pub fn widest(self) -> Bounds {
        let upper = if self.counts_moves { MATE } else { LARGEST };
        Bounds { lower: -upper, upper }
    }

    /// The bounds of a position in which the game is not over. There are none on a score.
    #[inline]
    pub fn in_play(self) -> Bounds {
        match self.counts_moves {
            true => Bounds { lower: 1 + i32::from(self.alternates) - MATE, upper: MATE - 1 },
            false => Bounds { lower: i32::MIN, upper: i32::MAX },
        }
    }

    /// What claims leave of the widest bounds.
    #[inline]
    pub fn claimed(self, ClaimedBounds([low, high, moves]): ClaimedBounds) -> Bounds {
        let Bounds { lower, upper } = self.widest();
        let within = |n: i64| n.clamp(lower.into(), upper.into()) as i32;
        if !self.counts_moves {
            return Bounds {
                lower: within(low).min(upper - 1),
                upper: within(high).max(lower + 1),
            };
        }
        let nearest = (MATE - within(moves)).max(1);
        let lower = if low >= 0 { low.min(1) as i32 } else { -nearest };
        Bounds { lower, upper: if high <= 0 { high.max(-1) as i32 } else { nearest } }
    }

    #[inline]
    pub fn at_end(self, value: i64) -> i64 {
        if self.counts_moves { value * i64::from(MATE) } else { value }
    }

    /// The value of a move, from that of its child.
    #[inline]
    pub fn through(self, gain: i16, again: bool, child: i32) -> i32 {
        let value = if again { child } else { -child };
        match self.counts_moves {
            true => value - i32::from(value > 1) + i32::from(value < -1),
            false => value + i32::from(gain),
        }
    }

    /// What to ask of the child, to tell whether a move reaches `target`.
    #[inline]
    pub fn target(self, gain: i16, again: bool, target: i32) -> i32 {
        let least = match self.counts_moves {
            true => target + i32::from(target > 1) - i32::from(target < 0),
            false => target - i32::from(gain),
        };
        if again { least } else { 1 - least }
    }

    /// How many moves ahead a search for this target can look, if that is limited.
    #[inline]
    pub fn horizon(self, target: i32) -> Option<i32> {
        (self.counts_moves && !(0..=1).contains(&target)).then(|| MATE - target.abs())
    }
}

/// The least number that is as good as a worth with this [rank](Goal::rank) under [`Goal::Distance`].
/// `None` if its distance is too great.
pub(super) fn of_rank(rank: i64) -> Option<i32> {
    let distance = (1 << 32) - i128::from(rank).abs();
    match rank {
        0 | 1 => Some(rank as i32),
        _ => (distance < i128::from(MATE) - 1)
            .then(|| rank.signum() as i32 * (MATE - distance.max(-1) as i32)),
    }
}

/// `None` if the number holds no distance.
pub(super) fn worth(number: i32) -> Option<Worth> {
    let distance = if number == 0 { Worth::NO_DISTANCE } else { (MATE - number.abs()) as u32 };
    (number.abs() != 1).then_some(Worth { value: number.signum().into(), distance })
}
