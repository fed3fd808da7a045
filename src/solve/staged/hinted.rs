//! Stages as the rules declare them. A move may stay in its stage or skip some, so each stage is
//! solved by retrograde analysis, with the later stages as its ends.

use std::collections::BTreeMap;

use super::columns::WorthColumn;
use super::store::{BitCounts, Stage, Stages};
use super::{Attempt, Obstacle, too_thin, unsolved_stage};
use crate::game::{Error, ErrorKind, Goal, Key, Result, Worth};
use crate::solve::crew::{Crew, Worker};
use crate::solve::{Solution, backup, memory, retrograde};

/// Solves all that is reachable, holding the moves of only one stage at a time.
pub(in crate::solve) fn solve_by_hint<K: Key>(
    crew: &mut Crew<K>,
    starts: &[K],
    goal: Goal,
) -> Result<Attempt<K>> {
    // Forward: find the positions by which each stage is entered.
    let (mut waiting, mut entrances, mut positions) = (BTreeMap::new(), Vec::new(), 0);
    queue(crew.lead(), starts, None, &mut waiting)?;
    while let Some((hint, keys)) = waiting.pop_first() {
        let entrance = unsolved_stage(crew, keys);
        let beyond = |worker: &mut Worker<K>, key| {
            Ok((worker.stage(key)? != hint).then_some(Worth::plain(0)))
        };
        let reached = retrograde::reach(crew, &entrance.keys().collect::<Vec<_>>(), goal, &beyond)?;
        queue(crew.lead(), &reached, Some(hint), &mut waiting)?;
        positions += reached.len();
        entrances.push((hint, entrance));
        if too_thin(entrances.len(), positions) {
            return Ok(Err(Obstacle::TooThin));
        }
    }

    let (mut solved, mut ends, mut cyclic) = (BTreeMap::<i64, Stage<K>>::new(), 0, false);
    while let Some((hint, entrance)) = entrances.pop() {
        let later = |worker: &mut Worker<K>, key| match worker.stage(key)? {
            own if own == hint => Ok(None),
            other => {
                let worth = solved.get(&other).and_then(|stage| stage.get(key));
                worth.map(Some).ok_or_else(backup::fickle_moves)
            }
        };
        let analysis = retrograde::solve(crew, &entrance.keys().collect::<Vec<_>>(), goal, &later)?;
        ends += analysis.ends();
        cyclic |= analysis.cyclic();
        let mut keys = Vec::new();
        for (key, _) in analysis.entries() {
            if crew.lead().stage(key)? == hint {
                memory::push(&mut keys, key, &crew.budget)?;
            }
        }
        let mut stage = unsolved_stage(crew, keys);
        stage.bit_counts = stage.keys().map(BitCounts::of).fold(BitCounts::NONE, BitCounts::union);
        crew.map(crew.threads_for(stage.len()), stage.parts.iter_mut(), |worker, part| {
            let worths: Vec<_> = part.keys.iter().filter_map(|key| analysis.get(key)).collect();
            part.worths = WorthColumn::new(&worths);
            worker.tick(worths.len())
        })?;
        solved.insert(hint, stage);
    }
    Ok(Ok(Stages { goal, stages: solved.into_values().collect(), ends, cyclic }))
}

/// Files under their stages those of `keys` that lie beyond stage `from`.
fn queue<K: Key>(
    worker: &mut Worker<K>,
    keys: &[K],
    from: Option<i64>,
    waiting: &mut BTreeMap<i64, Vec<K>>,
) -> Result<()> {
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
            _ => memory::push(waiting.entry(hint).or_default(), key, &worker.budget)?,
        }
    }
    Ok(())
}
