//! `mexer games`.

use std::collections::BTreeMap;

use clap::Args;
use mexer::Result;
use mexer::questions::{BundledGame, bundled_game, bundled_games};

use crate::output::Output;

#[derive(Args)]
pub(super) struct Arguments {
    /// Print this game's rules
    name: Option<String>,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<()> {
    let games = match &arguments.name {
        Some(name) => vec![bundled_game(name)?],
        None => bundled_games()?,
    };
    if output.json {
        return output.object(&BTreeMap::from([("games", games)]));
    } else if let [BundledGame { rules: Some(rules), .. }] = &games[..] {
        return output.text(rules);
    }
    let width = games.iter().map(|game| game.name.len()).max().unwrap_or(0);
    for BundledGame { name, description, .. } in games {
        output.line(format_args!(
            "{name:width$}  {}",
            description.lines().next().unwrap_or_default()
        ))?;
    }
    Ok(())
}
