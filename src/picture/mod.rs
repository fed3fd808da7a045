//! Pictures of solved games: colours for values, plots of sweeps, and drawings of graphs.

mod chart;
mod diagram;
#[cfg(feature = "plot")]
mod frame;
mod layout;
#[cfg(feature = "plot")]
mod map;
mod palette;
#[cfg(feature = "plot")]
mod plot;
#[cfg(feature = "plot")]
mod scatter;
mod svg;
mod target;
#[cfg(feature = "plot")]
mod thermograph;

pub(crate) use chart::{Axis, Chart};
pub(crate) use diagram::{Arrow, Diagram, Node};
pub use palette::{Accent, LegendEntry, Rgb};
pub(crate) use palette::{Palette, Reading};
#[cfg(feature = "plot")]
pub(crate) use plot::Plot;
pub(crate) use target::Target;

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
