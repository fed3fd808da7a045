//! The rules that play a graph.

use std::sync::Arc;

use super::arrows::{Arrows, plain_number};
use crate::game::{Budget, Result, SourceFile};
use crate::lang::{Extras, List, Names, NoIncludes, Program, load};

/// The arrows from node `n` are those from `first[n]` up to `first[n + 1]`. Of several weighted
/// arrows between two nodes, each player has use for just one.
const RULES: &str = r#""""A token moves along the arrows of a graph."""
const nodes = [0]
const first = [0]
const target = [0]
const cheapest = [0]
const dearest = [0]
state node: 0..len(first) - 2 = nodes[0]

move to(arrow in range(first[node], first[node + 1])):
    node = target[arrow]
"#;
const COSTS: &str = "    cost cheapest[arrow] if player == 0 else dearest[arrow]\n";

pub(super) fn program(
    arrows: Arrows,
    file: &str,
    extras: &Extras,
    budget: &Budget,
) -> Result<Program> {
    let Arrows { names, mut ends, weights, .. } = arrows;
    budget.admit(128 * names.len() as u64 + 12 * ends.len() as u64 + 16 * weights.len() as u64)?;
    let text = [RULES, if weights.is_empty() { "impartial\n" } else { COSTS }].concat();
    let mut program = load(SourceFile { name: file.into(), text }, &mut NoIncludes, extras)?;

    let (nodes, names) = numbered(names);
    ends.iter_mut().for_each(|end| *end = (nodes[end.0 as usize], nodes[end.1 as usize]));
    let (starts, grouped) = group(names.len(), &ends, &weights);
    drop((ends, weights));
    budget.poll()?;
    let nodes = nodes.into_iter().map(i64::from).collect();
    let lists = [nodes].into_iter().chain(merge_repeats(&starts, grouped));
    for (index, list) in lists.enumerate() {
        program.set_const(index, List::from_ints(list).into());
    }
    program.names = Some(Arc::new(Names(names)));
    Ok(program)
}

/// The value of `node` for each name, and the name for each value. Nodes that are numbered with
/// few gaps keep their numbers, so that formulas over them mean what they seem to.
fn numbered(names: Vec<String>) -> (Vec<u32>, Vec<Option<String>>) {
    let most = (4 * names.len() + 1024).min(i32::MAX as usize) as u32;
    let numbers = names.iter().map(|name| plain_number(name).filter(|&number| number <= most));
    let nodes: Vec<_> =
        numbers.collect::<Option<_>>().unwrap_or_else(|| (0..names.len() as u32).collect());
    let mut by_value = vec![None; nodes.iter().max().map_or(0, |&last| last as usize + 1)];
    nodes.iter().zip(names).for_each(|(&node, name)| by_value[node as usize] = Some(name));
    (nodes, by_value)
}

/// Targets and weights by source, in the file's order, and where each source's begin.
fn group(count: usize, ends: &[(u32, u32)], weights: &[i64]) -> (Vec<u32>, (Vec<i64>, Vec<i64>)) {
    let mut starts = vec![0u32; count + 2];
    ends.iter().for_each(|&(from, _)| starts[from as usize + 2] += 1);
    (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
    let (mut targets, mut grouped) = (vec![0; ends.len()], vec![0; weights.len()]);
    for (arrow, &(from, to)) in ends.iter().enumerate() {
        let next = &mut starts[from as usize + 1];
        targets[*next as usize] = to.into();
        if let Some(&weight) = weights.get(arrow) {
            grouped[*next as usize] = weight;
        }
        *next += 1;
    }
    starts.pop();
    (starts, (targets, grouped))
}

/// `first`, `target`, `cheapest` and `dearest`, with one arrow at most between two nodes.
fn merge_repeats(
    starts: &[u32],
    (mut target, mut cheapest): (Vec<i64>, Vec<i64>),
) -> [Vec<i64>; 4] {
    let (mut first, mut dearest, mut kept) = (vec![0], cheapest.clone(), 0);
    // For each node, one past the place of the latest arrow to it.
    let mut latest = vec![0u32; starts.len()];
    for span in starts.windows(2) {
        let own = kept;
        for arrow in span[0] as usize..span[1] as usize {
            let (to, weight) = (target[arrow], cheapest.get(arrow).copied());
            let is_new = latest[to as usize] as usize <= own;
            if is_new {
                target[kept] = to;
                kept += 1;
                latest[to as usize] = kept as u32;
            }
            let place = latest[to as usize] as usize - 1;
            if let Some(weight) = weight {
                cheapest[place] = if is_new { weight } else { weight.min(cheapest[place]) };
                dearest[place] = if is_new { weight } else { weight.max(dearest[place]) };
            }
        }
        first.push(kept as i64);
    }
    [&mut target, &mut cheapest, &mut dearest].into_iter().for_each(|list| list.truncate(kept));
    [first, target, cheapest, dearest]
}
