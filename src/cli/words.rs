//! The pieces of text that commands share.

use super::json::Named;
use crate::compile::Variant;
use crate::engine::RuleReferee;
use crate::game::{Player, Result};
use crate::lang::{Position, Setup, Value};
use crate::query::Source;
use crate::text::counted;

/// A list of lists with more rows or columns is not drawn as a grid.
const LARGEST_GRID: usize = 40;
/// The rest of a longer sum is only counted.
const MOST_COMPONENTS: usize = 100;

/// Each param as `k=2`.
pub(super) fn params(setup: &Setup) -> Vec<String> {
    let values =
        Named::params(setup).0.into_iter().map(|(name, value)| format!("{name}={}", value.brief()));
    values
        .chain(setup.program.function_params.iter().map(|(name, text)| format!("{name}={text}")))
        .collect()
}

/// The game's name, with what sets it apart from others of that name.
pub(super) fn heading(name: &str, variant: &Variant) -> String {
    let words = [name.to_owned()].into_iter().chain(params(&variant.setup));
    joined(words.chain(variant.misere.then(|| "(misère)".into())), " ")
}

pub(super) fn joined(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// A position for people: the `show` block's text, or the fields, with any board as a grid.
pub(super) fn shown(
    referee: &mut RuleReferee,
    position: &Position,
    to_move: Player,
) -> Result<String> {
    if let Some(parts) = &position.parts {
        let mut lines = Vec::new();
        for (index, part) in parts.iter().enumerate().take(MOST_COMPONENTS) {
            let text = shown(referee, part, to_move)?;
            lines.push(format!("{index}:{}{text}", if text.contains('\n') { "\n" } else { " " }));
        }
        let more = (parts.len() - lines.len()) as u64;
        lines.extend((more > 0).then(|| format!("and {}", counted(more, "more component"))));
        return Ok(if parts.is_empty() { "nothing is left".into() } else { lines.join("\n") });
    }
    if let Some(text) = referee.machine.show(position, to_move)? {
        return Ok(text.trim_end().into());
    }
    let (mut plain, mut grids) = (Vec::new(), Vec::new());
    for (name, value) in Named::position(referee.variant.program(), position).0 {
        match grid(&value) {
            Some(grid) => grids.push(format!("{name}:\n{grid}")),
            None => plain.push(format!("{name}={}", value.brief())),
        }
    }
    Ok(joined(grids.into_iter().chain((!plain.is_empty()).then(|| plain.join(" "))), "\n"))
}

fn grid(value: &Value) -> Option<String> {
    let small = |value: &Value| {
        value.as_list().filter(|list| (1..=LARGEST_GRID).contains(&list.len())).cloned()
    };
    let row = |row: Value| {
        small(&row)?
            .iter()
            .map(|cell| Some(cell.as_i128()?.to_string()))
            .collect::<Option<Vec<_>>>()
    };
    let rows = small(value)?.iter().map(row).collect::<Option<Vec<_>>>()?;
    let width = rows.iter().flatten().map(String::len).max()?;
    Some(joined(
        rows.iter().map(|row| {
            format!("  {}", joined(row.iter().map(|cell| format!("{cell:>width$}")), " "))
        }),
        "\n",
    ))
}

pub(super) fn source(source: &Source) -> String {
    match source {
        Source::Engine => "the engine".into(),
        Source::Table => "the table".into(),
        Source::Theory { name, checked, checked_params } => {
            let params = if *checked_params { "" } else { ", and not again with these params" };
            format!(
                "theory `{name}`, checked against the engine on {}{params}",
                counted(*checked, "position")
            )
        }
    }
}
