//! The period of a one-heap game's Grundy values, for each choice of params.

use serde::Serialize;

use super::Session;
use super::data::Fields;
use super::tabulate::set_swept;
use crate::game::{Error, ErrorKind, Result};
use crate::lang::Setting;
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
    /// If this is not an impartial game of one heap, or a sweep is not of a param.
    pub fn period(
        &mut self,
        up_to: Option<usize>,
        mut each: impl FnMut(&Periodicity) -> Result<()>,
    ) -> Result<Periods> {
        self.family.program.refuse_chance("Grundy values, and so no period")?;
        if up_to > Some(LARGEST_LIMIT) {
            return Err(Error::new(ErrorKind::Input, "--up-to can be 2**31 at most"));
        }
        self.call(|Self { family, settings, .. }| {
            let (program, budget) = (family.program.clone(), family.budget.clone());
            if let Some((_, it)) =
                settings.sweeps().find(|it| !matches!(it.1.setting, Setting::Param(_)))
            {
                let message = format!("a period can sweep params, and `{}` is not one", it.name);
                return Err(
                    Error::new(ErrorKind::Input, message).help("--up-to sets the largest heap")
                );
            }
            let mut rows = Vec::new();
            settings.for_each(&program, &budget, &mut |given, values| {
                let mut at = Fields::default();
                set_swept(&mut at, &program, settings, values);
                family.make_room();
                let game = match at.is_empty() {
                    true => Some(family.game(given)?),
                    false => family.game_if_allowed(given)?,
                };
                let Some(game) = game else { return Ok(()) };
                let PeriodSearch { found, up_to } =
                    family.planner(game).period(up_to).map_err(|error| {
                        if at.is_empty() { error } else { error.note(format!("with {at}")) }
                    })?;
                let row = Periodicity {
                    at,
                    period: found.map(|it| it.period),
                    preperiod: found.map(|it| it.preperiod),
                    proved: found.is_some_and(|it| it.proof.is_some()),
                    saltus: found.map(|it| it.saltus),
                    up_to,
                };
                each(&row)?;
                rows.push(row);
                Ok(())
            })?;
            Ok(Periods { rows })
        })
    }
}
