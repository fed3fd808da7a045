//! The pieces that results share, and their serde forms.

use std::collections::BTreeSet;
use std::fmt;

use serde::ser::{Error as _, SerializeMap};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::engine::Expected;
use crate::game::{Kind, Value, Worth};
use crate::lang::{self, Move, Seen};
use crate::plan::{Question, Reply, Source};

/// A longer range is written as its text, since it may have 10^18 items.
const LONGEST_RANGE: usize = 1 << 20;

/// A value of the rule language: an integer of any size, a text, a list, a tuple, a set, a dict or
/// `None`. A tuple or a set serializes as a list, and a dict as a map whose keys are text.
///
/// With `{:#}` it displays as a rule file would write it. A precision, as in `{:.80}`, also cuts it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Datum(pub(super) lang::Value);

impl Datum {
    /// The integer that it is, if that fits.
    pub fn as_integer(&self) -> Option<i128> {
        match &self.0 {
            lang::Value::Shown(shown) if let Seen::Just(value) = shown.seen() => value.as_i128(),
            other => other.as_i128(),
        }
    }

    pub(super) fn integer(integer: impl Into<num_bigint::BigInt>) -> Self {
        Self(integer.into().into())
    }

    pub(super) fn text(text: impl ToString) -> Self {
        Self(lang::Value::text(&text.to_string()))
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match f.precision() {
            Some(room) => f.write_str(&self.0.cut(room)),
            None if f.alternate() => f.write_str(&self.0.source()),
            None => self.0.fmt(f),
        }
    }
}

impl Serialize for Datum {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            lang::Value::Nothing => out.serialize_none(),
            lang::Value::Int(n) => n.serialize(out),
            lang::Value::Big(n) => {
                RawValue::from_string(n.to_string()).map_err(S::Error::custom)?.serialize(out)
            }
            lang::Value::List(list)
                if list.len() <= LONGEST_RANGE
                    || list.as_range().is_none() && list.len() < 1 << 32 =>
            {
                out.collect_seq(list.iter().map(Datum))
            }
            lang::Value::Shown(shown) => match shown.seen() {
                Seen::Text(text) => out.serialize_str(&text),
                Seen::None => out.serialize_none(),
                Seen::Just(value) => Datum(value).serialize(out),
                Seen::List(items) | Seen::Tuple(items) | Seen::Set(items) => {
                    out.collect_seq(items.into_iter().map(Datum))
                }
                Seen::Dict(pairs) => {
                    out.collect_map(pairs.into_iter().map(|(key, it)| (key.to_string(), Datum(it))))
                }
            },
            other => out.collect_str(other),
        }
    }
}

/// Named values, in order. They display as settings do, with long values cut: `k=2 pile=32`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fields(pub(super) Vec<(String, Datum)>);

impl std::ops::Deref for Fields {
    type Target = [(String, Datum)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl fmt::Display for Fields {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, (name, Datum(value))) in self.iter().enumerate() {
            // The value of a function, such as `f(q)`, is its text.
            let value = if name.contains('(') { value.to_string() } else { value.brief() };
            write!(f, "{}{name}={value}", if index > 0 { " " } else { "" })?;
        }
        Ok(())
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.iter().map(|(name, value)| (name, value)))
    }
}

/// What a position or a move is worth. The value's serde key is its [name](Value::name).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Valuation {
    /// For the player to move.
    pub value: Value,
    /// If it was asked for, the number of moves to the end, of which a draw has none.
    pub distance: Option<Option<u64>>,
    /// If it was asked for, or the game splits into components.
    pub grundy: Option<u64>,
}

impl Valuation {
    pub(super) fn of_reply(kind: Kind, question: Question, reply: &Reply<Move>) -> Self {
        let distance = question.distance.then_some(reply.distance);
        Self {
            distance,
            value: reply.value(kind),
            ..Self::of_worth(kind, question, reply.worth, reply.grundy)
        }
    }

    pub(super) fn of_worth(kind: Kind, asked: Question, worth: Worth, grundy: Option<i64>) -> Self {
        Self {
            value: Value::new(kind, worth.value),
            distance: asked.distance.then(|| worth.finite_distance().map(u64::from)),
            grundy: grundy.map(i64::unsigned_abs),
        }
    }
}

impl From<Value> for Valuation {
    fn from(value: Value) -> Self {
        Self { value, distance: None, grundy: None }
    }
}

impl Serialize for Valuation {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        map.serialize_entry(self.value.name(), &self.value)?;
        if let Value::Expected(expected) = self.value
            && expected.value().is_finite()
        {
            map.serialize_entry("bounds", &expected.bounds())?;
        }
        if let Some(distance) = &self.distance {
            map.serialize_entry("distance", distance)?;
        }
        if let Some(grundy) = &self.grundy {
            map.serialize_entry("grundy", grundy)?;
        }
        map.end()
    }
}

/// What no [`Valuation`] can hold: an expected value without rounding, as far as the
/// [options](super::Options::exact) ask for that, or an infinite Grundy value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Exact {
    /// In lowest terms: `17/4`, `3` or `infinite`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fraction: Option<String>,
    /// An infinite cost has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub residue: Option<u64>,
    /// Where play can cycle and the Grundy value is infinite, the finite ones that moves lead to.
    #[serde(flatten, serialize_with = "infinite_grundy")]
    pub exits: Option<Vec<u64>>,
}

fn infinite_grundy<S: Serializer>(exits: &Option<Vec<u64>>, out: S) -> Result<S::Ok, S::Error> {
    let mut map = out.serialize_map(None)?;
    if let Some(exits) = exits {
        map.serialize_entry("grundy", "infinite")?;
        map.serialize_entry("exits", exits)?;
    }
    map.end()
}

impl Exact {
    pub(super) fn of_reply(reply: &Reply<Move>) -> Self {
        Self { exits: reply.exits.clone(), ..Self::of(reply.expected.as_deref()) }
    }

    pub(super) fn of(expected: Option<&Expected>) -> Self {
        let fraction = expected.filter(|it| it.shows_fraction).and_then(|it| it.fraction.as_ref());
        Self {
            fraction: fraction.map(ToString::to_string),
            residue: expected.and_then(|it| it.residue),
            exits: None,
        }
    }
}

/// Each kind of source once, in the order of the alphabet.
pub(super) fn source_names<S: Serializer>(sources: &[Source], out: S) -> Result<S::Ok, S::Error> {
    sources.iter().map(Source::name).collect::<BTreeSet<_>>().serialize(out)
}
