//! Files that are being written. Each is removed unless it is finished, even on Ctrl-C.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Files are made, renamed and removed under this lock, so that it lists every unfinished one.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes each table, stage or picture that is half written, for a process that a signal is about
/// to end. No file can be begun or finished while the result is held.
#[must_use]
pub fn abandon_unfinished_files() -> impl Sized {
    let paths = unfinished();
    paths.iter().for_each(|path| _ = fs::remove_file(path));
    paths
}

/// The folder that a file is in.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(crate) struct Draft {
    path: PathBuf,
    target: PathBuf,
}

impl Draft {
    /// Begins a file that will replace `target`, which stays whole until then. A link survives.
    pub fn replacing(target: &Path) -> io::Result<(Self, File)> {
        let target = target.canonicalize().unwrap_or_else(|_| target.into());
        let path = folder_of(&target).join(format!(".mexer-{:016x}.partial", fastrand::u64(..)));
        Self::at(path, target)
    }

    /// Begins it at a path that is ours, over whatever a crash left there.
    pub fn at(path: PathBuf, target: PathBuf) -> io::Result<(Self, File)> {
        let mut paths = unfinished();
        _ = fs::remove_file(&path);
        let file = File::create_new(&path)?;
        paths.push(path.clone());
        Ok((Self { path, target }, file))
    }

    /// Puts the file in its place, durably, and with the permissions of any that it replaces.
    pub fn finish(&self, file: &File) -> io::Result<()> {
        if let Ok(old) = self.target.metadata() {
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()?;
        let mut paths = unfinished();
        fs::rename(&self.path, &self.target)?;
        paths.retain(|path| *path != self.path);
        drop(paths);
        // Not every system can open a folder, and the file is whole in any case.
        _ = File::open(folder_of(&self.target)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        unfinished().extract_if(.., |path| *path == self.path).for_each(|path| {
            _ = fs::remove_file(path);
        });
    }
}
