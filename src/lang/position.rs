//! Positions and moves, as the interpreter hands them out.

use std::fmt;
use std::sync::Arc;

use super::Value;
use crate::game::{Edge, Player};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Position {
    pub fields: Vec<Value>,
    /// Always the first, unless the program has `player` in its positions.
    pub player: Player,
}

/// A move's text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Move {
    pub name: Arc<str>,
    pub args: Vec<Value>,
}

/// What a move leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Played {
    /// For a move with `parts`, the position that it was made from.
    pub position: Position,
    pub edge: Edge,
    pub prefer: i64,
    /// The components emitted, if the rule's body contains `part`.
    pub parts: Option<Vec<Position>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Claimed {
    Value(Value),
    Move(Move),
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)?;
        for (index, arg) in self.args.iter().enumerate() {
            write!(f, "{}{arg}", if index == 0 { "(" } else { ", " })?;
        }
        f.write_str(if self.args.is_empty() { "" } else { ")" })
    }
}
