//! Edge lists, plain or as a contest gives them.

use std::ops::ControlFlow;

use hashbrown::HashSet;

use super::Input;
use super::arrows::Arrows;
use super::cells::{Row, Rows};
use super::columns::{Layout, NAME_THE_COLUMNS, Sample};
use crate::game::Result;
use crate::text::{shortened, whole_number};

pub(super) fn read(input: &Input) -> Result<Arrows> {
    let rows = Rows::of(input)?;
    let sample = rows.sample()?;
    let layout = Layout::of(input, &rows, &sample)?;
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
            let direction = layout.direction.and_then(|column| row.cells.get(column));
            if direction.is_some_and(|cell| cell.eq_ignore_ascii_case("undirected")) {
                arrows.add_reverse(arrows.ends.len() - 1, input.budget)?;
            }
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
    let arrows = merge_floats(input, arrows.resolved())?;
    warn_of_counts(input, &sample, &arrows);
    Ok(arrows)
}

pub(super) fn read_counted(input: &Input) -> Result<Arrows> {
    let rows = Rows::of(input)?;
    let sample = rows.sample()?;
    let start = sample.first().map_or(0, |(byte, _)| *byte);
    let first = sample.first().map_or(&[][..], |(_, cells)| cells);
    let (counts, others) = first.split_at(first.len().min(2));
    let are_numbers = others.iter().all(|cell| whole_number(cell).is_some());
    let Some((nodes, edges)) = counts_in(counts).filter(|_| are_numbers) else {
        return Err(input.error(start, "--counted expects the numbers of nodes and edges here"));
    };
    if let Some(third) = others.first() {
        let why = format!(
            "only the two counts are read here; if {third} is the start, give node={third}"
        );
        input.warning(start, why);
    }
    let layout = match input.options.columns.is_empty() {
        true => Layout::plain(0, 0, sample.get(1).map_or(2, |(_, cells)| cells.len().clamp(2, 3))),
        false => Layout::of(input, &rows, &sample[1..])?,
    };
    let layout = Layout { start: layout.start.max(start + 1), ..layout };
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
pub(super) fn counts(sample: &Sample) -> Option<(u32, usize)> {
    counts_in(&sample.first()?.1)
}

fn counts_in(cells: &[String]) -> Option<(u32, usize)> {
    let [nodes, edges] = cells else { return None };
    Some((count(nodes)?, count(edges)? as usize))
}

fn count(text: &str) -> Option<u32> {
    text.parse().ok().or_else(|| whole_number(text)?.try_into().ok())
}

fn warn_of_counts(input: &Input, sample: &Sample, arrows: &Arrows) {
    let first = sample.first().and_then(|(_, cells)| cells.get(..2));
    let Some((nodes, edges)) = first.and_then(counts_in) else { return };
    let is_in_range =
        |&node: &u32| arrows.names[node as usize].parse().is_ok_and(|n: u32| n <= nodes);
    // A row of two was too short to be read as an edge with a weight.
    let is_edge = arrows.weights.is_empty() || sample[0].1.len() > 2;
    let rest = arrows.ends.get(usize::from(is_edge)..).unwrap_or_default();
    if edges == rest.len() && rest.iter().all(|(from, to)| is_in_range(from) && is_in_range(to)) {
        let why = "this row could be the numbers of nodes and edges; if it is, add --counted";
        input.warning(sample[0].0, why);
    }
}

impl Layout {
    /// The second name is empty if the row has just one.
    fn cells<'a>(&self, input: &Input, row: &Row<'a>) -> Result<(&'a str, &'a str, Option<i64>)> {
        let cell = |column: usize| row.cells.get(column).copied().unwrap_or_default();
        let (from, to, error) = (cell(self.from), cell(self.to), |why| input.error(row.byte, why));
        if row.cells.len() > self.width {
            let why = format!("this row has {} cells, and not {}", row.cells.len(), self.width);
            let note = "an edge is two names and perhaps a weight; a name that has a separator in \
                        it needs quotes";
            return Err(error(why).note(note).help(NAME_THE_COLUMNS));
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
                    .help("to leave the weights out, give just two columns with --columns FROM,TO")
            })?),
        };
        Ok((from, to, weight))
    }
}

fn weight(text: &str) -> Option<i64> {
    whole_number(text).filter(|whole| (0..=10i128.pow(18)).contains(whole)).map(|it| it as i64)
}

/// pandas writes a column of integers that has a gap as `2.0`, and the other column as `2`.
fn merge_floats(input: &Input, arrows: Arrows) -> Result<Arrows> {
    fn whole(name: &str) -> &str {
        name.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(name)
    }
    let floats = arrows.names.iter().filter(|name| whole(name) != *name);
    let floats: HashSet<_> = floats.map(|name| whole(name).to_owned()).collect();
    let Some(twice) = arrows.names.iter().find(|name| floats.contains(name.as_str())) else {
        return Ok(arrows);
    };
    // Beside `2.1` they may be versions, or sections.
    if arrows.names.iter().any(|name| whole(name).contains('.')) {
        (input.warn)(format!("{}: `{twice}` and `{twice}.0` are read as two nodes", input.name));
        return Ok(arrows);
    }
    arrows.renamed(whole, input.budget)
}
