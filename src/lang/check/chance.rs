//! Draws, and the fractions in which theories and judges speak of expected values.

use super::build::{self, int};
use super::builtins::keyword;
use super::types::{Base, Ty};
use super::{Checker, Typed};
use crate::lang::ir::{
    Attribute, BinaryOp, Builtin, CompareOp, Expr, ExprKind, FractionOp, Lane, Span, Stmt,
    StmtKind, Type,
};
use crate::lang::syntax::ast::{self, Call};

/// A function of one of these names hides the built-in, wherever it is declared.
pub const NAMES: [&str; 3] = ["randint", "choice", "Fraction"];

impl<'a> Checker<'a> {
    /// The number of arguments is right.
    pub(super) fn chance_builtin(&mut self, call: &'a Call, span: Span) -> Typed {
        let args = &call.args;
        let (items, item, weights) = match call.name.text.as_str() {
            "Fraction" => {
                let top = self.value(&args[0]);
                let Some(bottom) = args.get(1).map(|it| self.value(it)) else {
                    return Typed { expr: self.as_fraction(top), ty: Ty::FRACTION };
                };
                return self.on_fractions(FractionOp::Divide, [top, bottom], span);
            }
            "randint" => {
                self.features.note("randint", span);
                let ends = ExprKind::Through(self.int(&args[0]).into(), self.int(&args[1]).into());
                (self.node(ends, Ty::INTS, span).expr, Ty::INT, None)
            }
            _ => {
                self.features.note("choice", span);
                let (items, item) = self.ordered_items(&args[0]);
                (
                    items,
                    item,
                    args.get(1).or(keyword(call, "weights")).map(|it| self.typed(it, Ty::INTS)),
                )
            }
        };
        self.note_draw(span);
        let model = build::model(self.sort(item, span), span);
        self.builtin_node(
            Builtin::Draw,
            [items, model].into_iter().chain(weights).collect(),
            item,
            span,
        )
    }

    pub(super) fn is_fraction(&mut self, ty: Ty) -> bool {
        self.types.resolve(ty) == Ty::FRACTION
    }

    /// Fractions are held as lists, which would sort and compare wrongly.
    pub(super) fn refuse_fractions(&mut self, value: &Typed) {
        if self.types.holds(value.ty, |base, _| base == Base::Fraction) {
            let error = self.error(value.expr.span, "a fraction cannot be used in this way");
            self.report_type(error.help("fractions take `+`, `-`, `*`, `**`, `sum`, comparisons, and `Fraction(a, b)` to divide"));
        }
    }

    pub(super) fn as_fraction(&mut self, value: Typed) -> Expr {
        if self.is_fraction(value.ty) {
            return value.expr;
        }
        let span = value.expr.span;
        let parts = vec![self.expect(value, Ty::INT), int(1, span), int(0, span)];
        self.node(ExprKind::List(parts), Ty::FRACTION, span).expr
    }

    fn on_fractions(&mut self, op: FractionOp, sides: [Typed; 2], span: Span) -> Typed {
        let args = sides.map(|side| self.as_fraction(side)).into();
        let ty = if op == FractionOp::Compare { Ty::INT } else { Ty::FRACTION };
        self.builtin_node(Builtin::Fraction(op), args, ty, span)
    }

    pub(super) fn fraction_binary(
        &mut self,
        op: BinaryOp,
        left: Typed,
        right: Typed,
        span: Span,
    ) -> Typed {
        if !matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Pow) {
            [&left, &right].into_iter().for_each(|side| self.refuse_fractions(side));
        }
        self.on_fractions(FractionOp::Binary(op), [left, right], span)
    }

    pub(super) fn fraction_comparison(
        &mut self,
        op: CompareOp,
        left: Typed,
        right: Typed,
        span: Span,
    ) -> Typed {
        let sign = self.on_fractions(FractionOp::Compare, [left, right], span);
        Typed { expr: sign.expr.compare(op, int(0, span)), ty: Ty::INT }
    }

    /// The sum of a list of fractions.
    pub(super) fn fraction_sum(&mut self, list: Expr) -> Typed {
        let (span, held) = (list.span, build::list_of(Type::Int));
        let zero = self.as_fraction(Typed { expr: int(0, span), ty: Ty::INT });
        let (total, so_far) = self.spare(held.clone(), span);
        let (target, item) = self.spare(held.clone(), span);
        let add = Builtin::Fraction(FractionOp::Binary(BinaryOp::Add));
        let body = vec![build::assign(
            total.clone(),
            build::builtin(add, vec![so_far.clone(), item], held, span),
        )];
        let each = Stmt { kind: StmtKind::For(vec![Lane::Items(target, list)], body), span };
        Typed { expr: so_far.after(vec![build::assign(total, zero), each]), ty: Ty::FRACTION }
    }

    /// As text, with so many decimal places or else as `str` gives it.
    pub(super) fn fraction_text(&mut self, value: Typed, places: Option<u16>) -> Expr {
        let (span, mut value) = (value.expr.span, self.as_fraction(value));
        // The solver can see to it that all of those digits are right.
        if let ExprKind::Attribute(_, Attribute::Expected(wanted)) = &mut value.kind {
            *wanted = places;
        }
        let args = [value].into_iter().chain(places.map(|it| int(it.into(), span))).collect();
        self.builtin_node(Builtin::Fraction(FractionOp::Text), args, Ty::TEXT, span).expr
    }

    /// `answer.residue(p)`.
    pub(super) fn residue(&mut self, answer: Typed, modulus: &'a ast::Expr, span: Span) -> Typed {
        let (answer, mut first) = (self.expect(answer, Ty::ANSWER), Vec::new());
        let answer = self.keep(answer, &mut first);
        first.push(
            build::builtin(Builtin::Modulus, vec![self.int(modulus)], Type::Nothing, span)
                .into_stmt(),
        );
        let residue =
            self.node(ExprKind::Attribute(answer.into(), Attribute::Residue(0)), Ty::INT, span);
        Typed { expr: residue.expr.after(first), ty: Ty::INT }
    }
}
