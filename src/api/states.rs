//! A small game, solved, as a petgraph graph.

use std::ops::ControlFlow;

use hashbrown::HashMap;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::engine::{MoveGenerator, ValuedMove};
use crate::game::{Assumed, Error, ErrorKind, Result, Value};
use crate::plan::{Planner, Question, Source};

/// On average a position may have this many moves, before the graph counts as too large.
const MOVES_A_POSITION: usize = 64;

/// A position in a solved graph.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node<P> {
    /// The position itself, and never a symmetric stand-in.
    pub position: P,
    /// For the player to move.
    pub value: Value,
    /// The number of moves to the end, if it was asked for and there is one.
    pub distance: Option<u64>,
    /// The Grundy value, if it was asked for.
    pub grundy: Option<u64>,
    /// Where these values came from.
    pub source: Source,
    /// What they assume.
    pub assumed: Assumed,
    /// It has moves that the graph leaves out, since it lies at the greatest depth.
    pub is_trimmed: bool,
}

/// A move in a solved graph.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Arrow<M> {
    /// The move.
    pub label: M,
    /// For the player who makes it.
    pub value: Value,
    /// It keeps the value, and the distance if that was asked for.
    pub is_best: bool,
    /// The same player moves next.
    pub again: bool,
    /// A move that draws at random has an arrow for each result, with its chance as a fraction.
    pub chance: Option<[u64; 2]>,
    /// What a rule file's move has drawn for this result: `4`, or `4/2`.
    pub draws: String,
}

/// How much of a game a graph takes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extent {
    /// Positions are left out if it takes more moves than this to reach them.
    pub depth: Option<usize>,
    /// More positions than this, or 64 times as many moves, are an error; 100,000 by default.
    pub positions: usize,
}

impl Default for Extent {
    fn default() -> Self {
        Self { depth: None, positions: 100_000 }
    }
}

type Solved<R> = DiGraph<Node<<R as MoveGenerator>::Position>, Arrow<<R as MoveGenerator>::Move>>;

/// A position that was reached.
struct Reached {
    depth: usize,
    /// The place of each child, in move order; `None` if they are left out.
    children: Option<Vec<usize>>,
}

/// Nodes come in order of their fewest moves from `start`, and each one's arrows in move order.
/// A graph that is too large is an [`ErrorKind::Limit`], before anything is solved.
pub(super) fn states<R: MoveGenerator>(
    planner: &mut Planner<R>,
    start: &R::Position,
    question: Question,
    extent: Extent,
) -> Result<Solved<R>> {
    planner.allow(question)?;
    let (positions, reached) = explore(planner.generator_mut(), start, extent)?;
    let (kind, mut graph) = (planner.generator().traits().kind, DiGraph::new());
    let mut arrows = Vec::new();
    for (place, (position, Reached { children, .. })) in
        positions.into_iter().zip(reached).enumerate()
    {
        let reply =
            planner.answer(&position, Question { moves: children.is_some(), ..question })?;
        graph.add_node(Node {
            position,
            value: reply.value(kind),
            distance: reply.distance,
            grundy: reply.grundy.map(i64::unsigned_abs),
            source: reply.source,
            assumed: reply.assumed,
            is_trimmed: children.is_none(),
        });
        let mut children = children.into_iter().flatten();
        for ValuedMove { label, worth, is_best, again, chance, .. } in
            reply.moves.into_iter().flatten()
        {
            let (value, results) = match chance {
                Some(chance) => (Value::Expected(chance.expected.expectation), chance.results),
                None => (Value::new(kind, worth.value), vec![(again, None)]),
            };
            for ((again, luck), child) in results.into_iter().zip(&mut children) {
                let chance =
                    luck.as_ref().map(|it| [it.odds.reduced().weight, it.odds.reduced().total]);
                let draws = luck.map(|it| it.draws).unwrap_or_default();
                let arrow = Arrow { label: label.clone(), value, is_best, again, chance, draws };
                arrows.push((NodeIndex::new(place), NodeIndex::new(child), arrow));
            }
        }
    }
    arrows.into_iter().for_each(|(from, to, arrow)| _ = graph.add_edge(from, to, arrow));
    Ok(graph)
}

fn explore<R: MoveGenerator>(
    generator: &mut R,
    start: &R::Position,
    extent: Extent,
) -> Result<(Vec<R::Position>, Vec<Reached>)> {
    let too_many = |count: usize, what: &str| {
        Error::new(ErrorKind::Limit, format!("the graph has more than {count} {what}"))
    };
    // petgraph counts in 32 bits.
    let most_moves = extent.positions.saturating_mul(MOVES_A_POSITION).min(u32::MAX as usize - 2);
    let (mut positions, mut places) =
        (vec![start.clone()], HashMap::<_, _>::from_iter([(start.clone(), 0)]));
    let (mut reached, mut moves) = (vec![Reached { depth: 0, children: None }], 0);
    let (mut place, budget) = (0, generator.budget().clone());
    while let Some(position) = positions.get(place).cloned() {
        budget.poll()?;
        let depth = reached[place].depth;
        if extent.depth == Some(depth) {
            reached[place].children = generator.ending(&position)?.map(|_| Vec::new());
        } else {
            let (mut steps, mut room) = (Vec::new(), Ok(()));
            generator.moves(&position, &mut |step| {
                steps.push(step);
                moves += 1;
                room = match moves {
                    _ if moves > most_moves => Err(too_many(most_moves, "moves")),
                    _ if moves.is_multiple_of(1024) => budget.poll(),
                    _ => Ok(()),
                };
                if room.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            room?;
            let children = generator.distinct(&position, steps)?.into_iter().map(|step| {
                *places.entry(step.child).or_insert_with_key(|child| {
                    positions.push(child.clone());
                    positions.len() - 1
                })
            });
            reached[place].children = Some(children.collect());
            reached.resize_with(positions.len(), || Reached { depth: depth + 1, children: None });
        }
        if positions.len() > extent.positions {
            return Err(too_many(extent.positions, "positions"));
        }
        place += 1;
    }
    Ok((positions, reached))
}
