//! Solves games from a short rule file, at native speed.
//!
//! A [`Session`] opens a rule file, a saved table or a graph file, and answers every question that
//! the `mexer` program does. [`Rules`] has fewer calls, for one game. A game written in Rust gets the
//! same solvers and tables: implement [`Game`], and ask a [`Solver`].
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
mod automata;
mod chance;
#[cfg(feature = "cluster")]
mod cluster;
mod compile;
mod discovery;
mod draft;
mod engine;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
mod game;
mod graph_file;
mod lang;
mod load;
mod methods;
mod partisan;
#[cfg_attr(not(feature = "plot"), expect(dead_code, reason = "plots share its charts and colours"))]
mod picture;
mod plan;
mod schedule;
mod solve;
mod structure;
mod symbolic;
mod table;
mod text;
mod theorems;
mod theory;

pub use api::{
    Answer, Arrow, Counterexample, Detail, Extent, Node, Options, Position, Report, Rules, Session,
    Solver, questions,
};
pub use draft::abandon_unfinished_files;
pub use game::{
    Assumed, Cancel, Claims, Error, ErrorKind, Expectation, Game, Kind, LastMove, Limits, Moves,
    Outcome, Place, Player, Progress, Result, Theory, Value, free_memory,
};
pub use graph_file::{FileFormat, FileOptions};
/// The graph library, in the version that [`Solver::graph`] and graph games use.
pub use petgraph;
pub use plan::Source;
pub use schedule::Method;
