//! Lists of lists: zips, combinations, permutations and products, in Python's order.

use super::arithmetic::clamped;
use super::{Meter, fault, list};
use crate::game::Result;
use crate::lang::value::Items;
use crate::lang::{List, Value};

/// Collects rows whose number is known beforehand, so that too many are refused at once.
struct Rows(Vec<Value>);

impl Rows {
    fn new(rows: usize, cells: usize, meter: &mut Meter) -> Result<Self> {
        const BYTES_A_ROW: usize = 96;
        const BYTES_A_CELL: usize = 8;
        let bytes = rows.saturating_mul(BYTES_A_ROW);
        meter.admit(bytes.saturating_add(cells.saturating_mul(BYTES_A_CELL)), 1)?;
        Ok(Self(meter.vec(rows)?))
    }

    fn push(
        &mut self,
        cells: impl ExactSizeIterator<Item = Value>,
        meter: &mut Meter,
    ) -> Result<()> {
        meter.charge(1 + cells.len())?;
        let mut row = Items::Ints(meter.vec(cells.len())?);
        for cell in cells {
            row.push(cell, meter)?;
        }
        self.0.push(row.into());
        Ok(())
    }

    fn pick(&mut self, from: &List, indices: &[usize], meter: &mut Meter) -> Result<()> {
        self.push(indices.iter().map(|&index| from.get(index)), meter)
    }

    fn finish(self) -> Result<Value> {
        Ok(Items::Values(self.0).into())
    }
}

fn size(value: &Value) -> Result<usize> {
    match clamped(value)? {
        ..0 => Err(fault(format!("a length cannot be negative, and this is {}", value.brief()))),
        size => Ok(size.try_into().unwrap_or(usize::MAX)),
    }
}

pub fn zip(values: &[Value], meter: &mut Meter) -> Result<Value> {
    let mut lists = meter.vec(values.len())?;
    for value in values {
        lists.push(list(value)?);
    }
    let count = lists.iter().map(|list| list.len()).min().unwrap_or(0);
    let mut rows = Rows::new(count, count.saturating_mul(lists.len()), meter)?;
    for index in 0..count {
        rows.push(lists.iter().map(|list| list.get(index)), meter)?;
    }
    rows.finish()
}

pub fn combinations(from: &List, taken: &Value, meter: &mut Meter) -> Result<Value> {
    let (n, k) = (from.len(), size(taken)?);
    if k > n {
        return Ok(Items::default().into());
    }
    let count = (0..k.min(n - k)).try_fold(1usize, |count, i| {
        (count as u128 * (n - i) as u128 / (i as u128 + 1)).try_into().ok()
    });
    let count = count.unwrap_or(usize::MAX);
    let mut rows = Rows::new(count, count.saturating_mul(k), meter)?;
    let mut indices = meter.vec(k)?;
    indices.extend(0..k);
    loop {
        rows.pick(from, &indices, meter)?;
        let Some(last) = (0..k).rfind(|&i| indices[i] < n - k + i) else { return rows.finish() };
        indices[last] += 1;
        for i in last + 1..k {
            indices[i] = indices[i - 1] + 1;
        }
    }
}

pub fn permutations(from: &List, taken: Option<&Value>, meter: &mut Meter) -> Result<Value> {
    let n = from.len();
    let k = taken.map_or(Ok(n), size)?;
    if k > n {
        return Ok(Items::default().into());
    }
    let count = (0..k).try_fold(1usize, |count, i| count.checked_mul(n - i)).unwrap_or(usize::MAX);
    let mut rows = Rows::new(count, count.saturating_mul(k), meter)?;
    // So few rows mean that `k` is at most 20, and the searches below are short.
    let mut indices: Vec<usize> = (0..k).collect();
    let unused = |used: &[usize], from: usize| (from..n).find(|index| !used.contains(index));
    loop {
        rows.pick(from, &indices, meter)?;
        loop {
            let Some(last) = indices.pop() else { return rows.finish() };
            if let Some(next) = unused(&indices, last + 1) {
                indices.push(next);
                break;
            }
        }
        while indices.len() < k {
            indices.extend(unused(&indices, 0));
        }
    }
}

/// Each way to take one item from each list, the last varying fastest.
pub fn product(lists: &List, meter: &mut Meter) -> Result<Value> {
    let mut choices = Vec::new();
    meter.grow(&mut choices, lists.len())?;
    for row in lists.iter() {
        choices.push((list(&row)?.clone(), 0));
    }
    let count = choices.iter().fold(1usize, |count, (row, _)| count.saturating_mul(row.len()));
    let mut rows = Rows::new(count, count.saturating_mul(choices.len()), meter)?;
    for _ in 0..count {
        rows.push(choices.iter().map(|(row, index)| row.get(*index)), meter)?;
        for (row, index) in choices.iter_mut().rev() {
            *index = (*index + 1) % row.len();
            if *index > 0 {
                break;
            }
        }
    }
    rows.finish()
}

/// Every list of these values whose length is `lengths`, or is in it.
pub fn lists(values: &List, lengths: &Value, meter: &mut Meter) -> Result<Value> {
    let single = || List::from_values(vec![lengths.clone()]);
    let lengths = lengths.as_list().cloned().unwrap_or_else(single);
    let n = values.len();
    let (mut count, mut cells) = (0usize, 0usize);
    for length in lengths.iter() {
        meter.tick()?;
        let length = size(&length)?;
        let more = n.saturating_pow(length.min(64) as u32);
        count = count.saturating_add(more);
        cells = cells.saturating_add(more.saturating_mul(length));
        if cells >> 48 > 0 {
            break;
        }
    }
    let mut rows = Rows::new(count, cells, meter)?;
    for length in lengths.iter() {
        meter.tick()?;
        let length = size(&length)?;
        if n == 0 && length > 0 {
            continue;
        }
        let mut indices = meter.vec(length)?;
        indices.resize(length, 0);
        loop {
            rows.pick(values, &indices, meter)?;
            let Some(last) = indices.iter().rposition(|&index| index + 1 < n) else { break };
            indices[last] += 1;
            indices[last + 1..].fill(0);
        }
    }
    rows.finish()
}
