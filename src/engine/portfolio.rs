//! Every method, with one task in hand, as the scheduler sees them.

use std::sync::Arc;

use super::keys::{Keying, Opened};
use crate::compile::Guidance;
use crate::game::{
    Answered, Budget, Error, ErrorKind, Goal, Result, Traits, Unanswered, Warn, decline,
};
use crate::methods::{Context, RuleMethod};
use crate::schedule::{Bid, Feature, Features, Method, Portfolio, Task, Turn};
use crate::solve::Found;

/// How many of the positions that a search has solved are shown to its rivals.
const SAMPLE: usize = 256;

/// In a long task, a search that heeds claims works so many times as much as one of regions.
const WORTH_OF_CLAIMS: u64 = 4;

pub(super) const HOPELESS: &str = "is far beyond any table, and no theorem applies";

/// The methods for one game, and what they have found.
pub(super) struct Methods<P> {
    pub traits: Traits,
    pub budget: Budget,
    pub on_rules: Vec<Box<dyn RuleMethod<P>>>,
    pub keying: Box<dyn Keying<P>>,
    /// The methods on keys, once one has been asked.
    pub opened: Option<Opened<P>>,
    /// Starts that a sweep is about to ask for.
    pub upcoming: Vec<P>,
    /// The work is on disk or among hosts.
    pub has_site: bool,
    pub wants_line: bool,
    /// The positions being asked about are one move on from the question.
    pub expects_children: bool,
    pub alarm: Option<Alarm<P>>,
    pub guide: Guide,
}

/// Checks the assumed theories, and gives the claims that pass, with the names of their theories.
pub(crate) type Vetting = Box<dyn FnOnce() -> Result<(Arc<Guidance>, Vec<String>)> + Send>;

/// Assumed claims guide a search only once it has proved long, so a small answer assumes nothing.
#[derive(Default)]
pub(super) struct Guide {
    pub vetting: Option<Vetting>,
    /// What the methods on keys may do before that.
    pub patience: u64,
    pub names: Vec<String>,
    /// A method that heeds claims has answered, and later answers may rest on what it found.
    pub has_served: bool,
}

impl Guide {
    /// Whether some claims have passed their checks, and are in use.
    fn prunes(&self) -> bool {
        !self.names.is_empty()
    }
}

type Describe<P> = Box<dyn Fn(&P) -> Option<String> + Send>;

/// Tells the user when a question is hopeless.
pub(crate) struct Alarm<P> {
    /// The position in words, if it is far beyond any search.
    pub if_hopeless: Describe<P>,
    pub warn: Warn,
}

impl<P> Methods<P> {
    /// The methods on keys, with keys that hold these positions if they are new.
    pub fn open(&mut self, starts: &[P]) -> Result<&mut Opened<P>> {
        Ok(match &mut self.opened {
            Some(opened) => opened,
            none => none.insert(self.keying.open(starts, &self.upcoming)?),
        })
    }

    /// What stood in the way of a theorem, if the position is far beyond any search.
    pub fn why_hopeless(&self, position: &P) -> Option<String> {
        let position = (self.alarm.as_ref()?.if_hopeless)(position)?;
        let mut reasons: Vec<_> = self.on_rules.iter().filter_map(|it| it.near_miss()).collect();
        if reasons.is_empty() {
            reasons.push(match self.traits.misere {
                true => "play is misère".into(),
                false => "none suits these rules and the value that is asked for".into(),
            });
        }
        Some(format!("{position} {HOPELESS}, since {}", reasons.join("; and ")))
    }

    pub fn is_cyclic(&self) -> bool {
        self.opened.as_ref().is_some_and(|opened| opened.solver.cyclic())
    }

    /// One that rests on the rules, if it accepts these features and those of the work so far.
    pub fn on_rules(
        &mut self,
        method: Method,
        features: Features,
    ) -> Answered<&mut dyn RuleMethod<P>> {
        let features = features.with_if(self.has_site, Feature::OnDisk);
        method.accept(features.with_if(self.is_cyclic(), Feature::Cycles))?;
        match self.on_rules.iter_mut().find(|it| it.method() == method) {
            Some(found) => Ok(found.as_mut()),
            None => decline("it needs a rule file, and work that is worth compiling"),
        }
    }
}

pub(super) struct Attempt<'a, P> {
    pub methods: &'a mut Methods<P>,
    pub task: &'a Task<'a, P>,
    /// The solver has the keys of the task's starts.
    pub is_aimed: bool,
    /// Why the methods on keys have stopped, while a table might yet fit.
    pub out_of_memory: Option<Error>,
    /// It has been asked whether the task is hopeless.
    pub has_despaired: bool,
}

impl<P> Attempt<'_, P> {
    fn aimed(&mut self) -> Answered<&mut Opened<P>> {
        let Self { methods, task, .. } = self;
        if self.out_of_memory.is_some() {
            return decline("the methods on keys ran out of memory");
        } else if !self.is_aimed {
            methods.open(task.starts)?;
        }
        let opened = methods.opened.as_mut().expect("it has been opened");
        if !std::mem::replace(&mut self.is_aimed, true) {
            if !std::mem::replace(&mut opened.has_upcoming, true) {
                let keys = opened.keys(&methods.upcoming)?;
                opened.solver.expect(&keys);
            }
            let keys = opened.keys(task.starts)?;
            let unreduced = match task.starts {
                [start] if !task.wants_all() => Some(opened.codec.plain_key(start)?),
                _ => None,
            };
            opened.solver.aim(&keys, unreduced, methods.expects_children);
        }
        Ok(opened)
    }

    fn run_on_keys(&mut self, method: Method, turn: &mut Turn) -> Answered<Option<Found<u128>>> {
        let Task { goal, scope, .. } = *self.task;
        if method == Method::AlphaBeta && self.methods.guide.vetting.is_some() {
            // It has to pause, for the claims to be brought in.
            turn.is_alone = false;
            turn.allowed = turn.allowed.min(self.methods.guide.patience.max(1));
        }
        let found = match self.aimed()?.solver.run(method, goal, scope, turn) {
            Err(Unanswered::Failed(error)) if error.kind() == ErrorKind::Memory => {
                self.methods.opened = None;
                self.out_of_memory = Some(error);
                return decline("it ran out of memory");
            }
            found => found?,
        };
        let guide = &mut self.methods.guide;
        guide.patience = guide.patience.saturating_sub(turn.spent);
        guide.has_served |= found.is_some()
            && matches!(method, Method::AlphaBeta | Method::AStar)
            && guide.prunes();
        if found.is_none() && self.methods.keying.reconsider(scope) {
            self.methods.opened = None;
            self.is_aimed = false;
        }
        Ok(found)
    }

    fn call_on_guide(&mut self) -> Result<()> {
        let Methods { guide, keying, opened, .. } = &mut *self.methods;
        let is_due =
            guide.patience == 0 && !self.task.wants_all() && self.task.goal != Goal::Grundy;
        if let Some(vetting) = guide.vetting.take_if(|_| is_due) {
            let guidance;
            (guidance, guide.names) = vetting()?;
            if !guidance.is_empty() {
                keying.guide(guidance);
                (*opened, self.is_aimed) = (None, false);
            }
        }
        Ok(())
    }

    fn run_on_rules(&mut self, method: Method, turn: &mut Turn) -> Answered<Option<Found<u128>>> {
        let Self { methods, task, .. } = self;
        let Methods { on_rules, opened, upcoming, wants_line, keying, budget, .. } = &mut **methods;
        let own = on_rules.iter_mut().find(|it| it.method() == method).expect("it has bid");
        let searched = || {
            let Some(Opened { solver, codec, .. }) = &*opened else { return Default::default() };
            let (count, keys) = solver.solved_by_search(task.goal, SAMPLE);
            (count, keys.into_iter().map(|key| codec.position(key)).collect())
        };
        if !own.run(
            task,
            turn,
            Context { upcoming, wants_line: *wants_line, searched: &searched },
        )? {
            return Ok(None);
        } else if !task.wants_all() {
            let worth = own.known(&task.starts[0], task.goal).expect("it has said so");
            return Ok(Some(Found::Worth(worth)));
        }
        let reachable = own.reachable(task.goal)?;
        let opened = match opened {
            Some(opened) => opened,
            none => none.insert(keying.open(task.starts, &[])?),
        };
        let counts = (reachable.len, reachable.ends);
        let solution = opened.adopt(task.goal, counts, &reachable.entry, budget)?;
        Ok(Some(Found::Solution(solution)))
    }
}

impl<P> Portfolio for Attempt<'_, P> {
    type Answer = Found<u128>;

    fn bid(&mut self, method: Method) -> Answered<Bid> {
        let task = self.task;
        if method.reads_rules() {
            let bid =
                self.methods.on_rules(method, task.features(&self.methods.traits))?.bid(task)?;
            let gives_way =
                method == Method::Regions && self.has_despaired && self.methods.guide.prunes();
            return Ok(match bid {
                Bid::Later { after, work, one_in } if gives_way => {
                    Bid::Later { after, work, one_in: one_in * WORTH_OF_CLAIMS }
                }
                bid => bid,
            });
        }
        self.call_on_guide()?;
        self.aimed()?.solver.bid(method, task.goal, task.scope)
    }

    fn run(&mut self, method: Method, turn: &mut Turn) -> Answered<Option<Found<u128>>> {
        match method.reads_rules() {
            true => self.run_on_rules(method, turn),
            false => self.run_on_keys(method, turn),
        }
    }

    fn despair(&mut self) {
        if !std::mem::replace(&mut self.has_despaired, true)
            && !self.methods.guide.prunes()
            && let Some(why) = self.methods.why_hopeless(&self.task.starts[0])
            && let Some(alarm) = self.methods.alarm.take()
        {
            (alarm.warn)(format!("this may never finish: {why}"));
        }
    }
}
