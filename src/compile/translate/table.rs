//! The entry that fills a run of a dense table: the loop over cells, the moves and their fold.
//!
//! It bails at the first cell that it cannot value, and the caller carries on after that one.

use std::mem::offset_of;
use std::rc::Rc;

use super::symbol::Sym;
use super::{PROOFS, Translator};
use crate::compile::machine::{Arith, Flow, Op, PAIR, Reg, Stop, Var};
use crate::compile::runtime::Call;
use crate::compile::shape::Interval;
use crate::compile::table::{Run, TablePlan, rays};
use crate::game::{Goal, Worth};
use crate::lang::ir::{EndRule, Expr};

/// Larger gains and costs are left to other methods, so that no total overflows.
const WEIGHTS: Interval = Interval::new(-(1 << 60), 1 << 60);
/// An infinite cost, while moves are compared.
const INFINITE: i128 = 1 << 62;
/// Worse than any move.
const NO_MOVE: i128 = -INFINITE - 1;

#[derive(Clone, Copy)]
struct Addresses {
    run: Reg,
    seen: Reg,
    cells: Reg,
}

/// The cell being valued.
pub(super) struct Filling {
    pub plan: TablePlan,
    pub run: Reg,
    pub cells: Reg,
    pub index: Reg,
    pub digits: Vec<Reg>,
    pub stage: Option<Reg>,
    /// In a cost game, whether the player to move wants it high.
    pub maximizes: Reg,
    /// The best so far, of which more is better.
    pub best: Var,
    /// The same in a game of chance, where `best` only tells whether there is a move.
    pub best_bounds: Var,
    /// For Grundy values, a word for each, which is set to `index` if a move leads to it.
    seen: Reg,
    /// The label that a winning move leaves the others by.
    won: usize,
}

impl Translator<'_, '_> {
    pub(super) fn fill_run(&mut self, plan: &TablePlan, run: Reg) -> Flow {
        self.code.proofs_left = PROOFS;
        let (grid, line) = (&plan.grid, i128::from(plan.grid.line_len()));
        let mut digits = Vec::new();
        let mut line_start = self.code.int(0);
        for (at, axis) in grid.axes[..grid.outer].iter().enumerate() {
            let range = Interval::new(0, i128::from(axis.len) - 1);
            digits.push(self.code.load(run, offset_of!(Run, digits) + 8 * at, range));
            let cells = self.code.mul_int(digits[at], axis.stride.into())?;
            line_start = self.code.add(line_start, cells)?;
        }
        let [first, end] = [offset_of!(Run, at), offset_of!(Run, end)]
            .map(|offset| self.code.load(run, offset, Interval::new(0, line)));
        // Cranelift would load a constant address anew at each use.
        let [seen, cells] = [offset_of!(Run, seen), offset_of!(Run, cells)]
            .map(|offset| self.code.load(run, offset, Interval::WORD));
        let addresses = Addresses { run, seen, cells };
        let next = self.code.var(Interval::new(0, line));
        self.code.set(next, first);
        self.labelled(|t, finished| {
            t.repeat(None, &mut |t| {
                let at = t.code.get(next);
                t.code.store(run, offset_of!(Run, at), at);
                let goes_on = t.code.less(at, end);
                t.leave_unless(goes_on, finished)?;
                let at = t.code.assume(at, Interval::new(0, line - 1))?;
                let (mut digits, mut rest) = (digits.clone(), at);
                for axis in &grid.axes[grid.outer..] {
                    let stride = t.code.int(axis.stride);
                    let (digit, less) = t.code.divide(rest, stride)?;
                    digits.push(t.code.assume(digit, Interval::new(0, i128::from(axis.len) - 1))?);
                    rest = less;
                }
                let index = t.code.add(line_start, at)?;
                t.discarding_changes(|t, _| {
                    t.enter_cell(plan, &digits)?;
                    // A copy for each player makes `player` a constant.
                    let (slot, digits) = (t.player_slot(), &digits);
                    let as_player = |player: i128| {
                        move |t: &mut Self| {
                            t.slots[slot] = Sym::Int(t.code.int(player));
                            t.fill_cell(plan, addresses, index, digits.clone())
                        }
                    };
                    let is_second = t.code.truth(t.int_slot(slot)?);
                    t.branch(is_second, as_player(1), as_player(0))
                })?;
                let following = t.code.add_int(at, 1)?;
                t.code.set(next, following);
                Ok(())
            })
        })
    }

    fn fill_cell(
        &mut self,
        plan: &TablePlan,
        addresses: Addresses,
        index: Reg,
        digits: Vec<Reg>,
    ) -> Flow {
        let Addresses { run, seen, cells } = addresses;
        let best_bounds = self.code.var(PAIR);
        if plan.traits.has_chance {
            let (plan, maximizes) = (plan.clone(), self.int_slot(self.player_slot())?);
            let best = self.code.var(Interval::new(-1, 0));
            let filling = Filling {
                plan,
                run,
                cells,
                index,
                digits,
                stage: None,
                maximizes,
                best,
                best_bounds,
                seen,
                won: 0,
            };
            return self.fill_expectation(filling);
        }
        let (early, late) = self.program.ends_around_moves();
        let value = self.computed(Sym::Unset, |t, slot, valued| {
            early.iter().try_for_each(|end| t.end_in_table(plan, end, slot, valued))?;
            let best = t.code.var(Interval::new(NO_MOVE, INFINITE));
            let none = t.code.int(NO_MOVE);
            t.code.set(best, none);

            let (stage, maximizes) = (t.for_every_move(Self::stage)?, t.int_slot(t.player_slot())?);
            t.discarding_changes(|t, won| {
                let (plan, digits) = (plan.clone(), digits.clone());
                let filling = Filling {
                    plan,
                    run,
                    cells,
                    index,
                    digits,
                    stage,
                    maximizes,
                    best,
                    best_bounds,
                    seen,
                    won,
                };
                let filling = t.filling.insert(Rc::new(filling)).clone();
                t.program.moves.iter().try_for_each(|rule| {
                    t.play_rule(rule, &|t| t.fold_move(&filling, rule.has_part))
                })
            })?;
            let (best, stuck) = (t.code.get(best), t.player_slot() + 1);
            let is_stuck = t.code.equal(best, none);
            t.slots[stuck] = Sym::Int(is_stuck);
            late.iter().try_for_each(|end| t.end_in_table(plan, end, slot, valued))?;
            let value = match plan.coding.goal {
                Goal::Grundy => Sym::Int(t.mex(plan, run, seen, index)?),
                _ => t.either(
                    is_stuck,
                    |t| t.stuck_value(plan).map(Sym::Int),
                    |t| t.best_value(plan, run, best, maximizes).map(Sym::Int),
                )?,
            };
            t.slots[slot] = value;
            Ok(())
        })?;
        let value = self.fitted(run, value.int()?, plan.coding.values())?;
        let (code, bytes) = (self.code.add_int(value, plan.coding.bias())?, plan.coding.bytes);
        let copy = plan.has_mirror.then(|| self.mirrored(plan, &digits));
        for place in [self.code.linear(&[(index, 1)])].into_iter().chain(copy) {
            let (address, offset) = self.cell_at(plan, cells, place);
            self.code.pin(Op::Store { address, offset, value: code, bytes }, Interval::WORD);
        }
        Ok(())
    }

    /// For work on values, of which the facts know nothing.
    pub(super) fn without_proofs<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let proofs = std::mem::take(&mut self.code.proofs_left);
        let result = work(self);
        self.code.proofs_left = proofs;
        result
    }

    /// The move's weight holds the XOR of its parts' codes.
    pub(super) fn add_part(&mut self, filling: &Filling, replaced: &[(usize, Expr)]) -> Flow {
        let values = self.operands(replaced.iter().map(|(_, value)| value))?;
        let (before, effects) = (self.slots.clone(), self.frame.effects);
        for ((field, _), value) in replaced.iter().zip(values) {
            self.slots[self.frame.fields + field] = value;
        }
        self.sort_fields()?;
        let value = self.child_code(filling)?;
        self.slots = before;
        self.slots[effects] =
            Sym::Int(self.code.bitwise(Arith::Xor, self.int_slot(effects)?, value));
        Ok(())
    }

    fn fold_move(&mut self, filling: &Filling, has_part: bool) -> Flow {
        let [weight, again, _] = self.complete_move(filling.stage)?;
        let child = if has_part { weight } else { self.child_code(filling)? };
        if filling.plan.coding.goal != Goal::Grundy {
            let child = self.code.add_int(child, -filling.plan.coding.bias())?;
            return self.without_proofs(|t| t.fold_value(filling, child, weight, again));
        }
        // A game with extra turns has no Grundy values.
        let passes = self.code.not(again);
        self.code.guard(passes)?;
        let child = self.code.confine(child, filling.plan.coding.codes())?;
        let address = self.entry_at(filling.seen, child, 8);
        self.code.store(address, 0, filling.index);
        self.note_move(filling);
        Ok(())
    }

    /// For Grundy values, `best` only tells whether there is a move.
    pub(super) fn note_move(&mut self, filling: &Filling) {
        let some = self.code.int(0);
        self.code.set(filling.best, some);
    }

    pub(super) fn fold_value(
        &mut self,
        filling: &Filling,
        child: Reg,
        weight: Reg,
        again: Reg,
    ) -> Flow {
        let (coding, weight) = (filling.plan.coding, self.code.confine(weight, WEIGHTS)?);
        let worth = if coding.goal == Goal::Cost {
            let mut total = self.code.add(child, weight)?;
            if self.program.puzzle {
                let (top, infinite) =
                    (self.code.int(coding.values().high), self.code.int(INFINITE));
                let is_infinite = self.code.equal(child, top);
                total = self.code.select(is_infinite, infinite, total);
            }
            let saving = self.code.negate(total)?;
            self.code.select(filling.maximizes, total, saving)
        } else {
            let (kept, passed) = (self.code.add(weight, child)?, self.code.sub(weight, child)?);
            self.code.select(again, kept, passed)
        };
        let best = self.code.get(filling.best);
        let best = self.code.max(best, worth);
        if coding.goal == Goal::Outcome {
            let win = self.code.int(1);
            let wins = self.code.equal(worth, win);
            self.when(wins, |t| {
                t.code.set(filling.best, win);
                t.leave(filling.won)
            })?;
        }
        self.code.set(filling.best, best);
        Ok(())
    }

    /// The value of a position whose best move is worth `best`.
    fn best_value(&mut self, plan: &TablePlan, run: Reg, best: Reg, maximizes: Reg) -> Flow<Reg> {
        let (values, zero) = (plan.coding.values(), self.code.int(0));
        match plan.coding.goal {
            Goal::Outcome => self.code.assume(best, values),
            Goal::Distance => {
                let (size, last) = (self.code.abs(best)?, self.code.int(1));
                let is_too_far = self.code.equal(size, last);
                self.overflow_if(run, is_too_far)?;
                let (is_won, is_lost) = (self.code.less(zero, best), self.code.less(best, zero));
                let sign = self.code.sub(is_won, is_lost)?;
                self.code.sub(best, sign)
            }
            Goal::Cost => {
                let (saving, infinite) = (self.code.negate(best)?, self.code.int(INFINITE));
                let cost = self.code.select(maximizes, best, saving);
                let is_infinite = self.code.equal(cost, infinite);
                let finite = self.code.select(is_infinite, zero, cost);
                let finite =
                    self.fitted(run, finite, Interval::new(values.low, values.high - 1))?;
                let top = self.code.int(values.high);
                Ok(self.code.select(is_infinite, top, finite))
            }
            Goal::Score | Goal::Grundy => Ok(best),
        }
    }

    fn mex(&mut self, plan: &TablePlan, run: Reg, seen: Reg, stamp: Reg) -> Flow<Reg> {
        let values = Interval::new(0, plan.coding.values().high + 1);
        if plan.rays.get() > 0 {
            return Ok(self.helper(Call::of2(rays::mex, [run, stamp]), values));
        }
        let (least, zero) = (self.code.var(values), self.code.int(0));
        self.code.set(least, zero);
        self.labelled(|t, found| {
            t.repeat(None, &mut |t| {
                let value = t.code.get(least);
                let address = t.entry_at(seen, value, 8);
                // An even number of parts cancels the bias of their codes.
                let marks = [0, 8 * plan.coding.bias() as usize].map(|offset| {
                    let mark = t.code.load(address, offset, Interval::WORD);
                    t.code.equal(mark, stamp)
                });
                let (is_seen, top) = (t.code.any_of(&marks), t.code.int(values.high));
                t.leave_unless(is_seen, found)?;
                let has_more = t.code.less(value, top);
                t.leave_unless(has_more, found)?;
                let next = t.code.wrapping_int(Arith::Add, value, 1);
                t.code.set(least, next);
                Ok(())
            })
        })?;
        Ok(self.code.get(least))
    }

    /// If the rule holds, leaves by `valued` with the value in `slot`.
    fn end_in_table(
        &mut self,
        plan: &TablePlan,
        end: &EndRule,
        slot: usize,
        valued: usize,
    ) -> Flow {
        let before = self.slots.clone();
        let holds = self.thunk(&end.condition)?;
        let holds = self.truth(&holds)?;
        self.when(holds, |t| {
            let ruled = t.end_value(&end.result)?;
            let value = t.value_at_end(plan, ruled)?;
            t.slots.clone_from(&before);
            t.slots[slot] = Sym::Int(value);
            t.leave(valued)
        })?;
        self.slots = before;
        Ok(())
    }

    fn stuck_value(&mut self, plan: &TablePlan) -> Flow<Reg> {
        match plan.traits.stuck_value() {
            Worth::INFINITE => Ok(self.code.int(plan.coding.values().high)),
            value => {
                let value = self.code.int(value);
                self.value_at_end(plan, value)
            }
        }
    }

    /// As `Variant::end_value` and then `Goal::at_end`.
    fn value_at_end(&mut self, plan: &TablePlan, ruled: Reg) -> Flow<Reg> {
        let (goal, top, loss) = (plan.coding.goal, plan.coding.values().high, self.code.int(-1));
        let mut value = if plan.traits.misere { self.code.negate(ruled)? } else { ruled };
        if plan.traits.puzzle && matches!(goal, Goal::Outcome | Goal::Distance) {
            let is_decided = self.code.truth(value);
            value = self.code.select(is_decided, value, loss);
        }
        match goal {
            Goal::Distance => self.code.mul_int(value, top),
            Goal::Grundy => {
                self.code.confine(value, Interval::exactly(-1)).map(|_| self.code.int(0))
            }
            // The top value stands for an infinite cost, so that one must be taken for too large.
            Goal::Cost => {
                let (top, value) = (self.code.int(top), self.code.confine(value, WEIGHTS)?);
                let is_top = self.code.equal(value, top);
                self.code.add(value, is_top)
            }
            Goal::Outcome | Goal::Score => Ok(value),
        }
    }

    /// The value, after asking for wider cells and bailing if it is not in range.
    fn fitted(&mut self, run: Reg, value: Reg, range: Interval) -> Flow<Reg> {
        for (bound, is_low) in [(range.low, true), (range.high, false)] {
            let bound = self.code.int(bound);
            let (a, b) = if is_low { (value, bound) } else { (bound, value) };
            let is_beyond = self.without_proofs(|t| t.code.less(a, b));
            self.overflow_if(run, is_beyond)?;
        }
        self.code.assume(value, range)
    }

    fn overflow_if(&mut self, run: Reg, condition: Reg) -> Flow {
        self.when(condition, |t| {
            let one = t.code.int(1);
            t.code.store(run, offset_of!(Run, has_overflowed), one);
            Err(Stop::Dead)
        })
    }
}
