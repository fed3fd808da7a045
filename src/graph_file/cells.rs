//! The rows and cells of an edge list, whatever separates them.

use std::borrow::Cow;
use std::ops::ControlFlow;

use super::comments::Comments;
use super::{FileFormat, Input};
use crate::game::Result;
use crate::text::is_blank;

/// A row with more cells is cut short.
const MOST_CELLS: usize = 1 << 10;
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
    comments: Comments,
    /// The input's text from where the rows begin, without its comments.
    text: Cow<'a, str>,
    /// `None` for any run of spaces.
    delimiter: Option<u8>,
}

impl<'a> Rows<'a> {
    pub fn of(input: &'a Input<'a>) -> Result<Self> {
        Self::with(input, Comments::of(input)?)
    }

    /// The `csv` crate must be told the delimiter. This takes the one that a spreadsheet's `sep=`
    /// line gives, or that splits the most rows.
    pub fn with(input: &'a Input<'a>, comments: Comments) -> Result<Self> {
        let (start, delimiters) = match input.text.as_bytes() {
            &[b's', b'e', b'p', b'=', given, b'\r' | b'\n', ..] => (5, vec![Some(given)]),
            _ if input.options.format == Some(FileFormat::Tsv) => (0, vec![Some(b'\t')]),
            _ => (0, vec![Some(b'\t'), Some(b';'), Some(b','), Some(b'|'), None]),
        };
        let text = comments.blanked(&input.text[start..]);
        let (mut rows, mut best) =
            (Self { input, comments, text, delimiter: delimiters[0] }, (0, None));
        for delimiter in delimiters {
            if delimiter == Some(b'\t') && !input.text.contains('\t') {
                continue;
            }
            rows.delimiter = delimiter;
            let split = rows.sample()?.iter().filter(|(_, cells)| cells.len() > 1).count();
            // Titles and names have spaces in them, so spaces must do much better to win.
            let score = if delimiter.is_some() { 2 * split } else { split };
            if score > best.0 {
                best = (score, delimiter);
            }
        }
        Ok(Self { delimiter: if best.0 > 0 { best.1 } else { rows.delimiter }, ..rows })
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
        match self.delimiter {
            Some(delimiter) => self.each_record(delimiter, visit),
            None => self.each_line(visit),
        }
    }

    fn each_line(&self, visit: Visit) -> Result<()> {
        let (mut byte, mut cells) = (self.input.text.len() - self.text.len(), Vec::new());
        for line in self.text.split(['\n', '\r']) {
            cells.clear();
            words(line, &mut cells);
            if self.hand_over(byte, &cells, visit)?.is_break() {
                break;
            }
            byte += line.len() + 1;
        }
        Ok(())
    }

    fn each_record(&self, delimiter: u8, visit: Visit) -> Result<()> {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true);
        let mut reader = builder.from_reader(self.text.as_bytes());
        let mut record = csv::StringRecord::new();
        loop {
            let rest = &self.text[reader.position().byte() as usize..];
            let byte = self.input.text.len() - rest.trim_start_matches(['\r', '\n']).len();
            if !reader.read_record(&mut record).map_err(|error| self.input.error(byte, error))? {
                return Ok(());
            }
            // A quote after a space is no quote in CSV, but it is meant as one.
            let cells = record.iter().map(unquoted).flat_map(|it| spaced_if_tabbed(it, delimiter));
            if self.hand_over(byte, &cells.take(MOST_CELLS).collect::<Vec<_>>(), visit)?.is_break()
            {
                return Ok(());
            }
        }
    }

    fn hand_over(&self, byte: usize, cells: &[&str], visit: Visit) -> Result<ControlFlow<()>> {
        /// A Chinese keyboard types these in place of a comma and a semicolon.
        const WIDE: [char; 2] = ['，', '；'];
        let len = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |at| at + 1);
        match &cells[..len] {
            [] => Ok(ControlFlow::Continue(())),
            // A spreadsheet quotes a comment that has a separator in it.
            [only] if self.comments.include(only) => Ok(ControlFlow::Continue(())),
            [only] if only.contains(WIDE) => {
                let cells: Vec<_> = only.split(WIDE).map(unquoted).take(MOST_CELLS).collect();
                visit(Row { byte, cells: &cells })
            }
            cells => visit(Row { byte, cells }),
        }
    }
}

pub(super) fn go_on(condition: bool) -> ControlFlow<()> {
    if condition { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

fn unquoted(cell: &str) -> &str {
    let cell = cell.trim_matches(is_blank);
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

/// A file of tabs may have a row of numbers that somebody typed with spaces.
fn spaced_if_tabbed(cell: &str, delimiter: u8) -> impl Iterator<Item = &str> {
    let splits = delimiter == b'\t' && cell.bytes().all(|it| it.is_ascii_digit() || it == b' ');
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
