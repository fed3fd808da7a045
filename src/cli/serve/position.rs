//! A position and its moves, for the page: first as they look, and then what they are worth.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::explorer::{Asked, problem};
use super::map::swatch;
use crate::cli::json::Named;
use crate::cli::words::{self, joined};
use crate::engine::{Referee, RuleReferee, StepOf};
use crate::game::{self, Error, Goal, Kind, Player, Result, Signal, Worth};
use crate::lang::Position;
use crate::picture::{Accent, Palette, Reading};
use crate::query::{Adviser, Best, Listing, Progress, Question, Session, Settings, Source};

const MOST_MOVES: usize = 120;
/// Distances that take longer are found only when the user asks.
const QUICK: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Default, Deserialize, PartialEq, PartialOrd)]
#[serde(rename_all = "snake_case")]
pub(super) enum Detail {
    #[default]
    Value,
    Moves,
    QuickDistances,
    Distances,
}

struct Reached {
    game: usize,
    start: Position,
    progress: Progress,
    played: Vec<String>,
    /// Why the next move asked for was not played.
    refusal: Option<Error>,
}

fn reach(session: &mut Session, settings: &Settings, asked: &Asked) -> Result<Reached> {
    let given = settings.single(&session.program, &session.budget)?;
    let is_whole = given.fields.len() == session.program.fields.len();
    let (game, start) = match session.start(&given) {
        Err(error) if asked.reached && is_whole && error.is(Signal::Refused) => {
            (session.game(&given)?, given.partial_position(&session.program))
        }
        started => started?,
    };
    let progress = Progress { position: start.clone(), to_move: given.to_move(&start), banked: 0 };
    let mut reached = Reached { game, start, progress, played: Vec::new(), refusal: None };
    let referee = &mut session.adviser(game).referee;
    for text in &asked.moves {
        match reached.progress.find(referee, text) {
            Ok(step) => {
                reached.played.push(step.label.to_string());
                reached.progress.advance(referee.traits().kind, step);
            }
            Err(error) => return Ok(Reached { refusal: Some(error), ..reached }),
        }
    }
    Ok(reached)
}

/// What `show` prints, or else each field.
fn views(referee: &mut RuleReferee, position: &Position, to_move: Player) -> Result<Vec<Value>> {
    if position.parts.is_some() || referee.variant.program().show.is_some() {
        return Ok(vec![json!({"name": "", "text": words::shown(referee, position, to_move)?})]);
    }
    let fields = Named::position(referee.variant.program(), position).0.into_iter();
    let view = |(name, value): (String, crate::lang::Value)| json!({"name": name, "text": value.cut(8000)});
    Ok(fields.filter(|(name, _)| name != "player").map(view).collect())
}

pub(super) fn look(session: &mut Session, settings: &Settings, asked: &Asked) -> Result<Value> {
    let Reached { game, start, progress, played, refusal } = reach(session, settings, asked)?;
    let (program, referee) = (session.program.clone(), &mut session.adviser(game).referee);
    let Progress { position, to_move, banked } = progress;
    let Listing { steps, has_more } = Listing::of(referee, &position, MOST_MOVES)?;
    let who = if to_move == Player::First { "first" } else { "second" };
    let turn = match (steps.is_empty() && !has_more, program.puzzle) {
        (true, true) => "The game is over.".into(),
        (true, false) => format!("for the {who} player. The game is over."),
        (false, true) => "from here.".into(),
        (false, false) => format!("for the {who} player, who is to move."),
    };
    let banked = if banked == 0 { String::new() } else { format!(" So far: {banked}.") };
    let each = steps.iter().map(|step| {
        let next = if step.edge.again { to_move } else { to_move.other() };
        Ok(json!({"text": step.label.to_string(), "views": views(referee, &step.child, next)?}))
    });
    let moves = each.collect::<Result<Vec<_>>>()?;
    let numbers = program.fields.iter().zip(&start.fields).enumerate().filter_map(
        |(index, (field, value))| {
            let (low, high) = referee.variant.setup.bounds(index).unwrap_or((0, 39));
            value
                .as_i64()
                .map(|_| format!("{}={low}..{}", field.name, high.min(low.saturating_add(39))))
        },
    );
    let sweep = joined(numbers.take(2), " ");
    let defaults =
        words::params(&referee.variant.setup).into_iter().chain([program.describe(&start)]);
    Ok(json!({
        "description": program.description.lines().next().unwrap_or_default(),
        "defaults": joined(defaults, " "),
        "sweep": sweep,
        "theories": program.theories.len(),
        "played": played,
        "refusal": refusal.as_ref().map(problem),
        "turn": turn + &banked,
        "views": views(referee, &position, to_move)?,
        "moves": moves,
        "has_more": has_more,
    }))
}

pub(super) fn values(session: &mut Session, settings: &Settings, asked: &Asked) -> Result<Value> {
    let Reached { game, progress, .. } = reach(session, settings, asked)?;
    let (budget, adviser) = (session.budget.clone(), session.adviser(game));
    let has_distances = adviser.referee.traits().kind == Kind::Outcome;
    let with_moves = asked.detail >= Detail::Moves;
    let is_saved = adviser.table.as_ref().is_some_and(|table| table.answers(&[Goal::Distance]));
    let detail = if is_saved && with_moves { Detail::Distances } else { asked.detail };
    if has_distances && detail == Detail::QuickDistances {
        let mut hurried = adviser.hurried(budget.with_patience(QUICK));
        if let Ok(found) = valued(&mut hurried, &progress.position, true, true) {
            return Ok(found);
        }
    }
    valued(adviser, &progress.position, with_moves, has_distances && detail == Detail::Distances)
}

fn valued(
    adviser: &mut Adviser<RuleReferee>,
    position: &Position,
    with_moves: bool,
    distance: bool,
) -> Result<Value> {
    let (kind, question) =
        (adviser.referee.traits().kind, Question { distance, ..Question::default() });
    let Listing { steps, has_more } =
        Listing::of(&adviser.referee, position, if with_moves { MOST_MOVES } else { 0 })?;
    let moves = with_moves && !has_more;
    let reply = adviser.answer(position, Question { best: Best::IfKnown, moves, ..question })?;
    let (goal, mut sources) =
        (if distance { Goal::Distance } else { Goal::of(kind) }, vec![reply.source.clone()]);
    let rated: Vec<_> = match &reply.moves {
        Some(moves) => moves.iter().map(|valued| (valued.worth, valued.is_best)).collect(),
        // Of too many moves to rate, only the one best move is marked.
        None => {
            let rate = |step: &StepOf<RuleReferee>| {
                let child = adviser.answer(&step.child, question)?;
                child.source.add_to(&mut sources);
                let is_best = reply.best_move.as_ref() == Some(&step.label);
                Ok((goal.through(step.edge, child.worth)?, is_best))
            };
            steps.iter().map(rate).collect::<Result<_>>()?
        }
    };
    let reading = |worth: Worth, grundy| {
        let distance = worth.finite_distance().filter(|_| distance).map(u64::from);
        Reading::new(game::Value::new(kind, worth.value), distance, grundy)
    };
    let own = reading(reply.worth, reply.grundy);
    let readings = rated.iter().map(|&(worth, _)| reading(worth, None));
    let palette = Palette::new(readings.chain([own]), Accent::Wins);
    let moves = rated.iter().map(|&(worth, is_best)| {
        let mut swatch = swatch(&palette, reading(worth, None));
        swatch["is_best"] = is_best.into();
        swatch
    });
    let notes = sources.iter().filter(|source| **source != Source::Engine);
    Ok(json!({
        "value": swatch(&palette, own),
        "best": reply.best_move.as_ref().map(ToString::to_string),
        "notes": notes.map(|source| format!("From {}.", words::source(source))).collect::<Vec<_>>(),
        "moves": moves.collect::<Vec<_>>(),
        "lacks_distances": kind == Kind::Outcome && !distance,
    }))
}
