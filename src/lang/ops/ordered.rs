//! Sorted lists, which hold sets and the keys of dicts.

use super::text::shown_like;
use super::{Meter, fault};
use crate::game::Result;
use crate::lang::ir::BinaryOp;
use crate::lang::value::Items;
use crate::lang::{List, MOST_IN_MASK, Value, sort};

/// The index of an item, or else where it would go.
pub fn search(sorted: &List, item: &Value, meter: &mut Meter) -> Result<Result<usize, usize>> {
    if let (Some(ints), Value::Int(n)) = (sorted.as_ints(), item) {
        return Ok(ints.binary_search(n));
    }
    let (mut low, mut high) = (0, sorted.len());
    while low < high {
        let middle = low.midpoint(high);
        match sorted.get(middle).compare(item, &mut |work| meter.charge(work))? {
            std::cmp::Ordering::Less => low = middle + 1,
            std::cmp::Ordering::Equal => return Ok(Ok(middle)),
            std::cmp::Ordering::Greater => high = middle,
        }
    }
    Ok(Err(low))
}

/// `model` has the key's sort.
pub fn slot(keys: &List, key: &Value, model: Option<&Value>, meter: &mut Meter) -> Result<usize> {
    search(keys, key, meter)?.map_err(|_| {
        fault(format!("there is no key or member {}", shown_like(key, model).brief()))
            .help("test with `in` first, or use a dict's `get` or a set's `discard`")
    })
}

/// The indices of the items, in the order of a stable sort.
pub fn order(items: &List, descending: bool, meter: &mut Meter) -> Result<Vec<i64>> {
    let mut indices = Vec::new();
    meter.grow(&mut indices, items.len())?;
    meter.weigh(&items.clone().into())?;
    indices.extend(0..items.len() as i64);
    indices.sort_by(|&a, &b| {
        let order = items.get(a as usize).cmp(&items.get(b as usize));
        if descending { order.reverse() } else { order }
    });
    Ok(indices)
}

pub fn last_of_each(items: &List, meter: &mut Meter) -> Result<Vec<i64>> {
    let sorted = order(items, false, meter)?;
    let runs = sorted.chunk_by(|&a, &b| items.get(a as usize) == items.get(b as usize));
    Ok(runs.filter_map(|run| run.last().copied()).collect())
}

/// A set of integers, from its sorted members.
pub fn int_set(members: Items, meter: &mut Meter) -> Result<Value> {
    let list = List::from(members);
    let bit =
        |member: Value| Some(1 << member.as_i64().filter(|n| (0..=MOST_IN_MASK).contains(n))?);
    if let Some(mask) = list.iter().map(bit).sum::<Option<i64>>() {
        return Ok(Value::letter(mask));
    }
    let (last, mut list) = (list.get(list.len() - 1), list);
    list.edit(meter)?.push(last, meter)?;
    Ok(list.into())
}

fn gathered(values: impl Iterator<Item = Value>, meter: &mut Meter) -> Result<Items> {
    let mut items = Items::default();
    for value in values {
        meter.tick()?;
        items.push(value, meter)?;
    }
    Ok(items)
}

pub fn members(set: &List, meter: &mut Meter) -> Result<Items> {
    gathered(sort::members(set), meter)
}

/// `|`, `&`, `-` or `^` on sets of integers.
pub fn combine(op: BinaryOp, a: &List, b: &List, meter: &mut Meter) -> Result<Value> {
    meter.charge(a.len() + b.len())?;
    let (mut a, mut b) = (sort::members(a).peekable(), sort::members(b).peekable());
    let merged = std::iter::from_fn(|| {
        let least = a.peek().into_iter().chain(b.peek()).min()?.clone();
        Some((a.next_if_eq(&least).is_some(), b.next_if_eq(&least).is_some(), least))
    });
    let kept = merged.filter(|&(in_a, in_b, _)| match op {
        BinaryOp::And => in_a && in_b,
        BinaryOp::Sub => !in_b,
        BinaryOp::Xor => in_a != in_b,
        _ => true,
    });
    int_set(gathered(kept.map(|(.., member)| member), meter)?, meter)
}
