//! Proves that a board is the sum of its regions, wherever they lie.
//!
//! Each move must be *local*: it needs one cell, its anchor, to be open, and it reads and changes only
//! open cells that are connected to that one. And moving the whole board up or left, into a row or a
//! column of walls, must move its moves with it.

use std::sync::Arc;

use hashbrown::HashSet;

use super::model::{Model, unproved};
use super::symmetry::{Behaviour, FlatMove, have_same_moves};
use super::{Domain, EFFORT, Proved, attempt};
use crate::game::{Budget, Result};
use crate::lang::Setup;
use crate::lang::ir::ExprKind;
use crate::symbolic::integer::Int;
use crate::symbolic::logic::{Bit, Renaming};
use crate::symbolic::symbol::beyond;

/// A rectangle of slots, row by row.
struct Board {
    first: usize,
    width: usize,
    height: usize,
    wall: i128,
    /// The least value of a cell, from which its variables count.
    low: i128,
    is_diagonal: bool,
}

/// The domain's `field` is a rectangle whose cells can hold `wall`.
pub(crate) fn prove_regions(
    setup: &Arc<Setup>,
    domain: &Domain,
    field: usize,
    (wall, is_diagonal): (i128, bool),
    budget: &Budget,
) -> Result<Proved> {
    let allowance = budget.with_effort(EFFORT);
    attempt(&allowance, || {
        let mut model = Model::new(setup, domain, &allowance)?;
        let program = model.program;
        if program.ends.iter().any(|rule| !matches!(rule.condition.expr.kind, ExprKind::Stuck)) {
            return Err(beyond("an end rule on a board of regions"));
        } else if program.part.is_some() || program.fields.iter().any(|field| field.sorted) {
            return Err(beyond("parts or a sorted field on a board of regions"));
        }
        let cells = model.slots.iter().filter(|slot| slot.field == field).count();
        let rows = domain.shape.fields[field].as_list();
        let width = rows.and_then(|rows| Some(rows.get(0).as_list()?.len())).unwrap_or(cells);
        let first = model.slots.partition_point(|slot| slot.field < field);
        let low = domain.ranges[field].0;
        let board = Board { first, width, height: cells / width, wall, low, is_diagonal };
        for player in model.players() {
            let Behaviour { moves, faults, .. } = Behaviour::of(&mut model, None, player)?;
            if faults.is_possible()? {
                return Err(unproved("the rules can fail on some boards"));
            } else if !model.arguments.is_empty() {
                return Err(beyond("an argument with so many values"));
            }
            moves.iter().try_for_each(|it| board.prove_local(&model, it))?;
            for step in [(1, 0), (0, 1)] {
                board.prove_movable(&mut model, step, player)?;
            }
        }
        model.logic.within_caps()
    })
}

impl Board {
    /// The row and the column of a slot, if it is a cell.
    fn place(&self, slot: usize) -> Option<(usize, usize)> {
        let cell = slot.checked_sub(self.first).filter(|&it| it < self.width * self.height)?;
        Some((cell / self.width, cell % self.width))
    }

    fn are_adjacent(&self, a: usize, b: usize) -> bool {
        let Some((a, b)) = self.place(a).zip(self.place(b)) else { return false };
        let (rows, columns) = (a.0.abs_diff(b.0), a.1.abs_diff(b.1));
        rows + columns == 1 || self.is_diagonal && (rows, columns) == (1, 1)
    }

    fn is_open(&self, cell: &Int) -> Bit {
        !cell.equals(&cell.number(self.wall))
    }

    fn prove_local(
        &self,
        model: &Model,
        FlatMove { legal, children, .. }: &FlatMove,
    ) -> Result<()> {
        let not_local = || unproved("a move can reach beyond one region");
        let (mut changes, mut variables) = (Vec::new(), HashSet::new());
        legal.support(&mut variables)?;
        for (index, (slot, new)) in model.slots.iter().zip(&children[0].1).enumerate() {
            if new.is_same(&slot.value) || !legal.meets(&!new.equals(&slot.value))? {
                continue;
            } else if self.place(index).is_none() {
                return Err(unproved("a move changes another field"));
            }
            let new = Int::choose(legal, new, &slot.value);
            new.bits()?.all().iter().try_for_each(|bit| bit.support(&mut variables))?;
            variables.extend(&slot.variables);
            changes.push((index, new));
        }
        let is_used = |&slot: &usize| {
            self.place(slot).is_some()
                && model.slots[slot].variables.iter().any(|it| variables.contains(it))
        };
        let cells: Vec<_> = (0..model.slots.len()).filter(is_used).collect();
        let open: Vec<_> =
            cells.iter().map(|&cell| self.is_open(&model.slots[cell].value)).collect();
        let anchor = open.iter().position(|open| (legal & !open).as_constant() == Some(false));
        let connected = self.connected(&cells, &open, anchor.ok_or_else(not_local)?)?;

        // The move must be the same if every cell that is not connected is made a wall.
        let mut pairs = Vec::new();
        for (&cell, is_connected) in cells.iter().zip(&connected) {
            let bits = model.unknowns.bits(&model.slots[cell].variables);
            for (place, bit) in bits.into_iter().enumerate() {
                let of_wall = model.logic.constant((self.wall - self.low) >> place & 1 == 1);
                pairs.push((bit.clone(), is_connected.choose(&bit, &of_wall)));
            }
        }
        let walling = Renaming::of_bits(&model.logic, pairs.iter().map(|(old, new)| (old, new)))?;
        let mut differs = legal ^ legal.renamed(&walling);
        for (cell, new) in &changes {
            let is_connected = &connected[cells.partition_point(|other| other < cell)];
            let alone = new.pulled_back(&|bit| bit.renamed(&walling));
            differs = differs
                | !new.equals(&Int::choose(is_connected, &alone, &model.slots[*cell].value));
        }
        if differs.is_possible()? { Err(not_local()) } else { Ok(()) }
    }

    /// For each of some cells, where open ones among them join it to the anchor.
    fn connected(&self, cells: &[usize], open: &[Bit], anchor: usize) -> Result<Vec<Bit>> {
        let mut connected = vec![open[anchor].logic().constant(false); cells.len()];
        connected[anchor] = open[anchor].clone();
        let mut pending = std::collections::VecDeque::from([anchor]);
        while let Some(from) = pending.pop_front() {
            for to in (0..cells.len()).filter(|&to| self.are_adjacent(cells[from], cells[to])) {
                let gained = &connected[from] & &open[to] & !&connected[to];
                if gained.is_possible()? {
                    connected[to] = &connected[to] | gained;
                    pending.push_back(to);
                }
            }
        }
        Ok(connected)
    }

    /// For a step of one row up, or one column left.
    fn prove_movable(
        &self,
        model: &mut Model,
        (up, left): (usize, usize),
        player: i64,
    ) -> Result<()> {
        let wall = Int::constant(&model.logic, self.wall);
        let moved = |ints: &[Int]| -> Vec<Int> {
            let source = |slot: usize| match self.place(slot) {
                None => ints[slot].clone(),
                Some((row, column)) if row + up == self.height || column + left == self.width => {
                    wall.clone()
                }
                Some(_) => ints[slot + up * self.width + left].clone(),
            };
            (0..ints.len()).map(source).collect()
        };
        let mut start = model.values();
        for (slot, value) in start.iter_mut().enumerate() {
            if self.place(slot).is_some_and(|(row, column)| row < up || column < left) {
                *value = wall.clone();
            }
        }
        let mut moves = Behaviour::of(model, Some(&start), player)?.moves;
        for (_, child) in moves.iter_mut().flat_map(|it| &mut it.children) {
            *child = moved(child);
        }
        let others = Behaviour::of(model, Some(&moved(&start)), player)?.moves;
        if !have_same_moves(&moves, &others)? {
            return Err(unproved("the moves of a region can depend on where it lies"));
        }
        Ok(())
    }
}
