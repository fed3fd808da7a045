//! A thermograph, with values falling to the right and temperature rising, as books draw it.

use plotters::prelude::*;

use super::Rgb;
use super::frame::{Canvas, Drawn, Frame, Ruler};
use super::palette::LegendEntry;

const WIDTH: i32 = 720;
const HEIGHT: i32 = 480;
const LINES: [(&str, Rgb); 3] = [
    ("Left's wall", Rgb([0x1f, 0x6f, 0xc4])),
    ("Right's wall", Rgb([0xd1, 0x3b, 0x2e])),
    ("mast", Rgb::INK),
];

pub(super) struct Thermograph {
    pub frame: Frame,
    /// In the order of [`LINES`], as pixels from the bottom left.
    lines: [Vec<(i32, i32)>; 3],
}

/// Ticks at multiples of a power of two, on an axis from one number to another.
fn ruler(name: &str, [from, to]: [f64; 2], length: i32) -> Ruler {
    let step = ((to - from).abs() / 9.).log2().ceil().exp2();
    let first = (from.min(to) / step).ceil();
    let ticks =
        (0..10).map(|count| (first + f64::from(count)) * step).filter(|&it| it <= from.max(to));
    Ruler {
        name: name.into(),
        length,
        ticks: ticks.map(|it| (pixel(it, [from, to], length), (it + 0.).to_string())).collect(),
    }
}

fn pixel(number: f64, [from, to]: [f64; 2], length: i32) -> i32 {
    ((number - from) / (to - from) * f64::from(length - 1)).round() as i32
}

impl Thermograph {
    /// Each wall is its corners, as a value and a temperature, up to the foot of the mast.
    pub fn new(walls: &[Vec<[f64; 2]>; 2]) -> Self {
        let ([left, _], [right, _], [mean, foot]) =
            (walls[0][0], walls[1][0], walls[0][walls[0].len() - 1]);
        let margin = if foot > 0. { foot / 4. } else { 1. };
        let margin = margin.max(mean.abs() / 1e9);
        let (values, heat) = ([left + margin, right - margin], [0., foot + 2. * margin]);
        let place = |&[value, temperature]: &[f64; 2]| {
            (pixel(value, values, WIDTH), pixel(temperature, heat, HEIGHT))
        };
        let lines = [&walls[0][..], &walls[1], &[[mean, foot], [mean, heat[1]]]];
        let legend = LINES.map(|(label, colour)| LegendEntry {
            label: label.into(),
            colours: vec![colour],
            ends: None,
        });
        let (across, up) = (ruler("value", values, WIDTH), ruler("temperature", heat, HEIGHT));
        Self {
            frame: Frame { unit: 1.0, across, up, legend: legend.into(), has_grid: true },
            lines: lines.map(|line| line.iter().map(place).collect()),
        }
    }

    pub fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let (left, top) = self.frame.corner();
        for (line, (_, colour)) in self.lines.iter().zip(LINES) {
            let points: Vec<_> =
                line.iter().map(|(x, y)| (left + x, top + HEIGHT - 1 - y)).collect();
            canvas.draw(&PathElement::new(points, RGBColor::from(colour).stroke_width(3)))?;
        }
        Ok(())
    }
}
