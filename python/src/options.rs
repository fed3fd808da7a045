//! The flags that are fixed when a game is opened.

use std::time::Duration;

use mexer::{Cancel, FileFormat, Method, Options};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::call;

/// The keys of `mexer.settings.Options`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Flags {
    misere: bool,
    symmetry: bool,
    engine: bool,
    assume: bool,
    proved: bool,
    theory: Option<String>,
    claim: Option<String>,
    method: String,
    threads: Option<usize>,
    memory: Option<u64>,
    timeout: Option<f64>,
    steps: Option<u64>,
    exact: bool,
    #[pyo3(item("mod"))]
    modulus: Option<u64>,
    precision: Option<f64>,
    format: Option<String>,
    counted: bool,
    columns: Vec<String>,
    undirected: bool,
    encoding: Option<String>,
}

pub(crate) fn one_of<T: Copy>(flag: &str, name: &str, choices: &[(&str, T)]) -> PyResult<T> {
    let found = choices.iter().find(|(known, _)| *known == name).map(|&(_, choice)| choice);
    let names: Vec<_> = choices.iter().map(|(known, _)| known).collect();
    found.ok_or_else(|| {
        PyValueError::new_err(format!("`{flag}` is one of {names:?}, and not {name:?}"))
    })
}

impl Flags {
    pub fn into_options(self) -> PyResult<Options> {
        use FileFormat::*;
        let methods: Vec<_> = Method::all().map(|method| (method.name(), method)).collect();
        let formats = [
            ("rules", Rules),
            ("table", Table),
            ("dot", Dot),
            ("edges", Edges),
            ("csv", Csv),
            ("tsv", Tsv),
        ];
        let timeout = self.timeout.map(Duration::try_from_secs_f64).transpose();
        let mut options = Options::default();
        options.method = one_of("method", &self.method, &methods)?;
        (options.misere, options.no_symmetry) = (self.misere, !self.symmetry);
        (options.engine_only, options.proved_only) = (self.engine, self.proved);
        options.assume = self.assume;
        (options.exact, options.modulus, options.precision) =
            (self.exact, self.modulus, self.precision);
        (options.theory, options.claim) = (self.theory, self.claim);
        let (limits, file) = (&mut options.limits, &mut options.file);
        (limits.threads, limits.memory, limits.steps) = (self.threads, self.memory, self.steps);
        limits.timeout =
            timeout.map_err(|_| PyValueError::new_err("`timeout` is a number of seconds"))?;
        limits.cancel =
            Cancel::when(|| Python::attach(|py| py.check_signals().map_err(call::hold).is_err()));
        file.format = self.format.map(|name| one_of("format", &name, &formats)).transpose()?;
        (file.counted, file.columns, file.undirected) =
            (self.counted, self.columns, self.undirected);
        file.encoding = self.encoding;
        Ok(options)
    }
}
