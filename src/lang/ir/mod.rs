//! Typed rules: names resolved, functions typed once per set of argument types, sugar removed.
//!
//! The interpreter and the compiler both run this form. Operands are evaluated left to right, and
//! an assignment's value before its target.

mod builtin;
pub(crate) mod visit;

use std::sync::Arc;

pub(crate) use super::sources::Span;
use super::{Move, Names, Sort, Sources, Value};
use crate::game::{Goal, Kind, Player, Relation};
pub(crate) use builtin::{Builtin, FractionOp, Numeral, TextMethod};

/// The most ways in which one move can fall.
pub(crate) const MOST_RESULTS: usize = 1 << 22;

/// How a value is held; see [`Sort`]. An item type that nothing determines, as in `len([])`, is `Int`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Int,
    List(Arc<Type>),
    /// What `solve(…)` gives a judge.
    Answer,
    /// What a function without a result gives.
    Nothing,
}

/// A checked rule file, with its includes. Indices elsewhere point into these lists.
#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    pub sources: Sources,
    pub description: String,
    /// Legal things that would mean something else in Python.
    pub warnings: Vec<String>,
    /// The params that are values. One that is a function is in `functions`.
    pub params: Vec<Global>,
    /// The name and the source text (`f(q)`, `2 * q`) of each param that is a function.
    pub function_params: Vec<(String, String)>,
    /// The settings that replaced some of those, such as `f(q)=q*q`.
    pub function_settings: Vec<String>,
    pub consts: Vec<Global>,
    pub fields: Vec<Field>,
    pub start_player: Option<StartPlayer>,
    pub requires: Vec<Require>,
    pub functions: Vec<Function>,
    pub moves: Vec<MoveRule>,
    pub ends: Vec<EndRule>,
    pub symmetries: Vec<Symmetry>,
    /// Some symmetry reads `player`.
    pub symmetries_take_sides: bool,
    pub regions: Option<Regions>,
    pub stage: Option<Thunk>,
    pub show: Option<Body>,
    /// Its first local is what each player has gained, and it prints each shape.
    pub view: Option<Body>,
    pub clicks: Vec<Clicks>,
    pub theories: Vec<Theory>,
    pub judge: Option<Body>,
    /// The judge has a [`Variable::Shared`].
    pub judge_shares: bool,
    pub kind: Kind,
    /// `players 1`.
    pub puzzle: bool,
    /// Declared, or implied by `part` without `player`.
    pub impartial: bool,
    /// `player` is part of the position.
    pub has_player: bool,
    pub endless_winner: Option<Player>,
    /// The first `again`, `prefer` and `part` in any move.
    pub again: Option<Span>,
    pub prefer: Option<Span>,
    pub part: Option<Span>,
    /// The first `randint` or `choice`.
    pub draw: Option<Span>,
    /// For rules that were made from a graph file.
    pub names: Option<Arc<Names>>,
    /// That of the data which goes with them, if it is not UTF-8.
    pub encoding: Option<&'static encoding_rs::Encoding>,
}

/// An expression with a frame of its own, for its comprehensions' variables.
#[derive(Clone, Debug)]
pub(crate) struct Thunk {
    pub expr: Expr,
    pub locals: usize,
}

/// Statements with a frame of their own. Arguments take the first locals.
#[derive(Clone, Debug)]
pub(crate) struct Body {
    pub stmts: Vec<Stmt>,
    pub locals: usize,
}

/// Prints the names to click for a move, whose arguments are of these sorts.
#[derive(Clone, Debug)]
pub(crate) struct Clicks {
    pub name: String,
    pub sorts: Vec<Sort>,
    pub body: Body,
}

/// A param or a constant.
#[derive(Clone, Debug)]
pub(crate) struct Global {
    pub name: String,
    pub sort: Sort,
    pub value: Thunk,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: String,
    pub span: Span,
    pub ty: Type,
    pub sort: Sort,
    pub sorted: bool,
    /// The least and the greatest integer allowed. They read no field.
    pub bounds: Option<(Thunk, Thunk)>,
    pub start: Thunk,
}

/// `state player = …`: who is to move at a start for which `player` is not given.
#[derive(Clone, Debug)]
pub(crate) struct StartPlayer {
    pub value: Thunk,
    /// Why a start is refused if the value is neither 0 nor 1.
    pub message: Option<Thunk>,
    /// How many fields are declared before it. It may read those, and they cannot read `player`.
    pub fields_before: usize,
    /// In a table's rules, who was to move at its start. That holds while no field is given.
    pub saved: Option<Player>,
}

#[derive(Clone, Debug)]
pub(crate) struct Require {
    pub condition: Thunk,
    pub message: Option<Thunk>,
    /// How many of the leading params it needs.
    pub params_read: usize,
    /// How many of the leading fields it needs; `None` if it reads neither a field nor `player`.
    pub fields_read: Option<usize>,
    pub reads_player: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub name: String,
    pub args: Vec<Type>,
    pub returns: Type,
    /// Falling off its end is an error unless `returns` is `Nothing`.
    pub body: Body,
    pub cached: bool,
    /// It can reach a call to itself.
    pub recursive: bool,
    /// It, or something it calls, reads a field or `player`, or draws.
    pub reads_position: bool,
    pub draws: bool,
}

/// Ranges, guard and body share `body`'s frame; argument `i` is local `i`. The body may assign
/// an argument without changing the move's text or the enumeration.
#[derive(Clone, Debug)]
pub(crate) struct MoveRule {
    pub name: String,
    pub span: Span,
    /// Each argument's name, and the list that it ranges over.
    pub args: Vec<(String, Expr)>,
    pub sorts: Vec<Sort>,
    pub guard: Option<Expr>,
    /// For each condition that `and` joins in the guard, how many of the leading arguments it
    /// reads. Empty if they all read the last.
    pub guard_needs: Vec<usize>,
    /// The body contains `part`, so the move leads to the sum of those that it emits.
    pub has_part: bool,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub(crate) struct EndRule {
    pub result: EndResult,
    pub condition: Thunk,
    /// The condition or the result mentions `stuck`.
    pub reads_stuck: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum EndResult {
    Win,
    Lose,
    Draw,
    /// Gives 0 or 1; anything else is an error.
    Winner(Thunk),
    Score(Thunk),
    End,
}

/// A board is the sum of its connected regions, wherever they lie.
#[derive(Clone, Debug)]
pub(crate) struct Regions {
    pub field: usize,
    /// What a cell that belongs to none holds.
    pub wall: Thunk,
    /// Whether cells that touch at a corner are connected.
    pub diagonal: Option<Thunk>,
    pub span: Span,
    pub is_assumed: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Symmetry {
    pub name: String,
    pub span: Span,
    pub body: Body,
    pub is_assumed: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Theory {
    pub name: String,
    pub is_assumed: bool,
    pub description: String,
    pub checks: Vec<CheckLine>,
    pub body: Body,
    /// Every `claim` in the body, in source order.
    pub claims: Vec<(ClaimKind, Span)>,
}

/// `check name in values, …`. Within `values`, an earlier name of the line is that param or field.
#[derive(Clone, Debug)]
pub(crate) struct CheckLine {
    pub sweeps: Vec<(Setting, Thunk)>,
}

/// Something that `name=value` can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Setting {
    Param(usize),
    Field(usize),
    Player,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClaimKind {
    Win,
    Outcome,
    Grundy,
    Score,
    Cost,
    Distance,
    Move,
    /// A fraction.
    Expected,
    /// Such as `grundy <= a + b`. It is checked, and never answers.
    Bound(Goal, Relation),
    /// A canonical form: an integer, or text in the notation.
    Value,
    /// One of the letters `LRNP`.
    Class,
}

impl ClaimKind {
    /// Whether it speaks of the position with either player to move.
    pub fn is_two_sided(self) -> bool {
        matches!(self, Self::Value | Self::Class)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

/// Conditions may be of any type: a list is true unless it is empty.
#[derive(Clone, Debug)]
pub(crate) enum StmtKind {
    Assign(Target, Expr),
    /// `a, b = x, ys`: every value first, then each target in order.
    AssignEach(Vec<(Target, Expr)>),
    /// `place op= value`: the indices, then the old value, then `value`.
    Update(Place, BinaryOp, Expr),
    Eval(Expr),
    /// The `if` and `elif` arms, then the `else`.
    If(Vec<(Expr, Vec<Stmt>)>, Vec<Stmt>),
    For(Vec<Lane>, Vec<Stmt>),
    While(Expr, Vec<Stmt>),
    Break,
    Continue,
    Return(Option<Expr>),
    Assert(Expr, Option<Expr>),
    Skip,
    Again,
    Gain(Expr),
    Cost(Expr),
    /// The last one run counts; a move without one has 0.
    Prefer(Expr),
    /// The fields to replace, with their values.
    Part(Vec<(usize, Expr)>),
    /// An index into [`Theory::claims`], and the value claimed.
    Claim(usize, Expr),
    /// An index into [`Theory::claims`], and the move's name and arguments.
    ClaimMove(usize, String, Vec<Expr>),
}

/// One of the sequences that a loop walks in step, stopping with the shortest. `zip` and
/// `enumerate` that are unpacked at once become several lanes. Lists are evaluated once, first.
#[derive(Clone, Debug)]
pub(crate) enum Lane {
    Items(Target, Expr),
    /// Counts up from a start, without end.
    Count(Target, Expr),
}

#[derive(Clone, Debug)]
pub(crate) enum Target {
    Place(Place),
    Slice(Place, Box<SliceBounds>),
    /// The value is a list of exactly this many items.
    Unpack(Vec<Target>),
}

/// A variable, or an element of one.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub variable: Variable,
    pub indices: Vec<Expr>,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Variable {
    /// Reading one that was never assigned is an error.
    Local(usize),
    Field(usize),
    /// A judge's local, in a function that the judge defines. Only the interpreter meets it.
    Shared(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct SliceBounds {
    pub start: Option<Expr>,
    pub stop: Option<Expr>,
    pub step: Option<Expr>,
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    /// Also `True`, `False`, `WIN` (1), `DRAW` (0), `LOSS` (-1) and `INFINITE` (2^63 - 1).
    Literal(Value),
    Variable(Variable),
    Param(usize),
    Const(usize),
    /// Inside a move, the player who makes it.
    Player,
    Stuck,
    List(Vec<Expr>),
    Unary(UnaryOp, Box<Expr>),
    /// `Add` also joins lists, and `Mul` repeats one, with the count on either side.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// A chain such as `a < b <= c`, which stops at the first false link.
    Compare(Box<Expr>, Vec<(CompareOp, Expr)>),
    /// Gives the deciding operand, as in Python. Operands of mixed types come wrapped in `Truth`.
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// The condition, then the value if true, then the value if false.
    Choose(Box<Expr>, Box<Expr>, Box<Expr>),
    /// `a..b`, inclusive.
    Through(Box<Expr>, Box<Expr>),
    Index(Box<Expr>, Box<Expr>),
    Slice(Box<Expr>, Box<SliceBounds>),
    Fold(Box<Fold>),
    /// Statements that never jump out, and then a value.
    Block(Vec<Stmt>, Box<Expr>),
    Call(usize, Vec<Expr>),
    Builtin(Builtin, Vec<Expr>),
    /// A list method that changes its receiver: the indices, then the arguments, then the change.
    Mutate(Mutation, Box<Place>, Vec<Expr>),
    /// `solve(…)` or `solve_sum(…)` in a judge. In a sum, some fields get a list of values.
    Solve {
        settings: Vec<(Setting, Expr)>,
        sum: bool,
    },
    Attribute(Box<Expr>, Attribute),
}

/// A comprehension, or a generator that is consumed as it runs.
#[derive(Clone, Debug)]
pub(crate) struct Fold {
    pub reduce: Reduce,
    pub clauses: Vec<Clause>,
    pub item: Expr,
    /// For `Min` and `Max` of nothing; evaluated first.
    pub default: Option<Expr>,
}

#[derive(Clone, Debug)]
pub(crate) enum Clause {
    /// Its variables are locals that nothing outside the comprehension uses.
    For(Vec<Lane>),
    If(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reduce {
    List,
    Sum,
    Xor,
    Min,
    Max,
    /// Stops at the first true item.
    Any,
    /// Stops at the first false item.
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Negate,
    Invert,
    Not,
    /// 1 if the operand is true, else 0.
    Truth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BinaryOp {
    Add,
    Sub,
    Mul,
    FloorDiv,
    Mod,
    Pow,
    And,
    Or,
    Xor,
    Shl,
    Shr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CompareOp {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    In,
    NotIn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mutation {
    Append,
    Extend,
    /// With an index or without.
    Pop,
    Insert,
    Remove,
    /// Gets whether to reverse.
    Sort,
    Reverse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attribute {
    /// The canonical form, as text.
    Value,
    Win,
    Outcome,
    Distance,
    Grundy,
    Score,
    Cost,
    Move,
    /// A fraction that is close to it; or that rounds as it does, to so many decimal places.
    Expected(Option<u16>),
    Fraction,
    /// In the rules the modulus is 0, and the last [`Builtin::Modulus`] stands for it.
    Residue(i64),
}

impl MoveRule {
    /// The guard's conditions in order, each with how many of the leading arguments it reads. When
    /// one is false, no choice of the other arguments gives a move.
    #[inline]
    pub fn conditions(&self) -> impl Iterator<Item = (&Expr, usize)> {
        let parts = match &self.guard {
            Some(Expr { kind: ExprKind::And(parts), .. }) if !self.guard_needs.is_empty() => parts,
            guard => guard.as_slice(),
        };
        parts.iter().enumerate().map(|(index, part)| {
            (part, self.guard_needs.get(index).copied().unwrap_or(self.args.len()))
        })
    }

    /// How many of the leading conditions are tested once for all values of the last argument.
    #[inline]
    pub fn hoisted(&self) -> usize {
        self.guard_needs.iter().take_while(|&&needed| needed < self.args.len()).count()
    }

    /// The move with these arguments, as people see it.
    pub fn label(&self, name: Arc<str>, args: &[Value]) -> Move {
        Move::new(name, self.sorts.iter().zip(args).map(|(sort, arg)| sort.show(arg)).collect())
    }

    /// Whether the two may give moves with the same text.
    pub fn is_namesake_of(&self, other: &Self) -> bool {
        self.name == other.name && self.args.len() == other.args.len()
    }
}

impl Stmt {
    pub fn is_assignment(&self) -> bool {
        matches!(self.kind, StmtKind::Assign(..) | StmtKind::AssignEach(_) | StmtKind::Update(..))
    }

    /// The test, if this is `if test: skip`.
    pub fn skip_test(&self) -> Option<&Expr> {
        let StmtKind::If(arms, otherwise) = &self.kind else { return None };
        match (&arms[..], &otherwise[..]) {
            ([(test, body)], []) if matches!(body[..], [Stmt { kind: StmtKind::Skip, .. }]) => {
                Some(test)
            }
            _ => None,
        }
    }
}

impl Expr {
    pub fn as_number(&self) -> Option<i64> {
        if let ExprKind::Literal(value) = &self.kind { value.as_i64() } else { None }
    }

    pub fn is(&self, variable: Variable) -> bool {
        matches!(self.kind, ExprKind::Variable(own) if own == variable)
    }
}
