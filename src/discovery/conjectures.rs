//! Guessing with no user at hand: a fixed series of attempts, in which only a proof counts.

use std::sync::Arc;

use super::forms::{Fit, learn};
use super::learning::{Axes, Fate, STARTS_WRITTEN};
use super::region::Region;
use super::trials::Trial;
use super::{Guesser, Row, Target, families, writing};
use crate::game::{Budget, Goal, Result, Theorem};
use crate::lang::{Program, Setting, Setup};
use crate::load::Settings;
use crate::plan::{Family, FamilyOptions};
use crate::schedule::Method;
use crate::theory::Proof;

/// What is fitted, on about how many positions. The cheapest come first.
#[derive(Clone, Copy)]
enum Attempt {
    /// Periods, polynomials and recurrences, if there is one field.
    Sequence(f64),
    Automaton(f64),
    Formula(f64),
}

const ATTEMPTS: [Attempt; 9] = [
    Attempt::Sequence(128.),
    Attempt::Sequence(1024.),
    Attempt::Automaton(4096.),
    Attempt::Formula(1024.),
    Attempt::Automaton(16384.),
    Attempt::Sequence(8192.),
    Attempt::Automaton(65536.),
    Attempt::Automaton(262144.),
    Attempt::Automaton(1048576.),
];
const MOST_PROVED: usize = 3;
/// An attempt that needs more [work](crate::schedule) is passed over.
const MOST_WORK: u64 = 1 << 30;

pub(crate) struct Conjectures {
    /// With the params as their defaults.
    program: Arc<Program>,
    options: FamilyOptions,
    goal: Goal,
    next: usize,
}

pub(crate) struct Proved {
    /// Its program has the form as its one theory.
    pub setup: Arc<Setup>,
    pub proof: Proof,
    pub theorem: Arc<Theorem>,
}

impl Conjectures {
    pub fn suits(setup: &Setup) -> bool {
        let program = &setup.program;
        program.names.is_none() && program.has_plain_fields() && Axes::sweeps(setup).is_some()
    }

    pub fn new(setup: &Setup, options: &FamilyOptions, goal: Goal) -> Self {
        let mut program = (*setup.program).clone();
        for (index, value) in setup.params.iter().enumerate() {
            program.set_default(Setting::Param(index), value.clone());
        }
        let options = FamilyOptions {
            symmetric: false,
            theory: None,
            method: Method::Auto,
            warn: Arc::new(drop),
            ..options.clone()
        };
        Self { program: Arc::new(program), options, goal, next: 0 }
    }

    pub fn are_exhausted(&self) -> bool {
        self.next == ATTEMPTS.len()
    }

    /// Makes the next attempt. It fails, and can be made again, if the budget's work runs out.
    pub fn attempt(&mut self, budget: &Budget) -> Result<Option<Proved>> {
        let allowed = budget.work_left();
        let found = self.make(ATTEMPTS[self.next], budget);
        match budget.poll() {
            Err(error) if allowed < MOST_WORK => return Err(error),
            _ => self.next += 1,
        }
        // The rules need not make sense at positions that nobody has asked about.
        Ok(found.unwrap_or_default())
    }

    fn make(&self, attempt: Attempt, budget: &Budget) -> Result<Option<Proved>> {
        let setup = Setup::new(self.program.clone(), &[], budget)?;
        let Some(axes) = Axes::of(&setup) else { return Ok(None) };
        if matches!(attempt, Attempt::Sequence(_)) && axes.names().len() > 1 {
            return Ok(None);
        }
        let family = Family::new(self.program.clone(), None, self.options.clone(), budget.clone())?;
        let target = if self.goal == Goal::Grundy { Target::Grundy } else { Target::Win };
        let mut guesser = Guesser::new(&family, target, budget.clone())?;
        guesser.grafts = true;
        let positions = match attempt {
            Attempt::Sequence(positions) | Attempt::Formula(positions) => positions,
            Attempt::Automaton(_) => STARTS_WRITTEN,
        };
        let settings = Settings::parse(&self.program, &axes.settings(positions), budget)?;
        let rows = guesser.rows(&settings)?;
        guesser.aim(&rows);
        let region = Region::of(&self.program, &settings, &rows, budget)?;
        let mut fits = match attempt {
            Attempt::Sequence(_) => {
                families::sequences(&guesser.family, &region, &rows, guesser.target)?
            }
            Attempt::Formula(_) => guesser.fits(&region, &rows)?,
            Attempt::Automaton(positions) => {
                let mut outputs = None;
                let sample = guesser.sample(&axes, positions, &mut outputs)?;
                let learnt = learn(&sample, &axes.names(), budget)?.zip(outputs);
                Vec::from_iter(
                    learnt.map(|(it, outputs)| it.fit(&axes.names(), outputs)).transpose()?,
                )
            }
        };
        fits.sort_by_key(Fit::size);
        for fit in fits.into_iter().take(MOST_PROVED) {
            let fate = guesser.fate(fit, &axes.names(), &region, &rows[0], axes.reach(), budget)?;
            if let Some(Fate::Proved(trial, proof)) = fate {
                return guesser.stated(trial, *proof, &region, &rows[0]).map(Some);
            }
        }
        Ok(None)
    }
}

impl Guesser {
    fn stated(&self, trial: Trial, proof: Proof, region: &Region, row: &Row) -> Result<Proved> {
        let formula = (self.target == Target::Grundy)
            .then(|| writing::formula(&self.family.program, &trial.fit, region));
        let summary = trial
            .fit
            .summary
            .as_ref()
            .map_or(String::new(), |_| format!("# {}\n", trial.guess.summary));
        let (name, text) = (trial.fit.kind.replace(' ', "_"), summary + &trial.guess.theory);
        let theorem = Arc::new(Theorem { name: name.into(), text: text.into(), formula });
        Ok(Proved { setup: self.setup(&trial, row)?, proof, theorem })
    }
}
