//! Statements and blocks.

use super::ast::{Expr, Name, Stmt, StmtKind};
use super::expr::binary_op;
use super::habits;
use super::lexer::Kind;
use super::parser::{Parser, is_reserved};
use crate::game::{Goal, Relation, Result};
use crate::lang::ir::{BinaryOp, ClaimKind};
use crate::text::offer;

const CLAIMS: [(&str, ClaimKind); 10] = [
    ("win", ClaimKind::Win),
    ("outcome", ClaimKind::Outcome),
    ("grundy", ClaimKind::Grundy),
    ("score", ClaimKind::Score),
    ("cost", ClaimKind::Cost),
    ("distance", ClaimKind::Distance),
    ("move", ClaimKind::Move),
    ("expected", ClaimKind::Expected),
    ("value", ClaimKind::Value),
    ("class", ClaimKind::Class),
];

/// The operator of `+=` and the like.
fn update_op(symbol: &str) -> Option<BinaryOp> {
    Some(binary_op(symbol.strip_suffix('=')?)?.0)
}

impl Parser<'_> {
    /// A colon, then the rest of the line or the indented lines below.
    pub fn block(&mut self) -> Result<Vec<Stmt>> {
        self.expect(":")?;
        let mut stmts = Vec::new();
        self.nested(|parser| {
            if parser.kind() != Kind::Newline {
                return parser.simple_line(&mut stmts);
            }
            if parser.token_at(parser.at + 1).kind != Kind::Indent {
                return Err(parser
                    .error(parser.token_at(parser.at - 1).span, "an indented block must follow")
                    .help("write `pass` for a block that does nothing"));
            }
            parser.at += 2;
            parser.lines(|parser| parser.line(&mut stmts));
            parser.eat_kind(Kind::Dedent);
            Ok(())
        })?;
        Ok(stmts)
    }

    fn line(&mut self, out: &mut Vec<Stmt>) -> Result<()> {
        let start = self.span();
        let (kind, span) = if self.eat("if") {
            (self.conditional()?, start)
        } else if self.eat("while") {
            let condition = self.expr()?;
            let span = self.since(start);
            (StmtKind::While(condition, self.block()?, self.otherwise()?), span)
        } else if self.eat("for") {
            let target = self.loop_target()?;
            self.expect("in")?;
            let items = self.expr_list()?;
            let span = self.since(start);
            (StmtKind::For(target, items, self.block()?, self.otherwise()?), span)
        } else if self.eat("def") {
            (StmtKind::Define(self.function(false)?.into()), start)
        } else if self.peek() == "@" {
            return Err(self
                .error(start, "only a function at the top level can have `@cache`")
                .help("keep its results in a dict"));
        } else {
            return self.simple_line(out);
        };
        out.push(Stmt { kind, span });
        Ok(())
    }

    fn conditional(&mut self) -> Result<StmtKind> {
        let mut arms = vec![(self.expr()?, self.block()?)];
        while self.eat("elif") {
            arms.push((self.expr()?, self.block()?));
        }
        Ok(StmtKind::If(arms, self.otherwise()?))
    }

    /// The body of an `else`, if one follows.
    fn otherwise(&mut self) -> Result<Vec<Stmt>> {
        if !self.eat("else") {
            return Ok(Vec::new());
        }
        if self.peek() == "if" {
            return Err(self.unexpected("`:`").help("`else if` is written `elif`"));
        }
        self.block()
    }

    fn simple_line(&mut self, out: &mut Vec<Stmt>) -> Result<()> {
        loop {
            let (word, start) = (self.peek(), self.span());
            let kind = self.simple()?;
            if !self.ends_statement(self.at) {
                let error = self.unexpected("the end of the line");
                return Err(match habits::foreign_statement(word) {
                    Some(help) => {
                        self.error(start, format!("`{word}` is not a statement")).help(help)
                    }
                    None if super::decl::DECLARATIONS.contains(&word)
                        && self.since(start) == start =>
                    {
                        self.error(start, format!("`{word}` belongs at the top level, unindented"))
                    }
                    None if self.peek() == ":" => error.help("types are inferred, not written"),
                    None => error,
                });
            }
            out.push(Stmt { kind, span: self.since(start) });
            while self.eat(";") {}
            if self.eat_kind(Kind::Newline) {
                return Ok(());
            }
        }
    }

    fn simple(&mut self) -> Result<StmtKind> {
        let word = self.peek();
        if !self.starts_keyword_statement() {
            return self.assignment();
        }
        let span = self.advance();
        Ok(match word {
            "pass" => StmtKind::Pass,
            "break" => StmtKind::Break,
            "continue" => StmtKind::Continue,
            "skip" => StmtKind::Skip,
            "again" => StmtKind::Again,
            "return" if self.ends_statement(self.at) => StmtKind::Return(None),
            "return" => StmtKind::Return(Some(self.expr_list()?)),
            "assert" => StmtKind::Assert(self.expr()?, self.message()?),
            "del" => StmtKind::Delete(self.expr()?),
            "gain" => StmtKind::Gain(self.expr()?),
            "cost" => StmtKind::Cost(self.expr()?),
            "prefer" => StmtKind::Prefer(self.expr()?),
            "part" if self.ends_statement(self.at) => StmtKind::Part(Vec::new()),
            "part" => StmtKind::Part(self.bindings("=")?),
            "check" => StmtKind::Check(self.bindings("in")?),
            "claim" => self.claim()?,
            "nonlocal" | "global" => {
                let mut names = vec![self.name("a name")?];
                while self.eat(",") {
                    names.push(self.name("a name")?);
                }
                StmtKind::Nonlocal(names)
            }
            "else" | "elif" => {
                return Err(self
                    .error(span, format!("this `{word}` follows no `if`"))
                    .help("it must line up with its `if`"));
            }
            _ => return Err(self.error(span, format!("`{word}` must start a line of its own"))),
        })
    }

    /// The words of moves and theories are also good names, so what follows them decides.
    fn starts_keyword_statement(&self) -> bool {
        let mut next = self.at + 1;
        let precedes_name =
            self.token_at(next).kind == Kind::Word && !is_reserved(self.text_at(next));
        match self.peek() {
            "pass" | "break" | "continue" | "return" | "assert" => true,
            "def" | "if" | "elif" | "else" | "for" | "while" => true,
            "skip" | "again" => self.ends_statement(next) || self.text_at(next) == "if",
            "part" => precedes_name || self.ends_statement(next),
            "check" | "claim" | "del" | "nonlocal" | "global" => precedes_name,
            "gain" | "cost" | "prefer" => {
                while self.text_at(next) == "[" {
                    next = self.skip_group(next);
                }
                let follower = self.text_at(next);
                !matches!(follower, "=" | "," | ".") && update_op(follower).is_none()
            }
            _ => false,
        }
    }

    fn assignment(&mut self) -> Result<StmtKind> {
        let mut value = self.expr_list()?;
        if let Some(op) = update_op(self.peek()) {
            self.advance();
            return Ok(StmtKind::Update(value, op, self.expr_list()?));
        }
        let mut targets = Vec::new();
        while self.eat("=") {
            targets.push(std::mem::replace(&mut value, self.expr_list()?));
        }
        Ok(if targets.is_empty() {
            StmtKind::Eval(value)
        } else {
            StmtKind::Assign(targets, value)
        })
    }

    /// The optional `, "message"` of an `assert` or a `require`.
    pub fn message(&mut self) -> Result<Option<Expr>> {
        self.eat(",").then(|| self.expr()).transpose()
    }

    /// `name = value` or `name in values`.
    pub fn binding(&mut self, link: &str) -> Result<(Name, Expr)> {
        if link == "in" && (self.peek() == "(" || self.text_at(self.at + 1) == ",") {
            return Err(self
                .error(self.span(), "each name needs values of its own")
                .help("write `x in xs, y in ys`; a move takes pairs with `(x, y) in pairs`"));
        }
        let name = self.name("a name")?;
        if !self.eat(link) {
            let example = if link == "in" { "1..3" } else { "…" };
            let help = format!("write `{} {link} {example}`", name.text);
            return Err(self.unexpected(&format!("`{link}`")).help(help));
        }
        Ok((name, self.expr()?))
    }

    fn bindings(&mut self, link: &str) -> Result<Vec<(Name, Expr)>> {
        let mut bindings = vec![self.binding(link)?];
        while self.eat(",") {
            bindings.push(self.binding(link)?);
        }
        Ok(bindings)
    }

    /// What follows the word `claim`.
    pub fn claim(&mut self) -> Result<StmtKind> {
        let name = self.name("what is claimed, such as `win`")?;
        let Some(&(_, kind)) = CLAIMS.iter().find(|(word, _)| *word == name.text) else {
            let error = self.error(name.span, format!("`{}` cannot be claimed", name.text));
            return Err(offer(error, &name.text, "claims", &CLAIMS.map(|(word, _)| word)));
        };
        let goal = match kind {
            ClaimKind::Grundy => Some(Goal::Grundy),
            ClaimKind::Score => Some(Goal::Score),
            ClaimKind::Cost => Some(Goal::Cost),
            ClaimKind::Distance => Some(Goal::Distance),
            ClaimKind::Outcome => Some(Goal::Outcome),
            _ => None,
        };
        let relation = Relation::ALL.into_iter().find(|relation| relation.symbol() == self.peek());
        if let Some((goal, relation)) = goal.zip(relation) {
            self.advance();
            return Ok(StmtKind::Claim(ClaimKind::Bound(goal, relation), self.expr()?));
        }
        self.expect("=")?;
        Ok(StmtKind::Claim(kind, self.expr()?))
    }
}
