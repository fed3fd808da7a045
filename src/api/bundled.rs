//! The games that come with the library.

use serde::Serialize;

use crate::game::Result;
use crate::load::{BUNDLED, bundled_source, load_bundled};

/// A game that can be opened by its name.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BundledGame {
    /// Its name.
    pub name: String,
    /// The text that opens its rules.
    pub description: String,
    /// Its rule file, if just this game was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<String>,
}

/// Every bundled game, by name.
pub fn bundled_games() -> Result<Vec<BundledGame>> {
    BUNDLED.iter().map(|(name, _)| Ok(BundledGame { rules: None, ..bundled_game(name)? })).collect()
}

/// One bundled game, with its rules.
///
/// # Errors
/// If there is none of this name.
pub fn bundled_game(name: &str) -> Result<BundledGame> {
    let (rules, description) = (bundled_source(name)?.text, load_bundled(name)?.description);
    Ok(BundledGame { name: name.into(), description, rules: Some(rules) })
}

/// The functions that a rule file need not define.
pub fn builtin_names() -> Vec<&'static str> {
    crate::lang::builtin_names().collect()
}
