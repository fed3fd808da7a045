//! The one error type, with an optional place in a source file.

use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use serde::{Serialize, Serializer};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The rules are wrong, as written or when run.
    Rules,
    /// A setting, a position, a move or a judge's input is wrong.
    Input,
    /// A file cannot be read or written, or is damaged.
    File,
    /// The game has no such value, or the chosen method cannot find it.
    Unsupported,
    /// The memory cap was reached.
    Memory,
    /// The time cap was reached.
    Timeout,
    /// A limit on loop steps, call depth or size was reached.
    Limit,
    /// A theory was found wrong after it had answered, so those answers may be wrong.
    Refuted,
    /// The call was [cancelled](super::Cancel).
    Cancelled,
}

impl ErrorKind {
    /// Whether the work was cut short by a cap, as opposed to being wrong.
    pub fn is_cap(self) -> bool {
        matches!(self, Self::Memory | Self::Timeout | Self::Limit)
    }
}

/// A named text that errors can point into.
#[derive(Debug)]
pub(crate) struct SourceFile {
    pub name: String,
    pub text: String,
}

/// A range of bytes in a source file.
#[derive(Clone, Debug)]
pub(crate) struct Location {
    pub file: Arc<SourceFile>,
    pub bytes: Range<usize>,
}

impl Location {
    /// The line and the column in characters, both counted from 1.
    pub fn line_and_column(&self) -> (usize, usize) {
        let before = &self.file.text[..self.bytes.start];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Place::from(self).fmt(f)
    }
}

/// A place in a rule file. It displays and serializes as `file:line:column`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The file's name.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// What is written there, up to the end of the line.
    pub text: String,
}

impl From<&Location> for Place {
    fn from(location @ Location { file, bytes }: &Location) -> Self {
        let (line, column) = location.line_and_column();
        let text = file.text[bytes.clone()].lines().next().unwrap_or_default().into();
        Self { file: file.name.clone(), line, column, text }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Serialize for Place {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

/// A failure: its kind, its cause and, where there is one, its place.
///
/// `Display` gives plain lines; [`Error::report`] also quotes the source.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    location: Option<Location>,
    notes: Vec<String>,
    help: Option<String>,
    others: Vec<Error>,
    /// For the code that catches it. It is never changed, so no panic can leave it broken.
    subject: Option<Arc<AssertUnwindSafe<Box<dyn Any + Send + Sync>>>>,
}

/// The subject of an error that is due to play going round.
pub(crate) struct Cycle;

impl Error {
    /// An error of this kind. A game written in Rust reports its own faults as [`ErrorKind::Rules`].
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            location: None,
            notes: Vec::new(),
            help: None,
            others: Vec::new(),
            subject: None,
        }))
    }

    /// Attaches the thing that it is about.
    pub(crate) fn about(mut self, subject: impl Any + Send + Sync) -> Self {
        self.0.subject = Some(Arc::new(AssertUnwindSafe(Box::new(subject))));
        self
    }

    pub(crate) fn subject<T: Any>(&self) -> Option<&T> {
        self.0.subject.as_ref()?.0.downcast_ref()
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause alone, without its place or any advice.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The error as a compiler would print it, starting `error:` and quoting the source.
    pub fn report(&self, colour: bool) -> String {
        let reports: Vec<_> = self.with_others().map(|e| e.report_one(colour)).collect();
        reports.join("\n\n")
    }

    /// Sets the place, unless a more precise one is set already.
    pub(crate) fn at(mut self, location: Location) -> Self {
        self.0.location.get_or_insert(location);
        self
    }

    pub(crate) fn reworded(mut self, message: String) -> Self {
        self.0.message = message;
        self
    }

    /// Adds a line about the circumstances.
    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// Sets the line that says what to do about it.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Adds an independent mistake found in the same pass.
    pub(crate) fn and(mut self, other: Error) -> Self {
        self.0.others.push(other);
        self
    }

    /// Its notes, and then its help.
    pub fn advice(&self) -> impl Iterator<Item = &str> {
        self.0.notes.iter().chain(&self.0.help).map(String::as_str)
    }

    /// Where in the rules it is, if anywhere.
    pub fn place(&self) -> Option<Place> {
        self.location().map(Place::from)
    }

    /// Whether the time is up or the call is cancelled, so that no other way is worth a try.
    pub(crate) fn is_interruption(&self) -> bool {
        matches!(self.kind(), ErrorKind::Timeout | ErrorKind::Cancelled)
    }

    /// For a cap, adds a note on what was being done.
    pub(crate) fn during(self, doing: impl FnOnce() -> String) -> Self {
        let is_cut_short = matches!(self.kind(), ErrorKind::Memory | ErrorKind::Timeout);
        if is_cut_short { self.note(doing()) } else { self }
    }

    pub(crate) fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// This mistake, and then each other that was found in the same pass.
    pub fn with_others(&self) -> impl Iterator<Item = &Error> {
        std::iter::once(self).chain(&self.0.others)
    }

    fn report_one(&self, colour: bool) -> String {
        use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
        /// The renderer slows down on very long lines, which nobody can read anyway.
        const LONGEST_QUOTE: usize = 2000;

        let mut group = Group::with_title(Level::ERROR.primary_title(self.message()));
        if let Some(place @ Location { file, bytes }) = self.location() {
            let (line, column) = place.line_and_column();
            let text = file.text.as_str();
            let start = text[..bytes.start].rfind('\n').map_or(0, |at| at + 1);
            let end = text[bytes.start..].find('\n').map_or(text.len(), |at| bytes.start + at);
            group = if end - start > LONGEST_QUOTE || start == end {
                group.element(Origin::path(&file.name).line(line).char_column(column))
            } else {
                let marked = bytes.start - start..bytes.end.min(end) - start;
                let quote = Snippet::source(&text[start..end]).line_start(line).path(&file.name);
                group.element(quote.annotation(AnnotationKind::Primary.span(marked)))
            };
        }
        let notes = self.0.notes.iter().map(|note| Level::NOTE.message(note));
        let help = self.0.help.iter().map(|help| Level::HELP.message(help));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group.elements(notes.chain(help))])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, error) in self.with_others().enumerate() {
            if index > 0 {
                writeln!(f)?;
            }
            if let Some(location) = error.location() {
                write!(f, "{location}: ")?;
            }
            f.write_str(error.message())?;
            for line in error.0.notes.iter().chain(&error.0.help) {
                write!(f, "\n{line}")?;
            }
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

/// As `{"kind", "message"}`, with the place and the advice in the message.
impl Serialize for Error {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        serde_json::json!({ "kind": self.kind(), "message": self.to_string() }).serialize(out)
    }
}
