//! Finds the reachable positions, and bundles their moves.
//!
//! Threads expand groups against an index that nobody is changing, and one thread then records what
//! is new. Rounds have a fixed size, so numbers and errors do not depend on the threads.

use super::merger::Merger;
use super::{Bundle, Group, bits, split};
use crate::game::{Budget, Children, Key, Result};
use crate::solve::crew::{Crew, Worker};
use crate::solve::key_map::{ABSENT, KeyMap};
use crate::solve::memory;

const ROUND_GROUPS: usize = 1 << 12;
const TASK_GROUPS: usize = 1 << 5;

pub(super) struct Explored<K> {
    /// Only ends are won or lost so far.
    pub groups: Vec<Group<K>>,
    pub index: KeyMap<K>,
    /// The moves from each group.
    pub bundles: Vec<Vec<Bundle>>,
    pub ends: u64,
}

struct Explorer<K> {
    found: Explored<K>,
    /// The members of each group that are still to be expanded, and the groups that have some.
    waiting: Vec<u64>,
    queue: Vec<u32>,
}

/// Some members of a group to expand, and the group's bundles so far.
struct Visit {
    group: u32,
    members: u64,
    bundles: Vec<Bundle>,
    won: u64,
    lost: u64,
}

/// What some visits turned up.
#[derive(Default)]
struct News<K> {
    /// Groups, and members that they did not have.
    reached: Vec<(u32, u64)>,
    /// Bundles into groups that did not exist: where from, the prefix, and all but the group.
    unlinked: Vec<(u32, K, Bundle)>,
    moves: u64,
    bundles: u64,
    ends: u64,
}

#[derive(Default)]
#[repr(align(128))] // Each thread has one, and they must not share a cache line.
struct Scratch<K> {
    children: Children<K>,
    /// A child's key with the rotation as its low bits, and whether the mover moves again.
    by_child: Merger<(K, bool)>,
    by_link: Merger<u32>,
}

/// `None` as soon as bundles prove no smaller than single moves would be.
pub(super) fn explore<K: Key>(crew: &mut Crew<K>, starts: &[K]) -> Result<Option<Explored<K>>> {
    let index = KeyMap::new(crew.tuning.dense_from);
    let found = Explored { groups: Vec::new(), index, bundles: Vec::new(), ends: 0 };
    let mut explorer = Explorer { found, waiting: Vec::new(), queue: Vec::new() };
    for (prefix, bit) in starts.iter().map(|&start| split(start)) {
        let group = explorer.group(prefix, &crew.budget)?;
        explorer.reach(group, 1 << bit);
    }
    let mut scratches = Vec::new();
    // Each bundle is held twice while they are reversed, and a group takes about 200 bytes.
    let room = crew.budget.memory_left() / 3 * 2;
    let (mut moves, mut bundles) = (0, 0);
    while !explorer.queue.is_empty() {
        // In the order of keys, a group has often been reached from all sides before its turn.
        let mut pass = std::mem::take(&mut explorer.queue);
        pass.sort_unstable_by_key(|&group| explorer.found.groups[group as usize].prefix);
        for round in pass.chunks(ROUND_GROUPS) {
            let mut visits: Vec<_> = round.iter().map(|&group| explorer.visit(group)).collect();
            let positions = visits.iter().map(|visit| visit.members.count_ones() as usize).sum();
            let threads = crew.threads_for(positions);
            scratches.resize_with(scratches.len().max(threads), Scratch::default);
            let tasks = visits.chunks_mut(TASK_GROUPS);
            let news =
                crew.map_with(&mut scratches[..threads], tasks, |worker, scratch, task| {
                    let mut news = News::default();
                    for visit in task {
                        scratch.expand(worker, &explorer.found, visit, &mut news)?;
                        scratch.link(&worker.budget, &explorer.found, visit, &mut news)?;
                    }
                    Ok(news)
                })?;
            moves += news.iter().map(|news| news.moves).sum::<u64>();
            bundles += news.iter().map(|news| news.bundles).sum::<u64>();
            let unlinked = news.iter().map(|news| news.unlinked.len()).sum::<usize>();
            let groups = explorer.found.groups.len() + unlinked;
            if bundles > (moves / 2).saturating_add(crew.tuning.lone_moves).min(u32::MAX.into())
                || 2 * size_of::<Bundle>() as u64 * bundles + 200 * groups as u64 > room
                || groups > Bundle::MOST_GROUPS
            {
                return Ok(None);
            }
            explorer.record(visits, news, &crew.budget)?;
        }
    }
    Ok(Some(explorer.found))
}

impl<K: Key> Explorer<K> {
    fn group(&mut self, prefix: K, budget: &Budget) -> Result<u32> {
        let Explored { groups, index, bundles, .. } = &mut self.found;
        let entry = index.entry(prefix, budget)?;
        if *entry == ABSENT {
            memory::push(groups, Group { prefix, ..Group::default() }, budget)?;
            memory::push(bundles, Vec::new(), budget)?;
            memory::push(&mut self.waiting, 0, budget)?;
            *entry = groups.len() as u32;
        }
        Ok(*entry - 1)
    }

    fn reach(&mut self, group: u32, positions: u64) {
        let members = &mut self.found.groups[group as usize].members;
        let (new, waiting) = (positions & !*members, &mut self.waiting[group as usize]);
        if new != 0 && *waiting == 0 {
            self.queue.push(group);
        }
        *waiting |= new;
        *members |= new;
    }

    fn visit(&mut self, group: u32) -> Visit {
        let members = std::mem::take(&mut self.waiting[group as usize]);
        let bundles = std::mem::take(&mut self.found.bundles[group as usize]);
        Visit { group, members, bundles, won: 0, lost: 0 }
    }

    fn record(&mut self, visits: Vec<Visit>, news: Vec<News<K>>, budget: &Budget) -> Result<()> {
        for visit in visits {
            let group = &mut self.found.groups[visit.group as usize];
            (group.won, group.lost) = (group.won | visit.won, group.lost | visit.lost);
            self.found.bundles[visit.group as usize] = visit.bundles;
        }
        for news in news {
            self.found.ends += news.ends;
            news.reached.into_iter().for_each(|(group, members)| self.reach(group, members));
            for (parent, prefix, bundle) in news.unlinked {
                let (group, rotation) = (self.group(prefix, budget)?, bundle.rotation());
                self.reach(group, bundle.movers.rotate_left(rotation));
                let linked = Bundle::new(bundle.movers, group, bundle.again(), rotation);
                self.found.bundles[parent as usize].push(linked);
            }
        }
        Ok(())
    }
}

#[inline]
fn quick_hash(label: u128) -> u32 {
    ((label as u64 ^ (label >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

impl<K: Key> Scratch<K> {
    /// Gathers the moves of the members by where they lead.
    fn expand(
        &mut self,
        worker: &mut Worker<K>,
        found: &Explored<K>,
        visit: &mut Visit,
        news: &mut News<K>,
    ) -> Result<()> {
        let Self { children, by_child, .. } = self;
        let group = &found.groups[visit.group as usize];
        for bit in bits(visit.members) {
            children.truncate(0);
            worker.visit();
            if let Some(value) = worker.expand_all(group.key(bit), children)? {
                visit.won |= u64::from(value > 0) << bit;
                visit.lost |= u64::from(value < 0) << bit;
                news.ends += 1;
            }
            news.moves += children.len() as u64;
            by_child.reserve(children.len(), &worker.budget)?;
            for (index, child) in children.keys.iter().map(|child| child.widen()).enumerate() {
                let label = child & !63 | child.wrapping_sub(bit.into()) & 63;
                let again = children.again.get(index).copied().unwrap_or(worker.traits.puzzle);
                by_child.add((K::narrow(label), again), quick_hash(label), 1 << bit);
            }
        }
        Ok(())
    }

    /// Merges what was gathered into the group's bundles.
    fn link(
        &mut self,
        budget: &Budget,
        found: &Explored<K>,
        visit: &mut Visit,
        news: &mut News<K>,
    ) -> Result<()> {
        let (gathered, by_link) = (self.by_child.drain(), &mut self.by_link);
        by_link.reserve(gathered.len() + visit.bundles.len(), budget)?;
        memory::reserve(&mut news.unlinked, gathered.len(), budget)?;
        let mut add = |Bundle { movers, link }| by_link.add(link, quick_hash(link.into()), movers);
        visit.bundles.iter().copied().for_each(&mut add);
        let unlinked_before = news.unlinked.len();
        for ((label, again), movers) in gathered {
            let (prefix, rotation) = split(label);
            let Some(group) = found.index.get(prefix).checked_sub(1) else {
                news.unlinked.push((visit.group, prefix, Bundle::new(movers, 0, again, rotation)));
                continue;
            };
            add(Bundle::new(movers, group, again, rotation));
            let new = movers.rotate_left(rotation) & !found.groups[group as usize].members;
            if new != 0 {
                news.reached.push((group, new));
            }
        }
        let merged = by_link.drain();
        let count = merged.len() + news.unlinked.len() - unlinked_before;
        news.bundles += (count - visit.bundles.len()) as u64;
        visit.bundles.clear();
        visit.bundles.reserve_exact(count);
        visit.bundles.extend(merged.map(|(link, movers)| Bundle { movers, link }));
        Ok(())
    }
}
