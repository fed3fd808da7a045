//! Solves a component that has cycles, after seeing where play can go on for ever.
//!
//! There a move may keep the value and lead nowhere. So such nodes get *ranks*, and best play can always
//! come, with some chance, to a lower one. Where any move that keeps the value will do, the rank is 0.

use super::model::{Aim, Attractor, Model};
use super::{Arithmetic, Fuel, Stakes, end_components, strategies};
use crate::game::{Answered, Kind, Player};

pub(super) enum Solved<N> {
    /// There are no ranks if all would be 0.
    Values(Vec<N>, Vec<u32>),
    /// The node and the place among its moves of one that gains points for ever.
    EndlessGain(usize, usize),
}

/// `mover` is that of node 0.
pub(super) fn solve<A: Arithmetic>(
    numbers: &A,
    stakes: Stakes,
    model: &Model<A::Number>,
    mover: Player,
    fuel: &mut Fuel,
) -> Answered<Solved<A::Number>> {
    let is_infinite = |number: usize| numbers.is_infinite(&model.moves[number].constant);
    if always_ends(model) && !(0..model.moves.len()).any(is_infinite) {
        return Ok(Solved::Values(numbers.solve(model, None, fuel)?, Vec::new()));
    }
    let endless = stakes.endless(numbers, mover);
    if stakes.0.kind != Kind::Cost {
        if let Some(number) = endless_gain(stakes, model, fuel)? {
            let node =
                (0..model.len()).find(|&it| model.moves_of(it).contains(&number)).unwrap_or(0);
            return Ok(Solved::EndlessGain(node, number - model.moves_of(node).start));
        }
        let values = numbers.solve(model, Some(&endless), fuel)?;
        let ranks = ranks(numbers, model, &values, &endless);
        return Ok(Solved::Values(values, ranks));
    }
    let traps = traps(model, &is_infinite, fuel)?;
    let finite = model.keeping(numbers, |node, number| {
        let is_safe = model.arcs_of(number).iter().all(|arc| traps[arc.to as usize] == 0);
        traps[node] == 0 && is_safe && !is_infinite(number)
    });
    let is_open = !always_ends(&finite);
    let mut values = numbers.solve(&finite, is_open.then_some(&endless), fuel)?;
    let mut ranks =
        if is_open { ranks(numbers, &finite, &values, &endless) } else { vec![0; values.len()] };
    for (node, trap) in traps.into_iter().enumerate().filter(|it| it.1 > 0) {
        (values[node], ranks[node]) = (numbers.infinite(), trap);
    }
    Ok(Solved::Values(values, ranks))
}

/// Whether play leaves the model for certain, whatever is chosen.
fn always_ends<N: Clone>(model: &Model<N>) -> bool {
    // Nodes come children first, so one pass often shows it.
    let mut ends = vec![false; model.len()];
    for _ in 0..2 {
        for node in 0..model.len() {
            ends[node] = ends[node]
                || model.moves_of(node).all(|number| {
                    model.moves[number].exit.is_some()
                        || model.arcs_of(number).iter().any(|arc| ends[arc.to as usize])
                });
        }
    }
    !ends.contains(&false) || !Attractor::to_exits(model, &|_| false).order.contains(&0)
}

/// A move that changes the score, and can be made for ever. A lone player who loses by it would leave.
fn endless_gain<N: Clone>(
    stakes: Stakes,
    model: &Model<N>,
    fuel: &mut Fuel,
) -> Answered<Option<usize>> {
    let can_leave = stakes.0.puzzle && model.moves.iter().any(|it| it.exit.is_some());
    let counts = |number: usize| matches!(model.moves[number].gains, [loses, gains] if gains || loses && !can_leave);
    if !(0..model.moves.len()).any(counts) {
        return Ok(None);
    }
    let (is_inside, _) = end_components::greatest(model, |_| true, fuel)?;
    Ok((0..model.moves.len()).find(|&number| is_inside[number] && counts(number)))
}

/// For each node of a cost game, 0 if it can be made to end with certainty, and otherwise a rank.
fn traps<N: Clone>(
    model: &Model<N>,
    is_infinite: &dyn Fn(usize) -> bool,
    fuel: &mut Fuel,
) -> Answered<Vec<u32>> {
    let mut ranks = vec![0; model.len()];
    loop {
        fuel.burn(8 * model.arcs.len() as u64)?;
        let top = ranks.iter().copied().max().unwrap_or(0);
        let aim = Aim {
            is_goal: &|node| ranks[node] > 0,
            is_willing: &|node| model.maximizes[node],
            is_allowed: &|_| true,
            reaches_goal: is_infinite,
        };
        let doomed = Attractor::new(model, aim);
        let aim = Aim {
            is_goal: &|_| false,
            is_willing: &|node| !model.maximizes[node],
            is_allowed: &|number| !doomed.leads_on[number],
            reaches_goal: &|number| model.moves[number].exit.is_some(),
        };
        let leaving = Attractor::new(model, aim);
        let mut has_grown = false;
        for (node, rank) in ranks.iter_mut().enumerate().filter(|it| *it.1 == 0) {
            if doomed.order[node] > 0 {
                *rank = top + doomed.order[node];
            } else if leaving.order[node] == 0 {
                *rank = top + model.len() as u32 + 2;
                has_grown = true;
            }
        }
        if !has_grown {
            return Ok(ranks);
        }
    }
}

/// A player who does better than by endless play leads on, and the other cannot help it.
fn ranks<A: Arithmetic>(
    numbers: &A,
    model: &Model<A::Number>,
    values: &[A::Number],
    endless: &A::Number,
) -> Vec<u32> {
    if model.moves.len() == model.len() {
        return vec![0; model.len()];
    }
    let worths: Vec<_> =
        (0..model.moves.len()).map(|it| model.value(numbers, it, values)).collect();
    let ties = strategies::ties(numbers, model, values, &worths);
    let places = model.copies().1;
    let other = model
        .arcs
        .iter()
        .any(|it| it.flips)
        .then(|| numbers.sub(&numbers.integer(model.whole), endless));
    let endless =
        |node: usize| other.as_ref().filter(|_| places[node][0] == u32::MAX).unwrap_or(endless);
    let is_above = |node: usize, up| numbers.is_better(&values[node], endless(node), up);
    let aim = Aim {
        is_goal: &|node| !is_above(node, true) && !is_above(node, false),
        is_willing: &|node| is_above(node, model.maximizes[node]),
        is_allowed: &|number| ties[number],
        reaches_goal: &|number| model.moves[number].exit.is_some(),
    };
    // Those that are worth just what endless play is come first, and get 0.
    Attractor::new(model, aim).order.into_iter().map(|it| it.saturating_sub(1)).collect()
}
