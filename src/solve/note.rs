//! The general solver's decisions, as `--explain` words them.

use super::alpha_beta::Retreat;
use super::staged::Obstacle;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Note {
    Memoized,
    Sweep,
    AlphaBeta,
    Retreated(Retreat),
    Cyclic,
    MayNotEnd,
    Deepened,
    Retrograde,
    ShortOfMemory,
    Indexed,
    Bundled,
    Unbundled,
    ByDepth,
    ByHint,
    Unstaged(Obstacle),
}

impl Note {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::MayNotEnd => "Play was not shown to end, so the best move keeps the distance.",
            Self::Memoized => "Memoized search solved each position that it needed once.",
            Self::Sweep => {
                "Many starts were asked for, so their exact values were kept and shared."
            }
            Self::AlphaBeta => {
                "Alpha-beta search took over, since the game is large and one value was asked for."
            }
            Self::Retreated(Retreat::TooDeep) => "Play is too long for alpha-beta search.",
            Self::Retreated(Retreat::TooWide) => {
                "Positions have too many moves for alpha-beta search."
            }
            Self::Retreated(Retreat::LargeScores) => "Scores are too large for alpha-beta search.",
            Self::Retreated(Retreat::Repetitive) => {
                "Alpha-beta search kept returning to the same positions, so it was given up."
            }
            Self::Cyclic | Self::Retreated(Retreat::Cycle) => {
                "Play can cycle, which rules out a search to the end."
            }
            Self::Deepened => "A search that looked ever more moves ahead found a short win.",
            Self::Retrograde => {
                "Retrograde analysis listed the reachable positions and worked back from the ends."
            }
            Self::ShortOfMemory => {
                "The reversed moves did not fit in memory, so each distance took a sweep over the \
                 positions. A higher --memory would be much faster."
            }
            Self::Indexed => {
                "Each move changes a few small fields, so retrograde analysis indexed the positions \
                 directly and derived un-moves, with no moves stored."
            }
            Self::Bundled => {
                "Neighbouring positions have parallel moves, so retrograde analysis took them 64 at \
                 a time, with no list of single moves."
            }
            Self::Unbundled => {
                "Few neighbouring positions have parallel moves, so each move was stored by itself."
            }
            Self::ByDepth => {
                "Every line to a position has the same length, so the game was solved one depth at \
                 a time, with no moves stored."
            }
            Self::ByHint => "The game was solved one declared stage at a time.",
            Self::Unstaged(Obstacle::NotGraded) => {
                "Lines of different lengths lead to the same position, so the game cannot be \
                 solved one depth at a time."
            }
            Self::Unstaged(Obstacle::HintDiffers) => {
                "The declared stage does not follow the number of moves played, so the game was \
                 not solved one depth at a time."
            }
            Self::Unstaged(Obstacle::TooThin) => {
                "The game has too many small stages for solving one at a time to pay."
            }
        }
    }
}
