//! The processes of a cluster, joined by a timely dataflow that carries their messages.
//!
//! Links are neither authenticated nor encrypted.

mod hosts;
mod link;
mod listen;
mod post;

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{JoinHandle, Thread};
use std::time::{Duration, Instant};

use hashbrown::HashMap;

use crate::game::{Budget, Error, ErrorKind, Result};
use crate::solve::Peers;
pub(crate) use hosts::parse_hosts;
use link::Losses;
use post::Letter;

/// How long letters that are already on their way have to arrive, once a link is lost.
const GRACE: Duration = Duration::from_millis(300);
const FAREWELL: Duration = Duration::from_secs(5);

pub(crate) struct Cluster {
    rank: usize,
    names: Vec<String>,
    losses: Arc<Losses>,
    budget: Budget,
    desk: Mutex<Desk>,
}

struct Desk {
    outgoing: Option<Sender<Letter>>,
    incoming: Receiver<Letter>,
    /// A rank may be one exchange ahead.
    arrived: HashMap<(u64, usize), Vec<u8>>,
    round: u64,
    postman: Thread,
    closing: JoinHandle<()>,
}

impl Cluster {
    /// Waits for every other rank, each of which must have the same `subject`.
    pub fn join(names: Vec<String>, rank: usize, subject: u64, budget: &Budget) -> Result<Self> {
        let losses = Arc::<Losses>::default();
        let links = link::connect(&names, rank, subject, &losses, budget)?;
        let ((outgoing, to_send), (received, incoming)) = (channel(), channel());
        let (postman, closing) = post::start(links, rank, to_send, received).map_err(|why| {
            Error::new(ErrorKind::File, format!("cannot start the cluster: {why}"))
        })?;
        let desk = Desk {
            outgoing: Some(outgoing),
            incoming,
            arrived: HashMap::new(),
            round: 0,
            postman,
            closing,
        };
        Ok(Self { rank, names, losses, budget: budget.clone(), desk: Mutex::new(desk) })
    }

    fn lost(&self, awaited: usize) -> Error {
        let rank = self.losses.first().unwrap_or(awaited);
        Error::new(ErrorKind::File, format!("rank {rank}, at {}, was lost", self.names[rank]))
            .help("start every rank again; with --scratch they carry on from their finished stages")
    }
}

impl Peers for Cluster {
    fn rank(&self) -> usize {
        self.rank
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn exchange(&self, messages: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>> {
        let desk = &mut *self.desk.lock().unwrap_or_else(PoisonError::into_inner);
        desk.round += 1;
        for (to, bytes) in messages.into_iter().enumerate() {
            _ = desk.outgoing.as_ref().map(|outgoing| {
                outgoing.send(Letter { to, from: self.rank, round: desk.round, bytes })
            });
        }
        desk.postman.unpark();
        let receive = |from: usize| loop {
            if let Some(bytes) = desk.arrived.remove(&(desk.round, from)) {
                return Ok(bytes);
            }
            let is_broken = self.losses.first().is_some();
            match desk.incoming.recv_timeout(GRACE) {
                Ok(letter) => _ = desk.arrived.insert((letter.round, letter.from), letter.bytes),
                Err(RecvTimeoutError::Timeout) if !is_broken => {
                    self.budget.poll().map_err(|error| {
                        error.note(format!("while waiting for {}", self.names[from]))
                    })?;
                }
                Err(_) => return Err(self.lost(from)),
            }
        };
        (0..self.names.len()).map(receive).collect()
    }

    fn leave(&self) {
        let desk = &mut *self.desk.lock().unwrap_or_else(PoisonError::into_inner);
        desk.outgoing = None;
        desk.postman.unpark();
        let began = Instant::now();
        while !desk.closing.is_finished() && began.elapsed() < FAREWELL {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}
