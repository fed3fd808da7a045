//! Costs in a graph with cycles, in Dijkstra order on cost and then distance.
//!
//! A move adds one to the distance, so even a free move leads strictly down that order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::Ordering::Relaxed;

use super::Worths;
use super::graph::Graph;
use super::parents::Parents;
use crate::game::{Budget, Goal, Key, Player, Result, Worth};
use crate::solve::crew::Crew;
use crate::solve::{backup, memory};

type Entry = Reverse<(i64, u32, u32)>;

pub(super) fn solve<K: Key>(
    crew: &mut Crew<K>,
    graph: &mut Graph<K>,
    worths: &mut Worths,
) -> Result<()> {
    let Parents { shards, open_moves } = Parents::reverse(crew, graph, worths)?;
    let worker = crew.lead();
    let infinite = Worth::plain(Worth::INFINITE);
    let mut queue = BinaryHeap::new();
    // The best move seen so far from each unsolved position.
    let mut best = memory::table(worths.codes.len(), infinite, &worker.budget)?;
    for id in worths.ids() {
        let mover = worker.mover(Goal::Cost, graph.positions.key(id));
        best[id as usize] = worths.get(id).unwrap_or(backup::worst(Goal::Cost, mover));
        if let Some(worth) = worths.get(id).filter(|&worth| worth != infinite) {
            enqueue(&mut queue, id, worth, &worker.budget)?;
        }
    }
    while let Some(Reverse((value, distance, child))) = queue.pop() {
        let worth = Worth { value, distance };
        if best[child as usize] != worth {
            continue;
        }
        worths.set(child, worth, &worker.budget)?;
        for (id, edge) in shards.iter().flat_map(|shard| shard.row(child).moves()) {
            worker.tick(4)?;
            let mover = worker.mover(Goal::Cost, graph.positions.key(id));
            let before = best[id as usize];
            let after = backup::better(Goal::Cost, mover, before, Goal::Cost.through(edge, worth)?);
            best[id as usize] = after;
            let ready = match mover {
                Player::First => after != before,
                Player::Second => open_moves[id as usize].fetch_sub(1, Relaxed) == 1,
            };
            if ready {
                enqueue(&mut queue, id, after, &worker.budget)?;
            }
        }
    }
    for id in worths.ids() {
        if worths.get(id).is_none() {
            worths.set(id, infinite, &worker.budget)?;
        }
    }
    Ok(())
}

fn enqueue(queue: &mut BinaryHeap<Entry>, id: u32, worth: Worth, budget: &Budget) -> Result<()> {
    if queue.len() == queue.capacity() {
        memory::admit::<Entry>(queue.len(), budget)?;
    }
    queue.push(Reverse((worth.value, worth.distance, id)));
    Ok(())
}
