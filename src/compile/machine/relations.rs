//! What the tests already passed say of how two values compare, where intervals cannot tell.
//!
//! A comparison is settled if its opposite contradicts the facts. Fourier–Motzkin elimination looks
//! for that, once for each side that a minimum, a maximum or an inequality may take.

use super::linear::Linear;
use super::mir::{Arith, BlockId, Function, Op, Reg};
use crate::compile::shape::{Interval, bit_length};

/// The latest of a chain of facts in [`Function::facts`].
pub(crate) type Facts = Option<usize>;

/// A condition, its truth, and the facts before it.
#[derive(Debug)]
pub(super) struct Fact(Reg, bool, Facts);

/// Beyond these, a comparison is left to run time.
const MOST_FACTS: usize = 24;
const MOST_UNKNOWNS: usize = 12;
const MOST_CASES: usize = 4;
const MOST_ROWS: usize = 160;

/// A factor for each unknown, and then a constant. Their sum is not negative.
type Row = [i128; MOST_UNKNOWNS + 1];

/// Forms that are not negative.
#[derive(Default)]
struct System {
    certain: Vec<Linear>,
    /// One of each pair is so.
    cases: Vec<[Linear; 2]>,
    assumed: Vec<Reg>,
}

impl Function {
    /// Notes that from here on in this block, the condition has this truth.
    pub fn learn(&mut self, block: BlockId, condition: Reg, truth: bool) {
        if self.proofs_left > 0 {
            self.facts.push(Fact(condition, truth, self.blocks[block].facts));
            self.blocks[block].facts = Some(self.facts.len() - 1);
        }
    }

    /// A block that is reached only through these, and so knows what they all do.
    pub fn block_after(&mut self, sources: impl IntoIterator<Item = BlockId>) -> BlockId {
        let common = |mut a: Facts, mut b: Facts| {
            while a != b {
                (a, b) = (a.max(b).and_then(|latest| self.facts[latest].2), a.min(b));
            }
            a
        };
        let facts = sources.into_iter().map(|block| self.blocks[block].facts).reduce(common);
        let block = self.new_block();
        self.blocks[block].facts = facts.flatten();
        block
    }

    /// Whether `a + gap <= b` is certain at this point.
    pub(super) fn is_below(&mut self, a: Reg, gap: i128, b: Reg) -> bool {
        if self.proofs_left == 0 || self.is_wide(a) || self.is_wide(b) {
            return false;
        }
        self.proofs_left -= 1;
        let mut system = System::default();
        let opposite = self.excess(b, 1 - gap, a, &mut system);
        let mut unknowns: Vec<_> = opposite.terms.iter().map(|term| term.0).collect();
        system.certain.push(opposite);
        let mut fact = self.blocks[self.current].facts;
        for _ in 0..MOST_FACTS {
            let Some(&Fact(condition, truth, earlier)) = fact.map(|at| &self.facts[at]) else {
                break;
            };
            self.add_condition(condition, truth, &mut system, 0);
            fact = earlier;
        }
        // Only what is linked to the comparison can bear on it.
        let mut next = 0;
        while let Some(&unknown) = unknowns.get(next).filter(|_| next < MOST_UNKNOWNS) {
            self.add_definition(unknown, &mut system);
            for form in system.certain.iter().chain(system.cases.iter().flatten()) {
                if form.terms.iter().any(|term| term.0 == unknown) {
                    let new = form.terms.iter().filter(|term| !unknowns.contains(&term.0));
                    unknowns.extend(new.map(|term| term.0).collect::<Vec<_>>());
                }
            }
            next += 1;
        }
        unknowns.truncate(MOST_UNKNOWNS);
        for reg in system.assumed.clone().into_iter().chain(unknowns.clone()) {
            self.add_range(reg, &mut system);
        }
        system.is_contradictory(&unknowns)
    }

    /// `b - a - gap`.
    fn excess(&self, a: Reg, gap: i128, b: Reg, system: &mut System) -> Linear {
        let mut form = self.linear_with(&[(b, 1), (a, -1)], &mut system.assumed);
        form.constant -= gap;
        form
    }

    fn add_condition(&self, condition: Reg, truth: bool, system: &mut System, depth: usize) {
        let is_test = |reg| self.range(reg).within(Interval::BOOL);
        match (self.op(condition), truth) {
            _ if depth > 8 => {}
            (&Op::Not(opposite), _) => self.add_condition(opposite, !truth, system, depth + 1),
            (&Op::Binary(Arith::And, a, b), true) if is_test(a) && is_test(b) => {
                self.add_condition(a, true, system, depth + 1);
                self.add_condition(b, true, system, depth + 1);
            }
            (&Op::Less(a, b), true) => self.add_order(a, 1, b, system),
            (&Op::Less(a, b), false) => self.add_order(b, 0, a, system),
            (&Op::Equal(a, b), true) => {
                self.add_order(a, 0, b, system);
                self.add_order(b, 0, a, system);
            }
            (&Op::Equal(a, b), false) => {
                let sides = [self.excess(a, 1, b, system), self.excess(b, 1, a, system)];
                system.cases.push(sides);
            }
            _ => {}
        }
    }

    fn add_order(&self, a: Reg, gap: i128, b: Reg, system: &mut System) {
        let form = self.excess(a, gap, b, system);
        system.certain.push(form);
    }

    /// What ties an unknown to its operands.
    fn add_definition(&self, reg: Reg, system: &mut System) {
        let (word, shift) = match *self.op(reg) {
            Op::Binary(op @ (Arith::Min | Arith::Max), a, b) => {
                let pairs = [a, b].map(|it| if op == Arith::Min { (reg, it) } else { (it, reg) });
                pairs.iter().for_each(|&(low, high)| self.add_order(low, 0, high, system));
                let sides = pairs.map(|(low, high)| self.excess(high, 0, low, system));
                return system.cases.push(sides);
            }
            Op::Bits { word, shift, width }
                if self.range(word).low >= 0
                    && bit_length(self.range(word).high) <= shift + width =>
            {
                (word, shift)
            }
            _ => return,
        };
        if shift < 32 {
            let rest = [(word, 1), (reg, -(1 << shift))];
            system.certain.push(self.linear_with(&rest, &mut system.assumed));
            let mut room = self.linear(&rest.map(|(reg, factor)| (reg, -factor)));
            room.constant += (1 << shift) - 1;
            system.certain.push(room);
        }
    }

    fn add_range(&self, reg: Reg, system: &mut System) {
        let Interval { low, high } = self.range(reg);
        for (sign, bound) in [(1, -low), (-1, high)] {
            if bound.abs() < 1 << 62 {
                let mut form = self.linear(&[(reg, sign)]);
                form.constant += bound;
                system.certain.push(form);
            }
        }
    }
}

impl System {
    /// Forms with other unknowns than these are left out, which only loses knowledge.
    fn is_contradictory(&self, unknowns: &[Reg]) -> bool {
        let row = |form: &Linear| {
            let mut row: Row = Default::default();
            row[MOST_UNKNOWNS] = form.constant;
            for &(reg, factor) in &form.terms {
                row[unknowns.iter().position(|&it| it == reg)?] = factor;
            }
            Some(row)
        };
        let certain: Vec<_> = self.certain.iter().filter_map(row).collect();
        let cases = self.cases.iter().filter_map(|[a, b]| Some([row(a)?, row(b)?]));
        let cases: Vec<_> = cases.take(MOST_CASES).collect();
        (0..1usize << cases.len()).all(|choice| {
            let chosen = cases.iter().enumerate().map(|(at, sides)| sides[choice >> at & 1]);
            eliminate(certain.iter().copied().chain(chosen).collect()).unwrap_or(false)
        })
    }
}

/// Whether no integers satisfy the rows. `None` if the numbers or the rows grow too many.
fn eliminate(mut rows: Vec<Row>) -> Option<bool> {
    loop {
        for row in &mut rows {
            let divisor = row[..MOST_UNKNOWNS].iter().fold(0, |all, &it| num_integer::gcd(all, it));
            match divisor {
                0 if row[MOST_UNKNOWNS] < 0 => return Some(true),
                0 | 1 => {}
                _ => *row = row.map(|it| it.div_euclid(divisor)),
            }
        }
        // Of parallel rows, the first is the tightest.
        rows.sort_unstable();
        rows.dedup_by(|a, b| a[..MOST_UNKNOWNS] == b[..MOST_UNKNOWNS]);
        let count = |at: usize, sign| rows.iter().filter(|row| row[at].signum() == sign).count();
        let counts = (0..MOST_UNKNOWNS).map(|at| (at, count(at, 1), count(at, -1)));
        let cheapest = counts.filter(|it| it.1 + it.2 > 0).min_by_key(|it| it.1 * it.2);
        let Some((at, lower, upper)) = cheapest else { return Some(false) };
        (rows.len() + lower * upper <= MOST_ROWS).then_some(())?;
        let bounds: Vec<_> = rows.extract_if(.., |row| row[at] != 0).collect();
        for low in bounds.iter().filter(|row| row[at] > 0) {
            for high in bounds.iter().filter(|row| row[at] < 0) {
                let mut sum: Row = Default::default();
                for (index, to) in sum.iter_mut().enumerate() {
                    let (a, b) =
                        (low[index].checked_mul(-high[at])?, high[index].checked_mul(low[at])?);
                    *to = a.checked_add(b).filter(|&it| it != i128::MIN)?;
                }
                rows.push(sum);
            }
        }
    }
}
