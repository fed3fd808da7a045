//! Sums of games: by the Grundy values of their components, or else as whole positions.

mod components;
mod multisets;

use std::sync::Arc;

use super::crew::Crew;
use super::solution::Listed;
use super::{Method, Solver, backup};
use crate::game::{Goal, Key, Result, Worth};
use components::Components;
use multisets::{Mover, Multisets};

/// What a solver has found out about sums.
#[derive(Default)]
pub(super) struct Sums<K: Key> {
    components: Option<Components<K>>,
    whole: Option<(Mover<K>, Box<Solver<u64>>)>,
}

impl<K: Key> Sums<K> {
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
            let components = self.components.get_or_insert_with(|| Components::new(&crew.tuning));
            let grundy = keys.iter().try_fold(0, |all, &key| {
                Ok(all ^ components.grundy(crew.lead(), key, &mut |_, _, _| Ok(()))?)
            });
            crew.report_visits();
            let grundy = Worth::plain(grundy?.into());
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
    /// outcomes follow from Grundy values, those are given in their place.
    pub fn solve_all(
        &mut self,
        crew: &mut Crew<K>,
        method: Method,
        starts: &[K],
        goal: Goal,
    ) -> Result<Listed<K>> {
        let (mut components, budget) = (Components::new(&crew.tuning), crew.budget.clone());
        let (mut entries, mut ends) = (Vec::new(), 0);
        for &start in starts {
            components.grundy(crew.lead(), start, &mut |key, grundy, is_end| {
                ends += u64::from(is_end);
                super::memory::push(&mut entries, (key, Worth::plain(grundy.into())), &budget)
            })?;
        }
        self.components = Some(components);
        if goal != Goal::Distance && !crew.traits.misere {
            return Ok(Listed::new(Goal::Grundy, entries, ends));
        }
        for (key, worth) in &mut entries {
            *worth = self.worth(crew, method, &[*key], goal)?;
        }
        Ok(Listed::new(goal, entries, ends))
    }

    pub fn cyclic(&self) -> bool {
        self.whole.as_ref().is_some_and(|(_, solver)| solver.cyclic())
    }

    /// Sentences for `--explain`.
    pub fn explain(&self) -> Vec<String> {
        const WHOLE: &str = "Grundy values do not give misère outcomes, distances or draws, so each \
                             sum was solved as one position: a multiset of components.";
        const BY_PARTS: &str = "Each component was solved once, for its Grundy value.";
        match (&self.whole, &self.components) {
            (Some((_, solver)), _) => [WHOLE.into()].into_iter().chain(solver.explain()).collect(),
            (None, Some(_)) => vec![BY_PARTS.into()],
            (None, None) => Vec::new(),
        }
    }
}
