//! Whatever a user gives as GAME.

use std::path::Path;
use std::sync::Arc;

use super::files::{load_game, read_text};
use super::{Saved, octal};
use crate::game::{Budget, Error, ErrorKind, Result, SourceFile};
use crate::graph_file::{self, FileFormat, FileOptions};
use crate::lang::{Extras, Program};
use crate::table::starts_like_a_table;

pub(crate) struct Opened {
    /// The game's short name.
    pub name: String,
    pub program: Arc<Program>,
    /// The table that the rules came from.
    pub saved: Option<Saved>,
    /// The rules are as somebody wrote them, and not made from a table, a graph or a code.
    pub is_rule_file: bool,
}

/// Opens a rule file, a bundled game, a table, a graph file or an octal code.
pub(crate) fn open(
    path: &Path,
    options: &FileOptions,
    extras: &Extras,
    warn: &dyn Fn(String),
    budget: &Budget,
) -> Result<Opened> {
    let mut format = options.format_of(path)?;
    if options.format.is_none()
        && (path.extension() == Some("table".as_ref()) || starts_like_a_table(path))
    {
        format = FileFormat::Table;
    }
    if format == FileFormat::Table {
        let saved = Saved::open(path, extras, budget)?;
        let (name, program) = (saved.name.clone(), saved.setup().program.clone());
        return Ok(Opened { name, program, saved: Some(saved), is_rule_file: false });
    }
    let not_text = || Error::new(ErrorKind::File, "the path is not valid Unicode");
    let game = path.to_str().ok_or_else(not_text)?;
    let code = game.split_once(':').filter(|it| ["octal", "hex"].contains(&it.0) && !path.exists());
    let program = match (format, code) {
        (_, Some((prefix, code))) => octal::load(prefix, code, extras)?,
        (FileFormat::Rules, _) if options.format.is_none() => {
            load_game(game, extras).map_err(|error| suggest_graph(error, game))?
        }
        (FileFormat::Rules, _) => load_game(game, extras)?,
        _ => {
            let text = read_text(path, extras.encoding, budget)?;
            let file = SourceFile { name: game.into(), text };
            graph_file::load(&file, format, options, extras, warn, budget)?
        }
    };
    let name = match path.file_stem() {
        Some(stem) if code.is_none() => stem.to_string_lossy().into_owned(),
        _ => game.into(),
    };
    let is_rule_file = format == FileFormat::Rules && code.is_none();
    Ok(Opened { name, program: Arc::new(program), saved: None, is_rule_file })
}

fn suggest_graph(error: Error, game: &str) -> Error {
    if error.kind() != ErrorKind::Rules || game.ends_with(".game") || !Path::new(game).is_file() {
        return error;
    }
    error.note(format!(
        "`{game}` was read as rules; if it is a graph, add --format edges, --format dot or --counted"
    ))
}
