//! Move ordering that knows no game: a perceptron over pieces of keys, trained by cut-offs.
//!
//! A feature is a few bits from each half of the child's key (halves are often the two players'
//! boards), the bits that the move changed, what the move gains, or its place among a few moves. When
//! a move cuts off, its features gain what those of the moves tried in vain before it lose.

use super::scale::Scale;
use crate::game::{Children, Key, Traits};
use crate::solve::memory::hash;

const WINDOW_BITS: u32 = 6;
const SLOT_BITS: u32 = 12;
/// The head start of a move for each point that it gains, and for an extra turn.
const GAIN_WORTH: i32 = 128;
const AGAIN_WORTH: i32 = 1024;
/// The handicap of a move for each reply to it.
const REPLY_WORTH: i32 = 256;
/// Among more moves than this, a place in their list says little.
const FEW_MOVES: usize = 8;

/// A move that needs a search.
#[derive(Clone, Copy)]
pub(super) struct Candidate<K> {
    pub key: K,
    /// The one that the table knows it by.
    pub stored: K,
    /// The rules' preference in the high half, and what has been learnt in the low.
    pub rank: i64,
    pub gain: i16,
    pub again: bool,
    /// How many moves the rules list before it, and after it.
    pub place: u8,
    pub followers: u8,
}

impl<K> Candidate<K> {
    /// The question to ask of the child, for the move to reach `target`.
    #[inline]
    pub fn target(&self, scale: Scale, target: i32) -> i32 {
        scale.target(self.gain, self.again, target)
    }

    #[inline]
    pub fn value(&self, scale: Scale, child: i32) -> i32 {
        scale.through(self.gain, self.again, child)
    }
}

/// The rank of a move before anything is learnt.
#[inline]
pub(super) fn preferred(prefer: i64) -> i64 {
    prefer.clamp(-1 << 30, 1 << 30) << 32
}

/// The rank of a move by its threats, with the rules' preference to break ties.
#[inline]
pub(super) fn threatening(worth: i32, preferred: i64) -> i64 {
    (i64::from(worth) << 32) + (preferred >> 32)
}

/// Whether `prefer` leaves enough ties to be worth breaking. Where it does not, a steady order
/// meets the same positions more often, and does better than a learnt one.
#[inline]
pub(super) fn leaves_ties<K>(children: &Children<K>) -> bool {
    let prefers = &children.prefers;
    let count = |tied: i64| prefers.iter().filter(|&&prefer| prefer == tied).count();
    prefers.get(prefers.len() / 2).is_none_or(|&middle| count(middle) > 2)
}

/// Gives the top rank to the move that has this place, if it is among these.
#[inline]
pub(super) fn promote<K>(candidates: &mut [Candidate<K>], place: Option<u8>) {
    if let Some(found) = place.and_then(|place| candidates.iter_mut().find(|it| it.place == place))
    {
        found.rank = i64::MAX;
    }
}

/// Moves the first of the best-ranked candidates to the front, keeping the others in order.
#[inline]
pub(super) fn bring_forward<K: Copy>(candidates: &mut [Candidate<K>]) {
    let (mut best, mut top) = (0, i64::MIN);
    for (at, candidate) in candidates.iter().enumerate() {
        best = std::hint::select_unpredictable(candidate.rank > top, at, best);
        top = top.max(candidate.rank);
    }
    for at in (0..best).rev() {
        candidates.swap(at, at + 1);
    }
}

#[derive(Clone)]
pub(super) struct Ranker {
    half_bits: u32,
    /// A table for each feature, for one side and then the other.
    weights: Vec<[i16; 1 << SLOT_BITS]>,
}

impl Ranker {
    pub fn new(traits: &Traits) -> Self {
        // The bits of an interned key mean nothing.
        let half_bits = traits.key_bits.unwrap_or(0).div_ceil(2).min(64);
        let features = half_bits.div_ceil(WINDOW_BITS) as usize + 3;
        Self { half_bits, weights: vec![[0; 1 << SLOT_BITS]; 2 * features] }
    }

    #[inline]
    pub fn rank<K: Key>(
        &mut self,
        side: usize,
        parent: K,
        candidate: &Candidate<K>,
        replies: usize,
    ) -> i64 {
        let mut sum = GAIN_WORTH * i32::from(candidate.gain);
        self.for_features(side, parent, candidate, |weight| sum += i32::from(*weight));
        (sum + if candidate.again { AGAIN_WORTH } else { -REPLY_WORTH * replies as i32 }).into()
    }

    pub fn reward<K: Key>(&mut self, side: usize, parent: K, candidate: &Candidate<K>, by: i16) {
        self.for_features(side, parent, candidate, |weight| *weight = weight.saturating_add(by));
    }

    #[inline(always)]
    fn for_features<K: Key>(
        &mut self,
        side: usize,
        parent: K,
        candidate: &Candidate<K>,
        mut visit: impl FnMut(&mut i16),
    ) {
        let features = self.weights.len() / 2;
        let [gains, changes, places, windows @ ..] =
            &mut self.weights[side * features..][..features]
        else {
            return;
        };
        let halves = |key: u128| {
            ((key & ((1 << self.half_bits) - 1)) as u64, (key >> self.half_bits) as u64)
        };
        let gain = (candidate.gain as usize) << 1 | usize::from(candidate.again);
        visit(&mut gains[gain % (1 << SLOT_BITS)]);
        let (place, followers) = (usize::from(candidate.place), usize::from(candidate.followers));
        if place + followers < FEW_MOVES {
            visit(&mut places[place]);
            visit(&mut places[FEW_MOVES + followers]);
        }
        // Folding the halves cancels out a swap of the two boards.
        let (low, high) = halves(parent.widen() ^ candidate.key.widen());
        visit(&mut changes[(hash(low ^ high) >> (64 - SLOT_BITS)) as usize]);
        let (mut low, mut high) = halves(candidate.key.widen());
        for table in windows {
            let window = |half: u64| half as usize % (1 << WINDOW_BITS);
            visit(&mut table[window(high) << WINDOW_BITS | window(low)]);
            (low, high) = (low >> WINDOW_BITS, high >> WINDOW_BITS);
        }
    }
}
