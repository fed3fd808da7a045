//! Arithmetic, comparisons, `and` and `or`.

use super::build::{assign, builtin, int, when};
use super::types::Ty;
use super::{Checker, Typed};
use crate::lang::ir::{
    BinaryOp, Builtin, CompareOp, Expr, ExprKind, Span, TextMethod, Type, UnaryOp,
};
use crate::lang::syntax::{ast, with_stack};
use crate::lang::{Form, Sort};

/// One link of a comparison, with the types that its two sides are taken as.
type Link = (CompareOp, [Ty; 2]);

fn is_search(op: CompareOp) -> bool {
    matches!(op, CompareOp::In | CompareOp::NotIn)
}

impl<'a> Checker<'a> {
    pub(super) fn binary(&mut self, op: BinaryOp, left: Typed, right: Typed, span: Span) -> Typed {
        use BinaryOp::{And, Or, Sub, Xor};
        if self.is_fraction(left.ty) || self.is_fraction(right.ty) {
            return self.fraction_binary(op, left, right, span);
        }
        let form = [left.ty, right.ty].into_iter().find_map(|ty| Some(self.types.form(ty)?.0));
        if let (Some(Form::Set), Or | And | Sub | Xor) | (Some(Form::Dict), Or) = (form, op)
            && let Some(ty) = self.common(left.ty, right.ty)
        {
            let [a, b] = [left, right].map(|side| self.coerce(side, ty));
            let expr = match self.as_dict(ty, span) {
                Some(dict) => self.merge(&dict, a, b),
                None => {
                    let sort = self.sort(ty, span);
                    self.combine_sets(op, a, b, &sort)
                }
            };
            return Typed { expr: Expr { span, ..expr }, ty };
        }
        let Some((ty, [a, b])) = self.binary_types(op, left.ty, right.ty, span) else {
            return self.unknown(span);
        };
        let kind = ExprKind::Binary(op, self.coerce(left, a).into(), self.coerce(right, b).into());
        self.node(kind, ty, span)
    }

    /// The type of the result, and those that the operands are taken as.
    pub(super) fn binary_types(
        &mut self,
        op: BinaryOp,
        left: Ty,
        right: Ty,
        span: Span,
    ) -> Option<(Ty, [Ty; 2])> {
        let (left, right) = (self.types.resolve(left), self.types.resolve(right));
        // An unknown operand that might be a list is left open.
        let (result, needs) = match op {
            BinaryOp::Add if left != Ty::ANSWER => {
                let both = self.common(left, right).unwrap_or(left);
                (both, [both, both])
            }
            BinaryOp::Mul if left.is_sequence() || left.is_unknown() && right == Ty::INT => {
                (left, [left, Ty::INT])
            }
            BinaryOp::Mul if right.is_sequence() || right.is_unknown() && left == Ty::INT => {
                (right, [Ty::INT, right])
            }
            _ => (Ty::INT, [Ty::INT, Ty::INT]),
        };
        let is_compound = self.types.form(result).is_some() && self.types.item(result).is_none();
        if !is_compound && self.fits(left, needs[0]) && self.fits(right, needs[1]) {
            if let sort @ Sort::Of(..) = self.sort(result, span) {
                self.report_type(self.error(span, format!("`{}` cannot take {sort}", symbol(op))));
            }
            return Some((result, needs));
        }
        let [a, b] = [left, right].map(|ty| self.types.describe(ty));
        let error = self.error(span, format!("`{}` cannot combine {a} and {b}", symbol(op)));
        let is_set = self.types.part(left, Form::Set).is_some();
        self.report_type(match op {
            _ if left == Ty::TEXT || right == Ty::TEXT => error.help("build text with f\"…{x}…\""),
            _ if is_set => error.help("sets combine with each other by `|`, `&`, `-` and `^`"),
            BinaryOp::Add if left.depth == right.depth + 1 => {
                error.help("to add one item to a list, write `xs + [x]`")
            }
            _ => error,
        });
        None
    }

    pub(super) fn comparison(
        &mut self,
        first: &'a ast::Expr,
        rest: &'a [(CompareOp, ast::Expr)],
        span: Span,
    ) -> Typed {
        let (mut operands, mut links) = (vec![self.printable_or_fraction(first)], Vec::new());
        for (op, right) in rest {
            let (left, is_none) = (&operands[links.len()], right.name() == Some("None"));
            let right = self.maybe(right);
            if self.is_fraction(left.ty) || self.is_fraction(right.ty) {
                if rest.len() == 1 && !is_search(*op) {
                    return self.fraction_comparison(*op, operands.remove(0), right, span);
                }
                [left, &right].into_iter().for_each(|side| self.refuse_fractions(side));
            }
            // A function may be called with and without a value.
            if is_none
                && self.scope.instance.is_none()
                && self.types.part(right.ty, Form::Optional).is_some()
                && self.types.part(left.ty, Form::Optional).is_none()
                && !self.types.resolve(left.ty).is_unknown()
            {
                let found = self.types.describe(left.ty);
                self.warn(left.expr.span, format!("this is {found}, and so is never `None`"));
            }
            let Some(types) = self.link_types(*op, left.ty, right.ty) else {
                let [a, b] = [left.ty, right.ty].map(|ty| self.types.describe(ty));
                let message = match is_search(*op) {
                    true => format!("cannot look for {a} in {b}"),
                    false => format!("cannot compare {a} with {b}"),
                };
                self.report_type(self.error(left.expr.span.to(right.expr.span), message));
                rest[links.len() + 1..].iter().for_each(|(_, unread)| _ = self.maybe(unread));
                return Typed { expr: int(0, span), ty: Ty::INT };
            };
            links.push((*op, types));
            operands.push(right);
        }
        let mut sides = operands.windows(2).zip(&links);
        if !sides.all(|(sides, link)| self.is_plain_link(sides, link)) {
            let expr = self.chain(operands.remove(0), &mut operands.into_iter().zip(links));
            return Typed { expr: Expr { span, ..expr }, ty: Ty::INT };
        }
        let first = operands.remove(0).expr.into();
        let links = links.into_iter().zip(operands).map(|((op, _), right)| (op, right.expr));
        self.node(ExprKind::Compare(first, links.collect()), Ty::INT, span)
    }

    fn link_types(&mut self, op: CompareOp, left: Ty, right: Ty) -> Option<[Ty; 2]> {
        if matches!(op, CompareOp::Eq | CompareOp::Ne) {
            return self.common(left, right).map(|ty| [ty; 2]);
        }
        let mut present = |ty| self.types.part(ty, Form::Optional).unwrap_or(ty);
        let (bare, right) = (present(left), present(right));
        if !is_search(op) {
            return self.common(bare, right).map(|ty| [ty; 2]);
        } else if self.types.resolve(right) == Ty::TEXT {
            return self.types.unify(bare, Ty::TEXT).then_some([Ty::TEXT; 2]);
        }
        let (form, mut parts) = match self.types.form(right) {
            Some((form @ (Form::Set | Form::Dict), parts)) => (Some(form), parts.to_vec()),
            _ => (None, vec![self.common_item(right)?]),
        };
        parts[0] = self.common(parts[0], left)?;
        Some([parts[0], form.map_or(parts[0].list(), |form| self.types.compound(form, &parts))])
    }

    /// Whether the back ends' own comparison does it.
    fn is_plain_link(&mut self, sides: &[Typed], &(op, types): &Link) -> bool {
        let span = sides[0].expr.span;
        let [left, right] = types.map(|ty| self.sort(ty, span));
        let is_equality = matches!(op, CompareOp::Eq | CompareOp::Ne);
        (is_equality || !matches!(right.form(), Some(Form::Set | Form::Dict)))
            && right != Sort::Text
            && self.sort(sides[0].ty, span) == left
            && self.sort(sides[1].ty, span) == right
    }

    fn chain(
        &mut self,
        left: Typed,
        rest: &mut dyn ExactSizeIterator<Item = (Typed, Link)>,
    ) -> Expr {
        let (mut left, mut tests) = (left, Vec::new());
        while let Some((mut right, link)) = rest.next() {
            let mut first = Vec::new();
            if rest.len() > 0 {
                left.expr = self.keep(left.expr, &mut first);
                right.expr = self.keep(right.expr, &mut first);
            }
            let again = if rest.len() > 0 { right.expr.clone() } else { int(0, right.expr.span) };
            let next = Typed { expr: again, ty: right.ty };
            tests.push(self.link(left, right, link).after(first));
            left = next;
        }
        match &tests[..] {
            [_] => tests.remove(0),
            _ => Expr { span: left.expr.span, ty: Type::Int, kind: ExprKind::And(tests) },
        }
    }

    fn link(&mut self, left: Typed, right: Typed, (op, types): Link) -> Expr {
        let (span, mut first) = (left.expr.span, Vec::new());
        let (left, right) = (self.coerce(left, types[0]), self.coerce(right, types[1]));
        let sort = self.sort(types[1], span);
        let found = match (op, sort.form()) {
            _ if sort == Sort::Text && !is_search(op) => {
                let (left, right) = left.code().zip(right.code()).unwrap_or((left, right));
                return left.compare(op, right);
            }
            _ if sort == Sort::Text => match left.code() {
                Some(code) => return code.compare(op, right),
                None => {
                    let args = vec![self.keep(left, &mut first), right].into_iter().rev().collect();
                    builtin(Builtin::Text(TextMethod::Contains), args, Type::Int, span)
                }
            },
            (CompareOp::In | CompareOp::NotIn, Some(form @ (Form::Set | Form::Dict))) => {
                // The item comes first, which matters only if working out the set does something.
                let is_read = matches!(
                    right.kind,
                    ExprKind::Variable(_) | ExprKind::Const(_) | ExprKind::Param(_)
                );
                let left =
                    if is_read && !self.is_volatile() { left } else { self.keep(left, &mut first) };
                if form == Form::Dict {
                    right.component(&sort, 0).has(left)
                } else {
                    self.set_has(right, &sort, left)
                }
            }
            (CompareOp::Eq | CompareOp::Ne, _) => return left.compare(op, right),
            (_, Some(Form::Set)) => return self.compare_sets(op, left, right, &sort),
            (_, form) => {
                if form == Some(Form::Dict) {
                    self.report_type(self.error(span, "dicts are compared only by `==` and `!=`"));
                }
                return left.compare(op, right);
            }
        };
        if op == CompareOp::NotIn { found.unary(UnaryOp::Not) } else { found }.after(first)
    }

    /// An integer of which only the truth is used, so `and` and `or` may mix types freely.
    pub(super) fn condition(&mut self, expr: &'a ast::Expr) -> Typed {
        let (ast::ExprKind::And(operands) | ast::ExprKind::Or(operands)) = &expr.kind else {
            let value = self.maybe(expr);
            if [Ty::ANSWER, Ty::FRACTION].contains(&self.types.resolve(value.ty)) {
                self.refuse_answer(&value);
            }
            return self.as_integer(value);
        };
        let operands = operands.iter().map(|operand| with_stack(|| self.condition(operand)).expr);
        let kind = logic_kind(expr, operands.collect());
        self.node(kind, Ty::INT, expr.span)
    }

    /// An integer as it is; for anything else, 1 if it is true and 0 if not.
    fn as_integer(&mut self, value: Typed) -> Typed {
        let expr = match self.sort(value.ty, value.expr.span) {
            Sort::Int => value.expr,
            sort => self.tested(value.expr, &sort).unary(UnaryOp::Truth),
        };
        Typed { expr, ty: Ty::INT }
    }

    /// `and` or `or` for its value.
    pub(super) fn logic(&mut self, expr: &ast::Expr, operands: &'a [ast::Expr]) -> Typed {
        let operands: Vec<_> = operands.iter().map(|operand| self.printable(operand)).collect();
        let first = operands[0].ty;
        let are_alike = operands.iter().all(|operand| self.types.can_unify(first, operand.ty));
        let has_none = operands.iter().any(|it| self.types.part(it.ty, Form::Optional).is_some());
        let common = (are_alike || has_none)
            .then(|| operands.iter().try_fold(first, |all, it| self.common(all, it.ty)));
        let Some(ty) = common.flatten() else {
            let operands = operands.into_iter().map(|operand| self.as_integer(operand).expr);
            let kind = logic_kind(expr, operands.collect());
            return self.node(kind, Ty::INT, expr.span);
        };
        let mut operands: Vec<_> = operands.into_iter().map(|it| self.coerce(it, ty)).collect();
        let sort = self.sort(ty, expr.span);
        if !matches!(sort.form(), Some(Form::Optional | Form::Dict | Form::Set)) {
            return self.node(logic_kind(expr, operands), ty, expr.span);
        }
        // Each operand is kept in turn, until one decides.
        let (target, kept) = self.spare(sort.erased(), expr.span);
        let mut stmts = vec![assign(target.clone(), operands.remove(0))];
        let op =
            if matches!(expr.kind, ast::ExprKind::And(_)) { UnaryOp::Truth } else { UnaryOp::Not };
        for operand in operands {
            let goes_on = self.tested(kept.clone(), &sort).unary(op);
            stmts.push(when(goes_on, vec![assign(target.clone(), operand)]));
        }
        Typed { expr: kept.after(stmts), ty }
    }

    /// `yes if test else no`.
    pub(super) fn either(&mut self, test: Expr, yes: Typed, no: Typed) -> Typed {
        let ty = self.common(yes.ty, no.ty).unwrap_or(yes.ty);
        let (yes, no) = (self.expect(yes, ty), self.expect(no, ty));
        Typed { expr: test.choose(yes, no), ty }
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
