//! Expressions, with Python's precedence and `..` between `|` and the comparisons.

use super::ast::{Brackets, Call, Expr, ExprKind, Name};
use super::lexer::Kind;
use super::parser::Parser;
use crate::game::Result;
use crate::lang::Value;
use crate::lang::ir::{BinaryOp, CompareOp, Span, UnaryOp};

/// A longer chain of one operator is regrouped, so that it does not count as deep.
const LONGEST_UNBALANCED: usize = 32;

/// The operator, and how tightly it binds.
pub fn binary_op(symbol: &str) -> Option<(BinaryOp, u8)> {
    Some(match symbol {
        "|" => (BinaryOp::Or, 0),
        "^" => (BinaryOp::Xor, 1),
        "&" => (BinaryOp::And, 2),
        "<<" => (BinaryOp::Shl, 3),
        ">>" => (BinaryOp::Shr, 3),
        "+" => (BinaryOp::Add, 4),
        "-" => (BinaryOp::Sub, 4),
        "*" => (BinaryOp::Mul, 5),
        "//" => (BinaryOp::FloorDiv, 5),
        "%" => (BinaryOp::Mod, 5),
        "**" => (BinaryOp::Pow, 6),
        _ => return None,
    })
}

impl Parser<'_> {
    /// An expression, or several with bare commas as a list.
    pub fn expr_list(&mut self) -> Result<Expr> {
        self.bare_list(Self::expr)
    }

    /// What a `for` assigns.
    pub fn loop_target(&mut self) -> Result<Expr> {
        self.bare_list(Self::postfix)
    }

    fn bare_list(&mut self, item: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let start = self.span();
        let first = self.starrable(item)?;
        if self.peek() != "," {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.eat(",")
            && !self.ends_statement(self.at)
            && !matches!(self.peek(), "=" | ":" | "in" | "]")
        {
            items.push(self.starrable(item)?);
        }
        self.node(ExprKind::List(items, Brackets::Round), self.since(start))
    }

    /// An item, perhaps after a `*`.
    pub fn starrable(&mut self, item: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let start = self.span();
        if !self.eat("*") {
            return item(self);
        }
        let list = item(self)?;
        self.node(ExprKind::Starred(list.into()), self.since(start))
    }

    pub fn variable(&mut self, what: &str) -> Result<Expr> {
        let Name { text, span } = self.name(what)?;
        self.node(ExprKind::Name(text), span)
    }

    pub fn expr(&mut self) -> Result<Expr> {
        let start = self.span();
        if self.eat("lambda") {
            let args = self.separated(":", |parser| parser.variable("an argument's name"))?;
            let result = self.nested(Self::expr)?;
            return self.node(ExprKind::Lambda(args, result.into()), self.since(start));
        } else if self.kind() == Kind::Word && self.text_at(self.at + 1) == ":=" {
            let name = self.variable("a name")?;
            self.advance();
            let value = self.nested(Self::expr)?;
            return self.node(ExprKind::Bind(name.into(), value.into()), self.since(start));
        }
        let yes = self.disjunction()?;
        if self.reserved_if == Some(self.at) || !self.eat("if") {
            return Ok(yes);
        }
        let condition = self.disjunction()?;
        self.expect("else")?;
        let no = self.nested(Self::expr)?;
        self.node(ExprKind::Choose(Box::new([condition, yes, no])), self.since(start))
    }

    pub fn disjunction(&mut self) -> Result<Expr> {
        self.joined("or", ExprKind::Or, |parser| {
            parser.joined("and", ExprKind::And, Self::negation)
        })
    }

    fn joined(
        &mut self,
        word: &str,
        kind: fn(Vec<Expr>) -> ExprKind,
        operand: fn(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let start = self.span();
        let first = operand(self)?;
        if self.peek() != word {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.eat(word) {
            operands.push(operand(self)?);
        }
        self.node(kind(operands), self.since(start))
    }

    fn negation(&mut self) -> Result<Expr> {
        let start = self.span();
        if self.eat("not") {
            let operand = self.nested(Self::negation)?;
            return self.node(ExprKind::Unary(UnaryOp::Not, operand.into()), self.since(start));
        }
        let first = self.range()?;
        let mut links = Vec::new();
        while let Some(op) = self.comparison_op()? {
            links.push((op, self.range()?));
        }
        if links.is_empty() {
            return Ok(first);
        }
        self.node(ExprKind::Compare(first.into(), links), self.since(start))
    }

    fn comparison_op(&mut self) -> Result<Option<CompareOp>> {
        if self.peek() == "is" {
            let span = self.advance();
            let op = if self.eat("not") { CompareOp::Ne } else { CompareOp::Eq };
            if !matches!(self.peek(), "None" | "True" | "False") {
                return Err(self
                    .error(span, "`is` is for `None`")
                    .help("compare with `==` or `!=`"));
            }
            return Ok(Some(op));
        }
        let op = match self.peek() {
            "==" => CompareOp::Eq,
            "!=" => CompareOp::Ne,
            "<" => CompareOp::Lt,
            "<=" => CompareOp::Le,
            ">" => CompareOp::Gt,
            ">=" => CompareOp::Ge,
            "in" => CompareOp::In,
            "not" if self.text_at(self.at + 1) == "in" => CompareOp::NotIn,
            _ => return Ok(None),
        };
        self.at += 1 + usize::from(op == CompareOp::NotIn);
        Ok(Some(op))
    }

    pub fn range(&mut self) -> Result<Expr> {
        let start = self.span();
        let first = self.binary(0)?;
        if !self.eat("..") {
            return Ok(first);
        }
        let last = self.binary(0)?;
        self.node(ExprKind::Through(first.into(), last.into()), self.since(start))
    }

    /// Operators that bind at least as tightly as `loosest`.
    fn binary(&mut self, loosest: u8) -> Result<Expr> {
        let start = self.span();
        let mut left = self.unary()?;
        while let Some((op, level)) = binary_op(self.peek()).filter(|&(_, level)| level >= loosest)
        {
            let mut terms = vec![Term { op, expr: left, span: self.since(start) }];
            while let Some((op, _)) = binary_op(self.peek()).filter(|&(_, next)| next == level) {
                self.advance();
                let start = self.span();
                terms.push(Term { op, expr: self.binary(level + 1)?, span: self.since(start) });
            }
            let regroups = |term: &Term| match term.op {
                BinaryOp::FloorDiv | BinaryOp::Mod | BinaryOp::Shl | BinaryOp::Shr => false,
                _ => terms.len() > LONGEST_UNBALANCED,
            };
            let balanced = terms.iter().all(regroups);
            left = self.chain(terms, balanced)?.expr;
        }
        Ok(left)
    }

    /// Joins one or more terms. Exact arithmetic is associative, so balancing changes no result.
    fn chain(&self, mut terms: Vec<Term>, balanced: bool) -> Result<Term> {
        if balanced && terms.len() > 2 {
            let mut right = terms.split_off(terms.len() / 2);
            if right[0].op == BinaryOp::Sub {
                for term in &mut right[1..] {
                    term.op = if term.op == BinaryOp::Sub { BinaryOp::Add } else { BinaryOp::Sub };
                }
            }
            terms = vec![self.chain(terms, true)?, self.chain(right, true)?];
        }
        let first = terms.remove(0);
        terms.into_iter().try_fold(first, |left, right| {
            let span = left.span.to(right.span);
            let kind = ExprKind::Binary(right.op, left.expr.into(), right.expr.into());
            Ok(Term { op: left.op, expr: self.node(kind, span)?, span })
        })
    }

    fn unary(&mut self) -> Result<Expr> {
        let (symbol, start) = (self.peek(), self.span());
        if !matches!(symbol, "-" | "+" | "~") {
            let is_in_int =
                self.at >= 2 && [2, 1].map(|back| self.text_at(self.at - back)) == ["int", "("];
            let base = self.postfix()?;
            // The one use of a float that has an exact meaning.
            if is_in_int
                && [0, 1, 2].map(|ahead| self.text_at(self.at + ahead)) == ["**", "0.5", ")"]
            {
                self.at += 2;
                let name = Name { text: "isqrt".into(), span: self.since(start) };
                let call =
                    Call { name, args: vec![base], keywords: Vec::new(), named_function: None };
                return self.node(ExprKind::Call(call.into()), self.since(start));
            }
            if !self.eat("**") {
                return Ok(base);
            }
            let exponent = self.nested(Self::unary)?;
            let power = ExprKind::Binary(BinaryOp::Pow, base.into(), exponent.into());
            return self.node(power, self.since(start));
        }
        self.advance();
        let operand = Box::new(self.nested(Self::unary)?);
        let kind = match (symbol, &operand.kind) {
            ("-", ExprKind::Literal(Value::Int(n @ 0..))) => ExprKind::Literal(Value::Int(-n)),
            ("-", _) => ExprKind::Unary(UnaryOp::Negate, operand),
            ("~", _) => ExprKind::Unary(UnaryOp::Invert, operand),
            _ => {
                let zero = self.node(ExprKind::Literal(Value::Int(0)), start)?;
                ExprKind::Binary(BinaryOp::Add, zero.into(), operand)
            }
        };
        self.node(kind, self.since(start))
    }

    fn postfix(&mut self) -> Result<Expr> {
        let start = self.span();
        let mut expr = self.atom()?;
        loop {
            let kind = if self.eat("[") {
                self.nested(|parser| parser.subscript(expr))?
            } else if self.eat(".") {
                let name = self.name("a method's name")?;
                match self.eat("(") {
                    true => ExprKind::Method(expr.into(), self.nested(|p| p.call(name))?),
                    false => ExprKind::Attribute(expr.into(), name),
                }
            } else if self.peek() == "(" {
                return Err(self
                    .error(self.since(start), "only a function's name can be called")
                    .help("a product needs its `*`, and a list its commas"));
            } else {
                return Ok(expr);
            };
            expr = self.node(kind, self.since(start))?;
        }
    }

    fn subscript(&mut self, of: Expr) -> Result<ExprKind> {
        let mut bounds = [None, None, None];
        if self.peek() != ":" {
            let index = self.expr_list()?;
            if self.peek() != ":" {
                self.expect("]")?;
                return Ok(ExprKind::Index(of.into(), index.into()));
            }
            bounds[0] = Some(index);
        }
        for bound in &mut bounds[1..] {
            if self.eat(":") && !matches!(self.peek(), ":" | "]") {
                *bound = Some(self.expr()?);
            }
        }
        self.expect("]")?;
        Ok(ExprKind::Slice(of.into(), bounds.into()))
    }

    /// The arguments after an opening parenthesis.
    fn call(&mut self, name: Name) -> Result<Box<Call>> {
        let (mut args, mut keywords) = (Vec::new(), Vec::new());
        self.separated(")", |parser| {
            let start = parser.span();
            if parser.kind() == Kind::Word && parser.text_at(parser.at + 1) == "=" {
                let keyword = parser.name("an argument's name")?;
                parser.advance();
                keywords.push((keyword, parser.expr()?));
                return Ok(());
            }
            let mut arg = parser.starrable(Self::expr)?;
            if parser.peek() == "for" {
                let generator = parser.comprehension(arg, true)?;
                arg = parser.node(generator, parser.since(start))?;
            }
            if !keywords.is_empty() {
                return Err(parser.error(arg.span, "named arguments must come last"));
            }
            args.push(arg);
            Ok(())
        })?;
        let function = match &*name.text {
            "map" | "filter" => args.first().map(|function| (function, args.len() - 1)),
            _ => keywords.iter().find(|(it, _)| it.text == "key").map(|(_, key)| (key, 1)),
        };
        let named_function = function.and_then(|(function, arity)| lambda_calling(function, arity));
        Ok(Box::new(Call { name, args, keywords, named_function }))
    }

    fn atom(&mut self) -> Result<Expr> {
        let start = self.span();
        let kind = match (self.kind(), self.peek()) {
            (Kind::Number, _) => return self.number(),
            (Kind::Text, _) => return self.quoted(),
            (_, "(" | "[") => return self.nested(Self::bracketed),
            (_, "{") => return self.nested(Self::braced),
            (_, truth @ ("True" | "False")) => {
                self.advance();
                ExprKind::Literal(Value::Int((truth == "True").into()))
            }
            _ => {
                let name = self.name("a value")?;
                match self.eat("(") {
                    true => ExprKind::Call(self.nested(|parser| parser.call(name))?),
                    false => ExprKind::Name(name.text),
                }
            }
        };
        self.node(kind, self.since(start))
    }
}

/// `lambda x: f(x)` for `f`, and `lambda x: d.get(x)` for `d.get`.
fn lambda_calling(function: &Expr, arity: usize) -> Option<Expr> {
    let span = function.span;
    let node = |kind: ExprKind| Expr { depth: kind.depth(), kind, span };
    // No file can spell these names.
    let args = || (0..arity).map(|index| node(ExprKind::Name(index.to_string()))).collect();
    let call = |name: &str| {
        let name = Name { text: name.into(), span };
        Box::new(Call { name, args: args(), keywords: Vec::new(), named_function: None })
    };
    let result = match &function.kind {
        ExprKind::Attribute(of, method) => {
            ExprKind::Method(node(ExprKind::Name(of.name()?.into())).into(), call(&method.text))
        }
        _ => ExprKind::Call(call(function.name()?)),
    };
    Some(node(ExprKind::Lambda(args(), node(result).into())))
}

/// An operand, the operator before it, and its span with any parentheses.
struct Term {
    op: BinaryOp,
    expr: Expr,
    span: Span,
}
