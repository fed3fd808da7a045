//! From one level to the next: expand, deal the children into ranges of keys, and sort each range
//! in the cache.
//!
//! Children that would not fit in memory are dealt in several rounds. Each round leaves a sorted run
//! for each range, which goes to the range's owner, and waits on disk if there is one.

use std::sync::Arc;

use bincode::{Decode, Encode};

use super::BATCH;
use super::columns::KeyColumn;
use super::piles::Piles;
use super::ranges::Ranges;
use super::scratch::{Extent, Shelf};
use super::site::{Site, seal};
use super::store::{Outline, Part, Reach, Slot, Stage};
use crate::game::{Children, Key, Result};
use crate::solve::crew::{Crew, Worker};
use crate::solve::memory;

/// Positions expanded for each part, to find boundaries that share the children evenly.
const SAMPLES_A_PART: usize = 32;

/// What expanding a level showed about it.
#[derive(Clone, Copy, Default, Encode, Decode)]
pub(super) struct Survey {
    pub ends: u64,
    /// The least and the greatest value of the stage hint, if the game has one.
    pub hints: Option<(i64, i64)>,
}

impl Survey {
    fn with(self, other: Self) -> Self {
        let hints =
            self.hints.into_iter().chain(other.hints).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        Self { ends: self.ends + other.ends, hints }
    }
}

/// What a step's file says: the survey, the reach of each parent part, and the parts of children.
type Record = (Survey, Vec<Reach>, Vec<(Outline, Option<Extent>)>);

/// What a sample says about the children of a level.
pub(super) struct Plan<K> {
    pub sample: Vec<K>,
    ranges: Ranges<K>,
    /// An estimate of their number.
    moves: usize,
    /// Whether to find the stage hint of each parent.
    pub wants_hints: bool,
}

impl<K: Key> Plan<K> {
    /// It depends on nothing but the level, so a rerun makes the same parts.
    pub fn new(crew: &mut Crew<K>, site: &Site, level: &Stage<K>) -> Result<Self> {
        let anchors: usize =
            level.parts.iter().map(|part| KeyColumn::<K>::sample_len(part.outline.len)).sum();
        let step = (anchors / (SAMPLES_A_PART * level.parts.len()).max(64)).max(1);
        let (mut children, mut parents) = (Children::default(), 0usize);
        // Interned keys are numbered by chance, so the sample's work is not counted.
        let moves_before = crew.lead().moves;
        for part in level.own() {
            for parent in part.keys.load()?.sample().step_by(step) {
                crew.lead().expand_all(parent, &mut children)?;
                parents += 1;
            }
        }
        crew.lead().moves = moves_before;
        let shared =
            site.share((parents, children.keys.into_iter().map(K::widen).collect::<Vec<_>>()))?;
        let parents: usize = shared.iter().map(|(parents, _)| parents).sum();
        let mut sample: Vec<_> =
            shared.into_iter().flat_map(|(_, keys)| keys).map(K::narrow).collect();
        let moves = (sample.len() as u128 * level.len() as u128 / parents as u128) as usize;
        let count =
            moves.div_ceil(crew.tuning.part_moves).min(Reach::MOST_RANGES).min(sample.len());
        if count > 1 {
            sample.sort_unstable();
        }
        let mut boundaries: Vec<_> =
            (1..count).map(|at| sample[at * sample.len() / count]).collect();
        boundaries.dedup();
        Ok(Self {
            sample,
            ranges: Ranges::new(&boundaries),
            moves,
            wants_hints: crew.traits.has_stage,
        })
    }
}

#[derive(Default)]
#[repr(align(128))] // Neighbours in a list must not share a cache line.
struct Sorter<K> {
    recent: Vec<K>,
    keys: Vec<K>,
    bytes: Vec<u8>,
}

/// The sorted runs of one range.
type Runs<K> = Vec<Slot<KeyColumn<K>>>;

/// The buffers of the forward pass, kept from level to level.
pub(super) struct Forward<K> {
    piles: Vec<Piles<K>>,
    sorters: Vec<Sorter<K>>,
}

/// The next level and the survey of this one, if an earlier run left them in the file `name`.
pub(super) fn recall<K: Key>(
    site: &Site,
    name: &str,
    level: &mut Stage<K>,
) -> Result<Option<(Stage<K>, Survey)>> {
    let recalled = site.reopen(name, |shelf, (survey, reaches, parts): Record| {
        let part = |(outline, extent)| {
            Some(Part { keys: Slot::reopen(shelf, extent)?, ..Part::elsewhere(outline) })
        };
        let parts = parts.into_iter().map(part).collect::<Option<_>>()?;
        (reaches.len() == level.parts.len()).then(|| (survey, reaches, Stage::new(parts)))
    })?;
    Ok(recalled.map(|(survey, reaches, next)| {
        level.parts.iter_mut().zip(reaches).for_each(|(part, reach)| part.reach = reach);
        (next, survey)
    }))
}

impl<K: Key> Forward<K> {
    pub fn new(threads: usize) -> Self {
        let sorters = (0..threads).map(|_| Sorter::default()).collect();
        Self { piles: vec![Piles::default(); threads], sorters }
    }

    /// The level of the children of `level`, which may be empty. On disk it goes in the file `name`.
    pub fn advance(
        &mut self,
        crew: &mut Crew<K>,
        site: &Site,
        name: &str,
        level: &mut Stage<K>,
        Plan { ranges, moves, wants_hints, .. }: Plan<K>,
    ) -> Result<(Stage<K>, Survey)> {
        let threads = crew.threads_for(level.len());
        let (bytes, mut room) =
            ((moves / site.ranks() * size_of::<K>()) as u64, crew.tuning.pile_bytes);
        if bytes > 1 << 20 {
            let held: usize = self.piles.iter().map(Piles::bytes).sum();
            room = room.min((crew.budget.memory_left() + held as u64) / 4).max(1 << 20);
        }
        let rounds = site
            .share(bytes.div_ceil(room) as usize)?
            .into_iter()
            .fold(1, usize::max)
            .min(level.parts.len());
        let (shelf, spill) = (site.begin(name)?, if rounds > 1 { site.temporary()? } else { None });
        let (mut runs, mut survey, mut next) =
            (vec![Runs::new(); ranges.count()], Survey::default(), Vec::new());
        let mut own = level.own_mut();
        let per_round = own.len().div_ceil(rounds).max(1);
        let mut shares = own.chunks_mut(per_round);
        for round in 1..=rounds {
            let (piles, sorters) = (&mut self.piles[..threads], &mut self.sorters[..threads]);
            piles.iter_mut().for_each(|piles| piles.reset(&ranges));
            let parts = shares.next().unwrap_or_default().iter_mut();
            let surveys = crew.map_with(piles, parts, |worker, piles, part| {
                deal(worker, part, wants_hints, &ranges, piles)
            })?;
            survey = surveys.into_iter().fold(survey, Survey::with);

            let waiting = spill.as_ref().filter(|_| round < rounds);
            for (range, run) in trade(crew, site, (piles, sorters), ranges.count())? {
                runs[range].push(Slot::new(run, waiting)?);
            }
            let tasks: Vec<_> =
                runs.iter_mut().enumerate().filter(|(range, _)| site.owns(*range)).collect();
            let parts =
                crew.map_with(sorters, tasks.into_iter(), |worker, sorter, (range, runs)| {
                    // Runs on disk are read back just once.
                    let merged = if waiting.is_none() { std::mem::take(runs) } else { Runs::new() };
                    sorter.merge(worker, piles, range, merged)?;
                    sorter.file(
                        range,
                        (round < rounds).then_some(runs),
                        waiting.or(shelf.as_ref().filter(|_| round == rounds)),
                    )
                })?;
            next.extend(parts.into_iter().flatten());
        }

        let outlines: Vec<_> = next.iter().map(|part| part.outline).collect();
        let (surveys, outlines): (Vec<_>, Vec<_>) =
            site.share((survey, outlines))?.into_iter().unzip();
        let others = outlines.into_iter().flatten().filter(|outline| !site.owns(outline.range));
        next.extend(others.map(Part::elsewhere));
        let (next, survey) =
            (Stage::new(next), surveys.into_iter().fold(Survey::default(), Survey::with));
        let parts = next.parts.iter().map(|part| (part.outline, part.keys.extent()));
        let record: Record =
            (survey, level.parts.iter().map(|part| part.reach).collect(), parts.collect());
        seal(shelf.as_deref(), record)?;
        Ok((next, survey))
    }
}

/// Sends other ranks the children that are theirs, and gives the runs that come for this one.
fn trade<K: Key>(
    crew: &mut Crew<K>,
    site: &Site,
    (piles, sorters): (&[Piles<K>], &mut [Sorter<K>]),
    ranges: usize,
) -> Result<Vec<(usize, KeyColumn<K>)>> {
    let foreign: Vec<_> = (0..ranges).filter(|&range| !site.owns(range)).collect();
    let runs = crew.map_with(sorters, foreign.into_iter(), |worker, sorter, range| {
        sorter.merge(worker, piles, range, Runs::new())?;
        Ok((range, KeyColumn::new(&sorter.keys, &mut sorter.bytes)))
    })?;
    let mut outgoing: Vec<_> = (0..site.ranks()).map(|_| Vec::new()).collect();
    runs.into_iter()
        .filter(|(_, run)| run.len() > 0)
        .for_each(|run| outgoing[site.owner(run.0)].push(run));
    Ok(site.exchange(outgoing)?.into_iter().flatten().collect())
}

/// Expands the positions of `part` on to `piles`.
fn deal<K: Key>(
    worker: &mut Worker<K>,
    part: &mut Part<K>,
    wants_hints: bool,
    ranges: &Ranges<K>,
    piles: &mut Piles<K>,
) -> Result<Survey> {
    let (mut survey, mut children) = (Survey::default(), Children::default());
    memory::admit::<K>(part.outline.len, &worker.budget)?;
    let (keys, mut done, mut next) = (part.keys.load()?.iter().collect::<Vec<_>>(), Vec::new(), 0);
    if wants_hints {
        let widen = |(least, most): (i64, i64), &key| {
            worker.stage(key).map(|hint| (least.min(hint), most.max(hint)))
        };
        survey.hints = Some(keys.iter().try_fold((i64::MAX, i64::MIN), widen)?);
    }
    while next < keys.len() {
        worker.expand_run(&keys[next..], BATCH, &mut children, &mut done)?;
        survey.ends += done.iter().filter(|(_, ending)| ending.is_some()).count() as u64;
        memory::admit::<K>(children.len(), &worker.budget)?;
        piles.add(&children.keys, ranges);
        next += done.len();
    }
    worker.visit_many(keys.len());
    part.reach = Reach::of(piles.grown());
    Ok(survey)
}

impl<K: Key> Sorter<K> {
    /// Leaves in `keys` those of a range's piles and of these runs, in order and once each.
    fn merge(
        &mut self,
        worker: &mut Worker<K>,
        piles: &[Piles<K>],
        range: usize,
        runs: Runs<K>,
    ) -> Result<()> {
        let piles = piles.iter().flat_map(|piles| piles.chunks(range));
        let count: usize = piles.clone().map(<[K]>::len).sum();
        if count > self.keys.capacity() {
            memory::admit::<K>(3 * count, &worker.budget)?;
        }
        worker.tick(count)?;
        let mut kept = 0;
        if let Some(&first) = piles.clone().flatten().next() {
            // A cache of recent keys drops most repeats without a branch; sorting finds the rest.
            self.recent.clear();
            self.recent.resize(count.min(1 << 17), first);
            self.keys.resize(count + 1, first);
            let (recent, keys) = (&mut self.recent[..], &mut self.keys[..]);
            (keys[0], kept) = (first, 1);
            for pile in piles {
                for &key in pile {
                    keys[kept] = key;
                    let slot = &mut recent[memory::home(key, recent.len())];
                    kept += usize::from(std::mem::replace(slot, key) != key);
                }
            }
        }
        self.keys.truncate(kept);
        self.keys.sort_unstable();
        for run in &runs {
            let run = run.load()?;
            memory::reserve(&mut self.keys, run.len(), &worker.budget)?;
            worker.tick(run.len())?;
            self.keys.extend(run.iter());
        }
        if !runs.is_empty() {
            // The stable sort finds the runs and merges them.
            self.keys.sort();
        }
        self.keys.dedup();
        Ok(())
    }

    /// Adds `keys` to `runs` if there are more to come, and otherwise makes a part of them.
    fn file(
        &mut self,
        range: usize,
        runs: Option<&mut Runs<K>>,
        shelf: Option<&Arc<Shelf>>,
    ) -> Result<Option<Part<K>>> {
        match runs {
            _ if self.keys.is_empty() => {}
            Some(runs) => runs.push(Slot::new(KeyColumn::new(&self.keys, &mut self.bytes), shelf)?),
            None => return Part::new(range, &self.keys, &mut self.bytes, shelf).map(Some),
        }
        Ok(None)
    }
}
