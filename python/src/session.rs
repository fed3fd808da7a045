//! A rule file, a table or a graph file, open for questions.

use std::path::PathBuf;

use mexer::questions::{Solve, State, Tabulate};
use mexer::{Detail, Outcome, Result};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::call::{Shared, json};
use crate::columns::Columns;
use crate::options::{Flags, one_of};

#[pyclass(frozen)]
pub(crate) struct Session(Shared<mexer::Session>);

/// The moves of `--after`, and the texts of `--sum` and of `--plus`.
type Start = Option<(String, Vec<String>, Vec<String>)>;

fn borrowed(texts: &[String]) -> Vec<&str> {
    texts.iter().map(String::as_str).collect()
}

fn reach(session: &mut mexer::Session, start: &Start) -> Result<State> {
    let Some((after, sum, plus)) = start else { return session.start() };
    let state = match sum.len() + plus.len() {
        0 => session.start()?,
        _ => session.start_sum(&borrowed(sum), &borrowed(plus))?,
    };
    if after.is_empty() { Ok(state) } else { session.play(&state, after) }
}

impl Session {
    fn ask<T: Send>(
        &self,
        py: Python<'_>,
        settings: &[String],
        question: impl FnOnce(&mut mexer::Session) -> Result<T> + Send,
    ) -> PyResult<T> {
        let mut warnings = Vec::new();
        let answer = self.0.call(py, |session| {
            let answer = session.set(&borrowed(settings)).and_then(|()| question(session));
            warnings = session.warnings();
            answer
        });
        for warning in warnings {
            py.import("mexer.errors")?.call_method1("_warn", (warning,))?;
        }
        answer
    }
}

#[pymethods]
impl Session {
    /// With `text`, the path is only a name.
    #[new]
    fn new(path: PathBuf, text: Option<String>, flags: Flags) -> PyResult<Self> {
        let options = flags.into_options()?;
        Ok(Self(Shared::new(move || match &text {
            Some(text) => mexer::Session::parse(&path.to_string_lossy(), text, &[], &options),
            None => mexer::Session::open(&path, &[], &options),
        })))
    }

    fn about(&self, py: Python<'_>, settings: Vec<String>) -> PyResult<String> {
        self.ask(py, &settings, |session| {
            let about = session.about();
            json(&serde_json::json!({
                "name": about.name, "description": about.description, "kind": about.kind.name(),
                "settings": about.settings, "theories": about.theories, "rules": session.rules(),
            }))
        })
    }

    /// `wanted` is `distance`, `grundy`, `value`, `moves`, `line`, `best` and `all`.
    fn solve(
        &self,
        py: Python<'_>,
        settings: Vec<String>,
        start: Start,
        addends: Vec<String>,
        wanted: [bool; 7],
        save: Option<PathBuf>,
    ) -> PyResult<String> {
        let (mut solve, best) = (Solve::default(), wanted[5]);
        [solve.distance, solve.grundy, solve.value, solve.moves, solve.line, _, solve.all] = wanted;
        (solve.without_move, solve.save, solve.plus) = (!best, save, addends);
        self.ask(py, &settings, |session| {
            solve.sweep =
                (solve.all || solve.save.is_some()) && start.is_none() && session.has_sweep();
            let state = if solve.sweep { session.first_start()? } else { reach(session, &start)? };
            json(&session.solve(&state, &solve)?)
        })
    }

    fn show(&self, py: Python<'_>, settings: Vec<String>, start: Start) -> PyResult<String> {
        self.ask(py, &settings, |session| {
            reach(session, &start).and_then(|state| session.show(&state))
        })
    }

    /// `wanted` is `distance`, `grundy`, `value` and `best`.
    fn tabulate<'py>(
        &self,
        py: Python<'py>,
        settings: Vec<String>,
        wanted: [bool; 4],
        only: Option<&str>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let outcomes = [("win", Outcome::Win), ("draw", Outcome::Draw), ("loss", Outcome::Loss)];
        let mut tabulate = Tabulate::default();
        [tabulate.distance, tabulate.grundy, tabulate.value, tabulate.best] = wanted;
        tabulate.only = only.map(|only| one_of("only", only, &outcomes)).transpose()?;
        let columns = self.ask(py, &settings, |session| {
            let mut columns = Columns::new(session.about(), tabulate);
            session.tabulate(&tabulate, |row| columns.push(row))?;
            Ok(columns)
        })?;
        columns.into_dict(py)
    }

    /// Gives the findings, and each as text.
    fn check(&self, py: Python<'_>, settings: Vec<String>) -> PyResult<(String, Vec<String>)> {
        self.ask(py, &settings, |session| {
            let checks = session.check(|_| Ok(()))?.theories;
            Ok((json(&checks)?, checks.iter().map(ToString::to_string).collect()))
        })
    }

    fn prove(
        &self,
        py: Python<'_>,
        settings: Vec<String>,
        for_all: Vec<String>,
    ) -> PyResult<(String, Vec<String>)> {
        self.ask(py, &settings, |session| {
            let proofs = session.prove_for_all(&borrowed(&for_all), |_| Ok(()))?.theories;
            Ok((json(&proofs)?, proofs.iter().map(ToString::to_string).collect()))
        })
    }

    fn check_function(
        &self,
        py: Python<'_>,
        settings: Vec<String>,
        function: Py<PyAny>,
    ) -> PyResult<String> {
        self.ask(py, &settings, |session| crate::claims::check(session, &function))
    }

    /// `wanted` is `grundy`, `distance` and `value`.
    fn guess(&self, py: Python<'_>, settings: Vec<String>, wanted: [bool; 3]) -> PyResult<String> {
        self.ask(py, &settings, |session| {
            json(&match wanted {
                [_, _, true] => session.guess_value(),
                [_, true, _] => session.guess_distance(),
                [grundy, ..] => session.guess(grundy),
            }?)
        })
    }

    fn period(
        &self,
        py: Python<'_>,
        settings: Vec<String>,
        up_to: Option<usize>,
    ) -> PyResult<String> {
        self.ask(py, &settings, |session| json(&session.period(up_to, |_| Ok(()))?.rows))
    }

    /// `wanted` is `distance`, `grundy` and `thermograph`.
    fn plot(
        &self,
        py: Python<'_>,
        settings: Vec<String>,
        start: Start,
        wanted: [bool; 3],
        file: PathBuf,
    ) -> PyResult<()> {
        let mut detail = Detail::NONE;
        [detail.distance, detail.grundy, _] = wanted;
        self.ask(py, &settings, |session| match wanted[2] {
            true => reach(session, &start)
                .and_then(|state| session.plot_thermograph(&state, &file))
                .map(drop),
            false => session.plot(detail, &file).map(drop),
        })
    }

    fn judge(&self, py: Python<'_>, settings: Vec<String>, input: &str) -> PyResult<String> {
        self.ask(py, &settings, |session| Ok(session.judge(&mut input.as_bytes(), None)?.output))
    }

    fn verify(&self, py: Python<'_>) -> PyResult<u64> {
        self.ask(py, &[], |session| Ok(session.verify()?.verified))
    }
}
