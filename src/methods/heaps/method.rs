//! When the one-heap method works, and how it answers sweeps.

use super::{Heaps, SMALLEST_HEAP};
use crate::game::{Answered, Goal, Worth, decline};
use crate::lang::Position;
use crate::methods::{Context, LineValues, PRICE_OF_A_LOOK, RuleMethod, SweepExtent};
use crate::schedule::{Bid, Method, Task, Turn};

/// Where only outcomes are wanted and no move splits, a sieve is sooner done with a heap up to this
/// size, unless a period shows early.
const LARGEST_SIEVED: u128 = 1 << 26;
/// Below this, it is done before a period could be looked for.
const SMALLEST_PERIODIC: u128 = 1 << 22;
/// A larger heap's moves are not all tried, once a period tells where the good ones are.
const LARGEST_LISTED: u128 = 1 << 22;
/// The same where `prefer` may pick any of them.
const LARGEST_RANKED: u128 = 1 << 24;
/// For each heap that the interpreter must solve.
const WORK_INTERPRETED: u64 = 64;
const NO_GRUNDY_NEEDED: &str = "no Grundy values are needed";

fn size(position: &Position) -> Answered<u128> {
    let heap = position.fields[0].as_i128().and_then(|heap| heap.try_into().ok());
    heap.map_or(decline("the heap is negative"), Ok)
}

impl Heaps {
    fn needs_grundy(&self, goal: Goal) -> bool {
        goal == Goal::Grundy || self.variant.program().part.is_some()
    }

    /// Declines to find outcomes, unless a period spares it most of the Grundy values.
    fn require_period(&mut self, heap: u128) -> Answered<()> {
        let period = match heap {
            0..=LARGEST_SIEVED => self.proved_period(heap as usize / 256)?,
            _ => self.period_for(heap)?,
        };
        self.lacks_period = period.is_none();
        self.obstacle()?;
        period.map_or(decline("no period is proved, and no Grundy values are needed"), |_| Ok(()))
    }
}

impl RuleMethod<Position> for Heaps {
    fn method(&self) -> Method {
        Method::Heaps
    }

    fn known(&mut self, position: &Position, goal: Goal) -> Option<Worth> {
        let values = self.values.as_ref()?.as_ref().ok()?.values();
        let heap = size(position).ok()?;
        let heap = self.period.map_or(heap.try_into().ok(), |it| Some(it.reduce(heap)))?;
        Worth::plain((*values.get(heap)?).into()).under(Goal::Grundy, goal)
    }

    fn shows_end(&mut self, position: &Position) -> bool {
        self.known(position, Goal::Grundy).is_some()
    }

    fn bid(&mut self, task: &Task<Position>) -> Answered<Bid> {
        self.obstacle()?;
        let heap = size(&task.starts[0])?;
        let price = WORK_INTERPRETED
            .saturating_mul(self.irregular_heaps.unwrap_or(0) as u64)
            .max(PRICE_OF_A_LOOK);
        let is_sieved = heap < SMALLEST_PERIODIC || heap <= LARGEST_SIEVED && self.lacks_period;
        Ok(if is_sieved && !self.needs_grundy(task.goal) {
            Bid::Standby(NO_GRUNDY_NEEDED)
        } else if self.values.is_some() {
            Bid::Price(0)
        } else if heap < SMALLEST_HEAP {
            Bid::Standby("the heap is small")
        } else if self.variant.program().part.is_some() {
            // A search would list every split of the heap before it could pause.
            Bid::Price(0)
        } else if u128::from(price) > heap.max(PRICE_OF_A_LOOK.into()) {
            Bid::Standby("the heap is not much larger than the amounts that moves take")
        } else {
            Bid::Price(price)
        })
    }

    fn run(
        &mut self,
        task: &Task<Position>,
        turn: &mut Turn,
        _: Context<Position>,
    ) -> Answered<bool> {
        let heap = size(&task.starts[0])?;
        if self.irregular_heaps.is_none() {
            self.irregular_heaps = Some(self.count_irregular_heaps()?);
            return Ok(false);
        }
        let before = self.len();
        let is_wanted = self.needs_grundy(task.goal) || turn.is_alone;
        let found = if is_wanted { Ok(()) } else { self.require_period(heap) };
        let found = found.and_then(|()| self.find_grundy(heap));
        turn.spent = self.len().saturating_sub(before) as u64;
        found.map(|()| true)
    }

    fn take_lines(&mut self, sweep: &SweepExtent) -> Answered<u64> {
        self.obstacle()?;
        let top = sweep.tops[0] as u128;
        if sweep.has_theory && top >= 2 * sweep.rows {
            return decline("the heaps are few and far out, where a theory may answer");
        } else if self.variant.setup.bounds(0).is_some_and(|(_, high)| top as i128 > high)
            || !self.larger_starts_pass()
        {
            return decline("each start must be checked against the rules");
        } else if !self.needs_grundy(sweep.goal) && self.period.is_none() {
            if top < SMALLEST_PERIODIC {
                return decline(NO_GRUNDY_NEEDED);
            }
            self.require_period(top)?;
        }
        self.find_grundy(0)?;
        Ok(self.len() as u64)
    }

    fn line(&mut self, first: &Position, len: usize) -> Answered<LineValues<'_>> {
        let first = size(first)?;
        let last = first + len as u128 - 1;
        let Some(period) = self.period_for(last)? else {
            return Ok(LineValues::Grundy(&self.values_up_to(last)?[first as usize..]));
        };
        let (mut at, end) = (period.reduce(first), period.preperiod + period.period);
        let mut line = std::mem::take(&mut self.line);
        let values = self.values_up_to(end as u128)?;
        line.clear();
        while line.len() < len {
            line.extend(&values[at..end.min(at + len - line.len())]);
            at = period.preperiod;
        }
        self.line = line;
        Ok(LineValues::Grundy(&self.line))
    }

    fn count_losses(&mut self, first: &Position, len: usize) -> Answered<usize> {
        let first = size(first)?;
        let end = first + len as u128;
        let Some(period) = self.period_for(end)? else { return decline("no period is proved") };
        let values = self.values_up_to((period.preperiod + period.period) as u128)?;
        let zeros = |values: &[u16]| values.iter().filter(|&&value| value == 0).count() as u128;
        let in_period = zeros(&values[period.preperiod..][..period.period]);
        let losses_below = |heap: u128| {
            let rest = period.reduce(heap);
            (heap - rest as u128) / period.period as u128 * in_period + zeros(&values[..rest])
        };
        Ok((losses_below(end) - losses_below(first)) as usize)
    }

    /// Cutting a heap further from its ends than the proof of the period looks gives nothing new.
    fn reach(&self, position: &Position) -> Option<usize> {
        let proof = self.period?.proof?;
        let listed = if self.variant.traits().has_prefer { LARGEST_RANKED } else { LARGEST_LISTED };
        (size(position).ok()? > listed).then_some(proof)
    }

    fn explain(&self) -> Vec<String> {
        self.sentences()
    }
}
