//! `mexer tabulate`.

use std::collections::BTreeSet;

use clap::{Args, ValueEnum};
use num_bigint::BigInt;
use serde::Serialize;

use super::common::{Common, Loaded};
use super::json::{Json, Named, source_names};
use super::output::Output;
use super::rows::{Format, RowWriter};
use crate::game::{Error, ErrorKind, Kind, Outcome, Result};
use crate::lang::{Formula, Type, Value};
use crate::query::{Best, Question, Row, Session, Sweep, Swept};

#[derive(Args)]
pub(super) struct Arguments {
    /// Also give the number of moves to the end
    #[arg(long)]
    distance: bool,
    /// Also give the Grundy value
    #[arg(long)]
    grundy: bool,
    /// Also give the best move
    #[arg(long)]
    best: bool,
    /// Keep only the rows with this outcome
    #[arg(long, value_enum, value_name = "OUTCOME")]
    only: Option<OutcomeName>,
    /// Print only the number of rows
    #[arg(long, group = "form")]
    count: bool,
    /// Print only the sum over the rows of an expression, such as 'x+y'
    #[arg(long, group = "form", value_name = "EXPRESSION", allow_hyphen_values = true)]
    total: Option<String>,
    /// Print CSV
    #[arg(long, group = "form", conflicts_with = "json")]
    csv: bool,
    /// Print the `n value` lines of an OEIS b-file
    #[arg(long, group = "form", conflicts_with = "json")]
    bfile: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(Clone, Copy, ValueEnum)]
enum OutcomeName {
    Win,
    Draw,
    Loss,
}

#[derive(Serialize)]
struct Total {
    #[serde(flatten)]
    total: Named,
    sources: BTreeSet<&'static str>,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<()> {
    let Loaded { mut session, mut settings, .. } = arguments.common.load(None, output)?;
    settings.sweep_nodes(&session.program);
    let best = if arguments.best { Best::IfKnown } else { Best::NotWanted };
    let question = Question {
        distance: arguments.distance,
        grundy: arguments.grundy,
        best,
        ..Question::default()
    };
    let only =
        arguments.only.map(|only| [Outcome::Win, Outcome::Draw, Outcome::Loss][only as usize]);
    if only.is_some() && session.program.kind != Kind::Outcome {
        return Err(Error::new(
            ErrorKind::Unsupported,
            "--only picks outcomes, and this game has scores or costs",
        ));
    }
    let (program, counted) =
        (session.program.clone(), Sweep { settings: &settings, question, only, each: None });
    let swept;
    if arguments.count || arguments.total.is_some() {
        let total;
        (total, swept) = match &arguments.total {
            Some(expression) => add_up(&mut session, counted, expression)?,
            None => session.sweep(counted).map(|swept| (BigInt::from(swept.rows).into(), swept))?,
        };
        match output.json {
            true => {
                let name = if arguments.count { "count" } else { "total" };
                let total = Named(vec![(name.into(), total)]);
                output.object(&Total { total, sources: source_names(&swept.sources) })?
            }
            false => output.value(&Json(total)).and_then(|()| output.line(""))?,
        }
    } else {
        let format = match settings.sweeps().count() {
            _ if output.json => Format::Json,
            _ if arguments.csv => Format::Csv,
            1 if arguments.bfile => Format::BFile,
            _ if arguments.bfile => {
                return Err(Error::new(ErrorKind::Input, "--bfile needs exactly one sweep"));
            }
            1 if only.is_some() && !(arguments.best || arguments.distance || arguments.grundy) => {
                Format::List
            }
            2 if only.is_none() && !arguments.best && !(arguments.distance && arguments.grundy) => {
                Format::Grid
            }
            _ => Format::Table,
        };
        let mut writer =
            RowWriter::new(format, &settings, &program, question, only.is_some(), output)?;
        swept = session.sweep(Sweep { each: Some(&mut |row| writer.write(&row)), ..counted })?;
        writer.finish(&session.budget)?;
    }
    output.finish()?;
    output.credit_theories("rows", &swept.sources);
    swept
        .explanation
        .iter()
        .filter(|_| arguments.common.explain)
        .for_each(|line| output.remark(line));
    arguments.common.explain(&session, output);
    Ok(())
}

/// The sum of an expression over the rows.
fn add_up(session: &mut Session, sweep: Sweep, expression: &str) -> Result<(Value, Swept)> {
    let formula = Formula::parse("<--total>", expression, &sweep.settings.names(&session.program))?;
    if *formula.ty() != Type::Int {
        let message = format!("--total adds up integers, and its expression is {}", formula.ty());
        return Err(Error::new(ErrorKind::Input, message));
    }
    let (mut evaluator, mut small, mut large) =
        (formula.evaluator(&session.budget), 0i128, BigInt::ZERO);
    let mut add = |row: Row| {
        match evaluator.eval(row.values)? {
            Value::Big(term) => large += &*term,
            term => small += term.as_i128().unwrap_or(0),
        }
        Ok(())
    };
    let swept = session.sweep(Sweep { each: Some(&mut add), ..sweep })?;
    Ok(((large + small).into(), swept))
}
