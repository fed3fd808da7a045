//! Number theory, in steps that are counted.

use num_integer::Integer;

use super::arithmetic::{abs, binary};
use super::{Meter, fault};
use crate::game::Result;
use crate::lang::ir::BinaryOp::{Add, And, FloorDiv, Mod, Mul, Shr, Sub};
use crate::lang::{List, Value};

const ZERO: Value = Value::Int(0);
const ONE: Value = Value::Int(1);

pub fn gcd(a: &Value, b: &Value, meter: &mut Meter) -> Result<Value> {
    let (mut a, mut b) = (abs(a, meter)?, abs(b, meter)?);
    // Euclid's steps can be counted and interrupted; the library's method cannot.
    while b.is_true() {
        if let (Value::Int(a), Value::Int(b)) = (&a, &b) {
            return Ok(a.gcd(b).into());
        }
        (b, a) = (binary(Mod, &a, &b, meter)?, b);
    }
    Ok(a)
}

pub fn lcm(a: &Value, b: &Value, meter: &mut Meter) -> Result<Value> {
    if !a.is_true() {
        return Ok(ZERO);
    }
    let share = binary(FloorDiv, a, &gcd(a, b, meter)?, meter)?;
    abs(&binary(Mul, &share, b, meter)?, meter)
}

pub fn divmod(a: &Value, b: &Value, meter: &mut Meter) -> Result<Value> {
    Ok(List::from_values(vec![binary(FloorDiv, a, b, meter)?, binary(Mod, a, b, meter)?]).into())
}

pub fn comb(n: &Value, k: &Value, meter: &mut Meter) -> Result<Value> {
    if *n.min(k) < ZERO {
        return Err(fault(format!("`comb` needs natural numbers, and got {}", n.min(k).brief())));
    }
    let rest = binary(Sub, n, k, meter)?;
    let (fewer, more) = (k.min(&rest), k.max(&rest));
    let (mut ways, mut taken) = (Value::Int((rest >= ZERO).into()), ZERO);
    while taken < *fewer {
        meter.tick()?;
        taken = binary(Add, &taken, &ONE, meter)?;
        ways = binary(Mul, &ways, &binary(Add, more, &taken, meter)?, meter)?;
        ways = binary(FloorDiv, &ways, &taken, meter)?;
    }
    Ok(ways)
}

pub fn power(base: &Value, exponent: &Value, modulus: &Value, meter: &mut Meter) -> Result<Value> {
    if *exponent < ZERO {
        return Err(fault("an exponent cannot be negative")
            .help("the inverse modulo a prime p is `pow(a, p - 2, p)`"));
    }
    let times = |a: &Value, b: &Value, meter: &mut Meter| {
        binary(Mod, &binary(Mul, a, b, meter)?, modulus, meter)
    };
    let (mut result, mut square) = (times(&ONE, &ONE, meter)?, times(base, &ONE, meter)?);
    let mut exponent = exponent.clone();
    while exponent.is_true() {
        meter.tick()?;
        if binary(And, &exponent, &ONE, meter)?.is_true() {
            result = times(&result, &square, meter)?;
        }
        (square, exponent) =
            (times(&square, &square, meter)?, binary(Shr, &exponent, &ONE, meter)?);
    }
    Ok(result)
}
