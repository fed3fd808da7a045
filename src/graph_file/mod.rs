//! Graph files as games: a token moves along the arrows.
//!
//! A graph becomes a few lines of rules over constant lists, so every command works on it.

mod arrows;
mod cells;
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Dot,
    EdgeList,
    /// An edge list that starts with the numbers of nodes and edges.
    Counted,
}

impl Format {
    /// `None` if this is not a graph file.
    pub fn of(path: &Path, counted: bool) -> Result<Option<Self>> {
        let extension = path.extension().and_then(|it| it.to_str()).map(str::to_ascii_lowercase);
        match extension.as_deref() {
            Some("dot" | "gv" | "game" | "table") if counted => {
                let message = format!("`{}` is not an edge list", path.display());
                Err(Error::new(ErrorKind::Input, message).help("leave out --counted"))
            }
            _ if counted => Ok(Some(Self::Counted)),
            Some("dot" | "gv") => Ok(Some(Self::Dot)),
            Some("csv" | "tsv" | "edges") => Ok(Some(Self::EdgeList)),
            _ => Ok(None),
        }
    }
}

/// A file being read, and where its messages go.
struct Input<'a> {
    name: &'a str,
    text: &'a str,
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
    extras: &Extras,
    warn: &dyn Fn(String),
    budget: &Budget,
) -> Result<Program> {
    let input = Input { name: &file.name, text: &file.text, budget, warn };
    let arrows = match format {
        Format::Dot => dot::read(&input)?,
        Format::EdgeList => edge_list::read(&input)?,
        Format::Counted => edge_list::read_counted(&input)?,
    };
    if arrows.names.is_empty() {
        return Err(Error::new(ErrorKind::File, format!("`{}` has no nodes", file.name)));
    }
    rules::program(arrows, &file.name, extras, budget)
}
