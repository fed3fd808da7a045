//! `mexer tabulate`.

use clap::{Args, ValueEnum};
use mexer::questions::Tabulate;
use mexer::{Error, ErrorKind, Outcome, Result};

use crate::common::Common;
use crate::output::Output;
use crate::rows::{Format, RowWriter};

#[derive(Args)]
pub(super) struct Arguments {
    /// Also give the number of moves to the end
    #[arg(long)]
    distance: bool,
    /// Also give the Grundy value
    #[arg(long)]
    grundy: bool,
    /// Also give the canonical form, with its temperature and mean
    #[arg(long, conflicts_with_all = ["bfile", "count", "total"])]
    value: bool,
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
    let mut wanted = Tabulate::default();
    (wanted.distance, wanted.grundy, wanted.best) =
        (arguments.distance, arguments.grundy, arguments.best);
    wanted.value = arguments.value;
    wanted.only = arguments.only.map(|only| match only {
        OutcomeName::Win => Outcome::Win,
        OutcomeName::Draw => Outcome::Draw,
        OutcomeName::Loss => Outcome::Loss,
    });
    arguments.common.run(output, |session, output| {
        let (sources, assumed) = if let Some(expression) = &arguments.total {
            let total = session.total(&wanted, expression)?;
            if output.json {
                output.object(&total)?
            } else {
                output.line(&total.total)?
            }
            (total.sources, total.assumed)
        } else if arguments.count {
            let count = session.count(&wanted)?;
            if output.json {
                output.object(&count)?
            } else {
                output.line(count.count)?
            }
            (count.sources, count.assumed)
        } else {
            let about = session.about();
            let format = arguments.format(about.sweeps.len(), about.has_chance, output.json)?;
            let mut writer = RowWriter::new(format, about, wanted, output);
            writer.exact_columns = [arguments.common.exact, arguments.common.modulus.is_some()];
            let count = match session.tabulate(&wanted, |row| writer.write(row)) {
                Err(error) if error.kind().is_cap() => return writer.stop().and(Err(error)),
                count => count?,
            };
            writer.finish()?;
            (count.sources, count.assumed)
        };
        output.finish()?;
        output.credit("rows", &sources, &assumed);
        Ok(())
    })
}

impl Arguments {
    fn format(&self, sweeps: usize, has_chance: bool, json: bool) -> Result<Format> {
        let &Self { best, distance, grundy, only, .. } = self;
        Ok(match sweeps {
            _ if json => Format::Json,
            _ if self.csv => Format::Csv,
            _ if has_chance && self.bfile => {
                return Err(Error::new(
                    ErrorKind::Input,
                    "--bfile holds integers, and a game of chance has expected values",
                ));
            }
            _ if self.value
                || has_chance && (self.common.exact || self.common.modulus.is_some()) =>
            {
                Format::Table
            }
            1 if self.bfile => Format::BFile,
            _ if self.bfile => {
                return Err(Error::new(ErrorKind::Input, "--bfile needs exactly one sweep"));
            }
            1 if only.is_some() && !(best || distance || grundy) => Format::List,
            2 if only.is_none() && !best && !(distance && grundy) => Format::Grid,
            _ => Format::Table,
        })
    }
}
