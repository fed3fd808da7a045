//! Fractions whose denominators are powers of two, of any size.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Neg, Sub};
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

const FRACTION_BITS: u64 = 24;

/// Each number has one representation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Dyadic {
    /// In units of 2^-24. Nearly every number is one, and they compare and add as words.
    Fixed(i64),
    /// A numerator and the exponent of the denominator, in lowest terms.
    Large(Arc<(BigInt, u64)>),
}

impl Dyadic {
    pub const ZERO: Self = Self::Fixed(0);

    /// `numerator / 2^exponent`.
    pub fn new(numerator: BigInt, exponent: u64) -> Self {
        let common = numerator.trailing_zeros().unwrap_or(exponent).min(exponent);
        let (numerator, exponent) = (numerator >> common, exponent - common);
        let fixed = FRACTION_BITS.checked_sub(exponent).and_then(|up| (&numerator << up).to_i64());
        fixed.map_or_else(|| Self::Large(Arc::new((numerator, exponent))), Self::Fixed)
    }

    pub fn integer(integer: i32) -> Self {
        Self::Fixed(i64::from(integer) << FRACTION_BITS)
    }

    /// The numerator and the exponent, in lowest terms.
    pub fn parts(&self) -> (BigInt, u64) {
        match self {
            Self::Fixed(units) => {
                ((units >> (FRACTION_BITS - self.exponent())).into(), self.exponent())
            }
            Self::Large(parts) => (**parts).clone(),
        }
    }

    pub fn exponent(&self) -> u64 {
        match self {
            Self::Fixed(units) => FRACTION_BITS.saturating_sub(units.trailing_zeros().into()),
            Self::Large(parts) => parts.1,
        }
    }

    /// One over 2 to this power.
    pub fn unit(exponent: u64) -> Self {
        match FRACTION_BITS.checked_sub(exponent) {
            Some(shift) => Self::Fixed(1 << shift),
            None => Self::new(1.into(), exponent),
        }
    }

    pub fn half(&self) -> Self {
        match self {
            Self::Fixed(units) if units % 2 == 0 => Self::Fixed(units / 2),
            _ => Self::new(self.parts().0, self.exponent() + 1),
        }
    }

    /// The greatest multiple of [`unit`](Self::unit) that is not above it.
    pub fn floor(&self, exponent: u64) -> Self {
        match self {
            _ if self.exponent() <= exponent => self.clone(),
            Self::Fixed(units) => Self::Fixed(units & -1 << (FRACTION_BITS - exponent)),
            Self::Large(parts) => Self::new(&parts.0 >> (parts.1 - exponent), exponent),
        }
    }

    /// The simplest number between two bounds, each with whether it is allowed itself. `None` is no bound.
    pub fn simplest(low: Option<(&Self, bool)>, high: Option<(&Self, bool)>) -> Option<Self> {
        let is_under = |a: &Self, b: &Self, is_allowed| a < b || is_allowed && a == b;
        let suits_high =
            |n: &Self| high.is_none_or(|(high, is_allowed)| is_under(n, high, is_allowed));
        match (low, high) {
            (Some(low), Some(high)) if !is_under(low.0, high.0, low.1 && high.1) => None,
            (Some((low, is_allowed)), _) if !is_under(low, &Self::ZERO, is_allowed) => {
                let least = |exponent| match low.floor(exponent) {
                    floor if is_allowed && floor == *low => floor,
                    floor => &floor + &Self::unit(exponent),
                };
                // Finer units suit once any does, so the coarsest is found by halving.
                let (mut fails, mut suits) =
                    (0, 1 + low.exponent().max(high.map_or(0, |it| it.0.exponent())));
                while fails < suits {
                    let middle = (fails + suits) / 2;
                    if suits_high(&least(middle)) { suits = middle } else { fails = middle + 1 }
                }
                Some(least(suits))
            }
            (_, Some((high, is_allowed))) if !suits_high(&Self::ZERO) => {
                let low = low.map(|(low, is_allowed)| (-low, is_allowed));
                let mirrored = Self::simplest(
                    Some((&-high, is_allowed)),
                    low.as_ref().map(|it| (&it.0, it.1)),
                );
                mirrored.map(|it| -&it)
            }
            _ => Some(Self::ZERO),
        }
    }

    /// The nearest that a picture needs.
    pub fn to_f64(&self) -> f64 {
        let (numerator, exponent) = self.floor(64).parts();
        numerator.to_f64().unwrap_or(f64::MAX) / 2f64.powi(exponent as i32)
    }

    /// The numerators over one denominator, and its exponent.
    #[cold]
    fn aligned(&self, other: &Self) -> (BigInt, BigInt, u64) {
        let ((a, of_a), (b, of_b)) = (self.parts(), other.parts());
        let exponent = of_a.max(of_b);
        (a << (exponent - of_a), b << (exponent - of_b), exponent)
    }
}

impl Ord for Dyadic {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if let (Self::Fixed(a), Self::Fixed(b)) = (self, other) {
            return a.cmp(b);
        }
        let (a, b, _) = self.aligned(other);
        a.cmp(&b)
    }
}

impl PartialOrd for Dyadic {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Add for &Dyadic {
    type Output = Dyadic;

    #[inline]
    fn add(self, other: Self) -> Dyadic {
        if let (Dyadic::Fixed(a), Dyadic::Fixed(b)) = (self, other)
            && let Some(sum) = a.checked_add(*b)
        {
            return Dyadic::Fixed(sum);
        }
        let (a, b, exponent) = self.aligned(other);
        Dyadic::new(a + b, exponent)
    }
}

impl Neg for &Dyadic {
    type Output = Dyadic;

    fn neg(self) -> Dyadic {
        match self {
            Dyadic::Fixed(units) if *units != i64::MIN => Dyadic::Fixed(-units),
            _ => Dyadic::new(-self.parts().0, self.exponent()),
        }
    }
}

impl Sub for &Dyadic {
    type Output = Dyadic;

    fn sub(self, other: Self) -> Dyadic {
        self + &-other
    }
}

impl fmt::Display for Dyadic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.parts() {
            (integer, 0) => write!(f, "{integer}"),
            (numerator, exponent) => write!(f, "{numerator}/{}", BigInt::from(1) << exponent),
        }
    }
}
