//! Proposes closed forms for a sweep, and keeps those that survive a larger one.

mod conjectures;
mod families;
mod forms;
mod learning;
mod region;
mod sweeps;
mod trials;
mod values;
mod writing;

use std::sync::Arc;

use serde::Serialize;

use crate::compile::Variant;
use crate::discovery::forms::Fit;
use crate::engine::{MoveGenerator, RuleMoves};
use crate::game::{Budget, Error, ErrorKind, Kind, Result, Worth};
use crate::lang::{Given, Move, Position, Setup, Value};
use crate::load::Settings;
use crate::partisan::Notation;
use crate::plan::{self, Family, FamilyOptions, Question, Reply, Sweep};
pub(crate) use conjectures::{Conjectures, Proved};
use region::Region;
use trials::{Miss, Trial};

const MOST_ROWS: usize = 1 << 21;
/// If every form fails on a larger sweep, one with fewer starts than this is fitted afresh.
const MOST_REFITTED: usize = 20_000;
const MOST_GUESSES: usize = 3;
/// The test range is doubled while it has fewer rows than this, and the last took less
/// [work](crate::schedule).
const ENOUGH_ROWS: usize = 100_000;
const LONG_ENOUGH: u64 = 1 << 26;
/// A larger range, or a proof, is given up after this.
const TOO_LONG: u64 = 1 << 29;
const MOST_DOUBLINGS: u32 = 6;
/// A guess that is not proved must have been tested on this many starts that have a move, or on half
/// as many as it was fitted on. At a finished game it could hardly have failed.
const FEWEST_IN_PLAY: usize = 16;
const ONLY_TESTED: &str = "; for other lengths it is only tested";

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
    /// It is proved with no limit on the integers, but for the bounds that some fields declare.
    pub unbounded: bool,
    /// The form as a file for the theorem prover Walnut, if it is an automaton.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub walnut: Option<String>,
}

/// A closed form that fits at first, and then fails.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NearMiss {
    /// The first start at which it was seen to fail, as settings.
    pub fails_at: String,
    /// The family of forms that it is from.
    pub kind: &'static str,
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
    /// Best first; or if none fits all the swept params, the best for each choice of them.
    pub guesses: Vec<Guess>,
    /// If there is no guess, those that held out longest.
    pub near_misses: Vec<NearMiss>,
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
pub(crate) enum Target {
    Win,
    Outcome,
    Grundy,
    Score,
    Cost,
    Distance,
    /// The canonical form.
    Value,
}

impl Target {
    fn question(self) -> Question {
        let (grundy, distance) = (self == Self::Grundy, self == Self::Distance);
        Question { grundy, distance, ..Question::default() }
    }

    fn of(self, reply: &Reply<Move>) -> i64 {
        match self {
            Self::Grundy => reply.grundy.unwrap_or(reply.worth.value),
            Self::Distance => reply.distance.map_or(Worth::INFINITE, |it| it as i64),
            _ => reply.worth.value,
        }
    }
}

/// A start, solved.
#[derive(Clone)]
struct Row {
    setup: Arc<Setup>,
    position: Position,
    value: i64,
    outcome: i64,
    /// The canonical form, if that is guessed at.
    form: Option<Arc<str>>,
}

/// The rules to guess at, with no theory to answer for them.
struct Guesser {
    family: Family,
    target: Target,
    /// Who wins, if distances are guessed at.
    outcome: Option<Fit>,
    misses: Vec<Miss>,
    /// The rules may have no text to add a theory to, and their params stay as they are.
    grafts: bool,
    /// For the names in one of several guesses that are to be pasted together.
    suffix: String,
}

/// [`Target::Win`] stands for whatever value the game has.
pub(crate) fn guess(family: &Family, settings: &Settings, target: Target) -> Result<Guesses> {
    let mut guesser = Guesser::new(family, target, family.budget.clone())?;
    guesser.refuse_the_unsuitable(settings)?;
    guesser
        .guess_widely(settings)
        .map_err(|error| error.during(|| "it was solving starts to fit or test a guess on".into()))
}

impl Guesser {
    fn new(family: &Family, target: Target, budget: Budget) -> Result<Self> {
        let options = FamilyOptions { engine_only: true, ..family.options.clone() };
        let family = Family::new(family.program.clone(), family.saved.clone(), options, budget)?;
        Ok(Self {
            family,
            target,
            outcome: None,
            misses: Vec::new(),
            grafts: false,
            suffix: String::new(),
        })
    }

    fn refuse_the_unsuitable(&self, settings: &Settings) -> Result<()> {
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
        Ok(())
    }

    /// Smallest first.
    fn fits(&mut self, region: &Region, rows: &[Row]) -> Result<Vec<Fit>> {
        if rows.iter().any(|row| row.value == Worth::INFINITE) {
            return Ok(Vec::new());
        }
        if self.target == Target::Distance {
            let gives_wins =
                |parity| rows.iter().all(|it| (it.outcome > 0) == (it.value % 2 == parity));
            self.outcome = match [1, 0].into_iter().find(|&parity| gives_wins(parity)) {
                Some(parity) => Some(Fit::new("parity", format!("¤moves¤ % 2 == {parity}"))),
                None => families::fits(&mut self.family, region, rows, Target::Win)?
                    .into_iter()
                    .min_by_key(Fit::size),
            };
            if self.outcome.is_none() {
                return Ok(Vec::new());
            }
        }
        let mut fits = match self.target {
            Target::Value => values::fits(&mut self.family, region, rows)?,
            target => families::fits(&mut self.family, region, rows, target)?,
        };
        fits.sort_by_key(Fit::size);
        Ok(fits)
    }

    /// Those that survive larger sweeps, with the starts in the largest, and how many of those have
    /// a move.
    fn tested(
        &mut self,
        mut trials: Vec<Trial>,
        region: &Region,
        rows: &[Row],
    ) -> Result<(Vec<Trial>, usize, usize)> {
        let (mut tested, mut in_play) = (rows.len(), self.in_play(rows)?);
        for doublings in 1..=MOST_DOUBLINGS {
            let mut more = Vec::new();
            let mut work = 0;
            for larger in region.doubled(doublings).iter().filter(|_| !trials.is_empty()) {
                let budget = self.family.budget.with_work_cap(TOO_LONG);
                more.extend(self.rows_within(larger, budget.clone())?);
                work += TOO_LONG - budget.work_left();
            }
            trials = self.survivors(trials, &more)?;
            tested = tested.max(more.len());
            in_play = in_play.max(self.in_play(&more)?);
            if more.is_empty() || tested >= ENOUGH_ROWS || doublings > 1 && work > LONG_ENOUGH {
                break;
            }
        }
        Ok((trials, tested, in_play))
    }

    /// Claims for lists of any length what holds for some others too. Gives the starts tried.
    fn free_lengths(&mut self, trials: &mut [Trial], region: &mut Region) -> Result<usize> {
        let (mut others, mut longest) = (Vec::new(), 0);
        for (len, other) in region.other_lengths().iter().filter(|_| !trials.is_empty()) {
            let rows = self.rows_unless_too_many(other)?;
            longest = if rows.is_empty() { longest } else { *len };
            others.extend(rows);
        }
        region.free_lengths();
        for trial in trials.iter_mut().filter(|_| !others.is_empty()) {
            if let Some(freed) =
                self.trials(std::slice::from_ref(&trial.fit), region, &others)?.pop()
            {
                *trial = freed;
                trial.guess.summary += &format!("{ONLY_TESTED}, up to {longest} items");
            }
        }
        Ok(others.len())
    }

    /// Those that failed last. If nothing even fitted the sweep, forms are fitted to its first part.
    fn near_misses(&mut self, region: &Region, rows: &[Row]) -> Result<Vec<NearMiss>> {
        let is_early = |row: &&Row| region.swept().all(|axis| axis.is_early(row));
        let early: Vec<_> = rows.iter().filter(is_early).cloned().collect();
        if self.misses.is_empty() && (FEWEST_IN_PLAY..rows.len()).contains(&early.len()) {
            let fits = self.fits(region, &early)?;
            self.survivors(self.trials(&fits, region, &early)?, rows)?;
        }
        self.misses.sort_by_key(|(_, size)| std::cmp::Reverse(*size));
        Ok(self.misses.drain(..).map(|(miss, _)| miss).take(MOST_GUESSES).collect())
    }

    /// Settles which value [`Target::Win`] stands for.
    fn aim(&mut self, rows: &[Row]) {
        self.target = match (self.family.program.kind, self.target) {
            (Kind::Outcome, Target::Win) if rows.iter().any(|row| row.value == 0) => {
                Target::Outcome
            }
            (Kind::Outcome, target) => target,
            (Kind::Score, _) => Target::Score,
            (Kind::Cost, _) => Target::Cost,
        };
    }

    fn guess(&mut self, settings: &Settings) -> Result<Guesses> {
        let rows = self.rows(settings)?;
        self.aim(&rows);
        let mut region = Region::of(&self.family.program, settings, &rows, &self.family.budget)?;
        if self.target == Target::Value {
            region.drop_player();
        }
        let sequence = region.sequence(&rows, self.target);
        let fits = self.fits(&region, &rows)?;
        let trials = self.trials(&fits, &region, &rows)?;
        let (mut trials, mut tested, in_play) = self.tested(trials, &region, &rows)?;
        if trials.is_empty() && !fits.is_empty() {
            // Forms that suit a small sweep by chance can hide the right one.
            let more = region.doubled(1).map(|it| self.rows_unless_too_many(&it)).transpose()?;
            if let Some(more) = more.filter(|it| (1..MOST_REFITTED).contains(&it.len())) {
                let mut again = self.fits(&region, &more)?;
                again.retain(|fit| fits.iter().all(|old| old.expression != fit.expression));
                let fitting = self.trials(&again, &region, &rows)?;
                (trials, tested, _) = self.tested(fitting, &region, &rows)?;
            }
        }
        tested += self.free_lengths(&mut trials, &mut region)?;

        let mut guesses = Vec::new();
        for trial in trials {
            if guesses.len() < MOST_GUESSES {
                guesses.extend(self.vetted(trial, &rows)?);
            }
        }
        let is_one_game = rows.iter().all(|row| Arc::ptr_eq(&row.setup, &rows[0].setup));
        let is_bounded =
            (0..rows[0].position.fields.len()).all(|it| rows[0].setup.bounds(it).is_some());
        if is_one_game
            && !matches!(self.target, Target::Distance | Target::Value)
            && !guesses.iter().any(|guess| guess.unbounded || guess.proved && is_bounded)
            && let Some((guess, starts)) = self.learnt(&rows[0])?
        {
            tested = if guesses.is_empty() { starts } else { tested.min(starts) };
            guesses.push(guess);
        }
        guesses.sort_by_key(|guess| (!guess.unbounded, !guess.proved));
        guesses.truncate(MOST_GUESSES);
        let proved = guesses.partition_point(|guess| guess.scope.is_some());
        if proved < guesses.len() && in_play < FEWEST_IN_PLAY.min(rows.len().div_ceil(2)) {
            guesses.truncate(proved);
            (self.family.options.warn)(format!(
                "a form fits, but only {in_play} of the starts have a move, which is too few to \
                 test it; sweep starts where the game is not over"
            ));
        }
        for Guess { walnut, summary, scope, .. } in &mut guesses {
            let grounds = scope
                .as_ref()
                .map_or("A guess, and not proved".into(), |it| format!("Proved for {it}"));
            walnut
                .iter_mut()
                .for_each(|file| file.insert_str(0, &format!("# {summary}\n# {grounds}.\n")));
        }
        let (sequence_of, sequence) = sequence.unzip();
        let (fitted, sequence_of) = (rows.len(), sequence_of.unwrap_or(""));
        let near_misses =
            if guesses.is_empty() { self.near_misses(&region, &rows)? } else { vec![] };
        Ok(Guesses { fitted, guesses, near_misses, sequence, sequence_of, tested })
    }

    fn rows(&mut self, settings: &Settings) -> Result<Vec<Row>> {
        let (target, question, mut solved) = (self.target, self.target.question(), Vec::new());
        let mut keep = |row: plan::Row, form: Option<String>| {
            solved.push((row.values.to_vec(), target.of(&row.reply), row.reply.worth.value, form));
            let message = || format!("a guess is fitted on {MOST_ROWS} starts at most");
            if solved.len() > MOST_ROWS {
                Err(Error::new(ErrorKind::Limit, message()))
            } else {
                Ok(())
            }
        };
        let sweep = Sweep { settings, question, only: None, each: None };
        match target {
            Target::Value => sweep.run_with_forms(&mut self.family, &mut |row, mut form| {
                keep(row, Some(form.text(Notation::Short)?))
            }),
            _ => Sweep { each: Some(&mut |row| keep(row, None)), ..sweep }.run(&mut self.family),
        }?;
        let (program, mut given) = (self.family.program.clone(), Given::default());
        let row = |(values, value, outcome, form): (Vec<Value>, i64, i64, Option<String>)| {
            for (assignment, value) in settings.list.iter().zip(values) {
                given.set(&program, assignment.setting, value)?;
            }
            let (game, position) = self.family.start(&given)?;
            Ok(Row {
                setup: self.family.planner(game).generator().variant.setup.clone(),
                position,
                value,
                outcome,
                form: form.map(Arc::from),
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
    fn rows_unless_too_many(&self, settings: &[String]) -> Result<Vec<Row>> {
        self.rows_within(settings, self.family.budget.with_work_cap(TOO_LONG))
    }

    fn rows_within(&self, settings: &[String], budget: Budget) -> Result<Vec<Row>> {
        let mut hurried = Self::new(&self.family, self.target, budget)?;
        let settings = Settings::parse(&self.family.program, settings, &self.family.budget);
        let rows = settings.and_then(|settings| hurried.rows(&settings));
        self.family.budget.poll().map(|()| rows.unwrap_or_default())
    }
}
