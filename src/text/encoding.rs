//! Encodings by name, and the error for bytes that did not decode.

use std::fmt::Display;

use encoding_rs::Encoding;

use crate::game::{Error, ErrorKind, Result};

/// What a decoder leaves in place of such bytes. Two names that differed only there would be one.
pub(crate) const UNDECODED: char = char::REPLACEMENT_CHARACTER;

pub(crate) fn encoding_named(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Error::new(ErrorKind::Input, format!("`{label}` is not an encoding"))
            .help("give --encoding a label such as gbk, shift_jis, windows-1252 or utf-16le")
    })
}

pub(crate) fn undecoded(file: impl Display, line: impl Display) -> Error {
    Error::new(ErrorKind::File, format!("{file}:{line}: this line has bytes that do not decode"))
        .help("save it as UTF-8, or name its encoding, as in --encoding gbk or windows-1252")
}

/// Fails at the first line that has such bytes and `matters`.
pub(crate) fn refuse_undecoded(
    file: impl Display,
    text: &str,
    matters: impl Fn(&str) -> bool,
) -> Result<()> {
    if !text.contains(UNDECODED) {
        return Ok(());
    }
    let mut lines = text.lines().flat_map(|line| line.split('\r'));
    match lines.position(|line| line.contains(UNDECODED) && matters(line)) {
        Some(index) => Err(undecoded(file, index + 1)),
        None => Ok(()),
    }
}
