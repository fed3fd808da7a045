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
        Ok(LastMove(&mut self.children[count].1))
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
pub struct LastMove<'a>(&'a mut Edge);

impl LastMove<'_> {
    /// The same player moves next.
    pub fn again(self) -> Self {
        self.0.again = true;
        self
    }

    /// The mover gains these points in a score game, or the move has this cost in a cost game.
    pub fn worth(self, amount: i64) -> Self {
        self.0.weight = amount;
        self
    }
}
