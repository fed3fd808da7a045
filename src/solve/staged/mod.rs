//! Solving a stage at a time, with no moves stored between stages.

mod backward;
mod columns;
mod forward;
mod hinted;
mod index;
mod piles;
mod ranges;
mod store;

use self::columns::KeyColumn;
use self::forward::{Forward, Plan};
pub(super) use self::hinted::solve_by_hint;
use self::store::Stage;
pub(super) use self::store::Stages;
use super::crew::Crew;
use super::memory;
use crate::game::{Goal, Key, Result};

/// Children are sorted into ranges, or looked up, about this many at a time.
const BATCH: usize = 1024;
/// A look-up in the solution may try every stage.
const MOST_STAGES: usize = 1 << 12;
/// Comparing levels may read each position this many times before it is given up as too slow.
const MOST_REREADS: usize = 64;
/// The buffers of a game with fewer positions are too small to hand back to the system.
const WORTH_RELEASING: usize = 1 << 24;

/// Why a game cannot be solved in stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Obstacle {
    /// Some position is reached by lines of different lengths.
    NotGraded,
    /// The stage hint and the depth put positions in different orders.
    HintDiffers,
    /// There are too many stages for their size.
    TooThin,
}

pub(super) type Attempt<K> = Result<Stages<K>, Obstacle>;

/// Solves all that is reachable, with the positions at each depth as a stage.
pub(super) fn solve_by_depth<K: Key>(
    crew: &mut Crew<K>,
    starts: &[K],
    goal: Goal,
) -> Result<Attempt<K>> {
    memory::admit::<K>(2 * starts.len(), &crew.budget)?;
    let mut level = unsolved_stage(crew, starts.to_vec());
    let mut forward = Forward::new(crew.budget.threads());
    let (mut levels, mut last_hint) = (Vec::<Stage<K>>::new(), i64::MIN);
    // Levels before this one have lower hints than any to come.
    let mut first_rival = 0;
    let (mut positions, mut ends, mut reread) = (0, 0, 0);
    while !level.parts.is_empty() {
        let plan = Plan::new(crew, &level)?;
        if shows_overlap(&plan.sample, &level, &levels[first_rival..]) {
            return Ok(Err(Obstacle::NotGraded));
        }
        let (next, survey) = forward.advance(crew, goal, &mut level, plan)?;
        if let Some((least, most)) = survey.hints.map(|hints| hints.into_inner()) {
            if least < last_hint {
                return Ok(Err(Obstacle::HintDiffers));
            } else if least > last_hint {
                first_rival = levels.len();
            }
            last_hint = most;
        }
        positions += level.len();
        ends += survey.ends;
        let Some(read) = check_disjoint(crew, &level, &levels[first_rival..])? else {
            return Ok(Err(Obstacle::NotGraded));
        };
        reread += read;
        if too_thin(levels.len(), positions) || reread > MOST_REREADS * positions {
            return Ok(Err(Obstacle::TooThin));
        }
        levels.push(std::mem::replace(&mut level, next));
    }
    drop(forward);
    if positions >= WORTH_RELEASING {
        memory::release_freed();
    }
    backward::solve(crew, goal, &mut levels)?;
    Ok(Ok(Stages { goal, stages: levels, ends, cyclic: false }))
}

fn unsolved_stage<K: Key>(crew: &Crew<K>, mut keys: Vec<K>) -> Stage<K> {
    keys.sort_unstable();
    keys.dedup();
    let mut scratch = Vec::new();
    let parts = keys.chunks(crew.tuning.part_moves.div_ceil(2));
    Stage::new(parts.map(|keys| KeyColumn::new(keys, &mut scratch)))
}

/// Whether the fixed cost of each stage outweighs what staging saves.
fn too_thin(stages: usize, positions: usize) -> bool {
    stages > MOST_STAGES.min(128 + positions / 1024)
}

/// Whether some of these children of `level` have been seen already. This catches most games that
/// are not graded before a whole level is expanded in vain.
fn shows_overlap<K: Key>(children: &[K], level: &Stage<K>, earlier: &[Stage<K>]) -> bool {
    const TRIED: usize = 32;
    let recent = earlier.iter().rev().take(4).chain([level]);
    let mut tried = children.iter().step_by(children.len() / TRIED + 1);
    tried.any(|&child| recent.clone().any(|stage| stage.find(child).is_some()))
}

/// How many keys it took to show that `level` shares none with `earlier`, or `None` if it does.
fn check_disjoint<K: Key>(
    crew: &mut Crew<K>,
    level: &Stage<K>,
    earlier: &[Stage<K>],
) -> Result<Option<usize>> {
    let rivals: Vec<_> =
        earlier.iter().filter(|rival| rival.bit_counts.meets(level.bit_counts)).collect();
    if rivals.is_empty() {
        return Ok(Some(0));
    }
    let reads = crew.map(crew.threads_for(level.len()), level.parts.iter(), |worker, part| {
        let (own, mut keys, mut read) = (&part.keys, Vec::new(), 0);
        for rival in &rivals {
            let mut at = 0;
            for other in rival.parts_in(own.first()..=own.last()) {
                if keys.is_empty() {
                    keys.extend(own.iter());
                }
                worker.tick(other.keys.len())?;
                let others = other.keys.iter_from(own.first());
                for (_, key) in others.take_while(|&(_, key)| key <= own.last()) {
                    at += keys[at..].iter().take_while(|&&own| own < key).count();
                    if keys[at] == key {
                        return Ok(None);
                    }
                    read += 1;
                }
            }
        }
        Ok(Some(read))
    })?;
    Ok(reads.into_iter().sum())
}
