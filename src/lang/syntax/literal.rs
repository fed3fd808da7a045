//! Numbers, texts and f-strings.

use super::Dialect;
use super::ast::{Expr, ExprKind, Padding, Piece};
use super::lexer::{Kind, hole, quote_of};
use super::parser::Parser;
use crate::game::Result;
use crate::lang::Value;
use crate::lang::ir::Span;
use crate::lang::ops::arithmetic::{MOST_BITS, from_digits, too_large};
use crate::text::shortened;

impl Parser<'_> {
    pub fn number(&mut self) -> Result<Expr> {
        let (text, span) = (self.peek(), self.advance());
        if self.dialect == Dialect::Setting
            && self.peek() == "^"
            && self.token_at(self.at + 1).kind == Kind::Number
        {
            let power = format!("{}**{}", shortened(text), shortened(self.text_at(self.at + 1)));
            return Err(self
                .error(self.span(), "`^` is exclusive or, not a power")
                .help(format!("for a power, write `{power}`")));
        }
        if let Ok(n) = text.parse() {
            return self.node(ExprKind::Literal(Value::Int(n)), span);
        }
        let plain = text.replace('_', "").to_ascii_lowercase();
        let (radix, digits) = match plain.split_at_checked(2) {
            Some(("0x", digits)) => (16, digits),
            Some(("0o", digits)) => (8, digits),
            Some(("0b", digits)) => (2, digits),
            _ => (10, plain.as_str()),
        };
        let value = match from_digits(digits.as_bytes(), radix) {
            Ok(None) if self.dialect == Dialect::Setting => scientific(&plain),
            value => value,
        };
        if let Some(value) = value.map_err(|error| error.at(self.sources.locate(span)))? {
            return self.node(ExprKind::Literal(value), span);
        }
        let shown = shortened(text);
        Err(match (plain.parse::<f64>(), scientific(&plain)) {
            (Ok(_), Ok(Some(whole))) => self
                .error(span, format!("`{shown}` is a floating-point number"))
                .help(format!("there are only integers; write {} or use `**`", whole.brief())),
            (Ok(_), _) => self
                .error(span, format!("`{shown}` is not a whole number"))
                .help("there are only integers; scale fractions up, take a square root with `isqrt(n)`, and write a range as `a..b`"),
            _ => self
                .error(span, format!("`{shown}` is not a number"))
                .help("a name cannot start with a digit, and a product needs its `*`"),
        })
    }

    pub fn quoted(&mut self) -> Result<Expr> {
        let (token, span) = (self.peek(), self.advance());
        let prefix = usize::from(token.starts_with(['f', 'F']));
        let quote = quote_of(&token[prefix..]).len();
        let end = token.len() - quote;
        let within = |start: usize, end: usize| Span {
            start: span.start + start as u32,
            end: span.start + end as u32,
        };
        let (mut pieces, mut text, mut at) = (Vec::new(), String::new(), prefix + quote);
        let plain =
            |text: String| Expr { kind: ExprKind::Literal(Value::text(&text)), span, depth: 0 };
        while let Some(c) = token[at..end].chars().next() {
            at += c.len_utf8();
            let rest = &token[at..end];
            match c {
                '\\' => match escape(rest, &mut text) {
                    Some(len) => at += len,
                    None => return Err(self.error(within(at - 1, at), "this escape is not valid")),
                },
                '{' | '}' if prefix > 0 && rest.starts_with(c) => {
                    text.push(c);
                    at += 1;
                }
                '{' | '}' if prefix > 0 => {
                    let Some((code, close)) = hole(rest).filter(|_| c == '{') else {
                        let error =
                            self.error(within(at - 1, at), format!("this `{c}` is unmatched"));
                        return Err(error.help(format!("for the brace itself, write `{c}{c}`")));
                    };
                    if !text.is_empty() {
                        pieces
                            .push(Piece { value: plain(std::mem::take(&mut text)), padding: None });
                    }
                    let value = self.embedded(within(at, at + code))?;
                    let padding = self.padding(within(at + code, at + close))?;
                    pieces.push(Piece { value, padding });
                    at += close + 1;
                }
                _ => text.push(c),
            }
        }
        if pieces.is_empty() {
            return Ok(plain(text));
        }
        if !text.is_empty() {
            pieces.push(Piece { value: plain(text), padding: None });
        }
        self.node(ExprKind::Format(pieces), span)
    }

    /// `:>4` and the like; the span is empty if there is no format.
    fn padding(&self, span: Span) -> Result<Option<Padding>> {
        let Some(format) = self.sources.text(span).strip_prefix(':') else { return Ok(None) };
        let to_right = format.starts_with(['<', '>']).then(|| format.starts_with('>'));
        let width = &format[usize::from(to_right.is_some())..];
        let decimal = width.strip_suffix('f').and_then(|it| it.split_once('.'));
        let decimal =
            decimal.and_then(|(width, places)| Some((width, places.parse::<u16>().ok()?)));
        let (width, places) =
            decimal.map_or((width, None), |(width, places)| (width, Some(places)));
        let radix =
            [('b', 2), ('x', 16)].iter().find(|it| width.ends_with(it.0)).map_or(10, |it| it.1);
        let width = width.strip_suffix(['d', 's', 'b', 'x']).unwrap_or(width);
        let has_zeros = width.starts_with('0');
        match if width.is_empty() { Ok(0) } else { width.parse() } {
            Ok(parsed) if !(width.starts_with('+') || has_zeros && (to_right.is_some() || places.is_some())) => {
                Ok(Some(Padding { width: parsed, to_right, has_zeros, radix, places }))
            }
            _ => Err(self.error(span, "this format is not supported").help(
                "the formats are like `{x:3}`, `{x:<3}`, `{x:>3}`, `{x:03}`, `{x:08b}`, `{x:x}` and `{x:.9f}`",
            )),
        }
    }
}

/// `1e8` or `2.5e3`, if it is a whole number.
fn scientific(text: &str) -> Result<Option<Value>> {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let zeros = exponent.parse::<usize>().ok().and_then(|power| power.checked_sub(fraction.len()));
    match zeros {
        None => Ok(None),
        Some(zeros) if zeros as u64 > MOST_BITS => Err(too_large()),
        Some(zeros) => {
            from_digits(format!("{whole}{fraction}{}", "0".repeat(zeros)).as_bytes(), 10)
        }
    }
}

/// Appends what the text after a backslash stands for, and gives the length that it took.
fn escape(rest: &str, out: &mut String) -> Option<usize> {
    let coded = |digits: usize| {
        let code = u32::from_str_radix(rest.get(1..=digits)?, 16).ok()?;
        Some((char::from_u32(code)?, 1 + digits))
    };
    let (c, len) = match rest.chars().next()? {
        '\n' => return Some(1),
        'n' => ('\n', 1),
        't' => ('\t', 1),
        'r' => ('\r', 1),
        'a' => ('\x07', 1),
        'b' => ('\x08', 1),
        'f' => ('\x0c', 1),
        'v' => ('\x0b', 1),
        '0'..='7' => {
            let len = rest.bytes().take(3).take_while(|it| (b'0'..=b'7').contains(it)).count();
            (char::from_u32(u32::from_str_radix(&rest[..len], 8).ok()?)?, len)
        }
        c @ ('\\' | '\'' | '"') => (c, 1),
        'x' => coded(2)?,
        'u' => coded(4)?,
        'U' => coded(8)?,
        // As in Python, the backslash stays.
        _ => ('\\', 0),
    };
    out.push(c);
    Some(len)
}
