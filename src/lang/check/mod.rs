//! Syntax to typed rules: names, types, and what each kind of block may do.
//!
//! A mistake is recorded and checking goes on, with a value of unknown type in its place.
//!
//! The element type of `[]` may be settled long after it was lowered. When that happens the whole
//! check runs a second time. It takes the same decisions in the same order, and writes into the
//! rules the types that the first run ended with.

mod builtins;
mod copies;
mod decl;
mod effects;
mod expr;
mod functions;
mod game;
mod guards;
mod loops;
mod methods;
mod parts;
mod retyping;
mod scope;
mod stmt;
mod theory;
mod types;

use std::collections::HashMap;

use super::Sources;
use super::ir::{Expr, ExprKind, Program, Span, Thunk, Type};
use super::sources::Mistakes;
use super::syntax::ast;
use crate::game::{Error, Result};
use effects::Unit;
use functions::Functions;
use game::Features;
use scope::{Context, Global, Scope};
use types::{Base, Ty, Types};

pub(super) fn program(sources: &Sources, decls: &[ast::Decl]) -> Result<Program> {
    Ok(run(sources, |checker| checker.declarations(decls))?.0)
}

pub(super) struct CheckedFormula {
    pub program: Program,
    /// The names are its first locals.
    pub thunk: Thunk,
    pub reads: Vec<bool>,
    pub is_open: bool,
}

pub(super) fn formula<'a>(
    sources: &Sources,
    expr: &'a ast::Expr,
    names: &'a [(String, Type)],
) -> Result<CheckedFormula> {
    let (program, (thunk, reads, is_open)) = run(sources, |checker| {
        checker.enter(Context::Formula, 0, expr.span);
        for (name, ty) in names {
            checker.scope.bind(name, Ty::of(ty));
        }
        let Typed { expr, ty } = checker.value(expr);
        let reads = names.iter().map(|(name, _)| checker.scope.was_read(name)).collect();
        (checker.thunk(expr), reads, matches!(checker.types.resolve(ty).base, Base::Open(_)))
    })?;
    Ok(CheckedFormula { program, thunk, reads, is_open })
}

fn run<'a, T>(sources: &Sources, work: impl Fn(&mut Checker<'a>) -> T) -> Result<(Program, T)> {
    let mut checker = Checker::new(sources, Types::default());
    let mut result = work(&mut checker);
    if let Some(types) = checker.types.replay().filter(|_| checker.mistakes.is_empty()) {
        checker = Checker::new(sources, types);
        result = work(&mut checker);
    }
    checker.check_uncalled_functions();
    let program = checker.finish();
    checker.mistakes.into_result().map(|()| (program, result))
}

#[derive(Default)]
struct Checker<'a> {
    /// What has been lowered so far.
    program: Program,
    mistakes: Mistakes,
    types: Types,
    globals: HashMap<&'a str, Global>,
    /// The types of what has been declared so far. A constant also has its unit.
    params: Vec<Ty>,
    consts: Vec<(Ty, usize)>,
    fields: Vec<Ty>,
    /// The argument types of each move rule of each name.
    moves: HashMap<&'a str, Vec<Vec<Ty>>>,
    functions: Functions<'a>,
    units: Vec<Unit>,
    /// The unit of each `require`'s condition, and of its message.
    requires: Vec<[usize; 2]>,
    /// The unit of each start value that is worked out before `player` is known, if the rules
    /// give that one.
    starts_before_player: Vec<usize>,
    features: Features,
    scope: Scope<'a>,
    /// In a function that nobody calls, no type is known, so none can be wrong.
    ignores_types: bool,
}

/// A lowered expression with its type as inference sees it.
struct Typed {
    expr: Expr,
    ty: Ty,
}

impl Checker<'_> {
    fn new(sources: &Sources, types: Types) -> Self {
        let program = Program { sources: sources.clone(), ..Program::default() };
        Self { program, types, ..Self::default() }
    }

    fn finish(&mut self) -> Program {
        let effects = self.spread_effects();
        self.settle_game(&effects);
        self.check_effects(&effects);
        self.collect_functions(&effects);
        std::mem::take(&mut self.program)
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Error {
        self.program.sources.error(span, message)
    }

    fn report(&mut self, error: Error) {
        self.mistakes.add(error);
    }

    fn refuse(&mut self, span: Span, message: impl Into<String>) {
        self.report(self.error(span, message));
    }

    fn advise(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.report(self.error(span, message).help(help));
    }

    /// Reports a mistake that rests on types, and so perhaps on how a function was called.
    fn report_type(&mut self, error: Error) {
        if !self.ignores_types && !self.mistakes.is_full() {
            let error = self.note_call(error);
            self.report(error);
        }
    }

    fn mismatch(&mut self, span: Span, expected: &str, found: Ty) {
        let found = self.types.describe(found);
        self.report_type(self.error(span, format!("expected {expected}, found {found}")));
    }

    fn expect(&mut self, value: Typed, expected: Ty) -> Expr {
        if !self.types.unify(value.ty, expected) {
            let expected = self.types.describe(expected);
            self.mismatch(value.expr.span, &expected, value.ty);
        }
        value.expr
    }

    /// The type to write into the rules.
    fn settled(&mut self, ty: Ty, span: Span) -> Type {
        let ty = self.types.settle(ty).unwrap_or_else(|| {
            let message = format!("lists are nested more than {} deep here", types::DEEPEST);
            // Every use of the list would say the same.
            if self.mistakes.is_empty() {
                self.refuse(span, message);
            }
            Type::Int
        });
        if *ty.peeled().1 == Type::Text {
            self.note_text(span);
        }
        ty
    }

    fn node(&mut self, kind: ExprKind, ty: Ty, span: Span) -> Typed {
        Typed { expr: Expr { kind, ty: self.settled(ty, span), span }, ty }
    }

    fn integer(&mut self, n: i64, span: Span) -> Expr {
        self.node(ExprKind::Literal(n.into()), Ty::INT, span).expr
    }

    /// Stands in for an expression whose mistake has been reported.
    fn unknown(&mut self, span: Span) -> Typed {
        Typed { expr: self.integer(0, span), ty: self.types.fresh() }
    }

    fn thunk(&self, expr: Expr) -> Thunk {
        Thunk { expr, locals: self.scope.locals.len() }
    }
}
