//! Sets of integers, which are one mask while their members are small, so that they cost what a
//! mask written by hand would. Native code folds away the other form where ranges rule it out.

use super::build::{assign, builtin, int, list_of, when};
use super::sets::rank;
use crate::lang::MOST_IN_MASK;
use crate::lang::ir::{
    BinaryOp, Builtin, CompareOp, Expr, ExprKind, Mutation, Place, Stmt, StmtKind, Target, Type,
    UnaryOp,
};

fn call(which: Builtin, args: Vec<Expr>) -> Expr {
    let span = args[0].span;
    builtin(which, args, list_of(Type::Int), span)
}

pub fn collect(items: Expr) -> Expr {
    call(Builtin::IntSet, vec![items])
}

pub fn members(set: Expr) -> Expr {
    call(Builtin::Members, vec![set])
}

pub fn combine(op: BinaryOp, a: Expr, b: Expr) -> Expr {
    call(Builtin::Combine(op), vec![a, b])
}

// The functions below read their arguments several times.

fn item(set: &Expr, index: i64) -> Expr {
    set.clone().at(int(index, set.span))
}

fn is_mask(set: &Expr) -> Expr {
    set.clone().length().compare(CompareOp::Eq, int(1, set.span))
}

fn is_small(n: &Expr) -> Expr {
    let links = vec![(CompareOp::Le, n.clone()), (CompareOp::Le, int(MOST_IN_MASK, n.span))];
    Expr { kind: ExprKind::Compare(int(0, n.span).into(), links), ..int(0, n.span) }
}

fn bit(n: &Expr) -> Expr {
    int(1, n.span).binary(BinaryOp::Shl, n.clone())
}

fn either(test: Expr, yes: Stmt, no: Stmt) -> Stmt {
    Stmt { span: test.span, kind: StmtKind::If(vec![(test, vec![yes])], vec![no]) }
}

fn put(set: &Place, index: i64, value: Expr) -> Stmt {
    assign(Target::Place(set.clone().at(int(index, set.span))), value)
}

fn rebuild(set: &Place, op: BinaryOp, n: &Expr) -> Stmt {
    assign(Target::Place(set.clone()), combine(op, set.read(), collect(n.clone().in_list())))
}

pub fn size(set: &Expr) -> Expr {
    let ones = builtin(Builtin::Popcount, vec![item(set, 0)], Type::Int, set.span);
    is_mask(set).choose(ones, set.clone().length().binary(BinaryOp::Sub, int(1, set.span)))
}

pub fn least(set: &Expr) -> Expr {
    is_mask(set).choose(item(&members(set.clone()), 0), item(set, 0))
}

pub fn has(set: &Expr, n: &Expr) -> Expr {
    let is_set =
        item(set, 0).binary(BinaryOp::Shr, n.clone()).binary(BinaryOp::And, int(1, n.span));
    is_mask(set).choose(is_small(n).and(is_set), set.clone().has(n.clone()))
}

pub fn add(place: &Place, n: &Expr) -> Stmt {
    let set = place.read();
    let in_mask = put(place, 0, item(&set, 0).binary(BinaryOp::Or, bit(n)));
    let to_mask = either(is_small(n), in_mask, rebuild(place, BinaryOp::Or, n));
    let insert =
        place.clone().mutate(Mutation::Insert, vec![rank(set.clone(), n.clone()), n.clone()]);
    // A new greatest member takes the place of the old one's double.
    let is_greatest = n.clone().compare(CompareOp::Gt, item(&set, -1));
    let steps = vec![when(is_greatest, vec![put(place, -1, n.clone())]), insert.into_stmt()];
    either(is_mask(&set), to_mask, when(set.clone().has(n.clone()).unary(UnaryOp::Not), steps))
}

pub fn discard(place: &Place, n: &Expr) -> Stmt {
    let set = place.read();
    let rest = item(&set, 0).binary(BinaryOp::And, bit(n).unary(UnaryOp::Invert));
    let from_mask = when(is_small(n), vec![put(place, 0, rest)]);
    // Without its greatest member, or a negative one, the set may fit a mask again.
    let links = vec![(CompareOp::Le, n.clone()), (CompareOp::Lt, item(&set, -1))];
    let is_inner = Expr { kind: ExprKind::Compare(int(0, n.span).into(), links), ..int(0, n.span) };
    let pop = place.clone().mutate(Mutation::Pop, vec![rank(set.clone(), n.clone())]).into_stmt();
    let from_list = either(is_inner, pop, rebuild(place, BinaryOp::Sub, n));
    either(is_mask(&set), from_mask, when(set.clone().has(n.clone()), vec![from_list]))
}
