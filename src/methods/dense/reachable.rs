//! The cells of a table that play can reach, for questions about every position.

use super::{RULES_FAIL, Tables};
use crate::compile::table::MOST_COORDINATES;
use crate::game::{Answered, Goal, Worth, decline};
use crate::lang::Position;

const MOST_MOVES: usize = 1 << 20;

impl Tables {
    /// Follows every move from the surveyed starts. It declines if one fails, or could be in a cycle.
    /// Gives the numbers of the cells, and how many of them are finished games.
    pub fn reachable(&mut self, goal: Goal) -> Answered<(Vec<i64>, u64)> {
        let table = self.tables.iter().find(|table| table.coding.goal == goal);
        let (table, prober) = table.zip(self.prober.as_mut()).ok_or(RULES_FAIL)?;
        let (grid, digits) = (&table.grid, &mut [0; MOST_COORDINATES]);
        let mut is_reached =
            crate::solve::memory::table((grid.cells() as usize).div_ceil(64), 0u64, &self.budget)?;
        for index in self.starts.iter().filter_map(|start| grid.index(start)) {
            is_reached[index as usize / 64] |= 1 << (index % 64);
        }
        let mut cells = Vec::new();
        let mut ends = 0;
        let mut child = self.starts[0].clone();
        // Moves lead to earlier cells, so one pass from the last finds them all.
        for word in (0..is_reached.len()).rev() {
            while let Some(bit) = is_reached[word].checked_ilog2() {
                is_reached[word] ^= 1 << bit;
                let index = 64 * word as i64 + i64::from(bit);
                grid.write_digits(index, digits);
                let count = prober.expand(&grid.coordinates(digits), MOST_MOVES)?;
                let count = count.filter(|&count| count < MOST_MOVES / 2).ok_or(RULES_FAIL)?;
                for number in 0..count {
                    prober.write_child(number, &mut child);
                    let Some(next) = grid.index(&child).filter(|&next| next < index) else {
                        return decline("a move leads out of its order");
                    };
                    is_reached[next as usize / 64] |= 1 << (next % 64);
                }
                if table.worth_at(index).is_none() {
                    return decline("some position has no such value");
                } else if cells.len() == cells.capacity() {
                    self.budget.admit(2 * size_of_val(&cells[..]) as u64)?;
                }
                cells.push(index);
                ends += u64::from(prober.is_over());
                self.budget.poll()?;
            }
        }
        Ok((cells, ends))
    }

    /// The position in a reachable cell, and its worth.
    pub fn cell(&self, index: i64, goal: Goal) -> Option<(Position, Worth)> {
        let (table, digits) =
            (self.tables.iter().find(|it| it.coding.goal == goal)?, &mut [0; MOST_COORDINATES]);
        table.grid.write_digits(index, digits);
        Some((
            self.prober.as_ref()?.position(&table.grid.coordinates(digits))?,
            table.worth_at(index)?,
        ))
    }
}
