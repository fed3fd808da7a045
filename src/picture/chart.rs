//! The values of one or two sweeps, laid out in cells.

use hashbrown::{HashMap, HashSet};

use super::{Accent, Palette, Reading};
use crate::game::{Error, ErrorKind, Result};
use crate::lang::{Setting, Value};
use crate::load::Settings;
use crate::plan::{Family, Grounds, Question, Row, Sweep};

/// Marks a cell that has no start, as when a `require` refuses it.
const BLANK: u32 = u32::MAX;

pub(crate) struct Axis {
    pub name: String,
    pub setting: Setting,
    /// In rising order.
    pub values: Vec<Value>,
}

pub(crate) struct Chart {
    pub across: Axis,
    pub up: Option<Axis>,
    /// Each that occurs, once.
    pub readings: Vec<Reading>,
    /// Row by row from the bottom, places in `readings`.
    cells: Vec<u32>,
    pub grounds: Grounds,
}

impl Axis {
    /// `last` is where the value before was, which is nearly always next door.
    fn place(&self, value: &Value, last: usize) -> usize {
        let near = [last, last + 1].into_iter().find(|&at| self.values.get(at) == Some(value));
        near.unwrap_or_else(|| self.values.partition_point(|lower| lower < value))
    }

    /// The first and the last value, if they are integers.
    pub(super) fn ends(&self) -> Option<[i128; 2]> {
        let number =
            |value: Option<&Value>| value?.as_i128().filter(|n| n.unsigned_abs() < 1 << 96);
        Some([number(self.values.first())?, number(self.values.last())?])
    }
}

impl Chart {
    /// Solves the sweeps, the first across and the second up, unless they fill over `most_cells`.
    pub fn solve(
        family: &mut Family,
        settings: &Settings,
        question: Question,
        most_cells: usize,
    ) -> Result<Self> {
        let mut axes = axes(family, settings, most_cells)?.into_iter();
        let across = axes.next().ok_or_else(|| {
            Error::new(ErrorKind::Input, "there is no sweep to draw")
                .help("give one, such as pile=1..100, or two for a map")
        })?;
        let (readings, cells, grounds) = Default::default();
        let mut chart = Self { across, up: axes.next(), readings, cells, grounds };
        let [width, height] = chart.size();
        family.budget.admit(4 * (width * height) as u64)?;
        chart.cells = vec![BLANK; width * height];

        let places: Vec<_> = settings.sweeps().map(|(place, _)| place).collect();
        let (kind, mut known, mut x, mut y) = (family.program.kind, HashMap::new(), 0, 0);
        let mut fill = |Row { values, reply }: Row| {
            let value = reply.value(kind);
            let reading = Reading::new(value, reply.distance, reply.grundy);
            x = chart.across.place(&values[places[0]], x);
            y = chart.up.as_ref().map_or(0, |up| up.place(&values[places[1]], y));
            chart.cells[y * width + x] = *known.entry(reading).or_insert_with(|| {
                chart.readings.push(reading);
                chart.readings.len() as u32 - 1
            });
            Ok(())
        };
        let swept = Sweep { settings, question, only: None, each: Some(&mut fill) }.run(family)?;
        chart.grounds = swept.grounds;
        if chart.readings.is_empty() {
            let message = "there is nothing to draw: the sweep has no start that the rules allow";
            return Err(Error::new(ErrorKind::Input, message));
        }
        Ok(chart)
    }

    pub fn palette(&self) -> Palette {
        Palette::new(self.readings.iter().copied(), Accent::Losses)
    }

    /// The number of cells across and up.
    pub fn size(&self) -> [usize; 2] {
        [self.across.values.len(), self.up.as_ref().map_or(1, |up| up.values.len())]
    }

    /// For each cell, row by row from the bottom, its place in `readings`.
    pub fn cells(&self) -> impl Iterator<Item = Option<usize>> {
        self.cells.iter().map(|&cell| (cell != BLANK).then_some(cell as usize))
    }

    /// The cells that are not blank: where each is, and its place in `readings`.
    pub(super) fn points(&self) -> impl Iterator<Item = ([usize; 2], usize)> {
        let [width, _] = self.size();
        let cells = self.cells().enumerate();
        cells.filter_map(move |(at, cell)| Some(([at % width, at / width], cell?)))
    }
}

/// Walks the sweeps without solving, so that a refusal is quick.
fn axes(family: &Family, settings: &Settings, most_cells: usize) -> Result<Vec<Axis>> {
    let mut seen: Vec<_> = settings.sweeps().map(|sweep| (sweep, HashSet::new())).collect();
    if seen.len() > 2 {
        let message = format!("a picture has room for two sweeps, and here are {}", seen.len());
        return Err(Error::new(ErrorKind::Input, message).help("give the others one value each"));
    }
    settings.for_each(&family.program, &family.budget, &mut |_, values| {
        for ((place, _), distinct) in &mut seen {
            if distinct.len() == distinct.capacity() {
                family.budget.admit(4 * (size_of::<Value>() * distinct.len()) as u64)?;
            }
            distinct.insert(values[*place].clone());
        }
        if seen.iter().map(|(_, distinct)| distinct.len()).product::<usize>() <= most_cells {
            return Ok(());
        }
        let message = format!("this sweep is too large to draw: it has over {most_cells} cells");
        Err(Error::new(ErrorKind::Limit, message).help("sweep a smaller range"))
    })?;
    let axes = seen.into_iter().map(|((_, assignment), distinct)| {
        let mut values = Vec::from_iter(distinct);
        values.sort_unstable();
        let sort = family.program.setting_sort(assignment.setting);
        let values = values.iter().map(|value| sort.show(value)).collect();
        Axis { name: assignment.name.clone(), setting: assignment.setting, values }
    });
    Ok(axes.collect())
}
