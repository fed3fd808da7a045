//! What a dense table is likely to cost, and so how long it waits for a search to finish first.

use super::{Estimate, Tables};
use crate::compile::Variant;
use crate::game::{Answered, Budget, ErrorKind, Goal, Unanswered, Worth, decline};
use crate::lang::{Machine, Position, Type, Value};
use crate::methods::{
    Context, LineValues, Obstacle, Reachable, RuleMethod, SweepExtent, starts_lie_on_a_line,
};
use crate::schedule::{Bid, Method, Task, Turn};

/// A game that is solved sooner is not even surveyed.
const PRICE_OF_A_SURVEY: u64 = 1 << 16;
/// A search first gets one part in so many of the table's work.
const FIRST_SHARE: u64 = 128;
/// A search for the outcome of a game of fewer moves often prunes nearly all of it.
const SHORT_GAME: i64 = 100;
/// With fewer moves in a position, other methods list a whole game as fast.
const MANY_MOVES: f64 = 32.0;
/// A sweep is answered by lines if its box has no more cells than this for each row.
const CELLS_A_ROW: f64 = 256.0;

pub(in crate::methods) struct Dense {
    tables: Tables,
    /// Once there is one, no other table is tried.
    obstacle: Option<Obstacle>,
    price: u64,
    /// Of the box that was last surveyed, unless it has been filled since.
    estimate: Option<(Goal, Estimate)>,
    has_few_moves: bool,
    /// The field that counts up in a sweep's lines, and what is asked of them.
    lines: Option<(usize, Goal)>,
    losses: Vec<u32>,
    values: Vec<u16>,
}

impl Dense {
    pub fn new(variant: &Variant, budget: &Budget) -> Self {
        Self {
            tables: Tables::new(variant, budget),
            obstacle: None,
            price: PRICE_OF_A_SURVEY,
            estimate: None,
            has_few_moves: false,
            lines: None,
            losses: Vec::new(),
            values: Vec::new(),
        }
    }

    /// What the cells must hold, to give values under this goal.
    fn goal_of_cells(&self, goal: Goal) -> Answered<Goal> {
        let traits = self.tables.variant.traits();
        self.obstacle.map_or(Ok(()), decline)?;
        match goal {
            _ if !traits.has_parts => Ok(goal),
            Goal::Outcome | Goal::Grundy if traits.adds_grundy() => Ok(Goal::Grundy),
            _ => decline("Grundy values of parts do not give what is asked"),
        }
    }

    /// The work that a search may do before the table is filled.
    ///
    /// A search visits only what it needs, but slowly. So it first gets a small part of the table's
    /// work. If what it has solved by then is thinly spread, it may well finish first, and gets half.
    /// A unit of its work takes two or three times as long as one of the table's.
    fn fair_price(&self, task: &Task<Position>, waited: u64, context: &Context<Position>) -> u64 {
        let Some((goal, estimate)) = &self.estimate else { return PRICE_OF_A_SURVEY };
        // Where moves split a position, the survey follows just one part, so any game looks short.
        let is_short =
            estimate.longest_game < SHORT_GAME && !self.tables.variant.traits().has_parts;
        // How many times longer the search would take, if all the box were like what it has seen.
        let mut slowdown = f64::INFINITY;
        if waited >= estimate.work / FIRST_SHARE {
            let (count, sample) = (context.searched)();
            slowdown = self.tables.density(count, &sample) * estimate.advantage / estimate.filled;
        }
        if task.wants_all() || slowdown < 1.0 {
            estimate.work / 2
        } else if *goal == Goal::Outcome && estimate.longest_game < SHORT_GAME {
            estimate.work / 4
        } else if slowdown < 3.0 || is_short {
            // Positions thin out as a search climbs, most of all in a short game with a vast box.
            estimate.work / 16
        } else {
            estimate.work / FIRST_SHARE
        }
    }

    fn survey_and_fill(
        &mut self,
        task: &Task<Position>,
        turn: &mut Turn,
        context: Context<Position>,
    ) -> Answered<bool> {
        let goal = self.goal_of_cells(task.goal)?;
        let is_surveyed = self.estimate.as_ref().is_some_and(|(held, _)| *held == goal)
            && self.tables.is_surveyed_for(task.starts, task.wants_all());
        if !is_surveyed {
            let upcoming = if task.wants_all() { &[] } else { context.upcoming };
            let mut starts = upcoming.to_vec();
            starts.retain(|start| self.tables.accept(start).is_ok());
            if task.wants_all() || !starts.contains(&task.starts[0]) {
                starts.extend_from_slice(task.starts);
            }
            self.tables.survey(&starts)?;
        }
        let estimate = self.tables.estimate(goal)?;
        self.has_few_moves = estimate.moves < MANY_MOVES;
        self.estimate = Some((goal, estimate));
        if !turn.is_alone {
            self.price = self.fair_price(task, turn.waited, &context);
            // Another run would begin with another survey, so a small debt is not waited for.
            if self.price > turn.waited + PRICE_OF_A_SURVEY / 4
                || task.wants_all() && self.has_few_moves
            {
                return Ok(false);
            }
        }
        let is_filled = self.tables.fill(goal, task.wants_all() || context.wants_line)?;
        turn.spent = estimate.work.max(1);
        if is_filled {
            self.estimate = None;
            self.price = PRICE_OF_A_SURVEY;
        }
        Ok(is_filled)
    }

    /// A search may yet do without the memory that a table lacks.
    fn remember<T>(&mut self, result: Answered<T>) -> Answered<T> {
        let obstacle = match result {
            Err(Unanswered::Declined(obstacle)) => obstacle,
            Err(Unanswered::Failed(error)) if error.kind() == ErrorKind::Memory => {
                "it ran out of memory"
            }
            result => return result,
        };
        self.tables.budget.announce(String::new());
        decline(self.obstacle.insert(obstacle))
    }

    /// One table for a whole sweep, whether or not it is then read by lines. Gives the work that it
    /// took, or `None` if the box is much larger than the sweep.
    fn fill_for(&mut self, starts: &[Position], goal: Goal, rows: u128) -> Answered<Option<u64>> {
        self.estimate = None;
        self.tables.survey(starts)?;
        let mut work = 0u64;
        loop {
            let estimate = self.tables.estimate(goal)?;
            if estimate.cells > CELLS_A_ROW * rows as f64 {
                return Ok(None);
            }
            work = work.saturating_add(estimate.work);
            if self.tables.fill(goal, true)? {
                return Ok(Some(work));
            }
        }
    }
}

impl RuleMethod<Position> for Dense {
    fn method(&self) -> Method {
        Method::Dense
    }

    fn known(&mut self, position: &Position, goal: Goal) -> Option<Worth> {
        self.tables.worth(position, goal)
    }

    /// A fill for outcomes stops at a winning move. Any other follows every move to an earlier cell.
    fn shows_end(&mut self, position: &Position) -> bool {
        [Goal::Grundy, Goal::Distance].into_iter().any(|goal| self.known(position, goal).is_some())
    }

    fn bid(&mut self, task: &Task<Position>) -> Answered<Bid> {
        let goal = self.goal_of_cells(task.goal)?;
        if task.wants_all() {
            if self.tables.variant.symmetric {
                return decline("it cannot count positions up to symmetry");
            } else if goal == Goal::Cost {
                return decline("its cells lack the distances that go with costs");
            } else if goal != task.goal || task.starts.is_empty() {
                return decline("its cells do not hold what is asked");
            } else if self.has_few_moves {
                return Ok(Bid::Standby("positions have few moves"));
            }
        }
        let is_priced = self.estimate.as_ref().is_some_and(|(held, _)| *held == goal);
        Ok(Bid::Price(if is_priced { self.price } else { PRICE_OF_A_SURVEY }))
    }

    fn run(
        &mut self,
        task: &Task<Position>,
        turn: &mut Turn,
        context: Context<Position>,
    ) -> Answered<bool> {
        if let Err(refusal) = task.starts.iter().try_for_each(|start| self.tables.accept(start)) {
            // Other positions of the game may suit it, unless none can have coordinates.
            return if self.tables.prober.is_some() {
                Err(refusal)
            } else {
                self.remember(Err(refusal))
            };
        }
        let result = self.survey_and_fill(task, turn, context);
        self.remember(result)
    }

    fn reachable(&mut self, goal: Goal) -> Answered<Reachable<'_, Position>> {
        let found = self.tables.reachable(goal);
        let (cells, ends) = self.remember(found)?;
        let tables = &self.tables;
        let len = cells.len();
        Ok(Reachable { len, ends, entry: Box::new(move |number| tables.cell(cells[number], goal)) })
    }

    fn take_lines(&mut self, sweep: &SweepExtent) -> Answered<u64> {
        let goal = self.goal_of_cells(sweep.goal)?;
        let variant = self.tables.variant.clone();
        let program = variant.program();
        let mut machine = Machine::new(variant.setup.clone(), self.tables.budget.clone());
        if sweep.has_theory {
            return decline("a theory may answer");
        } else if program.fields.iter().any(|field| field.ty != Type::Int) {
            return decline("a position has lists");
        }
        let last = machine.start(&sweep.last.fields, sweep.last.player())?;
        let tops = sweep.tops.iter().map(|&top| Value::Int(top as i64)).collect();
        let filled = self.fill_for(&[Position::new(tops, last.player), last], goal, sweep.rows);
        let Some(work) = self.remember(filled)? else {
            return decline("the box is much larger than the sweep");
        };
        let has_lines = matches!(goal, Goal::Outcome | Goal::Grundy)
            && program.start_player.is_none()
            && starts_lie_on_a_line(program, &mut machine, sweep.last, sweep.field);
        self.lines = has_lines.then_some((sweep.field, goal));
        Ok(work)
    }

    fn line(&mut self, first: &Position, len: usize) -> Answered<LineValues<'_>> {
        let Self { tables, losses, values, .. } = self;
        let Some((field, goal)) = self.lines else {
            return decline("the starts do not lie along its lines");
        };
        let (mut offset, mut is_decided) = (0, true);
        losses.clear();
        values.clear();
        let found = tables.line(first, field, len, goal, |worth| {
            match (goal, worth.value) {
                (Goal::Grundy, grundy) => values.push(grundy as u16),
                (_, -1) => losses.push(offset),
                (_, outcome) => is_decided &= outcome != 0,
            }
            offset += 1;
        });
        match found {
            Some(()) if goal == Goal::Grundy => Ok(LineValues::Grundy(values)),
            Some(()) if is_decided => Ok(LineValues::Losses(losses)),
            _ => decline("a start is drawn, or outside its box"),
        }
    }

    fn explain(&self) -> Vec<String> {
        self.tables.explain()
    }
}
