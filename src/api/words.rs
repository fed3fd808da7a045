//! Games and positions in words.

use super::data::Datum;
use super::position::{Position, params};
use crate::compile::Variant;
use crate::engine::RuleMoves;
use crate::game::{Player, Result};
use crate::lang::{self, Sort, Value};
use crate::text::counted;

/// A list of lists with more rows or columns is not drawn as a grid.
const LARGEST_GRID: usize = 40;
/// The rest of a longer sum is only counted.
const MOST_COMPONENTS: usize = 100;

/// The game's name, with what sets it apart from others of that name.
pub(super) fn heading(name: &str, variant: &Variant) -> String {
    let params = params(&variant.setup).to_string();
    let words = [name, &params, if variant.misere { "(misère)" } else { "" }];
    joined(words.into_iter().filter(|word| !word.is_empty()), " ")
}

pub(super) fn joined(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// The `show` block's text, or the fields, with any board as a grid.
pub(super) fn shown(
    generator: &mut RuleMoves,
    position: &lang::Position,
    to_move: Player,
) -> Result<String> {
    if let Some(parts) = &position.parts {
        let mut lines = Vec::new();
        for (index, part) in parts.iter().enumerate().take(MOST_COMPONENTS) {
            let text = shown(generator, part, to_move)?;
            lines.push(format!("{index}:{}{text}", if text.contains('\n') { "\n" } else { " " }));
        }
        let more = parts.len() - lines.len();
        lines.extend((more > 0).then(|| format!("and {}", counted(more, "more component"))));
        return Ok(if parts.is_empty() { "nothing is left".into() } else { lines.join("\n") });
    }
    if let Some(text) = generator.machine.show(position, to_move)? {
        return Ok(text.trim_end().into());
    }
    let (mut plain, mut grids) = (Vec::new(), Vec::new());
    for (name, Datum(value)) in Position::new(&generator.variant.setup, position.clone()).fields().0
    {
        match grid(&value) {
            Some(grid) => grids.push(format!("{name}:\n{grid}")),
            None => plain.push(format!("{name}={}", value.brief())),
        }
    }
    grids.extend((!plain.is_empty()).then(|| plain.join(" ")));
    Ok(grids.join("\n"))
}

fn grid(value: &Value) -> Option<String> {
    if let Value::Shown(shown) = value {
        let rows = Some(value.shown_items()).filter(|_| shown.sort.item() == Some(&Sort::Text))?;
        let is_grid = |row: &Value| (2..=LARGEST_GRID).contains(&row.chars().count());
        let is_grid = (2..=LARGEST_GRID).contains(&rows.len()) && rows.iter().all(is_grid);
        return is_grid.then(|| joined(rows.iter().map(|row| format!("  {row}")), "\n"));
    }
    let small = |value: &Value| {
        value.as_list().filter(|list| (1..=LARGEST_GRID).contains(&list.len())).cloned()
    };
    let cells = |row: Value| -> Option<Vec<_>> {
        small(&row)?.iter().map(|cell| Some(cell.as_i128()?.to_string())).collect()
    };
    let rows = small(value)?.iter().map(cells).collect::<Option<Vec<_>>>()?;
    let width = rows.iter().flatten().map(String::len).max()?;
    let line = |row: &Vec<String>| {
        format!("  {}", joined(row.iter().map(|cell| format!("{cell:>width$}")), " "))
    };
    Some(joined(rows.iter().map(line), "\n"))
}
