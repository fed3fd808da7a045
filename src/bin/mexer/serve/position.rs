//! A position and its moves as they look, which takes no solving.

use mexer::questions::{About, Scene, State, Step};
use mexer::{Result, Session};
use serde_json::{Value, json};

use super::explorer::Asked;
use super::tally::{Tally, side};
use super::wording::problem;
use crate::words::joined;

/// So many moves are listed, and so many can be clicked.
pub(super) const MOST_MOVES: usize = 120;
const MOST_CLICKED: usize = 4000;
/// How many of the ways that a move can fall are told.
const MOST_FALLS: usize = 12;
/// How many values of a field the page offers to map.
const SWEPT: i128 = 40;

/// What `show` prints, or else each field.
fn texts(session: &mut Session, about: &About, state: &State) -> Result<Vec<Value>> {
    if state.position.is_sum() || about.has_show {
        return Ok(vec![json!({"name": "", "text": session.show(state)?})]);
    }
    let fields = state.position.fields();
    let fields = fields.iter().filter(|(name, _)| name != "player");
    Ok(fields
        .map(|(name, value)| json!({"name": name, "text": format!("{value:.8000}")}))
        .collect())
}

fn drawn(session: &mut Session, tally: &Tally, scene: Scene) -> Result<Value> {
    let prefix = scene.component.map(|index| format!("{index}:")).unwrap_or_default();
    let Some(mut shapes) = scene.shapes else {
        return Ok(json!({"prefix": prefix, "texts": texts(session, &tally.about, &scene.state)?}));
    };
    for shape in &mut shapes {
        let clicker = tally.clickers.get(&format!("{prefix}{}", shape.name));
        for colour in
            [&mut shape.colour, &mut shape.piece].into_iter().filter(|it| *it == "clicker")
        {
            *colour = clicker.map_or("grey", |&it| side(it)).into();
        }
    }
    Ok(json!({"prefix": prefix, "shapes": shapes}))
}

/// Each thing that a move can draw, with its chance.
fn odds(step: &Step) -> String {
    let each = step.falls.iter().take(MOST_FALLS).map(|fall| {
        let ([weight, total], drawn) =
            (fall.chance, fall.step.text.rsplit('=').next().unwrap_or_default());
        let common = num_integer::gcd(weight, total);
        format!("{}: {}/{}", drawn.replace('/', " then "), weight / common, total / common)
    });
    joined(each.chain((step.falls.len() > MOST_FALLS).then(|| "…".into())), "; ")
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
    let (scenes, mut flaw) = match session.scenes(state, tally.totals) {
        Err(error) if !error.kind().is_cap() => (Vec::new(), Some(error)),
        scenes => (scenes?, None),
    };
    let has_view = scenes.iter().any(|scene| scene.shapes.is_some());
    let scenes = scenes.into_iter().map(|scene| drawn(session, &tally, scene));
    let scenes = scenes.collect::<Result<Vec<_>>>()?;
    let list = session.moves(state, if has_view { MOST_CLICKED } else { MOST_MOVES })?;
    let mut moves = Vec::new();
    for step in &list.moves {
        let mut entry = json!({"text": step.text, "odds": odds(step)});
        match has_view.then(|| session.clicks(state, step)) {
            Some(Ok(clicks)) => entry["clicks"] = json!(clicks),
            Some(Err(error)) => flaw = Some(error),
            None if state.position.is_sum() || step.state.position.is_sum() || about.has_chance => {
            }
            None => entry["texts"] = texts(session, about, &step.state)?.into(),
        }
        moves.push(entry);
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
        "may_be_partisan": about.has_forms,
        "played": played.iter().map(|(text, _)| text).collect::<Vec<_>>(),
        "movers": played.iter().map(|&(_, mover)| side(mover)).collect::<Vec<_>>(),
        "refusal": tally.refusal.as_ref().map(problem),
        "flaw": flaw.as_ref().map(problem),
        "to_move": side(state.to_move),
        "is_circling": tally.is_circling,
        "ending": result.map(|result| tally.ending(result, &asked.side)),
        "totals": totals,
        "scenes": scenes,
        "moves": moves,
        "listed": MOST_MOVES,
        "has_more": list.has_more || list.moves.len() > MOST_MOVES,
    }))
}
