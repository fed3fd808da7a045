//! The arguments that lead from a game's start to the position that is meant.

use clap::Args;
use mexer::questions::State;
use mexer::{Error, ErrorKind, Result, Session};

use crate::words::borrowed;

#[derive(Args)]
pub(super) struct Start {
    /// Play these moves first: 'take(3) take(1)', or just '3 1'
    #[arg(long, value_name = "MOVES", allow_hyphen_values = true)]
    after: Option<String>,
    /// Add another component, such as 'heap=5'; for `solve` also a value, such as '*2', or another
    /// game, such as 'nim piles=3'; repeatable
    #[arg(long, value_name = "ADDEND", allow_hyphen_values = true)]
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

    /// The start, for a command that adds only components of the same game.
    pub fn reach(&self, session: &mut Session) -> Result<State> {
        match self.addends().first() {
            None => self.reach_own(session),
            Some(addend) => {
                let message =
                    format!("only `solve` adds a value or another game, such as `{addend}`");
                Err(Error::new(ErrorKind::Input, message))
            }
        }
    }

    /// The values and other games.
    pub fn addends(&self) -> Vec<String> {
        self.plus.iter().filter(|text| !sets_fields(text)).cloned().collect()
    }

    /// The start, without its addends.
    pub fn reach_own(&self, session: &mut Session) -> Result<State> {
        let plus: Vec<_> = self.plus.iter().filter(|text| sets_fields(text)).cloned().collect();
        let start = match (&self.sum[..], &plus[..]) {
            ([], []) => session.start()?,
            (sum, plus) => session.start_sum(&borrowed(sum), &borrowed(plus))?,
        };
        match &self.after {
            Some(moves) => session.play(&start, moves),
            None => Ok(start),
        }
    }
}

fn sets_fields(text: &str) -> bool {
    let is_name = |name: &str| name.trim().chars().all(|c| c.is_alphanumeric() || c == '_');
    text.trim().is_empty() || text.split_once('=').is_some_and(|(name, _)| is_name(name))
}
