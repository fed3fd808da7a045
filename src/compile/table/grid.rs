//! How a box of positions is numbered. Cells are filled in the order of their numbers.

use std::ops::{Range, RangeInclusive};

/// A sum of coordinates: the number of each, and its factor.
pub(crate) type Form = Vec<(usize, i64)>;

pub(crate) fn apply(form: &Form, coordinates: &[i64]) -> i64 {
    form.iter().map(|&(coordinate, factor)| factor * coordinates[coordinate]).sum()
}

/// One digit of a cell's number: a form, less its least value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Axis {
    /// Its factors are 1 or -1. Only the first axis may have several terms, and no other axis has the
    /// first of them.
    pub form: Form,
    pub low: i64,
    pub len: i64,
    pub stride: i64,
}

/// Cells are filled only where this form of their digits is at most `most`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bound {
    pub form: Form,
    pub most: i64,
}

/// Keeps only the latest cells. A copy of the first follows them, for moves that clear the position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ring {
    /// A power of two.
    pub cells: i64,
    /// How far back a move may lead.
    pub window: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Grid {
    /// Of each coordinate. One that has a single value has no axis.
    pub ranges: Vec<RangeInclusive<i64>>,
    /// Most significant first.
    pub axes: Vec<Axis>,
    /// The axes after so many make a line, along which native code runs.
    pub outer: usize,
    pub bounds: Vec<Bound>,
    pub ring: Option<Ring>,
}

impl Grid {
    pub fn cells(&self) -> i64 {
        self.axes.first().map_or(1, |axis| axis.len * axis.stride)
    }

    pub fn stored_cells(&self) -> i64 {
        self.ring.map_or(self.cells(), |ring| ring.cells + 1)
    }

    pub fn line_len(&self) -> i64 {
        self.axes.get(self.outer).map_or(1, |axis| axis.len * axis.stride)
    }

    /// `None` outside the box.
    pub fn index(&self, coordinates: &[i64]) -> Option<i64> {
        self.ranges.iter().zip(coordinates).all(|(range, it)| range.contains(it)).then_some(())?;
        self.axes.iter().try_fold(0, |index, axis| {
            let digit = apply(&axis.form, coordinates) - axis.low;
            (0..axis.len).contains(&digit).then(|| index + digit * axis.stride)
        })
    }

    pub fn write_digits(&self, index: i64, digits: &mut [i64]) {
        for (axis, digit) in self.axes.iter().zip(digits) {
            *digit = index / axis.stride % axis.len;
        }
    }

    pub fn coordinates(&self, digits: &[i64]) -> Vec<i64> {
        let mut coordinates: Vec<_> = self.ranges.iter().map(|range| *range.start()).collect();
        for (axis, digit) in self.axes.iter().zip(digits).rev() {
            let (own, sign) = axis.form[0];
            coordinates[own] = 0;
            coordinates[own] = sign * (digit + axis.low - apply(&axis.form, &coordinates));
        }
        coordinates
    }

    /// The places that the bounds allow, in the line that has these outer digits.
    pub fn clip(&self, digits: &[i64]) -> Range<i64> {
        let Some(lead) = self.axes.get(self.outer) else { return 0..1 };
        let (mut first, mut last) = (0, lead.len - 1);
        for Bound { form, most } in &self.bounds {
            let (mut room, mut own) = (*most, 0);
            for &(axis, factor) in form {
                match axis.cmp(&self.outer) {
                    std::cmp::Ordering::Less => room -= factor * digits[axis],
                    std::cmp::Ordering::Equal => own = factor,
                    std::cmp::Ordering::Greater => {
                        room -= factor.min(0) * (self.axes[axis].len - 1)
                    }
                }
            }
            match own {
                0 if room < 0 => return 0..0,
                0 => {}
                1.. => last = last.min(room.div_euclid(own)),
                _ => first = first.max(-room.div_euclid(-own)),
            }
        }
        first * lead.stride..(last + 1) * lead.stride
    }
}
