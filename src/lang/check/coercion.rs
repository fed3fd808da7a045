//! Where a value of one type may stand for another, which comes down to `None`.

use super::build::{self, blank, int};
use super::types::Ty;
use super::{Checker, Typed, sets};
use crate::lang::ir::{Builtin, Expr, Span, Target, Type, UnaryOp};
use crate::lang::{Form, Sort};

/// Types that differ only deeper than this do not fit.
const DEEPEST: usize = 8;

impl Checker<'_> {
    /// A value as this type, or else a mistake.
    pub(super) fn expect(&mut self, value: Typed, expected: Ty) -> Expr {
        if self.fits(value.ty, expected) {
            return self.coerce(value, expected);
        }
        let expected = self.types.describe(expected);
        self.mismatch(value.expr.span, &expected, value.ty);
        value.expr
    }

    /// Whether one type can become another by allowing `None`, or by ruling it out as the rules run.
    pub(super) fn fits(&mut self, from: Ty, to: Ty) -> bool {
        self.types.unify(from, to) || self.common(from, to).is_some()
    }

    /// The type that takes in both.
    pub(super) fn common(&mut self, a: Ty, b: Ty) -> Option<Ty> {
        self.common_within(a, b, DEEPEST)
    }

    fn common_within(&mut self, a: Ty, b: Ty, levels: usize) -> Option<Ty> {
        if self.types.unify(a, b) {
            return Some(a);
        }
        let (a, b, levels) = (self.types.resolve(a), self.types.resolve(b), levels.checked_sub(1)?);
        let inner = [a, b].map(|ty| self.types.part(ty, Form::Optional));
        if inner != [None, None] {
            let inner = self.common_within(inner[0].unwrap_or(a), inner[1].unwrap_or(b), levels)?;
            return Some(self.types.optional(inner));
        }
        let (form, a, b) = match (self.types.form(a), self.types.form(b)) {
            (Some((form, a)), Some((other, b))) if (form, a.len()) == (other, b.len()) => {
                (form, a, b)
            }
            (Some((Form::Tuple, a)), None) if b.depth > 0 => {
                (Form::Tuple, a.clone(), vec![b.inner(1); a.len()].into())
            }
            (None, Some((Form::Tuple, b))) if a.depth > 0 => {
                (Form::Tuple, vec![a.inner(1); b.len()].into(), b)
            }
            _ if a.depth > 0 && b.depth > 0 => {
                return self.common_within(a.inner(1), b.inner(1), levels).map(Ty::list);
            }
            _ => return None,
        };
        let parts = a.iter().zip(&*b).map(|(&a, &b)| self.common_within(a, b, levels));
        let parts: Vec<_> = parts.collect::<Option<_>>()?;
        Some(self.types.compound(form, &parts))
    }

    /// The types [fit](Self::fits).
    pub(super) fn coerce(&mut self, value: Typed, to: Ty) -> Expr {
        if self.types.resolve(value.ty) == self.types.resolve(to) {
            return value.expr;
        }
        let [from, to] = [value.ty, to].map(|ty| self.sort(ty, value.expr.span));
        self.convert(value.expr, &from, &to)
    }

    fn convert(&mut self, value: Expr, from: &Sort, to: &Sort) -> Expr {
        let (span, mut first) = (value.span, Vec::new());
        let (sources, goals) = (from.components(), to.components());
        match (from.form(), to.form()) {
            _ if from == to => value,
            (Some(Form::Optional), Some(Form::Optional)) => {
                let value = self.hold(value, &mut first);
                let inner = self.convert(value.clone().component(from, 1), &sources[1], to);
                value.component(from, 0).choose(inner, none(to, span)).after(first)
            }
            (Some(Form::Optional), _) => {
                let inner = self.unwrap(value, from);
                self.convert(inner, &sources[1], to)
            }
            (_, Some(Form::Optional)) => {
                let inner = self.convert(value, from, &goals[1]);
                build::tuple(to, vec![int(1, span), inner], span)
            }
            (form, _) if let Some((source, goal)) = from.item().zip(to.item()) => {
                let items =
                    self.mapped(sets::members(value, from), |c, it| c.convert(it, source, goal));
                if form == Some(Form::Set) { sets::collect(items, to) } else { items }
            }
            _ => {
                let count = sources.len().max(goals.len());
                let parts =
                    |sort: &Sort, own| sort.item().map_or(own, |it| vec![it.clone(); count]);
                let (sources, goals) = (parts(from, sources), parts(to, goals));
                let spares = sources.iter().map(|source| self.spare(source.erased(), span));
                let (targets, reads): (Vec<_>, Vec<_>) = spares.unzip();
                let reads = reads.into_iter().zip(sources.iter().zip(&goals));
                let parts = reads.map(|(read, (from, to))| self.convert(read, from, to)).collect();
                build::tuple(to, parts, span)
                    .after(vec![build::assign(unpack(from, targets), value)])
            }
        }
    }

    /// What an optional value holds; any other as it is. `None` is an error as the rules run.
    pub(super) fn present(&mut self, value: Typed) -> Typed {
        let Some(ty) = self.types.part(value.ty, Form::Optional) else { return value };
        let sort = self.sort(value.ty, value.expr.span);
        Typed { expr: self.unwrap(value.expr, &sort), ty }
    }

    fn unwrap(&mut self, value: Expr, sort: &Sort) -> Expr {
        let mut first = Vec::new();
        let value = self.hold(value, &mut first);
        value.clone().component_at(sort, 1, presence(value, sort)).after(first)
    }

    pub(super) fn none(&mut self, span: Span) -> Typed {
        let inner = self.types.fresh();
        let ty = self.types.optional(inner);
        Typed { expr: none(&self.sort(ty, span), span), ty }
    }

    /// A value that is true as the back ends see it exactly when this one is in Python.
    pub(super) fn tested(&mut self, value: Expr, sort: &Sort) -> Expr {
        match sort.form() {
            Some(Form::Dict) => value.component(sort, 0),
            Some(Form::Set) => self.set_size(value, sort),
            Some(Form::Optional) => {
                let mut first = Vec::new();
                let value = self.hold(value, &mut first);
                let inner = self.tested(value.clone().component(sort, 1), &sort.components()[1]);
                value.component(sort, 0).and(inner.unary(UnaryOp::Truth)).after(first)
            }
            _ => value,
        }
    }
}

pub fn none(sort: &Sort, span: Span) -> Expr {
    build::tuple(sort, sort.components().iter().map(|it| blank(it.erased(), span)).collect(), span)
}

/// The index of an optional value's content.
pub fn presence(value: Expr, sort: &Sort) -> Expr {
    let span = value.span;
    build::builtin(Builtin::Present, vec![value.component(sort, 0)], Type::Int, span)
}

/// Takes a list or a tuple apart.
pub fn unpack(sort: &Sort, targets: Vec<Target>) -> Target {
    let padding = sort.padding().into_iter().chain(std::iter::repeat(0));
    let padded = |(target, lists)| (0..lists).fold(target, |it, _| Target::Unpack(vec![it]));
    Target::Unpack(targets.into_iter().zip(padding).map(padded).collect())
}
