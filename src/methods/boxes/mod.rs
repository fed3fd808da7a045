//! The sieve and the threshold method: the outcomes of a whole box of positions at once, in games of
//! a few integers.

mod caps;
mod shifts;
mod sieve;
#[cfg(test)]
mod tests;

use sieve::Sieve;

use super::{
    Context, LineValues, Obstacle, PRICE_OF_A_LOOK, RuleMethod, SweepExtent, starts_lie_on_a_line,
};
use crate::compile::{Cap, Thresholds, Variant};
use crate::game::{Answered, Budget, ErrorKind, Goal, Result, Worth, decline};
use crate::lang::{Given, Machine, Position, Type};
use crate::schedule::{Bid, Method, Task, Turn};

/// Larger boxes would take minutes.
const LARGEST_BOX: u128 = 1 << 40;
const LARGEST_TABLE: u64 = 4 << 30;
/// Where a theory could answer a sweep instead, a box may have this many positions for each row.
const POSITIONS_A_ROW: u128 = 256;
const TOO_LARGE: Obstacle = "the box of positions is too large";
const OUTSIDE: Obstacle = "the position is outside any box that it can solve";

enum Shape {
    Shifts,
    Capped(Cap),
}

enum Table {
    /// With the field on each axis.
    Sieve(Sieve, Vec<usize>),
    Thresholds(Box<Thresholds>),
}

pub(super) struct Boxes {
    variant: Variant,
    budget: Budget,
    machine: Machine,
    method: Method,
    /// Found when first needed.
    shape: Option<Result<Shape, Obstacle>>,
    table: Option<Table>,
    /// The greatest value of each field in the table.
    tops: Vec<usize>,
    largest_box: u128,
    losses: Vec<u32>,
}

impl Boxes {
    pub fn new(variant: &Variant, budget: &Budget, method: Method) -> Self {
        let fields = &variant.program().fields;
        let is_few_integers =
            (1..=8).contains(&fields.len()) && fields.iter().all(|field| field.ty == Type::Int);
        Self {
            machine: Machine::new(variant.setup.clone(), budget.clone()),
            variant: variant.clone(),
            budget: budget.clone(),
            method,
            shape: (!is_few_integers).then_some(Err("a position is not a few integers")),
            table: None,
            tops: vec![0; fields.len()],
            largest_box: LARGEST_BOX,
            losses: Vec::new(),
        }
    }

    /// Declines unless the rules have the method's shape.
    fn find_shape(&mut self) -> Answered<()> {
        if self.shape.is_none() {
            let (program, machine) = (self.variant.program(), &mut self.machine);
            let shape = match self.method {
                Method::Sieve => shifts::confirm_shape(program, machine).map(|()| Shape::Shifts),
                _ => caps::find(program, machine).map(Shape::Capped),
            };
            // What a cap cut short must not be remembered as an obstacle.
            self.budget.poll()?;
            self.shape = Some(shape);
        }
        if let Some(Err(obstacle)) = self.shape { decline(obstacle) } else { Ok(()) }
    }

    /// The field that only caps the moves, and so is no side of the box.
    fn cap(&self) -> Option<usize> {
        if let Some(Ok(Shape::Capped(cap))) = &self.shape { Some(cap.field) } else { None }
    }

    fn volume(&self, tops: &[usize]) -> u128 {
        let sides = tops.iter().enumerate().filter(|&(field, _)| Some(field) != self.cap());
        sides.fold(1, |volume, (_, &top)| volume.saturating_mul(top as u128 + 1))
    }

    /// A low estimate: the sieve takes a word of positions at a time, thresholds a few moves for each.
    fn work(&self, tops: &[usize]) -> u64 {
        (self.volume(tops) / if self.method == Method::Sieve { 64 } else { 8 }) as u64
    }

    /// The box to solve next, for a position that is not in the present one.
    fn box_for(&self, position: &Position) -> Answered<Vec<usize>> {
        let mut tops = self.tops.clone();
        for (field, (top, value)) in tops.iter_mut().zip(&position.fields).enumerate() {
            let wanted = match value.as_i64() {
                _ if Some(field) == self.cap() => 0,
                Some(wanted @ 0..) => wanted as usize,
                _ => return decline(OUTSIDE),
            };
            if wanted > *top {
                // Growing by half at least keeps the work for a rising series of questions linear.
                *top = wanted.max(*top + *top / 2);
            }
        }
        if self.table.is_some() && tops == self.tops {
            return decline(OUTSIDE);
        } else if self.volume(&tops) > self.largest_box {
            return decline(TOO_LARGE);
        }
        Ok(tops)
    }

    /// Solves the box up to `tops`, for lines along the field `along`.
    fn solve(&mut self, tops: &[usize], along: usize) -> Answered<()> {
        let (cap, volume) = (self.cap(), self.volume(tops));
        let Self { variant, machine, budget, .. } = self;
        let mut tops = tops.to_vec();
        for (field, top) in tops.iter_mut().enumerate() {
            *top = match variant.setup.bounds(field) {
                _ if Some(field) == cap => usize::MAX / 2,
                Some((low, high)) if low <= 0 && 0 <= high => (*top as i128).min(high) as usize,
                Some(_) => return self.give_up("a field cannot be 0"),
                None => *top,
            };
        }
        let most_bytes = (budget.memory_left() / 4 * 3).min(LARGEST_TABLE);
        let table = match &self.shape {
            Some(Ok(Shape::Capped(cap))) => {
                Thresholds::solve(&variant.setup, cap, &tops, most_bytes, budget)?
                    .map(|table| table.map(|table| Table::Thresholds(Box::new(table))))
            }
            _ => sieve(machine, &tops, along, most_bytes, budget)?,
        };
        match table {
            Ok(Some(table)) => {
                self.table = Some(table);
                self.tops = tops;
                Ok(())
            }
            Ok(None) => {
                self.largest_box = volume / 2;
                decline(TOO_LARGE)
            }
            Err(obstacle) => self.give_up(obstacle),
        }
    }

    fn give_up(&mut self, obstacle: Obstacle) -> Answered<()> {
        self.budget.poll()?;
        self.shape = Some(Err(obstacle));
        decline(obstacle)
    }

    /// Whether the table can serve lines along this field, with these given.
    fn serves(&mut self, given: &Given, field: usize) -> bool {
        let program = self.variant.program();
        match &mut self.table {
            Some(Table::Thresholds(table)) => table.prepare_lines(given, field),
            Some(Table::Sieve(_, axes)) if axes.last() == Some(&field) => {
                starts_lie_on_a_line(program, &mut self.machine, given, field)
            }
            _ => false,
        }
    }
}

impl RuleMethod<Position> for Boxes {
    fn method(&self) -> Method {
        self.method
    }

    fn known(&mut self, position: &Position, goal: Goal) -> Option<Worth> {
        let is_won = match self.table.as_mut().filter(|_| goal == Goal::Outcome)? {
            Table::Thresholds(table) => table.is_won(position)?,
            Table::Sieve(sieve, axes) => {
                self.losses.clear();
                sieve.losses(&coordinates(position, axes)?, 1, &mut self.losses)?;
                self.losses.is_empty()
            }
        };
        Some(Worth::plain(if is_won { 1 } else { -1 }))
    }

    /// Under a sieve every move subtracts.
    fn shows_end(&mut self, position: &Position) -> bool {
        self.method == Method::Sieve && self.known(position, Goal::Outcome).is_some()
    }

    fn bid(&mut self, task: &Task<Position>) -> Answered<Bid> {
        Ok(Bid::Price(match self.shape {
            None => PRICE_OF_A_LOOK,
            Some(Err(obstacle)) => return decline(obstacle),
            Some(Ok(_)) => self.work(&self.box_for(&task.starts[0])?).max(PRICE_OF_A_LOOK),
        }))
    }

    fn run(
        &mut self,
        task: &Task<Position>,
        turn: &mut Turn,
        _: Context<Position>,
    ) -> Answered<bool> {
        if self.shape.is_none() {
            return self.find_shape().map(|()| false);
        }
        let tops = self.box_for(&task.starts[0])?;
        self.solve(&tops, (0..tops.len()).max_by_key(|&field| tops[field]).unwrap_or(0))?;
        turn.spent = self.work(&tops).max(1);
        self.known(&task.starts[0], task.goal).map_or(decline(OUTSIDE), |_| Ok(true))
    }

    fn take_lines(&mut self, sweep: &SweepExtent) -> Answered<u64> {
        self.find_shape()?;
        let volume = self.volume(sweep.tops);
        if volume > self.largest_box {
            return decline(TOO_LARGE);
        } else if sweep.has_theory && volume > sweep.rows.saturating_mul(POSITIONS_A_ROW) {
            return decline("the box is much larger than the sweep, and a theory may answer");
        }
        self.solve(sweep.tops, sweep.field)?;
        if !self.serves(sweep.last, sweep.field) {
            return decline("the starts do not lie along its lines");
        }
        Ok(self.work(sweep.tops))
    }

    fn line(&mut self, first: &Position, len: usize) -> Answered<LineValues<'_>> {
        self.losses.clear();
        let found = match &mut self.table {
            Some(Table::Thresholds(table)) => table.losses(first, len, &mut self.losses),
            Some(Table::Sieve(sieve, axes)) => coordinates(first, axes)
                .and_then(|first| sieve.losses(&first, len, &mut self.losses)),
            None => None,
        };
        found.map_or(decline(OUTSIDE), |()| Ok(LineValues::Losses(&self.losses)))
    }

    fn explain(&self) -> Vec<String> {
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
