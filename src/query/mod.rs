//! The one place that answers "what is this position worth", and what it takes to ask.

mod adviser;
mod bundled;
mod census;
mod files;
mod guess;
mod judge;
mod moves;
mod octal;
mod open;
mod period;
mod pieces;
mod save;
mod saved;
mod serialized;
mod session;
mod settings;
mod states;
mod sums;
mod sweep;
mod trusted;

pub use adviser::Source;
pub(crate) use adviser::{Adviser, Best, QUICK_EFFORT, Question, Reply, Warn};
pub(crate) use bundled::BUNDLED;
use bundled::bundled;
pub(crate) use census::Census;
pub(crate) use files::{bundled_source, load_bundled, load_source};
pub(crate) use guess::{Guess, Guessed};
pub(crate) use moves::Progress;
pub(crate) use open::{Request, open_game};
pub(crate) use period::PeriodSearch;
pub(crate) use saved::{Lookup, Saved};
pub(crate) use serialized::no_table;
pub(crate) use session::{Session, SessionOptions};
pub(crate) use settings::Settings;
pub use states::{Arrow, Extent, Node};
pub(crate) use sweep::{Row, Sweep, Swept};
