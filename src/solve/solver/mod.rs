//! The methods that work on keys, and what they share: the values found, and whether play cycles.

mod bids;
mod turns;

use std::sync::Arc;

use super::Solution;
use super::a_star::AStar;
use super::alpha_beta::{AlphaBeta, Unsettled};
use super::backup;
use super::crew::Crew;
use super::frontier::Frontier;
use super::knowledge::Knowledge;
use super::note::Note;
use super::probe::Probe;
use super::retrograde::Exploration;
use super::staged::Site;
use super::sums::Sums;
use super::tuning::Tuning;
use crate::game::{Answered, Budget, Error, Goal, Key, Pace, Result, Space, Worth};
use crate::schedule::{Bid, Method, Portfolio, Scheduler, Scope, Task, Turn};

/// Answers questions about one game. Calls share their work. Drop it after an error.
pub(crate) struct Solver<K: Key> {
    crew: Crew<K>,
    choice: Method,
    knowledge: Knowledge<K>,
    probe: Probe<K>,
    /// A far longer look, for a best move in a game that is not proved to end.
    long_probe: Probe<K>,
    sums: Sums<K>,
    alpha_beta: Option<Box<AlphaBeta<K>>>,
    retrograde: Option<Box<Exploration<K>>>,
    frontier: Option<Box<Frontier<K>>>,
    a_star: Option<Box<AStar<K>>>,
    findings: Findings<K>,
    /// Starts that a sweep is about to ask for.
    upcoming: Vec<K>,
    /// For questions that only the methods on keys can take.
    scheduler: Option<Box<Scheduler>>,
    /// For `--explain` alone.
    notes: Vec<Note>,
    /// The positions being asked about are one move on from the question.
    pub is_child: bool,
    /// The one that is asked about, before it was reduced by symmetry.
    pub unreduced: Option<K>,
}

/// What the work so far has shown about the game, for the methods to bid by.
#[derive(Default)]
struct Findings<K> {
    is_cyclic: bool,
    has_long_lines: bool,
    has_sweeps: bool,
    slight_questions: u64,
    /// Why each of these has given up on the game, worded to follow "since".
    search_obstacle: Option<&'static str>,
    deepening_obstacle: Option<&'static str>,
    stages_obstacle: Option<&'static str>,
    index_obstacle: Option<&'static str>,
    /// An error that retrograde analysis met from this start, and the work when it is to be reported.
    fault: Option<(K, Error, u64)>,
    /// Of all the methods together.
    work: u64,
}

pub(crate) enum Found<K> {
    Worth(Worth),
    Solution(Arc<dyn Solution<K>>),
}

impl<K> Found<K> {
    pub fn worth(self) -> Worth {
        let Self::Worth(worth) = self else { unreachable!("one start was asked about") };
        worth
    }

    pub fn solution(self) -> Arc<dyn Solution<K>> {
        let Self::Solution(solution) = self else { unreachable!("everything was asked for") };
        solution
    }
}

impl<K: Key> Portfolio for (&mut Solver<K>, &Task<'_, K>) {
    type Answer = Found<K>;

    fn bid(&mut self, method: Method) -> Answered<Bid> {
        self.0.bid(method, self.1)
    }

    fn run(&mut self, method: Method, turn: &mut Turn) -> Answered<Option<Found<K>>> {
        self.0.run(method, self.1, turn)
    }
}

impl<K: Key> Solver<K> {
    pub fn new(space: Arc<dyn Space<K>>, choice: Method, budget: Budget) -> Self {
        Self::tuned(space, choice, budget, Tuning::default())
    }

    pub(super) fn tuned(
        space: Arc<dyn Space<K>>,
        choice: Method,
        budget: Budget,
        tuning: Tuning,
    ) -> Self {
        Self {
            crew: Crew::new(space, budget, tuning),
            choice,
            knowledge: Knowledge::default(),
            probe: Probe::new(tuning.probe_children),
            long_probe: Probe::new(tuning.long_probe_children),
            sums: Sums::default(),
            alpha_beta: None,
            retrograde: None,
            frontier: None,
            a_star: None,
            findings: Findings::default(),
            upcoming: Vec::new(),
            scheduler: None,
            notes: Vec::new(),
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

    pub fn known(&self, key: K, goal: Goal) -> Option<Worth> {
        self.knowledge.get(key, goal)
    }

    /// The exact worth of one position, by these methods alone.
    pub fn worth(&mut self, key: K, goal: Goal) -> Result<Worth> {
        if let Some(worth) = self.known(key, goal) {
            return Ok(worth);
        }
        Ok(self.solve(&Task { starts: &[key], goal, scope: Scope::Start { bound: None } })?.worth())
    }

    pub(super) fn solve(&mut self, task: &Task<K>) -> Result<Found<K>> {
        let fresh = || Box::new(Scheduler::new(self.crew.tuning.first_turn));
        let mut scheduler = self.scheduler.take().unwrap_or_else(fresh);
        let methods = self.choice.members(task.wants_all());
        let found = scheduler.solve(methods, &mut (&mut *self, task));
        let scheduler = self.scheduler.insert(scheduler);
        found?.ok_or_else(|| scheduler.refusal(self.choice, methods))
    }

    /// The exact worth of the sum of these positions.
    pub fn worth_of_sum(&mut self, keys: &[K], goal: Goal) -> Result<Worth> {
        self.sums.worth(&mut self.crew, self.choice, keys, goal)
    }

    /// A hint that these will be asked about next.
    pub fn expect(&mut self, starts: Vec<K>) {
        if starts.len() >= self.crew.tuning.sweep_from && !self.findings.has_sweeps {
            self.findings.has_sweeps = true;
            self.alpha_beta = None;
        }
        self.upcoming = starts;
    }

    /// How many positions a search has solved, and about `most` of them.
    pub fn solved_by_search(&self, goal: Goal, most: usize) -> (usize, Vec<K>) {
        self.sums.solved(most).unwrap_or_else(|| self.knowledge.memoized(goal, most))
    }

    /// Whether a game that has needed alpha-beta search is won within a few moves. The key is plain.
    pub fn is_won_quickly(&mut self, key: K) -> Result<bool> {
        let Some(search) = self.alpha_beta.as_mut().filter(|_| !self.findings.is_cyclic) else {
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

    /// Whether the work so far shows that all play from a position that has been valued ends.
    pub fn has_shown_end(&self, key: K) -> bool {
        let is_listed =
            self.choice == Method::Retrograde && self.known(key, Goal::Outcome).is_some();
        !self.findings.is_cyclic
            && (is_listed || self.probe.has_cleared(key) || self.knowledge.shows_end(key))
    }

    /// Whether a bounded look at every position shows it.
    pub fn explore_to_end(&mut self, key: K) -> Result<bool> {
        if let Some(cycle) = self.long_probe.find_cycle(self.crew.lead(), key)? {
            self.meet_cycle(Goal::Outcome, &cycle)?;
        }
        let ends = self.long_probe.has_cleared(key);
        if !ends && !self.findings.is_cyclic {
            self.note(Note::MayNotEnd);
        }
        Ok(ends && !self.findings.is_cyclic)
    }

    /// Whether play is known to cycle.
    pub fn cyclic(&self) -> bool {
        self.findings.is_cyclic || self.sums.cyclic()
    }

    /// Sentences for `--explain`.
    pub fn explain(&self) -> Vec<String> {
        let turns = self.scheduler.iter().flat_map(|scheduler| scheduler.explain());
        let notes = self.notes.iter().map(|note| note.sentence().into());
        turns.chain(notes).chain(self.sums.explain()).collect()
    }

    fn note(&mut self, note: Note) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn is_cycle_fatal(&self, goal: Goal) -> bool {
        goal == Goal::Grundy || matches!(self.choice, Method::Search | Method::Memo)
    }

    /// Fails, unless the goal and the choice of methods allow for cycles.
    fn meet_cycle(&mut self, goal: Goal, cycle: &[K]) -> Result<()> {
        if self.is_cycle_fatal(goal) {
            return Err(backup::cycle_error(&*self.crew.space, goal, cycle));
        }
        self.findings.is_cyclic = true;
        self.alpha_beta = None;
        Ok(())
    }
}
