//! A game whose moves come from a Python function.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use mexer::{Game, Moves, Result, Solver};
use pyo3::prelude::*;

use crate::call::{Shared, hold};
use crate::options::Flags;

/// A position's number in a `mexer.functions._Numbering`, which also lists its children.
#[derive(Clone)]
struct Numbered {
    number: usize,
    numbering: Arc<Py<PyAny>>,
}

impl PartialEq for Numbered {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for Numbered {}

impl Hash for Numbered {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

impl fmt::Debug for Numbered {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let described = Python::attach(|py| {
            self.numbering.call_method1(py, "describe", (self.number,))?.extract::<String>(py)
        });
        f.write_str(described.as_deref().unwrap_or("a position"))
    }
}

struct Function;

impl Game for Function {
    type Position = Numbered;

    fn expand(
        &self,
        Numbered { number, numbering }: &Numbered,
        moves: &mut Moves<Numbered>,
    ) -> Result<()> {
        let children = Python::attach(|py| {
            numbering.call_method1(py, "children", (number,))?.extract::<Vec<usize>>(py)
        });
        let mut children = children.map_err(hold)?.into_iter();
        children.try_for_each(|number| {
            moves.push(Numbered { number, numbering: numbering.clone() }).map(drop)
        })
    }
}

/// The outcome, the best move's child, the distance and the Grundy value.
type Solved = (String, Option<usize>, Option<u64>, Option<u64>);

#[pyclass(frozen)]
pub(crate) struct FunctionGame {
    solver: Shared<Solver<Function>>,
    numbering: Arc<Py<PyAny>>,
}

#[pymethods]
impl FunctionGame {
    #[new]
    fn new(numbering: Py<PyAny>, flags: Flags) -> PyResult<Self> {
        let mut options = flags.into_options()?;
        // An exception is held for the thread that raised it.
        options.limits.threads = Some(1);
        Ok(Self {
            solver: Shared::new(move || Ok(Solver::with_options(Function, &options))),
            numbering: numbering.into(),
        })
    }

    fn solve(
        &self,
        py: Python<'_>,
        number: usize,
        distance: bool,
        grundy: bool,
    ) -> PyResult<Solved> {
        let position = Numbered { number, numbering: self.numbering.clone() };
        self.solver.call(py, |solver| {
            let answer = solver.solve(&position)?;
            let distance = if distance { solver.distance(&position)? } else { None };
            let grundy = grundy.then(|| solver.grundy(&position)).transpose()?;
            Ok((
                answer.value.to_string(),
                answer.best_move.map(|child| child.number),
                distance,
                grundy,
            ))
        })
    }
}
