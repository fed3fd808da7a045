//! Grundy values of every heap up to some size, in a one-heap game whose rules allow it.

mod affine;
mod shape;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;

use super::Obstacle;
use super::tracer::Tracer;
use super::trend::Trend;
use crate::compile::Variant;
use crate::game::{Budget, Error, ErrorKind, Result};
use crate::lang::{Machine, Position, Program, Type, Value};
use crate::solve::{HeapValues, Period};

/// Smaller heaps are left to the general solver, which starts sooner.
const SMALLEST_HEAP: u128 = 256;
/// Without splits, a search may need only a few of the smaller heaps.
const LARGEST_UNSPLIT: u128 = 1 << 26;
const LARGEST_HEAP: u128 = 1 << 31;
/// How far a period is looked for, when a heap is larger than that.
const LONGEST_WAIT: usize = 1 << 25;
/// The moves that the interpreter may make, in heaps that are too small to be regular.
const MOST_INTERPRETED: usize = 1 << 23;

pub(crate) struct Heaps {
    variant: Variant,
    budget: Budget,
    /// Found when first needed.
    values: Option<Result<HeapValues, Obstacle>>,
    period: Option<Period>,
    /// The number of values at which to look for a proof of a period next.
    next_look: usize,
}

impl Heaps {
    /// Whether a position is one integer, and the game may have Grundy values.
    pub fn may_suit(program: &Program) -> bool {
        super::is_plain(program) && matches!(&program.fields[..], [only] if only.ty == Type::Int)
    }

    pub fn new(variant: &Variant, budget: &Budget) -> Option<Self> {
        let suits = Self::may_suit(variant.program()) && !variant.misere && !budget.counts_effort();
        let (variant, budget) = (variant.clone(), budget.clone());
        suits.then_some(Self { variant, budget, values: None, period: None, next_look: 64 })
    }

    /// `None` if the general solver is the one to ask.
    pub fn grundy(&mut self, position: &Position) -> Result<Option<i64>> {
        let heap = position.fields[0].as_i128().and_then(|heap| u128::try_from(heap).ok());
        let Some(mut heap) = heap.filter(|&it| it >= SMALLEST_HEAP || self.values.is_some()) else {
            return Ok(None);
        };
        if self.variant.program().is_octal {
            let up_to = if heap > LARGEST_HEAP { LONGEST_WAIT } else { heap as usize };
            match self.proved_period(up_to)? {
                Some(period) => heap = period.reduce(heap) as u128,
                None if heap > LARGEST_HEAP => {
                    let message = format!("this heap is too large, and no period shows by {up_to}");
                    return Err(Error::new(ErrorKind::Limit, message));
                }
                None => {}
            }
        }
        Ok(self.up_to(heap)?.map(|values| values[heap as usize].into()))
    }

    /// The values from 0 to `heap`, if this method can give them.
    pub fn up_to(&mut self, heap: u128) -> Result<Option<&[u16]>> {
        let Self { variant, budget, values, .. } = self;
        let found = values.get_or_insert_with(|| begin(variant, budget));
        let Ok(known) = found else { return budget.poll().map(|()| None) };
        if heap > if known.moves.splits.is_empty() { LARGEST_UNSPLIT } else { LARGEST_HEAP } {
            return Ok(None);
        } else if !known.extend_to(heap as usize + 1, budget)? {
            *found = Err("a Grundy value is too large");
        }
        Ok(found.as_ref().ok().map(|known| &known.values()[..=heap as usize]))
    }

    /// Finds values up to `heap`, but stops soon after they prove a period.
    pub fn proved_period(&mut self, heap: usize) -> Result<Option<Period>> {
        while self.period.is_none() && self.next_look <= heap {
            self.period = self.period_by(self.next_look)?.filter(|found| found.proof.is_some());
            self.next_look += self.next_look / 8;
        }
        Ok(self.period)
    }

    /// The period that the values up to `heap` show, if this method can give them.
    pub fn period_by(&mut self, heap: usize) -> Result<Option<Period>> {
        let is_known = self.up_to(heap as u128)?.is_some();
        let Some(Ok(known)) = self.values.as_ref().filter(|_| is_known) else { return Ok(None) };
        Period::of(&known.values()[..=heap], Some(&known.moves), &self.budget)
    }

    /// Whether a heap that passes every `require` shows that all larger ones do.
    pub fn larger_starts_pass(&self) -> bool {
        let (program, setup) = (self.variant.program(), self.variant.setup.clone());
        let mut machine = Machine::new(setup, self.budget.clone());
        program.requires.iter().all(|require| {
            let tracer = Tracer::new(program, &mut machine, vec![Trend::Itself(0)]);
            tracer.thunk(&require.condition).is_some_and(|trend| trend.truth().rises())
        })
    }

    /// Sentences for `--explain`.
    pub fn explain(&self) -> Vec<String> {
        let method = self.values.iter().map(|found| match found {
            Ok(known) if known.moves.splits.is_empty() => format!(
                "A heap has a fixed list of moves, so the Grundy values of {} heaps were found in order.",
                known.values().len()
            ),
            Ok(known) => format!(
                "Moves take a fixed number and split the rest, so {} heaps were solved by sparse space, with {} rare.",
                known.values().len(),
                known.rare_heaps()
            ),
            Err(obstacle) => format!("Sparse space does not apply, since {obstacle}."),
        });
        let period = self.period.map(|Period { period, preperiod, .. }| {
            format!("The values are proved to have period {period} from {preperiod} on.")
        });
        method.chain(period).collect()
    }
}

/// The shape of the moves, and by the interpreter the values of heaps that are too small for it.
fn begin(variant: &Variant, budget: &Budget) -> Result<HeapValues, Obstacle> {
    const FAULT: Obstacle = "a small heap breaks the pattern";
    let mut machine = Machine::new(variant.setup.clone(), budget.clone());
    if variant.setup.bounds(0).is_some_and(|(low, _)| low > 0) {
        return Err("the heap cannot be 0");
    }
    super::confirm_stage(variant.program(), &mut machine)?;
    let moves = shape::find(variant.program(), &mut machine)?;
    let (mut values, mut given, mut work) = (Vec::<u16>::new(), Vec::new(), moves.regular_from);
    for heap in 0..moves.regular_from {
        let (position, mut is_sound) =
            (Position::new(vec![Value::Int(heap as i64)], Default::default()), true);
        given.clear();
        if machine.ending(&position).map_err(|_| FAULT)?.is_none() {
            let listed = machine.moves(&position, &mut |_, played| {
                let value =
                    |part: &Position| values.get(usize::try_from(part.fields[0].as_i64()?).ok()?);
                let sum = played
                    .position
                    .components()
                    .iter()
                    .try_fold(0, |sum, it| Some(sum ^ value(it)?));
                is_sound &= sum.is_some();
                given.extend(sum);
                work += 1;
                if is_sound && work <= MOST_INTERPRETED {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
            listed.ok().filter(|_| is_sound).ok_or(FAULT)?;
        }
        if work > MOST_INTERPRETED {
            return Err("the rules have too large a number in them");
        }
        given.sort_unstable();
        given.dedup();
        let mex =
            given.iter().zip(0..).take_while(|&(&value, rank)| usize::from(value) == rank).count();
        values.push(mex.try_into().map_err(|_| FAULT)?);
    }
    Ok(HeapValues::new(moves, values))
}
