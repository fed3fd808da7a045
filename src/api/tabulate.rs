//! Solving every start of a sweep.

use num_bigint::BigInt;
use serde::Serialize;

use super::Session;
use super::canonical::Canonical;
use super::data::{Datum, Exact, Fields, Valuation, source_names};
use crate::game::{Assumed, Error, ErrorKind, Kind, Outcome, Result};
use crate::lang::{Formula, Given, Program, Setting, Sort, Value};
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
    /// What a game of chance has besides, or an infinite Grundy value.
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
        Question {
            distance: self.distance,
            grundy: self.grundy,
            best,
            allows_loops: true,
            ..Question::default()
        }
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
                row.exact = Exact::of_reply(&reply);
                row.best_move = tabulate.best.then(|| reply.best_move.map(|it| it.to_string()));
                (row.source, row.assumed) = (reply.source, reply.assumed);
                each(&row)
            };
            let swept = match tabulate.value {
                true => Sweep { settings, question, only: tabulate.only, each: None }
                    .run_with_forms(family, &mut |row, form| {
                        hand_over(row, Some(Canonical::of(form)?))
                    })?,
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

    /// Works on each choice of swept params that the rules allow. `what` takes no other sweep.
    pub(super) fn for_each_game(
        &mut self,
        what: &str,
        help: &str,
        mut work: impl FnMut(&mut Family, &Given, &Fields) -> Result<()>,
    ) -> Result<()> {
        let Self { family, settings, .. } = self;
        let (program, budget) = (family.program.clone(), family.budget.clone());
        if let Some((_, it)) =
            settings.sweeps().find(|it| !matches!(it.1.setting, Setting::Param(_)))
        {
            let message = format!("{what} can sweep params, and `{}` is not one", it.name);
            return Err(Error::new(ErrorKind::Input, message).help(help));
        }
        let mut at = Fields::default();
        settings.for_each(&program, &budget, &mut |given, values| {
            set_swept(&mut at, &program, settings, values);
            family.make_room();
            match at.is_empty() {
                true => work(family, given, &at),
                false if family.game_if_allowed(given)?.is_none() => Ok(()),
                false => work(family, given, &at).map_err(|error| error.note(format!("with {at}"))),
            }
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
fn set_swept(at: &mut Fields, program: &Program, settings: &Settings, values: &[Value]) {
    for (index, (place, sweep)) in settings.sweeps().enumerate() {
        let value = Datum(program.shown(sweep.setting, &values[place]));
        match at.0.get_mut(index) {
            Some((_, known)) => *known = value,
            None => at.0.push((sweep.name.clone(), value)),
        }
    }
}
