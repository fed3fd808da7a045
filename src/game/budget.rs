//! Caps on time, memory and steps, and the progress counters that go with them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::machine::{self, AddressLimit, Footprint};
use super::{Callback, Cancel, Error, ErrorKind, Progress, Result};

/// Caps on a piece of work. The default allows every core, most of the free memory and any time.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Limits {
    /// How many bytes the process may grow by.
    pub memory: Option<u64>,
    /// How long each call may take.
    pub timeout: Option<Duration>,
    /// Makes the timeout count once for all calls together, from when the game is opened.
    pub is_timeout_total: bool,
    /// Loop steps allowed in one move, end rule, constant or claim; 10^9 by default.
    pub steps: Option<u64>,
    /// How many threads may work at once.
    pub threads: Option<usize>,
    /// A clone of this stops a call from another thread.
    pub cancel: Cancel,
}

/// How much a solver may prepare before it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pace {
    Full,
    /// For work under a small [allowance](Budget::with_effort). The rules are interpreted, since
    /// only the interpreter counts effort, and no steps go to testing symmetries.
    Quick,
}

const DEFAULT_STEPS: u64 = 1_000_000_000;
/// A step of effort, such as one of the interpreter's, takes as long as so many units of work.
const WORK_A_STEP: u64 = 4;
/// Memory is measured at most this often, since that takes a system call.
const MEASURE_EVERY_MICROS: u64 = 2_000;
const REPORT_EVERY_MICROS: u64 = 100_000;
/// Smaller allocations are left to the periodic measurement.
const LARGE_ALLOCATION: u64 = 1 << 20;
/// Address space for a thread's stacks, its arena in the allocator and its buffers.
const ADDRESS_SPACE_A_THREAD: u64 = 128 << 20;

/// [`Limits`] in force. Clones share one clock and one set of counters.
///
/// Memory is what the operating system reports as resident, so nothing can be left out of the
/// count. Under a limit on address space, that is measured too. Call [`admit`](Self::admit) before
/// each allocation that grows with the input, and [`poll`](Self::poll) about once a millisecond.
#[derive(Clone, Debug)]
pub(crate) struct Budget {
    shared: Arc<Shared>,
    steps: u64,
    threads: usize,
    effort_left: Option<Arc<AtomicU64>>,
    /// A cap on [work](crate::schedule), which any allowance of effort inherits.
    work_cap: Option<Arc<WorkCap>>,
}

#[derive(Debug)]
struct WorkCap {
    left: AtomicU64,
    /// The cap on the larger job that this one is a part of.
    outer: Option<Arc<WorkCap>>,
}

#[derive(Debug)]
struct Shared {
    started: Instant,
    /// The running call began so long after the start.
    call_began_micros: AtomicU64,
    limits: Limits,
    on_progress: Option<Callback<Progress>>,
    reported_at_micros: AtomicU64,
    memory: u64,
    resident_at_start: u64,
    address_limit: Option<AddressLimit>,
    measured_at_micros: AtomicU64,
    visited: AtomicU64,
    doing: Mutex<String>,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(&Limits::default())
    }
}

impl Budget {
    pub fn new(limits: &Limits) -> Self {
        Self::watched(limits, None)
    }

    pub fn watched(limits: &Limits, on_progress: Option<Callback<Progress>>) -> Self {
        let address_limit = AddressLimit::current();
        let most_threads =
            address_limit.map_or(usize::MAX, |it| (it.bytes / ADDRESS_SPACE_A_THREAD) as usize);
        Self {
            shared: Arc::new(Shared {
                started: Instant::now(),
                call_began_micros: AtomicU64::new(0),
                limits: limits.clone(),
                on_progress,
                reported_at_micros: AtomicU64::new(0),
                memory: limits.memory.unwrap_or_else(|| machine::free_memory() / 8 * 7),
                resident_at_start: machine::footprint().resident,
                address_limit,
                measured_at_micros: AtomicU64::new(0),
                visited: AtomicU64::new(0),
                doing: Mutex::default(),
            }),
            steps: limits.steps.unwrap_or(DEFAULT_STEPS),
            threads: limits.threads.unwrap_or_else(machine::cores).min(most_threads).max(1),
            effort_left: None,
            work_cap: None,
        }
    }

    /// The same caps, on one thread, with an allowance for [`spend`](Self::spend). Effort is
    /// counted and not timed, so work under it succeeds or fails alike on every machine.
    pub fn with_effort(&self, effort: u64) -> Self {
        Self { threads: 1, effort_left: Some(Arc::new(effort.into())), ..self.clone() }
    }

    /// The same caps, on one thread, for a job that is given up after so much [work](crate::schedule).
    pub fn with_work_cap(&self, work: u64) -> Self {
        let cap = WorkCap { left: work.into(), outer: self.work_cap.clone() };
        Self { threads: 1, work_cap: Some(Arc::new(cap)), ..self.clone() }
    }

    fn work_caps(&self) -> impl Iterator<Item = &AtomicU64> {
        std::iter::successors(self.work_cap.as_deref(), |cap| cap.outer.as_deref())
            .map(|cap| &cap.left)
    }

    /// Of the innermost cap.
    pub fn work_left(&self) -> u64 {
        self.work_caps().next().map_or(u64::MAX, |left| left.load(Relaxed))
    }

    /// Counts work against any cap on it, and polls.
    pub fn charge(&self, work: u64) -> Result<()> {
        self.deduct(work);
        self.poll()
    }

    #[inline]
    fn deduct(&self, work: u64) {
        for left in self.work_caps() {
            left.store(left.load(Relaxed).saturating_sub(work), Relaxed);
        }
    }

    /// The same caps with another limit on loop steps.
    pub fn with_steps(&self, steps: u64) -> Self {
        Self { steps, ..self.clone() }
    }

    /// Does one call of the library, which gets the whole of the time cap and uses up a cancellation.
    pub fn call<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.begin_call();
        let result = self.shared.limits.cancel.watching(work);
        match result {
            Err(_) if self.shared.limits.cancel.is_pending() => {
                self.shared.limits.cancel.clear();
                Err(cancelled())
            }
            result => result,
        }
    }

    fn begin_call(&self) {
        let shared = &*self.shared;
        let now = shared.started.elapsed().as_micros() as u64;
        shared.call_began_micros.store(now, Relaxed);
        shared.reported_at_micros.store(now, Relaxed);
        shared.visited.store(0, Relaxed);
        self.announce(String::new());
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Whether [`spend`](Self::spend) has yet to fail.
    pub fn has_effort(&self) -> bool {
        self.effort_left() > 0
    }

    pub fn effort_left(&self) -> u64 {
        self.effort_left.as_ref().map_or(u64::MAX, |left| left.load(Relaxed))
    }

    /// Takes from the allowance, if there is one.
    #[inline]
    pub fn spend(&self, effort: u64) -> Result<()> {
        self.deduct(effort.saturating_mul(WORK_A_STEP));
        let Some(left) = &self.effort_left else { return Ok(()) };
        // Work under an allowance has one thread.
        left.store(left.load(Relaxed).saturating_sub(effort), Relaxed);
        if self.has_effort() {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Limit, "this needs more than a quick look"))
    }

    /// Counts positions that a solver has looked at, for progress and for error messages.
    pub fn count_visited(&self, positions: u64) {
        self.shared.visited.fetch_add(positions, Relaxed);
    }

    /// Says what the work has come to, for reports of progress.
    pub fn announce(&self, doing: String) {
        _ = self.shared.doing.lock().map(|mut latest| *latest = doing);
    }

    fn progress(&self) -> Progress {
        let shared = &*self.shared;
        let began = Duration::from_micros(shared.call_began_micros.load(Relaxed));
        Progress {
            elapsed: shared.started.elapsed().saturating_sub(began),
            positions: shared.visited.load(Relaxed),
            memory: self.memory_used(),
            doing: shared.doing.lock().map(|doing| doing.clone()).unwrap_or_default(),
        }
    }

    /// Fails once the time or the memory is used up. Costs about one clock reading.
    pub fn poll(&self) -> Result<()> {
        super::progress::watch();
        let shared = &*self.shared;
        let (elapsed, began) = (shared.started.elapsed(), shared.call_began_micros.load(Relaxed));
        if shared.limits.cancel.is_pending() {
            return Err(cancelled());
        }
        let from = if shared.limits.is_timeout_total { 0 } else { began };
        if let Some(timeout) = shared.limits.timeout
            && elapsed.saturating_sub(Duration::from_micros(from)) > timeout
        {
            let message = format!("the time limit of {} s ran out", timeout.as_secs_f64());
            return Err(self.cap(ErrorKind::Timeout, message, "--timeout"));
        }
        let now = elapsed.as_micros() as u64;
        if self.work_caps().any(|left| left.load(Relaxed) == 0) {
            return Err(Error::new(ErrorKind::Limit, "this needs too much work"));
        }
        if now > shared.measured_at_micros.load(Relaxed) + MEASURE_EVERY_MICROS {
            shared.measured_at_micros.store(now, Relaxed);
            let footprint = machine::footprint();
            if self.room(footprint) == 0 {
                return Err(self.out_of_memory(footprint));
            }
            if let Some(report) = &shared.on_progress
                && now > shared.reported_at_micros.load(Relaxed) + REPORT_EVERY_MICROS
            {
                shared.reported_at_micros.store(now, Relaxed);
                report.0(&self.progress());
            }
        }
        Ok(())
    }

    /// Runs work that cannot poll on a thread of its own, and leaves that behind if a cap is reached.
    pub fn wait_for<T: Send + 'static>(
        &self,
        stack_bytes: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        self.admit_untouched(stack_bytes as u64)?;
        let (sender, receiver) = mpsc::channel();
        let builder = std::thread::Builder::new().stack_size(stack_bytes);
        builder.spawn(move || _ = sender.send(work())).map_err(|error| {
            Error::new(ErrorKind::Memory, format!("a thread could not be started: {error}"))
        })?;
        loop {
            match receiver.recv_timeout(Duration::from_millis(10)) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => self.poll()?,
                Err(RecvTimeoutError::Disconnected) => panic!("a thread failed"),
            }
        }
    }

    /// Fails unless `bytes` more would fit in memory.
    #[inline]
    pub fn admit(&self, bytes: u64) -> Result<()> {
        if bytes >= LARGE_ALLOCATION && bytes > self.memory_left() {
            let wanted = format!("the next step needs {} more", Bytes(bytes));
            return Err(self.out_of_memory(machine::footprint()).note(wanted));
        }
        Ok(())
    }

    /// Fails unless `bytes` more could be mapped. For stacks, of which little becomes resident.
    pub fn admit_untouched(&self, bytes: u64) -> Result<()> {
        match self.shared.address_limit {
            Some(limit) if bytes > address_room(limit, machine::footprint()) => {
                Err(self.out_of_address_space(limit))
            }
            _ => Ok(()),
        }
    }

    /// Whether half of the memory is gone, or half of any limit on address space.
    pub fn is_half_used(&self) -> bool {
        let footprint = machine::footprint();
        self.resident_room(footprint) < self.shared.memory / 2
            || self.shared.address_limit.is_some_and(|it| footprint.address_space > it.bytes / 2)
    }

    fn memory_used(&self) -> u64 {
        machine::footprint().resident.saturating_sub(self.shared.resident_at_start)
    }

    pub fn memory_left(&self) -> u64 {
        self.room(machine::footprint())
    }

    fn room(&self, footprint: Footprint) -> u64 {
        let mappable = self.shared.address_limit.map(|limit| address_room(limit, footprint));
        self.resident_room(footprint).min(mappable.unwrap_or(u64::MAX))
    }

    fn resident_room(&self, footprint: Footprint) -> u64 {
        let used = footprint.resident.saturating_sub(self.shared.resident_at_start);
        self.shared.memory.saturating_sub(used)
    }

    /// Names the limit that is nearer.
    fn out_of_memory(&self, footprint: Footprint) -> Error {
        if let Some(limit) = self.shared.address_limit
            && address_room(limit, footprint) < self.resident_room(footprint)
        {
            return self.out_of_address_space(limit);
        }
        let message = format!("the memory limit of {} was reached", Bytes(self.shared.memory));
        self.cap(ErrorKind::Memory, message, "--memory")
    }

    fn out_of_address_space(&self, AddressLimit { bytes, command }: AddressLimit) -> Error {
        let message =
            format!("the memory limit of {} set by `{command}` was reached", Bytes(bytes));
        self.cap(ErrorKind::Memory, message, &format!("`{command}`"))
    }

    fn cap(&self, kind: ErrorKind, message: String, flag: &str) -> Error {
        let mut error = Error::new(kind, message);
        let Progress { positions, doing, .. } = self.progress();
        if positions > 0 {
            error = error.note(format!("{positions} positions had been visited"));
        }
        if !doing.is_empty() {
            error = error.note(format!("it was {doing}"));
        }
        error.help(format!("raise {flag}, or try a smaller game"))
    }
}

fn cancelled() -> Error {
    Error::new(ErrorKind::Cancelled, "the call was cancelled")
}

/// A size written as `--memory` reads it.
pub(crate) struct Bytes(pub u64);

impl std::fmt::Display for Bytes {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let units = [(40, "T"), (30, "G"), (20, "M"), (10, "K")];
        match units.into_iter().find(|(shift, _)| self.0 >> shift > 0) {
            Some((shift, unit)) => {
                let tenths = (self.0 as f64 / (1u64 << shift) as f64 * 10.0).round();
                write!(f, "{}{unit}", tenths / 10.0)
            }
            None => write!(f, "{} bytes", self.0),
        }
    }
}

/// A refused allocation aborts the process, so an eighth is kept for those that do not ask first.
fn address_room(limit: AddressLimit, footprint: Footprint) -> u64 {
    (limit.bytes / 8 * 7).saturating_sub(footprint.address_space)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cap_leaves_behind_work_that_never_polls() {
        let (_held, never) = mpsc::channel::<()>();
        let hurried = Budget::default().with_work_cap(0);
        let waited = hurried.wait_for(1 << 20, move || never.recv());
        assert_eq!(waited.unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!(Budget::default().wait_for(1 << 20, || 7).unwrap(), 7);
    }
}
