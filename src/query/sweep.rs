//! Answers for every start of a sweep.

use super::session::MOST_GAMES;
use super::{Best, Question, Reply, Session, Settings, Source};
use crate::dense::{Dense, Heaps, SMALLEST_BOX};
use crate::engine::Referee;
use crate::game::{Outcome, Result, Signal, Worth};
use crate::lang::{Given, List, Move, Position, Setting, Value};
use crate::solve::Method;

/// Starts are solved together in batches, which double up to this size so that rows come early.
const LARGEST_BATCH: usize = 1 << 14;
/// A long line of starts is looked up in pieces.
const LONGEST_PIECE: usize = 1 << 16;
/// Rows should not wait for ever on a survey of the sweep.
const MOST_LINES: u64 = 1 << 25;
/// A box is solved for a sweep if it has at most this many positions for each row, where a theory
/// could answer instead.
const POSITIONS_A_ROW: u128 = 256;

pub(crate) struct Row<'a> {
    /// The value of each setting, swept or not.
    pub values: &'a [Value],
    pub reply: Reply<Move>,
}

type RowSink<'a> = &'a mut dyn FnMut(Row) -> Result<()>;

/// What is wanted of a sweep.
pub(crate) struct Sweep<'a> {
    pub settings: &'a Settings,
    pub question: Question,
    /// Other rows are dropped.
    pub only: Option<Outcome>,
    /// Gets each row. Without it they are just counted, which may not need a look at each.
    pub each: Option<RowSink<'a>>,
}

#[derive(Default)]
pub(crate) struct Swept {
    pub rows: u128,
    /// Each source that gave an answer, whether or not its row was kept.
    pub sources: Vec<Source>,
    /// Sentences for `--explain`.
    pub explanation: Vec<String>,
}

struct Sweeper<'a, 's> {
    session: &'s mut Session,
    sweep: Sweep<'a>,
    swept: Swept,
    /// Starts that wait for their answers: the game, the position and the settings of each.
    games: Vec<usize>,
    starts: Vec<Position>,
    values: Vec<Value>,
    batch_size: usize,
}

/// The innermost sweep, when it sets a field and a solved box can answer for whole runs of it.
struct Lines {
    dense: Dense,
    /// Its place among the settings, and the field.
    place: usize,
    field: usize,
    offsets: Vec<u32>,
}

impl Session {
    /// Answers for each start that no `require` refuses.
    pub fn sweep(&mut self, sweep: Sweep) -> Result<Swept> {
        let (program, budget, settings) =
            (self.program.clone(), self.budget.clone(), sweep.settings);
        let (swept, games, starts, values) = Default::default();
        let mut sweeper =
            Sweeper { session: self, sweep, swept, games, starts, values, batch_size: 64 };
        if let Some(mut lines) = sweeper.solve_box()? {
            let (mut given, mut values) = (Given::default(), Vec::new());
            settings.for_each_line(
                &program,
                &budget,
                lines.place,
                &mut |line_given, line_values| {
                    given.reset_to(line_given);
                    line_values.clone_into(&mut values);
                    let line = line_values[lines.place].as_list();
                    line.map_or(Ok(()), |line| {
                        sweeper.line(&mut lines, line, &mut given, &mut values)
                    })
                },
            )?;
            sweeper.swept.explanation = lines.dense.explain();
        } else if let Some((place, _)) = settings.line().filter(|_| sweeper.suits_heaps()) {
            settings.for_each_line(&program, &budget, place, &mut |given, values| {
                sweeper.heap_line(&mut given.clone(), &mut values.to_vec(), place)
            })?;
        } else {
            settings
                .for_each(&program, &budget, &mut |given, values| sweeper.add(given, values))?;
        }
        sweeper.answer_batch()?;
        Ok(sweeper.swept)
    }
}

impl Sweep<'_> {
    fn deliver(&mut self, swept: &mut Swept, row: Row) -> Result<()> {
        row.reply.source.add_to(&mut swept.sources);
        if self.only.is_some_and(|only| only as i64 != row.reply.worth.value) {
            return Ok(());
        }
        swept.rows += 1;
        self.each.as_mut().map_or(Ok(()), |each| each(row))
    }
}

impl Sweeper<'_, '_> {
    fn start(&mut self, given: &Given) -> Result<Option<(usize, Position)>> {
        match self.session.start(given) {
            Err(error) if error.is(Signal::Refused) => Ok(None),
            started => started.map(Some),
        }
    }

    fn add(&mut self, given: &Given, values: &[Value]) -> Result<()> {
        let Some((game, start)) = self.start(given)? else { return Ok(()) };
        // Games that are not coming back should not be held for long.
        let is_new_game = self.games.last().is_some_and(|&last| game > last);
        self.games.push(game);
        self.starts.push(start);
        self.values.extend_from_slice(values);
        if self.games.len() >= self.batch_size
            || is_new_game
            || self.session.game_count() >= MOST_GAMES
        {
            self.answer_batch()?;
            self.batch_size = (2 * self.batch_size).min(LARGEST_BATCH);
        }
        Ok(())
    }

    fn answer_batch(&mut self) -> Result<()> {
        let (width, question, mut row) = (self.sweep.settings.list.len(), self.sweep.question, 0);
        for run in self.games.chunk_by(|a, b| a == b) {
            let (adviser, starts) =
                (self.session.adviser(run[0]), &self.starts[row..row + run.len()]);
            if starts.len() > 1 {
                adviser.prepare(starts, question)?;
            }
            for start in starts {
                let (values, reply) =
                    (&self.values[row * width..][..width], adviser.answer(start, question)?);
                self.sweep.deliver(&mut self.swept, Row { values, reply })?;
                row += 1;
            }
        }
        self.games.clear();
        self.starts.clear();
        self.values.clear();
        self.session.make_room();
        Ok(())
    }

    /// Solves the box that holds every start, if the sweep and the rules allow it.
    fn solve_box(&mut self) -> Result<Option<Lines>> {
        let Sweep { settings, question, .. } = self.sweep;
        let is_plain = !question.distance && !question.grundy && question.best == Best::NotWanted;
        let (program, budget) = (self.session.program.clone(), self.session.budget.clone());
        let may_suit = is_plain
            && self.session.saved.is_none()
            && self.session.options.method == Method::Auto
            && Dense::may_suit(&program);
        let Some((place, field)) = settings.line().filter(|_| may_suit) else { return Ok(None) };
        let (mut tops, mut rows, mut last) =
            (vec![0; program.fields.len()], 0u128, Given::default());
        let patience = budget.with_effort(MOST_LINES);
        let mut raise = |field: usize, value: &Value| {
            tops[field] = tops[field].max(value.as_i64().unwrap_or(0).max(0) as usize)
        };
        let surveyed = settings.for_each_line(&program, &budget, place, &mut |given, values| {
            let Some(line) = values[place].as_list().filter(|line| !line.is_empty()) else {
                return Ok(());
            };
            last.reset_to(given);
            last.set(&program, Setting::Field(field), line.get(line.len() - 1))?;
            last.fields.iter().for_each(|(field, value)| raise(*field, value));
            rows += line.len() as u128;
            patience.spend(1)
        });
        // Any error will be met again, in its turn.
        let (Ok(()), true) = (surveyed, rows >= SMALLEST_BOX) else { return Ok(None) };
        let Ok((game, start)) = self.session.start(&last) else { return Ok(None) };
        start.fields.iter().enumerate().for_each(|(field, value)| raise(field, value));
        let adviser = self.session.adviser(game);
        let most = if adviser.has_theory_for(question) {
            rows.saturating_mul(POSITIONS_A_ROW)
        } else {
            u128::MAX
        };
        let Some(mut dense) = Dense::new(&adviser.referee.variant, &budget) else {
            return Ok(None);
        };
        let serves = dense.solve(&tops, field, most)? && dense.serves(&last, field);
        Ok(serves.then_some(Lines { dense, place, field, offsets: Vec::new() }))
    }

    fn line(
        &mut self,
        lines: &mut Lines,
        line: &List,
        given: &mut Given,
        values: &mut [Value],
    ) -> Result<()> {
        let setting = Setting::Field(lines.field);
        for first in (0..line.len()).step_by(LONGEST_PIECE) {
            let len = LONGEST_PIECE.min(line.len() - first);
            given.set(&self.session.program, setting, line.get(first))?;
            lines.offsets.clear();
            let start =
                if matches!(line.as_range(), Some((_, 1, _))) { self.start(given)? } else { None };
            if start.is_some_and(|(_, start)| {
                lines.dense.losses(&start, len, &mut lines.offsets).is_some()
            }) {
                if !self.games.is_empty() {
                    self.answer_batch()?;
                }
                self.piece(
                    &lines.offsets,
                    len,
                    &mut |offset| line.get(first + offset),
                    lines.place,
                    values,
                )?;
            } else {
                for index in first..first + len {
                    values[lines.place] =
                        given.set(&self.session.program, setting, line.get(index))?;
                    self.add(given, values)?;
                }
            }
            if len == LONGEST_PIECE {
                self.session.budget.poll()?;
            }
        }
        Ok(())
    }

    /// The rows for `len` starts, of which those at these offsets are lost and the rest won.
    fn piece(
        &mut self,
        losses: &[u32],
        len: usize,
        value_at: &mut dyn FnMut(usize) -> Value,
        place: usize,
        values: &mut [Value],
    ) -> Result<()> {
        let only = self.sweep.only;
        Source::Engine.add_to(&mut self.swept.sources);
        if self.sweep.each.is_none() || only == Some(Outcome::Draw) {
            let counts = [losses.len(), 0, len - losses.len()];
            self.swept.rows += only.map_or(len, |only| counts[(only as i64 + 1) as usize]) as u128;
            return Ok(());
        }
        let mut deliver = |offset: usize, outcome: Outcome| {
            values[place] = value_at(offset);
            self.sweep.deliver(
                &mut self.swept,
                Row { values, reply: Reply::of(Worth::plain(outcome as i64)) },
            )
        };
        let mut losses = losses.iter().map(|&offset| offset as usize).peekable();
        if only == Some(Outcome::Loss) {
            return losses.try_for_each(|offset| deliver(offset, Outcome::Loss));
        }
        (0..len).try_for_each(|offset| {
            deliver(
                offset,
                if losses.next_if_eq(&offset).is_some() { Outcome::Loss } else { Outcome::Win },
            )
        })
    }
}

/// Sweeps over the heap of a one-heap game.
impl Sweeper<'_, '_> {
    fn suits_heaps(&self) -> bool {
        let (Session { program, options, saved, .. }, question) =
            (&*self.session, self.sweep.question);
        Heaps::may_suit(program)
            && (question.grundy || program.part.is_some())
            && !question.distance
            && question.best == Best::NotWanted
            && options.method == Method::Auto
            && saved.is_none()
    }

    /// Answers for the one line of the sweep, whose list of heaps is at `place` among the values.
    fn heap_line(&mut self, given: &mut Given, values: &mut [Value], place: usize) -> Result<()> {
        let (Some(line), mut heaps) = (values[place].as_list().cloned(), None) else {
            return Ok(());
        };
        let (mut next, mut is_tried) = (0, false);
        while next < line.len() {
            values[place] = given.set(&self.session.program, Setting::Field(0), line.get(next))?;
            if !is_tried
                && let Some((first @ 0.., 1, len)) = line.as_range()
                && let Some((game, _)) = self.start(given)?
            {
                is_tried = true;
                let (adviser, top) = (self.session.adviser(game), first as u128 + len as u128);
                let is_bounded = adviser.referee.variant.setup.bounds(0).is_some();
                let is_far = adviser.has_theory_for(self.sweep.question)
                    || adviser.referee.variant.program().is_octal;
                heaps = Heaps::new(&adviser.referee.variant, &adviser.referee.budget().clone())
                    .filter(|_| len as u128 >= SMALLEST_BOX && !is_bounded)
                    .filter(|it| it.larger_starts_pass() && (!is_far || top <= 2 * len as u128));
            }
            let (first, len) =
                (values[place].as_i64().unwrap_or(0) as usize, (line.len() - next).min(1 << 12));
            let known = heaps.as_mut().map(|heaps| heaps.up_to((first + len - 1) as u128));
            let Some(known) = known.transpose()?.flatten() else {
                self.add(given, values)?;
                next += 1;
                continue;
            };
            Source::Engine.add_to(&mut self.swept.sources);
            for (heap, &grundy) in (first as i64..).zip(&known[first..]) {
                let worth = Worth::plain(grundy.into()).outcome_of_grundy();
                if self.sweep.only.is_none_or(|only| only as i64 == worth.value) {
                    values[place] = Value::Int(heap);
                    let reply = Reply { grundy: Some(grundy.into()), ..Reply::of(worth) };
                    self.sweep.deliver(&mut self.swept, Row { values, reply })?;
                }
            }
            next += len;
        }
        self.swept.explanation = heaps.iter().flat_map(Heaps::explain).collect();
        Ok(())
    }
}

impl Reply<Move> {
    /// Just a value, from the engine.
    fn of(worth: Worth) -> Self {
        let (distance, grundy, best_move, moves, line) = Default::default();
        Self {
            worth,
            distance,
            grundy,
            best_move,
            move_unknown: false,
            moves,
            line,
            source: Source::Engine,
        }
    }
}
