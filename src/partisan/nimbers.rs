//! Grundy values of sums, without valuing every position (Lemoine and Viennot).
//!
//! The question put to a component is whether it equals one given nimber, which is whether it and that
//! nimber together are lost. So one good move settles it, as for an outcome. In a sum, only the
//! components but the largest need their values.

use std::ops::Range;

use super::{Sums, TwoSided};
use crate::game::{Budget, Error, Player};
use crate::solve::KeyMap;

/// Marks an entry that holds a Grundy value. Any other has a bit for each value that is ruled out.
const EXACT: u32 = 1 << 31;
pub(super) const DEEPEST: usize = 1000;
/// In a region of this size, moves go by the replies that they leave, and not by the cells.
const WORTH_LOOKING_AHEAD: u32 = 16;
/// Options are looked up so many at a time, since the first may settle the question.
const BATCH: usize = 6;
/// The work for each option that is cut up and looked up.
const WORK_AN_OPTION: u64 = 4;

/// Why a search of a sum gave no answer.
pub(crate) enum Halt {
    Failed(Error),
    Paused,
    /// Worded to follow "since".
    Unsuited(&'static str),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) const TOO_DEEP: Halt = Halt::Unsuited("play is too long, or can cycle");

/// A move whose Grundy value is not known yet.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Open {
    difficulty: u32,
    /// Its largest component that has no value.
    largest: u128,
    /// The values of those that have one, added up.
    known: u32,
    /// Where the others lie in `parts`.
    others: [u32; 2],
}

pub(crate) struct Nimbers {
    entries: KeyMap<u128>,
    budget: Budget,
    pub work: u64,
    /// It pauses once the work passes this.
    pub until: u64,
    depth: usize,
    /// The open moves of each position that is being searched.
    open: Vec<Open>,
    parts: Vec<u128>,
    options: Sums,
    regions: Sums,
}

impl Nimbers {
    pub fn new(budget: &Budget) -> Self {
        Self {
            entries: KeyMap::new(usize::MAX),
            budget: budget.clone(),
            work: 0,
            until: 0,
            depth: 0,
            open: Vec::new(),
            parts: Vec::new(),
            options: Sums::default(),
            regions: Sums::default(),
        }
    }

    pub fn grundy(&mut self, game: &mut impl TwoSided, key: u128) -> Result<u32, Halt> {
        let mut parts = Vec::new();
        self.restart();
        game.simplify(key, &mut parts)?;
        parts.into_iter().try_fold(0, |sum, part| Ok(sum ^ self.value(game, part)?))
    }

    pub fn has_grundy(
        &mut self,
        game: &mut impl TwoSided,
        key: u128,
        mut grundy: u32,
    ) -> Result<bool, Halt> {
        let mut parts = Vec::new();
        self.restart();
        game.simplify(key, &mut parts)?;
        parts.sort_by_cached_key(|&part| game.size(part));
        let Some(largest) = parts.pop() else { return Ok(grundy == 0) };
        for part in parts {
            grundy ^= self.value(game, part)?;
        }
        self.equals(game, largest, grundy)
    }

    fn restart(&mut self) {
        self.open.clear();
        self.parts.clear();
        self.depth = 0;
    }

    fn value(&mut self, game: &mut impl TwoSided, key: u128) -> Result<u32, Halt> {
        loop {
            match self.entries.get(key) {
                entry @ EXACT.. => return Ok(entry - EXACT),
                ruled_out => self.equals(game, key, ruled_out.trailing_ones())?,
            };
        }
    }

    fn known(&self, key: u128, grundy: u32) -> Option<bool> {
        match self.entries.get(key) {
            entry @ EXACT.. => Some(entry - EXACT == grundy),
            ruled_out => (ruled_out.unbounded_shr(grundy) & 1 == 1).then_some(false),
        }
    }

    fn equals(&mut self, game: &mut impl TwoSided, key: u128, grundy: u32) -> Result<bool, Halt> {
        if let Some(known) = self.known(key, grundy) {
            return Ok(known);
        } else if grundy >= EXACT.ilog2() {
            return Err(Halt::Unsuited("its Grundy values are large"));
        } else if self.work >= self.until {
            return Err(Halt::Paused);
        } else if self.depth == DEEPEST {
            return Err(TOO_DEEP);
        }
        let (first, first_part) = (self.open.len(), self.parts.len());
        self.depth += 1;
        let found = stacker::maybe_grow(64 << 10, 1 << 20, || self.search(game, key, grundy))?;
        self.depth -= 1;
        self.open.truncate(first);
        self.parts.truncate(first_part);
        let entry = self.entries.entry(key, &self.budget)?;
        if *entry < EXACT {
            *entry = found.map_or_else(|ruled_out| *entry | ruled_out, |value| EXACT | value);
        }
        Ok(found == Ok(grundy))
    }

    /// The value; or else some that are ruled out, among them the one that is asked about.
    fn search(
        &mut self,
        game: &mut impl TwoSided,
        key: u128,
        grundy: u32,
    ) -> Result<Result<u32, u32>, Halt> {
        let first = self.open.len();
        self.options.keys.clear();
        self.options.lens.clear();
        game.options(key, Player::First, &mut self.options)?;
        self.budget.count_visited(1);
        let (mut seen, count) = (0, self.options.keys.len());
        for from in (0..count).step_by(BATCH) {
            seen |= self.look_up(game, from..count.min(from + BATCH))?;
            if seen >> grundy & 1 == 1 && self.open.len() > first {
                return Ok(Err(seen));
            }
        }
        let unknown = (self.open.len() - first) as u32;
        // A value needs a move to each lesser one (Beling and Rogalski).
        let is_too_high = |seen: u32| (!seen & ((1 << grundy) - 1)).count_ones() > unknown;
        if unknown == 0 {
            return Ok(Ok(seen.trailing_ones()));
        } else if is_too_high(seen) {
            return Ok(Err(seen | 1 << grundy));
        }
        let looks_ahead = game.size(key) >= WORTH_LOOKING_AHEAD;
        let mut kept = first;
        for at in first..self.open.len() {
            let mut open = self.open[at];
            let is_alone = open.others[0] == open.others[1];
            if is_alone && self.known(open.largest, grundy ^ open.known).is_some() {
                continue;
            }
            for part in (open.others[0]..open.others[1])
                .map(|at| self.parts[at as usize])
                .chain([open.largest])
            {
                let size = if looks_ahead {
                    game.mobility(part, Player::First)? as u32
                } else {
                    game.size(part)
                };
                open.difficulty += size.saturating_pow(2).min(1 << 24);
                self.work += u64::from(looks_ahead) * 4;
            }
            self.open[kept] = open;
            kept += 1;
        }
        self.open.truncate(kept);
        self.open[first..].sort_unstable();
        for at in first..kept {
            let Open { largest, mut known, others, .. } = self.open[at];
            for part in others[0]..others[1] {
                known ^= self.value(game, self.parts[part as usize])?;
            }
            if self.equals(game, largest, grundy ^ known)? {
                return Ok(Err(seen | 1 << grundy));
            } else if let entry @ EXACT.. = self.entries.get(largest) {
                seen |= 1u32.unbounded_shl((entry - EXACT) ^ known) & !EXACT;
            }
        }
        for lower in (0..grundy).filter(|lower| seen >> lower & 1 == 0) {
            if self.equals(game, key, lower)? {
                return Ok(Ok(lower));
            }
        }
        Ok(Ok(grundy))
    }

    /// Adds those of these options whose values are not known to `open`, and gives the values of the others.
    fn look_up(&mut self, game: &mut impl TwoSided, batch: Range<usize>) -> Result<u32, Halt> {
        let Self { options, regions, entries, parts, .. } = self;
        regions.keys.clear();
        regions.lens.clear();
        for &child in &options.keys[batch] {
            let before = regions.keys.len();
            game.simplify(child, &mut regions.keys)?;
            regions.keys[before..].iter().for_each(|&region| entries.prefetch(region));
            regions.lens.push(regions.keys.len() - before);
        }
        let work = WORK_AN_OPTION * regions.lens.len() as u64;
        if (self.work + work) >> 14 != self.work >> 14 {
            self.budget.charge(1 << 14)?;
        }
        self.work += work;
        let (mut seen, mut rest) = (0, &regions.keys[..]);
        for &len in &regions.lens {
            let (mut known, from) = (0, parts.len());
            for &region in rest.split_off(..len).unwrap_or_default() {
                match (entries.get(region), parts[from..].iter().position(|&it| it == region)) {
                    (entry @ EXACT.., _) => known ^= entry - EXACT,
                    // Two copies cancel.
                    (_, Some(twin)) => _ = parts.swap_remove(from + twin),
                    _ => parts.push(region),
                }
            }
            if parts.len() > from + 1 {
                parts[from..].sort_unstable_by_key(|&part| game.size(part));
            }
            if parts.len() == from {
                seen |= 1u32.unbounded_shl(known) & !EXACT;
            } else if let Some(largest) = parts.pop() {
                let others = [from as u32, parts.len() as u32];
                self.open.push(Open { difficulty: 0, largest, known, others });
            }
        }
        Ok(seen)
    }
}
