//! Warnings for code that counts on lists being shared, as they are in Python.

use std::collections::BTreeMap;

use super::Checker;
use super::scope::Context;
use crate::lang::ir::Span;
use crate::lang::syntax::ast::{self, ExprKind, StmtKind};

/// Local lists that were changed, and have not been read since.
pub type Unread<'a> = BTreeMap<&'a str, Span>;

/// The variable that an expression is, or is an element of.
pub(super) fn root_name(mut list: &ast::Expr) -> Option<&str> {
    while let ExprKind::Index(outer, _) = &list.kind {
        list = outer;
    }
    if let ExprKind::Name(name) = &list.kind { Some(name) } else { None }
}

impl<'a> Checker<'a> {
    pub(super) fn warn(&mut self, span: Span, message: String) {
        const MOST: usize = 10;
        if self.program.warnings.len() < MOST && !self.ignores_types {
            let warning = format!("{}: {message}", self.program.sources.locate(span));
            if !self.program.warnings.contains(&warning) {
                self.program.warnings.push(warning);
            }
        }
    }

    pub(super) fn note_read(&mut self, name: &'a str) {
        self.scope.retyping.note_read(name);
        self.scope.unread_changes.remove(name);
        *self.scope.reads.entry(name).or_default() += 1;
    }

    /// `list` is a list that `pop` takes from.
    pub(super) fn note_taking(&mut self, list: &'a ast::Expr) {
        root_name(list).into_iter().for_each(|name| self.note_read(name));
    }

    /// `list` is a list that a statement changes in place.
    pub(super) fn note_change(&mut self, list: &'a ast::Expr) {
        let is_own = |name: &&str| self.scope.names.contains_key(name) && !name.starts_with('_');
        let Some(name) = root_name(list).filter(is_own) else { return };
        let is_shared =
            self.scope.context == Context::Judge && self.closures.shared.contains_key(name);
        self.scope.changed.entry(name).or_insert(list.span);
        if !self.scope.retyping.is_carried(name) && !is_shared {
            self.scope.unread_changes.insert(name, list.span);
        }
    }

    /// For a function that seems to be called for what it does to an argument.
    pub(super) fn warn_of_changed_arguments(&mut self, function: &ast::Function, has_result: bool) {
        let has_effect = has_result || self.units[self.scope.unit].prints();
        for (ast::Name { text: name, .. }, _) in &function.args {
            let is_read = self.scope.reads.get(name.as_str()).is_some_and(|&reads| reads > 0);
            if let Some(&span) =
                self.scope.changed.get(name.as_str()).filter(|_| !(has_effect && is_read))
            {
                let message = format!(
                    "`{name}` is a copy, so the caller will not see this change; return it, or in a \
                     judge define the function there and use the judge's own variable"
                );
                self.warn(span, message);
            }
        }
    }

    pub(super) fn warn_of_unread_changes(&mut self) {
        for (name, span) in std::mem::take(&mut self.scope.unread_changes) {
            self.scope.changed.remove(name);
            let message = format!(
                "`{name}` is changed and not read again; lists are copied when they are assigned \
                 or passed, so no other list changes"
            );
            self.warn(span, message);
        }
    }

    pub(super) fn warn_of_growth(&mut self, items: &ast::Expr, body: &'a [ast::Stmt]) {
        let ExprKind::Name(walked) = &items.kind else { return };
        let is_walked = |list: &ast::Expr| matches!(&list.kind, ExprKind::Name(it) if it == walked);
        let (mut growth, mut may_leave) = (None, false);
        ast::walk(body, &mut |stmt| {
            may_leave |=
                growth.is_some() && matches!(stmt.kind, StmtKind::Break | StmtKind::Return(_));
            let grows = match &stmt.kind {
                StmtKind::Eval(ast::Expr { kind: ExprKind::Method(list, call), .. }) => {
                    is_walked(list) && matches!(&*call.name.text, "append" | "extend" | "insert")
                }
                StmtKind::Update(list, ..) => is_walked(list),
                _ => false,
            };
            growth = growth.or(grows.then_some(stmt.span));
        });
        if let Some(span) = growth.filter(|_| !may_leave) {
            let message = format!(
                "the loop walks `{walked}` as it was at first, and will not see this; for a queue \
                 use `while` and an index, or else loop over `{walked}[:]`"
            );
            self.warn(span, message);
        }
    }
}
