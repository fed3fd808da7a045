//! The cell of a dense table in a game of chance: two bounds, worked on side by side.

use std::cell::Cell;
use std::mem::offset_of;
use std::rc::Rc;

use super::Translator;
use super::draws::{Drawing, TOTAL, WEIGHT};
use super::moves::Then;
use super::symbol::Sym;
use super::table::Filling;
use crate::compile::machine::{Flow, Op, PAIR, PairOp, Reg, Stop, Var};
use crate::compile::shape::Interval;
use crate::compile::table::Run;
use crate::game::{Kind, Worth};
use crate::lang::ir::{EndRule, MOST_RESULTS};

/// Every bound is widened by this, which covers underflow, and keeps a cell from looking empty.
const TINY: f64 = 1e-280;
/// Integers that become floating-point numbers without rounding.
const EXACT: Interval = Interval::new(-(1 << 53), 1 << 53);

/// What the results of one move add up to so far.
pub(super) struct Sums {
    value: Var,
    /// The sum of the terms' sizes, which bounds its rounding.
    size: Var,
    /// What the value is divided by if the move can lead back to its own cell.
    divisor: Var,
    results: Var,
    has_exit: Var,
    /// The position whose cell it is.
    origin: Vec<Sym>,
    may_loop: Cell<bool>,
}

impl Translator<'_, '_> {
    pub(super) fn fill_expectation(&mut self, filling: Filling) -> Flow {
        let filling = self.filling.insert(Rc::new(filling)).clone();
        let (early, late) = self.program.ends_around_moves();
        self.discarding_changes(|t, valued| {
            early.iter().try_for_each(|end| t.end_with_expectation(&filling, end, valued))?;
            let worst = if t.maximizes(&filling) { f64::NEG_INFINITY } else { f64::INFINITY };
            let (worst, none) = (t.code.floats([worst; 2]), t.code.int(-1));
            t.code.set(filling.best_bounds, worst);
            t.code.set(filling.best, none);
            t.program
                .moves
                .iter()
                .try_for_each(|rule| t.play_rule(rule, &|t| t.add_result(&filling)))?;
            let (moved, stuck) = (t.code.get(filling.best), t.player_slot() + 1);
            let is_stuck = t.code.equal(moved, none);
            t.slots[stuck] = Sym::Int(is_stuck);
            late.iter().try_for_each(|end| t.end_with_expectation(&filling, end, valued))?;
            let at_dead_end = |t: &mut Self| match filling.plan.traits.stuck_value() {
                Worth::INFINITE => Err(Stop::Dead),
                value => {
                    let value = t.code.int(value);
                    t.store_end(&filling, value)
                }
            };
            t.branch(is_stuck, at_dead_end, |t| {
                let bounds = t.code.get(filling.best_bounds);
                t.store_bounds(&filling, bounds)
            })
        })
    }

    fn maximizes(&self, filling: &Filling) -> bool {
        self.program.kind != Kind::Cost || self.code.known(filling.maximizes) == Some(1)
    }

    fn end_with_expectation(&mut self, filling: &Filling, end: &EndRule, valued: usize) -> Flow {
        self.discarding_changes(|t, _| {
            let holds = t.thunk(&end.condition)?;
            let holds = t.truth(&holds)?;
            t.when(holds, |t| {
                let ruled = t.end_value(&end.result)?;
                t.store_end(filling, ruled)?;
                t.leave(valued)
            })
        })
    }

    fn store_end(&mut self, filling: &Filling, ruled: Reg) -> Flow {
        let ruled = if filling.plan.traits.misere { self.code.negate(ruled)? } else { ruled };
        let ruled = self.code.confine(ruled, EXACT)?;
        let mut value = self.code.float(ruled);
        if self.program.kind == Kind::Outcome {
            let half = self.code.floats([0.5; 2]);
            value = self.code.pair(PairOp::Mul, value, half);
            value = self.code.pair(PairOp::Add, value, half);
        }
        let margin = self.code.floats([-TINY, TINY]);
        let bounds = self.code.pair(PairOp::Add, value, margin);
        self.store_bounds(filling, bounds)
    }

    fn store_bounds(&mut self, filling: &Filling, value: Reg) -> Flow {
        let place = self.code.linear(&[(filling.index, 1)]);
        let (address, offset) = self.cell_at(&filling.plan, filling.cells, place);
        self.code.pin(Op::Store { address, offset, value, bytes: 16 }, Interval::WORD);
        Ok(())
    }

    fn add_to(&mut self, sum: Var, term: Reg) {
        let old = self.code.get(sum);
        let new = self.code.pair(PairOp::Add, old, term);
        self.code.set(sum, new);
    }

    /// Values the move whose results `list` goes through, as `Walk::value_alone` does.
    pub(super) fn fold_results(
        &mut self,
        filling: &Filling,
        drawing: &Drawing,
        list: Then<Self>,
    ) -> Flow {
        let [value, size, divisor] = [(); 3].map(|()| self.code.var(PAIR));
        let (results, has_exit) = (self.code.var(Interval::WORD), self.code.var(Interval::BOOL));
        let (nothing, zero) = (self.code.floats([0.0; 2]), self.code.int(0));
        [value, size, divisor].into_iter().for_each(|sum| self.code.set(sum, nothing));
        [results, has_exit].into_iter().for_each(|count| self.code.set(count, zero));
        let origin = self.slots[self.frame.fields..=self.player_slot()].to_vec();
        let sums = Rc::new(Sums {
            value,
            size,
            divisor,
            results,
            has_exit,
            origin,
            may_loop: Cell::new(false),
        });
        self.sums = Some(sums.clone());
        list(self)?;

        // A result takes a few roundings of its own, and the sum one for each.
        let unit = f64::EPSILON / if sums.may_loop.get() { 1.0 } else { 2.0 };
        let error = match drawing.most_results() {
            Some(most) => self.code.floats([-unit, unit].map(|it| it * (most + 8) as f64)),
            None => {
                let results = self.code.get(results);
                let results = self.code.confine(results, Interval::new(0, MOST_RESULTS as i128))?;
                let roundings = self.code.add_int(results, 8)?;
                let (roundings, unit) =
                    (self.code.float(roundings), self.code.floats([-unit, unit]));
                self.code.pair(PairOp::Mul, roundings, unit)
            }
        };
        let value = self.code.get(value);
        let size = self.code.get(size);
        let margin = self.code.pair(PairOp::Mul, size, error);
        let tiny = self.code.floats([-TINY, TINY]);
        let margin = self.code.pair(PairOp::Add, margin, tiny);
        let mut bounds = self.code.pair(PairOp::Add, value, margin);
        if sums.may_loop.get() {
            let (has_exit, divisor) = (self.code.get(has_exit), self.code.get(divisor));
            self.code.guard(has_exit)?;
            bounds = self.code.pair(PairOp::Div, bounds, divisor);
        }
        let best = self.code.get(filling.best_bounds);
        let best = self.code.pair(
            if self.maximizes(filling) { PairOp::Max } else { PairOp::Min },
            best,
            bounds,
        );
        self.code.set(filling.best_bounds, best);
        self.note_move(filling);
        Ok(())
    }

    fn add_result(&mut self, filling: &Filling) -> Flow {
        let sums = self.sums.clone().ok_or(Stop::Dead)?;
        let [gain, again, _] = self.complete_move(None)?;
        let [weight, total] = [WEIGHT, TOTAL].map(|slot| self.int_slot(self.frame.effects + slot));
        let [one, weight, total] =
            [self.code.int(1), weight?, total?].map(|it| self.code.float(it));
        let unit = self.code.pair(PairOp::Div, one, total);
        let chance = self.code.pair(PairOp::Mul, weight, unit);
        let gain = self.code.confine(gain, EXACT)?;
        let keeps_side = if self.program.kind == Kind::Cost { self.code.int(1) } else { again };
        let results = self.code.get(sums.results);
        let results = self.code.wrapping_int(crate::compile::machine::Arith::Add, results, 1);
        self.code.set(sums.results, results);

        let add = |t: &mut Self, child: Reg, is_loop: bool| {
            let add_term = |t: &mut Self, child: Reg| {
                let (gain, size) = (t.code.float(gain), t.code.pair(PairOp::Abs, child, child));
                let gain_size = t.code.pair(PairOp::Abs, gain, gain);
                for (sum, a, b) in [(sums.value, child, gain), (sums.size, size, gain_size)] {
                    let term = t.code.pair(PairOp::Add, a, b);
                    let term = t.code.pair(PairOp::Mul, term, chance);
                    t.add_to(sum, term);
                }
                Ok(())
            };
            let passed = |t: &mut Self| {
                if is_loop {
                    (0..2).for_each(|_| t.add_to(sums.divisor, chance));
                }
                let whole = t.code.floats([f64::from(t.program.kind == Kind::Outcome); 2]);
                let swapped = t.code.pair(PairOp::Swap, child, child);
                let rest = t.code.pair(PairOp::Sub, whole, swapped);
                add_term(t, rest)
            };
            t.branch(keeps_side, |t| add_term(t, child), passed)
        };
        let now = self.slots[self.frame.fields..=self.player_slot()].to_vec();
        let same = now.iter().zip(&sums.origin).map(|(new, old)| self.equal(new, old));
        let same = same.collect::<Flow<Vec<_>>>()?;
        let is_loop = self.code.all_of(&same);
        let looped = |t: &mut Self| {
            sums.may_loop.set(true);
            let nothing = t.code.floats([0.0; 2]);
            add(t, nothing, true)
        };
        self.branch(is_loop, looped, |t| {
            let (child, yes) = (t.child_bounds(filling)?, t.code.int(1));
            t.code.set(sums.has_exit, yes);
            t.add_to(sums.divisor, chance);
            add(t, child, false)
        })
    }

    /// As `child_code`.
    fn child_bounds(&mut self, filling: &Filling) -> Flow<Reg> {
        let (index, _) = self.child_index(filling)?;
        let (address, offset) = self.cell_at(&filling.plan, filling.cells, index.clone());
        let bounds = self.code.pin(Op::Load(address, offset), PAIR);
        let is_filled = self.code.pure(Op::Pair(PairOp::IsFilled, bounds, bounds), Interval::BOOL);
        let is_empty = self.without_proofs(|t| t.code.not(is_filled));
        self.when(is_empty, |t| {
            let index = t.code.evaluate(&index);
            t.code.store(filling.run, offset_of!(Run, missing), index);
            Err(Stop::Dead)
        })?;
        Ok(bounds)
    }
}
