//! Works back from the ends, one distance at a time.

use std::sync::atomic::Ordering::Relaxed;

use multiversion::multiversion;

use super::changes::Kind;
use super::forward::SPARE_SWEEPS;
use super::{Batch, Indexed, PAGE_WORDS, Pages, keys_in, words_of};
use crate::game::{FieldGroup, Key, Result};
use crate::solve::crew::{Crew, Worker};
use crate::solve::memory;

/// False if the distances are too many.
pub(super) fn solve<K: Key>(
    crew: &mut Crew<K>,
    table: &mut Indexed,
    pages: &Pages,
    relation: &[Kind],
) -> Result<bool> {
    let mut batches: Vec<_> = (0..crew.budget.threads()).map(|_| Batch::default()).collect();
    let mut marked = table.used.clone();
    for distance in 0..=u16::MAX {
        if marked.is_empty() {
            return Ok(true);
        } else if u64::from(distance) > SPARE_SWEEPS + table.positions / 1024 {
            break;
        } else if distance == 256 {
            if table.bytes.len() as u64 > crew.budget.memory_left() {
                break;
            }
            table.far = memory::zeroed(table.bytes.len(), &crew.budget)?;
        }
        // 1. Close the fresh positions, and count them.
        let (threads, shared) = (crew.threads_for(marked.len() * PAGE_WORDS), &*table);
        let counts =
            crew.map(threads, marked.iter(), |_, &page| Ok(close(shared, page, distance)))?;
        // 2. Follow their un-moves.
        crew.map(threads, marked.iter(), |worker, &page| {
            worker.tick(unmove(shared, relation, pages, page))
        })?;
        // 3. Decide the positions that those lead to.
        marked = pages.take();
        let threads = crew.threads_for(marked.len() * PAGE_WORDS);
        let are_narrow =
            crew.map_with(&mut batches[..threads], marked.iter(), |worker, batch, &page| {
                decide(worker, batch, shared, page)
            })?;
        if are_narrow.contains(&false) {
            break;
        }
        table.counts.push([0, 1].map(|side| counts.iter().map(|count| count[side]).sum()));
    }
    Ok(false)
}

/// Gives the numbers of fresh losses and wins.
fn close(table: &Indexed, page: usize, distance: u16) -> [u64; 2] {
    let (mut counts, [high, low]) = ([0; 2], distance.to_be_bytes());
    for at in words_of(page) {
        let fresh = table.fresh.word(at);
        if fresh == 0 {
            continue;
        }
        let won = table.won.word(at);
        counts[0] += u64::from((fresh & !won).count_ones());
        counts[1] += u64::from((fresh & won).count_ones());
        table.open.set_word(at, table.open.word(at) & !fresh);
        for key in keys_in(at, fresh) {
            table.byte(key).store(low, Relaxed);
            if high > 0 {
                table.far[key as usize].store(high, Relaxed);
            }
        }
    }
    counts
}

/// Gives the work done.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn unmove(table: &Indexed, relation: &[Kind], pages: &Pages, page: usize) -> usize {
    // Whether a parent is open is too even a bet to branch on, so those that are, are listed first.
    let (mut work, mut parents, mut len, mut unlike) = (0, Vec::new(), 0, Vec::new());
    for at in words_of(page) {
        let fresh = table.fresh.word(at);
        if fresh == 0 {
            continue;
        }
        table.fresh.set_word(at, 0);
        for key in keys_in(at, fresh) {
            let is_won = table.won.has(key);
            let own_group = table.group.as_ref().filter(|group| group.fixes(key));
            for kind in relation {
                let mut unmoves = kind.unmoves(key);
                if let Some(group) = own_group {
                    unlike_unmoves(group, key, unmoves, &mut unlike);
                    unmoves = &unlike;
                }
                if unmoves.is_empty() {
                    continue;
                } else if parents.len() < len + unmoves.len() {
                    parents.resize(2 * (len + unmoves.len()), (0, false));
                }
                let is_bad = is_won != kind.again;
                table.each_flipped(
                    key,
                    unmoves,
                    #[inline(always)]
                    |parent| {
                        parents[len] = (parent, is_bad);
                        len += usize::from(table.open.has(parent));
                    },
                );
                work += unmoves.len();
            }
        }
    }
    for (at, &(parent, is_bad)) in parents[..len].iter().enumerate() {
        if let Some(&(later, true)) = parents.get(at + 12) {
            memory::prefetch(&table.bytes, later as usize);
        }
        let has_moves_left = || is_bad && table.byte(parent).fetch_sub(1, Relaxed) > 1;
        if !table.next.has(parent) && !has_moves_left() {
            table.next.insert(parent);
            pages.mark(parent);
        }
    }
    work
}

/// Where a position is its own image, some un-moves are images of others, and all stand for one move.
#[cold]
fn unlike_unmoves(group: &FieldGroup, key: u32, unmoves: &[u32], unlike: &mut Vec<u32>) {
    let is_least = |parent: u32| {
        group
            .images(key)
            .zip(group.images(parent))
            .all(|(own, image)| own != key || image >= parent)
    };
    unlike.clear();
    unlike.extend(unmoves.iter().filter(|&flipped| is_least(key ^ flipped)));
}

/// Makes fresh those of a page's next positions that are decided. False if one has too many moves.
fn decide<K: Key>(
    worker: &mut Worker<K>,
    batch: &mut Batch<K>,
    table: &Indexed,
    page: usize,
) -> Result<bool> {
    let settle = |key: u32, is_won: bool| {
        table.fresh.insert_own(key);
        (if is_won { &table.won } else { &table.lost }).insert_own(key);
    };
    batch.keys.clear();
    for at in words_of(page) {
        let (next, exact) = (table.next.word(at), table.exact.word(at));
        if next == 0 {
            continue;
        }
        table.next.set_word(at, 0);
        // Only bad moves are counted down, so one with any left has a good one.
        keys_in(at, next & exact).for_each(|key| settle(key, table.byte(key).load(Relaxed) > 0));
        batch.keys.extend(keys_in(at, next & !exact).map(|key| K::narrow(key.into())));
    }
    let (traits, mut left) = (worker.traits, Vec::new());
    batch.expand(worker, |keys, children, done| {
        let mut first = 0;
        'keys: for (key, &(stop, _)) in keys.iter().map(|key| key.widen() as u32).zip(done) {
            left.clear();
            for at in std::mem::replace(&mut first, stop)..stop {
                let (plain, again) =
                    (children.keys[at].widen() as u32, children.edge(at, &traits).again);
                let child = table.least(plain);
                let (good, bad) =
                    if again { (&table.won, &table.lost) } else { (&table.lost, &table.won) };
                // What another thread is deciding now is still open.
                let is_closed = !table.open.has(child);
                if is_closed && good.has(child) {
                    settle(key, true);
                    continue 'keys;
                } else if !(is_closed && bad.has(child)) {
                    left.push((plain, again));
                }
            }
            left.sort_unstable();
            left.dedup();
            // A count that is too low only brings the next look sooner.
            let count = if table.is_own_image(key) { 1 } else { left.len().min(255) };
            if left.is_empty() {
                settle(key, false)
            } else {
                table.byte(key).store(count as u8, Relaxed)
            }
        }
    })
}
