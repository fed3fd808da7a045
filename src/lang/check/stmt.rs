//! Statements, and the places that they assign.

use super::scope::{Binding, Context, Meaning};
use super::types::Ty;
use super::{Checker, Typed, builtins};
use crate::lang::ir::{
    BinaryOp, Body, Builtin, Expr, ExprKind, Place, Span, Stmt, StmtKind, Target, Variable,
};
use crate::lang::syntax::{ast, with_stack};
use crate::text::{counted, offer, shortened};

impl<'a> Checker<'a> {
    /// The statements of the frame that was just entered.
    pub(super) fn body(&mut self, stmts: &'a [ast::Stmt]) -> Body {
        self.scope.note_assignments(stmts);
        let stmts = self.statements(stmts);
        self.check_unread();
        self.warn_of_unread_changes();
        Body { stmts, locals: self.scope.locals.len() }
    }

    fn block(&mut self, stmts: &'a [ast::Stmt]) -> Vec<Stmt> {
        self.scope.blocks += 1;
        let outer = std::mem::replace(&mut self.scope.block, self.scope.blocks);
        let stmts = self.perhaps(|checker| checker.statements(stmts));
        self.scope.block = outer;
        stmts
    }

    fn statements(&mut self, stmts: &'a [ast::Stmt]) -> Vec<Stmt> {
        let mut out = Vec::new();
        for stmt in stmts {
            if let Some(kind) = with_stack(|| self.statement(stmt, &mut out)) {
                out.push(Stmt { kind, span: stmt.span });
            }
        }
        out
    }

    /// `before` takes any statements that must run first.
    fn statement(&mut self, stmt: &'a ast::Stmt, before: &mut Vec<Stmt>) -> Option<StmtKind> {
        use ast::StmtKind as Ast;
        let span = stmt.span;
        Some(match &stmt.kind {
            Ast::Pass => return None,
            Ast::Eval(expr) => return self.effect(expr).map(StmtKind::Eval),
            Ast::Assign(targets, value) => match &targets[..] {
                [target] => self.assignment(target, value),
                _ => self.chained_assignment(targets, value, before, span),
            },
            Ast::Update(target, op, value) => self.update(target, *op, value, span),
            Ast::If(arms, otherwise) => {
                let arm = |(condition, body): &'a (_, Vec<_>)| {
                    (self.condition(condition).expr, self.block(body))
                };
                StmtKind::If(arms.iter().map(arm).collect(), self.block(otherwise))
            }
            Ast::For(target, items, body) => self.perhaps(|c| {
                c.warn_of_growth(items, body);
                StmtKind::For(c.lanes(target, items, Binding::Loop), c.looping(|c| c.block(body)))
            }),
            Ast::While(condition, body) => {
                self.looping(|c| StmtKind::While(c.condition(condition).expr, c.block(body)))
            }
            Ast::Break | Ast::Continue if self.scope.loops == 0 => {
                let word = self.program.sources.text(span);
                let error = self.error(span, format!("`{word}` is outside any loop"));
                self.report(match self.scope.context {
                    Context::Move => error.help("`skip` drops a move, and `return` completes it"),
                    _ => error,
                });
                return None;
            }
            Ast::Break => StmtKind::Break,
            Ast::Continue => StmtKind::Continue,
            Ast::Return(value) => StmtKind::Return(self.returned(value.as_ref(), span)),
            Ast::Assert(condition, message) => {
                let condition = self.condition(condition).expr;
                self.scope.in_message = true;
                let message = message.as_ref().map(|message| self.printable(message).expr);
                self.scope.in_message = false;
                StmtKind::Assert(condition, message)
            }
            Ast::Skip => self.in_move("skip", span, |_| StmtKind::Skip)?,
            Ast::Again => self.in_move("again", span, |_| StmtKind::Again)?,
            Ast::Gain(points) => self.in_move("gain", span, |c| StmtKind::Gain(c.int(points)))?,
            Ast::Cost(price) => self.in_move("cost", span, |c| StmtKind::Cost(c.int(price)))?,
            Ast::Prefer(rank) => self.in_move("prefer", span, |c| StmtKind::Prefer(c.int(rank)))?,
            Ast::Part(fields) => self.in_move("part", span, |c| c.part(fields))?,
            Ast::Claim(kind, value) => return self.claim(*kind, value, span),
            Ast::Check(_) => {
                self.refuse(span, "`check` lines come first in a `theory`, and nowhere else");
                return None;
            }
        })
    }

    fn in_move(
        &mut self,
        word: &'static str,
        span: Span,
        lower: impl FnOnce(&mut Self) -> StmtKind,
    ) -> Option<StmtKind> {
        let kind = lower(self);
        if self.scope.context != Context::Move {
            self.refuse(span, format!("`{word}` can only be used in a move"));
            return None;
        }
        self.features.note(word, span);
        Some(kind)
    }

    /// An expression that stands as a statement.
    fn effect(&mut self, expr: &'a ast::Expr) -> Option<Expr> {
        use ast::ExprKind as Ast;
        let help = match &expr.kind {
            Ast::Literal(text) if text.as_str(&mut [0; 4]).is_some() => return None,
            Ast::Call(call) if matches!(&*call.name.text, "sorted" | "reversed" | "unique") => {
                "it gives a new list; assign that"
            }
            // Elsewhere its arguments may read input.
            Ast::Call(call)
                if !matches!(self.scope.context, Context::Judge | Context::Function)
                    && self.user_function(&call.name.text).is_none()
                    && builtins::names().any(|name| name == call.name.text && name != "print") =>
            {
                "assign it to a name"
            }
            Ast::Compare(..) => "to assign, write one `=`; to test, use `if` or `assert`",
            Ast::Name(name) if matches!(name.as_str(), "win" | "lose" | "draw" | "end") => {
                let help = "record it in a field, and add an end rule such as `lose if …`";
                self.advise(expr.span, format!("`{name}` is not a statement"), help);
                return None;
            }
            Ast::Call(_) | Ast::Method(..) | Ast::Comprehension(_) => {
                return Some(self.expr(expr).expr);
            }
            Ast::And(_) | Ast::Or(_) | Ast::Choose(_) => return Some(self.expr(expr).expr),
            _ => "assign it to a name, or update one with `+=` or `-=`",
        };
        self.expr(expr);
        self.advise(expr.span, "this value is not used", help);
        None
    }

    fn returned(&mut self, value: Option<&'a ast::Expr>, span: Span) -> Option<Expr> {
        let wanted = self.result_type();
        let Some(value) = value else {
            if wanted.is_some_and(|ty| ty != Ty::NOTHING) {
                self.refuse(span, "this `return` needs a value, as the function's others have");
            }
            return None;
        };
        if self.scope.context != Context::Function {
            self.refuse(span, "only a function can return a value");
        }
        let value = self.value(value);
        Some(match wanted {
            Some(ty) => self.expect(value, ty),
            None => value.expr,
        })
    }

    fn part(&mut self, fields: &'a [(ast::Name, ast::Expr)]) -> StmtKind {
        let mut replaced: Vec<(usize, Expr)> = Vec::new();
        for (name, value) in fields {
            let value = self.value(value);
            let Some(Meaning::Field(index)) = self.visible(&name.text) else {
                let known: Vec<_> = self.program.fields.iter().map(|f| f.name.as_str()).collect();
                let error = self.error(name.span, format!("`{}` is not a field", name.text));
                self.report(offer(error, &name.text, "fields", &known));
                break;
            };
            if replaced.iter().any(|(other, _)| *other == index) {
                self.refuse(name.span, format!("`{}` is set twice", name.text));
                break;
            }
            replaced.push((index, self.expect(value, self.fields[index])));
        }
        StmtKind::Part(replaced)
    }

    fn assignment(&mut self, target: &'a ast::Expr, value: &'a ast::Expr) -> StmtKind {
        let mut pairs = Vec::new();
        self.pair_up(target, value, &mut pairs);
        let lower = |(target, Typed { expr, ty })| {
            (self.target(target, ty, expr.span, Binding::Statement), expr)
        };
        let mut pairs: Vec<_> = pairs.into_iter().map(lower).collect();
        // Contests often give a length that a judge has no use for.
        if let Some((lowered, value)) = pairs.first()
            && !matches!(value.kind, ExprKind::Builtin(Builtin::Read | Builtin::Word, _))
        {
            self.note_plain_assignment(target, lowered);
        }
        if pairs.len() != 1 {
            return StmtKind::AssignEach(pairs);
        }
        let (target, value) = pairs.remove(0);
        StmtKind::Assign(target, value)
    }

    fn note_plain_assignment(&mut self, source: &'a ast::Expr, lowered: &Target) {
        if let ast::ExprKind::Name(name) = &source.kind
            && let Target::Place(Place { variable: Variable::Local(slot), .. }) = lowered
            && self.scope.names.get(name.as_str()) == Some(slot)
        {
            self.scope.plain_assignments.push((name, source.span));
        }
    }

    /// Matches a tuple of targets with a tuple of values, which may then differ in type.
    fn pair_up(
        &mut self,
        target: &'a ast::Expr,
        value: &'a ast::Expr,
        out: &mut Vec<(&'a ast::Expr, Typed)>,
    ) {
        match (&target.kind, &value.kind) {
            (ast::ExprKind::List(targets), ast::ExprKind::List(values))
                if targets.len() == values.len() =>
            {
                for (target, value) in targets.iter().zip(values) {
                    with_stack(|| self.pair_up(target, value, out));
                }
            }
            (ast::ExprKind::List(targets), ast::ExprKind::List(values)) => {
                let (values, targets) =
                    (counted(values.len(), "value"), counted(targets.len(), "target"));
                self.refuse(value.span, format!("this has {values} for {targets}"));
                out.push((target, self.unknown(value.span)));
            }
            _ => out.push((target, self.value(value))),
        }
    }

    /// `a = b = value` goes through a temporary.
    fn chained_assignment(
        &mut self,
        targets: &'a [ast::Expr],
        value: &'a ast::Expr,
        before: &mut Vec<Stmt>,
        span: Span,
    ) -> StmtKind {
        let Typed { expr, ty } = self.value(value);
        let variable = Variable::Local(self.scope.temporary(ty));
        before.push(Stmt { kind: StmtKind::Assign(self.whole(variable, ty, span), expr), span });
        let pair = |target| {
            let lowered = self.target(target, ty, value.span, Binding::Statement);
            self.note_plain_assignment(target, &lowered);
            (lowered, self.node(ExprKind::Variable(variable), ty, value.span).expr)
        };
        StmtKind::AssignEach(targets.iter().map(pair).collect())
    }

    fn update(
        &mut self,
        target: &'a ast::Expr,
        op: BinaryOp,
        value: &'a ast::Expr,
        span: Span,
    ) -> StmtKind {
        let (place, ty) = self.place(target);
        let value = self.value(value);
        match &target.kind {
            ast::ExprKind::Name(name) => self.scope.retyping.note_read(name),
            _ => self.note_change(target),
        }
        let result = self.binary_type(op, ty, value.ty, span);
        if !self.types.unify(ty, result) {
            let expected = self.types.describe(ty);
            self.mismatch(span, &expected, result);
        }
        if self.types.resolve(ty).depth > 0 {
            self.refuse_loop_item(&place);
        }
        StmtKind::Update(place, op, value.expr)
    }

    pub(super) fn whole(&mut self, variable: Variable, ty: Ty, span: Span) -> Target {
        Target::Place(Place { variable, indices: Vec::new(), ty: self.settled(ty, span), span })
    }

    /// Where a value of type `ty`, written at `from`, is put.
    pub(super) fn target(
        &mut self,
        target: &'a ast::Expr,
        ty: Ty,
        from: Span,
        how: Binding,
    ) -> Target {
        let (lowered, held) = match &target.kind {
            ast::ExprKind::Name(name) => {
                let (variable, held) = self.assignee(name, target.span, ty, how);
                (self.whole(variable, held, target.span), held)
            }
            ast::ExprKind::List(targets) => {
                let value = Typed { expr: self.integer(0, from), ty };
                let item = self.item_of(&value);
                let inner = |target| with_stack(|| self.target(target, item, from, how));
                return Target::Unpack(targets.iter().map(inner).collect());
            }
            _ if how != Binding::Statement => {
                self.refuse(target.span, "a loop variable must be a name");
                return Target::Unpack(Vec::new());
            }
            ast::ExprKind::Slice(list, bounds) => {
                let (place, held, _) = self.list_place(list);
                (Target::Slice(place, self.slice_bounds(bounds)), held)
            }
            _ => {
                let (place, held) = self.place(target);
                self.note_change(target);
                (Target::Place(place), held)
            }
        };
        if !self.types.unify(held, ty) {
            let [held, given] = [held, ty].map(|ty| self.types.describe(ty));
            let name = shortened(self.program.sources.text(target.span));
            self.report_type(
                self.error(from, format!("`{name}` holds {held}, and this is {given}")),
            );
        }
        lowered
    }

    /// A variable, or an element of one, that is changed in place.
    fn place(&mut self, expr: &'a ast::Expr) -> (Place, Ty) {
        let (variable, indices, ty) = match &expr.kind {
            ast::ExprKind::Name(name) => {
                let (variable, ty) = self.changed(name, expr.span);
                (variable, Vec::new(), ty)
            }
            ast::ExprKind::Index(list, index) => {
                let (Place { variable, mut indices, .. }, _, item) =
                    with_stack(|| self.list_place(list));
                indices.push(self.int(index));
                (variable, indices, item)
            }
            _ => {
                self.refuse(expr.span, "only a variable, or an element of one, can be changed");
                let (variable, ty) = self.scratch_variable();
                (variable, Vec::new(), ty)
            }
        };
        (Place { variable, indices, ty: self.settled(ty, expr.span), span: expr.span }, ty)
    }

    /// A list that is changed in place, with its type and its items' type.
    pub(super) fn list_place(&mut self, expr: &'a ast::Expr) -> (Place, Ty, Ty) {
        let (place, ty) = self.place(expr);
        self.refuse_loop_item(&place);
        if self.scope.context == Context::MoveHeader {
            self.refuse(expr.span, "a move's ranges and condition cannot change a list");
        }
        let item = self.types.item(ty).unwrap_or_else(|| {
            self.mismatch(expr.span, "a list to change", ty);
            self.types.fresh()
        });
        (place, ty, item)
    }

    fn refuse_loop_item(&mut self, place: &Place) {
        if matches!(place.variable, Variable::Local(slot) if self.scope.locals[slot].is_loop_item) {
            self.advise(
                place.span,
                "a loop variable is a copy, so changing it would not change the list",
                "loop over the indices and change `xs[i]`, or copy it to another name first",
            );
        }
    }
}
