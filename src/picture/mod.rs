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

/// At most `room` characters, the last an ellipsis if some are left out.
fn shortened(text: &str, room: usize) -> String {
    match text.chars().nth(room) {
        Some(_) => text.chars().take(room.saturating_sub(1)).chain(['…']).collect(),
        None => text.into(),
    }
}
