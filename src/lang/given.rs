//! Values chosen for a game's params, start fields and first player.

use super::{List, Position, Program, Setting, Type, Value};
use crate::game::{Error, ErrorKind, Player, Result};

/// Whatever is not here takes its default. Both lists are in order of index.
#[derive(Clone, Debug, Default)]
pub(crate) struct Given {
    pub params: Vec<(usize, Value)>,
    pub fields: Vec<(usize, Value)>,
    player: Option<Player>,
}

fn put(list: &mut Vec<(usize, Value)>, index: usize, value: Value) {
    match list.binary_search_by_key(&index, |(index, _)| *index) {
        Ok(at) => list[at].1 = value,
        Err(at) => list.insert(at, (index, value)),
    }
}

impl Given {
    pub fn of_params(params: Vec<(usize, Value)>) -> Self {
        Self { params, ..Self::default() }
    }

    pub fn player(&self) -> Option<Player> {
        self.player
    }

    /// Who is to move at the start that these settings gave, even if positions do not hold that.
    pub fn to_move(&self, start: &Position) -> Player {
        self.player.unwrap_or(start.player)
    }

    pub fn has(&self, setting: Setting) -> bool {
        match setting {
            Setting::Param(param) => self.params.iter().any(|(index, _)| *index == param),
            Setting::Field(field) => self.fields.iter().any(|(index, _)| *index == field),
            Setting::Player => self.player.is_some(),
        }
    }

    /// Takes a value of the setting's type, or a lone integer for a list of one. Gives it as set.
    pub fn set(&mut self, program: &Program, setting: Setting, value: Value) -> Result<Value> {
        let value = match value.as_list() {
            None if program.setting_type(setting) != Type::Int => {
                Value::List(List::from_values(vec![value]))
            }
            _ => value,
        };
        match (setting, value.as_i64()) {
            (Setting::Param(index), _) => put(&mut self.params, index, value.clone()),
            (Setting::Field(index), _) => put(&mut self.fields, index, value.clone()),
            (Setting::Player, Some(0)) => self.player = Some(Player::First),
            (Setting::Player, Some(1)) if !program.puzzle => self.player = Some(Player::Second),
            (Setting::Player, _) => {
                let allowed = if program.puzzle { "0 in a one-player game" } else { "0 or 1" };
                return Err(Error::new(
                    ErrorKind::Input,
                    format!("`player` is {allowed}, not {}", value.brief()),
                ));
            }
        }
        Ok(value)
    }

    /// These, overridden by `others`.
    pub fn with_all(&self, others: &Self) -> Self {
        let mut all = Self { player: others.player.or(self.player), ..self.clone() };
        others.params.iter().for_each(|(index, value)| put(&mut all.params, *index, value.clone()));
        others.fields.iter().for_each(|(index, value)| put(&mut all.fields, *index, value.clone()));
        all
    }

    /// Like `clone_from`, without allocating.
    pub fn reset_to(&mut self, other: &Self) {
        self.params.clone_from(&other.params);
        self.fields.clone_from(&other.fields);
        self.player = other.player;
    }

    /// The fields given so far, with placeholders for the rest.
    pub fn partial_position(&self, program: &Program) -> Position {
        let mut fields = vec![Value::Int(0); program.fields.len()];
        self.fields.iter().for_each(|(index, value)| fields[*index] = value.clone());
        Position::new(fields, self.player.unwrap_or_default())
    }
}
