//! Values as the codes in a table's cells. Greater values have greater codes.

use crate::compile::shape::Interval;
use crate::game::{Goal, Worth};

/// A cell is 0 until it is filled, and this if it cannot be valued.
pub(super) const UNKNOWN: u8 = 1;
pub(crate) const FIRST_VALUE: i64 = 2;

/// A win in `d` moves is the top value less `d`, and a loss its negative. An infinite cost is the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Coding {
    pub goal: Goal,
    pub bytes: u8,
}

impl Coding {
    /// The bytes of a cell in a game of chance, which holds two floating-point bounds.
    pub const BOUNDS: u8 = 16;

    /// The next wider one, if that is of use.
    pub fn widened(self) -> Option<Self> {
        let most = match self.goal {
            Goal::Outcome => 1,
            Goal::Grundy => 2,
            Goal::Distance => 4,
            Goal::Score | Goal::Cost => 8,
        };
        (self.bytes < most).then_some(Self { bytes: 2 * self.bytes, ..self })
    }

    pub(in crate::compile) fn values(self) -> Interval {
        let codes = 1i128 << (8 * self.bytes).min(62);
        match self.goal {
            Goal::Outcome => Interval::new(-1, 1),
            Goal::Grundy => Interval::new(0, codes / 2 - 1),
            _ => Interval::new(2 - codes / 2, codes / 2 - 2),
        }
    }

    /// What is added to a value to make its code.
    pub(in crate::compile) fn bias(self) -> i128 {
        match self.goal {
            // One bit, so that parts can be added as they are.
            Goal::Grundy => self.values().high + 1,
            _ => i128::from(FIRST_VALUE) - self.values().low,
        }
    }

    /// All that a cell may hold.
    pub(in crate::compile) fn codes(self) -> Interval {
        Interval::new(0, self.values().high + self.bias())
    }

    pub(super) fn value(self, code: i64) -> Option<i64> {
        (code >= FIRST_VALUE).then(|| code - self.bias() as i64)
    }

    pub(super) fn worth(self, code: i64) -> Option<Worth> {
        let (value, top) = (self.value(code)?, self.values().high as i64);
        Some(match self.goal {
            Goal::Distance if value != 0 => {
                Worth { value: value.signum(), distance: (top - value.abs()) as u32 }
            }
            Goal::Cost if value == top => Worth::plain(Worth::INFINITE),
            _ => Worth::plain(value),
        })
    }
}
