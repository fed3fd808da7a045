//! Exact integer arithmetic on [`Reg`]s, checked only where the intervals leave doubt.

use super::mir::{Arith, Count, Function, Op, Reg};
use crate::compile::shape::{Interval, bit_length};

/// Why no more code follows on this path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The path has left, or bails: a block that is never ended does.
    Dead,
    /// The function has grown too large; give it up.
    TooBig,
}

pub(crate) type Flow<T = ()> = Result<T, Stop>;

/// The widest values, with room to spare so that intervals add without overflow.
pub(crate) const WIDEST: Interval = Interval::new(-(1 << 125), (1 << 125) - 1);

fn corners(a: Interval, b: Interval, f: impl Fn(i128, i128) -> Option<i128>) -> Option<Interval> {
    let all = [f(a.low, b.low)?, f(a.low, b.high)?, f(a.high, b.low)?, f(a.high, b.high)?];
    Some(Interval::new(*all.iter().min()?, *all.iter().max()?)).filter(|r| r.within(WIDEST))
}

impl Function {
    pub fn guard(&mut self, condition: Reg) -> Flow {
        match self.known(condition) {
            Some(0) => return Err(Stop::Dead),
            Some(_) => {}
            None => {
                self.pin(Op::Guard(condition), Interval::WORD);
                self.learn(self.current, condition, true);
            }
        }
        Ok(())
    }

    /// Bails unless `value` is in `range`.
    pub fn confine(&mut self, value: Reg, range: Interval) -> Flow<Reg> {
        let inside = self.is_within(value, range);
        self.guard(inside)?;
        self.assume(value, range)
    }

    /// `value`, which the caller knows to be in `range` here.
    pub fn assume(&mut self, value: Reg, range: Interval) -> Flow<Reg> {
        let both = self.range(value).meet(range).ok_or(Stop::Dead)?;
        Ok(if both == self.range(value) { value } else { self.pin(Op::Assume(value), both) })
    }

    pub fn narrow(&mut self, value: Reg) -> Flow<Reg> {
        self.confine(value, Interval::WORD)
    }

    /// `value` as something that varies plus a constant.
    pub fn split_offset(&self, value: Reg) -> (Reg, i128) {
        if let Op::Binary(Arith::Add, base, offset) = *self.op(value)
            && let Some(offset) = self.known(offset)
            // Unlike a sum that may wrap.
            && self.range(value).low == self.range(base).low + offset
            && self.range(value).high == self.range(base).high + offset
        {
            return (base, offset);
        }
        (value, 0)
    }

    /// An addition, subtraction or multiplication whose exact result lies in `range`.
    fn exact(&mut self, op: Arith, a: Reg, b: Reg, range: Option<Interval>) -> Flow<Reg> {
        let wide = self.is_wide(a) || self.is_wide(b);
        match range {
            Some(range) if range.within(Interval::WORD) || self.prefers_wide || wide => {
                Ok(self.pure(Op::Binary(op, a, b), range))
            }
            _ => {
                let (a, b) = (self.narrow(a)?, self.narrow(b)?);
                let range = range.unwrap_or(WIDEST).meet(Interval::WORD).ok_or(Stop::Dead)?;
                // An interval of one value would be taken for a constant, and lose the check.
                let range = if range.single().is_some() { Interval::WORD } else { range };
                Ok(self.pin(Op::Checked(op, a, b), range))
            }
        }
    }

    pub fn add(&mut self, a: Reg, b: Reg) -> Flow<Reg> {
        let (mut a, mut b) = if self.known(a).is_some() { (b, a) } else { (a, b) };
        if let Some(more) = self.known(b) {
            let (base, offset) = self.split_offset(a);
            if offset + more == 0 {
                return Ok(base);
            }
            if self.known(a).is_none() && Interval::WORD.contains(offset + more) {
                (a, b) = (base, self.int(offset + more));
            }
        }
        self.exact(Arith::Add, a, b, corners(self.range(a), self.range(b), i128::checked_add))
    }

    pub fn add_int(&mut self, a: Reg, b: i128) -> Flow<Reg> {
        let b = self.int(b);
        self.add(a, b)
    }

    pub fn sub(&mut self, a: Reg, b: Reg) -> Flow<Reg> {
        let ((base, offset), (other_base, other_offset)) =
            (self.split_offset(a), self.split_offset(b));
        match self.known(b) {
            Some(less) => self.add_int(a, -less),
            None if base == other_base => Ok(self.int(offset - other_offset)),
            None => self.exact(
                Arith::Sub,
                a,
                b,
                corners(self.range(a), self.range(b), i128::checked_sub),
            ),
        }
    }

    pub fn negate(&mut self, a: Reg) -> Flow<Reg> {
        let zero = self.int(0);
        self.sub(zero, a)
    }

    pub fn abs(&mut self, a: Reg) -> Flow<Reg> {
        let Interval { low, high } = self.range(a);
        if low >= 0 {
            return Ok(a);
        }
        let negated = self.negate(a)?;
        let range = Interval::new(0.max(-high), high.max(self.range(negated).high));
        Ok(self.pure(Op::Binary(Arith::Max, a, negated), range))
    }

    pub fn mul(&mut self, a: Reg, b: Reg) -> Flow<Reg> {
        let (a, b) = if self.known(a).is_some() { (b, a) } else { (a, b) };
        if self.known(b) == Some(1) {
            return Ok(a);
        }
        let mut range = corners(self.range(a), self.range(b), i128::checked_mul);
        if a == b {
            range = range.map(|range| Interval::new(range.low.max(0), range.high));
        }
        self.exact(Arith::Mul, a, b, range)
    }

    pub fn mul_int(&mut self, a: Reg, b: i128) -> Flow<Reg> {
        let b = self.int(b);
        self.mul(a, b)
    }

    pub fn min(&mut self, a: Reg, b: Reg) -> Reg {
        let (x, y) = (self.range(a), self.range(b));
        if a == b || x.high <= y.low || y.high <= x.low {
            return if x.high <= y.low { a } else { b };
        } else if let Some([lower, _]) = self.in_order(a, b) {
            return lower;
        }
        self.pure(Op::Binary(Arith::Min, a, b), Interval::new(x.low.min(y.low), x.high.min(y.high)))
    }

    pub fn max(&mut self, a: Reg, b: Reg) -> Reg {
        let (x, y) = (self.range(a), self.range(b));
        if a == b || x.high <= y.low || y.high <= x.low {
            return if x.high <= y.low { b } else { a };
        } else if let Some([_, higher]) = self.in_order(a, b) {
            return higher;
        }
        self.pure(Op::Binary(Arith::Max, a, b), Interval::new(x.low.max(y.low), x.high.max(y.high)))
    }

    /// The lower and then the higher, if the facts tell.
    fn in_order(&mut self, a: Reg, b: Reg) -> Option<[Reg; 2]> {
        [[a, b], [b, a]].into_iter().find(|&[low, high]| self.is_below(low, 0, high))
    }

    /// `&`, `|` or `^`.
    pub fn bitwise(&mut self, op: Arith, a: Reg, b: Reg) -> Reg {
        let (a, b) = if self.known(a).is_some() { (b, a) } else { (a, b) };
        let (x, y) = (self.range(a), self.range(b));
        match (op, x.single(), y.single()) {
            (Arith::And, Some(x), Some(y)) => return self.int(x & y),
            (Arith::Or, Some(x), Some(y)) => return self.int(x | y),
            (Arith::Xor, Some(x), Some(y)) => return self.int(x ^ y),
            (Arith::Or | Arith::Xor, _, Some(0)) | (Arith::And, _, Some(-1)) => return a,
            (Arith::And, _, Some(mask))
                if mask > 0 && mask & (mask + 1) == 0 && !self.is_wide(a) =>
            {
                if let Some(bits) = self.low_bits(a, bit_length(mask)) {
                    return bits;
                }
            }
            _ => {}
        }
        let reach = [x.low, x.high, y.low, y.high].map(|n| bit_length(n.max(!n)));
        let top = (1 << reach.into_iter().max().unwrap_or(0)) - 1;
        let range = match (op, x.low >= 0, y.low >= 0) {
            (Arith::And, true, true) => Interval::new(0, x.high.min(y.high)),
            (Arith::And, true, false) => Interval::new(0, x.high),
            (Arith::And, false, true) => Interval::new(0, y.high),
            (_, true, true) => Interval::new(0, top.min(x.high + y.high)),
            _ => Interval::new(!top, top),
        };
        self.pure(Op::Binary(op, a, b), range)
    }

    /// The low `width` bits of a narrow value, as a cell of whatever word it was shifted out of.
    fn low_bits(&mut self, value: Reg, width: u32) -> Option<Reg> {
        let mask = (1 << width) - 1;
        if self.range(value).within(Interval::new(0, mask)) {
            return Some(value);
        }
        let (word, shift) = match *self.op(value) {
            Op::Bits { word, shift, .. } => (word, shift),
            _ => (value, 0),
        };
        (width < 64).then(|| self.bits(word, shift, width, mask))
    }

    pub fn shift_left(&mut self, a: Reg, by: Reg) -> Flow<Reg> {
        let by = self.confine(by, Interval::new(0, if self.prefers_wide { 124 } else { 63 }))?;
        if self.known(by) == Some(0) {
            return Ok(a);
        }
        match corners(self.range(a), self.range(by), |a, by| a.checked_mul(1 << by)) {
            Some(range) if range.within(Interval::WORD) || self.prefers_wide => {
                Ok(self.pure(Op::Binary(Arith::Shl, a, by), range))
            }
            _ => {
                let most = if self.prefers_wide { 61 } else { 62 };
                let (one, by) = (self.int(1), self.confine(by, Interval::new(0, most))?);
                let factor = self.shift_left(one, by)?;
                self.mul(a, factor)
            }
        }
    }

    pub fn shift_right(&mut self, a: Reg, by: Reg) -> Flow<Reg> {
        let by = self.confine(by, Interval::new(0, WIDEST.high))?;
        let most = self.int(if self.is_wide(a) { 127 } else { 63 });
        let by = self.min(by, most);
        let range =
            corners(self.range(a), self.range(by), |a, by| Some(a >> by)).ok_or(Stop::Dead)?;
        Ok(match (self.op(a).clone(), self.known(by).map(|by| by as u32)) {
            (_, Some(0)) => a,
            (Op::Bits { word, shift, width }, Some(by)) if by < width => {
                self.bits(word, shift + by, width - by, range.high)
            }
            (_, Some(by)) if self.range(a).within(Interval::NATURAL) && range.high > 0 => {
                self.bits(a, by, bit_length(range.high), range.high)
            }
            _ => self.pure(Op::Binary(Arith::Shr, a, by), range),
        })
    }

    /// The quotient and the remainder, rounding down as Python does.
    pub fn divide(&mut self, a: Reg, b: Reg) -> Flow<(Reg, Reg)> {
        if let Some(divisor) = self.known(b).filter(|&d| d > 0)
            && let Some(both) = self.divide_by_constant(a, divisor)?
        {
            return Ok(both);
        }
        // Without -2^63 nothing below can overflow.
        let symmetric = Interval::new(-Interval::WORD.high, Interval::WORD.high);
        let (a, b) = (self.confine(a, symmetric)?, self.confine(b, symmetric)?);
        let nonzero = self.truth(b);
        self.guard(nonzero)?;
        let (x, y) = (self.range(a), self.range(b));
        let (most, reach) = (x.high.max(-x.low), y.high.max(-y.low));
        let natural = x.low >= 0 && y.low >= 0;
        let quotients = if natural {
            Interval::new(0, most / y.low.max(1))
        } else {
            Interval::new(-most, most)
        };
        let rests = Interval::new(if y.low >= 0 { 0 } else { 1 - reach }, reach - 1);
        let mut quotient = self.pin(Op::Divide(a, b), quotients);
        let product = self.wrapping(Arith::Mul, quotient, b);
        let mut rest = self.wrapping(Arith::Sub, a, product);
        if !natural {
            let (signs, zero) = (self.wrapping(Arith::Xor, rest, b), self.int(0));
            let conditions = [self.truth(rest), self.less(signs, zero)];
            let rounded_up = self.all_of(&conditions);
            let correction = self.select(rounded_up, b, zero);
            rest = self.wrapping(Arith::Add, rest, correction);
            quotient = self.wrapping(Arith::Sub, quotient, rounded_up);
        }
        Ok((self.assume(quotient, quotients)?, self.assume(rest, rests)?))
    }

    /// Division without a divide instruction, where the intervals allow it.
    fn divide_by_constant(&mut self, a: Reg, divisor: i128) -> Flow<Option<(Reg, Reg)>> {
        let Interval { low, high } = self.range(a);
        let quotients = Interval::new(low.div_euclid(divisor), high.div_euclid(divisor));
        if divisor.count_ones() == 1 {
            let (by, mask) = (self.int(divisor.trailing_zeros()), self.int(divisor - 1));
            return Ok(Some((self.shift_right(a, by)?, self.bitwise(Arith::And, a, mask))));
        }
        let base = quotients.low * divisor;
        if self.is_wide(a) || high - base >= 1 << 30 || divisor >= 1 << 30 {
            return Ok(None);
        }
        let a = self.add_int(a, -base)?;
        let (quotient, rest) = if quotients.high - quotients.low <= 1 {
            let divisor = self.int(divisor);
            let (below, reduced) = (self.less(a, divisor), self.sub(a, divisor)?);
            (self.not(below), Op::Select(below, a, reduced))
        } else {
            // Multiplying by the rounded-up reciprocal is exact for numbers of this many bits.
            let precision = bit_length(high - base) + bit_length(divisor);
            let (scaled, by) =
                (self.mul_int(a, (1 << precision) / divisor + 1)?, self.int(precision));
            let quotient = self.shift_right(scaled, by)?;
            (quotient, Op::Binary(Arith::Sub, a, self.mul_int(quotient, divisor)?))
        };
        let rest = match quotients.single() {
            Some(_) => a,
            None => self.pure(rest, Interval::new(0, divisor - 1)),
        };
        Ok(Some((self.add_int(quotient, quotients.low)?, rest)))
    }

    pub fn popcount(&mut self, a: Reg) -> Flow<Reg> {
        let a = self.unsigned_word(a)?;
        let most = bit_length(self.range(a).high);
        Ok(self.pure(Op::Count(Count::Ones, a), Interval::new(0, most.into())))
    }

    pub fn bit_length(&mut self, a: Reg) -> Flow<Reg> {
        let a = self.unsigned_word(a)?;
        let most = i128::from(bit_length(self.range(a).high));
        let zeros = self.pure(Op::Count(Count::LeadingZeros, a), Interval::new(64 - most, 64));
        let all = self.int(64);
        self.sub(all, zeros)
    }

    /// Negative numbers are left to the interpreter.
    fn unsigned_word(&mut self, a: Reg) -> Flow<Reg> {
        self.confine(a, Interval::new(0, u64::MAX.into()))
    }
}
