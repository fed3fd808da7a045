//! Finds that a game is one pile, from which a move takes 1 to f(q) after a take of q.
//!
//! The moves are read in two steps. From any position, each rule allows the takes from 1 to some
//! *limit*, and sets the other fields by the take and what is left. With those values in the fields,
//! the limit must be the smaller of the pile and a function of that take alone, which is f.

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

use super::reader::{Effect, Formulas};
use super::terms::{Atom, Interval, Op, Ranges, Term, Unknown};
use crate::methods::Obstacle;

const NO_PILE: Obstacle = "no field changes by just the amount that each move takes";
const NO_LIMIT: Obstacle = "the takes that are allowed are not those from 1 to a limit";
pub(super) const OTHER_MEMORY: Obstacle = "the limit on a take is not set by the last take alone";
pub(super) const OTHER_END: Obstacle =
    "the game does not end just when the pile is gone, with a loss";
/// How far an attempt has come, by what stopped it.
const PROGRESS: [Obstacle; 4] = [NO_PILE, NO_LIMIT, OTHER_END, OTHER_MEMORY];

/// The field that holds the pile: it is `origin + sign * pile`.
#[derive(Clone)]
pub(super) struct Pile {
    pub field: usize,
    pub sign: i64,
    pub origin: BigInt,
}

/// One move rule, in terms of the pile and the other fields.
pub(super) struct Opening {
    /// Its argument, for a take.
    pub argument: Term,
    pub limit: Term,
    /// The same, if no condition singled out the whole pile as forbidden.
    pub loose_limit: Term,
}

pub(super) struct Shape {
    pub pile: Pile,
    pub openings: Vec<Opening>,
    /// The fields after a move, in terms of its take as `Last`, and of the pile that is left.
    pub after: Vec<Term>,
    /// In terms of `Last`.
    pub f: Term,
    /// A take may be more than the pile, and then wins as the whole pile does.
    pub may_overshoot: bool,
}

/// More than any pile.
fn unlimited() -> Term {
    Term::number(1u128 << 65)
}

/// For any take before this one, and a pile in these bounds.
fn in_play(low: i128, high: i128) -> Ranges {
    let last = (Unknown::Last, Interval::new(1, u64::MAX));
    Ranges(vec![last, (Unknown::Pile, Interval::new(low, high))])
}

pub(super) fn find(formulas: &Formulas, fields: usize) -> Result<Shape, Obstacle> {
    let mut furthest = 0;
    for field in 0..fields {
        for origin in origins(formulas, field) {
            for sign in [1, -1] {
                match with_pile(formulas, Pile { field, sign, origin: origin.clone() }) {
                    Ok(shape) => return Ok(shape),
                    Err(why) => {
                        furthest =
                            furthest.max(PROGRESS.iter().position(|it| *it == why).unwrap_or(0))
                    }
                }
            }
        }
    }
    Err(PROGRESS[furthest])
}

/// Guesses at a field's value when the pile is gone: 0, and those near what it is compared with.
fn origins(formulas: &Formulas, field: usize) -> Vec<BigInt> {
    const MOST: usize = 16;
    let mut found = vec![BigInt::ZERO];
    let tests =
        formulas.moves.iter().map(|it| &it.legal).chain(formulas.ends.iter().map(|it| &it.0));
    for test in tests {
        test.has_part(&mut |term| {
            let own = term.parts.iter().find(|it| it.0 == Atom::Unknown(Unknown::Field(field)));
            for origin in
                own.iter().flat_map(|(_, times)| [0, 1, -1].map(|by| by - &term.constant * times))
            {
                if !found.contains(&origin) {
                    found.push(origin);
                }
            }
            found.len() >= MOST
        });
    }
    found
}

fn with_pile(formulas: &Formulas, pile: Pile) -> Result<Shape, Obstacle> {
    let mut openings = Vec::new();
    let mut after = None;
    for effect in &formulas.moves {
        let (opening, own) = opening(effect, &pile)?;
        if *after.get_or_insert_with(|| own.clone()) != own {
            return Err(OTHER_MEMORY);
        }
        openings.push(opening);
    }
    let after = after.ok_or(NO_PILE)?;
    let is_remembered = |field| after.iter().any(|it| it.reads(Unknown::Field(field)));
    if (0..after.len()).any(is_remembered) {
        return Err(OTHER_MEMORY);
    }
    let later = |term: &Term, ranges: &Ranges| {
        ranges.substitute(term, &|unknown| match unknown {
            Unknown::Field(field) => ranges.substitute(&after[field], &Term::from),
            other => other.into(),
        })
    };
    let limit = |of: fn(&Opening) -> &Term, ranges: &Ranges| {
        let each = openings.iter().map(|opening| later(of(opening), ranges));
        each.reduce(|a, b| ranges.apply(Op::Max, vec![a, b])).unwrap_or(Term::number(0))
    };
    let ends = |ranges: &Ranges, only_if: fn(bool) -> bool| -> Vec<Term> {
        let rules = formulas.ends.iter().filter(|(_, is_loss)| only_if(*is_loss));
        rules.map(|(test, _)| later(test, ranges)).collect()
    };
    let never = |tests: Vec<Term>| tests.iter().all(|test| *test == Term::number(0));

    let (open, empty, gone) = (in_play(1, u64::MAX.into()), in_play(0, 0), in_play(-1 << 126, 0));
    let loose = limit(|it| &it.loose_limit, &open);
    let may_overshoot = never(ends(&gone, |is_loss| !is_loss))
        && ends(&gone, |is_loss| is_loss).contains(&Term::number(1));
    let ends_when_empty = never(ends(&empty, |is_loss| !is_loss))
        && (empty.is_at_most_zero(&limit(|it| &it.loose_limit, &empty))
            || ends(&empty, |is_loss| is_loss).contains(&Term::number(1)));
    if !never(ends(&open, |_| true))
        || !(may_overshoot || ends_when_empty && is_within_pile(&loose))
    {
        return Err(OTHER_END);
    } else if loose != limit(|it| &it.limit, &open) {
        return Err(OTHER_MEMORY);
    }
    let f = without_pile(&loose).ok_or(OTHER_MEMORY)?;
    Ok(Shape { pile, openings, after, f, may_overshoot })
}

/// A rule, with the fields that it leaves. Its argument is the take, or else the pile's new field.
fn opening(effect: &Effect, pile: &Pile) -> Result<(Opening, Vec<Term>), Obstacle> {
    let plain = Ranges::default();
    let field_for = |size: Term| size.times(pile.sign).plus(&Term::number(pile.origin.clone()));
    let left = field_for(Term::from(Unknown::Pile).minus(&Unknown::Take.into()));
    let by_take = |term: &Term, argument: &Term| {
        plain.substitute(term, &|unknown| match unknown {
            Unknown::Argument => argument.clone(),
            Unknown::Field(field) if field == pile.field => field_for(Unknown::Pile.into()),
            other => other.into(),
        })
    };
    let result = effect.after.get(pile.field).ok_or(NO_PILE)?;
    let mut arguments = [Unknown::Take.into(), left.clone()].into_iter();
    let argument = arguments.find(|it| by_take(result, it) == left).ok_or(NO_PILE)?;

    let tests = from_one(&by_take(&effect.legal, &argument)).ok_or(NO_LIMIT)?;
    let limit = |without_whole: Term| {
        tests.iter().try_fold(unlimited(), |all, test| {
            Some(plain.apply(Op::Min, vec![all, limit_of(test, &without_whole)?]))
        })
    };
    let afterwards = |term| {
        plain.substitute(&by_take(term, &argument), &|unknown| match unknown {
            Unknown::Take => Unknown::Last.into(),
            Unknown::Pile => Term::from(Unknown::Pile).plus(&Unknown::Last.into()),
            other => other.into(),
        })
    };
    let after = effect.after.iter().map(afterwards).collect();
    let loose_limit = limit(unlimited()).ok_or(NO_LIMIT)?;
    let limit = limit(Term::from(Unknown::Pile).shifted(-1)).ok_or(NO_LIMIT)?;
    Ok((Opening { argument, limit, loose_limit }, after))
}

/// The other conditions of a move, if some of them together say that it takes at least 1.
fn from_one(legal: &Term) -> Option<Vec<Term>> {
    let (mut pending, mut others) = (vec![legal.clone()], Vec::new());
    let mut least = None;
    let mut forbids_zero = false;
    while let Some(test) = pending.pop() {
        match test.as_op() {
            Some((Op::Min, both)) => pending.extend_from_slice(both),
            Some((Op::AtMostZero, [gap]))
                if let Some(low) = gap.plus(&Unknown::Take.into()).as_number() =>
            {
                least = least.max(Some(low.clone()));
            }
            _ if forbidden_take(&test) == Some(Term::number(0)) => forbids_zero = true,
            _ => others.push(test),
        }
    }
    least.is_some_and(|least| least.is_one() || least.is_zero() && forbids_zero).then_some(others)
}

/// The one take that a test rules out, if that is what it does.
fn forbidden_take(test: &Term) -> Option<Term> {
    let opposite = test.not();
    let (Op::IsZero, [gap]) = opposite.as_op()? else { return None };
    let (times, rest) = gap.split(Unknown::Take)?;
    times.magnitude().is_one().then(|| rest.times(-times))
}

/// The greatest take that passes a test, if all from 1 to that do.
fn limit_of(test: &Term, without_whole: &Term) -> Option<Term> {
    let apply = |op, args| Some(Ranges::default().apply(op, args));
    if !test.reads(Unknown::Take) {
        let fails = apply(Op::AtMostZero, vec![test.clone()])?;
        return apply(Op::Choice, vec![fails, Term::number(0), unlimited()]);
    } else if forbidden_take(test) == Some(Unknown::Pile.into()) {
        return Some(without_whole.clone());
    }
    let limit = |test| limit_of(test, without_whole);
    match test.as_op()? {
        (Op::AtMostZero, [gap]) => {
            let (times, rest) = gap.split(Unknown::Take).filter(|it| it.0.is_positive())?;
            apply(Op::Quotient, vec![rest.times(-1), Term::number(times)])
        }
        (op @ (Op::Min | Op::Max), [a, b]) => apply(op.clone(), vec![limit(a)?, limit(b)?]),
        (Op::Choice, [test, a, b]) if !test.reads(Unknown::Take) => {
            apply(Op::Choice, vec![test.clone(), limit(a)?, limit(b)?])
        }
        _ => None,
    }
}

/// A term as the least, the greatest or a choice of two others, with the test of a choice first.
fn as_selection(term: &Term) -> Option<(Op, Vec<Term>)> {
    let [(Atom::Op(op @ (Op::Min | Op::Max | Op::Choice), args), times)] = &term.parts[..] else {
        return None;
    };
    let mut args = args.to_vec();
    for arg in args.iter_mut().rev().take(2) {
        arg.constant += &term.constant;
    }
    times.is_one().then(|| (op.clone(), args))
}

fn is_within_pile(limit: &Term) -> bool {
    match as_selection(limit) {
        Some((Op::Min, args)) => args.iter().any(is_within_pile),
        Some((_, args)) => args.iter().rev().take(2).all(is_within_pile),
        None => in_play(1, u64::MAX.into()).is_at_most_zero(&limit.minus(&Unknown::Pile.into())),
    }
}

/// A term that does not read the pile, and is the same as this one once both are capped by the pile.
fn without_pile(limit: &Term) -> Option<Term> {
    let open = in_play(1, u64::MAX.into());
    if !limit.reads(Unknown::Pile) {
        return Some(limit.clone());
    } else if open.is_at_most_zero(&Term::from(Unknown::Pile).minus(limit)) {
        return Some(unlimited());
    }
    let (op, mut args) = as_selection(limit)?;
    for arg in args.iter_mut().rev().take(2) {
        *arg = without_pile(arg)?;
    }
    if op == Op::Min
        && let Some(at) = args.iter().position(|arg| *arg == unlimited())
    {
        return Some(args.swap_remove(1 - at));
    }
    (!args[0].reads(Unknown::Pile)).then(|| open.apply(op, args))
}
