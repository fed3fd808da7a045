//! Boiling a stream of values down to one.

use super::arithmetic::binary;
use super::{Meter, fault};
use crate::game::Result;
use crate::lang::ir::{BinaryOp, Reduce};
use crate::lang::value::{Items, Progression};
use crate::lang::{List, Value};

pub struct Reduction {
    reduce: Reduce,
    /// For `Min` and `Max`, nothing until the first item.
    so_far: Value,
    items: Items,
}

impl Reduction {
    #[inline]
    pub fn new(reduce: Reduce) -> Self {
        let so_far = match reduce {
            Reduce::Sum | Reduce::Xor | Reduce::Any => Value::Int(0),
            Reduce::All => Value::Int(1),
            Reduce::List | Reduce::Min | Reduce::Max => Value::Nothing,
        };
        Self { reduce, so_far, items: Items::default() }
    }

    /// Takes an item, and tells whether the result is now settled.
    #[inline(always)]
    pub fn add_int(&mut self, n: i64, meter: &mut Meter) -> Result<bool> {
        match (self.reduce, &mut self.so_far, &mut self.items) {
            (Reduce::Sum, Value::Int(sum), _) if sum.checked_add(n).is_some() => *sum += n,
            (Reduce::Xor, Value::Int(bits), _) => *bits ^= n,
            (Reduce::Min, Value::Int(least), _) => *least = n.min(*least),
            (Reduce::Max, Value::Int(most), _) => *most = n.max(*most),
            (Reduce::Any, ..) if n == 0 => {}
            (Reduce::All, ..) if n != 0 => {}
            (Reduce::List, _, Items::Ints(ints)) if ints.len() < ints.capacity() => ints.push(n),
            _ => return self.add(Value::Int(n), meter),
        }
        Ok(false)
    }

    /// Takes an item, and tells whether the result is now settled.
    #[inline(never)]
    pub fn add(&mut self, item: Value, meter: &mut Meter) -> Result<bool> {
        match self.reduce {
            Reduce::List => self.items.push(item, meter)?,
            Reduce::Sum => self.so_far = binary(BinaryOp::Add, &self.so_far, &item, meter)?,
            Reduce::Xor => self.so_far = binary(BinaryOp::Xor, &self.so_far, &item, meter)?,
            Reduce::Min | Reduce::Max => {
                let order = item.compare(&self.so_far, &mut |work| meter.charge(work))?;
                let better = if self.reduce == Reduce::Min { order.is_lt() } else { order.is_gt() };
                if better || matches!(self.so_far, Value::Nothing) {
                    self.so_far = item;
                }
            }
            Reduce::Any | Reduce::All => {
                self.so_far = Value::Int(item.is_true().into());
                return Ok(item.is_true() == (self.reduce == Reduce::Any));
            }
        }
        Ok(false)
    }

    #[inline]
    pub fn finish(&mut self, default: Option<Value>) -> Result<Value> {
        match (self.reduce, std::mem::take(&mut self.so_far)) {
            (Reduce::List, _) => Ok(std::mem::take(&mut self.items).into()),
            (reduce, Value::Nothing) => default.ok_or_else(|| {
                let name = if reduce == Reduce::Min { "min" } else { "max" };
                fault(format!("`{name}` got no items and has no `default=`"))
            }),
            (_, result) => Ok(result),
        }
    }
}

pub fn reduce(
    reduce: Reduce,
    list: &List,
    default: Option<&Value>,
    meter: &mut Meter,
) -> Result<Value> {
    if let Items::Range(range) = list.items()
        && let Some(result) = closed_form(reduce, range, meter)
    {
        return result;
    }
    let mut reduction = Reduction::new(reduce);
    if let Some(ints) = list.as_ints() {
        for &n in ints {
            meter.tick()?;
            if reduction.add_int(n, meter)? {
                break;
            }
        }
    } else {
        for item in list.iter() {
            meter.tick()?;
            if reduction.add(item, meter)? {
                break;
            }
        }
    }
    reduction.finish(default.cloned())
}

fn closed_form(reduce: Reduce, range: &Progression, meter: &mut Meter) -> Option<Result<Value>> {
    let (first, last) = (range.start, range.last());
    Some(match reduce {
        _ if range.len == 0 => return None,
        Reduce::Min => Ok(first.min(last).into()),
        Reduce::Max => Ok(first.max(last).into()),
        Reduce::All => Ok(Value::Int(range.position(0).is_none().into())),
        Reduce::Sum => binary(BinaryOp::Mul, &(first + last).into(), &range.len.into(), meter)
            .and_then(|twice| binary(BinaryOp::Shr, &twice, &Value::Int(1), meter)),
        Reduce::List | Reduce::Xor | Reduce::Any => return None,
    })
}
