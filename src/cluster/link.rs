//! The links between ranks: making them within a deadline, and noticing when one is lost.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use timely::communication::allocator::zero_copy::stream::Stream;

use crate::game::{Budget, Error, ErrorKind, Result};

const MAGIC: u64 = u64::from_le_bytes(*b"mexer\0\0\x01");
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const ONE_TRY: Duration = Duration::from_secs(2);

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
    let listener =
        TcpListener::bind(&names[rank]).and_then(|it| it.set_nonblocking(true).map(|()| it));
    let listener = listener.map_err(|why| {
        Error::new(ErrorKind::Input, format!("cannot listen at {}: {why}", names[rank]))
    })?;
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
        let call = |&other: &usize| {
            names[other]
                .to_socket_addrs()
                .ok()?
                .find_map(|to| TcpStream::connect_timeout(&to, ONE_TRY).ok())
        };
        let called = missing.iter().filter(|&&other| other < rank).filter_map(call);
        let mut is_idle = true;
        for mut socket in
            listener.incoming().map_while(io::Result::ok).take(names.len()).chain(called)
        {
            if let Ok([MAGIC, other, own_subject]) =
                greet(&mut socket, [MAGIC, rank as u64, subject])
                && let Some(&other) = missing.iter().find(|&&it| it as u64 == other)
            {
                stranger = stranger.or((own_subject != subject).then_some(other));
                (links[other], is_idle) =
                    (Some(Link { socket, rank: other, losses: losses.clone() }), false);
            }
        }
        if is_idle {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

fn greet(socket: &mut TcpStream, own: [u64; 3]) -> io::Result<[u64; 3]> {
    let mut theirs = [[0; 8]; 3];
    socket.set_nonblocking(false)?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(2 * ONE_TRY))?;
    socket.write_all(own.map(u64::to_le_bytes).as_flattened())?;
    socket.read_exact(theirs.as_flattened_mut())?;
    // Once all have met, every rank sends something each second, however busy it is.
    socket.set_read_timeout(Some(LONGEST_WAIT))?;
    Ok(theirs.map(u64::from_le_bytes))
}
