//! Octal and hexadecimal codes, such as `0.77`, `0.3F` and `0.[3]`, as rules.

use super::load_source;
use crate::game::{Error, ErrorKind, Result, SourceFile};
use crate::lang::{Extras, Program};

const MOST_DIGITS: usize = 256;

pub(super) struct Code {
    /// The digit before the point, and then each after it.
    once: Vec<u32>,
    /// Those that follow for ever.
    repeated: Vec<u32>,
}

/// `left` comes first in a move, so that a winning one is found early even in a vast heap.
pub(super) fn load(prefix: &str, code: &str, extras: &Extras) -> Result<Program> {
    let Code { once, repeated } = digits(code)?;
    if prefix == "octal"
        && !code.contains(char::is_alphabetic)
        && let Some(digit) = code.matches(['8', '9']).next()
    {
        let message =
            format!("`{code}` is not an octal code: `{digit}` is not a digit from 0 to 7");
        return Err(Error::new(ErrorKind::Input, message)
            .help(format!("if it is hexadecimal, write hex:{code}")));
    }
    let allows = |bit: u32| once.iter().chain(&repeated).any(|digit| digit & bit != 0);
    let most_left = if allows(4) { "heap // 2" } else { "0" };
    let mut table = format!("const DIGITS = {once:?}");
    let (counts, digit) = if repeated.iter().all(|&digit| digit == 0) {
        let counts: Vec<_> = (0..once.len()).filter(|&count| once[count] != 0).collect();
        (format!("{counts:?}"), "DIGITS[count]".into())
    } else {
        let (first, period) = (once.len(), repeated.len());
        table += &format!("\nconst REPEATED = {repeated:?}");
        let digit = format!(
            "(DIGITS[count] if count < {first} else REPEATED[(count - {first}) % {period}])"
        );
        ("0..heap".into(), digit)
    };
    let mut text = format!(
        r#""""The game {code}. take(left, count) leaves `left` counters, and takes the next `count`.

Digit `count` adds 1 if that may leave no heap, 2 if it may leave one, and 4 if it may leave two.
"""
{table}
state heap = 20
require heap >= 0, "a heap cannot be negative"

move take(left in 0..{most_left}, count in {counts}) if 2 * left + count <= heap:
    right = heap - count - left
    if not ({digit} >> ((left > 0) + (right > 0))) & 1: skip
    if left > 0: part heap = left
    if right > 0: part heap = right
"#
    );
    if allows(8) {
        text += &format!(
            "
# Digit `count` adds 8 if taking so many may leave three heaps.
move split(count in {counts}, left in 1..(heap - count) // 3, middle in left..(heap - count - left) // 2) if {digit} & 8:
    part heap = left
    part heap = middle
    part heap = heap - count - left - middle
"
        );
    }
    load_source(SourceFile { name: format!("{prefix}:{code}"), text }, extras)
}

pub(super) fn digits(code: &str) -> Result<Code> {
    let refusal = |why: String| {
        Error::new(ErrorKind::Input, format!("`{code}` is not an octal code: {why}"))
            .help("write it as in octal:0.77, octal:4.3, octal:0.3F or octal:0.[3]")
    };
    let (whole, fraction) =
        code.split_once(['.', '·']).ok_or_else(|| refusal("it has no point".into()))?;
    let first = match whole {
        "" | "0" => 0,
        "4" => 4,
        "8" => 8,
        "C" | "c" => 12,
        _ => {
            return Err(refusal(format!(
                "only 0, 4, 8 or C can come before the point, not `{whole}`"
            )));
        }
    };
    if fraction.chars().count() > MOST_DIGITS {
        return Err(refusal(format!("it has more than {MOST_DIGITS} digits")));
    }
    let parts = fraction.strip_suffix(']').and_then(|rest| rest.split_once('['));
    let (once, repeated) = parts.filter(|it| !it.1.is_empty()).unwrap_or((fraction, ""));
    let digit = |c: char| {
        c.to_digit(16).ok_or_else(|| refusal(format!("`{c}` is not a digit from 0 to F")))
    };
    Ok(Code {
        once: [Ok(first)].into_iter().chain(once.chars().map(digit)).collect::<Result<_>>()?,
        repeated: repeated.chars().map(digit).collect::<Result<_>>()?,
    })
}
