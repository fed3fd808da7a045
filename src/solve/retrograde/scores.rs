//! Scores in a graph with cycles, on none of which points are gained. Endless play scores 0.
//!
//! Strongly connected components are solved children first. In one, the ways out are taken from the
//! greatest stake down, and each settles what it can, as an end does for outcomes. The rest are worth 0.
//! A value that is not 0 gets a distance, which falls along best play until that leaves the component.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::Worths;
use super::graph::{Graph, Scratch};
use crate::game::{Edge, Error, ErrorKind, Goal, Key, Result, Worth};
use crate::solve::crew::Worker;
use crate::solve::{backup, memory};

pub(super) fn solve<K: Key>(
    worker: &mut Worker<K>,
    graph: &Graph<K>,
    worths: &mut Worths,
) -> Result<()> {
    let (count, mut scratch) = (worths.codes.len(), Scratch::default());
    let moves: usize = graph.blocks.iter().map(|block| block.moves()).sum();
    worker.budget.admit(32 * moves as u64 + 96 * count as u64)?;
    let mut open = DiGraph::<(), Edge>::with_capacity(count, moves);
    worths.ids().for_each(|_| _ = open.add_node(()));
    for id in worths.ids().filter(|&id| worths.get(id).is_none()) {
        for (child, edge) in graph.row(id, worker, &mut scratch)?.moves() {
            open.add_edge(id.into(), child.into(), edge);
        }
    }
    // For each position, how many of its moves may yet do better, and the longest of the others.
    let mut pending = memory::table(count, (0u32, 0u32), &worker.budget)?;
    for component in kosaraju_scc(&open) {
        let mut ways_out = Vec::new();
        for id in component.iter().map(|node| node.index() as u32) {
            if worths.get(id).is_some() {
                continue;
            }
            for (child, edge) in graph.row(id, worker, &mut scratch)?.moves() {
                pending[id as usize].0 += 1;
                match worths.get(child) {
                    Some(worth) => ways_out.push((id, Goal::Score.through(edge, worth)?)),
                    None if edge.weight != 0 => return Err(gains(worker, graph, &open, id, child)),
                    None => {}
                }
            }
        }
        ways_out.retain(|(_, worth)| worth.value != 0);
        ways_out.sort_by_key(|(_, worth)| worth.value.unsigned_abs());
        // What a move settles has the same stake, and so goes before any lesser way out.
        while let Some((id, result)) = ways_out.pop() {
            worker.tick(4)?;
            let (left, longest) = &mut pending[id as usize];
            *left -= 1;
            *longest = result.finite_distance().unwrap_or(0).max(*longest);
            if worths.get(id).is_some() || result.value < 0 && *left > 0 {
                continue;
            }
            let worth = Worth { value: result.value, distance: *longest };
            worths.set(id, worth, &worker.budget)?;
            let mut parents = open.neighbors_directed(id.into(), petgraph::Incoming).detach();
            while let Some((edge, parent)) = parents.next(&open) {
                // Positions of later components have no moves counted yet.
                if pending[parent.index()].0 > 0 {
                    ways_out.push((parent.index() as u32, Goal::Score.through(open[edge], worth)?));
                }
            }
        }
        for node in component {
            pending[node.index()].0 = 0;
            if worths.get(node.index() as u32).is_none() {
                worths.set(node.index() as u32, Worth::plain(0), &worker.budget)?;
            }
        }
    }
    Ok(())
}

#[cold]
fn gains<K: Key>(
    worker: &Worker<K>,
    graph: &Graph<K>,
    open: &DiGraph<(), Edge>,
    from: u32,
    to: u32,
) -> Error {
    let is_back = |node: NodeIndex| node.index() == from as usize;
    let way_back = petgraph::algo::astar(open, to.into(), is_back, |_| 1u32, |_| 0);
    let mut cycle = way_back.map_or(vec![from.into()], |(_, path)| path);
    cycle.rotate_right(1);
    let keys: Vec<_> = cycle.iter().map(|node| graph.positions.key(node.index() as u32)).collect();
    Error::new(
        ErrorKind::Rules,
        "play can cycle and gain points on the way, so there is no final score",
    )
    .note(backup::cycle_note(&*worker.space, &keys))
}
