//! Pictures of solved games: colours for values, plots of sweeps, and drawings of graphs.

mod chart;
mod diagram;
mod frame;
mod layout;
mod map;
mod palette;
mod plot;
mod scatter;
mod svg;

pub(crate) use chart::{Axis, Chart};
pub(crate) use diagram::{Arrow, Diagram, Node};
pub(crate) use palette::{Accent, Palette, Reading, Rgb};
pub(crate) use plot::Plot;

/// Text that XML, DOT and a font can all hold: it has no control characters but line ends.
fn printable(text: &str) -> String {
    let shown = |c: char| match c {
        '\t' => ' ',
        '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ if c.is_control() && c != '\n' => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(shown).collect()
}
