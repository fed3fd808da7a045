//! The arguments that lead from a game's start to the position that is meant.

use clap::Args;
use mexer::questions::State;
use mexer::{Result, Session};

use crate::words::borrowed;

#[derive(Args)]
pub(super) struct Start {
    /// Play these moves first: 'take(3) take(1)', or just '3 1'
    #[arg(long, value_name = "MOVES", allow_hyphen_values = true)]
    after: Option<String>,
    /// Add another component, such as 'heap=5'; repeatable
    #[arg(long, value_name = "FIELDS")]
    plus: Vec<String>,
    /// Take the sum of one component for each value, such as heap=5,7,2
    #[arg(long, value_name = "FIELD=VALUES")]
    sum: Vec<String>,
}

impl Start {
    /// These, and then those of a line of a batch.
    pub fn then(&self, line: Self) -> Self {
        let after = match (&self.after, line.after) {
            (Some(first), Some(second)) => Some(format!("{first} {second}")),
            (first, second) => second.or(first.clone()),
        };
        let (plus, sum) = ([self.plus.clone(), line.plus], [self.sum.clone(), line.sum]);
        Self { after, plus: plus.concat(), sum: sum.concat() }
    }

    /// Whether it is the game's own start.
    pub fn is_plain(&self) -> bool {
        self.after.is_none() && self.sum.is_empty() && self.plus.is_empty()
    }

    pub fn reach(&self, session: &mut Session) -> Result<State> {
        let start = match (&self.sum[..], &self.plus[..]) {
            ([], []) => session.start()?,
            (sum, plus) => session.start_sum(&borrowed(sum), &borrowed(plus))?,
        };
        match &self.after {
            Some(moves) => session.play(&start, moves),
            None => Ok(start),
        }
    }
}
