//! Questions about typed rules that need a walk over them.

use crate::lang::ir::{
    Clause, Expr, ExprKind, Lane, Place, SliceBounds, Stmt, StmtKind, Target, Variable,
};

/// Finds changes made inside a variable's list, as opposed to giving it a new value.
pub(super) struct Changes<F>(pub F);

impl<F: Fn(Variable) -> bool> Changes<F> {
    pub fn in_stmts(&self, stmts: &[Stmt]) -> bool {
        stmts.iter().any(|stmt| match &stmt.kind {
            StmtKind::Assign(target, value) => self.in_target(target) || self.in_expr(value),
            StmtKind::AssignEach(pairs) => {
                pairs.iter().any(|(t, e)| self.in_target(t) || self.in_expr(e))
            }
            StmtKind::Update(place, _, value) => self.in_place(place, true) || self.in_expr(value),
            StmtKind::If(arms, otherwise) => {
                arms.iter().any(|(test, body)| self.in_expr(test) || self.in_stmts(body))
                    || self.in_stmts(otherwise)
            }
            StmtKind::For(lanes, body) => self.in_lanes(lanes) || self.in_stmts(body),
            StmtKind::While(test, body) => self.in_expr(test) || self.in_stmts(body),
            StmtKind::Eval(e) | StmtKind::Gain(e) | StmtKind::Cost(e) | StmtKind::Prefer(e) => {
                self.in_expr(e)
            }
            StmtKind::Assert(e, _) | StmtKind::Claim(_, e) => self.in_expr(e),
            StmtKind::Return(value) => self.in_any(value),
            StmtKind::Part(fields) => self.in_any(fields.iter().map(|(_, e)| e)),
            StmtKind::ClaimMove(_, _, args) => self.in_any(args),
            StmtKind::Break | StmtKind::Continue | StmtKind::Skip | StmtKind::Again => false,
        })
    }

    pub fn in_any<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> bool {
        exprs.into_iter().any(|expr| self.in_expr(expr))
    }

    pub fn in_expr(&self, expr: &Expr) -> bool {
        use ExprKind::*;
        stacker::maybe_grow(64 << 10, 1 << 20, || match &expr.kind {
            Literal(_) | Variable(_) | Param(_) | Const(_) | Player | Stuck => false,
            List(items) | And(items) | Or(items) | Call(_, items) | Builtin(_, items) => {
                self.in_any(items)
            }
            Unary(_, a) | Attribute(a, _) => self.in_expr(a),
            Binary(_, a, b) | Through(a, b) | Index(a, b) => self.in_any([&**a, b]),
            Choose(a, b, c) => self.in_any([&**a, b, c]),
            Compare(first, links) => {
                self.in_expr(first) || self.in_any(links.iter().map(|(_, e)| e))
            }
            Slice(list, bounds) => self.in_expr(list) || self.in_bounds(bounds),
            Fold(fold) => {
                self.in_clauses(&fold.clauses)
                    || self.in_expr(&fold.item)
                    || self.in_any(&fold.default)
            }
            Block(stmts, value) => self.in_block(stmts) || self.in_expr(value),
            Mutate(_, place, args) => self.in_place(place, true) || self.in_any(args),
            Solve { settings, .. } => self.in_any(settings.iter().map(|(_, e)| e)),
        })
    }

    /// Inside an expression, any assignment counts, since it must not be moved or repeated.
    fn in_block(&self, stmts: &[Stmt]) -> bool {
        let assigns = |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Assign(Target::Place(place), _) if self.0(place.variable));
        stmts.iter().any(assigns) || self.in_stmts(stmts)
    }

    pub fn in_clauses(&self, clauses: &[Clause]) -> bool {
        clauses.iter().any(|clause| match clause {
            Clause::For(lanes) => self.in_lanes(lanes),
            Clause::If(test) => self.in_expr(test),
        })
    }

    fn in_lanes(&self, lanes: &[Lane]) -> bool {
        lanes.iter().any(|(Lane::Items(target, e) | Lane::Count(target, e))| {
            self.in_target(target) || self.in_expr(e)
        })
    }

    pub fn in_bounds(&self, bounds: &SliceBounds) -> bool {
        self.in_any([&bounds.start, &bounds.stop, &bounds.step].into_iter().flatten())
    }

    fn in_target(&self, target: &Target) -> bool {
        match target {
            Target::Place(place) => self.in_place(place, !place.indices.is_empty()),
            Target::Slice(place, bounds) => self.in_place(place, true) || self.in_bounds(bounds),
            Target::Unpack(targets) => targets.iter().any(|target| self.in_target(target)),
        }
    }

    fn in_place(&self, place: &Place, inside: bool) -> bool {
        inside && self.0(place.variable) || self.in_any(&place.indices)
    }
}

pub(super) const ANY_CHANGE: Changes<fn(Variable) -> bool> = Changes(|_| true);

/// If the expression is a variable or an element of one: the variable, and the indices.
pub(super) fn element(mut expr: &Expr) -> Option<(Variable, Vec<&Expr>)> {
    let mut indices = Vec::new();
    while let ExprKind::Index(list, index) = &expr.kind {
        indices.insert(0, &**index);
        expr = list;
    }
    match expr.kind {
        ExprKind::Variable(variable) => Some((variable, indices)),
        _ => None,
    }
}
