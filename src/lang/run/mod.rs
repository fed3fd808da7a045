//! The reference interpreter: a walk over the typed rules.
//!
//! Every expression evaluates to an `i64`, in registers. One value of it, [`BOXED`], means that
//! the real result waits in [`Run::boxed`]. So integer work never builds a [`Value`], and the
//! frames stay small enough for a million nested calls.

mod call;
mod console;
mod contest;
mod draws;
mod expr;
mod fields;
mod input;
mod loops;
mod machine;
mod moves;
mod setup;
mod stmt;
mod view;

use std::cell::Cell;

use hashbrown::HashMap;

use super::ir::{Expr, ExprKind, Program, Span, Thunk, Variable};
use super::ops::{Meter, Tally};
use super::value::Stopped;
use super::{Claimed, Position, Value};
use crate::game::{Budget, Error, Player, Result};
use console::Console;
pub(crate) use console::Oracle;
pub(crate) use contest::Contest;
pub(crate) use machine::Machine;
use moves::Effects;
pub(crate) use setup::Setup;
pub(crate) use view::flat_name;

const BOXED: i64 = i64::MIN;

/// What is kept from one call into the interpreter to the next, so that a call allocates nothing.
#[derive(Default)]
struct Workspace {
    stack: Vec<Value>,
    fields: Vec<Value>,
    path: Vec<i64>,
    /// The results of each `@cache` function.
    caches: Vec<HashMap<Box<[Value]>, Value>>,
    tally: Tally,
}

/// Everything that an expression can name. It can be borrowed while the meter runs.
struct Variables<'a> {
    setup: &'a Setup,
    /// The locals of every frame, with the arguments of calls under way on top.
    stack: Vec<Value>,
    /// Where the current frame starts.
    base: usize,
    fields: Vec<Value>,
}

/// One call into the interpreter. After an error it is only fit to be dropped.
struct Run<'a> {
    program: &'a Program,
    vars: Variables<'a>,
    meter: Meter<'a>,
    boxed: Value,
    /// What the last `return` gave.
    returned: i64,
    /// The indices of the places being assigned, innermost last.
    path: Vec<i64>,
    caches: &'a mut Vec<HashMap<Box<[Value]>, Value>>,
    depth: usize,
    /// The position that the call began with.
    origin: &'a Position,
    player: Player,
    stuck: Option<bool>,
    /// Where the running move's frame starts, which an error in a call does not disturb.
    rule_base: usize,
    /// How far from its ends a range of arguments is tried.
    reach: usize,
    effects: Effects,
    draws: draws::Draws,
    claims: Vec<(usize, Claimed)>,
    console: &'a mut dyn Console,
    /// In a judge's own body, which has no step limit.
    is_unlimited: bool,
    /// Where the step limit was passed, in case no loop takes the blame.
    stalled_at: Cell<Option<Span>>,
}

/// How a statement ends. As wide as a pointer, so that a `Result` of it comes back in registers.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(usize)]
enum Flow {
    Next,
    Break,
    Continue,
    Return,
    Skip,
}

impl Workspace {
    /// `None` if the latest call failed for this reason.
    fn unless<T>(&self, reason: Stopped, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(_) if self.tally.stopped == Some(reason) => Ok(None),
            result => result.map(Some),
        }
    }

    #[inline]
    fn run<T>(
        &mut self,
        setup: &Setup,
        budget: &Budget,
        origin: &Position,
        console: &mut dyn Console,
        work: impl FnOnce(&mut Run) -> Result<T>,
    ) -> Result<T> {
        self.fields.extend_from_slice(&origin.fields);
        let (stack, fields) = (std::mem::take(&mut self.stack), std::mem::take(&mut self.fields));
        let mut run = Run {
            program: &setup.program,
            vars: Variables { setup, stack, base: 0, fields },
            meter: Meter::new(budget, self.tally),
            boxed: Value::Nothing,
            returned: 0,
            path: std::mem::take(&mut self.path),
            caches: &mut self.caches,
            depth: 0,
            origin,
            player: origin.player,
            stuck: None,
            rule_base: 0,
            reach: usize::MAX,
            effects: Effects::default(),
            draws: draws::Draws::default(),
            claims: Vec::new(),
            console,
            is_unlimited: false,
            stalled_at: Cell::new(None),
        };
        let result = work(&mut run).map_err(|error| match run.stalled_at.get() {
            Some(span) => setup.program.sources.place(error, span),
            None => error,
        });
        let paid = run.meter.pay();
        (self.stack, self.fields, self.path) = (run.vars.stack, run.vars.fields, run.path);
        self.tally = run.meter.tally;
        self.stack.clear();
        self.fields.clear();
        self.path.clear();
        result.and_then(|result| paid.map(|()| result))
    }
}

impl Variables<'_> {
    #[inline(always)]
    fn get(&self, variable: Variable) -> &Value {
        match variable {
            Variable::Local(slot) => &self.stack[self.base + slot],
            Variable::Field(index) => &self.fields[index],
            Variable::Shared(slot) => &self.stack[slot],
        }
    }

    #[inline(always)]
    fn get_mut(&mut self, variable: Variable) -> &mut Value {
        match variable {
            Variable::Local(slot) => &mut self.stack[self.base + slot],
            Variable::Field(index) => &mut self.fields[index],
            Variable::Shared(slot) => &mut self.stack[slot],
        }
    }

    /// The value of an expression that needs no work, without a copy.
    #[inline(always)]
    fn held<'v>(&'v self, expr: &'v Expr) -> Option<&'v Value> {
        match &expr.kind {
            ExprKind::Variable(variable) => {
                Some(self.get(*variable)).filter(|value| !matches!(value, Value::Nothing))
            }
            ExprKind::Literal(value) => Some(value),
            ExprKind::Param(index) => Some(&self.setup.params[*index]),
            ExprKind::Const(index) => self.setup.consts[*index].get(),
            _ => None,
        }
    }
}

impl Run<'_> {
    /// Gives an error its place. The step limit waits for a loop to own up.
    #[cold]
    #[inline(never)]
    fn fail(&self, error: Error, span: Span) -> Error {
        if self.meter.is_out_of_steps() {
            self.stalled_at.set(self.stalled_at.get().or(Some(span)));
            return error;
        }
        self.program.sources.place(error, span)
    }

    #[cold]
    #[inline(never)]
    fn fault(&self, span: Span, message: impl Into<String>) -> Error {
        self.program.sources.error(span, message)
    }

    #[inline(always)]
    fn pack(&mut self, value: Value) -> i64 {
        match value {
            Value::Int(n) if n != BOXED => {
                // There is nothing to free, and this spares the call that would find that out.
                std::mem::forget(value);
                n
            }
            _ => {
                put(&mut self.boxed, value);
                BOXED
            }
        }
    }

    #[inline(always)]
    fn unpack(&mut self, packed: i64) -> Value {
        if packed == BOXED { std::mem::take(&mut self.boxed) } else { Value::Int(packed) }
    }

    /// Packs the result of an operation, or places its error.
    #[inline(always)]
    fn deliver(&mut self, result: Result<Value>, span: Span) -> Result<i64> {
        match result {
            Ok(value) => Ok(self.pack(value)),
            Err(error) => Err(self.fail(error, span)),
        }
    }

    #[inline(always)]
    fn value(&mut self, expr: &Expr) -> Result<Value> {
        let packed = self.eval(expr)?;
        Ok(self.unpack(packed))
    }

    /// Runs `work` in a new frame of unassigned locals.
    #[inline]
    fn in_frame<T>(
        &mut self,
        locals: usize,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let top = self.vars.stack.len();
        let outer = std::mem::replace(&mut self.vars.base, top);
        self.vars.stack.resize_with(top + locals, Value::default);
        let result = work(self)?;
        self.vars.stack.truncate(top);
        self.vars.base = outer;
        Ok(result)
    }

    /// Runs `work` under a step limit of its own.
    #[inline]
    fn counted_apart<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let left = self.meter.restart();
        let result = work(self)?;
        self.meter.allow(left);
        Ok(result)
    }

    fn thunk(&mut self, thunk: &Thunk) -> Result<Value> {
        self.counted_apart(|run| run.in_frame(thunk.locals, |run| run.value(&thunk.expr)))
    }

    fn holds(&mut self, thunk: &Thunk) -> Result<bool> {
        self.counted_apart(|run| run.in_frame(thunk.locals, |run| run.truth(&thunk.expr)))
    }
}

/// Assigns, without the call that drops the old value when that owns nothing.
#[inline(always)]
fn put(slot: &mut Value, value: Value) {
    let old = std::mem::replace(slot, value);
    if matches!(old, Value::Int(_) | Value::Nothing) {
        std::mem::forget(old);
    }
}
