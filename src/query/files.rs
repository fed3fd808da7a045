//! Finds and reads the files that a user names.

use std::io::Read;
use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use super::{BUNDLED, bundled};
use crate::game::{Error, ErrorKind, Result, SourceFile};
use crate::lang::{Extras, Includes, Program, closest, load};

const LARGEST_SOURCE: u64 = 16 << 20;

/// The text of a file in UTF-8 or, with its mark, UTF-16. Other bytes are read as Windows-1252, so
/// that names which differ stay different.
pub(crate) fn read_text(path: &Path, largest: u64) -> Result<String> {
    let failure = |why: String| {
        Error::new(ErrorKind::File, format!("cannot read `{}`: {why}", path.display()))
    };
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(largest.saturating_add(1)).read_to_end(&mut bytes));
    if read.map_err(|error| failure(error.to_string()))? as u64 > largest {
        return Err(failure(format!("it is larger than {} MB", largest >> 20)));
    }
    let units = |order: fn([u8; 2]) -> u16| {
        bytes[2..].as_chunks().0.iter().map(|&pair| order(pair)).collect::<Vec<_>>()
    };
    Ok(match bytes[..] {
        [0xff, 0xfe, ..] => String::from_utf16_lossy(&units(u16::from_le_bytes)),
        [0xfe, 0xff, ..] => String::from_utf16_lossy(&units(u16::from_be_bytes)),
        _ if bytes.contains(&0) => {
            return Err(failure("it is not text, or is UTF-16 without a byte order mark".into()));
        }
        [0xef, 0xbb, 0xbf, ..] => decode(bytes.split_off(3)),
        _ => decode(bytes),
    })
}

fn decode(bytes: Vec<u8>) -> String {
    /// Bytes 0x80 to 0x9f, where Windows-1252 differs from Unicode.
    const UPPER: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";
    let stray = |&byte: &u8| UPPER.chars().nth(usize::from(byte & 0x7f)).unwrap_or(byte.into());
    String::from_utf8(bytes).unwrap_or_else(|error| {
        let chunks = error.as_bytes().utf8_chunks();
        chunks.flat_map(|it| it.valid().chars().chain(it.invalid().iter().map(stray))).collect()
    })
}

/// Finds rule files, and gives each one name however it is reached.
#[derive(Default)]
struct Finder {
    names: HashMap<PathBuf, String>,
}

impl Finder {
    /// A file wins over a bundled game.
    fn find_in(&mut self, folder: Option<&Path>, name: &str) -> Result<SourceFile> {
        let paths = folder
            .into_iter()
            .flat_map(|folder| [folder.join(name), folder.join(format!("{name}.game"))]);
        let mut paths = paths.take(if bundled(name).is_some() { 1 } else { 2 });
        if let Some(path) = paths.find(|path| path.exists() && !path.is_dir()) {
            let identity = path.canonicalize().unwrap_or_else(|_| path.clone());
            let name =
                self.names.entry(identity).or_insert_with(|| path.display().to_string()).clone();
            return Ok(SourceFile { name, text: read_text(&path, LARGEST_SOURCE)? });
        }
        bundled(name).ok_or_else(|| unknown_game(folder, name))
    }
}

impl Includes for Finder {
    fn find(&mut self, name: &str, from: &str) -> Result<SourceFile> {
        let is_file = self.names.values().any(|known| known == from);
        self.find_in(Path::new(from).parent().filter(|_| is_file), name)
    }
}

fn unknown_game(folder: Option<&Path>, name: &str) -> Error {
    let error =
        Error::new(ErrorKind::File, format!("there is no file or bundled game named `{name}`"));
    let entries =
        folder.and_then(|folder| Path::new(".").join(folder).read_dir().ok()).into_iter().flatten();
    let files: Vec<_> =
        entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    let files = files.iter().map(String::as_str).filter(|file| file.ends_with(".game"));
    match closest(name, BUNDLED.iter().map(|(name, _)| *name).chain(files)) {
        Some(near) => error.help(format!("did you mean `{near}`?")),
        None => error.help("`mexer games` lists the bundled games"),
    }
}

pub(crate) fn bundled_source(name: &str) -> Result<SourceFile> {
    Finder::default().find_in(None, name)
}

/// Loads a bundled game, even if there is a file of that name.
pub(crate) fn load_bundled(name: &str) -> Result<Program> {
    load(bundled_source(name)?, &mut Finder::default(), &Extras::default())
}

/// Loads a rule file or a bundled game.
pub(super) fn load_game(game: &str, extras: &Extras) -> Result<Program> {
    let mut finder = Finder::default();
    let root = finder.find_in(Some(Path::new("")), game)?;
    load(root, &mut finder, extras)
}

/// Loads rules that are in no file. They can include bundled games.
pub(crate) fn load_source(source: SourceFile, extras: &Extras) -> Result<Program> {
    load(source, &mut Finder::default(), extras)
}
