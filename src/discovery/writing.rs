//! A fit as a theory that can be pasted into the rules.

use super::region::Region;
use super::{Guess, Target};
use crate::discovery::forms::Fit;
use crate::game::GrundyFormula;
use crate::lang::Program;

/// A distance comes with its `outcome`. `suffix` goes on each name that it declares.
pub(super) fn guess(
    program: &Program,
    fit: &Fit,
    region: &Region,
    target: Target,
    outcome: Option<&Fit>,
    suffix: &str,
) -> Guess {
    let claim = match target {
        Target::Win => "win",
        Target::Outcome => "outcome",
        Target::Grundy => "grundy",
        Target::Score => "score",
        Target::Cost => "cost",
        Target::Distance => "distance",
        Target::Value => "value",
    };
    let rules = program.flattened();
    let declared: String = [fit].into_iter().chain(outcome).map(|it| it.helpers.as_str()).collect();
    let with_names = |text: &str, rules: &str| {
        let is_declared = |name: &&str| {
            ["const", "def"].iter().any(|it| declared.contains(&format!("{it} ¤{name}¤")))
        };
        let names = declared.split('¤').filter(is_declared);
        let text = names.fold(text.into(), |text: String, it| {
            text.replace(&format!("¤{it}¤"), &format!("¤{it}{suffix}¤"))
        });
        with_names(&text, rules)
    };
    let claim = with_names(&format!("{claim} = {}", fit.expression), &rules);
    let name = unused(&(fit.kind.replace(' ', "_") + suffix), &|name| {
        program.theories.iter().any(|it| it.name == name)
    });
    let helpers = [fit].into_iter().chain(outcome).filter(|it| !it.helpers.is_empty());
    let helpers: String = helpers.map(|it| with_names(&it.helpers, &rules) + "\n").collect();
    let body = match outcome {
        Some(Fit { expression: wins, .. }) => with_names(
            &format!(
                "¤moves¤ = {}\n        claim win = {wins}\n        claim distance = ¤moves¤",
                fit.expression
            ),
            &rules,
        ),
        None => format!("claim {claim}"),
    };
    let (check, guard) = (region.check_line(), region.guard());
    let theory =
        format!("{helpers}theory {name}:\n    check {check}\n    if {guard}:\n        {body}\n");
    // No guard can compare functions.
    let functions = program.function_settings.iter().map(|it| format!(", with {it}"));
    let summary = fit.summary.clone().unwrap_or(claim)
        + &functions.collect::<String>().replace(['\r', '\n'], " ");
    let walnut = fit.walnut.clone();
    Guess { kind: fit.kind, summary, theory, proved: false, scope: None, unbounded: false, walnut }
}

pub(super) fn formula(program: &Program, fit: &Fit, region: &Region) -> GrundyFormula {
    let rules = program.flattened();
    let [helpers, expression] = [&fit.helpers, &fit.expression].map(|it| with_names(it, &rules));
    GrundyFormula { helpers, guard: region.guard(), expression }
}

/// Replaces each `¤name¤` by a name that the rules do not declare.
fn with_names(text: &str, rules: &str) -> String {
    let words: Vec<_> = rules
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|it| !it.is_empty())
        .collect();
    let is_declared = |name: &str| {
        let declares = |word| matches!(word, "param" | "const" | "state" | "def");
        words.windows(2).any(|pair| declares(pair[0]) && pair[1] == name)
    };
    let piece = |(index, piece): (usize, &str)| {
        if index % 2 == 1 { unused(piece, &is_declared) } else { piece.into() }
    };
    text.split('¤').enumerate().map(piece).collect()
}

fn unused(name: &str, is_taken: &dyn Fn(&str) -> bool) -> String {
    let mut name = name.to_owned();
    while is_taken(&name) {
        name.push('_');
    }
    name
}
