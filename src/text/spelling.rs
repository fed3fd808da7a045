//! Other spellings of spaces, symbols and numbers.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// The text in Unicode's composed form, where `ü` has one spelling.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect() }
}

/// Whether this is a number with a leading zero, such as `000` or `0002`. That is seldom meant as
/// one number.
pub(crate) fn padded_number(text: &str) -> bool {
    text.len() > 1 && text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Any space, or a character that cannot be seen, such as the Ctrl-Z that ends some old files.
#[inline]
pub(crate) fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{1a}')
}

/// What someone meant in ASCII, whose keyboard or word processor gave this character.
pub(crate) fn plain_form(c: char) -> Option<String> {
    /// From a full-width form down to its ASCII original.
    const FULL_WIDTH_SHIFT: u32 = 0xfee0;
    let plain = match c {
        '！'..='～' => return char::from_u32(u32::from(c) - FULL_WIDTH_SHIFT).map(String::from),
        '“' | '”' | '„' | '«' | '»' => "\"",
        '‘' | '’' | '`' | '´' => "'",
        '−' | '–' | '—' | '‐' | '‑' => "-",
        '×' | '·' | '⋅' | '∗' => "*",
        '÷' => "//",
        '≤' | '⩽' => "<=",
        '≥' | '⩾' => ">=",
        '≠' => "!=",
        '…' | '‥' => "..",
        '、' => ",",
        '。' => ".",
        '【' => "[",
        '】' => "]",
        '⊕' => "^",
        '∈' => "in",
        '²' => "** 2",
        '³' => "** 3",
        _ => return None,
    };
    Some(plain.into())
}

/// The text with each character in its [plain form](plain_form).
pub(crate) fn plain_text(text: &str) -> String {
    text.chars().map(|c| plain_form(c).unwrap_or_else(|| c.into())).collect()
}

/// Spreadsheets may write 3 as `3.0`, `3,00` or `3E+00`. But `3,000` may be 3000, and is refused.
pub(crate) fn whole_number(text: &str) -> Option<i128> {
    if let Ok(number) = text.parse() {
        return Some(number);
    }
    let text = plain_text(text);
    if text.contains(['e', 'E']) {
        let is_exact = |number: &f64| number.fract() == 0. && number.abs() < 1e15;
        return text.parse().ok().filter(is_exact).map(|number| number as i128);
    }
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((&text, ""));
    whole.parse().ok().filter(|_| matches!(fraction, "" | "0" | "00"))
}
