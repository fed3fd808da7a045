//! `mexer guess`.

use clap::Args;
use serde_json::json;

use super::Verdict;
use super::common::{Common, Loaded};
use super::output::Output;
use super::words::joined;
use crate::game::Result;
use crate::query::{Guess, Guessed};
use crate::text::counted;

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
    let Loaded { mut session, settings, .. } = arguments.common.load(None, output)?;
    session.options.engine_only = true;
    let Guessed { guesses, fitted, tested, sequence } =
        session.guess(&settings, arguments.grundy)?;
    if output.json {
        let object = |Guess { kind, summary, theory, scope }: &Guess| json!({"kind": kind, "summary": summary, "theory": theory, "proved": scope.is_some(), "scope": scope});
        let (guesses, sequence) =
            (Vec::from_iter(guesses.iter().map(object)), sequence.map(|it| it.1));
        output.object(
            &json!({"guesses": guesses, "fitted": fitted, "tested": tested, "sequence": sequence}),
        )?;
    } else if guesses.is_empty() {
        output.line(format_args!(
            "no closed form was found for these {}",
            counted(fitted as u64, "start")
        ))?;
        if let Some((what, terms)) = sequence.filter(|(_, terms)| !terms.is_empty()) {
            let terms = joined(terms.iter().take(TERMS_SHOWN), ", ");
            output.line(format_args!("the {what}, to look up at https://oeis.org:\n{terms}"))?;
        }
    }
    // As comments and theories, so that all of it can be pasted.
    for (index, Guess { summary, theory, scope, .. }) in guesses.iter().enumerate() {
        let grounds = match scope {
            Some(scope) => format!("Proved for {scope}"),
            None => format!("Checked on {}, and not proved", counted(tested as u64, "start")),
        };
        if !output.json {
            output.text(format_args!(
                "{}# {summary}\n# {grounds}.\n{theory}",
                if index > 0 { "\n" } else { "" }
            ))?;
        }
    }
    Ok(if guesses.is_empty() { Verdict::No } else { Verdict::Answered })
}
