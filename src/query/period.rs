//! The period of a one-heap game's Grundy values.

use super::{Adviser, Question};
use crate::dense::Heaps;
use crate::engine::{Referee, RuleReferee};
use crate::game::{Error, ErrorKind, Player, Result};
use crate::lang::{Position, Value};
use crate::solve::Period;

/// How far to look, unless the user says.
const USUAL_LIMIT: usize = 1_000_000;
/// The general solver may take time that grows as the square of the heap. So unless the user set a
/// limit, it stops at a period that has lasted this long.
const LONG_ENOUGH: usize = 4096;

pub(crate) struct PeriodSearch {
    pub found: Option<Period>,
    /// The largest heap that the answer rests on.
    pub up_to: usize,
    pub explanation: Vec<String>,
}

impl Adviser<RuleReferee> {
    pub fn period(&mut self, limit: Option<usize>) -> Result<PeriodSearch> {
        let question = Question { grundy: true, ..Question::default() };
        self.allow(question)?;
        let (variant, budget) = (self.referee.variant.clone(), self.referee.budget().clone());
        let Some(mut heaps) = Heaps::new(&variant, &budget) else {
            let message = "a period needs a game of one heap: a single field, which is an integer";
            return Err(Error::new(ErrorKind::Unsupported, message));
        };
        let size = |bound: i128| usize::try_from(bound.max(0)).unwrap_or(usize::MAX);
        let (low, high) =
            variant.setup.bounds(0).map_or((0, usize::MAX), |it| (size(it.0), size(it.1)));
        let last = limit.unwrap_or(USUAL_LIMIT).min(high);
        if heaps.up_to(0)?.is_some() {
            let found = match heaps.proved_period(last)? {
                None => heaps.period_by(last)?,
                proved => proved,
            };
            let up_to = found.and_then(|found| found.proof).map_or(last, |values| values - 1);
            if let Some(values) = heaps.up_to(up_to as u128)? {
                let widened = || values.iter().map(|&value| value.into()).collect::<Vec<_>>();
                budget.admit(8 * values.len() as u64 * u64::from(found.is_none()))?;
                let found =
                    if found.is_some() { found } else { Period::with_saltus(&widened(), &budget)? };
                return Ok(PeriodSearch { found, up_to, explanation: heaps.explain() });
            }
        }

        let (mut values, mut found, mut up_to) = (Vec::new(), None, low);
        for heap in low..=last {
            let position = Position::new(vec![Value::Int(heap as i64)], Player::First);
            values.extend(self.answer_by_engine(&position, question)?.grundy);
            if heap == last || limit.is_none() && heap >= LONG_ENOUGH && heap.is_power_of_two() {
                // A plain period is one with no saltus.
                (found, up_to) = (Period::with_saltus(&values, &budget)?, heap);
                if found.is_some() {
                    break;
                }
            }
        }
        let found = found.map(|found| Period { preperiod: low + found.preperiod, ..found });
        Ok(PeriodSearch { found, up_to, explanation: heaps.explain() })
    }
}
