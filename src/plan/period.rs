//! The period of a one-heap game's Grundy values.

use super::{Planner, Question};
use crate::engine::{MoveGenerator, RuleMoves, unless_declined};
use crate::game::{Error, ErrorKind, Goal, Player, Result};
use crate::lang::{Position, Value};
use crate::methods::{Heaps, Period, PeriodSearch};
use crate::schedule::{Features, Method};

/// How far to look, unless the user says.
const USUAL_LIMIT: usize = 1_000_000;
/// Other methods may take time that grows as the square of the heap. So unless the user set a
/// limit, they stop at a period that has lasted this long.
const LONG_ENOUGH: usize = 4096;

impl Planner<RuleMoves> {
    pub fn period(&mut self, limit: Option<usize>) -> Result<PeriodSearch> {
        self.seek_period(limit).map_err(|error| match error.kind() {
            ErrorKind::Memory | ErrorKind::Timeout => {
                error.help("raise the limit, or look for the period in fewer heaps with --up-to")
            }
            _ => error,
        })
    }

    fn seek_period(&mut self, limit: Option<usize>) -> Result<PeriodSearch> {
        let question = Question { grundy: true, ..Question::default() };
        self.allow(question)?;
        let (variant, budget) =
            (self.generator().variant.clone(), self.generator().budget().clone());
        let mut heaps = Heaps::new(&variant, &budget);
        if Method::Heaps.accept(Features::new(&variant.traits(), Goal::Grundy)).is_err()
            || heaps.obstacle().is_err()
        {
            let message = "a period needs a game of one heap: a single field, which is an integer";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let size = |bound: i128| usize::try_from(bound.max(0)).unwrap_or(usize::MAX);
        let (low, high) =
            variant.setup.bounds(0).map_or((0, usize::MAX), |it| (size(it.0), size(it.1)));
        let last = limit.unwrap_or(USUAL_LIMIT).min(high);
        // Only that method proves periods, so it is asked even where `--method` leaves it out.
        if let Some(search) = unless_declined(heaps.seek_period(last))? {
            self.former_engine = heaps.sentences();
            return Ok(search);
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
        Ok(PeriodSearch { found, up_to })
    }
}
