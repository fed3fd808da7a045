//! The loops over a rule's arguments, and the move that each choice of them makes.

use std::mem::offset_of;

use super::Translator;
use super::symbol::Sym;
use crate::compile::machine::{Arith, Flow, Reg};
use crate::compile::runtime::Registers;
use crate::lang::ir::{MoveRule, Variable};

const LONGEST_UNCOUNTED: i128 = 1 << 26;

/// What is done with each legal move, once its body has run.
pub(super) type Then<'t, T> = &'t dyn Fn(&mut T) -> Flow;

impl Translator<'_, '_> {
    pub(super) fn play_rule(&mut self, rule: &MoveRule, then: Then<Self>) -> Flow {
        self.discarding_changes(|t, _| {
            t.with_locals(rule.body.locals, |t| t.choose_args(rule, then, &[]))
        })
    }

    /// Works out something that many moves follow. If that puts a list in the arena, each of
    /// those moves must copy it before changing it.
    pub(super) fn for_every_move<T>(&mut self, work: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        let before = self.slots.clone();
        let result = work(self)?;
        for (old, new) in before.iter().zip(self.slots.clone()) {
            // What was unset is a temporary, which no move reads and which may be unset still.
            if *old != new && *old != Sym::Unset {
                self.share(&new);
            }
        }
        Ok(result)
    }

    /// Plays the rule with every choice of the arguments that are left. `exits` has the label that
    /// leaves the loop over each argument already chosen.
    fn choose_args(&mut self, rule: &MoveRule, then: Then<Self>, exits: &[usize]) -> Flow {
        let chosen = exits.len();
        let Some((_, range)) = rule.args.get(chosen) else {
            return self.play(rule, then, exits);
        };
        let mut choices = self.for_every_move(|t| t.owned(range))?;
        if self.short_len(&choices).is_none_or(|len| len > self.unroll_limit) {
            self.prepare_for_indexing(&mut choices)?;
        }
        let len = self.len(&choices)?;
        self.discarding_changes(|t, exit| {
            let exits = [exits, &[exit]].concat();
            if exits.len() == rule.args.len() && rule.hoisted() > 0 {
                // A guard is not tested where a range is empty.
                let zero = t.code.int(0);
                let is_empty = t.code.equal(len, zero);
                t.leave_if(is_empty, exit)?;
                for (condition, needed) in rule.conditions().take(rule.hoisted()) {
                    let holds = t.for_every_move(|t| t.condition(condition))?;
                    t.leave_unless(holds, exits[needed])?;
                }
            }
            let round = &mut |t: &mut Self, index| {
                t.discarding_changes(|t, _| {
                    let arg = t.item(&choices, index)?;
                    t.share(&arg);
                    t.write(Variable::Local(chosen), &[], arg)?;
                    t.choose_args(rule, then, &exits)
                })
            };
            let Some(filling) = t.filling.clone().filter(|_| exits.len() == rule.args.len()) else {
                return t.count_to(len, range.span, round);
            };
            // A table's innermost loops are too hot to count, and its caller polls between runs.
            if t.fold_ray(&filling, rule, &choices)? {
                Ok(())
            } else if t.code.range(len).high > LONGEST_UNCOUNTED {
                t.count_to(len, range.span, round)
            } else if filling.plan.has_long_loops {
                t.count_unrolled(len, round)
            } else {
                t.count_to(len, None, round)
            }
        })
    }

    fn play(&mut self, rule: &MoveRule, then: Then<Self>, exits: &[usize]) -> Flow {
        let (block, at, burns) =
            (self.code.current, self.code.blocks[self.code.current].pinned.len(), self.fuel_burns);
        let played = self.discarding_changes(|t, skipped| {
            for (condition, needed) in rule.conditions().skip(rule.hoisted()) {
                let holds = t.condition(condition)?;
                t.leave_unless(holds, exits.get(needed).copied().unwrap_or(skipped))?;
            }
            if t.program.draw.is_some() {
                return t.each_result(rule, skipped, then);
            }
            t.run_body(rule, skipped).and_then(|()| then(t))
        });
        if self.fuel_burns > burns {
            // Each move has the whole step limit. Only now is it known that this one counts steps.
            let (resume, zero) =
                (std::mem::replace(&mut self.code.current, block), self.code.int(0));
            self.code.store(self.context, offset_of!(Registers, spent), zero);
            self.code.blocks[block].pinned[at..].rotate_right(1);
            self.code.current = resume;
        }
        played
    }

    /// Plays a move whose arguments are set and whose guard holds.
    pub(super) fn play_body(&mut self, rule: &MoveRule, then: Then<Self>) -> Flow {
        self.discarding_changes(|t, skipped| t.run_body(rule, skipped).and_then(|()| then(t)))
    }

    pub(super) fn run_body(&mut self, rule: &MoveRule, skipped: usize) -> Flow {
        (self.frame.on_skip, self.frame.effects) = (skipped, self.slots.len());
        let zero = Sym::Int(self.code.int(0));
        self.slots.extend([zero.clone(), Sym::Int(self.code.int(self.program.puzzle)), zero]);
        if self.program.draw.is_some() {
            self.slots.extend([1, 1, 0].map(|start| Sym::Int(self.code.int(start))));
        }
        self.labelled(|t, returned| {
            t.frame.on_return = returned;
            t.run(&rule.body.stmts)
        })
    }

    /// Makes the slots the position after the move, which must not lower the stage. Gives the move's
    /// weight, `again` and `prefer`.
    pub(super) fn complete_move(&mut self, stage: Option<Reg>) -> Flow<[Reg; 3]> {
        let (effects, player) = (self.frame.effects, self.player_slot());
        let [weight, again, prefer] = [0, 1, 2].map(|at| self.int_slot(effects + at));
        self.sort_fields()?;
        if self.program.has_player {
            let passes = self.code.not(again?);
            self.slots[player] =
                Sym::Int(self.code.bitwise(Arith::Xor, self.int_slot(player)?, passes));
        }
        if let Some((before, after)) = stage.zip(self.stage()?) {
            let keeps_order = self.code.at_most(before, after);
            self.code.guard(keeps_order)?;
        }
        Ok([weight?, again?, prefer?])
    }
}
