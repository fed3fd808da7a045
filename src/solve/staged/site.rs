//! Where a staged solve takes place: in memory or on disk, and alone or among other processes.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bincode::config::standard;
use bincode::{Decode, Encode};

use super::scratch::{Scratch, Shelf};
use crate::game::{Error, ErrorKind, Result, is_out_of_range};

/// The processes of a cluster, which all make the same series of exchanges.
pub(crate) trait Peers: Send + Sync {
    fn rank(&self) -> usize;

    /// Each one's address, by rank.
    fn names(&self) -> &[String];

    /// Sends a message to each rank, and gives the one from each.
    fn exchange(&self, messages: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>>;

    /// Waits a little for the last messages to go out.
    fn leave(&self);
}

#[derive(Default)]
pub(crate) struct Site {
    pub scratch: Option<Scratch>,
    pub peers: Option<Box<dyn Peers>>,
    /// Rank 0 wants every position, and not just those that give the start's best move.
    pub collects_all: bool,
    has_resumed: AtomicBool,
    /// The latest exchange failed, which every rank knows.
    has_abandoned: AtomicBool,
}

/// What one rank tells another.
#[derive(Encode, Decode)]
enum Message<T> {
    Going(T),
    Outgrown,
    /// Whether a cap was reached, and what happened.
    Failed(bool, String),
}

pub(super) fn encode(value: impl Encode) -> Vec<u8> {
    // Writing to memory cannot fail.
    bincode::encode_to_vec(value, standard()).unwrap_or_default()
}

pub(super) fn decode<T: Decode<()>>(bytes: &[u8]) -> Result<T> {
    let decoded =
        bincode::decode_from_slice(bytes, standard().with_limit::<{ u32::MAX as usize }>());
    let malformed = |_| Error::new(ErrorKind::File, "a stage or a peer's message is malformed");
    decoded.map(|(value, _)| value).map_err(malformed)
}

impl Site {
    pub fn new(
        scratch: Option<Scratch>,
        peers: Option<Box<dyn Peers>>,
        collects_all: bool,
    ) -> Self {
        Self { scratch, peers, collects_all, ..Self::default() }
    }

    pub fn rank(&self) -> usize {
        self.peers.as_ref().map_or(0, |peers| peers.rank())
    }

    pub fn ranks(&self) -> usize {
        self.peers.as_ref().map_or(1, |peers| peers.names().len())
    }

    /// Whether some stage came from an earlier run.
    pub fn has_resumed(&self) -> bool {
        self.has_resumed.load(Relaxed)
    }

    /// The rank that has the positions of this range.
    pub(super) fn owner(&self, range: usize) -> usize {
        range % self.ranks()
    }

    pub(super) fn owns(&self, range: usize) -> bool {
        self.owner(range) == self.rank()
    }

    /// Sends an item to each rank, and gives the one from each.
    pub(super) fn exchange<T: Encode + Decode<()>>(&self, mut items: Vec<T>) -> Result<Vec<T>> {
        let own = items.remove(self.rank());
        let mut received =
            self.send(items.into_iter().map(|item| encode(Message::Going(item))).collect())?;
        received.insert(self.rank(), own);
        Ok(received)
    }

    /// Gives every rank's item.
    pub fn share<T: Encode + Decode<()>>(&self, item: T) -> Result<Vec<T>> {
        let mut received =
            self.send((1..self.ranks()).map(|_| encode(Message::Going(&item))).collect())?;
        received.insert(self.rank(), item);
        Ok(received)
    }

    /// An exchange with the other ranks only.
    fn send<T: Decode<()>>(&self, mut messages: Vec<Vec<u8>>) -> Result<Vec<T>> {
        let Some(peers) = &self.peers else { return Ok(Vec::new()) };
        self.has_abandoned.store(true, Relaxed);
        messages.insert(peers.rank(), Vec::new());
        let (mut items, mut is_outgrown) = (Vec::new(), false);
        for (rank, bytes) in
            peers.exchange(messages)?.into_iter().enumerate().filter(|it| it.0 != peers.rank())
        {
            match decode(&bytes)? {
                Message::Going(item) => items.push(item),
                Message::Outgrown => is_outgrown = true,
                Message::Failed(is_cap, what) => {
                    let message =
                        format!("rank {rank}, at {}, stopped: {what}", peers.names()[rank]);
                    return Err(Error::new(
                        if is_cap { ErrorKind::Limit } else { ErrorKind::Rules },
                        message,
                    ));
                }
            }
        }
        if is_outgrown {
            return Err(Error::new(ErrorKind::Input, "a position outgrew its key"));
        }
        self.has_abandoned.store(false, Relaxed);
        Ok(items)
    }

    /// Tells the others of a failure, at the exchange that they make next.
    pub(super) fn abandon(&self, error: Error) -> Error {
        if let Some(peers) =
            self.peers.as_ref().filter(|_| !self.has_abandoned.swap(false, Relaxed))
        {
            let message = match is_out_of_range(&error) {
                true => Message::<()>::Outgrown,
                false => Message::Failed(error.kind().is_cap(), error.to_string()),
            };
            let answers = peers.exchange(vec![encode(message); self.ranks()]).unwrap_or_default();
            // Wider keys are of no use if another rank has given up.
            let mut failures = answers.iter().filter_map(|bytes| match decode(bytes) {
                Ok(Message::<()>::Failed(_, what)) if is_out_of_range(&error) => Some(what),
                _ => None,
            });
            if let Some(what) = failures.next() {
                return Error::new(ErrorKind::Rules, format!("another rank stopped: {what}"));
            }
        }
        error
    }

    pub(super) fn temporary(&self) -> Result<Option<Arc<Shelf>>> {
        self.scratch.as_ref().map(Scratch::temporary).transpose()
    }

    pub(super) fn begin(&self, name: &str) -> Result<Option<Arc<Shelf>>> {
        self.scratch.as_ref().map(|scratch| scratch.begin(name)).transpose()
    }

    /// What `read` makes of a sealed file, if every rank has its own whole.
    pub(super) fn reopen<R: Decode<()>, T>(
        &self,
        name: &str,
        read: impl FnOnce(&Arc<Shelf>, R) -> Option<T>,
    ) -> Result<Option<T>> {
        let file = self.scratch.as_ref().and_then(|scratch| scratch.reopen(name));
        let found = file.and_then(|(shelf, record)| read(&shelf, decode(&record).ok()?));
        let is_everywhere = self.share(found.is_some())?.into_iter().all(|has| has);
        self.has_resumed.fetch_or(is_everywhere, Relaxed);
        Ok(found.filter(|_| is_everywhere))
    }
}

/// Finishes a file that [`Site::begin`] gave.
pub(super) fn seal(shelf: Option<&Shelf>, record: impl Encode) -> Result<()> {
    shelf.map_or(Ok(()), |shelf| shelf.seal(&encode(record)))
}
