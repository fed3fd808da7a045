//! The methods of text, as Python defines them.

use std::borrow::Cow;
use std::ops::Range;

use super::arithmetic::clamped;
use super::text::{decode, encode, quoted};
use super::{Meter, codes, fault, list};
use crate::game::Result;
use crate::lang::ir::TextMethod::{self, *};
use crate::lang::value::Items;
use crate::lang::{List, Value};

pub fn call(method: TextMethod, of: &Value, args: &[Value], meter: &mut Meter) -> Result<Value> {
    if matches!(
        method,
        Contains | Count | Find | RFind | Index | RIndex | StartsWith | EndsWith | Replace
    ) {
        return search(method, of, args, meter);
    }
    let text = decode(of, meter)?;
    let part = match args.first() {
        Some(part @ Value::List(_)) => Some(decode(part, meter)?),
        _ => None,
    };
    let all = |test: fn(char) -> bool| !text.is_empty() && text.chars().all(test);
    let has = |test: fn(char) -> bool| text.chars().any(test);
    let strips = |c: char| part.as_ref().map_or(c.is_whitespace(), |set| set.contains(c));
    let holds = match method {
        Split => return split(&text, part.as_deref(), most(args.get(1))?, meter),
        Strip => return encode(text.trim_matches(strips), meter),
        LStrip => return encode(text.trim_start_matches(strips), meter),
        RStrip => return encode(text.trim_end_matches(strips), meter),
        Upper => return encode(&text.to_uppercase(), meter),
        Lower => return encode(&text.to_lowercase(), meter),
        ZFill => {
            let missing = clamped(&args[0])?.saturating_sub(list(of)?.len() as i128);
            let zeros = missing.clamp(0, i64::MAX.into()) as usize;
            meter.admit(zeros, 1 + size_of::<i64>())?;
            let (sign, digits) = text.split_at(text.starts_with(['-', '+']).into());
            return encode(&[sign, &"0".repeat(zeros), digits].concat(), meter);
        }
        IsDigit => all(|c| c.is_ascii_digit()),
        IsAlpha => all(char::is_alphabetic),
        IsSpace => all(char::is_whitespace),
        IsUpper => has(char::is_uppercase) && !has(char::is_lowercase),
        IsLower => has(char::is_lowercase) && !has(char::is_uppercase),
        _ => unreachable!("it is a search"),
    };
    Ok(Value::Int(holds.into()))
}

/// A limit on how often something is done. A negative one is none.
fn most(limit: Option<&Value>) -> Result<usize> {
    Ok(limit.map_or(Ok(-1), clamped)?.try_into().unwrap_or(usize::MAX))
}

fn search(method: TextMethod, of: &Value, args: &[Value], meter: &mut Meter) -> Result<Value> {
    fn codes_of(text: &Value) -> Result<Cow<'_, [i64]>> {
        let copy = || text.chars().map(|it| it as i64).collect();
        Ok(list(text)?.as_ints().map_or_else(copy, Cow::from))
    }
    let (text, part) = (codes_of(of)?, codes_of(&args[0])?);
    if !matches!(method, StartsWith | EndsWith) {
        meter.charge(text.len())?;
    }
    meter.charge(part.len())?;
    if method == Replace {
        let (new, most) = (codes_of(&args[1])?, most(args.get(2))?);
        let len = codes::replaced_len(&text, [&part, &new], most);
        meter.admit(len, size_of::<i64>()).and_then(|()| meter.charge(len))?;
        let mut out = vec![0; len];
        codes::replace(&text, [&part, &new], most, &mut out);
        return Ok(List::from_ints(out).into());
    }
    let found = match window(text.len(), &args[1..])? {
        Some(span) => codes::search(method, &text[span.clone()], &part, span.start),
        None => -i64::from(matches!(method, Find | RFind | Index | RIndex)),
    };
    if found < 0 && matches!(method, Index | RIndex) {
        return Err(fault(format!("{} is not in {}", quoted(&args[0]), quoted(of))));
    }
    Ok(Value::Int(found))
}

/// What lies between an optional start and end. `None` if the start is past the end, where not even
/// an empty text is found.
fn window(len: usize, bounds: &[Value]) -> Result<Option<Range<usize>>> {
    let len = len as i128;
    let from_front = |index: i128| if index < 0 { (index + len).max(0) } else { index };
    let start = from_front(bounds.first().map_or(Ok(0), clamped)?);
    let end = from_front(bounds.get(1).map_or(Ok(len), clamped)?).min(len);
    Ok((start <= end).then_some(start as usize..end as usize))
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
