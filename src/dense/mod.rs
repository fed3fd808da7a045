//! Outcomes for a whole box of positions at once, in games of a few integers whose rules have a
//! shape that allows it. `docs/solvers.md` describes the shapes.

mod caps;
mod heaps;
mod shifts;
mod table;
#[cfg(test)]
mod tests;
mod tracer;
mod trend;

pub(crate) use heaps::Heaps;
pub(crate) use table::{Reachable, Tables};
use tracer::Tracer;
use trend::Trend;

use crate::compile::{Cap, Thresholds, Variant};
use crate::game::{Budget, ErrorKind, Kind, Result};
use crate::lang::{Given, Machine, Position, Program, Setting, Type, Value};
use crate::solve::Sieve;

/// Why a method does not apply, worded to follow "since".
pub(crate) type Obstacle = &'static str;

/// Smaller boxes are left to the general solvers, which start sooner.
const SMALLEST_BOX: u128 = 1 << 12;
/// Larger ones would take minutes, and a search may need only a little of them.
const LARGEST_BOX: u128 = 1 << 40;
const LARGEST_TABLE: u64 = 4 << 30;

enum Shape {
    Shifts,
    Capped(Cap),
}

/// The ways to solve a box.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BoxMethod {
    Sieve,
    Thresholds,
}

enum Table {
    /// With the field on each axis.
    Sieve(Sieve, Vec<usize>),
    Thresholds(Box<Thresholds>),
}

pub(crate) struct Dense {
    variant: Variant,
    budget: Budget,
    machine: Machine,
    pub method: BoxMethod,
    /// Found when first needed.
    shape: Option<Result<Shape, Obstacle>>,
    table: Option<Table>,
    /// The greatest value of each field in the table.
    tops: Vec<usize>,
    /// The sizes of box that are worth a try.
    smallest_box: u128,
    largest_box: u128,
}

impl Dense {
    pub fn new(variant: &Variant, budget: &Budget, method: BoxMethod) -> Result<Self, Obstacle> {
        let program = variant.program();
        confirm_plain(variant)?;
        if program.part.is_some() {
            return Err("its moves split positions");
        } else if !(1..=8).contains(&program.fields.len())
            || program.fields.iter().any(|field| field.ty != Type::Int)
        {
            return Err("a position is not a few integers");
        }
        Ok(Self {
            machine: Machine::new(variant.setup.clone(), budget.clone()),
            variant: variant.clone(),
            budget: budget.clone(),
            method,
            shape: None,
            table: None,
            smallest_box: SMALLEST_BOX,
            largest_box: LARGEST_BOX,
            tops: vec![0; program.fields.len()],
        })
    }

    /// Why a position or a box was left unsolved.
    pub fn obstacle(&self) -> Obstacle {
        match self.shape {
            Some(Err(obstacle)) => obstacle,
            Some(Ok(_)) => "the box of positions is too large or too small",
            None => "the game is small",
        }
    }

    /// Whether this position is won, if a table has it or is worth making for it.
    pub fn is_won(&mut self, position: &Position) -> Result<Option<bool>> {
        if self.lookup(position).is_none() {
            let grown = |(field, &top): (&Value, &usize)| {
                let wanted = usize::try_from(field.as_i64().unwrap_or(i64::MAX).max(0))
                    .unwrap_or(usize::MAX);
                // Growing by half at least keeps the work for a rising series of questions linear.
                if wanted > top { wanted.max(top + top / 2) } else { top }
            };
            let tops: Vec<_> = position.fields.iter().zip(&self.tops).map(grown).collect();
            let longest = (0..tops.len()).max_by_key(|&field| tops[field]).unwrap_or(0);
            if tops != self.tops {
                self.solve(&tops, longest, u128::MAX)?;
            }
        }
        Ok(self.lookup(position))
    }

    fn lookup(&mut self, position: &Position) -> Option<bool> {
        match self.table.as_mut()? {
            Table::Thresholds(table) => table.is_won(position),
            Table::Sieve(sieve, axes) => {
                let mut losses = Vec::new();
                sieve
                    .losses(&coordinates(position, axes)?, 1, &mut losses)
                    .map(|()| losses.is_empty())
            }
        }
    }

    /// Solves the box up to `tops`, for lines along the field `along`, unless it has more than
    /// `most` positions or the rules do not allow it. Says whether it did.
    pub fn solve(&mut self, tops: &[usize], along: usize, most: u128) -> Result<bool> {
        let volume = |except: Option<usize>| {
            let sides = tops.iter().enumerate().filter(|&(field, _)| Some(field) != except);
            sides.fold(1u128, |volume, (_, &top)| volume.saturating_mul(top as u128 + 1))
        };
        if volume(None) < self.smallest_box {
            return Ok(false);
        }
        let Self { variant, machine, budget, .. } = self;
        if self.shape.is_none() {
            let shape = match self.method {
                BoxMethod::Sieve => {
                    shifts::confirm_shape(variant.program(), machine).map(|()| Shape::Shifts)
                }
                BoxMethod::Thresholds => caps::find(variant.program(), machine).map(Shape::Capped),
            };
            // What a cap cut short must not be remembered as an obstacle.
            budget.poll()?;
            self.shape = Some(shape);
        }
        let Some(Ok(shape)) = &self.shape else { return Ok(false) };
        let cap = if let Shape::Capped(cap) = shape { Some(cap.field) } else { None };
        let is_allowed =
            |field| variant.setup.bounds(field).is_none_or(|(low, high)| low <= 0 && 0 <= high);
        if !(self.smallest_box..=most.min(self.largest_box)).contains(&volume(cap))
            || !(0..tops.len()).filter(|&field| Some(field) != cap).all(is_allowed)
        {
            return Ok(false);
        }
        let volume_solved = volume(cap);
        let clipped = |(field, &top): (usize, &usize)| match variant.setup.bounds(field) {
            _ if Some(field) == cap => usize::MAX / 2,
            bounds => bounds.map_or(top, |(_, high)| top.min(high as usize)),
        };
        let tops: Vec<_> = tops.iter().enumerate().map(clipped).collect();
        let most_bytes = (budget.memory_left() / 4 * 3).min(LARGEST_TABLE);
        let table = match shape {
            Shape::Capped(cap) => {
                Thresholds::solve(&variant.setup, cap, &tops, most_bytes, budget)?
                    .map(|table| table.map(|table| Table::Thresholds(Box::new(table))))
            }
            Shape::Shifts => sieve(machine, &tops, along, most_bytes, budget)?,
        };
        match table {
            Ok(Some(table)) => (self.table, self.tops) = (Some(table), tops),
            Ok(None) => {
                self.largest_box = volume_solved / 2;
                return Ok(false);
            }
            Err(obstacle) => {
                budget.poll()?;
                self.shape = Some(Err(obstacle));
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether [`losses`](Self::losses) can serve lines along this field, with these given.
    pub fn serves(&mut self, given: &Given, field: usize) -> bool {
        let program = self.variant.program();
        match &mut self.table {
            Some(Table::Thresholds(table)) => table.prepare_lines(given, field),
            Some(Table::Sieve(_, axes)) if axes.last() == Some(&field) => {
                starts_lie_on_a_line(program, &mut self.machine, given, field)
            }
            _ => false,
        }
    }

    /// Adds the offset of each loss on a line: `len` starts from `first`, in which that field counts
    /// up and those not given follow it. `None` if one is not in the table, or fails a `require`.
    pub fn losses(&mut self, first: &Position, len: usize, offsets: &mut Vec<u32>) -> Option<()> {
        match self.table.as_mut()? {
            Table::Thresholds(table) => table.losses(first, len, offsets),
            Table::Sieve(sieve, axes) => sieve.losses(&coordinates(first, axes)?, len, offsets),
        }
    }

    /// Sentences for `--explain`.
    pub fn explain(&self) -> Vec<String> {
        match (&self.table, &self.shape) {
            (Some(Table::Sieve(sieve, _)), _) => vec![format!(
                "Every move subtracts fixed amounts, so the box up to {:?} was sieved from its losses, with a flag for each line in {} \
                 directions and a mark for each of {} other moves.",
                self.tops, sieve.rays, sieve.marks
            )],
            (Some(Table::Thresholds(table)), Some(Ok(Shape::Capped(cap)))) => vec![format!(
                "`{}` only caps the moves, so native code found the first winning move for each of {} values of the other fields.",
                self.variant.program().fields[cap.field].name,
                table.cells()
            )],
            _ => Vec::new(),
        }
    }
}

/// Whether, as one field counts up, neither a field that is not given nor a `require` follows it.
pub(crate) fn starts_lie_on_a_line(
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

fn sieve(
    machine: &mut Machine,
    tops: &[usize],
    along: usize,
    most_bytes: u64,
    budget: &Budget,
) -> Result<Result<Option<Table>, Obstacle>> {
    let axes: Vec<_> = (0..tops.len()).filter(|&field| field != along).chain([along]).collect();
    let by_axis = |fields: &[usize]| axes.iter().map(|&field| fields[field]).collect::<Vec<_>>();
    let vectors: Vec<_> = match shifts::vectors(machine, tops, budget) {
        Ok(vectors) => vectors.into_iter().map(|vector| by_axis(&vector)).collect(),
        Err(obstacle) => return Ok(Err(obstacle)),
    };
    match Sieve::new(&vectors, &by_axis(tops), most_bytes, budget) {
        Err(error) if error.kind() == ErrorKind::Memory => Ok(Ok(None)),
        sieve => Ok(Ok(sieve?.map(|sieve| Table::Sieve(sieve, axes)))),
    }
}

fn coordinates(position: &Position, axes: &[usize]) -> Option<Vec<usize>> {
    axes.iter().map(|&field| position.fields[field].as_i64()?.try_into().ok()).collect()
}

/// Fails unless two like players take turns, for a win in normal play.
fn confirm_plain(variant: &Variant) -> Result<(), Obstacle> {
    let program = variant.program();
    if program.kind != Kind::Outcome {
        Err("the game has scores or costs")
    } else if program.has_player || program.puzzle || program.again.is_some() {
        Err("the game is not for two like players who take turns")
    } else if variant.misere {
        Err("play is misère")
    } else {
        Ok(())
    }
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
