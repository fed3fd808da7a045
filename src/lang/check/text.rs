//! Text: its methods, and values turned into it.

use std::ops::RangeInclusive;

use super::build::{self, builtin, int, text};
use super::builtins::keyword;
use super::types::Ty;
use super::{Checker, Typed};
use crate::lang::ir::{
    Attribute, BinaryOp, Builtin, CompareOp, Expr, ExprKind, Reduce, Span, TextMethod, Type,
    UnaryOp,
};
use crate::lang::syntax::ast::{self, Call};
use crate::lang::syntax::with_stack;
use crate::lang::{Form, Sort};

/// A method's name, how many arguments it takes, their types, and its result.
type Signature = (&'static str, TextMethod, RangeInclusive<usize>, &'static [Ty], Ty);

/// A part to look for, and where to start and to end.
const PART_WITHIN: &[Ty] = &[Ty::TEXT, Ty::INT, Ty::INT];

pub const METHODS: &[Signature] = &[
    ("count", TextMethod::Count, 1..=3, PART_WITHIN, Ty::INT),
    ("find", TextMethod::Find, 1..=3, PART_WITHIN, Ty::INT),
    ("rfind", TextMethod::RFind, 1..=3, PART_WITHIN, Ty::INT),
    ("index", TextMethod::Index, 1..=3, PART_WITHIN, Ty::INT),
    ("rindex", TextMethod::RIndex, 1..=3, PART_WITHIN, Ty::INT),
    ("startswith", TextMethod::StartsWith, 1..=3, PART_WITHIN, Ty::INT),
    ("endswith", TextMethod::EndsWith, 1..=3, PART_WITHIN, Ty::INT),
    ("split", TextMethod::Split, 0..=2, &[Ty::TEXT, Ty::INT], Ty::TEXT.list()),
    ("strip", TextMethod::Strip, 0..=1, &[Ty::TEXT], Ty::TEXT),
    ("lstrip", TextMethod::LStrip, 0..=1, &[Ty::TEXT], Ty::TEXT),
    ("rstrip", TextMethod::RStrip, 0..=1, &[Ty::TEXT], Ty::TEXT),
    ("replace", TextMethod::Replace, 2..=3, &[Ty::TEXT, Ty::TEXT, Ty::INT], Ty::TEXT),
    ("upper", TextMethod::Upper, 0..=0, &[], Ty::TEXT),
    ("lower", TextMethod::Lower, 0..=0, &[], Ty::TEXT),
    ("zfill", TextMethod::ZFill, 1..=1, &[Ty::INT], Ty::TEXT),
    ("isdigit", TextMethod::IsDigit, 0..=0, &[], Ty::INT),
    ("isalpha", TextMethod::IsAlpha, 0..=0, &[], Ty::INT),
    ("isupper", TextMethod::IsUpper, 0..=0, &[], Ty::INT),
    ("islower", TextMethod::IsLower, 0..=0, &[], Ty::INT),
    ("isspace", TextMethod::IsSpace, 0..=0, &[], Ty::INT),
];

fn text_type() -> Type {
    Sort::Text.erased()
}

/// A text from integers and texts.
pub fn format(mut parts: Vec<Expr>, span: Span) -> Expr {
    match &parts[..] {
        [only] if only.ty != Type::Int => parts.remove(0),
        _ => builtin(Builtin::Format, parts, text_type(), span),
    }
}

/// Whether Python would make it `True` or `False`.
fn is_test(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::And(operands) | ExprKind::Or(operands) => operands.iter().all(is_test),
        ExprKind::Fold(fold) => matches!(fold.reduce, Reduce::Any | Reduce::All),
        kind => matches!(
            kind,
            ExprKind::Compare(..)
                | ExprKind::Unary(UnaryOp::Not | UnaryOp::Truth, _)
                | ExprKind::Attribute(_, Attribute::Win)
        ),
    }
}

/// An integer or a text that reads as `str` of the value does.
fn written(value: Expr, sort: Sort) -> Expr {
    let span = value.span;
    match sort {
        Sort::Int | Sort::Text => value,
        _ => builtin(Builtin::Str, vec![value, build::model(sort, span)], text_type(), span),
    }
}

impl<'a> Checker<'a> {
    pub(super) fn text_method(
        &mut self,
        receiver: Typed,
        (_, method, arity, types, result): &Signature,
        call: &'a Call,
        span: Span,
    ) -> Typed {
        let receiver = self.expect(receiver, Ty::TEXT);
        if !self.fits_signature(call, arity, &[], span) {
            return self.unusable(call, span);
        }
        let args = call.args.iter().zip(*types).map(|(arg, &ty)| self.typed(arg, ty));
        let args = [receiver].into_iter().chain(args).collect();
        self.builtin_node(Builtin::Text(*method), args, *result, span)
    }

    /// `str(test).lower()`, which is how Python prints `true`. Digits have no case, so it has no
    /// other use.
    pub(super) fn truth_in_words(&mut self, text: &Expr, call: &Call) -> Option<Typed> {
        let ExprKind::Builtin(Builtin::Format, parts) = &text.kind else { return None };
        let ([test], "lower" | "upper", []) = (&parts[..], call.name.text.as_str(), &call.args[..])
        else {
            return None;
        };
        if !is_test(test) {
            let help = "for a test, write `\"true\" if test else \"false\"`";
            self.report_type(
                self.error(call.name.span, "this text is an integer, which has no case").help(help),
            );
        }
        let words = if call.name.text == "lower" { ["true", "false"] } else { ["TRUE", "FALSE"] };
        let [yes, no] = words.map(|word| build::text(word, text.span));
        Some(Typed { expr: test.clone().choose(yes, no), ty: Ty::TEXT })
    }

    pub(super) fn join(&mut self, receiver: Typed, arg: &'a ast::Expr, span: Span) -> Typed {
        let (separator, (expr, part)) = (self.expect(receiver, Ty::TEXT), self.items(arg));
        if !self.fits(part, Ty::TEXT) {
            let found = self.types.describe(part.list());
            let error = self.error(arg.span, format!("expected a list of texts, found {found}"));
            self.report_type(error.help("write `str(x) for x in xs`"));
            return self.unknown(span);
        }
        let parts = self.coerce(Typed { expr, ty: part.list() }, Ty::TEXT.list());
        self.builtin_node(Builtin::Join, vec![separator, parts], Ty::TEXT, span)
    }

    /// An integer or a text to write. The sides of `a if c else b` may differ in type here.
    pub(super) fn shown(&mut self, expr: &'a ast::Expr) -> Expr {
        let ast::ExprKind::Choose(parts) = &expr.kind else {
            let value = self.printable_or_fraction(expr);
            if self.is_fraction(value.ty) {
                return self.fraction_text(value, None);
            }
            return written(value.expr, self.sort(value.ty, expr.span));
        };
        let [condition, yes, no] = &**parts;
        let yes = with_stack(|| self.shown(yes));
        let (condition, no) = (self.condition(condition).expr, with_stack(|| self.shown(no)));
        if yes.ty == no.ty {
            return condition.choose(yes, no);
        }
        condition.choose(format(vec![yes], expr.span), format(vec![no], expr.span))
    }

    /// What a failed `assert` or `require` says, or what `str` gives.
    pub(super) fn as_text(&mut self, expr: &'a ast::Expr) -> Typed {
        Typed { expr: format(vec![self.shown(expr)], expr.span), ty: Ty::TEXT }
    }

    /// A part of an f-string.
    pub(super) fn piece(&mut self, piece: &'a ast::Expr, padding: Option<&ast::Padding>) -> Expr {
        let Some(&ast::Padding { width, to_right, has_zeros, radix, places }) = padding else {
            return self.shown(piece);
        };
        // Each side of a choice is aligned by its own type.
        if let ast::ExprKind::Choose(parts) = &piece.kind {
            let [condition, yes, no] = &**parts;
            let yes = with_stack(|| self.piece(yes, padding));
            let condition = self.condition(condition).expr;
            return condition.choose(yes, with_stack(|| self.piece(no, padding)));
        }
        let (value, span, mut first) = (self.printable_or_fraction(piece), piece.span, Vec::new());
        let sort = self.sort(value.ty, span);
        let to_right = to_right.unwrap_or(sort != Sort::Text);
        let whole = if places.is_some() || sort == Sort::Fraction && !has_zeros && radix == 10 {
            self.fraction_text(value, places)
        } else if has_zeros || radix != 10 {
            digits(self.expect(value, Ty::INT), radix, if has_zeros { width.into() } else { 0 })
        } else {
            format(vec![written(value.expr, sort)], span)
        };
        let whole = self.keep(whole, &mut first);
        let missing = int(width.into(), span).binary(BinaryOp::Sub, whole.clone().length());
        let spaces = text(" ", span).binary(BinaryOp::Mul, missing);
        let (left, right) = if to_right { (spaces, whole) } else { (whole, spaces) };
        left.binary(BinaryOp::Add, right).after(first)
    }

    pub(super) fn binary_digits(&mut self, number: &'a ast::Expr, span: Span) -> Typed {
        let (number, mut first) = (self.int(number), Vec::new());
        let number = self.keep(number, &mut first);
        let is_negative = number.clone().compare(CompareOp::Lt, int(0, span));
        let prefix = is_negative.choose(text("-0b", span), text("0b", span));
        let size = builtin(Builtin::Abs, vec![number], Type::Int, span);
        Typed { expr: prefix.binary(BinaryOp::Add, digits(size, 2, 0)).after(first), ty: Ty::TEXT }
    }

    pub(super) fn print(&mut self, call: &'a Call, span: Span) -> Typed {
        self.note_print(span);
        let mut option = |name, default| match keyword(call, name) {
            Some(given) => self.typed(given, Ty::TEXT),
            None => text(default, span),
        };
        let mut args = vec![option("sep", " "), option("end", "\n")];
        if call.args.iter().any(ast::Expr::is_starred) {
            let lists = call.args.iter().map(|arg| self.printed_parts(arg, call.args.len() == 1));
            let all = super::expr::concatenated(lists.collect());
            let separator = std::mem::replace(&mut args[0], text("", span));
            args.push(builtin(Builtin::Join, vec![separator, all], text_type(), span));
        } else {
            args.extend(call.args.iter().map(|arg| self.shown(arg)));
        }
        let mut expr = builtin(Builtin::Print, args, Type::Nothing, span);
        if let Some(flush) = keyword(call, "flush") {
            let wanted = self.condition(flush).expr;
            let flush = builtin(Builtin::Flush, Vec::new(), Type::Nothing, span).into_stmt();
            let flush = build::when(wanted, vec![flush]);
            expr = build::effects(vec![expr.into_stmt(), flush], span);
        }
        Typed { expr, ty: Ty::NOTHING }
    }

    /// The list of texts that one argument of `print` stands for. Alone, it may hold integers.
    fn printed_parts(&mut self, arg: &'a ast::Expr, is_alone: bool) -> Expr {
        let ast::ExprKind::Starred(list) = &arg.kind else {
            return self.as_text(arg).expr.in_list();
        };
        let list = self.printable(list);
        let (sort, mut first) = (self.sort(list.ty, arg.span), Vec::new());
        let text = |value, sort| format(vec![written(value, sort)], arg.span);
        if let Some((Form::Tuple, parts)) = self.types.form(list.ty) {
            let whole = self.hold(list.expr, &mut first);
            let part =
                |(index, &ty)| text(whole.clone().component(&sort, index), self.sort(ty, arg.span));
            let parts = parts.iter().enumerate().map(part).collect();
            return build::tuple(&Sort::Text.list(), parts, arg.span).after(first);
        }
        let list = self.present(list);
        let (list, item) = self.iterable(list);
        match self.sort(item, arg.span) {
            Sort::Int if is_alone => list,
            Sort::Text => list,
            sort => self.mapped(list, |_, item| text(item, sort)),
        }
    }
}

fn digits(number: Expr, radix: i64, width: i64) -> Expr {
    let span = number.span;
    builtin(Builtin::Digits, vec![number, int(radix, span), int(width, span)], text_type(), span)
}
