//! Solves games from a short rule file, at native speed.
//!
//! [`Rules`] opens a rule file, a saved table or a graph file, as the `mexer` program does. A game
//! written in Rust gets the same solvers and tables: implement [`Game`], and ask a [`Solver`].
//!
//! ```
//! use mexer::{Game, Moves, Outcome, Result, Solver, Value};
//!
//! /// Take a square number of stones.
//! struct Squares;
//!
//! impl Game for Squares {
//!     type Position = u64;
//!
//!     fn expand(&self, &pile: &u64, moves: &mut Moves<u64>) -> Result<()> {
//!         for root in 1..=pile.isqrt() {
//!             moves.push(pile - root * root)?;
//!         }
//!         Ok(())
//!     }
//! }
//!
//! let answer = Solver::new(Squares).solve(&29)?;
//! assert_eq!(answer.value, Value::Outcome(Outcome::Win));
//! assert_eq!(answer.best_move, Some(20));
//! # Ok::<(), mexer::Error>(())
//! ```

#![warn(missing_docs)]

#[cfg(not(target_pointer_width = "64"))]
compile_error!("mexer needs a 64-bit target");

mod api;
#[doc(hidden)]
pub mod cli;
mod cluster;
mod compile;
mod dense;
mod draft;
mod engine;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
mod game;
mod graph_file;
mod guess;
mod lang;
mod picture;
mod query;
mod solve;
mod table;
mod text;
mod theory;
mod web;

pub use api::{Answer, Counterexample, Detail, Options, Position, Report, Rules, Solver};
pub use game::{
    Claims, Error, ErrorKind, Game, Kind, LastMove, Limits, Moves, Outcome, Player, Result, Theory,
    Value,
};
/// The graph library, in the version that [`Solver::graph`] and graph games use.
pub use petgraph;
pub use query::{Arrow, Extent, Node, Source};
pub use solve::Method;
