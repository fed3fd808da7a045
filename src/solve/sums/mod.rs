//! Sums of games: by the Grundy values of their components, or else as whole positions.

mod components;
mod multisets;

use std::sync::Arc;

use super::crew::Crew;
use super::solution::Listed;
use super::{Solver, backup};
use crate::game::{Goal, Key, Result, Worth};
use crate::schedule::Method;
use components::Components;
use multisets::{Mover, Multisets};

/// What a solver has found out about sums.
#[derive(Default)]
pub(super) struct Sums<K: Key> {
    components: Option<Components<K>>,
    whole: Option<(Mover<K>, Box<Solver<u64>>)>,
    listing: Option<Listing<K>>,
}

/// A search for every component that some starts reach.
struct Listing<K> {
    starts: Vec<K>,
    starts_done: usize,
    components: Components<K>,
    entries: Vec<(K, Worth)>,
    ends: u64,
}

impl<K: Key> Sums<K> {
    /// The Grundy value of a component. `None` if the lead's work reaches `until` first.
    pub fn grundy(&mut self, crew: &mut Crew<K>, key: K, until: u64) -> Result<Option<u32>> {
        let components = self.components.get_or_insert_with(|| Components::new(&crew.tuning));
        components.grundy(crew.lead(), key, until, &mut |_, _, _| Ok(()))
    }

    /// As [`Components::solved`], in a game with parts.
    pub fn solved(&self, most: usize) -> Option<(usize, Vec<K>)> {
        self.components.as_ref().map(|components| components.solved(most))
    }

    /// The worth of the sum of these positions.
    pub fn worth(
        &mut self,
        crew: &mut Crew<K>,
        method: Method,
        keys: &[K],
        goal: Goal,
    ) -> Result<Worth> {
        if crew.traits.has_parts {
            // This also refuses a cycle among parts, with which whole positions could grow for ever.
            let mut grundy = Worth::plain(0);
            for &key in keys {
                let own = self.grundy(crew, key, u64::MAX)?.expect("it had no limit");
                grundy.value ^= i64::from(own);
            }
            crew.report_visits();
            match goal {
                Goal::Grundy if crew.traits.misere => {
                    return Err(backup::no_grundy("under --misere its ends are wins"));
                }
                Goal::Grundy => return Ok(grundy),
                Goal::Outcome if !crew.traits.misere => return Ok(grundy.outcome_of_grundy()),
                _ => {}
            }
        }
        let (mover, solver) = self.whole.get_or_insert_with(|| {
            let space = Arc::new(Multisets::new(&crew.space, &crew.budget));
            (
                Mover::new(&space),
                Box::new(Solver::tuned(space, method, crew.budget.clone(), crew.tuning)),
            )
        });
        solver.worth(mover.key(keys)?, goal)
    }

    /// Every component that can be reached from `starts`, each valued as if it stood alone. Where
    /// outcomes follow from Grundy values, those are given in their place. `None` if it has paused.
    pub fn solve_all(
        &mut self,
        crew: &mut Crew<K>,
        method: Method,
        starts: &[K],
        goal: Goal,
        until: u64,
    ) -> Result<Option<Listed<K>>> {
        let mut listing = match self.listing.take() {
            Some(listing) if listing.starts == starts => listing,
            _ => Listing {
                starts: starts.to_vec(),
                starts_done: 0,
                components: Components::new(&crew.tuning),
                entries: Vec::new(),
                ends: 0,
            },
        };
        let budget = crew.budget.clone();
        while let Some(&start) = starts.get(listing.starts_done) {
            let Listing { components, entries, ends, .. } = &mut listing;
            let mut list = |key, grundy: u32, is_end| {
                *ends += u64::from(is_end);
                super::memory::push(entries, (key, Worth::plain(grundy.into())), &budget)
            };
            let is_done = components.grundy(crew.lead(), start, until, &mut list)?.is_some();
            listing.starts_done += usize::from(is_done);
            if !is_done || crew.lead().work() >= until {
                self.listing = Some(listing);
                return Ok(None);
            }
        }
        let Listing { components, mut entries, ends, .. } = listing;
        self.components = Some(components);
        if goal != Goal::Distance && !crew.traits.misere {
            return Ok(Some(Listed::new(Goal::Grundy, entries, ends)));
        }
        for (key, worth) in &mut entries {
            *worth = self.worth(crew, method, &[*key], goal)?;
        }
        Ok(Some(Listed::new(goal, entries, ends)))
    }

    pub fn cyclic(&self) -> bool {
        self.whole.as_ref().is_some_and(|(_, solver)| solver.cyclic())
    }

    /// Sentences for `--explain`.
    pub fn explain(&self) -> Vec<String> {
        const WHOLE: &str = "Grundy values do not give misère outcomes, distances or draws, so each \
                             sum was solved as one position: a multiset of components. For those:";
        let whole = self.whole.iter();
        whole.flat_map(|(_, solver)| [WHOLE.into()].into_iter().chain(solver.explain())).collect()
    }
}
