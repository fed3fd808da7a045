//! An end rule suits a sum only if it ends no game in which a move is left. That is shown a component
//! at a time: each asserts, at every position that is solved, that it is stuck where the rule may hold.

use crate::lang::build;
use crate::lang::ir::visit::{Mentions, Substitute, Visitor};
use crate::lang::ir::{
    BinaryOp, Builtin, Clause, CompareOp, EndResult, EndRule, Expr, ExprKind, Fold, Lane, Program,
    Reduce, Stmt, StmtKind, Target, Thunk, Type, UnaryOp, Variable,
};

pub(super) const ENDS_EARLY: &str = "an end rule may stop the game while a move is left";

/// What follows from one condition of an end rule.
#[derive(Default)]
pub(super) struct Consequences {
    /// Each is true.
    pub tests: Vec<Expr>,
    /// That holds only if none of these is ever negative.
    pub terms: Vec<Expr>,
    pub locals: usize,
}

/// For each condition that does not ask for `stuck`. What is said of the item at
/// [any place](Consequences::any_place) in these lists is true of each.
pub(super) fn consequences(program: &Program, lists: &[usize]) -> Vec<Consequences> {
    let mut all = Vec::new();
    for Thunk { expr, locals } in program.ends.iter().map(|end| &end.condition) {
        let conditions = match &expr.kind {
            ExprKind::Or(parts) => &parts[..],
            _ => std::slice::from_ref(expr),
        };
        for condition in conditions {
            let found = Consequences { locals: locals + 1, ..Consequences::default() };
            let mut reader = Reader { program, lists, found, is_stuck: false };
            reader.holds(condition);
            all.extend((!reader.is_stuck).then_some(reader.found));
        }
    }
    all
}

impl Consequences {
    /// The local that stands for the place of any item.
    pub fn any_place(&self) -> usize {
        self.locals - 1
    }

    /// As end rules that never end a game. Its tests and terms are in a component's own fields.
    pub fn assertions(self) -> Option<Vec<EndRule>> {
        let test = self.tests.into_iter().map(truth).reduce(Expr::and)?;
        let floors = self.terms.into_iter().map(|term| {
            let zero = build::int(0, term.span);
            assertion(term.compare(CompareOp::Lt, zero.clone()), zero, self.locals)
        });
        Some(floors.chain([stuck_if(test, self.locals)]).collect())
    }
}

fn truth(expr: Expr) -> Expr {
    if expr.ty == Type::Int { expr } else { expr.unary(UnaryOp::Truth) }
}

/// Asserts that there is no move where a test holds.
pub(super) fn stuck_if(test: Expr, locals: usize) -> EndRule {
    let stuck = Expr { kind: ExprKind::Stuck, ty: Type::Int, span: test.span };
    assertion(test, stuck, locals)
}

fn assertion(test: Expr, asserted: Expr, locals: usize) -> EndRule {
    let (span, reads_stuck) = (test.span, matches!(asserted.kind, ExprKind::Stuck));
    let message = build::text(ENDS_EARLY, span);
    let assert = Stmt { span, kind: StmtKind::Assert(asserted, Some(message)) };
    let expr = test.and(build::int(0, span).after(vec![assert]));
    EndRule { result: EndResult::Lose, condition: Thunk { expr, locals }, reads_stuck }
}

struct Reader<'a> {
    program: &'a Program,
    lists: &'a [usize],
    found: Consequences,
    is_stuck: bool,
}

impl Reader<'_> {
    /// An expression for each item of a list, or one for them all.
    fn items(&self, list: &Expr) -> Option<Vec<Expr>> {
        match &list.kind {
            ExprKind::List(items) => Some(items.clone()),
            ExprKind::Variable(Variable::Field(field)) if self.lists.contains(field) => {
                let kind = ExprKind::Variable(Variable::Local(self.found.any_place()));
                Some(vec![list.clone().at(Expr { kind, ty: Type::Int, span: list.span })])
            }
            ExprKind::Fold(fold) if fold.reduce == Reduce::List => self.items_of_fold(fold),
            _ => None,
        }
    }

    fn items_of_fold(&self, fold: &Fold) -> Option<Vec<Expr>> {
        let [Clause::For(lanes)] = &fold.clauses[..] else { return None };
        let [Lane::Items(Target::Place(place), list)] = &lanes[..] else { return None };
        let Variable::Local(slot) = place.variable else { return None };
        // One place cannot stand for each pair of items.
        let is_list = |variable| self.lists.iter().any(|&it| variable == Variable::Field(it));
        if Mentions::of(self.program, &fold.item).uses.iter().any(|it| is_list(it.variable)) {
            return None;
        }
        let each = |item: Expr| {
            let mut mapped = fold.item.clone();
            let Ok(()) = Substitute(slot, &item).expr(&mut mapped);
            mapped
        };
        Some(self.items(list)?.into_iter().map(each).collect())
    }

    /// What this reduces, if it does.
    fn reduced(&self, expr: &Expr, reduce: Reduce) -> Option<Vec<Expr>> {
        match &expr.kind {
            ExprKind::Builtin(Builtin::Reduce(own), args) if *own == reduce => self.items(&args[0]),
            ExprKind::Fold(fold) if fold.reduce == reduce => self.items_of_fold(fold),
            ExprKind::And(parts) if reduce == Reduce::All => Some(parts.clone()),
            ExprKind::Or(parts) if reduce == Reduce::Any => Some(parts.clone()),
            ExprKind::Binary(BinaryOp::Add, a, b) if reduce == Reduce::Sum && a.ty == Type::Int => {
                Some(vec![(**a).clone(), (**b).clone()])
            }
            _ => None,
        }
    }

    fn holds(&mut self, test: &Expr) {
        if let Some(parts) = self.reduced(test, Reduce::All) {
            return parts.iter().for_each(|part| self.holds(part));
        }
        match &test.kind {
            ExprKind::Stuck => self.is_stuck = true,
            ExprKind::Unary(UnaryOp::Truth, inner) => self.holds(inner),
            ExprKind::Unary(UnaryOp::Not, inner) => self.fails(inner),
            ExprKind::Compare(first, links) => {
                let last = &links[links.len() - 1].1;
                let are_equal = links.iter().all(|(op, _)| *op == CompareOp::Eq);
                let lefts = [&**first].into_iter().chain(links.iter().map(|link| &link.1));
                for (left, (op, right)) in lefts.zip(links) {
                    self.compares(left, *op, if are_equal { last } else { right });
                }
            }
            _ => self.found.tests.push(test.clone()),
        }
    }

    fn fails(&mut self, test: &Expr) {
        match self.reduced(test, Reduce::Any) {
            _ if let ExprKind::Unary(UnaryOp::Truth, inner) = &test.kind => self.fails(inner),
            Some(parts) => parts.iter().for_each(|part| self.fails(part)),
            None if test.ty == Type::Int => {
                self.compares(test, CompareOp::Eq, &build::int(0, test.span));
            }
            None => self.compares(test, CompareOp::Eq, &build::blank(test.ty.clone(), test.span)),
        }
    }

    fn compares(&mut self, left: &Expr, op: CompareOp, right: &Expr) {
        self.found.tests.push(left.clone().compare(op, right.clone()));
        let most = match (op, right.as_number()) {
            (CompareOp::Eq | CompareOp::Le, Some(most)) => most,
            (CompareOp::Lt, Some(limit)) => limit.saturating_sub(1),
            (CompareOp::Eq, None) if Mentions::of(self.program, right).is_closed() => {
                let is_in = |item: Expr| item.compare(CompareOp::In, right.clone());
                let items = self.items(left).into_iter().flatten();
                return self.found.tests.extend(items.map(is_in));
            }
            _ => return,
        };
        let bound = build::int(most, right.span);
        if let ExprKind::Builtin(Builtin::Len, args) = &left.kind
            && most == 0
        {
            self.fails(&args[0]);
        } else if let Some(items) = self.reduced(left, Reduce::Max) {
            items.iter().for_each(|item| self.compares(item, CompareOp::Le, &bound));
        } else if let Some(terms) = self.reduced(left, Reduce::Sum) {
            for term in terms {
                self.compares(&term, CompareOp::Le, &bound);
                if self.reduced(&term, Reduce::Sum).is_none() {
                    self.found.terms.push(term);
                }
            }
        }
    }
}
