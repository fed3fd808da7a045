//! Which rows of an edge list are edges, and which columns hold what.

use hashbrown::HashSet;

use super::Input;
use super::cells::{Rows, go_on};
use super::edge_list::counts;
use crate::game::{Error, ErrorKind, Result};
use crate::text::{composed, shortened, whole_number};

/// The first [`SURE_WORDS`] of each are a header's even where nodes have the same names.
const FROM: [&str; 9] =
    ["from", "source", "src", "origin", "parent", "tail", "node1", "fromnode", "fromnodeid"];
const TO: [&str; 10] =
    ["to", "target", "dst", "dest", "destination", "child", "head", "node2", "tonode", "tonodeid"];
const WEIGHT: [&str; 6] = ["weight", "weights", "cost", "length", "distance", "value"];
const SURE_WORDS: usize = 2;
/// What pandas and R call the column of row numbers.
const INDEX: [&str; 5] = ["", "unnamed0", "unnamed01", "index", "level0"];
/// A header is looked for among this many rows.
const MOST_TITLES: usize = 10;
pub(super) const NAME_THE_COLUMNS: &str =
    "say where the edges are with --columns FROM,TO[,WEIGHT], by the header's names or by number";

pub(super) type Sample = [(usize, Vec<String>)];

/// Where the edges are in a file.
pub(super) struct Layout {
    /// Rows that start before this byte are titles or the header.
    pub start: usize,
    pub from: usize,
    pub to: usize,
    pub weight: Option<usize>,
    /// Gephi's column that says whether an edge is directed.
    pub direction: Option<usize>,
    /// A row with more cells is a mistake.
    pub width: usize,
    /// It may come again, where files were joined.
    pub header: Vec<String>,
}

impl Layout {
    pub fn of(input: &Input, rows: &Rows, sample: &Sample) -> Result<Self> {
        if !input.options.columns.is_empty() {
            return given_columns(input, rows, sample);
        } else if let Some(layout) = named_columns(input, rows, sample)? {
            return Ok(layout);
        }
        indexed_columns(input, sample)?.map_or_else(|| unnamed_columns(input, rows, sample), Ok)
    }

    pub fn plain(start: usize, indent: usize, columns: usize) -> Self {
        let (weight, width) = ((columns > 2).then_some(indent + 2), indent + columns);
        let (direction, header) = (None, Vec::new());
        Self { start, from: indent, to: indent + 1, weight, direction, width, header }
    }

    /// For the rows after a header, with these columns of it.
    fn under((byte, header): &(usize, Vec<String>), columns: &[usize], width: usize) -> Self {
        let (from, to, weight) = (columns[0], columns[1], columns.get(2).copied());
        let direction = column(header, &["type"]);
        Self { start: byte + 1, from, to, weight, direction, width, header: header.clone() }
    }

    /// The same, where each row but the header starts with one more cell.
    fn shifted(self) -> Self {
        let [weight, direction] = [self.weight, self.direction].map(|it| it.map(|at| at + 1));
        let (from, to, width) = (self.from + 1, self.to + 1, self.width.saturating_add(1));
        Self { from, to, weight, direction, width, ..self }
    }
}

fn is_one_of(cell: &str, words: &[&str]) -> bool {
    words.contains(&&*cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), ""))
}

fn column(header: &[String], words: &[&str]) -> Option<usize> {
    header.iter().position(|cell| is_one_of(cell, words))
}

fn is_number(text: &str) -> bool {
    text.bytes().any(|it| it.is_ascii_digit()) && text.replace(',', ".").parse::<f64>().is_ok()
}

/// Whether every row that has this column has a number in it, and some row has.
fn is_numeric(rows: &Sample, column: usize) -> bool {
    let mut cells =
        rows.iter().filter(|(_, cells)| cells.len() > 1).filter_map(|it| it.1.get(column));
    cells.next().is_some_and(|first| is_number(first)) && cells.all(|cell| is_number(cell))
}

/// Whether another row names either of these as a node.
fn comes_again(rows: &Rows, header: &[String], columns: [usize; 2]) -> Result<bool> {
    let (names, mut found) = (columns.map(|column| header[column].as_str()), false);
    rows.each(&mut |row| {
        let is_named = |&column: &usize| row.cells.get(column).is_some_and(|it| names.contains(it));
        found = row.cells != header && columns.iter().any(is_named);
        Ok(go_on(!found))
    })?;
    Ok(found)
}

/// Whether the first column counts the rows from `first`.
fn counts_rows(rows: &Sample, first: i128) -> bool {
    rows.len() > 1 && rows.iter().zip(first..).all(|(row, n)| whole_number(&row.1[0]) == Some(n))
}

/// R's `write.table` gives each row a name, in quotes, and the header no cell above it.
fn has_row_names(input: &Input, header: &[String], rest: &Sample) -> bool {
    let is_named = |(byte, cells): &(usize, Vec<String>)| {
        cells.len() == header.len() + 1
            && input.text[*byte..].starts_with('"')
            && is_number(&cells[0])
    };
    let mut names = HashSet::new();
    !rest.is_empty() && rest.iter().all(|row| is_named(row) && names.insert(&row.1[0]))
}

/// The layout that `--columns` gives.
fn given_columns(input: &Input, rows: &Rows, sample: &Sample) -> Result<Layout> {
    let wanted = &input.options.columns;
    let numbers = wanted.iter().map(|it| it.parse::<usize>().ok()?.checked_sub(1));
    let (index, columns) = match numbers.collect::<Option<Vec<_>>>() {
        Some(columns) => (header_over(rows, sample, &columns)?, columns),
        None => header_with(input, sample, wanted).map(|(at, columns)| (Some(at), columns))?,
    };
    let widest = sample.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0);
    let fault = match columns[..] {
        [from, to] | [from, to, _] if from == to => "--columns names one column twice".into(),
        _ if let Some(missing) = columns.iter().find(|&&column| column >= widest) => {
            format!("`{}` has no column {}", input.name, missing + 1)
        }
        _ => {
            let Some(index) = index else {
                let whole = Layout::under(&(0, Vec::new()), &columns, usize::MAX);
                return Ok(Layout { start: 0, ..whole });
            };
            let layout = Layout::under(&sample[index], &columns, usize::MAX);
            let by_name = wanted.iter().any(|it| it.parse::<usize>().is_err());
            let is_short = by_name && has_row_names(input, &layout.header, &sample[index + 1..]);
            return Ok(if is_short { layout.shifted() } else { layout });
        }
    };
    Err(Error::new(ErrorKind::Input, fault))
}

/// The row that has these names, and their places in it.
fn header_with(input: &Input, sample: &Sample, names: &[String]) -> Result<(usize, Vec<usize>)> {
    let places = |header: &[String]| -> Option<Vec<_>> {
        let place = |name: &str| {
            let in_any_case = || header.iter().position(|it| it.eq_ignore_ascii_case(name));
            header.iter().position(|cell| cell == name).or_else(in_any_case)
        };
        names.iter().map(|name| place(&composed(name))).collect()
    };
    let mut rows = sample.iter().take(MOST_TITLES).enumerate();
    rows.find_map(|(index, (_, cells))| Some((index, places(cells)?))).ok_or_else(|| {
        let (byte, first) = sample.first().cloned().unwrap_or_default();
        let why = format!("no header has the columns `{}`", names.join("`, `"));
        let first = format!("the first row is `{}`", shortened(&first.join(",")));
        input.error(byte, why).note(first).help("columns can also be given by number, from 1")
    })
}

/// The first row, if in these columns it is a header beyond doubt.
fn header_over(rows: &Rows, sample: &Sample, columns: &[usize]) -> Result<Option<usize>> {
    let Some(((_, first), rest)) = sample.split_first() else { return Ok(None) };
    let is_word = |at: usize| first.get(at).is_none_or(|cell| !is_number(cell));
    let stands_out = |&at: &usize| is_word(at) && is_numeric(rest, at);
    let is_named = || -> Result<bool> {
        let (Some(from), Some(to)) = (column(first, &FROM), column(first, &TO)) else {
            return Ok(false);
        };
        Ok(!comes_again(rows, first, [from, to])?)
    };
    let is_indexed = first[0].is_empty() && is_numeric(rest, 0);
    let is_header = is_indexed
        || columns[..2].iter().all(stands_out)
        || columns.get(2).is_some_and(stands_out)
        || is_named()?;
    Ok(is_header.then_some(0))
}

/// The layout that a header of well-known words gives.
fn named_columns(input: &Input, rows: &Rows, sample: &Sample) -> Result<Option<Layout>> {
    for (index, row @ (byte, header)) in sample.iter().enumerate().take(MOST_TITLES) {
        let (Some(from), Some(to)) = (column(header, &FROM), column(header, &TO)) else { continue };
        let ends = |cells: &'_ [String]| {
            let [from, to] = [from, to].map(|at| cells.get(at).filter(|it| !it.is_empty()));
            Some([from?.clone(), to?.clone()])
        };
        let above: Vec<_> = sample[..index].iter().filter(|row| ends(&row.1).is_some()).collect();
        let names: Vec<_> = sample.iter().filter_map(|row| ends(&row.1)).flatten().collect();
        let recurs = |name: &String| names.iter().filter(|&other| other == name).count() > 1;
        if names[..2 * above.len()].iter().any(recurs) {
            // What is above it is edges, so it is one too.
            break;
        }
        let is_sure = is_one_of(&header[from], &FROM[..SURE_WORDS])
            && is_one_of(&header[to], &TO[..SURE_WORDS])
            || column(header, &WEIGHT).is_some();
        let are_nodes = comes_again(rows, header, [from, to])?;
        if !is_sure && header.iter().any(|cell| is_number(cell)) {
            break;
        } else if !is_sure && (are_nodes || !above.is_empty()) {
            let (from, to) = (&header[from], &header[to]);
            return Err(input.error(*byte, "this row may be a header or an edge").help(format!(
                "add --columns {from},{to} if it is a header, and --columns 1,2 if it is an edge"
            )));
        } else if are_nodes {
            let why = "this row is read as a header, though nodes have its names; if it is an \
                       edge, add --columns 1,2";
            input.warning(*byte, why);
        }
        if let Some((title, _)) = above.first() {
            input.warning(*title, "this row is passed over, since a header comes after it");
        }
        let layout = under_names(input, row, [from, to], &sample[index + 1..])?;
        return Ok(Some(if are_nodes { Layout { header: Vec::new(), ..layout } } else { layout }));
    }
    Ok(None)
}

/// Finds the weights, given the header's columns for the two ends.
fn under_names(
    input: &Input,
    row @ (byte, header): &(usize, Vec<String>),
    [from, to]: [usize; 2],
    rest: &Sample,
) -> Result<Layout> {
    let columns = |weight: Option<usize>| [from, to].into_iter().chain(weight).collect::<Vec<_>>();
    let (named, third) = (column(header, &WEIGHT), from.max(to) + 1);
    if has_row_names(input, header, rest) {
        return Ok(Layout::under(row, &columns(named), header.len()).shifted());
    } else if counts_rows(rest, 1) && rest.iter().all(|row| row.1.len() == header.len() + 1) {
        let why = "the rows have one cell more than this header, and the first may only count them";
        return Err(input.error(*byte, why).help(
            "add --columns 2,3 if it does, and --columns 1,2,3 if the last cell is a weight",
        ));
    }
    let width = header.len().max(third + usize::from(is_numeric(rest, third)));
    let is_third =
        width == third + 1 && rest.iter().any(|it| it.1.get(third).is_some_and(|it| is_number(it)));
    if let Some(name) = header.get(third).filter(|_| is_third && named.is_none()) {
        input.warning(*byte, format!("the column `{}` is read as weights", shortened(name)));
    }
    Ok(Layout::under(row, &columns(named.or(is_third.then_some(third))), width))
}

/// The layout of a table that pandas or R wrote with its row numbers, and a header of any words.
fn indexed_columns(input: &Input, sample: &Sample) -> Result<Option<Layout>> {
    let Some((row @ (byte, header), rest)) = sample.split_first() else { return Ok(None) };
    let is_filled = !rest.is_empty() && rest.iter().all(|row| !row.1[0].is_empty());
    let is_counting = counts_rows(rest, 0) || counts_rows(rest, 1);
    let is_short = !header.iter().any(|cell| is_number(cell)) && has_row_names(input, header, rest);
    let indexes = header.iter().take_while(|cell| is_one_of(cell, &INDEX)).count();
    let is_full = rest.iter().any(|row| row.1.len() == header.len());
    let is_indexed = is_filled && is_full && header.len() > 2 && indexes > 0;
    let is_doubtful = match header.len() - indexes {
        _ if is_indexed && !is_numeric(rest, 0) => header[0].is_empty(),
        columns @ (2 | 3) if is_indexed || is_short => {
            let columns: Vec<_> = (indexes..indexes + columns).collect();
            if let Some(name) = header.get(indexes + 2).filter(|it| !is_one_of(it, &WEIGHT)) {
                input
                    .warning(*byte, format!("the column `{}` is read as weights", shortened(name)));
            }
            let layout = Layout::under(row, &columns, header.len());
            return Ok(Some(if is_short { layout.shifted() } else { layout }));
        }
        3 => is_counting && is_one_of(&header[0], &["id"]) && !is_one_of(&header[2], &WEIGHT),
        _ => is_indexed || is_short,
    };
    match is_doubtful {
        true => Err(input
            .error(*byte, "the first column may only label the rows")
            .help(NAME_THE_COLUMNS)),
        false => Ok(None),
    }
}

/// The layout that the look of the rows gives. A doubtful choice comes with a warning.
fn unnamed_columns(input: &Input, rows: &Rows, sample: &Sample) -> Result<Layout> {
    let blanks = |cells: &[String]| cells.iter().take_while(|cell| cell.is_empty()).count();
    let full = || sample.iter().map(|(_, cells)| cells).filter(|it| it.len() > blanks(it) + 1);
    let indent = full().map(|cells| blanks(cells)).min().unwrap_or(0);
    let having = |columns: usize| full().filter(|cells| cells.len() == indent + columns).count();
    let columns = if having(3) > 0 && having(3) >= having(2) { 3 } else { 2 };
    let Some(index) = sample.iter().position(|(_, cells)| cells.len() == indent + columns) else {
        return Ok(Layout::plain(0, indent, columns));
    };
    let ((byte, first), rest) = (&sample[index], &sample[index + 1..]);
    let stands_out = |column: usize| !is_number(&first[column]) && is_numeric(rest, column);
    let has_words = !is_number(&first[indent]) && !is_number(&first[indent + 1]);
    let is_apart = has_words && !comes_again(rows, first, [indent, indent + 1])?;
    let names_weights = columns == 3
        && stands_out(indent + 2)
        && WEIGHT.iter().chain(&["w"]).any(|word| first[indent + 2].eq_ignore_ascii_case(word));
    let is_header = names_weights
        || is_apart
            && (columns == 3 && stands_out(indent + 2)
                || stands_out(indent) && stands_out(indent + 1));
    if is_header {
        return Ok(Layout { header: first.clone(), ..Layout::plain(byte + 1, indent, columns) });
    }
    let mut start = 0;
    if index > 0 && index <= MOST_TITLES {
        let is_node = |name: &String| sample[index..].iter().any(|(_, cells)| cells.contains(name));
        let is_title =
            |cells: &[String]| !cells.iter().any(|cell| is_number(cell) || is_node(cell));
        let is_counts = index == 1 && counts(sample).is_some() && columns == 3;
        if is_counts || sample[..index].iter().all(|(_, cells)| is_title(cells)) {
            input.warning(sample[0].0, "this row does not look like an edge, so it is passed over");
            start = *byte;
        }
    }
    if is_apart && !rest.is_empty() {
        let why = "this row is read as an edge; if it is a header, give its names with --columns";
        input.warning(*byte, why);
    }
    Ok(Layout::plain(start, indent, columns))
}
