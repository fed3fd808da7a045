//! The dense table method: find a box and an order, fill it, and mend the guess if it falls short.

mod hull;
mod reachable;
mod survey;
#[cfg(test)]
mod tests;

use std::time::Duration;

use hull::Hull;
pub(crate) use reachable::Reachable;
use survey::{Sample, Survey};

use crate::compile::Variant;
use crate::compile::table::{Coding, DenseTable, Filled, Grid, Prober, Ring, Work, fill};
use crate::game::{Answered, Budget, Goal, Kind, Unanswered, Worth, decline};
use crate::lang::Position;
use crate::text::counted;

const NO_ORDER: Unanswered =
    Unanswered::Declined("no field, sum or difference puts its positions in order");
const RULES_FAIL: Unanswered =
    Unanswered::Declined("a move fails, or changes the length of a list");
const TOO_LARGE: Unanswered = Unanswered::Declined("the box of positions does not fit in memory");

const LARGEST_TABLE: u64 = 16 << 30;
/// A smaller table is kept whole.
const SMALLEST_RING: i64 = 1 << 20;
/// Fewer moves in all are not worth a second thread; fewer in a cell are not worth running sets.
const MOVES_FOR_THREADS: f64 = 4e6;
const MOVES_FOR_RAYS: f64 = 24.0;
const MOVES_A_CHUNK: i64 = 1 << 13;
const MOST_FILLS: i64 = 6;
const MOST_TRACED: usize = 1 << 20;

/// The tables of one game.
pub(crate) struct Tables {
    variant: Variant,
    budget: Budget,
    /// For positions like the first that was asked about.
    prober: Option<Prober>,
    survey: Option<Survey>,
    /// The starts that the next table is for.
    starts: Vec<Vec<i64>>,
    /// The first start of all.
    origin: Vec<i64>,
    tables: Vec<DenseTable>,
    has_rays: bool,
    allows_rays: bool,
    coordinates: Vec<i64>,
    /// Tests lower these.
    smallest_ring: i64,
    moves_for_threads: f64,
    moves_for_rays: f64,
    moves_a_chunk: i64,
}

/// What filling a table is likely to take.
pub(crate) struct Estimate {
    pub time: Duration,
    pub cells: f64,
    /// In an average cell.
    pub moves: f64,
    pub longest_game: i64,
}

impl Tables {
    pub fn new(variant: &Variant, budget: &Budget) -> Self {
        Self {
            variant: variant.clone(),
            budget: budget.clone(),
            prober: None,
            survey: None,
            starts: Vec::new(),
            origin: Vec::new(),
            tables: Vec::new(),
            has_rays: false,
            allows_rays: true,
            coordinates: Vec::new(),
            smallest_ring: SMALLEST_RING,
            moves_for_threads: MOVES_FOR_THREADS,
            moves_for_rays: MOVES_FOR_RAYS,
            moves_a_chunk: MOVES_A_CHUNK,
        }
    }

    /// Declines unless positions like this one have coordinates.
    pub fn accept(&mut self, position: &Position) -> Answered<()> {
        let prober = match &mut self.prober {
            Some(prober) => prober,
            none => {
                none.insert(Prober::new(&self.variant, position, &self.budget)?.or_else(decline)?)
            }
        };
        if prober.read(position, &mut self.coordinates) {
            return Ok(());
        }
        decline("its numbers are too large, or its lists are not as long as in the first question")
    }

    pub fn worth(&mut self, position: &Position, goal: Goal) -> Option<Worth> {
        self.prober.as_ref()?.read(position, &mut self.coordinates).then_some(())?;
        self.worth_of(&self.coordinates, goal)
    }

    /// Hands over the worth of `len` positions from `first`, in which one integer field counts up.
    /// `None` if a table lacks one.
    pub fn line(
        &mut self,
        first: &Position,
        field: usize,
        len: usize,
        goal: Goal,
        mut each: impl FnMut(Worth),
    ) -> Option<()> {
        self.prober.as_ref()?.read(first, &mut self.coordinates).then_some(())?;
        let table = self.tables.iter().find(|table| table.coding.goal == goal)?;
        let start = table.grid.index(&self.coordinates)?;
        self.coordinates[field] += len as i64 - 1;
        let step = (table.grid.index(&self.coordinates)? - start) / (len as i64 - 1).max(1);
        (0..len as i64).try_for_each(|offset| table.worth_at(start + offset * step).map(&mut each))
    }

    pub fn has_rolled(&self) -> bool {
        self.tables.iter().any(|table| table.grid.ring.is_some())
    }

    fn worth_of(&self, point: &[i64], goal: Goal) -> Option<Worth> {
        self.tables.iter().find_map(|table| table.worth(point)?.under(table.coding.goal, goal))
    }

    /// Finds a box for these starts, and for all that were surveyed before.
    pub fn survey(&mut self, starts: &[Position], goal: Goal) -> Answered<Estimate> {
        self.starts.clear();
        for start in starts {
            self.accept(start)?;
            self.starts.push(self.coordinates.clone());
        }
        let known = self.survey.take();
        // Questions often rise, and each table should be at least twice as large as the last.
        let ahead = known.is_some() && !self.tables.is_empty();
        let mut found = Err(TOO_LARGE);
        for (may_leap, looks_ahead) in [(true, true), (true, false), (false, false)] {
            if found.is_err() && (ahead || !looks_ahead) {
                found = self.explore(known.clone(), may_leap, looks_ahead);
                self.budget.poll()?;
            }
        }
        let (survey, prober) =
            (self.survey.insert(found?), self.prober.as_mut().ok_or(RULES_FAIL)?);
        let Sample { filled, moves } = survey.sample(prober)?;
        // A winning move ends the look at a position.
        let tried = if goal == Goal::Outcome { moves.min(8.0) } else { moves };
        let cells = survey.hull.volume() * filled;
        let nanoseconds = cells * (2.0 + tried * 0.6) / self.budget.threads().min(4) as f64;
        let time = Duration::from_secs_f64(nanoseconds / 1e9);
        let longest_game = survey.longest_game;
        self.layout(Coding { goal, bytes: 1 }, true)?;
        Ok(Estimate { time, cells, moves, longest_game })
    }

    fn explore(
        &mut self,
        known: Option<Survey>,
        may_leap: bool,
        looks_ahead: bool,
    ) -> Answered<Survey> {
        let (Some(prober), Some(last)) = (&mut self.prober, self.starts.last()) else {
            return Err(RULES_FAIL);
        };
        let numbers = last.len() - usize::from(self.variant.program().has_player);
        let has_many = known.is_some() || self.starts.len() > 1;
        let mut survey = known.unwrap_or_else(|| {
            self.origin.clone_from(&self.starts[0]);
            Survey::new(Hull::new(prober.limits(), numbers))
        });
        survey.may_leap = may_leap;
        self.starts.iter().for_each(|start| survey.hull.add_point(start));
        survey.explore(prober, last, &self.budget)?;
        if self.starts.len() > 1 {
            survey.explore(prober, &self.starts[0], &self.budget)?;
        }
        if looks_ahead {
            let beyond = last.iter().zip(&self.origin).zip(survey.hull.limits());
            let beyond: Vec<_> = beyond
                .map(
                    |((&now, &first), &(_, high))| {
                        if now > first { (now + now.abs() / 2).min(high) } else { now }
                    },
                )
                .collect();
            survey.explore(prober, &beyond, &self.budget)?;
        }
        if has_many {
            survey.hull.fill_box();
        }
        survey.pad(prober)?;
        if looks_ahead && survey.hull.volume() * 32.0 > self.budget.memory_left() as f64 {
            return Err(TOO_LARGE);
        }
        Ok(survey)
    }

    /// Fills a table that has the surveyed starts. Unless it `keeps_all`, it may have only their
    /// children besides.
    pub fn fill(&mut self, goal: Goal, keeps_all: bool) -> Answered<()> {
        let mut may_roll = !keeps_all && self.starts.len() == 1 && self.tables.is_empty();
        self.tables.retain(|table| table.coding.goal != goal);
        let (mut coding, mut fills) = (self.first_coding(goal), 0);
        while fills < MOST_FILLS {
            let (grid, work) = self.layout(coding, may_roll)?;
            let prober = self.prober.as_ref().ok_or(RULES_FAIL)?;
            let end = grid.ring.and(grid.index(&self.starts[0])).map_or(i64::MAX, |last| last + 1);
            let doing = format!("filling a dense table of {}", counted(grid.cells(), "cell"));
            self.budget.announce(doing);
            let mut table = DenseTable::new(grid, coding, end, work, &self.budget)?;
            let filled = fill(&mut table, prober, work, &self.budget)?;
            self.budget.announce(String::new());
            match filled {
                Filled::NotCompiled => return decline("the rules are too large to compile"),
                Filled::NeedsNoRays => self.allows_rays = false,
                Filled::NeedsWiderCells => {
                    coding =
                        coding.widened().map_or(decline("a value is too large for a cell"), Ok)?;
                }
                Filled::Whole { has_rays } => {
                    let Some(start) = self.starts.iter().find(|it| table.worth(it).is_none())
                    else {
                        self.tables.push(table);
                        self.has_rays = has_rays;
                        return Ok(());
                    };
                    fills += 1;
                    if table.grid.ring.is_some() {
                        may_roll = false;
                    } else {
                        self.mend(&table, start.clone(), fills)?;
                    }
                }
            }
        }
        decline("play keeps leaving the box")
    }

    /// The narrowest cells that the values are likely to fit.
    fn first_coding(&self, goal: Goal) -> Coding {
        let (weight, length) =
            self.survey.as_ref().map_or((0, 0), |it| (it.greatest_weight, it.longest_game));
        let total = weight as f64 * length as f64;
        // What two players gain mostly cancels.
        let is_sum = self.variant.program().kind == Kind::Cost || self.variant.program().puzzle;
        let bytes = match goal {
            Goal::Outcome => 1,
            Goal::Grundy => 2,
            Goal::Distance if length < 1 << 14 => 2,
            Goal::Distance => 4,
            _ if total < 3e4 => 2,
            _ if weight > 1 << 28 || is_sum && total > 8e9 => 8,
            _ => 4,
        };
        Coding { goal, bytes }
    }

    fn layout(&mut self, coding: Coding, may_roll: bool) -> Answered<(Grid, Work)> {
        let (survey, prober) = self.survey.as_mut().zip(self.prober.as_mut()).ok_or(RULES_FAIL)?;
        let order = survey.hull.order().ok_or(NO_ORDER)?;
        let (mut grid, window) = survey.hull.grid(&order).ok_or(TOO_LARGE)?;
        let Sample { filled, moves } = survey.sample(prober)?;
        let is_large = grid.cells() as f64 * filled * moves >= self.moves_for_threads;
        let work = Work {
            moves: moves as i64,
            moves_a_chunk: self.moves_a_chunk,
            threads: if is_large { self.budget.threads() } else { 1 },
            allows_rays: self.allows_rays && moves >= self.moves_for_rays,
        };
        // A move that was not sampled may go a little further.
        let window = window.saturating_mul(2).min(grid.cells());
        let cells = (window + 2 * work.threads as i64 * work.chunk(&grid)) as u64;
        let cells = cells.next_power_of_two() as i64;
        // A ring costs an operation on each move, which long loops feel.
        let smallest = self.smallest_ring * if work.has_long_loops() { 16 } else { 1 };
        if may_roll && grid.cells() >= smallest.max(4 * cells) {
            grid.ring = Some(Ring { cells, window });
        }
        let bytes = grid.stored_cells() as u64 * u64::from(coding.bytes);
        if bytes > (self.budget.memory_left() / 4 * 3).min(LARGEST_TABLE) {
            return Err(TOO_LARGE);
        }
        Ok((grid, work))
    }

    /// Follows cells without a value from a start, to the move that the survey missed.
    fn mend(&mut self, table: &DenseTable, mut at: Vec<i64>, fills: i64) -> Answered<()> {
        let (survey, prober) = self.survey.as_mut().zip(self.prober.as_mut()).ok_or(RULES_FAIL)?;
        let mut child = at.clone();
        loop {
            self.budget.poll()?;
            let count = prober.expand(&at, MOST_TRACED)?.ok_or(RULES_FAIL)?;
            let lacks_value = |number| {
                prober.write_child(number, &mut child);
                table.worth(&child).is_none() || table.grid.index(&child) >= table.grid.index(&at)
            };
            if !(0..count).any(lacks_value) {
                return decline("some position has no such value, or one too large for a cell");
            } else if !survey.hull.contains(&child)
                || table.grid.index(&child) >= table.grid.index(&at)
            {
                let before = survey.hull.clone();
                survey.hull.add_move(&at, &child);
                survey.explore(prober, &child, &self.budget)?;
                survey.hull.overshoot(&before, 1 << (fills - 1));
                return Ok(());
            }
            at.clone_from(&child);
        }
    }

    /// Sentences for `--explain`.
    pub fn explain(&self) -> Vec<String> {
        let names = self.prober.as_ref().map(Prober::names).unwrap_or_default();
        let sentence = |DenseTable { grid, coding, .. }: &DenseTable| {
            let axes = grid.axes.iter().take(4).map(|axis| {
                let (own, sign) = axis.form[0];
                let mut text = names[own].clone();
                for &(other, factor) in &axis.form[1..] {
                    text +=
                        &format!(" {} {}", if factor == sign { '+' } else { '-' }, names[other]);
                }
                format!("{} `{text}`", if sign > 0 { "rising" } else { "falling" })
            });
            let mut text = format!(
                "Native code filled a dense table of {} of {}, in order of {}{}.",
                counted(grid.cells(), "cell"),
                counted(coding.bytes, "byte"),
                axes.collect::<Vec<_>>().join(", then "),
                if grid.axes.len() > 4 { ", and so on" } else { "" },
            );
            text.extend(
                grid.ring
                    .map(|it| format!(" It kept only the last {}.", counted(it.cells, "cell"))),
            );
            text.extend(
                self.has_rays.then_some(" Moves along a whole line were folded as they came."),
            );
            text
        };
        self.tables.iter().map(sentence).collect()
    }
}
