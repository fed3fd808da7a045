//! Where a table goes. The old file stays whole until the new one is complete and on the disk.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use super::header::{MAGIC, starts_like_a_table};
use crate::draft::{Draft, folder_of};
use crate::game::{Error, ErrorKind, Result};

pub(crate) struct Destination {
    name: String,
    path: PathBuf,
}

impl Destination {
    /// Fails at once if a table cannot be written there.
    pub fn new(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let own = Self { path: path.into(), name };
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
            _ if !folder_of(path).is_dir() => {
                Err(own.failure(format_args!("there is no folder `{}`", folder_of(path).display())))
            }
            // The trial file goes at once, so that a kill during the solve leaves nothing.
            _ => own.begin().map(drop).map(|()| own),
        }
    }

    pub(super) fn failure(&self, why: impl Display) -> Error {
        Error::new(ErrorKind::File, format!("cannot write the table `{}`: {why}", self.name))
    }

    pub(super) fn begin(&self) -> Result<(Draft, File)> {
        Draft::replacing(&self.path).map_err(|error| self.failure(error))
    }

    /// The magic goes in last, so that what a crash leaves behind is not a table.
    pub(super) fn commit(draft: &Draft, mut file: &File) -> io::Result<()> {
        file.sync_data()?;
        file.rewind()?;
        file.write_all(&MAGIC)?;
        draft.finish(file)
    }
}
