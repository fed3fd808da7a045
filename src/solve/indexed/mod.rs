//! Retrograde analysis of a cyclic game in which a key is its own index, as in an endgame table.
//!
//! No edge is stored. The forward pass notes each way in which a move changes a few fields, such as
//! a bishop going from c1 to f4, and those changes give the un-moves of any position. They may give
//! too many, since a bishop can be blocked. So an un-move is trusted only if it leads to an *exact*
//! position, one that has as many moves as the changes allow it. Any other is put to the rules.
//!
//! An index takes 7 bits in sets, and a byte that counts moves down and then holds the distance.

mod backward;
mod changes;
mod forward;

use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, Ordering::Relaxed};

use super::crew::{Crew, Worker};
use super::memory;
use super::solution::{self, Run, Solution};
use crate::game::{Budget, Children, Expanded, FieldGroup, Goal, Key, KeyFields, Result, Worth};

/// A page is the share of one task: 64 words of each set.
const PAGE_WORDS: usize = 64;
/// Bytes for 64 indices.
const WORD_BYTES: u64 = 7 * 8 + 64;
/// Positions with more moves are left to other methods.
const WIDEST: usize = 1 << 10;

/// A bit for each index.
struct Set(Box<[AtomicU64]>);

impl Set {
    #[inline(always)]
    fn word(&self, at: usize) -> u64 {
        self.0[at].load(Relaxed)
    }

    /// For the thread that has this word's page.
    #[inline(always)]
    fn set_word(&self, at: usize, word: u64) {
        self.0[at].store(word, Relaxed);
    }

    #[inline(always)]
    fn has(&self, key: u32) -> bool {
        self.word(key as usize / 64) >> (key % 64) & 1 == 1
    }

    /// For the thread that has this key's page.
    #[inline(always)]
    fn insert_own(&self, key: u32) {
        self.set_word(key as usize / 64, self.word(key as usize / 64) | 1 << (key % 64));
    }

    #[inline(always)]
    fn insert(&self, key: u32) {
        self.0[key as usize / 64].fetch_or(1 << (key % 64), Relaxed);
    }
}

/// The pages in which there is something to do.
struct Pages(Box<[AtomicBool]>);

impl Pages {
    #[inline]
    fn mark(&self, key: u32) {
        let flag = &self.0[key as usize / (64 * PAGE_WORDS)];
        if !flag.load(Relaxed) {
            flag.store(true, Relaxed);
        }
    }

    fn take(&self) -> Vec<usize> {
        let marked: Vec<_> = (0..self.0.len()).filter(|&page| self.0[page].load(Relaxed)).collect();
        marked.iter().for_each(|&page| self.0[page].store(false, Relaxed));
        marked
    }
}

/// The outcomes of a cyclic game.
pub(super) struct Indexed {
    goal: Goal,
    /// The value of a position from which no end can be forced.
    endless: i64,
    group: Option<FieldGroup>,
    reached: Set,
    /// Expanded and, once the forward pass is over, not yet decided.
    open: Set,
    exact: Set,
    won: Set,
    lost: Set,
    /// Decided at the latest distance.
    fresh: Set,
    /// To be decided at the next, if it is exact or the rules agree.
    next: Set,
    bytes: Box<[AtomicU8]>,
    /// The high bytes of distances. It is empty until one needs it.
    far: Box<[AtomicU8]>,
    /// The pages that hold any position.
    used: Vec<usize>,
    /// The numbers of losses and of wins at each distance.
    counts: Vec<[u64; 2]>,
    positions: u64,
    ends: u64,
}

/// Solves all that can be reached from `starts`, which is known to include a cycle. `None` if the
/// index is too large or too sparse, or moves change too much.
pub(super) fn solve<K: Key>(
    crew: &mut Crew<K>,
    starts: &[K],
    goal: Goal,
) -> Result<Option<Indexed>> {
    let Some(bits @ ..=32) = crew.traits.key_bits else { return Ok(None) };
    let words = (1usize << bits.saturating_sub(6)).next_multiple_of(PAGE_WORDS);
    let fits = words as u64 * WORD_BYTES <= crew.budget.memory_left() / 8 * 7;
    let Some(KeyFields { masks, turn, group }) = fits.then(|| crew.space.key_fields()).flatten()
    else {
        return Ok(None);
    };
    let budget = &crew.budget;
    let set = || memory::zeroed(words, budget).map(Set);
    let mut table = Indexed {
        goal,
        endless: -i64::from(crew.traits.puzzle),
        group,
        reached: set()?,
        open: set()?,
        exact: set()?,
        won: set()?,
        lost: set()?,
        fresh: set()?,
        next: set()?,
        bytes: memory::zeroed(64 * words, budget)?,
        far: Box::default(),
        used: Vec::new(),
        counts: Vec::new(),
        positions: 0,
        ends: 0,
    };
    let pages = Pages(memory::zeroed(words / PAGE_WORDS, budget)?);
    let Some(relation) = forward::explore(crew, &mut table, &pages, starts, (&masks, turn))? else {
        return Ok(None);
    };
    Ok(backward::solve(crew, &mut table, &pages, &relation)?.then_some(table))
}

fn words_of(page: usize) -> std::ops::Range<usize> {
    page * PAGE_WORDS..(page + 1) * PAGE_WORDS
}

/// The keys of a set in this word.
#[inline(always)]
fn keys_in(word: usize, mut set: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (set != 0).then(|| set.trailing_zeros())?;
        set &= set - 1;
        Some(64 * word as u32 + bit)
    })
}

/// One thread's room for expanding positions.
#[derive(Default)]
struct Batch<K> {
    keys: Vec<K>,
    children: Children<K>,
    done: Vec<(usize, Option<i64>)>,
}

impl<K: Key> Batch<K> {
    /// Hands over `keys` some at a time, with their children, which are not reduced, and where each
    /// one's stop or how its game ends. False if one has too many.
    #[inline(always)]
    fn expand(
        &mut self,
        worker: &mut Worker<K>,
        mut each: impl FnMut(&[K], &Children<K>, &[(usize, Option<i64>)]),
    ) -> Result<bool> {
        let (Self { keys, children, done }, mut next) = (self, 0);
        while next < keys.len() {
            worker.expand_plain_run(&keys[next..], WIDEST, children, done)?;
            if done.is_empty() {
                let expanded = worker.expand_plain(keys[next], WIDEST, children)?;
                if expanded == Expanded::Some {
                    return Ok(false);
                }
                worker.reduce(Some((keys[next], expanded.end().is_some())), &mut [])?;
                done.push((children.len(), expanded.end()));
            }
            each(&keys[next..next + done.len()], children, done);
            next += done.len();
        }
        Ok(true)
    }
}

impl Indexed {
    #[inline(always)]
    fn least(&self, key: u32) -> u32 {
        match &self.group {
            Some(group) => group.least(key),
            None => key,
        }
    }

    /// Hands over the least image of each key that one of `flips` makes of this one.
    #[inline(always)]
    fn each_flipped(&self, key: u32, flips: &[u32], mut each: impl FnMut(u32)) {
        match &self.group {
            Some(group) => {
                for flipped in flips {
                    each(group.least(key ^ flipped));
                }
            }
            None => flips.iter().for_each(|flipped| each(key ^ flipped)),
        }
    }

    #[inline(always)]
    fn is_own_image(&self, key: u32) -> bool {
        self.group.as_ref().is_some_and(|group| group.fixes(key))
    }

    #[inline(always)]
    fn byte(&self, key: u32) -> &AtomicU8 {
        &self.bytes[key as usize]
    }

    fn decided(&self, is_won: bool, distance: u32) -> Worth {
        let value = if is_won { 1 } else { -1 };
        if self.goal == Goal::Distance { Worth { value, distance } } else { Worth::plain(value) }
    }

    #[inline]
    fn worth(&self, key: u32) -> Worth {
        let (won, lost) = (self.won.has(key), self.lost.has(key));
        if !won && !lost {
            return Worth::plain(self.endless);
        }
        let high = self.far.get(key as usize).map_or(0, |byte| byte.load(Relaxed));
        self.decided(won, u16::from_be_bytes([high, self.byte(key).load(Relaxed)]).into())
    }
}

impl<K: Key> Solution<K> for Indexed {
    fn goal(&self) -> Goal {
        self.goal
    }

    fn get(&self, key: K) -> Option<Worth> {
        let key =
            u32::try_from(key.widen()).ok().filter(|&key| (key as usize) < self.bytes.len())?;
        self.reached.has(key).then(|| self.worth(key))
    }

    fn positions(&self) -> u64 {
        self.positions
    }

    fn ends(&self) -> u64 {
        self.ends
    }

    fn cyclic(&self) -> bool {
        true
    }

    fn census(&self) -> Vec<(Worth, u64)> {
        let decided = (0..).zip(&self.counts).flat_map(|(distance, &[lost, won])| {
            [(false, lost), (true, won)].map(|(is_won, n)| (self.decided(is_won, distance), n))
        });
        let undecided = self.positions - self.counts.as_flattened().iter().sum::<u64>();
        let counts = decided.chain([(Worth::plain(self.endless), undecided)]);
        solution::census(counts.filter(|&(_, count)| count > 0))
    }

    fn at_distance(&self, distance: u32) -> Option<Vec<K>> {
        // A list of many would take more memory than the table.
        self.counts.get(distance as usize).filter(|[lost, won]| lost + won <= 1 << 20)?;
        let mut found = Vec::new();
        for at in self.used.iter().flat_map(|&page| words_of(page)) {
            for key in keys_in(at, self.won.word(at) | self.lost.word(at)) {
                if self.byte(key).load(Relaxed) == distance as u8
                    && self.worth(key).distance == distance
                {
                    found.push(K::narrow(key.into()));
                }
            }
        }
        Some(found)
    }

    fn runs(&self, _: &Budget) -> Result<Vec<Run<'_, K>>> {
        let words = self.used.iter().flat_map(|&page| words_of(page));
        let keys = words.flat_map(|at| keys_in(at, self.reached.word(at)));
        Ok(vec![Box::new(keys.map(|key| (K::narrow(key.into()), self.worth(key))))])
    }
}
