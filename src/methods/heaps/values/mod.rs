//! Grundy values of one-heap games in which a move takes a fixed number and may split the rest.

mod period;
mod rows;
mod sparse;
#[cfg(test)]
mod tests;

pub(crate) use period::Period;
pub(crate) use sparse::HeapValues;

/// The moves from every heap of at least `regular_from`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct HeapMoves {
    pub regular_from: usize,
    pub splits: Vec<Split>,
    /// For an even heap and an odd one, the other moves: each is the parts that it leaves.
    pub others: [Vec<Vec<Part>>; 2],
}

/// Takes `taken`, and splits the rest in any way into two parts of at least `least` that differ by
/// at least `gap`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Split {
    pub taken: usize,
    pub least: usize,
    pub gap: usize,
}

/// A part of `halves * (heap / 2) + offset`, which is less than the heap and not negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Part {
    pub halves: i64,
    pub offset: i64,
}

impl Split {
    /// One more than the greatest size of the smaller part.
    fn end(self, heap: usize) -> usize {
        (heap + 2).saturating_sub(self.taken + self.gap) / 2
    }
}

impl Part {
    fn size(self, heap: usize) -> usize {
        (self.halves * (heap / 2) as i64 + self.offset) as usize
    }
}
