//! Text to tokens, with Python's indentation made explicit.

use super::habits::{self, Advice};
use crate::game::Result;
use crate::lang::Sources;
use crate::lang::ir::Span;
use crate::lang::sources::Mistakes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name or a keyword.
    Word,
    Number,
    /// Quoted, perhaps after an `f`.
    Text,
    Symbol,
    Newline,
    Indent,
    Dedent,
    End,
}

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

const TAB_WIDTH: usize = 8;

/// Ends with [`Kind::End`]. In `bracketed` text, line ends and indentation mean nothing.
pub fn tokens(sources: &Sources, span: Span, bracketed: bool) -> Result<Vec<Token>> {
    let mut lexer = Lexer {
        sources,
        text: sources.text(span),
        origin: span.start,
        at: 0,
        bracketed,
        tokens: Vec::new(),
        indents: Vec::new(),
        brackets: Vec::new(),
        mistakes: Mistakes::default(),
    };
    lexer.run();
    lexer.mistakes.into_result().map(|()| lexer.tokens)
}

struct Lexer<'a> {
    sources: &'a Sources,
    text: &'a str,
    origin: u32,
    at: usize,
    bracketed: bool,
    tokens: Vec<Token>,
    /// The widths of the open indented blocks.
    indents: Vec<usize>,
    /// Where each open bracket is.
    brackets: Vec<usize>,
    mistakes: Mistakes,
}

fn is_blank(c: char) -> bool {
    c != '\n' && crate::text::is_blank(c)
}

fn continues_name(c: char) -> bool {
    // Scripts such as Thai and Devanagari spell with marks that are not letters.
    let is_mark =
        matches!(c, '\u{300}'..='\u{36f}' | '\u{900}'..='\u{eff}' | '\u{3099}' | '\u{309a}');
    c == '_' || c.is_ascii_digit() || c.is_alphabetic() || is_mark || matches!(c, '₀'..='₉')
}

impl<'a> Lexer<'a> {
    fn run(&mut self) {
        self.start_line();
        while let Some(c) = self.rest().chars().next() {
            if self.mistakes.is_full() {
                return;
            }
            match c {
                '\n' => {
                    self.end_line();
                    self.at += 1;
                    self.start_line();
                }
                '#' => self.at += self.run_of(|c| c != '\n'),
                '\\' if self.rest().starts_with("\\\n") => self.at += 2,
                '"' | '\'' => self.quoted(0),
                'f' | 'F' if self.rest()[1..].starts_with(['"', '\'']) => self.quoted(1),
                '0'..='9' => self.number(),
                _ if is_blank(c) => self.at += c.len_utf8(),
                _ if continues_name(c) => self.push(Kind::Word, self.run_of(continues_name)),
                _ => self.symbol(c),
            }
        }
        if let Some(&open) = self.brackets.last()
            && self.mistakes.is_empty()
        {
            let message = format!("this `{}` is never closed", &self.text[open..=open]);
            self.mistakes.add(self.sources.error(self.span(open, 1), message));
        }
        self.end_line();
        // Blank lines at the end are no place to point at.
        self.at = self.tokens.last().map_or(0, |last| (last.span.end - self.origin) as usize);
        for _ in 0..self.indents.len() {
            self.push(Kind::Dedent, 0);
        }
        self.push(Kind::End, 0);
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn run_of(&self, belongs: impl Fn(char) -> bool) -> usize {
        self.rest().find(|c| !belongs(c)).unwrap_or(self.rest().len())
    }

    fn span(&self, at: usize, len: usize) -> Span {
        Span { start: self.origin + at as u32, end: self.origin + (at + len) as u32 }
    }

    fn push(&mut self, kind: Kind, len: usize) {
        self.tokens.push(Token { kind, span: self.span(self.at, len) });
        self.at += len;
    }

    /// Reports a mistake and drops the rest of its line, which would only echo it.
    fn refuse(&mut self, advice: Advice) {
        let error = self.sources.error(self.span(self.at, advice.len), advice.message);
        self.mistakes.add(match advice.help {
            Some(help) => error.help(help),
            None => error,
        });
        self.at += advice.len;
        self.at += self.run_of(|c| c != '\n');
        self.brackets.clear();
    }

    fn lines_matter(&self) -> bool {
        !self.bracketed && self.brackets.is_empty()
    }

    fn end_line(&mut self) {
        if let Some(&Token { kind, span }) = self.tokens.last()
            && kind != Kind::Newline
            && self.lines_matter()
        {
            self.tokens.push(Token { kind: Kind::Newline, span: Span { start: span.end, ..span } });
        }
    }

    fn start_line(&mut self) {
        let margin = &self.rest()[..self.run_of(is_blank)];
        self.at += margin.len();
        // After a mistake, it is not known which brackets are open.
        if !self.lines_matter()
            || !self.mistakes.is_empty()
            || self.rest().chars().next().is_none_or(|c| matches!(c, '\n' | '#'))
        {
            return;
        }
        let width = margin.chars().fold(0, |width, c| match c {
            '\t' => (width / TAB_WIDTH + 1) * TAB_WIDTH,
            '\u{3000}' => width + 2,
            _ => width + usize::from(c.is_whitespace()),
        });
        let current = |indents: &[usize]| indents.last().copied().unwrap_or(0);
        if width > current(&self.indents) {
            self.indents.push(width);
            return self.push(Kind::Indent, 0);
        }
        while width < current(&self.indents) {
            self.indents.pop();
            self.push(Kind::Dedent, 0);
        }
        if width != current(&self.indents) {
            let help =
                self.text.contains('\t').then(|| "indent with tabs or spaces, not both".into());
            let message = "this line's indentation matches no block above it".into();
            self.refuse(Advice { len: 0, message, help });
        }
    }

    /// Takes in fractions and exponents too, so that the parser can explain them.
    fn number(&mut self) {
        let bytes = self.rest().as_bytes();
        let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
        let digit_at = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
        let belongs = |at: usize| match bytes[at] {
            b'.' => digit_at(at + 1),
            b'+' | b'-' => !is_hex && matches!(bytes[at - 1], b'e' | b'E') && digit_at(at + 1),
            byte => byte == b'_' || byte.is_ascii_alphanumeric(),
        };
        self.push(Kind::Number, (1..bytes.len()).find(|&at| !belongs(at)).unwrap_or(bytes.len()));
    }

    fn quoted(&mut self, prefix: usize) {
        match quoted_len(&self.rest()[prefix..], prefix > 0) {
            Some(len) => self.push(Kind::Text, prefix + len),
            None => {
                let is_long = quote_of(&self.rest()[prefix..]).len() == 3;
                let help = (prefix > 0).then(|| "each `{` needs its `}`; `{{` is a brace".into());
                let message = "this text has no closing quote".into();
                self.refuse(Advice { len: prefix + 1, message, help });
                if is_long {
                    self.at = self.text.len();
                }
            }
        }
    }

    fn symbol(&mut self, c: char) {
        if let Some(advice) = habits::foreign_symbol(self.rest()) {
            return self.refuse(advice);
        }
        let len = match self.rest().as_bytes() {
            [a @ (b'*' | b'/' | b'<' | b'>'), b, b'=', ..] if a == b => 3,
            [a @ (b'*' | b'/' | b'<' | b'>' | b'.'), b, ..] if a == b => 2,
            [a, b'=', ..] if b"+-*%&|^<>=!:".contains(a) => 2,
            [a, ..] if b"+-*%&|^~<>=()[]{},:;.@".contains(a) => 1,
            _ => return self.refuse(habits::stray_character(c)),
        };
        match c {
            '(' | '[' | '{' => self.brackets.push(self.at),
            ')' | ']' | '}' => {
                let open = self.brackets.pop().map(|at| (at, &self.text[at..=at]));
                let is_matched = matches!(
                    (open, c),
                    (Some((_, "(")), ')') | (Some((_, "[")), ']') | (Some((_, "{")), '}')
                );
                if !is_matched && self.mistakes.is_empty() {
                    let message = match open {
                        None => format!("this `{c}` closes nothing"),
                        Some((at, open)) => {
                            let (line, _) = self.sources.locate(self.span(at, 1)).line_and_column();
                            format!("this `{c}` does not match the `{open}` on line {line}")
                        }
                    };
                    return self.refuse(Advice { len, message, help: None });
                }
            }
            _ => {}
        }
        self.push(Kind::Symbol, len);
    }
}

/// The one or three quotes that `text` starts with.
pub fn quote_of(text: &str) -> &str {
    &text[..if text.starts_with("\"\"\"") || text.starts_with("'''") { 3 } else { 1 }]
}

/// The length of the quoted text that `text` starts with, if it is closed.
fn quoted_len(text: &str, is_format: bool) -> Option<usize> {
    let (quote, bytes) = (quote_of(text).as_bytes(), text.as_bytes());
    let mut at = quote.len();
    while !bytes.get(at..)?.starts_with(quote) {
        at += match bytes[at..] {
            [b'\n', ..] if quote.len() == 1 => return None,
            [b'\\', ..] | [b'{', b'{', ..] => 2,
            [b'{', ..] if is_format => 2 + hole(&text[at + 1..])?.1,
            _ => 1,
        };
    }
    Some(at + quote.len())
}

/// For the text after an f-string's `{`: where its expression ends, and where its `}` is.
pub fn hole(text: &str) -> Option<(usize, usize)> {
    let (mut at, mut depth) = (0, 0usize);
    loop {
        match text.as_bytes().get(at)? {
            b'"' | b'\'' => at += quoted_len(&text[at..], false)? - 1,
            b'(' | b'[' | b'{' => depth += 1,
            b'}' if depth == 0 => return Some((at, at)),
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b':' if depth == 0 => {
                let close = at + text[at..].find(['}', '\n'])?;
                return text[close..].starts_with('}').then_some((at, close));
            }
            b'\n' => return None,
            _ => {}
        }
        at += 1;
    }
}
