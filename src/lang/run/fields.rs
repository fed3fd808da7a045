//! Making values fit to be a position's fields: in bounds, written out and sorted.

use super::Run;
use crate::game::{Error, Result};
use crate::lang::ir::Span;
use crate::lang::ops::{Meter, fault, mutation};
use crate::lang::value::Items;
use crate::lang::{List, Value};

pub const SIGNED_64: (i128, i128) = (i64::MIN as i128, i64::MAX as i128);

impl Run<'_> {
    /// Settles each field that differs from the position that the call began with.
    pub(super) fn settle_changed(&mut self, fields: &mut [Value], span: Span) -> Result<()> {
        for (index, (value, old)) in fields.iter_mut().zip(&self.origin.fields).enumerate() {
            if !value.is_identical(old) {
                self.tidy(index, value)
                    .and_then(|()| self.check_bounds(index, value))
                    .map_err(|error| self.fail(error, span))?;
            }
        }
        Ok(())
    }

    pub(super) fn tidy(&mut self, index: usize, value: &mut Value) -> Result<()> {
        let Value::List(list) = value else { return Ok(()) };
        if let Some(plain) = plain_form(list, &mut self.meter)? {
            *list = plain;
        }
        let is_sorted = |list: &List| match list.items() {
            Items::Ints(ints) => ints.is_sorted(),
            _ => list.iter().is_sorted(),
        };
        if self.program.fields[index].sorted && !is_sorted(list) {
            mutation::sort(list.edit(&mut self.meter)?, false, &mut self.meter)?;
        }
        Ok(())
    }

    /// The value is tidy, so its size has been paid for.
    #[inline]
    pub(super) fn check_bounds(&self, index: usize, value: &Value) -> Result<()> {
        let declared = self.vars.setup.bounds(index);
        match stray(value, declared.unwrap_or(SIGNED_64)) {
            None => Ok(()),
            Some(stray) => Err(self.out_of_bounds(index, value, &stray)),
        }
    }

    #[cold]
    fn out_of_bounds(&self, index: usize, value: &Value, stray: &Value) -> Error {
        let (name, stray) = (&self.program.fields[index].name, stray.brief());
        let verb = if value.as_list().is_some() { "hold" } else { "be" };
        match self.vars.setup.bounds(index) {
            Some((low, high)) => {
                fault(format!("`{name}` would {verb} {stray}, outside its bounds {low}..{high}"))
            }
            None => fault(format!("`{name}` would {verb} {stray}, which does not fit in 64 bits")),
        }
    }
}

/// A copy without lazy ranges or needlessly boxed integers, if the list has any. Charges its size.
fn plain_form(list: &List, meter: &mut Meter) -> Result<Option<List>> {
    let values = match list.items() {
        Items::Ints(ints) => return meter.charge(ints.len()).map(|()| None),
        Items::Range(_) => return Ok(Some(list.written_out(meter)?.into())),
        Items::Values(values) => values,
    };
    meter.charge(values.len())?;
    if values.iter().all(|value| matches!(value, Value::Int(_))) {
        return Ok(Some(List::from_ints(values.iter().filter_map(Value::as_i64).collect())));
    }
    let mut copy: Option<List> = None;
    for (index, row) in values.iter().enumerate() {
        if let Value::List(row) = row
            && let Some(plain) = plain_form(row, meter)?
        {
            copy.get_or_insert_with(|| list.clone()).edit(meter)?.set(
                index,
                plain.into(),
                meter,
            )?;
        }
    }
    Ok(copy)
}

/// An integer in the value that is outside the bounds.
fn stray(value: &Value, bounds: (i128, i128)) -> Option<Value> {
    let is_inside = |n: i128| (bounds.0..=bounds.1).contains(&n);
    match value.as_list().map(|list| (list, list.items())) {
        None => (!value.as_i128().is_some_and(is_inside)).then(|| value.clone()),
        Some((_, Items::Ints(_))) if bounds == SIGNED_64 => None,
        Some((_, Items::Ints(ints))) => {
            ints.iter().find(|&&n| !is_inside(n.into())).map(|&n| n.into())
        }
        Some((_, Items::Values(values))) => values.iter().find_map(|value| stray(value, bounds)),
        Some((list, Items::Range(_))) => list.iter().find_map(|value| stray(&value, bounds)),
    }
}
