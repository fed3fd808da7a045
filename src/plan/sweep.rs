//! Answers for every start of a sweep: by whole lines where a method can, and else in batches.

use super::family::MOST_GAMES;
use super::{Best, Family, Grounds, Question, Reply, Source};
use crate::engine::unless_declined;
use crate::game::{Goal, Outcome, Result, Worth};
use crate::lang::{Given, List, Move, Position, Setting, Value};
use crate::load::Settings;
use crate::methods::{LineValues, SweepExtent};
use crate::partisan::HeldForm;
use crate::schedule::Method;
use crate::text::counted;

/// Starts are solved together in batches, which double up to this size so that rows come early.
const LARGEST_BATCH: usize = 1 << 14;
/// Fewer rows are not worth solving by lines.
const FEWEST_ROWS: u128 = 1 << 12;
/// A long line of starts is looked up in pieces.
const LONGEST_PIECE: usize = 1 << 16;
/// Rows should not wait for ever on a survey of the sweep.
const MOST_LINES: u64 = 1 << 25;

pub(crate) struct Row<'a> {
    /// The value of each setting, swept or not.
    pub values: &'a [Value],
    pub reply: Reply<Move>,
}

pub(crate) type RowSink<'a> = &'a mut dyn FnMut(Row) -> Result<()>;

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
    /// Of every answer, whether or not its row was kept.
    pub grounds: Grounds,
}

/// Where rows go.
struct Sink<'a> {
    sweep: Sweep<'a>,
    swept: Swept,
}

/// Starts that wait for their answers: the game, the position and the settings of each.
#[derive(Default)]
struct Batch {
    games: Vec<usize>,
    starts: Vec<Position>,
    values: Vec<Value>,
}

struct Sweeper<'a, 'f> {
    family: &'f mut Family,
    sink: Sink<'a>,
    batch: Batch,
    batch_size: usize,
    revisits_games: bool,
}

/// The innermost sweep, when a method answers for whole runs of it.
#[derive(Clone, Copy)]
struct Lines {
    /// Its place among the settings, and the field that it sets.
    place: usize,
    field: usize,
    method: Method,
    goal: Goal,
    has_grundy: bool,
}

impl Sweep<'_> {
    /// Answers for each start that no `require` refuses.
    pub fn run(self, family: &mut Family) -> Result<Swept> {
        let revisits_games = self.settings.revisits_params();
        let sink = Sink { sweep: self, swept: Swept::default() };
        let mut sweeper =
            Sweeper { family, sink, batch: Batch::default(), batch_size: 64, revisits_games };
        let result = sweeper.run();
        let swept = sweeper.sink.swept;
        match result {
            Ok(()) => Ok(swept),
            Err(error) => {
                Err(error.during(|| format!("the sweep had {}", counted(swept.rows, "row"))))
            }
        }
    }

    /// The same one start at a time, with its canonical form.
    pub fn run_with_forms(
        self,
        family: &mut Family,
        each: &mut dyn FnMut(Row, HeldForm) -> Result<()>,
    ) -> Result<Swept> {
        let (program, budget) = (family.program.clone(), family.budget.clone());
        let revisits_games = self.settings.revisits_params();
        let (mut swept, mut games) = (Swept::default(), 0);
        self.settings.for_each(&program, &budget, &mut |given, values| {
            if std::mem::replace(&mut games, family.game_count()) < family.game_count() {
                family.make_room();
            }
            let Some((mut game, start)) = family.start_if_allowed(given)? else { return Ok(()) };
            if !revisits_games && family.game_count() > 1 {
                game = family.keep_only(game);
            }
            let (reply, form) = family.planner(game).answer_with_form(&start, self.question)?;
            swept.grounds.add(&reply);
            if self.only.is_some_and(|only| only as i64 != reply.worth.value) {
                return Ok(());
            }
            swept.rows += 1;
            each(Row { values, reply }, form)
        })?;
        Ok(swept)
    }
}

impl Sweeper<'_, '_> {
    fn run(&mut self) -> Result<()> {
        let (program, budget) = (self.family.program.clone(), self.family.budget.clone());
        let settings = self.sink.sweep.settings;
        if let Some(lines) = self.survey()? {
            let (mut given, mut values) = (Given::default(), Vec::new());
            settings.for_each_line(&program, &budget, lines.place, &mut |own, own_values| {
                given.reset_to(own);
                own_values.clone_into(&mut values);
                let Some(line) = own_values[lines.place].as_list() else { return Ok(()) };
                self.line(lines, line, &mut given, &mut values)
            })?;
        } else {
            settings.for_each(&program, &budget, &mut |given, values| self.add(given, values))?;
        }
        self.answer_batch()
    }

    fn add(&mut self, given: &Given, values: &[Value]) -> Result<()> {
        let Some((mut game, start)) = self.family.start_if_allowed(given)? else { return Ok(()) };
        if !self.revisits_games && self.family.game_count() > 1 {
            self.answer_batch()?;
            game = self.family.keep_only(game);
        }
        let batch = &mut self.batch;
        batch.games.push(game);
        batch.starts.push(start);
        batch.values.extend_from_slice(values);
        if batch.games.len() >= self.batch_size || self.family.game_count() >= MOST_GAMES {
            self.answer_batch()?;
            self.batch_size = (2 * self.batch_size).min(LARGEST_BATCH);
            self.family.make_room();
        }
        Ok(())
    }

    fn answer_batch(&mut self) -> Result<()> {
        let Sweep { settings, question, .. } = self.sink.sweep;
        let (batch, width, mut row) = (&mut self.batch, settings.list.len(), 0);
        for run in batch.games.chunk_by(|a, b| a == b) {
            let planner = self.family.planner(run[0]);
            let starts = &batch.starts[row..row + run.len()];
            if starts.len() > 1 {
                planner.expect(starts, question)?;
            }
            let answered = starts.iter().try_for_each(|start| {
                let reply = planner.answer(start, question)?;
                row += 1;
                self.sink
                    .deliver(Row { values: &batch.values[(row - 1) * width..][..width], reply })
            });
            planner.engine.expect(Vec::new());
            answered?;
        }
        batch.games.clear();
        batch.starts.clear();
        batch.values.clear();
        Ok(())
    }

    /// Finds how far the sweep goes, and a method that will answer it by lines.
    fn survey(&mut self) -> Result<Option<Lines>> {
        let Sweep { settings, question, .. } = self.sink.sweep;
        let (program, budget) = (self.family.program.clone(), self.family.budget.clone());
        let Some((place, field)) = settings.line() else { return Ok(None) };
        // A table comes before any other method, and answers one start at a time.
        if question.best != Best::NotWanted || self.family.saved.is_some() || program.draw.is_some()
        {
            return Ok(None);
        }
        let (mut tops, mut rows, mut last) = (vec![0; program.fields.len()], 0, Given::default());
        let allowance = budget.with_effort(MOST_LINES);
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
            allowance.spend(1)
        });
        // Any error will be met again, in its turn.
        if surveyed.is_err() || rows < FEWEST_ROWS {
            return Ok(None);
        }
        let Ok((game, start)) = self.family.start(&last) else { return Ok(None) };
        start.fields.iter().enumerate().for_each(|(field, value)| raise(field, value));
        let planner = self.family.planner(game);
        planner.theories.try_proofs(&start, question.goals(program.kind))?;
        let has_theory = planner.has_theory_for(question);
        let has_grundy = question.with_unasked(planner.generator().variant.traits()).grundy;
        planner.allow(question)?;
        let mut lines = None;
        let goals = question.goals(program.kind);
        for &goal in goals {
            let sweep = SweepExtent { field, tops: &tops, rows, last: &last, goal, has_theory };
            let method = planner.engine.take_lines(&sweep)?;
            lines = method.map(|method| Lines { place, field, method, goal, has_grundy });
        }
        // Rows with two values are put together one at a time, from the tables just filled.
        Ok(lines.filter(|_| goals.len() == 1))
    }

    fn line(
        &mut self,
        lines: Lines,
        line: &List,
        given: &mut Given,
        values: &mut [Value],
    ) -> Result<()> {
        let (setting, mut next) = (Setting::Field(lines.field), 0);
        let counts_up = matches!(line.as_range(), Some((_, 1, _)));
        while next < line.len() {
            let mut done = None;
            if counts_up {
                given.set(&self.family.program, setting, line.get(next))?;
                done = match self.family.start_if_allowed(given)? {
                    Some(start) => self.piece(lines, start, line, next, values)?,
                    None => Some(1),
                };
            }
            let len = done.unwrap_or(LONGEST_PIECE.min(line.len() - next));
            if done.is_none() {
                for index in next..next + len {
                    values[lines.place] =
                        given.set(&self.family.program, setting, line.get(index))?;
                    self.add(given, values)?;
                }
            }
            next += len;
            if next < line.len() {
                self.family.budget.poll()?;
            }
        }
        Ok(())
    }

    /// Answers for some of a line from `from` on, and says how many. `None` if the method declines.
    fn piece(
        &mut self,
        lines: Lines,
        (game, first): (usize, Position),
        line: &List,
        from: usize,
        values: &mut [Value],
    ) -> Result<Option<usize>> {
        if !self.batch.games.is_empty() {
            self.answer_batch()?;
        }
        let engine = &mut self.family.planner(game).engine;
        let Some(method) = engine.lines(lines.method, lines.goal)? else { return Ok(None) };
        let (sink, rest) = (&mut self.sink, line.len() - from);
        if sink.sweep.each.is_none()
            && let Some(losses) = unless_declined(method.count_losses(&first, rest))?
        {
            sink.count(losses, rest);
            return Ok(Some(rest));
        }
        let len = rest.min(LONGEST_PIECE);
        let Some(found) = unless_declined(method.line(&first, len))? else { return Ok(None) };
        let (only, is_counting) = (sink.sweep.only, sink.sweep.each.is_none());
        Source::Engine.add_to(&mut sink.swept.grounds.sources);
        let mut deliver = |sink: &mut Sink, offset: usize, is_won: bool, grundy: Option<i64>| {
            let outcome = if is_won { Outcome::Win } else { Outcome::Loss };
            if only.is_some_and(|only| only != outcome) {
                return Ok(());
            }
            values[lines.place] = line.get(from + offset);
            let reply = Reply { grundy, ..Reply::of(Worth::plain(outcome as i64)) };
            sink.deliver(Row { values, reply })
        };
        match found {
            LineValues::Losses(losses) if is_counting => sink.count(losses.len(), len),
            LineValues::Losses(losses) if only == Some(Outcome::Loss) => {
                for &offset in losses {
                    deliver(sink, offset as usize, false, None)?;
                }
            }
            LineValues::Losses(losses) => {
                let mut losses = losses.iter().map(|&offset| offset as usize).peekable();
                for offset in 0..len {
                    deliver(sink, offset, losses.next_if_eq(&offset).is_none(), None)?;
                }
            }
            LineValues::Grundy(all) if is_counting => {
                sink.count(all.iter().filter(|&&grundy| grundy == 0).count(), len);
            }
            LineValues::Grundy(all) => {
                for (offset, &grundy) in all.iter().enumerate() {
                    deliver(sink, offset, grundy != 0, lines.has_grundy.then_some(grundy.into()))?;
                }
            }
        }
        Ok(Some(len))
    }
}

impl Sink<'_> {
    fn deliver(&mut self, row: Row) -> Result<()> {
        self.swept.grounds.add(&row.reply);
        if self.sweep.only.is_some_and(|only| only as i64 != row.reply.worth.value) {
            return Ok(());
        }
        self.swept.rows += 1;
        match &mut self.sweep.each {
            Some(each) => each(row),
            None => Ok(()),
        }
    }

    /// Counts `len` starts, of which so many are lost and the rest won.
    fn count(&mut self, losses: usize, len: usize) {
        Source::Engine.add_to(&mut self.swept.grounds.sources);
        self.swept.rows += match self.sweep.only {
            None => len,
            Some(Outcome::Win) => len - losses,
            Some(Outcome::Draw) => 0,
            Some(Outcome::Loss) => losses,
        } as u128;
    }
}
