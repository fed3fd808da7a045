//! Loop headers and comprehensions.

use super::scope::{Binding, names_in};
use super::types::Ty;
use super::{Checker, Typed, build};
use crate::lang::ir::{Clause, Expr, ExprKind, Fold, Lane, Reduce, Span, Stmt};
use crate::lang::syntax::{ast, with_stack};

/// A lane whose list is lowered and whose target is not yet, since no list may see a target.
struct Source<'a> {
    target: &'a ast::Expr,
    values: Expr,
    item: Ty,
    counts: bool,
}

impl<'a> Checker<'a> {
    /// `after` gets the statements that start each round.
    pub(super) fn lanes(
        &mut self,
        target: &'a ast::Expr,
        items: &'a ast::Expr,
        how: Binding,
        after: &mut Vec<Stmt>,
    ) -> Vec<Lane> {
        let mut sources = Vec::new();
        self.sources(target, items, &mut sources);
        let lane = |Source { target, values, item, counts }| {
            let target = self.target(target, item, values.span, how, after);
            if counts { Lane::Count(target, values) } else { Lane::Items(target, values) }
        };
        sources.into_iter().map(lane).collect()
    }

    /// Splits a `zip` or an `enumerate` that is unpacked at once, so its parts may differ in type.
    fn sources(&mut self, target: &'a ast::Expr, items: &'a ast::Expr, out: &mut Vec<Source<'a>>) {
        if let (ast::ExprKind::List(targets, _), ast::ExprKind::Call(call)) =
            (&target.kind, &items.kind)
            && self.user_function(&call.name.text).is_none()
            && !targets.iter().chain(&call.args).any(ast::Expr::is_starred)
        {
            let start = match (&call.args[..], &call.keywords[..]) {
                ([_], []) => Some(None),
                ([_, start], []) => Some(Some(start)),
                ([_], [(keyword, start)]) if keyword.text == "start" => Some(Some(start)),
                _ => None,
            };
            match (call.name.text.as_str(), &targets[..], start) {
                ("zip", [_, ..], _)
                    if call.args.len() == targets.len() && call.keywords.is_empty() =>
                {
                    for (target, items) in targets.iter().zip(&call.args) {
                        with_stack(|| self.sources(target, items, out));
                    }
                    return;
                }
                ("enumerate", [counter, item], Some(start)) => {
                    let values = match start {
                        Some(start) => self.int(start),
                        None => build::int(0, items.span),
                    };
                    out.push(Source { target: counter, values, item: Ty::INT, counts: true });
                    return with_stack(|| self.sources(item, &call.args[0], out));
                }
                _ => {}
            }
        }
        let values = self.value(items);
        let (values, item) = if self.types.resolve(values.ty) == Ty::INT {
            let error = self.error(items.span, "cannot loop over an integer");
            self.report_type(error.help("write `range(n)` or `1..n`"));
            (values.expr, self.types.fresh())
        } else {
            self.iterable(values)
        };
        out.push(Source { target, values, item, counts: false });
    }

    /// What each name in some targets means now, to [`uncover`](Self::uncover) later.
    pub(super) fn hidden_by(&self, targets: &'a [ast::Expr]) -> Vec<(&'a str, Option<usize>)> {
        let mut names = Vec::new();
        targets.iter().for_each(|target| names_in(target, &mut names));
        names.into_iter().map(|name| (name, self.scope.names.get(name).copied())).collect()
    }

    pub(super) fn uncover(&mut self, hidden: Vec<(&'a str, Option<usize>)>) {
        for (name, outer) in hidden.into_iter().rev() {
            match outer {
                Some(slot) => self.scope.names.insert(name, slot),
                None => self.scope.names.remove(name),
            };
        }
    }

    pub(super) fn fold(
        &mut self,
        comprehension: &'a ast::Comprehension,
        reduce: Reduce,
        default: Option<Typed>,
        span: Span,
    ) -> Typed {
        let mut hidden = Vec::new();
        let mut clauses = Vec::new();
        for clause in &comprehension.clauses {
            match clause {
                ast::Clause::If(condition) => {
                    clauses.push(Clause::If(self.condition(condition).expr))
                }
                ast::Clause::For(target, items) => {
                    hidden.extend(self.hidden_by(std::slice::from_ref(target)));
                    let mut after = Vec::new();
                    clauses.push(Clause::For(self.lanes(
                        target,
                        items,
                        Binding::Comprehension,
                        &mut after,
                    )));
                    if !after.is_empty() {
                        clauses.push(Clause::If(build::int(1, span).after(after)));
                    }
                }
            }
        }
        let (item, ty) = match reduce {
            Reduce::Any | Reduce::All => (self.condition(&comprehension.item).expr, Ty::INT),
            Reduce::Sum | Reduce::Xor => {
                let item = self.maybe(&comprehension.item);
                if reduce == Reduce::Sum && self.is_fraction(item.ty) {
                    self.uncover(hidden);
                    let all =
                        Fold { reduce: Reduce::List, clauses, item: item.expr, default: None };
                    let all = self.node(ExprKind::Fold(all.into()), Ty::FRACTION.list(), span);
                    return self.fraction_sum(all.expr);
                }
                (self.expect(item, Ty::INT), Ty::INT)
            }
            Reduce::Min | Reduce::Max => {
                let item = self.printable(&comprehension.item);
                let item = self.present(item);
                let common = default.as_ref().and_then(|default| self.common(item.ty, default.ty));
                let ty = common.unwrap_or(item.ty);
                (self.coerce(item, ty), ty)
            }
            Reduce::List => {
                let Typed { expr, ty } = self.maybe(&comprehension.item);
                (expr, ty.list())
            }
        };
        self.uncover(hidden);
        let default = default.map(|default| self.expect(default, ty));
        self.node(ExprKind::Fold(Fold { reduce, clauses, item, default }.into()), ty, span)
    }
}
