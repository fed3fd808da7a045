//! Whatever a user gives as GAME, ready for questions.

use std::path::Path;
use std::sync::Arc;

use super::files::{load_game, read_text};
use super::saved::other_game;
use super::{Saved, Session, SessionOptions, Settings, octal};
use crate::game::{Budget, ErrorKind, Result, SourceFile};
use crate::graph_file::{self, Format, Hints};
use crate::lang::Extras;
use crate::table::starts_like_a_table;

/// What to open, and how.
pub(crate) struct Request<'a> {
    pub game: &'a str,
    /// Each is `NAME=VALUE`.
    pub settings: &'a [String],
    pub claim: Option<String>,
    pub hints: Hints,
}

/// Gives the game's short name too.
pub(crate) fn open_game(
    Request { game, settings, claim, hints }: Request,
    mut options: SessionOptions,
    budget: Budget,
) -> Result<(String, Session, Settings)> {
    let (extras, path) =
        (Extras { functions: Settings::functions(settings), claim }, Path::new(game));
    let format = hints.format_of(path)?;
    let is_table = path.extension() == Some("table".as_ref()) || starts_like_a_table(path);
    if !is_table || hints.format.is_some() {
        let code = game.strip_prefix("octal:").filter(|_| !path.exists());
        let program = match format {
            _ if let Some(code) = code => octal::load(code, &extras)?,
            Format::Rules => load_game(game, &extras, &*options.warn).map_err(|error| {
                let is_unmarked = hints.format.is_none() && !game.ends_with(".game");
                match is_unmarked && path.is_file() && error.kind() == ErrorKind::Rules {
                    true => error.note(format!(
                        "`{game}` was read as rules; if it is a graph, add --format edges, \
                         --format dot or --counted"
                    )),
                    false => error,
                }
            })?,
            _ => {
                let file = SourceFile { name: game.into(), text: read_text(path, &budget)? };
                graph_file::load(&file, format, &hints, &extras, &*options.warn, &budget)?
            }
        };
        let name = path
            .file_stem()
            .filter(|_| code.is_none())
            .map_or(game.into(), |stem| stem.to_string_lossy().into_owned());
        let settings = Settings::parse(&program, settings, &budget)?;
        return Ok((name, Session::new(Arc::new(program), options, budget)?, settings));
    }

    let saved = Saved::open(path, &extras, &budget)?;
    let (variant, program) = (saved.keys.variant(), saved.setup().program.clone());
    if options.misere && !variant.misere {
        return Err(other_game(game, "without --misere"));
    }
    options.misere = variant.misere;
    options.symmetric &= variant.symmetric;
    let (name, mut session) = (saved.name.clone(), Session::new(program, options, budget)?);
    session.saved = Some(saved);
    session.settings(settings).map(|settings| (name, session, settings))
}
