//! The library's faces. [`Session`] answers every question that the program does. [`Rules`] is a
//! smaller one for a single game, and [`Solver`] is the same for a game written in Rust.

mod addends;
mod answers;
mod bundled;
mod canonical;
mod census;
mod data;
mod digraph;
mod findings;
mod function;
mod judge;
mod options;
mod period;
mod pictures;
mod play;
mod position;
mod recent;
mod rules;
mod save;
mod scenes;
mod serialized;
mod session;
mod site;
mod solve;
mod solver;
mod starts;
mod states;
mod tables;
mod tabulate;
mod words;

pub use answers::{Answer, Counterexample, Detail, Report};
pub use options::Options;
pub use position::Position;
pub use rules::Rules;
pub use session::Session;
pub use solver::Solver;
pub use states::{Arrow, Extent, Node};

/// What a [`Session`] is asked with, and what it answers. A result serializes as the program's
/// `--json` does.
pub mod questions {
    pub use super::bundled::{BundledGame, builtin_names, bundled_game, bundled_games};
    pub use super::canonical::{Canonical, Evaluated, evaluate, evaluate_changed};
    pub use super::census::{Census, Distances};
    pub use super::data::{Datum, Exact, Fields, Valuation};
    pub use super::findings::{Check, Doubt, Findings, Proof, ProofStatus, Refutation};
    pub use super::judge::Judged;
    pub use super::period::{Periodicity, Periods};
    #[cfg(feature = "plot")]
    pub use super::pictures::Plotted;
    pub use super::pictures::{Drawing, Drawn, Map, MapAxis, Swatch};
    pub use super::play::{Advice, Fall, MoveList, State, Step};
    pub use super::scenes::{Scene, Shape};
    pub use super::session::About;
    pub use super::solve::{MoveValue, Solution, Solve};
    pub use super::tables::{TableInfo, Verified};
    pub use super::tabulate::{Count, Row, Tabulate, Total};
    pub use crate::discovery::{Guess, Guesses, NearMiss};
    pub use crate::picture::{Accent, LegendEntry, Rgb};
}
