//! Built-in functions.

use std::rc::Rc;

use num_traits::{Signed, Zero};

use super::Run;
use crate::automata::Connective;
use crate::game::Result;
use crate::lang::ir::{BinaryOp, Builtin, Reduce};
use crate::lang::{List, Span, Value, ops};
use crate::symbolic::integer::Int;
use crate::symbolic::logic::Bit;
use crate::symbolic::symbol::{Range, Symbol, beyond};

/// The interpreter refuses a range with ends much wider than this.
const WIDEST_RANGE: usize = 120;

impl Run<'_> {
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        args: &[Symbol],
        span: Span,
    ) -> Result<Symbol> {
        let known =
            |run: &Self, args: &[Value]| ops::builtin(builtin, args, run.budget).map(Symbol::Known);
        if let Some(args) = Symbol::all_known(args) {
            return known(self, &args);
        } else if let Some(result) = self.heaps_builtin(builtin, args)? {
            return Ok(result);
        }
        Ok(match (builtin, args) {
            (Builtin::Numeral(numeral), _) => self.numeral(numeral, args, span)?,
            (Builtin::Reduce(Reduce::Sum), [Symbol::Digits(n, _)]) => Symbol::DigitSum(n.clone()),
            (Builtin::Reduce(reduce), [list, default @ ..]) => {
                self.reduce(reduce, self.items(list)?, default.first(), span)?
            }
            (Builtin::Abs, [n]) => self.int(n)?.abs().into(),
            (Builtin::Popcount, [n])
                if self.logic.arithmetic().is_some_and(|it| it.automata.system.is_binary()) =>
            {
                Symbol::DigitSum(self.int(n)?.abs().pieces()?.clone())
            }
            (Builtin::Popcount, [n]) => Int::from(self.int(n)?.bits()?.popcount()).into(),
            (Builtin::BitLength, [n]) => Int::from(self.int(n)?.bits()?.bit_length()).into(),
            (Builtin::DivMod, [a, b]) => {
                let quotient = self.binary(BinaryOp::FloorDiv, a, b, span)?;
                vec![quotient, self.binary(BinaryOp::Mod, a, b, span)?].into()
            }
            (Builtin::Isqrt, [n]) => {
                self.fault(span, &self.int(n)?.is_negative())?;
                if let Some(approximation) = &self.approximation
                    && let Some(root) = approximation.root(&self.int(n)?)?
                {
                    return Ok(root.into());
                }
                let what = "the square root of a large unknown";
                self.by_cases(n, what, |run, n| known(run, &[n.abs().into()]))?
            }
            (Builtin::Gcd, [a, b]) => {
                let what = "the greatest common divisor of a large unknown";
                self.by_cases(a, what, |run, a| {
                    run.by_cases(b, what, |run, b| {
                        known(run, &[a.clone().into(), b.clone().into()])
                    })
                })?
            }
            (Builtin::Range, [first, stop, step]) => self.range(first, stop, step)?,
            (Builtin::Len, [list]) => {
                self.count(self.items(list)?.into_iter().map(|(is_there, _)| is_there).collect())
            }
            (Builtin::Count, [list, wanted]) => self.count(self.matches(list, wanted)?),
            (Builtin::IndexOf, [list, wanted]) => {
                let matches = self.matches(&list.list()?.into(), wanted)?;
                self.fault(span, &!self.logic.any(matches.iter().cloned()))?;
                self.first_true(matches)
            }
            (Builtin::Mex, [list]) => {
                let missing = |n| Ok(!self.logic.any(self.matches(list, &Symbol::from(n as i64))?));
                self.first_true((0..=self.items(list)?.len()).map(missing).collect::<Result<_>>()?)
            }
            (Builtin::Sorted, [list, descending]) => self.sorted(list.list()?, descending)?,
            (Builtin::Reversed, [list]) => {
                Symbol::picked(self.items(list)?.into_iter().rev().collect())
            }
            (Builtin::Zip, lists) => {
                zip(&lists.iter().map(Symbol::list).collect::<Result<Vec<_>>>()?)
            }
            (Builtin::Enumerate, [list, first]) => {
                let (items, first) = (list.list()?, self.int(first)?);
                let numbers = (0..items.len()).map(|at| first.plus(&first.number(at)).into());
                zip(&[numbers.collect(), items])
            }
            (Builtin::Combinations | Builtin::Permutations, [list, size @ ..]) => {
                // The interpreter arranges the items' places, and the items follow.
                let items = list.list()?;
                let mut args = vec![List::from_ints((0..items.len() as i64).collect()).into()];
                for size in size {
                    args.push(self.fixed(size, "a size that depends on the position")?.into());
                }
                let item = |at: &Symbol| Some(items[at.known()?.as_i64()? as usize].clone());
                let arranged = |places: &Symbol| {
                    Ok(places.list()?.iter().filter_map(item).collect::<Vec<_>>().into())
                };
                known(self, &args)?.list()?.iter().map(arranged).collect::<Result<Vec<_>>>()?.into()
            }
            _ => return Err(beyond("this function")),
        })
    }

    fn range(&self, first: &Symbol, stop: &Symbol, step: &Symbol) -> Result<Symbol> {
        let (first, stop) = (self.int(first)?, self.int(stop)?);
        let step = self.fixed(step, "a step that depends on the position")?;
        if step.is_zero() || first.width().max(stop.width()) > Some(WIDEST_RANGE) {
            return Err(beyond("this range"));
        }
        let limit = stop.minus(&stop.number(step.signum()));
        Ok(Symbol::Range(Rc::new(Range { first, limit, step })))
    }

    /// For each item, whether it is there and is the one wanted.
    fn matches(&self, list: &Symbol, wanted: &Symbol) -> Result<Vec<Bit>> {
        let items = self.items(list)?.into_iter();
        items.map(|(is_there, item)| Ok(is_there & item.equals(wanted, &self.logic)?)).collect()
    }

    fn count(&self, truths: Vec<Bit>) -> Symbol {
        Int::sum(&self.logic, &truths.iter().map(Int::of_truth).collect::<Vec<_>>()).into()
    }

    fn first_true(&self, truths: Vec<Bit>) -> Symbol {
        let earlier = |later: Int, (at, holds)| Int::choose(holds, &later.number(at), &later);
        truths.iter().enumerate().rev().fold(Int::constant(&self.logic, 0), earlier).into()
    }

    pub(super) fn sorted(&self, mut items: Vec<Symbol>, descending: &Symbol) -> Result<Symbol> {
        for end in 1..items.len() {
            for at in (0..end).rev() {
                let (a, b) = (&items[at], &items[at + 1]);
                let swap = b.is_less(a, &self.logic)?;
                (items[at], items[at + 1]) =
                    (Symbol::choose(&swap, b, a)?, Symbol::choose(&swap, a, b)?);
            }
        }
        let reversed: Vec<_> = items.iter().rev().cloned().collect();
        Symbol::choose(&descending.truth(&self.logic)?, &reversed.into(), &items.into())
    }

    pub(super) fn reduce(
        &mut self,
        reduce: Reduce,
        items: Vec<(Bit, Symbol)>,
        default: Option<&Symbol>,
        span: Span,
    ) -> Result<Symbol> {
        let logic = &self.logic;
        Ok(match reduce {
            Reduce::List => Symbol::picked(items),
            Reduce::Min | Reduce::Max => self.extreme(reduce, &items, default, span)?,
            Reduce::Any | Reduce::All => {
                let (is_all, mut found) =
                    (logic.constant(reduce == Reduce::All), logic.constant(false));
                for (is_there, item) in &items {
                    found = found | (is_there & (item.truth(logic)? ^ &is_all));
                }
                (found ^ is_all).into()
            }
            Reduce::Sum | Reduce::Xor => {
                let mut total = Int::constant(logic, 0);
                for (is_there, item) in &items {
                    let term = Int::choose(is_there, &item.int(logic)?, &total.number(0));
                    total = match reduce {
                        Reduce::Sum => total.plus(&term),
                        _ => total.bitwise(Connective::Xor, &term),
                    };
                }
                total.into()
            }
        })
    }

    fn extreme(
        &mut self,
        reduce: Reduce,
        items: &[(Bit, Symbol)],
        default: Option<&Symbol>,
        span: Span,
    ) -> Result<Symbol> {
        let start = default.or(items.first().map(|(_, item)| item));
        let mut best = start.ok_or_else(|| beyond("the least or greatest of nothing"))?.clone();
        let mut is_empty = self.logic.constant(true);
        for (is_there, item) in items {
            let (lesser, greater) =
                if reduce == Reduce::Min { (item, &best) } else { (&best, item) };
            let wins = is_there & (&is_empty | lesser.is_less(greater, &self.logic)?);
            (best, is_empty) = (Symbol::choose(&wins, item, &best)?, is_empty & !is_there);
        }
        if default.is_none() {
            self.fault(span, &is_empty)?;
        }
        Ok(best)
    }
}

fn zip(lists: &[Vec<Symbol>]) -> Symbol {
    let row = |at: usize| lists.iter().map(|list| list[at].clone()).collect::<Vec<_>>().into();
    (0..lists.iter().map(Vec::len).min().unwrap_or(0)).map(row).collect::<Vec<Symbol>>().into()
}
