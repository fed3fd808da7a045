//! Loops and comprehensions.

use super::{BOXED, Flow, Run};
use crate::game::{Error, Result};
use crate::lang::ir::{Builtin, Clause, Expr, ExprKind, Fold, Lane, Span, Stmt, Target};
use crate::lang::ops::reduction::Reduction;
use crate::lang::ops::{builtins, misfit, sequence};
use crate::lang::value::Items;
use crate::lang::{List, Value};

/// What is left of a sequence.
pub enum Cursor {
    /// Integers from `next` to `last`, both above [`BOXED`] and below the greatest.
    Ascending {
        next: i64,
        last: i64,
    },
    List(List, usize),
    /// The characters of a text.
    Letters(List, usize),
}

impl Cursor {
    /// Passes over all but the last `count` items of a range or a list.
    pub(super) fn skip_to_last(&mut self, count: usize) {
        match self {
            Self::Ascending { next, last } => *next = last.saturating_sub(count as i64).max(*next),
            Self::List(list, at) | Self::Letters(list, at) => {
                *at = list.len().saturating_sub(count).max(*at)
            }
        }
    }
}

impl Run<'_> {
    /// Plain ranges and a text's characters are walked without being made.
    #[inline(never)]
    pub(super) fn cursor(&mut self, items: &Expr) -> Result<Cursor> {
        let ascending = |first: &Value, last: &Value, beyond: i64| {
            let (next, last) = (first.as_i64()?, last.as_i64()?.checked_sub(beyond)?);
            (next != BOXED && last != i64::MAX).then_some(Cursor::Ascending { next, last })
        };
        let sequence = match &items.kind {
            ExprKind::Through(first, last) => {
                let (first, last) = (self.value(first)?, self.value(last)?);
                if let Some(cursor) = ascending(&first, &last, 0) {
                    return Ok(cursor);
                }
                sequence::through(&first, &last)
            }
            ExprKind::Builtin(Builtin::Range, args) if let [start, stop, step] = &args[..] => {
                let (start, stop, step) =
                    (self.value(start)?, self.value(stop)?, self.value(step)?);
                if let (Some(cursor), Value::Int(1)) = (ascending(&start, &stop, 1), &step) {
                    return Ok(cursor);
                }
                sequence::range(&start, &stop, &step)
            }
            ExprKind::Builtin(Builtin::Chars, args) if let [text] = &args[..] => {
                match self.value(text)? {
                    Value::List(codes) => return Ok(Cursor::Letters(codes, 0)),
                    other => Ok(other),
                }
            }
            _ => Ok(self.value(items)?),
        };
        sequence.and_then(cursor_over).map_err(|error| self.fail(error, items.span))
    }

    /// The next item, packed.
    #[inline(always)]
    pub(super) fn advance(&mut self, cursor: &mut Cursor) -> Option<i64> {
        match cursor {
            Cursor::Ascending { next, last } => {
                (next <= last).then(|| std::mem::replace(next, *next + 1))
            }
            _ => self.advance_in_memory(cursor),
        }
    }

    #[inline(never)]
    fn advance_in_memory(&mut self, cursor: &mut Cursor) -> Option<i64> {
        let item = match cursor {
            Cursor::List(list, at) => {
                let item = match list.items() {
                    Items::Ints(ints) => Value::Int(*ints.get(*at)?),
                    _ => (*at < list.len()).then(|| list.get(*at))?,
                };
                *at += 1;
                item
            }
            Cursor::Letters(codes, at) => {
                let code = (*at < codes.len()).then(|| codes.get(*at))?.as_i64()?;
                *at += 1;
                Value::letter(code)
            }
            Cursor::Ascending { .. } => return self.advance(cursor),
        };
        Some(self.pack(item))
    }

    /// Runs `body` for each item until it breaks or leaves. Gives `Break` in the first case.
    #[inline(always)]
    fn walk(
        &mut self,
        lanes: &[Lane],
        span: Span,
        mut body: impl FnMut(&mut Self) -> Result<Flow>,
    ) -> Result<Flow> {
        let began = self.meter.tally.steps;
        let result = match lanes {
            [Lane::Items(target, items)] => self.cursor(items).and_then(|mut cursor| {
                while let Some(item) = self.advance(&mut cursor) {
                    self.meter.tick()?;
                    self.assign(target, item)?;
                    match body(self)? {
                        Flow::Next | Flow::Continue => {}
                        flow => return Ok(flow),
                    }
                }
                Ok(Flow::Next)
            }),
            _ => self.walk_in_step(lanes, &mut body),
        };
        result.map_err(|error| self.blame_loop(error, span, began))
    }

    #[inline(never)]
    fn walk_in_step(
        &mut self,
        lanes: &[Lane],
        body: &mut dyn FnMut(&mut Self) -> Result<Flow>,
    ) -> Result<Flow> {
        let lanes = lanes.iter().map(|lane| self.open_lane(lane));
        let mut lanes: Vec<(&Target, Cursor, Value)> = lanes.collect::<Result<_>>()?;
        loop {
            // No target is assigned unless every lane has an item.
            for (_, cursor, item) in &mut lanes {
                let Some(packed) = self.advance(cursor) else { return Ok(Flow::Next) };
                super::put(item, self.unpack(packed));
            }
            self.meter.tick()?;
            for (target, _, item) in &mut lanes {
                let packed = self.pack(std::mem::take(item));
                self.assign(target, packed)?;
            }
            match body(self)? {
                Flow::Next | Flow::Continue => {}
                flow => return Ok(flow),
            }
        }
    }

    fn open_lane<'l>(&mut self, lane: &'l Lane) -> Result<(&'l Target, Cursor, Value)> {
        let (target, cursor) = match lane {
            Lane::Items(target, items) => (target, self.cursor(items)?),
            Lane::Count(target, start) => match self.value(start)? {
                // No loop lives to count from here to the end.
                Value::Int(next) if next.unsigned_abs() < 1 << 62 => {
                    (target, Cursor::Ascending { next, last: i64::MAX - 1 })
                }
                first => {
                    let cursor = builtins::counting_from(&first).and_then(cursor_over);
                    (target, cursor.map_err(|error| self.fail(error, start.span))?)
                }
            },
        };
        Ok((target, cursor, Value::Nothing))
    }

    /// The step limit is the fault of the innermost loop that used up most of it.
    #[cold]
    pub(super) fn blame_loop(&self, error: Error, span: Span, began: u64) -> Error {
        let used = self.meter.tally.steps.saturating_sub(began);
        if self.meter.is_out_of_steps() && used > self.meter.budget.steps() / 2 {
            return self.program.sources.place(error, span);
        }
        self.fail(error, span)
    }

    #[inline(never)]
    pub(super) fn for_loop(&mut self, lanes: &[Lane], body: &[Stmt], span: Span) -> Result<Flow> {
        let flow = self.walk(lanes, span, |run| run.block(body))?;
        Ok(if flow == Flow::Break { Flow::Next } else { flow })
    }

    #[inline(never)]
    pub(super) fn while_loop(
        &mut self,
        condition: &Expr,
        body: &[Stmt],
        span: Span,
    ) -> Result<Flow> {
        let began = self.meter.tally.steps;
        let mut repeat = || {
            while self.truth(condition)? {
                self.meter.tick()?;
                match self.block(body)? {
                    Flow::Next | Flow::Continue => {}
                    Flow::Break => break,
                    flow => return Ok(flow),
                }
            }
            Ok(Flow::Next)
        };
        repeat().map_err(|error| self.blame_loop(error, span, began))
    }

    #[inline(never)]
    pub(super) fn fold(&mut self, fold: &Fold, span: Span) -> Result<i64> {
        let default = fold.default.as_ref().map(|default| self.value(default)).transpose()?;
        let mut reduction = Reduction::new(fold.reduce);
        match &fold.clauses[..] {
            [Clause::For(lanes), rest @ ..] => {
                self.for_clause(lanes, rest, &fold.item, &mut reduction, span)
            }
            _ => Err(self.fault(span, "a comprehension starts with `for`")),
        }?;
        self.finish_fold(&mut reduction, default, span)
    }

    #[inline(never)]
    fn finish_fold(
        &mut self,
        reduction: &mut Reduction,
        default: Option<Value>,
        span: Span,
    ) -> Result<i64> {
        self.deliver(reduction.finish(default), span)
    }

    /// Gives `Break` once the result is settled.
    #[inline(always)]
    fn clauses(
        &mut self,
        mut clauses: &[Clause],
        item: &Expr,
        reduction: &mut Reduction,
        span: Span,
    ) -> Result<Flow> {
        while let [clause, rest @ ..] = clauses {
            match clause {
                Clause::For(lanes) => return self.for_clause(lanes, rest, item, reduction, span),
                Clause::If(condition) if self.truth(condition)? => clauses = rest,
                Clause::If(_) => return Ok(Flow::Next),
            }
        }
        let is_settled = match self.eval(item)? {
            BOXED => reduction.add(self.unpack(BOXED), &mut self.meter)?,
            n => reduction.add_int(n, &mut self.meter)?,
        };
        Ok(if is_settled { Flow::Break } else { Flow::Next })
    }

    #[inline(never)]
    fn for_clause(
        &mut self,
        lanes: &[Lane],
        rest: &[Clause],
        item: &Expr,
        reduction: &mut Reduction,
        span: Span,
    ) -> Result<Flow> {
        self.walk(lanes, span, |run| run.clauses(rest, item, reduction, span))
    }
}

fn cursor_over(sequence: Value) -> Result<Cursor> {
    match sequence {
        Value::List(list) => Ok(Cursor::List(list, 0)),
        other => Err(misfit("a list", &other)),
    }
}
