//! Measures of a position that show that moves cannot go on for ever.
//!
//! If no move raises a measure and it cannot fall for ever, the moves that lower it can be made only
//! so often, and are set aside. The same goes for one that no move lowers. Play ends if every move is
//! set aside in the end.

use std::collections::BTreeSet;

use num_bigint::BigInt;

use super::model::Model;
use crate::game::Result;
use crate::symbolic::integer::Int;
use crate::symbolic::logic::Bit;

/// Pairs of integers are tried in a position with no more than this many.
const MOST_PAIRED: usize = 5;
/// A value is counted if a move takes a slot from, or to, one of so few.
const FEW_VALUES: usize = 4;
/// A measure that passes this is stopped by nothing but the size of a field.
const FAR: i64 = 1 << 62;

/// A move that keeps the lengths of all lists.
pub(super) struct Transition {
    /// Where it is made, and has not been set aside.
    at: Bit,
    /// Each slot that it may change, with the new value.
    changes: Vec<(usize, Int)>,
}

/// A weighted sum over some slots: of their values, or of whether they hold one value.
struct Measure {
    weights: Vec<(usize, i64)>,
    counted: Option<BigInt>,
}

impl Transition {
    pub fn new(model: &Model, at: Bit, after: Vec<Int>) -> Self {
        let changes = after.into_iter().enumerate();
        let changes = changes.filter(|(slot, new)| !new.is_same(&model.slots[*slot].value));
        Self { at, changes: changes.collect() }
    }
}

impl Measure {
    fn term(&self, n: &Int, weight: i64) -> Int {
        match &self.counted {
            Some(value) => Int::of_truth(&n.equals(&n.number(value.clone()))),
            None => n.times(&weight.into()),
        }
    }

    fn change(&self, model: &Model, transition: &Transition) -> Option<Int> {
        let terms = transition.changes.iter().filter_map(|(slot, new)| {
            let place = self.weights.binary_search_by_key(slot, |it| it.0).ok()?;
            let weight = self.weights[place].1;
            Some(self.term(new, weight).minus(&self.term(&model.slots[*slot].value, weight)))
        });
        terms.reduce(|sum, term| sum.plus(&term))
    }

    /// Sets aside the moves that change it, if they all go one way and it has a limit that way.
    fn set_aside(
        &self,
        model: &Model,
        transitions: &mut [Transition],
        is_open_ended: bool,
    ) -> Result<bool> {
        let (mut falls, mut rises, mut changed) = (false, false, Vec::new());
        for (index, transition) in transitions.iter().enumerate() {
            let Some(change) = self.change(model, transition) else { continue };
            let at = &transition.at & change.is_true();
            falls |= at.meets(&change.is_negative())?;
            rises |= at.meets(&!change.is_negative())?;
            if falls && rises {
                return Ok(false);
            }
            changed.push((index, at));
        }
        if is_open_ended && self.counted.is_none() && (falls || rises) {
            let terms = self
                .weights
                .iter()
                .map(|&(slot, weight)| self.term(&model.slots[slot].value, weight));
            let value = Int::sum(&model.logic, &terms.collect::<Vec<_>>());
            let is_far = if falls {
                value.is_less(&value.number(-FAR))
            } else {
                value.number(FAR).is_less(&value)
            };
            for (_, at) in &changed {
                if at.meets(&is_far)? {
                    return Ok(false);
                }
            }
        }
        for (index, at) in changed {
            transitions[index].at = &transitions[index].at & !at;
        }
        Ok(falls || rises)
    }
}

/// The cheapest come first.
fn candidates(model: &Model, transitions: &[Transition]) -> Result<Vec<Measure>> {
    let mut values = BTreeSet::new();
    for Transition { at, changes } in transitions {
        for (slot, new) in changes.iter().take(FEW_VALUES) {
            for n in [new, &model.slots[*slot].value] {
                values.extend(n.values(at, FEW_VALUES)?.into_iter().flatten());
            }
        }
    }
    // A move's changes to a sorted field are seen before it is sorted, so only its sums mean anything.
    let all = 0..model.slots.len();
    let is_in_place = |&slot: &usize| !model.program.fields[model.slots[slot].field].sorted;
    let in_place: Vec<_> = all.clone().filter(is_in_place).collect();
    let mut groups: Vec<Vec<usize>> = in_place.iter().map(|&slot| vec![slot]).collect();
    for field in 0..model.program.fields.len() {
        groups.push(all.clone().filter(|&slot| model.slots[slot].field == field).collect());
    }
    groups.push(all.collect());
    let mut measures = Vec::new();
    for group in groups {
        let weights: Vec<_> = group.into_iter().map(|slot| (slot, 1)).collect();
        let counted =
            [None].into_iter().chain(values.iter().take(2 * FEW_VALUES).cloned().map(Some));
        measures.extend(counted.map(|counted| Measure { weights: weights.clone(), counted }));
    }
    if in_place.len() <= MOST_PAIRED {
        for (index, &b) in in_place.iter().enumerate() {
            for &a in &in_place[..index] {
                for (of_a, of_b) in [(1, 1), (1, -1), (2, 1), (1, 2)] {
                    measures.push(Measure { weights: vec![(a, of_a), (b, of_b)], counted: None });
                }
            }
        }
    }
    Ok(measures)
}

/// `is_open_ended` says of a field that its range ends only where 64 bits do.
pub(super) fn all_make_progress(
    model: &Model,
    mut transitions: Vec<Transition>,
    is_open_ended: &dyn Fn(usize) -> bool,
) -> Result<bool> {
    let mut measures = candidates(model, &transitions)?;
    loop {
        let before = measures.len();
        let mut unused = Vec::new();
        for measure in measures {
            transitions.retain(|it| it.at.as_constant() != Some(false));
            let is_open_ended =
                measure.weights.iter().any(|it| is_open_ended(model.slots[it.0].field));
            if !measure.set_aside(model, &mut transitions, is_open_ended)? {
                unused.push(measure);
            }
        }
        transitions.retain(|it| it.at.as_constant() != Some(false));
        if transitions.is_empty() || unused.len() == before {
            return model.logic.within_caps().map(|()| transitions.is_empty());
        }
        measures = unused;
    }
}
