//! What the methods on keys have to add to the scheduler's account, for `--explain`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Note {
    MayNotEnd,
    ShortOfMemory,
    ByDepth,
    ByHint,
}

impl Note {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::MayNotEnd => "Play was not shown to end, so the best move keeps the distance.",
            Self::ShortOfMemory => {
                "The reversed moves did not fit in memory, so each distance took a sweep over the \
                 positions. A higher --memory would be much faster."
            }
            Self::ByDepth => {
                "Every line to a position has the same length, so the game was solved one depth at \
                 a time, with no moves stored."
            }
            Self::ByHint => "The game was solved one declared stage at a time.",
        }
    }
}
