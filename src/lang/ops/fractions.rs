//! Fractions. One is held as its numerator and positive denominator in lowest terms, and whether it
//! only stands for a number that is known to some decimal places.

use super::arithmetic::{abs, binary};
use super::{Meter, fault, list, numbers, text};
use crate::game::Result;
use crate::lang::ir::BinaryOp::{Add, FloorDiv, Mod, Mul, Pow, Sub};
use crate::lang::ir::FractionOp;
use crate::lang::{List, Value};

const ZERO: Value = Value::Int(0);
const ONE: Value = Value::Int(1);
/// How many digits `str` gives of a fraction that is not exact.
const DIGITS: usize = 15;

fn parts(fraction: &Value) -> Result<[Value; 3]> {
    list(fraction).map(|list| [0, 1, 2].map(|at| list.get(at)))
}

pub fn call(op: FractionOp, args: &[Value], meter: &mut Meter) -> Result<Value> {
    let [a, b, is_rough] = parts(&args[0])?;
    if op == FractionOp::Text {
        return written([a, b], is_rough.is_true(), args.get(1).and_then(Value::as_i64), meter);
    }
    let [c, d, is_other_rough] = parts(&args[1])?;
    let [top, bottom] = match op {
        FractionOp::Binary(op @ (Add | Sub)) => {
            // Only a factor that the denominators share can cancel.
            let common = numbers::gcd(&b, &d, meter)?;
            let [b, d_less] =
                [binary(FloorDiv, &b, &common, meter)?, binary(FloorDiv, &d, &common, meter)?];
            let top =
                binary(op, &binary(Mul, &a, &d_less, meter)?, &binary(Mul, &c, &b, meter)?, meter)?;
            let cancelled = numbers::gcd(&top, &common, meter)?;
            let d = binary(FloorDiv, &d, &cancelled, meter)?;
            [binary(FloorDiv, &top, &cancelled, meter)?, binary(Mul, &b, &d, meter)?]
        }
        FractionOp::Binary(Pow) if d != ONE => return Err(fault("a power must be an integer")),
        FractionOp::Binary(Pow) => {
            let [a, b] = if c < ZERO { inverse([a, b], meter)? } else { [a, b] };
            let power = abs(&c, meter)?;
            [binary(Pow, &a, &power, meter)?, binary(Pow, &b, &power, meter)?]
        }
        FractionOp::Binary(_) => product([a, b], [c, d], meter)?,
        FractionOp::Divide => product([a, b], inverse([c, d], meter)?, meter)?,
        FractionOp::Compare | FractionOp::Text => {
            return Ok(Value::Int(
                binary(Mul, &a, &d, meter)?.cmp(&binary(Mul, &c, &b, meter)?) as i64
            ));
        }
    };
    Ok(List::from_values(vec![top, bottom, is_rough.max(is_other_rough)]).into())
}

fn inverse([top, bottom]: [Value; 2], meter: &mut Meter) -> Result<[Value; 2]> {
    if top == ZERO {
        return Err(fault("division by zero"));
    }
    Ok([if top < ZERO { binary(Sub, &ZERO, &bottom, meter)? } else { bottom }, abs(&top, meter)?])
}

fn product([a, b]: [Value; 2], [c, d]: [Value; 2], meter: &mut Meter) -> Result<[Value; 2]> {
    let mut cancelled = |top: &Value, bottom: &Value| -> Result<_> {
        let common = numbers::gcd(top, bottom, meter)?;
        Ok([binary(FloorDiv, top, &common, meter)?, binary(FloorDiv, bottom, &common, meter)?])
    };
    let ([a, d], [c, b]) = (cancelled(&a, &d)?, cancelled(&c, &b)?);
    Ok([binary(Mul, &a, &c, meter)?, binary(Mul, &b, &d, meter)?])
}

fn written(
    [top, bottom]: [Value; 2],
    is_rough: bool,
    places: Option<i64>,
    meter: &mut Meter,
) -> Result<Value> {
    if places.is_none() && (!is_rough || bottom == ONE) {
        let parts = [top, Value::codes("/"), bottom.clone()];
        return text::format(&parts[..if bottom == ONE { 1 } else { 3 }], meter);
    }
    let size = abs(&top, meter)?;
    let lengths = [&size, &bottom].map(|it| it.to_string().len());
    let shown = places.map_or((DIGITS + lengths[1]).saturating_sub(lengths[0]), |it| it as usize);
    let scale = binary(Pow, &Value::Int(10), &Value::Int(shown as i64), meter)?;
    // Half way, the even one is taken, as in Python.
    let twice = binary(Mul, &binary(Mul, &size, &scale, meter)?, &Value::Int(2), meter)?;
    let (raised, unit) =
        (binary(Add, &twice, &bottom, meter)?, binary(Add, &bottom, &bottom, meter)?);
    let mut nearest = binary(FloorDiv, &raised, &unit, meter)?;
    if binary(Mod, &raised, &unit, meter)? == ZERO {
        nearest = binary(Sub, &nearest, &binary(Mod, &nearest, &Value::Int(2), meter)?, meter)?;
    }
    let digits = nearest.to_string();
    let digits = "0".repeat((shown + 1).saturating_sub(digits.len())) + &digits;
    let (whole, rest) = digits.split_at(digits.len() - shown);
    let rest = if places.is_some() { rest } else { rest.trim_end_matches('0') };
    let sign = if top < ZERO && nearest != ZERO { "-" } else { "" };
    Ok(Value::codes(&format!("{sign}{whole}{}{rest}", if rest.is_empty() { "" } else { "." })))
}
