//! The vocabulary that every other module shares.

mod answered;
mod assumed;
mod budget;
mod chance;
mod error;
mod fields;
mod machine;
pub(crate) mod pool;
mod progress;
mod rules;
mod space;
mod theorem;
mod theory;
mod worth;

pub(crate) use answered::{Answered, Unanswered, decline, unless_declined};
pub use assumed::Assumed;
pub use budget::Limits;
pub(crate) use budget::{Budget, Bytes, Pace};
pub use chance::Expectation;
pub(crate) use chance::{Branch, ChanceSpace, Luck, Odds, not_with_chance};
pub(crate) use error::{Cycle, Location, SourceFile};
pub use error::{Error, ErrorKind, Place, Result};
pub(crate) use fields::{FieldGroup, KeyFields};
pub use machine::free_memory;
pub(crate) use progress::Callback;
pub(crate) use progress::Warn;
pub use progress::{Cancel, Progress};
pub use rules::{Game, LastMove, Moves};
pub(crate) use space::{
    Children, ClaimedBounds, Codec, Expanded, Expander, Key, Space, Traits, is_out_of_range,
};
pub(crate) use theorem::{GrundyFormula, Theorem};
pub(crate) use theory::{Claim, Relation};
pub use theory::{Claims, Theory};
pub(crate) use worth::{Edge, Goal, Worth};
pub use worth::{Kind, Outcome, Player, Value};
