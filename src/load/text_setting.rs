//! Settings that are not just integers: text without quotes, rows of text, and formulas.

use std::path::Path;

use encoding_rs::Encoding;

use super::files::read_text;
use crate::game::{Budget, Error, ErrorKind, Result};
use crate::lang::{Form, Formula, List, Sort, Value};
use crate::text::refuse_undecoded;

pub(super) enum Reading {
    Value(Value),
    /// A sweep over the lines of a file.
    Lines(Value),
    /// And whether it is a sweep.
    Formula(Formula, bool),
}

/// What follows the `=` of a setting of this sort. `origin` and `names` are for a formula.
pub(super) fn read(
    origin: &str,
    text: &str,
    sort: &Sort,
    names: &[(String, Sort)],
    encoding: Option<&'static Encoding>,
    budget: &Budget,
) -> Result<Reading> {
    let path = text.strip_prefix('@');
    let file = path.map(|path| read_text(Path::new(path), encoding, budget)).transpose()?;
    let (origin, text) = (path.unwrap_or(origin), file.as_deref().unwrap_or(text));
    refuse_undecoded(origin, text, |_| true)?;
    let is_rows = *sort == Sort::Text.list();
    let is_quoted =
        text.trim_start_matches(|c: char| c == '[' || c.is_whitespace()).starts_with(['"', '\'']);
    if is_quoted || text.trim() == "[]" && is_rows || *sort != Sort::Text && !is_rows {
        let parse = |text: &str, sort| Formula::parse_as(origin, text, names, sort);
        let may_be_text = sort.form() == Some(Form::Optional) && sort.components()[1] == Sort::Text;
        let single = |text: &str| parse(text, sort).map(|it| Reading::Formula(it, false));
        return single(text).or_else(|error| {
            match Formula::parse_as(origin, text, names, &sort.clone().list()) {
                Ok(sweep) => Ok(Reading::Formula(sweep, true)),
                Err(_) if may_be_text && !is_quoted => single(&Value::text(text).source()),
                Err(_) => Err(error),
            }
        });
    }
    budget.admit(text.len() as u64 * 64)?;
    let rows: Vec<_> = match path {
        Some(_) => lines(text),
        None if is_rows => text.split('|').collect(),
        None => vec![text],
    };
    match &rows[..] {
        [only] if !is_rows => Ok(Reading::Value(Value::codes(only))),
        [_, ..] if is_rows => Ok(Reading::Value(
            List::from_values(rows.into_iter().map(Value::codes).collect()).into(),
        )),
        [] => Err(Error::new(ErrorKind::Input, format!("`{origin}` holds no text"))),
        _ => {
            let texts = rows.into_iter().filter(|row| !row.trim().is_empty()).map(Value::codes);
            Ok(Reading::Lines(List::from_values(texts.collect()).into()))
        }
    }
}

/// A file's rows, without the blank lines around them. Spaces at their ends are kept only where
/// they make all rows equally long, and so are cells.
fn lines(text: &str) -> Vec<&str> {
    let mut rows: Vec<_> = text.lines().flat_map(|line| line.split('\r')).collect();
    let width = |row: &&str| row.chars().count();
    let widest = rows.iter().map(|row| width(&row.trim_end())).max().unwrap_or(0);
    // A row of spaces that is as wide as the grid is a row of empty cells.
    let is_row = |row: &&str| !row.trim().is_empty() || widest > 1 && width(row) == widest;
    rows.truncate(rows.iter().rposition(is_row).map_or(0, |last| last + 1));
    rows.drain(..rows.iter().position(is_row).unwrap_or(0));
    let are_cells = rows.iter().all(|row| width(row) == widest);
    rows.into_iter().map(|row| if are_cells { row } else { row.trim_end() }).collect()
}
