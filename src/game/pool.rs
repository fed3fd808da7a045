//! The worker pool: the one place where work is shared among threads.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;

use super::progress::{WATCH_EVERY, watch};

/// As much as a main thread usually has, since rules run on these threads too.
const STACK_BYTES: usize = 8 << 20;

/// Does each task, with a thread for each of `workers`, and gives the results in order.
///
/// Tasks start in order and the earliest failure is reported, so timing does not pick the error.
pub(crate) fn map<W: Send, T: Send, R: Send, E: Send>(
    workers: &mut [W],
    tasks: impl Iterator<Item = T> + Send,
    work: impl Fn(&mut W, T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    map_dyn(workers, &mut { tasks }, &work)
}

/// Compiled once for each set of types, and not for each caller.
fn map_dyn<W: Send, T: Send, R: Send, E: Send>(
    workers: &mut [W],
    tasks: &mut (dyn Iterator<Item = T> + Send),
    work: &(dyn Fn(&mut W, T) -> Result<R, E> + Sync),
) -> Result<Vec<R>, E> {
    let threads = workers.len().min(tasks.size_hint().1.unwrap_or(usize::MAX));
    let workers = Mutex::new(workers.iter_mut());
    let tasks = Mutex::new(tasks.enumerate());
    let results = Mutex::new(Vec::new());
    let has_failed = AtomicBool::new(false);
    on_threads(threads, &|| {
        let Some(worker) = locked(&workers).next() else { return };
        while !has_failed.load(Relaxed) {
            let Some((index, task)) = locked(&tasks).next() else { return };
            let result = work(worker, task);
            has_failed.fetch_or(result.is_err(), Relaxed);
            let mut results = locked(&results);
            while results.len() <= index {
                results.push(None);
            }
            results[index] = Some(result);
        }
    });
    let mut done = Vec::new();
    for result in locked(&results).drain(..).flatten() {
        done.push(result?);
    }
    Ok(done)
}

/// A panic in one thread reaches the caller from [`on_threads`], so the others need not mind it.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` on this thread and on others. If the system refuses a thread, there is one fewer.
fn on_threads(threads: usize, work: &(dyn Fn() + Sync)) {
    if threads <= 1 {
        return work();
    }
    thread::scope(|scope| {
        // Nothing is sent: the channel closes when the last of the others is done.
        let (busy, all_done) = mpsc::channel::<()>();
        let spawn = move |_| {
            let busy = busy.clone();
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                work();
                drop(busy);
            })
        };
        let others: Vec<_> = (1..threads).flat_map(spawn).collect();
        work();
        while all_done.recv_timeout(WATCH_EVERY) == Err(mpsc::RecvTimeoutError::Timeout) {
            watch();
        }
        for other in others {
            other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_come_in_order_and_the_earliest_failure_wins() {
        let square = |_: &mut (), n: u64| if n % 500 == 499 { Err(n) } else { Ok(n * n) };
        let squares = (0..499).map(|n| n * n).collect();
        assert_eq!(super::map(&mut [(); 4], 0..499, square), Ok(squares));
        assert_eq!(super::map(&mut [(); 4], 0.., square), Err(499));
    }
}
