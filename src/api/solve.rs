//! Solving one position, or all that can be reached from it.

use std::ops::Not;
use std::path::PathBuf;

use serde::Serialize;

use super::canonical::Canonical;
use super::census::Census;
use super::data::{Exact, Fields, Valuation};
use super::play::State;
use super::save::{all_expectations, save, solve_all, solve_for_table};
use super::{Session, site};
use crate::engine::{MoveGenerator, RuleMoves, allow_values};
use crate::game::{Assumed, Error, ErrorKind, Goal, Kind, Result};
use crate::lang::{Move, Position};
use crate::load::Underway;
use crate::partisan::Notation;
use crate::plan::{Best, Listing, Planner, Question, Reply, Source, win_at_once};
use crate::table::Destination;

/// What [`Session::solve`] is to find, besides the value and a best move.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solve {
    /// Leave out the best move, which in a solved game takes far longer to find than the value.
    pub without_move: bool,
    /// The number of moves to the end.
    pub distance: bool,
    /// The Grundy value.
    pub grundy: bool,
    /// The canonical form. With `save`, the table holds one for each position.
    pub value: bool,
    /// Add each of these to the position: a value such as `-5`, or another game with its settings,
    /// such as `clobber board=xo`. In moves they are counted after the position's own components.
    pub plus: Vec<String>,
    /// Every legal move, with its value.
    pub moves: bool,
    /// Of those, only what [`Session::moves`] lists. If that is not all, just one is marked as best.
    pub most_moves: Option<usize>,
    /// A line of best play.
    pub line: bool,
    /// Solve every reachable position, and count them.
    pub all: bool,
    /// The same, and write them to this file as a table.
    pub save: Option<PathBuf>,
    /// With `all` or `save`, also begin at every start that the settings sweep and no `require`
    /// refuses. [`Session::first_start`] gives a state to ask about.
    pub sweep: bool,
    /// Keep stages in this folder, so that they need not fit in memory and a rerun carries on.
    pub scratch: Option<PathBuf>,
    /// Share the work among the processes in this file, one `host:port` a line. It implies `all`.
    /// The first calls [`Session::solve`], and the others [`Session::assist`].
    pub hosts: Option<PathBuf>,
}

/// What a position is worth, and how to play it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Solution {
    /// The game's name.
    pub game: String,
    /// Its params.
    pub params: Fields,
    /// Win and loss are swapped at every end.
    #[serde(skip_serializing_if = "Not::not")]
    pub misere: bool,
    /// What was solved.
    #[serde(flatten)]
    pub state: State,
    /// The values and other games that were added to it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub plus: Vec<String>,
    /// What it is worth.
    #[serde(flatten)]
    pub valuation: Valuation,
    /// What a game of chance has besides, or an infinite Grundy value.
    #[serde(flatten)]
    pub exact: Exact,
    /// If it was asked for.
    #[serde(flatten)]
    pub canonical: Option<Canonical>,
    /// The first move that keeps the value; none in a lost or finished position.
    pub best_move: Option<String>,
    /// There may be a best move, but the theory that answered claims none.
    #[serde(skip_serializing_if = "Not::not")]
    pub best_move_unknown: bool,
    /// The first move that ends the game in a win, if a quick look finds one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wins_at_once: Option<String>,
    /// In move order, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<Vec<MoveValue>>,
    /// Those of them that are best.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_moves: Option<Vec<String>>,
    /// Best play, if it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<Vec<String>>,
    /// Where the answer came from.
    #[serde(flatten)]
    pub source: Source,
    /// What it assumes.
    #[serde(skip_serializing_if = "Assumed::is_empty")]
    pub assumed: Assumed,
    /// If every reachable position was solved.
    #[serde(flatten)]
    pub census: Option<Census>,
    /// With a scratch folder, whether it had stages from an earlier run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resumed: Option<bool>,
}

/// A legal move, and what it is worth.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MoveValue {
    /// The move.
    #[serde(rename = "move")]
    pub text: String,
    /// For the player who makes it. The Grundy value is of what it leaves.
    #[serde(flatten)]
    pub valuation: Valuation,
    /// What a game of chance has besides, or an infinite Grundy value.
    #[serde(flatten)]
    pub exact: Exact,
    /// If canonical forms were asked for, that of what it leaves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// It keeps the value, and the distance if that was asked for.
    #[serde(skip)]
    pub is_best: bool,
}

impl Solve {
    fn question(&self) -> Question {
        let &Self { distance, grundy, moves, line, .. } = self;
        let best = if self.without_move { Best::NotWanted } else { Best::IfKnown };
        Question { distance, grundy, best, moves, line, allows_loops: true, exactness: None }
    }
}

impl Session {
    /// Finds the value of a position, and a best move.
    ///
    /// # Errors
    /// If the game has no such value as is asked for, or a file cannot be written.
    pub fn solve(&mut self, state: &State, solve: &Solve) -> Result<Solution> {
        if !solve.plus.is_empty() {
            return self.family.budget.clone().call(|| self.solve_with_addends(state, solve));
        } else if let Some(known) = self.recent.get(state, solve) {
            return Ok(known);
        }
        let solution = self.solve_afresh(state, solve)?;
        self.recent.keep(solve, &solution);
        Ok(solution)
    }

    fn solve_afresh(&mut self, state: &State, solve: &Solve) -> Result<Solution> {
        if solve.value {
            self.ask(&state.position, |planner| allow_values(&planner.generator().variant))?;
        }
        let destination = solve.save.as_deref().map(Destination::new).transpose()?;
        let (name, start, question) = (self.name.clone(), &state.position.inner, solve.question());
        let starts = &self.starts(state, solve)?;
        self.on_site(state, solve, 0, |planner, site| {
            let census = site.finish_together(match &destination {
                _ if planner.chance.is_some() && (solve.all || destination.is_some()) => {
                    planner.allow(question)?;
                    all_expectations(planner, starts, &name, destination.as_ref()).map(Some)
                }
                Some(destination) => {
                    save(planner, starts, (question, solve.value), &name, destination).map(Some)
                }
                None if solve.all || solve.hosts.is_some() => solve_all(planner, starts, question)
                    .and_then(|solved| Census::of(&solved, starts, planner.generator(), question))
                    .map(Some),
                None => Ok(None),
            })?;
            let Found { reply, mut moves, canonical } =
                answer(planner, start, solve, census.is_some())?;
            for step in moves.iter_mut().flatten().filter(|_| solve.value) {
                let underway =
                    Underway { position: start.clone(), to_move: state.to_move, banked: 0 };
                let child = underway.find(planner.generator_mut(), &step.text)?.child;
                let (_, mut form) = planner.answer_with_form(&child, Question::default())?;
                step.value = Some(form.text(Notation::Short)?);
            }
            let is_win =
                state.kind() == Kind::Outcome && reply.worth.value > 0 && !solve.without_move;
            let winner = if is_win { win_at_once(planner.generator(), start)? } else { None };
            let best = |moves: &Vec<MoveValue>| {
                moves.iter().filter(|it| it.is_best).map(|it| it.text.clone()).collect()
            };
            Ok(Solution {
                game: name,
                params: state.position.params(),
                misere: planner.generator().variant.misere,
                state: state.clone(),
                plus: Vec::new(),
                valuation: Valuation::of_reply(state.kind(), question, &reply),
                exact: Exact::of_reply(&reply),
                canonical,
                best_move: reply.best_move.as_ref().map(Move::to_string),
                best_move_unknown: reply.move_unknown,
                wins_at_once: winner.as_ref().map(Move::to_string),
                best_moves: moves.as_ref().map(best),
                moves,
                line: reply.line.map(|line| line.iter().map(Move::to_string).collect()),
                source: reply.source,
                assumed: reply.assumed,
                census,
                resumed: site.has_resumed(),
            })
        })
    }

    /// Does the share of a [`solve`](Self::solve) that falls to one of its [`hosts`](Solve::hosts).
    /// `rank` is that one's line in the file, from 0. Every host must ask the same question.
    ///
    /// # Errors
    /// If any of the hosts fails or cannot be reached.
    pub fn assist(&mut self, state: &State, solve: &Solve, rank: usize) -> Result<()> {
        if rank == 0 || solve.hosts.is_none() {
            return Err(Error::new(ErrorKind::Input, "only a host after the first can assist"));
        }
        let (starts, question) = (&self.starts(state, solve)?, solve.question());
        self.on_site(state, solve, rank, |planner, site| {
            let solved = match solve.save {
                Some(_) => solve_for_table(planner, starts, question),
                None => solve_all(planner, starts, question),
            };
            site.finish_together(solved.map(drop))
        })
    }

    fn on_site<T>(
        &mut self,
        State { position, .. }: &State,
        solve: &Solve,
        rank: usize,
        work: impl FnOnce(&mut Planner<RuleMoves>, &site::Venue) -> Result<T>,
    ) -> Result<T> {
        self.ask(position, |planner| {
            let venue = site::Venue::open(planner, &position.inner, solve, rank)?;
            let result = work(planner, &venue).inspect(|_| venue.clear());
            // An engine that works on disk or among hosts serves one solve.
            if solve.scratch.is_some() || solve.hosts.is_some() {
                planner.replace_engine();
            }
            result
        })
    }
}

struct Found {
    reply: Reply<Move>,
    moves: Option<Vec<MoveValue>>,
    canonical: Option<Canonical>,
}

fn answer(
    planner: &mut Planner<RuleMoves>,
    start: &Position,
    solve: &Solve,
    is_all_solved: bool,
) -> Result<Found> {
    let kind = planner.generator().traits().kind;
    let ask = |planner: &mut Planner<RuleMoves>, position: &_, question| match is_all_solved {
        _ if solve.value => {
            let (reply, form) = planner.answer_with_form(position, question)?;
            Ok((reply, (position == start).then(|| Canonical::of(form)).transpose()?))
        }
        true => Ok::<_, Error>((planner.answer_by_engine(position, question)?, None)),
        false => Ok((planner.answer(position, question)?, None)),
    };
    let question = solve.question();
    let most = solve.most_moves.filter(|_| solve.moves && planner.chance.is_none());
    let listing = most.map(|most| Listing::of(planner.generator(), start, most)).transpose()?;
    // A theory's distances may be too long to compare as worths, so each move is asked about alone.
    let is_far = solve.distance && planner.has_theory_for(question);
    let Some(Listing { steps, has_more }) = listing.filter(|it| it.has_more || is_far) else {
        let (mut reply, canonical) = ask(planner, start, question)?;
        let moves = reply.moves.take().map(|moves| {
            let values = moves.into_iter().map(|it| MoveValue {
                text: it.label.to_string(),
                valuation: match &it.chance {
                    Some(chance) => crate::Value::Expected(chance.expected.expectation).into(),
                    None => Valuation::of_worth(kind, question, it.worth, it.grundy),
                },
                exact: Exact {
                    exits: it.exits,
                    ..Exact::of(it.chance.as_ref().map(|it| &it.expected))
                },
                value: None,
                is_best: it.is_best,
            });
            values.collect()
        });
        return Ok(Found { reply, moves, canonical });
    };

    let (mut reply, canonical) = ask(planner, start, Question { moves: false, ..question })?;
    let goal = if solve.distance { Goal::Distance } else { Goal::of(kind) };
    let values = Question { best: Best::NotWanted, moves: false, line: false, ..question };
    let mut moves = Vec::new();
    for step in steps {
        let (child, _) = ask(planner, &step.child, values)?;
        // An answer is only as sure as its weakest source.
        if matches!(child.source, Source::Theory { .. }) && reply.source.name() != "theory" {
            reply.source = child.source;
        }
        reply.assumed.add_all(&child.assumed);
        let worth = goal.through(step.edge, child.worth)?;
        let mut valuation = Valuation::of_worth(kind, question, worth, child.grundy);
        valuation.distance = solve.distance.then(|| child.distance.map(|moves| moves + 1));
        let is_as_good =
            worth.value == reply.worth.value && valuation.distance == Some(reply.distance);
        moves.push(MoveValue {
            text: step.label.to_string(),
            valuation,
            exact: Exact { exits: child.exits, ..Exact::default() },
            value: None,
            is_best: !has_more && is_as_good || reply.best_move.as_ref() == Some(&step.label),
        });
    }
    Ok(Found { reply, moves: Some(moves), canonical })
}
