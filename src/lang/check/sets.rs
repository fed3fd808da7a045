//! Sets, which are held as sorted lists unless they are [of integers](int_sets).

use std::ops::RangeInclusive;

use super::build::{self, builtin, fold, int, when};
use super::types::Ty;
use super::{Checker, Typed, int_sets};
use crate::lang::ir::{
    BinaryOp, Builtin, Clause, CompareOp, Expr, Mutation, Place, Reduce, Span, Stmt, Target, Type,
    UnaryOp,
};
use crate::lang::syntax::ast::{self, Call};
use crate::lang::{Form, Sort};

/// Each method that changes its set, and how many arguments it takes.
pub const CHANGES: &[(&str, RangeInclusive<usize>)] = &[
    ("add", 1..=1),
    ("discard", 1..=1),
    ("remove", 1..=1),
    ("pop", 0..=0),
    ("update", 1..=1),
    ("difference_update", 1..=1),
    ("intersection_update", 1..=1),
];

/// Each takes one argument.
pub const QUERIES: &[&str] = &[
    "union",
    "intersection",
    "difference",
    "symmetric_difference",
    "issubset",
    "issuperset",
    "isdisjoint",
];

fn unique(items: Expr) -> Expr {
    let (ty, span) = (items.ty.clone(), items.span);
    builtin(Builtin::Unique, vec![items], ty, span)
}

pub fn collect(items: Expr, set: &Sort) -> Expr {
    if set.is_set_of_integers() { int_sets::collect(items) } else { unique(items) }
}

/// The sorted list of what a set holds. Any other list is its own.
pub fn members(set: Expr, sort: &Sort) -> Expr {
    if sort.is_set_of_integers() { int_sets::members(set) } else { set }
}

impl<'a> Checker<'a> {
    pub(super) fn set_of(&mut self, items: &'a ast::Expr, span: Span) -> Typed {
        let (items, item) = self.ordered_items(items);
        let ty = self.types.compound(Form::Set, &[item]);
        Typed { expr: collect(items, &self.sort(ty, span)), ty }
    }

    pub(super) fn empty_set(&mut self, span: Span) -> Typed {
        let item = self.types.fresh();
        let ty = self.types.compound(Form::Set, &[item]);
        let sort = self.sort(ty, span);
        let expr = if sort.is_set_of_integers() {
            int(0, span).in_list()
        } else {
            build::blank(sort.erased(), span)
        };
        Typed { expr, ty }
    }

    pub(super) fn set_size(&mut self, set: Expr, sort: &Sort) -> Expr {
        if !sort.is_set_of_integers() {
            return set.length();
        }
        let mut first = Vec::new();
        int_sets::size(&self.hold(set, &mut first)).after(first)
    }

    pub(super) fn set_has(&mut self, set: Expr, sort: &Sort, item: Expr) -> Expr {
        if !sort.is_set_of_integers() {
            return set.has(item);
        }
        let mut first = Vec::new();
        let item = self.keep(item, &mut first);
        int_sets::has(&self.hold(set, &mut first), &item).after(first)
    }

    /// `|`, `&`, `-` or `^`.
    pub(super) fn combine_sets(&mut self, op: BinaryOp, a: Expr, b: Expr, sort: &Sort) -> Expr {
        if sort.is_set_of_integers() {
            return int_sets::combine(op, a, b);
        } else if op == BinaryOp::Or {
            return unique(a.binary(BinaryOp::Add, b));
        }
        let mut first = Vec::new();
        let [a, b] = [a, b].map(|set| self.hold(set, &mut first));
        let mut those = |of: &Expr, other: &Expr, test| {
            let (clause, item) = self.each(of.clone());
            let is_kept = Clause::If(other.clone().has(item.clone()).unary(test));
            fold(Reduce::List, vec![clause, is_kept], item)
        };
        let result = match op {
            BinaryOp::And => those(&a, &b, UnaryOp::Truth),
            BinaryOp::Sub => those(&a, &b, UnaryOp::Not),
            _ => unique(
                those(&a, &b, UnaryOp::Not).binary(BinaryOp::Add, those(&b, &a, UnaryOp::Not)),
            ),
        };
        result.after(first)
    }

    /// Whether `a op b` is empty.
    fn leaves_nothing(&mut self, op: BinaryOp, a: Expr, b: Expr, sort: &Sort) -> Expr {
        let result = self.combine_sets(op, a, b, sort);
        self.set_size(result, sort).unary(UnaryOp::Not)
    }

    /// `<`, `<=`, `>` or `>=`.
    pub(super) fn compare_sets(&mut self, op: CompareOp, a: Expr, b: Expr, sort: &Sort) -> Expr {
        let mut first = Vec::new();
        let [a, b] = [a, b].map(|set| self.hold(set, &mut first));
        let sizes_allow =
            self.set_size(a.clone(), sort).compare(op, self.set_size(b.clone(), sort));
        let (part, whole) =
            if matches!(op, CompareOp::Lt | CompareOp::Le) { (a, b) } else { (b, a) };
        sizes_allow.and(self.leaves_nothing(BinaryOp::Sub, part, whole, sort)).after(first)
    }

    /// The argument of a method, as a set of this type.
    fn other_set(&mut self, arg: &'a ast::Expr, ty: Ty) -> Expr {
        let mut other = self.value(arg);
        if self.types.part(other.ty, Form::Set).is_none() {
            let (items, item) = self.iterable(other);
            let ty = self.types.compound(Form::Set, &[item]);
            other = Typed { expr: collect(items, &self.sort(ty, arg.span)), ty };
        }
        self.refuse_answer(&other);
        self.expect(other, ty)
    }

    pub(super) fn query_set(&mut self, set: Typed, call: &'a Call, span: Span) -> Typed {
        let ty = self.empty_set(span).ty;
        let (set, other) = (self.expect(set, ty), self.other_set(&call.args[0], ty));
        let sort = &self.sort(ty, span);
        let (expr, ty) = match call.name.text.as_str() {
            "union" => (self.combine_sets(BinaryOp::Or, set, other, sort), ty),
            "intersection" => (self.combine_sets(BinaryOp::And, set, other, sort), ty),
            "difference" => (self.combine_sets(BinaryOp::Sub, set, other, sort), ty),
            "symmetric_difference" => (self.combine_sets(BinaryOp::Xor, set, other, sort), ty),
            "issubset" => (self.compare_sets(CompareOp::Le, set, other, sort), Ty::INT),
            "issuperset" => (self.compare_sets(CompareOp::Ge, set, other, sort), Ty::INT),
            _ => (self.leaves_nothing(BinaryOp::And, set, other, sort), Ty::INT),
        };
        Typed { expr, ty }
    }

    pub(super) fn change_set(
        &mut self,
        place: Place,
        item: Ty,
        call: &'a Call,
        span: Span,
    ) -> Typed {
        let (name, mut stmts) = (call.name.text.as_str(), Vec::new());
        let ty = self.types.compound(Form::Set, &[item]);
        let (place, sort) = (self.pin(place, &mut stmts), &self.sort(ty, span));
        let Some(arg) = call.args.first() else {
            let set = place.read();
            let least = if sort.is_set_of_integers() {
                int_sets::least(&set)
            } else {
                set.at(int(0, span))
            };
            let least = self.keep(least, &mut stmts);
            stmts.push(discard(&place, sort, &least));
            return Typed { expr: least.after(stmts), ty: item };
        };
        if matches!(name, "add" | "discard" | "remove") {
            let member = self.maybe(arg);
            self.refuse_answer(&member);
            let member = self.expect(member, item);
            let member = self.keep(member, &mut stmts);
            // For `remove`, looking for a slot is what reports a missing member.
            let missing = self.slot(members(place.read(), sort), member.clone(), item).into_stmt();
            if name == "remove" {
                let is_missing =
                    self.set_has(place.read(), sort, member.clone()).unary(UnaryOp::Not);
                stmts.push(when(is_missing, vec![missing]));
            }
            stmts.push(if name == "add" {
                add(&place, sort, &member)
            } else {
                discard(&place, sort, &member)
            });
        } else {
            let other = self.other_set(arg, ty);
            let other = self.keep(other, &mut stmts);
            let op = match name {
                "update" => BinaryOp::Or,
                "difference_update" => BinaryOp::Sub,
                _ => BinaryOp::And,
            };
            let new = self.combine_sets(op, place.read(), other, sort);
            stmts.push(build::assign(Target::Place(place), new));
        }
        Typed { expr: build::effects(stmts, span), ty: Ty::NOTHING }
    }

    /// The index of an item that must be in a sorted list.
    pub(super) fn slot(&mut self, sorted: Expr, item: Expr, ty: Ty) -> Expr {
        let span = item.span;
        let model = build::model(self.sort(ty, span), span);
        builtin(Builtin::Slot, vec![sorted, item, model], Type::Int, span)
    }
}

/// Where an item is, or would go, in a sorted list.
pub fn rank(sorted: Expr, item: Expr) -> Expr {
    let span = item.span;
    builtin(Builtin::Rank, vec![sorted, item], Type::Int, span)
}

fn add(set: &Place, sort: &Sort, member: &Expr) -> Stmt {
    if sort.is_set_of_integers() {
        return int_sets::add(set, member);
    }
    let is_new = set.read().has(member.clone()).unary(UnaryOp::Not);
    let args = vec![rank(set.read(), member.clone()), member.clone()];
    when(is_new, vec![set.clone().mutate(Mutation::Insert, args).into_stmt()])
}

fn discard(set: &Place, sort: &Sort, member: &Expr) -> Stmt {
    if sort.is_set_of_integers() {
        return int_sets::discard(set, member);
    }
    let pop = set.clone().mutate(Mutation::Pop, vec![rank(set.read(), member.clone())]);
    when(set.read().has(member.clone()), vec![pop.into_stmt()])
}
