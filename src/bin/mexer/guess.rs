//! `mexer guess`.

use clap::Args;
use mexer::Result;
use mexer::questions::{Guess, Guesses, NearMiss};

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
    /// Guess distances, with the outcomes
    #[arg(long, conflicts_with = "grundy")]
    distance: bool,
    /// Guess canonical forms
    #[arg(long, conflicts_with_all = ["grundy", "distance"])]
    value: bool,
    /// Print the automaton that is found, in the format of the theorem prover Walnut
    #[arg(long)]
    walnut: bool,
    #[command(flatten)]
    common: Common,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict> {
    let mut found = arguments.common.run(output, |session, _| match arguments.distance {
        _ if arguments.value => session.guess_value(),
        true => session.guess_distance(),
        false => session.guess(arguments.grundy),
    })?;
    if !arguments.walnut {
        found.guesses.iter_mut().for_each(|guess| guess.walnut = None);
    }
    match found.guesses.iter().find_map(|guess| guess.walnut.as_ref()) {
        _ if output.json => output.object(&found)?,
        Some(automaton) => output.text(automaton)?,
        None => {
            if arguments.walnut {
                output.remark("warning: no guess is an automaton, so there is none for Walnut");
            }
            write_text(&found, output)?;
        }
    }
    Ok(Verdict::of_check(!found.guesses.is_empty()))
}

fn write_text(found: &Guesses, output: &mut Output) -> Result<()> {
    if found.guesses.is_empty() {
        let starts = counted(found.fitted as u64, "start");
        output.line(format_args!("no closed form was found for these {starts}"))?;
        for NearMiss { summary, fails_at, .. } in &found.near_misses {
            output.line(format_args!("a near miss: {summary}\n  first fails at {fails_at}"))?;
        }
        if let Some(terms) = found.sequence.as_ref().filter(|terms| !terms.is_empty()) {
            let (what, terms) = (found.sequence_of, joined(terms.iter().take(TERMS_SHOWN), ", "));
            output.line(format_args!("the {what}, to look up at https://oeis.org:\n{terms}"))?;
        }
    }
    // As comments and theories, so that all of it can be pasted.
    let pasteable = |Guess { summary, theory, scope, .. }: &Guess| {
        let grounds = match scope {
            Some(scope) => format!("Proved for {scope}"),
            None => format!(
                "Checked on {}, and not proved: it answers only with `assume` before `theory`",
                counted(found.tested as u64, "start")
            ),
        };
        format!("# {summary}\n# {grounds}.\n{theory}")
    };
    output.text(joined(found.guesses.iter().map(pasteable), "\n"))
}
