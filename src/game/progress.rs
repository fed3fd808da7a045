//! How a caller watches long work, and stops it.

use std::cell::RefCell;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// How far a call has got.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// Since the call began.
    pub elapsed: Duration,
    /// How many positions the solvers have visited in it.
    pub positions: u64,
    /// By how many bytes the process has grown.
    pub memory: u64,
    /// The stage that the work is in, in words. It may be empty.
    pub doing: String,
}

/// Stops a call from another thread. Put a clone in [`Limits::cancel`](super::Limits::cancel).
///
/// ```
/// use mexer::{Cancel, ErrorKind, Options, Rules};
///
/// let (mut options, cancel) = (Options::default(), Cancel::default());
/// options.limits.cancel = cancel.clone();
/// let mut game = Rules::open("connect4", &["width=7", "height=6"], &options)?;
/// let start = game.position(&[])?;
/// std::thread::spawn(move || cancel.cancel());
/// assert_eq!(game.solve(&start).unwrap_err().kind(), ErrorKind::Cancelled);
/// assert_eq!(game.moves(&start)?.len(), 7);
/// # Ok::<(), mexer::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    is_pending: Arc<AtomicBool>,
    watcher: Option<Callback<Cancel>>,
}

pub(super) const WATCH_EVERY: Duration = Duration::from_millis(50);

thread_local! {
    /// The watched call that this thread is making, and when its watcher was last asked.
    static WATCHED: RefCell<Option<(Cancel, Instant)>> = const { RefCell::new(None) };
}

/// Asks the watcher of the call that this thread is making, if that is due.
#[inline]
pub(super) fn watch() {
    let due = WATCHED.with_borrow_mut(|watched| {
        let (cancel, asked) =
            watched.as_mut().filter(|(_, asked)| asked.elapsed() >= WATCH_EVERY)?;
        *asked = Instant::now();
        Some(cancel.clone())
    });
    if let Some(cancel @ Cancel { watcher: Some(watcher), .. }) = &due {
        watcher.0(cancel);
    }
}

impl Cancel {
    /// One that also cancels a call when `should_stop` says so. That is asked about twenty times a
    /// second, and only on the thread that made the call, as an interpreter's signals must be.
    pub fn when(should_stop: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        let watcher = move |cancel: &Self| {
            if !cancel.is_pending() && should_stop() {
                cancel.cancel();
            }
        };
        Self { watcher: Some(Callback(Arc::new(watcher))), ..Self::default() }
    }

    /// Does a call, during which this thread asks the watcher.
    pub(super) fn watching<T>(&self, call: impl FnOnce() -> T) -> T {
        struct Restore(Option<(Cancel, Instant)>);
        impl Drop for Restore {
            fn drop(&mut self) {
                WATCHED.set(self.0.take());
            }
        }
        let _outer = self
            .watcher
            .is_some()
            .then(|| Restore(WATCHED.replace(Some((self.clone(), Instant::now())))));
        call()
    }

    /// Makes the call that is running fail with [`ErrorKind::Cancelled`](super::ErrorKind). If none
    /// is, or it ends first, that falls to the next. Calls after that run as usual.
    pub fn cancel(&self) {
        self.is_pending.store(true, Relaxed);
    }

    pub(crate) fn is_pending(&self) -> bool {
        self.is_pending.load(Relaxed)
    }

    pub(crate) fn clear(&self) {
        self.is_pending.store(false, Relaxed);
    }
}

/// A caller's function, in a form that leaves its holder `Clone` and `Debug`.
pub(crate) struct Callback<T: ?Sized>(pub Arc<dyn Fn(&T) + Send + Sync>);

impl<T: ?Sized> Clone for Callback<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> fmt::Debug for Callback<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Callback")
    }
}

// Options can be used inside `catch_unwind`, and a callback must not take that away.
impl<T: ?Sized> UnwindSafe for Callback<T> {}
impl<T: ?Sized> RefUnwindSafe for Callback<T> {}

/// Takes a warning for the user.
pub(crate) type Warn = Arc<dyn Fn(String) + Send + Sync>;
