//! Shows that no position is in two levels.

use super::site::Site;
use super::store::{BitCounts, Part, Stage, gather, parts_in};
use super::{ROOM_DIVISOR, agreed_room};
use crate::game::{Key, Result};
use crate::solve::crew::{Crew, Worker};

/// Whether some of these children of `level` have been seen already. This catches most games that
/// are not graded before a whole level is expanded in vain.
pub(super) fn shows_overlap<K: Key>(
    site: &Site,
    children: &[K],
    level: &Stage<K>,
    earlier: &[Stage<K>],
) -> Result<bool> {
    const TRIED: usize = 32;
    let recent = earlier.iter().rev().take(4).chain([level]);
    let is_in = |stage: &Stage<K>, key| {
        stage.bit_counts.meets(BitCounts::of(key)) && stage.find(key).is_some()
    };
    let mut tried = children.iter().step_by(children.len() / TRIED + 1);
    let is_seen = tried.any(|&child| recent.clone().any(|stage| is_in(stage, child)));
    Ok(site.share(is_seen)?.contains(&true))
}

/// How many keys it took to show that `level` shares none with `earlier`, or `None` if it does.
pub(super) fn check<K: Key>(
    crew: &mut Crew<K>,
    site: &Site,
    level: &Stage<K>,
    earlier: &[Stage<K>],
) -> Result<Option<usize>> {
    let (own, mut reads): (Vec<_>, _) = (level.own().collect(), Vec::new());
    for rival in earlier.iter().filter(|rival| rival.bit_counts.meets(level.bit_counts)) {
        let room =
            if site.ranks() > 1 { agreed_room(crew, site)? / ROOM_DIVISOR } else { u64::MAX };
        for slice in rival.slices(room, |part| part.bytes) {
            let (others, threads) = (gather(site, slice)?, crew.threads_for(level.len()));
            reads.extend(
                crew.map(threads, own.iter(), |worker, part| compare(worker, part, &others))?,
            );
        }
    }
    Ok(site.share(reads.into_iter().sum::<Option<usize>>())?.into_iter().sum())
}

fn compare<K: Key>(
    worker: &mut Worker<K>,
    part: &Part<K>,
    others: &[Part<K>],
) -> Result<Option<usize>> {
    let others = parts_in(others, part.outline.first..=part.outline.last);
    if others.is_empty() {
        return Ok(Some(0));
    }
    let (own, mut read) = (part.keys.load()?, 0);
    let mut keys = own.iter().peekable();
    for other in others {
        worker.tick(other.outline.len)?;
        let other = other.keys.load()?;
        for (_, key) in other.iter_from(own.first()).take_while(|&(_, key)| key <= own.last()) {
            while keys.next_if(|&own| own < key).is_some() {}
            if keys.peek() == Some(&key) {
                return Ok(None);
            }
            read += 1;
        }
    }
    Ok(Some(read))
}
