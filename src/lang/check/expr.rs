//! Expressions.

use super::build::{self, builtin};
use super::scope::{Binding, Context};
use super::types::{Base, Ty};
use super::{Checker, Typed};
use crate::lang::ir::{BinaryOp, Builtin, Expr, ExprKind, Reduce, SliceBounds, Span, UnaryOp};
use crate::lang::syntax::ast::{self, Brackets};
use crate::lang::syntax::with_stack;
use crate::lang::{Form, Value};
use crate::text::shortened;

impl<'a> Checker<'a> {
    /// An expression whose result is used, and must not be `None`.
    pub(super) fn value(&mut self, expr: &'a ast::Expr) -> Typed {
        let value = self.maybe(expr);
        self.present(value)
    }

    /// An expression whose result is used, and may be `None`.
    pub(super) fn maybe(&mut self, expr: &'a ast::Expr) -> Typed {
        let value = self.expr(expr);
        if value.ty != Ty::NOTHING {
            return value;
        }
        let (ast::ExprKind::Call(call) | ast::ExprKind::Method(_, call)) = &expr.kind else {
            return self.unknown(expr.span);
        };
        let error =
            self.error(expr.span, format!("`{}` gives no value", shortened(&call.name.text)));
        self.report(match (&expr.kind, call.name.text.as_str()) {
            (ast::ExprKind::Method(..), "sort") => error.help("`sorted(xs)` gives a sorted copy"),
            (ast::ExprKind::Method(..), _) => error.help("it changes its list in place"),
            (_, "print") => error,
            _ => error.help("it has no `return` with a value"),
        });
        self.unknown(expr.span)
    }

    pub(super) fn typed(&mut self, expr: &'a ast::Expr, ty: Ty) -> Expr {
        let value = self.maybe(expr);
        self.expect(value, ty)
    }

    pub(super) fn int(&mut self, expr: &'a ast::Expr) -> Expr {
        self.typed(expr, Ty::INT)
    }

    /// A value with a content of its own, to print or to compare.
    pub(super) fn printable(&mut self, expr: &'a ast::Expr) -> Typed {
        let value = self.maybe(expr);
        self.refuse_answer(&value);
        value
    }

    pub(super) fn refuse_answer(&mut self, value: &Typed) {
        if self.types.holds(value.ty, |base, _| base == Base::Answer) {
            let error = self.error(value.expr.span, "an answer is not a value by itself");
            self.report_type(error.help("read one of its attributes, such as `.win` or `.score`"));
        }
        self.refuse_fractions(value);
    }

    /// The same, or one fraction.
    pub(super) fn printable_or_fraction(&mut self, expr: &'a ast::Expr) -> Typed {
        let value = self.maybe(expr);
        if !self.is_fraction(value.ty) {
            self.refuse_answer(&value);
        }
        value
    }

    /// What a list holds.
    pub(super) fn item_of(&mut self, list: &Typed) -> Ty {
        self.types.item(list.ty).unwrap_or_else(|| {
            self.mismatch(list.expr.span, "a list", list.ty);
            self.types.fresh()
        })
    }

    /// What a list holds, or the type that takes in all of a tuple's components.
    pub(super) fn common_item(&mut self, ty: Ty) -> Option<Ty> {
        match self.types.form(ty) {
            Some((Form::Tuple, parts)) => {
                parts.iter().try_fold(parts[0], |all, &it| self.common(all, it))
            }
            _ => self.types.item(ty),
        }
    }

    /// The list that a loop over a value walks, and the type of its items.
    pub(super) fn iterable(&mut self, value: Typed) -> (Expr, Ty) {
        let span = value.expr.span;
        if self.types.resolve(value.ty) == Ty::TEXT {
            let chars = self.builtin_node(Builtin::Chars, vec![value.expr], Ty::TEXT.list(), span);
            (chars.expr, Ty::TEXT)
        } else if let Some(dict) = self.as_dict(value.ty, span) {
            (dict.keys(value.expr), dict.key)
        } else if let Some(item) = self.types.part(value.ty, Form::Set) {
            (super::sets::members(value.expr, &self.sort(value.ty, span)), item)
        } else if let Some(item) = self.common_item(value.ty) {
            (self.coerce(value, item.list()), item)
        } else {
            let item = self.item_of(&value);
            (value.expr, item)
        }
    }

    pub(super) fn expr(&mut self, expr: &'a ast::Expr) -> Typed {
        let Typed { expr: lowered, ty } =
            self.watching(|| expr.kind.children(), |c| with_stack(|| c.lower(expr)));
        // A type that is too large stops here, lest it grow further.
        let is_compound = matches!(self.types.resolve(ty).base, Base::Compound(_));
        if is_compound && self.types.holds(ty, |_, _| false) {
            self.sort(ty, expr.span);
            return self.unknown(expr.span);
        }
        Typed { expr: Expr { span: expr.span, ..lowered }, ty }
    }

    fn lower(&mut self, expr: &'a ast::Expr) -> Typed {
        use ast::ExprKind as Ast;
        let span = expr.span;
        let (kind, ty) = match &expr.kind {
            Ast::Name(name) => return self.name(name, span),
            Ast::Call(call) => return self.call(call, span),
            Ast::Method(receiver, call) => return self.method(receiver, call, span),
            Ast::Attribute(answer, name) => return self.attribute(answer, name, span),
            Ast::Comprehension(inner) => return self.fold(inner, Reduce::List, None, span),
            Ast::And(operands) | Ast::Or(operands) => return self.logic(expr, operands),
            Ast::List(items, brackets) => return self.list(items, *brackets, span),
            Ast::Set(items) => return self.set_of(items, span),
            Ast::Dict(pairs) => {
                let is_empty = matches!(&pairs.kind, Ast::List(pairs, _) if pairs.is_empty());
                return self.dict_of(Some(&**pairs).filter(|_| !is_empty), span);
            }
            Ast::Compare(first, links) => return self.comparison(first, links, span),
            Ast::Index(of, index) => return self.index(of, index),
            Ast::Bind(name, value) => return self.perhaps(|checker| checker.bind(name, value)),
            Ast::Starred(_) => {
                self.refuse(
                    span,
                    "`*` unpacks only in a list, a set, a target or a call that takes it",
                );
                return self.unknown(span);
            }
            Ast::Lambda(..) => {
                let help = "a function with a name is a `def` at the top level";
                self.advise(span, "a lambda goes only in `key=`, `map` and `filter`", help);
                return self.unknown(span);
            }
            Ast::Literal(text @ Value::Shown(_)) => {
                (ExprKind::Literal(text.held().clone()), Ty::TEXT)
            }
            Ast::Literal(number) => (ExprKind::Literal(number.clone()), Ty::INT),
            Ast::Format(pieces) => {
                let pieces = pieces.iter().map(|it| self.piece(&it.value, it.padding.as_ref()));
                return Typed { expr: super::text::format(pieces.collect(), span), ty: Ty::TEXT };
            }
            Ast::Unary(UnaryOp::Not, operand) => {
                (ExprKind::Unary(UnaryOp::Not, self.condition(operand).expr.into()), Ty::INT)
            }
            Ast::Unary(op, operand) => {
                let operand = self.maybe(operand);
                if *op == UnaryOp::Negate && self.is_fraction(operand.ty) {
                    let zero = Typed { expr: super::build::int(0, span), ty: Ty::INT };
                    return self.fraction_binary(
                        crate::lang::ir::BinaryOp::Sub,
                        zero,
                        operand,
                        span,
                    );
                }
                (ExprKind::Unary(*op, self.expect(operand, Ty::INT).into()), Ty::INT)
            }
            Ast::Binary(op, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                return self.binary(*op, left, right, span);
            }
            Ast::Choose(parts) => {
                let [condition, yes, no] = &**parts;
                // A name that the condition binds may be read on either side.
                let (condition, yes) = (self.condition(condition).expr, self.maybe(yes));
                let no = self.maybe(no);
                return self.either(condition, yes, no);
            }
            Ast::Through(first, last) => {
                (ExprKind::Through(self.int(first).into(), self.int(last).into()), Ty::INTS)
            }
            Ast::Slice(of, bounds) => {
                let of = self.value(of);
                if self.types.resolve(of.ty) != Ty::TEXT {
                    self.item_of(&of);
                }
                (ExprKind::Slice(of.expr.into(), self.slice_bounds(bounds)), of.ty)
            }
        };
        self.node(kind, ty, span)
    }

    /// `name := value`.
    fn bind(&mut self, name: &'a ast::Expr, value: &'a ast::Expr) -> Typed {
        let Typed { expr, ty } = self.maybe(value);
        let (target, read) = self.spare(expr.ty.clone(), name.span);
        let (mut stmts, mut after) = (vec![build::assign(target, expr)], Vec::new());
        let target = self.target(name, ty, value.span, Binding::Statement, &mut after);
        stmts.push(build::assign(target, read.clone()));
        stmts.extend(after);
        self.scope.binds_in_expression = true;
        Typed { expr: read.after(stmts), ty }
    }

    fn index(&mut self, of: &'a ast::Expr, index: &'a ast::Expr) -> Typed {
        let (span, of) = (of.span.to(index.span), self.value(of));
        if let Some(dict) = self.as_dict(of.ty, span) {
            return self.look_up(&dict, of.expr, index);
        } else if let Some((at, ty)) = self.component(of.ty, index) {
            return Typed { expr: of.expr.component(&self.sort(of.ty, span), at), ty };
        } else if self.types.resolve(of.ty) == Ty::TEXT {
            let code = Expr { span, ..of.expr.at(self.list_index(index)) };
            return Typed { expr: code.in_list(), ty: Ty::TEXT };
        }
        let item = self.item_of(&of);
        let kind = ExprKind::Index(of.expr.into(), self.list_index(index).into());
        self.node(kind, item, span)
    }

    /// Which component of a mixed tuple a plain number picks, and its type.
    pub(super) fn component(&mut self, tuple: Ty, index: &ast::Expr) -> Option<(usize, Ty)> {
        let (_, parts) = self.types.form(tuple).filter(|(form, _)| *form == Form::Tuple)?;
        let ast::ExprKind::Literal(Value::Int(index)) = index.kind else { return None };
        let at = crate::lang::ops::sequence::offset(index, parts.len())?;
        Some((at, parts[at]))
    }

    pub(super) fn list_index(&mut self, index: &'a ast::Expr) -> Expr {
        if matches!(index.kind, ast::ExprKind::List(_, Brackets::Round)) {
            let error = self.error(index.span, "only a dict takes a tuple as an index");
            self.report_type(error.help("index one list at a time: `grid[r][c]`"));
        }
        self.int(index)
    }

    pub(super) fn slice_bounds(&mut self, bounds: &'a [Option<ast::Expr>; 3]) -> Box<SliceBounds> {
        let [start, stop, step] = bounds.each_ref().map(|bound| Some(self.int(bound.as_ref()?)));
        Box::new(SliceBounds { start, stop, step })
    }

    pub(super) fn list(&mut self, items: &'a [ast::Expr], brackets: Brackets, span: Span) -> Typed {
        let item = |item: &'a ast::Expr| match &item.kind {
            ast::ExprKind::Starred(list) => {
                let (expr, ty) = self.items(list);
                Typed { expr, ty }
            }
            _ => self.maybe(item),
        };
        let values: Vec<_> = items.iter().map(item).collect();
        let types: Vec<_> = values.iter().map(|value| value.ty).collect();
        let has_stars = items.iter().any(ast::Expr::is_starred);
        let mut ty = types.first().copied().unwrap_or_else(|| self.types.fresh());
        let is_tuple = match brackets {
            Brackets::Pair => true,
            Brackets::Square if self.scope.context != Context::Formula => false,
            _ => !types.iter().all(|&other| self.types.can_unify(ty, other)),
        };
        if is_tuple && !has_stars {
            let ty = self.types.tuple(&types);
            let values = values.into_iter().map(|value| value.expr).collect();
            return Typed { expr: build::tuple(&self.sort(ty, span), values, span), ty };
        }
        for value in &values {
            let Some(both) = self.common(ty, value.ty) else {
                let [first, this] = [ty, value.ty].map(|ty| self.types.describe(ty));
                let message = format!("this is {this}, but the first item is {first}");
                let error = self.error(value.expr.span, message);
                self.report_type(
                    error.help("the items of a list have one type; a tuple may mix them"),
                );
                return Typed { expr: build::int(0, span), ty: ty.list() };
            };
            ty = both;
        }
        if !has_stars {
            let values = values.into_iter().map(|value| self.coerce(value, ty)).collect();
            return self.node(ExprKind::List(values), ty.list(), span);
        }
        let run = |(value, source): (Typed, &ast::Expr)| match source.is_starred() {
            true => self.coerce(Typed { ty: value.ty.list(), ..value }, ty.list()),
            false => self.coerce(value, ty).in_list(),
        };
        let runs = values.into_iter().zip(items).map(run).collect();
        Typed { expr: concatenated(runs), ty: ty.list() }
    }

    pub(super) fn builtin_node(
        &mut self,
        which: Builtin,
        args: Vec<Expr>,
        ty: Ty,
        span: Span,
    ) -> Typed {
        Typed { expr: builtin(which, args, self.settled(ty, span), span), ty }
    }
}

/// One or more lists joined, in a tree of little depth.
pub fn concatenated(mut lists: Vec<Expr>) -> Expr {
    if lists.len() == 1 {
        return lists.remove(0);
    }
    let right = lists.split_off(lists.len() / 2);
    concatenated(lists).binary(BinaryOp::Add, concatenated(right))
}
