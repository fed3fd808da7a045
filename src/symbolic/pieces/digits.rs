//! Functions of the digits of natural numbers. They mean nothing where a number is negative.

use std::hash::Hash;
use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::Zero;

use super::arithmetic::{Linear, RESULT};
use super::{Arithmetic, Pieces};
use crate::automata::{Connective, Dfa, Sign, Track};
use crate::game::Result;
use crate::symbolic::symbol::beyond;

/// Outside base 2, a bit operation is worked out for each of up to so many values of an operand.
const MOST_OPERANDS: usize = 64;

impl Pieces {
    /// A track that holds it, where it is natural.
    fn track(&self, arithmetic: &Arithmetic) -> Result<Track> {
        if let [(_, sum)] = &self.pieces[..]
            && let Some(track) = sum.as_track()
        {
            return Ok(track);
        }
        let graph = self.union(|it, (set, sum)| it.automata.and(set, &it.graph_of(sum)?));
        Ok(arithmetic.derive(graph.dfa()?.clone()))
    }

    /// What a machine gives once it has read some numbers: one of `outputs`, or else 0.
    pub fn read<S: Clone + Hash + Eq>(
        numbers: &[&Self],
        start: S,
        step: impl Fn(&S, &[i64]) -> Option<S>,
        output: impl Fn(&S) -> i64,
        outputs: impl IntoIterator<Item = i64>,
    ) -> Self {
        Self::of(&numbers[0].logic, |arithmetic| {
            let tracks =
                numbers.iter().map(|it| it.track(arithmetic)).collect::<Result<Vec<_>>>()?;
            let (automata, mut all, mut pieces) =
                (&arithmetic.automata, Dfa::constant(false), vec![]);
            for value in outputs.into_iter().filter(|&value| value != 0) {
                let set =
                    automata.machine(&tracks, start.clone(), &step, |at| output(at) == value)?;
                let set = arithmetic.substituted(set)?;
                all = automata.join(Connective::Or, &all, &set)?;
                pieces.push((set, Linear::number(value)));
            }
            pieces.push((automata.not(&all)?, Linear::default()));
            Ok(pieces)
        })
    }

    /// The number whose digits a machine accepts after those of some others. There is at most one.
    pub fn transduced<S: Clone + Hash + Eq>(
        numbers: &[&Self],
        start: S,
        step: impl Fn(&S, &[i64]) -> Option<S>,
        accepts: impl Fn(&S) -> bool,
    ) -> Self {
        Self::of(&numbers[0].logic, |arithmetic| {
            let tracks = numbers.iter().map(|it| it.track(arithmetic)).chain([Ok(RESULT)]);
            let (automata, tracks) = (&arithmetic.automata, tracks.collect::<Result<Vec<_>>>()?);
            let graph = automata.machine(&tracks, start, step, accepts)?;
            if automata.exists(&graph, |track| track == RESULT)?.as_constant() != Some(true) {
                return Err(beyond("digits that are not those of a number"));
            }
            let result = arithmetic.derive(arithmetic.substituted(graph)?);
            Ok(vec![(Dfa::constant(true), Linear::track(result))])
        })
    }

    fn inverted(&self) -> Self {
        Self::constant(&self.logic, (-1).into()).minus(self)
    }

    /// In two's complement, so that it holds for negative numbers too.
    pub fn bitwise(&self, connective: Connective, other: &Self) -> Self {
        for (zero, kept) in [(self, other), (other, self)] {
            if zero.as_constant().is_some_and(|n| n.is_zero()) {
                return if connective == Connective::And { zero } else { kept }.clone();
            }
        }
        let is_listed = |n: &Self| n.pieces.iter().all(|(_, sum)| sum.terms.is_empty());
        let is_binary = self.logic.arithmetic().is_some_and(|it| it.automata.system.is_binary());
        if !is_binary || is_listed(self) && is_listed(other) {
            let [a, b] = [self, other].map(|n| if is_listed(n) { n.clone() } else { n.listed() });
            return a.combined(&b, |Linear { constant: a, .. }, Linear { constant: b, .. }| {
                Linear::number(match connective {
                    Connective::And => a & b,
                    Connective::Or => a | b,
                    Connective::Xor => a ^ b,
                })
            });
        }
        let signs = [self, other].map(|n| n.has_sign(Sign::Negative));
        let mut result = None::<Self>;
        for flips in [[false, false], [false, true], [true, false], [true, true]] {
            let has = |at: usize| if flips[at] { signs[at].clone() } else { !&signs[at] };
            let (here, flip) = (has(0) & has(1), connective.of(flips[0], flips[1]));
            if here.as_constant() == Some(false) {
                continue;
            }
            let natural = |n: &Self, flip: bool| if flip { n.inverted() } else { n.clone() };
            let step = |(): &(), bits: &[i64]| {
                let [a, b] = [0, 1].map(|at| (bits[at] == 1) != flips[at]);
                (connective.of(a, b) == ((bits[2] == 1) != flip)).then_some(())
            };
            let operands = [&natural(self, flips[0]), &natural(other, flips[1])];
            let value = natural(&Self::transduced(&operands, (), step, |()| true), flip);
            result = Some(result.map_or(value.clone(), |others| value.or_else(&here, &others)));
        }
        result.unwrap_or_else(|| self.clone())
    }

    /// The same, with a piece for each value.
    fn listed(&self) -> Self {
        Self::of(&self.logic, |_| {
            let values = self.values(&self.logic.constant(true), MOST_OPERANDS)?;
            let piece = |value: BigInt| -> Result<(Rc<Dfa>, Linear)> {
                let set = self.equals(&Self::constant(&self.logic, value.clone()));
                Ok((set.dfa()?.clone(), Linear::number(value)))
            };
            let values =
                values.ok_or_else(|| beyond("bit operations beside digits not in base 2"))?;
            values.into_iter().map(piece).collect()
        })
    }
}
