//! Syntax to typed rules: names, types, and what each kind of block may do.
//!
//! Text, sets, dicts, mixed tuples and `None` stop here: they are lowered to the lists of integers
//! that [`Sort`] describes.
//!
//! A mistake is recorded and checking goes on, with a value of unknown type in its place.
//!
//! The element type of `[]` may be settled long after it was lowered. When that happens the whole
//! check runs a second time. It takes the same decisions in the same order, and writes into the
//! rules the types that the first run ended with.

pub(crate) mod build;
mod builtins;
mod chance;
mod closures;
mod coercion;
mod copies;
mod decl;
mod dicts;
mod digits;
mod effects;
mod expr;
mod functions;
mod game;
mod guards;
mod int_sets;
mod lambdas;
mod loops;
mod methods;
mod operators;
mod optional;
mod parts;
mod regions;
mod retyping;
mod scope;
mod sets;
mod stmt;
mod targets;
mod text;
mod theory;
mod tuples;
mod types;
mod view;
mod volatile;

use std::collections::HashMap;

use super::ir::{Expr, ExprKind, Program, Span, Thunk, Type};
use super::sources::Mistakes;
use super::syntax::ast;
use super::{Sort, Sources};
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
    pub sort: Sort,
    pub reads: Vec<bool>,
    pub is_open: bool,
}

/// With `wanted`, the value is converted to that sort, and anything else is a mistake.
pub(super) fn formula<'a>(
    sources: &Sources,
    expr: &'a ast::Expr,
    names: &'a [(String, Sort)],
    wanted: Option<&Sort>,
) -> Result<CheckedFormula> {
    let (program, (thunk, sort, reads, is_open)) = run(sources, |checker| {
        checker.enter(Context::Formula, 0, expr.span);
        for (name, sort) in names {
            let ty = checker.types.of(sort);
            checker.scope.bind(name, ty);
        }
        let mut value = checker.maybe(expr);
        if let Some(ty) = wanted.map(|sort| checker.types.of(sort)) {
            value = Typed { expr: checker.expect(value, ty), ty };
        }
        let reads = names.iter().map(|(name, _)| checker.scope.was_read(name)).collect();
        let is_open = matches!(checker.types.resolve(value.ty).base, Base::Open(_));
        (checker.thunk(value.expr), checker.sort(value.ty, expr.span), reads, is_open)
    })?;
    Ok(CheckedFormula { program, thunk, sort, reads, is_open })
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
    closures: closures::Closures<'a>,
    units: Vec<Unit>,
    /// The unit of each `require`'s condition, and of its message.
    requires: Vec<[usize; 2]>,
    /// The unit of each start value that is worked out before `player` is known, if the rules
    /// give that one.
    starts_before_player: Vec<usize>,
    features: Features,
    /// The variables that any move gives `None`.
    fields_given_none: optional::GivenNone<'a>,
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

    /// The type to write into the rules.
    fn settled(&mut self, ty: Ty, span: Span) -> Type {
        let erased = self.types.erased(ty);
        self.or_refuse(erased, span).unwrap_or(Type::Int)
    }

    /// The sort that a type ends with. Only how a value is held may rest on it.
    fn sort(&mut self, ty: Ty, span: Span) -> Sort {
        let sort = self.types.settle(ty);
        self.or_refuse(sort, span).unwrap_or(Sort::Int)
    }

    fn or_refuse<T>(&mut self, settled: Result<T, String>, span: Span) -> Option<T> {
        // Every use of the value would say the same.
        settled.map_err(|message| self.mistakes.is_empty().then(|| self.refuse(span, message))).ok()
    }

    fn node(&mut self, kind: ExprKind, ty: Ty, span: Span) -> Typed {
        Typed { expr: Expr { kind, ty: self.settled(ty, span), span }, ty }
    }

    /// Stands in for an expression whose mistake has been reported.
    fn unknown(&mut self, span: Span) -> Typed {
        Typed { expr: build::int(0, span), ty: self.types.fresh() }
    }

    fn thunk(&self, expr: Expr) -> Thunk {
        Thunk { expr, locals: self.scope.locals.len() }
    }
}

/// The functions that rules need not define.
pub(crate) fn builtin_names() -> impl Iterator<Item = &'static str> {
    builtins::names().chain(view::SHAPES.map(|(name, ..)| name)).chain(["gained"])
}
