//! `part`. A move's parts are written one after another, as `Children::sums` reads them.

use super::symbol::Sym;
use super::{Status, Translator};
use crate::compile::layout::Layout;
use crate::compile::machine::{Arith, Flow, Reg, Stop, Var};
use crate::compile::shape::Interval;
use crate::lang::ir::Expr;

/// Where the parts of the current move go. The move's weight counts them, and they are added to
/// `count` only when it completes, so `skip` drops them.
#[derive(Clone, Copy)]
pub(super) struct Outlet {
    pub count: Var,
    pub room: Reg,
    pub keys: Reg,
    pub weights: Reg,
}

impl Translator<'_, '_> {
    pub(super) fn emit_part(&mut self, replaced: &[(usize, Expr)]) -> Flow {
        if let Some(filling) = self.filling.clone() {
            return self.add_part(&filling, replaced);
        }
        let (outlet, layout) = self.frame.outlet.zip(self.unit.expanded).ok_or(Stop::Dead)?;
        let values = self.operands(replaced.iter().map(|(_, value)| value))?;
        let (count, emitted) = (self.code.get(outlet.count), self.int_slot(self.frame.effects)?);
        let index = self.code.wrapping(Arith::Add, count, emitted);
        let is_full = self.code.equal(index, outlet.room);
        self.when(is_full, |t| {
            let full = t.code.int(Status::Full as i64);
            t.finish(full)
        })?;
        let before = self.slots.clone();
        for ((field, _), value) in replaced.iter().zip(values) {
            self.slots[self.frame.fields + field] = value;
        }
        self.sort_fields()?;
        if self.program.has_player {
            let (slot, one) = (self.player_slot(), self.code.int(1));
            self.slots[slot] = Sym::Int(self.code.bitwise(Arith::Xor, self.int_slot(slot)?, one));
        }
        let key = self.entry_at(outlet.keys, index, 8 * layout.words);
        self.write_key(layout, key)?;
        self.slots = before;
        let (weight, zero) = (self.entry_at(outlet.weights, index, 8), self.code.int(0));
        self.code.store(weight, 0, zero);
        let emitted = self.code.add_int(emitted, 1)?;
        self.slots[self.frame.effects] = Sym::Int(self.code.confine(emitted, Interval::LENGTH)?);
        Ok(())
    }

    /// Completes a move in a game with parts, and leaves by `full` if there is no more room.
    pub(super) fn close_sum(&mut self, layout: &Layout, has_part: bool, full: usize) -> Flow {
        if !has_part {
            self.emit_part(&[])?;
        }
        let outlet = self.frame.outlet.ok_or(Stop::Dead)?;
        let (count, emitted) = (self.code.get(outlet.count), self.int_slot(self.frame.effects)?);
        let weight = self.entry_at(outlet.weights, count, 8);
        self.code.store(weight, 0, emitted);
        let is_empty = self.code.not(emitted);
        self.when(is_empty, |t| {
            let (own, key) = (t.code.arg(1), t.entry_at(outlet.keys, count, 8 * layout.words));
            for at in 0..layout.words {
                let word = t.code.load(own, 8 * at, Interval::WORD);
                t.code.store(key, 8 * at, word);
            }
            Ok(())
        })?;
        let written = self.code.wrapping(Arith::Add, emitted, is_empty);
        let count = self.code.wrapping(Arith::Add, count, written);
        self.code.set(outlet.count, count);
        let is_full = self.code.equal(count, outlet.room);
        self.leave_if(is_full, full)
    }

    /// The address of an item in a column.
    pub(super) fn entry_at(&mut self, column: Reg, index: Reg, bytes: usize) -> Reg {
        let offset = self.code.wrapping_int(Arith::Mul, index, bytes as u64);
        self.code.wrapping(Arith::Add, column, offset)
    }
}
