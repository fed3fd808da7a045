//! Stages as the rules declare them. A move may stay in its stage or skip some, so each stage is
//! solved by retrograde analysis, with the later stages as its ends.

use std::collections::{BTreeMap, BTreeSet};

use super::columns::WorthColumn;
use super::scratch::Extent;
use super::site::{Site, seal};
use super::store::{Outline, Part, Slot, Stage};
use super::{Attempt, Obstacle, Stages, subject, too_thin, unsolved_stage};
use crate::game::{Budget, Error, ErrorKind, Goal, Key, Result, Worth};
use crate::solve::crew::{Crew, Worker};
use crate::solve::solution::Solution;
use crate::solve::{backup, memory, retrograde};

/// What a solved stage's file says: its ends, whether it cycles, and where each part's columns are.
type Record = (u64, bool, Vec<(Outline, [Option<Extent>; 2])>);

/// Solves all that is reachable. Memory holds the moves of one stage at a time; and with a scratch
/// folder, of the solved stages only those that it leads to.
pub(in crate::solve) fn solve_by_hint<K: Key>(
    crew: &mut Crew<K>,
    starts: &[K],
    goal: Goal,
) -> Result<Attempt<K>> {
    let (site, subject) = (crew.site.clone(), subject(crew, starts)?);
    // Forward: find the positions by which each stage is entered.
    let (mut waiting, mut entrances, mut positions, spill) =
        (BTreeMap::new(), Vec::new(), 0, site.temporary()?);
    queue(crew.lead(), starts, None, &mut waiting)?;
    while let Some((hint, keys)) = waiting.pop_first() {
        crew.budget.announce(format!("listing the positions of stage {hint}"));
        let mut entrance = unsolved_stage(crew, keys)?;
        let beyond = |worker: &mut Worker<K>, key| {
            Ok((worker.stage(key)? != hint).then_some(Worth::plain(0)))
        };
        let reached = retrograde::reach(crew, &all_keys(&entrance, &crew.budget)?, goal, &beyond)?;
        let exits = queue(crew.lead(), &reached, Some(hint), &mut waiting)?;
        positions += reached.len();
        for part in &mut entrance.parts {
            part.keys = Slot::new(part.keys.load()?, spill.as_ref())?;
        }
        entrances.push((hint, entrance, exits));
        if too_thin(entrances.len(), positions) {
            return Ok(Err(Obstacle::TooThin));
        }
    }

    let (mut solved, mut ends, mut cyclic) = (BTreeMap::<i64, Stage<K>>::new(), 0, false);
    while let Some((hint, entrance, exits)) = entrances.pop() {
        let name = format!("{subject}-{goal:?}-stage-{hint}");
        let (stage, own_ends, is_cyclic) = match recall(&site, &name)? {
            Some(recalled) => recalled,
            None => {
                crew.budget.announce(format!("solving stage {hint}"));
                let held = |(&hint, stage): (&i64, &Stage<K>)| {
                    let parts = stage
                        .parts
                        .iter()
                        .map(|part| crew.budget.poll().and_then(|()| part.moved_to(None)));
                    Ok((hint, Stage::new(parts.collect::<Result<_>>()?)))
                };
                let later = solved
                    .iter()
                    .filter(|(hint, _)| exits.contains(hint))
                    .map(held)
                    .collect::<Result<_>>()?;
                solve_stage(crew, &name, (hint, goal), &all_keys(&entrance, &crew.budget)?, &later)?
            }
        };
        solved.insert(hint, stage);
        (ends, cyclic) = (ends + own_ends, cyclic | is_cyclic);
    }
    Stages::new(crew, &site, goal, solved.into_values().collect(), ends, cyclic).map(Ok)
}

fn all_keys<K: Key>(stage: &Stage<K>, budget: &Budget) -> Result<Vec<K>> {
    crate::solve::memory::admit::<K>(stage.len(), budget)?;
    let columns = stage.parts.iter().map(|part| part.keys.load()).collect::<Result<Vec<_>>>()?;
    Ok(columns.iter().flat_map(|column| column.iter()).collect())
}

fn recall<K: Key>(site: &Site, name: &str) -> Result<Option<(Stage<K>, u64, bool)>> {
    site.reopen(name, |shelf, (ends, cyclic, parts): Record| {
        let part = |(outline, [keys, worths]): (_, [_; 2])| {
            Some(Part {
                keys: Slot::reopen(shelf, keys)?,
                worths: Slot::reopen(shelf, worths)?,
                ..Part::elsewhere(outline)
            })
        };
        Some((Stage::new(parts.into_iter().map(part).collect::<Option<_>>()?), ends, cyclic))
    })
}

/// The solved stage, its number of ends, and whether play cycles in it.
fn solve_stage<K: Key>(
    crew: &mut Crew<K>,
    name: &str,
    (hint, goal): (i64, Goal),
    entrance: &[K],
    later: &BTreeMap<i64, Stage<K>>,
) -> Result<(Stage<K>, u64, bool)> {
    let known = |worker: &mut Worker<K>, key| match worker.stage(key)? {
        own if own == hint => Ok(None),
        other => later
            .get(&other)
            .and_then(|stage| stage.get(key))
            .map(Some)
            .ok_or_else(backup::fickle_moves),
    };
    let (analysis, mut keys) = (retrograde::solve(crew, entrance, goal, &known)?, Vec::new());
    for (key, _) in analysis.entries() {
        if crew.lead().stage(key)? == hint {
            memory::push(&mut keys, key, &crew.budget)?;
        }
    }
    let (mut stage, shelf) = (unsolved_stage(crew, keys)?, crew.site.begin(name)?);
    crew.map(crew.threads_for(stage.len()), stage.parts.iter_mut(), |worker, part| {
        let worths: Vec<_> = part.keys.load()?.iter().filter_map(|key| analysis.get(key)).collect();
        part.worths = Slot::new(WorthColumn::new(&worths), None)?;
        *part = part.moved_to(shelf.as_ref())?;
        worker.tick(worths.len())
    })?;
    let parts =
        stage.parts.iter().map(|part| (part.outline, [part.keys.extent(), part.worths.extent()]));
    let record: Record = (analysis.ends(), analysis.cyclic(), parts.collect());
    seal(shelf.as_deref(), record)?;
    Ok((stage, analysis.ends(), analysis.cyclic()))
}

/// Files under their stages those of `keys` that lie beyond stage `from`. Gives those stages.
fn queue<K: Key>(
    worker: &mut Worker<K>,
    keys: &[K],
    from: Option<i64>,
    waiting: &mut BTreeMap<i64, Vec<K>>,
) -> Result<BTreeSet<i64>> {
    let mut exits = BTreeSet::new();
    for &key in keys {
        let hint = worker.stage(key)?;
        worker.tick(4)?;
        match from {
            Some(from) if hint == from => {}
            Some(from) if hint < from => {
                let message = format!("a move lowers the stage from {from} to {hint}");
                let place = format!("it leads to {}", worker.space.describe(key));
                return Err(Error::new(ErrorKind::Rules, message).note(place));
            }
            _ => {
                exits.insert(hint);
                memory::push(waiting.entry(hint).or_default(), key, &worker.budget)?;
            }
        }
    }
    Ok(exits)
}
