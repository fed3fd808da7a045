//! Moves that draw at random. A loop for each draw that the body may make goes round it, as for an
//! argument, and the draw takes that loop's item.

use std::convert::Infallible;

use super::Translator;
use super::moves::Then;
use super::symbol::Sym;
use crate::compile::machine::{Flow, Reg, Stop, Var};
use crate::compile::shape::Interval;
use crate::lang::ir::visit::{Visitor, Walked, walk_expr};
use crate::lang::ir::{
    Builtin, Expr, ExprKind, MOST_RESULTS, MoveRule, Reduce, Span, Stmt, StmtKind,
};
use crate::lang::{List, Machine};

/// A move that draws more often is left to the interpreter.
const MOST_DRAWS: usize = 12;
/// Loops of a fixed length are used if they make no more rounds than this in all.
const MOST_FIXED_ROUNDS: usize = 64;
const ITEMS: Interval = Interval::new(1, MOST_RESULTS as i128);
/// After a move's weight, `again` and `prefer`, its slots hold the chance so far, and the number of draws.
pub(super) const WEIGHT: usize = 3;
pub(super) const TOTAL: usize = 4;
pub(super) const DEPTH: usize = 5;

/// The move whose results are being listed.
#[derive(Clone)]
pub(super) struct Drawing {
    /// Each loop's counter. One whose length is not fixed learns it from the draw.
    loops: Vec<(Reg, Option<Var>)>,
    depth: usize,
    fixed_len: Option<usize>,
    /// The label to leave by when the counters stand for no result.
    no_result: usize,
    /// No result has been listed yet.
    pub is_first: Var,
}

impl Drawing {
    pub fn most_results(&self) -> Option<usize> {
        self.fixed_len.map(|len| len.pow(self.depth as u32))
    }
}

/// Counts the draws on the longest path, and the items of the longest list to draw from.
struct Survey<'a> {
    machine: &'a mut Machine,
    draws: usize,
    longest: Option<usize>,
}

impl Survey<'_> {
    /// For something that may run any number of times.
    fn repeated(&mut self, walk: impl FnOnce(&mut Self) -> Walked<Self>) -> Walked<Self> {
        let before = self.draws;
        walk(self)?;
        self.draws += if self.draws > before { MOST_DRAWS } else { 0 };
        Ok(())
    }
}

impl Visitor for Survey<'_> {
    type Error = Infallible;

    fn expr(&mut self, expr: &mut Expr) -> Walked<Self> {
        match &expr.kind {
            ExprKind::Builtin(Builtin::Draw, args) => {
                let len = match &args[0].kind {
                    ExprKind::List(items) => Some(items.len()),
                    _ => self
                        .machine
                        .closed_value(&args[0])
                        .and_then(|it| it.as_list().map(List::len)),
                };
                self.longest = self.longest.zip(len).map(|(a, b)| a.max(b));
                self.draws += 1;
            }
            ExprKind::Call(index, _) => {
                let function = self.machine.setup().program.functions[*index].clone();
                if function.draws && !function.recursive && self.draws < MOST_DRAWS {
                    self.stmts(&mut function.body.stmts.clone())?;
                }
            }
            ExprKind::Fold(_) => return self.repeated(|survey| walk_expr(survey, expr)),
            _ => {}
        }
        walk_expr(self, expr)
    }

    fn stmts(&mut self, stmts: &mut Vec<Stmt>) -> Walked<Self> {
        use crate::lang::ir::visit::walk_stmt;
        stmts.iter_mut().try_for_each(|stmt| match &mut stmt.kind {
            StmtKind::For(..) | StmtKind::While(..) => {
                self.repeated(|survey| walk_stmt(survey, stmt))
            }
            StmtKind::If(arms, otherwise) => {
                let mut most = 0;
                for (test, body) in arms {
                    self.expr(test)?;
                    let before = self.draws;
                    self.stmts(body)?;
                    most = most.max(std::mem::replace(&mut self.draws, before));
                }
                self.stmts(otherwise)?;
                self.draws = self.draws.max(most);
                Ok(())
            }
            _ => walk_stmt(self, stmt),
        })
    }
}

impl Translator<'_, '_> {
    /// Runs the body, and `then`, for each way that the move can fall.
    pub(super) fn each_result(
        &mut self,
        rule: &MoveRule,
        skipped: usize,
        then: Then<Self>,
    ) -> Flow {
        let mut survey = Survey { machine: &mut self.unit.machine, draws: 0, longest: Some(1) };
        let Ok(()) = survey.stmts(&mut rule.body.stmts.clone());
        let depth = survey.draws.min(MOST_DRAWS);
        let fixed_len =
            survey.longest.filter(|len| len.saturating_pow(depth as u32) <= MOST_FIXED_ROUNDS);
        let (is_first, yes) = (self.code.var(Interval::BOOL), self.code.int(1));
        self.code.set(is_first, yes);
        let drawing = Drawing { loops: Vec::new(), depth, fixed_len, no_result: 0, is_first };
        match self.filling.clone() {
            Some(filling) => self
                .fold_results(&filling, &drawing, &|t| t.draw_loops(rule, &drawing, skipped, then)),
            None => self.draw_loops(rule, &drawing, skipped, then),
        }
    }

    fn draw_loops(
        &mut self,
        rule: &MoveRule,
        outer: &Drawing,
        skipped: usize,
        then: Then<Self>,
    ) -> Flow {
        if outer.loops.len() == outer.depth {
            return self.discarding_changes(|t, no_result| {
                t.drawing = Some(Drawing { no_result, ..outer.clone() });
                t.run_body(rule, skipped)?;
                // A loop whose draw was not made counts once.
                let made = t.int_slot(t.frame.effects + DEPTH)?;
                for (depth, &(counter, _)) in outer.loops.iter().enumerate() {
                    let depth = t.count(depth);
                    let both = [t.code.at_most(made, depth), t.code.truth(counter)];
                    let is_repeat = t.code.all_of(&both);
                    t.leave_if(is_repeat, no_result)?;
                }
                then(t)
            });
        }
        let round = |t: &mut Self, counter, len| {
            let loops = [&outer.loops[..], &[(counter, len)]].concat();
            t.draw_loops(rule, &Drawing { loops, ..outer.clone() }, skipped, then)
        };
        if let Some(len) = outer.fixed_len {
            let len = self.count(len);
            return self.count_to(len, None, &mut |t, counter| round(t, counter, None));
        }
        let (len, counter) = (self.code.var(ITEMS), self.code.var(Interval::new(0, ITEMS.high)));
        let (zero, one) = (self.code.int(0), self.code.int(1));
        self.code.set(len, one);
        self.code.set(counter, zero);
        self.labelled(|t, finished| {
            t.repeat(Some(rule.span), &mut |t| {
                let index = t.code.get(counter);
                round(t, index, Some(len))?;
                let (next, end) = (t.code.add_int(index, 1)?, t.code.get(len));
                let goes_on = t.code.less(next, end);
                t.leave_unless(goes_on, finished)?;
                let next = t.code.assume(next, Interval::new(0, ITEMS.high))?;
                t.code.set(counter, next);
                Ok(())
            })
        })
    }

    pub(super) fn draw(&mut self, items: &Sym, weights: Option<&Sym>, span: Span) -> Flow<Sym> {
        let Drawing { loops, fixed_len, no_result, .. } = self.drawing.clone().ok_or(Stop::Dead)?;
        let effects = self.frame.effects;
        let made = self
            .code
            .confine(self.int_slot(effects + DEPTH)?, Interval::new(0, loops.len() as i128 - 1))?;
        let len = self.len(items)?;
        let len = self
            .code
            .confine(len, fixed_len.map_or(ITEMS, |most| Interval::new(1, most as i128)))?;
        let mut index = self.code.int(0);
        for (depth, (counter, learnt)) in loops.into_iter().enumerate() {
            let depth = self.count(depth);
            let is_own = self.code.equal(made, depth);
            index = self.code.select(is_own, counter, index);
            if let Some(learnt) = learnt {
                let old = self.code.get(learnt);
                let new = self.code.select(is_own, len, old);
                self.code.set(learnt, new);
            }
        }
        // This pins the draw, so that it is never made on a path that does not reach it.
        let mark = self.code.var(Interval::WORD);
        self.code.set(mark, index);
        let is_item = self.code.less(index, len);
        self.leave_unless(is_item, no_result)?;
        let (mut weight, mut total) = (self.code.int(1), len);
        if let Some(weights) = weights {
            let count = self.len(weights)?;
            let fits = self.code.equal(count, len);
            self.code.guard(fits)?;
            // The interpreter sees to larger ones. These cannot overflow their sum.
            let small = Interval::new(0, 1 << 40);
            let natural =
                |t: &mut Self, item: Sym| t.code.confine(item.int()?, small).map(Sym::Int);
            total = self.reduce_list(Reduce::Sum, weights, None, span, &natural)?.int()?;
            total = self.code.confine(total, Interval::new(1, i64::MAX.into()))?;
            weight = self.item(weights, index)?.int()?;
            weight = self.code.assume(weight, small)?;
            let is_possible = self.code.truth(weight);
            self.leave_unless(is_possible, no_result)?;
        }
        for (slot, factor) in [(WEIGHT, weight), (TOTAL, total)] {
            let product = self.code.mul(self.int_slot(effects + slot)?, factor)?;
            self.slots[effects + slot] = Sym::Int(self.code.narrow(product)?);
        }
        self.slots[effects + DEPTH] = Sym::Int(self.code.add_int(made, 1)?);
        let item = self.item(items, index)?;
        self.share(&item);
        Ok(item)
    }

    /// Before a `skip`. Only the interpreter finds out whether one after a draw is an error.
    pub(super) fn require_no_draw(&mut self) -> Flow {
        if self.drawing.is_none() {
            return Ok(());
        }
        self.code
            .confine(self.int_slot(self.frame.effects + DEPTH)?, Interval::exactly(0))
            .map(drop)
    }
}
