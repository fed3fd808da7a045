//! Searches in text, on its code points. The interpreter and native code share them.

use crate::lang::ir::TextMethod::{self, *};

/// What a method that looks for a part gives, in a stretch of a text that begins at `start`.
pub(crate) fn search(method: TextMethod, text: &[i64], part: &[i64], start: usize) -> i64 {
    let place = |found: Option<usize>| found.map_or(-1, |at| (start + at) as i64);
    match method {
        Find | Index => place(matches(text, part).next()),
        RFind | RIndex => place(last_match(text, part)),
        Count => matches(text, part).count() as i64,
        StartsWith => text.starts_with(part).into(),
        EndsWith => text.ends_with(part).into(),
        _ => matches(text, part).next().is_some().into(),
    }
}

/// Where a part starts, for each of its occurrences that do not overlap.
#[inline(always)]
fn matches<'a>(text: &'a [i64], part: &'a [i64]) -> impl Iterator<Item = usize> + 'a {
    // For each prefix of a long part, its longest proper border (Knuth, Morris and Pratt).
    let is_long = part.len() > SHORT && text.len() > SHORT * SHORT;
    let mut borders = if is_long { vec![0; part.len() + 1] } else { Vec::new() };
    let step = |borders: &[usize], mut matched: usize, code: i64| {
        while matched > 0 && part[matched] != code {
            matched = borders[matched];
        }
        matched + usize::from(part[matched] == code)
    };
    for len in 2..borders.len() {
        borders[len] = step(&borders, borders[len - 1], part[len - 1]);
    }
    let mut from = 0;
    std::iter::from_fn(move || {
        let (rest, mut matched) = (text.get(from..)?, 0);
        let found = match part {
            [] => 0,
            [first, others @ ..] if !is_long => rest
                .windows(part.len())
                .position(|it| it[0] == *first && it[1..].iter().eq(others))?,
            _ => {
                let is_whole = |&code: &i64| {
                    matched = step(&borders, matched, code);
                    matched == part.len()
                };
                rest.iter().position(is_whole)? + 1 - part.len()
            }
        };
        let start = from + found;
        from = start + part.len().max(1);
        Some(start)
    })
}

/// A part up to this long is compared at each place.
const SHORT: usize = 8;

fn last_match(text: &[i64], part: &[i64]) -> Option<usize> {
    let last = text.len().checked_sub(part.len())?;
    if part.len() <= SHORT {
        return (0..=last).rev().find(|&start| text[start..].starts_with(part));
    }
    let [text, part] = [text, part].map(|codes| Vec::from_iter(codes.iter().rev().copied()));
    matches(&text, &part).next().map(|from_end| last - from_end)
}

/// The length of a text in which the first `most` occurrences of `old` are replaced.
pub(crate) fn replaced_len(text: &[i64], [old, new]: [&[i64]; 2], most: usize) -> usize {
    let count = if old.len() == new.len() { 0 } else { matches(text, old).take(most).count() };
    (text.len() - count * old.len()).saturating_add(count.saturating_mul(new.len()))
}

/// Writes that text, for which `out` is just long enough.
pub(crate) fn replace(text: &[i64], [old, new]: [&[i64]; 2], most: usize, mut out: &mut [i64]) {
    if let (&[old], &[new], true) = (old, new, most >= text.len()) {
        return swap_letter(text, old, new, out);
    }
    let mut done = 0;
    for start in matches(text, old).take(most) {
        for run in [&text[done..start], new] {
            out.split_off_mut(..run.len()).unwrap_or_default().copy_from_slice(run);
        }
        done = start + old.len();
    }
    out.copy_from_slice(&text[done..]);
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn swap_letter(text: &[i64], old: i64, new: i64, out: &mut [i64]) {
    out.iter_mut().zip(text).for_each(|(to, &code)| *to = if code == old { new } else { code });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn searches_agree_with_those_of_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let mut word = |most| -> String {
                (0..random.usize(..most))
                    .map(|_| if random.u8(..5) == 0 { 'b' } else { 'a' })
                    .collect()
            };
            let words = [word(120), word(13), word(3)];
            let [text, old, new] =
                words.each_ref().map(|it| Vec::from_iter(it.bytes().map(i64::from)));
            assert!(matches(&text, &old).eq(words[0].match_indices(&words[1]).map(|it| it.0)));
            assert_eq!(last_match(&text, &old), words[0].rfind(&words[1]));
            let most = [0, 1, 2, usize::MAX][random.usize(..4)];
            let mut out = vec![0; replaced_len(&text, [&old, &new], most)];
            replace(&text, [&old, &new], most, &mut out);
            let wanted = words[0].replacen(&words[1], &words[2], most.min(999));
            assert!(out.into_iter().eq(wanted.bytes().map(i64::from)), "{words:?}");
        }
    }
}
