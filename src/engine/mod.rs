//! Solving in terms of positions and moves, for rule files and Rust games alike.

mod analysis;
mod expectations;
mod keys;
mod layouts;
mod partisan;
mod portfolio;
mod regions;
mod rule_file;
mod rust_chance;
mod rust_game;
mod scheduled;
mod shared_graph;
mod sums;
mod value_tables;

use std::fmt::Debug;
use std::hash::Hash;
use std::ops::ControlFlow;

pub(crate) use analysis::{Analyst, ValuedMove};
pub(crate) use expectations::{BoundsTable, Expectations, Expected, MoveChance, Ranked};
pub(crate) use keys::Solved;
pub(crate) use partisan::{SavedForms, Valuer, allow_values};
pub(crate) use portfolio::{Alarm, Vetting};
pub(crate) use rule_file::{RuleMoves, bits, is_vast};
pub(crate) use rust_game::RustMoves;
pub(crate) use scheduled::Engine;
pub(crate) use shared_graph::{SharedGraph, Sharer};
pub(crate) use sums::{add_up, first_move_to};

pub(crate) use crate::game::{Answered, Unanswered, decline, unless_declined};
use crate::game::{
    Assumed, Budget, ChanceSpace, Edge, Goal, Luck, Pace, Player, Result, Traits, Worth,
};
use crate::lang::Move;
use crate::schedule::Method;

/// A legal move, and what it leads to. A move that draws at random has one for each result.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step<M, P> {
    pub label: M,
    pub child: P,
    pub edge: Edge,
    pub prefer: i64,
    pub luck: Option<Box<Luck>>,
}

impl<M, P> Step<M, P> {
    pub fn starts_move(&self) -> bool {
        self.luck.as_ref().is_none_or(|luck| luck.is_first)
    }

    /// The results of each move.
    pub fn moves(steps: &[Self]) -> impl Iterator<Item = &[Self]> {
        steps.chunk_by(|_, next| !next.starts_move())
    }
}

/// A game of chance over keys, and any dense table for it.
pub(crate) type ChanceParts<P> = (Box<dyn ChanceSpace<P>>, Option<Box<dyn BoundsTable<P>>>);

pub(crate) type StepOf<R> = Step<<R as MoveGenerator>::Move, <R as MoveGenerator>::Position>;

/// Knows a game's rules, and plays real positions by them: never symmetric stand-ins.
pub(crate) trait MoveGenerator: Send + Sized + 'static {
    type Position: Clone + Eq + Hash + Debug + Send + Sync + 'static;
    type Move: Clone + Eq + Debug + Send + 'static;

    fn traits(&self) -> Traits;

    fn budget(&self) -> &Budget;

    /// A generator of the same game, under another budget or for another thread.
    fn with_budget(&self, budget: Budget) -> Self;

    /// An engine for this game, under this generator's budget.
    fn engine(&self, method: Method, pace: Pace) -> Engine<Self::Position>;

    fn chance(&self) -> ChanceParts<Self::Position>;

    /// Those that are in use.
    fn assumed_symmetries(&self) -> Assumed {
        Assumed::default()
    }

    /// Solves every position that can be reached, under the keys of `engine`.
    fn solve_all(
        &mut self,
        engine: &mut Engine<Self::Position>,
        starts: &[Self::Position],
        goals: &[Goal],
    ) -> Result<Solved<Self::Position>> {
        engine.solve_all(starts, goals)
    }

    /// What in the rules, if anything, rules out Grundy values before a position is looked at.
    fn why_no_grundy(&self) -> Option<&'static str> {
        self.traits().puzzle.then_some("it has one player")
    }

    fn mover(&self, position: &Self::Position) -> Player;

    /// Hands over the legal moves in move order. If the game is over, gives its value instead.
    fn moves(
        &mut self,
        position: &Self::Position,
        each: &mut dyn FnMut(StepOf<Self>) -> ControlFlow<()>,
    ) -> Result<Option<i64>>;

    /// The same, where only arguments within `reach` of an end of their ranges need be tried.
    fn moves_near_ends(
        &mut self,
        position: &Self::Position,
        _reach: usize,
        each: &mut dyn FnMut(StepOf<Self>) -> ControlFlow<()>,
    ) -> Result<Option<i64>> {
        self.moves(position, each)
    }

    /// Every legal move, once each.
    fn all_moves(&mut self, position: &Self::Position) -> Result<Vec<StepOf<Self>>> {
        let (mut steps, mut room, budget) = (Vec::new(), Ok(()), self.budget().clone());
        self.moves(position, &mut |step| {
            steps.push(step);
            if steps.len().is_multiple_of(1024) {
                room = budget.poll();
            }
            if steps.len() == steps.capacity() && room.is_ok() {
                room = budget.admit(4 * size_of_val(&steps[..]) as u64);
            }
            if room.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        room.and_then(|()| self.distinct(position, steps))
    }

    /// Each result of a move; none if it is not legal.
    fn play(&mut self, position: &Self::Position, label: &Self::Move) -> Result<Vec<StepOf<Self>>>;

    /// The result of a move that a method has found in the rules.
    fn play_advised(
        &mut self,
        _position: &Self::Position,
        _label: &Move,
    ) -> Result<Option<StepOf<Self>>> {
        Ok(None)
    }

    /// Drops repeats from a position's full list of moves.
    fn distinct(
        &self,
        _position: &Self::Position,
        steps: Vec<StepOf<Self>>,
    ) -> Result<Vec<StepOf<Self>>> {
        Ok(steps)
    }

    /// The components of a sum; `None` for any other position.
    fn components(_position: &Self::Position) -> Option<&[Self::Position]> {
        None
    }

    /// The valuer as the source of this position's worth, if no other solver can find that.
    fn by_valuer<'a>(
        _valuer: &'a mut Valuer,
        _position: &Self::Position,
    ) -> Option<&'a mut dyn Values<Self>> {
        None
    }

    /// A move in one component, as a move of the sum.
    fn in_sum(_components: &[Self::Position], _index: usize, step: StepOf<Self>) -> StepOf<Self> {
        step
    }

    /// The moves, legal or not, whose one argument is one of these.
    fn moves_by(&self, _arguments: &[i64]) -> Vec<Self::Move> {
        Vec::new()
    }

    /// Whether the rules prove that all play from this position, which is no sum, ends.
    fn proves_end(&mut self, position: &Self::Position) -> Result<bool>;

    /// Does without a claim in the rules that the work which has just failed found wanting. Gives its
    /// name, if there was one.
    fn drop_doubted(&mut self) -> Option<&'static str> {
        None
    }

    /// Whether its integers are so large, or so many, that solving it is plainly long.
    fn is_vast(&self, _position: &Self::Position) -> bool {
        false
    }

    /// Roughly how much there is to copy in a position.
    fn cells(&self, _position: &Self::Position) -> usize {
        1
    }

    /// The position as a message shows it.
    fn describe(&self, position: &Self::Position) -> String;

    /// Which of two positions makes the simpler example.
    fn compare_sizes(&self, a: &Self::Position, b: &Self::Position) -> std::cmp::Ordering;

    /// The value of a finished game; `None` if there are moves.
    fn ending(&mut self, position: &Self::Position) -> Result<Option<i64>> {
        self.moves(position, &mut |_| ControlFlow::Break(()))
    }
}

/// Something that knows what some positions are worth: the engine, a table or a theory.
pub(crate) trait Values<R: MoveGenerator> {
    fn worth(&mut self, position: &R::Position, goal: Goal) -> Answered<Worth>;

    /// Whether the [rank](Goal::rank) is at least `bound`, which may be quicker to find than it is.
    fn reaches(&mut self, position: &R::Position, goal: Goal, bound: i64) -> Answered<bool> {
        Ok(goal.rank(self.worth(position, goal)?) >= bound)
    }

    /// Whether a position is won in a few moves, in a game too large to be sure of valuing the others.
    fn is_won_quickly(&mut self, _position: &R::Position) -> Answered<bool> {
        Ok(false)
    }

    /// Whether a brief look shows that a move from such a position wins. It does for some move.
    fn shows_win(&mut self, _position: &R::Position, _step: &StepOf<R>) -> Answered<bool> {
        Ok(false)
    }

    /// Says whether [`reaches`](Self::reaches) is asked about children, whose moves are ordered apart.
    fn expect_children(&mut self, _are_children: bool) {}

    /// The number of moves to the end. A theory's may be too large for a [`Worth`].
    fn distance(&mut self, position: &R::Position) -> Answered<Option<u64>> {
        Ok(self.worth(position, Goal::Distance)?.finite_distance().map(u64::from))
    }

    /// Whether values are at hand only for a few positions, so that listing moves may be in vain.
    fn is_sparing(&self) -> bool {
        false
    }

    /// If a position that has been valued has too many moves to list, how far from the ends of its
    /// arguments' ranges a move of each value is to be found.
    fn reach(&self, _position: &R::Position) -> Option<usize> {
        None
    }

    /// Whether play is known to be able to go round.
    fn cyclic(&self) -> bool {
        false
    }

    /// Whether all play from a position that has been valued is shown to end. If not, moves that only
    /// keep a win might go on for ever.
    fn play_ends(&mut self, generator: &mut R, position: &R::Position) -> Answered<bool> {
        Ok(generator.proves_end(position)?)
    }

    /// A move that keeps the value, if one is known without a search.
    fn known_move(
        &mut self,
        _generator: &mut R,
        _position: &R::Position,
    ) -> Answered<Option<StepOf<R>>> {
        Ok(None)
    }
}
