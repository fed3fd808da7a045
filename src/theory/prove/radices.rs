//! Lays integers out on tracks: as they are, or in the radices that the divisors call for.

use std::rc::Rc;

use crate::automata::Track;
use crate::game::Result;
use crate::symbolic::integer::Int;
use crate::symbolic::logic::{Bit, Logic};
use crate::symbolic::mixed::{Divisor, Domain, Radix};
use crate::symbolic::pieces::Pieces;
use crate::symbolic::run::{Noted, PARAM_TRACKS, Params};
use crate::symbolic::symbol::beyond;

/// An integer's tracks: its size, its sign and two low parts, each followed by that in the child.
pub(super) const TRACKS_EACH: Track = 8;
const MOST_RADICES: usize = 2;

/// What is known of the divisors that need a radix.
#[derive(Clone)]
pub(super) enum Divisors {
    Sought(Noted),
    /// From the highest down.
    Known(Vec<Divisor>),
    /// The same, all constant, with an unknown to stand in for each. That takes far fewer steps,
    /// and proves more than is asked, so only its success means anything.
    Generalised(Vec<Divisor>),
}

/// A variable, and where its low parts are in range.
pub(super) type Ranged = (Int, Bit);

pub(super) struct Radices {
    logic: Rc<Logic>,
    pub domain: Rc<Domain>,
    pub params: Params,
}

fn track(place: usize) -> Track {
    PARAM_TRACKS.start + TRACKS_EACH * place as Track
}

impl Radices {
    pub fn none(logic: &Rc<Logic>) -> Self {
        Self { logic: logic.clone(), domain: Rc::default(), params: Params::default() }
    }

    /// An unknown param is in just the radices below the lowest modulus that reads it.
    pub fn new(logic: &Rc<Logic>, unknown: &[usize], divisors: &Divisors) -> Result<Self> {
        let (mut own, mut allowed) = (Self::none(logic), logic.constant(true));
        let divisors = match divisors {
            Divisors::Known(divisors) => &divisors[..],
            Divisors::Generalised(divisors) => return Self::with_stand_ins(logic, divisors),
            Divisors::Sought(noted) => {
                own.params.noted = Some(noted.clone());
                &[]
            }
        };
        if divisors.len() > MOST_RADICES {
            return Err(beyond("more than two large or unknown divisors"));
        }
        let mut values: Vec<Option<Int>> = vec![None; unknown.len()];
        let mut value = |own: &Self, allowed: &mut Bit, place: usize| {
            let fresh = || {
                let (n, is_in_range) = own.variable(track(place), false, MOST_RADICES);
                *allowed = &*allowed & is_in_range;
                n
            };
            values[place].get_or_insert_with(fresh).clone()
        };
        for (terms, constant) in divisors.iter().rev() {
            let mut modulus = Int::constant(logic, constant.clone());
            for (read, times) in terms {
                let place = ((read - track(0)) / TRACKS_EACH) as usize;
                modulus = modulus.plus(&value(&own, &mut allowed, place).times(times));
            }
            allowed = allowed & modulus.number(0).is_less(&modulus);
            own.domain.add(&[], &allowed);
            let (depth, domain) = (own.params.radices.len() + 1, own.domain.clone());
            own.params.radices.insert(0, Rc::new(Radix { modulus, depth, domain }));
        }
        for (place, &index) in unknown.iter().enumerate() {
            let value = value(&own, &mut allowed, place);
            own.params.unknown.push((index, value));
        }
        own.params.allowed = Some(allowed);
        Ok(own)
    }

    /// Each stand-in keeps only that it is not small, and how it compares with the next.
    fn with_stand_ins(logic: &Rc<Logic>, constants: &[Divisor]) -> Result<Self> {
        let places = 0..constants.len();
        let divisors = places.clone().map(|at| (vec![(track(at), 1.into())], 0.into())).collect();
        let no_params: Vec<_> = places.map(|at| usize::MAX - at).collect();
        let mut own = Self::new(logic, &no_params, &Divisors::Known(divisors))?;
        let pairs = constants.iter().zip(&own.params.unknown);
        let stand_ins: Vec<_> =
            pairs.map(|((_, n), (_, unknown))| (n.clone(), unknown.clone())).collect();
        let mut facts: Vec<_> = stand_ins.iter().map(|(_, n)| n.number(31).is_less(n)).collect();
        if let [(a, above), (b, below)] = &stand_ins[..] {
            facts.push(!above.is_less(&below.times(&(a / b).min(3.into()))));
        }
        let allowed = logic.all(facts.into_iter().chain(own.params.allowed.take()));
        own.domain.add(&[], &allowed);
        (own.params.allowed, own.params.stand_ins) = (Some(allowed), stand_ins);
        Ok(own)
    }

    /// A natural number in up to `depth` radices; if signed, it is inverted where its sign's track
    /// is not 0.
    pub fn variable(&self, first: Track, is_signed: bool, depth: usize) -> Ranged {
        let on = |track| Int::from(Pieces::variable(&self.logic, track));
        let mut top = on(first);
        if is_signed {
            top = Int::choose(&on(first + 2).is_true(), &top.number(-1).minus(&top), &top);
        }
        let radices: Vec<_> = self.params.radices.iter().rev().take(depth).collect();
        let lows: Vec<_> = (0..radices.len() as Track).map(|it| first + 4 + 2 * it).collect();
        let mut parts = lows.iter().map(|&track| on(track)).chain([top.clone()]);
        let (mut n, mut is_in_range) = (parts.next().unwrap_or(top), self.logic.constant(true));
        for (at, (radix, high)) in radices.into_iter().zip(parts).enumerate() {
            is_in_range = is_in_range & n.is_less(&radix.modulus);
            self.domain.add(&lows[..=at], &is_in_range);
            n = radix.join(high, n);
        }
        (n, is_in_range)
    }
}
