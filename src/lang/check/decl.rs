//! Declarations.

use std::collections::HashSet;

use super::build;
use super::scope::{Binding, Context, Global, Meaning};
use super::types::Ty;
use super::{Checker, Typed};
use crate::game::Player;
use crate::lang::Value;
use crate::lang::ir::{
    self, EndResult, EndRule, Field, MoveRule, Require, Span, StmtKind, Symmetry, Thunk, UnaryOp,
    Variable,
};
use crate::lang::syntax::ast::{self, Decl, DeclKind, Ending, ExprKind};

impl<'a> Checker<'a> {
    pub(super) fn declarations(&mut self, decls: &'a [Decl]) {
        self.declare_names(decls);
        for decl in decls {
            if let DeclKind::Move(rule) = &decl.kind {
                self.fields_given_none.extend(self.given_none(&rule.body));
            }
        }
        // These look at the whole game, so they wait for it.
        let waits = |(_, decl): &(usize, &Decl)| {
            matches!(
                decl.kind,
                DeclKind::Show(_)
                    | DeclKind::View(_)
                    | DeclKind::Clicks(_)
                    | DeclKind::Theory(..)
                    | DeclKind::Judge(_)
            )
        };
        let numbered = || decls.iter().enumerate();
        let mut symmetries = HashSet::new();
        for (order, decl) in numbered().filter(|d| !waits(d)).chain(numbered().filter(waits)) {
            if let DeclKind::Symmetry(name, _) = &decl.kind
                && !symmetries.insert(&name.text)
            {
                self.refuse(name.span, format!("symmetry `{}` is declared twice", name.text));
            }
            self.declaration(order, decl);
        }
    }

    fn declare_names(&mut self, decls: &'a [Decl]) {
        let (mut params, mut consts, mut fields) = (0, 0, 0);
        let next = |count: &mut usize| std::mem::replace(count, *count + 1);
        for (order, decl) in decls.iter().enumerate() {
            let (name, meaning) = match &decl.kind {
                DeclKind::Param(name, _) => (name, Meaning::Param(next(&mut params))),
                DeclKind::Const(name, _) => (name, Meaning::Const(next(&mut consts))),
                DeclKind::State(state) => (&state.name, Meaning::Field(next(&mut fields))),
                DeclKind::Function(function) => {
                    (&function.name, Meaning::Function(self.declare_function(function, order)))
                }
                _ => continue,
            };
            if name.text == "player" {
                let help = "it already says whose turn it is, and passes by itself";
                self.advise(name.span, "`player` cannot be declared", help);
            } else if let Some(first) = self.globals.get(name.text.as_str()) {
                if !self.mistakes.is_full() {
                    let place = self.program.sources.locate(first.span);
                    let note = format!("it is already {}, at {place}", first.meaning.noun());
                    let message = format!("`{}` is declared twice", name.text);
                    self.report(self.error(name.span, message).note(note));
                }
            } else {
                self.globals.insert(&name.text, Global { meaning, order, span: name.span });
            }
        }
    }

    fn declaration(&mut self, order: usize, decl: &'a Decl) {
        let span = decl.span;
        match &decl.kind {
            DeclKind::Include(_) | DeclKind::Function(_) | DeclKind::Puzzle(false) => {}
            DeclKind::Puzzle(true) => self.features.note("players 1", span),
            DeclKind::Impartial => self.features.note("impartial", span),
            DeclKind::Param(name, value) => {
                let (value, ty) = self.alone(Context::Param, order, value, Self::maybe);
                let sort = self.sort(ty, span);
                self.params.push(ty);
                self.program.params.push(ir::Global { name: name.text.clone(), sort, value });
            }
            DeclKind::Const(name, value) => {
                let (value, ty) = self.alone(Context::Const, order, value, Self::maybe);
                let sort = self.sort(ty, span);
                self.consts.push((ty, self.scope.unit));
                self.program.consts.push(ir::Global { name: name.text.clone(), sort, value });
            }
            DeclKind::State(state) => self.field(order, state),
            DeclKind::StartPlayer(value, message) => {
                self.start_player(order, value, message.as_ref(), span)
            }
            DeclKind::Require(condition, message) => {
                self.require(order, condition, message.as_ref())
            }
            DeclKind::Move(rule) => self.move_rule(order, rule, span),
            DeclKind::End(ending, condition) => self.end_rule(order, ending, condition, span),
            DeclKind::Symmetry(name, body) => {
                self.enter(Context::Symmetry, order, span);
                let (span, body) = (name.span, self.body(body));
                let symmetry =
                    Symmetry { name: name.text.clone(), span, body, is_assumed: decl.is_assumed };
                self.program.symmetries.push(symmetry);
            }
            DeclKind::Stage(value) => {
                let stage = self.integer_alone(Context::Rule, order, value);
                if self.program.stage.replace(stage).is_some() {
                    self.refuse(span, "`stage` is declared twice");
                }
            }
            DeclKind::Regions(field, options) => self.regions(order, field, options, decl),
            DeclKind::Show(body) => {
                self.enter(Context::Show, order, span);
                self.program.show = Some(self.body(body));
            }
            DeclKind::View(body) => self.view(order, body, span),
            DeclKind::Clicks(clicks) => self.clicks(order, clicks, span),
            DeclKind::Judge(body) => {
                self.enter(Context::Judge, order, span);
                self.program.judge = Some(self.body(body));
            }
            DeclKind::Theory(name, body) => self.theory(order, name, body, decl),
        }
        self.check_postponed_functions();
    }

    /// An expression in a frame of its own, with every function that it calls.
    pub(super) fn alone(
        &mut self,
        context: Context,
        order: usize,
        expr: &'a ast::Expr,
        check: impl FnOnce(&mut Self, &'a ast::Expr) -> Typed,
    ) -> (Thunk, Ty) {
        self.enter(context, order, expr.span);
        let Typed { expr, ty } = check(self, expr);
        self.check_postponed_functions();
        (self.thunk(expr), ty)
    }

    pub(super) fn integer_alone(
        &mut self,
        context: Context,
        order: usize,
        expr: &'a ast::Expr,
    ) -> Thunk {
        self.alone(context, order, expr, |checker, expr| Typed {
            expr: checker.int(expr),
            ty: Ty::INT,
        })
        .0
    }

    fn field(&mut self, order: usize, state: &'a ast::State) {
        let ast::State { name, sorted, bounds, start } = state;
        let mut bound = |bound| self.integer_alone(Context::Bounds, order, bound);
        let bounds = bounds.as_ref().map(|(low, high)| (bound(low), bound(high)));
        let (start, ty) = self.alone(Context::Rule, order, start, |checker, start| {
            let (start, depth) =
                (checker.maybe(start), checker.fields_given_none.get(name.text.as_str()));
            let ty = checker.allowing_none(start.ty, depth.copied());
            Typed { expr: checker.coerce(start, ty), ty }
        });
        let sort = self.sort(ty, name.span);
        if bounds.is_some() && !sort.is_plain() {
            self.refuse(
                name.span,
                format!("bounds are for integers, and `{}` is {sort}", name.text),
            );
        }
        if *sorted && self.types.item(ty).is_none() {
            self.mismatch(start.expr.span, "a list to keep sorted", ty);
        }
        if self.program.start_player.is_none() {
            self.starts_before_player.push(self.scope.unit);
        }
        self.fields.push(ty);
        self.program.fields.push(Field {
            name: name.text.clone(),
            span: name.span,
            ty: sort.erased(),
            sort,
            sorted: *sorted,
            bounds,
            start,
        });
    }

    fn start_player(
        &mut self,
        order: usize,
        value: &'a ast::Expr,
        message: Option<&'a ast::Expr>,
        span: Span,
    ) {
        let value = self.integer_alone(Context::Rule, order, value);
        self.starts_before_player.push(self.scope.unit);
        let message =
            message.map(|text| self.alone(Context::Message, order, text, Self::as_text).0);
        if message.is_some() {
            self.starts_before_player.push(self.scope.unit);
        }
        self.features.note("player", span);
        self.features.note("state player", span);
        let fields_before = self.fields.len();
        let start = ir::StartPlayer { value, message, fields_before, saved: None };
        if self.program.start_player.replace(start).is_some() {
            self.refuse(span, "`player` is declared twice");
        }
    }

    fn require(&mut self, order: usize, condition: &'a ast::Expr, message: Option<&'a ast::Expr>) {
        let (condition, _) = self.alone(Context::Rule, order, condition, Self::condition);
        let condition_unit = self.scope.unit;
        let message =
            message.map(|text| self.alone(Context::Message, order, text, Self::as_text).0);
        self.requires.push([condition_unit, self.scope.unit]);
        self.program.requires.push(Require {
            condition,
            message,
            params_read: 0,
            fields_read: None,
            reads_player: false,
        });
    }

    fn move_rule(&mut self, order: usize, rule: &'a ast::Move, span: Span) {
        self.enter(Context::MoveHeader, order, span);
        // The arguments take the first locals, ahead of the comprehensions in their ranges.
        let types: Vec<Ty> = rule.args.iter().map(|_| self.types.fresh()).collect();
        for &ty in &types {
            self.scope.temporary(ty);
        }
        // Names that are unpacked are set anew wherever they are read, so the header keeps nothing.
        let (mut args, mut start) = (Vec::new(), Vec::new());
        for (slot, (target, range)) in rule.args.iter().enumerate() {
            let range = self.argument_range(range, types[slot]).after(start.clone());
            let (mut names, mut after) = (Vec::new(), Vec::new());
            super::scope::names_in(target, &mut names);
            if let Some(name) = names.iter().find(|name| self.scope.names.contains_key(*name)) {
                self.refuse(target.span, format!("two arguments are named `{name}`"));
            }
            if let Some(name) = target.name() {
                self.refuse_field_name(name, target.span, Binding::MoveArgument);
                self.scope.names.insert(name, slot);
            } else {
                let names = self.target(
                    target,
                    types[slot],
                    target.span,
                    Binding::MoveArgument,
                    &mut after,
                );
                let whole = self.node(
                    ir::ExprKind::Variable(Variable::Local(slot)),
                    types[slot],
                    target.span,
                );
                start.push(build::assign(names, whole.expr));
                start.extend(after);
            }
            args.push((self.program.sources.text(target.span).into(), range));
        }
        let mut guard = rule.guard.as_ref().map(|guard| self.condition(guard).expr);
        if let Some(guard) = guard.take_if(|_| self.scope.binds_in_expression || !start.is_empty())
        {
            let skip = ir::Stmt { kind: StmtKind::Skip, span: guard.span };
            start.push(build::when(guard.unary(UnaryOp::Not), vec![skip]));
        }
        // The body is a unit of its own, since only it may draw.
        (self.scope.context, self.scope.unit) = (Context::Move, self.units.len());
        self.units.push(super::effects::Unit::new(Context::Move, span));
        let mut body = self.body(&rule.body);
        let has_start = !start.is_empty();
        body.stmts.splice(..0, start);
        let sorts = types.iter().map(|&ty| self.sort(ty, span)).collect();
        self.moves.entry(&rule.name.text).or_default().push(types);
        let has_part = super::parts::has_part(&rule.body);
        if has_part {
            self.warn_of_dropped_changes(&rule.body, false);
        }
        let (name, span) = (rule.name.text.clone(), rule.name.span);
        let mut rule =
            MoveRule { name, span, args, sorts, guard, guard_needs: Vec::new(), has_part, body };
        if !has_start {
            super::guards::analyse(&mut rule);
        }
        self.program.moves.push(rule);
    }

    fn argument_range(&mut self, range: &'a ast::Expr, arg: Ty) -> ir::Expr {
        let (span, range) = (range.span, self.value(range));
        if self.scope.binds_in_expression {
            self.advise(
                span,
                "`:=` cannot be used in a move's range",
                "use it in the `if` or the body",
            );
        } else if self.types.resolve(range.ty) == Ty::INT {
            self.mismatch(span, "a list or a range such as `1..n`", range.ty);
            return range.expr;
        }
        let (items, item) = self.iterable(range);
        self.types.unify(arg, item);
        items
    }

    fn end_rule(&mut self, order: usize, ending: &'a Ending, condition: &'a ast::Expr, span: Span) {
        if let (Ending::Winner(who), ExprKind::Name(word)) = (ending, &condition.kind)
            && word == "endless"
            && self.globals.get("endless").is_none_or(|global| global.order > order)
        {
            return self.endless_rule(who, span);
        }
        let mut reads_stuck = false;
        let mut integer = |expr| {
            let thunk = self.integer_alone(Context::EndRule, order, expr);
            reads_stuck = self.scope.reads_stuck;
            thunk
        };
        let (word, result) = match ending {
            Ending::Win => ("win if", EndResult::Win),
            Ending::Lose => ("lose if", EndResult::Lose),
            Ending::Draw => ("draw if", EndResult::Draw),
            Ending::End => ("end if", EndResult::End),
            Ending::Winner(who) => ("winner", EndResult::Winner(integer(who))),
            Ending::Score(points) => ("score", EndResult::Score(integer(points))),
        };
        self.features.note(word, span);
        let (condition, _) = self.alone(Context::EndRule, order, condition, Self::condition);
        let reads_stuck = reads_stuck || self.scope.reads_stuck;
        self.program.ends.push(EndRule { result, condition, reads_stuck });
    }

    fn endless_rule(&mut self, who: &ast::Expr, span: Span) {
        let ExprKind::Literal(Value::Int(bit @ (0 | 1))) = who.kind else {
            return self.refuse(who.span, "the winner of endless play is written as 0 or 1");
        };
        self.features.note("winner", span);
        if self.program.endless_winner.replace(Player::from_bit(bit == 1)).is_some() {
            self.refuse(span, "endless play already has a winner");
        }
    }
}
