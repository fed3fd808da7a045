//! The texts that a program came from, laid end to end so that a span is two numbers.

use std::sync::Arc;

use crate::game::{Error, ErrorKind, Location, Result, SourceFile};

const MOST_BYTES: usize = 16 << 20;
/// Later mistakes are mostly echoes of the first ones.
const MOST_ERRORS: usize = 10;

#[derive(Clone, Debug, Default)]
pub(crate) struct Sources {
    files: Vec<Entry>,
    /// The declarations in force, in order, if they come from several files.
    pub(super) inlined: Option<Vec<Span>>,
}

#[derive(Clone, Debug)]
struct Entry {
    start: u32,
    file: Arc<SourceFile>,
    /// What a mistake in this text is: one in the rules, or one in the user's input.
    blame: ErrorKind,
}

impl Sources {
    /// Takes in a text, without its byte-order mark and with `\n` for every line end.
    pub(super) fn add(&mut self, mut file: SourceFile, blame: ErrorKind) -> Result<Span> {
        let used = self.files.last().map_or(0, |last| last.start as usize + last.file.text.len());
        if used + file.text.len() > MOST_BYTES {
            let message = format!("{} takes the source past its limit of 16 MB", file.name);
            return Err(Error::new(blame, message)
                .help("give large data as a setting, with NAME=@FILE, or compute it"));
        }
        if file.text.starts_with('\u{feff}') {
            file.text.remove(0);
        }
        if file.text.contains('\r') {
            file.text = file.text.replace("\r\n", "\n").replace('\r', "\n");
        }
        // The gap keeps the end of one file apart from the start of the next.
        let start = if self.files.is_empty() { 0 } else { used as u32 + 1 };
        let end = start + file.text.len() as u32;
        self.files.push(Entry { start, file: Arc::new(file), blame });
        Ok(Span { start, end })
    }

    pub fn locate(&self, span: Span) -> Location {
        let Entry { start, file, .. } = self.entry(span);
        let bytes = (span.start - start) as usize..(span.end - start) as usize;
        Location { file: file.clone(), bytes }
    }

    pub fn text(&self, span: Span) -> &str {
        let Entry { start, file, .. } = self.entry(span);
        &file.text[(span.start - start) as usize..(span.end - start) as usize]
    }

    pub(super) fn root_text(&self) -> &str {
        &self.files[0].file.text
    }

    /// A mistake at this place.
    pub(super) fn error(&self, span: Span, message: impl Into<String>) -> Error {
        Error::new(self.entry(span).blame, message).at(self.locate(span))
    }

    /// Gives a place to a run-time error that has none.
    pub(super) fn place(&self, error: Error, span: Span) -> Error {
        let is_unplaced_fault = error.kind() == ErrorKind::Rules && error.location().is_none();
        if is_unplaced_fault && self.entry(span).blame != ErrorKind::Rules {
            return self.error(span, error.message());
        }
        error.at(self.locate(span))
    }

    fn entry(&self, span: Span) -> &Entry {
        &self.files[self.files.partition_point(|entry| entry.start <= span.start) - 1]
    }
}

/// A range of bytes in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of a later one.
    pub(super) fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end.max(self.end) }
    }
}

/// The first few independent mistakes of one pass, at most one for each place.
#[derive(Default)]
pub(super) struct Mistakes(Vec<Error>);

impl Mistakes {
    pub fn add(&mut self, error: Error) {
        let same_place = |other: &Error| match (error.location(), other.location()) {
            (Some(a), Some(b)) => Arc::ptr_eq(&a.file, &b.file) && a.bytes.start == b.bytes.start,
            _ => false,
        };
        if !self.is_full() && !self.0.iter().any(same_place) {
            self.0.push(error);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= MOST_ERRORS
    }

    pub fn into_result(self) -> Result<()> {
        self.0.into_iter().reduce(Error::and).map_or(Ok(()), Err)
    }
}
