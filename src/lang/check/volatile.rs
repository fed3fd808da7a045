//! Changes made in the middle of an expression, such as by `pop` or `:=`.
//!
//! Lowering reads an operand again rather than copy it, which is right only if nothing changes it
//! in between.

use super::Checker;
use super::methods::is_change;
use crate::lang::ir::Span;
use crate::lang::syntax::ast::{Expr, ExprKind};

#[derive(Default)]
pub struct Volatile<'a> {
    /// Each variable that a method changes, how far inside it, and where.
    changed: Vec<(&'a str, usize, Span)>,
    pub has_binding: bool,
    /// A call of a function that may change a judge's variables.
    closure: Option<Span>,
}

impl Volatile<'_> {
    pub fn has_any(&self) -> bool {
        self.has_binding || self.closure.is_some() || !self.changed.is_empty()
    }
}

/// The variable that a place lies in, and how far inside it.
fn root(place: &Expr) -> Option<(&str, usize)> {
    match &place.kind {
        ExprKind::Index(of, _) | ExprKind::Method(of, _) => {
            root(of).map(|(name, depth)| (name, depth + 1))
        }
        _ => place.name().map(|name| (name, 0)),
    }
}

impl<'a> Checker<'a> {
    /// Checks something made of these expressions, unless it is part of a larger whole.
    pub(super) fn watching<T>(
        &mut self,
        exprs: impl FnOnce() -> Vec<&'a Expr>,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if self.scope.volatile.is_some() {
            return check(self);
        }
        let (mut found, mut pending) = (Volatile::default(), exprs());
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                ExprKind::Bind(..) => found.has_binding = true,
                ExprKind::Method(of, call) if is_change(&call.name.text) => {
                    found.changed.extend(root(of).map(|(name, depth)| (name, depth, expr.span)));
                }
                ExprKind::Call(call) if self.closure(&call.name.text).is_some() => {
                    found.closure = Some(expr.span)
                }
                ExprKind::Name(name) if self.closure(name).is_some() => {
                    found.closure = Some(expr.span)
                }
                _ => {}
            }
            pending.extend(expr.kind.children());
        }
        self.scope.volatile = Some(found);
        let checked = check(self);
        self.scope.volatile = None;
        checked
    }

    pub(super) fn is_volatile(&self) -> bool {
        self.scope.volatile.as_ref().is_some_and(Volatile::has_any)
    }

    /// A value of `dict` is changed where it lies, so its keys must stay put until then.
    pub(super) fn refuse_shifting_keys(&mut self, dict: &Expr) {
        let Some(((name, depth), volatile)) = root(dict).zip(self.scope.volatile.as_ref()) else {
            return;
        };
        let shifts = |&&(other, inside, span): &&(&str, usize, Span)| {
            other == name && inside <= depth && span.start != dict.span.start
        };
        let is_private = self.scope.is_closure && self.scope.names.contains_key(name);
        let by_method = volatile.changed.iter().find(shifts).map(|&(.., span)| span);
        if let Some(span) = by_method.or(volatile.closure.filter(|_| !is_private)) {
            let message =
                format!("this may change `{name}` while one of its values is being changed");
            self.advise(span, message, "assign its result to a name first");
        }
    }
}
