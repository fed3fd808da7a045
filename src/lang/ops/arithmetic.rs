//! Exact integer arithmetic: in 64 bits where it fits, then 128, then without bound.

use std::borrow::Cow;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

use super::{Meter, fault, misfit, sequence};
use crate::game::{Error, ErrorKind, Result};
use crate::lang::Value;
use crate::lang::ir::BinaryOp;

pub const MOST_BITS: u64 = 1 << 20;

/// Defines an operation on machine integers that gives `None` for an overflow or an error.
macro_rules! machine_arithmetic {
    ($name:ident, $int:ty) => {
        #[inline(always)]
        pub fn $name(op: BinaryOp, a: $int, b: $int) -> Option<$int> {
            const TOP: $int = <$int>::BITS as $int - 1;
            let rounds_up = |rest: $int| rest != 0 && (rest ^ b) < 0;
            match op {
                BinaryOp::Add => a.checked_add(b),
                BinaryOp::Sub => a.checked_sub(b),
                BinaryOp::Mul => a.checked_mul(b),
                BinaryOp::FloorDiv => Some(a.checked_div(b)? - <$int>::from(rounds_up(a % b))),
                BinaryOp::Mod => a.checked_rem(b).map(|r| if rounds_up(r) { r + b } else { r }),
                BinaryOp::Pow => a.checked_pow(b.try_into().ok()?),
                BinaryOp::And => Some(a & b),
                BinaryOp::Or => Some(a | b),
                BinaryOp::Xor => Some(a ^ b),
                BinaryOp::Shl => ((0..=TOP).contains(&b) && a << b >> b == a).then(|| a << b),
                BinaryOp::Shr => (b >= 0).then(|| a >> b.min(TOP)),
            }
        }
    };
}

machine_arithmetic!(in_64_bits, i64);
machine_arithmetic!(in_128_bits, i128);

pub fn binary(op: BinaryOp, a: &Value, b: &Value, meter: &mut Meter) -> Result<Value> {
    if let (Some(a), Some(b)) = (a.as_i128(), b.as_i128())
        && let Some(result) = in_128_bits(op, a, b)
    {
        return Ok(result.into());
    }
    let is_int = |value: &Value| matches!(value, Value::Int(_) | Value::Big(_));
    match op {
        BinaryOp::Add if !is_int(a) => sequence::concatenate(a, b, meter),
        BinaryOp::Mul if !is_int(a) => sequence::repeat(a, b, meter),
        BinaryOp::Mul if !is_int(b) => sequence::repeat(b, a, meter),
        _ => bounded(unbounded(op, &*big(a)?, &*big(b)?, meter)?),
    }
}

fn unbounded(op: BinaryOp, a: &BigInt, b: &BigInt, meter: &mut Meter) -> Result<BigInt> {
    meter.charge(words(a) + words(b))?;
    Ok(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Mul => {
            meter.charge(product_steps(words(a), words(b)))?;
            a * b
        }
        BinaryOp::FloorDiv | BinaryOp::Mod if b.is_zero() => return Err(fault("division by zero")),
        BinaryOp::FloorDiv | BinaryOp::Mod => {
            meter.charge(product_steps(words(a).saturating_sub(words(b)), words(b)))?;
            if op == BinaryOp::Mod { a.mod_floor(b) } else { a.div_floor(b) }
        }
        BinaryOp::Pow => power(a, b, meter)?,
        BinaryOp::Shl | BinaryOp::Shr if b.is_negative() => {
            return Err(fault("a shift count cannot be negative"));
        }
        BinaryOp::Shl if a.is_zero() => BigInt::zero(),
        BinaryOp::Shl => {
            let count = b.to_u64().filter(|&count| count <= MOST_BITS).ok_or_else(too_large)?;
            meter.charge(count as usize / 64)?;
            a << count
        }
        BinaryOp::Shr => a >> b.to_u64().unwrap_or(u64::MAX).min(a.bits() + 1),
    })
}

fn power(base: &BigInt, exponent: &BigInt, meter: &mut Meter) -> Result<BigInt> {
    if exponent.is_negative() {
        return Err(fault("a negative exponent would give a fraction"));
    }
    if base.bits() <= 1 && !exponent.is_zero() {
        return Ok(if exponent.is_even() { base.abs() } else { base.clone() });
    }
    let exponent = exponent.to_u32().ok_or_else(too_large)?;
    let least_bits = base.bits().saturating_sub(1) * u64::from(exponent);
    if least_bits > MOST_BITS {
        return Err(too_large());
    }
    let words = least_bits as usize / 64;
    meter.charge(words + product_steps(words, words))?;
    Ok(base.pow(exponent))
}

pub fn abs(n: &Value, meter: &mut Meter) -> Result<Value> {
    if *n < Value::Int(0) { binary(BinaryOp::Sub, &Value::Int(0), n, meter) } else { Ok(n.clone()) }
}

pub fn isqrt(n: &Value, meter: &mut Meter) -> Result<Value> {
    if *n < Value::Int(0) {
        return Err(fault(format!("`isqrt` got the negative number {}", n.brief())));
    }
    if let Some(n) = n.as_i64() {
        return Ok(n.isqrt().into());
    }
    if let Some(n) = n.as_i128() {
        return Ok(n.isqrt().into());
    }
    let n = big(n)?;
    meter.charge(words(&n) + 8 * product_steps(words(&n), words(&n)))?;
    Ok(n.sqrt().into())
}

/// Of the absolute value, as in Python.
pub fn popcount(n: &Value, meter: &mut Meter) -> Result<Value> {
    meter.weigh(n)?;
    Ok(Value::Int(match n {
        Value::Int(n) => n.unsigned_abs().count_ones().into(),
        _ => big(n)?.magnitude().count_ones() as i64,
    }))
}

/// Of the absolute value, as in Python.
pub fn bit_length(n: &Value) -> Result<Value> {
    Ok(Value::Int(match n {
        Value::Int(n) => (64 - n.unsigned_abs().leading_zeros()).into(),
        _ => big(n)?.bits() as i64,
    }))
}

/// Reads digits without a sign. `None` if they are not digits.
pub fn from_digits(digits: &[u8], radix: u32) -> Result<Option<Value>> {
    if digits.is_empty() || !digits.iter().all(|&digit| char::from(digit).is_digit(radix)) {
        return Ok(None);
    }
    let zeros = digits.iter().take_while(|&&digit| digit == b'0').count();
    if (digits.len() - zeros) as u64 * u64::from(radix.ilog2()) > MOST_BITS + 4 {
        return Err(too_large());
    }
    BigInt::parse_bytes(&digits[zeros.min(digits.len() - 1)..], radix).map(bounded).transpose()
}

/// An integer as a position or a count, where all that are vast act alike.
#[inline]
pub fn clamped(n: &Value) -> Result<i128> {
    const VAST: i128 = 1 << 126;
    match n {
        Value::Int(n) => Ok((*n).into()),
        Value::Big(n) => Ok(match n.to_i128() {
            Some(n) => n.clamp(-VAST, VAST),
            None if n.is_negative() => -VAST,
            None => VAST,
        }),
        _ => Err(misfit("an integer", n)),
    }
}

/// The steps that multiplying or dividing numbers of these lengths counts as.
pub fn product_steps(words_a: usize, words_b: usize) -> usize {
    words_a.saturating_mul(words_b) / 16
}

fn words(n: &BigInt) -> usize {
    n.bits().div_ceil(64) as usize
}

pub(super) fn big(n: &Value) -> Result<Cow<'_, BigInt>> {
    match n {
        Value::Int(n) => Ok(Cow::Owned((*n).into())),
        Value::Big(n) => Ok(Cow::Borrowed(n)),
        _ => Err(misfit("an integer", n)),
    }
}

fn bounded(n: BigInt) -> Result<Value> {
    if n.bits() > MOST_BITS { Err(too_large()) } else { Ok(n.into()) }
}

#[cold]
pub fn too_large() -> Error {
    Error::new(ErrorKind::Limit, "this integer would pass the limit of 2^20 bits")
}
