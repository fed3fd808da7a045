//! `mexer period`.

use clap::Args;
use indicatif::HumanCount;
use mexer::Result;
use mexer::questions::Periodicity;

use crate::Verdict;
use crate::common::{Common, parse_count};
use crate::output::Output;

#[derive(Args)]
pub(super) struct Arguments {
    /// The largest heap to solve, such as 3e7 [default: 1e6]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    up_to: Option<u64>,
    #[command(flatten)]
    common: Common,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict> {
    arguments.common.run(output, |session, output| {
        let periods = session.period(arguments.up_to.map(|limit| limit as usize), |row| {
            if !output.json {
                output.line(if row.at.is_empty() { text(row) } else { swept_text(row) })?;
            }
            output.pause()
        })?;
        match &periods.rows[..] {
            [only] if output.json && only.at.is_empty() => output.object(only)?,
            _ if output.json => output.object(&periods)?,
            [] => output.line("(none)")?,
            _ => {}
        }
        Ok(Verdict::of_check(periods.rows.iter().all(|row| row.period.is_some())))
    })
}

fn text(row: &Periodicity) -> String {
    let up_to = HumanCount(row.up_to as u64);
    let Some((period, preperiod)) = row.period.zip(row.preperiod) else {
        return format!("no period shows up to a heap of {up_to}; --up-to looks further");
    };
    if let Some(classes) = &row.classes {
        let (early, cycle) = classes.split_at(classes.len() - period);
        let grounds = if row.proved {
            "proved by induction".into()
        } else {
            format!("seen up to {up_to}, and not proved")
        };
        return format!(
            "period {period}: the classes are {early}({cycle}), which repeat from n = {preperiod} on\n{grounds}"
        );
    }
    let rise = row.saltus.filter(|&it| it != 0).map(|it| format!(" + {it}")).unwrap_or_default();
    let grounds = if row.proved {
        format!("proved by the Guy–Smith theorem, from the values up to {up_to}")
    } else {
        format!("seen up to {up_to}, and not proved")
    };
    format!("period {period}: g(n + {period}) = g(n){rise} from n = {preperiod} on\n{grounds}")
}

fn swept_text(row: &Periodicity) -> String {
    let (at, up_to) = (&row.at, HumanCount(row.up_to as u64));
    let Some((period, preperiod)) = row.period.zip(row.preperiod) else {
        return format!("{at}: no period up to {up_to}");
    };
    let saltus = row.saltus.filter(|&it| it != 0).map(|it| format!(", saltus {it}"));
    let grounds = if row.proved { "proved".into() } else { format!("seen up to {up_to}") };
    format!("{at}: period {period}{}, preperiod {preperiod}, {grounds}", saltus.unwrap_or_default())
}
