//! Standard output and standard error: buffering, progress, warnings and failures.

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use mexer::{Assumed, Error, ErrorKind, Options, Result, Source};
use serde::Serialize;

use crate::{Verdict, progress, words};

/// Output is held back until there is this much, or for this long. JSON that has not gone out yet
/// can still give way to an error.
const HELD_BYTES: usize = 1 << 16;
const HELD_TIME: Duration = Duration::from_millis(200);

pub(super) struct Output {
    pub json: bool,
    /// What ends the part of a JSON object that is under way, so that a key can follow.
    pub json_closer: &'static str,
    held: Vec<u8>,
    sent_at: Instant,
    has_sent: bool,
    is_closed: bool,
    bar: ProgressBar,
}

impl Output {
    pub fn new(json: bool) -> Self {
        let (held, sent_at, bar) = (Vec::new(), Instant::now(), ProgressBar::hidden());
        Self { json, json_closer: "", held, sent_at, has_sent: false, is_closed: false, bar }
    }

    /// Adds a display of progress, which without a terminal is only for the `verbose`.
    pub fn watch(&self, options: Options, verbose: bool) -> Options {
        progress::watch(options, self.bar.clone(), verbose)
    }

    pub fn has_colour(&self) -> bool {
        io::stdout().is_terminal() && allows_colour()
    }

    /// A line for people, on standard error.
    pub fn remark(&self, line: &str) {
        self.bar.suspend(|| to_stderr(line));
    }

    /// Prints each distinct warning once.
    pub fn warner(&self) -> impl Fn(&str) + use<> {
        let (bar, seen) = (self.bar.clone(), Mutex::new(HashSet::new()));
        move |warning| {
            if seen.lock().is_ok_and(|mut seen| seen.insert(warning.to_owned())) {
                bar.suspend(|| to_stderr(&format!("warning: {warning}")));
            }
        }
    }

    pub fn text(&mut self, text: impl std::fmt::Display) -> Result<()> {
        write!(self, "{text}").map_err(write_failure)
    }

    pub fn line(&mut self, line: impl std::fmt::Display) -> Result<()> {
        writeln!(self, "{line}").map_err(write_failure)
    }

    /// A JSON value, with no line end.
    pub fn value(&mut self, value: &impl Serialize) -> Result<()> {
        serde_json::to_writer(&mut *self, value).map_err(|error| write_failure(error.into()))
    }

    pub fn object(&mut self, object: &impl Serialize) -> Result<()> {
        self.value(object).and_then(|()| self.line(""))
    }

    /// Marks a place where output may be sent: the end of a row.
    pub fn pause(&mut self) -> Result<()> {
        let is_due =
            self.held.len() >= HELD_BYTES || !self.json && self.sent_at.elapsed() >= HELD_TIME;
        if is_due { self.send() } else { Ok(()) }
    }

    /// Takes back what has not been sent.
    pub fn retract(&mut self) {
        self.held.clear();
    }

    /// Says which theories gave some of `what`, and what else those assume.
    pub fn credit(&self, what: &str, sources: &[Source], assumed: &Assumed) {
        let theories = sources.iter().filter(|source| matches!(source, Source::Theory { .. }));
        let theories = words::joined(theories, " and from ");
        if !theories.is_empty() {
            self.remark(&format!("note: some {what} are from {theories}"));
        }
        let is_theory = |name: &str| {
            sources
                .iter()
                .any(|it| matches!(it, Source::Theory { name: own, .. } if **own == *name))
        };
        if !assumed.iter().all(|name| is_theory(name)) {
            self.remark(&format!("note: some {what} assume {assumed}"));
        }
    }

    pub fn send(&mut self) -> Result<()> {
        self.flush().map_err(write_failure)
    }

    /// Sends an answer that is whole, and takes away the display of progress.
    pub fn finish(&mut self) -> Result<()> {
        progress::hide(&self.bar);
        self.send().map(|()| self.has_sent = false)
    }

    pub fn fail(&mut self, error: &Error) -> Verdict {
        progress::hide(&self.bar);
        if self.is_closed {
            return Verdict::Answered;
        }
        if self.json {
            // Rows that have gone out cannot be taken back, so the error joins their object.
            let opening = if self.has_sent { format!("{},", self.json_closer) } else { "{".into() };
            self.held.truncate(if self.has_sent { self.held.len() } else { 0 });
            _ = self.line(format_args!("{opening}\"error\":{}}}", serde_json::json!(error)));
        }
        _ = self.flush();
        self.complain(error);
        Verdict::of_error(error)
    }

    pub fn complain(&self, error: &Error) {
        self.remark(&error.report(io::stderr().is_terminal() && allows_colour()));
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.held.extend_from_slice(bytes);
        if !self.json && self.held.len() >= HELD_BYTES {
            self.flush()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let sent = self
            .bar
            .suspend(|| io::stdout().write_all(&self.held).and_then(|()| io::stdout().flush()));
        self.is_closed |=
            sent.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
        (self.has_sent, self.sent_at) = (self.has_sent || !self.held.is_empty(), Instant::now());
        self.held.clear();
        sent
    }
}

/// Unlike `eprintln!`, does not panic if nobody is listening.
pub(super) fn to_stderr(line: &str) {
    _ = writeln!(io::stderr(), "{line}");
}

pub(super) fn write_failure(error: io::Error) -> Error {
    Error::new(ErrorKind::File, format!("cannot write the output: {error}"))
}

fn allows_colour() -> bool {
    !anstyle_query::no_color()
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
        && anstyle_query::windows::enable_ansi_colors().unwrap_or(true)
}
