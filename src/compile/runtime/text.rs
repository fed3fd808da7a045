//! The helpers for text.

use super::{Context, Handle};
use crate::lang::ir::TextMethod::{self, *};
use crate::lang::ops::codes;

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
