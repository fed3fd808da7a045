//! Lists: plain integers, boxed values, or a range that is never written out.

use std::sync::Arc;

use super::Meter;
use super::Value;
use crate::game::Result;

#[derive(Clone, Debug)]
pub(crate) struct List(Arc<Items>);

#[derive(Clone, Debug)]
pub(in crate::lang) enum Items {
    Ints(Vec<i64>),
    Values(Vec<Value>),
    Range(Box<Progression>),
}

/// Evenly spaced integers. Each is below [`Progression::REACH`] in size, so nothing overflows.
#[derive(Clone, Copy, Debug)]
pub(in crate::lang) struct Progression {
    pub start: i128,
    /// 1 when there are fewer than two.
    pub step: i128,
    pub len: i128,
}

impl Progression {
    pub const REACH: i128 = 1 << 124;

    /// As Python's `range`. The step is not zero.
    pub fn new(start: i128, stop: i128, step: i128) -> Self {
        let distance = (stop - start) * step.signum();
        let len = if distance > 0 { (distance - 1) / step.abs() + 1 } else { 0 };
        Self { start, step: if len < 2 { 1 } else { step }, len }
    }

    #[inline]
    pub fn at(&self, index: i128) -> i128 {
        self.start + index * self.step
    }

    pub fn last(&self) -> i128 {
        self.at(self.len - 1)
    }

    pub fn position(&self, n: i128) -> Option<i128> {
        let offset = n.checked_sub(self.start).filter(|&offset| offset != i128::MIN)?;
        let index = offset / self.step;
        (offset % self.step == 0 && (0..self.len).contains(&index)).then_some(index)
    }

    /// The members at the positions that `picks` lists.
    pub fn select(&self, picks: &Self) -> Self {
        let start = if picks.len == 0 { 0 } else { self.at(picks.start) };
        let step = if picks.len < 2 { 1 } else { self.step * picks.step };
        Self { start, step, len: picks.len }
    }

    /// Its members as positions in a list that is held in memory.
    pub fn indices(self) -> impl Iterator<Item = usize> {
        (0..self.len as usize).map(move |index| self.at(index as i128) as usize)
    }
}

impl List {
    pub fn from_ints(ints: Vec<i64>) -> Self {
        Items::Ints(ints).into()
    }

    pub fn from_values(values: Vec<Value>) -> Self {
        match values.iter().map(Value::as_i64).collect() {
            Some(ints) => Self::from_ints(ints),
            None => Items::Values(values).into(),
        }
    }

    /// Saturates for a vast range.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The index must be below the length.
    #[inline]
    pub fn get(&self, index: usize) -> Value {
        match self.items() {
            Items::Ints(ints) => Value::Int(ints[index]),
            Items::Values(values) => values[index].clone(),
            Items::Range(range) => range.at(index as i128).into(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Value> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The items, if they are held as plain integers. In a position, they are whenever they fit.
    #[inline]
    pub fn as_ints(&self) -> Option<&[i64]> {
        match self.items() {
            Items::Ints(ints) => Some(ints),
            _ => self.is_empty().then_some(&[]),
        }
    }

    /// The start, the step and the length, if this is a lazy range that stays within `i64`.
    pub fn as_range(&self) -> Option<(i64, i64, usize)> {
        let Items::Range(range) = self.items() else { return None };
        i64::try_from(range.last()).ok()?;
        Some((
            range.start.try_into().ok()?,
            range.step.try_into().ok()?,
            range.len.try_into().ok()?,
        ))
    }

    #[inline]
    pub(in crate::lang) fn items(&self) -> &Items {
        &self.0
    }

    #[inline]
    pub fn is_identical(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The items to change: this list's own, and not a lazy range.
    #[inline]
    pub(in crate::lang) fn edit(&mut self, meter: &mut Meter) -> Result<&mut Items> {
        if Arc::strong_count(&self.0) > 1 || matches!(*self.0, Items::Range(_)) {
            *self = self.written_out(meter)?.into();
        }
        Ok(Arc::make_mut(&mut self.0))
    }

    /// A copy of the items that is not a lazy range.
    pub(in crate::lang) fn written_out(&self, meter: &mut Meter) -> Result<Items> {
        let mut copy = Items::default();
        copy.extend(self, meter)?;
        Ok(copy)
    }
}

impl Default for Items {
    fn default() -> Self {
        Self::Ints(Vec::new())
    }
}

impl Items {
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Ints(ints) => ints.len(),
            Self::Values(values) => values.len(),
            Self::Range(range) => range.len.try_into().unwrap_or(usize::MAX),
        }
    }

    /// An empty list with room for `count` items of the sort that `model` holds.
    pub fn sized_like(model: &List, count: usize, meter: &Meter) -> Result<Self> {
        Ok(match model.items() {
            Self::Values(_) => Self::Values(meter.vec(count)?),
            _ => Self::Ints(meter.vec(count)?),
        })
    }

    #[inline]
    pub fn push(&mut self, value: Value, meter: &mut Meter) -> Result<()> {
        if let (Self::Ints(ints), Value::Int(n)) = (&mut *self, &value) {
            meter.reserve(ints, 1)?;
            ints.push(*n);
        } else {
            let values = self.boxed(meter)?;
            meter.reserve(values, 1)?;
            values.push(value);
        }
        Ok(())
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: Value, meter: &mut Meter) -> Result<()> {
        if let (Self::Ints(ints), Value::Int(n)) = (&mut *self, &value) {
            ints[index] = *n;
        } else {
            self.boxed(meter)?[index] = value;
        }
        Ok(())
    }

    pub fn extend(&mut self, more: &List, meter: &mut Meter) -> Result<()> {
        let count = more.len();
        match (&mut *self, more.as_ints(), more.as_range()) {
            (Self::Ints(ints), Some(more), _) => {
                meter.grow(ints, count)?;
                ints.extend_from_slice(more);
            }
            (Self::Ints(ints), _, Some((start, step, _))) => {
                meter.grow(ints, count)?;
                ints.extend((0..count as i64).map(|i| start.wrapping_add(i.wrapping_mul(step))));
            }
            _ => {
                let values = self.boxed(meter)?;
                meter.reserve(values, count)?;
                for value in more.iter() {
                    meter.tick()?;
                    values.push(value);
                }
            }
        }
        Ok(())
    }

    /// Switches to the representation that can hold anything.
    pub fn boxed(&mut self, meter: &mut Meter) -> Result<&mut Vec<Value>> {
        if !matches!(self, Self::Values(_)) {
            let mut values = Vec::new();
            meter.grow(&mut values, self.len())?;
            match self {
                Self::Ints(ints) => values.extend(ints.iter().map(|&n| Value::Int(n))),
                Self::Range(range) => {
                    values.extend((0..range.len).map(|i| Value::from(range.at(i))))
                }
                Self::Values(_) => {}
            }
            *self = Self::Values(values);
        }
        let Self::Values(values) = self else { unreachable!("the items were just boxed") };
        Ok(values)
    }
}

impl From<Items> for List {
    fn from(items: Items) -> Self {
        Self(Arc::new(items))
    }
}

impl From<Items> for Value {
    fn from(items: Items) -> Self {
        Self::List(items.into())
    }
}

impl From<Progression> for Value {
    fn from(range: Progression) -> Self {
        Items::Range(Box::new(range)).into()
    }
}
