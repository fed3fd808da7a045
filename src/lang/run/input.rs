//! A judge's input, streamed as words or lines.

use std::io::{self, BufRead};

use encoding_rs::Decoder;

use super::contest::Output;
use crate::game::{Error, ErrorKind, Result};
use crate::lang::Value;
use crate::lang::ops::{Meter, text};
use crate::text::{counted, encoding_of, is_blank, plain_text, shortened};

const CHUNK_BYTES: usize = 1 << 16;

pub struct Input<'a> {
    source: &'a mut dyn BufRead,
    /// Flushed before each wait, so that a judge can serve an interactive problem.
    pub tied: Output<'a>,
    /// Chosen by the first bytes that are not ASCII.
    decoder: Option<Decoder>,
    /// Bytes that have come, and are too few to choose by.
    pending: Vec<u8>,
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
    pub fn new(source: &'a mut dyn BufRead, tied: Output<'a>) -> Self {
        let (decoder, pending, text, is_drained, is_after_word) = Default::default();
        Self {
            source,
            tied,
            decoder,
            pending,
            text,
            at: 0,
            is_drained,
            line: 1,
            words: 0,
            is_after_word,
        }
    }

    pub fn integer(&mut self, meter: &mut Meter) -> Result<Value> {
        let start = self.next_word("number", meter)?;
        let word = &self.text[start..self.at];
        if let Some(integer) = text::parse_integer(word, meter)? {
            return Ok(integer);
        }
        let word = String::from_utf8_lossy(word);
        text::parse_integer(plain_text(&word).as_bytes(), meter)?.ok_or_else(|| {
            let (word, line) = (shortened(&word), self.line);
            let message =
                format!("line {line} of the input has `{word}` where an integer should be");
            Error::new(ErrorKind::Input, message)
        })
    }

    pub fn word(&mut self, meter: &mut Meter) -> Result<Value> {
        let start = self.next_word("word", meter)?;
        text::encode(&String::from_utf8_lossy(&self.text[start..self.at]), meter)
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
        let line = self.at..self.at + len;
        self.at += len + usize::from(is_ended);
        self.line += u64::from(is_ended);
        let line = &self.text[line];
        if std::mem::take(&mut self.is_after_word) && line.iter().all(|&byte| is_space(byte)) {
            return self.line(meter);
        }
        text::encode(String::from_utf8_lossy(line).trim_end_matches('\r'), meter)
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
        self.pending.extend_from_slice(chunk);
        self.source.consume(len);
        self.decode_pending();
        Ok(true)
    }

    fn decode_pending(&mut self) {
        let (bytes, is_last) = (&mut self.pending, self.is_drained);
        let is_plain = self.decoder.is_none() && bytes.is_ascii() && !bytes.contains(&0);
        let enough = if is_plain { 2 } else { 4 };
        let is_start = self.words == 0 && self.line == 1 && self.text.is_empty();
        if self.decoder.is_none() && bytes.len() < enough && !is_last && (is_start || !is_plain) {
            return;
        } else if is_plain {
            return self.text.append(bytes);
        }
        let decoder = self.decoder.get_or_insert_with(|| encoding_of(bytes, is_last).new_decoder());
        let room = decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default();
        let mut fresh = String::with_capacity(room);
        _ = decoder.decode_to_string(bytes, &mut fresh, is_last);
        bytes.clear();
        // Samples copied from a web page have spaces of other kinds.
        self.text.extend(fresh.replace(|c: char| !c.is_ascii() && is_blank(c), " ").bytes());
    }
}
