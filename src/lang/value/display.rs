//! Values as Python prints them.

use std::borrow::Borrow;
use std::fmt::{self, Write};

use super::{Items, Seen, Value};

/// A longer range is written as one, not item by item.
const LONGEST_SPELLED_RANGE: i128 = 1 << 20;

impl Value {
    /// Shortened for a message.
    pub fn brief(&self) -> String {
        self.cut(80)
    }

    /// As a rule file would write it.
    pub fn source(&self) -> String {
        self.cut(usize::MAX)
    }

    /// At most `room` characters, then an ellipsis. Takes time only for what it shows.
    pub fn cut(&self, room: usize) -> String {
        let mut capped = Capped { text: String::new(), room };
        if self.write_quoted(&mut capped).is_err() {
            capped.text.push('…');
        }
        capped.text
    }

    fn write_quoted(&self, out: &mut impl Write) -> fmt::Result {
        match self {
            Self::Shown(shown) => shown.seen().write_quoted(out),
            _ => write!(out, "{self}"),
        }
    }
}

impl Seen {
    fn write_quoted(&self, out: &mut impl Write) -> fmt::Result {
        match self {
            Self::Text(text) => write_text(text, out),
            Self::None => out.write_str("None"),
            Self::Just(value) => value.write_quoted(out),
            Self::List(items) => write_items(['[', ']'], items, out),
            Self::Tuple(items) => write_items(['(', ')'], items, out),
            Self::Set(items) if items.is_empty() => out.write_str("set()"),
            Self::Set(items) => write_items(['{', '}'], items, out),
            Self::Dict(pairs) => {
                out.write_char('{')?;
                for (index, (key, value)) in pairs.iter().enumerate() {
                    out.write_str(if index == 0 { "" } else { ", " })?;
                    key.write_quoted(out)?;
                    out.write_str(": ")?;
                    value.write_quoted(out)?;
                }
                out.write_char('}')
            }
        }
    }
}

fn write_items(
    [open, close]: [char; 2],
    items: impl IntoIterator<Item: Borrow<Value>>,
    out: &mut impl Write,
) -> fmt::Result {
    out.write_char(open)?;
    for (index, item) in items.into_iter().enumerate() {
        out.write_str(if index == 0 { "" } else { ", " })?;
        item.borrow().write_quoted(out)?;
    }
    out.write_char(close)
}

fn write_text(text: &str, out: &mut impl Write) -> fmt::Result {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    out.write_char(quote)?;
    for c in text.chars() {
        match c {
            '\n' | '\t' | '\r' | '\\' => write!(out, "{}", c.escape_default())?,
            _ if c == quote => write!(out, "\\{c}")?,
            _ => out.write_char(c)?,
        }
    }
    out.write_char(quote)
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int(n) => n.fmt(f),
            Self::Big(n) => n.fmt(f),
            Self::Shown(shown) => match shown.seen() {
                Seen::Text(text) => text.fmt(f),
                Seen::Just(value) => value.fmt(f),
                other => other.write_quoted(f),
            },
            Self::Nothing => f.write_str("nothing"),
            Self::Answer(_) => f.write_str("solve(…)"),
            Self::List(list) => match list.items() {
                Items::Range(range) if range.len > LONGEST_SPELLED_RANGE => match range.step {
                    1 => write!(f, "{}..{}", range.start, range.last()),
                    step => {
                        write!(
                            f,
                            "range({}, {}, {step})",
                            range.start,
                            range.last() + step.signum()
                        )
                    }
                },
                _ => write_items(['[', ']'], list.iter(), f),
            },
        }
    }
}

/// A writer that fails once it is full.
struct Capped {
    text: String,
    room: usize,
}

impl Write for Capped {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        for c in more.chars() {
            self.room = self.room.checked_sub(1).ok_or(fmt::Error)?;
            self.text.push(c);
        }
        Ok(())
    }
}
