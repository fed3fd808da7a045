//! `mexer solve`.

use std::path::PathBuf;

use clap::Args;
use indicatif::HumanCount;
use mexer::questions::{About, Census, Distances, MoveValue, Solution, Solve};
use mexer::{Kind, Outcome, Player, Result, Session, Source, Value};

use crate::common::Common;
use crate::output::Output;
use crate::start::Start;
use crate::words::{counted, grundy_text};
use crate::{Verdict, batch, value};

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    pub start: Start,
    #[command(flatten)]
    pub wanted: Wanted,
    /// Solve every position reachable from the start, or from a sweep of starts, and count them
    #[arg(long)]
    all: bool,
    /// Solve every reachable position, and write them as a table
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Answer each line of this file, or of standard input for `-`: settings, and perhaps --after
    #[arg(long, value_name = "FILE", conflicts_with_all = ["all", "save", "scratch", "hosts"])]
    batch: Option<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub(super) struct Wanted {
    /// Also give the number of moves to the end
    #[arg(long)]
    distance: bool,
    /// Also give the Grundy value
    #[arg(long)]
    grundy: bool,
    /// Also give the canonical form, with its temperature and mean
    #[arg(long)]
    value: bool,
    /// Also give every legal move, with its value
    #[arg(long)]
    moves: bool,
    /// Also give a line of best play
    #[arg(long)]
    line: bool,
}

impl Wanted {
    pub fn added_to(&self, mut solve: Solve) -> Solve {
        solve.distance |= self.distance;
        solve.grundy |= self.grundy;
        solve.value |= self.value;
        solve.moves |= self.moves;
        solve.line |= self.line;
        solve
    }
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<Verdict> {
    let Arguments { common, batch, .. } = arguments;
    let mut options = common.options(output);
    options.limits.is_timeout_total = batch.is_none();
    let mut solve = arguments.wanted.added_to(Solve::default());
    solve.plus = arguments.start.addends();
    (solve.all, solve.save) = (arguments.all, arguments.save.clone());
    (solve.scratch, solve.hosts) = (common.site.scratch.clone(), common.site.hosts.clone());
    common.run_with(&options, output, |session, output| {
        if let Some(path) = batch {
            return batch::run(path, arguments, session, output);
        }
        solve.sweep = (solve.all || solve.save.is_some())
            && arguments.start.is_plain()
            && session.has_sweep();
        let state = match solve.sweep {
            true => session.first_start()?,
            false => arguments.start.reach_own(session)?,
        };
        match common.site.rank {
            Some(rank @ 1..) => session.assist(&state, &solve, rank)?,
            _ if output.json => output.object(&session.solve(&state, &solve)?)?,
            _ => write_text(&session.solve(&state, &solve)?, session, output)?,
        }
        Ok(Verdict::Answered)
    })
}

fn write_text(solution: &Solution, session: &mut Session, output: &mut Output) -> Result<()> {
    let (Solution { state, valuation, source, .. }, about) = (solution, session.about());
    let is_over = solution.best_move.is_none()
        && solution.plus.is_empty()
        && !matches!(source, Source::Theory { .. })
        && session.result(state)?.is_some();
    let mut lines = vec![session.heading(&state.position)?, session.show(state)?];
    lines.extend(solution.plus.iter().map(|addend| format!("plus {addend}")));
    lines.push(String::new());
    lines.push(sentence(valuation.value, state.to_move, about.is_puzzle, is_over));
    if let Value::Expected(expected) = valuation.value
        && expected.value().is_finite()
    {
        let [low, high] = expected.bounds();
        lines.push(format!("bounds: {low:?} to {high:?}"));
    }
    lines.extend(solution.exact.fraction.iter().map(|fraction| format!("fraction: {fraction}")));
    lines.extend(solution.exact.residue.map(|residue| format!("residue: {residue}")));
    match &solution.best_move {
        Some(best) => lines.push(format!("best move: {best}")),
        None if solution.best_move_unknown => {
            lines.push("best move: not known, since the theory claims none".into());
        }
        None => {}
    }
    lines.extend(solution.wins_at_once.iter().map(|winner| format!("wins at once: {winner}")));
    if state.is_under_way && about.kind != Kind::Outcome {
        let what =
            if about.kind == Kind::Score { "the lead of the player to move" } else { "the cost" };
        lines.push(format!("banked: {} ({what} so far)", state.banked));
    }
    lines.extend(valuation.distance.map(|distance| match distance {
        Some(moves) => format!("distance: {} to the end, with best play", counted(moves, "move")),
        None => "distance: none, since neither side can force a winning end".into(),
    }));
    lines.extend(grundy_text(valuation, &solution.exact).map(|grundy| format!("grundy: {grundy}")));
    lines.extend(solution.canonical.iter().flat_map(value::lines));
    lines.extend(solution.line.iter().map(|line| format!("line: {}", line.join(" "))));
    if *source != Source::Engine {
        lines.push(format!("source: {source}"));
    }
    if let Source::Theory { theorem: Some(theorem), .. } = source {
        lines.push(format!("\n{}", theorem.trim_end()));
    }
    if !solution.assumed.is_empty() {
        lines.push(format!("assumed: {}", solution.assumed));
    }
    if solution.resumed == Some(true) {
        lines.push("resumed: some stages came from an earlier run".into());
    }
    output.line(lines.join("\n"))?;
    if let Some(moves) = solution.moves.as_ref().filter(|moves| !moves.is_empty()) {
        write_moves(moves, output)?;
    }
    match &solution.census {
        Some(census) => write_census(census, &about, state.position.is_sum(), output),
        None => Ok(()),
    }
}

fn sentence(value: Value, to_move: Player, puzzle: bool, is_over: bool) -> String {
    let mover = match to_move {
        Player::First => "the first player, who is to move,",
        Player::Second => "the second player, who is to move,",
    };
    let meaning = match value {
        Value::Expected(expected) => match expected.kind() {
            _ if expected.value().is_infinite() => {
                "the game cannot be made to end with certainty".into()
            }
            Kind::Outcome if puzzle => "the chance of solving the puzzle".into(),
            Kind::Outcome => format!("the chance that {mover} wins, with a draw as a half"),
            Kind::Score if puzzle => "what best play gains from here, on average".into(),
            Kind::Score => format!("the lead that {mover} gains from here, on average"),
            _ => "the cost of best play from here, on average".into(),
        },
        Value::Outcome(Outcome::Win) if puzzle => "the puzzle can be solved".into(),
        Value::Outcome(_) if puzzle => return "loss: the puzzle cannot be solved".into(),
        Value::Outcome(Outcome::Draw) if is_over => "the game is over".into(),
        Value::Outcome(Outcome::Win) if is_over => format!("the game is over, and {mover} has won"),
        Value::Outcome(_) if is_over => format!("the game is over, and {mover} has lost"),
        Value::Outcome(Outcome::Win) => format!("{mover} can force a win"),
        Value::Outcome(Outcome::Draw) => format!("{mover} can hold a draw, and no more"),
        Value::Outcome(_) => format!("{mover} loses against best play, whatever the move"),
        Value::Score(_) if puzzle => "the most that can be gained from here".into(),
        Value::Score(0) => {
            format!("with best play {mover} gains as much as the opponent from here")
        }
        Value::Score(score) => {
            let points = counted(score.unsigned_abs(), "point");
            let more = if score > 0 { "more" } else { "fewer" };
            format!("with best play {mover} gains {points} {more} than the opponent from here")
        }
        Value::Cost(None) if puzzle => "no end can be reached".into(),
        Value::Cost(None) => "the second player can keep the game going for ever".into(),
        _ if puzzle => "the least total from here".into(),
        _ => "the total from here, if the first player keeps it low and the second high".into(),
    };
    match value {
        Value::Outcome(_) => format!("{value}: {meaning}"),
        _ => format!("{} {value}: {meaning}", value.name()),
    }
}

fn write_moves(moves: &[MoveValue], output: &mut Output) -> Result<()> {
    output.line("\nmoves, valued for the player who makes them (* is best):")?;
    let width = moves.iter().map(|it| it.text.chars().count()).max().unwrap_or(0);
    for MoveValue { text, valuation, exact, value, is_best, .. } in moves {
        let mut line =
            format!("{} {text:width$}  {}", if *is_best { '*' } else { ' ' }, valuation.value);
        line.extend(valuation.distance.flatten().map(|distance| format!(" in {distance}")));
        line.extend(
            grundy_text(valuation, exact).map(|grundy| format!(", leaves grundy {grundy}")),
        );
        line.extend(value.iter().map(|value| format!(", leaves {value}")));
        line.extend(exact.fraction.iter().map(|fraction| format!(", exactly {fraction}")));
        line.extend(exact.residue.map(|residue| format!(", residue {residue}")));
        output.line(line)?;
    }
    Ok(())
}

fn write_census(census: &Census, about: &About, is_sum: bool, output: &mut Output) -> Result<()> {
    let symmetry = if census.is_up_to_symmetry { " up to symmetry" } else { "" };
    let noun = if about.has_parts || is_sum { "reachable component" } else { "reachable position" };
    let (positions, ends) = (counted(census.positions, noun), HumanCount(census.ends));
    output.line(format_args!("\n{positions}{symmetry}, {ends} of them finished"))?;
    if let [Some(wins), Some(draws), Some(losses)] =
        [census.wins, census.draws, census.losses].map(|count| count.map(HumanCount))
    {
        let [good, even, bad] = match about.kind {
            Kind::Score => ["ahead", "level", "behind"],
            _ => ["won", "drawn", "lost"],
        };
        output.line(format_args!(
            "for the player to move: {wins} {good}, {draws} {even}, {losses} {bad}"
        ))?;
    }
    if let Some(Distances { longest: Some(longest), longest_at: Some(at), .. }) = &census.distances
    {
        output.line(format_args!("longest: {}, from {at}", counted(*longest as u64, "move")))?;
    }
    Ok(())
}
