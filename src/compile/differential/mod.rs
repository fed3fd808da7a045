//! Native code against the interpreter, for tests and for the fuzzer.

mod forms;
mod generate;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;
use std::sync::Arc;

use super::native::WORTH_COMPILING;
use super::worker::Worker;
use super::{ClaimRunner, Guess, Packed, PackedChance, Variant};
use crate::game::{Budget, Children, Codec, Expanded, Expander, Key, Player, Result};
use crate::lang::{Machine, Position, Program, Setup};
pub(crate) use generate::Generator;

const LOW_LIMIT: usize = 2;
const CUT_SHORT: &str = "some parts";

/// How much of what the interpreter could do, native code did without bailing.
#[derive(Default, Debug)]
pub(crate) struct Coverage {
    possible: usize,
    native: usize,
}

/// Positions from seeded random games.
fn sample(machine: &mut Machine, count: usize) -> Vec<Position> {
    let Ok(start) = machine.start(&[], Player::First) else { return Vec::new() };
    let (mut positions, mut rng) = (vec![start], fastrand::Rng::with_seed(1));
    for _ in 0..count {
        let from = positions[rng.usize(positions.len() * 3 / 4..positions.len())].clone();
        let mut children = Vec::new();
        _ = machine.children(&from, &mut |played| {
            children.extend_from_slice(played.position.components());
            if children.len() < 30 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        positions.extend(
            rng.choice(children).filter(|child| format!("{:?}", child.fields).len() < 3000),
        );
    }
    positions
}

/// An expansion with its keys as positions, since interned keys differ.
fn expansion<K: Key>(worker: &mut Worker, position: &Position, limit: usize) -> Result<String> {
    let (key, mut children) = (worker.shared.unreduced_key(position)?, Children::<K>::default());
    let expanded = worker.expand(K::narrow(key), limit, &mut children)?;
    let positions: Vec<_> = children
        .keys
        .iter()
        .map(|key| worker.shared.variant.program().describe(&worker.position(key.widen())))
        .collect();
    let keys = if worker.shared.interner.is_none() { &children.keys[..] } else { &[] };
    if worker.shared.traits.has_parts && expanded == Expanded::Some {
        // The last sum may be cut short, so nothing reads these.
        return Ok(CUT_SHORT.into());
    }
    assert!(!matches!(expanded, Expanded::End(_)) || keys.is_empty());
    Ok(format!(
        "{expanded:?} {positions:?} {keys:?} {:?} {:?} {:?}",
        children.weights, children.again, children.prefers
    ))
}

/// Panics if the two differ. An error is a fault in the rules, or a cap.
pub(crate) fn compare(
    program: Program,
    positions: usize,
    budget: &Budget,
    coverage: &mut Coverage,
) -> Result<()> {
    let rules = program.flattened();
    // With so low a limit nothing is compiled.
    let plain_budget = budget.with_steps(30_000);
    let setup = Setup::new(Arc::new(program), &[], budget)?;
    let variant = Variant::new(setup.clone(), false, true)?;
    let mut machine = Machine::new(setup.clone(), plain_budget.clone());
    let positions = sample(&mut machine, positions);
    let mut guess = Guess::new(&variant).with_alphabet(&variant);
    positions.iter().for_each(|position| guess.include(&variant, position));
    if positions.is_empty() {
        return Ok(());
    }

    let plain = Packed::new(&variant, &guess, &plain_budget)?;
    let compiled = Packed::new(&variant, &guess, budget)?;
    compiled.0.count_steps(WORTH_COMPILING);
    let expand = if plain.is_wide() { expansion::<u128> } else { expansion::<u64> };
    let [mut plain, mut compiled] = [plain, compiled].map(|packed| Worker::new(packed.0));
    for (position, limit) in
        positions.iter().flat_map(|position| [(position, 1000), (position, LOW_LIMIT)])
    {
        let wanted = expand(&mut plain, position, limit);
        if wanted.as_ref().is_err_and(|error| error.kind().is_cap()) {
            continue;
        }
        if setup.program.draw.is_some() {
            if limit != LOW_LIMIT && wanted.is_ok() {
                let packed = Packed(compiled.shared.clone());
                coverage.possible += 1;
                coverage.native += usize::from(PackedChance::compare(packed, position)?);
            }
            continue;
        }
        let steps = compiled.interpreted_steps();
        let got = expand(&mut compiled, position, limit);
        budget.poll()?;
        // Native code may stop between two parts of a move that then skips or fails.
        if limit == LOW_LIMIT && got.as_deref().is_ok_and(|got| got == CUT_SHORT) {
            continue;
        }
        coverage.possible += usize::from(wanted.is_ok());
        coverage.native += usize::from(wanted.is_ok() && compiled.interpreted_steps() == steps);
        assert_eq!(
            got.map_err(|e| e.to_string()),
            wanted.map_err(|e| e.to_string()),
            "at {position:?} in\n{rules}"
        );
    }

    for theory in 0..setup.program.theories.len() {
        let mut runner = ClaimRunner::new(&setup, theory, budget, crate::game::Pace::Full);
        runner.compile();
        for position in &positions {
            let wanted = machine.claims(theory, position);
            if wanted.as_ref().is_err_and(|error| error.kind().is_cap()) {
                continue;
            }
            coverage.possible += usize::from(wanted.is_ok());
            if let Some(got) = runner.native_claims(position) {
                coverage.native += 1;
                assert_eq!(Some(got), wanted.ok(), "at {position:?} in\n{rules}");
            }
        }
    }
    Ok(())
}
