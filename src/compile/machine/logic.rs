//! Comparisons and conditions on [`Reg`]s. Tests on cells of one word merge into mask tests.

use super::mir::{Arith, Function, Op, Reg};
use crate::compile::shape::Interval;

/// Bits of a word, as offsets, with the value that each must have.
type Literals = Vec<(u32, bool)>;

/// Failed mask tests on one word that differ only by a shift.
struct Family {
    word: Reg,
    mask: u64,
    pattern: u64,
    /// A bit at each shift.
    places: u64,
    terms: Vec<Reg>,
}

impl Function {
    /// 1 if `value` is zero.
    pub fn not(&mut self, value: Reg) -> Reg {
        let is_bit = self.range(value).within(Interval::BOOL);
        let condition = if is_bit { value } else { self.truth(value) };
        match *self.op(condition) {
            Op::Const(value) => self.int(value == 0),
            Op::Not(opposite) => opposite,
            Op::Matches { word, mask, pattern } if mask.is_power_of_two() => {
                self.matches(word, mask, pattern ^ mask)
            }
            _ => self.pure(Op::Not(condition), Interval::BOOL),
        }
    }

    /// 1 if `value` is not zero.
    pub fn truth(&mut self, value: Reg) -> Reg {
        if self.range(value).within(Interval::BOOL) && !matches!(self.op(value), Op::Bits { .. }) {
            return value;
        }
        let zero = self.int(0);
        let is_zero = self.equal(value, zero);
        self.not(is_zero)
    }

    fn matches(&mut self, word: Reg, mask: u64, pattern: u64) -> Reg {
        self.pure(Op::Matches { word, mask, pattern }, Interval::BOOL)
    }

    pub fn equal(&mut self, a: Reg, b: Reg) -> Reg {
        let (a, b) = if self.known(a).is_some() { (b, a) } else { (a, b) };
        let ((base, offset), (other_base, other_offset)) =
            (self.split_offset(a), self.split_offset(b));
        if self.range(a).meet(self.range(b)).is_none() || base == other_base {
            return self.int(base == other_base && offset == other_offset);
        }
        let Some(value) = self.known(b).map(|value| value - offset) else {
            return self.pure(Op::Equal(a.min(b), a.max(b)), Interval::BOOL);
        };
        match *self.op(base) {
            Op::Bits { word, shift, width } => {
                self.matches(word, u64::MAX >> (64 - width) << shift, (value as u64) << shift)
            }
            _ if self.range(base) == Interval::BOOL && value == 1 => base,
            _ if self.range(base) == Interval::BOOL => self.not(base),
            _ => {
                let value = self.int(value);
                self.pure(Op::Equal(base, value), Interval::BOOL)
            }
        }
    }

    pub fn less(&mut self, a: Reg, b: Reg) -> Reg {
        let (x, y) = (self.range(a), self.range(b));
        if x.high < y.low || x.low >= y.high || a == b {
            return self.int(x.high < y.low);
        } else if self.is_below(a, 1, b) {
            return self.int(1);
        } else if self.is_below(b, 0, a) {
            return self.int(0);
        }
        if let Some(bound) = x.single() {
            let next = self.int(bound + 1);
            let at_most = self.less(b, next);
            return self.not(at_most);
        }
        let Some(bound) = y.single() else { return self.pure(Op::Less(a, b), Interval::BOOL) };
        let (base, offset) = self.split_offset(a);
        if bound == x.low + 1 && matches!(self.op(base), Op::Bits { .. }) {
            let least = self.int(x.low);
            return self.equal(a, least);
        }
        let bound = self.int(bound - offset);
        self.pure(Op::Less(base, bound), Interval::BOOL)
    }

    pub fn at_most(&mut self, a: Reg, b: Reg) -> Reg {
        let greater = self.less(b, a);
        self.not(greater)
    }

    pub fn is_within(&mut self, value: Reg, range: Interval) -> Reg {
        let (low, high) = (self.int(range.low), self.int(range.high));
        let both = [self.at_most(low, value), self.at_most(value, high)];
        self.all_of(&both)
    }

    pub fn select(&mut self, condition: Reg, yes: Reg, no: Reg) -> Reg {
        if let Some(known) = self.known(condition) {
            return if known != 0 { yes } else { no };
        }
        let range = self.range(yes).hull(self.range(no));
        if yes == no {
            return yes;
        }
        if range == Interval::BOOL {
            let (opposite, yes, no) = (self.not(condition), self.truth(yes), self.truth(no));
            match (self.known(yes), self.known(no)) {
                (_, Some(0)) => return self.all_of(&[condition, yes]),
                (Some(0), _) => return self.all_of(&[opposite, no]),
                (Some(_), _) => return self.any_of(&[condition, no]),
                (_, Some(_)) => return self.any_of(&[opposite, yes]),
                _ if yes == condition => return self.any_of(&[condition, no]),
                _ if no == condition => return self.all_of(&[condition, yes]),
                _ => {}
            }
        }
        match (self.op(condition).clone(), self.op(yes).clone(), self.op(no).clone()) {
            (Op::Not(opposite), ..) => self.select(opposite, no, yes),
            // One choice between words then serves all their cells.
            (_, Op::Bits { word, shift, width }, Op::Bits { word: other, shift: s, width: w })
                if (shift, width) == (s, w) =>
            {
                let word = self.select(condition, word, other);
                self.bits(word, shift, width, range.high)
            }
            _ => self.pure(Op::Select(condition, yes, no), range),
        }
    }

    pub fn any_of(&mut self, conditions: &[Reg]) -> Reg {
        let opposites: Vec<_> = conditions.iter().map(|&condition| self.not(condition)).collect();
        let none = self.all_of(&opposites);
        self.not(none)
    }

    /// The conjunction of values that are each 0 or 1.
    pub fn all_of(&mut self, conditions: &[Reg]) -> Reg {
        let mut terms = Vec::new();
        let mut required: Vec<(Reg, u64, u64)> = Vec::new();
        let mut forbidden: Vec<Family> = Vec::new();
        for &condition in conditions {
            match *self.op(condition) {
                Op::Const(0) => return condition,
                Op::Const(_) => {}
                Op::Matches { word, mask, pattern } => {
                    match required.iter_mut().find(|r| r.0 == word) {
                        Some(r) if (r.2 ^ pattern) & r.1 & mask != 0 => return self.int(0),
                        Some(r) => (r.1, r.2) = (r.1 | mask, r.2 | pattern),
                        None => required.push((word, mask, pattern)),
                    }
                }
                Op::Not(test) if let Op::Matches { word, mask, pattern } = *self.op(test) => {
                    let shift = mask.trailing_zeros();
                    let (mask, pattern) = (mask >> shift, pattern >> shift);
                    let same = |f: &Family| (f.word, f.mask, f.pattern) == (word, mask, pattern);
                    let at = forbidden.iter().position(same).unwrap_or_else(|| {
                        forbidden.push(Family { word, mask, pattern, places: 0, terms: vec![] });
                        forbidden.len() - 1
                    });
                    forbidden[at].places |= 1 << shift;
                    forbidden[at].terms.push(condition);
                }
                _ if terms.contains(&condition) => {}
                _ => terms.push(condition),
            }
        }
        for (word, mask, pattern) in required {
            terms.push(self.matches(word, mask, pattern));
        }
        for Family { word, mask, pattern, places, terms: members } in forbidden {
            if members.len() < 3 {
                terms.extend(members);
            } else {
                let found = self.pattern_places(word, mask, pattern);
                terms.push(self.matches(found, places, 0));
            }
        }
        let and = |a, b| self.pure(Op::Binary(Arith::And, a, b), Interval::BOOL);
        terms.into_iter().reduce(and).unwrap_or_else(|| self.int(1))
    }

    /// A word whose bit `i` tells whether `word >> i & mask == pattern`: all shifts at once.
    pub fn pattern_places(&mut self, word: Reg, mask: u64, pattern: u64) -> Reg {
        let literals = (0..64).filter(|i| mask >> i & 1 == 1).map(|i| (i, pattern >> i & 1 == 1));
        self.conjunction(word, &literals.collect())
    }

    fn conjunction(&mut self, word: Reg, literals: &Literals) -> Reg {
        // A pattern that repeats, like four in a row, is half of itself tested twice.
        let halves = (1..64).filter_map(|step| {
            let repeats = |&(at, set): &(u32, bool)| literals.contains(&(at + step, set));
            let half: Literals = literals.iter().copied().filter(repeats).collect();
            let covered = |&(at, set): &(u32, bool)| {
                half.contains(&(at, set)) || at >= step && half.contains(&(at - step, set))
            };
            literals.iter().all(covered).then_some((half, step))
        });
        if let Some((half, step)) = halves.min_by_key(|(half, _)| half.len()) {
            let found = self.conjunction(word, &half);
            let shifted = self.wrapping_int(Arith::ShrUnsigned, found, step.into());
            return self.wrapping(Arith::And, found, shifted);
        }
        literals.iter().fold(self.int(-1), |all, &(at, set)| {
            let bits = if set { word } else { self.wrapping_int(Arith::Xor, word, u64::MAX) };
            let shifted = self.wrapping_int(Arith::ShrUnsigned, bits, at.into());
            self.wrapping(Arith::And, all, shifted)
        })
    }
}
