//! Operations on text, which is a list of code points.

use std::fmt::Write;

use super::arithmetic::{self, product_steps};
use super::{Meter, fault, list, misfit};
use crate::game::Result;
use crate::lang::Value;
use crate::lang::ir::BinaryOp;
use crate::lang::value::Items;

/// Appends an integer's digits, or a text.
pub fn write(out: &mut String, part: &Value, meter: &mut Meter) -> Result<()> {
    match part {
        Value::Int(n) => write_small(out, *n, meter),
        Value::List(codes) => {
            meter.grow_text(out, codes.len())?;
            match codes.as_ints() {
                Some(ascii) if ascii.iter().all(|code| (0..128).contains(code)) => {
                    out.extend(ascii.iter().map(|&code| char::from(code as u8 & 127)));
                }
                _ => out.extend(part.chars()),
            }
            Ok(())
        }
        _ => write_shown(out, part, meter),
    }
}

/// Appends a value as `str` gives it.
fn write_shown(out: &mut String, value: &Value, meter: &mut Meter) -> Result<()> {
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

/// A text as the rules hold it.
pub fn encode(text: &str, meter: &mut Meter) -> Result<Value> {
    if let [only] = text.as_bytes() {
        return Ok(Value::letter((*only).into()));
    }
    meter.admit(text.len(), size_of::<i64>())?;
    meter.charge(text.len()).map(|()| Value::codes(text))
}

pub fn decode(text: &Value, meter: &mut Meter) -> Result<String> {
    let mut out = String::new();
    write(&mut out, text, meter).map(|()| out)
}

/// A value as people see it, given a stand-in that has its sort.
pub fn shown_like(value: &Value, model: Option<&Value>) -> Value {
    match model {
        Some(Value::Shown(model)) => model.sort.show(value),
        _ => value.clone(),
    }
}

pub fn str(value: &Value, model: &Value, meter: &mut Meter) -> Result<Value> {
    let mut out = String::new();
    write_shown(&mut out, &shown_like(value, Some(model)), meter)?;
    encode(&out, meter)
}

pub fn format(parts: &[Value], meter: &mut Meter) -> Result<Value> {
    let mut out = String::new();
    parts.iter().try_for_each(|part| write(&mut out, part, meter))?;
    encode(&out, meter)
}

pub fn digits(n: &Value, radix: u32, width: usize, meter: &mut Meter) -> Result<Value> {
    let n = &*arithmetic::big(n)?;
    meter.charge(width + n.bits() as usize)?;
    Ok(Value::codes(&match radix {
        2 => format!("{n:0width$b}"),
        16 => format!("{n:0width$x}"),
        _ => format!("{n:0width$}"),
    }))
}

/// The parts are integers or texts.
pub fn join(separator: &Value, parts: &Value, meter: &mut Meter) -> Result<Value> {
    let (separator, mut out) = (separator.letters(), String::new());
    for (index, part) in list(parts)?.iter().enumerate() {
        meter.tick()?;
        if index > 0 {
            meter.grow_text(&mut out, separator.len())?;
            out.push_str(&separator);
        }
        write(&mut out, &part, meter)?;
    }
    encode(&out, meter)
}

pub fn chars(of: &Value, meter: &mut Meter) -> Result<Value> {
    let (codes, mut chars) = (list(of)?, Vec::new());
    meter.grow(&mut chars, codes.len())?;
    chars.extend(codes.iter().filter_map(|code| code.as_i64()).map(Value::letter));
    Ok(Items::Values(chars).into())
}

pub fn ord(of: &Value) -> Result<Value> {
    match list(of)? {
        codes if codes.len() == 1 => Ok(codes.get(0)),
        _ => Err(fault(format!("`ord` needs one character, and got {}", quoted(of)))),
    }
}

pub fn chr(code: &Value) -> Result<Value> {
    let is_char = |code: &i64| u32::try_from(*code).ok().and_then(char::from_u32).is_some();
    let found = code.as_i64().filter(is_char).map(Value::letter);
    found.ok_or_else(|| fault(format!("no character has code {}", code.brief())))
}

/// A text, for a message.
pub fn quoted(text: &Value) -> String {
    crate::lang::Sort::Text.show(text).brief()
}

pub fn to_integer(of: &Value, radix: &Value, meter: &mut Meter) -> Result<Value> {
    let Some(radix @ 2..=36) = radix.as_i64() else {
        return Err(misfit("a base from 2 to 36", radix));
    };
    let text = decode(of, meter)?;
    let parsed = match radix {
        10 => parse_integer(text.trim().as_bytes(), meter)?,
        _ => parse_in_base(&text.trim().to_ascii_lowercase(), radix as u32, meter)?,
    };
    let base = if radix == 10 { String::new() } else { format!(" in base {radix}") };
    parsed.ok_or_else(|| fault(format!("{} is not an integer{base}", quoted(of))))
}

fn parse_in_base(text: &str, radix: u32, meter: &mut Meter) -> Result<Option<Value>> {
    let sign = Value::Int(if text.starts_with('-') { -1 } else { 1 });
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let prefix = [(2, "0b"), (8, "0o"), (16, "0x")].into_iter().find(|it| it.0 == radix);
    let digits = prefix.and_then(|(_, prefix)| digits.strip_prefix(prefix)).unwrap_or(digits);
    let Some(size) = arithmetic::from_digits(digits.as_bytes(), radix)? else { return Ok(None) };
    meter.charge(product_steps(digits.len() / 8, digits.len() / 8))?;
    arithmetic::binary(BinaryOp::Mul, &sign, &size, meter).map(Some)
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
