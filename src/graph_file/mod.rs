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
use crate::text::{UNDECODED, composed, refuse_undecoded};
use arrows::Arrows;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileFormat {
    /// A rule file.
    Rules,
    /// A saved table.
    Table,
    /// A graph in the DOT language.
    Dot,
    /// An edge list, where a row that starts with `#` is a comment.
    Edges,
    /// An edge list from a spreadsheet, which has no comments.
    Csv,
    /// The same, separated by tabs.
    Tsv,
}

/// What the user says of a file, where its name and its look do not settle how to read it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FileOptions {
    /// By default the extension says.
    pub format: Option<FileFormat>,
    /// It is an edge list that starts with the numbers of nodes and edges.
    pub counted: bool,
    /// The columns of an edge's start, end and weight: names, or numbers from 1.
    pub columns: Vec<String>,
    /// Every edge goes both ways.
    pub undirected: bool,
    /// A label such as `gbk`, for the game's file, `@FILE` settings and a judge's input, where they
    /// have no byte-order mark. By default UTF-8.
    pub encoding: Option<String>,
}

impl FileOptions {
    /// Fails if the options do not go together.
    pub(crate) fn format_of(&self, path: &Path) -> Result<FileFormat> {
        if !matches!(self.columns.len(), 0 | 2 | 3) {
            let message = "--columns takes two or three columns: FROM,TO or FROM,TO,WEIGHT";
            return Err(Error::new(ErrorKind::Input, message));
        }
        let extension = path.extension().and_then(|it| it.to_str()).map(str::to_ascii_lowercase);
        let list_flag = match self.counted {
            true => Some("--counted"),
            false => (!self.columns.is_empty()).then_some("--columns"),
        };
        let format = self.format.unwrap_or(match extension.as_deref() {
            Some("dot" | "gv") => FileFormat::Dot,
            Some("csv" | "tsv" | "edges" | "edgelist") => FileFormat::Edges,
            Some("game" | "table") => FileFormat::Rules,
            _ if list_flag.is_some() => FileFormat::Edges,
            _ => FileFormat::Rules,
        });
        let (what, flag) = match (format, list_flag) {
            (FileFormat::Rules | FileFormat::Dot, Some(flag)) => ("an edge list", flag),
            (FileFormat::Rules, _) if self.undirected => ("a graph file", "--undirected"),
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
    options: &'a FileOptions,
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
    format: FileFormat,
    options: &FileOptions,
    extras: &Extras,
    warn: &dyn Fn(String),
    budget: &Budget,
) -> Result<Program> {
    let text = composed(&file.text);
    let input = Input { name: &file.name, text: &text, options, budget, warn };
    let arrows = read(&input, format).or_else(|error| {
        // Such bytes are the likelier cause.
        refuse_undecoded(&file.name, &text, |line| {
            !line.trim_start().starts_with(['#', '%', '/'])
        })?;
        Err(error)
    })?;
    if let Some(name) = arrows.names.iter().find(|name| name.contains(UNDECODED)) {
        refuse_undecoded(&file.name, &text, |line| line.contains(name))?;
        refuse_undecoded(&file.name, &text, |_| true)?;
    }
    if arrows.names.is_empty() {
        return Err(Error::new(ErrorKind::File, format!("`{}` has no nodes", file.name)));
    }
    rules::program(arrows, &file.name, extras, budget)
}

fn read(input: &Input, format: FileFormat) -> Result<Arrows> {
    let mut arrows = match format {
        FileFormat::Dot => dot::read(input)?,
        _ if input.options.counted => edge_list::read_counted(input)?,
        _ => edge_list::read(input)?,
    };
    if input.options.undirected {
        (0..arrows.ends.len()).try_for_each(|arrow| arrows.add_reverse(arrow, input.budget))?;
    }
    Ok(arrows)
}
