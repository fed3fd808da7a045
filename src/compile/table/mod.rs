//! A dense table, with a cell for each position of a box, and the native code that fills it.
//!
//! A cell gets a value only from cells that have one. So whatever the box and the order, a value
//! that is there is right, and a bad guess at either only leaves cells unknown.

mod coding;
mod fill;
mod grid;
mod probe;
pub(super) mod rays;

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};

pub(crate) use coding::Coding;
pub(super) use coding::FIRST_VALUE;
pub(crate) use fill::{Filled, Work, fill};
pub(crate) use grid::{Axis, Bound, Form, Grid, Ring, apply};
pub(crate) use probe::Prober;

use super::shape::Shape;
use crate::game::{Budget, Result, Traits, Worth};

/// The most integers in a position, its player included.
pub(crate) const MOST_COORDINATES: usize = 34;
const LARGEST_MIRRORED: usize = 32 << 20;

/// What the code that fills a table is compiled for.
#[derive(Clone)]
pub(super) struct TablePlan {
    pub grid: Grid,
    pub coding: Coding,
    pub traits: Traits,
    /// Of the fields, with their lists' lengths.
    pub shapes: Vec<Shape>,
    pub has_long_loops: bool,
    pub has_mirror: bool,
    pub allows_rays: bool,
    /// How many places in the code fold a ray, as the translator counts them.
    pub rays: Rc<Cell<usize>>,
}

/// Cells of one line for native code to fill, and what it says if it stops short.
#[repr(C)]
pub(super) struct Run<'a> {
    /// On each axis outside the line.
    pub digits: [i64; MOST_COORDINATES],
    /// In, the first cell's place in the line; out, that of the cell at which it stopped.
    pub at: i64,
    pub end: i64,
    /// The cell that it needed, and that had no value.
    pub missing: i64,
    pub has_overflowed: i64,
    /// The addresses of the table and of `marks`.
    pub cells: usize,
    pub seen: usize,
    /// A word for each code of a Grundy value, and one more.
    marks: Vec<i64>,
    rays: rays::Rays<'a>,
}

pub(crate) struct DenseTable {
    pub grid: Grid,
    pub coding: Coding,
    /// Read and written only through `address`, since threads and native code share it.
    _words: Vec<u64>,
    address: usize,
    /// The cells are followed by a copy with its two axes swapped, so that a loop down a column reads
    /// memory in order.
    has_mirror: bool,
    /// The cells from here on were not filled.
    end: i64,
}

impl DenseTable {
    /// An empty table, which is to be filled up to the cell before `end`.
    pub fn new(grid: Grid, coding: Coding, end: i64, work: Work, budget: &Budget) -> Result<Self> {
        let bytes = grid.stored_cells() as usize * usize::from(coding.bytes);
        let is_flat = grid.axes.len() == 2 && grid.ring.is_none() && coding.bytes != Coding::BOUNDS;
        let has_mirror = is_flat && work.has_long_loops() && bytes <= LARGEST_MIRRORED;
        let mut words =
            crate::solve::memory::table((bytes << u8::from(has_mirror)).div_ceil(8), 0u64, budget)?;
        let address = words.as_mut_ptr().expose_provenance();
        Ok(Self { end: end.min(grid.cells()), grid, coding, _words: words, address, has_mirror })
    }

    /// The worth of the position with these coordinates, if the table has it.
    pub fn worth(&self, coordinates: &[i64]) -> Option<Worth> {
        self.worth_at(self.grid.index(coordinates)?)
    }

    pub fn worth_at(&self, index: i64) -> Option<Worth> {
        self.holds(index).then(|| self.coding.worth(self.code(index)))?
    }

    /// The same for the bounds on an expected value.
    pub fn bounds(&self, coordinates: &[i64]) -> Option<[f64; 2]> {
        let index = self
            .grid
            .index(coordinates)
            .filter(|&it| self.holds(it) && self.coding.bytes == Coding::BOUNDS)?;
        // SAFETY: the cell is in the table and has that size, and no thread is filling it.
        let bits = unsafe { self.place(index).cast::<[u64; 2]>().read() };
        bits.iter().all(|&it| it > 1).then(|| bits.map(f64::from_bits))
    }

    pub fn has_value(&self, coordinates: &[i64]) -> bool {
        match self.coding.bytes {
            Coding::BOUNDS => self.bounds(coordinates).is_some(),
            _ => self.worth(coordinates).is_some(),
        }
    }

    fn holds(&self, index: i64) -> bool {
        let first = self.grid.ring.map_or(0, |ring| self.end - ring.cells).max(0);
        (first..self.end).contains(&index)
    }

    fn place(&self, index: i64) -> *mut u8 {
        let place = self.grid.ring.map_or(index, |ring| index & (ring.cells - 1));
        assert!((0..self.grid.stored_cells()).contains(&place));
        std::ptr::with_exposed_provenance_mut(
            self.address + place as usize * usize::from(self.coding.bytes),
        )
    }

    fn code(&self, index: i64) -> i64 {
        let place = self.place(index);
        // SAFETY: the cell is in the table and aligned, and every access to it is of its whole width.
        unsafe {
            match self.coding.bytes {
                1 => AtomicU8::from_ptr(place).load(Relaxed).into(),
                2 => AtomicU16::from_ptr(place.cast()).load(Relaxed).into(),
                4 => AtomicU32::from_ptr(place.cast()).load(Relaxed).into(),
                _ => AtomicU64::from_ptr(place.cast()).load(Relaxed) as i64,
            }
        }
    }

    fn set_code(&self, index: i64, code: u8) {
        let place = self.place(index);
        // SAFETY: as in `code`.
        unsafe {
            match self.coding.bytes {
                1 => AtomicU8::from_ptr(place).store(code, Relaxed),
                2 => AtomicU16::from_ptr(place.cast()).store(code.into(), Relaxed),
                4 => AtomicU32::from_ptr(place.cast()).store(code.into(), Relaxed),
                _ => AtomicU64::from_ptr(place.cast()).store(code.into(), Relaxed),
            }
        }
    }

    /// Copies the first cell to the place after a ring.
    ///
    /// # Safety
    /// No thread is using the table.
    unsafe fn keep_first(&self, ring: Ring) {
        let (first, bytes) = (self.place(0), usize::from(self.coding.bytes));
        // SAFETY: the table has that place, and the caller has it to itself.
        unsafe { first.copy_to_nonoverlapping(first.add(ring.cells as usize * bytes), bytes) };
    }

    /// Empties the places of a ring that these cells are about to take.
    ///
    /// # Safety
    /// No thread is using those places.
    unsafe fn clear(&self, cells: std::ops::Range<i64>) {
        let Some(ring) = self.grid.ring else { return };
        let mut from = cells.start;
        while from < cells.end {
            let len = (cells.end - from).min(ring.cells - (from & (ring.cells - 1)));
            // SAFETY: they end with the ring at the latest, and the caller has them to itself.
            unsafe {
                self.place(from).write_bytes(0, len as usize * usize::from(self.coding.bytes))
            };
            from += len;
        }
    }
}
