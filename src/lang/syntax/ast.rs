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
    Show(Vec<Stmt>),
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
    pub args: Vec<Name>,
    pub body: Vec<Stmt>,
    pub cached: bool,
    /// For a param: its signature and its expression.
    pub setting: Option<(Span, Span)>,
}

pub struct Move {
    pub name: Name,
    pub args: Vec<(Name, Expr)>,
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
    For(Expr, Expr, Vec<Stmt>),
    While(Expr, Vec<Stmt>),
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
    /// Also a tuple.
    List(Vec<Expr>),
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
    /// The one argument has a `*` before it.
    pub is_spread: bool,
}

impl ExprKind {
    /// The height of a tree with this root. Each clause of a comprehension nests in the last.
    pub fn depth(&self) -> usize {
        fn tallest<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> usize {
            1 + exprs.into_iter().map(|expr| expr.depth).max().unwrap_or(0)
        }
        let of_call =
            |call: &Call| tallest(call.args.iter().chain(call.keywords.iter().map(|(_, e)| e)));
        match self {
            Self::Literal(_) | Self::Name(_) => 0,
            Self::Format(pieces) => tallest(pieces.iter().map(|piece| &piece.value)),
            Self::List(items) | Self::And(items) | Self::Or(items) => tallest(items),
            Self::Unary(_, inner) | Self::Attribute(inner, _) => 1 + inner.depth,
            Self::Binary(_, a, b) | Self::Through(a, b) | Self::Index(a, b) => {
                1 + a.depth.max(b.depth)
            }
            Self::Compare(first, links) => tallest(links.iter().map(|(_, e)| e).chain([&**first])),
            Self::Choose(parts) => tallest(&**parts),
            Self::Slice(of, bounds) => tallest(bounds.iter().flatten().chain([&**of])),
            Self::Call(call) => of_call(call),
            Self::Method(receiver, call) => of_call(call).max(1 + receiver.depth),
            Self::Comprehension(inner) => {
                let parts = inner.clauses.iter().map(|(Clause::For(_, e) | Clause::If(e))| e);
                inner.clauses.len() + tallest(parts.chain([&inner.item]))
            }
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
            StmtKind::For(_, _, body) | StmtKind::While(_, body) => walk(body, visit),
            _ => {}
        }
    }
}

/// A description without the indentation of its source.
pub fn description(text: &Value) -> String {
    text.to_string().trim().lines().map(str::trim).collect::<Vec<_>>().join("\n")
}
