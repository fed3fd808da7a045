//! `mexer games`.

use clap::Args;
use serde::Serialize;

use super::output::Output;
use crate::game::Result;
use crate::query::{BUNDLED, bundled_source, load_bundled};

#[derive(Args)]
pub(super) struct Arguments {
    /// Print this game's rules
    name: Option<String>,
}

#[derive(Serialize)]
struct Entry {
    name: String,
    description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    rules: Option<String>,
}

#[derive(Serialize)]
struct Object {
    games: Vec<Entry>,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<()> {
    let source = arguments.name.as_deref().map(bundled_source).transpose()?.map(|file| file.text);
    let names = arguments.name.clone().map_or_else(
        || BUNDLED.iter().map(|(name, _)| (*name).into()).collect(),
        |name| vec![name],
    );
    let entry = |name: String| {
        Ok(Entry { description: load_bundled(&name)?.description, name, rules: source.clone() })
    };
    let games = names.into_iter().map(entry).collect::<Result<Vec<_>>>()?;
    if output.json {
        return output.object(&Object { games });
    } else if let Some(source) = source {
        return output.text(source);
    }
    let width = games.iter().map(|game| game.name.len()).max().unwrap_or(0);
    for Entry { name, description, .. } in games {
        output.line(format_args!(
            "{name:width$}  {}",
            description.lines().next().unwrap_or_default()
        ))?;
    }
    Ok(())
}
