//! Dicts, which are held as their sorted keys and their values.

use std::ops::RangeInclusive;

use super::build::{self, assign, builtin, list_of, when};
use super::sets::rank;
use super::types::Ty;
use super::{Checker, Typed};
use crate::lang::ir::{
    BinaryOp, Builtin, Expr, Mutation, Place, Span, Stmt, Target, Type, UnaryOp,
};
use crate::lang::syntax::ast::{self, Call};
use crate::lang::{Form, Sort};

/// Each method, and how many arguments it takes.
pub const CHANGES: &[(&str, RangeInclusive<usize>)] =
    &[("pop", 1..=2), ("setdefault", 2..=2), ("update", 1..=1)];
pub const QUERIES: &[(&str, RangeInclusive<usize>)] =
    &[("get", 1..=2), ("keys", 0..=0), ("values", 0..=0), ("items", 0..=0)];

/// A dict's type, with those of its keys and values.
pub struct Dict {
    pub ty: Ty,
    pub key: Ty,
    pub value: Ty,
    sort: Sort,
}

impl<'a> Checker<'a> {
    pub(super) fn as_dict(&mut self, ty: Ty, span: Span) -> Option<Dict> {
        let (_, parts) = self.types.form(ty).filter(|(form, _)| *form == Form::Dict)?;
        Some(self.dict(parts[0], parts[1], span))
    }

    fn dict(&mut self, key: Ty, value: Ty, span: Span) -> Dict {
        let ty = self.types.compound(Form::Dict, &[key, value]);
        Dict { ty, key, value, sort: self.sort(ty, span) }
    }

    pub(super) fn any_dict(&mut self, span: Span) -> Dict {
        let (key, value) = (self.types.fresh(), self.types.fresh());
        self.dict(key, value, span)
    }

    /// From pairs, of which the last with each key counts, or from another dict.
    pub(super) fn dict_of(&mut self, pairs: Option<&'a ast::Expr>, span: Span) -> Typed {
        let dict = self.any_dict(span);
        let Some(pairs) = pairs else {
            return Typed { expr: super::coercion::none(&dict.sort, span), ty: dict.ty };
        };
        let pairs = self.value(pairs);
        if self.as_dict(pairs.ty, span).is_some() {
            return pairs;
        }
        let (expr, item) = self.iterable(pairs);
        let pair = self.types.compound(Form::Tuple, &[dict.key, dict.value]);
        if !self.types.unify(item, pair) {
            self.mismatch(expr.span, "pairs of a key and a value", item.list());
            return self.unknown(span);
        }
        self.refuse_answer(&Typed { expr: build::int(0, span), ty: dict.key });
        let (pair, mut first) = (self.sort(pair, span), Vec::new());
        let pairs = self.hold(expr, &mut first);
        let column = |index| {
            self.mapped(pairs.clone(), |checker, item| {
                // Unpacking checks that a list has two items.
                let parts =
                    [0, 1].map(|at| checker.spare(item.clone().component(&pair, at).ty, span));
                let (targets, mut reads): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
                reads
                    .remove(index)
                    .after(vec![assign(super::coercion::unpack(&pair, targets), item)])
            })
        };
        let columns = [0, 1].map(column);
        Typed { expr: self.ordered(&dict, columns).after(first), ty: dict.ty }
    }

    /// A dict from its keys and values in any order.
    fn ordered(&mut self, dict: &Dict, columns: [Expr; 2]) -> Expr {
        let (span, mut first) = (columns[0].span, Vec::new());
        let columns = columns.map(|column| self.hold(column, &mut first));
        let order =
            builtin(Builtin::LastOfEach, vec![columns[0].clone()], list_of(Type::Int), span);
        let order = self.keep(order, &mut first);
        let columns = columns.map(|column| self.mapped(order.clone(), |_, index| column.at(index)));
        build::tuple(&dict.sort, columns.into(), span).after(first)
    }

    /// `a | b`.
    pub(super) fn merge(&mut self, dict: &Dict, a: Expr, b: Expr) -> Expr {
        let mut first = Vec::new();
        let [a, b] = [a, b].map(|it| self.hold(it, &mut first));
        let column = |index| {
            let [a, b] = [&a, &b].map(|it| it.clone().component(&dict.sort, index));
            a.binary(BinaryOp::Add, b)
        };
        self.ordered(dict, [0, 1].map(column)).after(first)
    }

    fn key(&mut self, dict: &Dict, key: &'a ast::Expr, first: &mut Vec<Stmt>) -> Expr {
        let key = self.maybe(key);
        self.refuse_answer(&key);
        let key = self.expect(key, dict.key);
        self.keep(key, first)
    }

    /// `of[key]`.
    pub(super) fn look_up(&mut self, dict: &Dict, of: Expr, key: &'a ast::Expr) -> Typed {
        let mut first = Vec::new();
        let of = self.hold(of, &mut first);
        let key = self.key(dict, key, &mut first);
        let slot = self.slot(dict.keys(of.clone()), key, dict.key);
        Typed { expr: dict.values(of).at(slot).after(first), ty: dict.value }
    }

    /// The place of a key's value. A key that is missing gets the value `new`, or else is an error.
    pub(super) fn entry(
        &mut self,
        dict: &Dict,
        place: Place,
        key: &'a ast::Expr,
        new: impl FnOnce(&mut Self) -> Option<Expr>,
    ) -> Place {
        let mut first = Vec::new();
        let place = self.pin(place, &mut first);
        let key = self.key(dict, key, &mut first);
        let [keys, values] = dict.columns(&place);
        if let Some(new) = new(self) {
            let new = self.keep(new, &mut first);
            let insert = |list: &Place, item| {
                let at = rank(keys.read(), key.clone());
                list.clone().mutate(Mutation::Insert, vec![at, item]).into_stmt()
            };
            let is_new = keys.read().has(key.clone()).unary(UnaryOp::Not);
            first.push(when(is_new, vec![insert(&values, new), insert(&keys, key.clone())]));
        }
        values.at(self.slot(keys.read(), key, dict.key)).after(first)
    }

    /// `of.pop(key)`, or `of.pop(key, default)`.
    pub(super) fn take_entry(
        &mut self,
        dict: &Dict,
        place: Place,
        key: &'a ast::Expr,
        default: Option<&'a ast::Expr>,
    ) -> Typed {
        let mut first = Vec::new();
        let place = self.pin(place, &mut first);
        let key = self.key(dict, key, &mut first);
        let ([keys, values], mut steps) = (dict.columns(&place), Vec::new());
        let is_there = keys.read().has(key.clone());
        let slot = self.slot(keys.read(), key, dict.key);
        let slot = self.keep(slot, &mut steps);
        steps.push(keys.mutate(Mutation::Pop, vec![slot.clone()]).into_stmt());
        let taken =
            Typed { expr: values.mutate(Mutation::Pop, vec![slot]).after(steps), ty: dict.value };
        let Some(default) = default else {
            return Typed { expr: taken.expr.after(first), ..taken };
        };
        let default = self.maybe(default);
        self.or_default(is_there, taken, default, first)
    }

    /// As in Python, the default is evaluated whether or not it is needed.
    fn or_default(
        &mut self,
        test: Expr,
        found: Typed,
        default: Typed,
        mut first: Vec<Stmt>,
    ) -> Typed {
        // What a dict holds is often first seen here, and a default of `None` says nothing of it.
        let is_optional = self.types.part(default.ty, Form::Optional).is_some();
        let ty = if is_optional { self.types.optional(found.ty) } else { found.ty };
        let found = Typed { expr: self.coerce(found, ty), ty };
        let default = Typed { expr: self.keep(default.expr, &mut first), ..default };
        let Typed { expr, ty } = self.either(test, found, default);
        Typed { expr: expr.after(first), ty }
    }

    pub(super) fn change_dict(
        &mut self,
        dict: &Dict,
        place: Place,
        call: &'a Call,
        span: Span,
    ) -> Typed {
        let (args, mut stmts) = (&call.args, Vec::new());
        match call.name.text.as_str() {
            "pop" => self.take_entry(dict, place, &args[0], args.get(1)),
            "setdefault" => {
                let place =
                    self.entry(dict, place, &args[0], |c| Some(c.typed(&args[1], dict.value)));
                let read = self.pin(place, &mut stmts).read();
                Typed { expr: read.after(stmts), ty: dict.value }
            }
            _ => {
                let (place, other) =
                    (self.pin(place, &mut stmts), self.dict_of(args.first(), span));
                let other = self.expect(other, dict.ty);
                let new = self.merge(dict, place.read(), other);
                stmts.push(assign(Target::Place(place), new));
                Typed { expr: build::effects(stmts, span), ty: Ty::NOTHING }
            }
        }
    }

    pub(super) fn query_dict(&mut self, of: Typed, call: &'a Call, span: Span) -> Typed {
        let (dict, mut first) = (self.any_dict(span), Vec::new());
        let of = self.expect(of, dict.ty);
        let of = self.hold(of, &mut first);
        let (keys, values) = (dict.keys(of.clone()), dict.values(of));
        let (expr, ty) = match call.name.text.as_str() {
            "keys" => (keys, dict.key.list()),
            "values" => (values, dict.value.list()),
            "items" => {
                let pair = self.types.tuple(&[dict.key, dict.value]);
                (self.zipped(vec![keys, values], pair), pair.list())
            }
            _ => {
                let key = self.key(&dict, &call.args[0], &mut first);
                let slot = self.slot(keys.clone(), key.clone(), dict.key);
                let default = match call.args.get(1) {
                    Some(default) => self.maybe(default),
                    None => self.none(span),
                };
                let found = Typed { expr: values.at(slot), ty: dict.value };
                return self.or_default(keys.has(key), found, default, first);
            }
        };
        Typed { expr: expr.after(first), ty }
    }
}

impl Dict {
    pub fn keys(&self, of: Expr) -> Expr {
        of.component(&self.sort, 0)
    }

    fn values(&self, of: Expr) -> Expr {
        of.component(&self.sort, 1)
    }

    fn columns(&self, place: &Place) -> [Place; 2] {
        [0, 1].map(|index| place.clone().component(&self.sort, index))
    }
}
