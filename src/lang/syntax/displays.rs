//! What stands in brackets: lists, tuples, sets, dicts and comprehensions.

use super::ast::{Brackets, Clause, Comprehension, Expr, ExprKind};
use super::parser::Parser;
use crate::game::Result;

impl Parser<'_> {
    pub fn bracketed(&mut self) -> Result<Expr> {
        let (close, brackets) =
            if self.peek() == "(" { (")", Brackets::Round) } else { ("]", Brackets::Square) };
        let start = self.advance();
        if self.eat(close) {
            return self.node(ExprKind::List(Vec::new(), brackets), self.since(start));
        }
        let first = self.item()?;
        if close == ")" && self.eat(close) {
            return Ok(first);
        }
        let kind = self.display(first, Self::item, close)?;
        self.node(kind, self.since(start))
    }

    pub fn braced(&mut self) -> Result<Expr> {
        let start = self.advance();
        let (mut is_dict, mut items) = (true, ExprKind::List(Vec::new(), Brackets::Square));
        if !self.eat("}") {
            let first = self.item()?;
            is_dict = self.peek() == ":";
            items = if is_dict {
                let first = self.pair(first)?;
                self.display(first, |parser| parser.expr().and_then(|key| parser.pair(key)), "}")?
            } else {
                self.display(first, Self::item, "}")?
            };
        }
        let items = self.node(items, self.since(start))?.into();
        let kind = if is_dict { ExprKind::Dict(items) } else { ExprKind::Set(items) };
        self.node(kind, self.since(start))
    }

    fn item(&mut self) -> Result<Expr> {
        self.starrable(Self::expr)
    }

    fn pair(&mut self, key: Expr) -> Result<Expr> {
        self.expect(":")?;
        let (start, value) = (key.span, self.expr()?);
        self.node(ExprKind::List(vec![key, value], Brackets::Pair), self.since(start))
    }

    /// What follows the first item, up to and including `close`.
    fn display(
        &mut self,
        first: Expr,
        item: fn(&mut Self) -> Result<Expr>,
        close: &str,
    ) -> Result<ExprKind> {
        if self.peek() == "for" {
            let comprehension = self.comprehension(first, close == ")")?;
            return self.expect(close).map(|()| comprehension);
        } else if !self.eat(",") && self.peek() != close {
            return Err(self.unexpected(&format!("`,` or `{close}`")));
        }
        let mut items = self.separated(close, item)?;
        items.insert(0, first);
        Ok(ExprKind::List(items, if close == ")" { Brackets::Round } else { Brackets::Square }))
    }

    pub fn comprehension(&mut self, item: Expr, is_generator: bool) -> Result<ExprKind> {
        let mut clauses = Vec::new();
        loop {
            if self.eat("for") {
                let target = self.loop_target()?;
                self.expect("in")?;
                clauses.push(Clause::For(target, self.disjunction()?));
            } else if self.eat("if") {
                clauses.push(Clause::If(self.disjunction()?));
            } else {
                let comprehension = Comprehension { item, clauses, is_generator };
                return Ok(ExprKind::Comprehension(comprehension.into()));
            }
        }
    }
}
