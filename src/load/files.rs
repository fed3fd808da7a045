//! Finds and reads the files that a user names.

use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use hashbrown::HashMap;

use super::{BUNDLED, bundled};
use crate::game::{Budget, Error, ErrorKind, Result, SourceFile};
use crate::lang::{Extras, Includes, Program, load, undecoded_line};
use crate::text::{closest, undecoded};

const LARGEST_SOURCE: u64 = 16 << 20;

/// A data file's text. Bytes that do not decode become [`UNDECODED`](crate::text::UNDECODED),
/// which the caller refuses wherever it matters.
pub(crate) fn read_text(
    path: &Path,
    encoding: Option<&'static Encoding>,
    budget: &Budget,
) -> Result<String> {
    // The text may be decoded into a copy, and what is made of it takes more.
    let largest = budget.memory_left() / 4;
    let bytes = read_up_to(path, largest + 1)?;
    if bytes.len() as u64 > largest {
        let message = format!("`{}` is too large to read within the memory limit", path.display());
        return Err(Error::new(ErrorKind::Memory, message).help("raise --memory"));
    }
    let (text, ..) = encoding.unwrap_or(UTF_8).decode(&bytes);
    if text.contains('\0') {
        return Err(not_text(path));
    }
    Ok(text.into_owned())
}

fn read_up_to(path: &Path, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes));
    read.map_err(|error| unreadable(path, error))?;
    Ok(bytes)
}

fn unreadable(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::File, format!("cannot read `{}`: {why}", path.display()))
}

fn not_text(path: &Path) -> Error {
    unreadable(path, "it is not text")
        .help("if it is UTF-16 without a byte-order mark, add --encoding utf-16le or utf-16be")
}

/// Finds rule files, and gives each one name however it is reached.
struct Finder {
    names: HashMap<PathBuf, String>,
    encoding: Option<&'static Encoding>,
}

impl Finder {
    fn new(extras: &Extras) -> Self {
        Self { names: HashMap::new(), encoding: extras.encoding }
    }

    /// The file `name` if it is text, or else `name.game`, or else a bundled game. A file that
    /// includes its own name means the bundled game.
    fn find_in(&mut self, folder: &Path, name: &str, from: Option<&str>) -> Result<SourceFile> {
        let mut failure = None;
        for path in [folder.join(name), folder.join(format!("{name}.game"))] {
            if !path.exists() || path.is_dir() {
                continue;
            }
            let identity = path.canonicalize().unwrap_or_else(|_| path.clone());
            let known = self.names.get(&identity).cloned();
            if from.is_some() && known.as_deref() == from && bundled(name).is_some() {
                continue;
            }
            match self.read(&path, known.unwrap_or_else(|| path.display().to_string()))? {
                Some(file) => {
                    self.names.insert(identity, file.name.clone());
                    return Ok(file);
                }
                None if path.extension() == Some("game".as_ref()) => return Err(not_text(&path)),
                None => failure = Some(not_text(&path)),
            }
        }
        bundled(name).ok_or_else(|| failure.unwrap_or_else(|| unknown_game(Some(folder), name)))
    }

    /// `None` if it is not text. Rules in UTF-8 are read as that whatever encoding their data has.
    fn read(&self, path: &Path, name: String) -> Result<Option<SourceFile>> {
        let bytes = read_up_to(path, LARGEST_SOURCE + 1)?;
        let is_utf8 = str::from_utf8(&bytes).is_ok() && !bytes.contains(&0);
        let encoding = if is_utf8 { UTF_8 } else { self.encoding.unwrap_or(UTF_8) };
        let (text, _, has_errors) = encoding.decode(&bytes);
        if text.contains('\0') {
            return Ok(None);
        } else if bytes.len() as u64 > LARGEST_SOURCE {
            return Err(unreadable(path, format!("it is larger than {} MB", LARGEST_SOURCE >> 20)));
        } else if has_errors && let Some(line) = undecoded_line(&text) {
            return Err(undecoded(name, line));
        }
        Ok(Some(SourceFile { name, text: text.into_owned() }))
    }
}

impl Includes for Finder {
    fn find(&mut self, name: &str, from: &str) -> Result<SourceFile> {
        let is_file = self.names.values().any(|known| known == from);
        match Path::new(from).parent() {
            Some(folder) if is_file => self.find_in(folder, name, Some(from)),
            _ => bundled_source(name),
        }
    }
}

fn unknown_game(folder: Option<&Path>, name: &str) -> Error {
    let error =
        Error::new(ErrorKind::File, format!("there is no file or bundled game named `{name}`"));
    if super::octal::digits(name).is_ok() {
        return error.help(format!("for the octal game, write `octal:{name}`"));
    }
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
    bundled(name).ok_or_else(|| unknown_game(None, name))
}

/// Loads a bundled game, even if there is a file of that name.
pub(crate) fn load_bundled(name: &str) -> Result<Program> {
    load_source(bundled_source(name)?, &Extras::default())
}

/// Loads a rule file or a bundled game.
pub(super) fn load_game(game: &str, extras: &Extras) -> Result<Program> {
    let mut finder = Finder::new(extras);
    let root = finder.find_in(Path::new(""), game, None)?;
    let is_bundled = finder.names.is_empty();
    if is_bundled && game.ends_with(".game") {
        return Err(Error::new(ErrorKind::File, format!("there is no file `{game}`"))
            .help(format!("the bundled game is `{}`", game.trim_end_matches(".game"))));
    }
    let program = load(root, &mut finder, extras)?;
    if program.fields.is_empty() && program.moves.is_empty() && program.judge.is_none() {
        return Err(Error::new(ErrorKind::Rules, format!("`{game}` has no `state` and no `move`"))
            .help("`mexer new NAME` writes a rule file to start from"));
    }
    Ok(program)
}

/// Loads rules that are in no file. They can include bundled games.
pub(crate) fn load_source(source: SourceFile, extras: &Extras) -> Result<Program> {
    load(source, &mut Finder::new(extras), extras)
}
