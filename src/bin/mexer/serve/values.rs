//! What a position and its moves are worth, and where that came from.

use mexer::questions::{About, Accent, Advice, Solve, Swatch};
use mexer::{Kind, Result, Session, Source};
use serde::Deserialize;
use serde_json::{Value, json};

use super::explorer::Asked;
use super::position::MOST_MOVES;
use super::tally::Tally;
use crate::words::grounds;

/// How much the page wants to know of a position.
#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Depth {
    #[default]
    Value,
    Moves,
    QuickDistances,
    Distances,
}

pub(super) fn has_distances(about: &About) -> bool {
    about.kind == Kind::Outcome && !about.has_chance
}

pub(super) fn values(session: &mut Session, asked: &Asked, depth: Depth) -> Result<Value> {
    let tally = Tally::of(session, asked)?;
    let has_distances = has_distances(&tally.about);
    let mut solve = Solve::default();
    (solve.moves, solve.most_moves) = (depth != Depth::Value, Some(MOST_MOVES));
    solve.distance = has_distances && depth == Depth::Distances;
    let solution = session.solve(&tally.state, &solve)?;

    let moves = solution.moves.unwrap_or_default();
    let mut valuations: Vec<_> = moves.iter().map(|it| it.valuation).collect();
    // A move is shown by its own value, and not by the Grundy value of what it leaves.
    valuations.iter_mut().for_each(|valuation| valuation.grundy = None);
    valuations.push(solution.valuation);
    let swatches = Swatch::of(&valuations, Accent::Wins);
    let moves = moves.iter().zip(&swatches).map(|(valued, swatch)| {
        let mut swatch = json!(swatch);
        swatch["is_best"] = valued.is_best.into();
        swatch["move"] = valued.text.clone().into();
        swatch
    });
    Ok(json!({
        "value": swatches.last(),
        "grundy": solution.valuation.grundy.map(|it| it.to_string()),
        "best": solution.best_move,
        "source": grounds(&solution.source, &solution.assumed),
        "theorem": if let Source::Theory { theorem, .. } = &solution.source { theorem.as_deref() } else { None },
        "outlook": tally.outlook(solution.valuation.value),
        "moves": moves.collect::<Vec<_>>(),
        "lacks_distances": has_distances && !solve.distance,
    }))
}

pub(super) fn advice(session: &mut Session, asked: &Asked) -> Result<Value> {
    let state = Tally::of(session, asked)?.state;
    let Advice { step, valuation, source, assumed, .. } = session.advise(&state)?;
    let value = Swatch::of(&[valuation], Accent::Wins).pop();
    Ok(json!({"move": step.text, "value": value, "source": grounds(&source, &assumed)}))
}

pub(super) fn canonical(session: &mut Session, asked: &Asked) -> Result<Value> {
    let (state, mut solve) = (Tally::of(session, asked)?.state, Solve::default());
    solve.value = true;
    let solution = session.solve(&state, &solve)?;
    let walls = solution.canonical.as_ref().map(|it| &it.thermograph);
    Ok(
        json!({"form": solution.canonical, "walls": walls, "source": grounds(&solution.source, &solution.assumed)}),
    )
}
