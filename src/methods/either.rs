//! Two ways to do one method's work, for rules of two shapes.

use super::{Advice, Aim, Context, LineValues, RuleMethod, SweepExtent};
use crate::game::{Answered, Goal, Unanswered, Worth};
use crate::schedule::{Bid, Method, Task, Turn};

/// The second bids only where the first declines.
pub(super) struct Either<A, B> {
    pub first: A,
    pub second: B,
    /// The latest bid was the second's.
    pub is_second: bool,
}

impl<P, A: RuleMethod<P>, B: RuleMethod<P>> RuleMethod<P> for Either<A, B> {
    fn method(&self) -> Method {
        self.first.method()
    }

    fn known(&mut self, position: &P, goal: Goal) -> Option<Worth> {
        self.first.known(position, goal).or_else(|| self.second.known(position, goal))
    }

    fn shows_end(&mut self, position: &P) -> bool {
        self.first.shows_end(position) || self.second.shows_end(position)
    }

    fn bid(&mut self, task: &Task<P>) -> Answered<Bid> {
        let first = self.first.bid(task);
        self.is_second = matches!(first, Err(Unanswered::Declined(_)));
        if !self.is_second {
            return first;
        }
        match self.second.bid(task) {
            Err(Unanswered::Declined(_)) => first,
            second => second,
        }
    }

    fn run(&mut self, task: &Task<P>, turn: &mut Turn, context: Context<P>) -> Answered<bool> {
        let ran = match self.is_second {
            true => self.second.run(task, turn, context),
            false => self.first.run(task, turn, context),
        };
        match ran {
            // If it will go on declining, the next bid is the other's, or the first's reason.
            Err(Unanswered::Declined(_)) if !self.is_second && self.first.bid(task).is_err() => {
                Ok(false)
            }
            Err(Unanswered::Declined(_)) if self.is_second && self.second.bid(task).is_err() => {
                Ok(false)
            }
            ran => ran,
        }
    }

    fn take_lines(&mut self, sweep: &SweepExtent) -> Answered<u64> {
        self.first.take_lines(sweep)
    }

    fn line(&mut self, first: &P, len: usize) -> Answered<LineValues<'_>> {
        self.first.line(first, len)
    }

    fn advise(&mut self, position: &P, aim: Aim) -> Answered<Advice> {
        self.second.advise(position, aim)
    }

    fn explain(&self) -> Vec<String> {
        [self.first.explain(), self.second.explain()].concat()
    }
}
