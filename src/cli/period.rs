//! `mexer period`.

use clap::Args;
use indicatif::HumanCount;
use serde_json::json;

use super::Verdict;
use super::common::{Common, Loaded, parse_count};
use super::output::Output;
use crate::game::{Error, ErrorKind, Result};
use crate::query::PeriodSearch;
use crate::solve::Period;

const LARGEST_LIMIT: u64 = 1 << 31;

#[derive(Args)]
pub(super) struct Arguments {
    /// The largest heap to solve, such as 3e7 [default: 1e6]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    up_to: Option<u64>,
    #[command(flatten)]
    common: Common,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict> {
    if arguments.up_to > Some(LARGEST_LIMIT) {
        return Err(Error::new(ErrorKind::Input, "--up-to can be 2**31 at most"));
    }
    let Loaded { mut session, settings, .. } = arguments.common.load(None, output)?;
    let given = settings.single(&session.program, &session.budget)?;
    let game = session.game(&given)?;
    let PeriodSearch { found, up_to, explanation } =
        session.adviser(game).period(arguments.up_to.map(|limit| limit as usize))?;
    if output.json {
        output.object(&json!({
            "period": found.map(|it| it.period),
            "preperiod": found.map(|it| it.preperiod),
            "saltus": found.map(|it| it.saltus),
            "proved": found.is_some_and(|it| it.proof.is_some()),
            "up_to": up_to,
        }))?;
    } else {
        output.line(text(found, HumanCount(up_to as u64)))?;
    }
    explanation.iter().filter(|_| arguments.common.explain).for_each(|line| output.remark(line));
    Ok(if found.is_some() { Verdict::Answered } else { Verdict::No })
}

fn text(found: Option<Period>, up_to: HumanCount) -> String {
    let Some(Period { period, preperiod, saltus, proof }) = found else {
        return format!("no period shows up to a heap of {up_to}; --up-to looks further");
    };
    let rise = if saltus == 0 { String::new() } else { format!(" + {saltus}") };
    let grounds = match proof {
        Some(_) => format!("proved by the Guy–Smith theorem, from the values up to {up_to}"),
        None => format!("seen up to {up_to}, and not proved"),
    };
    format!("period {period}: g(n + {period}) = g(n){rise} from n = {preperiod} on\n{grounds}")
}
