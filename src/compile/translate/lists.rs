//! Operations on lists, in whichever form is cheapest.

use std::mem::offset_of;
use std::rc::Rc;

use super::Translator;
use super::places::are_choices;
use super::symbol::{HeapList, MOST_ITEMS, Packing, Sym, word_range};
use crate::compile::machine::{Arith, Flow, Reg, Stop};
use crate::compile::runtime::helpers;
use crate::compile::runtime::{Call, Handle, Header};
use crate::compile::shape::{Interval, Shape};
use crate::lang::ir::{SliceBounds, Span};

/// Longer lists are sorted in memory, not by a network of comparisons.
const MOST_SORTED_INLINE: usize = 16;

/// A slice's start and stop, and its step, which must be known.
pub(super) struct Bounds(Option<Reg>, Option<Reg>, i64);

fn lengths(low: i128, high: i128) -> Interval {
    let within = |n: i128| n.clamp(0, Interval::LENGTH.high);
    Interval::new(within(low), within(high))
}

impl Translator<'_, '_> {
    pub(super) fn index(&mut self, list: &Sym, index: Reg) -> Flow<Sym> {
        let index = self.checked_index(list, index)?;
        self.item(list, index)
    }

    /// An index counted from the front, after a bail if it is out of range.
    pub(super) fn checked_index(&mut self, list: &Sym, index: Reg) -> Flow<Reg> {
        let (len, zero) = (self.len(list)?, self.code.int(0));
        let index =
            self.code.confine(index, Interval::new(-Interval::WORD.high, Interval::WORD.high))?;
        let is_negative = self.code.less(index, zero);
        let wrapped = self.code.select(is_negative, len, zero);
        let index = self.code.add(index, wrapped)?;
        let inside = [self.code.at_most(zero, index), self.code.less(index, len)];
        let inside = self.code.all_of(&inside);
        self.code.guard(inside)?;
        self.code.assume(index, Interval::new(0, self.code.range(len).high - 1))
    }

    /// Moves a list to the arena if reading it at an unknown index would need that.
    pub(super) fn prepare_for_indexing(&mut self, list: &mut Sym) -> Flow {
        if let Sym::Items(items) = list
            && !are_choices(&self.code, items)
            && Packing::of(&self.shape(list)?).is_none()
        {
            *list = Sym::Heap(self.heap(list)?);
        }
        Ok(())
    }

    /// The item at an index that is in range, still owned by the list.
    pub(super) fn item(&mut self, list: &Sym, index: Reg) -> Flow<Sym> {
        match (list, self.code.known(index).map(|index| index as usize)) {
            (Sym::Items(items), Some(index)) => return items.get(index).cloned().ok_or(Stop::Dead),
            (Sym::Const(list), Some(index)) if index < list.len() => {
                return self.known(&list.get(index));
            }
            (&Sym::Range { start, step, items, .. }, _) => {
                // Every item fits a word, so wrapping on the way to it does no harm.
                let offset = self.code.wrapping_int(Arith::Mul, index, step as u64);
                let item = match self.code.known(index) {
                    Some(index) => self.code.add_int(start, index * i128::from(step))?,
                    None => self.code.wrapping(
                        Arith::Add,
                        start,
                        if step == 1 { index } else { offset },
                    ),
                };
                let is_known = self.code.known(index).is_some();
                return Ok(Sym::Int(if is_known {
                    item
                } else {
                    self.code.assume(item, items)?
                }));
            }
            (Sym::Items(_) | Sym::Const(_), None) => {
                if let Some(item) = self.item_without_memory(list, index)? {
                    return Ok(item);
                }
            }
            _ => {}
        }
        let list = self.heap(list)?;
        let (address, offset) = self.item_address(&list, index);
        let word = self.code.load(address, offset, word_range(&list.item));
        Sym::from_word(word, &list.item, list.frozen)
    }

    fn item_without_memory(&mut self, list: &Sym, index: Reg) -> Flow<Option<Sym>> {
        let shape = self.shape(list)?;
        if let Some(packing) = Packing::of(&shape) {
            let (word, item) = (self.pack(list, &packing)?, packing.item());
            let shift = self.code.mul_int(index, item.bits().into())?;
            let word = self.code.wrapping(Arith::ShrUnsigned, word, shift);
            return Ok(Some(self.unpack(word, 0, &item)));
        }
        let is_wide = shape.ints().is_some_and(|ints| !ints.within(Interval::WORD));
        let is_short = matches!(list, Sym::Items(items) if are_choices(&self.code, items));
        let Some(items) = self.items(list)?.filter(|_| is_short || is_wide) else {
            return Ok(None);
        };
        let Some((last, others)) = items.split_last() else { return Err(Stop::Dead) };
        Ok(others.iter().enumerate().try_fold(last.clone(), |chosen, (at, item)| {
            let at = self.count(at);
            let is_here = self.code.equal(index, at);
            self.blend(is_here, item, &chosen)
        }))
    }

    /// The items of a short list, for use in another.
    fn shared_items(&mut self, list: &Sym) -> Flow<Option<Vec<Sym>>> {
        let Some(items) = self.items(list)? else { return Ok(None) };
        items.iter().for_each(|item| self.share(item));
        Ok(Some(Rc::unwrap_or_clone(items)))
    }

    /// Calls a helper that takes the depth last, and gives a list.
    fn new_heap(
        &mut self,
        call: impl FnOnce(Reg) -> Call<Option<Handle>>,
        len: Interval,
        item: Shape,
    ) -> Flow<Sym> {
        let depth = self.count(1 + item.depth());
        Ok(Sym::Heap(HeapList {
            address: self.list_helper(call(depth))?,
            len,
            item,
            frozen: false,
        }))
    }

    pub(super) fn concatenate(&mut self, a: &Sym, b: &Sym) -> Flow<Sym> {
        if self.short_len(a).zip(self.short_len(b)).is_some_and(|(a, b)| a + b <= MOST_ITEMS) {
            let both = [self.shared_items(a)?, self.shared_items(b)?];
            return Ok(Sym::list(both.into_iter().flatten().flatten().collect()));
        }
        let (a, b) = (self.heap(a)?, self.heap(b)?);
        let len = lengths(a.len.low + b.len.low, a.len.high + b.len.high);
        self.new_heap(
            |depth| Call::of3(helpers::concatenate, [a.address, b.address, depth]),
            len,
            a.item.hull(&b.item),
        )
    }

    pub(super) fn repeated(&mut self, list: &Sym, times: Reg) -> Flow<Sym> {
        let (times, zero) = (self.code.narrow(times)?, self.code.int(0));
        let times = self.code.max(times, zero);
        if let Some((len, times)) = self.short_len(list).zip(self.code.known(times))
            && len as i128 * times <= MOST_ITEMS as i128
        {
            let items = self.shared_items(list)?.ok_or(Stop::Dead)?;
            return Ok(Sym::list(
                items.iter().cycle().take(len * times as usize).cloned().collect(),
            ));
        }
        let (list, range) = (self.heap(list)?, self.code.range(times));
        let len = lengths(list.len.low * range.low, list.len.high * range.high);
        self.new_heap(
            |depth| Call::of3(helpers::repeat, [list.address, times, depth]),
            len,
            list.item,
        )
    }

    /// Takes over both the list and the item.
    pub(super) fn append(&mut self, list: Sym, item: &Sym) -> Flow<Sym> {
        if !matches!(list, Sym::Heap(_))
            && self.short_len(&list).is_some_and(|len| len < MOST_ITEMS)
        {
            let mut items = self.items(&list)?.ok_or(Stop::Dead)?;
            self.effort += items.len() / 8;
            Rc::make_mut(&mut items).push(item.clone());
            return Ok(Sym::Items(items));
        }
        let (word, mut list) = (self.word(item)?, self.own(&list)?);
        let len = self.code.load(list.address, offset_of!(Header, len), Interval::LENGTH);
        let room = self.code.load(list.address, offset_of!(Header, capacity), Interval::WORD);
        let is_full = self.code.equal(len, room);
        self.seldom(is_full, |t| {
            t.list_helper(Call::of1(helpers::grow, [list.address])).map(drop)
        })?;
        let (address, offset) = self.item_address(&list, len);
        self.code.store(address, offset, word);
        let longer = self.code.wrapping_int(Arith::Add, len, 1);
        self.code.store(list.address, offset_of!(Header, len), longer);
        list.len = lengths(list.len.low + 1, list.len.high + 1);
        list.item = list.item.hull(&self.shape(item)?);
        Ok(Sym::Heap(list))
    }

    /// Takes over `list`.
    pub(super) fn extend(&mut self, list: &Sym, more: &Sym) -> Flow<Sym> {
        let len = self.len(list)?;
        self.splice(list, len, len, Interval::exactly(0), more)
    }

    /// Takes over `list`, and replaces its items `start..stop`, of which there are `removed`.
    pub(super) fn splice(
        &mut self,
        list: &Sym,
        start: Reg,
        stop: Reg,
        removed: Interval,
        new: &Sym,
    ) -> Flow<Sym> {
        if let Some((start, stop)) = self.code.known(start).zip(self.code.known(stop))
            && !matches!(list, Sym::Heap(_))
            && self
                .short_len(list)
                .zip(self.short_len(new))
                .is_some_and(|(a, b)| a + b <= MOST_ITEMS)
        {
            let mut items = Rc::unwrap_or_clone(self.items(list)?.ok_or(Stop::Dead)?);
            items.splice(
                start as usize..stop as usize,
                self.shared_items(new)?.into_iter().flatten(),
            );
            return Ok(Sym::list(items));
        }
        let (new, list) = (self.heap(new)?, self.own(list)?);
        let len = lengths(
            list.len.low - removed.high + new.len.low,
            list.len.high - removed.low + new.len.high,
        );
        self.new_heap(
            |depth| Call::of5(helpers::splice, [list.address, start, stop, new.address, depth]),
            len,
            list.item.hull(&new.item),
        )
    }

    pub(super) fn slice_bounds(&mut self, bounds: &SliceBounds) -> Flow<Bounds> {
        let mut bound = |expr: &Option<_>| expr.as_ref().map(|expr| self.int(expr)).transpose();
        let (start, stop, step) =
            (bound(&bounds.start)?, bound(&bounds.stop)?, bound(&bounds.step)?);
        let step = step.map_or(Some(1), |step| self.code.known(step));
        let step = step.filter(|step| (1..1 << 31).contains(&step.abs())).ok_or(Stop::Dead)?;
        Ok(Bounds(start, stop, step as i64))
    }

    /// A slice bound counted from the front, between `least` and `len + least`.
    pub(super) fn clamped(&mut self, bound: Reg, len: Reg, least: i128) -> Flow<Reg> {
        let (zero, low, high) =
            (self.code.int(0), self.code.int(least), self.code.add_int(len, least)?);
        let is_negative = self.code.less(bound, zero);
        let wrapped = self.code.select(is_negative, len, zero);
        let bound = self.code.add(bound, wrapped)?;
        let bound = self.code.max(bound, low);
        Ok(self.code.min(bound, high))
    }

    /// The first index of a slice, and how many items it has.
    fn slice_extent(
        &mut self,
        list: &Sym,
        &Bounds(start, stop, step): &Bounds,
    ) -> Flow<(Reg, Reg)> {
        let (len, least) = (self.len(list)?, if step > 0 { 0 } else { -1 });
        let (front, back) = (self.code.int(least), self.code.add_int(len, least)?);
        let (first, last) = if step > 0 { (front, back) } else { (back, front) };
        let start = start.map_or(Ok(first), |start| self.clamped(start, len, least))?;
        let stop = stop.map_or(Ok(last), |stop| self.clamped(stop, len, least))?;
        Ok((start, self.steps_between(start, stop, step)?))
    }

    /// The length of `range(start, stop, step)`.
    pub(super) fn steps_between(&mut self, start: Reg, stop: Reg, step: i64) -> Flow<Reg> {
        let span =
            if step > 0 { self.code.sub(stop, start)? } else { self.code.sub(start, stop)? };
        let (zero, stride) = (self.code.int(0), i128::from(step).abs());
        let span = self.code.max(span, zero);
        let (rounded_up, stride) = (self.code.add_int(span, stride - 1)?, self.code.int(stride));
        let steps = self.code.divide(rounded_up, stride)?.0;
        self.code.narrow(steps)
    }

    pub(super) fn slice(&mut self, list: &Sym, bounds: &Bounds) -> Flow<Sym> {
        let ((first, len), step) = (self.slice_extent(list, bounds)?, bounds.2);
        if let &Sym::Range { start, step: stride, items, .. } = list {
            let offset = self.code.mul_int(first, stride.into())?;
            let start = self.code.add(start, offset)?;
            let step = step.checked_mul(stride).ok_or(Stop::Dead)?;
            return Ok(Sym::Range { start: self.code.narrow(start)?, step, len, items });
        }
        if let Some(len) = self.code.known(len).filter(|&len| len <= MOST_ITEMS as i128)
            && (self.code.known(first).is_some() || len == 0)
        {
            let items = (0..len).map(|at| {
                let index = self.code.add_int(first, at * i128::from(step))?;
                let item = self.item(list, index)?;
                self.share(&item);
                Ok(item)
            });
            return Ok(Sym::list(items.collect::<Flow<_>>()?));
        }
        let list = self.heap(list)?;
        let (range, step) = (self.code.range(len), self.code.int(step));
        let slice = |depth| Call::of5(helpers::slice, [list.address, first, step, len, depth]);
        self.new_heap(slice, lengths(range.low, range.high), list.item)
    }

    /// Takes over `list`.
    pub(super) fn replace_slice(&mut self, list: &Sym, bounds: &Bounds, new: &Sym) -> Flow<Sym> {
        let (start, len) = self.slice_extent(list, bounds)?;
        if bounds.2 == 1 {
            let stop = self.code.add(start, len)?;
            return self.splice(list, start, stop, self.code.range(len), new);
        }
        let new_len = self.len(new)?;
        let fits = self.code.equal(len, new_len);
        self.code.guard(fits)?;
        self.share(new);
        self.computed(list.clone(), |t, slot, _| {
            t.count_to(len, Span::default(), &mut |t, at| {
                let (item, offset) = (t.item(new, at)?, t.code.mul_int(at, bounds.2.into())?);
                t.share(&item);
                let (index, list) = (t.code.add(start, offset)?, t.slots[slot].clone());
                let index = t.checked_index(&list, index)?;
                t.slots[slot] = t.with_item(list, index, &item)?;
                Ok(())
            })
        })
    }

    pub(super) fn reversed(&mut self, list: &Sym) -> Flow<Sym> {
        self.slice(list, &Bounds(None, None, -1))
    }

    pub(super) fn sorted(&mut self, list: &Sym, reverse: &Sym) -> Flow<Sym> {
        let (ascending, reverse) = (self.ascending(list, false)?, self.truth(reverse)?);
        self.computed(ascending.clone(), |t, slot, _| {
            t.when(reverse, |t| {
                t.slots[slot] = t.reversed(&ascending)?;
                Ok(())
            })
        })
    }

    /// A sorted copy, without repeats if `unique`.
    pub(super) fn ascending(&mut self, list: &Sym, unique: bool) -> Flow<Sym> {
        if !unique
            && self.short_len(list).is_some_and(|len| len <= MOST_SORTED_INLINE)
            && self.shape(list)?.depth() == 1
        {
            let mut cells = Vec::new();
            self.cells(list, &mut cells)?;
            for (a, b) in sorting_network(cells.len()) {
                (cells[a], cells[b]) =
                    (self.code.min(cells[a], cells[b]), self.code.max(cells[a], cells[b]));
            }
            return Ok(Sym::list(cells.into_iter().map(Sym::Int).collect()));
        }
        let source = self.heap(list)?;
        let args = [source.address, self.count(source.depth())];
        let (copy, flag) =
            (self.list_helper(Call::of2(helpers::copy, args))?, self.code.int(unique));
        let len =
            lengths(if unique { source.len.low.min(1) } else { source.len.low }, source.len.high);
        self.new_heap(|depth| Call::of3(helpers::sort, [copy, flag, depth]), len, source.item)
    }
}

/// The pairs to put in order, one after another, to sort `len` items: Batcher's merge exchange.
fn sorting_network(len: usize) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    let top = len.next_power_of_two() / 2;
    for bit in std::iter::successors(Some(top), |bit| Some(bit / 2)).take_while(|&bit| bit > 0) {
        let (mut distance, mut wanted, mut reach) = (bit, 0, top);
        while distance > 0 {
            pairs.extend(
                (0..len - distance).filter(|i| i & bit == wanted).map(|i| (i, i + distance)),
            );
            (distance, wanted, reach) = (reach - bit, bit, reach / 2);
            reach = reach.max(bit);
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    /// A network that sorts every list of zeros and ones sorts every list.
    #[test]
    fn networks_sort() {
        for len in 0..=super::MOST_SORTED_INLINE {
            let network = super::sorting_network(len);
            for bits in 0..1u32 << len {
                let mut items: Vec<_> = (0..len).map(|i| bits >> i & 1).collect();
                for &(a, b) in &network {
                    (items[a], items[b]) = (items[a].min(items[b]), items[a].max(items[b]));
                }
                assert!(items.is_sorted(), "{len} items, {bits:b}");
            }
        }
    }
}
