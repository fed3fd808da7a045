//! A position in a game from a rule file.

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::data::{Datum, Fields};
use crate::game::Player;
use crate::lang::{self, Program, Setting, Setup};

/// A position in a game from a rule file. It serializes as its [`fields`](Self::fields), or a sum
/// as the list of its components.
#[derive(Clone)]
pub struct Position {
    pub(super) setup: Arc<Setup>,
    pub(super) inner: lang::Position,
}

impl Position {
    /// The integers in a field, row by row; for text, its code points. `None` if there is no such field, or this is a sum.
    pub fn field(&self, name: &str) -> Option<Vec<i128>> {
        fn gather(value: &lang::Value, integers: &mut Vec<i128>) {
            match value.as_list() {
                Some(list) => list.iter().for_each(|item| gather(&item, integers)),
                None => integers.extend(value.as_i128()),
            }
        }
        let (index, mut all) =
            (self.program().fields.iter().position(|it| it.name == name)?, vec![]);
        gather(self.inner.fields.get(index)?, &mut all);
        Some(all)
    }

    /// The parts of a sum. Any other position is its own one component.
    pub fn components(&self) -> Vec<Position> {
        let own = |inner: &lang::Position| Self { setup: self.setup.clone(), inner: inner.clone() };
        self.inner.components().iter().map(own).collect()
    }

    /// Whose turn it is, if that is part of the position.
    pub fn player(&self) -> Option<Player> {
        self.program().has_player.then_some(self.inner.player)
    }

    /// Whether it is a sum, of however many components.
    pub fn is_sum(&self) -> bool {
        self.inner.parts.is_some()
    }

    /// Each field, and `player` if that is part of the position. A sum has none.
    pub fn fields(&self) -> Fields {
        let program = self.program();
        let fields = program.fields.iter().zip(&self.inner.fields).enumerate();
        let fields = fields.map(|(index, (field, value))| {
            (field.name.clone(), Datum(program.shown(Setting::Field(index), value)))
        });
        let player = self.player().map(|player| ("player".into(), Datum::integer(player as u8)));
        Fields(fields.chain(player).collect())
    }

    /// The params of its game. One that is a function is given as its text.
    pub fn params(&self) -> Fields {
        params(&self.setup)
    }

    /// The least and the greatest value that the rules declare for a field, if they do.
    pub fn bounds(&self, name: &str) -> Option<(i128, i128)> {
        self.setup.bounds(self.program().fields.iter().position(|it| it.name == name)?)
    }

    pub(super) fn new(setup: &Arc<Setup>, inner: lang::Position) -> Self {
        Self { setup: setup.clone(), inner }
    }

    fn program(&self) -> &Program {
        &self.setup.program
    }
}

pub(super) fn params(Setup { program, params, .. }: &Setup) -> Fields {
    let values = program.params.iter().zip(params);
    let values = values.map(|(param, value)| (param.name.clone(), Datum(param.sort.show(value))));
    let functions = program.function_params.iter();
    Fields(values.chain(functions.map(|(name, text)| (name.clone(), Datum::text(text)))).collect())
}

impl Serialize for Position {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if self.is_sum() { self.components().serialize(out) } else { self.fields().serialize(out) }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.program().describe(&self.inner))
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        self.inner == other.inner
    }
}

impl Eq for Position {}

impl std::hash::Hash for Position {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.inner.hash(state);
    }
}
