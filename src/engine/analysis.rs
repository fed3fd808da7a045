//! From the worth of positions to best moves and lines of play.

use std::ops::ControlFlow;

use hashbrown::HashSet;

use super::{Answered, MoveChance, MoveGenerator, StepOf, Values, decline};
use crate::game::{Goal, Kind, Player, Worth};

/// A line of best play is cut off here.
const LONGEST_LINE: usize = 10_000;
const TOO_MANY_MOVES: &str = "there are too many moves to find the best";

/// A legal move, valued for the player who makes it.
#[derive(Clone, Debug)]
pub(crate) struct ValuedMove<M> {
    pub label: M,
    pub worth: Worth,
    /// Of the position that it leads to.
    pub grundy: Option<i64>,
    /// Those of an infinite Grundy value.
    pub exits: Option<Vec<u64>>,
    pub is_best: bool,
    pub again: bool,
    /// In a game of chance, where `worth` means nothing.
    pub chance: Option<Box<MoveChance>>,
}

/// Answers questions about moves from one source of values.
pub(crate) struct Analyst<'a, R: MoveGenerator> {
    pub generator: &'a mut R,
    pub values: &'a mut dyn Values<R>,
    /// Any but [`Goal::Grundy`].
    pub goal: Goal,
    /// Grundy values are wanted too, so outcomes are read off them.
    pub with_grundy: bool,
}

/// What a move must do to be best.
#[derive(Clone, Copy)]
struct Standard {
    goal: Goal,
    worth: Worth,
    /// A free move must also bring the end nearer.
    needs_progress: bool,
}

struct Rater<'a, R: MoveGenerator> {
    values: &'a mut dyn Values<R>,
    with_grundy: bool,
}

impl<R: MoveGenerator> Rater<'_, R> {
    fn worth(&mut self, position: &R::Position, goal: Goal) -> Answered<Worth> {
        if goal == Goal::Outcome && self.with_grundy {
            return self.values.worth(position, Goal::Grundy).map(Worth::outcome_of_grundy);
        }
        self.values.worth(position, goal)
    }

    fn is_best(
        &mut self,
        step: &StepOf<R>,
        Standard { goal, worth, needs_progress }: Standard,
    ) -> Answered<bool> {
        // No move does better than the position's value, so it is enough to ask if it does as well.
        let (value, gain) = (i128::from(worth.value), i128::from(step.edge.weight));
        let bound = i64::try_from(if step.edge.again { value - gain } else { gain - value + 1 });
        if let (Goal::Outcome | Goal::Score, false, Ok(bound)) =
            (goal, self.with_grundy || needs_progress, bound)
        {
            return Ok(self.values.reaches(&step.child, goal, bound)? == step.edge.again);
        }
        if let (Goal::Distance, false) = (goal, self.values.is_sparing()) {
            let distance =
                worth.finite_distance().map_or(worth.distance, |it| it.saturating_sub(1));
            let rank = goal.rank(Worth { distance, ..worth });
            let bound = if step.edge.again { rank } else { 1 - rank };
            return Ok(self.values.reaches(&step.child, goal, bound)? == step.edge.again);
        }
        let result = goal.through(step.edge, self.worth(&step.child, goal)?)?;
        Ok(match goal {
            Goal::Distance => result == worth,
            _ if needs_progress && step.edge.weight == 0 => {
                // A score has no distance where no cycle is near.
                let is_clear = goal == Goal::Score && result.finite_distance().is_none();
                result.value == worth.value && (is_clear || result.distance <= worth.distance)
            }
            _ => result.value == worth.value,
        })
    }
}

impl<R: MoveGenerator> Analyst<'_, R> {
    fn rater(&mut self) -> Rater<'_, R> {
        Rater { values: self.values, with_grundy: self.with_grundy }
    }

    pub fn worth(&mut self, position: &R::Position) -> Answered<Worth> {
        let goal = self.goal;
        self.rater().worth(position, goal)
    }

    pub fn grundy(&mut self, position: &R::Position) -> Answered<Option<i64>> {
        self.with_grundy.then(|| Ok(self.values.worth(position, Goal::Grundy)?.value)).transpose()
    }

    /// `None` if no move is best, as in a lost position.
    fn standard(&mut self, position: &R::Position) -> Answered<Option<Standard>> {
        let (mut goal, mut worth) = (self.goal, self.worth(position)?);
        if goal == Goal::Outcome && worth.value < 0 {
            return Ok(None);
        } else if goal == Goal::Outcome && worth.value > 0 && !self.play_ends(position)? {
            // Moves that only keep a win might go on for ever.
            (goal, worth) = (Goal::Distance, self.values.worth(position, Goal::Distance)?);
        }
        let needs_progress = self.values.cyclic()
            && match goal {
                Goal::Cost => self.generator.mover(position) == Player::First,
                _ => goal == Goal::Score && worth.value > 0,
            };
        Ok(Some(Standard { goal, worth, needs_progress }))
    }

    fn play_ends(&mut self, position: &R::Position) -> Answered<bool> {
        // Only a game that ends has Grundy values.
        Ok(self.with_grundy || self.values.play_ends(self.generator, position)?)
    }

    fn among_children<T>(
        &mut self,
        position: &R::Position,
        work: fn(&mut Self, &R::Position, Option<Standard>) -> Answered<T>,
    ) -> Answered<T> {
        let standard = self.standard(position)?;
        self.values.expect_children(self.goal == Goal::Outcome);
        let done = work(self, position, standard);
        self.values.expect_children(false);
        done
    }

    /// The first best move by `prefer`, then move order; or the one that a theory claims. Where a
    /// large game is won quickly, a move that is hard to value is passed over.
    pub fn best_move(&mut self, position: &R::Position) -> Answered<Option<StepOf<R>>> {
        self.among_children(position, Self::first_best)
    }

    fn first_best(
        &mut self,
        position: &R::Position,
        standard: Option<Standard>,
    ) -> Answered<Option<StepOf<R>>> {
        let Some(standard) = standard else { return Ok(None) };
        if standard.goal != Goal::Distance
            && let Some(step) = self.values.known_move(self.generator, position)?
        {
            return Ok(Some(step));
        }
        let reach = self.values.reach(position);
        // Showing that an earlier move does not win could take far longer than the win itself.
        let is_brief = standard.goal == Goal::Outcome
            && standard.worth.value > 0
            && !self.with_grundy
            && self.values.is_won_quickly(position)?;
        if is_brief || self.generator.traits().has_prefer && !self.values.is_sparing() {
            let mut steps = Vec::new();
            match reach {
                None => steps = self.generator.all_moves(position)?,
                Some(reach) => {
                    self.generator.moves_near_ends(position, reach, &mut |step| {
                        steps.push(step);
                        ControlFlow::Continue(())
                    })?;
                }
            }
            steps.sort_by_key(|step| std::cmp::Reverse(step.prefer));
            for step in steps {
                let is_best = match is_brief {
                    true => self.values.shows_win(position, &step)?,
                    false => self.rater().is_best(&step, standard)?,
                };
                if is_best {
                    return Ok(Some(step));
                }
            }
            return if reach.is_some() { decline(TOO_MANY_MOVES) } else { Ok(None) };
        }
        // There may be 10^18 moves, so they are not listed first.
        let (mut rater, mut found) =
            (Rater { values: &mut *self.values, with_grundy: self.with_grundy }, Ok(None));
        self.generator.moves_near_ends(position, reach.unwrap_or(usize::MAX), &mut |step| {
            found = rater.is_best(&step, standard).map(|is_best| is_best.then_some(step));
            if matches!(found, Ok(None)) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        if let Ok(Some(step)) = &found {
            // Refuses a text that names two different moves.
            self.generator.play(position, &step.label)?;
        } else if reach.is_some() && found.is_ok() {
            return decline(TOO_MANY_MOVES);
        }
        found
    }

    pub fn valued_moves(&mut self, position: &R::Position) -> Answered<Vec<ValuedMove<R::Move>>> {
        self.among_children(position, Self::value_each)
    }

    fn value_each(
        &mut self,
        position: &R::Position,
        standard: Option<Standard>,
    ) -> Answered<Vec<ValuedMove<R::Move>>> {
        let steps = self.generator.all_moves(position)?;
        let valued = steps.into_iter().map(|step| {
            let is_best =
                standard.map_or(Ok(false), |standard| self.rater().is_best(&step, standard))?;
            let worth = self.goal.through(step.edge, self.worth(&step.child)?)?;
            Ok(ValuedMove {
                worth,
                grundy: self.grundy(&step.child)?,
                exits: None,
                is_best,
                again: step.edge.again,
                label: step.label,
                chance: None,
            })
        });
        valued.collect()
    }

    /// Best play to the end, or until a position comes round again. Without distances, a player
    /// who has lost makes the first legal move.
    pub fn line(&mut self, start: &R::Position) -> Answered<Vec<R::Move>> {
        let (mut position, mut seen, mut line) = (start.clone(), HashSet::new(), Vec::new());
        while line.len() < LONGEST_LINE && seen.insert(position.clone()) {
            let mut next = self.best_move(&position)?;
            if next.is_none() && self.generator.traits().kind == Kind::Outcome {
                self.generator.moves(&position, &mut |step| {
                    next = Some(step);
                    ControlFlow::Break(())
                })?;
            }
            let Some(step) = next else { break };
            // Refuses a text that names two different moves.
            self.generator.play(&position, &step.label)?;
            line.push(step.label);
            position = step.child;
        }
        Ok(line)
    }
}
