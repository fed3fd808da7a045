//! Linear sums of tracks. A track is a variable, or is *derived*: a function of the variables, such
//! as a quotient, that an automaton relates to them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::{One, Zero};

use crate::automata::{Automata, Connective, Dfa, Sign, Track};
use crate::game::Result;

/// Variables come before this.
const FIRST_DERIVED: Track = 1 << 20;
/// Holds the result in the graph of a function.
pub(super) const RESULT: Track = Track::MAX - 1;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Linear {
    pub constant: BigInt,
    /// No coefficient is zero.
    pub terms: BTreeMap<Track, BigInt>,
}

impl Linear {
    pub fn number(constant: impl Into<BigInt>) -> Self {
        Self { constant: constant.into(), terms: BTreeMap::new() }
    }

    pub fn track(track: Track) -> Self {
        Self { constant: BigInt::ZERO, terms: [(track, BigInt::one())].into() }
    }

    pub fn as_track(&self) -> Option<Track> {
        self.terms.keys().next().copied().filter(|&track| *self == Self::track(track))
    }

    pub fn plus_multiple(&self, other: &Self, factor: &BigInt) -> Self {
        let mut sum = self.clone();
        sum.constant += &other.constant * factor;
        for (track, times) in &other.terms {
            *sum.terms.entry(*track).or_default() += times * factor;
        }
        sum.terms.retain(|_, times| !times.is_zero());
        sum
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus_multiple(other, &(-1).into())
    }

    /// `~n`, which is natural exactly where `n` is not.
    pub fn inverted(&self) -> Self {
        Self::number(-1).minus(self)
    }
}

pub(crate) struct Arithmetic {
    pub automata: Automata,
    /// Of each derived track, on variables and [`RESULT`].
    graphs: RefCell<Vec<Rc<Dfa>>>,
}

impl Arithmetic {
    pub fn new(automata: Automata) -> Self {
        Self { automata, graphs: RefCell::default() }
    }

    /// The track for the function with this graph.
    pub(super) fn derive(&self, graph: Rc<Dfa>) -> Track {
        let mut graphs = self.graphs.borrow_mut();
        let known = graphs.iter().position(|known| *known == graph);
        let at = known.unwrap_or_else(|| {
            graphs.push(graph);
            graphs.len() - 1
        });
        FIRST_DERIVED + at as Track
    }

    pub(super) fn graph(&self, track: Track) -> Option<Rc<Dfa>> {
        self.graphs.borrow().get(track.checked_sub(FIRST_DERIVED)? as usize).cloned()
    }

    /// A relation, in terms of the variables that its derived tracks are functions of.
    pub(super) fn substituted(&self, mut relation: Rc<Dfa>) -> Result<Rc<Dfa>> {
        for derived in relation.tracks().to_vec() {
            if let Some(graph) = self.graph(derived) {
                let tracks =
                    graph.tracks().iter().map(|&it| if it == RESULT { derived } else { it });
                let joined = self.automata.and(&relation, &graph.renamed(tracks.collect()))?;
                relation = self.automata.exists(&joined, |track| track == derived)?;
            }
        }
        Ok(relation)
    }

    pub(super) fn has_sign(&self, sum: &Linear, sign: Sign) -> Result<Rc<Dfa>> {
        let terms: Vec<_> = sum.terms.clone().into_iter().collect();
        self.substituted(self.automata.linear(&terms, &sum.constant, sign)?)
    }

    /// Where a sum has a sign, within a set.
    pub(super) fn within(&self, set: &Rc<Dfa>, sum: &Linear, sign: Sign) -> Result<Rc<Dfa>> {
        self.automata.and(set, &self.has_sign(sum, sign)?)
    }

    /// The parts of a set in which a sum is natural and is negative, if they are not empty. Each
    /// comes with a sum that is natural there, and whether that is the sum inverted.
    pub(super) fn by_sign(
        &self,
        set: &Rc<Dfa>,
        sum: &Linear,
    ) -> Result<Vec<(Rc<Dfa>, Linear, bool)>> {
        let negative = self.within(set, sum, Sign::Negative)?;
        let natural = self.automata.join(Connective::Xor, set, &negative)?;
        let parts = [(natural, sum.clone(), false), (negative, sum.inverted(), true)];
        Ok(parts.into_iter().filter(|(set, ..)| set.as_constant() != Some(false)).collect())
    }

    /// The graph of a sum, where it is natural.
    pub(super) fn graph_of(&self, sum: &Linear) -> Result<Rc<Dfa>> {
        match sum.as_track().and_then(|track| self.graph(track)) {
            Some(graph) => Ok(graph),
            None => self.has_sign(&sum.minus(&Linear::track(RESULT)), Sign::Zero),
        }
    }

    /// Where the sum is natural. The divisor is positive.
    pub(super) fn quotient(&self, sum: &Linear, divisor: &BigInt) -> Result<Linear> {
        let remainder = sum.plus_multiple(&Linear::track(RESULT), &-divisor);
        let is_natural = self.has_sign(&remainder.inverted(), Sign::Negative)?;
        let excess = remainder.minus(&Linear::number(divisor.clone()));
        Ok(Linear::track(self.derive(self.within(&is_natural, &excess, Sign::Negative)?)))
    }
}
