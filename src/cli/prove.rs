//! `mexer prove`.

use clap::Args;
use serde::Serialize;

use super::Verdict;
use super::check::{CounterexampleObject, claim_lines, quoted};
use super::common::{Common, Loaded};
use super::json::Named;
use super::output::Output;
use super::words::joined;
use crate::engine::Referee;
use crate::game::Result;
use crate::lang::Program;
use crate::lang::ir::Theory;
use crate::theory::{Doubt, MOST_NODES, Proof, Refutation, Status, prove};

#[derive(Args)]
pub(super) struct Arguments {
    /// Prove this one-line theory, such as 'win = pile % 4 != 0'
    #[arg(long, value_name = "CLAIM", conflicts_with = "theory")]
    claim: Option<String>,
    #[command(flatten)]
    common: Common,
}

#[derive(Serialize)]
struct Object<'a> {
    theories: Vec<TheoryObject<'a>>,
}

#[derive(Serialize)]
struct TheoryObject<'a> {
    name: &'a str,
    status: &'static str,
    scope: &'a str,
    counterexample: Option<RefutationObject<'a>>,
    #[serde(flatten)]
    doubt: Option<DoubtKeys<'a>>,
}

#[derive(Serialize)]
struct RefutationObject<'a> {
    #[serde(flatten)]
    found: CounterexampleObject<'a>,
    pinned: bool,
}

#[derive(Serialize)]
struct DoubtKeys<'a> {
    reason: &'a str,
    place: Option<String>,
    position: Option<Named>,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict> {
    let Loaded { mut session, settings, .. } =
        arguments.common.load(arguments.claim.clone(), output)?;
    let theories = session.theories_to_test(arguments.claim.is_some())?.to_vec();
    let given = settings.single(&session.program, &session.budget)?;
    let (game, start) = session.start(&given)?;
    let (program, budget) = (session.program.clone(), session.budget.clone());
    let variant = &session.adviser(game).referee.variant;
    let mut proofs = Vec::new();
    for theory in theories {
        let proof = prove(variant, theory, &start, MOST_NODES, &budget)?;
        if !output.json {
            output.line(text(&program, &program.theories[theory], &proof))?;
            output.pause()?;
        }
        proofs.push((&program.theories[theory], proof));
    }
    if output.json {
        let theories = proofs.iter().map(|(theory, proof)| object(&program, theory, proof));
        output.object(&Object { theories: theories.collect() })?;
    }
    let is_proved = proofs.iter().all(|(_, proof)| matches!(proof.status, Status::Proved));
    Ok(if is_proved { Verdict::Answered } else { Verdict::No })
}

fn object<'a>(program: &Program, theory: &'a Theory, proof: &'a Proof) -> TheoryObject<'a> {
    let (status, counterexample, doubt) = match &proof.status {
        Status::Proved => ("proved", None, None),
        Status::Refuted(refutation) => {
            let found = CounterexampleObject::of(program, theory, &refutation.found);
            ("refuted", Some(RefutationObject { found, pinned: refutation.is_pinned }), None)
        }
        Status::Unknown(Doubt { reason, place, position }) => {
            let position = position.as_ref().map(|position| Named::position(program, position));
            let place = place.as_ref().map(ToString::to_string);
            ("unknown", None, Some(DoubtKeys { reason, place, position }))
        }
    };
    TheoryObject { name: &theory.name, status, scope: &proof.scope, counterexample, doubt }
}

fn text(program: &Program, theory: &Theory, Proof { scope, status }: &Proof) -> String {
    let name = &theory.name;
    match status {
        Status::Proved => format!("{name}: proved for {scope}"),
        Status::Refuted(refutation) => {
            let Refutation { found, is_pinned } = &**refutation;
            let at = found.referee.describe(&found.position);
            let heading = match is_pinned {
                true => format!(
                    "{name}: refuted; it is wrong at {at}, and right at all that can follow"
                ),
                false => format!(
                    "{name}: refuted; the argument breaks at {at}, so it is wrong there or one move on"
                ),
            };
            let truth = if *is_pinned { "actual: " } else { "implied:" };
            format!("{heading}\n{}", claim_lines(program, theory, found, truth))
        }
        Status::Unknown(Doubt { reason, place, position }) => {
            let position = position.iter().map(|at| format!("\n  at {}", program.describe(at)));
            let place = place.iter().map(|place| format!("\n  {}", quoted(place)));
            format!("{name}: unknown: {reason}{}", joined(place.chain(position), ""))
        }
    }
}
