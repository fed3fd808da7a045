//! Reading and changing variables, and the lists inside them.

use std::mem::offset_of;
use std::rc::Rc;

use super::Translator;
use super::symbol::{HeapList, Packing, Sym};
use crate::compile::machine::{Arith, Flow, Function, Reg, Stop};
use crate::compile::runtime::Call;
use crate::compile::runtime::{Header, helpers};
use crate::compile::shape::{Interval, Shape};
use crate::lang::ir::{Expr, Mutation, Place, Target, Variable};

/// Whether an unknown index into these is a chain of choices, and needs no memory. For characters a
/// longer chain pays, since they are too wide to pack and are often lists of their own.
pub(super) fn are_choices(code: &Function, items: &[Sym]) -> bool {
    let is_code =
        |item: &Sym| item.int().is_ok_and(|it| code.range(it).within(Interval::new(0, 127)));
    let is_letter = |item: &Sym| match item {
        Sym::Items(codes) => codes.len() == 1 && is_code(&codes[0]),
        Sym::Const(codes) => codes.len() == 1 && codes.as_ints().is_some(),
        _ => is_code(item),
    };
    items.len() <= 8 || items.len() <= 32 && items.iter().all(is_letter)
}

type Change<'c, T> = &'c mut dyn FnMut(&mut T, Sym) -> Flow<Sym>;

impl Translator<'_, '_> {
    /// The value, still owned by the variable.
    pub(super) fn read(&mut self, variable: Variable, indices: &[Reg]) -> Flow<Sym> {
        let slot = self.assigned_slot(variable)?;
        let mut value = self.slots[slot].clone();
        if indices.first().is_some_and(|&index| self.code.known(index).is_none()) {
            // Kept in the variable, so that a loop does this once.
            self.prepare_for_indexing(&mut value)?;
            if value != self.slots[slot] {
                if matches!(variable, Variable::Field(_)) {
                    self.share(&value);
                }
                self.slots[slot] = value.clone();
            }
        }
        indices.iter().try_fold(value, |list, &index| self.index(&list, index))
    }

    fn assigned_slot(&mut self, variable: Variable) -> Flow<usize> {
        let slot = self.slot_of(variable);
        if let Variable::Local(_) = variable {
            self.code.guard(self.int_slot(slot + 1)?)?;
            self.slots[slot + 1] = Sym::Int(self.code.int(1));
        }
        Ok(slot)
    }

    pub(super) fn write(&mut self, variable: Variable, indices: &[Reg], value: Sym) -> Flow {
        if !indices.is_empty() {
            return self.change(variable, indices, &mut |_, _| Ok(value.clone()));
        }
        let slot = self.slot_of(variable);
        self.slots[slot] = value;
        if let Variable::Local(_) = variable {
            self.slots[slot + 1] = Sym::Int(self.code.int(1));
        }
        Ok(())
    }

    pub(super) fn assign(&mut self, target: &Target, value: Sym) -> Flow {
        match target {
            Target::Place(place) => {
                let indices = self.ints(&place.indices)?;
                self.write(place.variable, &indices, value)
            }
            Target::Slice(place, bounds) => {
                let (indices, bounds) = (self.ints(&place.indices)?, self.slice_bounds(bounds)?);
                self.change(place.variable, &indices, &mut |t, list| {
                    t.replace_slice(&list, &bounds, &value)
                })
            }
            Target::Unpack(targets) => {
                let (len, wanted) = (self.len(&value)?, self.count(targets.len()));
                let fits = self.code.equal(len, wanted);
                self.code.guard(fits)?;
                let items = (0..targets.len()).map(|index| {
                    let index = self.count(index);
                    let item = self.item(&value, index)?;
                    self.share(&item);
                    Ok(item)
                });
                let items = items.collect::<Flow<Vec<_>>>()?;
                targets.iter().zip(items).try_for_each(|(target, item)| self.assign(target, item))
            }
        }
    }

    /// Replaces what is at a place with a function of it.
    pub(super) fn change(
        &mut self,
        variable: Variable,
        indices: &[Reg],
        change: Change<Self>,
    ) -> Flow {
        let slot = self.assigned_slot(variable)?;
        let old = self.slots[slot].clone();
        self.slots[slot] = self.changed(old, indices, change)?;
        Ok(())
    }

    fn changed(&mut self, mut list: Sym, indices: &[Reg], change: Change<Self>) -> Flow<Sym> {
        let Some((&index, rest)) = indices.split_first() else { return change(self, list) };
        let index = self.checked_index(&list, index)?;
        if !matches!(list, Sym::Heap(_))
            && let Some(items) = self.items(&list)?
        {
            list = Sym::Items(items);
            if self.code.known(index).is_none() {
                self.prepare_for_indexing(&mut list)?;
            }
        }
        if !matches!(list, Sym::Items(_)) {
            let list = self.own(&list)?;
            let old = self.item(&Sym::Heap(list.clone()), index)?;
            let new = self.changed(old, rest, change)?;
            return self.stored(list, index, &new);
        }
        let old = self.item(&list, index)?;
        let new = self.changed(old, rest, change)?;
        self.with_item(list, index, &new)
    }

    /// The list with one item replaced. The index is in range.
    pub(super) fn with_item(&mut self, mut list: Sym, index: Reg, new: &Sym) -> Flow<Sym> {
        if let Sym::Items(items) = &mut list {
            if let Some(index) = self.code.known(index) {
                Rc::make_mut(items)[index as usize] = new.clone();
                return Ok(list);
            }
            let items = items.clone();
            let len = Interval::exactly(items.len() as i128);
            let shape = self.shape(&list)?.hull(&Shape::list(len, self.shape(new)?));
            if let Some(packing) = Packing::of(&shape).filter(|_| items.len() > 2) {
                let item = packing.item();
                let (word, bits) = (self.pack(&list, &packing)?, self.pack(new, &item)?);
                let shift = self.code.mul_int(index, item.bits().into())?;
                let mask = self.code.int((u64::MAX >> (64 - item.bits())) as i64);
                let hole = self.code.wrapping(Arith::Shl, mask, shift);
                let keep = self.code.wrapping_int(Arith::Xor, hole, u64::MAX);
                let (kept, placed) = (
                    self.code.wrapping(Arith::And, word, keep),
                    self.code.wrapping(Arith::Shl, bits, shift),
                );
                let word = self.code.wrapping(Arith::Or, kept, placed);
                return Ok(self.unpack(word, 0, &packing));
            }
            if are_choices(&self.code, &items) {
                let choices = items.iter().enumerate().map(|(at, old)| {
                    let at = self.count(at);
                    let is_here = self.code.equal(index, at);
                    self.blend(is_here, new, old)
                });
                if let Some(items) = choices.collect() {
                    return Ok(Sym::list(items));
                }
            }
        }
        let list = self.own(&list)?;
        self.stored(list, index, new)
    }

    fn stored(&mut self, mut list: HeapList, index: Reg, new: &Sym) -> Flow<Sym> {
        let word = self.word(new)?;
        let (address, offset) = self.item_address(&list, index);
        self.code.store(address, offset, word);
        list.item = list.item.hull(&self.shape(new)?);
        Ok(Sym::Heap(list))
    }

    /// The list in the arena with no other owner, so that it can be changed there.
    pub(super) fn own(&mut self, sym: &Sym) -> Flow<HeapList> {
        let mut list = self.heap(sym)?;
        let args = [list.address, self.count(list.depth())];
        if list.frozen {
            list.address = self.list_helper(Call::of2(helpers::copy, args))?;
        } else if let Sym::Heap(_) = sym {
            let owned = self.code.var(Interval::WORD);
            self.code.set(owned, list.address);
            let shared = self.code.load(list.address, offset_of!(Header, shared), Interval::BOOL);
            self.seldom(shared, |t| {
                let copy = t.list_helper(Call::of2(helpers::copy, args))?;
                t.code.set(owned, copy);
                Ok(())
            })?;
            list.address = self.code.get(owned);
        }
        Ok(HeapList { frozen: false, ..list })
    }

    /// A list method that changes its receiver.
    pub(super) fn mutate(&mut self, mutation: Mutation, place: &Place, args: &[Expr]) -> Flow<Sym> {
        let indices = self.ints(&place.indices)?;
        let args = match mutation {
            Mutation::Append | Mutation::Insert => {
                args.iter().map(|arg| self.owned(arg)).collect::<Flow<_>>()?
            }
            _ => self.operands(args)?,
        };
        let mut result = Sym::Unset;
        self.change(place.variable, &indices, &mut |t, list| match (mutation, &args[..]) {
            (Mutation::Append, [item]) => t.append(list, item),
            (Mutation::Extend, [more]) => t.extend(&list, more),
            (Mutation::Pop, index) => {
                let index = index.first().map_or(Ok(t.code.int(-1)), Sym::int)?;
                let at = t.checked_index(&list, index)?;
                result = t.item(&list, at)?;
                t.share(&result);
                if t.code.known(index) == Some(-1) && matches!(list, Sym::Heap(_)) {
                    let mut list = t.own(&list)?;
                    t.code.store(list.address, offset_of!(Header, len), at);
                    list.len = t.code.range(at);
                    return Ok(Sym::Heap(list));
                }
                t.without(&list, at)
            }
            (Mutation::Insert, [index, item]) => {
                let len = t.len(&list)?;
                let at = t.clamped(index.int()?, len, 0)?;
                t.splice(&list, at, at, Interval::exactly(0), &Sym::list(vec![item.clone()]))
            }
            (Mutation::Remove, [item]) => {
                let at = t.position(&list, item)?;
                t.without(&list, at)
            }
            (Mutation::Sort, [reverse]) => t.sorted(&list, reverse),
            (Mutation::Reverse, []) => t.reversed(&list),
            _ => Err(Stop::Dead),
        })?;
        Ok(result)
    }

    fn without(&mut self, list: &Sym, at: Reg) -> Flow<Sym> {
        let next = self.code.add_int(at, 1)?;
        self.splice(list, at, next, Interval::exactly(1), &Sym::list(Vec::new()))
    }
}
