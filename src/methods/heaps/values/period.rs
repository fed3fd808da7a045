//! Periods in a sequence of Grundy values, and the theorem that can prove one.

use super::{HeapMoves, Part};
use crate::game::{Budget, Result};

/// From index `preperiod` on, each value comes again `period` later, greater by `saltus`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Period {
    pub period: usize,
    pub preperiod: usize,
    pub saltus: i64,
    /// If it is proved, the number of values that the proof rests on.
    pub proof: Option<usize>,
}

/// For each shift, how many of the last values equal the one that far before. It is the Z algorithm.
fn matching_tails<T: PartialEq>(values: &[T], budget: &Budget) -> Result<Vec<u32>> {
    budget.admit(4 * values.len() as u64)?;
    let (len, back) = (values.len(), |index: usize| &values[values.len() - 1 - index]);
    let (mut tails, mut left, mut right) = (vec![0u32; len], 0, 0usize);
    for shift in 1..len {
        if shift.is_multiple_of(1 << 20) {
            budget.poll()?;
        }
        let mut tail = right.saturating_sub(shift).min(tails[shift - left] as usize);
        while shift + tail < len && back(tail) == back(shift + tail) {
            tail += 1;
        }
        tails[shift] = tail as u32;
        if shift + tail > right {
            (left, right) = (shift, shift + tail);
        }
    }
    Ok(tails)
}

impl Period {
    /// The least period that `moves` prove, or else one that has held for half of the values.
    pub fn of<T: PartialEq>(
        values: &[T],
        moves: Option<&HeapMoves>,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let (tails, len) = (matching_tails(values, budget)?, values.len());
        let reach = moves.and_then(Reach::of);
        let at = |period: usize| {
            let preperiod = len - period - tails[period] as usize;
            let proof = reach.map(|reach| reach.values_needed(preperiod, period));
            Self { period, preperiod, saltus: 0, proof: proof.filter(|&needed| needed <= len) }
        };
        let proved = reach.and_then(|_| (1..len).map(at).find(|found| found.proof.is_some()));
        let is_seen = |&period: &usize| 2 * tails[period] as usize >= len.max(16);
        Ok(proved.or_else(|| (1..len).find(is_seen).map(at)))
    }

    /// Whether the theorem applies to these moves.
    pub fn is_provable(moves: &HeapMoves) -> bool {
        Reach::of(moves).is_some()
    }

    /// A period of the differences between successive values.
    pub fn with_saltus(values: &[i64], budget: &Budget) -> Result<Option<Self>> {
        budget.admit(size_of_val(values) as u64)?;
        let steps: Vec<_> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        Ok(Self::of(&steps, None, budget)?.map(|found| Self {
            saltus: values[found.preperiod + found.period] - values[found.preperiod],
            ..found
        }))
    }

    /// The least index with the same value, if there is no saltus.
    pub fn reduce(self, index: u128) -> usize {
        let (period, preperiod) = (self.period as u128, self.preperiod as u128);
        index.checked_sub(preperiod).map_or(index, |past| preperiod + past % period) as usize
    }
}

/// What the Guy–Smith theorem needs to know of a game.
///
/// If values repeat with period p from index e up to a heap of n, they do at n too, provided that
/// every move from n leaves a largest part of at least e, and every move from n + p one of at least
/// e + p: adding p to that part then pairs the two heaps' moves off.
#[derive(Clone, Copy)]
struct Reach {
    regular_from: usize,
    most_taken: usize,
    /// If moves split, the greatest of their least parts.
    least_part: Option<usize>,
}

impl Reach {
    /// `None` unless each move takes a fixed number, whatever the heap.
    fn of(moves: &HeapMoves) -> Option<Self> {
        let [even, odd] = [0, 1].map(|parity| {
            let by_heap =
                |part: &Part| Part { offset: part.offset - parity * part.halves / 2, ..*part };
            let each = |parts: &Vec<Part>| parts.iter().map(by_heap).collect::<Vec<_>>();
            moves.others[parity as usize].iter().map(each).collect::<Vec<_>>()
        });
        let is_simple = |parts: &Vec<Part>| {
            let growing = || parts.iter().filter(|part| part.halves != 0);
            growing().count() <= 1 && growing().all(|part| part.halves == 2)
        };
        let taken = even.iter().flatten().filter(|part| part.halves == 2);
        let taken = taken.map(|part| part.offset.unsigned_abs() as usize);
        let is_octal = moves.splits.iter().all(|split| split.gap == 0);
        (is_octal && even == odd && even.iter().all(is_simple)).then(|| Self {
            regular_from: moves.regular_from,
            most_taken: moves.splits.iter().map(|it| it.taken).chain(taken).max().unwrap_or(0),
            least_part: moves.splits.iter().map(|split| split.least).max(),
        })
    }

    fn values_needed(self, preperiod: usize, period: usize) -> usize {
        let checked_below = match self.least_part {
            Some(least) => 2 * preperiod.max(least).max(1) + period + self.most_taken,
            None => preperiod + self.most_taken,
        };
        checked_below.max(self.regular_from) + period
    }
}
