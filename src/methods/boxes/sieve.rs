//! Games in which a move subtracts one of a fixed set of vectors, and no coordinate may go below 0.
//!
//! Positions are visited in order. One that is not marked is lost, and marks every position that
//! can move to it. Where the set holds every multiple of a vector, one flag for each line in that
//! direction replaces those marks. The last axis is a row of bits, handled a word at a time.

use hashbrown::HashSet;

use crate::game::{Budget, Result};
use crate::solve::memory;

/// Fewer multiples of a vector than this are cheaper marked one by one.
const SHORTEST_RAY: usize = 8;
const WORK_BETWEEN_POLLS: usize = 1 << 18;
/// A multiple of 64. A byte for each, and the losses that stream past, must fit in a first-level
/// cache of 32 KB.
const SEGMENT: usize = if cfg!(test) { 128 } else { 1 << 14 };
const FEWEST_FAR: usize = if cfg!(test) { 2 } else { 64 };

/// The losing positions in a box that has a corner at 0.
pub(super) struct Sieve {
    tops: Vec<usize>,
    losses: Losses,
    /// How many directions were handled by flags, and how many other moves by marks.
    pub rays: usize,
    pub marks: usize,
}

enum Losses {
    /// Any amount can be taken along a row, so it has at most one loss. `u32::MAX` is none.
    First(Vec<u32>),
    /// A bit for each position, set if it is won. Rows start on whole words.
    Won(Vec<u64>),
}

/// The lines in one direction that leads out of the row, and whether each has had a loss yet.
struct Ray {
    /// The axis that counts steps along the line, and the length of a step on it.
    axis: usize,
    step: usize,
    /// A position's flag is at `origin + position · strides - steps · back`.
    origin: usize,
    strides: Vec<usize>,
    back: usize,
    flags: Vec<u64>,
    /// The flag of the current row's first position.
    row_start: usize,
}

impl Ray {
    /// `None` if the flags would not fit in memory.
    fn new(direction: &[usize], tops: &[usize], budget: &Budget) -> Option<Self> {
        let axis = direction.iter().position(|&step| step > 0)?;
        let (step, most_steps) = (direction[axis], tops[axis] / direction[axis]);
        let (mut strides, mut size, mut origin, mut back) =
            (vec![0; tops.len()], 1usize, 0usize, 0usize);
        // A line is named by its point nearest the side of the box, which may lie outside it.
        for at in (0..tops.len()).rev() {
            let overhang = if at == axis { 0 } else { most_steps.checked_mul(direction[at])? };
            let extent = if at == axis { step } else { overhang.checked_add(tops[at] + 1)? };
            strides[at] = size;
            size = size
                .checked_mul(extent)
                .filter(|&size| size as u64 / 8 < budget.memory_left() / 16)?;
            (origin, back) = (origin + overhang * strides[at], back + direction[at] * strides[at]);
        }
        let flags = memory::table(size / 64 + 2, 0, budget).ok()?;
        Some(Self { axis, step, origin, strides, back, flags, row_start: 0 })
    }

    fn enter(&mut self, row: &[usize]) {
        let steps = if self.step == 1 { row[self.axis] } else { row[self.axis] / self.step };
        let offset: usize = row.iter().zip(&self.strides).map(|(at, stride)| at * stride).sum();
        self.row_start = self.origin + offset - steps * self.back;
    }

    #[inline]
    fn word(&self, index: usize) -> u64 {
        let at = self.row_start / 64 + index;
        ((u128::from(self.flags[at + 1]) << 64 | u128::from(self.flags[at]))
            >> (self.row_start % 64)) as u64
    }
}

#[inline]
fn set(bits: &mut [u64], at: usize) {
    bits[at / 64] |= 1 << (at % 64);
}

/// The moves that stay in their row.
struct Along {
    /// In increasing order.
    amounts: Vec<usize>,
    /// The same as bits, if they are so dense that marking a word at a time is quicker.
    pattern: Vec<u64>,
    /// Long moves, if there are many. Marking them at once would miss the cache, so they are marked
    /// a segment at a time. Each has the index of the first loss that it has not been made to.
    far: Vec<(usize, usize)>,
    /// The row's losses so far, if there are far moves.
    losses: Vec<usize>,
    /// A byte for each position of a segment, since a store is quicker than setting a bit.
    segment: Vec<u8>,
}

impl Along {
    fn new(mut amounts: Vec<usize>) -> Self {
        amounts.sort_unstable();
        let words = amounts.last().map_or(0, |last| last / 64 + 1);
        let mut pattern = Vec::new();
        if 2 * words <= amounts.len() {
            pattern.resize(words, 0);
            for &amount in &amounts {
                set(&mut pattern, amount);
            }
        }
        let near = amounts.partition_point(|&amount| amount < SEGMENT);
        let has_far = pattern.is_empty() && amounts.len() - near >= FEWEST_FAR;
        let far = amounts.drain(if has_far { near } else { amounts.len() }..);
        let (far, segment) = (far.map(|amount| (amount, 0)).collect(), vec![0; SEGMENT]);
        Self { amounts, pattern, far, losses: Vec::new(), segment }
    }

    /// Marks what far moves lead from in the segment that starts at `first`. Gives the work done.
    fn enter_segment(&mut self, row: &mut [u64], first: usize) -> usize {
        if first == 0 {
            self.losses.clear();
            self.far.iter_mut().for_each(|(_, next)| *next = 0);
        }
        let (segment, mut work) = (&mut self.segment[..SEGMENT], SEGMENT / 8);
        segment.fill(0);
        for (amount, next) in self.far.iter_mut().take_while(|it| it.0 < first + SEGMENT) {
            let (shift, before) = (amount.wrapping_sub(first), *next);
            // Losses are in order, so the last of each eight says whether all are in the segment.
            for eight in self.losses[before..].as_chunks::<8>().0 {
                if eight[7].wrapping_add(shift) >= SEGMENT {
                    break;
                }
                for loss in eight {
                    segment[loss.wrapping_add(shift) % SEGMENT] = 1;
                }
                *next += 8;
            }
            let places = self.losses[*next..].iter().map(|loss| loss.wrapping_add(shift));
            for at in places.take_while(|&at| at < SEGMENT) {
                segment[at] = 1;
                *next += 1;
            }
            work += 1 + *next - before;
        }
        let gather =
            |&bytes: &[u8; 8]| u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        for (word, bytes) in row[first / 64..].iter_mut().zip(segment.chunks_exact(64)) {
            *word |= bytes.as_chunks().0.iter().rfold(0, |all, bytes| all << 8 | gather(bytes));
        }
        work
    }

    /// Marks what can move to the loss at `at`. Gives the work done.
    #[inline]
    fn mark(&self, row: &mut [u64], at: usize) -> usize {
        if self.pattern.is_empty() {
            let reach = self.amounts.partition_point(|&amount| at + amount < 64 * row.len());
            self.amounts[..reach].iter().for_each(|&amount| set(row, at + amount));
            return reach;
        }
        let mut carried = 0;
        for (word, &bits) in row[at / 64..].iter_mut().zip(self.pattern.iter().chain(&[0])) {
            let shifted = u128::from(bits) << (at % 64);
            *word |= shifted as u64 | std::mem::replace(&mut carried, (shifted >> 64) as u64);
        }
        self.pattern.len()
    }
}

/// Splits the moves into directions whose every multiple in the box is a move, and the rest.
fn split_rays(
    moves: &[Vec<usize>],
    tops: &[usize],
    budget: &Budget,
) -> Result<(bool, Vec<Ray>, Vec<Vec<usize>>)> {
    /// In two sets and two lists.
    const BYTES_A_MOVE: u64 = 160;
    budget.admit(BYTES_A_MOVE * moves.len() as u64)?;
    let all: HashSet<&[usize]> = moves.iter().map(Vec::as_slice).collect();
    let mut sorted: Vec<_> = all.iter().copied().collect();
    sorted.sort_unstable();
    let (mut takes_any, mut rays, mut rest, mut covered) =
        (false, Vec::new(), Vec::new(), HashSet::new());
    for (count, direction) in sorted.into_iter().enumerate() {
        if count.is_multiple_of(1024) {
            budget.poll()?;
        }
        if covered.contains(direction) {
            continue;
        }
        let fitting = direction
            .iter()
            .zip(tops)
            .filter_map(|(&step, top)| top.checked_div(step))
            .min()
            .unwrap_or(0);
        let multiple = |times: usize| {
            all.get(&direction.iter().map(|step| step * times).collect::<Vec<_>>()[..]).copied()
        };
        let multiples: Option<Vec<_>> =
            (1..=fitting).map(multiple).collect::<Option<_>>().filter(|_| fitting >= SHORTEST_RAY);
        let (outer, along) = direction.split_at(tops.len() - 1);
        match (multiples, outer.iter().any(|&step| step > 0)) {
            (Some(multiples), false) if along == [1] => {
                takes_any = true;
                covered.extend(multiples);
            }
            (Some(multiples), true) if let Some(ray) = Ray::new(direction, tops, budget) => {
                rays.push(ray);
                covered.extend(multiples);
            }
            (Some(multiples), _) => {
                let fresh = multiples.into_iter().filter(|&multiple| covered.insert(multiple));
                rest.extend(fresh.map(<[_]>::to_vec));
            }
            (None, _) => rest.push(direction.to_vec()),
        }
    }
    Ok((takes_any, rays, rest))
}

impl Sieve {
    /// `moves` are the vectors that fit the box, none of them zero. `None` if the table would take
    /// more than `most_bytes`.
    pub fn new(
        moves: &[Vec<usize>],
        tops: &[usize],
        most_bytes: u64,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let (outer, len) = (&tops[..tops.len() - 1], tops[tops.len() - 1] + 1);
        let (takes_any, mut rays, rest) = split_rays(moves, tops, budget)?;
        let marks = rest.len();
        let (across, along): (Vec<_>, Vec<_>) =
            rest.into_iter().partition(|shift| shift[..outer.len()].iter().any(|&step| step > 0));
        let mut along = Along::new(along.into_iter().map(|shift| shift[outer.len()]).collect());
        let (rows, words) = (outer.iter().map(|top| top + 1).product::<usize>(), len.div_ceil(64));
        let (table_words, first_rows) = (
            if takes_any && across.is_empty() { 0 } else { rows * words },
            if takes_any { rows } else { 0 },
        );
        if 8 * table_words as u64 + 4 * first_rows as u64 > most_bytes {
            return Ok(None);
        }
        let (mut won, mut firsts) = (
            memory::table(table_words, 0u64, budget)?,
            memory::table(first_rows, u32::MAX, budget)?,
        );

        let (mut place, mut work) = (vec![0; outer.len()], 0);
        for row in 0..rows {
            rays.iter_mut().for_each(|ray| ray.enter(&place));
            'row: for index in 0..words {
                if !takes_any && !along.far.is_empty() && (64 * index).is_multiple_of(SEGMENT) {
                    work += along.enter_segment(&mut won[row * words..][..words], 64 * index);
                }
                let (at, flagged) =
                    (row * words + index, rays.iter().fold(0, |all, ray| all | ray.word(index)));
                if let Some(word) = won.get_mut(at) {
                    *word |= flagged;
                }
                let mut unvisited = u64::MAX;
                loop {
                    let open = unvisited & !won.get(at).unwrap_or(&flagged);
                    let loss = 64 * index + open.trailing_zeros() as usize;
                    if open == 0 || loss >= len {
                        break;
                    }
                    unvisited = u64::MAX << (loss % 64) << 1;
                    rays.iter_mut().for_each(|ray| set(&mut ray.flags, ray.row_start + loss));
                    for shift in across.iter().filter(|shift| loss + shift[outer.len()] < len) {
                        if let Some(target) =
                            row_number(place.iter().zip(shift).map(|(at, step)| at + step), outer)
                        {
                            set(&mut won, 64 * words * target + loss + shift[outer.len()]);
                        }
                    }
                    work += across.len();
                    if takes_any {
                        firsts[row] = loss as u32;
                        break 'row;
                    }
                    work += along.mark(&mut won[row * words..][..words], loss);
                    if !along.far.is_empty() {
                        memory::push(&mut along.losses, loss, budget)?;
                    }
                }
                work += 1 + rays.len();
                if work >= WORK_BETWEEN_POLLS {
                    budget.charge(std::mem::take(&mut work) as u64 / 4)?;
                }
            }
            work += 16;
            if work >= WORK_BETWEEN_POLLS {
                budget.charge(std::mem::take(&mut work) as u64 / 4)?;
            }
            budget.count_visited(len as u64);
            if let Some(axis) = (0..outer.len()).rfind(|&axis| place[axis] < outer[axis]) {
                place[axis] += 1;
                place[axis + 1..].fill(0);
            }
        }
        let losses = if takes_any { Losses::First(firsts) } else { Losses::Won(won) };
        Ok(Some(Self {
            tops: tops.to_vec(),
            losses,
            rays: rays.len() + usize::from(takes_any),
            marks,
        }))
    }

    /// Adds the offset of each loss among the `len` positions from `start` along the last axis.
    /// `None` if they are not all in the box.
    pub fn losses(&self, start: &[usize], len: usize, offsets: &mut Vec<u32>) -> Option<()> {
        let ((&first, place), (&top, outer)) = (start.split_last()?, self.tops.split_last()?);
        let (row, wanted) = (row_number(place.iter().copied(), outer)?, first..first + len);
        (wanted.end <= top + 1).then_some(())?;
        let mut add =
            |loss: usize| offsets.extend(wanted.contains(&loss).then(|| (loss - first) as u32));
        match &self.losses {
            Losses::First(firsts) => add(firsts[row] as usize),
            Losses::Won(won) => {
                for index in first / 64..wanted.end.div_ceil(64) {
                    let mut lost = !won[row * (top / 64 + 1) + index];
                    while lost != 0 {
                        add(64 * index + lost.trailing_zeros() as usize);
                        lost &= lost - 1;
                    }
                }
            }
        }
        Some(())
    }
}

fn row_number(place: impl Iterator<Item = usize>, tops: &[usize]) -> Option<usize> {
    place.zip(tops).try_fold(0, |row, (at, &top)| (at <= top).then(|| row * (top + 1) + at))
}
