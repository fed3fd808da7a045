//! Expressions.

use super::types::{Base, Ty};
use super::{Checker, Typed};
use crate::lang::Value;
use crate::lang::ir::{
    BinaryOp, Builtin, Clause, CompareOp, Expr, ExprKind, Fold, Lane, Reduce, SliceBounds, Span,
    UnaryOp, Variable,
};
use crate::lang::syntax::{ast, with_stack};
use crate::text::shortened;

impl<'a> Checker<'a> {
    /// An expression whose result is used.
    pub(super) fn value(&mut self, expr: &'a ast::Expr) -> Typed {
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
        let value = self.value(expr);
        self.expect(value, ty)
    }

    pub(super) fn int(&mut self, expr: &'a ast::Expr) -> Expr {
        self.typed(expr, Ty::INT)
    }

    /// A value with a content of its own, to print or to compare.
    pub(super) fn printable(&mut self, expr: &'a ast::Expr) -> Typed {
        let value = self.value(expr);
        self.refuse_answer(&value);
        value
    }

    /// A value that only becomes text, so that the sides of `a if c else b` may differ in type.
    pub(super) fn shown(&mut self, expr: &'a ast::Expr) -> Typed {
        let ast::ExprKind::Choose(parts) = &expr.kind else { return self.printable(expr) };
        let [condition, yes, no] = &**parts;
        let yes = with_stack(|| self.shown(yes));
        let (condition, no) = (self.condition(condition).expr, with_stack(|| self.shown(no)));
        let ty = Some(yes.ty).filter(|_| self.types.unify(yes.ty, no.ty));
        let [yes, no] = [yes.expr, no.expr].map(|side| match ty {
            Some(_) => side,
            None => {
                self.node(ExprKind::Builtin(Builtin::Str, vec![side]), Ty::TEXT, expr.span).expr
            }
        });
        let choice = ExprKind::Choose(condition.into(), yes.into(), no.into());
        self.node(choice, ty.unwrap_or(Ty::TEXT), expr.span)
    }

    pub(super) fn refuse_answer(&mut self, value: &Typed) {
        if self.types.resolve(value.ty).base == Base::Answer {
            let error = self.error(value.expr.span, "an answer is not a value by itself");
            self.report_type(error.help("read one of its attributes, such as `.win` or `.score`"));
        }
    }

    /// An expression of which only the truth is used, so `and` and `or` may mix types freely.
    pub(super) fn condition(&mut self, expr: &'a ast::Expr) -> Typed {
        let (ast::ExprKind::And(operands) | ast::ExprKind::Or(operands)) = &expr.kind else {
            let value = self.value(expr);
            if self.types.resolve(value.ty).depth == 0 {
                self.refuse_answer(&value);
            }
            return value;
        };
        let operands = operands.iter().map(|operand| with_stack(|| self.condition(operand)));
        let operands = operands.collect();
        self.mixed_logic(expr, operands)
    }

    pub(super) fn truth(&mut self, value: Typed) -> Typed {
        let span = value.expr.span;
        self.node(ExprKind::Unary(UnaryOp::Truth, value.expr.into()), Ty::INT, span)
    }

    /// What a list or a text holds.
    pub(super) fn item_of(&mut self, sequence: &Typed) -> Ty {
        if self.types.resolve(sequence.ty) == Ty::TEXT {
            return Ty::TEXT;
        }
        self.types.item(sequence.ty).unwrap_or_else(|| {
            self.mismatch(sequence.expr.span, "a list", sequence.ty);
            self.types.fresh()
        })
    }

    pub(super) fn expr(&mut self, expr: &'a ast::Expr) -> Typed {
        with_stack(|| self.lower(expr))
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
            Ast::List(items) => return self.list(items, span),
            Ast::Literal(value) => {
                let is_int = matches!(value, Value::Int(_) | Value::Big(_));
                (ExprKind::Literal(value.clone()), if is_int { Ty::INT } else { Ty::TEXT })
            }
            Ast::Format(pieces) => {
                let pieces = pieces
                    .iter()
                    .map(|piece| self.piece(&piece.value, piece.padding.as_ref()))
                    .collect();
                (ExprKind::Builtin(Builtin::Format, pieces), Ty::TEXT)
            }
            Ast::Unary(UnaryOp::Not, operand) => {
                (ExprKind::Unary(UnaryOp::Not, self.condition(operand).expr.into()), Ty::INT)
            }
            Ast::Unary(op, operand) => (ExprKind::Unary(*op, self.int(operand).into()), Ty::INT),
            Ast::Binary(op, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                let ty = self.binary_type(*op, left.ty, right.ty, span);
                (ExprKind::Binary(*op, left.expr.into(), right.expr.into()), ty)
            }
            Ast::Compare(first, links) => (self.comparison(first, links), Ty::INT),
            Ast::Choose(parts) => {
                let [condition, yes, no] = &**parts;
                let (yes, condition) = (self.value(yes), self.condition(condition).expr);
                let no = self.typed(no, yes.ty);
                (ExprKind::Choose(condition.into(), yes.expr.into(), no.into()), yes.ty)
            }
            Ast::Through(first, last) => {
                (ExprKind::Through(self.int(first).into(), self.int(last).into()), Ty::INTS)
            }
            Ast::Index(of, index) => {
                let of = self.value(of);
                let item = self.item_of(&of);
                (ExprKind::Index(of.expr.into(), self.int(index).into()), item)
            }
            Ast::Slice(of, bounds) => {
                let of = self.value(of);
                self.item_of(&of);
                (ExprKind::Slice(of.expr.into(), self.slice_bounds(bounds)), of.ty)
            }
        };
        self.node(kind, ty, span)
    }

    pub(super) fn slice_bounds(&mut self, bounds: &'a [Option<ast::Expr>; 3]) -> Box<SliceBounds> {
        let [start, stop, step] = bounds.each_ref().map(|bound| Some(self.int(bound.as_ref()?)));
        Box::new(SliceBounds { start, stop, step })
    }

    pub(super) fn list(&mut self, items: &'a [ast::Expr], span: Span) -> Typed {
        let mut ty = None;
        let mut lowered = Vec::with_capacity(items.len());
        for item in items {
            let item = self.value(item);
            let first = *ty.get_or_insert(item.ty);
            if !self.types.unify(first, item.ty) {
                let [first, this] = [first, item.ty].map(|ty| self.types.describe(ty));
                let message = format!("this is {this}, but the first item is {first}");
                let error = self.error(item.expr.span, message);
                self.report_type(error.help("the items of a list or a tuple have one type"));
            }
            lowered.push(item.expr);
        }
        let ty = ty.unwrap_or_else(|| self.types.fresh());
        self.node(ExprKind::List(lowered), ty.list(), span)
    }

    pub(super) fn binary_type(&mut self, op: BinaryOp, left: Ty, right: Ty, span: Span) -> Ty {
        let (left, right) = (self.types.resolve(left), self.types.resolve(right));
        // The operand types needed. An unknown one that might be a list is left open.
        let (result, needs) = match op {
            BinaryOp::Add if left != Ty::ANSWER => (left, [left, left]),
            BinaryOp::Mul if left.is_sequence() || left.is_unknown() && right == Ty::INT => {
                (left, [left, Ty::INT])
            }
            BinaryOp::Mul if right.is_sequence() || right.is_unknown() && left == Ty::INT => {
                (right, [Ty::INT, right])
            }
            _ => (Ty::INT, [Ty::INT, Ty::INT]),
        };
        if self.types.unify(left, needs[0]) && self.types.unify(right, needs[1]) {
            return result;
        }
        let [a, b] = [left, right].map(|ty| self.types.describe(ty));
        let error = self.error(span, format!("`{}` cannot combine {a} and {b}", symbol(op)));
        self.report_type(match op {
            _ if left == Ty::TEXT || right == Ty::TEXT => error.help("build text with f\"…{x}…\""),
            BinaryOp::Add if left.depth == right.depth + 1 => {
                error.help("to add one item to a list, write `xs + [x]`")
            }
            _ => error,
        });
        self.types.fresh()
    }

    fn comparison(
        &mut self,
        first: &'a ast::Expr,
        links: &'a [(CompareOp, ast::Expr)],
    ) -> ExprKind {
        let first = self.printable(first);
        let mut left = (first.ty, first.expr.span);
        let mut lowered = Vec::new();
        for (op, right) in links {
            let right = self.value(right);
            let is_search = matches!(op, CompareOp::In | CompareOp::NotIn);
            let other = if is_search { self.item_of(&right) } else { right.ty };
            if !self.types.unify(left.0, other) {
                let [a, b] = [left.0, right.ty].map(|ty| self.types.describe(ty));
                let message = match is_search {
                    true => format!("cannot look for {a} in {b}"),
                    false => format!("cannot compare {a} with {b}"),
                };
                self.report_type(self.error(left.1.to(right.expr.span), message));
            }
            left = (right.ty, right.expr.span);
            lowered.push((*op, right.expr));
        }
        ExprKind::Compare(first.expr.into(), lowered)
    }

    /// `and` or `or` for its value.
    fn logic(&mut self, expr: &ast::Expr, operands: &'a [ast::Expr]) -> Typed {
        let operands: Vec<_> = operands.iter().map(|operand| self.printable(operand)).collect();
        let ty = operands[0].ty;
        if !operands.iter().all(|operand| self.types.can_unify(ty, operand.ty)) {
            return self.mixed_logic(expr, operands);
        }
        let operands = operands.into_iter().map(|operand| self.expect(operand, ty)).collect();
        self.node(logic_kind(expr, operands), ty, expr.span)
    }

    fn mixed_logic(&mut self, expr: &ast::Expr, operands: Vec<Typed>) -> Typed {
        let as_integer = |operand: Typed| match self.types.resolve(operand.ty) {
            Ty::INT => operand.expr,
            _ => self.truth(operand).expr,
        };
        let operands = operands.into_iter().map(as_integer).collect();
        self.node(logic_kind(expr, operands), Ty::INT, expr.span)
    }

    /// A padded piece becomes `[" " * (width - len(s)) + s for s in [str(value)]][0]`.
    fn piece(&mut self, piece: &'a ast::Expr, padding: Option<&ast::Padding>) -> Expr {
        let Some(&ast::Padding { width, to_right, has_zeros, radix }) = padding else {
            return self.shown(piece).expr;
        };
        // Each side of a choice is aligned by its own type.
        if let ast::ExprKind::Choose(parts) = &piece.kind {
            let [condition, yes, no] = &**parts;
            let yes = with_stack(|| self.piece(yes, padding));
            let condition = self.condition(condition).expr;
            let no = with_stack(|| self.piece(no, padding));
            let choice = ExprKind::Choose(condition.into(), yes.into(), no.into());
            return self.node(choice, Ty::TEXT, piece.span).expr;
        }
        let mut value = self.printable(piece);
        let to_right = to_right.unwrap_or(self.types.resolve(value.ty) != Ty::TEXT);
        if has_zeros || radix != 10 {
            let (span, zeros) = (value.expr.span, if has_zeros { width.into() } else { 0 });
            let args = vec![
                self.expect(value, Ty::INT),
                self.integer(radix, span),
                self.integer(zeros, span),
            ];
            value = self.node(ExprKind::Builtin(Builtin::Digits, args), Ty::TEXT, span);
        }
        let (span, variable) = (value.expr.span, Variable::Local(self.scope.temporary(Ty::TEXT)));
        let target = self.whole(variable, Ty::TEXT, span);
        let mut node = |kind, ty| Box::new(self.node(kind, ty, span).expr);
        let text = node(ExprKind::Builtin(Builtin::Str, vec![value.expr]), Ty::TEXT);
        let texts = node(ExprKind::List(vec![*text]), Ty::TEXT.list());
        let [measured, kept] = [(); 2].map(|()| node(ExprKind::Variable(variable), Ty::TEXT));
        let [width, zero] =
            [width.into(), 0].map(|n| node(ExprKind::Literal(Value::Int(n)), Ty::INT));
        let length = node(ExprKind::Builtin(Builtin::Len, vec![*measured]), Ty::INT);
        let missing = node(ExprKind::Binary(BinaryOp::Sub, width, length), Ty::INT);
        let space = node(ExprKind::Literal(Value::char(' ')), Ty::TEXT);
        let spaces = node(ExprKind::Binary(BinaryOp::Mul, space, missing), Ty::TEXT);
        let (left, right) = if to_right { (spaces, kept) } else { (kept, spaces) };
        let item = *node(ExprKind::Binary(BinaryOp::Add, left, right), Ty::TEXT);
        let clauses = vec![Clause::For(vec![Lane::Items(target, *texts)])];
        let fold = Fold { reduce: Reduce::List, clauses, item, default: None };
        let padded = node(ExprKind::Fold(fold.into()), Ty::TEXT.list());
        *node(ExprKind::Index(padded, zero), Ty::TEXT)
    }
}

fn logic_kind(expr: &ast::Expr, operands: Vec<Expr>) -> ExprKind {
    match expr.kind {
        ast::ExprKind::And(_) => ExprKind::And(operands),
        _ => ExprKind::Or(operands),
    }
}

fn symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::FloorDiv => "//",
        BinaryOp::Mod => "%",
        BinaryOp::Pow => "**",
        BinaryOp::And => "&",
        BinaryOp::Or => "|",
        BinaryOp::Xor => "^",
        BinaryOp::Shl => "<<",
        BinaryOp::Shr => ">>",
    }
}
