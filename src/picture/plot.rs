//! A chart as a PNG or an SVG file.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use plotters::prelude::*;
use plotters::style::{FontStyle, register_font};

use super::frame::{Canvas, Drawn, FONT, Frame};
use super::map::Map;
use super::scatter::Scatter;
use super::thermograph::Thermograph;
use super::{Chart, Target};
use crate::game::{Budget, Error, ErrorKind, Result};

pub(crate) struct Plot<'a> {
    title: String,
    /// A line under the title.
    note: String,
    data: Data<'a>,
}

enum Data<'a> {
    Scatter(Scatter),
    Map(Map<'a>),
    Thermograph(Thermograph),
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::File, format!("cannot draw the picture: {cause}"))
}

impl<'a> Plot<'a> {
    pub fn new(chart: &'a Chart, title: String, mut note: String, budget: &Budget) -> Result<Self> {
        let data = match &chart.up {
            Some(up) => Data::Map(Map::new(chart, up)),
            None => Data::Scatter(Scatter::new(chart)),
        };
        if matches!(&data, Data::Map(map) if map.enlarges()) {
            note += " Rare values are drawn enlarged.";
        }
        Self::of(data, title, note, budget)
    }

    pub fn thermograph(
        walls: &[Vec<[f64; 2]>; 2],
        title: String,
        note: String,
        budget: &Budget,
    ) -> Result<Self> {
        Self::of(Data::Thermograph(Thermograph::new(walls)), title, note, budget)
    }

    fn of(data: Data<'a>, title: String, note: String, budget: &Budget) -> Result<Self> {
        register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
            .map_err(|_| failure("the built-in font is damaged"))?;
        let plot = Self { title, note, data };
        let (width, height) = plot.frame().size();
        // The map's pixels and the whole picture's are held together.
        budget.admit(2 * 3 * u64::from(width) * u64::from(height))?;
        Ok(plot)
    }

    fn frame(&self) -> &Frame {
        match &self.data {
            Data::Scatter(scatter) => &scatter.frame,
            Data::Map(map) => &map.frame,
            Data::Thermograph(thermograph) => &thermograph.frame,
        }
    }

    /// Draws all but a map's cells, which each format has its own way to hold.
    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        self.frame().draw(canvas, &self.title, &self.note)?;
        match &self.data {
            Data::Scatter(scatter) => scatter.draw(canvas),
            Data::Map(map) => map.draw_amounts(canvas),
            Data::Thermograph(thermograph) => thermograph.draw(canvas),
        }
    }

    pub fn write(&self, target: &Target) -> Result<()> {
        target.write(&if target.format == "png" { self.png()? } else { self.svg()?.into_bytes() })
    }

    fn png(&self) -> Result<Vec<u8>> {
        let (width, height) = self.frame().size();
        let mut pixels = vec![u8::MAX; 3 * width as usize * height as usize];
        if let Data::Map(map) = &self.data {
            let ((left, top), [map_width, _]) = (map.frame.corner(), map.size());
            let rows = pixels.chunks_mut(3 * width as usize).skip(top as usize);
            for (row, cells) in rows.zip(map.pixels().chunks(3 * map_width)) {
                row[3 * left as usize..][..cells.len()].copy_from_slice(cells);
            }
        }
        self.draw(&BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area())
            .map_err(failure)?;
        encode([width, height], &pixels)
    }

    /// A map's cells are an image inside it, since a shape for each would not scale to millions.
    fn svg(&self) -> Result<String> {
        let mut svg = String::new();
        self.draw(&SVGBackend::with_string(&mut svg, self.frame().size()).into_drawing_area())
            .map_err(failure)?;
        let mut backdrop = String::from(r#"<rect width="100%" height="100%" fill="white"/>"#);
        if let Data::Map(map) = &self.data {
            let ((x, y), [width, height]) = (map.frame.corner(), map.size());
            let image =
                BASE64_STANDARD.encode(encode([width as u32, height as u32], &map.pixels())?);
            backdrop += &format!(
                r#"<image x="{x}" y="{y}" width="{width}" height="{height}" href="data:image/png;base64,{image}"/>"#
            );
        }
        // It goes just inside the opening tag, under all else.
        svg.insert_str(svg.find('>').map_or(0, |end| end + 1), &backdrop);
        Ok(svg)
    }
}

fn encode([width, height]: [u32; 2], pixels: &[u8]) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header().map_err(failure)?;
    writer.write_image_data(pixels).and_then(|()| writer.finish()).map_err(failure)?;
    Ok(file)
}
