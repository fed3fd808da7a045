//! The general solver: search, stages and retrograde analysis, which hand a game on to each other
//! as its shape shows, and share what they have found.

use std::sync::Arc;

use super::alpha_beta::{AlphaBeta, Query, Retreat, Unsettled};
use super::crew::{Crew, Worker};
use super::knowledge::Knowledge;
use super::memo::Searched;
use super::note::Note;
use super::probe::Probe;
use super::retrograde::{self, Analysis};
use super::staged::{self, Site, Stages};
use super::sums::Sums;
use super::tuning::Tuning;
use super::{Method, Solution, backup, bundles, indexed};
use crate::game::{Budget, Error, ErrorKind, Goal, Key, Pace, Result, Space, Worth};

/// Answers questions about one game. Calls share their work. Drop it after an error.
pub(crate) struct Solver<K: Key> {
    crew: Crew<K>,
    method: Method,
    knowledge: Knowledge<K>,
    probe: Probe<K>,
    /// A far longer look, for a best move in a game that is not proved to end.
    long_probe: Probe<K>,
    sums: Sums<K>,
    /// Present once an outcome, a distance or a score has proved too much for a short memoized search.
    alpha_beta: Option<Box<AlphaBeta<K>>>,
    tried: Tried,
    /// For `--explain` alone.
    notes: Vec<Note>,
    cyclic: bool,
    /// The positions being asked about are one move on from the question.
    pub is_child: bool,
    /// The one that is asked about, before it was reduced by symmetry.
    pub unreduced: Option<K>,
}

/// What is not worth trying again in this game.
#[derive(Default)]
struct Tried {
    alpha_beta: bool,
    deepening: bool,
    stages: bool,
    /// They did not suit it.
    bundles: bool,
    /// Some retrograde analysis has been done, which bundles could make no use of.
    retrograde: bool,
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
        let probe = Probe::new(tuning.probe_children);
        Self {
            crew: Crew::new(space, budget, tuning),
            method,
            knowledge: Knowledge::default(),
            probe,
            long_probe: Probe::new(tuning.long_probe_children),
            sums: Sums::default(),
            alpha_beta: None,
            tried: Tried::default(),
            notes: Vec::new(),
            cyclic: false,
            is_child: false,
            unreduced: None,
        }
    }

    pub fn paced(mut self, pace: Pace) -> Self {
        if pace == Pace::Quick {
            self.crew.tuning.probe_children /= 32;
            self.probe = Probe::new(self.crew.tuning.probe_children);
        }
        self
    }

    /// Keeps finished stages in `site`, not in memory.
    pub fn at(mut self, site: Arc<Site>) -> Self {
        self.crew.site = site;
        self
    }

    /// The exact worth of one position.
    pub fn worth(&mut self, key: K, goal: Goal) -> Result<Worth> {
        self.answer(key, goal, None)
    }

    /// Whether the position's [rank](Goal::rank) is at least `bound`, which may be cheaper to find.
    pub fn reaches(&mut self, key: K, goal: Goal, bound: i64) -> Result<bool> {
        Ok(goal.rank(self.answer(key, goal, Some(bound))?) >= bound)
    }

    /// Whether a game that has needed alpha-beta search is won within a few moves. The key is plain.
    pub fn is_won_quickly(&mut self, key: K) -> Result<bool> {
        let Some(search) = self.alpha_beta.as_mut().filter(|_| !self.cyclic) else {
            return Ok(false);
        };
        search.aim(&mut self.crew, key, false)?;
        match search.is_won_quickly(&mut self.crew) {
            Err(Unsettled::Failed(error)) => Err(error),
            found => Ok(found.unwrap_or(false)),
        }
    }

    /// Whether a short search, the same in every run, shows that a move wins from such a position.
    /// `None` if the game has not needed alpha-beta search.
    pub fn shows_win(&mut self, [parent, child]: [K; 2], again: bool) -> Result<Option<bool>> {
        let Some(search) = &self.alpha_beta else { return Ok(None) };
        let mut search = search.repeatable(&self.crew)?;
        search.aim(&mut self.crew, child, !again)?;
        search.shows_win(&mut self.crew, parent, again).map(Some)
    }

    /// The exact worth of the sum of these positions.
    pub fn worth_of_sum(&mut self, keys: &[K], goal: Goal) -> Result<Worth> {
        self.sums.worth(&mut self.crew, self.method, keys, goal)
    }

    /// A hint that the worth of each of `starts` will be asked for.
    pub fn prepare(&mut self, starts: &[K], goal: Goal) -> Result<()> {
        if self.crew.traits.has_parts {
            return Ok(());
        }
        for &start in starts.first().into_iter().chain(starts.last()) {
            self.look_for_cycles(start, goal)?;
        }
        if self.needs_retrograde(goal) {
            self.analyse(starts, goal)?;
            self.crew.report_visits();
        } else if starts.len() >= self.crew.tuning.sweep_from {
            self.note(Note::Sweep);
            // One memo serves all the starts, where each would take a search of its own.
            (self.alpha_beta, self.tried.alpha_beta, self.tried.stages) = (None, true, true);
        }
        Ok(())
    }

    /// Solves every position that can be reached from `starts`.
    pub fn solve_all(&mut self, starts: &[K], goal: Goal) -> Result<Arc<dyn Solution<K>>> {
        if self.crew.site.ranks() > 1
            && (self.crew.traits.has_parts || self.method == Method::Retrograde)
        {
            return Err(unshared("it is not solved in stages"));
        } else if self.crew.traits.has_parts {
            return Ok(Arc::new(self.sums.solve_all(&mut self.crew, self.method, starts, goal)?));
        }
        let solution: Arc<dyn Solution<K>> =
            if let Some(stages) = self.solve_in_stages(starts, goal)? {
                Arc::new(stages)
            } else if let Some(bundled) = self.solve_without_edges(starts, goal)? {
                bundled
            } else {
                let analysis = retrograde::solve(&mut self.crew, starts, goal, &|_, _| Ok(None))
                    .map_err(in_analysis)?;
                self.note_analysis(&analysis);
                Arc::new(analysis)
            };
        self.crew.report_visits();
        self.cyclic |= solution.cyclic();
        self.knowledge.keep(solution.clone());
        Ok(solution)
    }

    /// Whether the work so far shows that all play from a position that has been valued ends.
    pub fn has_shown_end(&self, key: K) -> bool {
        let is_listed =
            self.method == Method::Retrograde && self.knowledge.get(key, Goal::Outcome).is_some();
        !self.cyclic && (is_listed || self.probe.has_cleared(key) || self.knowledge.shows_end(key))
    }

    /// Whether a bounded look at every position shows it.
    pub fn explore_to_end(&mut self, key: K) -> Result<bool> {
        if let Some(cycle) = self.long_probe.find_cycle(self.crew.lead(), key)? {
            self.survive_cycle(Goal::Outcome, &cycle)?;
        }
        let ends = !self.cyclic && self.long_probe.has_cleared(key);
        if !ends && !self.cyclic {
            self.note(Note::MayNotEnd);
        }
        Ok(ends)
    }

    /// Whether play is known to cycle.
    pub fn cyclic(&self) -> bool {
        self.cyclic || self.sums.cyclic()
    }

    /// Which methods ran and why, in sentences.
    pub fn explain(&self) -> Vec<String> {
        self.notes.iter().map(|note| note.sentence().into()).chain(self.sums.explain()).collect()
    }

    fn note(&mut self, note: Note) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// The worth of `key` or, given a `bound`, any worth on the same side of it.
    fn answer(&mut self, key: K, goal: Goal, bound: Option<i64>) -> Result<Worth> {
        if self.crew.traits.has_parts {
            return self.worth_of_sum(&[key], goal);
        }
        loop {
            if let Some(worth) = self.knowledge.get(key, goal) {
                return Ok(worth);
            }
            self.look_for_cycles(key, goal)?;
            let found = if self.may_deepen(goal) {
                self.deepen(key, goal, bound)
            } else if self.needs_retrograde(goal) {
                self.analyse(&[key], goal).map(|()| None)
            } else {
                self.search(key, goal, bound)
            };
            self.crew.report_visits();
            if let Some(worth) = found? {
                return Ok(worth);
            }
        }
    }

    fn needs_retrograde(&self, goal: Goal) -> bool {
        self.method == Method::Retrograde || self.cyclic && goal != Goal::Grundy
    }

    /// Whether a cyclic game may be far larger than the search for a short win in it.
    fn may_deepen(&self, goal: Goal) -> bool {
        self.cyclic
            && self.method == Method::Auto
            && matches!(goal, Goal::Outcome | Goal::Distance)
            && !(self.tried.retrograde || self.tried.deepening || self.probe.has_seen_all())
    }

    /// Searches with horizons, which no cycle can upset, for a small part of what listing every
    /// position may take.
    fn deepen(&mut self, key: K, goal: Goal, bound: Option<i64>) -> Result<Option<Worth>> {
        let bits = self.crew.traits.key_bits.unwrap_or(u32::MAX).min(32);
        let allowance = self.crew.tuning.deepening_nodes >> (32 - bits);
        if self.alpha_beta.is_none() {
            self.alpha_beta = Some(Box::new(AlphaBeta::new(&self.crew, goal, false)?));
        }
        let found = self.prune(key, Query { goal, bound, allowance, is_cyclic: true })?;
        self.tried.deepening = found.is_none();
        if found.is_some() {
            self.note(Note::Deepened);
        }
        Ok(found)
    }

    /// Asks alpha-beta search, and gives that up if it has no answer.
    fn prune(&mut self, key: K, query: Query) -> Result<Option<Worth>> {
        let Some(search) = &mut self.alpha_beta else { return Ok(None) };
        let aimed = search.aim(&mut self.crew, self.unreduced.unwrap_or(key), self.is_child);
        match aimed.map_err(Unsettled::from).and_then(|()| search.settle(&mut self.crew, query)) {
            Ok(worth) => return Ok(Some(worth)),
            Err(Unsettled::Failed(error)) => {
                return Err(error.during(|| "it was in alpha-beta search".into()));
            }
            Err(Unsettled::Retreat(retreat)) if !query.is_cyclic => {
                self.note(Note::Retreated(retreat));
                self.cyclic |= retreat == Retreat::Cycle;
            }
            Err(_) => {}
        }
        (self.alpha_beta, self.tried.alpha_beta) = (None, true);
        Ok(None)
    }

    /// Memoized search for any other goal leaves no move out, so it meets cycles by itself.
    fn look_for_cycles(&mut self, start: K, goal: Goal) -> Result<()> {
        if matches!(goal, Goal::Outcome | Goal::Distance | Goal::Score)
            && !self.needs_retrograde(goal)
            && let Some(cycle) = self.probe.find_cycle(self.crew.lead(), start)?
        {
            self.survive_cycle(goal, &cycle)?;
        }
        Ok(())
    }

    fn is_cycle_fatal(&self, goal: Goal) -> bool {
        matches!(goal, Goal::Grundy | Goal::Score) || self.method == Method::Search
    }

    /// Turns to retrograde analysis, if the goal and the method allow it.
    fn survive_cycle(&mut self, goal: Goal, cycle: &[K]) -> Result<()> {
        if self.is_cycle_fatal(goal) {
            return Err(backup::cycle_error(&*self.crew.space, goal, cycle));
        }
        self.note(Note::Cyclic);
        (self.cyclic, self.alpha_beta) = (true, None);
        Ok(())
    }

    /// Gives an answer, or else changes the plan so that another try will get further.
    fn search(&mut self, key: K, goal: Goal, bound: Option<i64>) -> Result<Option<Worth>> {
        let prunes = matches!(goal, Goal::Outcome | Goal::Distance | Goal::Score);
        if prunes && self.alpha_beta.is_some() {
            return self.prune(key, Query { goal, bound, allowance: u64::MAX, is_cyclic: false });
        }
        let prunes = prunes && !self.tried.alpha_beta;
        let has_successor = prunes
            || !matches!(goal, Goal::Outcome | Goal::Score)
                && !self.tried.stages
                && self.method == Method::Auto
                && self.crew.site.ranks() == 1;
        let patience = if has_successor { self.crew.tuning.patience } else { u64::MAX };
        let memo = self.knowledge.memo(goal, &self.crew.tuning);
        let searched = memo.solve(self.crew.lead(), key, patience);
        match searched.map_err(|error| error.during(|| "it was in memoized search".into()))? {
            Searched::Solved(worth) => {
                self.note(Note::Memoized);
                return Ok(Some(worth));
            }
            Searched::Cycle(cycle) => self.survive_cycle(goal, &cycle)?,
            Searched::Unfinished if prunes => {
                self.note(Note::AlphaBeta);
                let alpha_beta = AlphaBeta::new(&self.crew, goal, self.is_cycle_fatal(goal))?;
                self.alpha_beta = Some(Box::new(alpha_beta));
            }
            Searched::Unfinished => {
                // Nearly every position is needed, and stages do that on all cores in less memory.
                let attempt = staged::solve_by_depth(&mut self.crew, &[key], goal)?;
                if let Some(stages) = self.note_attempt(attempt, Note::ByDepth) {
                    self.knowledge.keep(Arc::new(stages));
                }
            }
        }
        Ok(None)
    }

    /// Retrograde analysis of whatever is reachable and not yet known.
    fn analyse(&mut self, starts: &[K], goal: Goal) -> Result<()> {
        // Distances come free, and best moves need them wherever play cycles.
        let goal = if goal == Goal::Outcome { Goal::Distance } else { goal };
        if !self.tried.retrograde
            && let Some(bundled) = self.solve_without_edges(starts, goal)?
        {
            self.knowledge.keep(bundled);
            return Ok(());
        }
        let known = |_: &mut Worker<K>, key| Ok(self.knowledge.get(key, goal));
        let analysis =
            retrograde::solve(&mut self.crew, starts, goal, &known).map_err(in_analysis)?;
        self.note_analysis(&analysis);
        self.knowledge.absorb(analysis, &self.crew.tuning, &self.crew.budget)
    }

    fn solve_in_stages(&mut self, starts: &[K], goal: Goal) -> Result<Option<Stages<K>>> {
        if self.method == Method::Retrograde {
            return Ok(None);
        }
        let attempt = staged::solve_by_depth(&mut self.crew, starts, goal)?;
        if let (Err(obstacle), 2..) = (&attempt, self.crew.site.ranks()) {
            return Err(unshared("it is not solved one depth at a time")
                .note(Note::Unstaged(*obstacle).sentence()));
        }
        let stages = self.note_attempt(attempt, Note::ByDepth);
        if stages.is_some() || !self.crew.traits.has_stage {
            return Ok(stages);
        }
        let attempt = staged::solve_by_hint(&mut self.crew, starts, goal)?;
        Ok(self.note_attempt(attempt, Note::ByHint))
    }

    fn solve_without_edges(
        &mut self,
        starts: &[K],
        goal: Goal,
    ) -> Result<Option<Arc<dyn Solution<K>>>> {
        let suits = self.method == Method::Auto
            && matches!(goal, Goal::Outcome | Goal::Distance)
            && self.crew.traits.endless_winner.is_none()
            && !self.tried.bundles;
        // Any cycle met earlier may lie out of these starts' reach.
        let mut probe = Probe::new(self.crew.tuning.probe_children);
        let mut is_cyclic = false;
        // A sweep's last start may well be an end.
        for &start in starts.iter().rev().step_by(starts.len() / 8 + 1).filter(|_| suits) {
            is_cyclic = is_cyclic || probe.find_cycle(self.crew.lead(), start)?.is_some();
        }
        if !is_cyclic {
            return Ok(None);
        }
        if let Some(indexed) = indexed::solve(&mut self.crew, starts, goal)? {
            self.tried.retrograde = true;
            self.note(Note::Indexed);
            return Ok(Some(Arc::new(indexed)));
        }
        let bundled = bundles::solve(&mut self.crew, starts, goal)?;
        self.tried.retrograde |= bundled.is_some();
        self.tried.bundles = bundled.is_none();
        self.note(if bundled.is_some() { Note::Bundled } else { Note::Unbundled });
        Ok(bundled.map(|bundled| Arc::new(bundled) as _))
    }

    fn note_analysis(&mut self, analysis: &Analysis<K>) {
        self.cyclic |= analysis.cyclic();
        self.tried.retrograde = true;
        self.note(Note::Retrograde);
        if analysis.swept {
            self.note(Note::ShortOfMemory);
        }
    }

    fn note_attempt(&mut self, attempt: staged::Attempt<K>, success: Note) -> Option<Stages<K>> {
        self.tried.stages = true;
        self.crew.budget.announce(String::new());
        self.note(attempt.as_ref().map_or_else(|&obstacle| Note::Unstaged(obstacle), |_| success));
        attempt.ok()
    }
}

fn unshared(why: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("this game cannot be shared among hosts: {why}"))
        .help("leave out --hosts")
}

fn in_analysis(error: Error) -> Error {
    error.during(|| "it was in retrograde analysis, which holds every reachable position".into())
}
