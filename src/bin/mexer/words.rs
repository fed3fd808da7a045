//! The pieces of text that commands share.

use indicatif::HumanCount;
use mexer::questions::{Exact, Valuation};

pub(super) fn joined(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// `1 move`, `1,024 moves`.
pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}

pub(super) fn borrowed(texts: &[String]) -> Vec<&str> {
    texts.iter().map(String::as_str).collect()
}

/// What a `NAME=VALUE` argument sets; of a function, just its name.
pub(super) fn setting_name(setting: &str) -> &str {
    setting.split(['=', '(']).next().unwrap_or_default().trim()
}

/// A source, and what is assumed besides any theory that it names. Worded to follow "from".
pub(super) fn grounds(source: &mexer::Source, assumed: &mexer::Assumed) -> String {
    match (source, &assumed[..]) {
        (mexer::Source::Theory { name, .. }, [only]) if **name == *only => source.to_string(),
        (_, []) => source.to_string(),
        _ => format!("{source}, assuming {assumed}"),
    }
}

/// A Grundy value, or if it is infinite, that word and its exits.
pub(super) fn grundy_text(valuation: &Valuation, exact: &Exact) -> Option<String> {
    let infinite = exact.exits.as_ref().map(|exits| format!("infinite({})", joined(exits, ",")));
    infinite.or(valuation.grundy.map(|grundy| grundy.to_string()))
}
