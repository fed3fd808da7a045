//! Markov chains, by eliminating one node at a time (Grassmann, Taksar and Heyman).
//!
//! The chance of leaving a node is the sum of its other arcs, and never 1 less that of staying. So
//! chances are not subtracted, and bounds stay close however slowly play ends.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::{HashMap, HashSet};

use super::model::Model;
use super::{Arithmetic, Fuel};
use crate::game::{Answered, decline};

struct Row<N> {
    constant: N,
    exit: Option<N>,
    /// With no arc to its own node.
    arcs: HashMap<u32, N>,
}

/// The model has one move at each node, and no flips. Play that cannot leave it is worth `endless`.
pub(super) fn solve<A: Arithmetic>(
    numbers: &A,
    model: &Model<A::Number>,
    endless: Option<&A::Number>,
    fuel: &mut Fuel,
) -> Answered<Vec<A::Number>> {
    fuel.burn(model.arcs.len() as u64)?;
    let add_to = |arcs: &mut HashMap<u32, A::Number>, to: u32, chance: A::Number| {
        arcs.entry(to).and_modify(|it| *it = numbers.add(it, &chance)).or_insert(chance);
    };
    let mut rows = Vec::with_capacity(model.len());
    let mut sources = vec![HashSet::new(); model.len()];
    for (node, only) in model.moves.iter().enumerate() {
        let mut arcs = HashMap::new();
        for arc in model.arcs_of(node).iter().filter(|arc| arc.to as usize != node) {
            add_to(&mut arcs, arc.to, numbers.chance(arc.odds));
            sources[arc.to as usize].insert(node as u32);
        }
        rows.push(Row { constant: only.constant.clone(), exit: only.exit.clone(), arcs });
    }

    // The node that adds the fewest arcs goes first (Markowitz). Of equals, one whose neighbours have not
    // just gone, so that a chain is halved again and again.
    let mut changes = vec![0u32; model.len()];
    let price = |row: &Row<_>, sources: &HashSet<u32>| row.arcs.len() * sources.len();
    let mut queue: BinaryHeap<_> = (0..model.len())
        .map(|node| Reverse((price(&rows[node], &sources[node]), 0, node)))
        .collect();
    let mut eliminated = Vec::with_capacity(model.len());
    while let Some(Reverse((_, changed, node))) = queue.pop() {
        if changed != changes[node] {
            continue;
        }
        // In order, since rounding depends on it.
        let mut arcs: Vec<_> = std::mem::take(&mut rows[node].arcs).into_iter().collect();
        arcs.sort_unstable_by_key(|arc| arc.0);
        let Row { constant, exit, .. } = &mut rows[node];
        let chances = exit.iter().chain(arcs.iter().map(|arc| &arc.1)).cloned();
        match (chances.reduce(|sum, chance| numbers.add(&sum, &chance)), endless) {
            (Some(total), _) => {
                *constant = numbers.div(constant, &total);
                let chances = exit.iter_mut().chain(arcs.iter_mut().map(|arc| &mut arc.1));
                chances.for_each(|chance| *chance = numbers.div(chance, &total));
            }
            (None, Some(endless)) => {
                (*constant, *exit) = (endless.clone(), Some(numbers.integer(1)))
            }
            (None, None) => return decline("play does not leave a cycle"),
        }
        let (constant, exit) = (constant.clone(), exit.clone());
        let parents = std::mem::take(&mut sources[node]);
        let work = numbers.work(&constant).max(arcs.first().map_or(0, |it| numbers.work(&it.1)));
        for &parent in &parents {
            fuel.burn(work * (2 + arcs.len() as u64))?;
            let row = &mut rows[parent as usize];
            let Some(through) = row.arcs.remove(&(node as u32)) else { continue };
            row.constant = numbers.add(&row.constant, &numbers.mul(&constant, &through));
            if let Some(more) = exit.as_ref().map(|exit| numbers.mul(exit, &through)) {
                row.exit =
                    Some(row.exit.as_ref().map_or(more.clone(), |it| numbers.add(it, &more)));
            }
            for (to, chance) in arcs.iter().filter(|arc| arc.0 != parent) {
                add_to(&mut row.arcs, *to, numbers.mul(chance, &through));
                sources[*to as usize].insert(parent);
            }
        }
        arcs.iter().for_each(|arc| _ = sources[arc.0 as usize].remove(&(node as u32)));
        for neighbour in
            parents.into_iter().chain(arcs.iter().map(|arc| arc.0)).map(|it| it as usize)
        {
            changes[neighbour] = eliminated.len() as u32 + 1;
            queue.push(Reverse((
                price(&rows[neighbour], &sources[neighbour]),
                changes[neighbour],
                neighbour,
            )));
        }
        changes[node] = u32::MAX;
        eliminated.push((node, arcs));
    }

    let mut values: Vec<_> = rows.into_iter().map(|row| row.constant).collect();
    for (node, arcs) in eliminated.into_iter().rev() {
        for (to, chance) in arcs {
            fuel.burn(numbers.work(&chance))?;
            values[node] = numbers.add(&values[node], &numbers.mul(&values[to as usize], &chance));
        }
    }
    Ok(values)
}
