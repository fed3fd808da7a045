//! Solving every start of a sweep.

use num_bigint::BigInt;
use serde::Serialize;

use super::Session;
use super::canonical::Canonical;
use super::data::{Datum, Exact, Fields, Valuation, source_names};
use crate::game::{Assumed, Error, ErrorKind, Kind, Outcome, Result};
use crate::lang::{Formula, Program, Sort, Value};
use crate::load::Settings;
use crate::plan::{self, Best, Family, Question, Source, Sweep, Swept};

/// What [`Session::tabulate`] is to find for each start, besides its value.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Tabulate {
    /// The number of moves to the end.
    pub distance: bool,
    /// The Grundy value.
    pub grundy: bool,
    /// The canonical form.
    pub value: bool,
    /// A best move.
    pub best: bool,
    /// Keep only the rows with this outcome.
    pub only: Option<Outcome>,
}

/// One start of a sweep, solved.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// The value of each swept setting.
    pub at: Fields,
    /// What the start is worth.
    #[serde(flatten)]
    pub valuation: Valuation,
    /// What a game of chance has besides.
    #[serde(flatten)]
    pub exact: Exact,
    /// If it was asked for.
    #[serde(flatten)]
    pub canonical: Option<Canonical>,
    /// If it was asked for, the best move, of which a lost position has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_move: Option<Option<String>>,
    /// Where the answer came from.
    #[serde(flatten)]
    pub source: Source,
    /// What it assumes.
    #[serde(skip_serializing_if = "Assumed::is_empty")]
    pub assumed: Assumed,
}

/// How many rows a sweep has.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Count {
    /// The number.
    pub count: u128,
    /// Each source that gave an answer, whether or not its row was kept.
    #[serde(serialize_with = "source_names")]
    pub sources: Vec<Source>,
    /// What some answer assumes.
    #[serde(skip_serializing_if = "Assumed::is_empty")]
    pub assumed: Assumed,
}

/// The sum of an expression over a sweep's rows.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Total {
    /// The sum.
    pub total: Datum,
    /// Each source that gave an answer, whether or not its row was kept.
    #[serde(serialize_with = "source_names")]
    pub sources: Vec<Source>,
    /// What some answer assumes.
    #[serde(skip_serializing_if = "Assumed::is_empty")]
    pub assumed: Assumed,
}

impl Count {
    fn of(Swept { rows, grounds }: Swept) -> Self {
        Self { count: rows, sources: grounds.sources, assumed: grounds.assumed }
    }
}

impl Tabulate {
    fn question(self) -> Question {
        let best = if self.best { Best::IfKnown } else { Best::NotWanted };
        Question { distance: self.distance, grundy: self.grundy, best, ..Question::default() }
    }

    fn run(
        self,
        family: &mut Family,
        settings: &Settings,
        each: Option<plan::RowSink>,
    ) -> Result<Swept> {
        self.only
            .map_or(Ok(()), |_| family.program.refuse_chance("outcomes for --only to pick"))?;
        if self.only.is_some() && family.program.kind != Kind::Outcome {
            let message = "--only picks outcomes, and this game has scores or costs";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let each = each.map(|each| each as _);
        Sweep { settings, question: self.question(), only: self.only, each }.run(family)
    }

    fn run_with_forms(
        self,
        family: &mut Family,
        settings: &Settings,
        each: &mut dyn FnMut(plan::Row, Option<Canonical>) -> Result<()>,
    ) -> Result<Swept> {
        let (program, budget) = (family.program.clone(), family.budget.clone());
        let revisits_games = settings.revisits_params();
        let (mut swept, mut games) = (Swept::default(), 0);
        settings.for_each(&program, &budget, &mut |given, values| {
            if std::mem::replace(&mut games, family.game_count()) < family.game_count() {
                family.make_room();
            }
            let Some((mut game, start)) = family.start_if_allowed(given)? else { return Ok(()) };
            if !revisits_games && family.game_count() > 1 {
                game = family.keep_only(game);
            }
            let planner = family.planner(game);
            let (reply, form) = planner.answer_with_form(&start, self.question())?;
            swept.grounds.add(&reply);
            if self.only.is_some_and(|only| only as i64 != reply.worth.value) {
                return Ok(());
            }
            swept.rows += 1;
            each(plan::Row { values, reply }, Some(Canonical::of(form)?))
        })?;
        Ok(swept)
    }
}

impl Session {
    /// Solves each start that the settings sweep and no `require` refuses, the last sweep varying
    /// fastest, and hands over its row. A graph's nodes are swept, unless the settings choose some.
    ///
    /// # Errors
    /// If the game has no such value as is asked for, or `each` fails.
    pub fn tabulate(
        &mut self,
        tabulate: &Tabulate,
        mut each: impl FnMut(&Row) -> Result<()>,
    ) -> Result<Count> {
        self.with_nodes(|family, settings| {
            let (program, question) = (family.program.clone(), tabulate.question());
            let mut row = Row {
                at: Fields::default(),
                valuation: crate::Value::Score(0).into(),
                exact: Exact::default(),
                canonical: None,
                best_move: None,
                source: Source::Engine,
                assumed: Assumed::default(),
            };
            let mut hand_over = |plan::Row { values, reply }: plan::Row, canonical| {
                row.canonical = canonical;
                set_swept(&mut row.at, &program, settings, values);
                row.valuation = Valuation::of_reply(program.kind, question, &reply);
                row.exact = Exact::of(reply.expected.as_deref());
                row.best_move = tabulate.best.then(|| reply.best_move.map(|it| it.to_string()));
                (row.source, row.assumed) = (reply.source, reply.assumed);
                each(&row)
            };
            let swept = match tabulate.value {
                true => tabulate.run_with_forms(family, settings, &mut hand_over)?,
                false => tabulate.run(family, settings, Some(&mut |row| hand_over(row, None)))?,
            };
            Ok(Count::of(swept))
        })
    }

    /// Counts the rows of [`tabulate`](Self::tabulate), which may not need a look at each.
    pub fn count(&mut self, tabulate: &Tabulate) -> Result<Count> {
        let swept = self.with_nodes(|family, settings| tabulate.run(family, settings, None))?;
        Ok(Count::of(swept))
    }

    /// Adds up an expression in the settings, such as `x + y`, over the rows of
    /// [`tabulate`](Self::tabulate).
    pub fn total(&mut self, tabulate: &Tabulate, expression: &str) -> Result<Total> {
        self.with_nodes(|family, settings| {
            let formula =
                Formula::parse("<--total>", expression, &settings.names(&family.program))?;
            if *formula.sort() != Sort::Int {
                let message =
                    format!("--total adds up integers, and its expression is {}", formula.sort());
                return Err(Error::new(ErrorKind::Input, message));
            }
            let mut evaluator = formula.evaluator(&family.budget);
            let (mut small, mut large) = (0i128, BigInt::ZERO);
            let mut add = |row: plan::Row| {
                match evaluator.eval(row.values)? {
                    Value::Big(term) => large += &*term,
                    term => small += term.as_i128().unwrap_or(0),
                }
                Ok(())
            };
            let plan::Grounds { sources, assumed } =
                tabulate.run(family, settings, Some(&mut add))?.grounds;
            Ok(Total { total: Datum::integer(large + small), sources, assumed })
        })
    }

    /// Does a call with the settings, and any sweep over a graph's nodes.
    fn with_nodes<T>(
        &mut self,
        work: impl FnOnce(&mut Family, &Settings) -> Result<T>,
    ) -> Result<T> {
        self.call(|Self { family, settings, .. }| {
            let given = settings.list.len();
            settings.list.extend(settings.sweep_of_nodes(&family.program));
            let result = work(family, settings);
            settings.list.truncate(given);
            result
        })
    }
}

/// Puts the swept ones of a row's values in `at`, which keeps its names from row to row.
pub(super) fn set_swept(at: &mut Fields, program: &Program, settings: &Settings, values: &[Value]) {
    for (index, (place, sweep)) in settings.sweeps().enumerate() {
        let value = Datum(program.shown(sweep.setting, &values[place]));
        match at.0.get_mut(index) {
            Some((_, known)) => *known = value,
            None => at.0.push((sweep.name.clone(), value)),
        }
    }
}
