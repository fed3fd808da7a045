//! Verifies a table of expected values. Bounds on a cycle do not follow from one another one at a time, so
//! the game is solved again.

use super::Saved;
use crate::engine::{Expectations, RuleMoves};
use crate::game::{Budget, Result, Unanswered};
use crate::schedule::Method;
use crate::table::{Examiner, Reader};

const ROOM_FOR_BLOCKS: u64 = 1 << 20;

impl Saved {
    pub(super) fn verify_expectations(&self, budget: &Budget) -> Result<u64> {
        let generator = RuleMoves::new(self.keys.variant().clone(), budget.clone());
        // With no slack the bounds are as close as any that were saved, less their margin.
        let mut solver = Expectations::new(&generator, Method::Retrograde, 0.0)?;
        let (mut reader, mut clerk) =
            (Reader::new(self.table.clone(), ROOM_FOR_BLOCKS), self.keys.clerk());
        let mut key = vec![0; self.table.header.words];
        for place in 0..self.table.header.positions {
            budget.poll()?;
            let ([low, high], has_rank) = reader.at(place, &mut key)?.bounds();
            if !clerk.is_position(&key) || reader.find(&key)?.is_none_or(|found| found.0 != place) {
                return Err(self
                    .table
                    .damage(format_args!("entry {place} is out of order, or is no position")));
            }
            let position = clerk.position(&key);
            let (found, rank) =
                solver.walked_bounds(&position, u64::MAX).map_err(Unanswered::into_error)?;
            if !(low <= found[0] && found[1] <= high && (has_rank || rank == 0)) {
                let at = clerk.describe(&key);
                return Err(self.table.damage(format_args!(
                    "at {at} it has {low} to {high}, and the rules give {} to {}",
                    found[0], found[1]
                )));
            }
        }
        Ok(self.table.header.positions)
    }
}
