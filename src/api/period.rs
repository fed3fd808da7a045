//! The period of a one-heap game's Grundy values or classes, for each choice of params.

use serde::Serialize;

use super::Session;
use super::data::Fields;
use crate::game::{Error, ErrorKind, Result};
use crate::methods::PeriodSearch;

const LARGEST_LIMIT: usize = 1 << 31;

/// From heap `preperiod` on, each Grundy value comes again `period` later, greater by `saltus`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Periodicity {
    /// The value of each swept param.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub at: Fields,
    /// The least period, if one shows.
    pub period: Option<usize>,
    /// The first heap that has it.
    pub preperiod: Option<usize>,
    /// It holds for every heap, and is not just seen.
    pub proved: bool,
    /// It is 0 for a plain period.
    pub saltus: Option<i64>,
    /// If the players differ, it is the classes that repeat. These are their letters, from the least
    /// heap to the end of the first period, or empty if none shows. `D` stands for any with a draw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classes: Option<String>,
    /// The largest heap that the answer rests on.
    pub up_to: usize,
}

/// What [`Session::period`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Periods {
    /// One for each choice of params that no `require` refuses.
    pub rows: Vec<Periodicity>,
}

impl Session {
    /// Looks for a period in heaps up to `up_to`, or a million. `each` gets the rows as they come.
    ///
    /// # Errors
    /// If this is not a game of one heap, or a sweep is not of a param.
    pub fn period(
        &mut self,
        up_to: Option<usize>,
        mut each: impl FnMut(&Periodicity) -> Result<()>,
    ) -> Result<Periods> {
        self.family.program.refuse_chance("Grundy values, and so no period")?;
        if up_to > Some(LARGEST_LIMIT) {
            return Err(Error::new(ErrorKind::Input, "--up-to can be 2**31 at most"));
        }
        let mut rows = Vec::new();
        self.call(|own| {
            own.for_each_game("a period", "--up-to sets the largest heap", |family, given, at| {
                let game = family.game(given)?;
                let (PeriodSearch { found, up_to }, classes) =
                    family.planner(game).period(up_to)?;
                let row = Periodicity {
                    at: at.clone(),
                    period: found.map(|it| it.period),
                    preperiod: found.map(|it| it.preperiod),
                    proved: found.is_some_and(|it| it.proof.is_some()),
                    saltus: found.map(|it| it.saltus),
                    classes,
                    up_to,
                };
                each(&row).map(|()| rows.push(row))
            })
        })?;
        Ok(Periods { rows })
    }
}
