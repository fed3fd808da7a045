//! The tokens of Graphviz's DOT language.

use std::borrow::Cow;

use super::Input;
use crate::game::Result;

const KEYWORDS: [&str; 6] = ["strict", "graph", "digraph", "subgraph", "node", "edge"];
const MARKS: [&str; 11] = ["->", "--", "{", "}", "[", "]", ";", ",", "=", ":", "+"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Name(Cow<'a, str>),
    /// Punctuation, or a keyword in lower case.
    Mark(&'static str),
    End,
}

pub(super) struct Tokens<'a> {
    input: &'a Input<'a>,
    pub current: Token<'a>,
    /// Where the current token starts.
    pub byte: usize,
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    pub fn new(input: &'a Input<'a>) -> Result<Self> {
        let mut tokens = Self { input, current: Token::End, byte: 0, rest: input.text };
        tokens.advance()?;
        Ok(tokens)
    }

    /// Gives the token that was current.
    pub fn advance(&mut self) -> Result<Token<'a>> {
        self.skip_blanks()?;
        let (token, len) = self.scan()?;
        self.rest = &self.rest[len..];
        Ok(std::mem::replace(&mut self.current, token))
    }

    /// Passes over this mark, if it is next.
    pub fn eat(&mut self, mark: &'static str) -> Result<bool> {
        let is_next = self.current == Token::Mark(mark);
        if is_next {
            self.advance()?;
        }
        Ok(is_next)
    }

    fn skip_blanks(&mut self) -> Result<()> {
        loop {
            self.rest = self.rest.trim_start();
            self.byte = self.input.text.len() - self.rest.len();
            self.rest = if self.rest.starts_with('#') || self.rest.starts_with("//") {
                self.rest.trim_start_matches(|c| !matches!(c, '\n' | '\r'))
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                let unclosed = || self.input.error(self.byte, "this comment is never closed");
                comment.split_once("*/").ok_or_else(unclosed)?.1
            } else {
                return Ok(());
            };
        }
    }

    fn scan(&self) -> Result<(Token<'a>, usize)> {
        let (rest, error) = (self.rest, |why: &str| self.input.error(self.byte, why));
        let Some(first) = rest.chars().next() else { return Ok((Token::End, 0)) };
        if let Some(mark) = MARKS.into_iter().find(|mark| rest.starts_with(mark)) {
            return Ok((Token::Mark(mark), mark.len()));
        }
        let is_number = |c: char| c.is_ascii_digit() || c == '.';
        let is_curly = |c: char| matches!(c, '“' | '”' | '„');
        let sign = usize::from(first == '-' && rest[1..].starts_with(is_number));
        let is_word = |c: char| {
            c.is_ascii_alphanumeric()
                || matches!(c, '_' | '.')
                || !(c.is_ascii() || c.is_whitespace() || is_curly(c))
        };
        let len = rest.len() - rest[sign..].trim_start_matches(is_word).len();
        match first {
            '"' => quoted(rest).ok_or_else(|| error("this quote is never closed")),
            '<' => bracketed(rest).ok_or_else(|| error("this `<` is never closed")),
            _ if is_curly(first) => Err(error("DOT has no curly quotes").help("write `\"`")),
            _ if len == 0
                || rest[len..].starts_with('-') && sign == 0 && is_hyphen(&rest[len..]) =>
            {
                let found = rest[len..].chars().next().unwrap_or(first).escape_debug();
                Err(self
                    .input
                    .error(self.byte + len, format_args!("DOT has no `{found}` here"))
                    .help("put a name in double quotes, unless it is all letters, digits and `_`"))
            }
            _ => {
                let word = &rest[..len];
                let keyword = KEYWORDS.into_iter().find(|it| it.eq_ignore_ascii_case(word));
                Ok((keyword.map_or(Token::Name(word.into()), Token::Mark), len))
            }
        }
    }
}

/// As in `a-1`, which Graphviz would read as two nodes.
fn is_hyphen(text: &str) -> bool {
    !text.starts_with("->") && !text.starts_with("--")
}

/// Only `\"` and a backslash before a line end are escapes; `\\` stays as it is.
fn quoted(text: &str) -> Option<(Token<'_>, usize)> {
    let (mut name, mut chars) = (String::new(), text.char_indices().skip(1).peekable());
    loop {
        match chars.next()? {
            (at, '"') => return Some((Token::Name(name.into()), at + 1)),
            (_, '\\') => match chars.next()?.1 {
                '"' => name.push('"'),
                '\r' => _ = chars.next_if(|(_, c)| *c == '\n'),
                '\n' => {}
                other => name.extend(['\\', other]),
            },
            (_, other) => name.push(other),
        }
    }
}

fn bracketed(text: &str) -> Option<(Token<'_>, usize)> {
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i64::from(c == '<') - i64::from(c == '>');
        depth == 0
    })?;
    Some((Token::Name(text[1..end].into()), end + 1))
}
