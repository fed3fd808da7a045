//! The vocabulary that every other module shares.

mod budget;
mod error;
mod machine;
mod rules;
mod space;
mod theory;
mod worth;

pub use budget::Limits;
pub(crate) use budget::{Budget, Bytes};
pub use error::{Error, ErrorKind, Result};
pub(crate) use error::{Location, Signal, SourceFile};
pub(crate) use machine::AddressLimit;
pub use rules::{Game, LastMove, Moves};
pub(crate) use space::{Children, Codec, Expanded, Expander, Key, Space, Traits};
pub(crate) use theory::Claim;
pub use theory::{Claims, Theory};
pub(crate) use worth::{Edge, Goal, Worth};
pub use worth::{Kind, Outcome, Player, Value};
