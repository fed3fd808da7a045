//! `mexer tabulate`.

use clap::{Args, ValueEnum};
use num_bigint::BigInt;

use super::common::{Common, Loaded};
use super::json::{Json, Named};
use super::output::Output;
use super::rows::{Format, RowWriter};
use super::words;
use crate::game::{Error, ErrorKind, Kind, Outcome, Result};
use crate::lang::{Formula, Type, Value};
use crate::query::{Best, Question, Row, Session, Settings, Source};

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

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<()> {
    let Loaded { mut session, settings, .. } = arguments.common.load(None, output)?;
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
    let mut sweep =
        Sweep { session: &mut session, settings: &settings, question, only, theories: Vec::new() };
    if arguments.count || arguments.total.is_some() {
        let total = sweep.total(arguments.total.as_deref())?;
        match output.json {
            true => output.object(&Named(vec![(
                if arguments.count { "count" } else { "total" }.into(),
                total,
            )]))?,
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
        let mut writer = RowWriter::new(
            format,
            &settings,
            sweep.session.program.kind,
            question,
            only.is_some(),
            output,
        )?;
        sweep.for_each(&mut |row| writer.write(&row))?;
        writer.finish()?;
    }
    let theories = sweep.theories;
    output.finish()?;
    theories.iter().for_each(|theory| {
        output.remark(&format!("note: some rows are from {}", words::source(theory)))
    });
    arguments.common.explain(&session, output);
    Ok(())
}

struct Sweep<'a> {
    session: &'a mut Session,
    settings: &'a Settings,
    question: Question,
    only: Option<Outcome>,
    /// Each that gave a row.
    theories: Vec<Source>,
}

impl Sweep<'_> {
    fn for_each(&mut self, each: &mut dyn FnMut(Row) -> Result<()>) -> Result<()> {
        self.session.sweep(self.settings, self.question, &mut |row| {
            if row.reply.source != Source::Engine {
                row.reply.source.add_to(&mut self.theories);
            }
            if self.only.is_none_or(|only| only as i64 == row.reply.worth.value) {
                each(row)
            } else {
                Ok(())
            }
        })
    }

    /// The sum of an expression over the rows, or without one their number.
    fn total(&mut self, expression: Option<&str>) -> Result<Value> {
        let names = self.settings.names(&self.session.program);
        let formula =
            expression.map(|text| Formula::parse("<--total>", text, &names)).transpose()?;
        if let Some(ty) = formula.as_ref().map(Formula::ty).filter(|&ty| *ty != Type::Int) {
            return Err(Error::new(
                ErrorKind::Input,
                format!("--total adds up integers, and its expression is {ty}"),
            ));
        }
        let mut evaluator = formula.map(|formula| formula.evaluator(&self.session.budget));
        let (mut small, mut large) = (0i128, BigInt::ZERO);
        self.for_each(&mut |row| {
            match evaluator
                .as_mut()
                .map_or(Ok(Value::Int(1)), |evaluator| evaluator.eval(row.values))?
            {
                Value::Big(term) => large += &*term,
                term => small += term.as_i128().unwrap_or(0),
            }
            Ok(())
        })?;
        Ok((large + small).into())
    }
}
