//! The methods of text, as Python defines them.

use super::arithmetic::clamped;
use super::text::{decode, encode, quoted};
use super::{Meter, fault, list};
use crate::game::Result;
use crate::lang::Value;
use crate::lang::ir::TextMethod::{self, *};
use crate::lang::value::Items;

pub fn call(method: TextMethod, of: &Value, args: &[Value], meter: &mut Meter) -> Result<Value> {
    if let (Contains | Count, Some(codes), [part]) = (method, list(of)?.as_ints(), args)
        && let Some(&[code]) = list(part)?.as_ints()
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
        (Find | RFind | Index | RIndex, part) => {
            let found = window(&text, &args[1..])?.and_then(|(from, within)| {
                let is_last = matches!(method, RFind | RIndex);
                Some(from + if is_last { within.rfind(part) } else { within.find(part) }?)
            });
            if found.is_none() && matches!(method, Index | RIndex) {
                return Err(fault(format!("{} is not in {}", quoted(&args[0]), quoted(of))));
            }
            return Ok(Value::Int(found.map_or(-1, |at| text[..at].chars().count() as i64)));
        }
        (Count, part) => {
            let count = window(&text, &args[1..])?.map_or(0, |(_, it)| it.matches(part).count());
            return Ok(Value::Int(count as i64));
        }
        (Split, _) => return split(&text, part.as_deref(), most(args.get(1))?, meter),
        (Strip, _) => return encode(text.trim_matches(strips), meter),
        (LStrip, _) => return encode(text.trim_start_matches(strips), meter),
        (RStrip, _) => return encode(text.trim_end_matches(strips), meter),
        (Replace, old) => {
            let new = decode(&args[1], meter)?;
            let most = most(args.get(2))?;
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
        (StartsWith, part) => window(&text, &args[1..])?.is_some_and(|it| it.1.starts_with(part)),
        (EndsWith, part) => window(&text, &args[1..])?.is_some_and(|it| it.1.ends_with(part)),
        (IsDigit, _) => all(|c| c.is_ascii_digit()),
        (IsAlpha, _) => all(char::is_alphabetic),
        (IsSpace, _) => all(char::is_whitespace),
        (IsUpper, _) => has(char::is_uppercase) && !has(char::is_lowercase),
        (IsLower, _) => has(char::is_lowercase) && !has(char::is_uppercase),
    };
    Ok(Value::Int(holds.into()))
}

/// A limit on how often something is done. A negative one is none.
fn most(limit: Option<&Value>) -> Result<usize> {
    Ok(limit.map_or(Ok(-1), clamped)?.try_into().unwrap_or(usize::MAX))
}

/// What lies between an optional start and end, after the byte at which it starts. `None` if the
/// start is past the end, where not even an empty text is found.
fn window<'t>(text: &'t str, bounds: &[Value]) -> Result<Option<(usize, &'t str)>> {
    if bounds.is_empty() {
        return Ok(Some((0, text)));
    }
    let len = text.chars().count() as i128;
    let from_front = |index: i128| if index < 0 { (index + len).max(0) } else { index };
    let start = from_front(clamped(&bounds[0])?);
    let end = from_front(bounds.get(1).map_or(Ok(len), clamped)?).min(len);
    let byte = |index: i128| text.char_indices().nth(index as usize).map_or(text.len(), |it| it.0);
    Ok((start <= end).then(|| (byte(start), &text[byte(start)..byte(end)])))
}

fn split(text: &str, separator: Option<&str>, cuts: usize, meter: &mut Meter) -> Result<Value> {
    let mut pieces = Items::Values(Vec::new());
    let add = |piece| encode(piece, meter).and_then(|piece| pieces.push(piece, meter));
    match separator {
        Some("") => Err(fault("`split` cannot take an empty separator").help("write `list(text)`")),
        Some(separator) => text.splitn(cuts.saturating_add(1), separator).try_for_each(add),
        None => text.split_whitespace().try_for_each(add),
    }?;
    Ok(pieces.into())
}
