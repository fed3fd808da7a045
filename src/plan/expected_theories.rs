//! Assumed theories of expected values: their checks, and their claims as answers.

use super::chance::{Claims, rate};
use crate::chance::{Arithmetic, Fraction, Rationals, Stakes};
use crate::engine::{MoveGenerator, RuleMoves};
use crate::game::{Answered, Pace, Result, Unanswered, Warn, decline, unless_declined};
use crate::lang::{Given, Position, Setting};
use crate::plan::Source;
use crate::schedule::Method;
use crate::theory::{LOOK_EFFORT, Play, check_expected, claimed_values};

/// For each solve of the check under the question's own params.
const MOST_WORK: u64 = 1 << 22;

pub(super) struct ExpectedTheory {
    generator: RuleMoves,
    index: usize,
    warn: Warn,
    /// Once it has been checked; `None` inside if that failed.
    trust: Option<Option<Trust>>,
}

struct Trust {
    positions: u64,
    compared: Vec<bool>,
    has_ranks: bool,
    checked_params: bool,
}

impl ExpectedTheory {
    pub fn new(generator: RuleMoves, index: usize, warn: Warn) -> Self {
        Self { generator, index, warn, trust: None }
    }

    fn drop_for(&mut self, reason: impl std::fmt::Display) {
        let name = &self.generator.variant.program().theories[self.index].name;
        (self.warn)(format!("theory `{name}` is not used: {reason}"));
        self.trust = Some(None);
    }

    fn vet(&self) -> Result<std::result::Result<Trust, String>> {
        let (setup, budget) = (&self.generator.variant.setup, self.generator.budget());
        if !setup.program.theories[self.index].is_assumed {
            return Ok(Err(
                "expected values cannot be proved; to rely on it, write `assume theory`".into(),
            ));
        }
        let mut own = Given::default();
        for (index, value) in setup.params.iter().enumerate() {
            own.set(&setup.program, Setting::Param(index), value.clone())?;
        }
        let play = Play {
            misere: false,
            symmetric: false,
            method: Method::Auto,
            pace: Pace::Full,
            budget,
        };
        let is_unchecked = setup.program.theories[self.index].checks.is_empty();
        let compared = vec![is_unchecked; setup.program.theories[self.index].claims.len()];
        let mut trust =
            Trust { positions: 0, compared, has_ranks: is_unchecked, checked_params: false };
        for (row, most_work) in [(&Given::default(), u64::MAX), (&own, MOST_WORK)]
            .into_iter()
            .skip(2 * usize::from(is_unchecked))
        {
            let rows = &mut |each: &mut dyn FnMut(&Given) -> Result<()>| each(row);
            let found =
                match check_expected(&setup.program, self.index, (rows, &own), play, most_work) {
                    Err(error) if error.is_interruption() => return Err(error),
                    Err(error) if error.kind().is_cap() && most_work == MOST_WORK => break,
                    Err(error) => return Ok(Err(error.to_string().replace('\n', "; "))),
                    Ok(found) => found,
                };
            if let Some(mistake) = found.mistake {
                return Ok(Err(format!(
                    "its claim is wrong at {}",
                    mistake.generator.describe(&mistake.position)
                )));
            }
            trust.checked_params = most_work == MOST_WORK && found.claims == trust.compared;
            trust.compared.iter_mut().zip(found.claims).for_each(|(own, more)| *own |= more);
            trust.positions += found.positions;
            trust.has_ranks |= found.has_ranks;
        }
        Ok(Ok(trust))
    }

    /// Whether its claim here follows from its claims after each move, as far as a short look shows.
    fn fits_rules(&mut self, position: &Position, claimed: &Fraction) -> Result<bool> {
        let mut generator =
            self.generator.with_budget(self.generator.budget().with_effort(20 * LOOK_EFFORT));
        let stakes = Stakes(generator.traits());
        let mut derive = || -> Answered<_> {
            if let Some(end) = generator.ending(position)? {
                return Ok(stakes.at_end(&Rationals, end));
            }
            let steps = generator.all_moves(position)?;
            let maximizes = stakes.maximizes(position.player);
            let values = rate(&Rationals, stakes, &steps, &mut |child| {
                generator.budget().spend(1)?;
                Ok((self.claim(&mut generator, child)?, 0))
            })?;
            let values = values.into_iter().map(|it| it.value);
            values
                .reduce(|a, b| Rationals.best(a, b, maximizes))
                .map_or(decline("it has no move"), Ok)
        };
        match derive() {
            Err(Unanswered::Failed(error)) if !error.is_interruption() => Ok(true),
            derived => Ok(unless_declined(derived)?.is_none_or(|it| it == *claimed)),
        }
    }

    fn claim(&self, generator: &mut RuleMoves, position: &Position) -> Answered<Fraction> {
        let Some(Some(trust)) = &self.trust else { return decline("it is not trusted") };
        let claims = claimed_values(&mut generator.machine, self.index, position)?;
        claims
            .into_iter()
            .find(|it| trust.compared[it.0])
            .map_or(decline("it claims nothing"), |it| Ok(it.1))
    }
}

impl Claims<Position> for ExpectedTheory {
    fn admit(&mut self, position: &Position) -> Answered<(Source, bool)> {
        if self.trust.is_none() {
            match self.vet()? {
                Ok(trust) => self.trust = Some(Some(trust)),
                Err(reason) => self.drop_for(reason),
            }
        }
        let claimed = self.value(position)?;
        if !self.fits_rules(position, &claimed)? {
            self.drop_for(format_args!(
                "at {} its claim does not follow from the rules",
                self.generator.describe(position)
            ));
        }
        let Some(Some(Trust { positions, has_ranks, checked_params, .. })) = self.trust else {
            return decline("it is wrong");
        };
        let name = self.generator.variant.program().theories[self.index].name.as_str().into();
        Ok((
            Source::Theory {
                name,
                checked: positions,
                checked_params,
                proved: false,
                theorem: None,
            },
            has_ranks,
        ))
    }

    fn value(&mut self, position: &Position) -> Answered<Fraction> {
        let mut generator = self.generator.with_budget(self.generator.budget().clone());
        match self.claim(&mut generator, position) {
            Err(Unanswered::Failed(error)) if !error.is_interruption() => {
                self.drop_for(error.to_string().replace('\n', "; "));
                decline("it fails")
            }
            claimed => claimed,
        }
    }
}
