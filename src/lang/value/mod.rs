//! Run-time values. Lists are shared until someone changes them.

mod display;
mod list;
mod meter;
mod order;
mod shown;

use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::ir::{Setting, Type};
pub(crate) use list::List;
pub(super) use list::{Items, Progression};
pub(super) use meter::{Meter, Stopped, Tally};
pub(crate) use order::Sketched;
pub(crate) use shown::{Seen, Shown};

/// Equality, order and hash go by content, whatever the representation.
#[derive(Clone, Debug, Default)]
pub(crate) enum Value {
    Int(i64),
    /// The result of a function that has none, and a variable not yet assigned.
    #[default]
    Nothing,
    /// Only for integers outside `i64`.
    Big(Arc<BigInt>),
    List(List),
    Shown(Arc<Shown>),
    Answer(Arc<Query>),
}

const _: () = assert!(size_of::<Value>() == 16);

/// The arguments of a `solve(…)`, which is worked out only when an attribute is read.
#[derive(Debug)]
pub(crate) struct Query {
    pub settings: Vec<(Setting, Value)>,
    /// How many of the leading settings list a value for each component of a sum.
    pub summed: usize,
}

impl Query {
    /// From each setting, whether it is summed, and its value.
    pub fn new(given: impl Iterator<Item = ((Setting, bool), Value)>) -> Self {
        let mut query = Self { settings: Vec::with_capacity(given.size_hint().0), summed: 0 };
        for ((setting, is_summed), value) in given {
            let at = if is_summed { query.summed } else { query.settings.len() };
            query.settings.insert(at, (setting, value));
            query.summed += usize::from(is_summed);
        }
        query
    }
}

impl Value {
    #[inline]
    pub fn as_i64(&self) -> Option<i64> {
        match self {
            Self::Int(n) => Some(*n),
            _ => None,
        }
    }

    #[inline]
    pub fn as_i128(&self) -> Option<i128> {
        match self {
            Self::Int(n) => Some((*n).into()),
            Self::Big(n) => n.to_i128(),
            _ => None,
        }
    }

    #[inline]
    pub fn as_list(&self) -> Option<&List> {
        match self {
            Self::List(list) => Some(list),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn is_true(&self) -> bool {
        match self {
            Self::Int(n) => *n != 0,
            Self::Nothing => false,
            Self::List(list) => !list.is_empty(),
            Self::Shown(_) | Self::Big(_) | Self::Answer(_) => true,
        }
    }

    /// Roughly the memory that it holds, if none is shared.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self.as_list().map(List::items) {
                Some(Items::Values(values)) => values.iter().map(Self::bytes).sum(),
                Some(Items::Ints(ints)) => 48 + size_of_val(&ints[..]),
                _ => 0,
            }
    }

    /// A quick test that may miss equal values, but never errs when it says yes.
    #[inline]
    pub(super) fn is_identical(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::List(a), Self::List(b)) => a.is_identical(b),
            _ => false,
        }
    }

    /// Whether it is made of integers and lists as `ty` says. `Nothing` stands for any type.
    pub fn has_type(&self, ty: &Type) -> bool {
        match (self, ty) {
            (Self::Int(_) | Self::Big(_), Type::Int) | (_, Type::Nothing) => true,
            (Self::List(list), Type::List(item)) => match list.items() {
                Items::Values(values) => values.iter().all(|value| value.has_type(item)),
                _ => list.is_empty() || matches!(**item, Type::Int | Type::Nothing),
            },
            _ => false,
        }
    }
}

impl From<i64> for Value {
    #[inline]
    fn from(n: i64) -> Self {
        Self::Int(n)
    }
}

impl From<i128> for Value {
    #[inline]
    fn from(n: i128) -> Self {
        i64::try_from(n).map_or_else(|_| Self::Big(Arc::new(n.into())), Self::Int)
    }
}

impl From<BigInt> for Value {
    fn from(n: BigInt) -> Self {
        n.to_i64().map_or_else(|| Self::Big(Arc::new(n)), Self::Int)
    }
}

impl From<List> for Value {
    fn from(list: List) -> Self {
        Self::List(list)
    }
}
