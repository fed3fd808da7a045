//! Fits closed forms to values. It knows nothing of games, and writes in the rule language.

mod automaton;
mod bases;
mod beatty;
mod cases;
mod digits;
mod geometric;
mod periodic;
mod recurrence;
mod search;
mod splits;
mod terms;
#[cfg(test)]
mod tests;
mod walnut;

pub(crate) use automaton::{Learnt, Outputs, learn};
pub(crate) use bases::in_varying_base;
pub(crate) use beatty::beatty_pairs;
pub(crate) use cases::by_cases;
pub(crate) use search::{Column, Effort, search};
pub(crate) use splits::by_splits;

/// Stands for the variable in a [`Fit`] of a sequence.
pub(crate) const VARIABLE: char = '§';

/// A form of no greater [`difficulty`] is not worth improving on.
pub(crate) const PLAIN: usize = 12;

/// A closed form. Names that it introduces are written `¤name¤`, to be made unique.
#[derive(Clone, Debug)]
pub(crate) struct Fit {
    pub kind: &'static str,
    /// What it says, if the expression does not say it well.
    pub summary: Option<String>,
    /// Definitions that the expression needs.
    pub helpers: String,
    pub expression: String,
    /// The automaton that it is, in Walnut's format.
    pub walnut: Option<String>,
}

impl Fit {
    pub fn new(kind: &'static str, expression: String) -> Self {
        Self { kind, summary: None, helpers: String::new(), expression, walnut: None }
    }

    /// How hard it is to read.
    pub fn size(&self) -> usize {
        self.helpers.split_whitespace().count() + difficulty(&self.expression)
    }

    /// With this in place of the variable.
    pub fn of(mut self, variable: &str) -> Self {
        self.expression = self.expression.replace(VARIABLE, variable);
        self.summary = self.summary.map(|summary| summary.replace(VARIABLE, variable));
        self
    }
}

/// A reader takes in one clause at a time, and a clause gets harder by the square of its operations.
/// Those on bits count twice, and the items of a list are skimmed.
fn difficulty(expression: &str) -> usize {
    let words: Vec<_> = expression.split_whitespace().collect();
    let operations = |word: &&str| {
        let own = match *word {
            "^" | "&" | "|" => 2,
            "in" => 1,
            _ => usize::from(word.chars().all(|c| "+-*/%<>=!".contains(c))),
        };
        let opens = |pair: &[u8]| b"([".contains(&pair[1]) && !b"([-".contains(&pair[0]);
        own + word.as_bytes().windows(2).filter(|pair| opens(pair)).count()
            + word.matches("**").count()
    };
    let clauses = words.split(|word| ["if", "else", "and", "or", "for"].contains(word));
    let each = clauses.map(|clause| 1 + clause.iter().map(operations).sum::<usize>().pow(2));
    each.sum::<usize>() + expression.matches(',').count() / 2
}

/// The values at `first`, `first + 1`, and so on.
pub(crate) struct Sequence<'a> {
    pub first: i64,
    pub values: &'a [i64],
    /// They are 1 for a win and 0 for a loss.
    pub is_truth: bool,
}

impl Sequence<'_> {
    fn get(&self, index: i64) -> Option<i64> {
        self.values.get(usize::try_from(index - self.first).ok()?).copied()
    }

    fn entries(&self) -> impl DoubleEndedIterator<Item = (i64, i64)> + Clone {
        self.values.iter().enumerate().map(|(at, &value)| (self.first + at as i64, value))
    }

    pub fn fits(&self) -> Vec<Fit> {
        let fits =
            [periodic::fit(self), recurrence::fit(self), digits::fit(self), geometric::fit(self)];
        fits.into_iter().flatten().collect()
    }
}

/// A sum of multiples, such as `2 * a - b + 3`. An empty name stands for 1.
fn linear<'a>(terms: impl IntoIterator<Item = (i128, &'a str)>) -> String {
    let mut text = String::new();
    for (times, name) in terms.into_iter().filter(|&(times, _)| times != 0) {
        text += match (text.is_empty(), times < 0) {
            (true, negative) => ["", "-"][usize::from(negative)],
            (false, negative) => [" + ", " - "][usize::from(negative)],
        };
        text += &match (times.abs(), name) {
            (size, "") => size.to_string(),
            (1, name) => name.into(),
            (size, name) => format!("{size} * {name}"),
        };
    }
    if text.is_empty() { "0".into() } else { text }
}

/// Whether a number is among these, or else whether it is not.
fn membership(number: &str, members: &[i64], is_in: bool) -> String {
    match (members, is_in) {
        ([], _) => if is_in { "False" } else { "True" }.into(),
        ([only], _) => format!("{number} {} {only}", if is_in { "==" } else { "!=" }),
        _ => format!("{number} {} {members:?}", if is_in { "in" } else { "not in" }),
    }
}

/// What a table gives for the remainder of a number by the table's length.
fn by_remainder(number: &str, table: &[i64], is_truth: bool) -> String {
    let remainder = format!("{number} % {}", table.len());
    let places = |wanted| (0..).zip(table).filter(|it| *it.1 == wanted).map(|it| it.0).collect();
    let [losses, wins]: [Vec<_>; 2] = [places(0), places(1)];
    match table {
        _ if is_truth && (wins.len() < losses.len() || table == [1, 0]) => {
            membership(&remainder, &wins, true)
        }
        _ if is_truth => membership(&remainder, &losses, false),
        [only] => only.to_string(),
        _ if table.iter().copied().eq(0..table.len() as i64) => remainder,
        _ => format!("{table:?}[{remainder}]"),
    }
}

fn spaced(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}
