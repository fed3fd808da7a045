//! From a dense table's cell to its position, and from a position to its cell.

use std::mem::offset_of;

use super::Translator;
use super::symbol::Sym;
use super::table::Filling;
use crate::compile::machine::{Arith, Flow, Linear, Op, Reg, Stop};
use crate::compile::shape::{Interval, Shape};
use crate::compile::table::{FIRST_VALUE, Run, TablePlan};

impl Translator<'_, '_> {
    /// Starts the slots with the position that has these digits.
    pub(super) fn enter_cell(
        &mut self,
        TablePlan { grid, shapes, .. }: &TablePlan,
        digits: &[Reg],
    ) -> Flow {
        let mut coordinates: Vec<_> =
            grid.ranges.iter().map(|it| self.code.int(*it.start())).collect();
        // Only the first axis can have several terms.
        for (axis, &digit) in grid.axes.iter().zip(digits).rev() {
            let mut value = self.code.add_int(digit, axis.low.into())?;
            let (&(own, sign), others) = axis.form.split_first().ok_or(Stop::Dead)?;
            for &(other, factor) in others {
                let term = self.code.mul_int(coordinates[other], factor.into())?;
                value = self.code.sub(value, term)?;
            }
            let (value, range) = (self.code.mul_int(value, sign.into())?, &grid.ranges[own]);
            let range = Interval::new((*range.start()).into(), (*range.end()).into());
            coordinates[own] = self.code.confine(value, range)?;
        }
        let mut coordinates = coordinates.into_iter();
        for shape in shapes {
            self.slots.push(assemble(shape, &mut coordinates)?);
        }
        let player = coordinates.next().unwrap_or(self.code.int(0));
        self.slots.extend([Sym::Int(player), Sym::Unset]);
        Ok(())
    }

    fn take_apart(&mut self, shape: &Shape, value: &Sym, coordinates: &mut Vec<Reg>) -> Flow {
        let Shape::List(wanted, item) = shape else {
            coordinates.push(value.int()?);
            return Ok(());
        };
        let len = self.len(value)?;
        self.code.confine(len, *wanted)?;
        for index in 0..wanted.high {
            let index = self.code.int(index);
            let value = self.item(value, index)?;
            self.take_apart(item, &value, coordinates)?;
        }
        Ok(())
    }

    /// The number and the digits of the cell of the position in the slots, after a bail if it has none.
    pub(super) fn child_index(&mut self, filling: &Filling) -> Flow<(Linear, Vec<Reg>)> {
        let (TablePlan { grid, shapes, .. }, mut coordinates) = (&filling.plan, Vec::new());
        for (field, shape) in shapes.iter().enumerate() {
            self.take_apart(
                shape,
                &self.slots[self.frame.fields + field].clone(),
                &mut coordinates,
            )?;
        }
        coordinates.push(self.int_slot(self.player_slot())?);
        for (value, range) in coordinates.iter_mut().zip(&grid.ranges) {
            let range = Interval::new((*range.start()).into(), (*range.end()).into());
            *value = self.within(*value, range)?;
        }
        let (mut multiples, mut digits) = (vec![(filling.index, 1)], Vec::new());
        for (axis, &own) in grid.axes.iter().zip(&filling.digits) {
            let mut digit = self.code.int(-axis.low);
            for &(coordinate, factor) in &axis.form {
                let term = self.code.mul_int(coordinates[coordinate], factor.into())?;
                digit = self.code.add(digit, term)?;
            }
            let digit = self.within(digit, Interval::new(0, i128::from(axis.len) - 1))?;
            digits.push(digit);
            multiples.extend([(digit, axis.stride.into()), (own, (-axis.stride).into())]);
        }
        if let Some(ring) = grid.ring {
            if digits.iter().all(|&digit| self.code.known(digit) == Some(0)) {
                return Ok((self.code.linear(&[]), digits));
            }
            // What lies further back, or ahead, has another cell in its place.
            let ahead = self.code.linear(&multiples[1..]);
            let ahead = self.code.evaluate(&ahead);
            self.within(ahead, Interval::new((-ring.window).into(), -1))?;
        }
        Ok((self.code.linear(&multiples), digits))
    }

    /// Like `confine`, with a test of its own for each end, which is quicker to run.
    fn within(&mut self, value: Reg, range: Interval) -> Flow<Reg> {
        let (low, high) = (self.code.int(range.low), self.code.int(range.high));
        for (a, b) in [(low, value), (value, high)] {
            let holds = self.code.at_most(a, b);
            self.code.guard(holds)?;
        }
        self.code.assume(value, range)
    }

    /// The place of a cell's copy in the mirror.
    pub(super) fn mirrored(&self, TablePlan { grid, .. }: &TablePlan, digits: &[Reg]) -> Linear {
        let mut place = self.code.linear(&[(digits[0], 1), (digits[1], grid.axes[0].len.into())]);
        place.constant += i128::from(grid.cells());
        place
    }

    pub(super) fn cell_at(
        &mut self,
        plan: &TablePlan,
        cells: Reg,
        mut index: Linear,
    ) -> (Reg, i32) {
        if let Some(ring) = plan.grid.ring {
            if index.terms.is_empty() && index.constant == 0 {
                // The copy of the first cell.
                index.constant = ring.cells.into();
            } else {
                let whole = self.code.evaluate(&index);
                let place = self.code.wrapping_int(Arith::And, whole, ring.cells as u64 - 1);
                index = Linear { terms: vec![(place, 1)], constant: 0 };
            }
        }
        self.code.address(cells, index, plan.coding.bytes)
    }

    /// The code of the position in the slots. If its cell has no value, says which that is, and bails.
    pub(super) fn child_code(&mut self, filling: &Filling) -> Flow<Reg> {
        let ((index, digits), coding) = (self.child_index(filling)?, filling.plan.coding);
        // The newest term is the counter of the innermost loop.
        let newest = |digit: &Reg| self.code.linear(&[(*digit, 1)]).terms.last().map(|term| term.0);
        let runs_down = filling.plan.has_mirror
            && newest(&digits[0]) > newest(&digits[1]).max(Some(filling.index));
        let place = if runs_down { self.mirrored(&filling.plan, &digits) } else { index.clone() };
        let (address, offset) = self.cell_at(&filling.plan, filling.cells, place);
        let code = match coding.bytes {
            8 => self.code.pin(Op::Load(address, offset), coding.codes()),
            bytes => self.code.pin(Op::LoadNarrow(address, offset, bytes), coding.codes()),
        };
        let first_value = self.code.int(FIRST_VALUE);
        let is_unknown = self.without_proofs(|t| t.code.less(code, first_value));
        self.when(is_unknown, |t| {
            let index = t.code.evaluate(&index);
            t.code.store(filling.run, offset_of!(Run, missing), index);
            Err(Stop::Dead)
        })?;
        self.code
            .assume(code, Interval::new(coding.values().low + coding.bias(), coding.codes().high))
    }
}

fn assemble(shape: &Shape, coordinates: &mut impl Iterator<Item = Reg>) -> Flow<Sym> {
    match shape {
        Shape::List(len, item) => {
            (0..len.high).map(|_| assemble(item, coordinates)).collect::<Flow<_>>().map(Sym::list)
        }
        _ => coordinates.next().map(Sym::Int).ok_or(Stop::Dead),
    }
}
