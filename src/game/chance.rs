//! The vocabulary of games of chance: how a move may fall, and what a position is expected to give.

use std::fmt;

use num_integer::Integer;

use super::{Edge, Error, Kind, Player, Result};

/// A chance, not always in its lowest terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Odds {
    pub weight: u64,
    pub total: u64,
}

impl Odds {
    pub const CERTAIN: Self = Self { weight: 1, total: 1 };

    /// In lowest terms. `None` unless that fits in 63 bits.
    pub fn new(weight: u128, total: u128) -> Option<Self> {
        let common = weight.gcd(&total);
        let total = i64::try_from(total / common).ok()?;
        Some(Self { weight: (weight / common) as u64, total: total as u64 })
    }

    pub fn reduced(self) -> Self {
        Self::new(self.weight.into(), self.total.into()).unwrap_or(self)
    }

    #[inline]
    pub fn to_f64(self) -> f64 {
        self.weight as i64 as f64 / self.total as i64 as f64
    }
}

impl fmt::Display for Odds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.weight, self.total)
    }
}

/// What tells one result of a move from its others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Luck {
    pub odds: Odds,
    /// It is the first of its move's results. The others follow it.
    pub is_first: bool,
    /// What was drawn, in order: `4`, or `4/2`.
    pub draws: String,
}

/// One result of one move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Branch<T> {
    pub to: T,
    pub gain: i64,
    pub odds: Odds,
    pub again: bool,
    /// As [`Luck::is_first`].
    pub is_first: bool,
}

impl<T> Branch<T> {
    pub fn new(to: T, edge: Edge, luck: Option<&Luck>) -> Self {
        let (odds, is_first) = luck.map_or((Odds::CERTAIN, true), |it| (it.odds, it.is_first));
        Self { to, gain: edge.weight, odds, again: edge.again, is_first }
    }

    #[inline]
    pub fn leading_to<U>(&self, to: U) -> Branch<U> {
        Branch { to, gain: self.gain, odds: self.odds, again: self.again, is_first: self.is_first }
    }

    /// The results of each move.
    #[inline]
    pub fn moves(all: &[Self]) -> impl Iterator<Item = &[Self]> {
        all.chunk_by(|_, next| !next.is_first)
    }
}

/// A game of chance over keys.
pub(crate) trait ChanceSpace<P>: Send {
    /// Makes room for a position, or for the one that an error is about. If the answer is true, all
    /// earlier keys are void.
    fn make_room(&mut self, position: &P, error: Option<&Error>) -> Result<bool>;

    /// A number that changes when the keys do.
    fn generation(&self) -> u64;

    fn key(&mut self, position: &P) -> Result<u128>;

    fn position(&self, key: u128) -> P;

    /// Whether keys may need over 64 bits.
    fn is_wide(&self) -> bool;

    /// Replaces `out` with each result of each move. If the game is over, gives its value instead.
    fn expand(&mut self, key: u128, out: &mut Vec<Branch<u128>>) -> Result<Option<i64>>;

    fn mover(&self, key: u128) -> Player;

    /// A move, by its place in move order, and its position, as an error names them.
    fn describe_move(&mut self, key: u128, place: usize) -> Result<String>;

    fn as_any(&self) -> &dyn std::any::Any;
}

/// An expected value, with bounds that certainly hold it. It displays only digits that are right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Expectation {
    kind: Kind,
    /// The bits of the value, and of its two bounds.
    bits: [u64; 3],
}

impl Expectation {
    /// Values below this are held to it as an absolute error, and not to a relative one.
    pub(crate) const NEGLIGIBLE: f64 = 1e-250;

    /// Rounds to the most digits on which the bounds agree, and widens them to hold that.
    pub(crate) fn new(kind: Kind, [low, high]: [f64; 2], precision: f64) -> Self {
        let low = if kind == Kind::Score { low } else { low.max(0.0) };
        let high = if kind == Kind::Outcome { high.min(1.0) } else { high };
        let agreed = agreed([low, high])
            .filter(|&value| Self::is_precise([low.min(value), high.max(value)], precision));
        let shortest = || {
            let mut roundings = (0..17).map(|digits| rounded(low.midpoint(high), digits));
            roundings.find(|it| (low..=high).contains(it)).unwrap_or(low)
        };
        let value = if low <= 0.0 && 0.0 <= high { 0.0 } else { agreed.unwrap_or_else(shortest) };
        // Adding 0 drops the sign of a zero.
        Self { kind, bits: [value, low.min(value), high.max(value)].map(|it| (it + 0.0).to_bits()) }
    }

    pub(crate) fn is_precise([low, high]: [f64; 2], precision: f64) -> bool {
        low == high || high - low <= (precision * low.abs().min(high.abs())).max(Self::NEGLIGIBLE)
    }

    /// The kind of its game: it is a chance of winning, a lead or a cost.
    pub fn kind(self) -> Kind {
        self.kind
    }

    /// The number. A cost may be infinite.
    pub fn value(self) -> f64 {
        f64::from_bits(self.bits[0])
    }

    /// The least and the greatest that the true value can be, rounding included.
    pub fn bounds(self) -> [f64; 2] {
        [self.bits[1], self.bits[2]].map(f64::from_bits)
    }
}

fn rounded(x: f64, digits: usize) -> f64 {
    format!("{x:.digits$e}").parse().unwrap_or(x)
}

/// The bounds, rounded to the most digits on which they agree.
fn agreed([low, high]: [f64; 2]) -> Option<f64> {
    (0..15)
        .rev()
        .find_map(|digits| Some(rounded(low, digits)).filter(|&it| it == rounded(high, digits)))
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match agreed(self.bounds()).unwrap_or(self.value()) {
            f64::INFINITY => f.pad("infinite"),
            value if value == 0.0 || (1e-6..1e16).contains(&value.abs()) => value.fmt(f),
            value => f.pad(&format!("{value:e}")),
        }
    }
}

/// The error for a question that has no meaning where there is chance.
pub(crate) fn not_with_chance(what: &str) -> Error {
    Error::new(super::ErrorKind::Unsupported, format!("a game of chance has no {what}"))
}

#[cfg(test)]
mod tests {
    use super::{Expectation, Kind};

    #[test]
    fn wide_bounds_show_only_the_digits_on_which_they_agree() {
        let wide = Expectation::new(Kind::Outcome, [0.911_078_445_42, 0.911_078_445_99], 1e-10);
        assert_eq!(wide.to_string(), "0.91107845");
    }
}
