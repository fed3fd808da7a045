//! `mexer check` and `mexer prove`.

use std::fmt::Display;

use clap::Args;
use mexer::questions::ProofStatus;
use mexer::{Options, Result};

use crate::Verdict;
use crate::common::Common;
use crate::output::Output;
use crate::words::borrowed;

#[derive(Args)]
pub(super) struct CheckArguments {
    /// Check this one-line theory, such as 'win = xor(piles) != 0', on all that is reachable
    #[arg(long, value_name = "CLAIM", conflicts_with = "theory")]
    claim: Option<String>,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
pub(super) struct ProveArguments {
    /// Prove this one-line theory, such as 'win = pile % 4 != 0'
    #[arg(long, value_name = "CLAIM", conflicts_with = "theory")]
    claim: Option<String>,
    /// Prove it for every natural number that `require` allows these params to be
    #[arg(long, value_name = "PARAMS", value_delimiter = ',')]
    for_all: Vec<String>,
    #[command(flatten)]
    common: Common,
}

pub(super) fn check(
    CheckArguments { claim, common }: &CheckArguments,
    output: &mut Output,
) -> Result<Verdict> {
    common.run_with(&options(common, claim, output)?, output, |session, output| {
        let findings = session.check(|check| report(check, output))?;
        if output.json {
            output.object(&findings)?;
        }
        Ok(Verdict::of_check(findings.theories.iter().all(|check| check.holds)))
    })
}

pub(super) fn prove(
    ProveArguments { claim, for_all, common }: &ProveArguments,
    output: &mut Output,
) -> Result<Verdict> {
    common.run_with(&options(common, claim, output)?, output, |session, output| {
        let findings = session.prove_for_all(&borrowed(for_all), |proof| report(proof, output))?;
        if output.json {
            output.object(&findings)?;
        }
        Ok(Verdict::of_check(findings.theories.iter().all(|it| it.status == ProofStatus::Proved)))
    })
}

fn options(common: &Common, claim: &Option<String>, output: &Output) -> Result<Options> {
    common.refuse_site(output)?;
    let mut options = common.options(output);
    options.claim.clone_from(claim);
    Ok(options)
}

fn report(finding: &impl Display, output: &mut Output) -> Result<()> {
    if output.json { Ok(()) } else { output.line(finding).and_then(|()| output.pause()) }
}
