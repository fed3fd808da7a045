//! Messages as the page needs them, which has boxes and buttons where the command has flags.

use mexer::Error;
use serde_json::{Value, json};

/// What messages call the rules in the page's editor.
pub(super) const RULES: &str = "rules";

const REWORDED: [(&str, &str); 7] = [
    ("state one with --claim 'win = …'", "type a claim, such as `win = …`"),
    ("`mexer tabulate` sweeps over many", "put many values in the Sweep box"),
    ("`tabulate` lists the values, and `check --claim` tests a form", "Check tests a claim"),
    (", or pass --assume", ""),
    ("and leave out --proved", "and do not set assumptions aside"),
    ("; --json lists them", ""),
    ("--claim:1:1", "the claim"),
];
/// The Start box takes the first two, and the server the others.
const OWN_FLAGS: [&str; 4] = ["--sum", "--plus", "--timeout", "--memory"];

pub(super) fn reworded(text: &str) -> String {
    REWORDED.iter().fold(text.into(), |text: String, (old, new)| text.replace(old, new))
}

fn is_for_the_command(advice: &str) -> bool {
    let is_foreign = |word: &str| {
        word.strip_prefix("--").is_some_and(|it| it.starts_with(char::is_alphabetic))
            && !OWN_FLAGS.iter().any(|flag| word.starts_with(flag))
    };
    advice.contains("`mexer ") || advice.split([' ', '`']).any(is_foreign)
}

pub(super) fn problem(error: &Error) -> Value {
    let spot = error.place().filter(|place| place.file == RULES).map(|place| {
        let length = place.text.chars().count().max(1);
        json!({"line": place.line, "column": place.column, "length": length})
    });
    let advice: Vec<_> =
        error.advice().map(reworded).filter(|it| !is_for_the_command(it)).collect();
    json!({"message": reworded(error.message()), "advice": advice, "spot": spot})
}
