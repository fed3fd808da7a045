//! Integers in a mixed radix, for divisors that automata cannot count up to: a large constant, or a
//! linear sum of unknown params.
//!
//! A variable is `high * modulus + low`, with `0 <= low < modulus`. The low part of a linear sum then
//! lies between two small multiples of the modulus, so its carry is one of a few cases, each of
//! which is linear. The low part may itself be in a second radix.

use std::cell::RefCell;
use std::rc::Rc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::integer::Int;
use super::logic::Bit;
use super::symbol::beyond;
use crate::automata::Track;
use crate::game::Result;

/// Automata divide by up to this much themselves.
pub(crate) const LARGEST_PLAIN_DIVISOR: u32 = 256;
const LARGEST_CARRY: i64 = 64;

/// A modulus as a sum of tracks, and a constant.
pub(crate) type Divisor = (Vec<(Track, BigInt)>, BigInt);

/// What holds of the variables. Results mean nothing elsewhere, so each set that is asked about,
/// and each quantifier, must keep within it.
#[derive(Default)]
pub(crate) struct Domain(RefCell<Vec<(Vec<Track>, Bit)>>);

impl Domain {
    /// Adds a fact about these tracks. One about none is about the params.
    pub fn add(&self, tracks: &[Track], fact: &Bit) {
        self.0.borrow_mut().push((tracks.into(), fact.clone()));
    }

    fn of(&self, n: &Int) -> Bit {
        let facts = self.0.borrow();
        let matters = |tracks: &[Track]| tracks.is_empty() || tracks.iter().any(|&it| n.reads(it));
        n.logic().all(facts.iter().filter(|it| matters(&it.0)).map(|it| it.1.clone()))
    }
}

pub(crate) struct Radix {
    /// It is positive, and in a lower radix or none.
    pub modulus: Int,
    /// 1 for the lowest.
    pub depth: usize,
    pub domain: Rc<Domain>,
}

/// Its low part need not be reduced.
pub(crate) struct Mixed {
    pub high: Int,
    pub low: Int,
    pub radix: Rc<Radix>,
}

impl Radix {
    pub fn join(self: &Rc<Self>, high: Int, low: Int) -> Int {
        match high.as_constant() {
            Some(times) => self.modulus.times(&times).plus(&low),
            None => Int::Mixed(Rc::new(Mixed { high, low, radix: self.clone() })),
        }
    }

    /// The parts of an integer that is in this radix or below it.
    fn parts(&self, n: &Int) -> [Int; 2] {
        match (n, n.as_constant().zip(self.modulus.as_constant())) {
            (Int::Mixed(it), _) if it.radix.depth == self.depth => {
                [it.high.clone(), it.low.clone()]
            }
            (_, Some((constant, modulus))) => {
                let (high, low) = constant.div_mod_floor(&modulus);
                [n.number(high), n.number(low)]
            }
            _ => [n.number(0), n.clone()],
        }
    }

    /// Works on the high parts of two integers, and on the low ones.
    pub fn by_parts(self: &Rc<Self>, a: &Int, b: &Int, work: impl Fn(&Int, &Int) -> Int) -> Int {
        let ([a, b], [c, d]) = (self.parts(a), self.parts(b));
        self.join(work(&a, &c), work(&b, &d))
    }

    /// Each carry that a low part can have, from the least up, with where it has no greater one.
    fn carries(&self, low: &Int) -> Vec<(i64, Bit)> {
        let (domain, logic) = (self.domain.of(low), low.logic());
        let at_most = |carry: i64| low.is_less(&self.modulus.times(&(carry + 1).into()));
        let mut carries = vec![(0, at_most(0))];
        for step in [-1, 1] {
            loop {
                let (last, within) = carries[carries.len() - 1].clone();
                let next = if step < 0 { at_most(last - 1) } else { !within };
                if domain.meets(&next).ok() != Some(true) {
                    break;
                } else if last.abs() == LARGEST_CARRY {
                    logic.fail(beyond("a number that no small multiple of the divisor bounds"));
                }
                carries.push((last + step, if step < 0 { next } else { at_most(last + 1) }));
            }
            carries.sort_by_key(|it| it.0);
        }
        carries
    }

    /// Picks by the carry of a low part.
    fn by_carry<T>(&self, low: &Int, of: impl Fn(i64) -> T, choose: fn(&Bit, &T, &T) -> T) -> T {
        let carries = self.carries(low);
        let (greatest, others) = (carries[carries.len() - 1].0, &carries[..carries.len() - 1]);
        others.iter().rfold(of(greatest), |above, (carry, at)| choose(at, &of(*carry), &above))
    }

    /// The quotient by the modulus, and the remainder.
    pub fn reduced(&self, n: &Int) -> [Int; 2] {
        let [high, low] = self.parts(n);
        let with = |carry: i64| {
            [high.plus(&n.number(carry)), low.minus(&self.modulus.times(&carry.into()))]
        };
        self.by_carry(&low, with, |at, yes, no| [0, 1].map(|it| Int::choose(at, &yes[it], &no[it])))
    }

    pub fn is_negative(&self, n: &Int) -> Bit {
        let [high, low] = self.parts(n);
        self.by_carry(&low, |carry| high.is_less(&n.number(-carry)), Bit::choose)
    }

    pub fn is_zero(&self, n: &Int) -> Bit {
        let [high, low] = self.parts(n);
        n.logic().any(self.carries(&low).into_iter().map(|(carry, _)| {
            high.equals(&n.number(-carry)) & low.equals(&self.modulus.times(&carry.into()))
        }))
    }
}

impl Mixed {
    pub fn map(&self, work: impl Fn(&Int) -> Int) -> Int {
        self.radix.join(work(&self.high), work(&self.low))
    }

    /// The divisor is positive. What is left of the high part moves down, one case at a time.
    pub fn divided(&self, divisor: &BigInt) -> (Int, Int) {
        let count = divisor.to_u32().filter(|&it| it <= LARGEST_PLAIN_DIVISOR);
        if count.is_none() {
            self.high.logic().fail(beyond("unrelated large divisors"));
        }
        let (high, left) = self.high.divided(divisor);
        let moved = (1..count.unwrap_or(0)).fold(left.number(0), |others, times| {
            let is_it = left.equals(&left.number(times));
            Int::choose(&is_it, &self.radix.modulus.times(&times.into()), &others)
        });
        let (low, remainder) = moved.plus(&self.low).divided(divisor);
        (self.radix.join(high, low), remainder)
    }

    /// As [`Int::least`], for the least modulus in the set. `whole` is itself.
    pub fn least(&self, whole: &Int, set: &Bit) -> Result<(BigInt, Bit)> {
        let [high, low] = self.radix.reduced(whole);
        let (modulus, set) = self.radix.modulus.least(set)?;
        let (high, set) = high.least(&set)?;
        let (low, set) = low.least(&set)?;
        Ok((high * modulus + low, set))
    }

    /// As [`Int::values`]. `whole` is itself.
    pub fn values(&self, whole: &Int, set: &Bit, most: usize) -> Result<Option<Vec<BigInt>>> {
        let (mut rest, mut values) = (set & self.radix.domain.of(whole), Vec::new());
        for part in self.radix.reduced(whole) {
            if part.values(&rest, most)?.is_none() {
                return Ok(None);
            }
        }
        while rest.is_possible()? {
            if values.len() == most {
                return Ok(None);
            }
            let (value, there) = self.least(whole, &rest)?;
            rest = rest & !there;
            if values.contains(&value) {
                rest = rest & !whole.equals(&whole.number(value));
            } else {
                values.push(value);
            }
        }
        Ok(Some(values))
    }
}
