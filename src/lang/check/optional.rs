//! Finds what is given `None` anywhere, so that its type can allow that from the start.

use std::collections::HashMap;

use super::Checker;
use super::types::Ty;
use crate::lang::syntax::ast::{self, Expr, ExprKind, Stmt, StmtKind};

/// Variables that get `None`, each with how many lists down.
pub type GivenNone<'a> = HashMap<&'a str, u32>;

fn may_be_none(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Choose(parts) => parts[1..].iter().any(may_be_none),
        _ => value.name() == Some("None"),
    }
}

fn note<'a>(target: &'a Expr, value: &Expr, depth: u32, found: &mut GivenNone<'a>) {
    match (&target.kind, &value.kind) {
        (ExprKind::List(targets, _), ExprKind::List(values, _)) => {
            targets.iter().zip(values).for_each(|(target, value)| note(target, value, 0, found));
        }
        (ExprKind::Index(list, _), _) => note(list, value, depth + 1, found),
        (ExprKind::Name(name), _) if may_be_none(value) => _ = found.insert(name, depth),
        _ => {}
    }
}

impl<'a> Checker<'a> {
    /// A file may have a `None` of its own.
    fn has_none(&self) -> bool {
        !self.globals.contains_key("None")
    }

    pub(super) fn given_none(&self, body: &'a [Stmt]) -> GivenNone<'a> {
        let (mut found, mut is_ours) = (GivenNone::new(), self.has_none());
        ast::walk(body, &mut |stmt| match &stmt.kind {
            StmtKind::Assign(targets, value) => targets.iter().for_each(|target| {
                is_ours &= target.name() != Some("None");
                note(target, value, 0, &mut found);
            }),
            StmtKind::Part(fields) => {
                let emptied = fields.iter().filter(|(_, value)| may_be_none(value));
                found.extend(emptied.map(|(name, _)| (name.text.as_str(), 0)));
            }
            _ => {}
        });
        if is_ours { found } else { GivenNone::new() }
    }

    /// The type of a function's result, before its body has been checked.
    pub(super) fn result_of(&mut self, body: &[Stmt]) -> Ty {
        let (mut is_optional, mut components) = (false, Vec::new());
        ast::walk(body, &mut |stmt| {
            let StmtKind::Return(Some(value)) = &stmt.kind else { return };
            is_optional |= may_be_none(value);
            if let ExprKind::List(items, ast::Brackets::Round) = &value.kind {
                components.resize(items.len().max(components.len()), false);
                components.iter_mut().zip(items).for_each(|(is, item)| *is |= may_be_none(item));
            }
        });
        let mut ty = self.types.fresh();
        if self.has_none() && components.contains(&true) {
            let part = |is_optional| {
                let part = self.types.fresh();
                if is_optional { self.types.optional(part) } else { part }
            };
            let parts: Vec<_> = components.into_iter().map(part).collect();
            ty = self.types.tuple(&parts);
        }
        if self.has_none() && is_optional { self.types.optional(ty) } else { ty }
    }

    /// The type with `None` allowed so many lists down, if it is known that far.
    pub(super) fn allowing_none(&mut self, ty: Ty, depth: Option<u32>) -> Ty {
        let ty = self.types.resolve(ty);
        match depth.filter(|&depth| depth <= ty.depth && !ty.inner(depth).is_unknown()) {
            Some(depth) => self.types.optional(ty.inner(depth)).deeper(depth),
            None => ty,
        }
    }
}
