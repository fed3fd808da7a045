//! Stand-alone expressions, as typed on a command line.

use std::sync::Arc;

use super::ir::{Thunk, Type};
use super::{Machine, Setup, Sort, Sources, Value, check, syntax};
use crate::game::{Budget, ErrorKind, Result, SourceFile};

/// An expression over some named values. Bare commas make a list, and `1e8` is a whole number.
#[derive(Clone, Debug)]
pub(crate) struct Formula {
    setup: Arc<Setup>,
    thunk: Arc<Thunk>,
    sort: Sort,
    reads: Vec<bool>,
    /// Nothing determines what its innermost lists hold.
    is_open: bool,
}

impl Formula {
    /// `origin` is the file name that errors show.
    pub fn parse(origin: &str, text: &str, names: &[(String, Sort)]) -> Result<Self> {
        Self::check(origin, text, names, None)
    }

    /// A formula whose value must be of this sort.
    pub fn parse_as(
        origin: &str,
        text: &str,
        names: &[(String, Sort)],
        sort: &Sort,
    ) -> Result<Self> {
        Self::check(origin, text, names, Some(sort))
    }

    fn check(
        origin: &str,
        text: &str,
        names: &[(String, Sort)],
        wanted: Option<&Sort>,
    ) -> Result<Self> {
        let mut sources = Sources::default();
        let file = SourceFile { name: origin.into(), text: text.trim().into() };
        let span = sources.add(file, ErrorKind::Input)?;
        let expr = syntax::parse_formula(&sources, span)?;
        let checked = check::formula(&sources, &expr, names, wanted)?;
        Ok(Self {
            setup: Arc::new(Setup::blank(Arc::new(checked.program))),
            thunk: Arc::new(checked.thunk),
            sort: checked.sort,
            reads: checked.reads,
            is_open: checked.is_open,
        })
    }

    pub fn sort(&self) -> &Sort {
        &self.sort
    }

    /// Whether it mentions the name at this index.
    pub fn reads(&self, index: usize) -> bool {
        self.reads[index]
    }

    /// Whether its value is integers in lists, and of this type. `[]` is a list of anything.
    pub fn fits(&self, ty: &Type) -> bool {
        let (own, wanted) = (self.sort.depth(), ty.peeled().0);
        self.sort.is_plain() && (own == wanted || self.is_open && own <= wanted)
    }

    pub fn evaluator(&self, budget: &Budget) -> Evaluator {
        Evaluator {
            machine: Machine::new(self.setup.clone(), budget.clone()),
            formula: self.clone(),
        }
    }
}

pub(crate) struct Evaluator {
    machine: Machine,
    formula: Formula,
}

impl Evaluator {
    /// `values` go with the formula's names, in order; those that it does not read may be cut off.
    pub fn eval(&mut self, values: &[Value]) -> Result<Value> {
        let named = &values[..values.len().min(self.formula.reads.len())];
        self.machine.apply(&self.formula.thunk, named)
    }
}
