//! Solves games from a short rule file, at native speed.

mod compile;
mod game;
mod lang;
mod solve;

pub use game::{Error, ErrorKind, Kind, Limits, Outcome, Player, Result};
