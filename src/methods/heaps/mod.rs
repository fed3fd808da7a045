//! Grundy values of every heap up to some size, in a one-heap game whose rules allow it.

mod affine;
mod method;
mod shape;
#[cfg(test)]
mod tests;
mod values;

use std::ops::ControlFlow;

use self::values::HeapValues;
pub(crate) use self::values::Period;
use super::Obstacle;
use super::tracer::Tracer;
use super::trend::Trend;
use crate::compile::Variant;
use crate::game::{Answered, Budget, Error, ErrorKind, Result, decline, unless_declined};
use crate::lang::{Machine, Position, Type, Value};

/// Smaller heaps are left to a search, which starts sooner.
const SMALLEST_HEAP: u128 = 256;
/// Without splits, a search may need only a few of the smaller heaps.
const LARGEST_UNSPLIT: u128 = 1 << 26;
const LARGEST_HEAP: u128 = 1 << 31;
/// How far a period is looked for, when a heap is larger than that.
const LONGEST_WAIT: u128 = 1 << 25;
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
    /// A look for one, for the sake of outcomes alone, has been in vain.
    lacks_period: bool,
    /// How many heaps are too small for the shape of the moves, once that has been looked for.
    irregular_heaps: Option<usize>,
    line: Vec<u16>,
}

pub(crate) struct PeriodSearch {
    pub found: Option<Period>,
    /// The largest heap that the answer rests on.
    pub up_to: usize,
}

impl Heaps {
    pub fn new(variant: &Variant, budget: &Budget) -> Self {
        let is_one_heap = matches!(&variant.program().fields[..], [only] if only.ty == Type::Int);
        Self {
            variant: variant.clone(),
            budget: budget.clone(),
            values: (!is_one_heap).then_some(Err("a position is not one integer")),
            period: None,
            next_look: 64,
            lacks_period: false,
            irregular_heaps: None,
            line: Vec::new(),
        }
    }

    /// Declines if the rules are known not to suit it.
    pub fn obstacle(&self) -> Answered<()> {
        if let Some(Err(obstacle)) = self.values { decline(obstacle) } else { Ok(()) }
    }

    fn count_irregular_heaps(&self) -> Result<usize> {
        let mut machine = Machine::new(self.variant.setup.clone(), self.budget.clone());
        let found = shape::find(self.variant.program(), &mut machine);
        self.budget.poll().map(|()| found.map_or(0, |moves| moves.regular_from))
    }

    /// How many heaps have been solved.
    fn len(&self) -> usize {
        self.values.iter().flatten().map(|known| known.values().len()).sum()
    }

    fn find_grundy(&mut self, heap: u128) -> Answered<()> {
        let heap = self.period_for(heap)?.map_or(heap, |period| period.reduce(heap) as u128);
        self.values_up_to(heap).map(drop)
    }

    /// The period of the values up to `last`, which may be proved long before.
    pub fn seek_period(&mut self, last: usize) -> Answered<PeriodSearch> {
        let mut found = match self.proved_period(last)? {
            None => self.period_by(last)?,
            proved => proved,
        };
        let up_to = found.and_then(|found| found.proof).map_or(last, |values| values - 1);
        let budget = self.budget.clone();
        let values = self.values_up_to(up_to as u128)?;
        if found.is_none() {
            budget.admit(8 * values.len() as u64)?;
            let values: Vec<_> = values.iter().map(|&value| value.into()).collect();
            found = Period::with_saltus(&values, &budget)?;
        }
        Ok(PeriodSearch { found, up_to })
    }

    /// Looks for a proof of a period for as long as a question about this heap is worth.
    fn period_for(&mut self, heap: u128) -> Result<Option<Period>> {
        let Some(known) = self.begun()? else { return Ok(None) };
        let (splits, is_far) = (!known.moves.splits.is_empty(), heap > largest_heap(known));
        let up_to = if is_far { (heap / 64).min(LONGEST_WAIT) } else { heap };
        let period = self.proved_period(up_to as usize)?;
        if period.is_none() && is_far && splits {
            // A search would need every smaller heap too.
            let message = format!("a heap of {heap} is too large, and no period is proved");
            return Err(Error::new(ErrorKind::Limit, message)
                .help("`mexer period` looks for one that is only seen, which a theory can use"));
        }
        Ok(period)
    }

    fn begun(&mut self) -> Result<Option<&mut HeapValues>> {
        if self.values.is_none() {
            let begun = begin(&self.variant, &self.budget);
            // What a cap cut short must not be remembered as an obstacle.
            self.budget.poll()?;
            self.values = Some(begun);
        }
        Ok(self.values.as_mut().and_then(|values| values.as_mut().ok()))
    }

    fn values_up_to(&mut self, heap: u128) -> Answered<&[u16]> {
        if self.begun()?.is_some_and(|known| heap > largest_heap(known)) {
            return decline("the heap is too large, and no period is proved");
        }
        self.budget.charge(8 * (heap as u64).saturating_sub(self.len() as u64))?;
        if let Some(Ok(known)) = &mut self.values
            && !known.extend_to(heap as usize + 1, &self.budget)?
        {
            self.values = Some(Err("a Grundy value is too large"));
        }
        match self.values.as_ref().expect("it has begun") {
            Ok(known) => Ok(&known.values()[..=heap as usize]),
            Err(obstacle) => decline(obstacle),
        }
    }

    /// Finds values up to `heap`, but stops soon after they prove a period.
    fn proved_period(&mut self, heap: usize) -> Result<Option<Period>> {
        let is_provable = self.begun()?.is_some_and(|known| Period::is_provable(&known.moves));
        while is_provable && self.period.is_none() && self.next_look <= heap {
            let found = self.period_by(self.next_look).map_err(|error| {
                error
                    .during(|| format!("it was seeking a period in heaps up to {}", self.next_look))
            })?;
            self.period = found.filter(|found| found.proof.is_some());
            self.next_look += self.next_look / 8;
        }
        Ok(self.period)
    }

    /// The period that the values up to `heap` show, if this method can give them.
    fn period_by(&mut self, heap: usize) -> Result<Option<Period>> {
        let is_known = unless_declined(self.values_up_to(heap as u128))?.is_some();
        let Some(Ok(known)) = self.values.as_ref().filter(|_| is_known) else { return Ok(None) };
        Period::of(&known.values()[..=heap], Some(&known.moves), &self.budget)
    }

    /// Whether a heap that passes every `require` shows that all larger ones do.
    fn larger_starts_pass(&self) -> bool {
        let (program, setup) = (self.variant.program(), self.variant.setup.clone());
        let mut machine = Machine::new(setup, self.budget.clone());
        program.requires.iter().all(|require| {
            let tracer = Tracer::new(program, &mut machine, vec![Trend::Itself(0)]);
            tracer.thunk(&require.condition).is_some_and(|trend| trend.truth().rises())
        })
    }

    /// Sentences for `--explain`.
    pub fn sentences(&self) -> Vec<String> {
        let method = self.values.iter().flatten().map(|known| match known.moves.splits.is_empty() {
            true => format!(
                "A heap has a fixed list of moves, so the Grundy values of {} heaps were found in order.",
                known.values().len()
            ),
            false => format!(
                "Moves take a fixed number and split the rest, so {} heaps were solved by sparse space, with {} rare.",
                known.values().len(),
                known.rare_heaps()
            ),
        });
        let period = self.period.map(|Period { period, preperiod, .. }| {
            format!("The values are proved to have period {period} from {preperiod} on.")
        });
        method.chain(period).collect()
    }
}

fn largest_heap(known: &HeapValues) -> u128 {
    if known.moves.splits.is_empty() { LARGEST_UNSPLIT } else { LARGEST_HEAP }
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
