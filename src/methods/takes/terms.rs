//! Integers as expressions in a few unknowns, with bounds on their values and on their growth.

use std::sync::Arc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use crate::lang::Value;
use crate::lang::ir::{BinaryOp, Builtin};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unknown {
    Field(usize),
    Argument,
    /// How much is left.
    Pile,
    Take,
    /// The take before this one.
    Last,
}

/// A test is 1 where it holds and else 0, so `Min` is *and*, and `Max` is *or*.
#[derive(Clone, PartialEq)]
pub(super) enum Op {
    Product,
    /// By a positive constant, rounded down.
    Quotient,
    Root,
    Min,
    Max,
    AtMostZero,
    IsZero,
    /// A test, the value where it holds, and the value elsewhere.
    Choice,
    Opaque(Opaque),
}

/// A function about which nothing is known, but that the interpreter can run it.
#[derive(Clone, PartialEq)]
pub(super) enum Opaque {
    Binary(BinaryOp),
    Builtin(Builtin),
    Call(usize),
    ItemOf(Value),
}

#[derive(Clone, PartialEq)]
pub(super) enum Atom {
    Unknown(Unknown),
    Op(Op, Arc<[Term]>),
}

/// A constant plus multiples of distinct atoms, none of them 0.
#[derive(Clone)]
pub(super) struct Term {
    pub constant: BigInt,
    pub parts: Vec<(Atom, BigInt)>,
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.constant == other.constant
            && self.parts.len() == other.parts.len()
            && self.parts.iter().all(|part| other.parts.contains(part))
    }
}

impl From<Unknown> for Term {
    fn from(unknown: Unknown) -> Self {
        Self::of(Atom::Unknown(unknown))
    }
}

impl Term {
    pub fn number(n: impl Into<BigInt>) -> Self {
        Self { constant: n.into(), parts: Vec::new() }
    }

    fn of(atom: Atom) -> Self {
        Self { constant: BigInt::ZERO, parts: vec![(atom, BigInt::one())] }
    }

    pub fn as_number(&self) -> Option<&BigInt> {
        self.parts.is_empty().then_some(&self.constant)
    }

    pub fn as_op(&self) -> Option<(&Op, &[Term])> {
        match &self.parts[..] {
            [(Atom::Op(op, args), times)] if times.is_one() && self.constant.is_zero() => {
                Some((op, args))
            }
            _ => None,
        }
    }

    pub fn plus_multiple(&self, other: &Self, factor: &BigInt) -> Self {
        let mut sum = self.clone();
        sum.constant += &other.constant * factor;
        for (atom, times) in &other.parts {
            match sum.parts.iter_mut().find(|(own, _)| own == atom) {
                Some((_, own)) => *own += times * factor,
                None => sum.parts.push((atom.clone(), times * factor)),
            }
        }
        sum.parts.retain(|(_, times)| !times.is_zero());
        sum
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.plus_multiple(other, &1.into())
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus_multiple(other, &(-1).into())
    }

    pub fn times(&self, factor: impl Into<BigInt>) -> Self {
        Self::number(0).plus_multiple(self, &factor.into())
    }

    pub fn shifted(&self, by: i64) -> Self {
        self.plus(&Self::number(by))
    }

    /// The coefficient of an unknown and the rest, unless the rest reads that unknown too.
    pub fn split(&self, unknown: Unknown) -> Option<(BigInt, Self)> {
        let own = self.parts.iter().find(|(atom, _)| *atom == Atom::Unknown(unknown));
        let times = own.map(|(_, times)| times.clone()).unwrap_or_default();
        let rest = self.plus_multiple(&unknown.into(), &-&times);
        (!rest.reads(unknown)).then_some((times, rest))
    }

    pub fn reads(&self, unknown: Unknown) -> bool {
        self.has_part(&mut |term| term.parts.iter().any(|it| it.0 == Atom::Unknown(unknown)))
    }

    /// Whether it, or a term inside it, passes a test.
    pub fn has_part(&self, test: &mut dyn FnMut(&Self) -> bool) -> bool {
        test(self)
            || self.parts.iter().any(|(atom, _)| match atom {
                Atom::Op(_, args) => args.iter().any(|arg| arg.has_part(test)),
                Atom::Unknown(_) => false,
            })
    }

    /// Where a test fails.
    pub fn not(&self) -> Self {
        let of = |op, args: Vec<Self>| Self::of(Atom::Op(op, args.into()));
        match self.as_op() {
            Some((Op::AtMostZero, [a])) => of(Op::AtMostZero, vec![a.times(-1).shifted(1)]),
            Some((Op::Min, [a, b])) => of(Op::Max, vec![a.not(), b.not()]),
            Some((Op::Max, [a, b])) => of(Op::Min, vec![a.not(), b.not()]),
            Some((Op::Choice, [test, a, b])) => {
                of(Op::Choice, vec![test.clone(), a.not(), b.not()])
            }
            _ => self.times(-1).shifted(1),
        }
    }

    /// Its value, given those of the unknowns and of opaque functions.
    pub fn value(
        &self,
        unknown: &dyn Fn(Unknown) -> Option<BigInt>,
        opaque: &mut dyn FnMut(&Opaque, &[BigInt]) -> Option<BigInt>,
    ) -> Option<BigInt> {
        let mut sum = self.constant.clone();
        for (atom, times) in &self.parts {
            sum += times
                * match atom {
                    Atom::Unknown(own) => unknown(*own)?,
                    Atom::Op(Op::Choice, args) => {
                        let fails = args[0].value(unknown, opaque)?.is_zero();
                        args[1 + usize::from(fails)].value(unknown, opaque)?
                    }
                    Atom::Op(op, args) => {
                        let args = args.iter().map(|arg| arg.value(unknown, opaque));
                        let args = args.collect::<Option<Vec<_>>>()?;
                        match op {
                            Op::Opaque(function) => opaque(function, &args)?,
                            _ => op.on_numbers(&args)?,
                        }
                    }
                };
        }
        Some(sum)
    }
}

impl Op {
    fn on_numbers(&self, args: &[BigInt]) -> Option<BigInt> {
        Some(match (self, args) {
            (Self::Product, [a, b]) => a * b,
            (Self::Quotient, [a, b]) => a.div_floor(b),
            (Self::Root, [a]) if !a.is_negative() => a.sqrt(),
            (Self::Min, [a, b]) => a.min(b).clone(),
            (Self::Max, [a, b]) => a.max(b).clone(),
            (Self::AtMostZero, [a]) => u8::from(!a.is_positive()).into(),
            (Self::IsZero, [a]) => u8::from(a.is_zero()).into(),
            _ => return None,
        })
    }
}

/// The integers from one to the other.
#[derive(Clone)]
pub(super) struct Interval {
    pub low: BigInt,
    pub high: BigInt,
}

impl Interval {
    pub fn new(low: impl Into<BigInt>, high: impl Into<BigInt>) -> Self {
        Self { low: low.into(), high: high.into() }
    }

    fn point(n: impl Into<BigInt> + Clone) -> Self {
        Self::new(n.clone(), n)
    }

    fn plus(&self, other: &Self) -> Self {
        Self::new(&self.low + &other.low, &self.high + &other.high)
    }

    fn times(&self, other: &Self) -> Self {
        let mut corners = [&self.low, &self.high].map(|a| [a * &other.low, a * &other.high]);
        let corners = corners.as_flattened_mut();
        corners.sort();
        Self::new(corners[0].clone(), corners[3].clone())
    }

    fn hull(&self, other: &Self) -> Self {
        Self::new((&self.low).min(&other.low).clone(), (&self.high).max(&other.high).clone())
    }
}

/// What is known of the unknowns. Terms that are made here are simplified by that.
#[derive(Default)]
pub(super) struct Ranges(pub Vec<(Unknown, Interval)>);

impl Ranges {
    /// `None` if no bounds are known.
    pub fn interval(&self, term: &Term) -> Option<Interval> {
        term.parts.iter().try_fold(Interval::point(term.constant.clone()), |sum, (atom, times)| {
            Some(sum.plus(&self.of_atom(atom)?.times(&Interval::point(times.clone()))))
        })
    }

    fn of_atom(&self, atom: &Atom) -> Option<Interval> {
        let (op, args) = match atom {
            Atom::Unknown(own) => {
                return self.0.iter().find(|it| it.0 == *own).map(|it| it.1.clone());
            }
            Atom::Op(op, args) => (op, args),
        };
        let of = |place: usize| self.interval(&args[place]);
        Some(match op {
            Op::AtMostZero | Op::IsZero => Interval::new(0, 1),
            Op::Product => of(0)?.times(&of(1)?),
            Op::Choice => of(1)?.hull(&of(2)?),
            Op::Opaque(_) => return None,
            // These never fall as an operand grows.
            Op::Quotient | Op::Root | Op::Min | Op::Max => {
                let (lows, highs): (Vec<_>, Vec<_>) = (0..args.len())
                    .map(|place| of(place).map(|it| (it.low, it.high)))
                    .collect::<Option<_>>()?;
                Interval::new(op.on_numbers(&lows)?, op.on_numbers(&highs)?)
            }
        })
    }

    /// Bounds on how much a term gains as the one unknown grows by 1, within its range.
    pub fn growth(&self, term: &Term) -> Option<Interval> {
        term.parts.iter().try_fold(Interval::point(0), |sum, (atom, times)| {
            let own = match atom {
                Atom::Unknown(_) => Interval::point(1),
                Atom::Op(op, args) => self.growth_of(op, args)?,
            };
            Some(sum.plus(&own.times(&Interval::point(times.clone()))))
        })
    }

    fn growth_of(&self, op: &Op, args: &[Term]) -> Option<Interval> {
        let of = |place: usize| self.growth(&args[place]);
        Some(match op {
            Op::Product => {
                let [a, b] = [self.interval(&args[0])?, self.interval(&args[1])?];
                a.times(&of(1)?).plus(&b.times(&of(0)?))
            }
            Op::Quotient => {
                let (Interval { low, high }, by) = (of(0)?, &args[1].constant);
                Interval::new(low.div_floor(by), Integer::div_ceil(&high, by))
            }
            Op::Root => of(0)?.hull(&Interval::point(0)),
            Op::Min | Op::Max => of(0)?.hull(&of(1)?),
            Op::AtMostZero | Op::IsZero => Interval::new(-1, 1),
            Op::Choice => {
                // Where the test changes, the value also jumps from one side to the other.
                let gap = self.interval(&args[1].minus(&args[2]))?;
                let jump = gap.hull(&gap.times(&Interval::point(-1))).hull(&Interval::point(0));
                of(1)?.hull(&of(2)?).plus(&jump)
            }
            Op::Opaque(_) => return None,
        })
    }

    pub fn is_at_most_zero(&self, term: &Term) -> bool {
        self.interval(term).is_some_and(|it| !it.high.is_positive())
    }

    pub fn apply(&self, op: Op, args: Vec<Term>) -> Term {
        let numbers: Option<Vec<_>> = args.iter().map(|arg| arg.as_number().cloned()).collect();
        if let Some(number) = numbers.and_then(|numbers| op.on_numbers(&numbers)) {
            return Term::number(number);
        }
        let at_most = |a: &Term, b: &Term| self.is_at_most_zero(&a.minus(b));
        let [zero, one] = [0, 1].map(Term::number);
        match (&op, &args[..]) {
            (Op::Product, [a, b] | [b, a]) if let Some(factor) = a.as_number() => {
                b.times(factor.clone())
            }
            (Op::Quotient, [a, by]) if *by == one => a.clone(),
            (Op::Min, [a, b] | [b, a]) if at_most(a, b) => a.clone(),
            (Op::Max, [a, b] | [b, a]) if at_most(a, b) => b.clone(),
            (Op::AtMostZero, [a]) if at_most(a, &zero) => one,
            (Op::AtMostZero | Op::IsZero, [a]) if at_most(&one, a) => zero,
            (Op::IsZero, [a]) if at_most(&a.shifted(1), &zero) => zero,
            (Op::Choice, [test, a, b]) if *test == one || a == b => a.clone(),
            (Op::Choice, [test, _, b]) if *test == zero => b.clone(),
            (Op::Choice, [test, a, b]) if let Some(op) = selection(test, a, b) => {
                self.apply(op, vec![a.clone(), b.clone()])
            }
            _ => Term::of(Atom::Op(op, args.into())),
        }
    }

    /// With a term for each unknown.
    pub fn substitute(&self, term: &Term, with: &dyn Fn(Unknown) -> Term) -> Term {
        term.parts.iter().fold(Term::number(term.constant.clone()), |sum, (atom, times)| {
            let own = match atom {
                Atom::Unknown(unknown) => with(*unknown),
                Atom::Op(op, args) => self
                    .apply(op.clone(), args.iter().map(|it| self.substitute(it, with)).collect()),
            };
            sum.plus_multiple(&own, times)
        })
    }
}

/// `Min` or `Max`, if that is what a choice between two terms comes to.
fn selection(test: &Term, yes: &Term, no: &Term) -> Option<Op> {
    let (Op::AtMostZero, [tested]) = test.as_op()? else { return None };
    let compares = |gap: Term| *tested == gap || *tested == gap.shifted(1);
    if compares(yes.minus(no)) { Some(Op::Min) } else { compares(no.minus(yes)).then_some(Op::Max) }
}
