//! The list of methods, and what each accepts.

use std::fmt;

use crate::game::{Answered, Goal, Traits, decline};

/// How a game is solved. Two methods that both answer give the same answer.
///
/// Any but `Auto` fails, and says why, if it cannot serve. `docs/solvers.md` describes them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The methods that can serve take turns.
    #[default]
    Auto,
    /// Lists every reachable position and works back from the ends. Handles cycles.
    Retrograde,
    /// `Memo`, and then `AlphaBeta`. Refuses a game in which it finds a cycle.
    Search,
    /// The Grundy values of a one-heap game, in order or by a proved period.
    Heaps,
    /// Marks what can move to each loss, where moves subtract fixed amounts.
    Sieve,
    /// Finds the first winning move, where one field only caps the moves.
    Thresholds,
    /// Fills an array that has a cell for each position.
    Dense,
    /// Solves one depth, or one declared stage, at a time.
    Stages,
    /// Retrograde analysis in which a position is its own index, as in an endgame table.
    Indexed,
    /// Adds up the Grundy values of the parts that moves leave.
    Parts,
    /// Depth-first search that remembers exact values.
    Memo,
    /// Search that prunes, and remembers bounds.
    AlphaBeta,
    /// Retrograde analysis of the nearest positions, for games with no end of them.
    Frontier,
    /// Finds that a position is a sum of independent components, and solves those.
    Components,
    /// Schwenk's base, for one pile from which each take limits the next.
    Base,
    /// Guesses a closed form from small positions, and proves it.
    Guess,
    /// Searches the sum of a board's regions, and puts values in place of the small ones.
    Regions,
    /// A* search, for a puzzle with an assumed bound on its distance or its cost.
    AStar,
}

use Method::*;

/// Every method that does work of its own, in order of precedence.
pub(super) const LIST: [Method; 16] = [
    Base, Components, Heaps, Sieve, Thresholds, Regions, AStar, Dense, Guess, Stages, Indexed,
    Parts, Memo, AlphaBeta, Retrograde, Frontier,
];

impl Method {
    /// Every choice, starting with the default.
    pub fn all() -> impl Iterator<Item = Self> {
        [Auto, Search].into_iter().chain(LIST)
    }

    /// As `--method` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Auto => "auto",
            Retrograde => "retrograde",
            Search => "search",
            Heaps => "heaps",
            Sieve => "sieve",
            Thresholds => "thresholds",
            Dense => "dense",
            Stages => "stages",
            Indexed => "indexed",
            Parts => "parts",
            Memo => "memo",
            AlphaBeta => "alpha-beta",
            Frontier => "frontier",
            Components => "components",
            Base => "base",
            Guess => "guess",
            Regions => "regions",
            AStar => "a-star",
        }
    }

    /// The methods that this choice allows.
    pub(crate) fn members(self, wants_all: bool) -> &'static [Method] {
        match self {
            Auto => &LIST,
            Search if wants_all => &[Stages, Parts, Retrograde],
            // Retrograde analysis stands by, unless a listing of every position has met a cycle.
            Search => &[Parts, Memo, AlphaBeta, Retrograde],
            Retrograde => &[Parts, Retrograde],
            _ => std::slice::from_ref(&LIST[self.place()]),
        }
    }

    /// Whether it stands for a general way to solve, which can also serve to check a theory.
    pub(crate) fn is_general(self) -> bool {
        matches!(self, Auto | Search | Retrograde)
    }

    /// Whether it rests on a shape in the rules. The others see only keys and moves.
    pub(crate) fn reads_rules(self) -> bool {
        matches!(self, Base | Components | Heaps | Sieve | Thresholds | Regions | Dense | Guess)
    }

    pub(super) fn place(self) -> usize {
        LIST.iter().position(|&it| it == self).expect("it does work of its own")
    }

    /// Declines unless the method has opted in to each of these features.
    pub(crate) fn accept(self, features: Features) -> Answered<()> {
        use Feature::*;
        const ANY_GOAL: Features = Features::of(&[Outcomes, Distances, Grundy, Scores, Costs]);
        const ANY_PLAY: Features = Features::of(&[Misere, Partisan, Puzzle, ExtraTurns]);
        const GENERAL: Features = ANY_PLAY.with(&[EndlessWinner, OnDisk]);
        let accepted = match self {
            Auto | Search => Features::NONE,
            Heaps => const { Features::of(&[Outcomes, Grundy, Splits]) },
            AStar => {
                const {
                    Features::of(&[
                        Outcomes, Distances, Costs, Puzzle, ExtraTurns, Partisan, Cycles,
                    ])
                }
            }
            Components | Regions => const { Features::of(&[Outcomes, Grundy, Partisan]) },
            Guess => {
                const {
                    Features::of(&[
                        Outcomes, Grundy, Scores, Costs, Partisan, Puzzle, ExtraTurns, Splits,
                    ])
                }
            }
            Base | Sieve | Thresholds => const { Features::of(&[Outcomes]) },
            Dense => const { ANY_GOAL.and(ANY_PLAY).with(&[EveryPosition, Splits, EndlessWinner]) },
            Parts => const { ANY_GOAL.and(GENERAL).with(&[EveryPosition, Splits]) },
            Memo => const { ANY_GOAL.and(GENERAL) },
            AlphaBeta => const { GENERAL.with(&[Outcomes, Distances, Scores, Cycles]) },
            Stages | Retrograde => const { ANY_GOAL.and(GENERAL).with(&[EveryPosition, Cycles]) },
            Indexed => {
                const { ANY_PLAY.with(&[Outcomes, Distances, EveryPosition, Cycles, OnDisk]) }
            }
            Frontier => const { ANY_PLAY.with(&[Outcomes, Distances, Cycles, OnDisk]) },
        };
        match features.0 & !accepted.0 {
            0 => Ok(()),
            refused => decline(REFUSALS[refused.trailing_zeros() as usize]),
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Something about a question or a game that a method may not be able to handle.
#[derive(Clone, Copy)]
pub(crate) enum Feature {
    Outcomes,
    Distances,
    Grundy,
    Scores,
    Costs,
    EveryPosition,
    Splits,
    Misere,
    Puzzle,
    Partisan,
    ExtraTurns,
    EndlessWinner,
    Cycles,
    Chance,
    OnDisk,
}

/// For each feature, worded to follow "since".
const REFUSALS: [&str; Feature::OnDisk as usize + 1] = [
    "it finds no outcomes",
    "it finds no distances",
    "it finds no Grundy values",
    "it finds no scores",
    "it finds no costs",
    "it does not list every position",
    "moves split positions into parts",
    "play is misère",
    "the game has one player",
    "the rules tell the players apart",
    "a move can give another turn",
    "endless play has a winner",
    "play can cycle",
    "moves draw at random",
    "it cannot use --scratch or --hosts",
];

/// A set of features.
#[derive(Clone, Copy)]
pub(crate) struct Features(u32);

impl Features {
    const NONE: Self = Self(0);

    const fn of(features: &[Feature]) -> Self {
        Self::NONE.with(features)
    }

    const fn with(self, features: &[Feature]) -> Self {
        match features {
            [] => self,
            [first, rest @ ..] => self.with_if(true, *first).with(rest),
        }
    }

    const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn with_if(self, applies: bool, feature: Feature) -> Self {
        Self(self.0 | (applies as u32) << feature as u32)
    }

    /// Those of a game, and of the values that are wanted.
    pub fn new(traits: &Traits, goal: Goal) -> Self {
        // Each trait is named, so that a new one has to be sorted: a feature, or only a hint.
        let &Traits {
            puzzle,
            endless_winner,
            has_again,
            has_parts,
            is_partisan,
            misere,
            has_chance,
            kind: _,
            has_prefer: _,
            has_claims: _,
            has_estimates: _,
            has_stage: _,
            has_symmetry: _,
            key_bits: _,
            has_plain_bits: _,
            reduces_apart: _,
            ends_need_moves: _,
            wins_are_in_sight: _,
            last_mover_never_loses: _,
        } = traits;
        let goal = match goal {
            Goal::Outcome => Feature::Outcomes,
            Goal::Distance => Feature::Distances,
            Goal::Grundy => Feature::Grundy,
            Goal::Score => Feature::Scores,
            Goal::Cost => Feature::Costs,
        };
        Self::NONE
            .with_if(true, goal)
            .with_if(puzzle, Feature::Puzzle)
            .with_if(endless_winner.is_some(), Feature::EndlessWinner)
            .with_if(has_again, Feature::ExtraTurns)
            .with_if(has_parts, Feature::Splits)
            .with_if(is_partisan, Feature::Partisan)
            .with_if(misere, Feature::Misere)
            .with_if(has_chance, Feature::Chance)
    }
}
