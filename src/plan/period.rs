//! The period of a one-heap game's Grundy values, or of its classes if the players differ.

use super::{Planner, Question};
use crate::compile::Variant;
use crate::engine::{MoveGenerator, RuleMoves, unless_declined};
use crate::game::{Error, ErrorKind, Goal, Kind, Player, Result};
use crate::lang::{Position, Setup, Type, Value};
use crate::methods::{Heaps, Period, PeriodSearch};
use crate::partisan::class_of;
use crate::schedule::{Features, Method};
use crate::theory::prove;

/// How far to look, unless the user says.
const USUAL_LIMIT: usize = 1_000_000;
/// Other methods may take time that grows as the square of the heap. So unless the user set a
/// limit, they stop at a period that has lasted this long.
const LONG_ENOUGH: usize = 4096;
const PROOF_NODES: usize = 1 << 21;
const PROOF_WORK: u64 = 1 << 30;

impl Planner<RuleMoves> {
    /// With the letters of the classes, if it is those that repeat.
    pub fn period(&mut self, limit: Option<usize>) -> Result<(PeriodSearch, Option<String>)> {
        let program = self.generator().variant.program();
        let found = match program.has_player && !program.puzzle && program.kind == Kind::Outcome {
            true => self.seek_classes(limit).map(|(search, classes)| (search, Some(classes))),
            false => self.seek_period(limit).map(|search| (search, None)),
        };
        found.map_err(|error| match error.kind() {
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
            return Err(not_one_heap());
        }
        let (low, last) = self.heaps_up_to(limit);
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

    /// The least heap, and the last to look at.
    fn heaps_up_to(&self, limit: Option<usize>) -> (usize, usize) {
        let size = |bound: i128| usize::try_from(bound.max(0)).unwrap_or(usize::MAX);
        let bounds = self.generator().variant.setup.bounds(0);
        let (low, high) = bounds.map_or((0, usize::MAX), |it| (size(it.0), size(it.1)));
        (low, limit.unwrap_or(USUAL_LIMIT).min(high))
    }

    fn seek_classes(&mut self, limit: Option<usize>) -> Result<(PeriodSearch, String)> {
        if !matches!(&self.generator().variant.program().fields[..], [only] if only.ty == Type::Int)
        {
            return Err(not_one_heap());
        }
        let ((low, last), budget) = (self.heaps_up_to(limit), self.generator().budget().clone());
        let (mut classes, mut found, mut up_to) = (Vec::new(), None::<Period>, low);
        for heap in low..=last {
            let mut outcome = |mover| {
                let position = Position::new(vec![Value::Int(heap as i64)], mover);
                self.answer_by_engine(&position, Question::default()).map(|it| it.worth.value)
            };
            classes.push(class_of([outcome(Player::First)?, outcome(Player::Second)?]));
            if heap < last && !(heap >= 64 && heap.is_power_of_two()) {
                continue;
            }
            let earlier = std::mem::replace(&mut found, Period::of(&classes, None, &budget)?);
            up_to = heap;
            let Some(seen) = &mut found else { continue };
            if earlier != Some(*seen) && self.proves_classes(&classes, low, *seen)? {
                seen.proof = Some(classes.len());
            }
            if seen.proof.is_some() || limit.is_none() && heap >= LONG_ENOUGH {
                break;
            }
        }
        let letters = &classes[..found.map_or(0, |it| it.preperiod + it.period)];
        let found = found.map(|found| Period { preperiod: low + found.preperiod, ..found });
        Ok((PeriodSearch { found, up_to }, letters.iter().collect()))
    }

    /// Whether the prover finds that classes, which start at heap `low`, repeat so for ever.
    fn proves_classes(&self, classes: &[char], low: usize, seen: Period) -> Result<bool> {
        let (variant, budget) = (&self.generator().variant, self.generator().budget());
        let (Period { period, preperiod, .. }, heap) = (seen, &variant.program().fields[0].name);
        let wins = |own: char| {
            let heaps = (low..).zip(&classes[..preperiod + period]);
            let won = heaps.filter(|(_, class)| [own, 'N'].contains(class)).map(|it| it.0);
            let (early, late): (Vec<_>, Vec<_>) = won.partition(|&heap| heap < low + preperiod);
            let late: Vec<_> = late.into_iter().map(|heap| heap % period).collect();
            format!(
                "({heap} in {early:?} or {heap} >= {} and {heap} % {period} in {late:?})",
                low + preperiod
            )
        };
        let theory =
            format!("theory period:\n    claim win = {} if player else {}\n", wins('R'), wins('L'));
        let mut program = variant.program().with_theory(&theory)?;
        // The period speaks of every heap, whichever of them may be a start.
        program.requires.retain(|require| require.fields_read.is_none());
        let setup = Setup::new(program.into(), &variant.setup.given, budget)?;
        let (variant, shape) = (
            Variant::new(setup, variant.misere, false)?,
            Position::new(vec![Value::Int(0)], Player::First),
        );
        let proof = prove(&variant, 0, &shape, PROOF_NODES, &budget.with_work_cap(PROOF_WORK))?;
        budget.poll()?;
        Ok(proof.is_unbounded() || proof.is_proved() && variant.setup.bounds(0).is_some())
    }
}

fn not_one_heap() -> Error {
    let message = "a period needs a game of one heap: a single field, which is an integer";
    Error::new(ErrorKind::Unsupported, message)
}
