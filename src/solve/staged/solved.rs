//! Solved stages as a solution.

use super::site::Site;
use super::store::{BitCounts, Part, Stage, gather};
use super::{ROOM_DIVISOR, agreed_room};
use crate::game::{Budget, Goal, Key, Result, Worth};
use crate::solve::crew::Crew;
use crate::solve::solution::{self, Run, Solution};

/// Disjoint, solved stages. A part that cannot be read is left out of [`get`](Solution::get), so
/// that it is solved again, and of [`runs`](Solution::runs), whose reader must count.
pub(in crate::solve) struct Stages<K> {
    goal: Goal,
    stages: Vec<Stage<K>>,
    ends: u64,
    cyclic: bool,
    census: Vec<(Worth, u64)>,
}

impl<K: Key> Stages<K> {
    pub(super) fn new(
        crew: &mut Crew<K>,
        site: &Site,
        goal: Goal,
        stages: Vec<Stage<K>>,
        ends: u64,
        cyclic: bool,
    ) -> Result<Self> {
        let parts: Vec<_> = stages.iter().flat_map(Stage::own).collect();
        let threads = crew.threads_for(stages.iter().map(Stage::len).sum());
        let counts = crew.map(threads, parts.into_iter(), |worker, part| {
            worker.tick(part.outline.len)?;
            Ok(solution::census(part.worths.load()?.counts().into_iter()))
        })?;
        let own = solution::census(counts.into_iter().flatten()).into_iter();
        let all = site.share(
            own.map(|(worth, count)| (worth.value, worth.distance, count)).collect::<Vec<_>>(),
        )?;
        let all = all
            .into_iter()
            .flatten()
            .map(|(value, distance, count)| (Worth { value, distance }, count));
        Ok(Self { goal, stages, ends, cyclic, census: solution::census(all) })
    }

    /// Gives rank 0 the parts that it will be asked about.
    pub(super) fn collect(&mut self, crew: &Crew<K>, site: &Site) -> Result<()> {
        let wanted = if site.share(site.collects_all)?[0] { usize::MAX } else { 2 };
        let shelf = site.temporary()?;
        for stage in self.stages.iter_mut().take(wanted).filter(|_| site.ranks() > 1) {
            let (room, mut parts) = (agreed_room(crew, site)? / ROOM_DIVISOR, Vec::new());
            for slice in stage.slices(room, |part| part.bytes + part.len * part.layout.width()) {
                for (known, copy) in slice.iter().zip(gather(site, slice)?) {
                    let is_wanted = site.rank() == 0 && !known.keys.is_here();
                    parts.push(if is_wanted {
                        copy.moved_to(shelf.as_ref())?
                    } else {
                        known.clone()
                    });
                }
                crew.budget.poll()?;
            }
            stage.parts = parts;
        }
        Ok(())
    }
}

impl<K: Key> Solution<K> for Stages<K> {
    fn goal(&self) -> Goal {
        self.goal
    }

    fn get(&self, key: K) -> Option<Worth> {
        let count = BitCounts::of(key);
        self.stages
            .iter()
            .filter(|stage| stage.bit_counts.meets(count))
            .find_map(|stage| stage.get(key))
    }

    fn positions(&self) -> u64 {
        self.stages.iter().map(|stage| stage.len() as u64).sum()
    }

    fn ends(&self) -> u64 {
        self.ends
    }

    fn cyclic(&self) -> bool {
        self.cyclic
    }

    fn census(&self) -> Vec<(Worth, u64)> {
        self.census.clone()
    }

    fn runs(&self, _: &Budget) -> Result<Vec<Run<'_, K>>> {
        fn entries<K: Key>(part: &Part<K>) -> Option<impl Iterator<Item = (K, Worth)> + Send> {
            let (keys, worths) = (part.keys.load().ok()?, part.worths.load().ok()?);
            Some(keys.into_keys().enumerate().map(move |(index, key)| (key, worths.get(index))))
        }
        let runs = self.stages.iter().map(|stage| stage.parts.iter().filter_map(entries).flatten());
        Ok(runs.map(|run| Box::new(run) as Run<K>).collect())
    }
}
