//! Solves a graph depth first, children before parents, until a cycle shows.

use super::Worths;
use super::graph::{Graph, Scratch};
use crate::game::{Goal, Key, Result, Worth};
use crate::solve::code::{self, OPEN, UNSOLVED};
use crate::solve::crew::Worker;
use crate::solve::{backup, memory};

/// Marks the entries of the stack that are on the current line.
const ENTERED: u32 = 1 << 31;

/// Solves every position, or returns a cycle. The worths set before it was found are right.
pub(super) fn solve<K: Key>(
    worker: &mut Worker<K>,
    graph: &Graph<K>,
    goal: Goal,
    worths: &mut Worths,
) -> Result<Option<Vec<K>>> {
    let (mut stack, mut scratch, mut values) = (Vec::new(), Scratch::default(), Vec::new());
    // Numbers are breadth first, so in this order most children are solved already.
    for root in worths.ids().rev() {
        stack.push(root);
        while let Some(entry) = stack.pop() {
            let id = entry & !ENTERED;
            if code::is_solved(worths.codes[id as usize]) {
                continue;
            }
            let row = graph.row(id, worker, &mut scratch)?;
            if entry & ENTERED == 0 {
                worths.codes[id as usize] = OPEN;
                memory::reserve(&mut stack, 1 + row.links().len(), &worker.budget)?;
                stack.push(id | ENTERED);
                let height = stack.len();
                for link in row.links() {
                    match worths.codes[link.id() as usize] {
                        UNSOLVED => stack.push(link.id()),
                        OPEN => return Ok(Some(abandon(graph, &stack, link.id(), worths))),
                        _ => {}
                    }
                }
                if stack.len() > height {
                    continue;
                }
                stack.pop();
            }
            let solved = |child| worths.get(child).unwrap_or(Worth::plain(0));
            let moves = row.moves().map(|(child, edge)| (edge, solved(child)));
            let mover = worker.mover(goal, graph.positions.key(id));
            let worth = backup::combine(goal, mover, moves, &mut values)?;
            worths.set(id, worth, &worker.budget)?;
        }
    }
    Ok(None)
}

/// Unmarks the current line, and returns the part of it from `repeated` on.
fn abandon<K: Key>(graph: &Graph<K>, stack: &[u32], repeated: u32, worths: &mut Worths) -> Vec<K> {
    let line = stack.iter().filter(|&entry| entry & ENTERED != 0).map(|entry| entry & !ENTERED);
    line.clone().for_each(|id| worths.codes[id as usize] = UNSOLVED);
    line.skip_while(|&id| id != repeated).map(|id| graph.positions.key(id)).collect()
}
