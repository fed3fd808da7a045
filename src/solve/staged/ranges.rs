//! Which of some ranges of keys a key falls in.

use crate::game::Key;

/// Searches that go down the tree together, so that their loads overlap.
pub(super) const LANES: usize = 8;

/// Consecutive ranges that together cover every key.
pub(super) struct Ranges<K> {
    /// The boundaries as a complete binary tree: below node `i` are `2i + 1`, which is less, and `2i`.
    tree: Vec<K>,
    count: usize,
}

impl<K: Key> Ranges<K> {
    /// `boundaries` are increasing, and each is the least key of any range but the first.
    pub fn new(boundaries: &[K]) -> Self {
        let count = boundaries.len() + 1;
        let size = count.next_power_of_two();
        let node = |node: usize| {
            let depth = node.checked_ilog2()?;
            let from_left = (2 << depth) - 1 - node;
            boundaries.get((2 * from_left + 1) * (size >> (depth + 1)) - 1).copied()
        };
        Self { tree: (0..size).map(|at| node(at).unwrap_or(K::narrow(!0))).collect(), count }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The ranges of the first [`LANES`] of `keys`, or of as many as there are; at least one.
    #[inline(always)]
    pub fn search(&self, keys: &[K]) -> [usize; LANES] {
        let padded = || std::array::from_fn(|lane| keys[lane.min(keys.len() - 1)]);
        let keys: [K; LANES] = keys.first_chunk().copied().unwrap_or_else(padded);
        let (tree, mut nodes) = (&self.tree[..], [1; LANES]);
        for _ in 0..tree.len().ilog2() {
            for (node, key) in nodes.iter_mut().zip(&keys) {
                // SAFETY: the length is a power of two, and a node has one bit more than the steps
                // taken so far. A bounds check would double the cost of a step.
                let boundary = unsafe { tree.get_unchecked(*node) };
                *node = 2 * *node + usize::from(key < boundary);
            }
        }
        nodes.map(|node| (2 * tree.len() - 1 - node).min(self.count - 1))
    }
}
