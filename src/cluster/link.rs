//! The links between ranks: making them within a deadline, and noticing when one is lost.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream, ToSocketAddrs};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use timely::communication::allocator::zero_copy::stream::Stream;

use super::listen::Listeners;
use crate::game::{Budget, Error, ErrorKind, Result};

const MAGIC: u64 = u64::from_le_bytes(*b"mexer\0\0\x01");
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const ONE_TRY: Duration = Duration::from_secs(2);
/// So many callers that have yet to say who they are may wait, beyond one for each rank.
const MOST_STRAYS: usize = 64;

/// The first rank whose link failed. The loss of others may only follow from it.
#[derive(Default)]
pub(super) struct Losses(OnceLock<usize>);

impl Losses {
    pub fn first(&self) -> Option<usize> {
        self.0.get().copied()
    }
}

pub(super) struct Link {
    socket: TcpStream,
    rank: usize,
    losses: Arc<Losses>,
}

impl Link {
    fn watched(&self, result: io::Result<usize>) -> io::Result<usize> {
        if !matches!(result, Ok(1..)) {
            _ = self.losses.0.set(self.rank);
        }
        result
    }
}

impl Read for Link {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.socket.read(buffer) {
                // As when this process is suspended and resumed.
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return self.watched(result),
            }
        }
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.write(bytes).or_else(|error| self.watched(Err(error)))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.socket.flush()
    }
}

impl Stream for Link {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(Self { socket: self.socket.try_clone()?, rank: self.rank, losses: self.losses.clone() })
    }

    fn set_nonblocking(&self, nonblocking: bool) -> io::Result<()> {
        self.socket.set_nonblocking(nonblocking)
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.socket.shutdown(how)
    }
}

/// A link to each other rank. Each rank calls those below it.
pub(super) fn connect(
    names: &[String],
    rank: usize,
    subject: u64,
    losses: &Arc<Losses>,
    budget: &Budget,
) -> Result<Vec<Option<Link>>> {
    let mut listeners = Listeners::open(names, rank)?;
    let own = [MAGIC, rank as u64, subject];
    let mut pending = Vec::<Handshake>::new();
    let (mut links, began): (Vec<_>, _) = (names.iter().map(|_| None).collect(), Instant::now());
    // A stranger is reported only once all have met, so that each of them learns of it.
    let mut stranger = None;
    loop {
        let missing: Vec<_> =
            (0..names.len()).filter(|&other| other != rank && links[other].is_none()).collect();
        let is_late = budget.poll().is_err() || began.elapsed() > LONGEST_WAIT;
        if let Some(other) = stranger.filter(|_| missing.is_empty() || is_late) {
            let message = format!(
                "rank {other}, at {}, has other rules, params, flags or hosts, or another version of mexer",
                names[other]
            );
            return Err(Error::new(ErrorKind::Input, message)
                .help("give each the same command, but for --rank"));
        } else if missing.is_empty() {
            return Ok(links);
        } else if is_late {
            let missing: Vec<_> =
                missing.iter().map(|&other| format!("{} (rank {other})", names[other])).collect();
            let message = format!(
                "no word from {} after {} s",
                missing.join(", "),
                began.elapsed().as_secs()
            );
            return Err(Error::new(ErrorKind::Timeout, message)
                .help("start every rank within a minute of the first"));
        }
        for &other in missing.iter().filter(|&&other| other < rank) {
            if !pending.iter().any(|handshake| handshake.called == Some(other)) {
                pending.extend(Handshake::call(&names[other], other, own));
            }
        }
        pending.extend(listeners.accept()?.into_iter().filter_map(Handshake::answer));
        let mut is_idle = true;
        for mut handshake in std::mem::take(&mut pending) {
            match handshake.listen() {
                Ok(None) => pending.push(handshake),
                Ok(Some([MAGIC, other, their_subject])) => {
                    if let Some(&other) = missing.iter().find(|&&it| it as u64 == other)
                        && links[other].is_none()
                        && let Ok(socket) = handshake.finish(own)
                    {
                        stranger = stranger.or((their_subject != subject).then_some(other));
                        links[other] = Some(Link { socket, rank: other, losses: losses.clone() });
                        is_idle = false;
                    }
                }
                Ok(Some(_)) | Err(_) => {}
            }
        }
        // The callers that have been silent longest make way. A rank among them calls again.
        let excess = pending.len().saturating_sub(names.len() + MOST_STRAYS);
        pending.extract_if(.., |it| it.called.is_none()).take(excess).for_each(drop);
        if is_idle {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

/// The magic number, the sender's rank and its subject.
type Greeting = [u64; 3];

/// A connection whose other end has yet to greet. None is waited on, since it may be a stray that
/// never does. The caller greets first.
struct Handshake {
    socket: TcpStream,
    /// The rank that this one called, if it was the caller.
    called: Option<usize>,
    heard: Vec<u8>,
}

impl Handshake {
    fn call(name: &str, rank: usize, own: Greeting) -> Option<Self> {
        let mut addresses = name.to_socket_addrs().ok()?;
        let mut socket = addresses.find_map(|to| TcpStream::connect_timeout(&to, ONE_TRY).ok())?;
        socket.write_all(own.map(u64::to_le_bytes).as_flattened()).ok()?;
        socket.set_nonblocking(true).ok()?;
        Some(Self { socket, called: Some(rank), heard: Vec::new() })
    }

    fn answer(socket: TcpStream) -> Option<Self> {
        socket.set_nonblocking(true).ok()?;
        Some(Self { socket, called: None, heard: Vec::new() })
    }

    /// The other end's greeting, once all of it has come.
    fn listen(&mut self) -> io::Result<Option<Greeting>> {
        let wanted = size_of::<Greeting>() - self.heard.len();
        match (&self.socket).take(wanted as u64).read_to_end(&mut self.heard) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            Err(error) => Err(error),
            Ok(_) => match *self.heard.as_chunks().0 {
                [magic, rank, subject] => Ok(Some([magic, rank, subject].map(u64::from_le_bytes))),
                _ => Err(io::ErrorKind::UnexpectedEof.into()),
            },
        }
    }

    fn finish(mut self, own: Greeting) -> io::Result<TcpStream> {
        self.socket.set_nonblocking(false)?;
        self.socket.set_nodelay(true)?;
        // Once all have met, every rank sends something each second, however busy it is.
        self.socket.set_read_timeout(Some(LONGEST_WAIT))?;
        if self.called.is_none() {
            self.socket.write_all(own.map(u64::to_le_bytes).as_flattened())?;
        }
        Ok(self.socket)
    }
}
