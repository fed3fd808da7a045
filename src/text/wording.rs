//! Wording that messages share.

use crate::game::Error;

/// The candidate that `name` is most likely a misspelling of.
pub(crate) fn closest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    /// Edit distance is quadratic, and nobody mistypes a longer name.
    const LONGEST: usize = 100;
    if name.len() > LONGEST {
        return None;
    }
    let lower = name.to_lowercase();
    let length = name.chars().count();
    let allowed = if length == 1 { 0 } else { length.max(3) / 3 };
    candidates
        .into_iter()
        .filter(|&candidate| candidate != name && candidate.len() <= LONGEST)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// Adds "did you mean", or else lists the first few candidates as the known `things`.
pub(crate) fn offer(error: Error, name: &str, things: &str, candidates: &[&str]) -> Error {
    const LISTED: usize = 12;
    match closest(name, candidates.iter().copied()) {
        Some(meant) => error.help(format!("did you mean `{meant}`?")),
        None if candidates.is_empty() => error,
        None => {
            let more = if candidates.len() > LISTED { ", …" } else { "" };
            let listed = candidates[..candidates.len().min(LISTED)].join(", ");
            error.help(format!("the {things} are: {listed}{more}"))
        }
    }
}

/// `1 move`, `1,024 moves`.
pub(crate) fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{} {noun}{}", groups.join(","), if digits == "1" { "" } else { "s" })
}

/// Cuts a quotation that would swamp its message.
pub(crate) fn shortened(text: &str) -> String {
    cut_to(text, 61)
}

/// At most `room` characters, the last an ellipsis if some are left out.
pub(crate) fn cut_to(text: &str, room: usize) -> String {
    match text.chars().nth(room) {
        Some(_) => text.chars().take(room.saturating_sub(1)).chain(['…']).collect(),
        None => text.into(),
    }
}
