//! Changing lists in place.

use super::arithmetic::{binary, clamped};
use super::sequence::{self, offset, out_of_range};
use super::{Meter, fault, list, misfit};
use crate::game::Result;
use crate::lang::ir::{BinaryOp, Mutation};
use crate::lang::value::Items;
use crate::lang::{List, Value};
use crate::text::counted;

/// Shifting items along is so quick that this many count as one step.
const SHIFTS_A_STEP: usize = 32;

#[inline]
fn list_mut(value: &mut Value) -> Result<&mut List> {
    match value {
        Value::List(list) => Ok(list),
        other => Err(misfit("a list", other)),
    }
}

#[inline]
fn checked_offset(index: i64, len: usize) -> Result<usize> {
    offset(index, len).ok_or_else(|| out_of_range(&Value::Int(index), len))
}

/// The inner list at `path`, with every list on the way made private.
#[inline]
pub fn descend<'v>(
    mut value: &'v mut Value,
    path: &[i64],
    meter: &mut Meter,
) -> Result<&'v mut Value> {
    for &index in path {
        let items = list_mut(value)?.edit(meter)?;
        let at = checked_offset(index, items.len())?;
        value = &mut items.boxed(meter)?[at];
    }
    Ok(value)
}

/// A copy of what is at `path`.
#[inline]
pub fn fetch(value: &Value, path: &[i64]) -> Result<Value> {
    let mut value = value;
    for (depth, &index) in path.iter().enumerate() {
        match list(value)?.items() {
            Items::Values(values) => value = &values[checked_offset(index, values.len())?],
            Items::Ints(ints) if depth + 1 == path.len() => {
                return Ok(Value::Int(ints[checked_offset(index, ints.len())?]));
            }
            _ => return sequence::item(value, &Value::Int(index)),
        }
    }
    Ok(value.clone())
}

#[inline]
pub fn store(root: &mut Value, path: &[i64], value: Value, meter: &mut Meter) -> Result<()> {
    let Some((&last, outer)) = path.split_last() else {
        *root = value;
        return Ok(());
    };
    let items = list_mut(descend(root, outer, meter)?)?.edit(meter)?;
    items.set(checked_offset(last, items.len())?, value, meter)
}

/// `target op= value` for a list.
pub fn update(target: &mut Value, op: BinaryOp, value: &Value, meter: &mut Meter) -> Result<()> {
    match (op, &mut *target) {
        (BinaryOp::Add, Value::List(items)) => items.edit(meter)?.extend(list(value)?, meter),
        _ => binary(op, target, value, meter).map(|result| *target = result),
    }
}

pub fn store_slice(
    target: &mut Value,
    bounds: [Option<&Value>; 3],
    value: &Value,
    meter: &mut Meter,
) -> Result<()> {
    let new = list(value)?;
    let items = list_mut(target)?.edit(meter)?;
    let picks = sequence::picks(items.len() as i128, bounds)?;
    let is_run = bounds[2].is_none_or(|step| *step == Value::Int(1));
    if picks.len == new.len() as i128 {
        meter.charge(new.len())?;
        return picks.indices().zip(new.iter()).try_for_each(|(at, v)| items.set(at, v, meter));
    }
    if !is_run {
        let (given, room) = (counted(new.len(), "item"), picks.len);
        return Err(fault(format!("cannot put {given} in a stepped slice of {room}")));
    }
    let replaced = picks.start as usize..(picks.start + picks.len) as usize;
    meter.charge((items.len() - replaced.start) / SHIFTS_A_STEP)?;
    match (&mut *items, new.written_out(meter)?) {
        (Items::Ints(ints), Items::Ints(new)) => {
            meter.reserve(ints, new.len())?;
            ints.splice(replaced, new);
        }
        (_, mut new) => {
            let (values, new) = (items.boxed(meter)?, new.boxed(meter)?);
            meter.reserve(values, new.len())?;
            values.splice(replaced, new.drain(..));
        }
    }
    Ok(())
}

/// Calls a list method. Absent arguments are [`Value::Nothing`].
#[inline]
pub fn apply(
    mutation: Mutation,
    target: &mut Value,
    [first, second]: [Value; 2],
    meter: &mut Meter,
) -> Result<Value> {
    let target = list_mut(target)?;
    match mutation {
        Mutation::Append => target.edit(meter)?.push(first, meter)?,
        Mutation::Extend => target.edit(meter)?.extend(list(&first)?, meter)?,
        Mutation::Pop => return pop(target, &first, meter),
        Mutation::Insert => insert(target.edit(meter)?, &first, second, meter)?,
        Mutation::Remove => {
            let at = sequence::find_in_list(target, &first, meter)?
                .ok_or_else(|| sequence::missing(&first, &target.clone().into()))?;
            pop(target, &at.into(), meter)?;
        }
        Mutation::Sort => sort(target.edit(meter)?, first.is_true(), meter)?,
        Mutation::Reverse => {
            meter.charge(target.len())?;
            reverse(target.edit(meter)?, meter)?;
        }
    }
    Ok(Value::Nothing)
}

fn pop(list: &mut List, index: &Value, meter: &mut Meter) -> Result<Value> {
    let items = list.edit(meter)?;
    let len = items.len();
    let at = match index {
        Value::Nothing => len.checked_sub(1).ok_or_else(|| fault("`pop` found the list empty"))?,
        _ => index.as_i64().and_then(|i| offset(i, len)).ok_or_else(|| out_of_range(index, len))?,
    };
    meter.charge((len - at) / SHIFTS_A_STEP)?;
    Ok(match items {
        Items::Ints(ints) => Value::Int(ints.remove(at)),
        other => other.boxed(meter)?.remove(at),
    })
}

fn insert(items: &mut Items, index: &Value, value: Value, meter: &mut Meter) -> Result<()> {
    let (len, index) = (items.len() as i128, clamped(index)?);
    let at = (if index < 0 { index + len } else { index }).clamp(0, len) as usize;
    meter.charge((items.len() - at) / SHIFTS_A_STEP)?;
    items.push(value, meter)?;
    match items {
        Items::Ints(ints) => ints[at..].rotate_right(1),
        other => other.boxed(meter)?[at..].rotate_right(1),
    }
    Ok(())
}

pub fn sort(items: &mut Items, descending: bool, meter: &mut Meter) -> Result<()> {
    meter.charge(items.len())?;
    match &mut *items {
        Items::Ints(ints) => ints.sort_unstable(),
        other => {
            let values = other.boxed(meter)?;
            values.iter().try_for_each(|value| meter.weigh(value))?;
            values.sort_unstable();
        }
    }
    if descending { reverse(items, meter) } else { Ok(()) }
}

fn reverse(items: &mut Items, meter: &mut Meter) -> Result<()> {
    match items {
        Items::Ints(ints) => ints.reverse(),
        other => other.boxed(meter)?.reverse(),
    }
    Ok(())
}
