//! Games written in Rust.

use std::fmt::Debug;
use std::hash::Hash;

use super::{Edge, Error, ErrorKind, Kind, Outcome, Player, Result};

/// The rules of a game. Only [`expand`](Self::expand) is required.
///
/// A position holds everything that the future of the game depends on. It need not say whose turn
/// it is unless the rules depend on that.
pub trait Game: Send + Sync + 'static {
    /// A state of play.
    type Position: Clone + Eq + Hash + Debug + Send + Sync + 'static;

    /// Pushes the position after each legal move, always in the same order, or ends the game.
    ///
    /// If it does neither, the player to move loses; a score or cost game ends with nothing added,
    /// except that a one-player cost game is at a dead end.
    ///
    /// # Errors
    /// Pass on any error from [`Moves::push`]: that is how a solver says it has seen enough.
    fn expand(&self, position: &Self::Position, moves: &mut Moves<Self::Position>) -> Result<()>;

    /// What the players are after.
    fn kind(&self) -> Kind {
        Kind::Outcome
    }

    /// Whether there is one player, so that the turn never passes.
    fn is_puzzle(&self) -> bool {
        false
    }

    /// Whether moves may have [several results](Moves::or), so that values are expected values.
    fn has_chance(&self) -> bool {
        false
    }

    /// Who wins endless play. By default it is a draw.
    fn endless_winner(&self) -> Option<Player> {
        None
    }

    /// Whose turn it is. A two-player cost game must say, and so must one with an endless winner.
    fn player(&self, _position: &Self::Position) -> Option<Player> {
        None
    }

    /// Tells this game's tables from those of other games, or of other params. It is saved in a
    /// table, and compared when one is opened.
    fn label(&self) -> String {
        String::new()
    }

    /// Says that no play goes on for ever. Without it, a best move in a won game that is too large to
    /// list must keep the distance, which takes longer to find.
    fn always_ends(&self) -> bool {
        false
    }

    /// One fixed position from among those that play the same as this one, by symmetry. It is part of
    /// the rules: the solver takes the two to be one position.
    fn canonical(&self, position: Self::Position) -> Self::Position {
        position
    }
}

/// Where [`Game::expand`] puts a position's moves.
#[derive(Debug)]
pub struct Moves<P> {
    pub(crate) children: Vec<(P, Edge)>,
    /// For each child, its weight among the results of its move, and whether it is the first.
    pub(crate) weights: Vec<(u32, bool)>,
    pub(crate) end: Option<i64>,
    /// The end is an amount, and not an outcome.
    pub(crate) is_amount: bool,
    pub(crate) limit: usize,
    /// A move past the limit was offered, so an error from `expand` only says to stop.
    pub(crate) is_full: bool,
}

impl<P> Moves<P> {
    /// Adds a move that leads to `child`.
    ///
    /// # Errors
    /// When the solver wants no more moves. Return the error from `expand`, with `?`.
    pub fn push(&mut self, child: P) -> Result<LastMove<'_>> {
        let count = self.children.len();
        if count >= self.limit {
            self.is_full = true;
            return Err(Error::new(ErrorKind::Limit, "the solver wants no more moves"));
        }
        self.children.push((child, Edge::default()));
        self.weights.push((1, true));
        Ok(LastMove(&mut self.children[count].1, &mut self.weights[count]))
    }

    /// In a game that [has chance](Game::has_chance), adds another result to the last move. That move is
    /// named by its first result. Results are equally likely, unless they have [weights](LastMove::weight).
    ///
    /// # Errors
    /// As [`push`](Self::push).
    pub fn or(&mut self, child: P) -> Result<LastMove<'_>> {
        let is_first = self.children.is_empty();
        let result = self.push(child)?;
        result.1.1 = is_first;
        Ok(result)
    }

    /// Ends an outcome game, with this result for the player to move. Call it before any `push`.
    pub fn end(&mut self, outcome: Outcome) {
        (self.end, self.is_amount) = (Some(outcome as i64), false);
    }

    /// Ends a score or cost game, with this last gain or cost. Call it before any `push`.
    pub fn end_with(&mut self, amount: i64) {
        (self.end, self.is_amount) = (Some(amount), true);
    }
}

/// The move just pushed, for saying what else it does.
#[derive(Debug)]
pub struct LastMove<'a>(&'a mut Edge, &'a mut (u32, bool));

impl LastMove<'_> {
    /// The same player moves next.
    pub fn again(self) -> Self {
        self.0.again = true;
        self
    }

    /// This result has so many chances among those of its move. With none, it never happens.
    pub fn weight(self, chances: u32) -> Self {
        self.1.0 = chances;
        self
    }

    /// The mover gains these points in a score game, or the move has this cost in a cost game.
    pub fn worth(self, amount: i64) -> Self {
        self.0.weight = amount;
        self
    }
}
