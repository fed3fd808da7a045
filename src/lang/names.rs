//! Names for the values of a graph game's one field.

use super::{Move, Position, Sort, Value};
use crate::text::composed;

/// The name of each value, if it is a node.
#[derive(Debug)]
pub(crate) struct Names(pub Vec<Option<String>>);

impl Names {
    pub fn find(&self, name: &str) -> Option<Value> {
        let is_it = |known: &Option<String>| known.as_deref() == Some(name);
        let own_number = name.parse().ok().filter(|&at: &usize| self.0.get(at).is_some_and(is_it));
        let respelt = || {
            let name = composed(name);
            self.0.iter().position(|known| known.as_ref().is_some_and(|it| composed(it) == name))
        };
        let found = own_number.or_else(|| self.0.iter().position(is_it)).or_else(respelt);
        found.map(|at| Value::Int(at as i64))
    }

    /// A value as people see it.
    pub fn text(&self, node: &Value) -> Value {
        let name = node.as_i64().and_then(|at| self.0.get(usize::try_from(at).ok()?)?.clone());
        name.map_or_else(|| node.clone(), |name| Value::shown(Sort::Name, Value::codes(&name)))
    }

    /// A move is known by where it leads.
    pub fn label(&self, label: Move, child: &Position) -> Move {
        Move { args: child.fields.iter().map(|node| self.text(node)).collect(), ..label }
    }
}
