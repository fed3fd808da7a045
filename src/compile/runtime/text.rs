//! The helpers for text.

use super::helpers::{CallSite, Purpose};
use super::{Context, Handle};
use crate::lang::ir::Builtin;
use crate::lang::ir::TextMethod::{self, *};
use crate::lang::ops::codes;
use crate::lang::{Sort, Value};

/// The methods that [`search`] takes, by their places here.
pub(crate) const SEARCHES: [TextMethod; 8] =
    [Contains, Count, Find, RFind, Index, RIndex, StartsWith, EndsWith];

/// Gives -1 where `index` would fail.
pub(crate) extern "C" fn search(
    context: &mut Context,
    method: usize,
    text: Handle,
    part: Handle,
) -> i64 {
    context.registers.fuel -= (text.items().len() / 4 + part.items().len()) as i64;
    codes::search(SEARCHES[method], text.items(), part.items(), 0)
}

/// A negative `most` is no limit.
pub(crate) extern "C" fn replace(
    context: &mut Context,
    text: Handle,
    old: Handle,
    new: Handle,
    most: i64,
) -> Option<Handle> {
    let (change, most) = ([old.items(), new.items()], most.try_into().unwrap_or(usize::MAX));
    let mut out = context.list(codes::replaced_len(text.items(), change, most))?;
    codes::replace(text.items(), change, most, out.items());
    Some(out.finish())
}

pub(crate) extern "C" fn join(
    context: &mut Context,
    separator: Handle,
    parts: Handle,
) -> Option<Handle> {
    // SAFETY: the items of a list of texts are lists.
    let parts = || parts.items().iter().map(|&word| unsafe { Handle::from_word(word) });
    let separators = parts().len().saturating_sub(1).checked_mul(separator.items().len())?;
    let len = parts().try_fold(separators, |len, part| len.checked_add(part.items().len()))?;
    let mut out = context.list(len)?;
    let mut places = out.items().iter_mut();
    for (index, part) in parts().enumerate() {
        let separator = if index == 0 { &[] } else { separator.items() };
        separator.iter().chain(part.items()).zip(&mut places).for_each(|(&code, to)| *to = code);
    }
    Some(out.finish())
}

/// The commonest uses of some built-ins, with no copy for the interpreter's. `None` leaves it to those.
pub(super) fn shortcut(context: &mut Context, site: &CallSite, args: &[i64]) -> Option<i64> {
    // SAFETY: it is called only for a word whose depth, or whose built-in, makes it a list.
    let text = |word: i64| unsafe { Handle::from_word(word) };
    match (&site.purpose, args) {
        (Purpose::Str(Value::Shown(model)), &[n]) if n >= 0 && model.sort == Sort::Int => {
            let mut out = context.list(n.checked_ilog10().unwrap_or(0) as usize + 1)?;
            out.items().iter_mut().rfold(n, |rest, code| {
                *code = i64::from(b'0') + rest % 10;
                rest / 10
            });
            Some(out.word())
        }
        (Purpose::Builtin(Builtin::ParseInt), &[digits, 10]) => {
            let add = |n: i64, code: &i64| {
                let digit = Some(code - i64::from(b'0')).filter(|it| (0..10).contains(it))?;
                n.checked_mul(10)?.checked_add(digit)
            };
            let digits = text(digits);
            digits.items().iter().try_fold(0, add).filter(|_| !digits.items().is_empty())
        }
        (Purpose::Builtin(Builtin::Text(Split)), &[whole, ref separator @ ..]) => {
            let only = match separator {
                [] => None,
                &[separator] => Some(<[i64; 1]>::try_from(text(separator).items()).ok()?[0]),
                _ => return None,
            };
            let is_cut = |code: &i64| match only {
                Some(only) => *code == only,
                None => char::from_u32(*code as u32).is_some_and(char::is_whitespace),
            };
            let whole = text(whole);
            let pieces = whole.items().split(is_cut).filter(|it| only.is_some() || !it.is_empty());
            let mut out = context.list(pieces.clone().count())?;
            for (word, piece) in out.items().iter_mut().zip(pieces) {
                *word = context.joined(&[piece])?.word();
            }
            Some(out.word())
        }
        _ => None,
    }
}
