//! A table of first winning moves, for a game with a field that only caps the moves.

use std::sync::Arc;

use super::native::Native;
use super::runtime::Context;
use super::shape::Interval;
use super::translate::{Entry, NO_WIN, ThresholdPlan};
use crate::game::{Budget, Result};
use crate::lang::ir::Span;
use crate::lang::{Given, Position, Setting, Setup};
use crate::solve::memory::{table, while_paging_in};

/// Stands for a cap that allows every move.
const NO_CAP: i128 = 1 << 48;
/// Cells filled by one call.
const BATCH: usize = 1 << 12;

/// A field that only caps the moves.
pub(crate) struct Cap {
    pub field: usize,
    /// The conditions that, once they rule an argument out, rule out every greater one.
    pub exhausting: Vec<Span>,
}

pub(crate) struct Thresholds {
    setup: Arc<Setup>,
    plan: ThresholdPlan,
    /// For each value of the other fields and each rule, the place in its range of the first move
    /// that wins. The context has its address, in `weights`.
    table: Vec<u32>,
    /// Filling, and a look at one position.
    native: Native,
    lines: Option<Native>,
    context: Context,
}

impl Thresholds {
    /// Solves the box up to `tops`. `None` if the table would take more than `most_bytes`.
    pub fn solve(
        setup: &Arc<Setup>,
        cap: &Cap,
        tops: &[usize],
        most_bytes: u64,
        budget: &Budget,
    ) -> Result<Result<Option<Self>, &'static str>> {
        let (low, high) = setup.bounds(cap.field).unwrap_or((Interval::WORD.low, NO_CAP));
        let mut ranges: Vec<_> = tops.iter().map(|&top| Interval::new(0, top as i128)).collect();
        ranges[cap.field] = Interval::new(low, high.min(NO_CAP).max(low));
        let piles: Vec<_> = (0..tops.len()).filter(|&field| field != cap.field).collect();
        let words = piles.iter().map(|&field| tops[field] + 1).product::<usize>()
            * setup.program.moves.len();
        if 4 * words as u64 > most_bytes || words >= NO_WIN as usize / 2 || !Native::suits(budget) {
            return Ok(Ok(None));
        }
        let mut table = table(words, 0, budget)?;
        let (address, mut context) =
            (table.as_mut_ptr().expose_provenance(), Context::new(budget.clone()));
        context.registers.weights = address;
        let plan = ThresholdPlan { cap: cap.field, exhausting: cap.exhausting.clone(), ranges };
        let entries = [Entry::Fill(&plan), Entry::Losses(&plan, &vec![true; tops.len()], None)];
        let Some(native) = Native::compile(setup, &entries, budget) else {
            return Ok(Err("the rules are too large to compile"));
        };
        let mut solved = Self { setup: setup.clone(), plan, table, native, lines: None, context };
        let is_filled =
            while_paging_in(address..address + 4 * words, budget, || solved.fill(tops, &piles))?;
        Ok(match is_filled {
            true => Ok(Some(solved)),
            false => Err("a move fails, or does not lead to an earlier position in the box"),
        })
    }

    fn fill(&mut self, tops: &[usize], piles: &[usize]) -> Result<bool> {
        let (mut fields, last) = (vec![0; tops.len()], piles[piles.len() - 1]);
        loop {
            let len = BATCH.min(tops[last] + 1 - fields[last] as usize);
            self.context.budget.poll()?;
            self.context.budget.count_visited(len as u64);
            if call(&self.native, 0, &mut self.context, &fields, len, &mut []).is_none() {
                return self.context.error.take().map_or(Ok(false), Err);
            }
            fields[last] += len as i64 - 1;
            let Some(&next) = piles.iter().rfind(|&&field| fields[field] < tops[field] as i64)
            else {
                return Ok(true);
            };
            fields[next] += 1;
            fields[next + 1..].fill(0);
        }
    }

    pub fn cells(&self) -> usize {
        self.table.len() / self.setup.program.moves.len()
    }

    /// `None` if the position is outside the table.
    pub fn is_won(&mut self, position: &Position) -> Option<bool> {
        call(&self.native, 1, &mut self.context, &words(position)?, 1, &mut [0])
            .map(|losses| losses == 0)
    }

    /// Compiles the search for losses among starts in which this field counts up.
    pub fn prepare_lines(&mut self, given: &Given, field: usize) -> bool {
        let is_given: Vec<_> =
            (0..self.plan.ranges.len()).map(|index| given.has(Setting::Field(index))).collect();
        // Cached results go by addresses in the code that is about to be replaced.
        self.context = Context::new(self.context.budget.clone());
        self.context.registers.weights = self.table.as_mut_ptr().expose_provenance();
        self.lines = Native::compile(
            &self.setup,
            &[Entry::Losses(&self.plan, &is_given, Some(field))],
            &self.context.budget,
        );
        self.lines.is_some()
    }

    /// Adds the offset of each loss among `len` such starts.
    pub fn losses(&mut self, first: &Position, len: usize, offsets: &mut Vec<u32>) -> Option<()> {
        let known = offsets.len();
        offsets.resize(known + len, 0);
        let losses = call(
            self.lines.as_ref()?,
            0,
            &mut self.context,
            &words(first)?,
            len,
            &mut offsets[known..],
        );
        offsets.truncate(known + losses.unwrap_or(0));
        losses.map(drop)
    }
}

fn words(position: &Position) -> Option<Vec<i64>> {
    position.fields.iter().map(|field| field.as_i64()).collect()
}

/// Runs an entry on `len` positions. One that lists losses needs room for as many `offsets`.
fn call(
    native: &Native,
    entry: usize,
    context: &mut Context,
    fields: &[i64],
    len: usize,
    offsets: &mut [u32],
) -> Option<usize> {
    // SAFETY: no call is running.
    unsafe { context.reset() };
    (context.registers.children, context.registers.keys) =
        (len, offsets.as_mut_ptr().expose_provenance());
    // SAFETY: there is a word for each field, and room for the offsets. The code keeps every index
    // inside the table, which lives as long as it does.
    unsafe { native.call(entry, context, fields.as_ptr().cast()) }.map(|count| count as usize)
}
