//! Exact integers that depend on a position, in the form that suits the proof's logic.

use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::Signed;

use super::bits::Bits;
use super::logic::{Bit, Logic};
use super::pieces::Pieces;
use super::symbol::beyond;
use crate::automata::{Connective, Sign};
use crate::game::Result;

#[derive(Clone)]
pub(crate) enum Int {
    Bits(Bits),
    Pieces(Pieces),
}

/// Evaluates the same code on either form.
macro_rules! either {
    ($int:expr, |$a:ident| $code:expr) => {
        match $int {
            Int::Bits($a) => $code,
            Int::Pieces($a) => $code,
        }
    };
    ($left:expr, $right:expr, |$a:ident, $b:ident| $code:expr) => {
        match ($left, $right) {
            (Int::Bits($a), Int::Bits($b)) => $code,
            (Int::Pieces($a), Int::Pieces($b)) => $code,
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

    fn logic(&self) -> &Rc<Logic> {
        either!(self, |a| a.logic())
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
        }
    }

    /// Whether the two are plainly equal everywhere. On diagrams it misses none that are.
    pub fn is_same(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Bits(a), Self::Bits(b)) if a.is_same(b))
    }

    pub fn as_constant(&self) -> Option<BigInt> {
        either!(self, |a| a.as_constant())
    }

    /// Its value where a function of positions leads, given the preimage of any set under that
    /// function. It is 0 where the function leads nowhere.
    pub fn pulled_back(&self, preimage: impl Fn(&Bit) -> Bit) -> Self {
        either!(self, |a| a.pulled_back(preimage).into())
    }

    pub fn bitwise(&self, connective: Connective, other: &Self) -> Self {
        either!(self, other, |a, b| a.bitwise(connective, b).into())
    }

    pub fn choose(condition: &Bit, yes: &Self, no: &Self) -> Self {
        either!(yes, no, |yes, no| yes.or_else(condition, no).into())
    }

    pub fn is_true(&self) -> Bit {
        either!(self, |a| a.is_true())
    }

    pub fn equals(&self, other: &Self) -> Bit {
        either!(self, other, |a, b| a.equals(b))
    }

    pub fn is_less(&self, other: &Self) -> Bit {
        either!(self, other, |a, b| a.is_less(b))
    }

    pub fn is_between(&self, low: &Self, high: &Self) -> Bit {
        !(self.is_less(low) | high.is_less(self))
    }

    pub fn plus(&self, other: &Self) -> Self {
        either!(self, other, |a, b| a.plus(b).into())
    }

    pub fn minus(&self, other: &Self) -> Self {
        either!(self, other, |a, b| a.minus(b).into())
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
        either!(self, |a| a.times(factor).into())
    }

    /// The quotient rounded down, and the remainder. The divisor is not zero.
    pub fn divided(&self, divisor: &BigInt) -> (Self, Self) {
        if divisor.is_negative() {
            let (quotient, remainder) = self.negated().divided(&-divisor);
            return (quotient, remainder.negated());
        }
        either!(self, |a| {
            let (quotient, remainder) = a.divided(divisor);
            (quotient.into(), remainder.into())
        })
    }

    /// Whether it has a least value in a set.
    pub fn has_floor(&self, set: &Bit) -> Result<bool> {
        self.pieces().map_or(Ok(true), |pieces| pieces.has_floor(set))
    }

    /// Its least value in a set that is not empty, and the part of the set that has that value.
    pub fn least(&self, set: &Bit) -> Result<(BigInt, Bit)> {
        either!(self, |a| a.least(set))
    }

    /// Each value that it takes in a set, unless there are more than `most`.
    pub fn values(&self, set: &Bit, most: usize) -> Result<Option<Vec<BigInt>>> {
        either!(self, |a| a.values(set, most))
    }
}
