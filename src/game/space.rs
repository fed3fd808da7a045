//! The layer that solvers run on: positions as small `Copy` keys.

use std::fmt::Debug;
use std::hash::Hash;

use super::{Budget, Edge, KeyFields, Kind, Player, Result, Worth};

/// A packed position, or the number of an interned one.
pub(crate) trait Key: Copy + Ord + Hash + Debug + Default + Send + Sync + 'static {
    fn widen(self) -> u128;
    /// Keeps the low bits.
    fn narrow(wide: u128) -> Self;
}

impl Key for u64 {
    #[inline]
    fn widen(self) -> u128 {
        self.into()
    }
    #[inline]
    fn narrow(wide: u128) -> Self {
        wide as u64
    }
}

impl Key for u128 {
    #[inline]
    fn widen(self) -> u128 {
        self
    }
    #[inline]
    fn narrow(wide: u128) -> Self {
        wide
    }
}

/// What is known about a game before any position is looked at.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traits {
    pub kind: Kind,
    /// One player: every move is `again`, no end is a draw, and endless play is a loss.
    pub puzzle: bool,
    /// Who wins endless play, if it is not a draw.
    pub endless_winner: Option<Player>,
    /// Moves fill [`Children::again`].
    pub has_again: bool,
    /// Moves fill [`Children::prefers`].
    pub has_prefer: bool,
    /// [`Expander::stage`] means something.
    pub has_stage: bool,
    /// Moves lead to sums: see [`Children::sums`].
    pub has_parts: bool,
    /// The players may have different moves, so there are no Grundy values.
    pub is_partisan: bool,
    /// Win and loss are swapped at every end.
    pub misere: bool,
    /// Moves draw at random, so only the side solver for that can take the game.
    pub has_chance: bool,
    /// Keys are reduced by symmetries, which may prove false as they are used.
    pub has_symmetry: bool,
    /// [`Expander::claimed`] may say something; and something about how far or how dear the end is.
    pub has_claims: bool,
    pub has_estimates: bool,
    /// Every key is below 2 to this power. `None` for interned keys, which count up from 0 in an
    /// order that may differ from run to run.
    pub key_bits: Option<u32>,
    /// A key with some bits cleared is a position too, though play may never reach it.
    pub has_plain_bits: bool,
    /// [`Expander::expand_plain`] leaves it to [`Expander::reduce`] to use the symmetries.
    pub reduces_apart: bool,
    /// No end shows before the moves are listed.
    pub ends_need_moves: bool,
    /// Every end that does not is a draw.
    pub wins_are_in_sight: bool,
    /// The players take turns, and no end is a win for the one who is to move.
    pub last_mover_never_loses: bool,
}

impl Traits {
    /// Whether moves fill [`Children::weights`].
    #[inline]
    pub fn has_weights(&self) -> bool {
        self.kind != Kind::Outcome || self.has_parts
    }

    /// Whether the engine values positions by their Grundy values, and so gives those unasked.
    pub fn adds_grundy(&self) -> bool {
        self.has_parts && !self.misere && !self.is_partisan
    }

    /// The value of a position that has no move and that no rule ends.
    pub fn stuck_value(&self) -> i64 {
        match self.kind {
            Kind::Outcome => -1,
            Kind::Cost if self.puzzle => Worth::INFINITE,
            Kind::Score | Kind::Cost => 0,
        }
    }
}

/// A game over keys, shared by all threads.
pub(crate) trait Space<K: Key>: Send + Sync {
    fn traits(&self) -> Traits;

    /// One thread's working state.
    fn expander(&self) -> Box<dyn Expander<K>>;

    /// Whose turn it is. Matters only in two-player cost games and with an endless winner.
    fn mover(&self, key: K) -> Player;

    /// The position as an error message shows it.
    fn describe(&self, key: K) -> String;

    /// False if each use of a symmetry has to be tested, which costs more than a search saves by it.
    fn trusts_symmetries(&self) -> Result<bool> {
        Ok(true)
    }

    /// `None` unless keys are narrow, and any symmetries act field by field. It may compile the rules.
    fn key_fields(&self) -> Option<KeyFields> {
        None
    }

    /// Says how keys spell positions, if they mean the same in another process.
    fn spelling(&self) -> Option<String> {
        None
    }
}

/// Generates moves. One dynamic call covers a position, never a single child.
pub(crate) trait Expander<K: Key>: Send {
    /// Appends the first `limit` children to `out` in move order, each reduced by symmetry.
    /// Two moves may lead to the same key. Nothing is appended at an end.
    ///
    /// A position may have 10^18 moves, so a search asks for a few, and for more only if it needs
    /// them. A `limit` of 0 is a cheap look at the end rules that need no moves.
    fn expand(&mut self, key: K, limit: usize, out: &mut Children<K>) -> Result<Expanded>;

    /// Does what [`expand`](Self::expand) does with no limit, for as many of the leading keys as
    /// it can do quickly, until there are `enough` children. Adds an entry to `done` for each: where
    /// its children end in `out`, and its value if the game is over.
    fn expand_run(
        &mut self,
        _keys: &[K],
        _enough: usize,
        _out: &mut Children<K>,
        _done: &mut Vec<(usize, Option<i64>)>,
    ) -> Result<()> {
        Ok(())
    }

    /// The same as [`expand`](Self::expand), but under [`Traits::reduces_apart`] it uses no symmetry.
    fn expand_plain(&mut self, key: K, limit: usize, out: &mut Children<K>) -> Result<Expanded> {
        self.expand(key, limit, out)
    }

    /// The same for [`expand_run`](Self::expand_run). The keys' values will be taken for their images'.
    fn expand_plain_run(
        &mut self,
        _keys: &[K],
        _enough: usize,
        _out: &mut Children<K>,
        _done: &mut Vec<(usize, Option<i64>)>,
    ) -> Result<()> {
        Ok(())
    }

    /// Reduces keys by symmetry. `relied_on` is a position whose value will be taken for that of its
    /// images, with whether the game is over there.
    fn reduce(&mut self, _relied_on: Option<(K, bool)>, _keys: &mut [K]) -> Result<()> {
        Ok(())
    }

    /// Replaces `ends` with each position's value, where an end rule that needs no moves holds.
    fn ends_in_sight(&mut self, keys: &[K], ends: &mut Vec<Option<i64>>) -> Result<()> {
        ends.clear();
        for &key in keys {
            ends.push(self.expand_plain(key, 0, &mut Children::default())?.end());
        }
        Ok(())
    }

    /// The [work](crate::schedule) that loops in the rules, and tests of their symmetries, have taken.
    fn work_in_rules(&self) -> u64 {
        0
    }

    /// What assumed theories say of a position.
    fn claimed(&mut self, _key: K) -> Result<ClaimedBounds> {
        Ok(ClaimedBounds::NONE)
    }

    /// A number that no move lowers.
    fn stage(&mut self, _key: K) -> Result<i64> {
        Ok(0)
    }
}

/// The least and the greatest outcome, score or cost, and the fewest moves to the end.
#[derive(Clone, Copy)]
pub(crate) struct ClaimedBounds(pub [i64; 3]);

impl ClaimedBounds {
    pub const LOW: usize = 0;
    pub const HIGH: usize = 1;
    pub const MOVES: usize = 2;
    pub const NONE: Self = Self([i64::MIN, i64::MAX, 0]);
}

/// Turns positions into keys and back. Keys of either width pass as `u128`.
pub(crate) trait Codec<P>: Send {
    /// The key that stands for this position and all its symmetric images.
    fn key(&mut self, position: &P) -> Result<u128>;

    /// The key that [`Expander::expand_plain`] would give it.
    fn plain_key(&mut self, position: &P) -> Result<u128> {
        self.key(position)
    }

    fn position(&self, key: u128) -> P;

    /// Every position that a key stands for.
    fn images(&mut self, key: u128) -> Result<Vec<P>> {
        Ok(vec![self.position(key)])
    }

    /// One of those that play from `starts` reaches; `None` if it reaches them all.
    fn reached_image(&mut self, _starts: &[P], _key: u128) -> Result<Option<P>> {
        Ok(None)
    }

    /// Fails if a symmetry is false at this position.
    fn test_symmetries(&mut self, _key: u128) -> Result<()> {
        Ok(())
    }
}

/// What [`Expander::expand`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expanded {
    /// The game is over, with this outcome (-1, 0, 1) or score for the player to move, or this
    /// cost. A position without moves is an end too, and misère is already applied.
    End(i64),
    /// Every child was appended, and there is at least one.
    All,
    /// The limit was reached. There may be more children, or with a limit of 0 none at all. In
    /// a game with parts it can come in the middle of a move, which may yet be skipped or fail.
    Some,
}

impl Expanded {
    #[inline]
    pub fn end(self) -> Option<i64> {
        if let Self::End(value) = self { Some(value) } else { None }
    }
}

/// Children in columns. A column that the game's [`Traits`] rule out stays empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Children<K> {
    pub keys: Vec<K>,
    /// Filled in score and cost games, and in games with parts.
    pub weights: Vec<i64>,
    pub again: Vec<bool>,
    pub prefers: Vec<i64>,
}

impl<K: Key> Children<K> {
    #[inline]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub fn edge(&self, index: usize, traits: &Traits) -> Edge {
        Edge {
            weight: self.weights.get(index).copied().unwrap_or(0),
            again: self.again.get(index).copied().unwrap_or(traits.puzzle),
        }
    }

    /// The parts that each move leads to, from the move whose keys start at `first`.
    ///
    /// In a game with parts a move has a key for each, and the weight of the first is their number.
    /// A move to no parts has the parent's key, as a placeholder.
    #[inline]
    pub fn sums(&self, mut first: usize) -> impl Iterator<Item = &[K]> {
        std::iter::from_fn(move || {
            let len = self.weights.get(first).map_or(1, |&len| len as usize);
            let parts = self.keys.get(first..first + len)?;
            first += len.max(1);
            Some(parts)
        })
    }

    #[inline]
    pub fn push(&mut self, traits: &Traits, key: K, edge: Edge, prefer: i64) {
        self.keys.push(key);
        if traits.has_weights() {
            self.weights.push(edge.weight);
        }
        if traits.has_again {
            self.again.push(edge.again);
        }
        if traits.has_prefer {
            self.prefers.push(prefer);
        }
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.keys.truncate(len);
        self.weights.truncate(len);
        self.again.truncate(len);
        self.prefers.truncate(len);
    }

    /// Makes room for `more` children in every column in use, within the memory cap.
    #[inline]
    pub fn reserve(&mut self, traits: &Traits, more: usize, budget: &Budget) -> Result<()> {
        if self.keys.capacity() - self.len() < more {
            let child_bytes = size_of::<K>() + 2 * size_of::<i64>();
            budget.admit(more.max(self.len()).saturating_mul(child_bytes) as u64)?;
            self.keys.reserve(more);
        }

        if traits.has_weights() {
            self.weights.reserve(more);
        }
        if traits.has_again {
            self.again.reserve(more);
        }
        if traits.has_prefer {
            self.prefers.reserve(more);
        }
        Ok(())
    }
}

/// Whether a [`Space`] or a [`Codec`] failed because a position does not fit its keys. No other
/// failure of a rule file's is the fault of the input, since `require` applies only to starts.
pub(crate) fn is_out_of_range(error: &super::Error) -> bool {
    error.kind() == super::ErrorKind::Input
}
