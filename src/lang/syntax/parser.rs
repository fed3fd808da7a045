//! The parser's cursor over tokens, its depth limit and its recovery from mistakes.

use super::ast::{Expr, ExprKind, Name};
use super::lexer::{self, Kind, Token};
use super::{DEEPEST, Dialect, habits, with_stack};
use crate::game::{Error, Result};
use crate::lang::Sources;
use crate::lang::ir::Span;
use crate::lang::sources::Mistakes;
use crate::text::shortened;

pub struct Parser<'a> {
    pub sources: &'a Sources,
    pub dialect: Dialect,
    text: &'a str,
    origin: u32,
    tokens: Vec<Token>,
    pub at: usize,
    /// The `if` that belongs to an end rule, and so not to the expression before it.
    pub reserved_if: Option<usize>,
    depth: usize,
    mistakes: Mistakes,
}

/// Python's keywords. The words of declarations and of move statements are not reserved.
pub fn is_reserved(word: &str) -> bool {
    matches!(
        word,
        "and" | "or" | "not" | "in" | "is" | "if" | "elif" | "else" | "for" | "while" | "break"
    ) || matches!(
        word,
        "continue" | "return" | "pass" | "assert" | "def" | "lambda" | "True" | "False"
    )
}

impl<'a> Parser<'a> {
    /// Reads the whole of `span` with `rule`.
    pub fn parse<T>(
        sources: &'a Sources,
        span: Span,
        dialect: Dialect,
        rule: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        Self::new(sources, span, dialect, dialect == Dialect::Setting)?.finish(rule)
    }

    /// Reads the expression inside an f-string's braces.
    pub fn embedded(&self, span: Span) -> Result<Expr> {
        let inner =
            Self { depth: self.depth, ..Self::new(self.sources, span, self.dialect, true)? };
        inner.finish(|parser| parser.nested(Self::expr_list))
    }

    fn new(sources: &'a Sources, span: Span, dialect: Dialect, bracketed: bool) -> Result<Self> {
        Ok(Self {
            sources,
            dialect,
            text: sources.text(span),
            origin: span.start,
            tokens: lexer::tokens(sources, span, bracketed)?,
            at: 0,
            reserved_if: None,
            depth: 0,
            mistakes: Mistakes::default(),
        })
    }

    fn finish<T>(mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let parsed = rule(&mut self)?;
        self.eat_kind(Kind::Newline);
        if self.kind() != Kind::End && self.mistakes.is_empty() {
            return Err(self.unexpected("the end"));
        }
        self.mistakes.into_result().map(|()| parsed)
    }

    pub fn token_at(&self, index: usize) -> Token {
        self.tokens[index.min(self.tokens.len() - 1)]
    }

    pub fn text_at(&self, index: usize) -> &'a str {
        let Span { start, end } = self.token_at(index).span;
        &self.text[(start - self.origin) as usize..(end - self.origin) as usize]
    }

    pub fn kind(&self) -> Kind {
        self.token_at(self.at).kind
    }

    pub fn span(&self) -> Span {
        self.token_at(self.at).span
    }

    /// The text of the next token.
    pub fn peek(&self) -> &'a str {
        self.text_at(self.at)
    }

    pub fn advance(&mut self) -> Span {
        let span = self.span();
        self.at += usize::from(self.kind() != Kind::End);
        span
    }

    /// From `start` to the end of the last visible token read.
    pub fn since(&self, start: Span) -> Span {
        let last = self.tokens[..self.at].iter().rfind(|token| token.span.start < token.span.end);
        last.map_or(start, |last| start.to(last.span))
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.at += usize::from(found);
        found
    }

    pub fn eat_kind(&mut self, kind: Kind) -> bool {
        let found = self.kind() == kind;
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    pub fn name(&mut self, what: &str) -> Result<Name> {
        if self.kind() != Kind::Word || is_reserved(self.peek()) {
            return Err(self.unexpected(what));
        }
        Ok(Name { text: self.peek().into(), span: self.advance() })
    }

    /// Items with commas between them, and perhaps after them, up to and including `close`.
    pub fn separated<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && self.peek() != close {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    pub fn ends_statement(&self, index: usize) -> bool {
        matches!(self.token_at(index).kind, Kind::Newline | Kind::End) || self.text_at(index) == ";"
    }

    /// The index after the token at `index`, or after its whole group if it opens a bracket.
    pub fn skip_group(&self, mut index: usize) -> usize {
        let mut depth = 0usize;
        loop {
            match self.text_at(index) {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            index += 1;
            if depth == 0 || index >= self.tokens.len() {
                return index;
            }
        }
    }

    pub fn error(&self, span: Span, message: impl Into<String>) -> Error {
        self.sources.error(span, message)
    }

    pub fn unexpected(&self, expected: &str) -> Error {
        let found = match self.kind() {
            Kind::Newline => "the end of the line".into(),
            Kind::Indent => "an indented line".into(),
            Kind::Dedent => "the end of the block".into(),
            Kind::End => "nothing more".into(),
            Kind::Text => "text".into(),
            _ => format!("`{}`", shortened(self.peek())),
        };
        let error = self.error(self.span(), format!("expected {expected}, found {found}"));
        let before = [2, 1].map(|back| self.at.checked_sub(back).map(|at| self.text_at(at)));
        match (before, habits::unexpected(self.peek())) {
            ([Some("+"), Some("+")], _) => error.help("to add one, write `+= 1`"),
            ([Some("-"), Some("-")], _) => error.help("to subtract one, write `-= 1`"),
            (_, Some(help)) => error.help(help),
            _ if expected.ends_with("name") && is_reserved(self.peek()) => {
                error.help("it is a keyword; choose another name")
            }
            _ => error,
        }
    }

    /// Runs a rule one level deeper.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= DEEPEST {
            return Err(self.too_deep(self.span()));
        }
        self.depth += 1;
        let parsed = with_stack(|| rule(self));
        self.depth -= 1;
        parsed
    }

    pub fn node(&self, kind: ExprKind, span: Span) -> Result<Expr> {
        match kind.depth() {
            depth @ ..=DEEPEST => Ok(Expr { kind, span, depth }),
            _ => Err(self.too_deep(span)),
        }
    }

    pub fn too_deep(&self, span: Span) -> Error {
        self.error(span, format!("this is nested more than {DEEPEST} deep"))
            .help("give its parts names of their own")
    }

    /// Runs `line` until the block or the file ends. After a mistake it goes on with the next line
    /// that is no more indented, so that one run reports several.
    pub fn lines(&mut self, mut line: impl FnMut(&mut Self) -> Result<()>) {
        while !matches!(self.kind(), Kind::Dedent | Kind::End) {
            let parsed = match self.kind() {
                Kind::Indent => Err(self.error(self.span(), "this line is indented for no reason")),
                _ => line(self),
            };
            if let Err(error) = parsed {
                self.mistakes.add(error);
                self.skip_statement();
            }
        }
    }

    fn skip_statement(&mut self) {
        let mut depth = 0usize;
        while self.kind() != Kind::End {
            let kind = self.kind();
            match kind {
                Kind::Indent => depth += 1,
                Kind::Dedent if depth == 0 && !self.mistakes.is_full() => return,
                Kind::Dedent => depth = depth.saturating_sub(1),
                _ => {}
            }
            self.at += 1;
            let continues = self.kind() == Kind::Indent || matches!(self.peek(), "elif" | "else");
            let is_done = matches!(kind, Kind::Newline | Kind::Dedent) && depth == 0 && !continues;
            if is_done && !self.mistakes.is_full() {
                return;
            }
        }
    }
}
