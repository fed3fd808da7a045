//! Operations on text.

use std::fmt::Write;
use std::sync::Arc;

use super::arithmetic::{self, product_steps};
use super::{Meter, fault, list, misfit};
use crate::game::Result;
use crate::lang::Value;
use crate::lang::ir::BinaryOp;
use crate::lang::value::{Items, Progression};

fn text<'a>(value: &'a Value, buffer: &'a mut [u8; 4]) -> Result<&'a str> {
    value.as_str(buffer).ok_or_else(|| misfit("text", value))
}

/// Appends a value as `str` gives it.
pub fn write(out: &mut String, value: &Value, meter: &mut Meter) -> Result<()> {
    /// Passes each piece by the meter, and keeps the error that formatting cannot carry.
    struct Metered<'a, 'b>(&'a mut String, &'a mut Meter<'b>, Result<()>);

    impl Write for Metered<'_, '_> {
        fn write_str(&mut self, more: &str) -> std::fmt::Result {
            // Only a big integer makes a long piece, and its digits take quadratic time.
            let work = product_steps(more.len() / 8, more.len() / 8);
            self.2 = self.1.charge(work).and_then(|()| self.1.grow_text(self.0, more.len()));
            self.2.as_ref().map(|()| self.0.push_str(more)).map_err(|_| std::fmt::Error)
        }
    }

    if let Some(text) = value.as_str(&mut [0; 4]) {
        meter.grow_text(out, text.len())?;
        out.push_str(text);
        return Ok(());
    }
    if let Value::Int(n) = value {
        return write_small(out, *n, meter);
    }
    let mut metered = Metered(out, meter, Ok(()));
    write!(metered, "{value}").or(metered.2)
}

/// Contests print millions of these, and the formatting machinery takes several times as long.
fn write_small(out: &mut String, n: i64, meter: &mut Meter) -> Result<()> {
    let mut digits = [b'-'; 20];
    let (mut rest, mut start) = (n.unsigned_abs(), digits.len());
    while rest > 0 || start == digits.len() {
        start -= 1;
        digits[start] = b'0' + (rest % 10) as u8;
        rest /= 10;
    }
    let written = &digits[start - usize::from(n < 0)..];
    meter.grow_text(out, written.len())?;
    out.extend(written.iter().map(|&byte| char::from(byte)));
    Ok(())
}

pub fn format<'a>(parts: impl IntoIterator<Item = &'a Value>, meter: &mut Meter) -> Result<Value> {
    let mut out = String::new();
    parts.into_iter().try_for_each(|part| write(&mut out, part, meter))?;
    Ok(Value::text(out))
}

pub fn digits(n: &Value, radix: u32, width: usize, meter: &mut Meter) -> Result<Value> {
    let n = &*arithmetic::big(n)?;
    meter.charge(width + n.bits() as usize)?;
    Ok(Value::text(match radix {
        2 => format!("{n:0width$b}"),
        16 => format!("{n:0width$x}"),
        _ => format!("{n:0width$}"),
    }))
}

pub fn join(separator: &Value, parts: &Value, meter: &mut Meter) -> Result<Value> {
    let mut out = String::new();
    for (index, part) in list(parts)?.iter().enumerate() {
        meter.tick()?;
        if index > 0 {
            write(&mut out, separator, meter)?;
        }
        write(&mut out, &part, meter)?;
    }
    Ok(Value::text(out))
}

/// `target += more`, in place if nobody else holds the text.
pub fn append(target: &mut Value, more: &Value, meter: &mut Meter) -> Result<()> {
    if let Value::Text(shared) = target
        && let Some(own) = Arc::get_mut(shared)
    {
        let buffer = &mut [0; 4];
        let more = text(more, buffer)?;
        meter.admit(more.len(), 1)?;
        meter.charge(more.len())?;
        own.push(more);
    } else {
        *target = format([&*target, more], meter)?;
    }
    Ok(())
}

pub fn repeat(what: &Value, times: usize, meter: &mut Meter) -> Result<Value> {
    let buffer = &mut [0; 4];
    let what = text(what, buffer)?;
    let total = what.len().saturating_mul(times);
    let mut out = String::new();
    meter.grow_text(&mut out, total)?;
    while out.len() < total {
        out.push_str(what);
    }
    Ok(Value::text(out))
}

/// The characters at these positions, which are all in range.
pub fn slice(of: &Value, picks: Progression, meter: &mut Meter) -> Result<Value> {
    let mut out = String::new();
    if let Value::Text(of) = of
        && let Some(bytes) = of.as_ascii()
    {
        if picks.len == 1 {
            return Ok(Value::char(bytes[picks.start as usize].into()));
        }
        meter.grow_text(&mut out, picks.len as usize)?;
        out.extend(picks.indices().map(|index| char::from(bytes[index])));
    } else if picks.len > 0 {
        let buffer = &mut [0; 4];
        let of = text(of, buffer)?;
        meter.grow_text(&mut out, of.len())?;
        let first = picks.start.min(picks.last()) as usize;
        let picked = of.chars().skip(first).step_by(picks.step.unsigned_abs() as usize);
        out.extend(picked.take(picks.len as usize));
        if picks.step < 0 {
            out = out.chars().rev().collect();
        }
    }
    Ok(Value::text(out))
}

pub fn find(within: &Value, part: &Value, meter: &mut Meter) -> Result<Option<i128>> {
    let buffer = &mut [0; 4];
    let within = text(within, buffer)?;
    let found = match part {
        Value::Char(only) => within.find(only.get()),
        _ => within.find(text(part, &mut [0; 4])?),
    };
    meter.charge(found.unwrap_or(within.len()))?;
    Ok(found.map(|at| within[..at].chars().count() as i128))
}

pub fn count(within: &Value, part: &Value, meter: &mut Meter) -> Result<usize> {
    let buffer = &mut [0; 4];
    let within = text(within, buffer)?;
    meter.charge(within.len())?;
    Ok(match part {
        Value::Char(only) if only.get().is_ascii() => {
            within.bytes().filter(|&byte| i64::from(byte) == only.code()).count()
        }
        _ => within.matches(text(part, &mut [0; 4])?).count(),
    })
}

pub fn chars(of: &Value, meter: &mut Meter) -> Result<Value> {
    let buffer = &mut [0; 4];
    let of = text(of, buffer)?;
    let mut chars = Vec::new();
    meter.grow(&mut chars, of.chars().count())?;
    chars.extend(of.chars().map(Value::char));
    Ok(Items::Values(chars).into())
}

pub fn ord(of: &Value) -> Result<Value> {
    let buffer = &mut [0; 4];
    let mut chars = text(of, buffer)?.chars();
    match (chars.next(), chars.next()) {
        (Some(only), None) => Ok(Value::Int(u32::from(only).into())),
        _ => Err(fault(format!("`ord` needs one character, and got {}", of.brief()))),
    }
}

pub fn chr(code: &Value) -> Result<Value> {
    let found = code.as_i64().and_then(|code| char::from_u32(code.try_into().ok()?));
    found.map(Value::char).ok_or_else(|| fault(format!("no character has code {}", code.brief())))
}

pub fn to_integer(of: &Value, meter: &mut Meter) -> Result<Value> {
    parse_integer(text(of, &mut [0; 4])?.trim().as_bytes(), meter)?
        .ok_or_else(|| fault(format!("{} is not an integer", of.brief())))
}

/// Decimal digits with an optional sign. `None` for anything else.
#[inline]
pub fn parse_integer(bytes: &[u8], meter: &mut Meter) -> Result<Option<Value>> {
    /// This many digits always fit in an `i64`.
    const SHORT: usize = 18;
    let (sign, digits) = match bytes {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] => (1, digits),
        _ => (1, bytes),
    };
    if (1..=SHORT).contains(&digits.len()) {
        let size = digits.iter().try_fold(0, |n: i64, digit| {
            digit.is_ascii_digit().then(|| n * 10 + i64::from(digit - b'0'))
        });
        return Ok(size.map(|size| Value::Int(sign * size)));
    }
    let Some(size) = arithmetic::from_digits(digits, 10)? else { return Ok(None) };
    meter.charge(digits.len() + product_steps(digits.len() / 8, digits.len() / 8))?;
    arithmetic::binary(BinaryOp::Mul, &Value::Int(sign), &size, meter).map(Some)
}
