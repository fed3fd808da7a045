//! Questions about a game of chance: which source answers, in which numbers, and which moves are best.

use super::{Best, Lookup, Question, Reply, Source};
use crate::chance::{Arithmetic, Fraction, Intervals, Rationals, Stakes};
use crate::engine::{Expectations, Expected, MoveChance, MoveGenerator, Ranked, Step, ValuedMove};
use crate::game::{
    Answered, Branch, Error, ErrorKind, Expectation, Result, Unanswered, Warn, Worth, decline,
    unless_declined,
};
use crate::schedule::Method;

/// The engine does this much work on a game before a theory is asked.
const QUICK_WORK: u64 = 1 << 17;
/// The most work in fractions for a game in which only bounds were asked for, and they are too wide.
const RESCUE_WORK: u64 = 1 << 26;

/// How an expected value is wanted.
#[derive(Clone, Copy)]
pub(crate) struct Exactness {
    pub is_exact: bool,
    pub modulus: Option<u64>,
    pub precision: f64,
    /// The bounds must round alike to so many decimal places.
    pub places: Option<u16>,
    /// Only the residue is wanted.
    pub without_bounds: bool,
}

/// A theory of expected values.
pub(super) trait Claims<P>: Send {
    /// Declines unless it may answer here. Also says whether a move that keeps the value may lead nowhere.
    fn admit(&mut self, position: &P) -> Answered<(Source, bool)>;
    fn value(&mut self, position: &P) -> Answered<Fraction>;
}

pub(crate) struct ChancePlanner<P> {
    method: Method,
    exactness: Exactness,
    warn: Warn,
    pub(super) theories: Vec<Box<dyn Claims<P>>>,
    solver: Option<Expectations<P>>,
    quick_work: u64,
    may_rescue: bool,
    has_warned: bool,
}

/// A move, with its value and those of its results.
pub(super) struct Rated<'a, M, P, N> {
    steps: &'a [Step<M, P>],
    pub value: N,
    results: Vec<Ranked<N>>,
}

type Values<'a, P, N> = &'a mut dyn FnMut(&P) -> Answered<Ranked<N>>;

pub(super) fn rate<'a, A: Arithmetic, M, P>(
    numbers: &A,
    stakes: Stakes,
    steps: &'a [Step<M, P>],
    values: Values<P, A::Number>,
) -> Answered<Vec<Rated<'a, M, P, A::Number>>> {
    let rated = Step::moves(steps).map(|steps| {
        let results = steps.iter().map(|step| values(&step.child)).collect::<Answered<Vec<_>>>()?;
        let branches = steps
            .iter()
            .zip(0..)
            .map(|(step, at)| Branch::new(at, step.edge, step.luck.as_deref()));
        let value =
            numbers.of_move(stakes, &branches.collect::<Vec<_>>(), |&at: &usize| &results[at].0);
        Ok(Rated { steps, value, results })
    });
    rated.collect()
}

impl Exactness {
    pub fn validate(self, has_chance: bool) -> Result<()> {
        let message = match self.modulus {
            Some(_) if !has_chance => "only a game of chance has residues",
            Some(..2 | 0x8000_0000_0000_0000..) => "a modulus is from 2 to 2^63 - 1",
            _ if !(1e-14..1.0).contains(&self.precision) => "a precision is from 1e-14 up to 1",
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Input, message))
    }

    fn of_bounds(self, stakes: Stakes, bounds: [f64; 2]) -> Expected {
        let expectation = Expectation::new(stakes.0.kind, bounds, self.precision);
        Expected { expectation, bounds, fraction: None, shows_fraction: false, residue: None }
    }

    fn of_fraction(self, stakes: Stakes, fraction: Fraction) -> Result<Expected> {
        let modulus = self.modulus.filter(|_| fraction != Fraction::Infinite);
        let residue = modulus.map(|modulus| {
            let message = format!("the expected value has no residue modulo {modulus}, since its denominator has no inverse");
            fraction.residue(modulus).ok_or_else(|| Error::new(ErrorKind::Unsupported, message))
        });
        let plain = self.of_bounds(stakes, fraction.bounds());
        Ok(Expected {
            fraction: Some(fraction),
            shows_fraction: self.is_exact,
            residue: residue.transpose()?,
            ..plain
        })
    }

    fn is_met_by(self, bounds: [f64; 2]) -> bool {
        let rounded = |places| bounds.map(|it| Fraction::of_float(it).rounded(places));
        // The digits that are shown take up some of the precision.
        Expectation::is_precise(bounds, self.precision / 20.0)
            && self.places.map(rounded).is_none_or(|[low, high]| low == high)
    }
}

/// One question, to be put to one source after another.
struct Asking<'a, R: MoveGenerator> {
    generator: &'a mut R,
    position: &'a R::Position,
    question: Question,
    exactness: Exactness,
    stakes: Stakes,
}

/// The rank of a position in a source that knows only that it has one.
const SOME_RANK: u64 = u64::MAX;

impl<R: MoveGenerator> Asking<'_, R> {
    fn in_bounds(&mut self, values: Values<R::Position, [f64; 2]>) -> Answered<Reply<R::Move>> {
        let (exactness, stakes) = (self.exactness, self.stakes);
        self.reply(&Intervals::new(0.0), values, &|bounds| Ok(exactness.of_bounds(stakes, bounds)))
    }

    fn in_fractions(&mut self, values: Values<R::Position, Fraction>) -> Answered<Reply<R::Move>> {
        let (exactness, stakes) = (self.exactness, self.stakes);
        self.reply(&Rationals, values, &|fraction| exactness.of_fraction(stakes, fraction))
    }

    fn reply<A: Arithmetic>(
        &mut self,
        numbers: &A,
        values: Values<R::Position, A::Number>,
        present: &dyn Fn(A::Number) -> Result<Expected>,
    ) -> Answered<Reply<R::Move>> {
        let (own, rank) = values(self.position)?;
        let mut reply =
            Reply { expected: Some(present(own.clone())?.into()), ..Reply::of(Worth::plain(0)) };
        if self.question.best == Best::NotWanted && !self.question.moves {
            return Ok(reply);
        }
        let steps = self.generator.all_moves(self.position)?;
        let rated = rate(numbers, self.stakes, &steps, values)?;
        let maximizes = self.stakes.maximizes(self.generator.mover(self.position));
        let top =
            rated.iter().map(|it| it.value.clone()).reduce(|a, b| numbers.best(a, b, maximizes));
        let keeps_value = |it: &Rated<_, _, _>| {
            top.as_ref().is_some_and(|top| !numbers.is_better(top, &it.value, maximizes))
        };
        let leads_on = |Rated { results, .. }: &Rated<_, _, _>| match numbers.is_infinite(&own) {
            // The one who wants endless play must come to where it is, and then stay there.
            true => {
                results.iter().any(|it| numbers.is_infinite(&it.0) && it.1 < rank)
                    || results.iter().all(|it| numbers.is_infinite(&it.0) && it.1 <= rank)
            }
            false => results.iter().any(|it| it.1 < rank),
        };
        if rank == SOME_RANK && rated.iter().filter(|it| keeps_value(it)).count() > 1 {
            return decline("it cannot tell which of the best moves leads on");
        }
        let must_lead_on = rank > 0 && rated.iter().any(|it| keeps_value(it) && leads_on(it));
        let are_best: Vec<_> =
            rated.iter().map(|it| keeps_value(it) && (!must_lead_on || leads_on(it))).collect();
        if self.question.best != Best::NotWanted {
            reply.best_move =
                are_best.iter().position(|&it| it).map(|at| rated[at].steps[0].label.clone());
        }
        if self.question.moves {
            let valued =
                rated.into_iter().zip(are_best).map(|(Rated { steps, value, .. }, is_best)| {
                    let results = steps.iter().map(|it| (it.edge.again, it.luck.clone())).collect();
                    let chance = Some(Box::new(MoveChance { expected: present(value)?, results }));
                    let (label, again) = (steps[0].label.clone(), steps[0].edge.again);
                    Ok(ValuedMove {
                        exits: None,
                        label,
                        worth: Worth::plain(0),
                        grundy: None,
                        is_best,
                        again,
                        chance,
                    })
                });
            reply.moves = Some(valued.collect::<Result<_>>()?);
        }
        Ok(reply)
    }

    fn is_met_by(&self, reply: &Reply<R::Move>) -> bool {
        reply.expected.as_ref().is_some_and(|it| self.exactness.is_met_by(it.bounds))
    }
}

impl<P> ChancePlanner<P> {
    pub fn new(method: Method, exactness: Exactness, warn: Warn) -> Self {
        let (theories, solver) = (Vec::new(), None);
        Self {
            method,
            exactness,
            warn,
            theories,
            solver,
            quick_work: QUICK_WORK,
            may_rescue: true,
            has_warned: false,
        }
    }

    pub fn exactness(&self) -> Exactness {
        self.exactness
    }

    pub fn solver<R: MoveGenerator<Position = P>>(
        &mut self,
        generator: &R,
    ) -> Result<&mut Expectations<P>> {
        match &mut self.solver {
            Some(solver) => Ok(solver),
            none => Ok(none.insert(Expectations::new(
                generator,
                self.method,
                self.exactness.precision,
            )?)),
        }
    }

    pub fn forget(&mut self) {
        self.solver = None;
    }

    pub fn explain(&self) -> Vec<String> {
        self.solver.iter().flat_map(Expectations::explain).collect()
    }

    pub(super) fn answer<R: MoveGenerator<Position = P>>(
        &mut self,
        generator: &mut R,
        table: Option<&mut Lookup<P>>,
        position: &P,
        question: Question,
    ) -> Result<Reply<R::Move>> {
        let (exactness, stakes) =
            (question.exactness.unwrap_or(self.exactness), Stakes(generator.traits()));
        let mut asking = Asking { generator, position, question, exactness, stakes };
        if let Some(table) = table.filter(|_| !exactness.is_exact && exactness.modulus.is_none()) {
            let replied = asking.in_bounds(&mut |position| {
                let Some((bounds, has_rank)) = table.entry(position)?.map(|it| it.bounds()) else {
                    return decline("it does not hold the position");
                };
                Ok((bounds, if has_rank { SOME_RANK } else { 0 }))
            });
            if let Some(reply) = unless_declined(replied)?.filter(|it| asking.is_met_by(it)) {
                return Ok(Reply {
                    source: Source::Table,
                    assumed: table.assumed.clone(),
                    ..reply
                });
            }
        }
        if let Some(reply) = self.by_theory(&mut asking)? {
            return Ok(reply);
        }
        let mut reply = self.by_engine(&mut asking).map_err(Unanswered::into_error)?;
        reply.assumed.add_all(&asking.generator.assumed_symmetries());
        Ok(reply)
    }

    fn by_theory<R: MoveGenerator<Position = P>>(
        &mut self,
        asking: &mut Asking<R>,
    ) -> Result<Option<Reply<R::Move>>> {
        let work = self.quick_work;
        if self.theories.is_empty()
            || !self.method.is_general()
            || unless_declined(self.solver(asking.generator)?.walked_bounds(asking.position, work))?
                .is_some()
        {
            return Ok(None);
        }
        self.quick_work /= 2;
        for theory in &mut self.theories {
            let Some((source, has_ranks)) = unless_declined(theory.admit(asking.position))? else {
                continue;
            };
            let values = &mut |position: &P| {
                Ok((theory.value(position)?, if has_ranks { SOME_RANK } else { 0 }))
            };
            let mut reply = unless_declined(asking.in_fractions(values))?;
            if reply.is_none() && asking.question.best == Best::IfKnown && !asking.question.moves {
                asking.question.best = Best::NotWanted;
                reply = unless_declined(asking.in_fractions(values))?
                    .map(|it| Reply { move_unknown: true, ..it });
                asking.question.best = Best::IfKnown;
            }
            if let (Some(mut reply), Source::Theory { name, .. }) = (reply, &source) {
                reply.assumed.add(name);
                return Ok(Some(Reply { source, ..reply }));
            }
        }
        Ok(None)
    }

    fn by_engine<R: MoveGenerator<Position = P>>(
        &mut self,
        asking: &mut Asking<R>,
    ) -> Answered<Reply<R::Move>> {
        let (exactness, may_rescue) = (asking.exactness, self.may_rescue);
        let solver = self.solver(asking.generator)?;
        let modulus = exactness.modulus.filter(|_| !exactness.is_exact && !asking.question.moves);
        let residue = modulus
            .map(|it| unless_declined(solver.residue(asking.position, it)))
            .transpose()?
            .flatten();
        if exactness.is_exact || exactness.modulus.is_some() && residue.is_none() {
            return asking.in_fractions(&mut |position| solver.fraction(position, u64::MAX));
        }
        let with_residue = |mut reply: Reply<R::Move>| {
            reply.expected.iter_mut().for_each(|it| it.residue = residue.flatten());
            reply
        };
        if exactness.without_bounds {
            return asking.in_bounds(&mut |_| Ok(([0.0; 2], 0))).map(with_residue);
        }
        let mut reply = asking.in_bounds(&mut |position| Ok(solver.bounds(position)?))?;
        if !asking.is_met_by(&reply) && solver.tighten() {
            reply = asking.in_bounds(&mut |position| Ok(solver.bounds(position)?))?;
        }
        if asking.is_met_by(&reply) {
            return Ok(with_residue(reply));
        } else if may_rescue {
            match unless_declined(
                asking.in_fractions(&mut |position| solver.fraction(position, RESCUE_WORK)),
            )? {
                Some(reply) => return Ok(reply),
                None => self.may_rescue = false,
            }
        }
        let [low, high] = reply.expected.as_ref().map_or([0.0; 2], |it| it.expectation.bounds());
        let falls_short = exactness.places.is_some()
            || !Expectation::is_precise([low, high], exactness.precision);
        if falls_short && !std::mem::replace(&mut self.has_warned, true) {
            (self.warn)(format!(
                "an expected value is only known to lie from {low:e} to {high:e}; --exact would find it, with more work"
            ));
        }
        Ok(with_residue(reply))
    }
}
