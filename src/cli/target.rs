//! The file that a picture goes to.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::game::{Error, ErrorKind, Result};

pub(super) struct Target {
    path: PathBuf,
    /// Its extension, in lower case.
    pub format: String,
}

impl Target {
    /// Fails at once if the file has none of these extensions, or cannot be written.
    pub fn new(path: &Path, formats: &[&str]) -> Result<Self> {
        let format = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let target = Self { path: path.into(), format };
        if !formats.contains(&target.format.as_str()) {
            return Err(
                target.failure(format_args!("its name must end in .{}", formats.join(" or .")))
            );
        }
        target.draft().map(|_| target)
    }

    fn failure(&self, why: impl std::fmt::Display) -> Error {
        Error::new(ErrorKind::File, format!("cannot write `{}`: {why}", self.path.display()))
    }

    fn draft(&self) -> Result<tempfile::NamedTempFile> {
        let folder = self.path.parent().filter(|folder| !folder.as_os_str().is_empty());
        // Unlike the builder's own files, this one gets the usual permissions.
        let made = tempfile::Builder::new()
            .prefix(".mexer-")
            .make_in(folder.unwrap_or(Path::new(".")), |path| std::fs::File::create_new(path));
        made.map_err(|error| self.failure(error.kind()))
    }

    /// Any old file stays whole until the new one is.
    pub fn write(&self, contents: &[u8]) -> Result<()> {
        let mut draft = self.draft()?;
        draft.write_all(contents).map_err(|error| self.failure(error))?;
        draft.persist(&self.path).map(drop).map_err(|error| self.failure(error.error))
    }
}
