//! The methods that rest on a shape in the rules, a folder each. `docs/solvers.md` describes them.

mod boxes;
mod dense;
mod either;
mod heaps;
mod takes;
mod tracer;
mod trend;

use std::sync::Arc;

pub(crate) use dense::ExpectationTables;
use either::Either;
pub(crate) use heaps::{Heaps, Period, PeriodSearch};
use takes::Takes;
use tracer::Tracer;
use trend::Trend;

use crate::compile::Variant;
use crate::game::{Answered, Assumed, Budget, Goal, Theorem, Worth, decline};
use crate::lang::{Given, Machine, Move, Position, Program, Setting};
use crate::schedule::{Bid, Method, Task, Turn};

/// Why a method does not apply, worded to follow "since".
pub(crate) type Obstacle = &'static str;

/// The price of a look at the rules. A game that a search solves sooner needs none.
pub(crate) const PRICE_OF_A_LOOK: u64 = 1 << 14;

/// Each of these methods, for one game.
pub(crate) fn for_rules(variant: &Variant, budget: &Budget) -> Vec<Box<dyn RuleMethod<Position>>> {
    vec![
        Box::new(Takes::new(variant, budget, Method::Base)),
        Box::new(Heaps::new(variant, budget)),
        Box::new(boxes::Boxes::new(variant, budget, Method::Sieve)),
        Box::new(Either {
            first: boxes::Boxes::new(variant, budget, Method::Thresholds),
            second: Takes::new(variant, budget, Method::Thresholds),
            is_second: false,
        }),
        Box::new(dense::Dense::new(variant, budget)),
    ]
}

/// A method that works on positions, none of which is a sum. It is asked only about what its
/// [`Method`] accepts.
pub(crate) trait RuleMethod<P>: Send {
    fn method(&self) -> Method;

    fn known(&mut self, position: &P, goal: Goal) -> Option<Worth>;

    /// Whether what it knows shows that all play from a position ends.
    fn shows_end(&mut self, position: &P) -> bool;

    fn bid(&mut self, task: &Task<P>) -> Answered<Bid>;

    /// Says whether the starts are now known. If not, it has a new bid to make.
    fn run(&mut self, task: &Task<P>, turn: &mut Turn, context: Context<P>) -> Answered<bool>;

    /// What the starts reach, after a run for every position.
    fn reachable(&mut self, _goal: Goal) -> Answered<Reachable<'_, P>> {
        decline("it does not list every position")
    }

    /// Gets ready to answer a sweep a [`line`](Self::line) at a time. Gives the work that it took.
    fn take_lines(&mut self, _sweep: &SweepExtent) -> Answered<u64> {
        decline(ONE_AT_A_TIME)
    }

    /// The values of `len` starts from `first`, in which the sweep's field counts up.
    fn line(&mut self, _first: &P, _len: usize) -> Answered<LineValues<'_>> {
        decline(ONE_AT_A_TIME)
    }

    /// How many starts of a line are lost, if that takes no look at each.
    fn count_losses(&mut self, _first: &P, _len: usize) -> Answered<usize> {
        decline("it must look at each start")
    }

    /// If a position has too many moves to list, how far from the ends of its arguments' ranges a
    /// move of each value is to be found.
    fn reach(&self, _position: &P) -> Option<usize> {
        None
    }

    /// A move from the position that was last valued, if it can find one without listing them all.
    fn advise(&mut self, _position: &P, _aim: Aim) -> Answered<Advice> {
        Ok(Advice::Unknown)
    }

    /// The theorem on which it has answered since the last call, if any.
    fn take_theorem(&mut self) -> Option<Arc<Theorem>> {
        None
    }

    /// Adds what its answers since the last call assume.
    fn take_assumed(&mut self, _assumed: &mut Assumed) {}

    /// What kept its theorem from rules that came close, worded to follow "since".
    fn near_miss(&self) -> Option<String> {
        None
    }

    /// What it has done, in sentences for `--explain`.
    fn explain(&self) -> Vec<String>;
}

const ONE_AT_A_TIME: Obstacle = "it takes one start at a time";

/// What a move is wanted for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aim {
    /// To keep the position's value.
    Keep(Goal),
    /// To leave this Grundy value.
    Leave(i64),
}

pub(crate) enum Advice {
    Move(Move),
    NoMove,
    /// The moves must be listed.
    Unknown,
}

/// What else a method may want to know when it runs.
pub(crate) struct Context<'a, P> {
    /// Starts that a sweep is about to ask for.
    pub upcoming: &'a [P],
    /// Positions far into the game will be asked about too.
    pub wants_line: bool,
    /// How many positions the rival search has solved, and a sample of them.
    pub searched: &'a dyn Fn() -> (usize, Vec<P>),
}

/// Every position that some starts reach, in a game without cycles.
pub(crate) struct Reachable<'a, P> {
    pub len: usize,
    pub ends: u64,
    pub entry: Box<dyn Fn(usize) -> Option<(P, Worth)> + 'a>,
}

/// A sweep whose innermost setting is a field, and which asks for one value and no moves.
pub(crate) struct SweepExtent<'a> {
    pub field: usize,
    /// The greatest value of each field.
    pub tops: &'a [usize],
    pub rows: u128,
    /// The settings of the last row.
    pub last: &'a Given,
    pub goal: Goal,
    /// A theory could answer instead, so much work outside the sweep is not worth it.
    pub has_theory: bool,
}

pub(crate) enum LineValues<'a> {
    /// The offset of each start that is lost. The rest are won.
    Losses(&'a [u32]),
    Grundy(&'a [u16]),
}

/// Whether, as one field counts up, neither a field that is not given nor a `require` follows it.
fn starts_lie_on_a_line(
    program: &Program,
    machine: &mut Machine,
    given: &Given,
    field: usize,
) -> bool {
    let mut trends = vec![Trend::Fixed; program.fields.len()];
    trends[field] = Trend::Unknown;
    let defaults = program.fields.iter().enumerate().filter(|it| !given.has(Setting::Field(it.0)));
    let requires = program.requires.iter().map(|require| &require.condition);
    defaults.map(|(_, field)| &field.start).chain(requires).all(|thunk| {
        Tracer::new(program, machine, trends.clone()).thunk(thunk).is_some_and(|it| it.is_fixed())
    })
}

/// Fails unless a move that lowers fields cannot lower the stage, which would be an error.
fn confirm_stage(program: &Program, machine: &mut Machine) -> Result<(), Obstacle> {
    let Some(stage) = program.stage.as_ref().filter(|_| program.part.is_none()) else {
        return Ok(());
    };
    let fields = (0..program.fields.len()).map(Trend::Itself).collect();
    match Tracer::new(program, machine, fields).thunk(stage) {
        Some(trend) if trend.falls() => Ok(()),
        _ => Err("its `stage` would go unchecked"),
    }
}
