//! Rules as written, before names and types mean anything.

use crate::lang::Value;
use crate::lang::ir::{BinaryOp, ClaimKind, CompareOp, Span, UnaryOp};

pub struct File {
    pub description: Option<(String, Span)>,
    pub decls: Vec<Decl>,
}

pub struct Name {
    pub text: String,
    pub span: Span,
}

pub struct Decl {
    pub kind: DeclKind,
    pub span: Span,
    /// It is a claim with `assume` before it.
    pub is_assumed: bool,
}

pub enum DeclKind {
    Include(String),
    Param(Name, Expr),
    Const(Name, Expr),
    State(Box<State>),
    /// `state player = value, "message"`.
    StartPlayer(Expr, Option<Expr>),
    Require(Expr, Option<Expr>),
    Function(Function),
    Move(Move),
    End(Ending, Expr),
    /// `players 1` or `players 2`: whether it is the first.
    Puzzle(bool),
    Impartial,
    Symmetry(Name, Vec<Stmt>),
    Stage(Expr),
    /// `regions board: wall = 1, diagonal = True`.
    Regions(Name, Vec<(Name, Expr)>),
    Show(Vec<Stmt>),
    View(Vec<Stmt>),
    Clicks(Clicks),
    Theory(Name, Vec<Stmt>),
    Judge(Vec<Stmt>),
}

pub struct State {
    pub name: Name,
    pub sorted: bool,
    pub bounds: Option<(Expr, Expr)>,
    pub start: Expr,
}

pub struct Function {
    pub name: Name,
    /// Each with its default, if it has one.
    pub args: Vec<(Name, Option<Expr>)>,
    pub body: Vec<Stmt>,
    pub cached: bool,
    /// For a param: its signature and its expression.
    pub setting: Option<(Span, Span)>,
}

/// `clicks name(args): names`.
pub struct Clicks {
    pub name: Name,
    pub args: Vec<Name>,
    pub names: Expr,
}

pub struct Move {
    pub name: Name,
    /// Each a name or a tuple of names, and its range.
    pub args: Vec<(Expr, Expr)>,
    pub guard: Option<Expr>,
    pub body: Vec<Stmt>,
}

pub enum Ending {
    Win,
    Lose,
    Draw,
    End,
    Winner(Expr),
    Score(Expr),
}

pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

pub enum StmtKind {
    /// The targets of `a = b = value`.
    Assign(Vec<Expr>, Expr),
    Update(Expr, BinaryOp, Expr),
    Eval(Expr),
    If(Vec<(Expr, Vec<Stmt>)>, Vec<Stmt>),
    /// A loop ends with its body and its `else`.
    For(Expr, Expr, Vec<Stmt>, Vec<Stmt>),
    While(Expr, Vec<Stmt>, Vec<Stmt>),
    Delete(Expr),
    Define(Box<Function>),
    /// Also `global`.
    Nonlocal(Vec<Name>),
    Break,
    Continue,
    Pass,
    Return(Option<Expr>),
    Assert(Expr, Option<Expr>),
    Skip,
    Again,
    Gain(Expr),
    Cost(Expr),
    Prefer(Expr),
    Part(Vec<(Name, Expr)>),
    Claim(ClaimKind, Expr),
    Check(Vec<(Name, Expr)>),
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The height of this tree.
    pub depth: usize,
}

pub enum ExprKind {
    Literal(Value),
    Format(Vec<Piece>),
    Name(String),
    List(Vec<Expr>, Brackets),
    /// Of a list or a comprehension.
    Set(Box<Expr>),
    /// Of a list or a comprehension of pairs.
    Dict(Box<Expr>),
    Starred(Box<Expr>),
    /// `name := value`.
    Bind(Box<Expr>, Box<Expr>),
    /// The arguments, which are names, and the result.
    Lambda(Vec<Expr>, Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Compare(Box<Expr>, Vec<(CompareOp, Expr)>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// The condition, the value if true, the value if false.
    Choose(Box<[Expr; 3]>),
    Through(Box<Expr>, Box<Expr>),
    Index(Box<Expr>, Box<Expr>),
    Slice(Box<Expr>, Box<[Option<Expr>; 3]>),
    Comprehension(Box<Comprehension>),
    Call(Box<Call>),
    Method(Box<Expr>, Box<Call>),
    Attribute(Box<Expr>, Name),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Brackets {
    /// Or braces.
    Square,
    /// Or none.
    Round,
    /// `key: value`.
    Pair,
}

/// A part of an f-string.
pub struct Piece {
    pub value: Expr,
    pub padding: Option<Padding>,
}

pub struct Padding {
    pub width: u16,
    /// `None` puts integers on the right and text on the left.
    pub to_right: Option<bool>,
    pub has_zeros: bool,
    pub radix: i64,
    /// The number in `.9f`.
    pub places: Option<u16>,
}

pub struct Comprehension {
    pub item: Expr,
    pub clauses: Vec<Clause>,
    /// Written without square brackets, so `any` and `all` may stop it early.
    pub is_generator: bool,
}

pub enum Clause {
    For(Expr, Expr),
    If(Expr),
}

pub struct Call {
    pub name: Name,
    pub args: Vec<Expr>,
    pub keywords: Vec<(Name, Expr)>,
    /// If the function that `map`, `filter` or `key=` takes is given by name, a lambda that calls it.
    pub named_function: Option<Expr>,
}

impl Call {
    /// The list, if the only argument is `*list`.
    pub fn spread(&self) -> Option<&Expr> {
        if let [Expr { kind: ExprKind::Starred(list), .. }] = &self.args[..] {
            Some(list)
        } else {
            None
        }
    }
}

impl Expr {
    pub fn name(&self) -> Option<&str> {
        if let ExprKind::Name(name) = &self.kind { Some(name) } else { None }
    }

    pub fn is_starred(&self) -> bool {
        matches!(self.kind, ExprKind::Starred(_))
    }
}

impl ExprKind {
    /// The expressions directly inside it.
    pub fn children(&self) -> Vec<&Expr> {
        fn of_call(call: &Call) -> impl Iterator<Item = &Expr> {
            call.args.iter().chain(call.keywords.iter().map(|(_, value)| value))
        }
        match self {
            Self::Literal(_) | Self::Name(_) => Vec::new(),
            Self::Format(pieces) => pieces.iter().map(|piece| &piece.value).collect(),
            Self::List(items, _) | Self::And(items) | Self::Or(items) => items.iter().collect(),
            Self::Unary(_, inner)
            | Self::Attribute(inner, _)
            | Self::Set(inner)
            | Self::Dict(inner)
            | Self::Starred(inner)
            | Self::Bind(_, inner)
            | Self::Lambda(_, inner) => vec![inner],
            Self::Binary(_, a, b) | Self::Through(a, b) | Self::Index(a, b) => vec![a, b],
            Self::Compare(first, links) => links.iter().map(|(_, e)| e).chain([&**first]).collect(),
            Self::Choose(parts) => parts.iter().collect(),
            Self::Slice(of, bounds) => bounds.iter().flatten().chain([&**of]).collect(),
            Self::Call(call) => of_call(call).collect(),
            Self::Method(receiver, call) => of_call(call).chain([&**receiver]).collect(),
            Self::Comprehension(inner) => {
                let parts = inner.clauses.iter().map(|(Clause::For(_, e) | Clause::If(e))| e);
                parts.chain([&inner.item]).collect()
            }
        }
    }

    /// The height of a tree with this root. Each clause of a comprehension nests in the last.
    pub fn depth(&self) -> usize {
        let clauses = if let Self::Comprehension(inner) = self { inner.clauses.len() } else { 0 };
        match self {
            Self::Literal(_) | Self::Name(_) => 0,
            _ => 1 + clauses + self.children().iter().map(|it| it.depth).max().unwrap_or(0),
        }
    }
}

/// Visits each statement, and those nested in it.
pub fn walk<'a>(stmts: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in stmts {
        visit(stmt);
        match &stmt.kind {
            StmtKind::If(arms, otherwise) => {
                arms.iter().for_each(|(_, body)| walk(body, visit));
                walk(otherwise, visit);
            }
            StmtKind::For(_, _, body, otherwise) | StmtKind::While(_, body, otherwise) => {
                walk(body, visit);
                walk(otherwise, visit);
            }
            _ => {}
        }
    }
}

/// A description without the indentation of its source.
pub fn description(text: &Value) -> String {
    text.to_string().trim().lines().map(str::trim).collect::<Vec<_>>().join("\n")
}
