//! The games that the page can open.

use mexer::questions::{builtin_names, bundled_game, bundled_games};
use mexer::{Options, Result, Session};
use serde_json::{Value, json};

use crate::common::Common;
use crate::words::{borrowed, setting_name};

const BLANK: &str = r#""""Take 1, 3 or 4 stones. Whoever cannot move loses. Write your own rules over these."""
state pile = 20

move take(t in [1, 3, 4]) if t <= pile:
    pile -= t

view: counters("pile", 0, pile)
clicks take(t): [("pile", t)]
"#;

/// The game of this name in the gallery, or else the command's, or else the gallery itself.
pub(super) fn game(name: Option<&str>, common: &Common, options: &Options) -> Result<Value> {
    let rules = match name {
        None if !common.game.is_empty() => return given(common, options),
        None | Some("") => return Ok(json!({"gallery": bundled_games()?, "given": common.game})),
        Some("new") => Some(BLANK.into()),
        Some(name) => bundled_game(name)?.rules,
    };
    Ok(
        json!({"name": name, "rules": rules, "is_rule_file": true, "settings": [], "sweep": [], "builtins": builtin_names()}),
    )
}

fn given(Common { game, settings, .. }: &Common, options: &Options) -> Result<Value> {
    let session = Session::open(game, &borrowed(settings), options)?;
    let about = session.about();
    let is_swept = |setting: &&String| about.sweeps.iter().any(|it| it == setting_name(setting));
    let (sweep, settings): (Vec<_>, Vec<_>) = settings.iter().partition(is_swept);
    Ok(json!({
        "name": about.name,
        "rules": (!about.is_graph).then(|| session.rules().replace("\r\n", "\n")),
        "is_rule_file": about.is_rule_file,
        "settings": settings,
        "sweep": sweep,
        "builtins": builtin_names(),
    }))
}
