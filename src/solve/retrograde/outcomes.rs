//! Outcomes in a graph with cycles, by counting down from the ends, one distance at a time.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::graph::Graph;
use super::parents::{Parents, Shard};
use super::{Worths, sweeps};
use crate::game::{Goal, Key, Player, Result, Worth};
use crate::solve::crew::{Crew, Worker};
use crate::solve::memory;

/// A position's number in 31 bits, then whether the player to move wins.
#[derive(Clone, Copy)]
struct Decided(u32);

impl Decided {
    fn new(id: u32, won: bool) -> Self {
        Self(id << 1 | u32::from(won))
    }

    fn id(self) -> u32 {
        self.0 >> 1
    }

    fn won(self) -> bool {
        self.0 & 1 == 1
    }
}

/// Returns whether memory was so short that it took sweeps.
pub(super) fn solve<K: Key>(
    crew: &mut Crew<K>,
    graph: &mut Graph<K>,
    goal: Goal,
    worths: &mut Worths,
) -> Result<bool> {
    let (space, traits) = (crew.space.clone(), crew.traits);
    let endless_winner = traits.endless_winner.filter(|_| !traits.puzzle);
    let swept = endless_winner.is_none() && !Parents::fit(crew, graph);
    if swept {
        sweeps::force_ends(crew, graph, goal, worths)?;
    } else {
        let parents = Parents::reverse(crew, graph, worths)?;
        force_ends(crew, &parents, goal, worths)?;
        if let Some(winner) = endless_winner {
            let mover = |id| space.mover(graph.positions.key(id));
            force_draws(crew.lead(), &parents, winner, mover, worths)?;
        }
    }
    for id in worths.ids() {
        if worths.get(id).is_none() {
            let value = match endless_winner {
                Some(winner) if space.mover(graph.positions.key(id)) == winner => 1,
                Some(_) => -1,
                None => -i64::from(traits.puzzle),
            };
            worths.set(id, Worth::plain(value), &crew.budget)?;
        }
    }
    Ok(swept)
}

/// Solves the positions from which a player can force a win in a finite number of moves.
fn force_ends<K: Key>(
    crew: &mut Crew<K>,
    parents: &Parents,
    goal: Goal,
    worths: &mut Worths,
) -> Result<()> {
    // Positions that are solved already join in when the count reaches their distance.
    let mut seeds = Vec::new();
    for id in worths.ids() {
        if let Some(worth) = worths.get(id).filter(|worth| worth.value != 0)
            && let Some(distance) = worth.finite_distance().or((goal == Goal::Outcome).then_some(0))
        {
            memory::push(&mut seeds, (distance, Decided::new(id, worth.value > 0)), &crew.budget)?;
        }
    }
    seeds.sort_by_key(|&(distance, _)| Reverse(distance));

    let (mut frontier, mut distance) = (Vec::new(), 0);
    let mut found = vec![Vec::new(); parents.shards.len()];
    loop {
        if frontier.is_empty() {
            let Some(&(nearest, _)) = seeds.last() else { return Ok(()) };
            distance = nearest;
        }
        while let Some((_, seed)) = seeds.pop_if(|(at, _)| *at == distance) {
            memory::push(&mut frontier, seed, &crew.budget)?;
        }
        let tasks = parents.shards.iter().zip(&mut found);
        crew.map(crew.threads_for(frontier.len()), tasks, |worker, (shard, found)| {
            *found = step(worker, shard, &parents.open_moves, &frontier, std::mem::take(found))?;
            Ok(())
        })?;
        frontier.clear();
        for found in &mut found {
            memory::reserve(&mut frontier, found.len(), &crew.budget)?;
            frontier.append(found);
        }
        distance += 1;
        // In this order rows are read from front to back, and neighbours share many parents.
        frontier.sort_unstable_by_key(|decided| decided.0);
        let reported = if goal == Goal::Distance { distance } else { Worth::NO_DISTANCE };
        for decided in &frontier {
            let value = if decided.won() { 1 } else { -1 };
            worths.set(decided.id(), Worth { value, distance: reported }, &crew.budget)?;
        }
    }
}

/// Adds to `found` the positions of `shard` that `frontier` decides.
fn step<K: Key>(
    worker: &mut Worker<K>,
    shard: &Shard,
    open_moves: &[AtomicU32],
    frontier: &[Decided],
    mut found: Vec<Decided>,
) -> Result<Vec<Decided>> {
    const AHEAD: usize = 4;
    for (index, child) in frontier.iter().enumerate() {
        if let Some(later) = frontier.get(index + 3 * AHEAD) {
            shard.prefetch(frontier[index + 2 * AHEAD].id(), later.id());
            let soon = shard.row(frontier[index + AHEAD].id()).links();
            soon.for_each(|link| memory::prefetch(open_moves, link.id() as usize));
        }
        let links = shard.row(child.id()).links();
        worker.tick(1 + links.len() / 4)?;
        memory::reserve(&mut found, links.len(), &worker.budget)?;
        for link in links {
            let open = &open_moves[link.id() as usize];
            let (before, wins) = (open.load(Relaxed), child.won() == link.again());
            let after = if wins { 0 } else { before.saturating_sub(1) };
            open.store(after, Relaxed);
            if (before != 0) & (after == 0) {
                found.push(Decided::new(link.id(), wins));
            }
        }
    }
    Ok(found)
}

/// Solves the positions from which the player who would lose endless play can force a drawn end.
/// The moves that `winner` still has open are just those that do not lose.
fn force_draws<K: Key>(
    worker: &mut Worker<K>,
    parents: &Parents,
    winner: Player,
    mover: impl Fn(u32) -> Player,
    worths: &mut Worths,
) -> Result<()> {
    let draw = Worth::plain(0);
    let mut draws: Vec<_> = worths.ids().filter(|&id| worths.get(id) == Some(draw)).collect();
    while let Some(child) = draws.pop() {
        for link in parents.shards.iter().flat_map(|shard| shard.row(child).links()) {
            worker.tick(1)?;
            let open = &parents.open_moves[link.id() as usize];
            let Some(fewer) = open.load(Relaxed).checked_sub(1) else { continue };
            let after = if mover(link.id()) == winner { fewer } else { 0 };
            open.store(after, Relaxed);
            if after == 0 {
                worths.set(link.id(), draw, &worker.budget)?;
                memory::push(&mut draws, link.id(), &worker.budget)?;
            }
        }
    }
    Ok(())
}
