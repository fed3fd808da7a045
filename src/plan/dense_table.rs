//! The dense table as a method, for what the general solver does not answer in its [`Trial`].

use std::time::Duration;

use super::{LineValues, Offer, Question, Reply, SolvingMethod, Survey, Tools};
use crate::compile::Variant;
use crate::dense::{Obstacle, Tables, starts_lie_on_a_line};
use crate::engine::{
    Answered, Engine, MoveGenerator, RuleMoves, Trial, Unanswered, Values, add_up, decline,
    unless_declined,
};
use crate::game::{Budget, ErrorKind, Goal, Result, Worth};
use crate::lang::{Machine, Move, Position, Type, Value};

const NAME: &str = "The dense table";
/// A search for the outcome of a game of fewer moves often prunes nearly all of it.
const SHORT_GAME: i64 = 100;
const OVERRUN: u32 = 16;
const SHORTEST_FILL: Duration = Duration::from_millis(700);
/// With fewer moves than this in all, the general solver is quick, and it tests the symmetries.
const FEWEST_MOVES_WITH_SYMMETRY: f64 = 4e6;
/// A sweep is answered by lines if its box has no more cells than this for each row.
const CELLS_A_ROW: f64 = 256.0;

type ByEngine<'a, T> = &'a mut dyn FnMut(&mut RuleMoves, &mut Engine<Position>) -> Result<T>;

struct DenseMethod {
    tables: Tables,
    variant: Variant,
    budget: Budget,
    /// Once there is one, no other table is tried.
    obstacle: Option<Obstacle>,
    /// Since the last table.
    trial: Trial,
    was_beaten: bool,
    /// The field that counts up in a sweep's lines, and what is asked of them.
    lines: (usize, Goal),
    losses: Vec<u32>,
    values: Vec<u16>,
}

pub(super) fn offer(variant: &Variant, budget: &Budget) -> Offer<RuleMoves> {
    if variant.misere && variant.program().part.is_some() {
        return Err((NAME, "in misère play, parts cannot be valued one by one"));
    }
    Ok(Box::new(DenseMethod {
        tables: Tables::new(variant, budget),
        variant: variant.clone(),
        budget: budget.clone(),
        obstacle: None,
        trial: Trial::default(),
        was_beaten: false,
        lines: (0, Goal::Outcome),
        losses: Vec::new(),
        values: Vec::new(),
    }))
}

impl DenseMethod {
    fn goals(&self, question: Question) -> Answered<&'static [Goal]> {
        let traits = self.variant.traits();
        if traits.has_parts && question.distance {
            return decline("the distance of a sum is not made of its parts'");
        }
        Ok(if traits.has_parts { &[Goal::Grundy] } else { question.goals(traits.kind) })
    }

    /// The result of `by_engine`, if that passes its trial; or `None` once tables have the starts.
    fn race<T>(
        &mut self,
        tools: &mut Tools<RuleMoves>,
        starts: &[Position],
        question: Question,
        by_engine: ByEngine<T>,
    ) -> Answered<Option<T>> {
        let mut missing = self.goals(question)?.to_vec();
        missing.retain(|&goal| starts.iter().any(|start| self.tables.worth(start, goal).is_none()));
        let Some(&goal) = missing.first() else { return Ok(None) };
        self.obstacle.map_or(Ok(()), decline)?;
        if tools.engine.is_committed {
            return decline("the general solver has the whole game in hand");
        }
        starts.iter().try_for_each(|start| self.tables.accept(start))?;
        if let Some(result) = self.try_engine(tools, by_engine)? {
            return Ok(Some(result));
        }
        let surveyed = self.tables.survey(starts, goal);
        let estimate = self.remember(surveyed)?;
        if self.variant.symmetric && estimate.cells * estimate.moves < FEWEST_MOVES_WITH_SYMMETRY {
            return decline("the game is small, and a table would leave its symmetries untested");
        }
        let prunes = goal == Goal::Outcome && estimate.longest_game < SHORT_GAME;
        let share = estimate.time / if prunes { 2 } else { 16 };
        if self.trial.extend_to(share)
            && let Some(result) = self.try_engine(tools, by_engine)?
        {
            return Ok(Some(result));
        }
        // The estimate knows nothing of what the rules cost, so a fill that overruns it by far has to
        // take turns with the general solver.
        let mut allowed = (estimate.time * OVERRUN).max(SHORTEST_FILL);
        while let Some(&goal) = missing.first() {
            match self.budget.on_trial(allowed, || self.tables.fill(goal, question.line)) {
                Err(Unanswered::Failed(error)) if error.kind() == ErrorKind::Timeout => {
                    self.budget.poll()?;
                    self.budget.announce(String::new());
                    self.trial.extend_to(allowed);
                    if let Some(result) = self.try_engine(tools, by_engine)? {
                        return Ok(Some(result));
                    }
                    allowed *= OVERRUN;
                }
                filled => {
                    self.remember(filled)?;
                    missing.remove(0);
                }
            }
        }
        self.trial = Trial::default();
        Ok(None)
    }

    fn try_engine<T>(
        &mut self,
        tools: &mut Tools<RuleMoves>,
        work: ByEngine<T>,
    ) -> Result<Option<T>> {
        let result = self.trial.run(&mut tools.generator, &mut tools.engine, work)?;
        self.was_beaten = result.is_some() && self.trial.is_extended();
        Ok(result)
    }

    /// The general solver may yet do without the memory that a table lacks.
    fn remember<T>(&mut self, result: Answered<T>) -> Answered<T> {
        let obstacle = match result {
            Err(Unanswered::Declined(obstacle)) => obstacle,
            Err(Unanswered::Failed(error)) if error.kind() == ErrorKind::Memory => {
                "it ran out of memory"
            }
            result => return result,
        };
        self.budget.announce(String::new());
        decline(self.obstacle.insert(obstacle))
    }
}

impl Values<RuleMoves> for Tables {
    fn worth(&mut self, position: &Position, goal: Goal) -> Answered<Worth> {
        match &position.parts {
            Some(components) => add_up::<RuleMoves>(self, components, goal),
            None => {
                Tables::worth(self, position, goal).map_or(decline("it lacks the position"), Ok)
            }
        }
    }

    /// A fill for outcomes stops at a winning move. Any other follows every move to an earlier cell.
    fn play_ends(&mut self, generator: &mut RuleMoves, position: &Position) -> Answered<bool> {
        let is_whole = |goal| Values::worth(self, position, goal).is_ok();
        Ok([Goal::Grundy, Goal::Distance].into_iter().any(is_whole)
            || generator.proves_end(position)?)
    }
}

impl SolvingMethod<RuleMoves> for DenseMethod {
    fn name(&self) -> &'static str {
        NAME
    }

    fn answer(
        &mut self,
        tools: &mut Tools<RuleMoves>,
        position: &Position,
        question: Question,
    ) -> Answered<Reply<Move>> {
        let fuller = question.with_unasked(self.variant.traits());
        let by_engine: ByEngine<_> = &mut |generator, engine| {
            super::reply(generator, engine, position, fuller).map_err(Unanswered::into_error)
        };
        let (starts, mut filled_for) = (std::slice::from_ref(position), question);
        if let Some(reply) = self.race(tools, starts, filled_for, by_engine)? {
            return Ok(reply);
        } else if tools.needs_distance(&mut self.tables, position, fuller)? {
            filled_for.distance = true;
            if let Some(reply) = self.race(tools, starts, filled_for, by_engine)? {
                return Ok(reply);
            }
        }
        // A table that kept only its last cells may have this position, and not what follows it.
        if let Some(reply) =
            unless_declined(super::reply(&mut tools.generator, &mut self.tables, position, fuller))?
        {
            return Ok(reply);
        } else if self.tables.has_rolled() {
            self.tables.survey(std::slice::from_ref(position), Goal::Outcome)?;
            self.goals(filled_for)?.iter().try_for_each(|&goal| self.tables.fill(goal, true))?;
        }
        tools.reply_from(&mut self.tables, position, question)
    }

    fn take_starts(
        &mut self,
        tools: &mut Tools<RuleMoves>,
        starts: &mut Vec<Position>,
        question: Question,
    ) -> Result<()> {
        let goals = question.goals(self.variant.traits().kind);
        let by_engine: ByEngine<_> =
            &mut |_, engine| goals.iter().try_for_each(|&goal| engine.prepare(starts, goal));
        if !starts.is_empty()
            && unless_declined(self.race(tools, starts, question, by_engine))?.is_some()
        {
            starts.clear();
        }
        Ok(())
    }

    fn take_lines(&mut self, survey: &Survey) -> Answered<()> {
        let program = self.variant.program();
        let mut machine = Machine::new(self.variant.setup.clone(), self.budget.clone());
        let goals = self.goals(survey.question)?;
        self.obstacle.map_or(Ok(()), decline)?;
        if survey.has_theory {
            return decline("a theory may answer");
        } else if program.fields.iter().any(|field| field.ty != Type::Int) {
            return decline("a position has lists");
        }
        // One table for the whole sweep, whether or not it is then read by lines.
        let last = machine.start(&survey.last.fields, survey.last.player())?;
        let tops = survey.tops.iter().map(|&top| Value::Int(top as i64)).collect();
        let starts = [Position::new(tops, last.player), last];
        let surveyed = self.tables.survey(&starts, goals[0]);
        if self.remember(surveyed)?.cells > CELLS_A_ROW * survey.rows as f64 {
            return decline("the box is much larger than the sweep");
        }
        for &goal in goals {
            let filled = self.tables.fill(goal, true);
            self.remember(filled)?;
        }
        let program = self.variant.program();
        let &[goal @ (Goal::Outcome | Goal::Grundy)] = goals else {
            return decline("a line holds only outcomes or Grundy values");
        };
        if program.start_player.is_some()
            || !starts_lie_on_a_line(program, &mut machine, survey.last, survey.field)
        {
            return decline("the starts do not lie along its lines");
        }
        self.lines = (survey.field, goal);
        Ok(())
    }

    fn line(&mut self, first: &Position, len: usize) -> Answered<LineValues<'_>> {
        let &mut Self {
            ref mut tables, ref mut losses, ref mut values, lines: (field, goal), ..
        } = self;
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
        let mut lines = self.tables.explain();
        if self.was_beaten {
            lines.push(format!(
                "{NAME} declined, since the general solver was far sooner done: it needs little of the box."
            ));
        } else if lines.is_empty() && self.obstacle.is_none() && self.trial.has_begun() {
            lines.push(format!("{NAME} declined, since the game is small."));
        }
        lines
    }
}
