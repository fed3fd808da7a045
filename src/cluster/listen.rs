//! Where a rank listens for the others.

use std::fmt::Display;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream, ToSocketAddrs, UdpSocket};

use crate::game::{Error, ErrorKind, Result};

/// Connections taken from a listener at a time, so that a flood cannot hold off the deadline.
const MOST_ACCEPTED: usize = 64;

/// A listener at a rank's own line.
///
/// Debian and others map a machine's own name to a loopback address, which no other machine can
/// call. Such a rank also listens at the address from which it would reach each of its callers.
pub(super) struct Listeners<'a> {
    listeners: Vec<(SocketAddr, TcpListener)>,
    /// Callers that may need another address. A name may not resolve until its machine is up.
    unrouted: &'a [String],
}

impl<'a> Listeners<'a> {
    pub fn open(names: &'a [String], rank: usize) -> Result<Self> {
        let name = &names[rank];
        let (address, listener) = bind(name.as_str())?;
        let is_misled = address.ip().is_loopback() && !asks_for_loopback(name);
        let unrouted = if is_misled { &names[rank + 1..] } else { &[] };
        Ok(Self { listeners: vec![(address, listener)], unrouted })
    }

    /// The connections that are waiting.
    pub fn accept(&mut self) -> Result<Vec<TcpStream>> {
        while let [caller, rest @ ..] = self.unrouted
            && let Ok(addresses) = caller.to_socket_addrs()
        {
            let remote = addresses.filter(|address| !address.ip().is_loopback());
            for mut own in remote.filter_map(|address| source_for(address).ok()) {
                own.set_port(self.listeners[0].0.port());
                if self.listeners.iter().all(|(known, _)| *known != own) {
                    self.listeners.push(bind(own)?);
                }
            }
            self.unrouted = rest;
        }
        let waiting = self.listeners.iter().flat_map(|(_, listener)| {
            listener.incoming().map_while(io::Result::ok).take(MOST_ACCEPTED)
        });
        Ok(waiting.collect())
    }
}

fn bind(at: impl ToSocketAddrs + Display) -> Result<(SocketAddr, TcpListener)> {
    let bound = TcpListener::bind(&at).and_then(|listener| {
        listener.set_nonblocking(true)?;
        Ok((listener.local_addr()?, listener))
    });
    bound.map_err(|why| Error::new(ErrorKind::Input, format!("cannot listen at {at}: {why}")))
}

/// Whether a line that led to loopback says so itself, as it would for a tunnel.
fn asks_for_loopback(name: &str) -> bool {
    name.parse::<SocketAddr>().is_ok() || name.to_ascii_lowercase().starts_with("localhost")
}

/// This machine's address on the route to `peer`. Connecting a UDP socket sends nothing.
fn source_for(peer: SocketAddr) -> io::Result<SocketAddr> {
    let socket = match peer {
        SocketAddr::V4(_) => UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))?,
        SocketAddr::V6(_) => UdpSocket::bind((Ipv6Addr::UNSPECIFIED, 0))?,
    };
    socket.connect(peer)?;
    socket.local_addr()
}
