//! Elimination in pairs of floating-point numbers, with twice the digits (Dekker), and a bound on its error.
//!
//! Each value of a chain is a quotient of sums of products, which take one entry from each row. So to
//! change a row by a relative amount changes the values by at most twice that (O'Cinneide).

use std::cell::Cell;

use super::intervals::Bounds;
use super::model::Model;
use super::{Arithmetic, Fuel, elimination};
use crate::game::{Answered, Odds};

/// The relative error of an operation, at most.
const ROUNDING: f64 = 1e-30;
/// A product below this may lose digits, and then errs by less than the second.
const UNDERFLOW: [f64; 2] = [1e-270, 1e-300];

/// The sum of the two, of which the second is below the last digit of the first.
type Long = [f64; 2];

fn exact_sum(a: f64, b: f64) -> Long {
    let sum = a + b;
    let part = sum - a;
    [sum, (a - (sum - part)) + (b - part)]
}

fn add(a: Long, b: Long) -> Long {
    let [sum, error] = exact_sum(a[0], b[0]);
    exact_sum(sum, error + (a[1] + b[1]))
}

fn mul(a: Long, b: Long) -> Long {
    let product = a[0] * b[0];
    exact_sum(product, a[0].mul_add(b[0], -product) + (a[0] * b[1] + a[1] * b[0]))
}

fn div(a: Long, b: Long) -> Long {
    let quotient = a[0] / b[0];
    exact_sum(quotient, add(a, mul(b, [-quotient, 0.0]))[0] / b[0])
}

fn long(n: i64) -> Long {
    [n as f64, (i128::from(n) - n as f64 as i128) as f64]
}

/// Solves four chains at once: with the least constants, the greatest, their sizes, and 1 for each move.
#[derive(Default)]
struct LongFloats {
    operations: Cell<u64>,
    has_underflowed: Cell<bool>,
}

impl LongFloats {
    fn each(&self, a: &[Long; 4], b: &[Long; 4], op: impl Fn(Long, Long) -> Long) -> [Long; 4] {
        self.operations.set(self.operations.get() + 1);
        [0, 1, 2, 3].map(|chain| op(a[chain], b[chain]))
    }
}

impl Arithmetic for LongFloats {
    type Number = [Long; 4];

    fn integer(&self, n: i64) -> [Long; 4] {
        [long(n); 4]
    }

    fn chance(&self, odds: Odds) -> [Long; 4] {
        self.operations.set(self.operations.get() + 1);
        [div(long(odds.weight as i64), long(odds.total as i64)); 4]
    }

    fn infinite(&self) -> [Long; 4] {
        [[f64::INFINITY, 0.0]; 4]
    }

    fn is_infinite(&self, x: &[Long; 4]) -> bool {
        x[0][0] == f64::INFINITY
    }

    fn add(&self, a: &[Long; 4], b: &[Long; 4]) -> [Long; 4] {
        self.each(a, b, add)
    }

    fn sub(&self, a: &[Long; 4], b: &[Long; 4]) -> [Long; 4] {
        self.each(a, b, |a, b| add(a, [-b[0], -b[1]]))
    }

    fn mul(&self, x: &[Long; 4], chance: &[Long; 4]) -> [Long; 4] {
        let product = self.each(x, chance, mul);
        if x[2][0] != 0.0 && product[2][0] < UNDERFLOW[0] {
            self.has_underflowed.set(true);
        }
        product
    }

    fn div(&self, x: &[Long; 4], chance: &[Long; 4]) -> [Long; 4] {
        self.each(x, chance, div)
    }

    fn exceeds(&self, a: &[Long; 4], b: &[Long; 4]) -> bool {
        a[0] > b[1]
    }

    fn work(&self, _: &[Long; 4]) -> u64 {
        2
    }
}

/// For a chain without flips that play leaves. `None` if underflow has spoilt it.
pub(super) fn eliminate(model: &Model<Bounds>, fuel: &mut Fuel) -> Answered<Option<Vec<Bounds>>> {
    let numbers = LongFloats::default();
    let chains = model.converted(&numbers, |&[low, high]| {
        [low, high, low.abs().max(high.abs()), 1.0].map(|it| [it, 0.0])
    });
    let values = elimination::solve(&numbers, &chains, None, fuel)?;
    // The chance of an exit is 1 less the others, and so errs by more, for its size.
    let exits = model.moves.iter().filter_map(|it| Some((it.arcs.len() + 1) as f64 / it.exit?[0]));
    let operations = numbers.operations.get() as f64;
    let relative = 4.0 * ROUNDING * (operations + exits.sum::<f64>()) + 2.0 * f64::EPSILON;
    // What underflow drops from a row is missed at most once in each move.
    let most = |chain: usize| values.iter().map(|it| it[chain][0]).fold(1.0, f64::max);
    let dropped =
        if numbers.has_underflowed.get() { UNDERFLOW[1] * operations * most(3) } else { 0.0 };
    let absolute = dropped * most(2);
    let is_sound = dropped < 1e-20 && values.iter().flatten().all(|it| it[0].is_finite());
    let bounds = values.iter().map(|&[[low, _], [high, _], [size, _], _]| {
        let error = relative * size + absolute;
        [low - error, high + error]
    });
    Ok(is_sound.then(|| bounds.collect()))
}
