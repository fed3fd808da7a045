//! Numbers as two floating-point bounds, each rounded outwards.

use std::cell::Cell;

use super::iteration::Iteration;
use super::model::Model;
use super::{
    Arithmetic, Fraction, Fuel, Rationals, Stakes, end_components, long_floats, strategies,
};
use crate::game::{Answered, Branch, Odds, decline};

/// The least and the greatest that a number can be.
pub(super) type Bounds = [f64; 2];

/// More than any error from underflow, and far enough above it to keep the processor at full speed.
pub(super) const TINY: f64 = 1e-280;

pub(crate) struct Intervals {
    /// The relative slack that iteration allows each move.
    pub slack: f64,
    /// Less slack would have given closer bounds.
    pub has_iterated: Cell<bool>,
}

fn outwards([low, high]: Bounds) -> Bounds {
    [low.min(f64::MAX).next_down(), high.next_up()]
}

impl Intervals {
    pub fn new(slack: f64) -> Self {
        Self { slack, has_iterated: Cell::new(false) }
    }

    /// For a model in which play ends, unless it is endlessly bad for the one who could keep it up.
    ///
    /// Iteration suits one that play soon leaves, and elimination a thin one. They take turns.
    fn race(&self, model: &Model<Bounds>, fuel: &mut Fuel) -> Answered<Vec<Bounds>> {
        let is_chain = model.moves.len() == model.len();
        let mut iteration = None;
        let mut share = 32 * model.arcs.len() as u64 + 4096;
        let mut has_underflowed = false;
        for round in 0.. {
            let eliminate = |fuel: &mut Fuel| {
                model.unfolded(self, |model| {
                    let values = long_floats::eliminate(model, fuel);
                    has_underflowed = matches!(values, Ok(None));
                    values?.map_or(decline("chances are too small"), Ok)
                })
            };
            if is_chain && let Some(values) = fuel.lend(share, eliminate)? {
                return Ok(values);
            }
            let iteration = iteration.get_or_insert_with(|| Iteration::new(model, self.slack));
            if let Some(values) = fuel.lend(16 * share, |fuel| iteration.run(fuel))? {
                self.has_iterated.set(true);
                return Ok(values);
            }
            if (has_underflowed || !is_chain && round > 0)
                && let Some(values) = fuel.lend(share / 4, |fuel| self.exactly(model, fuel))?
            {
                return Ok(values);
            }
            share = share.saturating_mul(2);
        }
        unreachable!("the rounds have no end")
    }

    /// Values rise with the constants, so those at each end give that end.
    fn exactly(&self, model: &Model<Bounds>, fuel: &mut Fuel) -> Answered<Vec<Bounds>> {
        model.unfolded(self, |model| {
            let mut at = |end: usize| {
                let model = model.converted(&Rationals, |it| Fraction::of_float(it[end]));
                strategies::solve(&Rationals, &model, None, fuel)
            };
            let ends = at(0)?.into_iter().zip(at(1)?);
            Ok(ends.map(|(low, high)| [low.bounds()[0], high.bounds()[1]]).collect())
        })
    }

    /// For a model without flips, in which play can go on for ever.
    fn with_endless_play(
        &self,
        model: &Model<Bounds>,
        endless: &Bounds,
        fuel: &mut Fuel,
    ) -> Answered<Vec<Bounds>> {
        let choosers = [false, true].map(|maximizes| model.has_choice(maximizes));
        if choosers != [true, true] {
            let merged = end_components::merged(self, model, choosers[1], endless, fuel)?;
            return self.race(&merged, fuel);
        }
        // Whatever strategy a player keeps to, the best reply to it bounds the value.
        let mut bounds = vec![[f64::NEG_INFINITY, f64::INFINITY]; model.len()];
        for maximizes in [true, false] {
            let mut reply = |model: &Model<Bounds>, fuel: &mut Fuel| {
                let replied = self.with_endless_play(model, endless, fuel)?;
                for ([low, high], replied) in bounds.iter_mut().zip(&replied) {
                    if maximizes {
                        *low = low.max(replied[0])
                    } else {
                        *high = high.min(replied[1])
                    }
                }
                Ok(replied)
            };
            strategies::improve(self, model, maximizes, Some(endless), &mut reply, fuel)?;
        }
        Ok(bounds)
    }
}

impl Arithmetic for Intervals {
    type Number = Bounds;
    const IS_EXACT: bool = false;

    fn integer(&self, n: i64) -> Bounds {
        if n.unsigned_abs() <= 1 << 53 { [n as f64; 2] } else { outwards([n as f64; 2]) }
    }

    #[inline]
    fn chance(&self, odds: Odds) -> Bounds {
        match odds.total <= 1 << 53 {
            true if odds.total.is_power_of_two() => [odds.to_f64(); 2],
            true => outwards([odds.to_f64(); 2]),
            false => self.div(&self.integer(odds.weight as i64), &self.integer(odds.total as i64)),
        }
    }

    fn infinite(&self) -> Bounds {
        [f64::INFINITY; 2]
    }

    fn is_infinite(&self, x: &Bounds) -> bool {
        x[0] == f64::INFINITY
    }

    fn add(&self, &a: &Bounds, &b: &Bounds) -> Bounds {
        match [a[0] + b[0], a[1] + b[1]] {
            // A sum that comes to 0 is exact.
            sum if a == [0.0; 2] || b == [0.0; 2] || sum == [0.0; 2] => sum,
            sum if self.is_infinite(&a) || self.is_infinite(&b) => sum,
            sum => outwards(sum),
        }
    }

    #[inline]
    fn sub(&self, a: &Bounds, &[low, high]: &Bounds) -> Bounds {
        self.add(a, &[-high, -low])
    }

    fn mul(&self, &x: &Bounds, &[least, most]: &Bounds) -> Bounds {
        if x == [0.0; 2] || least == 1.0 && most == 1.0 || self.is_infinite(&x) {
            return x;
        }
        let least = least.max(0.0);
        outwards([(x[0] * least).min(x[0] * most), (x[1] * least).max(x[1] * most)])
    }

    fn div(&self, &x: &Bounds, &[least, most]: &Bounds) -> Bounds {
        if x == [0.0; 2] || self.is_infinite(&x) {
            return x;
        } else if least <= 0.0 {
            return [f64::NEG_INFINITY, f64::INFINITY];
        }
        outwards([(x[0] / least).min(x[0] / most), (x[1] / least).max(x[1] / most)])
    }

    fn exceeds(&self, a: &Bounds, b: &Bounds) -> bool {
        a[0] > b[1]
    }

    #[inline]
    fn best(&self, a: Bounds, b: Bounds, maximizes: bool) -> Bounds {
        [0, 1].map(|end| if (a[end] < b[end]) == maximizes { b[end] } else { a[end] })
    }

    /// Plain sums, widened once by the most that their rounding can come to.
    #[inline]
    fn of_move<'a, T>(
        &self,
        stakes: Stakes,
        results: &[Branch<T>],
        value: impl Fn(&T) -> &'a Bounds,
    ) -> Bounds {
        let whole = stakes.whole() as f64;
        let mut sum = [0.0; 2];
        let mut size = [0.0; 2];
        let mut is_zero = true;
        for result in results {
            let &[low, high] = value(&result.to);
            let child =
                if stakes.flips(result.again) { [whole - high, whole - low] } else { [low, high] };
            if results.len() == 1 && result.gain == 0 && !stakes.flips(result.again)
                || low == f64::INFINITY
            {
                return child;
            }
            let (chance, gain) = (result.odds.to_f64(), result.gain as f64);
            is_zero &= child == [0.0; 2] && result.gain == 0;
            for end in 0..2 {
                sum[end] += chance * (child[end] + gain);
                size[end] += chance * (child[end].abs() + gain.abs());
            }
        }
        let error = (results.len() + 8) as f64 * f64::EPSILON / 2.0;
        if is_zero {
            sum
        } else {
            [sum[0] - (error * size[0] + TINY), sum[1] + (error * size[1] + TINY)]
        }
    }

    fn solve(
        &self,
        model: &Model<Bounds>,
        endless: Option<&Bounds>,
        fuel: &mut Fuel,
    ) -> Answered<Vec<Bounds>> {
        match endless {
            None => self.race(model, fuel),
            Some(endless) => {
                model.unfolded(self, |model| self.with_endless_play(model, endless, fuel))
            }
        }
    }
}
