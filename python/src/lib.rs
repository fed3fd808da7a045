//! The native part of the Python package: calls into the public library, with results as JSON.
//!
//! `python/mexer` turns Python values into settings, and JSON into objects.

mod call;
mod claims;
mod columns;
mod function_game;
mod options;
#[expect(dead_code, reason = "the package has an entry point of its own, in place of `main`")]
#[path = "../../src/bin/mexer/main.rs"]
mod program;
mod session;

use std::ffi::OsString;

// The program's modules look for each other at the root.
use program::*;
use pyo3::prelude::*;

/// Runs the `mexer` command, and gives its exit code.
#[pyfunction]
fn run_command(py: Python<'_>, words: Vec<OsString>, launcher: Vec<OsString>) -> u8 {
    py.detach(|| run_program(&words, &launcher) as u8)
}

#[pyfunction]
fn evaluate(
    py: Python<'_>,
    expression: &str,
    cool: Option<&str>,
    heat: Option<&str>,
    options: options::Flags,
) -> PyResult<String> {
    let options = options.into_options()?;
    call::detached(py, || {
        call::json(&mexer::questions::evaluate_changed(expression, cool, heat, &options)?)
    })
}

#[pyfunction]
fn bundled_games(py: Python<'_>) -> PyResult<String> {
    call::detached(py, || call::json(&mexer::questions::bundled_games()?))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        bundled_games, evaluate, function_game::FunctionGame, run_command, session::Session,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
