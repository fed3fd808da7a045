//! Expected values in games of chance: within certain bounds, as fractions, or modulo a number.
//! `docs/chance.md` describes the method.
//!
//! A [`Walk`] finds the strongly connected components of a game, children first. One without a cycle
//! is a weighted sum. Any other becomes a [`Model`](model::Model), which `component` solves.

mod component;
mod elimination;
mod end_components;
mod intervals;
mod iteration;
mod long_floats;
mod merger;
mod model;
mod numbers;
mod strategies;
#[cfg(test)]
mod tests;
mod walk;

pub(crate) use intervals::Intervals;
pub(crate) use numbers::{Arithmetic, Fraction, Rationals, Residues};
pub(crate) use walk::Walk;

use crate::game::{Answered, Budget, Kind, Player, Traits, decline};

/// The work that may still be done. Running out declines.
pub(crate) struct Fuel {
    left: u64,
    unpolled: u64,
    budget: Budget,
}

impl Fuel {
    pub const OUT: &str = "that needs more work";

    pub fn new(left: u64, budget: &Budget) -> Self {
        Self { left, unpolled: 0, budget: budget.clone() }
    }

    pub fn left(&self) -> u64 {
        self.left
    }

    #[inline]
    fn burn(&mut self, work: u64) -> Answered<()> {
        self.left = self.left.saturating_sub(work);
        self.unpolled += work;
        if self.unpolled >= 1 << 16 {
            self.budget.charge(std::mem::take(&mut self.unpolled))?;
        }
        if self.left == 0 { decline(Self::OUT) } else { Ok(()) }
    }

    /// Does some work with no more than `most` of the fuel. `None` if that runs out.
    fn lend<T>(
        &mut self,
        most: u64,
        work: impl FnOnce(&mut Self) -> Answered<T>,
    ) -> Answered<Option<T>> {
        let kept = self.left.saturating_sub(most);
        self.left -= kept;
        let done = crate::game::unless_declined(work(self));
        self.left += kept;
        self.burn(0)?;
        Ok(done?)
    }
}

/// What a game is played for.
#[derive(Clone, Copy)]
pub(crate) struct Stakes(pub Traits);

impl Stakes {
    pub fn maximizes(self, mover: Player) -> bool {
        self.0.kind != Kind::Cost || mover == Player::Second
    }

    /// Whether the next position's value is the opponent's. The mover's is then what that leaves
    /// of the [`whole`](Self::whole).
    #[inline]
    fn flips(self, again: bool) -> bool {
        !again && self.0.kind != Kind::Cost
    }

    /// What the two players' values add up to.
    #[inline]
    fn whole(self) -> i64 {
        (self.0.kind == Kind::Outcome).into()
    }

    /// The value of a finished game, from its outcome, score or cost.
    pub fn at_end<A: Arithmetic>(self, numbers: &A, end: i64) -> A::Number {
        match self.0.kind {
            Kind::Outcome if end == 0 => numbers.chance(crate::game::Odds { weight: 1, total: 2 }),
            Kind::Outcome => numbers.integer((end > 0).into()),
            Kind::Cost if end == crate::game::Worth::INFINITE => numbers.infinite(),
            Kind::Score | Kind::Cost => numbers.integer(end),
        }
    }

    /// The value of endless play.
    pub fn endless<A: Arithmetic>(self, numbers: &A, mover: Player) -> A::Number {
        match (self.0.kind, self.0.endless_winner) {
            (Kind::Cost, _) => numbers.infinite(),
            (Kind::Outcome, _) if self.0.puzzle => numbers.integer(0),
            (Kind::Outcome, Some(winner)) => numbers.integer((winner == mover).into()),
            _ => self.at_end(numbers, 0),
        }
    }
}
