//! Checks, guesses and proofs, as findings for the page to list.

use mexer::questions::{Check, Guess, NearMiss, Proof, Refutation};
use mexer::{Result, Session};
use serde_json::{Value, json};

use super::wording::reworded;
use crate::words::{counted, joined};

pub(super) fn check(session: &mut Session, settings: &[String], is_claim: bool) -> Result<Value> {
    let finding = |check: &Check| {
        let with = if settings.is_empty() { "" } else { "\nwith " };
        json!({
            "status": if check.holds { "holds" } else { "refuted" },
            "text": reworded(&format!("{check}{with}{}", joined(settings, " "))),
            "to_assume": (check.holds && !check.is_assumed && !is_claim).then_some(&check.name),
            "start": check.counterexample.as_ref().map(start),
        })
    };
    let checks = session.check(|_| Ok(()))?.theories;
    Ok(json!({ "findings": checks.iter().map(finding).collect::<Vec<_>>() }))
}

pub(super) fn prove(session: &mut Session) -> Result<Value> {
    let finding = |proof: &Proof| {
        let start = proof.counterexample.as_ref().map(start);
        json!({"status": proof.status, "text": reworded(&proof.to_string()), "start": start})
    };
    let proofs = session.prove(|_| Ok(()))?.theories;
    Ok(json!({ "findings": proofs.iter().map(finding).collect::<Vec<_>>() }))
}

pub(super) fn guess(session: &mut Session, measure: &str) -> Result<Value> {
    let found = match measure {
        "distance" => session.guess_distance()?,
        _ => session.guess(measure == "grundy")?,
    };
    let guessed = |Guess { summary, theory, scope, .. }: &Guess| {
        // The summary leaves out the theory's guard, and is false without it.
        let guard =
            theory.lines().rev().find_map(|it| it.strip_prefix("    if ")?.strip_suffix(':'));
        let starts = counted(found.tested as u64, "start");
        let grounds =
            scope.as_ref().map_or("It is not proved".into(), |it| format!("It is proved for {it}"));
        let text = format!(
            "{summary}\nIt fits {starts}, and claims only where {}.\n{grounds}.",
            guard.unwrap_or("True")
        );
        json!({"status": if scope.is_some() { "proved" } else { "holds" }, "text": text, "theory": theory})
    };
    let missed = |NearMiss { summary, fails_at, .. }: &NearMiss| {
        let text = format!("A near miss: {summary}\nIt first fails at {fails_at}.");
        json!({"status": "refuted", "text": text, "start": fails_at})
    };
    let mut findings: Vec<_> = found.guesses.iter().map(guessed).collect();
    if findings.is_empty() {
        let starts = counted(found.fitted as u64, "start");
        let text = format!("No closed form was found for these {starts}.");
        findings.push(json!({"status": "unknown", "text": text}));
        findings.extend(found.near_misses.iter().map(missed));
    }
    Ok(json!({ "findings": findings }))
}

/// The settings that open a counterexample.
fn start(found: &Refutation) -> String {
    // Functions are as the page has them already.
    let params = found.params.iter().filter(|(name, _)| !name.contains('('));
    let fields = found.position.fields();
    joined(params.chain(fields.iter()).map(|(name, value)| format!("{name}={value:#}")), " ")
}
