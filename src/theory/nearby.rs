//! Holds a theory to the rules around one position, where no engine can give the true values.
//!
//! A position's value is the best of its moves' values. A theory that breaks this is wrong
//! somewhere, however large the position. One that keeps it may still be wrong.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use hashbrown::HashSet;

use super::Claimant;
use crate::engine::{MoveGenerator, StepOf};
use crate::game::{Claim, Goal, Result, Worth};

/// The effort of one look.
pub(crate) const LOOK_EFFORT: u64 = 50_000;
const MOST_POSITIONS: usize = 16;
/// Moves tried in each position of a wide look, and of a narrow one.
const MOST_MOVES: usize = 32;
const FEW_MOVES: usize = 8;
/// Any effort that is left goes to this many of the start's own moves.
const MOST_MOVES_AT_START: usize = 512;

/// How far a look goes. Each answer gets a narrow one at least.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Breadth {
    Wide,
    /// The question, and the position after the move that keeps its value.
    Narrow,
}

/// What a theory says of one position, or what the rules do if the game is over.
struct Said<M> {
    value: Option<i64>,
    grundy: Option<i64>,
    best_move: Option<M>,
}

pub(super) struct Look<'a, R, T> {
    /// Under an allowance of effort.
    generator: R,
    theory: &'a mut T,
    /// Other claims are never used, so they may be wrong.
    compared: &'a [bool],
    /// The effort of asking the theory about one cell, beyond any that it counts itself.
    toll: u64,
    cells_asked: u64,
}

impl<'a, R: MoveGenerator, T: Claimant<R>> Look<'a, R, T> {
    pub fn new(generator: R, theory: &'a mut T, compared: &'a [bool], toll: u64) -> Self {
        Self { generator, theory, compared, toll, cells_asked: 0 }
    }

    /// How the theory is wrong at or after `start`, if that shows within the allowance.
    pub fn contradiction(&mut self, start: &R::Position, of: Breadth) -> Result<Option<String>> {
        let found = match of {
            Breadth::Wide => self.search(start),
            Breadth::Narrow => self.follow(start),
        };
        match found {
            // No answer rests on the positions after the start, so an error there spoils none.
            Err(error) if !error.is_interruption() => Ok(None),
            result => result,
        }
    }

    /// The effort that the look took for each cell that the theory was asked about.
    pub fn effort_a_cell(&self) -> u64 {
        let spent = LOOK_EFFORT.saturating_sub(self.generator.budget().effort_left());
        spent / self.cells_asked.max(1)
    }

    fn follow(&mut self, start: &R::Position) -> Result<Option<String>> {
        let mut next = VecDeque::from([start.clone()]);
        for _ in 0..2 {
            let Some(position) = next.pop_front() else { break };
            next.clear();
            if let Some(fault) = self.fault(&position, FEW_MOVES, &mut next)? {
                return Ok(Some(format!("at {} {fault}", self.generator.describe(&position))));
            }
        }
        Ok(None)
    }

    fn search(&mut self, start: &R::Position) -> Result<Option<String>> {
        let (mut queue, mut seen) = (VecDeque::from([start.clone()]), HashSet::new());
        while seen.len() < MOST_POSITIONS
            && let Some(position) = queue.pop_front()
        {
            if seen.insert(position.clone())
                && let Some(fault) = self.fault(&position, MOST_MOVES, &mut queue)?
            {
                return Ok(Some(format!("at {} {fault}", self.generator.describe(&position))));
            }
        }
        let fault = self.fault(start, MOST_MOVES_AT_START, &mut queue)?;
        Ok(fault.map(|fault| format!("at {} {fault}", self.generator.describe(start))))
    }

    fn claimed(&mut self, position: &R::Position) -> Result<Said<R::Move>> {
        let cells = self.generator.cells(position).max(1) as u64;
        self.generator.budget().spend(cells.saturating_mul(self.toll + 1))?;
        self.cells_asked += cells;
        let mut said = Said { value: None, grundy: None, best_move: None };
        if let Some(components) = R::components(position) {
            said.grundy = Some(0);
            for component in components {
                let grundy = self.claimed(component)?.grundy;
                said.grundy = said.grundy.zip(grundy).map(|(sum, grundy)| sum ^ grundy);
            }
            said.value = said.grundy.map(|grundy| if grundy == 0 { -1 } else { 1 });
            return Ok(said);
        }
        for (number, claim) in self.theory.claims(position)? {
            match claim {
                _ if !self.compared[number] => {}
                Claim::Outcome(n) | Claim::Score(n) | Claim::Cost(n) => {
                    said.value = n.try_into().ok();
                }
                Claim::Grundy(n) => {
                    said.grundy = n.try_into().ok();
                    said.value = Some(if n == 0 { -1 } else { 1 });
                }
                Claim::Move(label) => _ = said.best_move.get_or_insert(label),
                Claim::Distance(_) | Claim::Bound(..) | Claim::Text(..) => {}
            }
        }
        Ok(said)
    }

    /// The value of a move to the player who makes it, and the Grundy value that it leads to.
    fn result(&mut self, step: &StepOf<R>) -> Result<(Option<Worth>, Option<i64>)> {
        let mut said = self.claimed(&step.child)?;
        if let Some(end) = self.generator.ending(&step.child)? {
            (said.value, said.grundy) = (Some(end), Some(0));
        }
        let goal = Goal::of(self.generator.traits().kind);
        let worth = said.value.map(|value| goal.through(step.edge, Worth::plain(value)));
        Ok((worth.transpose()?.map(|worth| Worth::plain(worth.value)), said.grundy))
    }

    /// Compares one position with its first moves, and queues where they lead. A move that keeps the
    /// value goes first.
    fn fault(
        &mut self,
        position: &R::Position,
        most_moves: usize,
        queue: &mut VecDeque<R::Position>,
    ) -> Result<Option<&'static str>> {
        let said = self.claimed(position)?;
        let Some(worth) = said.value.map(Worth::plain) else { return Ok(None) };
        let is_over = |end| (end != worth.value).then_some("the game is over, with another result");
        let (goal, mover) =
            (Goal::of(self.generator.traits().kind), self.generator.mover(position));
        // Nothing does better than a win, so a narrow look needs only the move that keeps it.
        let needs_one_move = most_moves == FEW_MOVES && goal == Goal::Outcome && worth.value == 1;
        let mut is_kept = false;
        if let Some(label) = &said.best_move {
            let Some(step) = self.generator.play(position, label)?.pop() else {
                let end = self.generator.ending(position)?;
                return Ok(end.map_or(Some("the move that it claims is not legal"), is_over));
            };
            if self.result(&step)?.0.is_some_and(|result| result != worth) {
                return Ok(Some("the move that it claims does not keep the value that it claims"));
            }
            parts_of::<R>(&step.child).iter().for_each(|part| queue.push_front(part.clone()));
            is_kept = true;
        }
        if is_kept && needs_one_move {
            return Ok(None);
        }
        let mut steps = Vec::new();
        let end = self.generator.moves(position, &mut |step| {
            steps.push(step);
            if steps.len() < most_moves {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        if let Some(end) = end {
            return Ok(is_over(end));
        }
        let mut may_be_kept = steps.len() == most_moves;
        for step in steps {
            let (result, grundy) = self.result(&step)?;
            if result.is_some_and(|result| goal.compare(mover, result, worth).is_gt()) {
                return Ok(Some("a move does better than the value that it claims"));
            } else if grundy.is_some() && grundy == said.grundy {
                return Ok(Some("a move keeps the Grundy value that it claims"));
            }
            may_be_kept |= result.is_none_or(|result| result == worth);
            let parts = parts_of::<R>(&step.child).iter().cloned();
            if is_kept || result != Some(worth) {
                queue.extend(parts);
                continue;
            }
            parts.for_each(|part| queue.push_front(part));
            is_kept = true;
            if needs_one_move {
                break;
            }
        }
        Ok((!may_be_kept).then_some("no move keeps the value that it claims"))
    }
}

fn parts_of<R: MoveGenerator>(position: &R::Position) -> &[R::Position] {
    R::components(position).unwrap_or(std::slice::from_ref(position))
}
