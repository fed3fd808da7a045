//! A list of any length, seen through one of its items.
//!
//! One heap is *in view* in a move, and in a loop or a comprehension over the list. What runs then
//! can see that heap and its opaque place, and no other. So whatever this can follow treats all heaps
//! alike and apart, however it is spelt, and anything else is refused.

use std::rc::Rc;

use super::{Run, Versions};
use crate::game::Result;
use crate::lang::Value;
use crate::lang::ir::{BinaryOp, Builtin, Clause, Fold, Lane, Reduce, Stmt, StmtKind};
use crate::symbolic::integer::Int;
use crate::symbolic::logic::Bit;
use crate::symbolic::run::Others;
use crate::symbolic::symbol::{Heaps, Symbol, beyond};

/// The XOR of the other heaps' terms is limited as one term is, if that has only so many values.
const FEW_VALUES: usize = 64;

pub(crate) enum View {
    /// Lists have fixed lengths.
    Off,
    /// A move, which has its heap from an argument.
    Move,
    /// A theory, which sees the list only through totals.
    List,
    /// A loop in a theory, at this depth of calls. It may not change the locals that had values.
    Loop(usize, Vec<bool>),
}

/// The one XOR over the list that a theory takes.
pub(crate) struct NimSum {
    /// For the heap in view.
    pub term: Int,
    /// Over all the others.
    pub rest: Int,
}

fn entangled<T>() -> Result<T> {
    Err(beyond("heaps that may not be independent"))
}

impl Run<'_> {
    /// Sums of a length or a place with a constant.
    pub(super) fn on_heaps(op: BinaryOp, a: &Symbol, b: &Symbol) -> Option<Symbol> {
        let by = b.known()?.as_i64()?;
        let moved = |offset: &i64| match op {
            BinaryOp::Add => offset.checked_add(by),
            BinaryOp::Sub => offset.checked_sub(by),
            _ => None,
        };
        match a {
            Symbol::Length(offset) => moved(offset).map(Symbol::Length),
            Symbol::Place(offset) => moved(offset).map(Symbol::Place),
            _ => None,
        }
    }

    pub(super) fn heaps_builtin(
        &mut self,
        builtin: Builtin,
        args: &[Symbol],
    ) -> Result<Option<Symbol>> {
        Ok(Some(match (builtin, args) {
            (Builtin::Len, [Symbol::Heaps(heaps)]) if heaps.added.is_empty() => Symbol::Length(0),
            (Builtin::Range, [Symbol::Known(first), Symbol::Length(stop), Symbol::Known(step)])
                if *first == Value::Int(*stop) && *step == Value::Int(1) =>
            {
                Symbol::heaps(Symbol::Place(*stop))
            }
            (Builtin::Enumerate, [Symbol::Heaps(heaps), Symbol::Known(Value::Int(first))])
                if heaps.added.is_empty() =>
            {
                Symbol::heaps(vec![Symbol::Place(*first), heaps.item.clone()].into())
            }
            (Builtin::Reduce(reduce), [Symbol::Heaps(heaps), ..]) if heaps.added.is_empty() => {
                self.over_heaps(reduce, &self.logic.constant(true), &heaps.item)?
            }
            _ => return Ok(None),
        }))
    }

    /// The items for the heap in view, if these lanes walk the list.
    fn heap_lanes(&mut self, lanes: &[Lane]) -> Result<Option<Vec<Symbol>>> {
        if matches!(self.view, View::Off) {
            return Ok(None);
        }
        let (mut items, mut walks) = (Vec::new(), false);
        for lane in lanes {
            let (Lane::Items(_, source) | Lane::Count(_, source)) = lane;
            items.push(match (lane, self.value(source)?) {
                (Lane::Items(..), Symbol::Heaps(heaps)) if heaps.added.is_empty() => {
                    walks = true;
                    heaps.item.clone()
                }
                (Lane::Count(..), Symbol::Known(Value::Int(first))) => Symbol::Place(first),
                _ => return Ok(None),
            });
        }
        Ok(walks.then_some(items))
    }

    /// Does some work with any one heap in view. Nothing that it assigns outlasts it.
    fn viewing<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let View::List = self.view else { return entangled() };
        let before: Vec<Versions> = self.locals.clone();
        self.view = View::Loop(self.depth, before.iter().map(|it| !it.0.is_empty()).collect());
        let result = work(self);
        (self.view, self.locals) = (View::List, before);
        result
    }

    /// Fails if assigning this local would carry something from one heap to the next.
    pub(super) fn allow_write(&self, slot: usize) -> Result<()> {
        match &self.view {
            View::Loop(depth, is_kept) if *depth == self.depth && is_kept[slot] => entangled(),
            _ => Ok(()),
        }
    }

    /// Fails if a statement would give out something that rests on the heap in view. A claimed
    /// move may, since it is then proved for each heap that might claim it.
    pub(super) fn allow_in_view(&self, stmt: &Stmt) -> Result<()> {
        match (&self.view, &stmt.kind) {
            (View::Loop(depth, _), StmtKind::Return(_)) if *depth == self.depth => entangled(),
            (View::Loop(..), StmtKind::Claim(..)) => entangled(),
            _ => Ok(()),
        }
    }

    /// Runs a loop, if it walks the list.
    pub(super) fn loop_over_heaps(&mut self, lanes: &[Lane], body: &[Stmt]) -> Result<bool> {
        let Some(items) = self.heap_lanes(lanes)? else { return Ok(false) };
        let live = self.live.clone();
        self.viewing(|run| run.assign_lanes(lanes, items).and_then(|()| run.round(body)))?;
        self.live = live;
        Ok(true)
    }

    /// Evaluates a comprehension, if it walks the list.
    pub(super) fn fold_over_heaps(&mut self, fold: &Fold) -> Result<Option<Symbol>> {
        let [Clause::For(lanes), rest @ ..] = &fold.clauses[..] else { return Ok(None) };
        let Some(values) = self.heap_lanes(lanes)? else { return Ok(None) };
        let mut items = Vec::new();
        self.viewing(|run| {
            run.assign_lanes(lanes, values)?;
            run.gather(rest, &fold.item, &run.logic.constant(true), &mut items)
        })?;
        let [(is_there, item)] = &items[..] else { return entangled() };
        self.over_heaps(fold.reduce, is_there, item).map(Some)
    }

    /// Reduces the items of all heaps, given that of the heap in view.
    fn over_heaps(&mut self, reduce: Reduce, is_there: &Bit, item: &Symbol) -> Result<Symbol> {
        let (View::List, Some(Others { heap, least, nim_sum, tracks })) =
            (&self.view, &self.others)
        else {
            return entangled();
        };
        let (path, is_whole) = (self.path(), is_there.as_constant() == Some(true));
        Ok(match reduce {
            Reduce::List if is_whole => Symbol::heaps(item.clone()),
            Reduce::Min if is_whole && !path.meets(&!self.int(item)?.equals(heap))? => {
                heap.min(least).into()
            }
            Reduce::All if !(path.clone() & is_there).meets(&!item.truth(&self.logic)?)? => {
                1.into()
            }
            Reduce::Any if !(path.clone() & is_there).meets(&item.truth(&self.logic)?)? => 0.into(),
            Reduce::Xor => {
                let term = Int::choose(is_there, &self.int(item)?, &heap.number(0));
                let pieces = term.pieces()?;
                if tracks.iter().any(|&track| pieces.reads(track)) {
                    return entangled();
                }
                let rest = match term.values(&self.logic.constant(true), FEW_VALUES)? {
                    Some(values) => {
                        let bits = values.iter().map(|value| value.bits()).max().unwrap_or(0);
                        nim_sum.min(&term.number((num_bigint::BigInt::from(1) << bits) - 1))
                    }
                    None => nim_sum.clone(),
                };
                let sum = self.nim_sum.get_or_insert(NimSum { term: term.clone(), rest });
                if path.meets(&!sum.term.equals(&term))? {
                    return entangled();
                }
                sum.term.bitwise(crate::automata::Connective::Xor, &sum.rest).into()
            }
            _ => return entangled(),
        })
    }

    /// The list with the heap in view changed.
    pub(super) fn heap_edited(
        &mut self,
        heaps: &Heaps,
        indices: &[Symbol],
        edit: &super::stmt::Edit<Self>,
    ) -> Result<Symbol> {
        let [Symbol::Place(0)] = indices else { return entangled() };
        let item = edit(self, &heaps.item)?;
        Ok(Symbol::Heaps(Rc::new(Heaps { item, added: heaps.added.clone() })))
    }
}
