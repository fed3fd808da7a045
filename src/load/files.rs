//! Finds and reads the files that a user names.

use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use hashbrown::HashMap;

use super::bundled::hides_file;
use super::{BUNDLED, bundled};
use crate::game::{Budget, Error, ErrorKind, Result, SourceFile};
use crate::lang::{Extras, Includes, Program, load};
use crate::text::{closest, encoding_of};

const LARGEST_SOURCE: u64 = 16 << 20;

pub(crate) fn read_text(path: &Path, budget: &Budget) -> Result<String> {
    let too_large = || {
        let message = format!("`{}` is too large to read within the memory limit", path.display());
        Error::new(ErrorKind::Memory, message).help("raise --memory")
    };
    // The text may be decoded into a copy, and what is made of it takes more.
    let text = Decoded::read(path, budget.memory_left() / 4)?.ok_or_else(too_large)?;
    // Two names that differ only there would be taken for one.
    if let Some(at) = text.has_errors.then(|| text.text.find(char::REPLACEMENT_CHARACTER)).flatten()
    {
        let (line, encoding) = (text.text[..at].matches('\n').count() + 1, text.encoding.name());
        let message = format!("{}:{line}: this line is not valid {encoding}", path.display());
        return Err(Error::new(ErrorKind::File, message).help("save the file again, as UTF-8"));
    }
    Ok(text.text)
}

struct Decoded {
    text: String,
    encoding: &'static Encoding,
    has_errors: bool,
}

impl Decoded {
    /// `None` if the file has more bytes than `largest`.
    fn read(path: &Path, largest: u64) -> Result<Option<Self>> {
        let failure = |why: String| {
            Error::new(ErrorKind::File, format!("cannot read `{}`: {why}", path.display()))
        };
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path)
            .and_then(|file| file.take(largest.saturating_add(1)).read_to_end(&mut bytes));
        if read.map_err(|error| failure(error.to_string()))? as u64 > largest {
            return Ok(None);
        }
        let (text, encoding, has_errors) = encoding_of(&bytes, true).decode(&bytes);
        if text.contains('\0') {
            return Err(failure("it is not text".into()));
        }
        Ok(Some(Self { text: text.into_owned(), encoding, has_errors }))
    }
}

/// Finds rule files, and gives each one name however it is reached.
#[derive(Default)]
struct Finder {
    names: HashMap<PathBuf, String>,
    /// The last file that was not in Unicode, and the encoding that it seemed to have.
    doubtful: Option<(String, &'static Encoding)>,
}

impl Finder {
    /// A file wins over a bundled game.
    fn find_in(&mut self, folder: Option<&Path>, name: &str) -> Result<SourceFile> {
        let paths = folder
            .into_iter()
            .flat_map(|folder| [folder.join(name), folder.join(format!("{name}.game"))]);
        let mut paths = paths.take(if hides_file(name) { 1 } else { 2 });
        if let Some(path) = paths.find(|path| path.exists() && !path.is_dir()) {
            let identity = path.canonicalize().unwrap_or_else(|_| path.clone());
            let name =
                self.names.entry(identity).or_insert_with(|| path.display().to_string()).clone();
            let Decoded { text, encoding, .. } =
                Decoded::read(&path, LARGEST_SOURCE)?.ok_or_else(|| {
                    Error::new(
                        ErrorKind::File,
                        format!(
                            "cannot read `{name}`: it is larger than {} MB",
                            LARGEST_SOURCE >> 20
                        ),
                    )
                })?;
            if encoding.output_encoding() != UTF_8 {
                self.doubtful = Some((name.clone(), encoding));
            }
            return Ok(SourceFile { name, text });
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
    Finder::default().find_in(None, name)
}

/// Loads a bundled game, even if there is a file of that name.
pub(crate) fn load_bundled(name: &str) -> Result<Program> {
    load(bundled_source(name)?, &mut Finder::default(), &Extras::default())
}

/// Loads a rule file or a bundled game.
pub(super) fn load_game(game: &str, extras: &Extras, warn: &dyn Fn(String)) -> Result<Program> {
    let mut finder = Finder::default();
    let root = finder.find_in(Some(Path::new("")), game)?;
    let is_bundled = finder.names.is_empty();
    if is_bundled && game.ends_with(".game") {
        return Err(Error::new(ErrorKind::File, format!("there is no file `{game}`"))
            .help(format!("the bundled game is `{}`", game.trim_end_matches(".game"))));
    } else if is_bundled && Path::new(&format!("{game}.game")).is_file() {
        warn(format!("`{game}` is the bundled game; for your own, write `{game}.game`"));
    }
    let program = load(root, &mut finder, extras).map_err(|error| match finder.doubtful {
        Some((name, encoding)) => {
            error.note(format!("`{name}` is not in UTF-8, and was read as {}", encoding.name()))
        }
        None => error,
    })?;
    if program.fields.is_empty() && program.moves.is_empty() && program.judge.is_none() {
        return Err(Error::new(ErrorKind::Rules, format!("`{game}` has no `state` and no `move`"))
            .help("`mexer new NAME` writes a rule file to start from"));
    }
    Ok(program)
}

/// Loads rules that are in no file. They can include bundled games.
pub(crate) fn load_source(source: SourceFile, extras: &Extras) -> Result<Program> {
    load(source, &mut Finder::default(), extras)
}
