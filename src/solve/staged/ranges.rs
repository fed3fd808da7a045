//! Which of some ranges of keys a key falls in.

use crate::game::Key;

/// Searches that go down the tree together, so that their loads overlap.
const LANES: usize = 8;

/// Consecutive ranges that together cover every key.
pub(super) struct Ranges<K> {
    /// The boundaries as a complete binary tree: the children of node `i` are `2i` and `2i + 1`.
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
            boundaries.get((2 * (node - (1 << depth)) + 1) * (size >> (depth + 1)) - 1).copied()
        };
        Self { tree: (0..size).map(|at| node(at).unwrap_or(K::narrow(!0))).collect(), count }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Calls `found` with each key and the number of its range, in order.
    #[inline(always)]
    pub fn classify(&self, keys: &[K], mut found: impl FnMut(K, usize)) {
        let (full, rest) = keys.as_chunks::<LANES>();
        for keys in full {
            keys.iter().zip(self.search(keys)).for_each(|(&key, range)| found(key, range));
        }
        for &key in rest {
            found(key, self.search(&[key])[0]);
        }
    }

    #[inline(always)]
    fn search<const N: usize>(&self, keys: &[K; N]) -> [usize; N] {
        let (tree, mut nodes) = (&self.tree[..], [1; N]);
        for _ in 0..tree.len().ilog2() {
            for (node, key) in nodes.iter_mut().zip(keys) {
                *node = 2 * *node + usize::from(*key >= tree[*node & (tree.len() - 1)]);
            }
        }
        nodes.map(|node| (node - tree.len()).min(self.count - 1))
    }
}
