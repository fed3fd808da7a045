//! How a value changes as some variables grow, and all else stays the same.

use crate::lang::ir::{BinaryOp, CompareOp, Reduce};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Trend {
    /// This very number.
    Known(i64),
    /// It does not depend on what varies.
    Fixed,
    /// The varying variable of this number itself, which is never negative.
    Itself(usize),
    /// That variable plus something fixed.
    Shifted(usize),
    /// A number that never falls, or never rises, and whether it is never negative.
    Rising(bool),
    Falling(bool),
    /// A list of fixed length whose items have this trend.
    Items(Box<Trend>),
    /// A list of fixed items that only gains more.
    Growing,
    Unknown,
}

use Trend::*;

impl Trend {
    pub fn is_fixed(&self) -> bool {
        matches!(self, Known(_) | Fixed)
    }

    pub fn rises(&self) -> bool {
        matches!(self, Known(_) | Fixed | Itself(_) | Shifted(_) | Rising(_))
    }

    pub fn falls(&self) -> bool {
        matches!(self, Known(_) | Fixed | Falling(_))
    }

    pub fn is_natural(&self) -> bool {
        matches!(self, Known(0..) | Itself(_) | Rising(true) | Falling(true))
    }

    /// For any operation that rises with each of its operands.
    pub fn with(&self, other: &Self, natural: bool) -> Self {
        match () {
            _ if self.is_fixed() && other.is_fixed() => Fixed,
            _ if self.rises() && other.rises() => Rising(natural),
            _ if self.falls() && other.falls() => Falling(natural),
            _ => Unknown,
        }
    }

    /// One or the other, as something fixed decides.
    pub fn or(&self, other: &Self) -> Self {
        match (self, other) {
            _ if self == other => self.clone(),
            (Itself(a) | Shifted(a), Itself(b) | Shifted(b)) if a == b => Shifted(*a),
            (Growing, fixed) | (fixed, Growing) if fixed.is_fixed() => Growing,
            (Items(_), _) | (_, Items(_)) => self.item().or(&other.item()).in_list(),
            _ => self.with(other, self.is_natural() && other.is_natural()),
        }
    }

    pub fn negated(&self) -> Self {
        match self {
            Known(n) => n.checked_neg().map_or(Fixed, Known),
            Fixed => Fixed,
            _ if self.rises() => Falling(false),
            Falling(_) => Rising(false),
            _ => Unknown,
        }
    }

    /// For a condition: the same trend, as 0 or 1.
    fn as_test(&self) -> Self {
        self.with(&Fixed, true)
    }

    pub fn not(&self) -> Self {
        self.negated().as_test()
    }

    pub fn truth(&self) -> Self {
        match self {
            Growing => Rising(true),
            Items(_) => Fixed,
            _ if self.is_fixed() || self.is_natural() => self.as_test(),
            _ => Unknown,
        }
    }

    pub fn item(&self) -> Self {
        match self {
            Items(item) => (**item).clone(),
            _ if self.is_fixed() => Fixed,
            _ => Unknown,
        }
    }

    pub fn in_list(self) -> Self {
        match self {
            Known(_) | Fixed => Fixed,
            Unknown => Unknown,
            item => Items(Box::new(item)),
        }
    }
}

pub(super) fn interval(low: &Trend, high: &Trend) -> Trend {
    match () {
        _ if low.is_fixed() && high.is_fixed() => Fixed,
        _ if low.is_fixed() && high.rises() => Growing,
        _ => Unknown,
    }
}

pub(super) fn reduce(how: Reduce, list: &Trend) -> Trend {
    match (how, list) {
        (Reduce::List, _) | (_, Fixed) => list.clone(),
        (Reduce::Sum | Reduce::Min | Reduce::Max, Items(item)) => {
            item.with(&Fixed, item.is_natural())
        }
        (Reduce::Any | Reduce::All, Items(item)) => item.truth(),
        _ => Unknown,
    }
}

pub(super) fn compare(op: CompareOp, a: &Trend, b: &Trend) -> Trend {
    match (op, a, b) {
        _ if a.is_fixed() && b.is_fixed() => Fixed,
        (CompareOp::Lt | CompareOp::Le, low, high) | (CompareOp::Gt | CompareOp::Ge, high, low) => {
            low.negated().with(high, true)
        }
        (CompareOp::Ne, n, Known(0)) | (CompareOp::Ne, Known(0), n) if n.is_natural() => n.truth(),
        (CompareOp::Eq, n, Known(0)) | (CompareOp::Eq, Known(0), n) if n.is_natural() => {
            n.truth().not()
        }
        (CompareOp::In, item, Growing) if item.is_fixed() => Rising(true),
        _ => Unknown,
    }
}

pub(super) fn binary(op: BinaryOp, a: &Trend, b: &Trend) -> Trend {
    use BinaryOp::*;
    let natural = a.is_natural() && b.is_natural();
    match (op, a, b) {
        (Add, Known(a), Known(b)) => a.checked_add(*b).map_or(Fixed, Known),
        (Mul, Known(a), Known(b)) => a.checked_mul(*b).map_or(Fixed, Known),
        (Sub, ..) => binary(Add, a, &b.negated()),
        _ if a.is_fixed() && b.is_fixed() => Fixed,
        (Add, Itself(variable) | Shifted(variable), fixed)
        | (Add, fixed, Itself(variable) | Shifted(variable))
            if fixed.is_fixed() =>
        {
            Shifted(*variable)
        }
        (Add, ..) => a.with(b, natural),
        (Mul, n, Known(0..))
        | (Mul, Known(0..), n)
        | (FloorDiv, n, Known(1..))
        | (Shl | Shr, n, Known(0..)) => n.with(&Fixed, natural),
        (Mul, ..) if natural => a.with(b, true),
        _ => Unknown,
    }
}
