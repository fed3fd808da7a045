//! The forms that a sweep's rows are printed in.

use std::sync::Arc;

use hashbrown::HashMap;
use serde::Serialize;

use super::json::{Json, Named, ValueKeys, source_name, value_name};
use super::output::{Output, write_failure};
use super::words::joined;
use crate::game::{self, Budget, Error, ErrorKind, Kind, Outcome, Result};
use crate::lang::{Names, Program, Setting, Value};
use crate::picture::{Accent, Palette, Reading, Rgb};
use crate::query::{Best, Question, Row, Settings, Source};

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
    /// The place and the name of each swept setting.
    swept: Vec<(usize, String)>,
    /// The place of the setting whose values have names, and those.
    named: Option<(usize, Arc<Names>)>,
    kind: Kind,
    question: Question,
    is_filtered: bool,
    rows: u64,
    last_index: Option<i128>,
    /// Rows of cells that wait to be laid out.
    waiting: Vec<Vec<String>>,
    widths: Vec<usize>,
    /// What each text in a grid's cells stands for.
    readings: HashMap<String, Reading>,
}

#[derive(Serialize)]
struct RowObject<'a> {
    at: Named,
    #[serde(flatten)]
    value: ValueKeys,
    #[serde(skip_serializing_if = "Option::is_none")]
    best_move: Option<Option<String>>,
    #[serde(flatten)]
    source: Json<&'a Source>,
}

impl<'a> RowWriter<'a> {
    pub fn new(
        format: Format,
        settings: &Settings,
        program: &Program,
        question: Question,
        is_filtered: bool,
        output: &'a mut Output,
    ) -> Result<Self> {
        let swept: Vec<_> =
            settings.sweeps().map(|(place, assignment)| (place, assignment.name.clone())).collect();
        let field = settings.list.iter().position(|it| matches!(it.setting, Setting::Field(_)));
        let (named, kind) = (field.zip(program.names.clone()), program.kind);
        let columns = [
            (value_name(kind), true),
            ("distance", question.distance),
            ("grundy", question.grundy),
            ("best_move", question.best != Best::NotWanted),
            ("source", format == Format::Csv),
        ];
        let columns =
            columns.into_iter().filter(|(_, wanted)| *wanted).map(|(name, _)| name.to_owned());
        let header = swept.iter().map(|(_, name)| name.clone()).chain(columns).collect();
        let mut writer = Self {
            format,
            output,
            swept,
            named,
            kind,
            question,
            is_filtered,
            rows: 0,
            last_index: None,
            waiting: Vec::new(),
            widths: Vec::new(),
            readings: HashMap::new(),
        };
        match format {
            Format::Json => {
                writer.output.json_closer = "]";
                writer.output.text("{\"rows\":[")?;
            }
            Format::Csv | Format::Table => writer.cells(header)?,
            _ => {}
        }
        Ok(writer)
    }

    pub fn write(&mut self, row: &Row) -> Result<()> {
        let value = ValueKeys::of_reply(self.kind, self.question, &row.reply);
        // Where a row is one number, a distance that was asked for comes before an unasked Grundy value.
        let single = ValueKeys {
            grundy: value.grundy.filter(|_| self.question.grundy || !self.question.distance),
            ..value
        };
        let best_move = (self.question.best != Best::NotWanted)
            .then(|| row.reply.best_move.as_ref().map(ToString::to_string));
        let shown = |&(place, _): &(usize, String)| match &self.named {
            Some((named, names)) if *named == place => names.text(&row.values[place]),
            _ => row.values[place].clone(),
        };
        let at: Vec<_> = self.swept.iter().map(shown).collect();
        let is_first = self.rows == 0;
        self.rows += 1;
        match self.format {
            Format::Json => {
                let at = Named(
                    self.swept
                        .iter()
                        .zip(at)
                        .map(|((_, name), value)| (name.clone(), value))
                        .collect(),
                );
                self.output.text(if is_first { "" } else { "," })?;
                self.output.value(&RowObject {
                    at,
                    value,
                    best_move,
                    source: Json(&row.reply.source),
                })?;
            }
            Format::List => {
                self.output.text(format_args!("{}{}", if is_first { "" } else { ", " }, at[0]))?
            }
            Format::BFile => {
                let number = self.b_file_number(&at[0])?;
                match self.is_filtered {
                    true => self.output.line(format_args!("{} {number}", self.rows))?,
                    false => self.output.line(format_args!("{number} {}", term(single)))?,
                }
            }
            Format::Grid => {
                let reading = Reading::new(value.value, value.distance.flatten(), single.grundy);
                self.readings.insert(grid_cell(single), reading);
                self.waiting.push(vec![at[0].to_string(), at[1].to_string(), grid_cell(single)])
            }
            Format::Csv | Format::Table => {
                let nothing = if self.format == Format::Csv { "" } else { "-" };
                let mut cells: Vec<_> =
                    at.iter().map(ToString::to_string).chain([value.value.to_string()]).collect();
                cells.extend(
                    value
                        .distance
                        .map(|distance| distance.map_or(nothing.into(), |n| n.to_string())),
                );
                cells.extend(
                    value.grundy.filter(|_| self.question.grundy).map(|grundy| grundy.to_string()),
                );
                cells.extend(best_move.map(|best| best.unwrap_or(nothing.into())));
                cells.extend(
                    (self.format == Format::Csv).then(|| source_name(&row.reply.source).into()),
                );
                self.cells(cells)?;
            }
        }
        self.output.pause()
    }

    /// The swept value as a b-file's index, or as its term where rows are filtered.
    fn b_file_number(&mut self, value: &Value) -> Result<i128> {
        let (name, last) = (&self.swept[0].1, self.last_index.filter(|_| !self.is_filtered));
        let fault = match (value.as_i128(), last) {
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

    pub fn finish(mut self, budget: &Budget) -> Result<()> {
        match self.format {
            Format::Json => self.output.line("]}"),
            Format::List => self.output.line(if self.rows == 0 { "(none)" } else { "" }),
            Format::Grid => self.write_grid(budget),
            _ => self.write_waiting(),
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
        let palette = self
            .output
            .has_colour()
            .then(|| Palette::new(self.readings.values().copied(), Accent::Losses));
        self.waiting.drain(..).enumerate().try_for_each(|(y, row)| {
            let padded = row.iter().zip(&self.widths).enumerate().map(|(x, (cell, &width))| {
                let text = " ".repeat(width - cell.chars().count()) + cell;
                let reading = self.readings.get(cell).filter(|_| x > 0 && y > 0);
                let Some((palette, &reading)) = palette.as_ref().zip(reading) else { return text };
                let colour = |Rgb([red, green, blue])| anstyle::RgbColor(red, green, blue);
                let style =
                    colour(palette.colour(reading).ink()).on(colour(palette.colour(reading)));
                format!("{style}{text}{style:#}")
            });
            self.output.line(joined(padded, gap).trim_end())
        })
    }

    fn write_grid(&mut self, budget: &Budget) -> Result<()> {
        let mut grid = vec![vec![format!("{}\\{}", self.swept[0].1, self.swept[1].1)]];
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
            budget.poll()?;
            let mut cells = vec![row[0][0].clone()];
            for cell in row {
                cells.resize(cells.len().max(places[&cell[1]] + 1), String::new());
                cells[places[&cell[1]]].clone_from(&cell[2]);
            }
            grid.push(cells);
        }
        self.waiting = grid;
        self.write_waiting()?;
        if self.kind != Kind::Outcome || self.question.grundy {
            return Ok(());
        }
        let distance = if self.question.distance { ", in so many moves" } else { "" };
        self.output
            .line(format_args!("\nThe player to move wins (W), draws (D) or loses (L){distance}."))
    }
}

/// Keeps a spreadsheet from running a name as a formula.
fn inert(cell: String) -> String {
    let is_live =
        cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']);
    if is_live && cell.parse::<i128>().is_err() { format!("'{cell}") } else { cell }
}

fn grid_cell(keys: ValueKeys) -> String {
    match (keys.grundy, keys.value) {
        (Some(grundy), _) => grundy.to_string(),
        (None, game::Value::Outcome(outcome)) => {
            let distance =
                keys.distance.flatten().map(|distance| distance.to_string()).unwrap_or_default();
            format!("{}{distance}", ["L", "D", "W"][(outcome as i64 + 1) as usize])
        }
        (None, value) => value.to_string(),
    }
}

/// A b-file holds only integers, so there -1 stands for a draw, no distance or an infinite cost.
fn term(keys: ValueKeys) -> i128 {
    match (keys.grundy, keys.distance, keys.value) {
        (Some(grundy), ..) => grundy.into(),
        (_, Some(distance), _) => distance.map_or(-1, i128::from),
        (.., game::Value::Outcome(Outcome::Draw) | game::Value::Cost(None)) => -1,
        (.., game::Value::Outcome(outcome)) => (outcome == Outcome::Win).into(),
        (.., game::Value::Score(n) | game::Value::Cost(Some(n))) => n.into(),
    }
}
