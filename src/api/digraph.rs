//! A petgraph graph as a game.

use petgraph::graph::{DiGraph, IndexType, NodeIndex};

use crate::game::{Error, ErrorKind, Game, Moves, Result};

/// A token moves along the edges, in the order they were added. A player who cannot move loses.
///
/// ```
/// use mexer::petgraph::graph::DiGraph;
/// use mexer::{Outcome, Solver, Value};
///
/// let mut solver = Solver::new(DiGraph::<(), ()>::from_edges([(0, 1), (1, 0), (2, 0), (2, 3)]));
/// assert_eq!(solver.value(&0.into())?, Value::Outcome(Outcome::Draw));
/// assert_eq!(solver.solve(&2.into())?.best_move, Some(3.into()));
/// # Ok::<(), mexer::Error>(())
/// ```
impl<N, E, Ix> Game for DiGraph<N, E, Ix>
where
    N: Send + Sync + 'static,
    E: Send + Sync + 'static,
    Ix: IndexType + Send + Sync,
{
    type Position = NodeIndex<Ix>;

    fn expand(&self, &node: &NodeIndex<Ix>, moves: &mut Moves<NodeIndex<Ix>>) -> Result<()> {
        if node.index() >= self.node_count() {
            return Err(Error::new(ErrorKind::Input, "the graph has no such node"));
        }
        let newest_first: Vec<_> = self.neighbors(node).collect();
        newest_first.into_iter().rev().try_for_each(|child| moves.push(child).map(drop))
    }
}
