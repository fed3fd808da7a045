//! Octal codes, such as `0.77`, as rules.

use super::load_source;
use crate::game::{Error, ErrorKind, Result, SourceFile};
use crate::lang::{Extras, Program};

const MOST_DIGITS: usize = 256;

/// `left` comes first in a move, so that a winning one is found early even in a vast heap.
pub(super) fn load(code: &str, extras: &Extras) -> Result<Program> {
    let digits = digits(code)?;
    let counts: Vec<_> = (0..digits.len()).filter(|&count| digits[count] != 0).collect();
    let most_left = if digits.iter().any(|digit| digit & 4 != 0) { "heap // 2" } else { "0" };
    let text = format!(
        r#""""The octal game {code}. take(left, count) leaves `left` counters, and takes the next `count`.

Digit `count` adds 1 if that may leave no heap, 2 if it may leave one, and 4 if it may leave two.
"""
const DIGITS = {digits:?}
state heap = 20
require heap >= 0, "a heap cannot be negative"

move take(left in 0..{most_left}, count in {counts:?}) if 2 * left + count <= heap:
    right = heap - count - left
    if not (DIGITS[count] >> ((left > 0) + (right > 0))) & 1: skip
    if left > 0: part heap = left
    if right > 0: part heap = right
"#
    );
    load_source(SourceFile { name: format!("octal:{code}"), text }, extras)
}

/// The digit before the point, and then each after it.
pub(super) fn digits(code: &str) -> Result<Vec<u32>> {
    let refusal = |why: String| {
        Error::new(ErrorKind::Input, format!("`{code}` is not an octal code: {why}"))
            .help("write it as in octal:0.77 or octal:4.3")
    };
    let (whole, fraction) =
        code.split_once(['.', '·']).ok_or_else(|| refusal("it has no point".into()))?;
    let first = match whole {
        "" | "0" => 0,
        "4" => 4,
        _ => return Err(refusal(format!("only 0 or 4 can come before the point, not `{whole}`"))),
    };
    if fraction.chars().count() > MOST_DIGITS {
        return Err(refusal(format!("it has more than {MOST_DIGITS} digits")));
    }
    let digit =
        |c: char| c.to_digit(8).ok_or_else(|| refusal(format!("`{c}` is not a digit from 0 to 7")));
    [Ok(first)].into_iter().chain(fraction.chars().map(digit)).collect()
}
