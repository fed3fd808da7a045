//! Text to syntax trees.

pub(super) mod ast;
mod decl;
mod displays;
mod expr;
pub(super) mod habits;
mod lexer;
mod literal;
mod parser;
mod stmt;

use super::Sources;
use super::ir::Span;
use crate::game::Result;
use parser::Parser;

/// How deep syntax may nest. Every later pass recurses, and relies on this.
pub(super) const DEEPEST: usize = 200;

/// Settings are typed by people who write `1e8` and `10^18`; files are held to Python's numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    File,
    Setting,
}

pub(super) fn parse_file(sources: &Sources, span: Span) -> Result<ast::File> {
    Parser::parse(sources, span, Dialect::File, Parser::file)
}

pub(super) fn parse_formula(sources: &Sources, span: Span) -> Result<ast::Expr> {
    Parser::parse(sources, span, Dialect::Setting, Parser::expr_list)
}

/// `f(q)=q*q`.
pub(super) fn parse_function_setting(sources: &Sources, span: Span) -> Result<ast::Function> {
    Parser::parse(sources, span, Dialect::Setting, |parser| {
        let name = parser.name("a function's name")?;
        parser.function_param(name)
    })
}

/// `win = x != 0`, as a theory.
pub(super) fn parse_claim(sources: &Sources, span: Span) -> Result<ast::Decl> {
    Parser::parse(sources, span, Dialect::File, |parser| {
        parser.eat("claim");
        let body = vec![ast::Stmt { kind: parser.claim()?, span }];
        let name = ast::Name { text: "claim".into(), span };
        Ok(ast::Decl { kind: ast::DeclKind::Theory(name, body), span, is_assumed: false })
    })
}

/// Where a character first stands in a file, outside comments and texts that stand alone on their
/// lines, as descriptions do. If the file does not split into tokens, where it stands on the
/// line of that mistake.
pub(super) fn first_in_code(sources: &Sources, file: Span, wanted: char) -> Option<usize> {
    use lexer::Kind::{Dedent, End, Indent, Newline, Text};
    let tokens = match lexer::tokens(sources, file, false) {
        Ok(tokens) => tokens,
        Err(error) => {
            let (text, at) = (sources.text(file), error.location()?.bytes.start);
            let line_start = text[..at].rfind('\n').unwrap_or(0);
            let line_end = text[at..].find('\n').map_or(text.len(), |end| at + end);
            return Some(line_start + text[line_start..line_end].find(wanted)?);
        }
    };
    let is_break = |index: usize| {
        tokens.get(index).is_none_or(|it| matches!(it.kind, Newline | Indent | Dedent | End))
    };
    tokens.iter().enumerate().find_map(|(index, token)| {
        let is_alone = token.kind == Text && is_break(index.wrapping_sub(1)) && is_break(index + 1);
        let at = sources.text(token.span).find(wanted)?;
        (!is_alone).then_some((token.span.start - file.start) as usize + at)
    })
}

/// Runs one level of a recursive pass, on a new stack if this one is nearly full.
pub(super) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, work)
}
