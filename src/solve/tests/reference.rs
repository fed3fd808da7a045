//! The plain solver that every method is held equal to. It shares no code with them.

use std::collections::BTreeSet;

use super::random::{Game, Node};
use crate::game::{Goal, Player, Worth};

pub fn reachable(game: &Game, starts: &[usize]) -> BTreeSet<usize> {
    let (mut seen, mut waiting) = (BTreeSet::new(), starts.to_vec());
    while let Some(at) = waiting.pop() {
        if seen.insert(at) {
            waiting.extend(game.nodes[at].moves.iter().map(|&(child, _)| child));
        }
    }
    seen
}

/// Whether a cycle can be reached from `starts`.
pub fn cyclic(game: &Game, starts: &[usize]) -> bool {
    let finite = least_set(game, |node, set| node.moves.iter().all(|&(child, _)| set[child]));
    starts.iter().any(|&start| !finite[start])
}

/// The worth of each position, or `None` where it has none under this goal.
pub fn solve(game: &Game, goal: Goal) -> Vec<Option<Worth>> {
    match goal {
        Goal::Outcome => outcomes(game).map(|worth| Some(Worth::plain(worth.value))).collect(),
        Goal::Distance => outcomes(game).map(Some).collect(),
        Goal::Cost => costs(game),
        Goal::Score => scores(game),
        Goal::Grundy => iterate(game, None, |node, worths| {
            let child = |&(child, edge): &(usize, _)| Some((edge, worths[child]?.value));
            let moves: Vec<_> = node.moves.iter().map(child).collect::<Option<_>>()?;
            if moves.iter().any(|(edge, _)| edge.again) || moves.is_empty() && node.end != -1 {
                return None;
            }
            (0..).find(|mex| moves.iter().all(|(_, value)| value != mex)).map(Worth::plain)
        }),
    }
}

/// Each strongly connected component is played for ever more moves, with 0 for an unfinished game.
fn scores(game: &Game) -> Vec<Option<Worth>> {
    let mut graph = petgraph::graphmap::DiGraphMap::<usize, ()>::new();
    for (at, node) in game.nodes.iter().enumerate() {
        graph.add_node(at);
        node.moves.iter().for_each(|&(child, _)| _ = graph.add_edge(at, child, ()));
    }
    let mut scores = vec![None; game.nodes.len()];
    for component in petgraph::algo::kosaraju_scc(&graph) {
        let mut moves = component.iter().flat_map(|&at| &game.nodes[at].moves);
        let is_inside = |child| component.contains(child);
        if !moves
            .all(|(to, edge)| if is_inside(to) { edge.weight == 0 } else { scores[*to].is_some() })
        {
            continue;
        }
        let mut next = vec![0; component.len()];
        while component.iter().zip(&next).any(|(&at, &score)| scores[at] != Some(score)) {
            component.iter().zip(&next).for_each(|(&at, &score)| scores[at] = Some(score));
            for (&at, score) in component.iter().zip(&mut next) {
                let leads = game.nodes[at].moves.iter().map(|&(child, edge)| {
                    edge.weight + scores[child].unwrap() * if edge.again { 1 } else { -1 }
                });
                *score = leads.max().unwrap_or(game.nodes[at].end);
            }
        }
    }
    scores.into_iter().map(|score| score.map(Worth::plain)).collect()
}

/// Applies `rule` to all positions at once until nothing changes.
fn iterate<T: Clone + PartialEq>(game: &Game, start: T, rule: impl Fn(&Node, &[T]) -> T) -> Vec<T> {
    let mut values = vec![start; game.nodes.len()];
    loop {
        let next: Vec<_> = game.nodes.iter().map(|node| rule(node, &values)).collect();
        if next == values {
            return values;
        }
        values = next;
    }
}

fn least_set(game: &Game, belongs: impl Fn(&Node, &[bool]) -> bool) -> Vec<bool> {
    iterate(game, false, belongs)
}

/// In how many moves `player` can force an end worth at least `enough` to them.
fn forced(game: &Game, player: Player, enough: i64) -> Vec<u32> {
    iterate(game, Worth::NO_DISTANCE, |node, distances| {
        let after = node.moves.iter().map(|&(child, _)| distances[child].saturating_add(1));
        let (best, end) =
            if node.mover == player { (after.min(), node.end) } else { (after.max(), -node.end) };
        best.unwrap_or(if end >= enough { 0 } else { Worth::NO_DISTANCE })
    })
}

fn outcomes(game: &Game) -> impl Iterator<Item = Worth> {
    let players = [Player::First, Player::Second];
    let wins = players.map(|player| forced(game, player, 1));
    let draws = players.map(|player| forced(game, player, 0));
    // A puzzle is a game against an opponent who never moves and wins endless play.
    let endless =
        if game.traits.puzzle { Some(Player::Second) } else { game.traits.endless_winner };
    game.nodes.iter().enumerate().map(move |(at, node)| {
        let never = |table: &[Vec<u32>; 2], player: Player| table[player as usize][at] == u32::MAX;
        let finite = players.into_iter().find(|&player| !never(&wins, player));
        match finite.or(endless.filter(|winner| never(&draws, winner.other()))) {
            Some(winner) => {
                let value = if winner == node.mover { 1 } else { -1 };
                Worth { value, distance: wins[winner as usize][at] }
            }
            None => Worth::plain(0),
        }
    })
}

fn costs(game: &Game) -> Vec<Option<Worth>> {
    let infinite = (Worth::INFINITE, Worth::NO_DISTANCE);
    let costs = iterate(game, infinite, |node, costs| {
        let after = node.moves.iter().map(|&(child, edge)| match costs[child] {
            (Worth::INFINITE, _) => infinite,
            (cost, distance) => (cost + edge.weight, distance + 1),
        });
        let best = if node.mover == Player::First { after.min() } else { after.max() };
        best.unwrap_or(if node.end == Worth::INFINITE { infinite } else { (node.end, 0) })
    });
    costs.into_iter().map(|(value, distance)| Some(Worth { value, distance })).collect()
}
