//! Runs the rules once on each reachable position, and then finds those that are exact.

use std::sync::atomic::Ordering::Relaxed;

use multiversion::multiversion;

use super::changes::{Kind, Learner, Moves};
use super::{Batch, Indexed, PAGE_WORDS, Pages, WORD_BYTES, keys_in, words_of};
use crate::game::{Key, Result};
use crate::solve::crew::{Crew, Worker};

/// A sparse index may touch this much memory, and this much more for each position.
const SPARE_BYTES: u64 = 64 << 20;
const BYTES_A_POSITION: u64 = 40;
/// Each sweep looks at every page's flag, so there may be only so many that find little.
pub(super) const SPARE_SWEEPS: u64 = 1 << 10;

#[repr(align(128))] // Neighbours in a list must not share a cache line.
struct Explorer<K> {
    learner: Learner,
    batch: Batch<K>,
    moves: Moves,
    positions: u64,
    ends: u64,
}

/// Leaves the ends that are won or lost as fresh, and each other position's number of moves.
pub(super) fn explore<K: Key>(
    crew: &mut Crew<K>,
    table: &mut Indexed,
    pages: &Pages,
    starts: &[K],
    (masks, turn): (&[u32], u32),
) -> Result<Option<Vec<Kind>>> {
    for key in starts.iter().map(|start| start.widen() as u32) {
        table.reached.insert(key);
        pages.mark(key);
    }
    let learner = Learner::new(masks, turn);
    let explorer = |_| Explorer {
        learner: learner.clone(),
        batch: Batch::default(),
        moves: Moves::default(),
        positions: 0,
        ends: 0,
    };
    let mut explorers: Vec<_> = (0..crew.budget.threads()).map(explorer).collect();
    let mut is_used = vec![false; pages.0.len()];
    for sweeps in 0.. {
        let marked = pages.take();
        if marked.is_empty() {
            break;
        }
        table
            .used
            .extend(marked.iter().filter(|&&page| !std::mem::replace(&mut is_used[page], true)));
        let reached = |page| words_of(page).map(|at| table.reached.word(at).count_ones());
        let bytes = (table.used.len() * PAGE_WORDS) as u64 * WORD_BYTES;
        let affords = |positions: u64| bytes <= SPARE_BYTES + BYTES_A_POSITION * positions;
        let is_dense = affords(table.positions)
            || affords(table.used.iter().flat_map(|&page| reached(page)).map(u64::from).sum());
        if !is_dense || sweeps > SPARE_SWEEPS + table.positions / 1024 {
            return Ok(None);
        }
        let (threads, shared) = (crew.threads_for(marked.len() * PAGE_WORDS), &*table);
        crew.map_with(&mut explorers[..threads], marked.into_iter(), |worker, explorer, page| {
            expand_page(worker, explorer, shared, pages, page)
        })?;
        if explorers.iter().any(|it| it.learner.has_given_up) {
            return Ok(None);
        }
        table.positions = explorers.iter().map(|it| it.positions).sum();
    }
    table.ends = explorers.iter().map(|it| it.ends).sum();
    table.used.sort_unstable();
    let Some(relation) = Kind::all(explorers.iter().map(|it| &it.learner)) else { return Ok(None) };
    let threads = crew.threads_for(table.positions as usize);
    crew.map(threads, table.used.iter(), |worker, &page| {
        worker.tick(find_exact(table, &relation, page))
    })?;
    Ok(Some(relation))
}

/// Order does not matter, so a page takes in what other pages, and itself, have only just reached.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn expand_page<K: Key>(
    worker: &mut Worker<K>,
    explorer: &mut Explorer<K>,
    table: &Indexed,
    pages: &Pages,
    page: usize,
) -> Result<()> {
    let Explorer { learner, batch, moves, positions, ends } = explorer;
    let (traits, group) = (worker.traits, table.group.as_ref());
    while !learner.has_given_up {
        batch.keys.clear();
        for at in words_of(page) {
            let (reached, open) = (table.reached.word(at), table.open.word(at));
            if reached != open {
                table.open.set_word(at, reached);
                batch.keys.extend(keys_in(at, reached & !open).map(|key| K::narrow(key.into())));
            }
        }
        if batch.keys.is_empty() {
            break;
        }
        *positions += batch.keys.len() as u64;
        worker.visit_many(batch.keys.len());
        let is_narrow = batch.expand(
            worker,
            #[inline(always)]
            |keys, children, done| {
                moves.parents.clear();
                for (key, &(stop, end)) in keys.iter().map(|key| key.widen() as u32).zip(done) {
                    table.byte(key).store((stop - moves.parents.len()).min(255) as u8, Relaxed);
                    moves.parents.resize(stop, key);
                    *ends += u64::from(end.is_some());
                    if let Some(value) = end.filter(|&value| value != 0) {
                        (if value > 0 { &table.won } else { &table.lost }).insert_own(key);
                        table.fresh.insert_own(key);
                    }
                }
                moves.children.clear();
                moves.children.extend(children.keys.iter().map(|key| key.widen() as u32));
                moves.again.clone_from(&children.again);
                moves.again.resize(children.len(), traits.puzzle);
                let mut recounted = None;
                learner.learn(moves, group, |parent| {
                    if recounted.replace(parent) != Some(parent) {
                        table.byte(parent).store(moves.distinct(parent).min(255) as u8, Relaxed);
                    }
                });
                if let Some(group) = group {
                    moves.children.iter_mut().for_each(|child| *child = group.least(*child));
                }
                for &child in &moves.children {
                    if !table.reached.has(child) {
                        table.reached.insert(child);
                        pages.mark(child);
                    }
                }
            },
        )?;
        learner.has_given_up |= !is_narrow;
    }
    Ok(())
}

/// Closes the ends, too. Gives the work done.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn find_exact(table: &Indexed, relation: &[Kind], page: usize) -> usize {
    let mut work = 0;
    for at in words_of(page) {
        let (mut open, mut exact) = (table.reached.word(at), 0);
        if open == 0 {
            continue;
        }
        for key in keys_in(at, open) {
            let (moves, bit) = (table.byte(key).load(Relaxed), 1 << (key % 64));
            if moves == 0 {
                open ^= bit;
            } else if table.is_own_image(key) {
                // Its moves and its un-moves do not pair off, so each un-move sends it to the rules.
                table.byte(key).store(1, Relaxed);
            } else {
                let mut allowed = 0;
                for kind in relation {
                    table.each_flipped(
                        key,
                        kind.moves(key),
                        #[inline(always)]
                        |child| {
                            allowed += u64::from(table.reached.has(child));
                        },
                    );
                }
                exact |= if allowed == u64::from(moves) && moves < 255 { bit } else { 0 };
                work += usize::from(moves);
            }
        }
        table.open.set_word(at, open);
        table.exact.set_word(at, exact);
    }
    work
}
