//! What every call has around it: the interpreter is let go, and any failure becomes an exception.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use mexer::{Error, ErrorKind, Result};
use pyo3::prelude::*;
use serde::Serialize;

thread_local! {
    /// What Python code raised during this thread's call, from a signal or a user's function.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// Keeps an exception to be raised as itself, and gives the error that ends the work.
pub(crate) fn hold(exception: PyErr) -> Error {
    RAISED.with_borrow_mut(|raised| _ = raised.get_or_insert(exception));
    Error::new(ErrorKind::Cancelled, "Python raised an exception")
}

pub(crate) fn json(result: &impl Serialize) -> Result<String> {
    serde_json::to_string(result).map_err(|why| Error::new(ErrorKind::Unsupported, why.to_string()))
}

pub(crate) fn detached<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T> + Send,
) -> PyResult<T> {
    let done = py.detach(|| catch_unwind(AssertUnwindSafe(work)));
    if let Some(exception) = RAISED.take() {
        return Err(exception);
    }
    let (kind, text, place) = match done {
        Ok(Ok(result)) => return Ok(result),
        Ok(Err(error)) => {
            let report = error.report(false);
            (
                format!("{:?}", error.kind()),
                report.trim_start_matches("error: ").into(),
                error.place(),
            )
        }
        Err(panic) => {
            let text = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied());
            (
                "Internal".into(),
                format!("a fault in mexer: {}", text.unwrap_or("it panicked")),
                None,
            )
        }
    };
    let place = place.map(|place| (place.file, place.line, place.column));
    Err(PyErr::from_value(
        py.import("mexer.errors")?.call_method1("_exception", (kind, text, place))?,
    ))
}

/// A solver that threads take in turn. One that a panic may have spoilt is made again.
pub(crate) struct Shared<T> {
    solver: Mutex<Option<T>>,
    user: Mutex<Option<ThreadId>>,
    open: Box<dyn Fn() -> Result<T> + Send + Sync>,
}

impl<T: Send> Shared<T> {
    pub fn new(open: impl Fn() -> Result<T> + Send + Sync + 'static) -> Self {
        Self { solver: Mutex::new(None), user: Mutex::new(None), open: Box::new(open) }
    }

    fn user(&self) -> MutexGuard<'_, Option<ThreadId>> {
        self.user.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn call<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut T) -> Result<R> + Send,
    ) -> PyResult<R> {
        detached(py, || {
            let mut slot = self.wait_for_turn()?;
            *self.user() = Some(thread::current().id());
            let done = catch_unwind(AssertUnwindSafe(|| {
                let mut solver = slot.take().map_or_else(&self.open, Ok)?;
                let result = work(&mut solver);
                // A cancellation that came too late for this call must not fall to the next.
                let is_late = result.is_ok() && RAISED.with_borrow(Option::is_some);
                *slot = (!is_late).then_some(solver);
                result
            }));
            *self.user() = None;
            drop(slot);
            done.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn wait_for_turn(&self) -> Result<MutexGuard<'_, Option<T>>> {
        loop {
            match self.solver.try_lock() {
                Ok(slot) => return Ok(slot),
                Err(TryLockError::Poisoned(slot)) => return Ok(slot.into_inner()),
                Err(TryLockError::WouldBlock) if *self.user() == Some(thread::current().id()) => {
                    let message = "a game cannot be asked from a function that it is calling";
                    return Err(Error::new(ErrorKind::Unsupported, message));
                }
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(1)),
            }
            Python::attach(|py| py.check_signals()).map_err(hold)?;
        }
    }
}
