//! What speaks about a game from outside: theories, and a judge's questions.

use super::build;
use super::effects::field_bit;
use super::methods::is_method;
use super::scope::{Context, Meaning};
use super::types::Ty;
use super::{Checker, Typed};
use crate::lang::Value;
use crate::lang::ir::{
    Attribute, CheckLine, ClaimKind, Expr, ExprKind, Setting, Span, StmtKind, Target, Theory, Type,
    UnaryOp,
};
use crate::lang::syntax::ast;
use crate::text::{offer, shortened};

const ATTRIBUTES: [(&str, Attribute); 11] = [
    ("win", Attribute::Win),
    ("draw", Attribute::Outcome),
    ("outcome", Attribute::Outcome),
    ("distance", Attribute::Distance),
    ("grundy", Attribute::Grundy),
    ("score", Attribute::Score),
    ("cost", Attribute::Cost),
    ("move", Attribute::Move),
    ("value", Attribute::Value),
    ("expected", Attribute::Expected(None)),
    ("fraction", Attribute::Fraction),
];

impl<'a> Checker<'a> {
    pub(super) fn theory(
        &mut self,
        order: usize,
        name: &ast::Name,
        mut body: &'a [ast::Stmt],
        &ast::Decl { span, is_assumed, .. }: &ast::Decl,
    ) {
        let mut description = String::new();
        if let [ast::Stmt { kind: ast::StmtKind::Eval(first), .. }, rest @ ..] = body
            && let ast::ExprKind::Literal(text @ Value::Shown(_)) = &first.kind
        {
            (description, body) = (ast::description(text), rest);
        }
        let mut checks = Vec::new();
        while let [ast::Stmt { kind: ast::StmtKind::Check(sweeps), .. }, rest @ ..] = body {
            checks.push(self.check_line(order, sweeps));
            body = rest;
        }
        self.enter(Context::Theory, order, span);
        let body = self.body(body);
        let claims = std::mem::take(&mut self.scope.claims);
        let name = name.text.clone();
        self.program.theories.push(Theory { name, description, checks, body, claims, is_assumed });
    }

    fn check_line(&mut self, order: usize, sweeps: &'a [(ast::Name, ast::Expr)]) -> CheckLine {
        let (mut line, mut swept_fields) = (CheckLine { sweeps: Vec::new() }, 0);
        for (name, values) in sweeps {
            self.enter(Context::CheckLine, order, values.span);
            self.units[self.scope.unit].swept_fields = swept_fields;
            let mut values = self.value(values);
            let Some((setting, ty)) = self.setting(name, line.sweeps.iter().map(|(s, _)| *s))
            else {
                break;
            };
            let stands_for_lists =
                [ty, values.ty].map(|ty| self.types.resolve(ty)) == [Ty::INTS; 2];
            if !stands_for_lists && self.fits(values.ty, ty.list()) {
                values = Typed { expr: self.coerce(values, ty.list()), ty: ty.list() };
            } else if !stands_for_lists {
                let expected =
                    format!("{} to try for `{}`", self.types.describe(ty.list()), name.text);
                self.mismatch(values.expr.span, &expected, values.ty);
            }
            if let Setting::Field(index) = setting {
                swept_fields |= field_bit(index);
            }
            line.sweeps.push((setting, self.thunk(values.expr)));
        }
        line
    }

    /// What `name` sets, unless it is unknown or among the `earlier` ones.
    fn setting(
        &mut self,
        name: &ast::Name,
        mut earlier: impl Iterator<Item = Setting>,
    ) -> Option<(Setting, Ty)> {
        let (setting, ty) = match self.globals.get(name.text.as_str()).map(|global| global.meaning)
        {
            Some(Meaning::Param(index)) if index < self.params.len() => {
                (Setting::Param(index), self.params[index])
            }
            Some(Meaning::Field(index)) if index < self.fields.len() => {
                (Setting::Field(index), self.fields[index])
            }
            Some(Meaning::Function(_)) => {
                self.refuse(
                    name.span,
                    format!("`{}` is a function, and cannot be set here", name.text),
                );
                return None;
            }
            _ if name.text == "player" => (Setting::Player, Ty::INT),
            _ if self.mistakes.is_full() => return None,
            _ => {
                let params = self.program.params.iter().map(|param| param.name.as_str());
                let known: Vec<_> =
                    params.chain(self.program.fields.iter().map(|f| f.name.as_str())).collect();
                let message = format!("`{}` is not a param or a field", shortened(&name.text));
                self.report(offer(self.error(name.span, message), &name.text, "settings", &known));
                return None;
            }
        };
        if earlier.any(|other| other == setting) {
            self.refuse(name.span, format!("`{}` is set twice", name.text));
            return None;
        }
        Some((setting, ty))
    }

    pub(super) fn claim(
        &mut self,
        kind: ClaimKind,
        value: &'a ast::Expr,
        span: Span,
    ) -> Option<StmtKind> {
        if self.scope.context != Context::Theory {
            self.refuse(span, "`claim` can only be used in a theory");
        }
        let index = self.scope.claims.len();
        self.scope.claims.push((kind, span));
        match kind {
            ClaimKind::Move => self.claim_move(index, value),
            ClaimKind::Win => {
                Some(StmtKind::Claim(index, self.condition(value).expr.unary(UnaryOp::Truth)))
            }
            ClaimKind::Expected => {
                let value = self.value(value);
                Some(StmtKind::Claim(index, self.as_fraction(value)))
            }
            ClaimKind::Value | ClaimKind::Class => {
                let value = self.value(value);
                let is_text = kind == ClaimKind::Class || self.types.resolve(value.ty) == Ty::TEXT;
                let ty = if is_text { Ty::TEXT } else { Ty::INT };
                Some(StmtKind::Claim(index, self.expect(value, ty)))
            }
            _ => Some(StmtKind::Claim(index, self.int(value))),
        }
    }

    fn claim_move(&mut self, index: usize, value: &'a ast::Expr) -> Option<StmtKind> {
        let (name, args) = match &value.kind {
            ast::ExprKind::Name(name) => (name, &[][..]),
            ast::ExprKind::Call(call) if call.keywords.is_empty() => {
                (&call.name.text, &call.args[..])
            }
            _ => {
                self.value(value);
                self.refuse(value.span, "expected a move, such as `take(3)`");
                return None;
            }
        };
        let args: Vec<Typed> = args.iter().map(|arg| self.maybe(arg)).collect();
        let Some(rules) = self.moves.get(name.as_str()) else {
            let mut known: Vec<_> =
                self.program.moves.iter().map(|rule| rule.name.as_str()).collect();
            known.dedup();
            let error =
                self.error(value.span, format!("there is no move named `{}`", shortened(name)));
            self.report(offer(error, name, "moves", &known));
            return None;
        };
        let Some(types) = rules.iter().find(|types| {
            types.len() == args.len()
                && types.iter().zip(&args).all(|(&ty, arg)| self.types.can_unify(ty, arg.ty))
        }) else {
            let types: Vec<_> = rules[0].iter().map(|&ty| self.types.describe(ty)).collect();
            let takes = if types.is_empty() { "no arguments".into() } else { types.join(", ") };
            let error = self.error(value.span, format!("these arguments do not suit `{name}`"));
            self.report(error.help(format!("it takes {takes}")));
            return None;
        };
        let args = args.into_iter().zip(types.clone()).map(|(arg, ty)| self.expect(arg, ty));
        Some(StmtKind::ClaimMove(index, name.clone(), args.collect()))
    }

    pub(super) fn solve(&mut self, call: &'a ast::Call, span: Span) -> Typed {
        self.note_judging(span);
        let sum = call.name.text == "solve_sum";
        if let Some(arg) = call.args.first() {
            self.advise(arg.span, "this setting needs its name", "write `name=value`");
            return self.unusable(call, span);
        }
        let (mut settings, mut summed) = (Vec::new(), 0);
        for (name, value) in &call.keywords {
            let value = self.maybe(value);
            let Some((setting, ty)) = self.setting(name, settings.iter().map(|(s, _)| *s)) else {
                return self.unknown(span);
            };
            // After the first, a list that suits the field itself is shared by all components.
            let may_be_summed = sum
                && matches!(setting, Setting::Field(_))
                && (summed == 0 || !self.types.can_unify(value.ty, ty));
            let value = if may_be_summed && self.types.unify(value.ty, ty.list()) {
                summed += 1;
                value.expr
            } else if [ty, value.ty].map(|ty| self.types.resolve(ty)) == [Ty::INTS, Ty::INT] {
                let span = value.expr.span;
                self.node(ExprKind::List(vec![value.expr]), ty, span).expr
            } else {
                self.expect(value, ty)
            };
            settings.push((setting, value));
        }
        if sum && !self.ignores_types {
            self.features.note("solve_sum", span);
            if summed == 0 {
                let help = "give a field a list, with a value for each component";
                self.advise(span, "`solve_sum` has nothing to add up", help);
            }
        }
        self.node(ExprKind::Solve { settings, sum }, Ty::ANSWER, span)
    }

    pub(super) fn attribute(
        &mut self,
        answer: &'a ast::Expr,
        name: &ast::Name,
        span: Span,
    ) -> Typed {
        let answer = self.value(answer);
        let Some(&(_, attribute)) = ATTRIBUTES.iter().find(|(known, _)| *known == name.text) else {
            let error =
                self.error(name.span, format!("unknown attribute `{}`", shortened(&name.text)));
            self.report(match name.text.as_str() {
                method if is_method(method) => error.help(format!("call it: `.{method}(…)`")),
                "length" | "size" => error.help("write `len(xs)`"),
                other => {
                    offer(error, other, "attributes of an answer", &ATTRIBUTES.map(|(n, _)| n))
                }
            });
            return self.unknown(span);
        };
        let answer = self.expect(answer, Ty::ANSWER);
        let kind = ExprKind::Attribute(answer.into(), attribute);
        if attribute == Attribute::Move {
            return self.move_arguments(kind, span);
        }
        let ty = match attribute {
            Attribute::Value => Ty::TEXT,
            Attribute::Expected(_) | Attribute::Fraction => Ty::FRACTION,
            _ => Ty::INT,
        };
        let value = self.node(kind, ty, span);
        if name.text == "draw" {
            Typed { expr: value.expr.unary(UnaryOp::Not), ..value }
        } else {
            value
        }
    }

    /// `.move` is a mixed tuple if every move takes the same mixed types, and a list otherwise.
    fn move_arguments(&mut self, kind: ExprKind, span: Span) -> Typed {
        // In order, since both runs must make the same types.
        let mut named: Vec<_> = self.moves.iter().collect();
        named.sort_by_key(|(name, _)| **name);
        let rules: Vec<_> = named.into_iter().flat_map(|(_, rules)| rules.clone()).collect();
        let tuples: Vec<_> =
            rules.iter().filter(|it| it.len() > 1).map(|it| self.types.tuple(it)).collect();
        let is_mixed = tuples.len() == rules.len()
            && tuples.iter().all(|&it| it.depth == 0 && self.types.is_same(it, tuples[0]));
        let Some(&ty) = tuples.first().filter(|_| is_mixed) else {
            let ty = self.move_argument_type().list();
            return self.node(kind, ty, span);
        };
        let spares = rules[0].iter().map(|&ty| self.typed_spare(ty, span));
        let (targets, parts) = spares.map(|(target, read)| (target, read.expr)).unzip();
        let whole = Expr { kind, ty: build::list_of(Type::Nothing), span };
        let first = vec![build::assign(Target::Unpack(targets), whole)];
        Typed { expr: build::tuple(&self.sort(ty, span), parts, span).after(first), ty }
    }

    /// The type that every argument of every move has; an integer if they differ.
    fn move_argument_type(&mut self) -> Ty {
        let types = self.moves.values().flatten().flatten();
        let types: Vec<Ty> = types.copied().collect();
        let is_shared = |first: &Ty| types.iter().all(|&ty| self.types.is_same(ty, *first));
        types.first().copied().filter(is_shared).unwrap_or(Ty::INT)
    }
}
