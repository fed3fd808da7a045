//! A thread for each share of some work.

use std::thread;

/// The interpreter's stack grows as it needs to, but a game written in Rust may expect a main thread's.
const STACK_BYTES: usize = 8 << 20;

/// The results, in order. This thread does the first share, and any for which the system has no thread.
pub(super) fn each<T: Copy + Send, R: Send>(
    shares: Vec<T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let work = &work;
    thread::scope(|scope| {
        let spawn = |(index, &share)| {
            let builder = (index > 0).then(|| thread::Builder::new().stack_size(STACK_BYTES));
            builder?.spawn_scoped(scope, move || work(share)).ok()
        };
        let threads: Vec<_> = shares.iter().enumerate().map(spawn).collect();
        let results = threads.into_iter().zip(&shares).map(|(thread, &share)| match thread {
            Some(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            None => work(share),
        });
        results.collect()
    })
}
