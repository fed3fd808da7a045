//! How a caller watches long work, and stops it.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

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
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Makes the call that is running fail with [`ErrorKind::Cancelled`](super::ErrorKind). If none
    /// is, or it ends first, that falls to the next. Calls after that run as usual.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    pub(crate) fn is_pending(&self) -> bool {
        self.0.load(Relaxed)
    }

    pub(crate) fn clear(&self) {
        self.0.store(false, Relaxed);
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
