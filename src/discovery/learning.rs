//! Learns an automaton for all the positions of a game whose fields are a few integers, and proves
//! it. A failed proof says how much more to solve, or where to make an exception.

use super::region::Region;
use super::trials::{Miss, Trial};
use super::{Guess, Guesser, Row, TOO_LONG, Target};
use crate::automata::Sample;
use crate::discovery::forms::{Fit, Learnt, Outputs, learn};
use crate::game::{Budget, Error, ErrorKind, Result};
use crate::lang::{Program, Setting, Setup, Type, Value};
use crate::load::Settings;
use crate::plan::{self, Sweep};
use crate::theory::{Proof, Status};

const MOST_AXES: usize = 4;
/// Each sample has about four times the positions of the one before.
const FIRST_SAMPLE: f64 = 4096.;
const LARGEST_SAMPLE: usize = 5 << 20;
/// No larger one follows a sample that took this much [work](crate::schedule).
const LONG_ENOUGH: u64 = 1 << 26;
/// Automata need no more digits than this many values have.
const LONGEST_SIDE: usize = 1 << 18;
const PROOF_NODES: usize = 1 << 21;
const PROOF_WORK: u64 = 1 << 32;
const MOST_EXCEPTIONS: usize = 4;
/// The sweep that a theory's guard and `check` line are written from.
pub(super) const STARTS_WRITTEN: f64 = 150.;

/// What is swept to get every position, if the fields are few, and natural numbers.
pub(super) struct Axes {
    /// The name of each, and how many values it can have.
    all: Vec<(String, usize)>,
    /// The params, as settings.
    params: Vec<String>,
}

impl Axes {
    pub fn of(setup: &Setup) -> Option<Self> {
        let param = |(index, value): &(usize, Value)| {
            format!("{}={}", setup.program.setting_name(Setting::Param(*index)), value.source())
        };
        let all = Self::sweeps(setup)?.map(|(name, count)| (name.into(), count)).collect();
        Some(Self { all, params: setup.given.iter().map(param).collect() })
    }

    pub fn sweeps(setup: &Setup) -> Option<impl Iterator<Item = (&str, usize)>> {
        let program: &Program = &setup.program;
        let bounds = |index| setup.bounds(index).unwrap_or((0, i128::MAX));
        let mut fields = program.fields.iter().enumerate();
        let all = fields.clone().map(move |(index, field)| {
            (&*field.name, bounds(index).1.min(LONGEST_SIDE as i128 - 1) as usize + 1)
        });
        let player = (program.has_player && !program.puzzle).then_some(("player", 2));
        ((1..=MOST_AXES).contains(&(fields.len() + player.iter().len()))
            && fields.all(|(index, field)| field.ty == Type::Int && bounds(index).0 == 0))
        .then(|| all.chain(player))
    }

    pub fn names(&self) -> Vec<String> {
        self.all.iter().map(|(name, _)| name.clone()).collect()
    }

    /// No sample has a greater integer.
    pub fn reach(&self) -> f64 {
        *self.sides(LARGEST_SAMPLE as f64).iter().max().unwrap_or(&0) as f64
    }

    /// Of a box with about so many positions.
    fn sides(&self, positions: f64) -> Vec<usize> {
        let (mut left, mut sides) = (positions, vec![0; self.all.len()]);
        let mut order = Vec::from_iter(0..self.all.len());
        order.sort_by_key(|&axis| self.all[axis].1);
        for (done, &axis) in order.iter().enumerate() {
            let share = left.powf(1. / (order.len() - done) as f64).round() as usize;
            sides[axis] = share.max(2).min(self.all[axis].1);
            left /= sides[axis] as f64;
        }
        sides
    }

    /// The params, and then a sweep for each axis.
    pub fn settings(&self, positions: f64) -> Vec<String> {
        self.params.iter().cloned().chain(self.sweeps_of(positions)).collect()
    }

    pub fn sweeps_of(&self, positions: f64) -> impl Iterator<Item = String> {
        let sweep =
            |((name, _), side): (&(String, usize), usize)| format!("{name}=0..{}", side - 1);
        self.all.iter().zip(self.sides(positions)).map(sweep)
    }
}

/// What became of a fit.
pub(super) enum Fate {
    Proved(Trial, Box<Proof>),
    Unproved(Trial),
    /// With the greatest integer of the counterexample.
    Refuted(Miss, f64),
}

impl Guesser {
    /// The guess, and the number of starts that it was tested on. `row` is any of the game's.
    pub(super) fn learnt(&mut self, row: &Row) -> Result<Option<(Guess, usize)>> {
        let Some(axes) = Axes::of(&row.setup) else { return Ok(None) };
        let (program, budget) = (self.family.program.clone(), self.family.budget.clone());
        let written = axes.settings(STARTS_WRITTEN);
        let rows = self.rows_unless_too_many(&written)?;
        if rows.is_empty() {
            return Ok(None);
        }
        let region =
            Region::of(&program, &Settings::parse(&program, &written, &budget)?, &rows, &budget)?;
        let names = axes.names();
        let (mut positions, mut outputs, mut miss) = (FIRST_SAMPLE, None, None);
        let mut unproved = None::<(Learnt, Trial)>;
        while positions as usize <= LARGEST_SAMPLE {
            let capped = budget.with_work_cap(2 * TOO_LONG);
            let mut solver = Self::new(&self.family, self.target, capped.clone())?;
            let sample = solver.sample(&axes, positions, &mut outputs);
            let (Ok(sample), Some(outputs)) = (budget.poll().map(|()| sample)?, outputs) else {
                break;
            };
            if let Some((learnt, trial)) = unproved.take()
                && learnt.gives(&sample)?
            {
                return Ok(self.is_checked(&trial)?.then_some((trial.guess, sample.outputs.len())));
            }
            let learnt = learn(&sample, &names, &budget)?;
            let work = 2 * TOO_LONG - capped.work_left();
            positions *= 4.;
            let is_last = work > LONG_ENOUGH || sample.sides == axes.sides(positions);
            if let Some(learnt) = learnt {
                let reach = if is_last { 0. } else { axes.reach() };
                let fit = learnt.fit(&names, outputs)?;
                match self.fate(fit, &names, &region, &rows[0], reach, &budget)? {
                    Some(Fate::Proved(trial, proof)) => {
                        return Ok(Some((trial.proved(&proof), sample.outputs.len())));
                    }
                    Some(Fate::Unproved(trial)) => unproved = Some((learnt, trial)),
                    Some(Fate::Refuted(found, far)) => {
                        miss = Some(found);
                        while 4 * positions as usize <= LARGEST_SAMPLE
                            && axes.sides(positions).iter().all(|&side| side as f64 <= far)
                        {
                            positions *= 4.;
                        }
                    }
                    None => {}
                }
            }
            if is_last && unproved.is_none() {
                break;
            }
        }
        // An automaton can be made to fit anything for a while, so other forms say more.
        if self.misses.is_empty() {
            self.misses.extend(miss);
        }
        Ok(None)
    }

    /// Tries to prove a fit. It is given an exception at a counterexample that is out of `reach`.
    pub(super) fn fate(
        &self,
        plain: Fit,
        names: &[String],
        region: &Region,
        row: &Row,
        reach: f64,
        budget: &Budget,
    ) -> Result<Option<Fate>> {
        let (mut fit, mut exceptions, mut first_miss) = (plain.clone(), Vec::new(), None);
        loop {
            let Some(trial) = self.trial(&fit, region) else { return Ok(None) };
            let proof = self.proof(&trial, row, PROOF_NODES, &budget.with_work_cap(PROOF_WORK))?;
            let refutation = match &proof.status {
                Status::Proved => return Ok(Some(Fate::Proved(trial, proof.into()))),
                Status::Unknown(_) => return Ok(first_miss.or(Some(Fate::Unproved(trial)))),
                Status::Refuted(refutation) => refutation,
            };
            let position = &refutation.found.position;
            let values =
                position.fields.iter().cloned().chain([Value::Int(position.player as i64)]);
            let values: Vec<_> = values.take(names.len()).collect();
            let far =
                values.iter().map(|it| it.as_i64().unwrap_or(i64::MAX)).max().unwrap_or(0) as f64;
            first_miss.get_or_insert(Fate::Refuted(trial.miss(&row.setup, position), far));
            let can_except = refutation.is_pinned && self.target == Target::Win;
            if far < reach || !can_except || exceptions.len() == MOST_EXCEPTIONS {
                return Ok(first_miss);
            }
            exceptions.push(Value::from(crate::lang::List::from_values(values)).source());
            let (place, list) = (names.join(", "), exceptions.join(", "));
            fit.expression = format!("({}) != ([{place}] in [{list}])", plain.expression);
            fit.summary = plain
                .summary
                .as_ref()
                .map(|it| format!("{it}; and then the other way round at {list}"));
            fit.walnut = None;
        }
    }

    /// Solves a box. The first one settles what the outputs stand for: the commonest value gets 0.
    pub(super) fn sample(
        &mut self,
        axes: &Axes,
        positions: f64,
        outputs: &mut Option<Outputs>,
    ) -> Result<Sample> {
        let Self { family, target, .. } = self;
        let settings = Settings::parse(&family.program, &axes.settings(positions), &family.budget)?;
        let sides = axes.sides(positions);
        let mut sample = Sample { outputs: vec![Sample::UNKNOWN; sides.iter().product()], sides };
        let mut keep = |row: plan::Row| {
            let place = row.values[axes.params.len()..].iter().filter_map(Value::as_i64);
            let index = sample.index(place.map(|n| n as usize));
            let value =
                i8::try_from(target.of(&row.reply)).ok().filter(|it| it.unsigned_abs() < 64);
            let too_large = || Error::new(ErrorKind::Limit, "an automaton has few outputs");
            sample.outputs[index] = value.ok_or_else(too_large)?;
            Ok(())
        };
        let question = target.question();
        Sweep { settings: &settings, question, only: None, each: Some(&mut keep) }.run(family)?;
        let count = |value: i8| sample.outputs.iter().filter(|&&it| it == value).count();
        let outputs = *outputs.get_or_insert_with(|| match target {
            Target::Win if count(-1) <= count(1) => Outputs::Losses,
            Target::Win => Outputs::Wins,
            _ => Outputs::Above((-63..64).max_by_key(|&it| count(it)).unwrap_or(0).into()),
        });
        for value in sample.outputs.iter_mut().filter(|it| **it != Sample::UNKNOWN) {
            *value = match outputs {
                Outputs::Losses | Outputs::Wins if *value == 0 => {
                    return Err(Error::new(ErrorKind::Unsupported, "a larger position is a draw"));
                }
                Outputs::Losses => (*value < 0).into(),
                Outputs::Wins => (*value > 0).into(),
                Outputs::Above(common) => *value - common as i8,
            };
        }
        Ok(sample)
    }
}
