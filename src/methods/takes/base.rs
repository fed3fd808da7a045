//! Schwenk's theorem, as Holshouser, Reiter and Rudzinski extend it.
//!
//! Let f(q) >= 1 and f(q + 1) >= f(q) - 1. The *base* starts at 1, and grows by its least term whose f
//! reaches its top term. If there is none it ends, and its top term may repeat. Write a pile greedily
//! as a sum of terms: the smallest is the least take that wins.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::terms::{Interval, Ranges, Term, Unknown};
use crate::game::{Budget, Result};

/// A sum of this and a term that is no greater fits in a word.
pub(super) const LARGEST_PILE: u64 = i64::MAX as u64;
/// The proof of the premise stops after so many ranges of takes.
const MOST_RANGES: usize = 4096;
/// Later runs of terms are worked out anew for each pile.
const MOST_RUNS_KEPT: usize = 1 << 22;
const POLL_EVERY: u64 = 1 << 14;

/// A limit on takes, with how far it is proved to meet the premise.
struct Limit {
    f: Term,
    /// The coefficients, if it is linear.
    line: Option<(i64, i64)>,
    /// The premise holds for the takes up to this one, and later ones are given its limit.
    last_take: u64,
    never_falls: bool,
    budget: Budget,
    evaluations: u64,
}

impl Limit {
    /// Bounds the growth of f on a range of takes, and halves the range where that is not enough.
    fn prove(f: &Term, budget: &Budget) -> Self {
        let line = f
            .split(Unknown::Last)
            .and_then(|(times, rest)| Some((times.to_i64()?, rest.as_number()?.to_i64()?)));
        let budget = budget.clone();
        let mut limit =
            Self { f: f.clone(), line, last_take: 0, never_falls: true, budget, evaluations: 0 };
        if limit.exactly(1).is_none_or(|first| !first.is_positive()) {
            return limit;
        }
        limit.last_take = 1;
        let mut ends = vec![LARGEST_PILE];
        for _ in 0..MOST_RANGES {
            let Some(&end) = ends.last() else { break };
            let start = limit.last_take;
            match limit.least_growth(start, end) {
                Some(growth) => {
                    limit.never_falls &= !growth.is_negative();
                    limit.last_take = end;
                    ends.pop();
                }
                None if end - start > 1 => ends.push(start.midpoint(end)),
                None => break,
            }
        }
        limit
    }

    /// The least gain from one of these takes to the next, if the premise is shown for them all.
    fn least_growth(&self, start: u64, end: u64) -> Option<BigInt> {
        let (growth, least) = if end - start == 1 {
            (self.exactly(end)? - self.exactly(start)?, self.exactly(end)?)
        } else {
            let ranges = Ranges(vec![(Unknown::Last, Interval::new(start, end))]);
            let f = ranges.substitute(&self.f, &Term::from);
            (ranges.growth(&f)?.low, ranges.interval(&f)?.low)
        };
        (!growth.is_negative() || growth == (-1).into() && least.is_positive()).then_some(growth)
    }

    fn exactly(&self, take: u64) -> Option<BigInt> {
        self.f.value(&|_| Some(take.into()), &mut |_, _| None)
    }

    /// At most [`LARGEST_PILE`].
    fn at(&mut self, take: u64) -> Result<u64> {
        self.evaluations += if self.line.is_some() { 1 } else { 16 };
        if self.evaluations.is_multiple_of(POLL_EVERY) {
            self.budget.charge(POLL_EVERY)?;
        }
        let take = take.min(self.last_take);
        let limit = match self.line {
            Some((times, more)) => {
                (i128::from(times) * i128::from(take) + i128::from(more)).to_u64()
            }
            None => self.exactly(take).and_then(|limit| limit.to_u64()),
        };
        Ok(limit.map_or(LARGEST_PILE, |limit| limit.min(LARGEST_PILE)))
    }
}

/// The terms of a base, a *run* of evenly spaced ones at a time.
#[derive(Clone)]
struct Runs {
    /// The present run goes from `first` to `top`.
    first: u64,
    top: u64,
    step: u64,
    /// The same base again, which has come as far as `step`.
    steps: Option<Box<Runs>>,
}

impl Runs {
    const START: Self = Self { first: 1, top: 1, step: 1, steps: None };

    /// Goes on to the next run, unless the base has ended.
    fn advance(&mut self, f: &mut Limit) -> Result<bool> {
        let mut reach = f.at(self.step)?;
        while reach < self.top {
            if self.step == self.top {
                return Ok(false);
            }
            let steps = self.steps.get_or_insert_with(|| Box::new(Self::START));
            if steps.top == self.step {
                steps.advance(f)?;
            }
            self.step += steps.step;
            reach = f.at(self.step)?;
            // Where f never falls, terms that are far too small are passed in doubling strides.
            let mut stride = steps.step;
            while f.never_falls
                && reach < self.top
                && stride <= steps.top.min(self.top) - self.step
                && f.at(self.step + stride)? < self.top
            {
                self.step += stride;
                stride = stride.saturating_mul(2);
            }
        }
        self.first = self.top;
        self.top += ((reach - self.top) / self.step + 1) * self.step;
        Ok(true)
    }
}

pub(super) struct Base {
    f: Limit,
    /// The first term and the step of each run so far.
    kept: Vec<(u64, u64)>,
    runs: Runs,
    has_ended: bool,
}

impl Base {
    pub fn new(f: &Term, budget: &Budget) -> Self {
        Self { f: Limit::prove(f, budget), kept: Vec::new(), runs: Runs::START, has_ended: false }
    }

    /// The premise is proved for the takes up to this.
    pub fn last_take(&self) -> u64 {
        self.f.last_take
    }

    pub fn work(&self) -> u64 {
        self.f.evaluations
    }

    /// For a pile that is not empty, and whose smaller takes meet the premise.
    pub fn least_winning_take(&mut self, pile: u64) -> Result<u64> {
        let mut rest = pile;
        loop {
            let term = self.greatest_term(rest)?;
            rest %= term;
            if rest == 0 {
                return Ok(term);
            }
        }
    }

    fn greatest_term(&mut self, most: u64) -> Result<u64> {
        while self.runs.top < most && !self.has_ended && self.kept.len() < MOST_RUNS_KEPT {
            self.has_ended = !self.runs.advance(&mut self.f)?;
            if !self.has_ended {
                if self.kept.len() == self.kept.capacity() {
                    self.f.budget.admit(2 * size_of_val(&self.kept[..]) as u64)?;
                }
                self.kept.push((self.runs.first, self.runs.step));
            }
        }
        let (first, step) = if most < self.runs.top {
            self.kept[self.kept.partition_point(|&(first, _)| first <= most) - 1]
        } else {
            let mut runs = self.runs.clone();
            while runs.top < most && !self.has_ended && runs.advance(&mut self.f)? {}
            if runs.top <= most {
                return Ok(runs.top);
            }
            (runs.first, runs.step)
        };
        Ok(most - (most - first) % step)
    }
}
