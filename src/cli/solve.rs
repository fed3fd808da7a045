//! `mexer solve`.

use std::path::PathBuf;

use clap::Args;
use indicatif::HumanCount;
use serde::Serialize;

use super::common::{Common, Loaded};
use super::json::{Json, Named, Params, PositionKey, ValueKeys};
use super::output::Output;
use super::start::Start;
use super::words::{self, joined};
use crate::engine::{Referee, RuleReferee};
use crate::game::{Kind, Outcome, Player, Result, Value};
use crate::lang::Move;
use crate::query::{Best, Census, Progress, Question, Reply, Source};
use crate::solve::Scratch;
use crate::table::Destination;
use crate::text::counted;

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    start: Start,
    /// Also give the number of moves to the end
    #[arg(long)]
    distance: bool,
    /// Also give the Grundy value
    #[arg(long)]
    grundy: bool,
    /// Also give every legal move, with its value
    #[arg(long)]
    moves: bool,
    /// Also give a line of best play
    #[arg(long)]
    line: bool,
    /// Solve every reachable position, and count them
    #[arg(long)]
    all: bool,
    /// Solve every reachable position, and write them as a table
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

/// Everything that there is to say.
struct Report<'a> {
    name: &'a str,
    referee: &'a mut RuleReferee,
    progress: Progress,
    /// Moves were played first.
    is_under_way: bool,
    question: Question,
    reply: Reply<Move>,
    wins_at_once: Option<Move>,
    census: Option<Census>,
    /// With a scratch folder, whether it had stages from an earlier run.
    resumed: Option<bool>,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<()> {
    let &Arguments { distance, grundy, moves, line, all, .. } = arguments;
    let question = Question { distance, grundy, best: Best::IfKnown, moves, line };
    let (is_lead, all) =
        (arguments.common.site.rank <= Some(0), all || arguments.common.site.hosts.is_some());
    let destination =
        arguments.save.as_deref().filter(|_| is_lead).map(Destination::new).transpose()?;
    let Loaded { name, mut session, settings } = arguments.common.load_anywhere(None, output)?;
    let (game, progress) = arguments.start.reach(&mut session, &settings)?;
    let adviser = session.adviser(game);

    let site = arguments.common.site.open(
        &adviser.referee,
        &progress.position,
        destination.is_some() || line || distance,
    )?;
    site.iter().for_each(|site| adviser.engine.move_to(site.clone()));

    let (start, is_saved) = (&progress.position, arguments.save.is_some());
    let census = match &destination {
        Some(destination) => adviser.save(start, question, &name, destination).map(Some),
        None if is_saved => adviser.solve_for_table(start, question).map(|_| None),
        None if !is_lead => adviser.solve_all(start, question).map(|_| None),
        None => all.then(|| adviser.census(start, question)).transpose(),
    };
    // No rank clears its stages until the table is safe.
    let census = census.and_then(|census| {
        site.iter().try_for_each(|site| site.share(()).map(drop)).map(|()| census)
    });
    site.iter().flat_map(|site| &site.peers).for_each(|peers| peers.leave());
    let census = census?;
    let clear = || site.iter().flat_map(|site| &site.scratch).for_each(Scratch::clear);
    if !is_lead {
        clear();
        return Ok(());
    }
    let reply = match census {
        Some(_) => adviser.answer_by_engine(&progress.position, question)?,
        None => adviser.answer(&progress.position, question)?,
    };
    let is_win = adviser.referee.traits().kind == Kind::Outcome && reply.worth.value > 0;
    let wins_at_once = if is_win { adviser.win_at_once(&progress.position)? } else { None };
    let is_under_way = arguments.start.after.is_some();
    let mut report = Report {
        name: &name,
        referee: &mut adviser.referee,
        progress,
        is_under_way,
        question,
        reply,
        wins_at_once,
        census,
        resumed: site.as_ref().filter(|site| site.scratch.is_some()).map(|site| site.has_resumed()),
    };
    if output.json { report.write_json(output) } else { report.write_text(output) }?;
    clear();
    arguments.common.explain(&session, output);
    Ok(())
}

#[derive(Serialize)]
struct Object<'a> {
    game: &'a str,
    params: Params<'a>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    misere: bool,
    #[serde(flatten)]
    position: PositionKey,
    #[serde(skip_serializing_if = "Option::is_none")]
    to_move: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    banked: Option<i128>,
    #[serde(flatten)]
    value: ValueKeys,
    best_move: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    best_move_unknown: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    wins_at_once: Option<String>,
    #[serde(flatten)]
    moves: Option<MoveKeys>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<Vec<String>>,
    #[serde(flatten)]
    source: Json<&'a Source>,
    #[serde(flatten)]
    census: Option<CensusKeys<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resumed: Option<bool>,
}

#[derive(Serialize)]
struct MoveKeys {
    moves: Vec<MoveObject>,
    best_moves: Vec<String>,
}

#[derive(Serialize)]
struct MoveObject {
    r#move: String,
    #[serde(flatten)]
    value: ValueKeys,
}

#[derive(Serialize)]
struct CensusKeys<'a> {
    positions: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    wins: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    draws: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    losses: Option<u64>,
    ends: u64,
    #[serde(flatten)]
    distances: Option<DistanceKeys<'a>>,
}

#[derive(Serialize)]
struct DistanceKeys<'a> {
    longest: Option<usize>,
    longest_at: Option<Named>,
    by_distance: &'a [u64],
}

impl Report<'_> {
    fn kind(&self) -> Kind {
        self.referee.traits().kind
    }

    fn value(&self) -> ValueKeys {
        ValueKeys::of_reply(self.kind(), self.question, &self.reply)
    }

    fn moves(&self) -> Option<MoveKeys> {
        let moves = self.reply.moves.as_ref()?;
        let value = |valued| ValueKeys::of_move(self.kind(), self.question, valued);
        Some(MoveKeys {
            moves: moves
                .iter()
                .map(|m| MoveObject { r#move: m.label.to_string(), value: value(m) })
                .collect(),
            best_moves: moves.iter().filter(|m| m.is_best).map(|m| m.label.to_string()).collect(),
        })
    }

    fn write_json(&self, output: &mut Output) -> Result<()> {
        let program = self.referee.variant.program();
        let census = self.census.as_ref().map(|census| CensusKeys {
            positions: census.positions,
            wins: census.count(Outcome::Win),
            draws: census.count(Outcome::Draw),
            losses: census.count(Outcome::Loss),
            ends: census.ends,
            distances: census.by_distance.as_deref().map(|by_distance| DistanceKeys {
                longest: census.longest(),
                longest_at: census
                    .longest_at
                    .as_ref()
                    .map(|position| Named::position(program, position)),
                by_distance,
            }),
        });
        output.object(&Object {
            game: self.name,
            params: Params(&self.referee.variant.setup),
            misere: self.referee.variant.misere,
            position: PositionKey::of(program, &self.progress.position),
            to_move: self.is_under_way.then_some(self.progress.to_move as u8),
            banked: (self.is_under_way && self.kind() != Kind::Outcome)
                .then_some(self.progress.banked),
            value: self.value(),
            best_move: self.reply.best_move.as_ref().map(Move::to_string),
            best_move_unknown: self.reply.move_unknown,
            wins_at_once: self.wins_at_once.as_ref().map(Move::to_string),
            moves: self.moves(),
            line: self.reply.line.as_ref().map(|line| line.iter().map(Move::to_string).collect()),
            source: Json(&self.reply.source),
            census,
            resumed: self.resumed,
        })
    }

    fn write_text(&mut self, output: &mut Output) -> Result<()> {
        output.line(words::heading(self.name, &self.referee.variant))?;
        output.line(words::shown(self.referee, &self.progress.position, self.progress.to_move)?)?;
        output.line(format_args!("\n{}", self.sentence()?))?;

        let value = self.value();
        if self.is_under_way && self.kind() != Kind::Outcome {
            let what = if self.kind() == Kind::Score {
                "the lead of the player to move"
            } else {
                "the cost"
            };
            output.line(format_args!("banked: {} ({what} so far)", self.progress.banked))?;
        }
        match value.distance {
            Some(Some(distance)) => output.line(format_args!(
                "distance: {} to the end, with best play",
                counted(distance, "move")
            ))?,
            Some(None) => {
                output.line("distance: none, since neither side can force a winning end")?
            }
            None => {}
        }
        value.grundy.iter().try_for_each(|grundy| output.line(format_args!("grundy: {grundy}")))?;
        self.reply
            .line
            .iter()
            .try_for_each(|line| output.line(format_args!("line: {}", joined(line, " "))))?;
        if self.reply.source != Source::Engine {
            output.line(format_args!("source: {}", words::source(&self.reply.source)))?;
        }
        if self.resumed == Some(true) {
            output.line("resumed: some stages came from an earlier run")?;
        }
        self.write_moves(output)?;
        self.write_census(output)
    }

    fn sentence(&mut self) -> Result<String> {
        let is_over = self.reply.best_move.is_none()
            && !matches!(self.reply.source, Source::Theory { .. })
            && self.referee.ending(&self.progress.position)?.is_some();
        let (puzzle, value) = (self.referee.traits().puzzle, self.value().value);
        let who = if self.progress.to_move == Player::First {
            "the first player"
        } else {
            "the second player"
        };
        let mover =
            if puzzle { "the player".to_owned() } else { format!("{who}, who is to move,") };
        let mut sentence = match value {
            Value::Outcome(Outcome::Win) if puzzle => "win: the puzzle can be solved".into(),
            Value::Outcome(_) if puzzle => "loss: the puzzle cannot be solved".into(),
            Value::Outcome(Outcome::Draw) if is_over => "draw: the game is over".into(),
            Value::Outcome(Outcome::Win) if is_over => {
                format!("win: the game is over, and {mover} has won")
            }
            Value::Outcome(Outcome::Loss) if is_over => {
                format!("loss: the game is over, and {mover} has lost")
            }
            Value::Outcome(Outcome::Win) => format!("win: {mover} can force a win"),
            Value::Outcome(Outcome::Loss) => {
                format!("loss: {mover} loses against best play, whatever the move")
            }
            Value::Outcome(Outcome::Draw) => format!("draw: {mover} can hold a draw, and no more"),
            Value::Score(score) if puzzle => {
                format!("score {score}: the most that can be gained from here")
            }
            Value::Score(0) => {
                format!("score 0: with best play {mover} gains as much as the opponent from here")
            }
            Value::Score(score) => {
                let (points, more) = (
                    counted(score.unsigned_abs(), "point"),
                    if score > 0 { "more" } else { "fewer" },
                );
                format!(
                    "score {score}: with best play {mover} gains {points} {more} than the opponent from here"
                )
            }
            Value::Cost(None) if puzzle => "cost infinite: no end can be reached".into(),
            Value::Cost(None) => {
                "cost infinite: the second player can keep the game going for ever".into()
            }
            Value::Cost(Some(cost)) if puzzle => format!("cost {cost}: the least total from here"),
            Value::Cost(Some(cost)) => format!(
                "cost {cost}: the total from here, if the first player keeps it low and the second high"
            ),
        };
        match &self.reply.best_move {
            Some(best) => sentence += &format!("\nbest move: {best}"),
            None if self.reply.move_unknown => {
                sentence += "\nbest move: not known, since the theory claims none"
            }
            None => {}
        }
        if let Some(winner) = &self.wins_at_once {
            sentence += &format!("\nwins at once: {winner}");
        }
        Ok(sentence)
    }

    fn write_moves(&self, output: &mut Output) -> Result<()> {
        let Some((keys, valued)) =
            self.moves().zip(self.reply.moves.as_ref()).filter(|(_, valued)| !valued.is_empty())
        else {
            return Ok(());
        };
        output.line("\nmoves, valued for the player who makes them (* is best):")?;
        let width = keys.moves.iter().map(|m| m.r#move.chars().count()).max().unwrap_or(0);
        for (MoveObject { r#move, value }, valued) in keys.moves.iter().zip(valued) {
            let distance = value
                .distance
                .flatten()
                .map(|distance| format!(" in {distance}"))
                .unwrap_or_default();
            let grundy =
                value.grundy.map(|grundy| format!(", leaves grundy {grundy}")).unwrap_or_default();
            let mark = if valued.is_best { '*' } else { ' ' };
            output.line(format_args!("{mark} {move:width$}  {}{distance}{grundy}", value.value))?;
        }
        Ok(())
    }

    fn write_census(&self, output: &mut Output) -> Result<()> {
        let Some(census) = &self.census else { return Ok(()) };
        let symmetry = if self.referee.variant.symmetric { " up to symmetry" } else { "" };
        let is_split = self.referee.traits().has_parts || self.progress.position.parts.is_some();
        let noun = if is_split { "reachable component" } else { "reachable position" };
        let (positions, ends) = (counted(census.positions, noun), HumanCount(census.ends));
        output.line(format_args!("\n{positions}{symmetry}, {ends} of them finished"))?;
        if let [Some(wins), Some(draws), Some(losses)] =
            [Outcome::Win, Outcome::Draw, Outcome::Loss]
                .map(|outcome| census.count(outcome).map(HumanCount))
        {
            let [good, even, bad] = if self.kind() == Kind::Score {
                ["ahead", "level", "behind"]
            } else {
                ["won", "drawn", "lost"]
            };
            output.line(format_args!(
                "for the player to move: {wins} {good}, {draws} {even}, {losses} {bad}"
            ))?;
        }
        if let Some((longest, position)) = census.longest().zip(census.longest_at.as_ref()) {
            output.line(format_args!(
                "longest: {}, from {}",
                counted(longest as u64, "move"),
                self.referee.describe(position)
            ))?;
        }
        Ok(())
    }
}
