//! The planner: picks a method for each question, and keeps what the methods have found.

use std::sync::Arc;

use super::crew::{Crew, Worker};
use super::memo::Memo;
use super::probe::Probe;
use super::tuning::Tuning;
use super::{Method, Solution, backup, retrograde};
use crate::game::{Budget, Error, Goal, Key, Result, Signal, Space, Worth};

/// Each whole solution that is kept slows every look-up, so later ones are copied into the memo.
const MOST_KEPT: usize = 4;

/// Answers questions about one game. Calls share their work. Drop it after an error.
pub(crate) struct Solver<K: Key> {
    crew: Crew<K>,
    method: Method,
    knowledge: Knowledge<K>,
    probe: Probe<K>,
    cyclic: bool,
    notes: Vec<&'static str>,
}

/// Every exact worth found so far.
struct Knowledge<K> {
    memos: Vec<(Goal, Memo<K>)>,
    solutions: Vec<Arc<dyn Solution<K>>>,
}

impl<K: Key> Knowledge<K> {
    #[inline]
    fn get(&self, key: K, goal: Goal) -> Option<Worth> {
        let read = |held: Goal, get: &dyn Fn() -> Option<Worth>| match (held, goal) {
            _ if held == goal => get(),
            (Goal::Distance, Goal::Outcome) => Some(Worth::plain(get()?.value)),
            (Goal::Grundy, Goal::Outcome) => Some(Worth::plain(2 * get()?.value.signum() - 1)),
            _ => None,
        };
        let memoized = self.memos.iter().find_map(|(held, memo)| read(*held, &|| memo.get(key)));
        memoized
            .or_else(|| self.solutions.iter().find_map(|all| read(all.goal(), &|| all.get(key))))
    }

    fn memo(&mut self, goal: Goal, tuning: &Tuning) -> &mut Memo<K> {
        let index = self.memos.iter().position(|(held, _)| *held == goal).unwrap_or_else(|| {
            self.memos.push((goal, Memo::new(goal, tuning)));
            self.memos.len() - 1
        });
        &mut self.memos[index].1
    }
}

impl<K: Key> Solver<K> {
    pub fn new(space: Arc<dyn Space<K>>, method: Method, budget: Budget) -> Self {
        Self::tuned(space, method, budget, Tuning::default())
    }

    pub(super) fn tuned(
        space: Arc<dyn Space<K>>,
        method: Method,
        budget: Budget,
        tuning: Tuning,
    ) -> Self {
        let probe = Probe::new(tuning.probe_children / if budget.counts_effort() { 32 } else { 1 });
        Self {
            crew: Crew::new(space, budget, tuning),
            method,
            knowledge: Knowledge { memos: Vec::new(), solutions: Vec::new() },
            probe,
            cyclic: false,
            notes: Vec::new(),
        }
    }

    /// The exact worth of one position.
    pub fn worth(&mut self, key: K, goal: Goal) -> Result<Worth> {
        loop {
            if let Some(worth) = self.knowledge.get(key, goal) {
                return Ok(worth);
            }
            self.look_for_cycles(key, goal)?;
            let done = if self.needs_retrograde(goal) {
                self.analyse(&[key], goal)
            } else {
                self.search(key, goal)
            };
            self.crew.report_visits();
            done.or_else(|error| self.survive_cycle(error))?;
        }
    }

    /// Whether the position's value is at least `bound`, which is often cheaper to find than the value.
    pub fn reaches(&mut self, key: K, goal: Goal, bound: i64) -> Result<bool> {
        Ok(self.worth(key, goal)?.value >= bound)
    }

    /// A hint that the worth of each of `starts` will be asked for.
    pub fn prepare(&mut self, starts: &[K], goal: Goal) -> Result<()> {
        for &start in starts.last().into_iter().chain(starts.first()) {
            self.look_for_cycles(start, goal)?;
        }
        if self.needs_retrograde(goal) {
            self.analyse(starts, goal)?;
            self.crew.report_visits();
        }
        Ok(())
    }

    /// Solves every position that can be reached from `starts`.
    pub fn solve_all(&mut self, starts: &[K], goal: Goal) -> Result<Arc<dyn Solution<K>>> {
        self.note("Retrograde analysis listed every position and worked back from the ends.");
        let solution = Arc::new(retrograde::solve(&mut self.crew, starts, goal, &|_, _| Ok(None))?);
        self.crew.report_visits();
        self.cyclic |= solution.cyclic();
        if self.knowledge.solutions.len() == MOST_KEPT {
            self.knowledge.solutions.remove(0);
        }
        self.knowledge.solutions.push(solution.clone());
        Ok(solution)
    }

    /// Whether play is known to cycle.
    pub fn cyclic(&self) -> bool {
        self.cyclic
    }

    /// Which methods ran and why, in sentences.
    pub fn explain(&self) -> Vec<String> {
        self.notes.iter().map(|&note| note.into()).collect()
    }

    fn note(&mut self, note: &'static str) {
        if !self.notes.iter().any(|&held| std::ptr::eq(held, note) || held == note) {
            self.notes.push(note);
        }
    }

    fn needs_retrograde(&self, goal: Goal) -> bool {
        self.method == Method::Retrograde || self.cyclic && goal != Goal::Grundy
    }

    /// The search for any other goal leaves no move out, so it meets every cycle by itself.
    fn look_for_cycles(&mut self, start: K, goal: Goal) -> Result<()> {
        if matches!(goal, Goal::Outcome | Goal::Distance)
            && !self.needs_retrograde(goal)
            && let Some(cycle) = self.probe.find_cycle(self.crew.lead(), start)?
        {
            self.survive_cycle(backup::cycle_error(&*self.crew.space, goal, &cycle))?;
        }
        Ok(())
    }

    /// Turns to retrograde analysis if `error` is a cycle and the method allows it.
    fn survive_cycle(&mut self, error: Error) -> Result<()> {
        if !error.is(Signal::Cycle) || self.method == Method::Search || self.cyclic {
            return Err(error);
        }
        self.note("Play can cycle, which rules out search.");
        self.cyclic = true;
        Ok(())
    }

    fn search(&mut self, key: K, goal: Goal) -> Result<()> {
        self.note("Memoized search solved each position that it needed once.");
        let memo = self.knowledge.memo(goal, &self.crew.tuning);
        memo.solve(self.crew.lead(), key, u64::MAX).map(drop)
    }

    /// Retrograde analysis of whatever is reachable and not yet known.
    fn analyse(&mut self, starts: &[K], goal: Goal) -> Result<()> {
        self.note("Retrograde analysis listed every position and worked back from the ends.");
        // Distances come free, and best moves need them wherever play cycles.
        let goal = if goal == Goal::Outcome { Goal::Distance } else { goal };
        let known = |_: &mut Worker<K>, key| Ok(self.knowledge.get(key, goal));
        let analysis = retrograde::solve(&mut self.crew, starts, goal, &known)?;
        self.cyclic |= analysis.cyclic();
        let Crew { budget, tuning, .. } = &self.crew;
        if analysis.positions() >= tuning.keep_from && self.knowledge.solutions.len() < MOST_KEPT {
            self.knowledge.solutions.push(Arc::new(analysis));
            return Ok(());
        }
        let memo = self.knowledge.memo(goal, tuning);
        analysis.entries().try_for_each(|(key, worth)| memo.insert(key, worth, budget))
    }
}
