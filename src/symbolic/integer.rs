//! Exact integers that depend on a position, in the form that suits the proof's logic.

use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::Signed;

use super::bits::Bits;
use super::logic::{Bit, Logic};
use super::mixed::{Mixed, Radix};
use super::pieces::Pieces;
use super::symbol::beyond;
use crate::automata::{Connective, Sign, Track};
use crate::game::Result;

#[derive(Clone)]
pub(crate) enum Int {
    Bits(Bits),
    Pieces(Pieces),
    /// Made of pieces.
    Mixed(Rc<Mixed>),
}

/// Evaluates the same code on bits or pieces, and other code in a mixed radix.
macro_rules! either {
    ($int:expr, |$a:ident| $code:expr, |$mixed:pat_param| $other:expr) => {
        match $int {
            Int::Bits($a) => $code,
            Int::Pieces($a) => $code,
            Int::Mixed($mixed) => $other,
        }
    };
    ($left:expr, $right:expr, |$a:ident, $b:ident| $code:expr, |$radix:pat_param| $other:expr) => {
        match ($left, $right, $left.radix_with($right)) {
            (Int::Bits($a), Int::Bits($b), _) => $code,
            (Int::Pieces($a), Int::Pieces($b), _) => $code,
            (.., Some($radix)) => $other,
            _ => unreachable!("a proof has one logic"),
        }
    };
}

impl From<Bits> for Int {
    fn from(bits: Bits) -> Self {
        Self::Bits(bits)
    }
}

impl From<Pieces> for Int {
    fn from(pieces: Pieces) -> Self {
        Self::Pieces(pieces)
    }
}

impl Int {
    pub fn constant(logic: &Rc<Logic>, n: impl Into<BigInt>) -> Self {
        match logic.arithmetic() {
            Some(_) => Pieces::constant(logic, n.into()).into(),
            None => Bits::constant(logic, n).into(),
        }
    }

    /// 1 where it is true, and else 0.
    pub fn of_truth(truth: &Bit) -> Self {
        Self::choose(truth, &Self::constant(truth.logic(), 1), &Self::constant(truth.logic(), 0))
    }

    /// A constant for use with this integer.
    pub fn number(&self, n: impl Into<BigInt>) -> Self {
        Self::constant(self.logic(), n)
    }

    pub(super) fn logic(&self) -> &Rc<Logic> {
        either!(self, |a| a.logic(), |it| it.high.logic())
    }

    /// How many radices it is in.
    pub fn depth(&self) -> usize {
        if let Self::Mixed(mixed) = self { mixed.radix.depth } else { 0 }
    }

    /// The highest that either is in.
    fn radix_with<'a>(&'a self, other: &'a Self) -> Option<&'a Rc<Radix>> {
        let deeper = if self.depth() < other.depth() { other } else { self };
        if let Self::Mixed(mixed) = deeper { Some(&mixed.radix) } else { None }
    }

    /// Whether a track may make a difference to it.
    pub(super) fn reads(&self, track: Track) -> bool {
        match self {
            Self::Mixed(mixed) => mixed.high.reads(track) || mixed.low.reads(track),
            plain => plain.pieces().is_ok_and(|pieces| pieces.reads(track)),
        }
    }

    /// An integer in no radix, which under fixed params has a floor just where this one has.
    pub fn leading(&self) -> Self {
        let Self::Mixed(mixed) = self else { return self.clone() };
        let [high, _] = mixed.radix.reduced(self);
        high
    }

    /// With the sign. `None` if it has no limit.
    pub fn width(&self) -> Option<usize> {
        if let Self::Bits(bits) = self { Some(bits.width()) } else { None }
    }

    pub fn pieces(&self) -> Result<&Pieces> {
        if let Self::Pieces(pieces) = self { Ok(pieces) } else { Err(beyond("digits")) }
    }

    pub fn bits(&self) -> Result<&Bits> {
        let Self::Bits(bits) = self else { return Err(beyond("a count of an unknown's bits")) };
        Ok(bits)
    }

    pub fn is_negative(&self) -> Bit {
        match self {
            Self::Bits(bits) => bits.is_negative().clone(),
            Self::Pieces(pieces) => pieces.has_sign(Sign::Negative),
            Self::Mixed(mixed) => mixed.radix.is_negative(self),
        }
    }

    /// Whether the two are plainly equal everywhere. On diagrams it misses none that are.
    pub fn is_same(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Bits(a), Self::Bits(b)) if a.is_same(b))
    }

    pub fn as_constant(&self) -> Option<BigInt> {
        either!(self, |a| a.as_constant(), |_| None)
    }

    /// Its value where a function of positions leads, given the preimage of any set under that
    /// function. It is 0 where the function leads nowhere.
    pub fn pulled_back(&self, preimage: &dyn Fn(&Bit) -> Bit) -> Self {
        either!(self, |a| a.pulled_back(preimage).into(), |it| it
            .map(|it| it.pulled_back(preimage)))
    }

    pub fn bitwise(&self, connective: Connective, other: &Self) -> Self {
        either!(self, other, |a, b| a.bitwise(connective, b).into(), |_| {
            if connective == Connective::And || self.as_constant() != Some(BigInt::ZERO) {
                self.logic().fail(beyond("bit operations beside a large or unknown divisor"));
            }
            other.clone()
        })
    }

    pub fn choose(condition: &Bit, yes: &Self, no: &Self) -> Self {
        either!(yes, no, |yes, no| yes.or_else(condition, no).into(), |radix| {
            radix.by_parts(yes, no, |yes, no| Self::choose(condition, yes, no))
        })
    }

    pub fn is_true(&self) -> Bit {
        either!(self, |a| a.is_true(), |it| !it.radix.is_zero(self))
    }

    pub fn equals(&self, other: &Self) -> Bit {
        either!(self, other, |a, b| a.equals(b), |_| !self.minus(other).is_true())
    }

    pub fn is_less(&self, other: &Self) -> Bit {
        either!(self, other, |a, b| a.is_less(b), |_| self.minus(other).is_negative())
    }

    pub fn is_between(&self, low: &Self, high: &Self) -> Bit {
        !(self.is_less(low) | high.is_less(self))
    }

    pub fn plus(&self, other: &Self) -> Self {
        either!(self, other, |a, b| a.plus(b).into(), |it| it.by_parts(self, other, Self::plus))
    }

    pub fn minus(&self, other: &Self) -> Self {
        either!(self, other, |a, b| a.minus(b).into(), |it| it.by_parts(self, other, Self::minus))
    }

    pub fn sum<'a>(logic: &Rc<Logic>, terms: impl IntoIterator<Item = &'a Self>) -> Self {
        terms.into_iter().fold(Self::constant(logic, 0), |sum, term| sum.plus(term))
    }

    pub fn negated(&self) -> Self {
        self.number(0).minus(self)
    }

    pub fn abs(&self) -> Self {
        Self::choose(&self.is_negative(), &self.negated(), self)
    }

    pub fn min(&self, other: &Self) -> Self {
        Self::choose(&self.is_less(other), self, other)
    }

    pub fn max(&self, other: &Self) -> Self {
        Self::choose(&self.is_less(other), other, self)
    }

    pub fn times(&self, factor: &BigInt) -> Self {
        either!(self, |a| a.times(factor).into(), |it| it.map(|it| it.times(factor)))
    }

    /// The quotient rounded down, and the remainder. The divisor is not zero.
    pub fn divided(&self, divisor: &BigInt) -> (Self, Self) {
        if divisor.is_negative() {
            let (quotient, remainder) = self.negated().divided(&-divisor);
            return (quotient, remainder.negated());
        }
        either!(
            self,
            |a| {
                let (quotient, remainder) = a.divided(divisor);
                (quotient.into(), remainder.into())
            },
            |it| it.divided(divisor)
        )
    }

    /// Whether it has a least value in a set.
    pub fn has_floor(&self, set: &Bit) -> Result<bool> {
        self.leading().pieces().map_or(Ok(true), |pieces| pieces.has_floor(set))
    }

    /// Its least value in a set that is not empty, and the part of the set that has that value.
    pub fn least(&self, set: &Bit) -> Result<(BigInt, Bit)> {
        either!(self, |a| a.least(set), |it| it.least(self, set))
    }

    /// Each value that it takes in a set, unless there are more than `most`.
    pub fn values(&self, set: &Bit, most: usize) -> Result<Option<Vec<BigInt>>> {
        either!(self, |a| a.values(set, most), |it| it.values(self, set, most))
    }
}
