//! The sorted lists that hold sets and the keys of dicts, and the masks that hold small integers.

use super::Translator;
use super::symbol::{HeapList, Sym};
use crate::compile::machine::{Arith, Flow, Reg};
use crate::compile::runtime::{Call, helpers};
use crate::compile::shape::{Interval, Shape, bit_length};
use crate::lang::MOST_IN_MASK;
use crate::lang::ir::{BinaryOp, Builtin, Reduce, Span};

/// A list that is known to have no more items is scanned, which needs no call.
const MOST_SCANNED: usize = 16;

impl Translator<'_, '_> {
    /// An operation on sets of integers, where they are known to be masks. `None` leaves it to the
    /// run time.
    pub(super) fn on_masks(
        &mut self,
        builtin: Builtin,
        args: &[Sym],
        span: Span,
    ) -> Flow<Option<Sym>> {
        let mask = match (builtin, args) {
            (Builtin::IntSet, [items]) => {
                let small = Interval::new(0, MOST_IN_MASK.into());
                let range = self.shape(items)?.ints().unwrap_or(Interval::exactly(0));
                if !range.within(small) {
                    return Ok(None);
                }
                self.mask_of(items, range, span)?
            }
            (Builtin::Members, [set]) if let Some(mask) = self.mask(set)? => {
                let bits = bit_length(self.code.range(mask).high).into();
                let address = self.list_helper(Call::of1(helpers::bits, [mask]))?;
                let item = Shape::Int(Interval::new(0, i128::max(bits - 1, 0)));
                return Ok(Some(Sym::Heap(HeapList {
                    address,
                    len: Interval::new(0, bits),
                    item,
                    frozen: false,
                })));
            }
            (Builtin::Combine(op), [a, b])
                if let Some((a, b)) = self.mask(a)?.zip(self.mask(b)?) =>
            {
                let both = self.code.bitwise(Arith::And, a, b);
                match op {
                    BinaryOp::And => both,
                    BinaryOp::Or => self.code.bitwise(Arith::Or, a, b),
                    BinaryOp::Xor => self.code.bitwise(Arith::Xor, a, b),
                    _ => self.code.bitwise(Arith::Xor, a, both),
                }
            }
            _ => return Ok(None),
        };
        Ok(Some(Sym::list(vec![Sym::Int(mask)])))
    }

    fn mask(&mut self, set: &Sym) -> Flow<Option<Reg>> {
        let (zero, is_mask) = (self.code.int(0), self.short_len(set) == Some(1));
        let mask = is_mask.then(|| self.item(set, zero)?.int()).transpose()?;
        mask.map(|mask| self.code.confine(mask, Interval::NATURAL)).transpose()
    }

    fn mask_of(&mut self, items: &Sym, range: Interval, span: Span) -> Flow<Reg> {
        let (mut items, zero) = (items.clone(), self.code.int(0));
        if self.short_len(&items).is_none_or(|len| len > self.unroll_limit) {
            self.prepare_for_indexing(&mut items)?;
        }
        let mask = self.computed(Sym::Int(zero), |t, slot, _| {
            let len = t.len(&items)?;
            t.count_to(len, span, &mut |t, index| {
                let (one, item) = (t.code.int(1), t.item(&items, index)?.int()?);
                let bit = t.code.shift_left(one, item)?;
                t.slots[slot] = Sym::Int(t.code.bitwise(Arith::Or, t.int_slot(slot)?, bit));
                Ok(())
            })
        })?;
        self.code.assume(mask.int()?, Interval::new(0, (2 << range.high) - 1))
    }

    fn is_scanned(&self, sorted: &Sym) -> bool {
        match sorted {
            Sym::Heap(list) => list.len.high <= MOST_SCANNED as i128,
            _ => self.short_len(sorted).is_some_and(|len| len <= MOST_SCANNED),
        }
    }

    /// How many items are less than `wanted`.
    pub(super) fn rank(&mut self, sorted: &Sym, wanted: &Sym, span: Span) -> Flow<Reg> {
        if self.is_scanned(sorted) {
            let is_less = |t: &mut Self, item| t.less(&item, wanted).map(Sym::Int);
            return self.reduce_list(Reduce::Sum, sorted, None, span, &is_less)?.int();
        }
        let list = self.heap(sorted)?;
        let depth = self.shape(wanted)?.depth().max(list.item.depth());
        let args = [list.address, self.word(wanted)?, self.count(depth)];
        Ok(self.helper(Call::of3(helpers::rank, args), Interval::new(0, list.len.high)))
    }

    pub(super) fn has(&mut self, sorted: &Sym, wanted: &Sym) -> Flow<Reg> {
        if self.is_scanned(sorted) {
            return self.contains(sorted, wanted);
        }
        let (at, len) = (self.rank(sorted, wanted, Span::default())?, self.len(sorted)?);
        let is_inside = self.code.less(at, len);
        let is_it =
            |t: &mut Self| t.index(sorted, at).and_then(|it| t.equal(&it, wanted)).map(Sym::Int);
        self.either(is_inside, is_it, |t| Ok(Sym::Int(t.code.int(0))))?.int()
    }

    /// The index of `wanted`; bails if it is missing.
    pub(super) fn slot(&mut self, sorted: &Sym, wanted: &Sym) -> Flow<Reg> {
        if self.is_scanned(sorted) {
            return self.position(sorted, wanted);
        }
        let at = self.rank(sorted, wanted, Span::default())?;
        let item = self.index(sorted, at)?;
        let is_it = self.equal(&item, wanted)?;
        self.code.guard(is_it).map(|()| at)
    }
}
