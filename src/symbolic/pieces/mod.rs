//! Integers of any size, for automata: a linear sum in each of some sets of positions.

mod arithmetic;
mod digits;

use std::rc::Rc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Zero};

use super::logic::{Bit, Logic};
use super::symbol::beyond;
use crate::automata::{Connective, Dfa, Sign, Track};
use crate::game::Result;
pub(crate) use arithmetic::Arithmetic;
use arithmetic::{Linear, RESULT};

const MOST_PIECES: usize = 300;

type Piece = (Rc<Dfa>, Linear);

#[derive(Clone)]
pub(crate) struct Pieces {
    logic: Rc<Logic>,
    /// Each position is in one set, and the sums differ. There are none once the logic has failed.
    pieces: Rc<[Piece]>,
}

impl Pieces {
    pub fn constant(logic: &Rc<Logic>, n: BigInt) -> Self {
        Self { logic: logic.clone(), pieces: [(Dfa::constant(true), Linear::number(n))].into() }
    }

    /// A natural number.
    pub fn variable(logic: &Rc<Logic>, track: Track) -> Self {
        Self { logic: logic.clone(), pieces: [(Dfa::constant(true), Linear::track(track))].into() }
    }

    fn of(logic: &Rc<Logic>, work: impl FnOnce(&Arithmetic) -> Result<Vec<Piece>>) -> Self {
        let pieces = logic.reckon(|arithmetic| {
            let mut merged = Vec::<Piece>::new();
            for (set, sum) in work(arithmetic)? {
                match merged.iter_mut().find(|(_, known)| *known == sum) {
                    _ if set.as_constant() == Some(false) => {}
                    Some((all, _)) => *all = arithmetic.automata.join(Connective::Or, all, &set)?,
                    None => merged.push((set, sum)),
                }
            }
            if merged.len() > MOST_PIECES { Err(beyond("so many cases")) } else { Ok(merged) }
        });
        Self { logic: logic.clone(), pieces: pieces.unwrap_or_default().into() }
    }

    pub fn logic(&self) -> &Rc<Logic> {
        &self.logic
    }

    pub fn as_constant(&self) -> Option<BigInt> {
        let [(_, sum)] = &self.pieces[..] else { return None };
        sum.terms.is_empty().then(|| sum.constant.clone())
    }

    /// Its terms and its constant, if they are the same everywhere.
    pub fn as_sum(&self) -> Option<(Vec<(Track, BigInt)>, BigInt)> {
        let [(_, sum)] = &self.pieces[..] else { return None };
        Some((sum.terms.clone().into_iter().collect(), sum.constant.clone()))
    }

    /// Whether a variable may make a difference to it.
    pub fn reads(&self, variable: Track) -> bool {
        let through = |&track: &Track| {
            let graph = self.logic.arithmetic().and_then(|arithmetic| arithmetic.graph(track));
            track == variable || graph.is_some_and(|graph| graph.tracks().contains(&variable))
        };
        let mut pieces = self.pieces.iter();
        pieces.any(|(set, sum)| set.tracks().contains(&variable) || sum.terms.keys().any(through))
    }

    /// If it is earlier variables plus or minus one more, the value which that one must have for it
    /// to be that one's track.
    pub fn solved_for(&self, variable: &Self) -> Option<Self> {
        let ([(all, sum)], [(_, variable)]) = (&self.pieces[..], &variable.pieces[..]) else {
            return None;
        };
        let (&last, sign) = sum.terms.last_key_value().filter(|_| sum.terms.len() > 1)?;
        (Some(last) == variable.as_track() && sign.magnitude().is_one()).then_some(())?;
        let rest = sum.plus_multiple(variable, &-sign);
        let inverse = Linear::default().plus_multiple(&variable.minus(&rest), sign);
        Some(Self { logic: self.logic.clone(), pieces: [(all.clone(), inverse)].into() })
    }

    /// Itself where a condition holds, and elsewhere the other.
    pub fn or_else(&self, condition: &Bit, other: &Self) -> Self {
        if self.pieces == other.pieces {
            return self.clone();
        }
        Self::of(&self.logic, |Arithmetic { automata, .. }| {
            let sides =
                [(condition.dfa()?.clone(), self), (automata.not(condition.dfa()?)?, other)];
            let pieces = sides.iter().flat_map(|(side, of)| {
                of.pieces.iter().map(move |(set, sum)| Ok((automata.and(side, set)?, sum.clone())))
            });
            pieces.collect()
        })
    }

    fn combined(&self, other: &Self, join: impl Fn(&Linear, &Linear) -> Linear) -> Self {
        Self::of(&self.logic, |Arithmetic { automata, .. }| {
            let pairs = self.pieces.iter().flat_map(|a| other.pieces.iter().map(move |b| (a, b)));
            pairs.map(|(a, b)| Ok((automata.and(&a.0, &b.0)?, join(&a.1, &b.1)))).collect()
        })
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a.plus_multiple(b, &BigInt::one()))
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.combined(other, Linear::minus)
    }

    pub fn times(&self, factor: &BigInt) -> Self {
        let times = |sum| Linear::default().plus_multiple(sum, factor);
        let pieces = self.pieces.iter().map(|(set, sum)| (set.clone(), times(sum)));
        Self::of(&self.logic, |_| Ok(pieces.collect()))
    }

    /// The divisor is positive.
    pub fn divided(&self, divisor: &BigInt) -> (Self, Self) {
        let quotient = Self::of(&self.logic, |arithmetic| {
            let mut pieces = Vec::new();
            for (set, sum) in self.pieces.iter() {
                if sum.terms.values().all(|times| times.is_multiple_of(divisor)) {
                    let terms = sum.terms.iter().map(|(track, times)| (*track, times / divisor));
                    let constant = sum.constant.div_floor(divisor);
                    pieces.push((set.clone(), Linear { constant, terms: terms.collect() }));
                    continue;
                }
                // ~n // d is ~(n // d).
                for (part, natural, is_inverted) in arithmetic.by_sign(set, sum)? {
                    let quotient = arithmetic.quotient(&natural, divisor)?;
                    pieces.push((part, if is_inverted { quotient.inverted() } else { quotient }));
                }
            }
            Ok(pieces)
        });
        let remainder = self.minus(&quotient.times(divisor));
        (quotient, remainder)
    }

    /// The union of some part of each piece.
    fn union(&self, part: impl Fn(&Arithmetic, &Piece) -> Result<Rc<Dfa>>) -> Bit {
        self.logic.automaton(|arithmetic| {
            self.pieces.iter().try_fold(Dfa::constant(false), |all, piece| {
                arithmetic.automata.join(Connective::Or, &all, &part(arithmetic, piece)?)
            })
        })
    }

    pub fn has_sign(&self, sign: Sign) -> Bit {
        self.union(|arithmetic, (set, sum)| arithmetic.within(set, sum, sign))
    }

    pub fn is_true(&self) -> Bit {
        self.union(|arithmetic, (set, sum)| {
            let automata = &arithmetic.automata;
            automata.and(set, &automata.not(&arithmetic.has_sign(sum, Sign::Zero)?)?)
        })
    }

    fn compared(&self, other: &Self, sign: Sign) -> Bit {
        self.union(|arithmetic, (set, sum)| {
            let automata = &arithmetic.automata;
            let holds =
                other.pieces.iter().try_fold(Dfa::constant(false), |all, (theirs, other)| {
                    let difference = sum.minus(other);
                    // A relation can cost far more than seeing that it is not needed.
                    if !difference.terms.is_empty()
                        && automata.and(set, theirs)?.as_constant() == Some(false)
                    {
                        return Ok(all);
                    }
                    automata.join(
                        Connective::Or,
                        &all,
                        &arithmetic.within(theirs, &difference, sign)?,
                    )
                });
            automata.and(set, &holds?)
        })
    }

    pub fn equals(&self, other: &Self) -> Bit {
        self.compared(other, Sign::Zero)
    }

    pub fn is_less(&self, other: &Self) -> Bit {
        self.compared(other, Sign::Negative)
    }

    pub fn pulled_back(&self, preimage: impl Fn(&Bit) -> Bit) -> Self {
        let back = |set: Rc<Dfa>| preimage(&self.logic.automaton(|_| Ok(set))).dfa().cloned();
        Self::of(&self.logic, |arithmetic| {
            let (automata, mut pieces) = (&arithmetic.automata, Vec::new());
            for (set, sum) in self.pieces.iter() {
                if sum.terms.is_empty() {
                    if !sum.constant.is_zero() {
                        pieces.push((back(set.clone())?, sum.clone()));
                    }
                    continue;
                }
                for (part, natural, is_inverted) in arithmetic.by_sign(set, sum)? {
                    let graph = back(automata.and(&part, &arithmetic.graph_of(&natural)?)?)?;
                    let value = Linear::track(arithmetic.derive(graph));
                    pieces.push((back(part)?, if is_inverted { value.inverted() } else { value }));
                }
            }
            let all = pieces.iter().try_fold(Dfa::constant(false), |all, (set, _)| {
                automata.join(Connective::Or, &all, set)
            });
            pieces.push((automata.not(&all?)?, Linear::default()));
            Ok(pieces)
        })
    }

    /// The natural values that it takes in a set, on [`RESULT`]; or else `~n` for each negative `n`.
    fn range(&self, set: &Bit, is_inverted: bool) -> Result<Rc<Dfa>> {
        let range = self.union(|arithmetic, (own, sum)| {
            let automata = &arithmetic.automata;
            let parts = arithmetic.by_sign(&automata.and(own, set.dfa()?)?, sum)?;
            match parts.into_iter().find(|part| part.2 == is_inverted) {
                None => Ok(Dfa::constant(false)),
                Some((_, natural, _)) if natural.terms.is_empty() => arithmetic.graph_of(&natural),
                Some((part, natural, _)) => {
                    let graph = automata.and(&part, &arithmetic.graph_of(&natural)?)?;
                    automata.exists(&graph, |track| track != RESULT)
                }
            }
        });
        range.dfa().cloned()
    }

    fn ask<T>(&self, question: impl FnOnce(&Arithmetic) -> Result<T>) -> Result<T> {
        self.logic.reckon(question).ok_or_else(|| self.logic.failure())
    }

    /// Its least value in a set or else 0, whichever is less.
    fn floor(&self, set: &Bit) -> Result<Option<BigInt>> {
        let depths = self.range(set, true)?;
        self.ask(|arithmetic| {
            // -n is a floor unless it is above ~depth, which is to say n <= depth.
            let gap = Linear::track(RESULT).minus(&Linear::track(0)).inverted();
            let too_high = arithmetic.within(&depths, &gap, Sign::Negative)?;
            let automata = &arithmetic.automata;
            let floors = automata.not(&automata.exists(&too_high, |track| track == RESULT)?)?;
            Ok(automata.least(&floors)?.map(|n| -n))
        })
    }

    pub fn has_floor(&self, set: &Bit) -> Result<bool> {
        Ok(self.floor(set)?.is_some())
    }

    pub fn least(&self, set: &Bit) -> Result<(BigInt, Bit)> {
        let least = match self.floor(set)? {
            Some(floor) if floor.is_zero() => {
                let naturals = self.range(set, false)?;
                self.ask(|arithmetic| arithmetic.automata.least(&naturals))?
            }
            floor => floor,
        };
        let least = least.ok_or_else(|| beyond("a value that has no least"))?;
        let there = set & self.equals(&Self::constant(&self.logic, least.clone()));
        Ok((least, there))
    }

    pub fn values(&self, set: &Bit, most: usize) -> Result<Option<Vec<BigInt>>> {
        let mut values = Vec::new();
        for is_inverted in [false, true] {
            let range = self.range(set, is_inverted)?;
            let members = match range.as_constant() {
                Some(is_all) => (!is_all).then(Vec::new),
                None => self.ask(|it| it.automata.members(&range, most - values.len()))?,
            };
            let Some(members) = members else { return Ok(None) };
            values.extend(members.concat().into_iter().map(|n| if is_inverted { !n } else { n }));
        }
        Ok(Some(values))
    }
}
