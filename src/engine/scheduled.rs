//! The engine: every question about a value, put to the scheduler.

use std::sync::Arc;

use super::keys::{Keying, Solved};
use super::portfolio::{Alarm, Attempt, Guide, HOPELESS, Methods, Vetting};
use super::shared_graph::SharedOutcomes;
use super::{Answered, MoveGenerator, StepOf, Valuer, Values, add_up, unless_declined};
use crate::compile::Packed;
use crate::game::{
    Assumed, Budget, Error, ErrorKind, Goal, Result, Theorem, Traits, Unanswered, Worth,
};
use crate::methods::{Advice, Aim, RuleMethod, SweepExtent};
use crate::schedule::{Bid, FIRST_TURN, Features, Method, Precedent, Scheduler, Scope, Task};
use crate::solve::{Found, Site};

/// Solves one game, and keeps what it has learnt from one question to the next.
pub(crate) struct Engine<P> {
    choice: Method,
    scheduler: Scheduler,
    methods: Methods<P>,
    /// The keys have been used since [`take_assumed`](Self::take_assumed) was last called.
    has_used_keys: bool,
    /// For `--explain`, why methods would not take the last sweep by lines.
    declined_lines: Vec<String>,
    /// The side solver of a rule file, for canonical forms.
    pub valuer: Option<Box<Valuer>>,
    /// For a rule file's game whose moves are those of the games before it.
    pub sharer: Option<Box<dyn SharedOutcomes<P>>>,
}

impl<P> Engine<P> {
    pub(super) fn new(
        choice: Method,
        (traits, budget): (Traits, &Budget),
        keying: impl Keying<P> + 'static,
        on_rules: Vec<Box<dyn RuleMethod<P>>>,
    ) -> Self {
        let methods = Methods {
            traits,
            budget: budget.clone(),
            on_rules,
            keying: Box::new(keying),
            opened: None,
            upcoming: Vec::new(),
            has_site: false,
            wants_line: false,
            expects_children: false,
            alarm: None,
            guide: Guide::default(),
        };
        Self {
            choice,
            scheduler: Scheduler::new(FIRST_TURN),
            methods,
            has_used_keys: false,
            declined_lines: Vec::new(),
            valuer: None,
            sharer: None,
        }
    }

    /// Starts with the ranges of the game before it, and the method that has served such games best.
    pub fn follow(&mut self, last: &Self, precedent: &mut Precedent) {
        self.scheduler.favourite = precedent.after(&last.scheduler);
        last.packed().inspect(|packed| self.methods.keying.expect_ranges(packed));
    }

    pub fn set_guide(&mut self, vetting: Vetting) {
        const PATIENCE: u64 = 1 << 21;
        let patience = if self.choice == Method::AStar { 0 } else { PATIENCE };
        self.methods.guide = Guide { vetting: Some(vetting), patience, ..Guide::default() };
    }

    /// Of all its methods.
    pub fn work(&self) -> u64 {
        self.scheduler.work()
    }

    /// Takes in methods that need more than the engine has.
    pub fn equip(&mut self, methods: Vec<Box<dyn RuleMethod<P>>>, alarm: Alarm<P>) {
        self.methods.on_rules.extend(methods);
        self.methods.alarm = Some(alarm);
    }

    fn by_valuer<R: MoveGenerator<Position = P>>(
        &mut self,
        position: &P,
    ) -> Option<&mut dyn Values<R>> {
        R::by_valuer(self.valuer.as_mut()?, position)
    }

    /// Does some work, again with wider keys as often as a position outgrows them.
    fn with_wide_keys<T>(&mut self, mut work: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        let mut has_widened = false;
        loop {
            let result = work(self).and_then(|found| self.methods.keying.confirm().map(|()| found));
            self.has_used_keys |= self.methods.opened.is_some();
            let Err(error) = result else { return result };
            if self.widen_after(&error)? {
                has_widened = true;
                continue;
            }
            // The fault may lie beyond another start, in whose turn it should be reported.
            let was_sweep = !std::mem::take(&mut self.methods.upcoming).is_empty();
            if was_sweep && error.kind() == ErrorKind::Rules && !self.methods.traits.has_symmetry {
                continue;
            }
            // A move that lacks its guard shows as a field that runs away.
            return Err(match self.methods.keying.describe_farthest() {
                Some(far) if has_widened => error.during(|| format!("play had reached {far}")),
                _ => error,
            });
        }
    }

    /// Starts the methods on keys afresh, with wider keys if the error calls for those. Says whether
    /// it does.
    pub fn widen_after(&mut self, error: &Error) -> Result<bool> {
        self.methods.opened = None;
        self.methods.keying.widen(error)
    }

    fn schedule(&mut self, task: &Task<P>) -> Result<Found<u128>> {
        let members = self.choice.members(task.wants_all());
        let methods = &mut self.methods;
        let mut attempt =
            Attempt { methods, task, is_aimed: false, out_of_memory: None, has_despaired: false };
        let found = self.scheduler.solve(members, &mut attempt)?;
        let refusal = || self.scheduler.refusal(self.choice, members);
        found.ok_or_else(|| attempt.out_of_memory.unwrap_or_else(refusal))
    }

    /// Whether a method would answer at once, with no other's work before it.
    pub fn is_free(&mut self, method: Method, position: &P, goal: Goal) -> Result<bool> {
        let task = Task {
            starts: std::slice::from_ref(position),
            goal,
            scope: Scope::Start { bound: None },
        };
        let features = task.features(&self.methods.traits);
        let bid = self.methods.on_rules(method, features).and_then(|it| it.bid(&task));
        Ok(self.choice.members(false).contains(&method)
            && unless_declined(bid)? == Some(Bid::Price(0)))
    }

    /// A move from the position that was last valued, if a method knows how to find one.
    pub fn advise(&mut self, position: &P, aim: Aim) -> Answered<Advice> {
        for method in &mut self.methods.on_rules {
            match method.advise(position, aim)? {
                Advice::Unknown => {}
                advice => return Ok(advice),
            }
        }
        Ok(Advice::Unknown)
    }

    /// A theorem on which some answer since the last call rests.
    pub fn take_theorem(&mut self) -> Option<Arc<Theorem>> {
        self.methods.on_rules.iter_mut().filter_map(|method| method.take_theorem()).last()
    }

    pub fn known_by_rules(&mut self, position: &P, goal: Goal) -> Option<Worth> {
        // Where play can cycle, a cost needs its distance, which only the methods on keys find.
        if goal == Goal::Cost && self.methods.is_cyclic() {
            return None;
        }
        self.methods.on_rules.iter_mut().find_map(|method| method.known(position, goal))
    }

    /// The worth of a position that is no sum or, given a bound, any on the same side of that.
    fn solve(&mut self, position: &P, goal: Goal, bound: Option<i64>) -> Result<Worth> {
        if let Some(worth) = self.known_by_rules(position, goal) {
            return Ok(worth);
        } else if let Some(sharer) = self.sharer.as_mut().filter(|_| goal == Goal::Outcome)
            && let Some(outcome) = sharer.outcome(position)?
        {
            return Ok(Worth::plain(outcome));
        }
        self.with_wide_keys(|engine| {
            if let Some(opened) = &mut engine.methods.opened {
                let key = opened.codec.key(position)?;
                let known =
                    opened.adopted_worth(key, goal).or_else(|| opened.solver.known(key, goal));
                if let Some(worth) = known {
                    return Ok(worth);
                }
            }
            let starts = std::slice::from_ref(position);
            Ok(engine.schedule(&Task { starts, goal, scope: Scope::Start { bound } })?.worth())
        })
        .map_err(|error| {
            // A component's engine may have said why already.
            let is_open = error.kind().is_cap() && !error.advice().any(|it| it.contains(HOPELESS));
            let why = is_open.then(|| self.methods.why_hopeless(position)).flatten();
            why.into_iter().fold(error, Error::note)
        })
    }

    /// Solves every position that can be reached.
    pub fn solve_all(&mut self, starts: &[P], goals: &[Goal]) -> Result<Solved<P>> {
        self.expect_everything();
        self.with_wide_keys(|engine| {
            let mut solutions = Vec::new();
            for &goal in goals {
                let task = Task { starts, goal, scope: Scope::Everything };
                solutions.push(engine.schedule(&task)?.solution());
            }
            Ok(engine.methods.open(starts)?.solved(solutions))
        })
    }

    /// Gives keys to a solution with no cycles that was found elsewhere: so many positions, and ends.
    pub(super) fn adopt(
        &mut self,
        starts: &[P],
        goals: &[Goal],
        counts: (usize, u64),
        entry: &dyn Fn(usize, Goal) -> Option<(P, Worth)>,
    ) -> Result<Solved<P>> {
        self.expect_everything();
        let budget = self.methods.budget.clone();
        self.with_wide_keys(|engine| {
            let opened = engine.methods.open(starts)?;
            let mut solutions = Vec::new();
            for &goal in goals {
                solutions.push(opened.adopt(
                    goal,
                    counts,
                    &|number| entry(number, goal),
                    &budget,
                )?);
            }
            Ok(opened.solved(solutions))
        })
    }

    fn expect_everything(&mut self) {
        self.expect(Vec::new());
        if self.methods.keying.reconsider(Scope::Everything) {
            self.methods.opened = None;
        }
    }

    fn worth_of_whole(&mut self, components: &[P], goal: Goal) -> Result<Worth> {
        self.with_wide_keys(|engine| {
            let opened = engine.methods.open(components)?;
            let keys = opened.keys(components)?;
            opened.solver.worth_of_sum(&keys, goal)
        })
    }

    /// A hint that these will be asked about next, which lets them share one solve.
    pub fn expect(&mut self, starts: Vec<P>) {
        self.methods.upcoming = starts;
        self.methods.opened.iter_mut().for_each(|opened| opened.has_upcoming = false);
    }

    /// A hint that a whole line of play will be asked about, or only the first moves.
    pub fn expect_line(&mut self, wants_line: bool) {
        self.methods.wants_line = wants_line;
    }

    /// The first method that will answer this sweep by whole lines.
    pub fn take_lines(&mut self, sweep: &SweepExtent) -> Result<Option<Method>> {
        let features = Features::new(&self.methods.traits, sweep.goal);
        self.declined_lines.clear();
        for &method in self.choice.members(false).iter().filter(|it| it.reads_rules()) {
            match self.methods.on_rules(method, features).and_then(|it| it.take_lines(sweep)) {
                Ok(work) => {
                    self.scheduler.credit(method, work);
                    return Ok(Some(method));
                }
                Err(Unanswered::Failed(error)) => return Err(error),
                Err(Unanswered::Declined(reason)) => self
                    .declined_lines
                    .push(format!("{method}: declined the sweep as a whole, since {reason}.")),
            }
        }
        Ok(None)
    }

    /// The method that has taken a sweep's lines, if it still can serve.
    pub fn lines(&mut self, method: Method, goal: Goal) -> Result<Option<&mut dyn RuleMethod<P>>> {
        unless_declined(self.methods.on_rules(method, Features::new(&self.methods.traits, goal)))
    }

    /// Becomes a fresh engine of the same game, but keeps its canonical forms.
    pub fn restart(&mut self, fresh: Self) {
        *self = Self { valuer: self.valuer.take(), ..fresh };
    }

    /// Adds what its work since the last call assumes.
    pub fn take_assumed(&mut self, assumed: &mut Assumed) {
        if std::mem::take(&mut self.has_used_keys) {
            self.methods.keying.add_assumed(assumed);
            if self.methods.guide.has_served {
                assumed.add_all(&self.methods.guide.names);
            }
        }
        self.methods.on_rules.iter_mut().for_each(|method| method.take_assumed(assumed));
        self.valuer.iter_mut().for_each(|valuer| valuer.take_assumed(assumed));
    }

    pub fn move_to(&mut self, site: Arc<Site>) {
        self.methods.opened = None;
        self.methods.has_site = true;
        self.methods.keying.move_to(site);
    }

    /// Whether it works on disk or among hosts, where it cannot start again by itself.
    pub fn has_site(&self) -> bool {
        self.methods.has_site
    }

    /// As [`Keying::packed`].
    pub fn packed(&self) -> Option<Packed> {
        self.methods.keying.packed()
    }

    /// Sentences for `--explain`; none if the engine has not run.
    pub fn explain(&self) -> Vec<String> {
        let mut lines = self.declined_lines.clone();
        lines.extend(self.scheduler.explain());
        lines.extend(self.methods.on_rules.iter().flat_map(|method| method.explain()));
        lines.extend(self.sharer.iter().filter_map(|sharer| sharer.explain()));
        lines.extend(self.methods.keying.explain());
        lines.extend(self.methods.opened.iter().flat_map(|opened| opened.solver.explain()));
        lines.extend(self.valuer.iter().flat_map(|valuer| valuer.explain()));
        lines
    }
}

impl<R: MoveGenerator> Values<R> for Engine<R::Position> {
    fn worth(&mut self, position: &R::Position, goal: Goal) -> Answered<Worth> {
        if let Some(valuer) = self.by_valuer::<R>(position) {
            return valuer.worth(position, goal);
        }
        Ok(match R::components(position) {
            Some(components) if goal == Goal::Grundy => add_up::<R>(self, components, goal)?,
            Some(components) => self.worth_of_whole(components, goal)?,
            None => self.solve(position, goal, None)?,
        })
    }

    fn reaches(&mut self, position: &R::Position, goal: Goal, bound: i64) -> Answered<bool> {
        if let Some(valuer) = self.by_valuer::<R>(position) {
            return valuer.reaches(position, goal, bound);
        }
        let worth = match R::components(position) {
            Some(components) => self.worth_of_whole(components, goal)?,
            None => self.solve(position, goal, Some(bound))?,
        };
        Ok(goal.rank(worth) >= bound)
    }

    fn known_move(
        &mut self,
        generator: &mut R,
        position: &R::Position,
    ) -> Answered<Option<StepOf<R>>> {
        if let Some(valuer) = self.by_valuer::<R>(position) {
            return valuer.known_move(generator, position);
        } else if R::components(position).is_some() {
            return Ok(None);
        }
        match self.advise(position, Aim::Keep(Goal::of(self.methods.traits.kind)))? {
            Advice::Move(label) => Ok(generator.play_advised(position, &label)?),
            Advice::NoMove | Advice::Unknown => Ok(None),
        }
    }

    fn reach(&self, position: &R::Position) -> Option<usize> {
        let components = R::components(position).unwrap_or(std::slice::from_ref(position));
        let reach = |component| self.methods.on_rules.iter().find_map(|it| it.reach(component));
        components.iter().find_map(reach)
    }

    fn is_won_quickly(&mut self, position: &R::Position) -> Answered<bool> {
        if R::components(position).is_some()
            || self.by_valuer::<R>(position).is_some()
            || self.known_by_rules(position, Goal::Outcome).is_some()
        {
            return Ok(false);
        }
        Ok(self.with_wide_keys(|engine| {
            let opened = engine.methods.open(std::slice::from_ref(position))?;
            opened.solver.is_won_quickly(opened.codec.plain_key(position)?)
        })?)
    }

    fn shows_win(&mut self, position: &R::Position, step: &StepOf<R>) -> Answered<bool> {
        let shown = self.with_wide_keys(|engine| {
            let opened = engine.methods.open(std::slice::from_ref(position))?;
            let keys = [opened.codec.plain_key(position)?, opened.codec.plain_key(&step.child)?];
            opened.solver.shows_win(keys, step.edge.again)
        })?;
        if let Some(shown) = shown {
            return Ok(shown);
        }
        let worth = self.solve(&step.child, Goal::Outcome, None)?;
        Ok(Goal::Outcome.through(step.edge, worth)?.value > 0)
    }

    fn expect_children(&mut self, are_children: bool) {
        self.methods.expects_children = are_children;
    }

    /// By the work so far, or else by the rules, or else by a look at every position.
    fn play_ends(&mut self, generator: &mut R, position: &R::Position) -> Answered<bool> {
        // Parts are valued only where they cannot cycle.
        if generator.traits().has_parts || self.by_valuer::<R>(position).is_some() {
            return Ok(true);
        } else if self.methods.is_cyclic() {
            return Ok(false);
        }
        for component in R::components(position).unwrap_or(std::slice::from_ref(position)) {
            if self.methods.on_rules.iter_mut().any(|method| method.shows_end(component)) {
                continue;
            }
            let is_shown = self.with_wide_keys(|engine| {
                let Some(opened) = &mut engine.methods.opened else { return Ok(false) };
                let key = opened.codec.key(component)?;
                Ok(opened.adopted_worth(key, Goal::Outcome).is_some()
                    || opened.solver.has_shown_end(key))
            })?;
            let explore = |engine: &mut Self| {
                let opened = engine.methods.open(std::slice::from_ref(component))?;
                opened.solver.explore_to_end(opened.codec.key(component)?)
            };
            if !(is_shown || generator.proves_end(component)? || self.with_wide_keys(explore)?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn cyclic(&self) -> bool {
        self.methods.is_cyclic()
    }
}
