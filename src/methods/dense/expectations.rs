//! Dense tables of expected values, for games of chance whose only cycles are single moves.

use super::Tables;
use crate::compile::Variant;
use crate::game::{Answered, Budget, Goal};
use crate::lang::Position;

pub(crate) struct ExpectationTables(Tables);

impl ExpectationTables {
    pub fn new(variant: &Variant, budget: &Budget) -> Self {
        Self(Tables::new(variant, budget))
    }

    fn goal(&self) -> Goal {
        Goal::of(self.0.variant.program().kind)
    }

    pub fn bounds(&mut self, position: &Position) -> Option<[f64; 2]> {
        let Tables { prober, tables, coordinates, .. } = &mut self.0;
        prober.as_ref()?.read(position, coordinates).then_some(())?;
        tables.iter().find_map(|table| table.bounds(coordinates))
    }

    /// Surveys the box of this start, and gives the work of filling it.
    pub fn price(&mut self, start: &Position) -> Answered<u64> {
        self.0.survey(std::slice::from_ref(start))?;
        Ok(self.0.estimate(self.goal())?.work)
    }

    /// False if that proves to need a new price.
    pub fn fill(&mut self) -> Answered<bool> {
        self.0.fill(self.goal(), false)
    }

    pub fn explain(&self) -> Vec<String> {
        self.0.explain()
    }
}
