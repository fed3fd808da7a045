//! What positions are worth, and how worth passes back through a move.

use std::cmp::Ordering;

use super::{Error, ErrorKind, Expectation, Result};

/// The result of a game for the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Outcome {
    /// The opponent can force a win.
    Loss = -1,
    /// Neither player can force a win.
    Draw = 0,
    /// The player to move can force a win.
    Win = 1,
}

impl Outcome {
    pub(crate) fn from_sign(value: i64) -> Self {
        [Self::Loss, Self::Draw, Self::Win][(value.signum() + 1) as usize]
    }
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(["loss", "draw", "win"][(*self as i64 + 1) as usize])
    }
}

/// One of the two players.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Player {
    /// Player 0, who minimizes in a cost game.
    #[default]
    First = 0,
    /// Player 1, who maximizes in a cost game.
    Second = 1,
}

impl Player {
    /// The opponent.
    #[must_use]
    pub fn other(self) -> Self {
        Self::from_bit(self == Self::First)
    }

    pub(crate) fn from_bit(second: bool) -> Self {
        if second { Self::Second } else { Self::First }
    }
}

/// What the players are after.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A win, or failing that a draw.
    #[default]
    Outcome,
    /// As many points more than the opponent as possible.
    Score,
    /// A total cost: low for the first player, high for the second.
    Cost,
}

impl Kind {
    /// `outcome`, `score` or `cost`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Outcome => "outcome",
            Self::Score => "score",
            Self::Cost => "cost",
        }
    }
}

/// What a position is worth to the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Value {
    /// The result of best play.
    Outcome(Outcome),
    /// The points still to be gained, less the opponent's.
    Score(i64),
    /// The cost still to come; `None` is infinite.
    Cost(Option<i64>),
    /// In a game of chance, what best play gives on average.
    Expected(Expectation),
}

impl Value {
    /// The kind of game that has such values.
    pub fn kind(self) -> Kind {
        match self {
            Self::Outcome(_) => Kind::Outcome,
            Self::Score(_) => Kind::Score,
            Self::Cost(_) => Kind::Cost,
            Self::Expected(expectation) => expectation.kind(),
        }
    }

    /// Its key in JSON: `expected`, or else its [kind's name](Kind::name).
    pub fn name(self) -> &'static str {
        if let Self::Expected(_) = self { "expected" } else { self.kind().name() }
    }

    pub(crate) fn new(kind: Kind, value: i64) -> Self {
        match kind {
            Kind::Outcome => Self::Outcome(Outcome::from_sign(value)),
            Kind::Score => Self::Score(value),
            Kind::Cost => Self::Cost((value != Worth::INFINITE).then_some(value)),
        }
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Outcome(outcome) => outcome.fmt(f),
            Self::Score(n) | Self::Cost(Some(n)) => n.fmt(f),
            Self::Cost(None) => f.pad("infinite"),
            Self::Expected(expectation) => expectation.fmt(f),
        }
    }
}

/// As a number, or else as the word that it displays.
impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Score(n) | Self::Cost(Some(n)) => n.serialize(out),
            Self::Expected(it) if it.value().is_finite() => it.value().serialize(out),
            word => out.collect_str(word),
        }
    }
}

/// The quantity that a solver computes, which fixes the meaning of a [`Worth`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Goal {
    /// `value` is an [`Outcome`].
    Outcome,
    /// `value` is an [`Outcome`], and `distance` the number of moves to the end.
    Distance,
    /// `value` is the Grundy value.
    Grundy,
    /// `value` is the mover's lead. Near a cycle, `distance` tells a move that makes progress.
    Score,
    /// `value` is the cost or [`Worth::INFINITE`]. `distance` is the number of moves that best
    /// play takes, which tells a free move that makes progress from one that goes round.
    Cost,
}

/// The solved value of a position under some [`Goal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Worth {
    pub value: i64,
    /// [`Worth::NO_DISTANCE`] for draws, for endless play and under goals that have none.
    pub distance: u32,
}

impl Worth {
    pub const INFINITE: i64 = i64::MAX;
    pub const NO_DISTANCE: u32 = u32::MAX;

    pub fn plain(value: i64) -> Self {
        Self { value, distance: Self::NO_DISTANCE }
    }

    /// The outcome that goes with a Grundy value.
    pub fn outcome_of_grundy(self) -> Self {
        Self::plain(if self.value == 0 { -1 } else { 1 })
    }

    /// A worth under the goal `held`, as one under `wanted`, if it tells that.
    pub fn under(self, held: Goal, wanted: Goal) -> Option<Self> {
        match (held, wanted) {
            (Goal::Grundy, Goal::Outcome) => Some(self.outcome_of_grundy()),
            (Goal::Distance, Goal::Outcome) => Some(Self::plain(self.value)),
            _ => (held == wanted).then_some(self),
        }
    }

    pub fn finite_distance(self) -> Option<u32> {
        (self.distance != Self::NO_DISTANCE).then_some(self.distance)
    }
}

/// What a move does besides changing the position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Edge {
    /// The points gained or the cost paid.
    pub weight: i64,
    /// The same player moves next; always so in a puzzle.
    pub again: bool,
}

impl Goal {
    /// The least that must be computed to value a game of this kind.
    pub fn of(kind: Kind) -> Self {
        match kind {
            Kind::Outcome => Self::Outcome,
            Kind::Score => Self::Score,
            Kind::Cost => Self::Cost,
        }
    }

    /// The worth of a finished game with this [`Expanded::End`](super::Expanded::End) value.
    #[inline]
    pub fn at_end(self, value: i64) -> Worth {
        match self {
            Self::Distance if value != 0 => Worth { value, distance: 0 },
            Self::Cost if value != Worth::INFINITE => Worth { value, distance: 0 },
            Self::Grundy => Worth::plain(0),
            _ => Worth::plain(value),
        }
    }

    /// The worth of a move to the player who makes it. A Grundy value passes unchanged.
    #[inline]
    pub fn through(self, edge: Edge, child: Worth) -> Result<Worth> {
        let value = match self {
            Self::Grundy => Some(child.value),
            Self::Outcome | Self::Distance if edge.again => Some(child.value),
            Self::Outcome | Self::Distance => Some(-child.value),
            Self::Score if edge.again => edge.weight.checked_add(child.value),
            Self::Score => edge.weight.checked_sub(child.value),
            Self::Cost if child.value == Worth::INFINITE => Some(Worth::INFINITE),
            Self::Cost => edge.weight.checked_add(child.value).filter(|&v| v != Worth::INFINITE),
        };
        let overflow = || Error::new(ErrorKind::Rules, "a total does not fit in 64 bits");
        Ok(Worth { value: value.ok_or_else(overflow)?, distance: child.distance.saturating_add(1) })
    }

    /// A number that is greater for a better worth, in all but a cost game.
    #[inline]
    pub fn rank(self, worth: Worth) -> i64 {
        match self {
            Self::Distance => worth.value * ((1 << 32) - i64::from(worth.distance)),
            _ => worth.value,
        }
    }

    /// `Greater` if `mover` would rather have `a` than `b`: the winner hurries, the loser delays.
    #[inline]
    pub fn compare(self, mover: Player, a: Worth, b: Worth) -> Ordering {
        let (by_value, sooner) = (a.value.cmp(&b.value), b.distance.cmp(&a.distance));
        match self {
            Self::Outcome | Self::Score => by_value,
            Self::Grundy => (a.value == 0).cmp(&(b.value == 0)),
            Self::Distance => by_value.then(if a.value > 0 { sooner } else { sooner.reverse() }),
            Self::Cost if mover == Player::First => by_value.reverse().then(sooner),
            Self::Cost => by_value.then(sooner.reverse()),
        }
    }
}
