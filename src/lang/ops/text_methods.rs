//! The methods of text, as Python defines them.

use super::arithmetic::clamped;
use super::text::{decode, encode, quoted};
use super::{Meter, fault, list};
use crate::game::Result;
use crate::lang::Value;
use crate::lang::ir::TextMethod::{self, *};
use crate::lang::value::Items;

pub fn call(method: TextMethod, of: &Value, args: &[Value], meter: &mut Meter) -> Result<Value> {
    if let (Contains | Count, Some(codes), Some(&[code])) =
        (method, list(of)?.as_ints(), args.first().and_then(|part| part.as_list()?.as_ints()))
    {
        meter.charge(codes.len())?;
        let count = codes.iter().filter(|&&other| other == code).count() as i64;
        return Ok(Value::Int(if method == Count { count } else { count.min(1) }));
    }
    let text = decode(of, meter)?;
    let part = match args.first() {
        Some(part @ Value::List(_)) => Some(decode(part, meter)?),
        _ => None,
    };
    let all = |test: fn(char) -> bool| !text.is_empty() && text.chars().all(test);
    let has = |test: fn(char) -> bool| text.chars().any(test);
    let strips = |c: char| part.as_ref().map_or(c.is_whitespace(), |set| set.contains(c));
    let holds = match (method, part.as_deref().unwrap_or_default()) {
        (Find | RFind | Index, part) => {
            let found = find(&text, part, args.get(1), method == RFind)?;
            if found < 0 && method == Index {
                return Err(fault(format!("{} is not in {}", quoted(&args[0]), quoted(of))));
            }
            return Ok(Value::Int(found));
        }
        (Count, part) => return Ok(Value::Int(text.matches(part).count() as i64)),
        (Split, _) => return split(&text, part.as_deref(), meter),
        (Strip, _) => return encode(text.trim_matches(strips), meter),
        (LStrip, _) => return encode(text.trim_start_matches(strips), meter),
        (RStrip, _) => return encode(text.trim_end_matches(strips), meter),
        (Replace, old) => {
            let new = decode(&args[1], meter)?;
            let most = args.get(2).map_or(Ok(-1), clamped)?.try_into().unwrap_or(usize::MAX);
            meter.admit(text.matches(old).take(most).count(), new.len())?;
            return encode(&text.replacen(old, &new, most), meter);
        }
        (Upper, _) => return encode(&text.to_uppercase(), meter),
        (Lower, _) => return encode(&text.to_lowercase(), meter),
        (ZFill, _) => {
            let missing = clamped(&args[0])?.saturating_sub(list(of)?.len() as i128);
            let zeros = missing.clamp(0, i64::MAX.into()) as usize;
            meter.admit(zeros, 1 + size_of::<i64>())?;
            let (sign, digits) = text.split_at(text.starts_with(['-', '+']).into());
            return encode(&[sign, &"0".repeat(zeros), digits].concat(), meter);
        }
        (Contains, part) => text.contains(part),
        (StartsWith, part) => {
            offset(&text, args.get(1))?.is_some_and(|from| text[from..].starts_with(part))
        }
        (EndsWith, part) => text.ends_with(part),
        (IsDigit, _) => all(|c| c.is_ascii_digit()),
        (IsAlpha, _) => all(char::is_alphabetic),
        (IsSpace, _) => all(char::is_whitespace),
        (IsUpper, _) => has(char::is_uppercase) && !has(char::is_lowercase),
        (IsLower, _) => has(char::is_lowercase) && !has(char::is_uppercase),
    };
    Ok(Value::Int(holds.into()))
}

/// Where the character at `start` lies, unless that is past the end.
fn offset(text: &str, start: Option<&Value>) -> Result<Option<usize>> {
    let start = start.map_or(Ok(0), clamped)?;
    let start = if start < 0 { (start + text.chars().count() as i128).max(0) } else { start };
    let mut offsets = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    Ok(usize::try_from(start).ok().and_then(|start| offsets.nth(start)))
}

/// The index of the first or the last `part` from `start` on, or -1.
fn find(text: &str, part: &str, start: Option<&Value>, is_last: bool) -> Result<i64> {
    let Some(from) = offset(text, start)? else { return Ok(-1) };
    let found = if is_last { text[from..].rfind(part) } else { text[from..].find(part) };
    Ok(found.map_or(-1, |at| text[..from + at].chars().count() as i64))
}

fn split(text: &str, separator: Option<&str>, meter: &mut Meter) -> Result<Value> {
    let mut pieces = Items::Values(Vec::new());
    let add = |piece| encode(piece, meter).and_then(|piece| pieces.push(piece, meter));
    match separator {
        Some("") => Err(fault("`split` cannot take an empty separator").help("write `list(text)`")),
        Some(separator) => text.split(separator).try_for_each(add),
        None => text.split_whitespace().try_for_each(add),
    }?;
    Ok(pieces.into())
}
