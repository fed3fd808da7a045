//! The kinds of number that values are worked out in.

use std::cell::{Cell, RefCell};
use std::fmt;

use dashu_int::ops::BitTest;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use hashbrown::HashMap;
use num_integer::Integer;

use super::model::Model;
use super::{Fuel, Stakes, strategies};
use crate::game::{Answered, Branch, Odds};

/// Of all the operations, only `add`, `best`, `exceeds` and `mul` by a chance take an infinite cost.
pub(crate) trait Arithmetic: Sized {
    type Number: Clone;
    const IS_EXACT: bool = true;

    fn integer(&self, n: i64) -> Self::Number;
    fn chance(&self, odds: Odds) -> Self::Number;
    fn infinite(&self) -> Self::Number;
    fn is_infinite(&self, x: &Self::Number) -> bool;
    fn add(&self, a: &Self::Number, b: &Self::Number) -> Self::Number;
    fn sub(&self, a: &Self::Number, b: &Self::Number) -> Self::Number;
    /// `chance` is positive.
    fn mul(&self, x: &Self::Number, chance: &Self::Number) -> Self::Number;
    fn div(&self, x: &Self::Number, chance: &Self::Number) -> Self::Number;
    /// Whether `a` is certainly the greater.
    fn exceeds(&self, a: &Self::Number, b: &Self::Number) -> bool;

    fn best(&self, a: Self::Number, b: Self::Number, maximizes: bool) -> Self::Number {
        if self.is_better(&b, &a, maximizes) { b } else { a }
    }

    fn is_better(&self, a: &Self::Number, b: &Self::Number, maximizes: bool) -> bool {
        if maximizes { self.exceeds(a, b) } else { self.exceeds(b, a) }
    }

    /// The work of an operation on it.
    fn work(&self, _x: &Self::Number) -> u64 {
        1
    }

    /// Whether something was asked that these numbers cannot do, so that later results mean nothing.
    fn has_failed(&self) -> bool {
        false
    }

    /// What a move is worth to the player who makes it.
    fn of_move<'a, T>(
        &self,
        stakes: Stakes,
        results: &[Branch<T>],
        value: impl Fn(&T) -> &'a Self::Number,
    ) -> Self::Number
    where
        Self::Number: 'a,
    {
        results.iter().fold(self.integer(0), |sum, result| {
            self.add(&sum, &self.of_result(stakes, result, value(&result.to)))
        })
    }

    /// What one result adds to that.
    fn of_result<T>(
        &self,
        stakes: Stakes,
        result: &Branch<T>,
        child: &Self::Number,
    ) -> Self::Number {
        let mut value = match stakes.flips(result.again) {
            true => self.sub(&self.integer(stakes.whole()), child),
            false => child.clone(),
        };
        if result.gain != 0 {
            value = self.add(&value, &self.integer(result.gain));
        }
        self.mul(&value, &self.chance(result.odds))
    }

    /// The values of a model whose costs are finite. `endless` is `None` if play always leaves it.
    fn solve(
        &self,
        model: &Model<Self::Number>,
        endless: Option<&Self::Number>,
        fuel: &mut Fuel,
    ) -> Answered<Vec<Self::Number>> {
        model.unfolded(self, |model| strategies::solve(self, model, endless, fuel))
    }
}

/// A rational number, or an infinite cost.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fraction {
    Finite(RBig),
    Infinite,
}

impl Fraction {
    pub fn of_float(x: f64) -> Self {
        RBig::try_from(x).map_or(Self::Infinite, Self::Finite)
    }

    /// The number that the shortest decimal for this one spells.
    pub fn of_decimal(x: f64) -> Self {
        let text = x.to_string();
        let (whole, places) = text.split_once('.').unwrap_or((&text, ""));
        Self::parse(&format!("{whole}{places}"), &format!("1{}", "0".repeat(places.len())))
            .unwrap_or(Self::Infinite)
    }

    /// From decimal digits. The denominator is positive.
    pub fn parse(numerator: &str, denominator: &str) -> Option<Self> {
        Some(Self::Finite(RBig::from_parts(numerator.parse().ok()?, denominator.parse().ok()?)))
    }

    pub fn bounds(&self) -> [f64; 2] {
        let Self::Finite(x) = self else { return [f64::INFINITY; 2] };
        match x.to_f64().value() {
            near if x.is_int() && near.abs() < 1e15 => [near; 2],
            near => [near.min(f64::MAX).next_down(), near.next_up()],
        }
    }

    /// `None` if it is infinite, or its denominator has no inverse.
    pub fn residue(&self, modulus: u64) -> Option<u64> {
        let Self::Finite(x) = self else { return None };
        let reduced = |n: IBig| i128::try_from(n % IBig::from(modulus)).ok();
        let numerator = reduced(x.numerator().clone())?.rem_euclid(modulus.into());
        let inverse = inverse(reduced(x.denominator().clone().into())? as u64, modulus)?;
        Some((numerator as u128 * u128::from(inverse) % u128::from(modulus)) as u64)
    }

    /// The nearest multiple of 10^-places, or of two the even one, times 10^places.
    pub fn rounded(&self, places: u16) -> Option<IBig> {
        let Self::Finite(x) = self else { return None };
        let scaled = x * RBig::from(UBig::from(10u8).pow(places.into()));
        let raised = scaled + RBig::from_parts(1.into(), 2u8.into());
        let nearest = raised.floor();
        Some(if raised.is_int() && nearest.bit(0) { nearest - IBig::ONE } else { nearest })
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Finite(x) => x.fmt(f),
            Self::Infinite => f.write_str("infinite"),
        }
    }
}

pub(crate) struct Rationals;

fn combine(a: &Fraction, b: &Fraction, op: fn(&RBig, &RBig) -> RBig) -> Fraction {
    match (a, b) {
        (Fraction::Finite(a), Fraction::Finite(b)) => Fraction::Finite(op(a, b)),
        _ => Fraction::Infinite,
    }
}

impl Arithmetic for Rationals {
    type Number = Fraction;

    fn integer(&self, n: i64) -> Fraction {
        Fraction::Finite(n.into())
    }

    fn chance(&self, odds: Odds) -> Fraction {
        Fraction::Finite(RBig::from_parts(odds.weight.into(), odds.total.into()))
    }

    fn infinite(&self) -> Fraction {
        Fraction::Infinite
    }

    fn is_infinite(&self, x: &Fraction) -> bool {
        *x == Fraction::Infinite
    }

    fn add(&self, a: &Fraction, b: &Fraction) -> Fraction {
        combine(a, b, |a, b| a + b)
    }

    fn sub(&self, a: &Fraction, b: &Fraction) -> Fraction {
        combine(a, b, |a, b| a - b)
    }

    fn mul(&self, a: &Fraction, b: &Fraction) -> Fraction {
        combine(a, b, |a, b| a * b)
    }

    fn div(&self, a: &Fraction, b: &Fraction) -> Fraction {
        combine(a, b, |a, b| a / b)
    }

    fn exceeds(&self, a: &Fraction, b: &Fraction) -> bool {
        a > b
    }

    fn work(&self, x: &Fraction) -> u64 {
        let Fraction::Finite(x) = x else { return 1 };
        let words = (x.numerator().bit_len() + x.denominator().bit_len()) as u64 / 128;
        16 + 32 * words + words * words / 2
    }
}

fn inverse(x: u64, modulus: u64) -> Option<u64> {
    let found = i128::from(x).extended_gcd(&modulus.into());
    (found.gcd == 1).then(|| found.x.rem_euclid(modulus.into()) as u64)
}

/// Integers modulo a number below 2^63. They cannot be compared, so they serve only where nobody has
/// a choice.
pub(crate) struct Residues {
    pub modulus: u64,
    inverses: RefCell<HashMap<u64, u64>>,
    has_failed: Cell<bool>,
}

impl Residues {
    pub const INFINITE: u64 = u64::MAX;
    const MOST_INVERSES_KEPT: usize = 1 << 16;

    pub fn new(modulus: u64) -> Self {
        Self { modulus, inverses: RefCell::default(), has_failed: Cell::new(false) }
    }
}

impl Arithmetic for Residues {
    type Number = u64;

    fn integer(&self, n: i64) -> u64 {
        n.rem_euclid(self.modulus as i64) as u64
    }

    fn chance(&self, odds: Odds) -> u64 {
        self.div(&odds.weight, &odds.total)
    }

    fn infinite(&self) -> u64 {
        Self::INFINITE
    }

    fn is_infinite(&self, x: &u64) -> bool {
        *x == Self::INFINITE
    }

    fn add(&self, &a: &u64, &b: &u64) -> u64 {
        if a.max(b) == Self::INFINITE { Self::INFINITE } else { (a + b) % self.modulus }
    }

    fn sub(&self, a: &u64, b: &u64) -> u64 {
        self.add(a, &(self.modulus - b))
    }

    fn mul(&self, &a: &u64, &b: &u64) -> u64 {
        match a.checked_mul(b) {
            _ if a == Self::INFINITE => a,
            Some(product) => product % self.modulus,
            None => (u128::from(a) * u128::from(b) % u128::from(self.modulus)) as u64,
        }
    }

    fn div(&self, a: &u64, &b: &u64) -> u64 {
        let mut inverses = self.inverses.borrow_mut();
        if inverses.len() == Self::MOST_INVERSES_KEPT {
            inverses.clear();
        }
        let inverse = inverses.entry(b).or_insert_with(|| {
            inverse(b, self.modulus).unwrap_or_else(|| self.has_failed.replace(true).into())
        });
        self.mul(a, inverse)
    }

    fn exceeds(&self, _: &u64, _: &u64) -> bool {
        self.has_failed.set(true);
        false
    }

    fn has_failed(&self) -> bool {
        self.has_failed.get()
    }
}
