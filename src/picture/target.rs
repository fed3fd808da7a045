//! The file that a picture goes to.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::draft::Draft;
use crate::game::{Error, ErrorKind, Result};

pub(crate) struct Target {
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
        Draft::replacing(path).map_err(|error| target.failure(error.kind()))?;
        Ok(target)
    }

    /// Fails if it is this file.
    pub fn spare(&self, input: &Path) -> Result<()> {
        match (self.path.canonicalize(), input.canonicalize()) {
            (Ok(own), Ok(input)) if own == input => {
                Err(self.failure("it is the game, and would be lost"))
            }
            _ => Ok(()),
        }
    }

    fn failure(&self, why: impl std::fmt::Display) -> Error {
        Error::new(ErrorKind::File, format!("cannot write `{}`: {why}", self.path.display()))
    }

    /// Any old file stays whole until the new one is.
    pub fn write(&self, contents: &[u8]) -> Result<()> {
        Draft::replacing(&self.path)
            .and_then(|(draft, mut file)| {
                file.write_all(contents).and_then(|()| draft.finish(&file))
            })
            .map_err(|error| self.failure(error))
    }
}
