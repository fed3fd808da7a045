//! What each operator and built-in does to values. The interpreter and the compiler share it.
//!
//! Errors from here have no place yet; whoever knows the expression adds it.

pub(super) mod arithmetic;
pub(super) mod builtins;
pub(crate) mod codes;
mod combinatorics;
pub(crate) mod digits;
mod fractions;
pub(super) mod mutation;
mod numbers;
mod ordered;
pub(super) mod reduction;
pub(super) mod sequence;
pub(super) mod text;
mod text_methods;

use super::ir::{BinaryOp, Builtin};
pub(super) use super::value::{Meter, Tally};
use super::{List, Value};
use crate::game::{Budget, Error, ErrorKind, Result};

pub(crate) fn binary(op: BinaryOp, a: &Value, b: &Value, budget: &Budget) -> Result<Value> {
    arithmetic::binary(op, a, b, &mut Meter::new(budget, Tally::default()))
}

/// Any built-in but those that print or read.
pub(crate) fn builtin(builtin: Builtin, args: &[Value], budget: &Budget) -> Result<Value> {
    builtins::call(builtin, args, &mut Meter::new(budget, Tally::default()))
}

/// A mistake in the rules that shows only when they run.
#[cold]
pub(super) fn fault(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Rules, message)
}

/// The checker rules this out, except for values that come from outside.
#[cold]
pub(super) fn misfit(expected: &str, found: &Value) -> Error {
    fault(format!("expected {expected}, found {}", found.brief()))
}

#[inline]
pub(super) fn list(value: &Value) -> Result<&List> {
    value.as_list().ok_or_else(|| misfit("a list", value))
}

/// The places that a slice picks among `len` items.
pub(crate) fn picks(len: usize, bounds: [Option<&Value>; 3]) -> Result<Vec<usize>> {
    Ok(sequence::picks(len as i128, bounds)?.indices().collect())
}
