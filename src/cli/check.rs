//! `mexer check`.

use clap::Args;
use serde::Serialize;

use super::Verdict;
use super::common::{Common, Loaded};
use super::json::{Json, Named, Params};
use super::output::Output;
use super::words::{self, joined};
use crate::engine::{Referee, RuleReferee};
use crate::game::{self, Claim, Location, Result};
use crate::lang::ir::{ClaimKind, Theory};
use crate::lang::{Given, Program};
use crate::text::counted;
use crate::theory::{Actual, Comparison, Counterexample, check_theory};

/// How much of the engine's line a refutation shows in text.
const MOVES_SHOWN: usize = 8;

#[derive(Args)]
pub(super) struct Arguments {
    /// Check this one-line theory, such as 'win = xor(piles) != 0', on all that is reachable
    #[arg(long, value_name = "CLAIM", conflicts_with = "theory")]
    claim: Option<String>,
    #[command(flatten)]
    common: Common,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict> {
    let Loaded { session, settings, .. } =
        arguments.common.load(arguments.claim.clone(), output)?;
    let (program, budget, options) = (&session.program, &session.budget, &session.options);
    let theories = session.theories_to_test(arguments.claim.is_some())?;
    let mut results = Vec::new();
    for theory in theories {
        let mut rows = |each: &mut dyn FnMut(&Given) -> Result<()>| {
            settings.for_each(program, budget, &mut |row, _| each(row))
        };
        let comparison =
            check_theory(program, theory, &mut rows, &Given::default(), options.play(budget));
        let theory = &program.theories[theory];
        let comparison = comparison
            .map_err(|error| error.note(format!("while checking theory `{}`", theory.name)))?;
        if !output.json {
            output.line(text(program, theory, &comparison))?;
            output.pause()?;
        }
        results.push((theory, comparison));
    }
    if output.json {
        let theories = results
            .iter()
            .map(|(theory, comparison)| object(program, theory, comparison))
            .collect();
        output.object(&Object { theories })?;
    }
    Ok(if results.iter().all(|(_, comparison)| comparison.holds()) {
        Verdict::Answered
    } else {
        Verdict::No
    })
}

#[derive(Serialize)]
struct Object<'a> {
    theories: Vec<TheoryObject<'a>>,
}

#[derive(Serialize)]
struct TheoryObject<'a> {
    name: &'a str,
    description: &'a str,
    holds: bool,
    positions: u64,
    /// The place of each claim that never ran.
    unreached: Vec<String>,
    counterexample: Option<CounterexampleObject<'a>>,
}

#[derive(Serialize)]
pub(super) struct CounterexampleObject<'a> {
    params: Params<'a>,
    position: Named,
    claim: &'static str,
    claimed: Said,
    actual: Said,
    place: String,
    line: Vec<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Said {
    Number(Option<i128>),
    Value(Json<game::Value>),
    Words(String),
}

fn claim_name(kind: ClaimKind, found: &Counterexample<RuleReferee>) -> &'static str {
    if kind == ClaimKind::Win { "win" } else { found.claim.name() }
}

fn claimed(found: &Counterexample<RuleReferee>) -> String {
    match &found.claim {
        Claim::Move(label) => label.to_string(),
        claim => claim.number().unwrap_or_default(),
    }
}

fn unreached<'a>(
    theory: &'a Theory,
    comparison: &'a Comparison<RuleReferee>,
) -> impl Iterator<Item = crate::lang::Span> + 'a {
    theory
        .claims
        .iter()
        .zip(&comparison.compared)
        .filter(|(_, compared)| !**compared)
        .map(|((_, span), _)| *span)
}

impl<'a> CounterexampleObject<'a> {
    pub fn of(program: &Program, theory: &Theory, found: &'a Counterexample<RuleReferee>) -> Self {
        let (kind, span) = theory.claims[found.number];
        Self {
            params: Params(&found.referee.variant.setup),
            position: Named::position(program, &found.position),
            claim: claim_name(kind, found),
            claimed: match (&found.claim, claimed(found)) {
                (Claim::Distance(_), words) => Said::Number(words.parse().ok()),
                (_, words) => words.parse().map_or(Said::Words(words), |n| Said::Number(Some(n))),
            },
            actual: match found.actual {
                Actual::Value(value) => Said::Value(Json(value)),
                Actual::Grundy(grundy) => Said::Number(Some(grundy.into())),
                Actual::Distance(distance) => Said::Number(distance.map(i128::from)),
                ref other => Said::Words(other.to_string()),
            },
            place: program.sources.locate(span).to_string(),
            line: found.line.iter().map(ToString::to_string).collect(),
        }
    }
}

fn object<'a>(
    program: &Program,
    theory: &'a Theory,
    comparison: &'a Comparison<RuleReferee>,
) -> TheoryObject<'a> {
    let counterexample = comparison
        .counterexample
        .as_ref()
        .map(|found| CounterexampleObject::of(program, theory, found));
    let unreached = unreached(theory, comparison)
        .map(|span| program.sources.locate(span).to_string())
        .collect();
    TheoryObject {
        name: &theory.name,
        description: &theory.description,
        holds: comparison.holds(),
        positions: comparison.positions,
        unreached,
        counterexample,
    }
}

/// A place in the rules, with the first line of what is there.
pub(super) fn quoted(place: &Location) -> String {
    format!("{place}: {}", place.file.text[place.bytes.clone()].lines().next().unwrap_or_default())
}

/// The claim that fails, what it says, and under the heading `truth` what is so.
pub(super) fn claim_lines(
    program: &Program,
    theory: &Theory,
    found: &Counterexample<RuleReferee>,
    truth: &str,
) -> String {
    let claim = quoted(&program.sources.locate(theory.claims[found.number].1));
    format!("  {claim}\n  claimed: {}\n  {truth} {}", claimed(found), found.actual)
}

pub(super) fn text(
    program: &Program,
    theory: &Theory,
    comparison: &Comparison<RuleReferee>,
) -> String {
    let quote = |span| quoted(&program.sources.locate(span));
    let name = &theory.name;
    let Some(found) = &comparison.counterexample else {
        if comparison.positions == 0 {
            return format!(
                "{name}: fails, since it claims nothing at any position that its checks reach"
            );
        }
        let mut lines =
            vec![format!("{name}: holds on {}", counted(comparison.positions, "position"))];
        lines.extend(
            unreached(theory, comparison)
                .map(|span| format!("  never reached, so never used: {}", quote(span))),
        );
        if comparison.goes_round {
            lines.push(
                "  its moves keep the value but can go round for ever, so are never used".into(),
            );
        }
        return lines.join("\n");
    };
    let place = words::params(&found.referee.variant.setup)
        .into_iter()
        .chain([found.referee.describe(&found.position)]);
    let mut lines = vec![
        format!("{name}: refuted; the smallest counterexample is {}", joined(place, " ")),
        claim_lines(program, theory, found, "actual: "),
    ];
    lines.push(match &found.line[..] {
        [] => "  the game is over there".into(),
        line if line.len() > MOVES_SHOWN => {
            let (shown, all) =
                (joined(&line[..MOVES_SHOWN], " "), counted(line.len() as u64, "move"));
            format!("  best play: {shown} … ({all}; --json lists them)")
        }
        line => format!("  best play: {}", joined(line, " ")),
    });
    lines.join("\n")
}
