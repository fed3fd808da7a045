//! Answers by a closed form that it guesses from small positions and then proves.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::outlook::{self, Play};
use crate::compile::Variant;
use crate::discovery::{Conjectures, Proved};
use crate::engine::{MoveGenerator, RuleMoves, StepOf, bits, is_vast};
use crate::game::{Answered, Budget, Claim, Goal, Pace, Result, Theorem, Worth, decline};
use crate::lang::{Move, Position};
use crate::methods::{Advice, Aim, Context, RuleMethod};
use crate::plan::FamilyOptions;
use crate::schedule::{Bid, Method, Task, Turn};
use crate::theory::{Claimant, RuleClaimant, Strategy};

/// A position with no more bits is no larger than those that forms are guessed from.
const SMALL_BITS: u128 = 13;
const EAGER: Bid = Bid::Later { after: 1 << 15, work: 4, one_in: 1 };
const PATIENT: Bid = Bid::Later { after: 1 << 21, work: 1, one_in: 4 };
/// The work that an attempt is first allowed. One that runs out is made again with four times as much.
const FIRST_ALLOWANCE: u64 = 1 << 22;
/// So many moves are tried before a strategy is consulted, and so many where there is none.
const FEW_MOVES: usize = 16;
const MOST_MOVES: usize = 100_000;
const STRATEGY_WORK: u64 = 1 << 31;
const NOTHING_PROVED: &str = "no closed form that fits the small positions could be proved";

pub(super) struct Guessed {
    variant: Variant,
    options: FamilyOptions,
    budget: Budget,
    /// For each goal that it has worked on.
    searches: Vec<Search>,
    forms: Vec<Form>,
    /// The form that has answered since it was last asked for.
    used: Option<usize>,
    /// Play was brief from a position with so many bits.
    brief_at: u128,
    is_play_long: bool,
}

struct Search {
    goal: Goal,
    conjectures: Conjectures,
    /// An attempt cannot pause, so turns are saved up until they pay for one.
    saved: u64,
    allowance: u64,
}

struct Form {
    goal: Goal,
    proved: Proved,
    /// Of the rules with the form as their theory.
    generator: RuleMoves,
    claimant: RuleClaimant,
    /// Made when first needed.
    strategy: Option<Option<Strategy>>,
}

impl Form {
    /// Of a position that the proof covers, or one that can follow it.
    fn worth(&mut self, position: &Position) -> Result<Option<Worth>> {
        let mut total = 0;
        for part in position.components() {
            total ^= match self.claimant.claims(part)?.pop() {
                Some((
                    _,
                    Claim::Outcome(n) | Claim::Grundy(n) | Claim::Score(n) | Claim::Cost(n),
                )) => {
                    let Ok(value) = i64::try_from(n) else { return Ok(None) };
                    value
                }
                _ => match self.generator.ending(part)? {
                    Some(end) => self.goal.at_end(end).value,
                    None => return Ok(None),
                },
            };
        }
        Ok(Some(Worth::plain(total)))
    }

    fn covers(&mut self, position: &Position) -> bool {
        self.proved.proof.covers(&mut self.generator.machine, position).is_ok_and(|it| it)
    }

    /// Whether a move leaves this Grundy value, or is worth this to the mover.
    fn gives(&mut self, step: &StepOf<RuleMoves>, value: i64) -> Result<bool> {
        Ok(match self.worth(&step.child)? {
            Some(child) if self.goal == Goal::Grundy => child.value == value,
            Some(child) => self.goal.through(step.edge, child)?.value == value,
            None => false,
        })
    }

    /// The best of the first moves that gives a value, and whether that settles the matter.
    fn listed(
        &mut self,
        position: &Position,
        value: i64,
        most: usize,
    ) -> Result<(Option<Move>, bool)> {
        let budget = self.generator.budget().with_effort(64 * most as u64);
        let mut lister = self.generator.with_budget(budget);
        let has_prefer = lister.traits().has_prefer;
        let (mut best, mut left, mut failure) = (None::<StepOf<RuleMoves>>, most, Ok(()));
        let listed = lister.moves(position, &mut |step| {
            left -= 1;
            if best.as_ref().is_none_or(|best| step.prefer > best.prefer) {
                failure = self
                    .gives(&step, value)
                    .map(|gives| best = gives.then_some(step).or(best.take()));
            }
            let goes_on = left > 0 && failure.is_ok() && (has_prefer || best.is_none());
            if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let has_effort = lister.budget().has_effort();
        failure.and(if has_effort { listed.map(drop) } else { Ok(()) })?;
        Ok((best.map(|step| step.label), left > 0 && has_effort))
    }

    fn advise(&mut self, position: &Position, value: i64) -> Answered<Advice> {
        let few = if self.generator.traits().has_prefer { MOST_MOVES } else { FEW_MOVES };
        match self.listed(position, value, few)? {
            (Some(label), _) => return Ok(Advice::Move(label)),
            (None, true) => return Ok(Advice::NoMove),
            (None, false) => {}
        }
        if self.strategy.is_none() {
            let budget = self.generator.budget();
            let capped = budget.with_work_cap(STRATEGY_WORK);
            let strategy = self.proved.proof.strategy(&self.generator.variant, 0, &capped);
            budget.poll()?;
            self.strategy = Some(strategy.ok());
        }
        let strategy = self.strategy.as_ref().and_then(Option::as_ref);
        let named = strategy.map(|strategy| strategy.first_move(position, value));
        // Only a lower Grundy value is sure to be within reach.
        let is_optional = self.goal == Goal::Grundy
            && self.worth(position)?.is_some_and(|own| value >= own.value);
        if let Some(Some(label)) = &named
            && let Some(step) = self.generator.play_advised(position, label)?
            && self.gives(&step, value)?
        {
            return Ok(Advice::Move(step.label));
        } else if is_optional {
            return Ok(Advice::NoMove);
        }
        match self.listed(position, value, MOST_MOVES)? {
            (Some(label), _) => Ok(Advice::Move(label)),
            (None, _) => decline("a theorem gives the value, but no move"),
        }
    }
}

impl Guessed {
    pub fn new(variant: &Variant, options: &FamilyOptions, budget: &Budget) -> Self {
        Self {
            variant: variant.clone(),
            options: options.clone(),
            budget: budget.clone(),
            searches: Vec::new(),
            forms: Vec::new(),
            used: None,
            brief_at: SMALL_BITS,
            is_play_long: false,
        }
    }

    /// Parts are added by their Grundy values.
    fn goal(&self, task: &Task<Position>) -> Goal {
        if self.variant.program().part.is_some() { Goal::Grundy } else { task.goal }
    }

    fn form(&mut self, position: &Position, goal: Goal) -> Option<usize> {
        let serves =
            |form: &Form| form.goal == goal || (form.goal, goal) == (Goal::Grundy, Goal::Outcome);
        self.forms.iter_mut().position(|form| serves(form) && form.covers(position))
    }
}

impl RuleMethod<Position> for Guessed {
    fn method(&self) -> Method {
        Method::Guess
    }

    fn known(&mut self, position: &Position, goal: Goal) -> Option<Worth> {
        let at = self.form(position, goal)?;
        let form = &mut self.forms[at];
        let worth = form.worth(position).ok()??.under(form.goal, goal)?;
        self.used = Some(at);
        Some(worth)
    }

    /// A proof shows that play ends.
    fn shows_end(&mut self, position: &Position) -> bool {
        self.forms.iter_mut().any(|form| form.covers(position))
    }

    fn bid(&mut self, task: &Task<Position>) -> Answered<Bid> {
        let (position, goal) = (&task.starts[0], self.goal(task));
        let search = self.searches.iter().find(|it| it.goal == goal);
        if !Conjectures::suits(&self.variant.setup) {
            decline("a position is not a few natural numbers")
        } else if self.forms.iter().any(|form| form.goal == goal) {
            decline("the form that it has proved does not cover the position")
        } else if search.is_some_and(|it| it.conjectures.are_exhausted()) {
            decline(NOTHING_PROVED)
        } else if bits(position) <= self.brief_at {
            Ok(Bid::Standby("the position is small, or play from it is brief"))
        } else if is_vast(position) {
            // A search would list every split of a position before it could pause.
            Ok(if self.variant.program().part.is_some() { Bid::Price(0) } else { EAGER })
        } else {
            Ok(PATIENT)
        }
    }

    fn run(
        &mut self,
        task: &Task<Position>,
        turn: &mut Turn,
        _: Context<Position>,
    ) -> Answered<bool> {
        let (position, goal) = (&task.starts[0], self.goal(task));
        if !self.is_play_long && bits(position) > self.brief_at {
            match outlook::play_from(&self.variant, position) {
                Play::Brief => self.brief_at = 2 * bits(position),
                _ => self.is_play_long = true,
            }
            return Ok(false);
        }
        if self.searches.iter().all(|it| it.goal != goal) {
            let conjectures = Conjectures::new(&self.variant.setup, &self.options, goal);
            self.searches.push(Search { goal, conjectures, saved: 0, allowance: FIRST_ALLOWANCE });
        }
        let search =
            self.searches.iter_mut().find(|it| it.goal == goal).expect("it has been added");
        // It may go into debt for the first allowance, which a search would need as long to notice.
        let is_paid = search.saved.saturating_add(FIRST_ALLOWANCE) >= search.allowance;
        if !is_paid && !turn.is_alone {
            turn.spent = turn.allowed.min(search.allowance);
            search.saved += turn.spent;
            return Ok(false);
        }
        let capped = self.budget.with_work_cap(search.allowance);
        let found = search.conjectures.attempt(&capped);
        self.budget.poll()?;
        let work = search.allowance - capped.work_left();
        turn.spent = work.saturating_sub(search.saved);
        search.saved = search.saved.saturating_sub(work);
        match found {
            Ok(Some(proved)) => {
                let variant = Variant::new(proved.setup.clone(), false, false)?;
                let claimant = RuleClaimant::new(&proved.setup, 0, &self.budget, Pace::Full);
                let generator = RuleMoves::new(variant, self.budget.clone());
                self.forms.push(Form { goal, proved, generator, claimant, strategy: None });
                return Ok(self.known(position, task.goal).is_some());
            }
            Ok(None) => {}
            Err(_) => search.allowance = search.allowance.saturating_mul(4),
        }
        Ok(false)
    }

    fn advise(&mut self, position: &Position, aim: Aim) -> Answered<Advice> {
        let goal = if let Aim::Keep(goal) = aim { goal } else { Goal::Grundy };
        let Some(at) = self.form(position, goal) else { return Ok(Advice::Unknown) };
        let form = &mut self.forms[at];
        match (aim, form.worth(position)?) {
            (Aim::Leave(grundy), _) => form.advise(position, grundy),
            (Aim::Keep(_), _) if form.goal == Goal::Grundy => form.advise(position, 0),
            (Aim::Keep(_), Some(worth)) => form.advise(position, worth.value),
            (Aim::Keep(_), None) => Ok(Advice::Unknown),
        }
    }

    fn take_theorem(&mut self) -> Option<Arc<Theorem>> {
        self.used.take().map(|at| self.forms[at].proved.theorem.clone())
    }

    fn near_miss(&self) -> Option<String> {
        (!self.searches.is_empty() && self.forms.is_empty()).then(|| NOTHING_PROVED.into())
    }

    fn explain(&self) -> Vec<String> {
        let line = |form: &Form| {
            let Proved { theorem, proof, .. } = &form.proved;
            format!("The form `{}` was guessed, and proved for {}.", theorem.name, proof.scope)
        };
        self.forms.iter().map(line).collect()
    }
}
