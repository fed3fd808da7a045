//! Closed forms, and what they claim.

use super::{Game, Goal, Outcome, Result, Worth};

/// A closed form for a [`Game`], which answers for positions too large to solve, but only after it
/// has been compared with the engine on small ones.
pub trait Theory<G: Game>: Send + Sync + 'static {
    /// What answers and warnings call it.
    fn name(&self) -> &str;

    /// Where to test it: every position reachable from these is compared with the engine.
    fn starts(&self, game: &G) -> Vec<G::Position>;

    /// Makes any claims about a position. Where it makes none, it is silent.
    ///
    /// # Errors
    /// An error fails a check, and keeps the theory from answering.
    fn claim(
        &self,
        game: &G,
        position: &G::Position,
        claims: &mut Claims<G::Position>,
    ) -> Result<()>;
}

/// Where [`Theory::claim`] puts its claims. Each is about the player to move.
#[derive(Debug)]
pub struct Claims<P>(pub(crate) Vec<Claim<P>>);

impl<P> Claims<P> {
    /// The position is a win if `wins`, and a loss if not.
    pub fn win(&mut self, wins: bool) {
        self.outcome(if wins { Outcome::Win } else { Outcome::Loss });
    }

    /// This is the outcome.
    pub fn outcome(&mut self, outcome: Outcome) {
        self.0.push(Claim::Outcome(outcome as i128));
    }

    /// This is the Grundy value, which implies the outcome.
    pub fn grundy(&mut self, grundy: u64) {
        self.0.push(Claim::Grundy(grundy.into()));
    }

    /// Best play ends after this many moves.
    pub fn distance(&mut self, moves: u64) {
        self.0.push(Claim::Distance(moves.into()));
    }

    /// This is the score.
    pub fn score(&mut self, score: i64) {
        self.0.push(Claim::Score(score.into()));
    }

    /// This is the cost; `None` is infinite.
    pub fn cost(&mut self, cost: Option<i64>) {
        self.0.push(Claim::Cost(cost.unwrap_or(Worth::INFINITE).into()));
    }

    /// A move leads to `child`, and keeps the position's value.
    pub fn best_move(&mut self, child: P) {
        self.0.push(Claim::Move(child));
    }
}

/// A claim about one position. Numbers are as claimed, so they may be ones that nothing is worth.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Claim<M> {
    Outcome(i128),
    Grundy(i128),
    /// [`Worth::INFINITE`] where best play never ends, or draws.
    Distance(i128),
    Score(i128),
    Cost(i128),
    Move(M),
    /// The value for a goal stands in this relation to a number.
    Bound(Goal, Relation, i128),
    /// A `class` or a `value`, as that word and its text. The outcome that it implies comes with it.
    Text(&'static str, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Below,
    AtMost,
    Unlike,
    AtLeast,
    Above,
}

impl Relation {
    pub const ALL: [Self; 5] =
        [Self::Below, Self::AtMost, Self::Unlike, Self::AtLeast, Self::Above];

    pub fn symbol(self) -> &'static str {
        ["<", "<=", "!=", ">=", ">"][self as usize]
    }

    pub fn holds(self, value: i128, bound: i128) -> bool {
        [value < bound, value <= bound, value != bound, value >= bound, value > bound]
            [self as usize]
    }
}

impl<M> Claim<M> {
    /// What is claimed, in words, unless it is a move.
    pub fn number(&self) -> Option<String> {
        Some(match *self {
            Self::Outcome(sign @ -1..=1) => Outcome::from_sign(sign as i64).to_string(),
            Self::Distance(n) | Self::Cost(n) if n == Worth::INFINITE.into() => "infinite".into(),
            Self::Outcome(n)
            | Self::Grundy(n)
            | Self::Distance(n)
            | Self::Score(n)
            | Self::Cost(n) => n.to_string(),
            Self::Bound(_, relation, n) => format!("{} {n}", relation.symbol()),
            Self::Text(_, ref text) => text.clone(),
            Self::Move(_) => return None,
        })
    }

    /// The word that follows `claim` in a rule file.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Outcome(_) | Self::Bound(Goal::Outcome, ..) => "outcome",
            Self::Grundy(_) | Self::Bound(Goal::Grundy, ..) => "grundy",
            Self::Distance(_) | Self::Bound(Goal::Distance, ..) => "distance",
            Self::Score(_) | Self::Bound(Goal::Score, ..) => "score",
            Self::Cost(_) | Self::Bound(Goal::Cost, ..) => "cost",
            Self::Move(_) => "move",
            Self::Text(name, _) => name,
        }
    }
}
