//! A judge's input, streamed as words.

use std::io::{self, BufRead};

use crate::game::{Error, ErrorKind, Result};
use crate::lang::Value;
use crate::lang::ops::{Meter, text};
use crate::lang::suggest::{counted, shortened};

const CHUNK_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Encoding {
    Utf8,
    Utf16 { big_endian: bool },
}

pub struct Input<'a> {
    source: &'a mut dyn BufRead,
    /// Not known until the first bytes have come.
    encoding: Option<Encoding>,
    /// Bytes that have come and cannot be decoded yet.
    raw: Vec<u8>,
    /// UTF-8, of which everything before `at` has been used.
    text: Vec<u8>,
    at: usize,
    is_drained: bool,
    line: u64,
    words: u64,
}

/// Control characters count, such as the Ctrl-Z that ends some old files.
fn is_space(byte: u8) -> bool {
    byte <= b' '
}

impl<'a> Input<'a> {
    pub fn new(source: &'a mut dyn BufRead) -> Self {
        let (raw, text) = (Vec::new(), Vec::new());
        Self { source, encoding: None, raw, text, at: 0, is_drained: false, line: 1, words: 0 }
    }

    pub fn integer(&mut self, meter: &mut Meter) -> Result<Value> {
        let start = self.next_word("number", meter)?;
        let word = &self.text[start..self.at];
        text::parse_integer(word, meter)?.ok_or_else(|| {
            let (word, line) = (shortened(&String::from_utf8_lossy(word)), self.line);
            let message =
                format!("line {line} of the input has `{word}` where an integer should be");
            Error::new(ErrorKind::Input, message)
        })
    }

    pub fn word(&mut self, meter: &mut Meter) -> Result<Value> {
        let start = self.next_word("word", meter)?;
        let word = &self.text[start..self.at];
        meter.admit(word.len(), 1)?;
        let word = str::from_utf8(word).map_or_else(|_| String::from_utf8_lossy(word), Into::into);
        Ok(Value::text(word.into_owned()))
    }

    /// Skips to the next word, if there is one.
    #[inline]
    pub fn is_at_end(&mut self, meter: &mut Meter) -> Result<bool> {
        loop {
            while let Some(&byte) = self.text.get(self.at) {
                if !is_space(byte) {
                    return Ok(false);
                }
                self.line += u64::from(byte == b'\n');
                self.at += 1;
            }
            if !self.refill(meter)? {
                return Ok(true);
            }
        }
    }

    /// Moves past the next word, and tells where in `text` it starts.
    #[inline]
    fn next_word(&mut self, wanted: &str, meter: &mut Meter) -> Result<usize> {
        let line = self.line;
        if self.is_at_end(meter)? {
            let message = match self.words {
                0 => format!("the input is empty, and the judge needs a {wanted}"),
                words => format!(
                    "the input ends on line {line}, after {}, and the judge needs another {wanted}",
                    counted(words, "item")
                ),
            };
            return Err(Error::new(ErrorKind::Input, message));
        }
        let mut len = 0;
        loop {
            let rest = &self.text[self.at + len..];
            let space = rest.iter().position(|&byte| is_space(byte));
            len += space.unwrap_or(rest.len());
            if space.is_some() || !self.refill(meter)? {
                break;
            }
        }
        self.words += 1;
        self.at += len;
        Ok(self.at - len)
    }

    /// Drops what has been used and reads on. False once nothing more can come.
    #[cold]
    fn refill(&mut self, meter: &mut Meter) -> Result<bool> {
        if self.is_drained {
            return Ok(false);
        }
        self.text.drain(..std::mem::take(&mut self.at));
        meter.budget.poll()?;
        meter.reserve(&mut self.text, 2 * CHUNK_BYTES)?;
        let chunk = match self.source.fill_buf() {
            Ok(chunk) => &chunk[..chunk.len().min(CHUNK_BYTES)],
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => return Ok(true),
            Err(cause) => {
                return Err(Error::new(ErrorKind::File, format!("cannot read the input: {cause}")));
            }
        };
        let len = chunk.len();
        self.raw.extend_from_slice(chunk);
        self.source.consume(len);
        self.is_drained = len == 0;
        self.decode();
        Ok(true)
    }

    fn decode(&mut self) {
        if self.encoding.is_none() {
            let (encoding, mark) = match self.raw[..] {
                [] | [0xef | 0xfe | 0xff] | [0xef, 0xbb] if !self.is_drained => return,
                [0xef, 0xbb, 0xbf, ..] => (Encoding::Utf8, 3),
                [0xff, 0xfe, ..] => (Encoding::Utf16 { big_endian: false }, 2),
                [0xfe, 0xff, ..] => (Encoding::Utf16 { big_endian: true }, 2),
                _ => (Encoding::Utf8, 0),
            };
            self.encoding = Some(encoding);
            self.raw.drain(..mark);
        }
        let start = self.text.len();
        let used = match self.encoding {
            Some(Encoding::Utf16 { big_endian }) => {
                let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
                let mut units: Vec<u16> =
                    self.raw.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
                units.pop_if(|last| (0xd800..0xdc00).contains(last) && !self.is_drained);
                self.text.extend_from_slice(String::from_utf16_lossy(&units).as_bytes());
                2 * units.len()
            }
            _ => {
                let waits = self.raw.last() == Some(&0xc2) && !self.is_drained;
                let used = self.raw.len() - usize::from(waits);
                self.text.extend_from_slice(&self.raw[..used]);
                used
            }
        };
        self.raw.drain(..used);
        // Samples copied from a web page have no-break spaces.
        let fresh = &mut self.text[start..];
        if !fresh.is_ascii() {
            for at in 1..fresh.len() {
                if fresh[at - 1..=at] == *"\u{a0}".as_bytes() {
                    fresh[at - 1..=at].fill(b' ');
                }
            }
        }
    }
}
