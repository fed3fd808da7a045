//! Walks over typed rules, to rewrite them or to see what they mention.

use std::convert::Infallible;

use super::{
    Clause, Expr, ExprKind, Lane, MoveRule, Place, Program, SliceBounds, Stmt, StmtKind, Target,
    Variable,
};
use crate::lang::syntax::with_stack;

pub(crate) type Walked<V> = Result<(), <V as Visitor>::Error>;

/// Each method goes on to the parts of what it is given, unless it is overridden.
pub(crate) trait Visitor: Sized {
    type Error;

    fn expr(&mut self, expr: &mut Expr) -> Walked<Self> {
        walk_expr(self, expr)
    }

    /// Every place is written to.
    fn place(&mut self, place: &mut Place) -> Walked<Self> {
        self.exprs(&mut place.indices)
    }

    fn stmts(&mut self, stmts: &mut Vec<Stmt>) -> Walked<Self> {
        stmts.iter_mut().try_for_each(|stmt| walk_stmt(self, stmt))
    }

    fn exprs(&mut self, exprs: &mut [Expr]) -> Walked<Self> {
        exprs.iter_mut().try_for_each(|expr| self.expr(expr))
    }

    fn rule(&mut self, rule: &mut MoveRule) -> Walked<Self> {
        rule.args.iter_mut().try_for_each(|(_, range)| self.expr(range))?;
        self.exprs(rule.guard.as_mut_slice())?;
        self.stmts(&mut rule.body.stmts)
    }

    /// The moves, the conditions of the ends, and the functions.
    fn program(&mut self, program: &mut Program) -> Walked<Self> {
        program.moves.iter_mut().try_for_each(|rule| self.rule(rule))?;
        program.ends.iter_mut().try_for_each(|end| self.expr(&mut end.condition.expr))?;
        program.functions.iter_mut().try_for_each(|it| self.stmts(&mut it.body.stmts))
    }
}

pub(crate) fn walk_expr<V: Visitor>(visitor: &mut V, expr: &mut Expr) -> Walked<V> {
    with_stack(|| match &mut expr.kind {
        ExprKind::Literal(_)
        | ExprKind::Variable(_)
        | ExprKind::Param(_)
        | ExprKind::Const(_)
        | ExprKind::Player
        | ExprKind::Stuck => Ok(()),
        ExprKind::List(items)
        | ExprKind::And(items)
        | ExprKind::Or(items)
        | ExprKind::Call(_, items)
        | ExprKind::Builtin(_, items) => visitor.exprs(items),
        ExprKind::Unary(_, a) | ExprKind::Attribute(a, _) => visitor.expr(a),
        ExprKind::Binary(_, a, b) | ExprKind::Through(a, b) | ExprKind::Index(a, b) => {
            [a, b].into_iter().try_for_each(|it| visitor.expr(it))
        }
        ExprKind::Choose(a, b, c) => [a, b, c].into_iter().try_for_each(|it| visitor.expr(it)),
        ExprKind::Compare(first, links) => {
            visitor.expr(first)?;
            links.iter_mut().try_for_each(|(_, operand)| visitor.expr(operand))
        }
        ExprKind::Slice(list, bounds) => {
            visitor.expr(list)?;
            walk_bounds(visitor, bounds)
        }
        ExprKind::Fold(fold) => {
            visitor.exprs(fold.default.as_mut_slice())?;
            for clause in &mut fold.clauses {
                match clause {
                    Clause::For(lanes) => walk_lanes(visitor, lanes)?,
                    Clause::If(test) => visitor.expr(test)?,
                }
            }
            visitor.expr(&mut fold.item)
        }
        ExprKind::Block(stmts, value) => {
            visitor.stmts(stmts)?;
            visitor.expr(value)
        }
        ExprKind::Mutate(_, place, args) => {
            visitor.exprs(args)?;
            visitor.place(place)
        }
        ExprKind::Solve { settings, .. } => {
            settings.iter_mut().try_for_each(|(_, value)| visitor.expr(value))
        }
    })
}

pub(crate) fn walk_stmt<V: Visitor>(visitor: &mut V, stmt: &mut Stmt) -> Walked<V> {
    with_stack(|| match &mut stmt.kind {
        StmtKind::Assign(target, value) => {
            visitor.expr(value)?;
            walk_target(visitor, target)
        }
        StmtKind::AssignEach(pairs) => {
            pairs.iter_mut().try_for_each(|(_, value)| visitor.expr(value))?;
            pairs.iter_mut().try_for_each(|(target, _)| walk_target(visitor, target))
        }
        StmtKind::Update(place, _, value) => {
            visitor.expr(value)?;
            visitor.place(place)
        }
        StmtKind::Eval(value)
        | StmtKind::Gain(value)
        | StmtKind::Cost(value)
        | StmtKind::Prefer(value)
        | StmtKind::Claim(_, value) => visitor.expr(value),
        StmtKind::If(arms, otherwise) => {
            for (test, body) in arms {
                visitor.expr(test)?;
                visitor.stmts(body)?;
            }
            visitor.stmts(otherwise)
        }
        StmtKind::For(lanes, body) => {
            walk_lanes(visitor, lanes)?;
            visitor.stmts(body)
        }
        StmtKind::While(test, body) => {
            visitor.expr(test)?;
            visitor.stmts(body)
        }
        StmtKind::Return(value) => visitor.exprs(value.as_mut_slice()),
        StmtKind::Assert(test, message) => {
            visitor.expr(test)?;
            visitor.exprs(message.as_mut_slice())
        }
        StmtKind::Part(fields) => fields.iter_mut().try_for_each(|(_, value)| visitor.expr(value)),
        StmtKind::ClaimMove(_, _, args) => visitor.exprs(args),
        StmtKind::Break | StmtKind::Continue | StmtKind::Skip | StmtKind::Again => Ok(()),
    })
}

pub(crate) fn walk_target<V: Visitor>(visitor: &mut V, target: &mut Target) -> Walked<V> {
    match target {
        Target::Place(place) => visitor.place(place),
        Target::Slice(place, bounds) => {
            walk_bounds(visitor, bounds)?;
            visitor.place(place)
        }
        Target::Unpack(targets) => targets.iter_mut().try_for_each(|it| walk_target(visitor, it)),
    }
}

fn walk_bounds<V: Visitor>(visitor: &mut V, bounds: &mut SliceBounds) -> Walked<V> {
    let SliceBounds { start, stop, step } = bounds;
    [start, stop, step].into_iter().flatten().try_for_each(|bound| visitor.expr(bound))
}

fn walk_lanes<V: Visitor>(visitor: &mut V, lanes: &mut [Lane]) -> Walked<V> {
    lanes.iter_mut().try_for_each(|(Lane::Items(target, source) | Lane::Count(target, source))| {
        visitor.expr(source)?;
        walk_target(visitor, target)
    })
}

/// A use of a variable.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Use {
    pub variable: Variable,
    pub is_write: bool,
}

/// What some code mentions: its own locals, and the position even through the functions that it calls.
pub(crate) struct Mentions<'a> {
    program: &'a Program,
    pub uses: Vec<Use>,
    /// It reads `player` or `stuck`, or draws.
    pub reads_turn: bool,
    followed: Vec<usize>,
    call_depth: usize,
}

impl<'a> Mentions<'a> {
    fn new(program: &'a Program) -> Self {
        Self { program, uses: Vec::new(), reads_turn: false, followed: Vec::new(), call_depth: 0 }
    }

    pub fn of(program: &'a Program, expr: &Expr) -> Self {
        let mut mentions = Self::new(program);
        let Ok(()) = mentions.expr(&mut expr.clone());
        mentions
    }

    pub fn of_stmts(program: &'a Program, stmts: &[Stmt]) -> Self {
        let mut mentions = Self::new(program);
        let Ok(()) = mentions.stmts(&mut stmts.to_vec());
        mentions
    }

    pub fn of_rule(program: &'a Program, rule: &MoveRule) -> Self {
        let mut mentions = Self::new(program);
        let Ok(()) = mentions.rule(&mut rule.clone());
        mentions
    }

    /// Whether its value is fixed by the params.
    pub fn is_closed(&self) -> bool {
        self.uses.is_empty() && !self.reads_turn
    }

    pub fn writes(&self, variable: Variable) -> usize {
        self.uses.iter().filter(|it| it.is_write && it.variable == variable).count()
    }

    fn add(&mut self, variable: Variable, is_write: bool) {
        if self.call_depth == 0 || matches!(variable, Variable::Field(_)) {
            self.uses.push(Use { variable, is_write });
        }
    }
}

impl Visitor for Mentions<'_> {
    type Error = Infallible;

    fn expr(&mut self, expr: &mut Expr) -> Walked<Self> {
        match &mut expr.kind {
            ExprKind::Variable(variable) => self.add(*variable, false),
            ExprKind::Player | ExprKind::Stuck | ExprKind::Builtin(super::Builtin::Draw, _) => {
                self.reads_turn = true
            }
            ExprKind::Call(index, _) => {
                let function = &self.program.functions[*index];
                if function.reads_position && !self.followed.contains(index) {
                    self.followed.push(*index);
                    self.call_depth += 1;
                    self.stmts(&mut function.body.stmts.clone())?;
                    self.call_depth -= 1;
                }
            }
            _ => {}
        }
        walk_expr(self, expr)
    }

    fn place(&mut self, place: &mut Place) -> Walked<Self> {
        self.add(place.variable, true);
        self.exprs(&mut place.indices)
    }
}

/// Puts an expression wherever a local is read.
pub(crate) struct Substitute<'a>(pub usize, pub &'a Expr);

impl Visitor for Substitute<'_> {
    type Error = Infallible;

    fn expr(&mut self, expr: &mut Expr) -> Walked<Self> {
        if expr.is(Variable::Local(self.0)) {
            expr.kind = self.1.kind.clone();
            return Ok(());
        }
        walk_expr(self, expr)
    }
}
