//! Automata for linear constraints, addition among them, made from a system's recurrence.
//!
//! With `n` digits to go, those read so far add up to `c[0]·U(n) + c[1]·U(n + 1) + …`, where `U` is
//! the terms. That vector is the *carry*. The next digit moves it up one place, and the recurrence
//! folds its top back. A carry too large for the remaining digits to cancel decides the sign of the
//! sum. If the recurrence has a Pisot root, only finitely many others arise (Frougny).

use std::rc::Rc;

use hashbrown::HashMap;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

use super::dfa::{Automata, DEAD, Dfa, START, Track};
use crate::game::{Error, ErrorKind, Result};

/// A larger constant gets a track of its own, since carries would count up to it.
const SMALL: u64 = 32;
const LARGEST_COEFFICIENTS: i64 = 4096;
const MOST_CARRIES: usize = 1 << 19;
/// A carry that so many more digits do not show to be decided stays in play, which is always safe.
const FURTHEST_LOOK: usize = 400;

/// What is asked of a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sign {
    Zero,
    Negative,
}

/// Coefficients, a constant and a sign.
pub(super) type Constraint = (Vec<i64>, i64, Sign);

/// The sum will be below zero, or above it, whatever follows.
const BELOW: u32 = 0;
const ABOVE: u32 = 1;

/// The carries of one sum, numbered after the two that are decided.
struct Carries<'a> {
    automata: &'a Automata,
    constant: i64,
    /// The totals of the positive coefficients, and of the negative ones negated.
    reach: [i64; 2],
    /// Each with the number of digits to go, modulo the period.
    carries: Vec<(Vec<i128>, usize)>,
    numbers: HashMap<(Vec<i128>, usize), u32>,
    steps: HashMap<(u32, i64), u32>,
}

impl<'a> Carries<'a> {
    fn new(automata: &'a Automata, coefficients: &[i64], constant: i64) -> Self {
        let reach = [1, -1].map(|sign| coefficients.iter().map(|it| (it * sign).max(0)).sum());
        let (numbers, steps) = Default::default();
        Self { automata, constant, reach, carries: vec![Default::default(); 2], numbers, steps }
    }

    /// The carry `times · U(n)`.
    fn multiple(&mut self, times: i128, left: usize) -> u32 {
        let mut carry = vec![0; self.automata.system.first_terms().len()];
        carry[0] = times;
        self.number(carry, left)
    }

    fn number(&mut self, carry: Vec<i128>, left: usize) -> u32 {
        *self.numbers.entry((carry, left)).or_insert_with_key(|key| {
            self.carries.push(key.clone());
            self.carries.len() as u32 - 1
        })
    }

    /// Rewrites a carry for one digit fewer to go. False if it is getting too large to hold.
    fn shift(&self, carry: &mut [i128], left: &mut usize) -> bool {
        let system = &self.automata.system;
        *left = (*left + system.period() - 1) % system.period();
        carry.rotate_right(1);
        let (top, rule) = (std::mem::take(&mut carry[0]), system.rule(*left + carry.len()));
        for (part, &times) in carry.iter_mut().rev().zip(rule) {
            *part += top * i128::from(times);
        }
        carry.iter().all(|part| part.abs() < 1 << 80)
    }

    /// With no digits to go.
    fn value(&self, carry: &[i128]) -> i128 {
        let terms = self.automata.system.first_terms();
        carry.iter().zip(terms).map(|(part, &term)| part * i128::from(term)).sum()
    }

    /// Whether the sum times `sign` will be positive, however many digits follow. Greedy digits in
    /// `n` places come to at most `U(n) - 1`.
    fn decides(&self, sign: i128, carry: &[i128], mut left: usize) -> bool {
        let against = i128::from(self.reach[usize::from(sign > 0)]);
        let rest = against + sign * i128::from(self.constant);
        let mut worst: Vec<_> = carry.iter().map(|part| part * sign).collect();
        worst[0] -= against;
        for _ in 0..FURTHEST_LOOK {
            if left == 0 && self.value(&worst) + rest <= 0 {
                return false;
            }
            // Terms rise, so with no negative sum from the top, the total is the least it can be.
            let total =
                worst.iter().rev().try_fold(0, |sum, part| Some(sum + part).filter(|&it| it >= 0));
            if total.is_some_and(|total| total + rest > 0) {
                return true;
            } else if !self.shift(&mut worst, &mut left) {
                break;
            }
        }
        false
    }

    /// The carry after digits that, each times its coefficient, come to `sum`.
    fn step(&mut self, from: u32, sum: i64) -> Result<u32> {
        if from <= ABOVE {
            return Ok(from);
        } else if let Some(&to) = self.steps.get(&(from, sum)) {
            return Ok(to);
        }
        let (mut carry, mut left) = self.carries[from as usize].clone();
        if !self.shift(&mut carry, &mut left) || self.carries.len() > MOST_CARRIES {
            let message = format!(
                "sums in {} need too many carries; a system needs a Pisot root, and multiples \
                 must be small",
                self.automata.system.in_words()
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        carry[0] += i128::from(sum);
        self.automata.spend(32)?;
        let to = if self.decides(1, &carry, left) {
            ABOVE
        } else if self.decides(-1, &carry, left) {
            BELOW
        } else {
            self.number(carry, left)
        };
        self.steps.insert((from, sum), to);
        Ok(to)
    }

    /// Of the sum, if the words end here.
    fn sign(&self, carry: u32) -> i128 {
        match carry {
            BELOW => -1,
            ABOVE => 1,
            _ => (self.value(&self.carries[carry as usize].0) + i128::from(self.constant)).signum(),
        }
    }
}

impl Automata {
    /// Accepts the words in which the last `n` digits come to less than `U(n)`, for each `n`.
    ///
    /// Deciding a comparison early takes later digits to be greedy. Where they are not, a shorter
    /// ending fails its own comparison.
    pub(super) fn greedy_digits(&self) -> Result<Dfa> {
        let carries = std::cell::RefCell::new(Carries::new(self, &[1], 1));
        let period = self.system.period();
        let step = |layer: usize, pending: &Vec<u32>, digit: usize| {
            let mut carries = carries.borrow_mut();
            let fresh = carries.multiple(-1, (period - layer) % period);
            let each = pending.iter().chain([&fresh]).map(|&from| carries.step(from, digit as i64));
            let mut pending = each.collect::<Result<Vec<_>>>()?;
            pending.retain(|&carry| carry != BELOW);
            pending.sort_unstable();
            pending.dedup();
            Ok((!pending.contains(&ABOVE)).then_some(pending))
        };
        let accepts = |pending: &Vec<u32>| pending.iter().all(|&it| carries.borrow().sign(it) <= 0);
        self.explore(vec![0], Vec::new(), step, accepts)
    }

    /// Where the tracks, each times its coefficient, and a constant add up to this sign. The tracks
    /// are distinct and in order, and no coefficient is zero.
    pub fn linear(
        &self,
        terms: &[(Track, BigInt)],
        constant: &BigInt,
        sign: Sign,
    ) -> Result<Rc<Dfa>> {
        let common = terms.iter().fold(BigInt::zero(), |common, (_, times)| common.gcd(times));
        if terms.is_empty() {
            let holds =
                if sign == Sign::Zero { constant.is_zero() } else { constant.is_negative() };
            return Ok(Dfa::constant(holds));
        }
        let (constant, remainder) = constant.div_mod_floor(&common);
        let never_negative = terms.iter().all(|(_, times)| times.is_positive());
        match sign {
            Sign::Zero if !remainder.is_zero() => return Ok(Dfa::constant(false)),
            Sign::Negative if never_negative && !constant.is_negative() => {
                return Ok(Dfa::constant(false));
            }
            _ => {}
        }
        let (mut tracks, coefficients): (Vec<_>, Vec<_>) =
            terms.iter().map(|(track, times)| (*track, times / &common)).unzip();
        if coefficients.iter().map(Signed::abs).sum::<BigInt>() > LARGEST_COEFFICIENTS.into() {
            let message = "automata cannot follow so large a multiple or divisor";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let mut coefficients: Vec<_> = coefficients.iter().filter_map(BigInt::to_i64).collect();
        if let Some(small) = constant.to_i64().filter(|it| it.unsigned_abs() <= SMALL) {
            return Ok(self.constraint((coefficients, small, sign))?.renamed(tracks));
        }
        tracks.push(Track::MAX);
        coefficients.push(if constant.is_negative() { -1 } else { 1 });
        let general = self.constraint((coefficients, 0, sign))?.renamed(tracks);
        let fixed = self.and(&general, &self.number(Track::MAX, &constant.abs())?)?;
        self.exists(&fixed, |track| track == Track::MAX)
    }

    fn constraint(&self, constraint: Constraint) -> Result<Rc<Dfa>> {
        if let Some(known) = self.constraints.borrow().get(&constraint) {
            return Ok(known.clone());
        }
        let (coefficients, constant, sign) = &constraint;
        let (count, greedy) = (coefficients.len(), self.greedy(coefficients.len())?);
        let carries = std::cell::RefCell::new(Carries::new(self, coefficients, *constant));
        let start = (carries.borrow_mut().multiple(0, 0), 0, START);
        let step = |layer: usize, &(mut carry, mut sum, node): &(u32, i64, u32), digit: usize| {
            let node = self.next(&greedy, layer, node, digit);
            if node == DEAD {
                return Ok(None);
            }
            sum += coefficients[layer % count] * digit as i64;
            if layer % count == count - 1 {
                carry = carries.borrow_mut().step(carry, std::mem::take(&mut sum))?;
            }
            let is_lost = carry == ABOVE || carry == BELOW && *sign == Sign::Zero;
            Ok((!is_lost).then_some((carry, sum, node)))
        };
        let wanted = if *sign == Sign::Zero { 0 } else { -1 };
        let accepts = |&(carry, _, node): &(u32, i64, u32)| {
            greedy.accepts[node as usize] && carries.borrow().sign(carry) == wanted
        };
        let dfa = self.build((0..count as Track).collect(), start, step, accepts)?;
        self.constraints.borrow_mut().insert(constraint, dfa.clone());
        Ok(dfa)
    }
}
