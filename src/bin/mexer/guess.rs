//! `mexer guess`.

use clap::Args;
use mexer::Result;
use mexer::questions::{Guess, Guesses};

use crate::Verdict;
use crate::common::Common;
use crate::output::Output;
use crate::words::{counted, joined};

/// The OEIS searches well with this many terms.
const TERMS_SHOWN: usize = 60;

#[derive(Args)]
pub(super) struct Arguments {
    /// Guess Grundy values, and not just outcomes
    #[arg(long)]
    grundy: bool,
    #[command(flatten)]
    common: Common,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict> {
    let found = arguments.common.run(output, |session, _| session.guess(arguments.grundy))?;
    if output.json {
        output.object(&found)?
    } else {
        write_text(&found, output)?
    }
    Ok(Verdict::of_check(!found.guesses.is_empty()))
}

fn write_text(found: &Guesses, output: &mut Output) -> Result<()> {
    if found.guesses.is_empty() {
        let starts = counted(found.fitted as u64, "start");
        output.line(format_args!("no closed form was found for these {starts}"))?;
        if let Some(terms) = found.sequence.as_ref().filter(|terms| !terms.is_empty()) {
            let (what, terms) = (found.sequence_of, joined(terms.iter().take(TERMS_SHOWN), ", "));
            output.line(format_args!("the {what}, to look up at https://oeis.org:\n{terms}"))?;
        }
    }
    // As comments and theories, so that all of it can be pasted.
    let pasteable = |Guess { summary, theory, scope, .. }: &Guess| {
        let grounds = match scope {
            Some(scope) => format!("Proved for {scope}"),
            None => format!("Checked on {}, and not proved", counted(found.tested as u64, "start")),
        };
        format!("# {summary}\n# {grounds}.\n{theory}")
    };
    output.text(joined(found.guesses.iter().map(pasteable), "\n"))
}
