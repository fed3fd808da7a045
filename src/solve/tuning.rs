//! The sizes at which the solvers change tactics. None of them changes an answer.

/// Tests shrink these, so that small games reach every path.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tuning {
    /// Fewer positions than this are not worth starting threads for.
    pub parallel_from: usize,
    /// A map of fewer keys than this is never indexed directly.
    pub dense_from: usize,
    /// Children that a pruning search asks for at first.
    pub first_limit: usize,
    /// Children that the look for cycles may generate.
    pub probe_children: usize,
    /// The same where a best move would otherwise need distances.
    pub long_probe_children: usize,
    /// A block of a stored graph has 2 to this power positions.
    pub block_bits: u32,
    /// Bytes of forward edges to store at most, however much memory is free.
    pub edge_bytes: u64,
    /// The same for reversed edges.
    pub parent_bytes: u64,
    /// A retrograde result of this many positions is kept whole, not copied into the memo.
    pub keep_from: u64,
    /// Moves that lead into one part of a stage. A part should fit in a core's own cache.
    pub part_moves: usize,
    /// Bytes of unsorted children to hold at most, however much memory is free.
    pub pile_bytes: u64,
    /// The most memory for the index of a solved level.
    pub index_bytes: u64,
    /// Expansions that memoized search gets before a method for large games takes over.
    pub patience: u64,
    pub first_turn: u64,
    /// Positions that alpha-beta searches on one thread, even if it has no rival.
    pub solo_nodes: u64,
    /// Games with narrower keys are too small for a direct index to pay.
    pub indexed_from_bits: u32,
    /// A sweep of this many starts is expected to need most positions, so pruning gains nothing.
    pub sweep_from: usize,
    pub first_table_bytes: usize,
    pub most_table_bytes: u64,
    /// Positions between an alpha-beta thread's looks at the others; a power of two.
    pub check_every: u64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            parallel_from: 1 << 12,
            dense_from: 1 << 10,
            first_limit: 16,
            probe_children: 1 << 13,
            long_probe_children: 1 << 21,
            block_bits: 10,
            edge_bytes: u64::MAX,
            parent_bytes: u64::MAX,
            keep_from: 1 << 16,
            part_moves: 1 << 16,
            pile_bytes: 512 << 20,
            index_bytes: u64::MAX,
            patience: 1 << 15,
            first_turn: crate::schedule::FIRST_TURN,
            solo_nodes: 1 << 15,
            indexed_from_bits: 16,
            sweep_from: 64,
            first_table_bytes: 1 << 20,
            most_table_bytes: 1 << 30,
            check_every: 256,
        }
    }
}
