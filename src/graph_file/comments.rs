//! What in an edge list is not cells: comments, and the attribute dicts of networkx.
//!
//! Each is overwritten by as many bytes, so that no row moves.

use std::borrow::Cow;

use hashbrown::HashSet;

use super::cells::{Row, Rows, go_on};
use super::{FileFormat, Input};
use crate::game::Result;
use crate::text::shortened;

const MARKS: [&str; 3] = ["#", "%", "//"];

/// Which of the rows that start with a mark are comments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Comments {
    All,
    /// Not those that start with a name such as `#1` or `#rust`.
    Spaced,
    None,
}

/// What follows the mark that a text starts with.
fn unmarked(text: &str) -> Option<&str> {
    MARKS.into_iter().find_map(|mark| text.trim_start().strip_prefix(mark))
}

fn could_be_name(text: &str) -> bool {
    unmarked(text).is_some_and(|rest| rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(['\n', '\r'])
}

impl Comments {
    /// Goes by `--format`, or else by whether the marked rows name nodes that other rows name.
    pub fn of(input: &Input) -> Result<Self> {
        match input.options.format {
            Some(FileFormat::Csv | FileFormat::Tsv) => return Ok(Self::None),
            None if !input.options.counted && lines(input.text).any(could_be_name) => {}
            _ => return Ok(Self::All),
        }
        let (mut names, mut marked) = (HashSet::<String>::new(), Vec::new());
        let mut has_marked_target = false;
        Rows::with(input, Self::Spaced)?.each(&mut |Row { byte, cells }| {
            has_marked_target = cells.get(1).is_some_and(|cell| could_be_name(cell));
            match cells {
                [from, to, ..] if could_be_name(from) => {
                    marked.push((byte, from.to_string(), to.to_string()));
                }
                _ => cells
                    .iter()
                    .take(2)
                    .for_each(|&cell| _ = names.get_or_insert_with(cell, str::to_owned)),
            }
            input.budget.poll().map(|()| go_on(!has_marked_target))
        })?;
        // `#a,b` where `a` is a node is an edge that somebody has switched off.
        marked.retain(|(_, from, _)| unmarked(from).is_some_and(|bare| !names.contains(bare)));
        let is_numbered = |name: &str| unmarked(name).is_some_and(|it| it.parse::<u64>().is_ok());
        let mut joined = marked.iter().filter(|(.., to)| names.contains(to));
        if has_marked_target || joined.clone().any(|(_, from, _)| is_numbered(from)) {
            return Ok(Self::Spaced);
        }
        let doubtful = joined.next().or(marked.iter().find(|(_, from, _)| is_numbered(from)));
        doubtful.map_or(Ok(Self::All), |(byte, from, _)| {
            let why = format!("this row may be a comment, or an edge from `{}`", shortened(from));
            Err(input.error(*byte, why).help(
                "add --format edges if such rows are comments, and --format csv if they are edges",
            ))
        })
    }

    pub fn include(self, row: &str) -> bool {
        match self {
            Self::All => unmarked(row).is_some(),
            Self::Spaced => unmarked(row).is_some() && !could_be_name(row),
            Self::None => false,
        }
    }

    /// Line ends take the place of comments, so that a quote in one opens nothing.
    pub fn blanked(self, text: &str) -> Cow<'_, str> {
        let is_row = |line: &&str| !self.include(line) && !line.trim().is_empty();
        let has_dicts = lines(text).filter(is_row).all(|line| attributes(line).is_some());
        let has_marks = || MARKS.iter().any(|mark| text.contains(mark));
        if !(has_dicts || has_marks() && lines(text).any(|line| self.include(line))) {
            return text.into();
        }
        let mut kept = String::with_capacity(text.len());
        for line in lines(text) {
            if self.include(line) {
                kept.extend(std::iter::repeat_n('\n', line.len()));
            } else if let Some((edge, dict)) = attributes(line).filter(|_| has_dicts) {
                let weight = weight_in(dict);
                kept.extend([edge, weight]);
                kept.extend(std::iter::repeat_n('\n', dict.len() - weight.len()));
            } else {
                kept.push_str(line);
            }
        }
        kept.into()
    }
}

/// Splits a row such as `a b {'weight': 3}` before its dict.
fn attributes(line: &str) -> Option<(&str, &str)> {
    let row = line.trim_end();
    let at = row.find("{'").or_else(|| row.strip_suffix("{}").map(str::len))?;
    let names = row[..at].split([' ', '\t', ',', ';', '|']).filter(|name| !name.is_empty());
    (row.ends_with('}') && names.count() >= 2).then(|| line.split_at(at))
}

/// Empty if there is none. NumPy's numbers are written as `np.int64(3)`.
fn weight_in(dict: &str) -> &str {
    let rest = dict.split_once("'weight':").map_or("", |(_, rest)| rest);
    let value = rest.split([',', '}', ')']).next().unwrap_or_default();
    value.rsplit('(').next().unwrap_or_default().trim()
}
