//! The pieces of JSON that commands share.

use std::collections::BTreeSet;

use serde::ser::{Error as _, SerializeMap};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::engine::ValuedMove;
use crate::game::{self, Kind};
use crate::lang::{Move, Position, Program, Setup, Value};
use crate::query::{Question, Reply, Source};

/// A longer range is written as its text, since it may have 10^18 items.
const LONGEST_RANGE: usize = 1 << 20;

pub(super) struct Json<T>(pub T);

impl Serialize for Json<Value> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Value::Int(n) => n.serialize(out),
            Value::Big(n) => {
                RawValue::from_string(n.to_string()).map_err(S::Error::custom)?.serialize(out)
            }
            Value::List(list)
                if list.len() <= LONGEST_RANGE
                    || list.as_range().is_none() && list.len() < 1 << 32 =>
            {
                out.collect_seq(list.iter().map(Json))
            }
            other => out.collect_str(other),
        }
    }
}

impl Serialize for Json<game::Value> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            game::Value::Score(n) | game::Value::Cost(Some(n)) => n.serialize(out),
            word => out.collect_str(&word),
        }
    }
}

/// An object whose keys keep their order.
pub(super) struct Named(pub Vec<(String, Value)>);

impl Named {
    pub fn params(setup: &Setup) -> Self {
        let program = &setup.program;
        let values =
            program.params.iter().map(|param| param.name.clone()).zip(setup.params.iter().cloned());
        Self(values.collect())
    }

    pub fn position(program: &Program, position: &Position) -> Self {
        let fields = program
            .fields
            .iter()
            .map(|field| field.name.clone())
            .zip(position.fields.iter().map(|value| program.shown(value)));
        Self(
            fields
                .chain(
                    program
                        .has_player
                        .then(|| ("player".into(), Value::Int(position.player as i64))),
                )
                .collect(),
        )
    }
}

impl Serialize for Named {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|(name, value)| (name, Json(value.clone()))))
    }
}

/// A position under its key: `position`, or for a sum `components`.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum PositionKey {
    Position(Named),
    Components(Vec<Named>),
}

impl PositionKey {
    pub fn of(program: &Program, position: &Position) -> Self {
        let named = |position| Named::position(program, position);
        match &position.parts {
            Some(parts) => Self::Components(parts.iter().map(named).collect()),
            None => Self::Position(named(position)),
        }
    }
}

/// Every param; one that is a function as its text.
pub(super) struct Params<'a>(pub &'a Setup);

impl Serialize for Params<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        Named::params(self.0)
            .0
            .into_iter()
            .try_for_each(|(name, value)| map.serialize_entry(&name, &Json(value)))?;
        self.0
            .program
            .function_params
            .iter()
            .try_for_each(|(name, text)| map.serialize_entry(name, text))?;
        map.end()
    }
}

/// The keys that give a position's or a move's value.
#[derive(Clone, Copy)]
pub(super) struct ValueKeys {
    pub value: game::Value,
    pub distance: Option<Option<u64>>,
    pub grundy: Option<i64>,
}

impl ValueKeys {
    pub fn of_reply(kind: Kind, question: Question, reply: &Reply<Move>) -> Self {
        let distance = question.distance.then_some(reply.distance);
        Self { value: game::Value::new(kind, reply.worth.value), distance, grundy: reply.grundy }
    }

    pub fn of_move(kind: Kind, question: Question, valued: &ValuedMove<Move>) -> Self {
        let distance = question.distance.then(|| valued.worth.finite_distance().map(u64::from));
        Self { value: game::Value::new(kind, valued.worth.value), distance, grundy: valued.grundy }
    }
}

pub(super) fn value_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Outcome => "outcome",
        Kind::Score => "score",
        Kind::Cost => "cost",
    }
}

impl Serialize for ValueKeys {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        map.serialize_entry(value_name(self.value.kind()), &Json(self.value))?;
        self.distance.iter().try_for_each(|distance| map.serialize_entry("distance", distance))?;
        self.grundy.iter().try_for_each(|grundy| map.serialize_entry("grundy", grundy))?;
        map.end()
    }
}

impl Serialize for Json<&Source> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("source", source_name(self.0))?;
        if let Source::Theory { name, checked, checked_params } = self.0 {
            let theory = serde_json::json!({ "name": **name, "checked": checked, "checked_params": checked_params });
            map.serialize_entry("theory", &theory)?;
        }
        map.end()
    }
}

/// Each kind of source once, in the order of the alphabet.
pub(super) fn source_names(sources: &[Source]) -> BTreeSet<&'static str> {
    sources.iter().map(source_name).collect()
}

pub(super) fn source_name(source: &Source) -> &'static str {
    match source {
        Source::Engine => "engine",
        Source::Table => "table",
        Source::Theory { .. } => "theory",
    }
}
