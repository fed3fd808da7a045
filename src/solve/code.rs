//! A [`Worth`] in 32 bits.
//!
//! ```text
//! 30 bits                        2 bits
//! which mark                     00
//! value, signed                  01      no distance
//! distance (29), is a win (1)    10      a win or a loss
//! index among the spilled        11      anything else
//! ```

use super::memory;
use crate::game::{Budget, Error, ErrorKind, Result, Worth};

/// Marks a position that is not solved.
pub(super) const UNSOLVED: u32 = 1 << 2;
/// Marks a position on the current line of a depth-first walk.
pub(super) const OPEN: u32 = 2 << 2;

/// Makes and reads codes, and holds the worths that do not fit in one.
#[derive(Default)]
pub(super) struct Coder {
    spilled: Vec<Worth>,
}

#[inline]
pub(super) fn is_solved(code: u32) -> bool {
    code & 3 != 0
}

impl Coder {
    #[inline]
    pub fn encode(&mut self, worth: Worth, budget: &Budget) -> Result<u32> {
        let Worth { value, distance } = worth;
        if distance == Worth::NO_DISTANCE && (-1 << 29..1 << 29).contains(&value) {
            return Ok((value as u32) << 2 | 1);
        }
        if distance < 1 << 29 && matches!(value, -1 | 1) {
            return Ok(distance << 3 | u32::from(value == 1) << 2 | 2);
        }
        if self.spilled.len() == 1 << 30 {
            return Err(Error::new(ErrorKind::Limit, "over 2^30 positions have large values"));
        }
        memory::push(&mut self.spilled, worth, budget)?;
        Ok((self.spilled.len() as u32 - 1) << 2 | 3)
    }

    /// `None` for a mark or zero.
    #[inline]
    pub fn decode(&self, code: u32) -> Option<Worth> {
        match code & 3 {
            0 => None,
            1 => Some(Worth::plain((code as i32 >> 2).into())),
            2 => Some(Worth { value: i64::from(code >> 1 & 2) - 1, distance: code >> 3 }),
            _ => Some(self.spilled[code as usize >> 2]),
        }
    }
}
