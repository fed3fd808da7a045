//! Threats, learnt from the end rules. They only order moves, so no answer rests on them.
//!
//! Where a sampled game ends, bits are cleared from its key for as long as it still ends so. What is
//! left is a *pattern*, such as four in a line. A bit that is never seen beside one of a pattern's
//! *blocks* it. A move is good as far as it brings open patterns near, and blocks the opponent's.

use hashbrown::HashSet;
use multiversion::multiversion;

use super::WIDEST;
use crate::game::{Children, ErrorKind, Expanded, Key, Result};
use crate::solve::crew::Worker;

const MOST_BITS: usize = 6;
const WORDS: usize = 4;
const MOST_PATTERNS: usize = 64 * WORDS;
/// Moves that are played at random from the first root, and from each later one.
const FIRST_MOVES: usize = 6000;
const LATER_MOVES: usize = 150;
const LONGEST_GAME: usize = 200;
/// After so many ends that no small pattern explains, ends are no longer looked into.
const MOST_UNEXPLAINED: usize = 24;

/// To block a pattern that lacks one bit is worth as much as to make so many.
const BLOCK_WORTH: i32 = 64;

/// A set of patterns.
type Set = [u64; WORDS];

/// The open patterns of a position, by how many of their bits it lacks, from one.
#[derive(Clone, Copy, Default)]
pub(super) struct Lacking([Set; MOST_BITS]);

#[derive(Clone)]
pub(super) struct Threats {
    /// The bits of each, and whether to complete it wins.
    patterns: Vec<(u128, bool)>,
    /// For each bit, those that have been seen with it.
    together: Vec<u128>,
    /// The bits that every move so far has changed, as that of the turn is.
    turning: u128,
    unexplained: usize,
    roots: HashSet<u128>,
    random: fastrand::Rng,
    /// For each bit, the patterns that have it and those that it blocks.
    effects: Vec<[Set; 2]>,
    winning: Set,
    /// Of a key with no bits.
    blank: Lacking,
}

fn bits(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(bit)
    })
}

impl Threats {
    pub fn new() -> Self {
        Self {
            patterns: Vec::new(),
            together: vec![0; 128],
            turning: u128::MAX,
            unexplained: 0,
            roots: HashSet::new(),
            random: fastrand::Rng::with_seed(0),
            effects: Vec::new(),
            winning: Set::default(),
            blank: Lacking::default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.effects.is_empty()
    }

    /// Plays some games from a root that is new, keeping clear of their ends for as long as it can.
    pub fn sample<K: Key>(&mut self, worker: &mut Worker<K>, root: K) -> Result<()> {
        let is_useful = worker.traits.has_plain_bits && !worker.traits.ends_need_moves;
        if !is_useful || self.unexplained > MOST_UNEXPLAINED || !self.roots.insert(root.widen()) {
            return Ok(());
        }
        let (mut children, mut ends, mut open) = (Children::default(), Vec::new(), Vec::new());
        let (mut at, mut played) = (root, 0);
        for _ in 0..if self.roots.len() == 1 { FIRST_MOVES } else { LATER_MOVES } {
            children.truncate(0);
            open.clear();
            let seen = worker.expand_plain(at, WIDEST, &mut children).and_then(|expanded| {
                worker.ends_in_sight(&children.keys, &mut ends).map(|()| expanded)
            });
            if !matches!(forgiven(seen)?, None | Some(Expanded::End(_))) {
                for (&child, &end) in children.keys.iter().zip(&ends) {
                    self.turning &= child.widen() ^ at.widen();
                    match end {
                        None => open.push(child),
                        Some(value) => self.explain(worker, child, value)?,
                    }
                }
            }
            played += 1;
            let next = self.random.choice(&open).filter(|_| played < LONGEST_GAME);
            if next.is_none() || played % 4 == 0 {
                bits(at.widen()).for_each(|bit| self.together[bit] |= at.widen());
            }
            (at, played) = next.map_or((root, 0), |&next| (next, played));
        }
        self.index();
        Ok(())
    }

    fn explain<K: Key>(&mut self, worker: &mut Worker<K>, end: K, value: i64) -> Result<()> {
        let (mut key, mut found) = (end.widen(), Vec::new());
        if value == 0
            || self.unexplained > MOST_UNEXPLAINED
            || self.patterns.len() == MOST_PATTERNS
            || self.patterns.iter().any(|(pattern, _)| pattern & !key == 0)
        {
            return Ok(());
        }
        for bit in bits(key & !self.turning) {
            let fewer = key & !(1 << bit);
            match forgiven(worker.ends_in_sight(&[K::narrow(fewer)], &mut found))? {
                Some(()) if found[0] == Some(value) => key = fewer,
                Some(()) => {}
                None => {
                    self.unexplained = usize::MAX;
                    return Ok(());
                }
            }
        }
        key &= !self.turning;
        if (2..=MOST_BITS).contains(&(key.count_ones() as usize)) {
            self.patterns.push((key, value < 0));
        } else {
            self.unexplained += 1;
        }
        Ok(())
    }

    fn index(&mut self) {
        (self.winning, self.blank) = Default::default();
        self.effects.clear();
        // A few small patterns among many large ones would lead the search astray.
        if self.patterns.is_empty() || self.unexplained > MOST_UNEXPLAINED {
            return;
        }
        self.effects.resize(128, Default::default());
        let seen = self.together.iter().fold(0, |all, set| all | set) & !self.turning;
        for (number, &(pattern, wins)) in self.patterns.iter().enumerate() {
            let add = |set: &mut Set| set[number / 64] |= 1 << (number % 64);
            let known = bits(pattern).filter(|&bit| self.together[bit] != 0);
            let blockers = known.fold(0, |all, bit| all | !self.together[bit]) & seen & !pattern;
            bits(pattern).for_each(|bit| add(&mut self.effects[bit][0]));
            bits(blockers).for_each(|bit| add(&mut self.effects[bit][1]));
            add(&mut self.blank.0[pattern.count_ones() as usize - 1]);
            if wins {
                add(&mut self.winning);
            }
        }
    }

    /// Of a position, which is quick to get from those of a parent that has no other bits.
    #[inline]
    pub fn lacking(&self, key: u128, parent: Option<(u128, &Lacking)>) -> Lacking {
        let key = key & !self.turning;
        let (had, from) =
            parent.filter(|(own, _)| own & !self.turning & !key == 0).unwrap_or((0, &self.blank));
        with_bits(&self.effects, *from, key & !had)
    }

    /// How much a move that adds these bits gains.
    #[inline]
    pub fn worth(&self, lacking: &Lacking, added: u128) -> i32 {
        worth(self, lacking, added & !self.turning)
    }
}

/// A sampled position may be one that play never reaches, or that a search would not look at.
pub(super) fn forgiven<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::Rules | ErrorKind::Limit) => Ok(None),
        result => result.map(Some),
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn with_bits(effects: &[[Set; 2]], mut lacking: Lacking, added: u128) -> Lacking {
    for [has, blocks] in bits(added).map(|bit| &effects[bit]) {
        for count in 0..MOST_BITS {
            let further = lacking.0.get(count + 1).copied().unwrap_or_default();
            let own = &mut lacking.0[count];
            *own =
                std::array::from_fn(|at| own[at] & !(has[at] | blocks[at]) | further[at] & has[at]);
        }
    }
    lacking
}

#[multiversion(targets("x86_64+avx2+popcnt"))]
fn worth(threats: &Threats, lacking: &Lacking, added: u128) -> i32 {
    let mut total = 0;
    for [has, blocks] in bits(added).take(2).map(|bit| &threats.effects[bit]) {
        for word in 0..threats.patterns.len().div_ceil(64) {
            let (made, blocked) =
                (has[word] & lacking.0[1][word], blocks[word] & lacking.0[0][word]);
            let count = |set: u64| {
                2 * (set & threats.winning[word]).count_ones() as i32 - set.count_ones() as i32
            };
            total += count(made) + BLOCK_WORTH * count(blocked);
        }
    }
    total
}
