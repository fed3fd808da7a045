//! Text, counted in characters as Python counts it.

use std::sync::Arc;

use super::Value;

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
    pub(in crate::lang) fn text(string: String) -> Self {
        let chars = string.chars().count();
        match string.chars().next() {
            Some(only) if chars == 1 => Self::Char(only),
            _ => Self::Text(Arc::new(Text { string, chars })),
        }
    }

    /// The text, if it is one. A single character is spelled out in `buffer`.
    #[inline]
    pub(in crate::lang) fn as_str<'a>(&'a self, buffer: &'a mut [u8; 4]) -> Option<&'a str> {
        match self {
            Self::Char(only) => Some(only.encode_utf8(buffer)),
            Self::Text(text) => Some(text.as_str()),
            _ => None,
        }
    }
}
