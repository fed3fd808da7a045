//! Values as Python prints them.

use std::fmt::{self, Write};

use super::{Items, Value};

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
        let buffer = &mut [0; 4];
        let Some(text) = self.as_str(buffer) else { return write!(out, "{self}") };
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
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int(n) => n.fmt(f),
            Self::Big(n) => n.fmt(f),
            Self::Char(only) => only.get().fmt(f),
            Self::Text(text) => text.as_str().fmt(f),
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
                _ => {
                    f.write_char('[')?;
                    for (index, item) in list.iter().enumerate() {
                        f.write_str(if index == 0 { "" } else { ", " })?;
                        item.write_quoted(f)?;
                    }
                    f.write_char(']')
                }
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
