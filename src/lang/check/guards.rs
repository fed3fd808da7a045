//! Finds the conditions of a move that do not depend on all of its arguments.

use crate::lang::ir::{Clause, Expr, ExprKind, Lane, MoveRule, StmtKind, Type, UnaryOp, Variable};

/// Fills in `guard_needs`. A leading `if …: skip` that ignores the last argument joins the guard.
pub(super) fn analyse(rule: &mut MoveRule) {
    let args = rule.args.len();
    while let Some(test) = rule.body.stmts.first().and_then(|stmt| stmt.skip_test())
        && args_needed(test, args) < args
        && let StmtKind::If(mut arms, _) = rule.body.stmts.remove(0).kind
    {
        let allowed = unary(UnaryOp::Not, arms.remove(0).0);
        rule.guard = Some(match rule.guard.take() {
            Some(guard) => both(guard, allowed),
            None => allowed,
        });
    }
    let needs: Vec<_> = match &rule.guard {
        Some(Expr { kind: ExprKind::And(parts), .. }) => {
            parts.iter().map(|part| args_needed(part, args)).collect()
        }
        guard => guard.iter().map(|guard| args_needed(guard, args)).collect(),
    };
    if needs.iter().any(|&needed| needed < args) {
        rule.guard_needs = needs;
    }
}

fn unary(op: UnaryOp, operand: Expr) -> Expr {
    Expr { span: operand.span, ty: Type::Int, kind: ExprKind::Unary(op, operand.into()) }
}

fn both(first: Expr, second: Expr) -> Expr {
    let span = first.span;
    let mut parts = match (first.kind, first.ty) {
        (ExprKind::And(parts), Type::Int) => parts,
        (kind, Type::Int) => vec![Expr { kind, ty: Type::Int, span }],
        (kind, ty) => vec![unary(UnaryOp::Truth, Expr { kind, ty, span })],
    };
    parts.push(second);
    Expr { kind: ExprKind::And(parts), ty: Type::Int, span }
}

/// How many of the leading arguments must be chosen before `expr` can be evaluated.
fn args_needed(expr: &Expr, args: usize) -> usize {
    let (mut needed, mut pending) = (0, vec![expr]);
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            ExprKind::Variable(Variable::Local(slot)) if *slot < args => {
                needed = needed.max(slot + 1);
            }
            // A change must be made once for each move.
            ExprKind::Mutate(..) | ExprKind::Block(..) | ExprKind::Solve { .. } => return args,
            ExprKind::Literal(_)
            | ExprKind::Variable(_)
            | ExprKind::Param(_)
            | ExprKind::Const(_)
            | ExprKind::Player
            | ExprKind::Stuck => {}
            ExprKind::List(items)
            | ExprKind::And(items)
            | ExprKind::Or(items)
            | ExprKind::Call(_, items)
            | ExprKind::Builtin(_, items) => pending.extend(items),
            ExprKind::Unary(_, a) | ExprKind::Attribute(a, _) => pending.push(a),
            ExprKind::Binary(_, a, b) | ExprKind::Through(a, b) | ExprKind::Index(a, b) => {
                pending.extend([&**a, b]);
            }
            ExprKind::Choose(a, b, c) => pending.extend([&**a, b, c]),
            ExprKind::Compare(first, links) => {
                pending.push(first);
                pending.extend(links.iter().map(|(_, operand)| operand));
            }
            ExprKind::Slice(list, bounds) => {
                pending.push(list);
                pending.extend([&bounds.start, &bounds.stop, &bounds.step].into_iter().flatten());
            }
            ExprKind::Fold(fold) => {
                pending.push(&fold.item);
                pending.extend(&fold.default);
                for clause in &fold.clauses {
                    match clause {
                        Clause::If(test) => pending.push(test),
                        Clause::For(lanes) => pending.extend(
                            lanes.iter().map(|(Lane::Items(_, from) | Lane::Count(_, from))| from),
                        ),
                    }
                }
            }
        }
    }
    needed
}
