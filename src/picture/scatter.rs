//! One sweep as dots: values against size, or for bare outcomes a running count of the losses.

use std::collections::{BTreeMap, BTreeSet};

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::frame::{Canvas, Drawn, Frame, LETTER, Ruler, filled, middle, round_numbers};
use super::palette::{Family, LegendEntry};
use super::{Chart, Rgb};

const WIDTH: i32 = 900;
const HEIGHT: i32 = 480;
/// Keeps dots off the axes.
const INSET: i32 = 14;
/// Losses are labelled when there are no more than this.
const MOST_LABELS: i128 = 28;

pub(super) struct Scatter {
    pub frame: Frame,
    /// Pixels from the bottom left. Dots that would hide each other are kept once.
    dots: BTreeMap<Family, BTreeSet<(i32, i32)>>,
    radius: i32,
    labels: Vec<((i32, i32), String)>,
}

/// The pixel for a number, when the ends are `length` apart with their insets.
fn pixel(number: i128, [low, high]: [i128; 2], length: i32) -> i32 {
    let fraction = if low < high { (number - low) as f64 / (high - low) as f64 } else { 0.5 };
    INSET + (fraction * f64::from(length - 2 * INSET)).round() as i32
}

fn ruler(name: &str, ends: [i128; 2], length: i32, most: i32, family: Family) -> Ruler {
    let ticks = round_numbers(ends, most).into_iter();
    let ticks = ticks.map(|n| (pixel(n, ends, length), family.spell(n))).collect();
    Ruler { name: name.into(), length, ticks }
}

impl Scatter {
    pub fn new(chart: &Chart) -> Self {
        let (axis, [count, _]) = (&chart.across, chart.size());
        let amounts = || chart.readings.iter().filter_map(|reading| reading.amount);
        let first = chart
            .readings
            .iter()
            .find(|it| it.amount.is_some())
            .unwrap_or(&chart.readings[0])
            .family;
        let counts_losses = amounts().next().is_none() && first != Family::Infinite;
        let is_loss = |reading: usize| chart.readings[reading].family == Family::Loss;
        let losses = chart.points().filter(|&(_, reading)| is_loss(reading)).count() as i128;
        let range = match counts_losses {
            true => [0, losses.max(1)],
            false => [amounts().min().unwrap_or(0).min(0), amounts().max().unwrap_or(1).max(0)],
        };
        // Draws and infinite costs have no amount, and go in a row above the rest.
        let has_top_row = !counts_losses && amounts().count() < chart.readings.len();
        let height = if has_top_row { HEIGHT - 40 } else { HEIGHT };
        let name = if counts_losses { "losses so far" } else { first.measure() };
        let mut up = Ruler { length: HEIGHT, ..ruler(name, range, height, 11, first) };
        up.ticks.extend(has_top_row.then(|| (HEIGHT - INSET, "∞".into())));
        let across = match axis.ends() {
            Some(ends) => {
                ruler(&axis.name, ends, WIDTH, (WIDTH / axis.label_room()).min(12), Family::Cost)
            }
            None => axis.even_ruler(WIDTH, axis.label_room()),
        };

        let radius = [120, 600, 4000].into_iter().filter(|&most| count <= most).count() as i32 + 1;
        let (mut dots, mut labels, mut so_far) = (BTreeMap::<_, BTreeSet<_>>::new(), Vec::new(), 0);
        for ([place, _], reading) in chart.points() {
            so_far += i128::from(is_loss(reading));
            let value = &axis.values[place];
            let x = match axis.ends().zip(value.as_i128()) {
                Some((ends, number)) => pixel(number, ends, WIDTH),
                None => middle(place, count, WIDTH),
            };
            let amount = if counts_losses { Some(so_far) } else { chart.readings[reading].amount };
            let y = amount.map_or(HEIGHT - INSET, |amount| pixel(amount, range, height));
            dots.entry(chart.readings[reading].family).or_default().insert((x, y));
            if counts_losses && is_loss(reading) && losses <= MOST_LABELS {
                labels.push(((x, y), value.brief()));
            }
        }
        let legend = dots.keys().map(|family: &Family| LegendEntry {
            label: family.name().into(),
            colours: vec![family.colour()],
            ends: None,
        });
        let frame = Frame { unit: 1.0, across, up, legend: legend.collect(), has_grid: true };
        Self { frame, dots, radius, labels }
    }

    pub fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let (left, top) = self.frame.corner();
        let place = |(x, y): (i32, i32)| (left + x, top + HEIGHT - 1 - y);
        for (&family, dots) in &self.dots {
            // Losses come late in this order, so they are on top. A few are also made larger.
            let is_rare = matches!(family, Family::Loss | Family::GrundyZero) && dots.len() < 100;
            let radius = if is_rare { self.radius.max(4) } else { self.radius };
            for &dot in dots {
                canvas.draw(&Circle::new(place(dot), radius, filled(family.colour())))?;
            }
        }
        for &((x, y), ref label) in &self.labels {
            // The wins before a loss are a step lower, so its left is free, if there is room.
            let has_room = x > (label.chars().count() as i32 + 1) * LETTER;
            let (at, side) =
                if has_room { ((x - 8, y), HPos::Right) } else { ((x + 8, y + 9), HPos::Left) };
            self.frame.write(canvas, label, place(at), (14, Rgb::INK, side))?;
        }
        Ok(())
    }
}
