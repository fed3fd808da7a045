//! Text, counted in characters as Python counts it.

use std::sync::Arc;

use super::Value;

/// A character as wide as a [`Value`]'s other contents, which lets a value travel in two registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Char(i64);

impl Char {
    #[inline]
    pub fn code(self) -> i64 {
        self.0
    }

    #[inline]
    pub fn get(self) -> char {
        char::from_u32(self.0 as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Text {
    string: String,
    chars: usize,
}

impl Text {
    pub fn as_str(&self) -> &str {
        &self.string
    }

    pub fn chars(&self) -> usize {
        self.chars
    }

    /// The bytes, if each is a character.
    #[inline]
    pub fn as_ascii(&self) -> Option<&[u8]> {
        (self.chars == self.string.len()).then_some(self.string.as_bytes())
    }

    pub fn push(&mut self, more: &str) {
        self.string.push_str(more);
        self.chars += more.chars().count();
    }
}

impl Value {
    #[inline]
    pub(in crate::lang) fn char(only: char) -> Self {
        Self::Char(Char(u32::from(only).into()))
    }

    pub fn text(string: String) -> Self {
        let chars = string.chars().count();
        match string.chars().next() {
            Some(only) if chars == 1 => Self::char(only),
            _ => Self::Text(Arc::new(Text { string, chars })),
        }
    }

    /// The text, if it is one. A single character is spelled out in `buffer`.
    #[inline]
    pub(in crate::lang) fn as_str<'a>(&'a self, buffer: &'a mut [u8; 4]) -> Option<&'a str> {
        match self {
            Self::Char(only) => Some(only.get().encode_utf8(buffer)),
            Self::Text(text) => Some(text.as_str()),
            _ => None,
        }
    }
}
