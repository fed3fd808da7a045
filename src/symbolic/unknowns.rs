//! Fresh integers on decision diagrams, with their bits in a good order.

use std::cell::Cell;
use std::rc::Rc;

use super::bits::Bits;
use super::diagrams::{Diagrams, Variable};
use super::integer::Int;
use super::logic::{Bit, Form, Logic};
use super::symbol::beyond;
use crate::game::{Budget, Result};

const MOST_BITS: u32 = 1 << 13;
const WIDEST: u32 = 256;

/// Cells come first, each with its bits together. Then come quantities, whose bits of equal weight
/// lie together, highest first, which keeps sums and comparisons small.
pub(crate) struct Unknowns {
    pub logic: Rc<Logic>,
    bits_used: Cell<u32>,
}

impl Unknowns {
    pub fn new(most_nodes: usize, budget: &Budget) -> Self {
        let form = Form::Diagrams(Box::new(Diagrams::new(most_nodes, budget)));
        Self { logic: Logic::new(form, &Rc::default(), budget), bits_used: Cell::new(0) }
    }

    /// The variables of a new integer, lowest bit first.
    pub fn variables(&self, width: u32, is_cell: bool) -> Result<Vec<Variable>> {
        let first = self.bits_used.replace(self.bits_used.get() + width);
        if width > WIDEST || first + width > MOST_BITS {
            return Err(beyond("so many unknowns"));
        }
        let variable = |place| match is_cell {
            true => first + width - 1 - place,
            false => (WIDEST - place) * MOST_BITS + first,
        };
        Ok((0..width).map(variable).collect())
    }

    pub fn bits(&self, variables: &[Variable]) -> Vec<Bit> {
        variables.iter().map(|&variable| self.logic.variable(variable)).collect()
    }

    pub fn truth(&self) -> Result<Bit> {
        Ok(self.logic.variable(self.variables(1, true)?[0]))
    }

    /// Any integer from 0 up that has no more bits.
    pub fn natural(&self, width: usize) -> Result<Int> {
        let bits = self.bits(&self.variables(width as u32, false)?);
        Ok(Bits::unsigned(&self.logic, bits).into())
    }

    /// Any integer that has no more bits, with its sign.
    pub fn signed(&self, width: usize) -> Result<Int> {
        Ok(Bits::signed(self.bits(&self.variables(width as u32, false)?)).into())
    }
}
