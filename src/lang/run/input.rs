//! A judge's input, streamed as words or lines.

use std::io::{self, BufRead};

use encoding_rs::{Decoder, Encoding};

use super::contest::Output;
use crate::game::{Error, ErrorKind, Result};
use crate::lang::Value;
use crate::lang::ops::{Meter, text};
use crate::text::{UNDECODED, counted, is_blank, plain_text, shortened, undecoded};

const CHUNK_BYTES: usize = 1 << 16;

pub struct Input<'a> {
    source: &'a mut dyn BufRead,
    /// Flushed before each wait, so that a judge can serve an interactive problem.
    pub tied: Output<'a>,
    decoder: Decoder,
    /// UTF-8, of which everything before `at` has been used.
    text: Vec<u8>,
    at: usize,
    is_drained: bool,
    line: u64,
    words: u64,
    /// A word was read last, and not a line.
    is_after_word: bool,
}

/// Control characters count, such as the Ctrl-Z that ends some old files.
fn is_space(byte: u8) -> bool {
    byte <= b' '
}

impl<'a> Input<'a> {
    pub fn new(source: &'a mut dyn BufRead, encoding: &'static Encoding, tied: Output<'a>) -> Self {
        Self {
            source,
            tied,
            decoder: encoding.new_decoder(),
            text: Vec::new(),
            at: 0,
            is_drained: false,
            line: 1,
            words: 0,
            is_after_word: false,
        }
    }

    pub fn integer(&mut self, meter: &mut Meter) -> Result<Value> {
        let start = self.next_word("number", meter)?;
        let word = &self.text[start..self.at];
        if let Some(integer) = text::parse_integer(word, meter)? {
            return Ok(integer);
        }
        let word = decoded(word, self.line)?;
        text::parse_integer(plain_text(word).as_bytes(), meter)?.ok_or_else(|| {
            let (word, line) = (shortened(word), self.line);
            let message =
                format!("line {line} of the input has `{word}` where an integer should be");
            Error::new(ErrorKind::Input, message)
        })
    }

    pub fn word(&mut self, meter: &mut Meter) -> Result<Value> {
        let start = self.next_word("word", meter)?;
        text::encode(decoded(&self.text[start..self.at], self.line)?, meter)
    }

    /// The rest of the line; or the next line, if a word has just ended this one.
    pub fn line(&mut self, meter: &mut Meter) -> Result<Value> {
        let mut len = 0;
        let is_ended = loop {
            let rest = &self.text[self.at + len..];
            let end = rest.iter().position(|&byte| byte == b'\n');
            len += end.unwrap_or(rest.len());
            if end.is_some() || !self.refill(meter)? {
                break end.is_some();
            }
        };
        if len == 0 && !is_ended {
            let message =
                format!("the input ends on line {}, and the judge needs another line", self.line);
            return Err(
                Error::new(ErrorKind::Input, message).help("`eof()` tells whether it has ended")
            );
        }
        let (line, number) = (self.at..self.at + len, self.line);
        self.at += len + usize::from(is_ended);
        self.line += u64::from(is_ended);
        let line = &self.text[line];
        if std::mem::take(&mut self.is_after_word) && line.iter().all(|&byte| is_space(byte)) {
            return self.line(meter);
        }
        text::encode(decoded(line, number)?.trim_end_matches('\r'), meter)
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
        self.is_after_word = true;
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
        self.tied.flush()?;
        meter.budget.poll()?;
        meter.reserve(&mut self.text, 4 * CHUNK_BYTES)?;
        let chunk = match self.source.fill_buf() {
            Ok(chunk) => &chunk[..chunk.len().min(CHUNK_BYTES)],
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => return Ok(true),
            Err(cause) => {
                return Err(Error::new(ErrorKind::File, format!("cannot read the input: {cause}")));
            }
        };
        let len = chunk.len();
        self.is_drained = len == 0;
        let room = self.decoder.max_utf8_buffer_length(len).unwrap_or_default();
        let mut fresh = String::with_capacity(room);
        _ = self.decoder.decode_to_string(chunk, &mut fresh, self.is_drained);
        self.source.consume(len);
        // The zero bytes of UTF-16 would pass for spaces, and cut each number into its digits.
        if fresh.contains('\0') {
            fresh = fresh.replace('\0', &UNDECODED.to_string());
        }
        // Samples copied from a web page have spaces of other kinds.
        if !fresh.is_ascii() {
            fresh = fresh.replace(|c: char| !c.is_ascii() && is_blank(c), " ");
        }
        self.text.extend_from_slice(fresh.as_bytes());
        Ok(true)
    }
}

fn decoded(bytes: &[u8], line: u64) -> Result<&str> {
    match str::from_utf8(bytes) {
        Ok(text) if !text.contains(UNDECODED) => Ok(text),
        _ => Err(undecoded("<input>", line)),
    }
}
