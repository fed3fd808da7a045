//! A sweep's rows as columns of machine integers, so that no cell needs a Python object.

use mexer::questions::{About, Row, Tabulate};
use mexer::{Result, Source, Value};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use crate::call::json;

/// A column of 64-bit integers in this machine's byte order.
#[derive(Default)]
struct Integers(Vec<u8>);

impl Integers {
    #[inline]
    fn push(&mut self, integer: i64) {
        self.0.extend_from_slice(&integer.to_ne_bytes());
    }
}

/// A swept setting. It is JSON from the first value that is not such an integer.
#[derive(Default)]
struct Swept {
    integers: Integers,
    others: Vec<String>,
}

pub(crate) struct Columns {
    about: About,
    wanted: Tabulate,
    at: Vec<Swept>,
    /// An outcome takes one byte, and any other value eight.
    values: Integers,
    distances: Integers,
    grundies: Integers,
    /// 0 for the engine, 1 for a table and 2 for a theory.
    sources: Vec<u8>,
    /// Each row at which what is assumed changes, with the names from there on.
    assumed: Vec<(usize, Vec<String>)>,
    best_moves: Vec<Option<String>>,
    forms: Vec<String>,
    /// Two for each expected value.
    bounds: Integers,
    exacts: Vec<String>,
}

impl Columns {
    pub fn new(about: About, wanted: Tabulate) -> Self {
        let (values, distances, grundies, sources, assumed, best_moves, forms) = Default::default();
        let at = about.sweeps.iter().map(|_| Swept::default()).collect();
        let (bounds, exacts) = Default::default();
        Self {
            bounds,
            exacts,
            about,
            wanted,
            at,
            values,
            distances,
            grundies,
            sources,
            assumed,
            best_moves,
            forms,
        }
    }

    #[inline]
    pub fn push(&mut self, row: &Row) -> Result<()> {
        for (column, (_, value)) in self.at.iter_mut().zip(row.at.iter()) {
            match value
                .as_integer()
                .and_then(|it| it.try_into().ok())
                .filter(|_| column.others.is_empty())
            {
                Some(integer) => column.integers.push(integer),
                None => column.others.push(json(value)?),
            }
        }
        match row.valuation.value {
            Value::Outcome(outcome) => self.values.0.push(outcome as i8 as u8),
            Value::Score(amount) | Value::Cost(Some(amount)) => self.values.push(amount),
            Value::Expected(expected) => {
                self.values.push(expected.value().to_bits().cast_signed());
                expected
                    .bounds()
                    .into_iter()
                    .for_each(|it| self.bounds.push(it.to_bits().cast_signed()));
            }
            _ => self.values.push(i64::MAX),
        }
        if let Some(distance) = row.valuation.distance {
            self.distances.push(distance.map_or(-1, u64::cast_signed));
        }
        if row.exact != Default::default() {
            self.exacts.resize(self.sources.len(), "{}".into());
            self.exacts.push(json(&row.exact)?);
        }
        if self.wanted.grundy {
            self.grundies.push(row.valuation.grundy.map_or(-1, u64::cast_signed));
        }
        if self.assumed.last().map_or(&[][..], |(_, names)| names) != &*row.assumed {
            self.assumed.push((self.sources.len(), row.assumed.to_vec()));
        }
        self.sources.push(match row.source {
            Source::Engine => 0,
            Source::Table => 1,
            _ => 2,
        });
        self.best_moves.extend(row.best_move.clone());
        self.forms.extend(row.canonical.as_ref().map(json).transpose()?);
        Ok(())
    }

    pub fn into_dict(self, py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
        let (columns, bytes) = (PyDict::new(py), |column: Integers| PyBytes::new(py, &column.0));
        let at = self.about.sweeps.into_iter().zip(self.at);
        columns.set_item(
            "at",
            at.map(|(name, it)| (name, bytes(it.integers), it.others)).collect::<Vec<_>>(),
        )?;
        columns.set_item(
            "kind",
            if self.about.has_chance { "expected" } else { self.about.kind.name() },
        )?;
        columns.set_item("bounds", bytes(self.bounds))?;
        columns.set_item("exacts", self.exacts)?;
        columns.set_item("values", bytes(self.values))?;
        columns.set_item("distance", self.wanted.distance.then(|| bytes(self.distances)))?;
        columns.set_item("grundy", self.wanted.grundy.then(|| bytes(self.grundies)))?;
        columns.set_item("sources", PyBytes::new(py, &self.sources))?;
        columns.set_item("assumed", self.assumed)?;
        columns.set_item("best_move", self.wanted.best.then_some(self.best_moves))?;
        columns.set_item("forms", self.wanted.value.then_some(self.forms))?;
        Ok(columns)
    }
}
