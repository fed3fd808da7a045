//! Where a table goes. The old file stays whole until the new one is complete and on the disk.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::header::{MAGIC, starts_like_a_table};
use crate::game::{Error, ErrorKind, Result};

pub(crate) struct Destination {
    /// As the user wrote it.
    name: String,
    /// With any link followed, so that the link survives.
    path: PathBuf,
}

impl Destination {
    /// Fails at once if a table cannot be written there.
    pub fn new(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let own = Self { path: path.canonicalize().unwrap_or_else(|_| path.into()), name };
        let is_table = || path.extension() == Some("table".as_ref()) || starts_like_a_table(path);
        match own.path.metadata() {
            _ if own.name.is_empty() || own.name.ends_with(std::path::is_separator) => {
                Err(own.failure("it names no file"))
            }
            Ok(old) if old.is_dir() => Err(own.failure("it is a folder")),
            Ok(old) if !old.is_file() => Err(own.failure("it is not a regular file")),
            Ok(old) if old.permissions().readonly() => Err(own.failure("it is read-only")),
            Ok(old) if old.len() > 0 && !is_table() => Err(own
                .failure("it is not a table, and would be lost")
                .help("choose another name, or remove the file")),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(own.failure(error)),
            _ if !own.folder().is_dir() => {
                Err(own.failure(format_args!("there is no folder `{}`", own.folder().display())))
            }
            // The trial file goes at once, so that a kill during the solve leaves nothing.
            _ => own.begin().map(drop).map(|()| own),
        }
    }

    pub(super) fn failure(&self, why: impl Display) -> Error {
        Error::new(ErrorKind::File, format!("cannot write the table `{}`: {why}", self.name))
    }

    fn folder(&self) -> &Path {
        let parent = self.path.parent().filter(|parent| !parent.as_os_str().is_empty());
        parent.unwrap_or(Path::new("."))
    }

    /// A file that is removed unless it is [committed](Self::commit).
    pub(super) fn begin(&self) -> Result<NamedTempFile> {
        let mut builder = tempfile::Builder::new();
        // Unlike the builder's own files, this one gets the usual permissions.
        let made = builder.prefix(".mexer-").suffix(".partial");
        made.make_in(self.folder(), |path| File::create_new(path)).map_err(|e| self.failure(e))
    }

    /// The magic goes in last, so that what a kill leaves behind is not a table.
    pub(super) fn commit(&self, draft: NamedTempFile) -> io::Result<()> {
        let mut file = draft.as_file();
        file.sync_data()?;
        file.rewind()?;
        file.write_all(&MAGIC)?;
        if let Ok(old) = self.path.metadata() {
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()?;
        draft.persist(&self.path)?;
        // Not every system can open a folder, and the table is whole in any case.
        _ = File::open(self.folder()).and_then(|folder| folder.sync_all());
        Ok(())
    }
}
