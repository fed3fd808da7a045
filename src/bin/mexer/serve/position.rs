//! A position and its moves as they look, which takes no solving.

use mexer::questions::{About, State};
use mexer::{Kind, Result, Session};
use serde_json::{Value, json};

use super::explorer::{Asked, problem};
use super::tally::{Tally, side};
use crate::words::joined;

pub(super) const MOST_MOVES: usize = 120;
/// How many values of a field the page offers to map.
const SWEPT: i128 = 40;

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
    let tally = Tally::of(session, asked)?;
    let Tally { about, start, state, played, .. } = &tally;
    let list = session.moves(state, MOST_MOVES)?;
    let mut moves = Vec::new();
    for step in &list.moves {
        moves.push(json!({"text": step.text, "views": views(session, about, &step.state)?}));
    }
    let result = if moves.is_empty() && !list.has_more { session.result(state)? } else { None };
    let mut totals = tally.so_far();
    totals.extend(result.and_then(|result| tally.at_the_end(result)));
    Ok(json!({
        "description": about.description.lines().next().unwrap_or_default(),
        "defaults": format!("{} {}", start.position.params(), start.position).trim_start(),
        "sweep": sweep(start),
        "theories": about.theories.len(),
        "is_puzzle": about.is_puzzle,
        "may_be_partisan": about.kind == Kind::Outcome && !about.is_puzzle && !about.is_graph,
        "played": played.iter().map(|(text, _)| text).collect::<Vec<_>>(),
        "movers": played.iter().map(|&(_, mover)| side(mover)).collect::<Vec<_>>(),
        "refusal": tally.refusal.as_ref().map(problem),
        "to_move": side(state.to_move),
        "is_circling": tally.is_circling,
        "ending": result.map(|result| tally.ending(result)),
        "totals": totals,
        "views": views(session, about, state)?,
        "moves": moves,
        "has_more": list.has_more,
    }))
}
