//! Places a graph's nodes in rows, with the start on top, and finds each arrow a way between them.
//!
//! This is Sugiyama's layered method, with one change for games, whose arrows are many and long:
//! all that lead to one node share a lane through the rows that they cross.

use hashbrown::HashMap;
use petgraph::algo::{dijkstra, toposort};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

const NODE_GAP: f64 = 22.0;
const LANE_GAP: f64 = 7.0;
const ROUNDS: usize = 24;

/// The place of a node, or of a lane where it crosses a row.
#[derive(Clone, Default)]
pub(super) struct Slot {
    pub row: usize,
    /// Of its middle.
    pub x: f64,
    /// Nothing for a lane.
    pub width: f64,
    /// The slots that it is joined to in the row above, and in the row below.
    neighbours: [Vec<usize>; 2],
}

pub(super) struct Layout {
    /// The graph's nodes in their order, then the lanes.
    pub slots: Vec<Slot>,
    /// For each arrow, the slots that it passes, its two ends included.
    pub routes: Vec<Vec<usize>>,
    /// The slots of each row, from left to right.
    pub rows: Vec<Vec<usize>>,
}

/// Without cycles every arrow leads down. With them, a row is the fewest moves from the start.
fn row_numbers<N, E>(graph: &DiGraph<N, E>) -> Vec<usize> {
    let mut rows = vec![0; graph.node_count()];
    if let Ok(order) = toposort(graph, None) {
        for arrow in order.into_iter().flat_map(|node| graph.edges(node)) {
            let below = rows[arrow.source().index()] + 1;
            rows[arrow.target().index()] = rows[arrow.target().index()].max(below);
        }
    } else {
        for (node, moves) in dijkstra(graph, NodeIndex::new(0), None, |_| 1) {
            rows[node.index()] = moves;
        }
    }
    rows
}

impl Layout {
    /// Lays out a graph whose nodes have these widths. The leftmost starts at 0.
    pub fn new<N, E>(graph: &DiGraph<N, E>, widths: impl IntoIterator<Item = f64>) -> Self {
        let nodes = row_numbers(graph).into_iter().zip(widths);
        let slots = nodes.map(|(row, width)| Slot { row, width, ..Slot::default() }).collect();
        let mut layout = Self { slots, routes: Vec::new(), rows: Vec::new() };
        let mut lanes = HashMap::new();
        for arrow in graph.edge_references() {
            layout.route(arrow.source().index(), arrow.target().index(), &mut lanes);
        }
        for (index, slot) in layout.slots.iter().enumerate() {
            layout.rows.resize(layout.rows.len().max(slot.row + 1), Vec::new());
            layout.rows[slot.row].push(index);
        }
        layout.arrange();
        layout
    }

    fn route(&mut self, from: usize, to: usize, lanes: &mut HashMap<(usize, usize), usize>) {
        let (mut route, mut row, last) = (vec![from], self.slots[from].row, self.slots[to].row);
        while row.abs_diff(last) > 1 {
            row = if row < last { row + 1 } else { row - 1 };
            route.push(*lanes.entry((to, row)).or_insert_with(|| {
                self.slots.push(Slot { row, ..Slot::default() });
                self.slots.len() - 1
            }));
        }
        route.push(to);
        for pair in route.windows(2) {
            let [upper, lower] = match self.slots[pair[0]].row.cmp(&self.slots[pair[1]].row) {
                std::cmp::Ordering::Less => [pair[0], pair[1]],
                std::cmp::Ordering::Greater => [pair[1], pair[0]],
                std::cmp::Ordering::Equal => continue,
            };
            if !self.slots[upper].neighbours[1].contains(&lower) {
                self.slots[upper].neighbours[1].push(lower);
                self.slots[lower].neighbours[0].push(upper);
            }
        }
        self.routes.push(route);
    }

    /// Sweeps down and up, drawing each slot towards its neighbours. Early rounds may reorder a
    /// row, to undo crossings; later ones only straighten.
    fn arrange(&mut self) {
        for round in 0..ROUNDS {
            let (is_down, may_reorder) = (round % 2 == 0, round < ROUNDS / 2);
            let sides: &[usize] = if !may_reorder {
                &[0, 1]
            } else if is_down {
                &[0]
            } else {
                &[1]
            };
            for step in 0..self.rows.len() {
                let row = if is_down { step } else { self.rows.len() - 1 - step };
                let mut wishes: Vec<_> =
                    self.rows[row].iter().map(|&slot| (slot, self.wish(slot, sides))).collect();
                if may_reorder {
                    wishes.sort_by(|a, b| a.1.total_cmp(&b.1));
                    self.rows[row] = wishes.iter().map(|&(slot, _)| slot).collect();
                }
                self.settle(&wishes);
            }
        }
        let left = self.slots.iter().map(|slot| slot.x - slot.width / 2.0).fold(f64::MAX, f64::min);
        self.slots.iter_mut().for_each(|slot| slot.x -= left);
    }

    /// The mean place of a slot's neighbours on these sides.
    fn wish(&self, slot: usize, sides: &[usize]) -> f64 {
        let neighbours = || sides.iter().flat_map(|&side| &self.slots[slot].neighbours[side]);
        match neighbours().count() {
            0 => self.slots[slot].x,
            count => neighbours().map(|&other| self.slots[other].x).sum::<f64>() / count as f64,
        }
    }

    /// Puts a row's slots as near their wishes as order and gaps allow, by least squares: slots
    /// that would collide are pooled, and move as one.
    fn settle(&mut self, wishes: &[(usize, f64)]) {
        let (mut offsets, mut edge) = (Vec::new(), 0.0);
        // The sum of a pool's wishes for the row's left edge, and its number of slots.
        let mut pools = Vec::<(f64, usize)>::new();
        for &(slot, wish) in wishes {
            let width = self.slots[slot].width;
            let room = width + if width > 0.0 { NODE_GAP } else { LANE_GAP };
            offsets.push(edge + room / 2.0);
            let (mut sum, mut count) = (wish - edge - room / 2.0, 1);
            while let Some(before) =
                pools.pop_if(|before| before.0 / before.1 as f64 > sum / count as f64)
            {
                (sum, count) = (sum + before.0, count + before.1);
            }
            pools.push((sum, count));
            edge += room;
        }
        let edges = pools
            .into_iter()
            .flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f64, count));
        for ((&(slot, _), offset), edge) in wishes.iter().zip(offsets).zip(edges) {
            self.slots[slot].x = edge + offset;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_in_a_row_overlaps_and_arrows_go_a_row_at_a_time() {
        let mut random = fastrand::Rng::with_seed(8);
        for round in 0..60 {
            let count = random.u32(2..40);
            let mut arrows: Vec<_> = (1..count).map(|to| (random.u32(..to), to)).collect();
            let extra = (0..count).map(|_| (random.u32(..count), random.u32(..count)));
            arrows.extend(extra.filter(|(from, to)| round % 2 == 0 || from < to));
            let graph = DiGraph::<(), ()>::from_edges(&arrows);
            let widths: Vec<_> = (0..count).map(|_| f64::from(random.u8(20..200))).collect();
            let Layout { slots, routes, rows } = Layout::new(&graph, widths);

            assert_eq!(rows[0][0], 0);
            for pair in rows.iter().flat_map(|row| row.windows(2)) {
                let (left, right) = (&slots[pair[0]], &slots[pair[1]]);
                assert!(left.x + left.width / 2.0 < right.x - right.width / 2.0);
            }
            for (route, (from, to)) in routes.iter().zip(arrows) {
                assert_eq!([route[0], route[route.len() - 1]], [from as usize, to as usize]);
                assert!(route.windows(2).all(|p| slots[p[0]].row.abs_diff(slots[p[1]].row) <= 1));
            }
        }
    }
}
