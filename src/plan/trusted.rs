//! A theory as a source of values: where it is proved or, if it is assumed, as far as its checks have
//! earned.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use hashbrown::HashSet;

use super::{Reply, Source};
use crate::engine::{Answered, MoveGenerator, StepOf, Unanswered, Values, add_up, decline};
use crate::game::{Claim, Error, ErrorKind, Goal, Kind, Result, Warn, Worth};
use crate::theory::{Breadth, Candidate, LOOK_EFFORT, Trust, Unproved, Verdict};

/// The cells of other positions that a theory is asked about for one answer, as when a best move
/// has to be looked for.
const MOST_CELLS_ASKED: usize = 300_000;

/// Stands in a [`Worth`] for any greater distance. No move is compared or valued with one near it.
const FAR: u32 = 1 << 31;

/// A wide look goes to this many of a theory's first answers, to the first under each choice of
/// params, and then to one in [`WIDE_LOOK_EVERY`].
const FIRST_WIDE_LOOKS: u64 = 32;
const WIDE_LOOK_EVERY: u64 = 256;
/// Looks may take this much effort in all, and a little more for each answer.
const FIRST_LOOKS_EFFORT: u64 = 8 * LOOK_EFFORT;
const EFFORT_AN_ANSWER: u64 = 1;
/// What it takes to set up a look.
const LEAST_LOOK_EFFORT: u64 = 32;
/// So many positions of up to [`SMALL`] cells are remembered as having had their look.
const MOST_REMEMBERED: usize = 1 << 12;
const SMALL: usize = 32;

/// What rests on one theory, under every choice of params so far.
#[derive(Default)]
pub(crate) struct Record {
    answers: AtomicU64,
    /// Those under params that were too large to check it with.
    unpinned: AtomicU64,
    /// What the looks near the questions have taken.
    effort_in_looks: AtomicU64,
    /// The user has been told how to assume it.
    has_advised: AtomicBool,
}

type Made<M> = Vec<(usize, Claim<M>)>;

enum Standing {
    /// It is assumed, and has yet to be checked.
    Unchecked,
    Checked(Trust),
    /// It answers only where it is proved, and needs no checks there.
    NeedsProof,
    Rejected,
}

/// A theory that may come to answer.
pub(super) struct Prospect<R: MoveGenerator> {
    theory: Box<dyn Candidate<R>>,
    name: Arc<str>,
    standing: Standing,
    generator: R,
    warn: Warn,
    /// A judge often reads several things off one answer.
    last: Option<(R::Position, Made<R::Move>)>,
    record: Arc<Record>,
    has_looked: bool,
    /// Small positions that have had a look. A judge's small cases come again and again.
    looked_at: HashSet<R::Position>,
    /// Each claim behind the current answer was compared under the question's own params.
    is_pinned: bool,
    /// Its assumption, if it has one, is set aside.
    proved_only: bool,
    /// Once a proof has failed and the checks have passed, how to rely on it.
    advice: Option<String>,
}

const SILENT: Unanswered = Unanswered::Declined("none makes the claims that are needed");
const UNTRUSTED: Unanswered = Unanswered::Declined("none can be trusted here");

impl<R: MoveGenerator> Prospect<R> {
    pub fn new(
        theory: Box<dyn Candidate<R>>,
        record: Arc<Record>,
        generator: R,
        warn: Warn,
        proved_only: bool,
    ) -> Self {
        let needs_proof = proved_only || !theory.is_assumed();
        Self {
            name: theory.name().into(),
            theory,
            standing: if needs_proof { Standing::NeedsProof } else { Standing::Unchecked },
            generator,
            warn,
            last: None,
            record,
            has_looked: false,
            looked_at: HashSet::new(),
            is_pinned: true,
            proved_only,
            advice: None,
        }
    }

    pub fn may_answer(&self, goals: &[Goal]) -> bool {
        !matches!(self.standing, Standing::Rejected)
            && goals.iter().all(|&goal| self.theory.may_claim(goal))
    }

    pub fn advice(&self) -> Option<&str> {
        self.advice.as_deref()
    }

    pub fn advise_once(&self) {
        if let Some(advice) = &self.advice
            && !self.record.has_advised.swap(true, Relaxed)
        {
            (self.warn)(advice.clone());
        }
    }

    /// Declines if the theory needs a proof for this position, and gets none.
    pub fn require_proof(&mut self, position: &R::Position) -> Answered<()> {
        if !matches!(self.standing, Standing::NeedsProof) {
            return Ok(());
        } else if self.claims(position)?.is_empty() {
            return Err(SILENT);
        }
        let (reason, is_final) = match self.theory.unproved_at(&self.generator, position)? {
            None => return Ok(()),
            Some(Unproved::Refuted(reason)) => return Err(self.reject(&reason)),
            Some(Unproved::Here(reason)) => (reason, false),
            Some(Unproved::Anywhere(reason)) => (reason, true),
        };
        if self.advice.is_none() {
            let verdict = self.theory.vet(&self.generator);
            let checks = match self.survive(verdict)? {
                Verdict::Failed(reason) => return Err(self.reject(&reason)),
                Verdict::Passed(trust) if trust.positions == 0 => "has no checks, and",
                Verdict::Passed(_) => "passed its checks, but",
            };
            let name = &self.name;
            let remedy = match self.proved_only {
                true => "assume it, and leave out --proved".into(),
                false => format!("write `assume theory {name}:`, or pass --assume"),
            };
            self.advice = Some(format!(
                "theory `{name}` {checks} is not used, since {reason}; to rely on it, {remedy}"
            ));
        }
        if is_final {
            self.standing = Standing::Rejected;
        }
        Err(UNTRUSTED)
    }

    fn is_cyclic(&self) -> bool {
        matches!(&self.standing, Standing::Checked(trust) if trust.cyclic)
    }

    fn goes_round(&self) -> bool {
        matches!(&self.standing, Standing::Checked(trust) if trust.goes_round)
    }

    /// Whether a move may be free, so that keeping the cost need not bring the end nearer.
    fn may_stall(&mut self, position: &R::Position) -> Answered<bool> {
        if self.generator.traits().kind != Kind::Cost || !self.is_cyclic() {
            return Ok(false);
        }
        let (mut may_stall, mut cells, each) = (false, 0, self.generator.cells(position).max(1));
        self.generator.moves(position, &mut |step| {
            may_stall = step.edge.weight == 0;
            cells += each;
            // No search for a best move gets further than this.
            if may_stall || cells > MOST_CELLS_ASKED {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        Ok(may_stall)
    }

    fn pass_over(&self, reason: &str) -> Unanswered {
        (self.warn)(format!("theory `{}` is not used: {reason}", self.name));
        UNTRUSTED
    }

    fn reject(&mut self, reason: &str) -> Unanswered {
        self.standing = Standing::Rejected;
        self.pass_over(reason)
    }

    /// Drops a theory that is wrong. If `answers` rest on it, that is an error and no mere warning.
    fn refute(&mut self, reason: &str, answers: u64) -> Unanswered {
        if answers == 0 {
            return self.reject(reason);
        }
        self.standing = Standing::Rejected;
        let earlier = match answers {
            1 => "the answer that it gave before this may be wrong".into(),
            _ => format!("the {answers} answers that it gave before this may be wrong"),
        };
        Error::new(ErrorKind::Refuted, format!("theory `{}` is wrong: {reason}", self.name))
            .note(earlier)
            .help("correct the theory, narrow it with `if`, or do without it by --engine")
            .into()
    }

    fn answers(&self) -> u64 {
        self.record.answers.load(Relaxed)
    }

    /// An error in a theory is the theory's problem, unless the time is up for everyone.
    fn survive<T>(&mut self, result: Result<T>) -> Answered<T> {
        result.map_err(|error| match error.is_interruption() {
            true => error.into(),
            false => self.reject(&error.to_string().replace('\n', "; ")),
        })
    }

    fn claims(&mut self, position: &R::Position) -> Answered<Made<R::Move>> {
        if let Some((_, claims)) = self.last.as_ref().filter(|(last, _)| last == position) {
            return Ok(claims.clone());
        }
        let claims = self.theory.claims(position);
        let claims = self.survive(claims)?;
        self.last = Some((position.clone(), claims.clone()));
        Ok(claims)
    }

    /// Fails unless the theory has passed its checks, and they compared this claim.
    fn rely_on(&mut self, number: usize) -> Answered<()> {
        if let Standing::Unchecked = self.standing {
            let verdict = self.theory.vet(&self.generator);
            match self.survive(verdict)? {
                Verdict::Passed(trust) => self.standing = Standing::Checked(trust),
                // Failing under these params says nothing against those under which it passed.
                Verdict::Failed(reason) => {
                    return Err(self.refute(&reason, self.record.unpinned.load(Relaxed)));
                }
            }
        }
        match &self.standing {
            Standing::NeedsProof => Ok(()),
            Standing::Checked(trust) if trust.compared[number] => {
                self.is_pinned &= trust.pinned[number];
                Ok(())
            }
            Standing::Checked(_) => {
                let place = self
                    .theory
                    .place(number)
                    .map(|place| format!(" at {place}"))
                    .unwrap_or_default();
                Err(self.pass_over(&format!(
                    "its checks never reach the claim{place} that this answer would rest on"
                )))
            }
            _ => Err(UNTRUSTED),
        }
    }

    /// Fails if the theory disagrees with the rules at the question or just after it.
    fn look_around(&mut self, position: &R::Position) -> Answered<()> {
        let Standing::Checked(trust) = &self.standing else { return Ok(()) };
        let (answers, spent) = (self.answers(), self.record.effort_in_looks.load(Relaxed));
        let is_affordable = spent < FIRST_LOOKS_EFFORT + EFFORT_AN_ANSWER * answers;
        if self.has_looked && !is_affordable || self.looked_at.contains(position) {
            return Ok(());
        }
        if self.looked_at.len() < MOST_REMEMBERED && self.generator.cells(position) <= SMALL {
            self.looked_at.insert(position.clone());
        }
        let is_wide = !self.has_looked
            || answers < FIRST_WIDE_LOOKS
            || answers.is_multiple_of(WIDE_LOOK_EVERY);
        let breadth = if is_wide { Breadth::Wide } else { Breadth::Narrow };
        self.has_looked = true;
        let generator =
            self.generator.with_budget(self.generator.budget().with_effort(LOOK_EFFORT));
        let found =
            self.theory.contradiction_near(&generator, position, &trust.compared, breadth)?;
        let effort = LOOK_EFFORT - generator.budget().effort_left();
        self.record.effort_in_looks.fetch_add(effort + LEAST_LOOK_EFFORT, Relaxed);
        found.map_or(Ok(()), |reason| Err(self.refute(&reason, answers)))
    }

    /// The number that every claim picked out by `read` gives, if there are any such claims.
    fn agreed(
        &mut self,
        claims: &Made<R::Move>,
        read: fn(&Claim<R::Move>) -> Option<i128>,
        allowed: std::ops::RangeInclusive<i64>,
    ) -> Answered<Option<i64>> {
        let mut agreed = None;
        for (number, claimed) in
            claims.iter().filter_map(|(number, claim)| Some((*number, read(claim)?)))
        {
            self.rely_on(number)?;
            let Some(value) = i64::try_from(claimed).ok().filter(|value| allowed.contains(value))
            else {
                return Err(self.pass_over(&format!("it claims {claimed}, which is out of range")));
            };
            if agreed.replace(value).is_some_and(|earlier| earlier != value) {
                return Err(self.refute("two of its claims contradict each other", self.answers()));
            }
        }
        Ok(agreed)
    }

    fn claimed(&mut self, position: &R::Position, goal: Goal) -> Answered<Option<Worth>> {
        let claims = self.claims(position)?;
        let value = match goal {
            Goal::Outcome | Goal::Distance => {
                let outcome = |claim: &Claim<_>| match *claim {
                    Claim::Outcome(outcome) => Some(outcome),
                    Claim::Grundy(grundy) => Some(if grundy == 0 { -1 } else { 1 }),
                    _ => None,
                };
                self.agreed(&claims, outcome, -1..=1)?
            }
            Goal::Grundy => self.agreed(
                &claims,
                |c| if let Claim::Grundy(n) = *c { Some(n) } else { None },
                0..=i64::MAX,
            )?,
            Goal::Score => self.agreed(
                &claims,
                |c| if let Claim::Score(n) = *c { Some(n) } else { None },
                i64::MIN..=i64::MAX,
            )?,
            Goal::Cost => self.agreed(
                &claims,
                |c| if let Claim::Cost(n) = *c { Some(n) } else { None },
                0..=i64::MAX,
            )?,
        };
        let Some(value) = value.filter(|&value| goal == Goal::Distance && value != 0) else {
            return Ok(value.map(Worth::plain));
        };
        Ok(self.claimed_distance(position)?.map(|distance| match distance {
            Worth::INFINITE => Worth::plain(value),
            distance => Worth { value, distance: distance.min(FAR.into()) as u32 },
        }))
    }

    /// The text of the canonical form that it claims, if that may be relied on.
    pub fn claimed_form(&mut self, position: &R::Position) -> Answered<String> {
        let form = |(number, claim)| match claim {
            Claim::Text("value", text) => Some((number, text)),
            _ => None,
        };
        let (number, text) = self.claims(position)?.into_iter().find_map(form).ok_or(SILENT)?;
        self.require_proof(position)?;
        self.rely_on(number).map(|()| text)
    }

    /// The Grundy value of one of many components, with no more to do than [`Trusted`] would.
    pub fn grundy(&mut self, position: &R::Position) -> Answered<i64> {
        let claims = self.theory.claims(position);
        let claims = self.survive(claims)?;
        let is_proved = |own: &mut Self| match own.standing {
            Standing::NeedsProof => Ok(own.theory.unproved_at(&own.generator, position)?.is_none()),
            _ => Ok::<_, Error>(true),
        };
        let is_grundy = |claim: &(usize, Claim<_>)| matches!(claim.1, Claim::Grundy(_));
        if !claims.iter().any(is_grundy) || !is_proved(self)? {
            return Err(SILENT);
        }
        let read = |claim: &Claim<_>| if let Claim::Grundy(n) = *claim { Some(n) } else { None };
        let grundy = self.agreed(&claims, read, 0..=i64::MAX)?.ok_or(SILENT)?;
        self.look_around(position)?;
        self.count_answer();
        Ok(grundy)
    }

    fn count_answer(&self) {
        self.record.answers.fetch_add(1, Relaxed);
        if !self.is_pinned {
            self.record.unpinned.fetch_add(1, Relaxed);
        }
    }

    /// Whether it gave an answer from this source, and has given none since on weaker grounds.
    pub fn stands_as(&self, source: &Source) -> bool {
        matches!(source, Source::Theory { name, checked_params, theorem: None, .. }
            if Arc::ptr_eq(name, &self.name) && *checked_params == self.is_pinned)
            && !matches!(self.standing, Standing::Rejected)
    }

    fn claimed_distance(&mut self, position: &R::Position) -> Answered<Option<i64>> {
        let claims = self.claims(position)?;
        self.agreed(
            &claims,
            |c| if let Claim::Distance(n) = *c { Some(n) } else { None },
            0..=i64::MAX,
        )
    }
}

/// A theory while it answers one question.
pub(super) struct Trusted<'a, R: MoveGenerator> {
    prospect: &'a mut Prospect<R>,
    subject: &'a R::Position,
    cells_left: usize,
}

impl<'a, R: MoveGenerator> Trusted<'a, R> {
    /// Declines unless the theory gives these values here, and may be believed.
    pub fn about(
        prospect: &'a mut Prospect<R>,
        subject: &'a R::Position,
        goals: &[Goal],
    ) -> Answered<Self> {
        prospect.is_pinned = true;
        prospect.require_proof(subject)?;
        for &goal in goals {
            prospect.claimed(subject, goal)?.ok_or(SILENT)?;
        }
        prospect.look_around(subject)?;
        Ok(Self { prospect, subject, cells_left: MOST_CELLS_ASKED })
    }

    /// Records that an answer rests on the theory. Fails if it has been caught out since.
    pub fn credit(self, mut reply: Reply<R::Move>) -> Answered<Reply<R::Move>> {
        let Prospect { name, standing, is_pinned, .. } = &*self.prospect;
        let (checked, proved) = match standing {
            Standing::Checked(trust) => (trust.positions, false),
            Standing::NeedsProof => (0, true),
            _ => return Err(UNTRUSTED),
        };
        self.prospect.count_answer();
        reply.source = Source::Theory {
            name: name.clone(),
            checked,
            checked_params: *is_pinned,
            proved,
            theorem: None,
        };
        if !proved {
            reply.assumed.add(name);
        }
        Ok(reply)
    }
}

impl<R: MoveGenerator> Values<R> for Trusted<'_, R> {
    fn worth(&mut self, position: &R::Position, goal: Goal) -> Answered<Worth> {
        match R::components(position) {
            Some(_) if goal == Goal::Distance => return decline("a sum has no claimed distance"),
            Some(components) => return add_up(self, components, goal),
            None => {}
        }
        if position != self.subject {
            let cells = self.prospect.generator.cells(position);
            self.cells_left = self.cells_left.checked_sub(cells.max(1)).ok_or(SILENT)?;
        }
        match self.prospect.claimed(position, goal)? {
            Some(worth) if position != self.subject && worth.finite_distance() >= Some(FAR - 1) => {
                Err(SILENT)
            }
            Some(worth) => Ok(worth),
            None => self
                .prospect
                .generator
                .ending(position)?
                .map(|value| goal.at_end(value))
                .ok_or(SILENT),
        }
    }

    fn distance(&mut self, position: &R::Position) -> Answered<Option<u64>> {
        let has_one = self.worth(position, Goal::Distance)?.finite_distance().is_some();
        Ok(self.prospect.claimed_distance(position)?.filter(|_| has_one).map(i64::unsigned_abs))
    }

    fn is_sparing(&self) -> bool {
        true
    }

    /// Asked about the position last valued. Moves that only keep a win might go round for ever,
    /// so unless the theory's own have been seen to end games, a move must keep the distance.
    fn cyclic(&self) -> bool {
        let mut claims = self.prospect.last.iter().flat_map(|(_, claims)| claims);
        self.prospect.generator.traits().kind == Kind::Outcome
            && self.prospect.is_cyclic()
            && (self.prospect.goes_round()
                || !claims.any(|(_, claim)| matches!(claim, Claim::Move(_))))
    }

    /// That is part of a proof, and of an assumption.
    fn play_ends(&mut self, _: &mut R, _: &R::Position) -> Answered<bool> {
        Ok(!self.cyclic())
    }

    fn known_move(&mut self, _: &mut R, position: &R::Position) -> Answered<Option<StepOf<R>>> {
        if R::components(position).is_some() {
            return Ok(None);
        }
        let prospect = &mut *self.prospect;
        let mut claims = prospect.claims(position)?.into_iter();
        let Some((number, Claim::Move(label))) = claims
            .find(|(_, claim)| matches!(claim, Claim::Move(_)))
            .filter(|_| !prospect.goes_round())
        else {
            return if prospect.may_stall(position)? { Err(SILENT) } else { Ok(None) };
        };
        prospect.rely_on(number)?;
        match prospect.generator.play(position, &label)?.pop() {
            Some(step) => Ok(Some(step)),
            None => {
                let position = prospect.generator.describe(position);
                let reason = format!("the move that it claims at {position} is not legal");
                Err(prospect.refute(&reason, prospect.answers()))
            }
        }
    }
}
