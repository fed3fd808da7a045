//! Lists: length, indexing, slices, joining and searching.

use super::arithmetic::clamped;
use super::{Meter, fault, list};
use crate::game::{Error, ErrorKind, Result};
use crate::lang::ir::CompareOp;
use crate::lang::value::{Items, Progression};
use crate::lang::{List, Value};
use crate::text::counted;

#[inline]
pub fn length(of: &Value) -> Result<i128> {
    Ok(match list(of)?.items() {
        Items::Range(range) => range.len,
        items => items.len() as i128,
    })
}

pub fn through(first: &Value, last: &Value) -> Result<Value> {
    Ok(Progression::new(range_end(first)?, range_end(last)? + 1, 1).into())
}

pub fn range(start: &Value, stop: &Value, step: &Value) -> Result<Value> {
    match clamped(step)? {
        0 => Err(fault("the step of a range cannot be zero")),
        step => Ok(Progression::new(range_end(start)?, range_end(stop)?, step).into()),
    }
}

pub fn range_end(end: &Value) -> Result<i128> {
    Some(clamped(end)?).filter(|end| end.abs() < Progression::REACH).ok_or_else(|| {
        Error::new(ErrorKind::Limit, "the ends of a range must lie between -2^124 and 2^124")
    })
}

/// Where `index` points among `len` items; a negative one counts from the end.
#[inline(always)]
pub fn offset(index: i64, len: usize) -> Option<usize> {
    let offset = if index < 0 { len.wrapping_add(index as usize) } else { index as usize };
    (offset < len).then_some(offset)
}

#[cold]
pub fn out_of_range(index: &Value, len: impl std::fmt::Display) -> Error {
    fault(format!("index {} is out of range for a list of {}", index.brief(), counted(len, "item")))
}

pub fn item(of: &Value, index: &Value) -> Result<Value> {
    let (len, at) = (length(of)?, clamped(index)?);
    let at = if at < 0 { at + len } else { at };
    if !(0..len).contains(&at) {
        return Err(out_of_range(index, len));
    }
    let list = list(of)?;
    Ok(match list.items() {
        Items::Range(range) => range.at(at).into(),
        _ => list.get(at as usize),
    })
}

/// The positions that a slice picks among `len` items.
pub fn picks(len: i128, [start, stop, step]: [Option<&Value>; 3]) -> Result<Progression> {
    let step = step.map_or(Ok(1), clamped)?;
    if step == 0 {
        return Err(fault("the step of a slice cannot be zero"));
    }
    let (least, most) = if step > 0 { (0, len) } else { (-1, len - 1) };
    let place = |bound: Option<&Value>, default: i128| -> Result<i128> {
        let Some(bound) = bound else { return Ok(default) };
        let bound = clamped(bound)?;
        Ok((if bound < 0 { bound + len } else { bound }).clamp(least, most))
    };
    let (from, to) = if step > 0 { (least, most) } else { (most, least) };
    Ok(Progression::new(place(start, from)?, place(stop, to)?, step))
}

pub fn slice(of: &Value, bounds: [Option<&Value>; 3], meter: &mut Meter) -> Result<Value> {
    fn gather<T: Clone>(items: &[T], picks: Progression, meter: &mut Meter) -> Result<Vec<T>> {
        let mut picked = Vec::new();
        meter.grow(&mut picked, picks.len as usize)?;
        if picks.step == 1 && picks.len > 0 {
            picked.extend_from_slice(&items[picks.start as usize..][..picks.len as usize]);
        } else {
            picked.extend(picks.indices().map(|index| items[index].clone()));
        }
        Ok(picked)
    }

    let len = length(of)?;
    let picks = picks(len, bounds)?;
    if picks.len == len && picks.step == 1 {
        return Ok(of.clone());
    }
    Ok(match list(of)?.items() {
        Items::Ints(ints) => Items::Ints(gather(ints, picks, meter)?).into(),
        Items::Values(values) => Items::Values(gather(values, picks, meter)?).into(),
        Items::Range(range) => range.select(&picks).into(),
    })
}

pub fn concatenate(a: &Value, b: &Value, meter: &mut Meter) -> Result<Value> {
    let (a, b) = (list(a)?, list(b)?);
    let mut joined = Items::sized_like(a, a.len().saturating_add(b.len()), meter)?;
    joined.extend(a, meter)?;
    joined.extend(b, meter)?;
    Ok(joined.into())
}

pub fn repeat(what: &Value, times: &Value, meter: &mut Meter) -> Result<Value> {
    fn cycle<T: Clone>(items: &mut Vec<T>, total: usize, meter: &mut Meter) -> Result<()> {
        meter.grow(items, total - items.len())?;
        while items.len() < total {
            items.extend_from_within(..items.len().min(total - items.len()));
        }
        Ok(())
    }

    let times = usize::try_from(clamped(times)?.max(0)).unwrap_or(usize::MAX);
    let what = list(what)?;
    let total = what.len().saturating_mul(times);
    let mut repeated = Items::sized_like(what, total, meter)?;
    if total > 0 {
        repeated.extend(what, meter)?;
        match &mut repeated {
            Items::Ints(ints) => cycle(ints, total, meter)?,
            other => cycle(other.boxed(meter)?, total, meter)?,
        }
    }
    Ok(repeated.into())
}

/// The first position of `item`.
pub fn find(within: &Value, item: &Value, meter: &mut Meter) -> Result<Option<i128>> {
    find_in_list(list(within)?, item, meter)
}

pub fn find_in_list(list: &List, item: &Value, meter: &mut Meter) -> Result<Option<i128>> {
    match list.items() {
        Items::Range(range) => Ok(item.as_i128().and_then(|n| range.position(n))),
        Items::Ints(ints) => {
            let found = item.as_i64().and_then(|n| ints.iter().position(|&other| other == n));
            meter.charge(found.unwrap_or(ints.len()))?;
            Ok(found.map(|at| at as i128))
        }
        Items::Values(values) => {
            for (at, value) in values.iter().enumerate() {
                meter.tick()?;
                if value.equals(item, &mut |work| meter.charge(work))? {
                    return Ok(Some(at as i128));
                }
            }
            Ok(None)
        }
    }
}

#[cold]
pub fn missing(item: &Value, within: &Value) -> Error {
    fault(format!("{} is not in {}", item.brief(), within.brief()))
}

pub fn count(within: &Value, item: &Value, meter: &mut Meter) -> Result<usize> {
    let list = list(within)?;
    match list.items() {
        Items::Range(_) => Ok(find_in_list(list, item, meter)?.is_some().into()),
        Items::Ints(ints) => {
            meter.charge(ints.len())?;
            Ok(item.as_i64().map_or(0, |n| ints.iter().filter(|&&other| other == n).count()))
        }
        Items::Values(values) => {
            meter.charge(values.len())?;
            values.iter().try_fold(0, |count, value| {
                Ok(count + usize::from(value.equals(item, &mut |work| meter.charge(work))?))
            })
        }
    }
}

#[inline]
pub fn holds(op: CompareOp, a: &Value, b: &Value, meter: &mut Meter) -> Result<bool> {
    let charge = &mut |work| meter.charge(work);
    Ok(match op {
        CompareOp::Eq => a.equals(b, charge)?,
        CompareOp::Ne => !a.equals(b, charge)?,
        CompareOp::Lt => a.compare(b, charge)?.is_lt(),
        CompareOp::Le => a.compare(b, charge)?.is_le(),
        CompareOp::Gt => a.compare(b, charge)?.is_gt(),
        CompareOp::Ge => a.compare(b, charge)?.is_ge(),
        CompareOp::In => find(b, a, meter)?.is_some(),
        CompareOp::NotIn => find(b, a, meter)?.is_none(),
    })
}
