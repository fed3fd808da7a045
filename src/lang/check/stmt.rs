//! Statements.

use super::build::{self, assign, int, when};
use super::scope::{Binding, Context, Meaning};
use super::types::Ty;
use super::{Checker, Typed, builtins};
use crate::lang::ir::{
    BinaryOp, Body, Builtin, Clause, CompareOp, Expr, ExprKind, Mutation, Place, Reduce,
    SliceBounds, Span, Stmt, StmtKind, Target, Type,
};
use crate::lang::syntax::{ast, with_stack};
use crate::lang::{Form, Value};
use crate::text::{counted, offer};

impl<'a> Checker<'a> {
    /// The statements of the frame that was just entered.
    pub(super) fn body(&mut self, stmts: &'a [ast::Stmt]) -> Body {
        self.scope.note_assignments(stmts);
        self.scope.given_none = self.given_none(stmts);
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
            Ast::Define(function) => {
                self.define(function, span);
                return None;
            }
            Ast::Nonlocal(names) => {
                self.nonlocal(names, span);
                return None;
            }
            Ast::Eval(expr) => match self.effect(expr)? {
                Expr { kind: ExprKind::Block(stmts, value), .. }
                    if matches!(value.kind, ExprKind::Literal(_)) =>
                {
                    before.extend(stmts);
                    return None;
                }
                expr => StmtKind::Eval(expr),
            },
            Ast::Assign(targets, value) => {
                self.watching(
                    || targets.iter().chain([value]).collect(),
                    |c| match &targets[..] {
                        [target] => c.assignment(target, value, before, span),
                        _ => c.chained_assignment(targets, value, before, span),
                    },
                );
                return None;
            }
            Ast::Update(target, op, value) => self
                .watching(|| vec![target, value], |c| c.update(target, *op, value, before, span)),
            Ast::Delete(target) => self.watching(|| vec![target], |c| c.delete(target))?,
            Ast::If(arms, otherwise) => {
                let arm = |(condition, body): &'a (_, Vec<_>)| {
                    (self.condition(condition).expr, self.block(body))
                };
                StmtKind::If(arms.iter().map(arm).collect(), self.block(otherwise))
            }
            Ast::For(target, items, body, otherwise) => {
                self.with_else(otherwise, before, span, |c| {
                    c.perhaps(|c| {
                        c.warn_of_growth(items, body);
                        let mut stmts = Vec::new();
                        let lanes = c.lanes(target, items, Binding::Loop, &mut stmts);
                        stmts.extend(c.looping(|c| c.block(body)));
                        StmtKind::For(lanes, stmts)
                    })
                })
            }
            Ast::While(condition, body, otherwise) => {
                self.with_else(otherwise, before, span, |c| {
                    c.looping(|c| StmtKind::While(c.condition(condition).expr, c.block(body)))
                })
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
            Ast::Break => {
                before.extend(self.scope.unbroken.clone().map(|flag| assign(flag, int(0, span))));
                StmtKind::Break
            }
            Ast::Continue => StmtKind::Continue,
            Ast::Return(value) => StmtKind::Return(self.returned(value.as_ref(), span)),
            Ast::Assert(condition, message) => {
                let condition = self.condition(condition).expr;
                let message = message.as_ref().map(|message| self.as_text(message).expr);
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

    /// A loop, and an `else` that runs unless it breaks.
    fn with_else(
        &mut self,
        otherwise: &'a [ast::Stmt],
        before: &mut Vec<Stmt>,
        span: Span,
        lower: impl FnOnce(&mut Self) -> StmtKind,
    ) -> StmtKind {
        let flag = (!otherwise.is_empty()).then(|| self.spare(crate::lang::Type::Int, span));
        let outer = std::mem::replace(&mut self.scope.unbroken, flag.clone().map(|it| it.0));
        let kind = lower(self);
        self.scope.unbroken = outer;
        let Some((target, is_unbroken)) = flag else { return kind };
        before.extend([assign(target, int(1, span)), Stmt { kind, span }]);
        when(is_unbroken, self.block(otherwise)).kind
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
            Ast::Literal(Value::Shown(_)) => return None,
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
            Ast::Method(_, call)
                if super::text::METHODS
                    .iter()
                    .any(|it| it.0 == call.name.text && it.4 == Ty::TEXT) =>
            {
                "it gives a new text; assign that"
            }
            Ast::Call(_) | Ast::Method(..) | Ast::Comprehension(_) | Ast::Bind(..) => {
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
            if let Some(none) = self.implied_none(span) {
                return Some(none);
            } else if wanted.is_some_and(|ty| ty != Ty::NOTHING) {
                self.refuse(span, "this `return` needs a value, as the function's others have");
            }
            return None;
        };
        if self.scope.context != Context::Function {
            self.refuse(span, "only a function can return a value");
        }
        let value = self.maybe(value);
        Some(match wanted {
            Some(ty) => self.expect(value, ty),
            None => value.expr,
        })
    }

    /// What a bare `return` gives, if the function's result may be `None`.
    pub(super) fn implied_none(&mut self, span: Span) -> Option<Expr> {
        let ty = self.result_type().filter(|&ty| self.types.part(ty, Form::Optional).is_some())?;
        Some(super::coercion::none(&self.sort(ty, span), span))
    }

    fn part(&mut self, fields: &'a [(ast::Name, ast::Expr)]) -> StmtKind {
        let mut replaced: Vec<(usize, Expr)> = Vec::new();
        for (name, value) in fields {
            let value = self.maybe(value);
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

    fn assignment(
        &mut self,
        target: &'a ast::Expr,
        value: &'a ast::Expr,
        out: &mut Vec<Stmt>,
        span: Span,
    ) {
        let (mut pairs, mut after) = (Vec::new(), Vec::new());
        self.pair_up(target, value, &mut pairs);
        let lower = |(target, Typed { expr, ty })| {
            (self.target(target, ty, expr.span, Binding::Statement, &mut after), expr)
        };
        let mut pairs: Vec<_> = pairs.into_iter().map(lower).collect();
        // Contests often give a length that a judge has no use for.
        if pairs.first().is_some_and(|(_, value)| !reads_input(value)) {
            self.note_plain_assignment(target);
        }
        let kind = match pairs.pop() {
            Some((target, value)) if pairs.is_empty() => StmtKind::Assign(target, value),
            last => StmtKind::AssignEach(pairs.into_iter().chain(last).collect()),
        };
        out.push(Stmt { kind, span });
        out.extend(after);
    }

    fn note_plain_assignment(&mut self, target: &'a ast::Expr) {
        if let Some(name) = target.name().filter(|name| self.scope.names.contains_key(name)) {
            self.scope.plain_assignments.push((name, target.span));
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
            (ast::ExprKind::List(targets, _), ast::ExprKind::List(values, _))
                if targets.iter().chain(values).any(ast::Expr::is_starred) =>
            {
                out.push((target, self.maybe(value)));
            }
            (ast::ExprKind::List(targets, _), ast::ExprKind::List(values, _))
                if targets.len() == values.len() =>
            {
                for (target, value) in targets.iter().zip(values) {
                    with_stack(|| self.pair_up(target, value, out));
                }
            }
            (ast::ExprKind::List(targets, _), ast::ExprKind::List(values, _)) => {
                let (values, targets) =
                    (counted(values.len(), "value"), counted(targets.len(), "target"));
                self.refuse(value.span, format!("this has {values} for {targets}"));
                out.push((target, self.unknown(value.span)));
            }
            _ => out.push((target, self.maybe(value))),
        }
    }

    /// `a = b = value` goes through a temporary.
    fn chained_assignment(
        &mut self,
        targets: &'a [ast::Expr],
        value: &'a ast::Expr,
        out: &mut Vec<Stmt>,
        span: Span,
    ) {
        let (Typed { expr, ty }, mut after) = (self.maybe(value), Vec::new());
        let (spare, read) = self.spare(expr.ty.clone(), value.span);
        let pair = |target| {
            let lowered = self.target(target, ty, value.span, Binding::Statement, &mut after);
            self.note_plain_assignment(target);
            (lowered, read.clone())
        };
        let kind = StmtKind::AssignEach(targets.iter().map(pair).collect());
        out.extend([assign(spare, expr), Stmt { kind, span }]);
        out.extend(after);
    }

    fn update(
        &mut self,
        target: &'a ast::Expr,
        op: BinaryOp,
        value: &'a ast::Expr,
        before: &mut Vec<Stmt>,
        span: Span,
    ) -> StmtKind {
        let (place, ty) = self.present_place(target);
        let value = self.value(value);
        match &target.kind {
            ast::ExprKind::Name(name) => self.scope.retyping.note_read(name),
            _ => self.note_change(target),
        }
        if matches!(self.types.form(ty), Some((Form::Set | Form::Dict, _))) || self.is_fraction(ty)
        {
            self.refuse_loop_item(&place);
            let place = self.pin(place, before);
            let new = self.binary(op, Typed { expr: place.read(), ty }, value, span);
            return StmtKind::Assign(Target::Place(place), self.expect(new, ty));
        }
        let Some((result, [_, operand])) = self.binary_types(op, ty, value.ty, span) else {
            return StmtKind::Eval(value.expr);
        };
        if !self.types.unify(ty, result) {
            let expected = self.types.describe(ty);
            self.mismatch(span, &expected, result);
        }
        if self.types.resolve(ty).depth > 0 {
            self.refuse_loop_item(&place);
        }
        StmtKind::Update(place, op, self.coerce(value, operand))
    }

    fn delete(&mut self, target: &'a ast::Expr) -> Option<StmtKind> {
        let (ast::ExprKind::Index(of, _) | ast::ExprKind::Slice(of, _)) = &target.kind else {
            self.advise(
                target.span,
                "`del` takes an item or a slice",
                "write `del xs[i]` or `del d[key]`",
            );
            return None;
        };
        let (place, ty) = self.container(of);
        let kind = match (&target.kind, self.as_dict(ty, target.span)) {
            (ast::ExprKind::Index(_, key), Some(dict)) => {
                StmtKind::Eval(self.take_entry(&dict, place, key, None).expr)
            }
            (ast::ExprKind::Slice(_, bounds), _) => {
                self.changed_item(&place, ty);
                let bounds = self.slice_bounds(bounds);
                self.delete_slice(place, bounds, target.span)
            }
            (ast::ExprKind::Index(_, index), None) => {
                self.changed_item(&place, ty);
                StmtKind::Eval(place.mutate(Mutation::Pop, vec![self.list_index(index)]))
            }
            _ => return None,
        };
        self.note_change(of);
        Some(kind)
    }

    fn delete_slice(&mut self, place: Place, bounds: Box<SliceBounds>, span: Span) -> StmtKind {
        if bounds.step.is_none() {
            let empty = build::blank(place.ty.clone(), span);
            return StmtKind::Assign(Target::Slice(place, bounds), empty);
        }
        // `xs = [xs[i] for i in all if i not in all[bounds]]`, where `all` is `range(len(xs))`.
        let mut stmts = Vec::new();
        let place = self.pin(place, &mut stmts);
        let args = vec![int(0, span), place.read().length(), int(1, span)];
        let all = build::builtin(Builtin::Range, args, build::list_of(Type::Int), span);
        let deleted = Expr { kind: ExprKind::Slice(all.clone().into(), bounds), ..all.clone() };
        let deleted = self.keep(deleted, &mut stmts);
        let (each, index) = self.each(all);
        let stays = Clause::If(index.clone().compare(CompareOp::NotIn, deleted));
        let kept = build::fold(Reduce::List, vec![each, stays], place.read().at(index));
        stmts.push(assign(Target::Place(place), kept));
        StmtKind::Eval(build::effects(stmts, span))
    }
}

/// Whether it is `read()`, `word()`, `input()`, or `int` of one.
fn reads_input(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Builtin(Builtin::ParseInt, args) => reads_input(&args[0]),
        kind => matches!(kind, ExprKind::Builtin(Builtin::Read | Builtin::Word | Builtin::Line, _)),
    }
}
