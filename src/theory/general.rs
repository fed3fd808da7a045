//! One proof for all the params that a sweep or a judge brings.

use std::sync::{Arc, Mutex};

use hashbrown::HashMap;

use super::{Proof, prove_for_all};
use crate::compile::Variant;
use crate::game::{Budget, Result};
use crate::lang::{Position, Setup, Value};

/// The first attempt comes with this game, and later ones whenever another param starts to vary.
const FIRST_ATTEMPT: u64 = 4;
const EFFORT: u64 = 100_000_000;
const NODES: usize = 1 << 21;

/// For each theory.
#[derive(Default)]
pub(super) struct Generalisations(Mutex<HashMap<usize, General>>);

struct General {
    first: Arc<Setup>,
    games: u64,
    /// The params that have differed from those of the first game.
    unknown: Vec<usize>,
    /// For those, unless it has not been tried.
    proof: Option<Option<Proof>>,
}

impl Generalisations {
    /// A proof that holds under this game's params, if one for many games is known or worth making.
    pub fn proof(
        &self,
        variant: &Variant,
        theory: usize,
        shape: &Position,
        budget: &Budget,
    ) -> Result<Option<Proof>> {
        let (Ok(mut all), setup) = (self.0.lock(), &variant.setup) else { return Ok(None) };
        let fresh = || General { first: setup.clone(), games: 0, unknown: Vec::new(), proof: None };
        let General { first, games, unknown, proof } = all.entry(theory).or_insert_with(fresh);
        if !first.given.iter().map(|it| it.0).eq(setup.given.iter().map(|it| it.0)) {
            return Ok(None);
        }
        for ((index, value), (_, old)) in setup.given.iter().zip(&first.given) {
            let is_natural = value.as_list().is_none() && *value >= Value::Int(0);
            match (unknown.contains(index), value == old, is_natural) {
                (true, _, true) | (false, true, _) => {}
                (false, false, true) => {
                    unknown.push(*index);
                    proof.take_if(|proof| proof.is_some());
                }
                (.., false) => return Ok(None),
            }
        }
        *games += 1;
        if proof.is_none() && *games >= FIRST_ATTEMPT && !unknown.is_empty() {
            let allowance = budget.with_effort(EFFORT);
            let attempt = prove_for_all(variant, theory, shape, unknown, NODES, &allowance)?;
            budget.poll()?;
            *proof = Some(attempt.if_proved());
        }
        Ok(proof.iter().flatten().filter(|it| it.suits(shape)).find_map(Proof::if_proved))
    }
}
