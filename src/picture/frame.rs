//! What every plot has around its data: a title, axes and a legend.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::chart::Axis;
use super::palette::LegendEntry;
use super::{Rgb, printable};
use crate::text::cut_to;

/// The name under which the built-in font is known, and which an SVG viewer looks up.
pub(super) const FONT: &str = "sans-serif";
/// The width of a character of a label, generously, in units.
pub(super) const LETTER: i32 = 9;
const LONGEST_LABEL: usize = 30;

pub(super) type Canvas<B> = DrawingArea<B, Shift>;
pub(super) type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

impl From<Rgb> for RGBColor {
    fn from(Rgb([red, green, blue]): Rgb) -> Self {
        Self(red, green, blue)
    }
}

pub(super) fn filled(colour: Rgb) -> ShapeStyle {
    RGBColor::from(colour).filled()
}

/// An axis as it is drawn.
pub(super) struct Ruler {
    pub name: String,
    /// In pixels.
    pub length: i32,
    /// How many pixels along each is, and its label.
    pub ticks: Vec<(i32, String)>,
}

/// At most about `most` round numbers between two ends.
pub(super) fn round_numbers([low, high]: [i128; 2], most: i32) -> Vec<i128> {
    let steps = (0..36).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i128.pow(power)));
    let fits = |step: &i128| (high - low) / step < most.max(2).into();
    let step = { steps }.find(fits).unwrap_or(i128::MAX);
    let first = low + (-low).rem_euclid(step);
    std::iter::successors(Some(first), |n| n.checked_add(step)).take_while(|&n| n <= high).collect()
}

impl Axis {
    fn label(&self, place: usize) -> String {
        cut_to(&self.values[place].brief(), LONGEST_LABEL)
    }

    /// How many units along the bottom each label needs.
    pub(super) fn label_room(&self) -> i32 {
        let places = [0, self.values.len() / 2, self.values.len() - 1];
        let longest = places.map(|place| self.label(place).chars().count()).into_iter().max();
        (longest.unwrap_or(0) as i32 + 2) * LETTER
    }

    /// A ruler on which each value has an equal share, with a label every `room` pixels at most.
    pub(super) fn even_ruler(&self, length: i32, room: i32) -> Ruler {
        let (count, most) = (self.values.len(), (length / room).clamp(1, 24));
        let places: Vec<_> = match self.ends().filter(|[low, high]| high - low < count as i128) {
            Some(ends) => {
                let most = if count <= most as usize { most } else { most.min(12) };
                round_numbers(ends, most).into_iter().map(|n| (n - ends[0]) as usize).collect()
            }
            None => (0..count).step_by(count.div_ceil(most as usize)).collect(),
        };
        let ticks = places.into_iter().map(|at| (middle(at, count, length), self.label(at)));
        Ruler { name: self.name.clone(), length, ticks: ticks.collect() }
    }
}

/// The middle of one of `count` equal shares of a length.
pub(super) fn middle(place: usize, count: usize, length: i32) -> i32 {
    ((2 * place + 1) as u64 * length as u64 / (2 * count) as u64) as i32
}

pub(super) struct Frame {
    /// The size of text and margins: 1, or more in a large picture.
    pub unit: f64,
    pub across: Ruler,
    pub up: Ruler,
    pub legend: Vec<LegendEntry>,
    pub has_grid: bool,
}

impl Frame {
    /// So many units, in pixels.
    pub fn px(&self, units: i32) -> i32 {
        (f64::from(units) * self.unit).round() as i32
    }

    fn longest_label(ruler: &Ruler) -> i32 {
        ruler.ticks.iter().map(|(_, label)| label.chars().count()).max().unwrap_or(0) as i32
    }

    /// The top left corner of the data.
    pub fn corner(&self) -> (i32, i32) {
        let overhang = Self::longest_label(&self.across) * LETTER / 2;
        (self.px(overhang.max(58 + Self::longest_label(&self.up) * LETTER)), self.px(84))
    }

    pub fn size(&self) -> (u32, u32) {
        let (left, top) = self.corner();
        let key_width = |key: &LegendEntry| {
            let ends = key.ends.iter().flatten().map(|end| end.len() + 1).sum::<usize>();
            ends.max(key.label.chars().count() + 3).max(13) as i32 * LETTER
        };
        let legend = self.legend.iter().map(key_width).max().unwrap_or(0);
        let width = (left + self.across.length + self.px(44 + legend)).max(self.px(720));
        (width as u32, (top + self.up.length + self.px(68)).max(self.px(280)) as u32)
    }

    /// Writes a line, centred on `at` from top to bottom.
    pub fn write<B: DrawingBackend>(
        &self,
        canvas: &Canvas<B>,
        text: &str,
        at: (i32, i32),
        (size, colour, side): (i32, Rgb, HPos),
    ) -> Drawn<B> {
        let style = self.font(size, colour).pos(Pos::new(side, VPos::Center));
        canvas.draw_text(&printable(text).replace('\n', " "), &style, at)
    }

    fn font(&self, size: i32, colour: Rgb) -> TextStyle<'static> {
        (FONT, self.px(size)).into_font().color(&RGBColor::from(colour))
    }

    pub fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>, title: &str, note: &str) -> Drawn<B> {
        let ((left, _), (width, _)) = (self.corner(), self.size());
        for (text, y, size, colour) in [(title, 30, 26, Rgb::INK), (note, 59, 15, Rgb::FAINT_INK)] {
            let room = (width as i32 - left) * 2 / self.px(size);
            let text = cut_to(text, room as usize);
            self.write(canvas, &text, (left, self.px(y)), (size, colour, HPos::Left))?;
        }
        self.draw_axes(canvas)?;
        self.draw_legend(canvas)
    }

    fn draw_axes<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let ((left, top), (width, height)) = (self.corner(), self.size());
        let (margin, below) = (self.px(14), self.px(54));
        let range = |ruler: &Ruler| {
            (0..ruler.length - 1).with_key_points(ruler.ticks.iter().map(|(at, _)| *at).collect())
        };
        let label = |ruler: &Ruler, at: i32| {
            let tick = ruler.ticks.iter().find(|(place, _)| *place == at);
            tick.map(|(_, label)| printable(label)).unwrap_or_default()
        };
        let mut chart = ChartBuilder::on(canvas)
            .margin_left(margin)
            .margin_top(top)
            .margin_right(width as i32 - left - self.across.length)
            .margin_bottom(height as i32 - top - self.up.length - below)
            .y_label_area_size(left - margin)
            .x_label_area_size(below)
            .build_cartesian_2d(range(&self.across), range(&self.up))?;
        let (across, up) = (|at: &i32| label(&self.across, *at), |at: &i32| label(&self.up, *at));
        let mut mesh = chart.configure_mesh();
        if !self.has_grid {
            mesh.disable_mesh();
        }
        mesh.x_desc(&self.across.name)
            .y_desc(&self.up.name)
            .x_label_formatter(&across)
            .y_label_formatter(&up)
            .set_all_tick_mark_size(self.px(5))
            .label_style(self.font(16, Rgb::FAINT_INK))
            .axis_desc_style(self.font(19, Rgb::INK))
            .axis_style(RGBColor::from(Rgb::FAINT_INK))
            .bold_line_style(RGBColor::from(Rgb::RULING))
            .light_line_style(TRANSPARENT)
            .draw()
    }

    fn draw_legend<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let (left, mut y) = self.corner();
        let (x, side) = (left + self.across.length + self.px(28), self.px(16));
        let text = |side| (16, Rgb::INK, side);
        for LegendEntry { label, colours, ends } in &self.legend {
            let Some([low, high]) = ends else {
                canvas.draw(&Rectangle::new([(x, y), (x + side, y + side)], filled(colours[0])))?;
                self.write(canvas, label, (x + self.px(24), y + side / 2), text(HPos::Left))?;
                y += self.px(28);
                continue;
            };
            self.write(canvas, label, (x, y + side / 2), text(HPos::Left))?;
            let length = self.px((low.len() + high.len() + 2).max(13) as i32 * LETTER);
            let edge = |step: usize| x + length * step as i32 / colours.len() as i32;
            for (step, &colour) in colours.iter().enumerate() {
                let corners = [(edge(step), y + self.px(22)), (x + length, y + self.px(36))];
                canvas.draw(&Rectangle::new(corners, filled(colour)))?;
            }
            self.write(canvas, low, (x, y + self.px(49)), text(HPos::Left))?;
            self.write(canvas, high, (x + length, y + self.px(49)), text(HPos::Right))?;
            y += self.px(74);
        }
        Ok(())
    }
}
