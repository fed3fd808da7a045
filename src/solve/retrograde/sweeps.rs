//! Outcomes in a graph with cycles whose reversed moves do not fit in memory. Each distance takes a
//! sweep over all the unsolved positions, so this is many times slower than counting down.

use super::Worths;
use super::graph::{Graph, Scratch};
use crate::game::{Goal, Key, Player, Result, Worth};
use crate::solve::backup;
use crate::solve::crew::Crew;

/// Blocks that each thread looks at before the results are written down.
const ROUND_BLOCKS: usize = 64;

/// Solves the positions from which a player can force a win in a finite number of moves.
pub(super) fn force_ends<K: Key>(
    crew: &mut Crew<K>,
    graph: &Graph<K>,
    goal: Goal,
    worths: &mut Worths,
) -> Result<()> {
    let threads = crew.threads_for(worths.codes.len());
    let round = (threads * ROUND_BLOCKS) << graph.block_bits;
    // No unsolved position is nearer to the end than this, so a win one move further is the quickest.
    let mut nearest = 1;
    loop {
        let (mut progress, mut next_win) = (false, None);
        for first in worths.ids().step_by(round) {
            let ids = first..worths.ids().end.min(first.saturating_add(round as u32));
            let blocks = ids.clone().step_by(1 << graph.block_bits);
            let found = crew.map(threads, blocks, |worker, first| {
                let (mut found, mut scratch) = (Vec::new(), Scratch::default());
                let block = first..ids.end.min(first + (1 << graph.block_bits));
                for id in block.filter(|&id| worths.get(id).is_none()) {
                    // An unsolved child counts as a draw: it allows a win, and prevents a loss.
                    let worth = |child| worths.get(child).unwrap_or(Worth::plain(0));
                    let moves = graph.row(id, worker, &mut scratch)?.moves();
                    let moves = moves.map(|(child, edge)| (edge, worth(child)));
                    let best = backup::combine(goal, Player::First, moves, &mut Vec::new())?;
                    found.extend((best.value != 0).then_some((id, best)));
                }
                Ok(found)
            })?;
            for (id, worth) in found.into_iter().flatten() {
                if goal == Goal::Outcome || worth.value < 0 || worth.distance <= nearest + 1 {
                    worths.set(id, worth, &crew.budget)?;
                    progress = true;
                } else {
                    next_win = Some(worth.distance.min(next_win.unwrap_or(u32::MAX)));
                }
            }
        }
        nearest = match next_win {
            _ if progress => nearest + 1,
            Some(distance) => distance,
            None => return Ok(()),
        };
    }
}
