//! The library's two faces: [`Solver`] for a game written in Rust, and [`Rules`] for a file.

mod answers;
mod digraph;
mod position;
mod questions;
mod rules;
mod solver;

pub use answers::{Answer, Counterexample, Detail, Options, Report};
pub use position::Position;
pub use rules::Rules;
pub use solver::Solver;
