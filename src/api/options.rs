//! How a game is opened and solved.

use std::sync::{Arc, Mutex};

use crate::game::{Budget, Callback, Limits, Progress, Warn};
use crate::graph_file::FileOptions;
use crate::plan::{Exactness, FamilyOptions};
use crate::schedule::Method;

/// How to solve.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The caps. The time limit is for each call.
    pub limits: Limits,
    /// The method.
    pub method: Method,
    /// Treat symmetric positions as different ones.
    pub no_symmetry: bool,
    /// Swap win and loss at every end, and use no theory. Only for two-player outcome games.
    pub misere: bool,
    /// Never answer from a theory.
    pub engine_only: bool,
    /// Assume every theory, symmetry and `regions` in the rules, as if each had `assume` before it.
    pub assume: bool,
    /// Set all assumptions aside, whatever the rules and `assume` say.
    pub proved_only: bool,
    /// Use, check or prove only the rule file's theory of this name.
    pub theory: Option<String>,
    /// A one-line theory, such as `win = xor(piles) != 0`, to check or prove in place of the file's.
    pub claim: Option<String>,
    /// In a game of chance, also give each expected value as a fraction.
    pub exact: bool,
    /// Also give it modulo this number.
    pub modulus: Option<u64>,
    /// The relative width of its bounds, at most. The default is 10^-9.
    pub precision: Option<f64>,
    /// How to read a graph file.
    pub file: FileOptions,
    pub(crate) on_progress: Option<Callback<Progress>>,
    pub(crate) on_warning: Option<Callback<str>>,
}

impl Options {
    /// Has `report` called about ten times a second during a long call, on any of its threads.
    #[must_use]
    pub fn on_progress(self, report: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { on_progress: Some(Callback(Arc::new(report))), ..self }
    }

    /// Has `warn` called with each warning as it arises. Otherwise they wait to be asked for.
    #[must_use]
    pub fn on_warning(self, warn: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { on_warning: Some(Callback(Arc::new(warn))), ..self }
    }

    pub(super) fn budget(&self) -> Budget {
        Budget::watched(&self.limits, self.on_progress.clone())
    }

    pub(super) fn exactness(&self) -> Exactness {
        let precision = self.precision.unwrap_or(1e-9);
        Exactness {
            is_exact: self.exact,
            modulus: self.modulus,
            precision,
            places: None,
            without_bounds: false,
        }
    }

    pub(crate) fn for_family(&self, warn: Warn) -> FamilyOptions {
        let &Self { method, no_symmetry, misere, engine_only, proved_only, .. } = self;
        let theory = self.theory.clone();
        FamilyOptions {
            misere,
            symmetric: !no_symmetry,
            engine_only,
            proved_only,
            theory,
            method,
            exactness: self.exactness(),
            warn,
            new_engine: crate::theorems::new_engine,
        }
    }
}

/// Warnings that wait to be asked for, since the library prints nothing.
#[derive(Clone, Default)]
pub(super) struct Warnings(Arc<Mutex<Vec<String>>>);

impl Warnings {
    pub fn sink(&self, options: &Options) -> Warn {
        let (log, callback) = (self.0.clone(), options.on_warning.clone());
        Arc::new(move |warning| match &callback {
            Some(warn) => warn.0(&warning),
            None => _ = log.lock().map(|mut log| log.push(warning)),
        })
    }

    pub fn take(&self) -> Vec<String> {
        self.0.lock().map(|mut warnings| std::mem::take(&mut *warnings)).unwrap_or_default()
    }
}
