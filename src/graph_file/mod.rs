//! Graph files as games: a token moves along the arrows.
//!
//! A graph becomes a few lines of rules over constant lists, so every command works on it.

mod arrows;
mod cells;
mod columns;
mod comments;
mod dot;
mod dot_tokens;
mod edge_list;
mod rules;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::path::Path;

use crate::game::{Budget, Error, ErrorKind, Result, SourceFile};
use crate::lang::{Extras, Program};
use crate::text::composed;
use arrows::Arrows;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Rules,
    Dot,
    /// An edge list, where a row that starts with `#` is a comment.
    Edges,
    /// An edge list from a spreadsheet, which has no comments.
    Csv,
    /// The same, separated by tabs.
    Tsv,
}

/// What the user says of a file, where its name and its look do not settle how to read it.
#[derive(Clone, Default)]
pub(crate) struct Hints {
    pub format: Option<Format>,
    /// It is an edge list that starts with the numbers of nodes and edges.
    pub counted: bool,
    /// The columns of an edge's start, end and weight: names, or numbers from 1.
    pub columns: Vec<String>,
    pub undirected: bool,
}

impl Hints {
    /// Fails if the hints do not go together.
    pub fn format_of(&self, path: &Path) -> Result<Format> {
        let extension = path.extension().and_then(|it| it.to_str()).map(str::to_ascii_lowercase);
        let list_flag = match self.counted {
            true => Some("--counted"),
            false => (!self.columns.is_empty()).then_some("--columns"),
        };
        let format = self.format.unwrap_or(match extension.as_deref() {
            Some("dot" | "gv") => Format::Dot,
            Some("csv" | "tsv" | "edges" | "edgelist") => Format::Edges,
            Some("game" | "table") => Format::Rules,
            _ if list_flag.is_some() => Format::Edges,
            _ => Format::Rules,
        });
        let (what, flag) = match (format, list_flag) {
            (Format::Rules | Format::Dot, Some(flag)) => ("an edge list", flag),
            (Format::Rules, _) if self.undirected => ("a graph file", "--undirected"),
            _ => return Ok(format),
        };
        Err(Error::new(ErrorKind::Input, format!("`{}` is not {what}", path.display()))
            .help(format!("leave out {flag}, or say what the file is with --format")))
    }
}

/// A file being read, and where its messages go.
struct Input<'a> {
    name: &'a str,
    text: &'a str,
    hints: &'a Hints,
    budget: &'a Budget,
    warn: &'a dyn Fn(String),
}

impl Input<'_> {
    /// `file:line:column` for a byte of the text.
    fn place(&self, byte: usize) -> String {
        let before = &self.text[..self.text.floor_char_boundary(byte)];
        let ends = |end: &str| before.matches(end).count();
        let line = 1 + ends("\n") + ends("\r") - ends("\r\n");
        let column = 1 + before.chars().rev().take_while(|c| !matches!(c, '\n' | '\r')).count();
        format!("{}:{line}:{column}", self.name)
    }

    fn error(&self, byte: usize, why: impl Display) -> Error {
        Error::new(ErrorKind::File, format!("{}: {why}", self.place(byte)))
    }

    fn warning(&self, byte: usize, why: impl Display) {
        (self.warn)(format!("{}: {why}", self.place(byte)));
    }
}

pub(crate) fn load(
    file: &SourceFile,
    format: Format,
    hints: &Hints,
    extras: &Extras,
    warn: &dyn Fn(String),
    budget: &Budget,
) -> Result<Program> {
    let text = composed(&file.text);
    let arrows = read(&Input { name: &file.name, text: &text, hints, budget, warn }, format)?;
    if arrows.names.is_empty() {
        return Err(Error::new(ErrorKind::File, format!("`{}` has no nodes", file.name)));
    }
    rules::program(arrows, &file.name, extras, budget)
}

fn read(input: &Input, format: Format) -> Result<Arrows> {
    let mut arrows = match format {
        Format::Dot => dot::read(input)?,
        _ if input.hints.counted => edge_list::read_counted(input)?,
        _ => edge_list::read(input)?,
    };
    if input.hints.undirected {
        (0..arrows.ends.len()).try_for_each(|arrow| arrows.add_reverse(arrow, input.budget))?;
    }
    Ok(arrows)
}
