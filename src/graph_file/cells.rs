//! The rows and cells of an edge list, whatever separates them.

use std::borrow::Cow;
use std::ops::ControlFlow;

use super::Input;
use crate::game::Result;
use crate::text::is_blank;

/// A row with more cells is cut short, and is still too wide for an edge list.
const MOST_CELLS: usize = 16;
/// The layout of a file is judged by this many of its first rows.
const ROWS_SAMPLED: usize = 200;

/// A row that is neither blank nor a comment. Its cells are trimmed, and the last is not empty.
pub(super) struct Row<'a> {
    /// Where it starts in the text.
    pub byte: usize,
    pub cells: &'a [&'a str],
}

type Visit<'a> = &'a mut dyn FnMut(Row) -> Result<ControlFlow<()>>;

pub(super) struct Rows<'a> {
    input: &'a Input<'a>,
    /// `None` for any run of spaces.
    delimiter: Option<char>,
    /// Where the rows begin.
    start: usize,
}

impl<'a> Rows<'a> {
    /// Takes the delimiter that a spreadsheet's `sep=` line gives, or that splits the most rows.
    pub fn of(input: &'a Input<'a>) -> Result<Self> {
        if let [b's', b'e', b'p', b'=', delimiter, b'\r' | b'\n', ..] = *input.text.as_bytes() {
            return Ok(Self { input, delimiter: Some(delimiter.into()), start: 5 });
        }
        let mut best = (0, Self { input, delimiter: None, start: 0 });
        for delimiter in ['\t', ';', ',', '|', '；', '，'].map(Some).into_iter().chain([None]) {
            if delimiter.is_some_and(|it| !input.text.contains(it)) {
                continue;
            }
            let rows = Self { input, delimiter, start: 0 };
            let split = rows.sample()?.iter().filter(|(_, cells)| cells.len() > 1).count();
            // Titles and names have spaces in them, so spaces must do much better to win.
            let score = if delimiter.is_some() { 2 * split } else { split };
            if score > best.0 {
                best = (score, rows);
            }
        }
        Ok(best.1)
    }

    /// The first rows, each with the place where it starts.
    pub fn sample(&self) -> Result<Vec<(usize, Vec<String>)>> {
        let mut sample = Vec::new();
        self.each(&mut |Row { byte, cells }| {
            sample.push((byte, cells.iter().map(|&cell| cell.to_owned()).collect()));
            Ok(go_on(sample.len() < ROWS_SAMPLED))
        })?;
        Ok(sample)
    }

    pub fn each(&self, visit: Visit) -> Result<()> {
        let text = &self.input.text[self.start..];
        match self.delimiter {
            Some(delimiter) if delimiter.is_ascii() && text.contains('"') => {
                self.each_quoted(delimiter as u8, visit)
            }
            _ => self.each_line(visit),
        }
    }

    fn each_line(&self, visit: Visit) -> Result<()> {
        let (mut byte, mut cells) = (self.start, Vec::new());
        for line in self.input.text[self.start..].split(['\n', '\r']) {
            cells.clear();
            match self.delimiter {
                Some(delimiter) if !delimiter.is_ascii() => {
                    cells.extend(line.split([delimiter, ',']).map(unquoted).take(MOST_CELLS));
                }
                Some(delimiter) => cells.extend(
                    (line.split(delimiter).flat_map(|cell| spaced_if_tabbed(cell, delimiter)))
                        .take(MOST_CELLS),
                ),
                None => words(line, &mut cells),
            }
            if !is_comment(line) && hand_over(byte, &cells, visit)?.is_break() {
                break;
            }
            byte += line.len() + 1;
        }
        Ok(())
    }

    fn each_quoted(&self, delimiter: u8, visit: Visit) -> Result<()> {
        let text = &*without_comments(&self.input.text[self.start..]);
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true);
        let (mut reader, mut record) = (builder.from_reader(text.as_bytes()), Default::default());
        loop {
            let rest = &text[reader.position().byte() as usize..];
            let byte = self.input.text.len() - rest.trim_start_matches(['\r', '\n']).len();
            if !reader.read_record(&mut record).map_err(|error| self.input.error(byte, error))? {
                return Ok(());
            }
            // A quote after a space is no quote in CSV, but it is meant as one.
            let cells: Vec<_> = record.iter().take(MOST_CELLS).map(unquoted).collect();
            if hand_over(byte, &cells, visit)?.is_break() {
                return Ok(());
            }
        }
    }
}

pub(super) fn go_on(condition: bool) -> ControlFlow<()> {
    if condition { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

fn hand_over(byte: usize, cells: &[&str], visit: Visit) -> Result<ControlFlow<()>> {
    let cells = &cells[..cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |at| at + 1)];
    match cells {
        [] => Ok(ControlFlow::Continue(())),
        // A spreadsheet quotes a comment that has a separator in it.
        [only] if is_comment(only) => Ok(ControlFlow::Continue(())),
        // A Chinese keyboard types these in place of a comma and a semicolon.
        [only] if only.contains(['，', '；']) => {
            let cells: Vec<_> = only.split(['，', '；']).map(unquoted).take(MOST_CELLS).collect();
            visit(Row { byte, cells: &cells })
        }
        _ => visit(Row { byte, cells }),
    }
}

fn is_comment(line: &str) -> bool {
    let mark = ["#", "%", "//"].into_iter().find_map(|mark| line.trim_start().strip_prefix(mark));
    // `#1` is a name.
    mark.is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// Line ends take their place, so that a quote in one opens nothing and no other row moves.
fn without_comments(text: &str) -> Cow<'_, str> {
    let lines = || text.split_inclusive(['\n', '\r']);
    if !lines().any(is_comment) {
        return text.into();
    }
    let kept = |line: &str| if is_comment(line) { "\n".repeat(line.len()) } else { line.into() };
    lines().map(kept).collect::<String>().into()
}

fn unquoted(cell: &str) -> &str {
    let cell = cell.trim_matches(is_blank);
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

/// A file of tabs may have a row of numbers that somebody typed with spaces.
fn spaced_if_tabbed(cell: &str, delimiter: char) -> impl Iterator<Item = &str> {
    let cell = cell.trim_matches(is_blank);
    let splits = delimiter == '\t' && cell.bytes().all(|it| it.is_ascii_digit() || it == b' ');
    let words = cell.split(move |c| splits && c == ' ');
    words.filter(move |word| !word.is_empty() || cell.is_empty())
}

/// Splits at spaces outside quotes. Drops an arrow between two names, and a closing comment.
fn words<'a>(line: &'a str, words: &mut Vec<&'a str>) {
    let mut rest = line.trim_start_matches(is_blank);
    while !rest.is_empty() && words.len() < MOST_CELLS {
        let quoted = rest.strip_prefix('"').and_then(|rest| rest.split_once('"'));
        let (word, after) = quoted.or_else(|| rest.split_once(is_blank)).unwrap_or((rest, ""));
        match word {
            "#" | "//" if !words.is_empty() => return,
            "->" | "→" if words.len() == 1 => {}
            word => words.push(word),
        }
        rest = after.trim_start_matches(is_blank);
    }
}
