//! Typed rules to a keyed game: position layout and native code.

mod bitboard;
mod claims;
#[cfg(any(test, fuzzing))]
pub(crate) mod differential;
mod expanded;
mod guess;
mod guidance;
mod judge;
mod key_fields;
mod layout;
mod machine;
mod native;
mod orbit;
mod packed;
mod premises;
mod reached;
mod regions;
mod results;
mod runtime;
mod shape;
mod sides;
mod symmetry;
pub(crate) mod table;
mod table_keys;
mod thresholds;
mod translate;
mod variant;
mod worker;

pub(crate) use claims::ClaimRunner;
pub(crate) use guess::Guess;
pub(crate) use guidance::{Guidance, can_guide};
pub(crate) use judge::run_judge;
pub(crate) use packed::Packed;
pub(crate) use premises::{Premise, Premises};
pub(crate) use results::PackedChance;
pub(crate) use sides::Sides;
pub(crate) use table_keys::TableKeys;
pub(crate) use thresholds::{Cap, Thresholds};
pub(crate) use variant::Variant;
