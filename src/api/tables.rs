//! Questions about the table that a session was opened from.

use serde::Serialize;

use super::data::Fields;
use super::position::params;
use super::{Position, Session, words};
use crate::game::{Error, ErrorKind, Goal, Player, Result};
use crate::lang::Machine;
use crate::table::Holds;

/// What a saved table holds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TableInfo {
    /// The version of its file format.
    pub format: u32,
    /// The game's name.
    pub game: String,
    /// The same, with its params.
    #[serde(skip)]
    pub heading: String,
    /// The params.
    pub params: Fields,
    /// Where it was solved from.
    pub start: Option<Position>,
    /// Win and loss are swapped at every end.
    pub misere: bool,
    /// Symmetric positions are held as one.
    pub symmetric: bool,
    /// The symmetries that were assumed when it was saved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assumed: Vec<String>,
    /// The game's [kind](crate::Kind::name) of value, and perhaps `distance`, `grundy` and `value`.
    pub values: Vec<&'static str>,
    /// How many it holds.
    pub positions: u64,
    /// How many of them are finished.
    pub ends: u64,
    /// Play can go round.
    pub cyclic: bool,
    /// The size of the file.
    pub bytes: u64,
}

/// A table that is right.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// The number of its entries.
    pub verified: u64,
}

pub(super) fn no_table() -> Error {
    Error::new(ErrorKind::Input, "there is no table to verify, since none was opened")
}

impl Session {
    /// Describes the table, if this session was opened from one.
    pub fn table(&self) -> Option<TableInfo> {
        let saved = self.family.saved.as_ref()?;
        let (header, variant) = (&saved.table.header, saved.keys.variant());
        let mut machine = Machine::new(variant.setup.clone(), self.family.budget.clone());
        let start = machine.start(&[], Player::from_bit(saved.second_player_starts));
        let mut values = vec![if header.holds == Holds::Expectations {
            "expected"
        } else {
            header.holds.kind().name()
        }];
        for (goal, name) in [(Goal::Distance, "distance"), (Goal::Grundy, "grundy")] {
            values.extend(header.holds.answers(goal).then_some(name));
        }
        values.extend((header.holds == Holds::Values).then_some("value"));
        Some(TableInfo {
            format: header.format,
            game: self.name.clone(),
            heading: words::heading(&self.name, variant),
            params: params(&variant.setup),
            start: start.ok().map(|start| Position::new(&variant.setup, start)),
            misere: variant.misere,
            symmetric: variant.symmetric,
            assumed: header.assumed.clone(),
            values,
            positions: header.positions,
            ends: header.ends,
            cyclic: header.cyclic,
            bytes: saved.table.bytes(),
        })
    }

    /// Derives each entry of the table from its children and the rules.
    ///
    /// # Errors
    /// If this session is not from a table. One that is wrong or damaged is an [`ErrorKind::File`].
    pub fn verify(&self) -> Result<Verified> {
        let (saved, budget) =
            (self.family.saved.as_ref().ok_or_else(no_table)?, &self.family.budget);
        Ok(Verified { verified: budget.call(|| saved.verify(budget))? })
    }
}
