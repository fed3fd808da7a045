//! Retrograde analysis: list the positions, then work back from the ends.

mod acyclic;
mod costs;
mod exploration;
mod graph;
mod outcomes;
mod parents;
mod scores;
mod sweeps;

pub(super) use self::exploration::Exploration;
use self::graph::{Graph, Positions};
use super::backup;
use super::code::Coder;
use super::crew::{Crew, Worker};
use super::memory;
use super::solution::{self, Run, Solution};
use crate::game::{Budget, Goal, Key, Result, Worth};

/// Gives the worth of positions that are not to be looked beyond.
pub(super) type Known<'a, K> = &'a (dyn Fn(&mut Worker<K>, K) -> Result<Option<Worth>> + Sync);

/// The worths of the positions of a graph, by number.
#[derive(Default)]
struct Worths {
    codes: Vec<u32>,
    coder: Coder,
}

impl Worths {
    #[inline]
    fn get(&self, id: u32) -> Option<Worth> {
        self.coder.decode(self.codes[id as usize])
    }

    #[inline]
    fn set(&mut self, id: u32, worth: Worth, budget: &Budget) -> Result<()> {
        self.codes[id as usize] = self.coder.encode(worth, budget)?;
        Ok(())
    }

    fn ids(&self) -> std::ops::Range<u32> {
        0..self.codes.len() as u32
    }
}

/// The result of retrograde analysis.
pub(super) struct Analysis<K> {
    goal: Goal,
    positions: Positions<K>,
    worths: Worths,
    ends: u64,
    cyclic: bool,
    /// The reversed moves did not fit in memory.
    pub swept: bool,
}

/// Solves all that can be reached from `starts` without passing through a `known` position.
pub(super) fn solve<K: Key>(
    crew: &mut Crew<K>,
    starts: &[K],
    goal: Goal,
    known: Known<K>,
) -> Result<Analysis<K>> {
    explore(crew, starts, goal, known)?.finish(crew)
}

fn explore<K: Key>(
    crew: &mut Crew<K>,
    starts: &[K],
    goal: Goal,
    known: Known<K>,
) -> Result<Exploration<K>> {
    let mut exploration = Exploration::new(crew, starts, goal, false)?;
    exploration.advance(crew, known, u64::MAX)?;
    Ok(exploration)
}

impl<K: Key> Exploration<K> {
    /// Works back from the ends, once every position is listed.
    pub fn finish(self, crew: &mut Crew<K>) -> Result<Analysis<K>> {
        let goal = self.goal;
        let (mut graph, mut worths) = self.into_graph();
        let cycle = acyclic::solve(crew.lead(), &graph, goal, &mut worths)?;
        let mut swept = false;
        match (&cycle, goal) {
            (None, _) => {}
            (Some(cycle), Goal::Grundy) => {
                return Err(backup::cycle_error(&*crew.space, goal, cycle));
            }
            (Some(_), Goal::Score) => scores::solve(crew.lead(), &graph, &mut worths)?,
            (Some(_), Goal::Cost) => costs::solve(crew, &mut graph, &mut worths)?,
            (Some(_), _) => swept = outcomes::solve(crew, &mut graph, goal, &mut worths)?,
        }
        let Graph { positions, ends, .. } = graph;
        Ok(Analysis { goal, positions, worths, ends, cyclic: cycle.is_some(), swept })
    }
}

/// The positions that [`solve`] would list, `known` ones included.
pub(super) fn reach<K: Key>(
    crew: &mut Crew<K>,
    starts: &[K],
    goal: Goal,
    known: Known<K>,
) -> Result<Vec<K>> {
    Ok(explore(crew, starts, goal, known)?.into_graph().0.positions.keys)
}

impl<K: Key> Analysis<K> {
    /// Every position, in no particular order.
    pub fn entries(&self) -> impl Iterator<Item = (K, Worth)> {
        let keys = self.positions.keys.iter().zip(self.worths.ids());
        keys.filter_map(|(&key, id)| Some((key, self.worths.get(id)?)))
    }
}

impl<K: Key> Solution<K> for Analysis<K> {
    fn goal(&self) -> Goal {
        self.goal
    }

    fn get(&self, key: K) -> Option<Worth> {
        self.worths.get(self.positions.id(key)?)
    }

    fn positions(&self) -> u64 {
        self.worths.codes.len() as u64
    }

    fn ends(&self) -> u64 {
        self.ends
    }

    fn cyclic(&self) -> bool {
        self.cyclic
    }

    fn census(&self) -> Vec<(Worth, u64)> {
        let Worths { codes, coder } = &self.worths;
        let mut small = [0; 1 << 10];
        let large = codes
            .iter()
            .filter(|&&code| small.get_mut(code as usize).map(|count| *count += 1).is_none());
        let large = solution::census(large.filter_map(|&code| Some((coder.decode(code)?, 1))));
        let small = (0..).zip(small).filter(|&(_, count)| count > 0);
        let small = small.filter_map(|(code, count)| Some((coder.decode(code)?, count)));
        solution::census(small.chain(large))
    }

    fn runs(&self, budget: &Budget) -> Result<Vec<Run<'_, K>>> {
        // Pieces are sorted by number, which takes a quarter of the room of a copy, and stays in the cache.
        const PIECE: usize = 1 << 18;
        let keys = &self.positions.keys;
        memory::admit::<u32>(keys.len(), budget)?;
        let runs = self.worths.ids().step_by(PIECE).map(|first| {
            budget.poll()?;
            let mut ids: Vec<_> = (first..self.worths.ids().end).take(PIECE).collect();
            ids.sort_unstable_by_key(|&id| keys[id as usize]);
            let entry = |id| Some((keys[id as usize], self.worths.get(id)?));
            Ok(Box::new(ids.into_iter().filter_map(entry)) as Run<K>)
        });
        runs.collect()
    }
}
