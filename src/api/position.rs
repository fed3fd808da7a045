//! A position in a game from a rule file.

use std::fmt;
use std::sync::Arc;

use crate::game::Player;
use crate::lang::{self, Program, Setup};

/// A position in a game of [`Rules`](crate::Rules).
#[derive(Clone)]
pub struct Position {
    pub(super) setup: Arc<Setup>,
    pub(super) inner: lang::Position,
}

impl Position {
    /// The integers in a field, row by row. `None` if there is no such field, or this is a sum.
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

    fn program(&self) -> &Program {
        &self.setup.program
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
