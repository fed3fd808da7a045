//! Small integers as cells of a 64-bit word: taking them out, and putting many back at once.

use super::arithmetic::Flow;
use super::mir::{Arith, Count, Function, Op, Reg};
use crate::compile::shape::Interval;

/// A value to be stored in a word. The caller has made sure that it fits.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub value: Reg,
    /// Subtracted before storing.
    pub bias: i128,
    pub shift: u32,
}

fn mask(shift: u32, width: u32) -> u64 {
    u64::MAX >> (64 - width) << shift
}

impl Function {
    /// An operation on 64-bit patterns.
    pub fn wrapping(&mut self, op: Arith, a: Reg, b: Reg) -> Reg {
        use Arith::*;
        match (op, self.known(a).map(|a| a as i64), self.known(b).map(|b| b as i64)) {
            (Add, Some(a), Some(b)) => self.int(a.wrapping_add(b)),
            (Shl, Some(a), Some(b)) => self.int(a.wrapping_shl(b as u32)),
            (Mul, Some(a), Some(b)) => self.int(a.wrapping_mul(b)),
            (Add | Sub | Or | Xor | Shl | ShrUnsigned, _, Some(0)) | (And, _, Some(-1))
                if !self.is_wide(a) =>
            {
                a
            }
            (Add | Or | Xor, Some(0), _) | (And, Some(-1), _) if !self.is_wide(b) => b,
            _ => self.pure(Op::Binary(op, a, b), Interval::WORD),
        }
    }

    pub fn wrapping_int(&mut self, op: Arith, a: Reg, b: u64) -> Reg {
        let b = self.int(b as i64);
        self.wrapping(op, a, b)
    }

    /// The number in `width` bits of a word, known to be at most `most`.
    pub fn bits(&mut self, word: Reg, shift: u32, width: u32, most: i128) -> Reg {
        match self.known(word) {
            _ if width == 0 => self.int(0),
            Some(word) => self.int((word as u64 & mask(shift, width)) >> shift),
            None => self.pure(Op::Bits { word, shift, width }, Interval::new(0, most)),
        }
    }

    /// The word that holds these cells. Those that come from one word, and all move the same
    /// distance, cost one mask and one shift together; so an unchanged board costs nothing.
    pub fn pack(&mut self, cells: &[Cell]) -> Reg {
        let mut constant = 0u64;
        let mut groups: Vec<(Reg, i32, u64)> = Vec::new();
        let mut terms = Vec::new();
        for cell in cells {
            let (base, offset) = self.split_offset(cell.value);
            let offset = offset + self.known(base).unwrap_or(0) - cell.bias;
            constant = constant.wrapping_add((offset as u64) << cell.shift);
            match *self.op(base) {
                Op::Const(_) => {}
                Op::Bits { word, shift, width } => {
                    let (distance, mask) = (cell.shift as i32 - shift as i32, mask(shift, width));
                    let joins =
                        |g: &&mut (_, _, u64)| (g.0, g.1) == (word, distance) && g.2 & mask == 0;
                    match groups.iter_mut().find(joins) {
                        Some(group) => group.2 |= mask,
                        None => groups.push((word, distance, mask)),
                    }
                }
                _ => terms.push(self.wrapping_int(Arith::Shl, base, cell.shift.into())),
            }
        }
        for (word, distance, mask) in groups {
            let range = self.range(word);
            let whole =
                range.low >= 0 && mask.trailing_ones() >= Interval::new(0, range.high).bits();
            let kept = if whole { word } else { self.wrapping_int(Arith::And, word, mask) };
            let op = if distance < 0 { Arith::ShrUnsigned } else { Arith::Shl };
            terms.push(self.wrapping_int(op, kept, distance.unsigned_abs().into()));
        }
        // Sums, not ORs: a cell's constant part may be negative.
        let sum =
            terms.into_iter().fold(self.int(0), |sum, term| self.wrapping(Arith::Add, sum, term));
        self.wrapping_int(Arith::Add, sum, constant)
    }

    /// A sum in which the small cells of one word are added by counting bits.
    pub fn sum(&mut self, terms: &[Reg]) -> Flow<Reg> {
        let mut total = self.int(0);
        let mut groups: Vec<(Reg, u32, u64, Vec<Reg>)> = Vec::new();
        for &term in terms {
            let (word, width, lowest) = match *self.op(term) {
                Op::Bits { word, shift, width } if width <= 2 => (word, width, 1 << shift),
                Op::Matches { word, mask, pattern }
                    if mask.is_power_of_two() && pattern == mask =>
                {
                    (word, 1, mask)
                }
                _ => {
                    total = self.add(total, term)?;
                    continue;
                }
            };
            match groups.iter_mut().find(|g| (g.0, g.1) == (word, width) && g.2 & lowest == 0) {
                Some(group) => {
                    group.2 |= lowest;
                    group.3.push(term);
                }
                None => groups.push((word, width, lowest, vec![term])),
            }
        }
        for (word, width, lowest, members) in groups {
            if members.len() < 3 {
                total = members.into_iter().try_fold(total, |total, term| self.add(total, term))?;
                continue;
            }
            for plane in 0..width {
                let bits = self.wrapping_int(Arith::And, word, lowest << plane);
                let ones = self
                    .pure(Op::Count(Count::Ones, bits), Interval::new(0, members.len() as i128));
                let worth = self.mul_int(ones, 1 << plane)?;
                total = self.add(total, worth)?;
            }
        }
        Ok(total)
    }
}
