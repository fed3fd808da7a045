//! The dataflow that takes each letter to its rank.

use std::io;
use std::mem::ManuallyDrop;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, TryRecvError};
use std::thread::{Builder, JoinHandle, Thread};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::allocator::{AllocatorBuilder, ProcessBuilder};
use timely::communication::{Hooks, initialize_from};
use timely::dataflow::InputHandleVec;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::Operator;
use timely::worker::Worker;

use super::link::Link;

const HEARTBEAT: Duration = Duration::from_secs(1);

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Letter {
    pub to: usize,
    pub from: usize,
    pub round: u64,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

/// Runs until every rank has hung up `outgoing`. Gives the thread to unpark for each new letter,
/// and one that ends when all have gone out.
pub(super) fn start(
    links: Vec<Option<Link>>,
    rank: usize,
    outgoing: Receiver<Letter>,
    incoming: Sender<Letter>,
) -> io::Result<(Thread, JoinHandle<()>)> {
    // Timely's threads panic when a link fails. The link has noted that, for a proper message.
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !std::thread::current().name().is_some_and(|name| name.starts_with("timely:")) {
            usual(panic);
        }
    }));
    let hooks = Hooks::default();
    let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
    let (builders, guard) = initialize_networking_from_sockets(local, links, rank, 1, hooks)?;
    let (builders, channels) =
        (builders.into_iter().map(AllocatorBuilder::Tcp), Mutex::new(Some((outgoing, incoming))));
    let workers = initialize_from(builders.collect(), Box::new(guard), move |allocator| {
        // Dropping it while a panic unwinds would panic again, and abort the process.
        let mut worker = ManuallyDrop::new(Worker::new(
            timely::WorkerConfig::default(),
            allocator,
            Some(Instant::now()),
        ));
        if let Some((outgoing, incoming)) = channels.lock().ok().and_then(|mut it| it.take()) {
            carry(&mut worker, &outgoing, incoming);
        }
        drop(ManuallyDrop::into_inner(worker));
    });
    let workers = workers.map_err(io::Error::other)?;
    let worker = workers.guards()[0].thread().clone();
    Ok((worker, Builder::new().name("timely:post".into()).spawn(move || drop(workers.join()))?))
}

fn carry(worker: &mut Worker, outgoing: &Receiver<Letter>, incoming: Sender<Letter>) {
    let (mut input, mut ticked) =
        (ManuallyDrop::new(InputHandleVec::<u64, Letter>::new()), Instant::now());
    worker.dataflow(|scope| {
        let by_rank = Exchange::new(|letter: &Letter| letter.to as u64);
        input.to_stream(scope).sink(by_rank, "deliver", move |(letters, _)| {
            letters.for_each(|_, letters| {
                letters.drain(..).for_each(|letter| _ = incoming.send(letter))
            });
        });
    });
    let mut has_letters = false;
    loop {
        match outgoing.try_recv() {
            Ok(letter) => {
                input.send(letter);
                has_letters = true;
            }
            Err(TryRecvError::Empty) => {
                // Moving the clock on sends the letters, and tells the others that this rank is alive.
                if std::mem::take(&mut has_letters) || ticked.elapsed() >= HEARTBEAT {
                    let next = input.time() + 1;
                    input.advance_to(next);
                    ticked = Instant::now();
                }
                worker.step_or_park(Some(HEARTBEAT));
            }
            Err(TryRecvError::Disconnected) => break,
        }
    }
    drop(ManuallyDrop::into_inner(input));
    while worker.has_dataflows() {
        worker.step_or_park(Some(HEARTBEAT));
    }
}
