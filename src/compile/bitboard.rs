//! Regions of a board whose cells lie side by side in a key, all cut at once by shifts and masks.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use super::layout::Slot;
use crate::game::Key;

pub(super) trait Bits:
    Key
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// The place of the lowest bit that is set.
    fn first(self) -> u32;
}

impl Bits for u64 {
    fn first(self) -> u32 {
        self.trailing_zeros()
    }
}

impl Bits for u128 {
    fn first(self) -> u32 {
        self.trailing_zeros()
    }
}

/// A set of cells has the lowest bit of each.
pub(super) struct Bitboard<K> {
    /// The first cell's place, the bits of a cell, and those of a row, or 0 if there is just one.
    base: u32,
    cell: u32,
    row: u32,
    cells: K,
    /// Every bit of the board, and what they are if it is all wall.
    bits: K,
    walls: K,
    /// The cells that have a neighbour to their left, and to their right.
    inner: [K; 2],
    /// For the place of each bit, how far its row lies from the first.
    row_offsets: [u8; 128],
    /// Shifts by a row, two rows, four and so on, that between them lay every row on the first.
    folds: Vec<u32>,
    is_diagonal: bool,
}

impl<K: Bits> Bitboard<K> {
    /// `None` if a gap lies between two slots.
    pub fn new(slots: &[Slot], width: u32, wall: u64, is_diagonal: bool) -> Option<Self> {
        let place = |slot: &Slot| 64 * slot.word + u32::from(slot.shift);
        let (base, cell) = (place(&slots[0]), u32::from(slots[0].width));
        slots.iter().zip(0..).all(|(slot, at)| place(slot) == base + at * cell).then_some(())?;
        let those = |is_in: &dyn Fn(u32) -> bool, value: u128| {
            let slots = slots.iter().zip(0..).filter(|(_, at)| is_in(at % width));
            K::narrow(slots.map(|(slot, _)| value << place(slot)).sum())
        };
        let row = if slots.len() as u32 > width { width * cell } else { 0 };
        let size = slots.len() as u32 * cell;
        let offset = |place: u32| place - place.checked_rem(row).unwrap_or(place);
        let doubled = std::iter::successors(Some(row), |shift| Some(2 * shift));
        Some(Self {
            base,
            cell,
            row,
            cells: those(&|_| true, 1),
            bits: those(&|_| true, (1 << cell) - 1),
            walls: those(&|_| true, wall.into()),
            inner: [those(&|column| column > 0, 1), those(&|column| column + 1 < width, 1)],
            row_offsets: std::array::from_fn(|at| offset((at as u32).saturating_sub(base)) as u8),
            folds: doubled.take_while(|shift| (1..size).contains(shift)).collect(),
            is_diagonal,
        })
    }

    #[inline(always)]
    pub fn open_cells(&self, key: K) -> K {
        let differing = key ^ self.walls;
        self.cells
            & match self.cell {
                1 => differing,
                2 => differing | differing >> 1,
                bits => (1..bits).fold(differing, |any, bit| any | differing >> bit),
            }
    }

    /// The region of the first of these cells.
    #[inline(always)]
    pub fn first_region(&self, open: K) -> K {
        let (mut region, mut before) =
            (K::narrow(open.widen() & open.widen().wrapping_neg()), K::default());
        while region != before {
            before = region;
            let across = region
                | (region & self.inner[0]) >> self.cell
                | (region & self.inner[1]) << self.cell;
            let rows = if self.is_diagonal { across } else { across & open };
            region = open & (across | rows << self.row | rows >> self.row);
        }
        region
    }

    /// The position that has only these cells, moved to the top left corner.
    #[inline(always)]
    pub fn isolate(&self, key: K, region: K) -> K {
        let top = self.row_offsets[region.first() as usize % 128];
        let columns = self.folds.iter().fold(region >> self.base, |all, &shift| all | all >> shift);
        let shift = u32::from(top) + columns.first();
        let bits = K::narrow((region << self.cell).widen().wrapping_sub(region.widen()));
        key & !self.bits | ((key ^ self.walls) & bits) >> shift ^ self.walls
    }
}
