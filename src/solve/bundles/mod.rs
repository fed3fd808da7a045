//! Retrograde analysis of a cyclic game, 64 positions at a time.
//!
//! Keys that differ only in their low six bits form a *group*, with a bit for each. Where a move
//! changes a few fields by fixed amounts, as moving a piece does, it takes many positions of one
//! group to the same other group, each shifted alike. Such moves are held as one *bundle*, in place
//! of an edge each, and outcomes pass through a bundle in a few word operations.

mod countdown;
mod explore;
mod merger;

use super::crew::Crew;
use super::key_map::KeyMap;
use super::solution::{self, Run, Solution};
use crate::game::{Budget, Goal, Key, Result, Worth};

/// Sets of positions, a bit for each.
#[derive(Clone, Copy, Default)]
struct Group<K> {
    /// The keys' high bits.
    prefix: K,
    members: u64,
    won: u64,
    lost: u64,
    /// How many positions the groups before this one have.
    rank: usize,
}

impl<K: Key> Group<K> {
    fn key(&self, bit: u32) -> K {
        K::narrow(self.prefix.widen() << 6 | u128::from(bit))
    }

    /// A number for each member of each group, without gaps.
    fn rank_of(&self, bit: u32) -> usize {
        self.rank + (self.members & !(u64::MAX << bit)).count_ones() as usize
    }
}

#[inline]
fn split<K: Key>(key: K) -> (K, u32) {
    (K::narrow(key.widen() >> 6), key.widen() as u32 % 64)
}

fn bits(mut set: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (set != 0).then(|| set.trailing_zeros())?;
        set &= set - 1;
        Some(bit)
    })
}

/// Moves from the positions of `movers` to those that are `rotation` bits higher in another group.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Bundle {
    movers: u64,
    /// The group at the other end in 25 bits, whether the mover moves again, then the rotation.
    link: u32,
}

impl Bundle {
    const MOST_GROUPS: usize = 1 << 25;

    fn new(movers: u64, group: u32, again: bool, rotation: u32) -> Self {
        Self { movers, link: group << 7 | u32::from(again) << 6 | rotation }
    }

    fn group(self) -> usize {
        self.link as usize >> 7
    }

    fn again(self) -> bool {
        self.link & 64 != 0
    }

    fn rotation(self) -> u32 {
        self.link % 64
    }
}

/// The outcomes of a cyclic game.
pub(super) struct Bundled<K> {
    goal: Goal,
    /// The value of a position from which no end can be forced.
    endless: i64,
    groups: Vec<Group<K>>,
    /// From a prefix to one more than its group's index.
    index: KeyMap<K>,
    /// By rank. Empty unless distances are wanted.
    distances: Vec<u32>,
    /// The numbers of losses and of wins at each distance.
    counts: Vec<[u64; 2]>,
    positions: u64,
    ends: u64,
}

/// Solves all that can be reached from `starts`, which is known to include a cycle. `None` if too
/// few moves run side by side.
pub(super) fn solve<K: Key>(
    crew: &mut Crew<K>,
    starts: &[K],
    goal: Goal,
) -> Result<Option<Bundled<K>>> {
    let Some(explored) = explore::explore(crew, starts)? else { return Ok(None) };
    let explore::Explored { mut groups, index, bundles, ends } = explored;
    let mut positions = 0;
    for group in &mut groups {
        group.rank = positions;
        positions += group.members.count_ones() as usize;
    }
    let stored = if goal == Goal::Distance { positions } else { 0 };
    let mut solved = Bundled {
        goal,
        endless: -i64::from(crew.traits.puzzle),
        groups,
        index,
        distances: super::memory::table(stored, 0, &crew.budget)?,
        counts: Vec::new(),
        positions: positions as u64,
        ends,
    };
    countdown::solve(crew, bundles, &mut solved)?;
    Ok(Some(solved))
}

impl<K: Key> Bundled<K> {
    fn decided(&self, is_won: bool, distance: impl FnOnce() -> u32) -> Worth {
        let value = if is_won { 1 } else { -1 };
        match self.goal {
            Goal::Distance => Worth { value, distance: distance() },
            _ => Worth::plain(value),
        }
    }

    fn worth(&self, group: &Group<K>, bit: u32) -> Worth {
        if (group.won | group.lost) >> bit & 1 == 0 {
            return Worth::plain(self.endless);
        }
        self.decided(group.won >> bit & 1 == 1, || self.distances[group.rank_of(bit)])
    }
}

impl<K: Key> Solution<K> for Bundled<K> {
    fn goal(&self) -> Goal {
        self.goal
    }

    fn get(&self, key: K) -> Option<Worth> {
        let (prefix, bit) = split(key);
        let group = &self.groups[self.index.get(prefix).checked_sub(1)? as usize];
        (group.members >> bit & 1 == 1).then(|| self.worth(group, bit))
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
            [(false, lost), (true, won)].map(|(is_won, n)| (self.decided(is_won, || distance), n))
        });
        let undecided = self.positions - self.counts.as_flattened().iter().sum::<u64>();
        let counts = decided.chain([(Worth::plain(self.endless), undecided)]);
        solution::census(counts.filter(|&(_, count)| count > 0))
    }

    fn runs(&self, budget: &Budget) -> Result<Vec<Run<'_, K>>> {
        super::memory::admit::<usize>(self.groups.len(), budget)?;
        let mut groups: Vec<_> = self.groups.iter().collect();
        groups.sort_unstable_by_key(|group| group.prefix);
        Ok(vec![Box::new(groups.into_iter().flat_map(move |group| {
            bits(group.members).map(move |bit| (group.key(bit), self.worth(group, bit)))
        }))])
    }
}
