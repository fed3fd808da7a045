//! Pieces of lowered rules, put together on values as they are held.

use super::Checker;
use super::types::Ty;
use crate::lang::ir::{
    BinaryOp, Builtin, Clause, CompareOp, Expr, ExprKind, Fold, Lane, Mutation, Place, Reduce,
    Span, Stmt, StmtKind, Target, Type, UnaryOp, Variable,
};
use crate::lang::{List, Sort, Value};

pub fn list_of(item: Type) -> Type {
    Type::List(item.into())
}

fn item_type(list: &Type) -> Type {
    if let Type::List(item) = list { (**item).clone() } else { Type::Int }
}

pub fn int(n: i64, span: Span) -> Expr {
    Expr { kind: ExprKind::Literal(n.into()), ty: Type::Int, span }
}

pub fn text(text: &str, span: Span) -> Expr {
    Expr { kind: ExprKind::Literal(Value::codes(text)), ty: list_of(Type::Int), span }
}

/// Zero or an empty list.
pub fn blank(ty: Type, span: Span) -> Expr {
    let value =
        if matches!(ty, Type::List(_)) { List::from_ints(Vec::new()).into() } else { 0i64.into() };
    Expr { kind: ExprKind::Literal(value), ty, span }
}

/// Tells a built-in the sort of a value that it must show.
pub fn model(sort: Sort, span: Span) -> Expr {
    Expr { kind: ExprKind::Literal(Value::shown(sort, Value::Nothing)), ty: Type::Nothing, span }
}

pub fn builtin(builtin: Builtin, args: Vec<Expr>, ty: Type, span: Span) -> Expr {
    Expr { kind: ExprKind::Builtin(builtin, args), ty, span }
}

/// A tuple of this sort, from its components.
pub fn tuple(sort: &Sort, components: Vec<Expr>, span: Span) -> Expr {
    let padding = sort.padding().into_iter().chain(std::iter::repeat(0));
    let padded = |(component, lists)| (0..lists).fold(component, |it: Expr, _| it.in_list());
    let items = components.into_iter().zip(padding).map(padded).collect();
    Expr { kind: ExprKind::List(items), ty: sort.erased(), span }
}

/// The indices that lead from a tuple to a component, given the first of them.
fn path(sort: &Sort, component: usize, first: Expr) -> (Vec<Expr>, Type) {
    let (span, lists) = (first.span, sort.padding().get(component).copied().unwrap_or(0));
    let indices = [first].into_iter().chain((0..lists).map(|_| int(0, span))).collect();
    let components = sort.components();
    (indices, components.get(component).or(sort.item()).map_or(Type::Int, Sort::erased))
}

pub fn assign(target: Target, value: Expr) -> Stmt {
    Stmt { span: value.span, kind: StmtKind::Assign(target, value) }
}

pub fn when(test: Expr, then: Vec<Stmt>) -> Stmt {
    Stmt { span: test.span, kind: StmtKind::If(vec![(test, then)], Vec::new()) }
}

/// Statements, as an expression without a value.
pub fn effects(stmts: Vec<Stmt>, span: Span) -> Expr {
    Expr { ty: Type::Nothing, ..int(0, span).after(stmts) }
}

pub fn fold(reduce: Reduce, clauses: Vec<Clause>, item: Expr) -> Expr {
    let ty = if reduce == Reduce::List { list_of(item.ty.clone()) } else { Type::Int };
    let span = item.span;
    Expr { kind: ExprKind::Fold(Fold { reduce, clauses, item, default: None }.into()), ty, span }
}

impl Expr {
    fn around(self, ty: Type, kind: impl FnOnce(Box<Self>) -> ExprKind) -> Self {
        Self { span: self.span, ty, kind: kind(self.into()) }
    }

    pub(crate) fn in_list(self) -> Self {
        let ty = list_of(self.ty.clone());
        self.around(ty, |item| ExprKind::List(vec![*item]))
    }

    pub(crate) fn at(self, index: Self) -> Self {
        let ty = item_type(&self.ty);
        self.around(ty, |list| ExprKind::Index(list, index.into()))
    }

    pub(super) fn component(self, sort: &Sort, component: usize) -> Self {
        let index = int(component as i64, self.span);
        self.component_at(sort, component, index)
    }

    /// The same, where the index comes from an expression that may fail.
    pub(super) fn component_at(self, sort: &Sort, component: usize, index: Self) -> Self {
        let (indices, ty) = path(sort, component, index);
        Self { ty, ..indices.into_iter().fold(self, Self::at) }
    }

    pub(super) fn length(self) -> Self {
        self.around(Type::Int, |list| ExprKind::Builtin(Builtin::Len, vec![*list]))
    }

    pub(crate) fn unary(self, op: UnaryOp) -> Self {
        self.around(Type::Int, |operand| ExprKind::Unary(op, operand))
    }

    pub(crate) fn binary(self, op: BinaryOp, right: Self) -> Self {
        let ty = self.ty.clone();
        self.around(ty, |left| ExprKind::Binary(op, left, right.into()))
    }

    pub(crate) fn compare(self, op: CompareOp, right: Self) -> Self {
        self.around(Type::Int, |left| ExprKind::Compare(left, vec![(op, right)]))
    }

    /// Both are integers.
    pub(crate) fn and(self, right: Self) -> Self {
        self.around(Type::Int, |left| ExprKind::And(vec![*left, right]))
    }

    pub(super) fn choose(self, yes: Self, no: Self) -> Self {
        self.around(yes.ty.clone(), |test| ExprKind::Choose(test, yes.into(), no.into()))
    }

    /// Whether a sorted list has an item.
    pub(super) fn has(self, item: Self) -> Self {
        self.around(Type::Int, |sorted| ExprKind::Builtin(Builtin::Has, vec![*sorted, item]))
    }

    pub(crate) fn after(self, stmts: Vec<Stmt>) -> Self {
        if stmts.is_empty() {
            return self;
        }
        let ty = self.ty.clone();
        self.around(ty, |value| ExprKind::Block(stmts, value))
    }

    pub(super) fn into_stmt(self) -> Stmt {
        Stmt { span: self.span, kind: StmtKind::Eval(self) }
    }

    /// The code of a text that is one character by its form.
    pub(super) fn code(&self) -> Option<Self> {
        match &self.kind {
            ExprKind::List(codes) if codes.len() == 1 => codes.first().cloned(),
            ExprKind::Literal(Value::List(codes)) if let Some(&[code]) = codes.as_ints() => {
                Some(int(code, self.span))
            }
            _ => None,
        }
    }
}

impl Place {
    /// Its indices must be [pinned](Checker::pin).
    pub(super) fn read(&self) -> Expr {
        let around = self.indices.iter().fold(self.ty.clone(), |item, _| list_of(item));
        let whole = Expr { kind: ExprKind::Variable(self.variable), ty: around, span: self.span };
        self.indices.iter().cloned().fold(whole, Expr::at)
    }

    pub(crate) fn at(mut self, index: Expr) -> Self {
        self.indices.push(index);
        Self { ty: item_type(&self.ty), ..self }
    }

    pub(super) fn component(self, sort: &Sort, component: usize) -> Self {
        let index = int(component as i64, self.span);
        self.component_at(sort, component, index)
    }

    pub(super) fn component_at(mut self, sort: &Sort, component: usize, index: Expr) -> Self {
        let (indices, ty) = path(sort, component, index);
        self.indices.extend(indices);
        Self { ty, ..self }
    }

    /// Runs some statements before its first index.
    pub(super) fn after(mut self, stmts: Vec<Stmt>) -> Self {
        let first = self.indices.remove(0);
        self.indices.insert(0, first.after(stmts));
        self
    }

    pub(super) fn mutate(self, mutation: Mutation, args: Vec<Expr>) -> Expr {
        let ty = if mutation == Mutation::Pop { item_type(&self.ty) } else { Type::Nothing };
        Expr { span: self.span, ty, kind: ExprKind::Mutate(mutation, self.into(), args) }
    }
}

impl Checker<'_> {
    /// A new local, to assign and to read.
    pub(super) fn spare(&mut self, ty: Type, span: Span) -> (Target, Expr) {
        let variable = Variable::Local(self.scope.temporary(Ty::INT));
        let place = Place { variable, indices: Vec::new(), ty, span };
        (Target::Place(place.clone()), place.read())
    }

    /// Evaluates an expression in `first`, and gives one that reads the result.
    pub(super) fn keep(&mut self, expr: Expr, first: &mut Vec<Stmt>) -> Expr {
        let is_steady = match expr.kind {
            ExprKind::Variable(_) => !self.is_volatile(),
            ref kind => {
                matches!(kind, ExprKind::Literal(_) | ExprKind::Param(_) | ExprKind::Const(_))
            }
        };
        if is_steady {
            return expr;
        }
        let (target, read) = self.spare(expr.ty.clone(), expr.span);
        first.push(assign(target, expr));
        read
    }

    /// The same, but an inner list is read where it lies. A local that held it would make the next
    /// change to it a copy.
    pub(super) fn hold(&mut self, expr: Expr, first: &mut Vec<Stmt>) -> Expr {
        match expr.kind {
            ExprKind::Block(stmts, value) => {
                first.extend(stmts);
                self.hold(*value, first)
            }
            // As in Python, a change inside a named list is seen.
            ExprKind::Variable(_)
                if expr.ty != Type::Int
                    && !self.scope.volatile.as_ref().is_some_and(|it| it.has_binding) =>
            {
                expr
            }
            ExprKind::Index(list, index) if expr.ty != Type::Int && !self.is_volatile() => {
                let list = self.hold(*list, first);
                Expr { kind: ExprKind::Index(list.into(), self.hold(*index, first).into()), ..expr }
            }
            _ => self.keep(expr, first),
        }
    }

    /// Evaluates a place's indices in `first`, so that it can be used many times.
    pub(super) fn pin(&mut self, mut place: Place, first: &mut Vec<Stmt>) -> Place {
        place.indices = place.indices.into_iter().map(|index| self.hold(index, first)).collect();
        place
    }

    /// A clause that walks a list, and its variable.
    pub(super) fn each(&mut self, list: Expr) -> (Clause, Expr) {
        let (target, item) = self.spare(item_type(&list.ty), list.span);
        (Clause::For(vec![Lane::Items(target, list)]), item)
    }

    /// `[change(item) for item in list]`.
    pub(super) fn mapped(
        &mut self,
        list: Expr,
        change: impl FnOnce(&mut Self, Expr) -> Expr,
    ) -> Expr {
        let (clause, item) = self.each(list);
        fold(Reduce::List, vec![clause], change(self, item))
    }
}
