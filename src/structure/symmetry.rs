//! Proves that a symmetry commutes with the rules: a position and its image end alike, and the
//! moves of the image lead to the images of the position's children.

use std::sync::Arc;

use super::model::{Branch, Model, unproved};
use super::{Domain, EFFORT, Proved, attempt};
use crate::game::{Budget, Result};
use crate::lang::Setup;
use crate::lang::ir::{EndResult, EndRule, Symmetry};
use crate::symbolic::integer::Int;
use crate::symbolic::logic::Bit;
use crate::symbolic::symbol::{Symbol, beyond};

/// Proves the symmetries with these numbers.
pub(crate) fn prove_symmetries(
    setup: &Arc<Setup>,
    domain: &Domain,
    symmetries: &[usize],
    budget: &Budget,
) -> Result<Proved> {
    let allowance = budget.with_effort(EFFORT);
    attempt(&allowance, || {
        let mut model = Model::new(setup, domain, &allowance)?;
        if model.program.fields.iter().any(|field| field.sorted) {
            return Err(beyond("a sorted field"));
        }
        // The moves match, so both sides are stuck or neither is.
        model.run.stuck = model.unknowns.truth()?;
        for player in model.players() {
            let own = Behaviour::of(&mut model, None, player)?;
            for &number in symmetries {
                model.prove_symmetry(&setup.program.symmetries[number], &own, player)?;
            }
        }
        model.logic.within_caps()
    })
}

/// Where a child is made, and its integers.
type FlatChild = (Bit, Vec<Int>);

/// A move whose children are rows of integers.
#[derive(Clone)]
pub(super) struct FlatMove {
    pub legal: Bit,
    again: Bit,
    weight: Int,
    pub children: Vec<FlatChild>,
}

/// A run of end rules with one result, and tests of which any ends the game with it.
struct End {
    tests: Vec<Bit>,
    value: Option<Int>,
}

/// How every position plays, with one player to move.
pub(super) struct Behaviour {
    pub moves: Vec<FlatMove>,
    ends: Vec<End>,
    pub faults: Bit,
}

impl Behaviour {
    /// By default at the model's own positions.
    pub fn of(model: &mut Model, ints: Option<&[Int]>, player: i64) -> Result<Self> {
        let fields = model.fields(ints.unwrap_or(&model.values()));
        model.run.player = player.into();
        let mut moves = Vec::new();
        for Branch { legal, again, weight, children } in
            model.moves(&fields, &model.logic.constant(true))?
        {
            let flat = children.into_iter().map(|(made, child)| Ok((made, model.ints(&child)?)));
            moves.push(FlatMove { legal, again, weight, children: flat.collect::<Result<_>>()? });
        }
        let is_alike = |a: &EndRule, b: &EndRule| {
            use EndResult::{Draw, End, Lose, Win};
            matches!((&a.result, &b.result), (Win, Win) | (Lose, Lose) | (Draw, Draw) | (End, End))
        };
        let runs = model.program.ends.chunk_by(is_alike);
        let ends = runs.map(|rules| model.end(rules, &fields)).collect::<Result<_>>()?;
        Ok(Self { moves, ends, faults: model.take_faults() })
    }
}

impl FlatMove {
    fn is_same(&self, other: &Self) -> bool {
        let is_same_child = |(a, b): (&FlatChild, &FlatChild)| {
            a.0.is_same(&b.0) && a.1.iter().zip(&b.1).all(|(a, b)| a.is_same(b))
        };
        self.legal.is_same(&other.legal)
            && self.again.is_same(&other.again)
            && self.weight.is_same(&other.weight)
            && self.children.len() == other.children.len()
            && self.children.iter().zip(&other.children).all(is_same_child)
    }

    /// Those of some positions at which the other is legal and does the same.
    fn matched_by(&self, other: &Self, at: &Bit) -> Result<Bit> {
        if self.children.len() != other.children.len() {
            return Ok(at.logic().constant(false));
        }
        let mut same = at & &other.legal & !(&self.again ^ &other.again);
        same = same & self.weight.equals(&other.weight);
        for ((made, ints), (other_made, others)) in self.children.iter().zip(&other.children) {
            same = same & !(made ^ other_made);
            for (a, b) in ints.iter().zip(others).filter(|(a, b)| !a.is_same(b)) {
                if !same.is_possible()? {
                    return Ok(same);
                }
                same = same & (!made | a.equals(b));
            }
        }
        Ok(same)
    }
}

/// Whether, at every position, each move of either list does what some move of the other does.
pub(super) fn have_same_moves(a: &[FlatMove], b: &[FlatMove]) -> Result<bool> {
    for (moves, others) in [(a, b), (b, a)] {
        for own in moves.iter().filter(|own| !others.iter().any(|other| own.is_same(other))) {
            let mut unmatched = own.legal.clone();
            for other in others {
                if unmatched.meets(&other.legal)? {
                    unmatched = !own.matched_by(other, &unmatched)? & unmatched;
                }
            }
            if unmatched.is_possible()? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

impl Model<'_> {
    fn end(&mut self, rules: &[EndRule], fields: &[Symbol]) -> Result<End> {
        let (everywhere, mut tests) = (self.logic.constant(true), Vec::new());
        for rule in rules {
            self.run.begin(&everywhere, fields, &[], rule.condition.locals);
            self.run.disjuncts(&rule.condition.expr, &mut tests)?;
        }
        let mut value = None;
        if let EndResult::Winner(result) | EndResult::Score(result) = &rules[0].result {
            let ends = self.logic.any(tests.iter().cloned());
            if ends.is_possible()? {
                let result = self.run.thunk(&ends, fields, result)?.int(&self.logic)?;
                value = Some(Int::choose(&ends, &result, &result.number(0)));
            }
        }
        Ok(End { tests, value })
    }

    fn ends_alike(&self, a: &End, b: &End) -> bool {
        let has_all =
            |a: &End, b: &End| b.tests.iter().all(|b| a.tests.iter().any(|a| a.is_same(b)));
        let joined = |end: &End| self.logic.any(end.tests.iter().cloned());
        let values = a.value.as_ref().zip(b.value.as_ref());
        (has_all(a, b) && has_all(b, a) || joined(a).is_same(&joined(b)))
            && values.is_none_or(|(a, b)| a.is_same(b))
    }

    fn image(&mut self, symmetry: &Symmetry, ints: &[Int], at: &Bit) -> Result<Vec<Int>> {
        self.run.begin(at, &self.fields(ints), &[], symmetry.body.locals);
        let image = self.run.body(&symmetry.body)?;
        // A solver that came to such a position would report the error.
        self.run.faults.clear();
        image.map_or(Ok(ints.to_vec()), |fields| self.ints(&fields))
    }

    fn prove_symmetry(&mut self, symmetry: &Symmetry, own: &Behaviour, player: i64) -> Result<()> {
        self.run.player = player.into();
        let image = self.image(symmetry, &self.values(), &self.logic.constant(true))?;
        let other = Behaviour::of(self, Some(&image), player)?;
        let mut moves = own.moves.clone();
        for FlatMove { legal, again, children, .. } in &mut moves {
            let next = if self.program.puzzle { player } else { 1 - player };
            self.run.player = Symbol::choose(again, &player.into(), &next.into())?;
            for (made, child) in children {
                *child = self.image(symmetry, child, &(&*legal & &*made))?;
            }
        }
        if !own.faults.is_same(&other.faults) {
            Err(unproved("the rules can fail in a position and not in its image"))
        } else if !own.ends.iter().zip(&other.ends).all(|(a, b)| self.ends_alike(a, b)) {
            Err(unproved("a position and its image can end differently"))
        } else if !have_same_moves(&moves, &other.moves)? {
            Err(unproved("a position and its image can have different moves"))
        } else {
            Ok(())
        }
    }
}
