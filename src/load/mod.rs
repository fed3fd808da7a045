//! From what a user writes to games, settings and moves.

mod bundled;
mod components;
mod files;
mod graph6;
mod integer_file;
mod moves;
mod octal;
mod open;
pub(crate) mod pieces;
mod saved;
mod saved_expectations;
mod settings;
mod text_setting;

pub(crate) use bundled::BUNDLED;
use bundled::bundled;
pub(crate) use components::{allow_sums, assignments, components};
#[cfg(feature = "cluster")]
pub(crate) use files::read_text;
pub(crate) use files::{bundled_source, load_bundled, load_source};
pub(crate) use moves::{Underway, result_text};
pub(crate) use open::{Opened, open};
pub(crate) use saved::Saved;
pub(crate) use settings::{Assignment, Origin, Settings};
