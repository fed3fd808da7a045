//! The vocabulary that every other module shares.

mod budget;
mod error;
mod space;
mod worth;

pub(crate) use budget::Budget;
pub use budget::Limits;
pub use error::{Error, ErrorKind, Result};
pub(crate) use error::{Location, Signal, SourceFile};
pub(crate) use space::{Children, Expanded, Expander, Key, Space, Traits};
pub(crate) use worth::{Edge, Goal, Worth};
pub use worth::{Kind, Outcome, Player};
