//! The side solver for games of chance: a walk of the graph in each kind of number, and a dense table.

use super::MoveGenerator;
use crate::chance::{Arithmetic, Fraction, Fuel, Intervals, Rationals, Residues, Stakes, Walk};
use crate::game::{
    Answered, Budget, ChanceSpace, Error, ErrorKind, Expectation, Luck, Result, Unanswered,
    decline, unless_declined,
};
use crate::schedule::Method;

/// A game that is solved with this much work is not surveyed for a dense table.
const PRICE_OF_A_SURVEY: u64 = 1 << 16;
/// The walk first gets one part in so many of the table's work.
const FIRST_SHARE: u64 = 64;
/// Iteration's slack is at first this part of the precision that is wanted.
const FIRST_SLACK: f64 = 3e-5;

/// A dense table of bounds.
pub(crate) trait BoundsTable<P>: Send {
    fn bounds(&mut self, position: &P) -> Option<[f64; 2]>;
    /// The work of filling one that has this position.
    fn price(&mut self, position: &P) -> Answered<u64>;
    /// False if that proves to need a new price.
    fn fill(&mut self) -> Answered<bool>;
    fn explain(&self) -> Vec<String>;
}

/// A value, and its [rank](crate::chance).
pub(crate) type Ranked<N> = (N, u64);

#[derive(Clone, Debug)]
pub(crate) struct Expected {
    pub expectation: Expectation,
    /// The bounds before they were widened to hold the digits shown.
    pub bounds: [f64; 2],
    /// If it is known, whether or not it was asked for.
    pub fraction: Option<Fraction>,
    pub shows_fraction: bool,
    pub residue: Option<u64>,
}

/// What a valued move has besides in a game of chance.
#[derive(Clone, Debug)]
pub(crate) struct MoveChance {
    pub expected: Expected,
    /// For each result, whether it gives another turn, and its luck.
    pub results: Vec<(bool, Option<Box<Luck>>)>,
}

pub(crate) struct Expectations<P> {
    stakes: Stakes,
    budget: Budget,
    method: Method,
    space: Box<dyn ChanceSpace<P>>,
    table: Result<Box<dyn BoundsTable<P>>, &'static str>,
    slack: f64,
    walks: Walks,
    /// Of the walk in bounds, since the last table.
    work: u64,
}

#[derive(Default)]
struct Walks {
    bounded: Option<Walk<Intervals>>,
    exact: Option<Walk<Rationals>>,
    modular: Option<Walk<Residues>>,
}

impl<P> Expectations<P> {
    pub fn new<R: MoveGenerator<Position = P>>(
        generator: &R,
        method: Method,
        precision: f64,
    ) -> Result<Self> {
        let (space, table) = generator.chance();
        let table = match method {
            Method::Auto | Method::Dense => table.ok_or("it needs a rule file"),
            Method::Retrograde | Method::Search | Method::Memo => Err("another method was named"),
            _ => return Err(cannot_serve(method, "moves draw at random")),
        };
        let (stakes, budget) = (Stakes(generator.traits()), generator.budget().clone());
        Ok(Self {
            stakes,
            budget,
            method,
            space,
            table,
            slack: FIRST_SLACK * precision,
            walks: Walks::default(),
            work: 0,
        })
    }

    pub fn space(&self) -> &dyn ChanceSpace<P> {
        &*self.space
    }

    /// Walks from a position, and again with wider keys for as long as it outgrows them.
    fn walk<A: Arithmetic>(
        &mut self,
        position: &P,
        pick: fn(&mut Walks) -> &mut Option<Walk<A>>,
        numbers: &dyn Fn() -> A,
        most_work: u64,
    ) -> Answered<Ranked<A::Number>> {
        let mut fuel = Fuel::new(most_work, &self.budget);
        self.space.make_room(position, None)?;
        loop {
            let (stakes, is_wide) = (self.stakes, self.space.is_wide());
            let walk =
                pick(&mut self.walks).get_or_insert_with(|| Walk::new(numbers(), stakes, is_wide));
            let key = self.space.key(position).map_err(Unanswered::Failed);
            match key.and_then(|key| walk.solve(&mut *self.space, key, &mut fuel)) {
                Err(Unanswered::Failed(error))
                    if self.space.make_room(position, Some(&error))? =>
                {
                    self.walks = Walks::default();
                }
                found => {
                    self.work += most_work - fuel.left();
                    return found;
                }
            }
        }
    }

    /// Declines if the walk takes more than so much work.
    pub fn walked_bounds(&mut self, position: &P, most_work: u64) -> Answered<Ranked<[f64; 2]>> {
        let slack = self.slack;
        self.walk(position, |it| &mut it.bounded, &|| Intervals::new(slack), most_work)
    }

    pub fn bounds(&mut self, position: &P) -> Result<Ranked<[f64; 2]>> {
        let mut price = if self.method == Method::Dense { 0 } else { PRICE_OF_A_SURVEY };
        let mut is_priced = false;
        loop {
            let table = match &mut self.table {
                Ok(table) => table,
                Err(obstacle) if self.method == Method::Dense => {
                    return Err(cannot_serve(self.method, obstacle));
                }
                Err(_) => {
                    return self.walked_bounds(position, u64::MAX).map_err(Unanswered::into_error);
                }
            };
            if let Some(bounds) = table.bounds(position) {
                return Ok((bounds, 0));
            } else if self.work < price
                && let Some(found) =
                    unless_declined(self.walked_bounds(position, price - self.work))?
            {
                return Ok(found);
            }
            if self.method != Method::Dense
                && self.walks.bounded.as_ref().is_some_and(Walk::merges_most)
            {
                self.table = Err("most results of a move are alike, and a table would round each");
            }
            let Ok(table) = &mut self.table else { continue };
            let step = if is_priced { table.fill().map(|_| 0) } else { table.price(position) };
            match step {
                Ok(_) if is_priced => (self.work, price, is_priced) = (0, 0, false),
                Ok(_) if self.method == Method::Dense => is_priced = true,
                Ok(work) => (price, is_priced) = (work / FIRST_SHARE, true),
                Err(Unanswered::Declined(obstacle)) => self.table = Err(obstacle),
                Err(Unanswered::Failed(error)) if error.kind() == ErrorKind::Memory => {
                    self.table = Err("it ran out of memory")
                }
                Err(Unanswered::Failed(error)) => return Err(error),
            }
        }
    }

    /// Forgets the bounds if less slack would give closer ones, and says whether it did.
    pub fn tighten(&mut self) -> bool {
        let helps = self.slack > 0.0
            && self.walks.bounded.as_ref().is_some_and(|it| it.numbers.has_iterated.get());
        if helps {
            (self.slack, self.walks.bounded) = (0.0, None);
        }
        helps
    }

    pub fn fraction(&mut self, position: &P, most_work: u64) -> Answered<Ranked<Fraction>> {
        self.walk(position, |it| &mut it.exact, &|| Rationals, most_work)
    }

    /// `None` for an infinite cost. It declines where somebody has a choice, or a divisor vanishes.
    pub fn residue(&mut self, position: &P, modulus: u64) -> Answered<Option<u64>> {
        if self.walks.modular.take_if(|it| it.numbers.modulus != modulus).is_none()
            && self.walks.modular.as_ref().is_some_and(|it| it.numbers.has_failed())
        {
            return decline("it has failed before");
        }
        let (residue, _) =
            self.walk(position, |it| &mut it.modular, &|| Residues::new(modulus), u64::MAX)?;
        Ok((residue != Residues::INFINITE).then_some(residue))
    }

    /// The bounds of just what can be reached from these starts.
    pub fn solve_all(&mut self, starts: &[P]) -> Result<&Walk<Intervals>> {
        self.walks.bounded = None;
        self.for_all(starts, |own, start| own.walked_bounds(start, u64::MAX).map(drop))?;
        Ok(self.walks.bounded.as_ref().expect("there is a start"))
    }

    /// The same in fractions.
    pub fn solve_all_exactly(&mut self, starts: &[P], most_work: u64) -> Result<&Walk<Rationals>> {
        self.walks.exact = None;
        self.for_all(starts, |own, start| own.fraction(start, most_work).map(drop))?;
        Ok(self.walks.exact.as_ref().expect("there is a start"))
    }

    /// Wider keys forget the earlier starts, which are then gone through again.
    fn for_all(
        &mut self,
        starts: &[P],
        mut solve: impl FnMut(&mut Self, &P) -> Answered<()>,
    ) -> Result<()> {
        loop {
            let before = self.space.generation();
            starts
                .iter()
                .try_for_each(|start| solve(self, start))
                .map_err(Unanswered::into_error)?;
            if starts.len() == 1 || self.space.generation() == before {
                return Ok(());
            }
        }
    }

    pub fn explain(&self) -> Vec<String> {
        let mut lines = match &self.table {
            Ok(table) => table.explain(),
            Err(obstacle) => vec![format!("dense: declined, since {obstacle}.")],
        };
        let Walks { bounded, exact, modular } = &self.walks;
        let counts = [
            (bounded.as_ref().map(|it| it.entries().count()), "within bounds"),
            (exact.as_ref().map(|it| it.entries().count()), "in fractions"),
            (modular.as_ref().map(|it| it.entries().count()), "as residues"),
        ];
        lines.extend(counts.into_iter().filter_map(|(count, how)| {
            Some(format!(
                "A walk of the graph solved {} {how}.",
                crate::text::counted(count?, "position")
            ))
        }));
        lines
    }
}

fn cannot_serve(method: Method, reason: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("--method {method} cannot serve, since {reason}"))
        .help("leave out --method")
}

impl BoundsTable<crate::lang::Position> for crate::methods::ExpectationTables {
    fn bounds(&mut self, position: &crate::lang::Position) -> Option<[f64; 2]> {
        self.bounds(position)
    }

    fn price(&mut self, position: &crate::lang::Position) -> Answered<u64> {
        self.price(position)
    }

    fn fill(&mut self) -> Answered<bool> {
        self.fill()
    }

    fn explain(&self) -> Vec<String> {
        self.explain()
    }
}
