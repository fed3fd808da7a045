//! The Grundy values of a one-heap game as a method: by a proved period, or else in order.

use super::{LineValues, Offer, PeriodSearch, Question, Reply, SolvingMethod, Survey, Tools};
use crate::compile::Variant;
use crate::dense::Heaps;
use crate::engine::{Answered, RuleMoves, Values, add_up, decline};
use crate::game::{Budget, Goal, Worth};
use crate::lang::{Move, Position};
use crate::solve::Period;

const NAME: &str = "The one-heap method";
/// Where only outcomes are wanted and no move splits, a sieve is sooner done up to this heap.
const LARGEST_SIEVED: u128 = 1 << 26;
/// A larger heap's moves are not all tried, once a period tells where the good ones are.
const LARGEST_LISTED: u128 = 1 << 22;
/// The same where `prefer` may pick any of them.
const LARGEST_RANKED: u128 = 1 << 24;

struct OneHeap {
    heaps: Heaps,
    variant: Variant,
    budget: Budget,
    /// Of the question in hand.
    largest_heap: u128,
    line: Vec<u16>,
}

pub(super) fn offer(variant: &Variant, budget: &Budget) -> Offer<RuleMoves> {
    let heaps = Heaps::new(variant, budget).map_err(|reason| (NAME, reason))?;
    let (variant, budget) = (variant.clone(), budget.clone());
    Ok(Box::new(OneHeap { heaps, variant, budget, largest_heap: 0, line: Vec::new() }))
}

fn size(position: &Position) -> Answered<u128> {
    let heap = position.fields[0].as_i128().and_then(|heap| heap.try_into().ok());
    heap.map_or(decline("the heap is negative"), Ok)
}

impl OneHeap {
    /// Declines what other methods do better.
    fn accept(&mut self, heap: u128, question: Question) -> Answered<()> {
        if question.distance {
            return decline("it finds no distances");
        }
        let needs_grundy = question.with_unasked(self.variant.traits()).grundy;
        if needs_grundy || self.heaps.period().is_some() {
            Ok(())
        } else if heap <= LARGEST_SIEVED {
            decline("no Grundy values are needed")
        } else if self.heaps.period_for(heap)?.is_none() {
            decline(self.heaps.obstacle())
        } else {
            Ok(())
        }
    }
}

impl Values<RuleMoves> for OneHeap {
    fn worth(&mut self, position: &Position, goal: Goal) -> Answered<Worth> {
        if let Some(components) = &position.parts {
            return add_up::<RuleMoves>(self, components, goal);
        }
        let heap = size(position)?;
        self.largest_heap = self.largest_heap.max(heap);
        let Some(grundy) = self.heaps.grundy(heap)? else { return decline(self.heaps.obstacle()) };
        let grundy = Worth::plain(grundy.into());
        Ok(if goal == Goal::Grundy { grundy } else { grundy.outcome_of_grundy() })
    }

    fn play_ends(&mut self, _: &mut RuleMoves, _: &Position) -> Answered<bool> {
        Ok(true)
    }

    /// Cutting a heap further from its ends than the proof of the period looks gives nothing new.
    fn reach(&self) -> Option<usize> {
        let listed = if self.variant.traits().has_prefer { LARGEST_RANKED } else { LARGEST_LISTED };
        if self.largest_heap > listed { self.heaps.period()?.proof } else { None }
    }
}

impl SolvingMethod<RuleMoves> for OneHeap {
    fn name(&self) -> &'static str {
        NAME
    }

    fn answer(
        &mut self,
        tools: &mut Tools<RuleMoves>,
        position: &Position,
        question: Question,
    ) -> Answered<Reply<Move>> {
        self.accept(size(position)?, question)?;
        self.largest_heap = 0;
        tools.reply_from(self, position, question)
    }

    fn take_lines(&mut self, survey: &Survey) -> Answered<()> {
        let top = survey.tops[0] as u128;
        if survey.has_theory && top >= 2 * survey.rows {
            return decline("the heaps are few and far out, where a theory may answer");
        } else if self.variant.setup.bounds(0).is_some_and(|(_, high)| top as i128 > high)
            || !self.heaps.larger_starts_pass()
        {
            return decline("each start must be checked against the rules");
        }
        self.accept(top, survey.question)?;
        match self.heaps.up_to(0)? {
            Some(_) => Ok(()),
            None => decline(self.heaps.obstacle()),
        }
    }

    fn line(&mut self, first: &Position, len: usize) -> Answered<LineValues<'_>> {
        let first = size(first)?;
        let last = first + len as u128 - 1;
        let period = self.heaps.period_for(last)?;
        let needed = period.map_or(last, |it| (it.preperiod + it.period) as u128);
        let Some(values) = self.heaps.up_to(needed)? else { return decline("it lacks the values") };
        let Some(period) = period else { return Ok(LineValues::Grundy(&values[first as usize..])) };
        let (mut at, end) = (period.reduce(first), period.preperiod + period.period);
        self.line.clear();
        while self.line.len() < len {
            self.line.extend(&values[at..end.min(at + len - self.line.len())]);
            at = period.preperiod;
        }
        Ok(LineValues::Grundy(&self.line))
    }

    fn count_losses(&mut self, first: &Position, len: usize) -> Answered<usize> {
        let first = size(first)?;
        let end = first + len as u128;
        let Some(period) = self.heaps.period_for(end)? else {
            return decline("no period is proved");
        };
        let Some(values) = self.heaps.up_to((period.preperiod + period.period) as u128)? else {
            return decline("it lacks the values");
        };
        let zeros = |values: &[u16]| values.iter().filter(|&&value| value == 0).count() as u128;
        let in_period = zeros(&values[period.preperiod..][..period.period]);
        let losses_below = |heap: u128| {
            let rest = period.reduce(heap);
            (heap - rest as u128) / period.period as u128 * in_period + zeros(&values[..rest])
        };
        Ok((losses_below(end) - losses_below(first)) as usize)
    }

    fn period(&mut self, last: usize) -> Answered<PeriodSearch> {
        let mut found = match self.heaps.proved_period(last)? {
            None => self.heaps.period_by(last)?,
            proved => proved,
        };
        let up_to = found.and_then(|found| found.proof).map_or(last, |values| values - 1);
        let Some(values) = self.heaps.up_to(up_to as u128)? else {
            return decline(self.heaps.obstacle());
        };
        if found.is_none() {
            self.budget.admit(8 * values.len() as u64)?;
            let values: Vec<_> = values.iter().map(|&value| value.into()).collect();
            found = Period::with_saltus(&values, &self.budget)?;
        }
        Ok(PeriodSearch { found, up_to })
    }

    fn explain(&self) -> Vec<String> {
        self.heaps.explain()
    }
}
