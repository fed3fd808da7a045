//! A position and its moves, for the page: first as they look, and then what they are worth.

use mexer::questions::{About, Accent, Solve, State, Swatch};
use mexer::{Error, Kind, Player, Result, Session, Source};
use serde::Deserialize;
use serde_json::{Value, json};

use super::explorer::{Asked, problem};
use crate::words::joined;

const MOST_MOVES: usize = 120;
/// How many values of a field the page offers to map.
const SWEPT: i128 = 40;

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

struct Reached {
    start: State,
    state: State,
    played: Vec<String>,
    /// Why the next move asked for was not played.
    refusal: Option<Error>,
}

fn reach(session: &mut Session, asked: &Asked) -> Result<Reached> {
    let start = if asked.reached { session.resume()? } else { session.start()? };
    let mut reached = Reached { state: start.clone(), start, played: Vec::new(), refusal: None };
    for text in &asked.moves {
        match session.step(&reached.state, text) {
            Ok(step) => {
                reached.played.push(step.text);
                reached.state = step.state;
            }
            Err(error) => return Ok(Reached { refusal: Some(error), ..reached }),
        }
    }
    Ok(reached)
}

/// What `show` prints, or else each field.
fn views(session: &mut Session, about: &About, state: &State) -> Result<Vec<Value>> {
    if state.position.is_sum() || about.has_show {
        return Ok(vec![json!({"name": "", "text": session.show(state)?})]);
    }
    let fields = state.position.fields();
    let fields = fields.iter().filter(|(name, _)| name != "player");
    Ok(fields
        .map(|(name, value)| json!({"name": name, "text": format!("{value:.8000}")}))
        .collect())
}

/// Settings that sweep the first two fields that are numbers.
fn sweep(State { position, .. }: &State) -> String {
    let fields = position.fields();
    let numbers = fields.iter().filter(|(name, it)| name != "player" && it.as_integer().is_some());
    let sweeps = numbers.take(2).map(|(name, _)| {
        let (low, high) = position.bounds(name).unwrap_or((0, SWEPT));
        format!("{name}={low}..{}", high.min(low + SWEPT - 1))
    });
    joined(sweeps, " ")
}

pub(super) fn look(session: &mut Session, asked: &Asked) -> Result<Value> {
    let Reached { start, state, played, refusal } = reach(session, asked)?;
    let (about, list) = (session.about(), session.moves(&state, MOST_MOVES)?);
    let who = if state.to_move == Player::First { "first" } else { "second" };
    let mut turn = match (list.moves.is_empty() && !list.has_more, about.is_puzzle) {
        (true, true) => "The game is over.".into(),
        (true, false) => format!("for the {who} player. The game is over."),
        (false, true) => "from here.".into(),
        (false, false) => format!("for the {who} player, who is to move."),
    };
    if state.banked != 0 {
        turn += &format!(" So far: {}.", state.banked);
    }
    let mut moves = Vec::new();
    for step in &list.moves {
        moves.push(json!({"text": step.text, "views": views(session, &about, &step.state)?}));
    }
    Ok(json!({
        "description": about.description.lines().next().unwrap_or_default(),
        "defaults": format!("{} {}", start.position.params(), start.position).trim_start(),
        "sweep": sweep(&start),
        "theories": about.theories.len(),
        "played": played,
        "refusal": refusal.as_ref().map(problem),
        "turn": turn,
        "views": views(session, &about, &state)?,
        "moves": moves,
        "has_more": list.has_more,
    }))
}

pub(super) fn values(session: &mut Session, asked: &Asked, depth: Depth) -> Result<Value> {
    let state = reach(session, asked)?.state;
    let has_distances = session.about().kind == Kind::Outcome;
    let mut solve = Solve::default();
    (solve.moves, solve.most_moves) = (depth != Depth::Value, Some(MOST_MOVES));
    solve.distance = has_distances && depth == Depth::Distances;
    let solution = session.solve(&state, &solve)?;

    let moves = solution.moves.unwrap_or_default();
    let mut valuations: Vec<_> = moves.iter().map(|it| it.valuation).collect();
    // A move is shown by its own value, and not by the Grundy value of what it leaves.
    valuations.iter_mut().for_each(|valuation| valuation.grundy = None);
    valuations.push(solution.valuation);
    let swatches = Swatch::of(&valuations, Accent::Wins);
    let moves = moves.iter().zip(&swatches).map(|(valued, swatch)| {
        let mut swatch = json!(swatch);
        swatch["is_best"] = valued.is_best.into();
        swatch
    });
    let note = (solution.source != Source::Engine).then(|| format!("From {}.", solution.source));
    Ok(json!({
        "value": swatches.last(),
        "best": solution.best_move,
        "notes": note.as_slice(),
        "moves": moves.collect::<Vec<_>>(),
        "lacks_distances": has_distances && !solve.distance,
    }))
}
