//! What is known about a value without knowing the value: ranges of integers and of lengths.

use std::sync::Arc;

use crate::lang::Value;
use crate::lang::ir::Type;

/// The integers from `low` to `high`, inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub const BOOL: Self = Self::new(0, 1);
    pub const WORD: Self = Self::new(i64::MIN as i128, i64::MAX as i128);
    pub const NATURAL: Self = Self::new(0, i64::MAX as i128);
    /// No list in memory is longer.
    pub const LENGTH: Self = Self::new(0, 1 << 40);

    pub const fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub const fn exactly(value: i128) -> Self {
        Self::new(value, value)
    }

    pub fn single(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, value: i128) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn meet(self, other: Self) -> Option<Self> {
        let both = Self::new(self.low.max(other.low), self.high.min(other.high));
        (both.low <= both.high).then_some(both)
    }

    /// The bits that tell its members apart.
    pub fn bits(self) -> u32 {
        bit_length(self.high - self.low)
    }
}

/// The bits that a non-negative number takes.
pub(crate) fn bit_length(value: i128) -> u32 {
    i128::BITS - value.leading_zeros()
}

/// A set of values of one type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// No value at all: the items of a list that is always empty.
    Never,
    Int(Interval),
    List(Interval, Arc<Shape>),
}

impl Shape {
    pub fn list(length: Interval, item: Shape) -> Self {
        Self::List(length, Arc::new(item))
    }

    /// Every value of this type whose integers fit a machine word.
    pub fn any(ty: &Type) -> Self {
        match ty {
            Type::List(item) => Self::list(Interval::LENGTH, Self::any(item)),
            _ => Self::Int(Interval::WORD),
        }
    }

    /// The least shape that holds this value, if it is made of integers of up to 127 bits.
    pub fn of(value: &Value) -> Option<Self> {
        let Some(list) = value.as_list() else {
            return value.as_i128().map(|n| Self::Int(Interval::exactly(n)));
        };
        let item = match list.as_ints() {
            Some(ints @ [_, ..]) => {
                let (low, high) = (ints.iter().min()?, ints.iter().max()?);
                Self::Int(Interval::new((*low).into(), (*high).into()))
            }
            _ => list.iter().try_fold(Self::Never, |all, x| Some(all.hull(&Self::of(&x)?)))?,
        };
        Some(Self::list(Interval::exactly(list.len() as i128), item))
    }

    pub fn hull(&self, other: &Self) -> Self {
        self.combine(other, &Interval::hull, &Interval::hull)
    }

    /// Merges two shapes of one type, level by level.
    pub fn combine(
        &self,
        other: &Self,
        ints: &dyn Fn(Interval, Interval) -> Interval,
        lengths: &dyn Fn(Interval, Interval) -> Interval,
    ) -> Self {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Self::Int(ints(*a, *b)),
            (Self::List(a, item), Self::List(b, other)) => {
                Self::list(lengths(*a, *b), item.combine(other, ints, lengths))
            }
            (Self::Never, shape) | (shape, _) => shape.clone(),
        }
    }

    /// The same lists around other integers.
    pub fn with_ints(&self, ints: Interval) -> Self {
        match self {
            Self::Never => Self::Never,
            Self::Int(_) => Self::Int(ints),
            Self::List(length, item) => Self::list(*length, item.with_ints(ints)),
        }
    }

    /// The range of the innermost integers, if there can be any.
    pub fn ints(&self) -> Option<Interval> {
        match self {
            Self::Never => None,
            Self::Int(interval) => Some(*interval),
            Self::List(_, item) => item.ints(),
        }
    }

    /// How many lists deep it goes.
    pub fn depth(&self) -> usize {
        match self {
            Self::List(_, item) => 1 + item.depth(),
            _ => 0,
        }
    }

    /// How many integers each value holds, if every list has one fixed length.
    pub fn fixed_cells(&self) -> Option<usize> {
        match self {
            Self::Never => Some(0),
            Self::Int(_) => Some(1),
            Self::List(length, item) => {
                (length.single()? as usize).checked_mul(item.fixed_cells()?)
            }
        }
    }
}
