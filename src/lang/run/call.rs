//! Calls: functions, constants and built-ins.

use super::{BOXED, Flow, Run};
use crate::game::{Error, ErrorKind, Result};
use crate::lang::Value;
use crate::lang::ir::{Builtin, Expr, ExprKind, Function, Reduce, Span, Type};
use crate::lang::ops::reduction::Reduction;
use crate::lang::ops::{builtins, sequence};

const DEEPEST_CALL: usize = 1_000_000;
/// Enough for one function's body at the greatest syntax depth.
const STACK_NEEDED: usize = 512 << 10;
const STACK_SEGMENT: usize = 16 << 20;
/// Setting up this many locals counts as one more step.
const LOCALS_A_STEP: usize = 32;

impl Run<'_> {
    #[inline(never)]
    pub(super) fn call(&mut self, index: usize, args: &[Expr], call: &Expr) -> Result<i64> {
        let top = self.vars.stack.len();
        for arg in args {
            let packed = self.eval(arg)?;
            self.push(packed);
        }
        let function = &self.program.functions[index];
        if function.cached || self.is_unlimited || is_stack_low() {
            return self.call_with_care(index, top, &call.span);
        }
        self.enter(function, top, &call.span)
    }

    #[inline(never)]
    fn push(&mut self, packed: i64) {
        let value = self.unpack(packed);
        self.vars.stack.push(value);
    }

    /// Runs a function whose arguments are on the stack, from `top` on.
    #[inline(always)]
    fn enter(&mut self, function: &Function, top: usize, span: &Span) -> Result<i64> {
        let outer = self.open_frame(top + function.body.locals, top, span)?;
        let flow = self.block(&function.body.stmts)?;
        self.close_frame(outer);
        if flow == Flow::Return { Ok(self.returned) } else { self.fell_off(function, span) }
    }

    /// Gives the base of the frame that was current.
    #[inline(never)]
    fn open_frame(&mut self, end: usize, base: usize, span: &Span) -> Result<usize> {
        self.depth += 1;
        if self.depth > DEEPEST_CALL {
            let message = format!("calls are nested more than {DEEPEST_CALL} deep");
            let error = Error::new(ErrorKind::Limit, message).help("does the recursion ever stop?");
            return Err(self.fail(error, *span));
        }
        let more = end - self.vars.stack.len();
        self.meter
            .charge(1 + more / LOCALS_A_STEP)
            .and_then(|()| self.meter.reserve(&mut self.vars.stack, more))
            .map_err(|error| self.fail(error, *span))?;
        self.vars.stack.resize_with(end, Value::default);
        Ok(std::mem::replace(&mut self.vars.base, base))
    }

    #[inline(never)]
    fn close_frame(&mut self, outer: usize) {
        self.vars.stack.truncate(self.vars.base);
        self.vars.base = outer;
        self.depth -= 1;
    }

    #[inline(never)]
    fn fell_off(&mut self, function: &Function, span: &Span) -> Result<i64> {
        if function.returns == Type::Nothing {
            return Ok(0);
        }
        Err(self.fault(*span, format!("`{}` ended without returning a value", function.name)))
    }

    #[inline(never)]
    fn call_with_care(&mut self, index: usize, top: usize, span: &Span) -> Result<i64> {
        if self.is_unlimited {
            self.is_unlimited = false;
            let result = self.counted_apart(|run| run.call_with_care(index, top, span));
            self.is_unlimited = true;
            return result;
        }
        if is_stack_low() {
            return self.on_new_stack(*span, &mut |run| run.call_with_care(index, top, span));
        }
        let function = &self.program.functions[index];
        if !function.cached {
            return self.enter(function, top, span);
        }
        if let Some(known) = self.recall(index, top, span)? {
            return Ok(known);
        }
        let result = self.enter(function, top + function.args.len(), span)?;
        self.remember(index, top, result, span)
    }

    /// Looks up the arguments on the stack. If they are new, a copy goes on top for the function
    /// to use, and they stay below it as the key.
    #[inline(never)]
    fn recall(&mut self, index: usize, top: usize, span: &Span) -> Result<Option<i64>> {
        if self.caches.len() <= index {
            self.caches.resize_with(index + 1, Default::default);
        }
        let args = &self.vars.stack[top..];
        let weighed =
            self.meter.tick().and_then(|()| args.iter().try_for_each(|a| self.meter.weigh(a)));
        weighed.map_err(|error| self.fail(error, *span))?;
        let Some(known) = self.caches[index].get(args).cloned() else {
            self.vars.stack.extend_from_within(top..);
            return Ok(None);
        };
        self.vars.stack.truncate(top);
        Ok(Some(self.pack(known)))
    }

    #[inline(never)]
    fn remember(&mut self, index: usize, top: usize, result: i64, span: &Span) -> Result<i64> {
        let (result, cache) = (self.unpack(result), &self.caches[index]);
        if cache.len() == cache.capacity() {
            let room = self.meter.admit(2 * cache.allocation_size(), 1);
            room.map_err(|error| self.fail(error, *span))?;
        }
        self.caches[index].insert(self.vars.stack.drain(top..).collect(), result.clone());
        Ok(self.pack(result))
    }

    #[inline(never)]
    fn on_new_stack<T>(
        &mut self,
        span: Span,
        work: &mut dyn FnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.meter.admit(STACK_SEGMENT, 1).map_err(|error| self.fail(error, span))?;
        stacker::grow(STACK_SEGMENT, || work(self))
    }

    #[inline(never)]
    pub(super) fn constant(&mut self, index: usize) -> Result<Value> {
        let (cell, thunk) = (&self.vars.setup.consts[index], &self.program.consts[index].value);
        if let Some(known) = cell.get() {
            return Ok(known.clone());
        }
        if is_stack_low() {
            return self.on_new_stack(thunk.expr.span, &mut |run| run.constant(index));
        }
        let was_unlimited = std::mem::take(&mut self.is_unlimited);
        let value = self.thunk(thunk)?;
        self.is_unlimited = was_unlimited;
        Ok(cell.get_or_init(|| value).clone())
    }

    #[inline(never)]
    pub(super) fn builtin(&mut self, builtin: Builtin, args: &[Expr], call: &Expr) -> Result<i64> {
        let span = call.span;
        match (builtin, args) {
            (Builtin::Len, [of]) if let Some(of) = self.vars.held(of) => {
                let length = sequence::length(of).map(Value::from);
                self.deliver(length, span)
            }
            (
                Builtin::Reduce(reduce @ (Reduce::Min | Reduce::Max)),
                [Expr { kind: ExprKind::List(items), .. }],
            ) => self.extreme(reduce, items, span),
            (Builtin::Abs, [arg]) => match self.eval(arg)? {
                BOXED => {
                    self.push(BOXED);
                    self.apply(builtin, self.vars.stack.len() - 1, span)
                }
                n => Ok(n.abs()),
            },
            (Builtin::Ord | Builtin::ParseInt, [arg, radix @ ..])
                if let Some(&[code]) =
                    self.vars.held(arg).and_then(|it| it.as_list()?.as_ints())
                    && let Some(n) = one_letter(code, radix) =>
            {
                Ok(n)
            }
            _ => {
                let top = self.vars.stack.len();
                for arg in args {
                    let packed = self.eval(arg)?;
                    self.push(packed);
                }
                self.apply(builtin, top, span)
            }
        }
    }

    /// Calls a built-in on the arguments that are on the stack, from `top` on.
    #[inline(never)]
    fn apply(&mut self, builtin: Builtin, top: usize, span: Span) -> Result<i64> {
        let (args, meter) = (&self.vars.stack[top..], &mut self.meter);
        let result = match builtin {
            Builtin::Draw => meter
                .charge(args.get(2).and_then(Value::as_list).map_or(0, |it| it.len()))
                .and_then(|()| self.draws.draw(args)),
            _ if builtin.is_console() => self.console.call(builtin, args, meter),
            _ => builtins::call(builtin, args, meter),
        };
        self.vars.stack.truncate(top);
        self.deliver(result, span)
    }

    /// `min(a, b)`, without making the list.
    #[inline(never)]
    fn extreme(&mut self, reduce: Reduce, items: &[Expr], span: Span) -> Result<i64> {
        let mut best = BOXED;
        for (done, item) in items.iter().enumerate() {
            best = match self.eval(item)? {
                BOXED => return self.extreme_of_boxed(reduce, best, &items[done + 1..], span),
                n if done == 0 || (n < best) == (reduce == Reduce::Min) => n,
                _ => best,
            };
        }
        if items.is_empty() {
            self.deliver(Reduction::new(reduce).finish(None), span)
        } else {
            Ok(best)
        }
    }

    /// Goes on from a boxed item, which follows the plain integer `best` unless that is `BOXED`.
    #[inline(never)]
    fn extreme_of_boxed(
        &mut self,
        reduce: Reduce,
        best: i64,
        rest: &[Expr],
        span: Span,
    ) -> Result<i64> {
        let mut reduction = Reduction::new(reduce);
        let mut add = |run: &mut Self, item| {
            reduction.add(item, &mut run.meter).map_err(|error| run.fail(error, span))
        };
        let boxed = self.unpack(BOXED);
        add(self, boxed)?;
        if best != BOXED {
            add(self, Value::Int(best))?;
        }
        for item in rest {
            let item = self.value(item)?;
            add(self, item)?;
        }
        self.deliver(reduction.finish(None), span)
    }
}

#[inline]
fn is_stack_low() -> bool {
    stacker::remaining_stack().is_none_or(|left| left < STACK_NEEDED)
}

/// `ord` of a text of one character, or with a radix `int` of it, if that is quick.
#[inline]
fn one_letter(code: i64, radix: &[Expr]) -> Option<i64> {
    match radix {
        [] => Some(code).filter(|&code| code != BOXED),
        [Expr { kind: ExprKind::Literal(Value::Int(10)), .. }] => {
            u8::try_from(code).ok().filter(u8::is_ascii_digit).map(|digit| (digit - b'0').into())
        }
        _ => None,
    }
}
