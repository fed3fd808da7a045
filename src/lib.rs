//! Solves games from a short rule file, at native speed.
//!
//! The `mexer` program runs rule files. This library gives a game written in Rust the same
//! solvers: implement [`Game`], and ask a [`Solver`].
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

mod api;
#[doc(hidden)]
pub mod cli;
mod compile;
mod dense;
mod engine;
mod game;
mod lang;
mod query;
mod solve;
mod theory;

pub use api::{Answer, Counterexample, Options, Report, Solver};
pub use game::{
    Claims, Error, ErrorKind, Game, Kind, LastMove, Limits, Moves, Outcome, Player, Result, Theory,
    Value,
};
pub use query::Source;
pub use solve::Method;
