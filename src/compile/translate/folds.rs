//! Comprehensions, and reductions such as `sum` and `any`.

use super::Translator;
use super::symbol::Sym;
use super::walk::{ANY_CHANGE, Changes};
use crate::compile::machine::{Arith, Flow, Reg, Stop};
use crate::lang::ir::{Clause, Fold, Lane, Reduce, Span, Target};

/// The most items of one reduction that are all computed, without a branch.
const MOST_TERMS: usize = 1024;

/// Hands over each item of some sequence.
type Feed<'f, T> = &'f mut dyn FnMut(&mut T, &mut dyn FnMut(&mut T, Sym) -> Flow) -> Flow;

impl Translator<'_, '_> {
    pub(super) fn fold(&mut self, fold: &Fold, span: Span) -> Flow<Sym> {
        let default = fold.default.as_ref().map(|default| self.owned(default)).transpose()?;
        if let Some(result) = self.fold_without_branches(fold)? {
            return Ok(result);
        }
        let result = self.reduce(fold.reduce, default, &mut |t, take| {
            t.clauses(fold, &fold.clauses, span, &mut |t| {
                let item = t.owned(&fold.item)?;
                take(t, item)
            })
        })?;
        // After an early exit they are bound on some paths only, and a null address on the rest.
        for clause in &fold.clauses {
            if let Clause::For(lanes) = clause {
                self.unbind(lanes);
            }
        }
        Ok(result)
    }

    fn clauses(
        &mut self,
        fold: &Fold,
        clauses: &[Clause],
        span: Span,
        each: &mut dyn FnMut(&mut Self) -> Flow,
    ) -> Flow {
        match clauses.split_first() {
            None => each(self),
            Some((Clause::If(test), rest)) => {
                let holds = self.condition(test)?;
                self.when(holds, |t| t.clauses(fold, rest, span, each))
            }
            Some((Clause::For(lanes), rest)) => {
                let changes = |variable| {
                    let changes = Changes(|other| other == variable);
                    changes.in_clauses(rest) || changes.in_expr(&fold.item)
                };
                self.walk_lanes(lanes, span, &changes, &mut |t| {
                    t.clauses(fold, rest, span, each)?;
                    t.unbind(lanes);
                    Ok(())
                })
            }
        }
    }

    /// Forgets a comprehension's variables, so that joins need not carry them.
    fn unbind(&mut self, lanes: &[Lane]) {
        let mut targets: Vec<_> =
            lanes.iter().map(|(Lane::Items(target, _) | Lane::Count(target, _))| target).collect();
        while let Some(target) = targets.pop() {
            match target {
                Target::Unpack(inner) => targets.extend(inner),
                Target::Place(place) | Target::Slice(place, _) => {
                    let slot = self.slot_of(place.variable);
                    (self.slots[slot], self.slots[slot + 1]) =
                        (Sym::Unset, Sym::Int(self.code.int(0)));
                }
            }
        }
    }

    /// A reduction of items that cannot fail, computed from all of them at once. This is what
    /// turns `any(all(…) for line in LINES)` into a few mask tests.
    fn fold_without_branches(&mut self, fold: &Fold) -> Flow<Option<Sym>> {
        let changes_something =
            ANY_CHANGE.in_clauses(&fold.clauses) || ANY_CHANGE.in_expr(&fold.item);
        if changes_something
            || !matches!(fold.reduce, Reduce::Sum | Reduce::Xor | Reduce::Any | Reduce::All)
        {
            return Ok(None);
        }
        let (start, always, mut terms) = (self.checkpoint(), self.code.int(1), Vec::new());
        match self.gather(fold, &fold.clauses, always, &mut terms, &|t| t.is_pure_since(&start)) {
            Ok(()) => self.combine(fold.reduce, &terms).map(Some),
            Err(Stop::Dead) => {
                self.go_back(&start);
                Ok(None)
            }
            Err(stop) => Err(stop),
        }
    }

    /// Collects the items, each replaced by the reduction's neutral value where `counts` is false.
    fn gather(
        &mut self,
        fold: &Fold,
        clauses: &[Clause],
        counts: Reg,
        terms: &mut Vec<Reg>,
        is_pure: &dyn Fn(&Self) -> bool,
    ) -> Flow {
        match clauses.split_first() {
            _ if self.code.known(counts) == Some(0) => {}
            None => {
                let is_test = matches!(fold.reduce, Reduce::Any | Reduce::All);
                let item =
                    if is_test { self.condition(&fold.item)? } else { self.int(&fold.item)? };
                let neutral = self.code.int(fold.reduce == Reduce::All);
                terms.push(self.code.select(counts, item, neutral));
            }
            Some((Clause::If(test), rest)) => {
                let both = [counts, self.condition(test)?];
                let counts = self.code.all_of(&both);
                self.gather(fold, rest, counts, terms, is_pure)?;
            }
            Some((Clause::For(lanes), rest)) => {
                let (sources, len) = self.open_lanes(lanes, &|_| false)?;
                let len = self.code.known(len).filter(|&len| len <= self.unroll_limit as i128);
                for index in 0..len.ok_or(Stop::Dead)? {
                    let index = self.code.int(index);
                    self.bind_lanes(lanes, &sources, index)?;
                    self.nested(|t| t.gather(fold, rest, counts, terms, is_pure))?;
                }
                self.unbind(lanes);
            }
        }
        if is_pure(self) && terms.len() <= MOST_TERMS { Ok(()) } else { Err(Stop::Dead) }
    }

    fn combine(&mut self, reduce: Reduce, terms: &[Reg]) -> Flow<Sym> {
        let zero = self.code.int(0);
        Ok(Sym::Int(match reduce {
            Reduce::Any => self.code.any_of(terms),
            Reduce::All => self.code.all_of(terms),
            Reduce::Xor => {
                terms.iter().fold(zero, |all, &term| self.code.bitwise(Arith::Xor, all, term))
            }
            _ => self.code.sum(terms)?,
        }))
    }

    /// Reduces a function of each item of a list.
    pub(super) fn reduce_list(
        &mut self,
        reduce: Reduce,
        list: &Sym,
        default: Option<Sym>,
        span: Span,
        map: &dyn Fn(&mut Self, Sym) -> Flow<Sym>,
    ) -> Flow<Sym> {
        let is_short = self.short_len(list).is_some_and(|len| len <= self.unroll_limit);
        if is_short && !matches!(reduce, Reduce::Min | Reduce::Max | Reduce::List) {
            let items = self.items(list)?.ok_or(Stop::Dead)?;
            let terms = items.iter().map(|item| {
                let item = map(self, item.clone())?;
                if matches!(reduce, Reduce::Any | Reduce::All) {
                    self.truth(&item)
                } else {
                    item.int()
                }
            });
            let terms = terms.collect::<Flow<Vec<_>>>()?;
            return self.combine(reduce, &terms);
        }
        let mut list = list.clone();
        if !is_short {
            self.prepare_for_indexing(&mut list)?;
        }
        self.reduce(reduce, default, &mut |t, take| {
            let len = t.len(&list)?;
            t.count_to(len, span, &mut |t, index| {
                let item = t.item(&list, index)?;
                let item = map(t, item)?;
                t.share(&item);
                take(t, item)
            })
        })
    }

    fn reduce(&mut self, reduce: Reduce, default: Option<Sym>, feed: Feed<Self>) -> Flow<Sym> {
        if let Reduce::Min | Reduce::Max = reduce {
            return self.extreme(reduce, default, feed);
        }
        let initial = match reduce {
            Reduce::List => Sym::list(Vec::new()),
            _ => Sym::Int(self.code.int(reduce == Reduce::All)),
        };
        self.computed(initial, |t, slot, finished| {
            feed(t, &mut |t, item| {
                let so_far = t.slots[slot].clone();
                t.slots[slot] = match reduce {
                    Reduce::List => t.append(so_far, &item)?,
                    Reduce::Sum | Reduce::Xor => {
                        t.combine(reduce, &[so_far.int()?, item.int()?])?
                    }
                    _ => {
                        let holds = t.truth(&item)?;
                        let decides = if reduce == Reduce::Any { holds } else { t.code.not(holds) };
                        return t.when(decides, |t| {
                            t.slots[slot] = Sym::Int(t.code.int(reduce == Reduce::Any));
                            t.leave(finished)
                        });
                    }
                };
                Ok(())
            })
        })
    }

    fn extreme(&mut self, reduce: Reduce, default: Option<Sym>, feed: Feed<Self>) -> Flow<Sym> {
        let found = self.slots.len();
        self.slots.push(Sym::Int(self.code.int(0)));
        let best = self.computed(Sym::Unset, |t, slot, _| {
            feed(t, &mut |t, item| {
                let (best, first) = (t.slots[slot].clone(), item.clone());
                let better = |t: &mut Self| match (&best, &item) {
                    (Sym::Unset, _) => Ok(item.clone()),
                    (&Sym::Int(a), &Sym::Int(b)) if reduce == Reduce::Min => {
                        Ok(Sym::Int(t.code.min(a, b)))
                    }
                    (&Sym::Int(a), &Sym::Int(b)) => Ok(Sym::Int(t.code.max(a, b))),
                    _ => {
                        let wins = if reduce == Reduce::Min {
                            t.less(&item, &best)?
                        } else {
                            t.less(&best, &item)?
                        };
                        t.either(wins, |_| Ok(item.clone()), |_| Ok(best.clone()))
                    }
                };
                t.slots[slot] = t.either(t.int_slot(found)?, better, |_| Ok(first))?;
                t.slots[found] = Sym::Int(t.code.int(1));
                Ok(())
            })
        })?;
        let found = self.slots.pop().ok_or(Stop::Dead)?.int()?;
        match default {
            Some(default) => self.either(found, |_| Ok(best), |_| Ok(default)),
            None => self.code.guard(found).map(|()| best),
        }
    }
}
