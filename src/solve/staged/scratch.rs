//! A folder for stages: its lock, its files, and the checksummed pieces in them.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bincode::{Decode, Encode};
use xxhash_rust::xxh3::xxh3_64;

use crate::draft::Draft;
use crate::game::{Error, ErrorKind, Result};

/// Where a piece is in its file.
#[derive(Clone, Copy, Encode, Decode)]
pub(super) struct Extent {
    start: u64,
    len: u64,
    checksum: u64,
}

/// One process's use of the folder, for one game.
pub(crate) struct Scratch {
    folder: PathBuf,
    /// Starts the name of each of its files.
    prefix: String,
    lock: (File, PathBuf),
    is_new: bool,
}

fn failure(folder: &Path, why: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorKind::File,
        format!("cannot use the scratch folder `{}`: {why}", folder.display()),
    )
}

impl Scratch {
    /// Processes of different ranks may share a folder.
    pub fn open(folder: &Path, rank: usize, game: u64) -> Result<Self> {
        let (is_new, path) = (!folder.exists(), folder.join(format!("mexer-{rank}.lock")));
        let lock = fs::create_dir_all(folder)
            .and_then(|()| File::options().create(true).read(true).append(true).open(&path))
            .map_err(|why| failure(folder, why))?;
        lock.try_lock().map_err(|why| match why {
            fs::TryLockError::WouldBlock => failure(folder, "another run is using it")
                .help("wait for it, or name another folder"),
            fs::TryLockError::Error(why) => failure(folder, why),
        })?;
        Ok(Self {
            folder: folder.into(),
            prefix: format!("mexer-{rank}-{game:016x}-"),
            lock: (lock, path),
            is_new,
        })
    }

    /// Removes this game's files. Those of other games may yet be wanted.
    pub fn clear(&self) {
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with(&self.prefix)
                && (name.ends_with(".stage") || name.ends_with(".partial"))
            {
                _ = fs::remove_file(entry.path());
            }
        }
        _ = fs::remove_file(&self.lock.1);
        if self.is_new {
            _ = fs::remove_dir(&self.folder);
        }
    }

    fn path(&self, name: &str, extension: &str) -> PathBuf {
        self.folder.join(format!("{}{name}.{extension}", self.prefix))
    }

    fn shelf(&self, file: io::Result<File>, draft: Option<Draft>) -> Result<Arc<Shelf>> {
        let file = Mutex::new(file.map_err(|why| failure(&self.folder, why))?);
        Ok(Arc::new(Shelf { file, folder: self.folder.clone(), draft }))
    }

    /// A file that vanishes with the process.
    pub(super) fn temporary(&self) -> Result<Arc<Shelf>> {
        self.shelf(tempfile::tempfile_in(&self.folder), None)
    }

    /// A file that counts only once it is [sealed](Shelf::seal).
    pub(super) fn begin(&self, name: &str) -> Result<Arc<Shelf>> {
        let begun = Draft::at(self.path(name, "partial"), self.path(name, "stage"));
        let (draft, file) = begun.map_err(|why| failure(&self.folder, why))?;
        self.shelf(Ok(file), Some(draft))
    }

    /// A sealed file and its record, if that is whole.
    pub(super) fn reopen(&self, name: &str) -> Option<(Arc<Shelf>, Vec<u8>)> {
        let (shelf, mut tail) =
            (self.shelf(File::open(self.path(name, "stage")), None).ok()?, [[0; 8]; 3]);
        let end = shelf.with(|file| {
            let end = file.seek(SeekFrom::End(-24))?;
            file.read_exact(tail.as_flattened_mut()).map(|()| end)
        });
        let [start, len, checksum] = tail.map(u64::from_le_bytes);
        (start.checked_add(len)? == end.ok()? && len < 1 << 26).then_some(())?;
        let record = shelf.get(Extent { start, len, checksum }).ok()?;
        Some((shelf, record))
    }
}

/// A file of pieces, which any thread can add to or read.
pub(super) struct Shelf {
    file: Mutex<File>,
    folder: PathBuf,
    draft: Option<Draft>,
}

impl Shelf {
    fn with<T>(&self, work: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T> {
        work(&mut self.file.lock().unwrap_or_else(PoisonError::into_inner)).map_err(|why| {
            failure(&self.folder, why)
                .help("the finished stages are kept, and the same command carries on from them")
        })
    }

    pub fn put(&self, bytes: &[u8]) -> Result<Extent> {
        let (len, checksum) = (bytes.len() as u64, xxh3_64(bytes));
        self.with(|file| {
            let start = file.seek(SeekFrom::End(0))?;
            file.write_all(bytes).map(|()| Extent { start, len, checksum })
        })
    }

    /// Ends the file with a record of what is in it, and makes it durable.
    pub fn seal(&self, record: &[u8]) -> Result<()> {
        let Extent { start, len, checksum } = self.put(record)?;
        self.put([start, len, checksum].map(u64::to_le_bytes).as_flattened())?;
        self.with(|file| self.draft.iter().try_for_each(|draft| draft.finish(file)))
    }

    pub fn get(&self, Extent { start, len, checksum }: Extent) -> Result<Vec<u8>> {
        let mut bytes = vec![0; len as usize];
        self.with(|file| {
            file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes))
        })?;
        if xxh3_64(&bytes) == checksum {
            Ok(bytes)
        } else {
            self.with(|_| Err(io::Error::other("a file in it is damaged")))
        }
    }
}
