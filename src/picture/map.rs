//! Two sweeps as a map, with a cell for each start.

use std::collections::BTreeMap;
use std::ops::Range;

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::chart::Axis;
use super::frame::{Canvas, Drawn, Frame, middle};
use super::palette::Family;
use super::{Chart, Rgb};

/// The side of a map in pixels: what is aimed at, and the most. Past that, cells share a pixel.
const USUAL_SIDE: usize = 700;
const LONGEST_SIDE: usize = 4200;
const LARGEST_CELL: usize = 48;
/// Cells of at least this many pixels are ruled off.
const RULED_CELL: usize = 9;
/// A family that has under one cell in so many is drawn large enough to see.
const RARE: usize = 50;

pub(super) struct Map<'a> {
    chart: &'a Chart,
    pub frame: Frame,
    /// Of each of the chart's readings.
    colours: Vec<Rgb>,
    /// How many cells each family has, the commonest first.
    families: Vec<(Family, usize)>,
}

impl<'a> Map<'a> {
    pub fn new(chart: &'a Chart, up: &Axis) -> Self {
        let counts = chart.size();
        let mut cells = counts.map(|count| USUAL_SIDE.div_ceil(count).min(LARGEST_CELL));
        let [few, many] = [counts[0].min(counts[1]), counts[0].max(counts[1])];
        if many <= 3 * few {
            cells = [cells[0].min(cells[1]); 2];
        }
        let [width, height] = [0, 1].map(|i| (counts[i] * cells[i]).min(LONGEST_SIDE) as i32);
        let unit = (f64::from(width.max(height)) / 800.0).max(1.0);
        let room = |units: i32| (f64::from(units) * unit) as i32;

        let palette = chart.palette();
        let mut families = BTreeMap::new();
        for (_, reading) in chart.points() {
            *families.entry(chart.readings[reading].family).or_default() += 1;
        }
        let mut families = Vec::from_iter(families);
        families.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let frame = Frame {
            unit,
            across: chart.across.even_ruler(width, room(chart.across.label_room().min(300) - 6)),
            up: up.even_ruler(height, room(24)),
            legend: palette.legend(),
            has_grid: false,
        };
        let colours = chart.readings.iter().map(|&reading| palette.colour(reading)).collect();
        Self { chart, frame, colours, families }
    }

    /// The map's width and height in pixels.
    pub fn size(&self) -> [usize; 2] {
        [self.frame.across.length as usize, self.frame.up.length as usize]
    }

    /// The shorter side of a cell, in pixels.
    fn cell(&self) -> usize {
        let ([width, height], [across, up]) = (self.size(), self.chart.size());
        (width / across).min(height / up)
    }

    /// The least side of a mark for a family with so many cells.
    fn least_mark(&self, count: usize) -> usize {
        let [across, up] = self.chart.size();
        if count * RARE < across * up { self.frame.px(3) as usize } else { 1 }
    }

    /// Whether some marks are larger than their cells.
    pub fn enlarges(&self) -> bool {
        self.families.iter().any(|&(_, count)| self.least_mark(count) > self.cell().max(1))
    }

    /// Red, green and blue bytes, row by row from the top. Rarer families are painted over
    /// commoner ones, so that no lone loss is hidden.
    pub fn pixels(&self) -> Vec<u8> {
        let ([width, height], [across, up]) = (self.size(), self.chart.size());
        let gap = usize::from(self.cell() >= RULED_CELL);
        let mut pixels = vec![Rgb::PAPER.0; width * height];
        for &(family, count) in &self.families {
            let least = self.least_mark(count);
            let span = |place: usize, count: usize, length: usize| -> Range<usize> {
                let (start, end) = (place * length / count, (place + 1) * length / count - gap);
                let start = start.saturating_sub(least.saturating_sub(end - start) / 2);
                start..end.max(start + least).min(length)
            };
            for ([x, y], reading) in self.chart.points() {
                if self.chart.readings[reading].family == family {
                    for row in span(up - 1 - y, up, height) {
                        pixels[row * width..][span(x, across, width)].fill(self.colours[reading].0);
                    }
                }
            }
        }
        pixels.into_flattened()
    }

    /// Writes each cell's amount in it, if they all fit.
    pub fn draw_amounts<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let Self { chart, frame, colours, .. } = self;
        let amounts = chart.readings.iter().filter_map(|it| Some(it.family.spell(it.amount?)));
        let digits = amounts.map(|amount| amount.len()).max().unwrap_or(0);
        let size = (self.cell() * 3 / 2 / digits.max(2)).min(17) as i32;
        if size < 12 || frame.unit > 1.0 {
            return Ok(());
        }
        let ((left, top), [across, up]) = (frame.corner(), chart.size());
        for ([x, y], reading) in chart.points() {
            let Some(amount) = chart.readings[reading].amount else { continue };
            let x = left + middle(x, across, frame.across.length);
            let y = top + middle(up - 1 - y, up, frame.up.length);
            let style = (size, colours[reading].ink(), HPos::Center);
            frame.write(canvas, &chart.readings[reading].family.spell(amount), (x, y), style)?;
        }
        Ok(())
    }
}
