//! Integers of limited size, for decision diagrams: a truth value for each bit.

use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

use super::logic::{Bit, Logic};
use crate::automata::Connective;
use crate::game::Result;

/// Two's complement, lowest bit first. The last bit is the sign, and stands for all above it.
/// Every result gets the bits that it needs, so nothing wraps.
#[derive(Clone)]
pub(crate) struct Bits(Vec<Bit>);

impl Bits {
    pub fn signed(mut bits: Vec<Bit>) -> Self {
        while matches!(&bits[..], [.., below, sign] if below.is_same(sign)) {
            bits.pop();
        }
        Self(bits)
    }

    pub fn unsigned(logic: &Rc<Logic>, mut bits: Vec<Bit>) -> Self {
        bits.push(logic.constant(false));
        Self::signed(bits)
    }

    pub fn constant(logic: &Rc<Logic>, n: impl Into<BigInt>) -> Self {
        let n = n.into();
        Self::signed((0..=n.bits()).map(|place| logic.constant(n.bit(place))).collect())
    }

    fn number(&self, n: impl Into<BigInt>) -> Self {
        Self::constant(self.logic(), n)
    }

    pub fn logic(&self) -> &Rc<Logic> {
        self.0[0].logic()
    }

    /// With the sign.
    pub fn width(&self) -> usize {
        self.0.len()
    }

    fn bit(&self, place: usize) -> &Bit {
        &self.0[place.min(self.0.len() - 1)]
    }

    pub fn all(&self) -> &[Bit] {
        &self.0
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.pairs(other, 0).all(|(a, b)| a.is_same(b))
    }

    pub fn is_negative(&self) -> &Bit {
        self.bit(usize::MAX)
    }

    pub fn as_constant(&self) -> Option<BigInt> {
        let (sign, rest) = self.0.split_last()?;
        let start = -BigInt::from(sign.as_constant()?);
        rest.iter().rev().try_fold(start, |n, bit| Some(n * 2 + u8::from(bit.as_constant()?)))
    }

    pub fn pulled_back(&self, preimage: impl Fn(&Bit) -> Bit) -> Self {
        Self::signed(self.0.iter().map(preimage).collect())
    }

    pub fn bitwise(&self, connective: Connective, other: &Self) -> Self {
        self.paired(other, |a, b| a.join(connective, b))
    }

    fn paired(&self, other: &Self, join: impl Fn(&Bit, &Bit) -> Bit) -> Self {
        Self::signed(self.pairs(other, 0).map(|(a, b)| join(a, b)).collect())
    }

    fn pairs<'a>(
        &'a self,
        other: &'a Self,
        extra: usize,
    ) -> impl Iterator<Item = (&'a Bit, &'a Bit)> {
        (0..self.width().max(other.width()) + extra).map(|at| (self.bit(at), other.bit(at)))
    }

    /// Itself where a condition holds, and elsewhere the other.
    pub fn or_else(&self, condition: &Bit, other: &Self) -> Self {
        self.paired(other, |yes, no| condition.choose(yes, no))
    }

    pub fn is_true(&self) -> Bit {
        self.logic().any(self.0.iter().cloned())
    }

    pub fn equals(&self, other: &Self) -> Bit {
        self.logic().all(self.pairs(other, 0).map(|(a, b)| !(a ^ b)))
    }

    pub fn is_less(&self, other: &Self) -> Bit {
        // The highest difference decides, and in the sign a set bit is the lesser.
        let unsigned = self
            .pairs(other, 0)
            .fold(self.logic().constant(false), |lower, (a, b)| (a ^ b).choose(b, &lower));
        (self.is_negative() ^ other.is_negative()).choose(self.is_negative(), &unsigned)
    }

    fn add_with_carry(&self, other: &Self, carry: bool) -> Self {
        let mut carry = self.logic().constant(carry);
        let sums = self.pairs(other, 1).map(|(a, b)| {
            let differ = a ^ b;
            let sum = &differ ^ &carry;
            carry = differ.choose(&carry, a);
            sum
        });
        Self::signed(sums.collect())
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.add_with_carry(other, false)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.add_with_carry(&Self(other.0.iter().map(|bit| !bit).collect()), true)
    }

    fn negated(&self) -> Self {
        self.number(0).minus(self)
    }

    fn abs(&self) -> Self {
        self.negated().or_else(self.is_negative(), self)
    }

    fn shifted_left(&self, count: usize) -> Self {
        let zeros = std::iter::repeat_n(self.logic().constant(false), count);
        Self::signed(zeros.chain(self.0.iter().cloned()).collect())
    }

    fn shifted_right(&self, count: usize) -> Self {
        Self(self.0[count.min(self.width() - 1)..].to_vec())
    }

    pub fn times(&self, factor: &BigInt) -> Self {
        let (size, zero) = (factor.magnitude(), self.number(0));
        let places = (0..size.bits()).filter(|&place| size.bit(place));
        let product = places.fold(zero, |sum, place| sum.plus(&self.shifted_left(place as usize)));
        if factor.is_negative() { product.negated() } else { product }
    }

    /// The divisor is positive.
    pub fn divided(&self, divisor: &BigInt) -> (Self, Self) {
        let largest = self.number(divisor - 1);
        if divisor.magnitude().count_ones() == 1 {
            let quotient = self.shifted_right(divisor.bits() as usize - 1);
            return (quotient, self.bitwise(Connective::And, &largest));
        }
        // Long division, of ~n where n is negative: n // d is then ~(~n // d).
        let (sign, step) = (self.is_negative(), self.number(divisor.clone()));
        let (mut quotient, mut rest) = (Vec::new(), self.number(0));
        for bit in self.0.iter().rev() {
            rest.0.insert(0, bit ^ sign);
            let reduced = rest.minus(&step);
            quotient.push(!reduced.is_negative() ^ sign);
            rest = rest.or_else(reduced.is_negative(), &reduced);
        }
        quotient.reverse();
        (Self::signed(quotient), largest.minus(&rest).or_else(sign, &rest))
    }

    pub fn popcount(&self) -> Self {
        let add = |sum: Self, bit| sum.plus(&Self::unsigned(self.logic(), vec![bit]));
        self.abs().0.into_iter().fold(self.number(0), add)
    }

    pub fn bit_length(&self) -> Self {
        let longer = |below, (bit, length)| self.number(length).or_else(bit, &below);
        self.abs().0.iter().zip(1usize..).fold(self.number(0), longer)
    }

    pub fn least(&self, set: &Bit) -> Result<(BigInt, Bit)> {
        let (mut value, mut set) = (BigInt::zero(), set.clone());
        for (depth, bit) in self.0.iter().rev().enumerate() {
            let is_sign = depth == 0;
            let lower = if is_sign { &set & bit } else { &set & !bit };
            let is_lower = lower.is_possible()?;
            value = if is_sign { -BigInt::from(is_lower) } else { value * 2 + u8::from(!is_lower) };
            if is_lower {
                set = lower;
            }
        }
        Ok((value, set))
    }

    pub fn values(&self, set: &Bit, most: usize) -> Result<Option<Vec<BigInt>>> {
        let (mut values, sign) = (Vec::new(), self.width() - 1);
        let mut pending = vec![(set.clone(), self.width(), BigInt::zero())];
        while let Some((set, undecided, value)) = pending.pop() {
            if !set.is_possible()? {
                continue;
            }
            let Some(place) = undecided.checked_sub(1) else {
                if values.len() == most {
                    return Ok(None);
                }
                values.push(value);
                continue;
            };
            let weight = if place == sign { -BigInt::one() } else { BigInt::one() } << place;
            pending.push((&set & &self.0[place], place, &value + weight));
            pending.push((set & !&self.0[place], place, value));
        }
        Ok(Some(values))
    }
}
