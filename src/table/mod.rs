//! Saved tables: sorted keys with their values, in compressed blocks. `docs/tables.md` gives the format.
//!
//! A key is a fixed number of 64-bit words, low word first. What it spells is not this module's business.

mod block;
mod destination;
mod feed;
#[cfg(any(test, fuzzing))]
pub(crate) mod forge;
mod header;
mod read;
mod rows;
#[cfg(test)]
mod tests;
mod verify;
mod weave;
mod write;

pub(crate) use destination::Destination;
pub(crate) use feed::Feed;
pub(crate) use header::{
    Entry, Header, Holds, Piece, Ranges, RustGame, SavedGame, SavedGraph, SavedRules,
    starts_like_a_table,
};
pub(crate) use read::{Reader, Table};
pub(crate) use rows::{compare_keys, join_words, split_words};
pub(crate) use verify::{verify, verify_sample};
pub(crate) use write::{Plan, write, write_expectations};

use crate::game::{Edge, Player, Result};

/// Turns positions into a table's keys.
pub(crate) trait Speller<P>: Send {
    /// Overwrites `key`. False if no key spells this position, so that the table cannot hold it.
    fn spell(&mut self, position: &P, key: &mut [u64]) -> Result<bool>;
}

/// The rules of a game over a table's keys, for one thread.
pub(crate) trait Examiner: Send {
    /// Whether the key spells a position at all. The other methods take only such keys.
    fn is_position(&mut self, key: &[u64]) -> bool;

    /// Appends each child's key and move, unless the game is over. In a game with parts, the
    /// weights group the keys into sums, as in [`Children::sums`](crate::game::Children::sums).
    fn expand(&mut self, key: &[u64], keys: &mut Vec<u64>, edges: &mut Vec<Edge>) -> Result<Found>;

    fn mover(&mut self, key: &[u64]) -> Player;

    fn describe(&mut self, key: &[u64]) -> String;

    /// The bit of a key that says whose turn it is, if one is known.
    fn turn_bit(&self) -> Option<usize> {
        None
    }
}

/// What [`Examiner::expand`] found.
pub(crate) enum Found {
    /// As [`Expanded::End`](crate::game::Expanded::End).
    End(i64),
    Moves,
    /// A move leads to a position that no key spells.
    Stray,
}
