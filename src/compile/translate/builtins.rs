//! Built-in functions, and searches in lists.

use std::sync::Arc;

use super::Translator;
use super::symbol::{Packing, Sym, word_range};
use crate::compile::machine::{Arith, Count, Flow, Op, Reg, Stop};
use crate::compile::runtime::Call;
use crate::compile::runtime::helpers::{self, CallSite, Purpose};
use crate::compile::shape::{Interval, Shape};
use crate::lang::ir::{Builtin, Expr, Reduce, Span};
use crate::lang::ops;

impl Translator<'_, '_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, args: &[Sym], call: &Expr) -> Flow<Sym> {
        if let (Builtin::Draw, [items, weights @ ..]) = (builtin, args) {
            return self.draw(items, weights.first(), call.span);
        }
        let values: Option<Vec<_>> = args.iter().map(|arg| self.constant(arg)).collect();
        if let Some(Ok(value)) =
            values.map(|values| ops::builtin(builtin, &values, &self.unit.budget))
        {
            return self.known(&value);
        }
        Ok(Sym::Int(match (builtin, args) {
            (Builtin::Reduce(reduce), [list, default @ ..]) => {
                default.iter().for_each(|default| self.share(default));
                return self.reduce_list(
                    reduce,
                    list,
                    default.first().cloned(),
                    call.span,
                    &|_, item| Ok(item),
                );
            }
            (Builtin::Count, [list, wanted]) => {
                let is_wanted = |t: &mut Self, item| t.equal(&item, wanted).map(Sym::Int);
                return self.reduce_list(Reduce::Sum, list, None, call.span, &is_wanted);
            }
            (Builtin::Sorted, [list, reverse]) => return self.sorted(list, reverse),
            (Builtin::Unique, [list]) => return self.ascending(list, true),
            (Builtin::Reversed, [list]) => return self.reversed(list),
            (Builtin::Range, &[Sym::Int(start), Sym::Int(stop), Sym::Int(step)])
                if let Some(step) =
                    self.code.known(step).filter(|step| (1..1 << 62).contains(&step.abs())) =>
            {
                return self.range(start, stop, step as i64);
            }
            (Builtin::Len, [list]) => self.len(list)?,
            (Builtin::IndexOf, [list, wanted]) => self.position(list, wanted)?,
            (Builtin::Abs, &[Sym::Int(n)]) => self.code.abs(n)?,
            (Builtin::Popcount, &[Sym::Int(n)]) => self.code.popcount(n)?,
            (Builtin::BitLength, &[Sym::Int(n)]) => self.code.bit_length(n)?,
            (Builtin::Gcd, &[Sym::Int(a), Sym::Int(b)]) => {
                let args = [self.code.narrow(a)?, self.code.narrow(b)?];
                self.fallible_helper(Call::of2(helpers::gcd, args), Interval::NATURAL)?
            }
            (Builtin::Isqrt, &[Sym::Int(n)]) => {
                let n = self.code.narrow(n)?;
                let roots = Interval::new(0, self.code.range(n).high.max(0).isqrt());
                self.fallible_helper(Call::of1(helpers::isqrt, [n]), roots)?
            }
            (Builtin::Mex, [list]) => {
                let list = self.heap(list)?;
                self.fallible_helper(
                    Call::of1(helpers::mex, [list.address]),
                    Interval::new(0, list.len.high),
                )?
            }
            (Builtin::Rank, [sorted, wanted]) => self.rank(sorted, wanted, call.span)?,
            (Builtin::Has, [sorted, wanted]) => self.has(sorted, wanted)?,
            (Builtin::Slot, [sorted, wanted]) => self.slot(sorted, wanted)?,
            (Builtin::Present, &[Sym::Int(tag)]) => {
                let is_present = self.code.truth(tag);
                self.code.guard(is_present)?;
                self.code.int(1)
            }
            _ if let Some(result) = self.text_builtin(builtin, args, call.span)? => {
                return Ok(result);
            }
            _ if let Some(result) = self.on_masks(builtin, args, call.span)? => return Ok(result),
            _ => return self.apply(Purpose::Builtin(builtin), args, &Shape::any(&call.ty)),
        }))
    }

    /// Hands values of any type to the run time.
    pub(super) fn apply(&mut self, purpose: Purpose, args: &[Sym], result: &Shape) -> Flow<Sym> {
        let call = self.site(purpose, args, result)?;
        let word = self.fallible_helper(Call::of2(helpers::apply, call), word_range(result))?;
        Sym::from_word(word, result, false)
    }

    /// The addresses of a new call site, and of a list of its arguments.
    pub(super) fn site(
        &mut self,
        purpose: Purpose,
        args: &[Sym],
        result: &Shape,
    ) -> Flow<[Reg; 2]> {
        let depths = args.iter().map(|arg| Ok(self.shape(arg)?.depth())).collect::<Flow<_>>()?;
        let site = Arc::new(CallSite { purpose, depths, result_depth: result.depth() });
        let address = self.address_of(&*site);
        self.unit.pool.sites.push(site);
        let words = args.iter().map(|arg| self.word(arg)).collect::<Flow<Vec<_>>>()?;
        Ok([address, self.word_list(&words)?])
    }

    pub(super) fn contains(&mut self, list: &Sym, wanted: &Sym) -> Flow<Reg> {
        if let (Sym::Heap(list), &Sym::Int(wanted)) = (list, wanted)
            && let Some(is_in) = self.is_in_constant(list, wanted)
        {
            return Ok(is_in);
        }
        match (list, wanted) {
            (&Sym::Range { start, step, len, .. }, &Sym::Int(n)) => {
                let (offset, step, zero) =
                    (self.code.sub(n, start)?, self.code.int(step), self.code.int(0));
                let (index, rest) = self.code.divide(offset, step)?;
                let all = [
                    self.code.equal(rest, zero),
                    self.code.at_most(zero, index),
                    self.code.less(index, len),
                ];
                Ok(self.code.all_of(&all))
            }
            _ => {
                let is_wanted = |t: &mut Self, item| t.equal(&item, wanted).map(Sym::Int);
                self.reduce_list(Reduce::Any, list, None, Span::default(), &is_wanted)?.int()
            }
        }
    }

    /// The index of the first item equal to `wanted`; bails if there is none.
    pub(super) fn position(&mut self, list: &Sym, wanted: &Sym) -> Flow<Reg> {
        if let Some(index) = self.position_in_word(list, wanted)? {
            return Ok(index);
        }
        let mut list = list.clone();
        if self.short_len(&list).is_none_or(|len| len > self.unroll_limit) {
            self.prepare_for_indexing(&mut list)?;
        }
        let found = self.computed(Sym::Unset, |t, slot, finished| {
            let len = t.len(&list)?;
            t.count_to(len, Span::default(), &mut |t, index| {
                let item = t.item(&list, index)?;
                let is_wanted = t.equal(&item, wanted)?;
                t.when(is_wanted, |t| {
                    t.slots[slot] = Sym::Int(index);
                    t.leave(finished)
                })
            })?;
            Err(Stop::Dead)
        });
        found?.int()
    }

    /// The same for small cells, by comparing them all at once.
    fn position_in_word(&mut self, list: &Sym, wanted: &Sym) -> Flow<Option<Reg>> {
        let (Sym::Items(items), &Sym::Int(wanted)) = (list, wanted) else { return Ok(None) };
        let len = Interval::exactly(items.len() as i128);
        let shape = self.shape(list)?.hull(&Shape::list(len, Shape::Int(self.code.range(wanted))));
        let Some(packing) = Packing::of(&shape).filter(|packing| packing.width <= 8) else {
            return Ok(None);
        };
        let (word, width) = (self.pack(list, &packing)?, packing.width);
        let lowest_bits = (0..items.len() as u32).fold(0u64, |mask, at| mask | 1 << (at * width));
        let everywhere = self.code.wrapping_int(Arith::Mul, wanted, lowest_bits);
        let differences = self.code.wrapping(Arith::Xor, word, everywhere);
        let zeros = self.code.pattern_places(differences, (1 << width) - 1, 0);
        let matches = self.code.wrapping_int(Arith::And, zeros, lowest_bits);
        let found = self.code.truth(matches);
        self.code.guard(found)?;
        let shift = self.code.pure(Op::Count(Count::TrailingZeros, matches), Interval::new(0, 64));
        let width = self.code.int(width);
        let index = self.code.divide(shift, width)?.0;
        self.code.assume(index, Interval::new(0, len.high - 1)).map(Some)
    }
}
