//! Values as linear forms in the operations that are not linear.

use super::mir::{Arith, Function, Op, Reg};
use crate::compile::shape::Interval;

/// A sum of multiples of [`Reg`]s, and a constant.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Linear {
    /// Oldest first, with no factor of 0.
    pub terms: Vec<(Reg, i128)>,
    pub constant: i128,
}

/// Anything that would need a larger factor is taken as it is, so that forms cannot overflow.
const LARGEST_FACTOR: i128 = 1 << 44;
const DEEPEST: usize = 12;

impl Linear {
    /// Takes a term out, and gives its factor.
    pub fn remove(&mut self, reg: Reg) -> i128 {
        let found = self.terms.iter().position(|term| term.0 == reg);
        found.map_or(0, |at| self.terms.remove(at).1)
    }

    pub fn add_term(&mut self, reg: Reg, factor: i128) {
        let factor = factor + self.remove(reg);
        if factor != 0 {
            self.terms.insert(self.terms.partition_point(|term| term.0 < reg), (reg, factor));
        }
    }
}

impl Function {
    /// The sum of these multiples, with additions and constant factors worked through.
    pub fn linear(&self, multiples: &[(Reg, i128)]) -> Linear {
        self.linear_with(multiples, &mut Vec::new())
    }

    /// The same. Adds each [`Op::Assume`] that it looks through to `assumed`.
    pub(super) fn linear_with(&self, multiples: &[(Reg, i128)], assumed: &mut Vec<Reg>) -> Linear {
        let mut form = Linear::default();
        let mut pending: Vec<_> = multiples.iter().map(|&(reg, factor)| (reg, factor, 0)).collect();
        while let Some((reg, factor, depth)) = pending.pop() {
            match (self.known(reg), self.summands(reg).filter(|_| depth < DEEPEST)) {
                (Some(value), _) if !self.is_wide(reg) => form.constant += factor * value,
                (_, Some(summands))
                    if summands.iter().all(|it| (factor * it.1).abs() < LARGEST_FACTOR) =>
                {
                    assumed.extend(matches!(self.op(reg), Op::Assume(_)).then_some(reg));
                    pending.extend(
                        summands.iter().map(|&(reg, more)| (reg, factor * more, depth + 1)),
                    );
                }
                _ => form.add_term(reg, factor),
            }
        }
        form
    }

    /// The multiples that a value is exactly the sum of.
    fn summands(&self, reg: Reg) -> Option<Vec<(Reg, i128)>> {
        let (op, a, b, is_checked) = match *self.op(reg) {
            Op::Assume(value) if !self.is_wide(value) => return Some(vec![(value, 1)]),
            Op::Binary(op, a, b) => (op, a, b, false),
            Op::Checked(op, a, b) => (op, a, b, true),
            _ => return None,
        };
        let summands = match (op, self.known(b)) {
            _ if self.is_wide(a) || self.is_wide(b) || self.is_wide(reg) => return None,
            (Arith::Add, _) => vec![(a, 1), (b, 1)],
            (Arith::Sub, _) => vec![(a, 1), (b, -1)],
            (Arith::Mul, Some(factor)) => vec![(a, factor)],
            (Arith::Shl, Some(by @ 0..63)) => vec![(a, 1 << by)],
            _ => return None,
        };
        let mut whole = Interval::exactly(0);
        for &(reg, factor) in &summands {
            let ends = [self.range(reg).low * factor, self.range(reg).high * factor];
            whole =
                Interval::new(whole.low + ends[0].min(ends[1]), whole.high + ends[0].max(ends[1]));
        }
        (is_checked || whole.within(Interval::WORD)).then_some(summands)
    }

    /// Computes a form, modulo 2^64. Older terms are added first, so that a loop does only its own.
    pub fn evaluate(&mut self, form: &Linear) -> Reg {
        let mut sum = self.int(0);
        for &(reg, factor) in &form.terms {
            let term = match factor.abs() {
                1 => reg,
                size => self.wrapping_int(Arith::Mul, reg, size as u64),
            };
            sum = self.wrapping(if factor > 0 { Arith::Add } else { Arith::Sub }, sum, term);
        }
        self.wrapping_int(Arith::Add, sum, form.constant as u64)
    }

    /// The address of an item of an array, as a base and an offset, so that near items share the base.
    pub fn address(&mut self, array: Reg, mut index: Linear, bytes: u8) -> (Reg, i32) {
        let is_near = index.constant.abs() < 1 << 24;
        let offset = if is_near { std::mem::take(&mut index.constant) as i32 } else { 0 };
        let place = self.evaluate(&index);
        let scaled = self.wrapping_int(Arith::Shl, place, bytes.ilog2().into());
        (self.wrapping(Arith::Add, array, scaled), offset * i32::from(bytes))
    }

    /// Whether a value is computed from a pinned operation that is no older than `since`.
    pub fn depends_on_pinned(&self, reg: Reg, since: Reg) -> bool {
        let mut is_needed = vec![false; (reg.0 + 1).saturating_sub(since.0) as usize];
        let Some(last) = is_needed.last_mut() else { return false };
        *last = true;
        for at in (0..is_needed.len()).rev() {
            let op = self.op(Reg(since.0 + at as u32));
            if is_needed[at] && !op.is_pure() {
                return true;
            } else if is_needed[at] {
                let newer = op.operands().into_iter().filter(|&operand| operand >= since);
                newer.for_each(|operand| is_needed[(operand.0 - since.0) as usize] = true);
            }
        }
        false
    }
}
