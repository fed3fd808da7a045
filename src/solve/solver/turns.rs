//! One turn of each of the methods on keys.

use std::sync::Arc;

use super::{Found, Solver};
use crate::game::{Answered, Error, ErrorKind, Goal, Key, Unanswered, decline};
use crate::schedule::{Method, Scope, Task, Turn};
use crate::solve::a_star::{AStar, Way};
use crate::solve::alpha_beta::{AlphaBeta, Query, Retreat, Unsettled};
use crate::solve::crew::Worker;
use crate::solve::frontier::Frontier;
use crate::solve::memo::Searched;
use crate::solve::note::Note;
use crate::solve::probe::Probe;
use crate::solve::retrograde::Exploration;
use crate::solve::solution::Outcomes;
use crate::solve::{Solution, indexed, staged};

/// A line of so many moves may be one that never ends.
const LONG_LINE: usize = 1 << 12;
/// What the other methods get, to find a value that does not depend on a fault in the rules.
const WORK_AFTER_FAULT: u64 = 1 << 25;
/// Alpha-beta search counts positions. Until it has searched some, each is taken to cost this much.
const FIRST_WORK_A_NODE: u64 = 256;

/// So many questions that each took alpha-beta search fewer positions than this are as good as a sweep.
const MANY_QUESTIONS: u64 = 1024;
const SLIGHT: u64 = 64;

type Ran<K> = Answered<Option<Found<K>>>;

impl<K: Key> Solver<K> {
    pub fn run(&mut self, method: Method, task: &Task<K>, turn: &mut Turn) -> Ran<K> {
        if task.wants_all() && method != Method::Stages && self.crew.site.ranks() > 1 {
            return Err(unshared("it is not solved in stages").into());
        }
        // The steps that the rules take depend on which thread runs them. The moves do not.
        let has_threads = matches!(method, Method::Stages | Method::Indexed | Method::Retrograde);
        let meter = |solver: &mut Self| match has_threads {
            true => solver.crew.moves(),
            false => solver.crew.lead().work(),
        };
        let before = meter(self);
        let until = before.saturating_add(turn.allowed);
        let found = match method {
            Method::Parts => self.add_up_parts(task, until),
            Method::Memo => self.search_with_memo(task, until),
            Method::AlphaBeta => self.search_with_bounds(task, turn),
            Method::Frontier => self.push_frontier(task, until),
            Method::AStar => self.follow_estimates(task, until),
            Method::Stages => self.solve_in_stages(task),
            Method::Indexed => self.solve_by_index(task),
            _ => self.analyse(task, until, turn.is_alone),
        };
        self.crew.report_visits();
        // How far threads had got when one of them stopped the others is a matter of timing.
        let was_cut_short = match &found {
            Err(Unanswered::Failed(_)) => has_threads,
            Err(Unanswered::Declined(_)) => method == Method::Indexed,
            Ok(_) => method == Method::Retrograde && self.findings.fault.is_some(),
        };
        if !(was_cut_short || turn.has_uncounted) {
            turn.spent = meter(self) - before;
            self.findings.work += turn.spent;
        }
        found
    }

    fn add_up_parts(&mut self, task: &Task<K>, until: u64) -> Ran<K> {
        let Self { sums, crew, choice, .. } = self;
        if task.wants_all() {
            let listed = sums.solve_all(crew, *choice, task.starts, task.goal, until)?;
            return Ok(listed.map(|listed| Found::Solution(Arc::new(listed))));
        } else if sums.grundy(crew, task.starts[0], until)?.is_none() {
            return Ok(None);
        }
        Ok(Some(Found::Worth(sums.worth(crew, *choice, task.starts, task.goal)?)))
    }

    fn search_with_memo(&mut self, task: &Task<K>, until: u64) -> Ran<K> {
        let start = task.starts[0];
        // It pauses when its patience ends, so that the methods for large games can bid.
        let patience = Some(self.patience_left(task)).filter(|&left| left > 0).unwrap_or(u64::MAX);
        let memo = self.knowledge.memo(task.goal, &self.crew.tuning);
        let unreduced = self.unreduced.unwrap_or(start);
        let searched = memo.solve(self.crew.lead(), [start, unreduced], patience, until);
        match searched.map_err(|error| error.during(|| "it was in memoized search".into()))? {
            Searched::Solved(worth) => return Ok(Some(Found::Worth(worth))),
            Searched::Cycle(cycle) => self.meet_cycle(task.goal, &cycle)?,
            Searched::Paused { depth } => self.findings.has_long_lines |= depth > LONG_LINE,
        }
        Ok(None)
    }

    /// In a cyclic game every search has a horizon, which deepens until it shows a short win.
    fn search_with_bounds(&mut self, task: &Task<K>, turn: &mut Turn) -> Ran<K> {
        let (Task { starts, goal, .. }, is_cyclic) = (task, self.findings.is_cyclic);
        let is_cycle_fatal = self.is_cycle_fatal(*goal);
        let search = match &mut self.alpha_beta {
            Some(search) => search,
            none => none.insert(Box::new(AlphaBeta::new(&self.crew, *goal, is_cycle_fatal)?)),
        };
        // Threads make the count of positions differ from run to run, so they wait until no rival
        // depends on it.
        let solo_nodes_left = self.crew.tuning.solo_nodes.saturating_sub(search.nodes());
        let is_alone = turn.is_alone && self.findings.fault.is_none();
        search.may_share = is_alone && solo_nodes_left == 0;
        turn.has_uncounted = search.may_share;
        let allowance = match is_alone {
            true if search.may_share => u64::MAX,
            true => solo_nodes_left,
            false => turn.allowed.div_ceil(search.work_a_node.unwrap_or(FIRST_WORK_A_NODE)),
        };
        let bound = if let Scope::Start { bound } = task.scope { bound } else { None };
        let query = Query { goal: *goal, bound, allowance, is_cyclic };
        search.aim(&mut self.crew, self.unreduced.unwrap_or(starts[0]), self.is_child)?;
        let (work, nodes) = (self.crew.lead().work(), search.nodes());
        let settled = search.settle(&mut self.crew, query);
        let work_a_node = (self.crew.lead().work() - work).checked_div(search.nodes() - nodes);
        search.work_a_node = work_a_node.filter(|&work| work > 0).or(search.work_a_node);
        let retreat = match settled {
            Ok(worth) => {
                self.findings.slight_questions += u64::from(search.nodes() - nodes < SLIGHT);
                if self.findings.slight_questions >= MANY_QUESTIONS
                    && !(is_cyclic || self.findings.has_sweeps)
                {
                    (self.findings.has_sweeps, self.alpha_beta) = (true, None);
                }
                return Ok(Some(Found::Worth(worth)));
            }
            Err(Unsettled::OutOfNodes) => return Ok(None),
            Err(Unsettled::Retreat(retreat)) => retreat,
            // If the value rests on it, retrograde analysis will meet it too.
            Err(Unsettled::Failed(error)) if is_cyclic && self.may_defer(&error) => {
                self.alpha_beta = None;
                return decline(self.findings.deepening_obstacle.insert("the rules fail far out"));
            }
            Err(Unsettled::Failed(error)) => {
                return Err(error.during(|| "it was in alpha-beta search".into()).into());
            }
        };
        self.alpha_beta = None;
        if is_cyclic {
            self.findings.deepening_obstacle = Some(retreat.reason());
        } else if retreat == Retreat::Cycle {
            self.findings.is_cyclic = true;
        } else {
            self.findings.search_obstacle = Some(retreat.reason());
            self.findings.has_long_lines |= retreat == Retreat::TooDeep;
        }
        Ok(None)
    }

    fn push_frontier(&mut self, task: &Task<K>, until: u64) -> Ran<K> {
        let start = task.starts[0];
        let mut frontier = match self.frontier.take() {
            Some(frontier) if frontier.start() == start => frontier,
            _ => Box::new(Frontier::new(start, &self.crew.budget)?),
        };
        let Some(settled) = frontier.advance(self.crew.lead(), task.goal, until)? else {
            self.frontier = Some(frontier);
            return Ok(None);
        };
        let memo = self.knowledge.memo(task.goal, &self.crew.tuning);
        for &(key, worth) in &settled {
            memo.insert(key, worth, &self.crew.budget)?;
        }
        Ok(Some(Found::Worth(settled[0].1)))
    }

    fn follow_estimates(&mut self, task: &Task<K>, until: u64) -> Ran<K> {
        let start = task.starts[0];
        let mut search = match self.a_star.take() {
            Some(search) if search.start() == start => search,
            _ => Box::new(AStar::new(self.crew.lead(), start)?),
        };
        let (goal, most_moves) = match (task.goal, task.scope) {
            (Goal::Cost, _) => (Goal::Cost, u32::MAX),
            (Goal::Distance, Scope::Start { bound: Some(rank @ 2..) }) => {
                (Goal::Distance, ((1 << 32) - rank).max(0) as u32)
            }
            _ => (Goal::Distance, u32::MAX),
        };
        let worth = match search.advance(self.crew.lead(), goal, most_moves, until)? {
            Way::Found(way) => {
                let memo = self.knowledge.memo(goal, &self.crew.tuning);
                way.iter()
                    .try_for_each(|&(key, worth)| memo.insert(key, worth, &self.crew.budget))?;
                way[way.len() - 1].1
            }
            Way::NoneWithin(worth) if most_moves < u32::MAX || task.goal != Goal::Distance => worth,
            Way::NoneWithin(_) => return decline("a puzzle that is lost may yet have a distance"),
            Way::Paused => {
                self.a_star = Some(search);
                return Ok(None);
            }
        };
        Ok(worth.under(goal, task.goal).map(Found::Worth))
    }

    fn solve_in_stages(&mut self, task: &Task<K>) -> Ran<K> {
        self.retrograde = None;
        let mut attempt = staged::solve_by_depth(&mut self.crew, task.starts, task.goal)?;
        let mut note = Note::ByDepth;
        if let Err(obstacle) = attempt {
            if self.crew.site.ranks() > 1 {
                let error = unshared("it is not solved one depth at a time");
                return Err(error.note(obstacle.reason()).into());
            } else if self.crew.traits.has_stage
                && (task.wants_all() || self.choice != Method::Auto)
            {
                attempt = staged::solve_by_hint(&mut self.crew, task.starts, task.goal)?;
                note = Note::ByHint;
            }
        }
        self.crew.budget.announce(String::new());
        match attempt {
            Ok(stages) => {
                self.note(note);
                if self.choice == Method::Auto {
                    self.findings.stages_obstacle = Some("it has solved the game once");
                }
                self.keep(task, Arc::new(stages))
            }
            Err(obstacle) => decline(self.findings.stages_obstacle.insert(obstacle.reason())),
        }
    }

    fn solve_by_index(&mut self, task: &Task<K>) -> Ran<K> {
        let (starts, goal) = self.whole_game(task);
        // A cycle that was met earlier may lie out of these starts' reach.
        let mut probe = Probe::new(self.crew.tuning.probe_children);
        let mut is_cyclic = false;
        // A sweep's last start may well be an end.
        for &start in starts.iter().rev().step_by(starts.len() / 8 + 1) {
            is_cyclic = is_cyclic || probe.find_cycle(self.crew.lead(), start)?.is_some();
        }
        let found = if is_cyclic { indexed::solve(&mut self.crew, &starts, goal)? } else { None };
        let obstacle = match found {
            Some(_) => "it has solved the game once",
            None if is_cyclic => "the index is too large or too sparse, or moves change too much",
            None => "no cycle is in sight of the start",
        };
        self.findings.index_obstacle = Some(obstacle);
        let Some(indexed) = found else { return decline(obstacle) };
        self.retrograde = None;
        self.keep(task, Arc::new(indexed))
    }

    /// The starts and the goal for a method that solves all that it can reach.
    fn whole_game(&self, task: &Task<K>) -> (Vec<K>, Goal) {
        let upcoming = if task.wants_all() { &[] } else { &self.upcoming[..] };
        // Distances come free, and best moves need them wherever play cycles.
        let goal = if task.goal == Goal::Outcome { Goal::Distance } else { task.goal };
        ([upcoming, task.starts].concat(), goal)
    }

    /// Plain retrograde analysis. For one start, it goes no further than positions that are known.
    fn analyse(&mut self, task: &Task<K>, until: u64, is_alone: bool) -> Ran<K> {
        let start = task.starts[0];
        if let Some((at, error, _)) = self.findings.fault.take()
            && at == start
        {
            return Err(error.into());
        }
        let mut exploration = match self.retrograde.take() {
            Some(exploration) if exploration.serves(task) => exploration,
            _ => {
                let (starts, goal) = self.whole_game(task);
                Box::new(Exploration::new(&self.crew, &starts, goal, task.wants_all())?)
            }
        };
        let (knowledge, goal, wants_all) = (&self.knowledge, exploration.goal, task.wants_all());
        let known = |_: &mut Worker<K>, key| match wants_all {
            true => Ok(None),
            false => Ok(knowledge.get(key, goal)),
        };
        match exploration.advance(&mut self.crew, &known, until).map_err(in_analysis) {
            Ok(true) => {}
            Ok(false) => {
                self.retrograde = Some(exploration);
                return Ok(None);
            }
            Err(error) if !(is_alone || wants_all) && self.may_defer(&error) => {
                self.findings.fault = Some((start, error, self.findings.work + WORK_AFTER_FAULT));
                return Ok(None);
            }
            Err(error) => return Err(error.into()),
        }
        let analysis = exploration.finish(&mut self.crew).map_err(in_analysis)?;
        if analysis.swept {
            self.note(Note::ShortOfMemory);
        }
        if wants_all {
            return self.keep(task, Arc::new(analysis));
        }
        self.findings.is_cyclic |= analysis.cyclic();
        self.upcoming.clear();
        self.knowledge.absorb(analysis, &self.crew.tuning, &self.crew.budget)?;
        Ok(self.known(start, task.goal).map(Found::Worth))
    }

    /// Far out in an endless graph numbers overflow, and another method may not go so far. But a
    /// false symmetry spoils them all.
    fn may_defer(&self, error: &Error) -> bool {
        error.kind() == ErrorKind::Rules
            && self.choice == Method::Auto
            && !self.crew.traits.has_symmetry
    }

    fn keep(&mut self, task: &Task<K>, solution: Arc<dyn Solution<K>>) -> Ran<K> {
        self.findings.is_cyclic |= solution.cyclic();
        self.knowledge.keep(solution.clone());
        Ok(match task.wants_all() {
            true if solution.goal() == task.goal => Some(Found::Solution(solution)),
            true => Some(Found::Solution(Arc::new(Outcomes(solution)))),
            false => self.known(task.starts[0], task.goal).map(Found::Worth),
        })
    }
}

fn unshared(why: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("this game cannot be shared among hosts: {why}"))
        .help("leave out --hosts")
}

fn in_analysis(error: Error) -> Error {
    error.during(|| "it was in retrograde analysis, which holds every reachable position".into())
}
