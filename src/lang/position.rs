//! Positions and moves, as the interpreter hands them out.

use std::fmt;
use std::sync::Arc;

use super::{Sort, Value};
use crate::game::{Edge, Luck, Player};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Position {
    pub fields: Vec<Value>,
    /// Always the first, unless the program has `player` in its positions.
    pub player: Player,
    /// Present in a sum, which has no fields of its own. The interpreter makes sums, but runs only
    /// their components.
    pub parts: Option<Arc<[Position]>>,
}

impl Position {
    pub fn new(fields: Vec<Value>, player: Player) -> Self {
        Self { fields, player, parts: None }
    }

    /// The same player is to move in each component.
    pub fn sum(mut components: Vec<Position>, player: Player) -> Self {
        components.iter_mut().for_each(|component| component.player = player);
        Self { fields: Vec::new(), player, parts: Some(components.into()) }
    }

    /// The components of a sum; any other position is its own.
    pub fn components(&self) -> &[Position] {
        self.parts.as_deref().unwrap_or(std::slice::from_ref(self))
    }
}

/// A move's text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Move {
    pub name: Arc<str>,
    pub args: Vec<Value>,
    /// In a sum, the component that it is made in.
    pub component: Option<usize>,
}

impl Move {
    pub fn new(name: Arc<str>, args: Vec<Value>) -> Self {
        Self { name, args, component: None }
    }
}

/// What a move leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Played {
    /// A sum, if the rule's body contains `part`.
    pub position: Position,
    pub edge: Edge,
    pub prefer: i64,
    /// If the move has drawn at random.
    pub luck: Option<Box<Luck>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Claimed {
    Value(Value),
    Move(Move),
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.component.iter().try_for_each(|index| write!(f, "{index}:"))?;
        f.write_str(&self.name)?;
        for (index, arg) in self.args.iter().enumerate() {
            f.write_str(if index == 0 { "(" } else { ", " })?;
            if needs_quotes(arg) { f.write_str(&arg.source())? } else { write!(f, "{arg}")? }
        }
        f.write_str(if self.args.is_empty() { "" } else { ")" })
    }
}

/// Whether an argument would not read back if its text stood bare.
fn needs_quotes(arg: &Value) -> bool {
    let is_plain = |c: char| !c.is_whitespace() && !c.is_control() && !"'\"()[]{},;:".contains(c);
    match arg {
        Value::Shown(shown) if shown.sort == Sort::Text => {
            arg.chars().next().is_none() || !arg.chars().all(is_plain)
        }
        Value::Shown(shown) => shown.sort != Sort::Name,
        _ => false,
    }
}
