//! The dense table method: find a box and an order, fill it, and mend the guess if it falls short.

mod expectations;
mod hull;
mod method;
mod reachable;
mod survey;
#[cfg(test)]
mod tests;

pub(crate) use expectations::ExpectationTables;
use hull::Hull;
pub(super) use method::Dense;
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
/// A fill is stopped once its loops have taken so many times the steps that were expected.
const OVERRUN: f64 = 16.0;
/// A mended box is priced again if it has grown by more than this.
const FREE_GROWTH: f64 = 4.0;
const MOST_FILLS: i64 = 6;
const MOST_TRACED: usize = 1 << 20;

/// The tables of one game.
struct Tables {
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
    /// Attempts for these starts that have fallen short.
    fills: i64,
    /// How many times slower the rules have proved than their samples.
    slowness: f64,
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
#[derive(Clone, Copy)]
struct Estimate {
    work: u64,
    /// How many times less a cell takes than a search would spend on its position.
    advantage: f64,
    cells: f64,
    /// The share of the box that those are.
    filled: f64,
    /// In an average cell.
    moves: f64,
    longest_game: i64,
}

impl Tables {
    fn new(variant: &Variant, budget: &Budget) -> Self {
        Self {
            variant: variant.clone(),
            budget: budget.clone(),
            prober: None,
            survey: None,
            starts: Vec::new(),
            origin: Vec::new(),
            tables: Vec::new(),
            fills: 0,
            slowness: 1.0,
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
    fn accept(&mut self, position: &Position) -> Answered<()> {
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

    fn worth(&mut self, position: &Position, goal: Goal) -> Option<Worth> {
        if self.tables.is_empty() || !self.prober.as_ref()?.read(position, &mut self.coordinates) {
            return None;
        }
        let point = &self.coordinates;
        self.tables.iter().find_map(|table| table.worth(point)?.under(table.coding.goal, goal))
    }

    /// Hands over the worth of `len` positions from `first`, in which one integer field counts up.
    /// `None` if a table lacks one.
    fn line(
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

    /// Whether these are among the starts of the next table, or with `exactly` all of them.
    fn is_surveyed_for(&self, starts: &[Position], exactly: bool) -> bool {
        let points = starts.iter().map(|start| {
            let mut point = Vec::new();
            let fits = self.prober.as_ref().is_some_and(|prober| prober.read(start, &mut point));
            if fits { point } else { Vec::new() }
        });
        let points: Vec<_> = points.collect();
        if exactly {
            points == self.starts
        } else {
            points.iter().all(|it| self.starts.contains(it))
        }
    }

    /// How much of their own box `count` positions fill, judged by a sample of them. A side of that
    /// box is a coordinate's range, or what its varying bits can spell if that is less.
    fn density(&self, count: usize, sample: &[Position]) -> f64 {
        let (mut point, mut sides) = (Vec::new(), Vec::<(i64, i64, i64, i64)>::new());
        for position in sample {
            if !self.prober.as_ref().is_some_and(|prober| prober.read(position, &mut point)) {
                continue;
            }
            sides.resize(point.len(), (i64::MAX, i64::MIN, 0, !0));
            for ((least, most, any, all), &value) in sides.iter_mut().zip(&point) {
                (*least, *most) = (value.min(*least), value.max(*most));
                (*any, *all) = (*any | value, *all & value);
            }
        }
        let lengths = sides.iter().map(|&(least, most, any, all)| {
            ((most - least + 1) as f64).min(f64::from((any ^ all).count_ones()).exp2())
        });
        count.max(1) as f64 / lengths.product::<f64>()
    }

    /// Finds a box for these starts, and for all that were surveyed before.
    fn survey(&mut self, starts: &[Position]) -> Answered<()> {
        self.starts.clear();
        self.fills = 0;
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
        self.survey = Some(found?);
        Ok(())
    }

    /// Declines if the surveyed box has no order, or does not fit in memory.
    fn estimate(&mut self, goal: Goal) -> Answered<Estimate> {
        self.layout(Coding { goal, bytes: 1 }, true)?;
        let (survey, prober) = self.survey.as_mut().zip(self.prober.as_mut()).ok_or(RULES_FAIL)?;
        let Sample { filled, moves, steps } = survey.sample(prober)?;
        // A winning move ends the look at a position.
        let tried = if goal == Goal::Outcome && self.variant.program().draw.is_none() {
            moves.min(8.0)
        } else {
            moves
        };
        let other_steps = (steps - moves).max(0.0) * tried / moves;
        let cells = survey.hull.volume() * filled;
        // The weights are rough, and are for a fill on two threads.
        let by_cell = 0.25 + 0.075 * tried + 0.125 * other_steps;
        let by_search = 4.0 + tried + 0.25 * other_steps;
        Ok(Estimate {
            work: (cells * by_cell * self.slowness) as u64,
            advantage: by_search / by_cell,
            cells,
            filled,
            moves,
            longest_game: survey.longest_game,
        })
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
    /// children besides. False if that proves much more work than the estimate, which is then to be
    /// made again.
    fn fill(&mut self, goal: Goal, keeps_all: bool) -> Answered<bool> {
        let mut may_roll = !keeps_all && self.starts.len() == 1 && self.tables.is_empty();
        self.tables.retain(|table| table.coding.goal != goal);
        let mut coding = self.first_coding(goal);
        let volume = |tables: &Self| tables.survey.as_ref().map_or(0.0, |it| it.hull.volume());
        let most_cells = FREE_GROWTH * volume(self);
        while self.fills < MOST_FILLS {
            if volume(self) > most_cells {
                return Ok(false);
            }
            let (grid, work) = self.layout(coding, may_roll)?;
            self.budget.charge(grid.cells() as u64 / 2)?;
            let prober = self.prober.as_ref().ok_or(RULES_FAIL)?;
            let end = grid.ring.and(grid.index(&self.starts[0])).map_or(i64::MAX, |last| last + 1);
            let doing = format!("filling a dense table of {}", counted(grid.cells(), "cell"));
            self.budget.announce(doing);
            let mut table = DenseTable::new(grid, coding, end, work, &self.budget)?;
            let filled = fill(&mut table, prober, work, &self.budget)?;
            self.budget.announce(String::new());
            match filled {
                Filled::NotCompiled => return decline("the rules are too large to compile"),
                Filled::OutOfSteps if work.most_steps >= self.budget.steps() => {
                    return decline("the rules take far longer in some cells than in most");
                }
                Filled::OutOfSteps => {
                    self.slowness *= OVERRUN;
                    return Ok(false);
                }
                Filled::NeedsNoRays => self.allows_rays = false,
                Filled::NeedsWiderCells => {
                    coding =
                        coding.widened().map_or(decline("a value is too large for a cell"), Ok)?;
                }
                Filled::Whole { has_rays } => {
                    let Some(start) = self.starts.iter().find(|it| !table.has_value(it)) else {
                        self.tables.push(table);
                        self.has_rays = has_rays;
                        return Ok(true);
                    };
                    self.fills += 1;
                    if table.grid.ring.is_some() {
                        may_roll = false;
                    } else {
                        self.mend(&table, start.clone(), self.fills)?;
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
            _ if self.variant.program().draw.is_some() => Coding::BOUNDS,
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
        let Sample { filled, moves, steps } = survey.sample(prober)?;
        let expected_steps = grid.cells() as f64 * (16.0 + moves + steps) + 1e6;
        let is_large = grid.cells() as f64 * filled * moves >= self.moves_for_threads;
        let work = Work {
            moves: moves as i64,
            most_steps: (OVERRUN * self.slowness * expected_steps) as u64,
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
                !table.has_value(&child) || table.grid.index(&child) >= table.grid.index(&at)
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
    fn explain(&self) -> Vec<String> {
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
