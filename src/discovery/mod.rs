//! Proposes closed forms for a sweep, and keeps those that survive a larger one.

mod families;
mod region;
mod writing;

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::compile::Variant;
use crate::engine::{MoveGenerator, RuleMoves};
use crate::game::{Budget, Claim, Error, ErrorKind, Kind, Pace, Result, SourceFile, Worth};
use crate::guess::Fit;
use crate::lang::{Extras, Given, Position, Program, Setup, Value};
use crate::load::{Settings, load_source};
use crate::plan::{self, Family, FamilyOptions, Question, Sweep};
use crate::theory::{Claimant, RuleClaimant, Status, check_theory, prove};
use region::Region;

const MOST_ROWS: usize = 1 << 21;
const MOST_GUESSES: usize = 3;
/// The test range is doubled while it has fewer rows than this, and the last took less time.
const ENOUGH_ROWS: usize = 100_000;
const LONG_ENOUGH: Duration = Duration::from_millis(500);
/// A larger range, or a proof, is given up after this.
const TOO_LONG: Duration = Duration::from_secs(3);
const MOST_DOUBLINGS: u32 = 6;
/// A guess is proved for each choice of params, if there are no more than this.
const MOST_PROOFS: usize = 16;
/// A guess that is not proved must have been tested on this many starts that have a move, or on half
/// as many as it was fitted on. At a finished game it could hardly have failed.
const FEWEST_IN_PLAY: usize = 16;
const PROOF_NODES: usize = 1 << 20;

/// A closed form that fits.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Guess {
    /// The family of forms that it is from.
    pub kind: &'static str,
    /// Whether it has a `scope`.
    pub proved: bool,
    /// The positions for which it is proved, in words.
    pub scope: Option<String>,
    /// The form, in words.
    pub summary: String,
    /// The form as a `theory` block.
    pub theory: String,
}

/// What [`Session::guess`](crate::Session::guess) found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Guesses {
    /// How many starts they were fitted on.
    pub fitted: usize,
    /// Best first.
    pub guesses: Vec<Guess>,
    /// A sequence to look up, if there is one sweep of integers.
    pub sequence: Option<Vec<i64>>,
    /// What that is a sequence of.
    #[serde(skip)]
    pub sequence_of: &'static str,
    /// How many starts they were tested on.
    pub tested: usize,
}

/// What is guessed at.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    Win,
    Outcome,
    Grundy,
    Score,
    Cost,
}

/// A start, solved.
struct Row {
    setup: Arc<Setup>,
    position: Position,
    value: i64,
}

/// A guess, as a theory of the game.
struct Trial {
    fit: Fit,
    guess: Guess,
    program: Arc<Program>,
}

/// The rules to guess at, with no theory to answer for them.
struct Guesser {
    family: Family,
}

pub(crate) fn guess(family: &Family, settings: &Settings, grundy: bool) -> Result<Guesses> {
    let guesses = Guesser::new(family, family.budget.clone())?.guess(settings, grundy);
    guesses
        .map_err(|error| error.during(|| "it was solving starts to fit or test a guess on".into()))
}

impl Guesser {
    fn new(family: &Family, budget: Budget) -> Result<Self> {
        let options = FamilyOptions { engine_only: true, ..family.options.clone() };
        Ok(Self {
            family: Family::new(family.program.clone(), family.saved.clone(), options, budget)?,
        })
    }

    fn guess(&mut self, settings: &Settings, grundy: bool) -> Result<Guesses> {
        if self.family.options.misere || self.family.program.names.is_some() {
            let (what, help) = match self.family.options.misere {
                true => ("misère play", "add `win if stuck` to the rules, and leave out --misere"),
                false => ("a graph", "write the game as rules"),
            };
            let error = Error::new(ErrorKind::Unsupported, format!("{what} can have no theory"));
            return Err(error.help(help));
        }
        let program = &self.family.program;
        let mut sorts = settings.list.iter().map(|it| program.setting_sort(it.setting));
        if !program.has_plain_fields() || !sorts.all(|sort| sort.is_plain()) {
            let message = "a guess needs fields and settings that are integers or lists of them";
            let error = Error::new(ErrorKind::Unsupported, message);
            return Err(error.help("`tabulate` lists the values, and `check --claim` tests a form"));
        }
        let rows = self.rows(settings, grundy)?;
        let target = match self.family.program.kind {
            Kind::Outcome if grundy => Target::Grundy,
            Kind::Outcome if rows.iter().any(|row| row.value == 0) => Target::Outcome,
            Kind::Outcome => Target::Win,
            Kind::Score => Target::Score,
            Kind::Cost => Target::Cost,
        };
        let mut region = Region::of(&self.family.program, settings, &rows, &self.family.budget)?;
        let sequence = region.sequence(&rows, target);
        let is_finite = rows.iter().all(|row| row.value != Worth::INFINITE);
        let mut fits = if is_finite {
            families::fits(&mut self.family, &region, &rows, target)?
        } else {
            Vec::new()
        };
        fits.sort_by_key(Fit::size);

        let mut trials = self.trials(&fits, &region, target, &rows)?;
        let (mut tested, mut in_play) = (rows.len(), self.in_play(&rows)?);
        for doublings in 1..=MOST_DOUBLINGS {
            let (began, mut more) = (Instant::now(), Vec::new());
            for larger in region.doubled(doublings).iter().filter(|_| !trials.is_empty()) {
                more.extend(self.rows_unless_too_many(larger, grundy)?);
            }
            trials = self.survivors(trials, &more)?;
            tested = tested.max(more.len());
            in_play = in_play.max(self.in_play(&more)?);
            if more.is_empty()
                || tested >= ENOUGH_ROWS
                || doublings > 1 && began.elapsed() > LONG_ENOUGH
            {
                break;
            }
        }
        // What holds for lists of other lengths too is claimed for them.
        let (mut others, mut longest) = (Vec::new(), 0);
        for (len, other) in region.other_lengths().iter().filter(|_| !trials.is_empty()) {
            let rows = self.rows_unless_too_many(other, grundy)?;
            longest = if rows.is_empty() { longest } else { *len };
            others.extend(rows);
        }
        region.free_lengths();
        for trial in trials.iter_mut().filter(|_| !others.is_empty()) {
            if let Some(freed) =
                self.trials(std::slice::from_ref(&trial.fit), &region, target, &others)?.pop()
            {
                *trial = freed;
                trial.guess.summary +=
                    &format!("; for other lengths it is only tested, up to {longest} items");
            }
        }

        let mut guesses = Vec::new();
        for trial in trials {
            if guesses.len() < MOST_GUESSES {
                guesses.extend(self.vetted(trial, &rows)?);
            }
        }
        guesses.sort_by_key(|guess| guess.scope.is_none());
        let proved = guesses.partition_point(|guess| guess.scope.is_some());
        if proved < guesses.len() && in_play < FEWEST_IN_PLAY.min(rows.len().div_ceil(2)) {
            guesses.truncate(proved);
            (self.family.options.warn)(format!(
                "a form fits, but only {in_play} of the starts have a move, which is too few to \
                 test it; sweep starts where the game is not over"
            ));
        }
        let (sequence_of, sequence) = sequence.unzip();
        let (fitted, tested) = (rows.len(), tested + others.len());
        Ok(Guesses { fitted, guesses, sequence, sequence_of: sequence_of.unwrap_or(""), tested })
    }

    fn rows(&mut self, settings: &Settings, grundy: bool) -> Result<Vec<Row>> {
        let (question, mut solved) = (Question { grundy, ..Question::default() }, Vec::new());
        let mut keep = |row: plan::Row| {
            let value = row.reply.grundy.filter(|_| grundy).unwrap_or(row.reply.worth.value);
            solved.push((row.values.to_vec(), value));
            let message = || format!("a guess is fitted on {MOST_ROWS} starts at most");
            if solved.len() > MOST_ROWS {
                Err(Error::new(ErrorKind::Limit, message()))
            } else {
                Ok(())
            }
        };
        Sweep { settings, question, only: None, each: Some(&mut keep) }.run(&mut self.family)?;
        let (program, mut given) = (self.family.program.clone(), Given::default());
        let row = |(values, value): (Vec<Value>, i64)| {
            for (assignment, value) in settings.list.iter().zip(values) {
                given.set(&program, assignment.setting, value)?;
            }
            let (game, position) = self.family.start(&given)?;
            Ok(Row {
                setup: self.family.planner(game).generator().variant.setup.clone(),
                position,
                value,
            })
        };
        solved.into_iter().map(row).collect()
    }

    /// How many of the rows are not finished games, up to [`FEWEST_IN_PLAY`].
    fn in_play(&self, rows: &[Row]) -> Result<usize> {
        let mut count = 0;
        for game in rows.chunk_by(|a, b| Arc::ptr_eq(&a.setup, &b.setup)) {
            let variant = Variant::new(game[0].setup.clone(), false, false)?;
            let mut generator = RuleMoves::new(variant, self.family.budget.clone());
            for row in game {
                count += usize::from(generator.ending(&row.position)?.is_none());
                if count == FEWEST_IN_PLAY {
                    return Ok(count);
                }
            }
        }
        Ok(count)
    }

    /// Rules may not be meant for a range that the user never asked about, so it may have no rows.
    fn rows_unless_too_many(&self, settings: &[String], grundy: bool) -> Result<Vec<Row>> {
        let mut hurried = Self::new(&self.family, self.family.budget.within(TOO_LONG))?;
        let settings = Settings::parse(&self.family.program, settings, &self.family.budget);
        let rows = settings.and_then(|settings| hurried.rows(&settings, grundy));
        self.family.budget.poll().map(|()| rows.unwrap_or_default())
    }

    /// Those of the fits that, as theories, give the value in each row.
    fn trials(
        &self,
        fits: &[Fit],
        region: &Region,
        target: Target,
        rows: &[Row],
    ) -> Result<Vec<Trial>> {
        let (rules, mut trials) = (self.family.program.flattened(), Vec::<Trial>::new());
        let extras =
            Extras { functions: self.family.program.function_settings.clone(), claim: None };
        for fit in fits {
            let guess = writing::guess(&self.family.program, fit, region, target);
            let source =
                SourceFile { name: "<guess>".into(), text: format!("{rules}\n{}", guess.theory) };
            // The rules may have taken a built-in's name for something else.
            if let Ok(program) = load_source(source, &extras)
                && trials.iter().all(|trial| trial.fit.expression != fit.expression)
            {
                trials.push(Trial { fit: fit.clone(), guess, program: Arc::new(program) });
            }
        }
        self.survivors(trials, rows)
    }

    fn survivors(&self, trials: Vec<Trial>, rows: &[Row]) -> Result<Vec<Trial>> {
        let mut kept = Vec::new();
        'trials: for trial in trials {
            for game in rows.chunk_by(|a, b| Arc::ptr_eq(&a.setup, &b.setup)) {
                let mut claimant = RuleClaimant::new(
                    &self.setup(&trial, &game[0])?,
                    trial.theory(),
                    &self.family.budget,
                    Pace::Full,
                );
                let mut is_right = |row: &Row| match claimant.claims(&row.position).as_deref() {
                    Ok(
                        [
                            (
                                _,
                                Claim::Outcome(n)
                                | Claim::Grundy(n)
                                | Claim::Score(n)
                                | Claim::Cost(n),
                            ),
                        ],
                    ) => *n == row.value.into(),
                    _ => false,
                };
                let holds = game.iter().all(&mut is_right);
                self.family.budget.poll()?;
                if !holds {
                    continue 'trials;
                }
            }
            kept.push(trial);
        }
        Ok(kept)
    }

    fn setup(&self, trial: &Trial, row: &Row) -> Result<Arc<Setup>> {
        let params: Vec<_> = row.setup.params.iter().cloned().enumerate().collect();
        Setup::new(trial.program.clone(), &params, &self.family.budget)
    }

    /// The guess, unless its own `check` lines or an attempt at a proof refute it.
    fn vetted(&self, trial: Trial, rows: &[Row]) -> Result<Option<Guess>> {
        let (none, play) = (Given::default(), self.family.play());
        let checked =
            check_theory(&trial.program, trial.theory(), &mut |each| each(&none), &none, play);
        self.family.budget.poll()?;
        if !checked.is_ok_and(|comparison| comparison.holds()) {
            return Ok(None);
        }
        let games: Vec<_> =
            rows.chunk_by(|a, b| Arc::ptr_eq(&a.setup, &b.setup)).take(MOST_PROOFS + 1).collect();
        let (mut scope, budget) = (None, self.family.budget.within(TOO_LONG));
        for row in games.iter().filter(|_| games.len() <= MOST_PROOFS).map(|game| &game[0]) {
            let variant = Variant::new(self.setup(&trial, row)?, false, false)?;
            let proof = prove(&variant, trial.theory(), &row.position, PROOF_NODES, &budget)?;
            match proof.status {
                Status::Proved if games.len() == 1 => scope = Some(proof.scope),
                Status::Proved => {
                    scope.get_or_insert(proof.scope + ", and with each other swept param");
                }
                Status::Refuted(_) => return Ok(None),
                Status::Unknown(_) => return Ok(Some(trial.guess)),
            }
        }
        Ok(Some(Guess { proved: scope.is_some(), scope, ..trial.guess }))
    }
}

impl Trial {
    fn theory(&self) -> usize {
        self.program.theories.len() - 1
    }
}
