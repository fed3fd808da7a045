//! The entries for a table of first winning moves, with the solver's loop inside them.

use std::mem::offset_of;

use super::symbol::Sym;
use super::{PROOFS, Translator};
use crate::compile::machine::{Arith, Flow, Op, Reg, Stop};
use crate::compile::runtime::Registers;
use crate::compile::shape::Interval;
use crate::lang::ir::{EndResult, Expr, ExprKind, MoveRule, Span, UnaryOp, Variable};

/// In the table: no move of this rule wins; the game is over, and won.
pub(crate) const NO_WIN: u32 = u32::MAX;
const ALREADY_WON: u32 = u32::MAX - 1;
const LONGEST_UNCOUNTED: i128 = 1 << 30;

pub(crate) struct ThresholdPlan {
    pub cap: usize,
    pub exhausting: Vec<Span>,
    /// The values that each field may have. The greatest cap allows every move.
    pub ranges: Vec<Interval>,
}

/// The labels that a move which is not legal leaves by.
#[derive(Clone, Copy)]
struct Refusals {
    skipped: usize,
    /// If no later argument can be legal either.
    exhausted: usize,
}

impl Translator<'_, '_> {
    /// Runs `each` on a run of positions: the fields at `input`, with one of them counting up.
    fn along(
        &mut self,
        input: Reg,
        field: Option<usize>,
        each: &mut dyn FnMut(&mut Self, Reg) -> Flow,
    ) -> Flow {
        self.code.proofs_left = PROOFS;
        self.frame.table =
            Some(self.code.load(self.context, offset_of!(Registers, weights), Interval::WORD));
        let len = self.code.load(
            self.context,
            offset_of!(Registers, children),
            Interval::new(0, u32::MAX.into()),
        );
        for index in 0..self.program.fields.len() {
            self.slots.push(Sym::Int(self.code.load(input, 8 * index, Interval::WORD)));
        }
        self.slots.extend([Sym::Int(self.code.int(0)), Sym::Unset]);
        self.count_to(len, Span::default(), &mut |t, offset| {
            t.discarding_changes(|t, _| {
                if let Some(field) = field {
                    t.slots[field] = Sym::Int(t.code.add(t.int_slot(field)?, offset)?);
                }
                each(t, offset)
            })
        })
    }

    /// The number of the current position's cell, after a bail if it has none.
    fn cell(&mut self, plan: &ThresholdPlan) -> Flow<Reg> {
        let mut cell = self.code.int(0);
        for (field, &range) in plan.ranges.iter().enumerate() {
            let value = self.code.confine(self.int_slot(field)?, range)?;
            self.slots[field] = Sym::Int(value);
            if field != plan.cap {
                let earlier = self.code.mul_int(cell, range.high + 1)?;
                cell = self.code.add(earlier, value)?;
            }
        }
        Ok(cell)
    }

    /// The address of a cell's entry for the first rule, as a base and an offset. The others follow it.
    fn cell_address(&mut self, cell: Reg) -> Flow<(Reg, i32)> {
        let index = self.code.linear(&[(cell, self.program.moves.len() as i128)]);
        Ok(self.code.address(self.frame.table.ok_or(Stop::Dead)?, index, 4))
    }

    fn store_entry(&mut self, (address, offset): (Reg, i32), rule: usize, value: Reg) {
        self.code.pin(
            Op::Store { address, offset: offset + 4 * rule as i32, value, bytes: 4 },
            Interval::WORD,
        );
    }

    pub(super) fn fill_thresholds(&mut self, plan: &ThresholdPlan, input: Reg) -> Flow {
        let program = self.program;
        let last_pile = (0..plan.ranges.len()).rfind(|&field| field != plan.cap);
        self.along(input, last_pile, &mut |t, _| {
            t.slots[plan.cap] = Sym::Int(t.code.int(plan.ranges[plan.cap].high));
            let (cell, none) = (t.cell(plan)?, t.code.int(NO_WIN));
            let address = t.cell_address(cell)?;
            (0..program.moves.len()).for_each(|rule| t.store_entry(address, rule, none));
            t.labelled(|t, finished| {
                for end in &program.ends {
                    let holds = t.thunk(&end.condition)?;
                    let holds = t.truth(&holds)?;
                    t.when(holds, |t| {
                        let entry = t.code.int(if matches!(end.result, EndResult::Win) {
                            ALREADY_WON
                        } else {
                            NO_WIN
                        });
                        t.store_entry(address, 0, entry);
                        t.leave(finished)
                    })?;
                }
                program.moves.iter().enumerate().try_for_each(|(number, rule)| {
                    t.first_win(plan, rule, cell, &mut |t, index| {
                        t.store_entry(address, number, index)
                    })
                })
            })
        })
    }

    /// Tries a rule's moves in order, until one leads to a loss.
    fn first_win(
        &mut self,
        plan: &ThresholdPlan,
        rule: &MoveRule,
        cell: Reg,
        found: &mut dyn FnMut(&mut Self, Reg),
    ) -> Flow {
        self.discarding_changes(|t, exhausted| {
            t.with_locals(rule.body.locals, |t| {
                let (range, len) = t.rising_range(rule)?;
                // This is the hottest loop, so its steps are counted afterwards if they are not too many.
                let is_short =
                    t.code.range(len).high <= LONGEST_UNCOUNTED && plan.exhausting.is_empty();
                let round = &mut |t: &mut Self, index| {
                    t.discarding_changes(|t, skipped| {
                        t.play_argument(
                            plan,
                            rule,
                            &range,
                            index,
                            Refusals { skipped, exhausted },
                        )?;
                        let child = t.cell(plan)?;
                        let is_filled = t.code.less(child, cell);
                        t.code.guard(is_filled)?;
                        t.leave_if_won(plan, child, skipped)?;
                        let index =
                            t.code.confine(index, Interval::new(0, i128::from(ALREADY_WON) - 1))?;
                        found(t, index);
                        if is_short {
                            t.charge(index);
                        }
                        t.leave(exhausted)
                    })
                };
                if !is_short {
                    return t.count_to(len, rule.span, round);
                }
                t.count_unrolled(len, round)?;
                t.charge(len);
                Ok(())
            })
        })
    }

    fn rising_range(&mut self, rule: &MoveRule) -> Flow<(Sym, Reg)> {
        match self.value(&rule.args[0].1)? {
            range @ Sym::Range { step: 1.., len, .. } => Ok((range, len)),
            _ => Err(Stop::Dead),
        }
    }

    fn play_argument(
        &mut self,
        plan: &ThresholdPlan,
        rule: &MoveRule,
        range: &Sym,
        index: Reg,
        refusals: Refusals,
    ) -> Flow {
        let argument = self.item(range, index)?;
        self.write(Variable::Local(0), &[], argument)?;
        rule.guard.iter().try_for_each(|guard| self.refuse_unless(plan, guard, true, refusals))?;
        (self.frame.on_skip, self.frame.effects) = (refusals.skipped, self.slots.len());
        self.slots.extend([Sym::Unset, Sym::Unset, Sym::Unset]);
        self.labelled(|t, returned| {
            t.frame.on_return = returned;
            rule.body.stmts.iter().try_for_each(|stmt| match stmt.skip_test() {
                // After a `return`, a later argument might not come this far.
                Some(test) if t.labels[returned].paths.is_empty() => {
                    t.refuse_unless(plan, test, false, refusals)
                }
                _ => t.run(std::slice::from_ref(stmt)),
            })
        })
    }

    fn refuse_unless(
        &mut self,
        plan: &ThresholdPlan,
        test: &Expr,
        wanted: bool,
        refusals: Refusals,
    ) -> Flow {
        match (&test.kind, wanted) {
            (ExprKind::And(parts), true) | (ExprKind::Or(parts), false) => {
                parts.iter().try_for_each(|part| self.refuse_unless(plan, part, wanted, refusals))
            }
            (ExprKind::Unary(UnaryOp::Not, opposite), _) => {
                self.refuse_unless(plan, opposite, !wanted, refusals)
            }
            _ => {
                let holds = self.condition(test)?;
                let label = if plan.exhausting.contains(&test.span) {
                    refusals.exhausted
                } else {
                    refusals.skipped
                };
                if wanted { self.leave_unless(holds, label) } else { self.leave_if(holds, label) }
            }
        }
    }

    /// Leaves if the current position, whose cell this is, allows some rule's first winning move.
    fn leave_if_won(&mut self, plan: &ThresholdPlan, cell: Reg, won: usize) -> Flow {
        let (program, (address, offset)) = (self.program, self.cell_address(cell)?);
        program.moves.iter().enumerate().try_for_each(|(number, rule)| {
            let word = self.code.pin(
                Op::LoadNarrow(address, offset + 4 * number as i32, 4),
                Interval::new(0, NO_WIN.into()),
            );
            let special = self.code.int(ALREADY_WON);
            if number == 0 && program.ends.iter().any(|end| matches!(end.result, EndResult::Win)) {
                let is_over = self.code.equal(word, special);
                self.leave_if(is_over, won)?;
            }
            self.discarding_changes(|t, refused| {
                t.with_locals(rule.body.locals, |t| {
                    // Nothing of a finished game's moves may be evaluated: it might fail.
                    if !program.ends.is_empty() {
                        let is_move = t.code.less(word, special);
                        t.leave_unless(is_move, refused)?;
                    }
                    let (range, len) = t.rising_range(rule)?;
                    let len = t.code.min(len, special);
                    let is_allowed = t.code.less(word, len);
                    t.leave_unless(is_allowed, refused)?;
                    if rule.guard.is_some()
                        || rule.body.stmts.iter().any(|stmt| !stmt.is_assignment())
                    {
                        let index =
                            t.code.assume(word, Interval::new(0, t.code.range(len).high - 1))?;
                        t.play_argument(
                            plan,
                            rule,
                            &range,
                            index,
                            Refusals { skipped: refused, exhausted: refused },
                        )?;
                    }
                    t.leave(won)
                })
            })
        })
    }

    /// Writes the offset of each lost start in a run, and gives their number. Fields that are not
    /// given take their start values. With no field to count up, the input is any one position.
    pub(super) fn list_losses(
        &mut self,
        plan: &ThresholdPlan,
        is_given: &[bool],
        field: Option<usize>,
        input: Reg,
    ) -> Flow<Reg> {
        let (program, out) = (
            self.program,
            self.code.load(self.context, offset_of!(Registers, keys), Interval::WORD),
        );
        let (count, zero) = (self.code.var(Interval::LENGTH), self.code.int(0));
        self.code.set(count, zero);
        self.along(input, field, &mut |t, offset| {
            for (index, field) in
                program.fields.iter().enumerate().filter(|&(index, _)| !is_given[index])
            {
                t.slots[index] = t.thunk(&field.start)?;
            }
            for require in program
                .requires
                .iter()
                .filter(|require| field.is_some() && require.fields_read.is_some())
            {
                let holds = t.thunk(&require.condition)?;
                let holds = t.truth(&holds)?;
                t.code.guard(holds)?;
            }
            let cell = t.cell(plan)?;
            t.discarding_changes(|t, won| {
                t.leave_if_won(plan, cell, won)?;
                let losses = t.code.get(count);
                let bytes = t.code.wrapping_int(Arith::Shl, losses, 2);
                let address = t.code.wrapping(Arith::Add, out, bytes);
                t.store_entry((address, 0), 0, offset);
                let more = t.code.wrapping_int(Arith::Add, losses, 1);
                t.code.set(count, more);
                Ok(())
            })
        })?;
        Ok(self.code.get(count))
    }
}
