//! Edge lists: which rows are edges, and which columns hold what.

use std::ops::ControlFlow;

use super::Input;
use super::arrows::Arrows;
use super::cells::{Row, Rows, go_on};
use crate::game::Result;
use crate::text::{shortened, whole_number};

const FROM: [&str; 9] =
    ["from", "source", "src", "origin", "parent", "tail", "node1", "fromnode", "fromnodeid"];
const TO: [&str; 10] =
    ["to", "target", "dst", "dest", "destination", "child", "head", "node2", "tonode", "tonodeid"];
const WEIGHT: [&str; 6] = ["weight", "weights", "cost", "length", "distance", "value"];
/// A header is looked for among this many rows.
const MOST_TITLES: usize = 10;

type Sample = [(usize, Vec<String>)];

/// Where the edges are in a file.
struct Layout {
    /// Rows that start before this byte are titles or the header.
    start: usize,
    from: usize,
    to: usize,
    weight: Option<usize>,
    /// A row with more cells is a mistake.
    width: usize,
    /// It may come again, where files were joined.
    header: Vec<String>,
}

pub(super) fn read(input: &Input) -> Result<Arrows> {
    let rows = Rows::of(input)?;
    let sample = rows.sample()?;
    let layout = match named_columns(input, &rows, &sample)? {
        Some(layout) => layout,
        None => unnamed_columns(input, &rows, &sample)?,
    };
    let (mut arrows, mut first_lone) = (Arrows::default(), None);
    rows.each(&mut |row| {
        if row.byte < layout.start || row.cells == layout.header {
            return Ok(ControlFlow::Continue(()));
        }
        let (from, to, weight) = layout.cells(input, &row)?;
        let from = arrows.node(from, input.budget)?;
        if to.is_empty() {
            first_lone.get_or_insert(row.byte);
        } else {
            let to = arrows.node(to, input.budget)?;
            arrows.add(from, to, input.budget)?;
            arrows.weights.extend(weight);
        }
        Ok(ControlFlow::Continue(()))
    })?;
    if let Some(byte) = first_lone {
        if arrows.ends.is_empty() {
            return Err(input.error(byte, "no row has two columns").help(
                "write an edge as two names, separated by a comma, a semicolon, a tab or spaces",
            ));
        }
        input.warning(byte, "a row with one name is read as a node, and adds no edge");
    }
    let arrows = arrows.resolved();
    warn_of_counts(input, &sample, &arrows);
    Ok(arrows)
}

pub(super) fn read_counted(input: &Input) -> Result<Arrows> {
    let rows = Rows::of(input)?;
    let sample = rows.sample()?;
    let start = sample.first().map_or(0, |(byte, _)| *byte);
    let Some((nodes, edges)) = counts(&sample) else {
        return Err(input.error(start, "--counted expects the numbers of nodes and edges here"));
    };
    let width = sample.get(1).map_or(2, |(_, cells)| cells.len().clamp(2, 3));
    let layout = Layout::plain(start + 1, 0, width);
    let (mut arrows, mut has_zero, mut last_at) = (Arrows::default(), false, None);
    rows.each(&mut |row| {
        if row.byte >= layout.start {
            let (from, to, weight) = layout.cells(input, &row)?;
            let [from, to] = [from, to].map(|name| {
                let number = count(name).filter(|&number| number <= nodes);
                let why = || format!("`{name}` is not the number of one of the {nodes} nodes");
                number.ok_or_else(|| input.error(row.byte, why()))
            });
            let (from, to) = (from?, to?);
            has_zero |= from.min(to) == 0;
            last_at = last_at.or((from.max(to) == nodes).then_some(row.byte));
            arrows.add(from, to, input.budget)?;
            arrows.weights.extend(weight);
        }
        Ok(ControlFlow::Continue(()))
    })?;
    if let Some(byte) = last_at.filter(|_| has_zero) {
        let why = format!("there is a node 0, so there cannot be a node {nodes} among {nodes}");
        return Err(input.error(byte, why));
    } else if arrows.ends.len() != edges {
        let why = format!("this row promises {edges} edges, and {} follow", arrows.ends.len());
        return Err(input.error(start, why));
    }
    let base = u32::from(!has_zero);
    input.budget.admit(128 * u64::from(nodes))?;
    for place in 0..nodes {
        arrows.node(&(place + base).to_string(), input.budget)?;
    }
    arrows.ends.iter_mut().for_each(|(from, to)| (*from, *to) = (*from - base, *to - base));
    Ok(arrows)
}

/// The first row, read as the numbers of nodes and edges.
fn counts(sample: &Sample) -> Option<(u32, usize)> {
    let [nodes, edges] = &sample.first()?.1[..] else { return None };
    Some((count(nodes)?, count(edges)? as usize))
}

fn count(text: &str) -> Option<u32> {
    text.parse().ok().or_else(|| whole_number(text)?.try_into().ok())
}

fn warn_of_counts(input: &Input, sample: &Sample, arrows: &Arrows) {
    let Some((nodes, edges)) = counts(sample) else { return };
    let is_in_range =
        |&node: &u32| arrows.names[node as usize].parse().is_ok_and(|n: u32| n <= nodes);
    // With weights, the row was too short to be read as an edge.
    let rest = arrows.ends.get(usize::from(arrows.weights.is_empty())..).unwrap_or_default();
    if edges == rest.len() && rest.iter().all(|(from, to)| is_in_range(from) && is_in_range(to)) {
        let why = "this row could be the numbers of nodes and edges; if it is, add --counted";
        input.warning(sample[0].0, why);
    }
}

impl Layout {
    fn plain(start: usize, indent: usize, columns: usize) -> Self {
        let (weight, width) = ((columns > 2).then_some(indent + 2), indent + columns);
        Self { start, from: indent, to: indent + 1, weight, width, header: Vec::new() }
    }

    /// The second name is empty if the row has just one.
    fn cells<'a>(&self, input: &Input, row: &Row<'a>) -> Result<(&'a str, &'a str, Option<i64>)> {
        let cell = |column: usize| row.cells.get(column).copied().unwrap_or_default();
        let (from, to, error) = (cell(self.from), cell(self.to), |why| input.error(row.byte, why));
        if row.cells.len() > self.width {
            let why = format!("this row has {} cells, and not {}", row.cells.len(), self.width);
            return Err(error(why).help(
                "an edge is two names and perhaps a weight; quote a name that has a separator in it",
            ));
        } else if from.is_empty() {
            return Err(error("this edge starts at no node".into()));
        } else if [from, to].iter().any(|name| name.bytes().any(|it| matches!(it, b'\n' | b'\r'))) {
            return Err(error("a quote opens in this row, and does not close in it".into()));
        }
        let weight = match self.weight.map(cell) {
            None => None,
            Some("") if to.is_empty() => None,
            Some(_) if to.is_empty() => return Err(error("this edge leads to no node".into())),
            Some("") => return Err(error("this edge has no weight, and others have".into())),
            Some(text) => Some(weight(text).ok_or_else(|| {
                let text = shortened(text);
                error(format!("the weight `{text}` is not a whole number from 0 to 10^18"))
            })?),
        };
        Ok((from, to, weight))
    }
}

fn weight(text: &str) -> Option<i64> {
    whole_number(text).filter(|whole| (0..=10i128.pow(18)).contains(whole)).map(|it| it as i64)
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

/// The layout that a header of well-known words gives.
fn named_columns(input: &Input, rows: &Rows, sample: &Sample) -> Result<Option<Layout>> {
    for (index, (byte, header)) in sample.iter().enumerate().take(MOST_TITLES) {
        let bare = |cell: &String| cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let column = |words: &[&str]| header.iter().position(|cell| words.contains(&&*bare(cell)));
        let (Some(from), Some(to)) = (column(&FROM), column(&TO)) else { continue };
        if comes_again(rows, header, [from, to])? {
            break;
        }
        let (rest, third) = (&sample[index + 1..], from.max(to) + 1);
        let width = header.len().max(third + usize::from(is_numeric(rest, third)));
        let is_third = width == third + 1
            && rest.iter().any(|it| it.1.get(third).is_some_and(|it| is_number(it)));
        let weight = column(&WEIGHT).or(is_third.then_some(third));
        if let Some(name) = header.get(third).filter(|_| is_third && column(&WEIGHT).is_none()) {
            let why = format!("the column `{}` is read as weights", shortened(name));
            input.warning(*byte, why);
        }
        let could_be_edge = |cells: &[String]| {
            [from, to].iter().all(|&at| cells.get(at).is_some_and(|it| !it.is_empty()))
        };
        if let Some((title, _)) = sample[..index].iter().find(|(_, cells)| could_be_edge(cells)) {
            input.warning(*title, "this row is passed over, since a header comes after it");
        }
        return Ok(Some(Layout {
            start: byte + 1,
            from,
            to,
            weight,
            width,
            header: header.clone(),
        }));
    }
    Ok(None)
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
        let why =
            "this row is read as an edge; if it is a header, name its columns `from` and `to`";
        input.warning(*byte, why);
    }
    Ok(Layout::plain(start, indent, columns))
}
