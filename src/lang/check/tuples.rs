//! `zip`, `enumerate` and `product`, where their tuples are kept.

use super::build::{self, fold};
use super::builtins::keyword;
use super::types::Ty;
use super::{Checker, Typed};
use crate::lang::ir::{BinaryOp, Builtin, Clause, Expr, ExprKind, Lane, Reduce, Span, Type};
use crate::lang::syntax::ast::Call;

impl<'a> Checker<'a> {
    pub(super) fn tuples(&mut self, call: &'a Call, span: Span) -> Typed {
        let (name, args) = (call.name.text.as_str(), &call.args);
        if name == "enumerate" {
            let (items, item) = self.items(&args[0]);
            let start = self.int_or(args.get(1).or(keyword(call, "start")), 0, span);
            return self.enumerated(items, item, start, span);
        }
        let (rows, ty) = if let Some(rows) = call.spread() {
            let (rows, row) = self.items(rows);
            let (target, expr) = self.spare(rows.clone().at(build::int(0, span)).ty, span);
            let (items, item) = self.iterable(Typed { expr, ty: row });
            let rows = match items.kind {
                ExprKind::Variable(_) => rows,
                _ => fold(Reduce::List, vec![Clause::For(vec![Lane::Items(target, rows)])], items),
            };
            (rows, item.list().list())
        } else {
            let (columns, types): (Vec<_>, Vec<_>) = args.iter().map(|arg| self.items(arg)).unzip();
            if !types.iter().all(|&other| self.types.unify(types[0], other)) {
                return self.mixed(call, columns, &types, span);
            }
            let ty = types[0].list().list();
            if name == "zip" {
                return self.builtin_node(Builtin::Zip, columns, ty, span);
            }
            (self.node(ExprKind::List(columns), ty, span).expr, ty)
        };
        let rows = match keyword(call, "repeat") {
            Some(times) => rows.binary(BinaryOp::Mul, self.int(times)),
            None => rows,
        };
        let which = if name == "zip" { Builtin::Transpose } else { Builtin::Product };
        self.builtin_node(which, vec![rows], ty, span)
    }

    fn enumerated(&mut self, items: Expr, item: Ty, start: Expr, span: Span) -> Typed {
        if self.types.unify(item, Ty::INT) {
            return self.builtin_node(
                Builtin::Enumerate,
                vec![items, start],
                Ty::INTS.list(),
                span,
            );
        }
        let (pair, (counter, count)) =
            (self.types.tuple(&[Ty::INT, item]), self.spare(Type::Int, span));
        let held = self.settled(item, span);
        let (target, value) = self.spare(held, span);
        let lanes = Clause::For(vec![Lane::Items(target, items), Lane::Count(counter, start)]);
        let item = build::tuple(&self.sort(pair, span), vec![count, value], span);
        Typed { expr: fold(Reduce::List, vec![lanes], item), ty: pair.list() }
    }

    /// `zip` or `product` of lists that hold different types.
    fn mixed(&mut self, call: &Call, columns: Vec<Expr>, types: &[Ty], span: Span) -> Typed {
        let tuple = self.types.tuple(types);
        if call.name.text == "zip" {
            return Typed { expr: self.zipped(columns, tuple), ty: tuple.list() };
        } else if keyword(call, "repeat").is_some() {
            self.refuse(span, "`repeat` needs lists of one type");
        }
        let mut first = Vec::new();
        let walk = |column| {
            let column = self.keep(column, &mut first);
            self.each(column)
        };
        let (clauses, items) = columns.into_iter().map(walk).unzip();
        let item = build::tuple(&self.sort(tuple, span), items, span);
        Typed { expr: fold(Reduce::List, clauses, item).after(first), ty: tuple.list() }
    }

    /// The tuples of some lists' items, up to the end of the shortest.
    pub(super) fn zipped(&mut self, lists: Vec<Expr>, tuple: Ty) -> Expr {
        let (span, mut lanes, mut items) = (lists[0].span, Vec::new(), Vec::new());
        for list in lists {
            let (Clause::For(lane), item) = self.each(list) else { continue };
            lanes.extend(lane);
            items.push(item);
        }
        fold(
            Reduce::List,
            vec![Clause::For(lanes)],
            build::tuple(&self.sort(tuple, span), items, span),
        )
    }
}
