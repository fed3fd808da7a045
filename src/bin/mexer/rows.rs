//! The forms that a sweep's rows are printed in.

use std::collections::HashMap;

use mexer::questions::{About, Accent, Datum, Rgb, Row, Swatch, Tabulate, Valuation};
use mexer::{Error, ErrorKind, Kind, Outcome, Result, Value};

use crate::output::{Output, write_failure};
use crate::words::{grundy_text, joined};

/// A table's columns are sized by this many of its first rows.
const ROWS_MEASURED: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Json,
    Csv,
    BFile,
    /// The swept values alone, on one line.
    List,
    /// The first sweep down, the second across.
    Grid,
    Table,
}

pub(super) struct RowWriter<'a> {
    format: Format,
    output: &'a mut Output,
    about: About,
    wanted: Tabulate,
    /// Whether fractions are asked for, and whether residues are.
    pub exact_columns: [bool; 2],
    rows: u64,
    last_index: Option<i128>,
    /// Rows of cells that wait to be laid out.
    waiting: Vec<Vec<String>>,
    widths: Vec<usize>,
    /// What each text in a grid's cells stands for.
    valuations: HashMap<String, Valuation>,
}

impl<'a> RowWriter<'a> {
    pub fn new(format: Format, about: About, wanted: Tabulate, output: &'a mut Output) -> Self {
        let (waiting, widths, valuations) = Default::default();
        Self {
            format,
            output,
            about,
            wanted,
            exact_columns: [false; 2],
            rows: 0,
            last_index: None,
            waiting,
            widths,
            valuations,
        }
    }

    /// Waits for the first row, so that a question that is refused prints nothing.
    fn write_header(&mut self) -> Result<()> {
        match self.format {
            Format::Json => {
                self.output.json_closer = "]";
                self.output.text("{\"rows\":[")
            }
            Format::Csv | Format::Table => {
                let columns = [
                    (if self.about.has_chance { "expected" } else { self.about.kind.name() }, true),
                    ("fraction", self.about.has_chance && self.exact_columns[0]),
                    ("residue", self.exact_columns[1]),
                    ("distance", self.wanted.distance),
                    ("grundy", self.wanted.grundy),
                    ("class", self.wanted.value),
                    ("temperature", self.wanted.value),
                    ("mean", self.wanted.value),
                    ("value", self.wanted.value),
                    ("best_move", self.wanted.best),
                    ("source", self.format == Format::Csv),
                ];
                let columns = columns.into_iter().filter(|it| it.1).map(|it| it.0.to_owned());
                self.cells(self.about.sweeps.iter().cloned().chain(columns).collect())
            }
            _ => Ok(()),
        }
    }

    pub fn write(&mut self, row: &Row) -> Result<()> {
        let (Row { at, valuation, .. }, is_first) = (row, self.rows == 0);
        if is_first {
            self.write_header()?;
        }
        self.rows += 1;
        // Where a row is one number, a distance that was asked for comes before an unasked Grundy value.
        let mut single = *valuation;
        single.grundy = single.grundy.filter(|_| self.wanted.grundy || !self.wanted.distance);
        match self.format {
            Format::Json => {
                self.output.text(if is_first { "" } else { "," })?;
                self.output.value(row)?;
            }
            Format::List => {
                self.output.text(format_args!("{}{}", if is_first { "" } else { ", " }, at[0].1))?
            }
            Format::BFile => {
                let number = self.b_file_number(&at[0].1)?;
                match self.wanted.only {
                    Some(_) => self.output.line(format_args!("{} {number}", self.rows))?,
                    None if row.exact.exits.is_some() => {
                        self.output.line(format_args!("{number} -1"))?
                    }
                    None => self.output.line(format_args!("{number} {}", term(single)))?,
                }
            }
            Format::Grid => {
                let cell = if row.exact.exits.is_some() { "∞".into() } else { grid_cell(single) };
                if row.exact.exits.is_none() {
                    self.valuations.insert(cell.clone(), single);
                }
                self.waiting.push(vec![at[0].1.to_string(), at[1].1.to_string(), cell])
            }
            Format::Csv | Format::Table => {
                let nothing = if self.format == Format::Csv { "" } else { "-" };
                let mut cells: Vec<_> = at.iter().map(|(_, value)| value.to_string()).collect();
                cells.push(valuation.value.to_string());
                cells.extend(row.exact.fraction.clone());
                cells.extend(
                    self.exact_columns[1]
                        .then(|| row.exact.residue.map_or(nothing.into(), |it| it.to_string())),
                );
                cells.extend(
                    valuation.distance.map(|it| it.map_or(nothing.into(), |n| n.to_string())),
                );
                cells.extend(grundy_text(valuation, &row.exact).filter(|_| self.wanted.grundy));
                cells.extend(row.canonical.iter().flat_map(|it| {
                    [
                        it.class.to_string(),
                        it.temperature.clone(),
                        it.mean.clone(),
                        it.value.clone(),
                    ]
                }));
                cells.extend(row.best_move.clone().map(|best| best.unwrap_or(nothing.into())));
                cells.extend((self.format == Format::Csv).then(|| row.source.name().into()));
                self.cells(cells)?;
            }
        }
        self.output.pause()
    }

    /// The swept value as a b-file's index, or as its term where rows are filtered.
    fn b_file_number(&mut self, value: &Datum) -> Result<i128> {
        let (name, last) =
            (&self.about.sweeps[0], self.last_index.filter(|_| self.wanted.only.is_none()));
        let fault = match (value.as_integer(), last) {
            (Some(number), Some(last)) if number != last + 1 => {
                format!("consecutive indices, and `{name}` goes from {last} to {number}")
            }
            (Some(number), _) => return Ok(*self.last_index.insert(number)),
            (None, _) => format!("a sweep over integers, and `{name}` is {value}"),
        };
        self.output.retract();
        Err(Error::new(ErrorKind::Input, format!("--bfile needs {fault}"))
            .help("sweep a range such as 0..100, or use --csv"))
    }

    pub fn finish(mut self) -> Result<()> {
        if self.rows == 0 {
            self.write_header()?;
        }
        match self.format {
            Format::Json => self.output.line("]}"),
            Format::List => self.output.line(if self.rows == 0 { "(none)" } else { "" }),
            Format::Grid => self.write_grid(),
            _ => self.write_waiting(),
        }
    }

    /// Prints the rows so far, of a sweep that a cap has cut short.
    pub fn stop(self) -> Result<()> {
        match self.format {
            _ if self.rows == 0 => Ok(()),
            // The error will close the object.
            Format::Json => self.output.send(),
            _ => self.finish(),
        }
    }

    fn cells(&mut self, cells: Vec<String>) -> Result<()> {
        if self.format == Format::Csv {
            let mut record = csv::WriterBuilder::new().buffer_capacity(128).from_writer(Vec::new());
            let written = record
                .write_record(cells.into_iter().map(inert))
                .map_err(std::io::Error::from)
                .and_then(|()| record.flush());
            written.map_err(write_failure)?;
            return self.output.text(String::from_utf8_lossy(record.get_ref()));
        }
        self.waiting.push(cells);
        if self.rows as usize >= ROWS_MEASURED { self.write_waiting() } else { Ok(()) }
    }

    fn write_waiting(&mut self) -> Result<()> {
        for row in &self.waiting {
            self.widths.resize(self.widths.len().max(row.len()), 0);
            self.widths
                .iter_mut()
                .zip(row)
                .for_each(|(width, cell)| *width = cell.chars().count().max(*width));
        }
        let gap = if self.format == Format::Grid { " " } else { "  " };
        let mut swatches = HashMap::new();
        if !self.valuations.is_empty() && self.output.has_colour() {
            let valuations: Vec<_> = self.valuations.values().copied().collect();
            swatches.extend(self.valuations.keys().zip(Swatch::of(&valuations, Accent::Losses)));
        }
        self.waiting.drain(..).enumerate().try_for_each(|(y, row)| {
            let padded = row.iter().zip(&self.widths).enumerate().map(|(x, (cell, &width))| {
                let text = " ".repeat(width - cell.chars().count()) + cell;
                let Some(swatch) = swatches.get(cell).filter(|_| x > 0 && y > 0) else {
                    return text;
                };
                let colour = |Rgb([red, green, blue])| anstyle::RgbColor(red, green, blue);
                let style = colour(swatch.ink).on(colour(swatch.fill));
                format!("{style}{text}{style:#}")
            });
            self.output.line(joined(padded, gap).trim_end())
        })
    }

    fn write_grid(&mut self) -> Result<()> {
        let mut grid = vec![vec![self.about.sweeps.join("\\")]];
        let mut labels: Vec<_> = self.waiting.iter().map(|cell| &cell[1]).collect();
        let mut places = HashMap::new();
        labels.retain(|&label| places.insert(label.clone(), 0).is_none());
        // When the second sweep depends on the first, its values come in no useful order.
        labels.sort_by_key(|label| label.parse::<i128>().ok());
        for label in labels {
            places.insert(label.clone(), grid[0].len());
            grid[0].push(label.clone());
        }
        for row in self.waiting.chunk_by(|a, b| a[0] == b[0]) {
            let mut cells = vec![row[0][0].clone()];
            for cell in row {
                cells.resize(cells.len().max(places[&cell[1]] + 1), String::new());
                cells[places[&cell[1]]].clone_from(&cell[2]);
            }
            grid.push(cells);
        }
        self.waiting = grid;
        self.write_waiting()?;
        if self.about.kind != Kind::Outcome || self.wanted.grundy || self.about.has_chance {
            return Ok(());
        }
        let distance = if self.wanted.distance { ", in so many moves" } else { "" };
        self.output
            .line(format_args!("\nThe player to move wins (W), draws (D) or loses (L){distance}."))
    }
}

/// Keeps a spreadsheet from running a name as a formula.
fn inert(cell: String) -> String {
    let is_live =
        cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']);
    if is_live && !cell.parse::<f64>().is_ok_and(f64::is_finite) {
        format!("'{cell}")
    } else {
        cell
    }
}

fn grid_cell(keys: Valuation) -> String {
    match (keys.grundy, keys.value) {
        (Some(grundy), _) => grundy.to_string(),
        (None, Value::Outcome(outcome)) => {
            let distance =
                keys.distance.flatten().map(|distance| distance.to_string()).unwrap_or_default();
            format!("{}{distance}", ["L", "D", "W"][(outcome as i64 + 1) as usize])
        }
        (None, value) => value.to_string(),
    }
}

/// A b-file holds only integers, so there -1 stands for a draw, no distance or an infinite cost.
fn term(keys: Valuation) -> i128 {
    match (keys.grundy, keys.distance, keys.value) {
        (Some(grundy), ..) => grundy.into(),
        (_, Some(distance), _) => distance.map_or(-1, i128::from),
        (.., Value::Outcome(Outcome::Win)) => 1,
        (.., Value::Outcome(Outcome::Loss)) => 0,
        (.., Value::Score(n) | Value::Cost(Some(n))) => n.into(),
        _ => -1,
    }
}
