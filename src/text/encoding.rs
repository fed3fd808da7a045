//! Bytes to text: UTF-8 or UTF-16, with or without a mark.
//!
//! Bytes that are not UTF-8 are read as Windows-1252, so that names which differ stay different.

/// Bytes 0x80 to 0x9f, where Windows-1252 differs from Unicode.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16(fn([u8; 2]) -> u16),
}

/// With the length of its mark. `None` if the bytes are too few to tell.
fn encoding_of(start: &[u8]) -> Option<(Encoding, usize)> {
    Some(match start {
        [] | [_] | [0xef, 0xbb] => return None,
        [0xef, 0xbb, 0xbf, ..] => (Encoding::Utf8, 3),
        [0xff, 0xfe, ..] => (Encoding::Utf16(u16::from_le_bytes), 2),
        [0xfe, 0xff, ..] => (Encoding::Utf16(u16::from_be_bytes), 2),
        [1..=0xff, 0, ..] => (Encoding::Utf16(u16::from_le_bytes), 0),
        [0, 1..=0xff, ..] => (Encoding::Utf16(u16::from_be_bytes), 0),
        _ => (Encoding::Utf8, 0),
    })
}

/// Decodes a stream that comes in pieces.
#[derive(Default)]
pub(crate) struct Decoder {
    encoding: Option<Encoding>,
    /// Bytes that have come and cannot be decoded yet.
    pending: Vec<u8>,
    has_stray_bytes: bool,
}

impl Decoder {
    /// The text that these bytes complete.
    pub fn push(&mut self, bytes: &[u8], are_last: bool) -> String {
        self.pending.extend_from_slice(bytes);
        let known = self.encoding.map(|encoding| (encoding, 0));
        let found = known.or_else(|| encoding_of(&self.pending));
        let Some((encoding, mark)) = found.or(are_last.then_some((Encoding::Utf8, 0))) else {
            return String::new();
        };
        self.encoding = Some(encoding);
        let (bytes, mut text, mut used) = (&self.pending[mark..], String::new(), mark);
        if let Encoding::Utf16(unit) = encoding {
            let mut units: Vec<_> = bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
            units.pop_if(|last| (0xd800..0xdc00).contains(last) && !are_last);
            (text, used) = (String::from_utf16_lossy(&units), mark + 2 * units.len());
        } else {
            for chunk in bytes.utf8_chunks() {
                text.push_str(chunk.valid());
                used += chunk.valid().len();
                // The end of a piece may cut a character in two.
                if are_last || used + chunk.invalid().len() < self.pending.len() {
                    text.extend(chunk.invalid().iter().map(|&byte| {
                        WINDOWS_1252.chars().nth(usize::from(byte & 0x7f)).unwrap_or(byte.into())
                    }));
                    used += chunk.invalid().len();
                    self.has_stray_bytes |= !chunk.invalid().is_empty();
                }
            }
        }
        self.pending.drain(..used);
        text
    }
}

/// A whole file's text, and whether some of it had to be taken for Windows-1252.
pub(crate) fn decode(mut bytes: Vec<u8>) -> (String, bool) {
    if let Some((Encoding::Utf8, 0)) = encoding_of(&bytes) {
        match String::from_utf8(bytes) {
            Ok(text) => return (text, false),
            Err(error) => bytes = error.into_bytes(),
        }
    }
    let mut decoder = Decoder { pending: bytes, ..Decoder::default() };
    (decoder.push(&[], true), decoder.has_stray_bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_of_any_size_give_the_same_text() {
        let text = "1 é\u{3000}石😀\n";
        let units = || text.encode_utf16();
        let marked = || [0xfeff].into_iter().chain(units());
        let cases: [(Vec<u8>, &str); 7] = [
            (text.into(), text),
            (format!("\u{feff}{text}").into(), text),
            (units().flat_map(u16::to_le_bytes).collect(), text),
            (units().flat_map(u16::to_be_bytes).collect(), text),
            (marked().flat_map(u16::to_le_bytes).collect(), text),
            (marked().flat_map(u16::to_be_bytes).collect(), text),
            (b"\x93caf\xe9 \xe9".into(), "“café é"),
        ];
        for (bytes, wanted) in cases {
            assert_eq!(decode(bytes.clone()), (wanted.into(), wanted != text));
            for size in 1..6 {
                let mut decoder = Decoder::default();
                let got: String = bytes.chunks(size).map(|it| decoder.push(it, false)).collect();
                assert_eq!(got + &decoder.push(&[], true), wanted);
            }
        }
    }
}
