//! Running extremes and sets of values along rays of cells.
//!
//! Where a rule's moves lead to a whole row, column or diagonal, the next cell along it sees the same
//! cells and one more. So each ray's fold is kept, and only extended.

use hashbrown::HashMap;

use super::{DenseTable, Run};
use crate::compile::runtime::Context;
use crate::game::Goal;

pub(super) struct Rays<'a> {
    table: &'a DenseTable,
    /// By first cell and step.
    places: HashMap<(i64, i64), usize>,
    folds: Vec<Fold>,
    /// For each place in the code, the fold that it used last. It mostly wants that or the next.
    latest: Vec<usize>,
    /// A bit for each Grundy value in the rays of the current cell.
    pub union: Vec<u64>,
    most_folds: usize,
    /// Rays do not keep their first cells, as when they are a sliding window.
    pub are_useless: bool,
}

#[derive(Default)]
struct Fold {
    key: (i64, i64),
    len: i64,
    least: i64,
    greatest: i64,
    /// A bit for each Grundy value.
    values: Vec<u64>,
}

impl<'a> Rays<'a> {
    pub fn new(table: &'a DenseTable, sites: usize) -> Self {
        // A box has no more lines in any one direction than cells on its faces.
        let faces = table.grid.axes.iter().map(|axis| table.grid.cells() / axis.len).sum::<i64>();
        let (places, folds, union, are_useless) = Default::default();
        let most_folds = sites * (2 * faces as usize + 64);
        Self { table, places, folds, latest: vec![0; sites], union, most_folds, are_useless }
    }

    /// The number of the fold of `len` cells. `None` if one has no value.
    fn extend(&mut self, site: usize, first: i64, step: i64, len: i64) -> Option<usize> {
        let (key, latest) = ((first, step), self.latest[site]);
        let near =
            (latest..latest + 2).find(|&it| self.folds.get(it).is_some_and(|fold| fold.key == key));
        let place = near.unwrap_or_else(|| *self.places.entry(key).or_insert(self.folds.len()));
        self.latest[site] = place;
        if place == self.folds.len() {
            self.folds.push(Fold::default());
            self.are_useless |= place > self.most_folds;
        }
        let (fold, coding) = (&mut self.folds[place], self.table.coding);
        if fold.len == 0 || fold.len > len {
            *fold = Fold { key, least: i64::MAX, greatest: i64::MIN, ..Fold::default() };
        }
        while fold.len < len && !self.are_useless {
            let value = coding.value(self.table.code(first + fold.len * step))?;
            (fold.least, fold.greatest) = (fold.least.min(value), fold.greatest.max(value));
            if coding.goal == Goal::Grundy {
                fold.values.resize(fold.greatest as usize / 64 + 1, 0);
                fold.values[value as usize / 64] |= 1 << (value % 64);
            }
            fold.len += 1;
        }
        (!self.are_useless).then_some(place)
    }
}

pub(in crate::compile) extern "C" fn least(
    context: &mut Context,
    run: &mut Run,
    site: usize,
    first: i64,
    step: i64,
    len: i64,
) -> i64 {
    context.or_fail(run.rays.extend(site, first, step, len).map(|it| run.rays.folds[it].least))
}

pub(in crate::compile) extern "C" fn greatest(
    context: &mut Context,
    run: &mut Run,
    site: usize,
    first: i64,
    step: i64,
    len: i64,
) -> i64 {
    context.or_fail(run.rays.extend(site, first, step, len).map(|it| run.rays.folds[it].greatest))
}

/// Makes a ray's values count in the next [`mex`].
pub(in crate::compile) extern "C" fn add_values(
    context: &mut Context,
    run: &mut Run,
    site: usize,
    first: i64,
    step: i64,
    len: i64,
) -> i64 {
    let fold = run.rays.extend(site, first, step, len);
    if let Some(Fold { values, .. }) = fold.map(|it| &run.rays.folds[it]) {
        let union = &mut run.rays.union;
        union.resize(union.len().max(values.len()), 0);
        union.iter_mut().zip(values).for_each(|(all, own)| *all |= own);
    }
    context.or_fail(fold.map(|_| 0))
}

/// The least value that is in no ray in use, and that is not marked with this stamp.
pub(in crate::compile) extern "C" fn mex(_: &mut Context, run: &mut Run, stamp: i64) -> i64 {
    let (union, bias) = (&mut run.rays.union, run.marks.len() / 2);
    let mut value = 0;
    while value < bias {
        let taken = union.get(value / 64).map_or(0, |bits| (bits >> (value % 64)).trailing_ones());
        if taken == 0 && run.marks[value] != stamp && run.marks[value + bias] != stamp {
            break;
        }
        value += taken.max(1) as usize;
    }
    union.clear();
    value as i64
}
