//! `NAME=@FILE`: the integers of a file, as JSON or however they are separated.

use std::path::Path;

use serde_json::Value as Json;

use encoding_rs::Encoding;

use super::files::read_text;
use crate::game::{Budget, Error, ErrorKind, Result};
use crate::lang::{List, Type, Value};
use crate::text::{is_blank, refuse_undecoded, shortened, whole_number};

/// Each set separates wider cells than the next, in a line that has both.
const SEPARATORS: [&[char]; 3] = [&[';', '；'], &['\t'], &[',', '，', '、']];
const MARKS: &[char] = &[';', '；', ',', '，', '、'];
const QUOTES: [char; 3] = ['"', '“', '”'];

/// The integers of a file as a value of this type, or else as a sweep. Says which.
pub(super) fn read_integers(
    path: &Path,
    encoding: Option<&'static Encoding>,
    ty: &Type,
    budget: &Budget,
) -> Result<(Value, bool)> {
    let text = read_text(path, encoding, budget)?;
    let is_comment = |line: &str| line.trim_start().starts_with("# ");
    refuse_undecoded(path.display(), &text, |line| !is_comment(line))?;
    if text.trim_start().starts_with('[') {
        return from_json(path, &text, ty, budget);
    }
    let row = Type::List(Type::Int.into());
    let is_grid = *ty == Type::List(row.clone().into());
    if !is_grid && *ty != row && *ty != Type::Int {
        return Err(Error::new(ErrorKind::Input, format!("a file of integers cannot give {ty}")));
    }
    let (mut values, mut tab_gap) = (Vec::new(), None);
    let mut first_indents = None;
    for (line, number) in text.lines().flat_map(|line| line.split('\r')).zip(1..) {
        let mistake = |why: String| {
            Error::new(ErrorKind::Input, format!("{}:{number}: {why}", path.display()))
        };
        if is_comment(line) || number == 1 && line.starts_with("sep=") {
            continue;
        } else if let Some(cell) = grouped_number(line) {
            return Err(mistake(format!("`{}` may be one number or several", shortened(cell)))
                .help("write numbers without marks between the thousands"));
        }
        let empty_cell = || mistake("an empty cell puts this row out of line".into());
        if is_grid && words(line).next().is_some() {
            let indents = [MARKS, &['\t']].map(|set| indent(line, set));
            let [by_marks, by_tabs] = *first_indents.get_or_insert(indents);
            if has_gap(line, MARKS) || indents[0] != by_marks {
                return Err(empty_cell());
            } else if tab_gap.is_none() && (has_gap(line, &['\t']) || indents[1] != by_tabs) {
                tab_gap = Some(empty_cell());
            }
        }
        let start = values.len();
        for word in words(line) {
            let not_whole = || mistake(format!("`{}` is not an integer", shortened(word)));
            if values.len().is_multiple_of(1 << 12) {
                budget.poll()?;
            }
            if values.len() == values.capacity() {
                budget.admit(size_of_val(&values[..]) as u64 * 2)?;
            }
            values.push(Value::from(whole_number(word).ok_or_else(not_whole)?));
        }
        if is_grid && values.len() > start {
            let row = List::from_values(values.split_off(start));
            values.push(row.into());
        }
    }
    // Several tabs may only line the columns up, and then the rows are of one length.
    let width = |row: &Value| row.as_list().map(List::len);
    if let Some(error) =
        tab_gap.filter(|_| values.iter().any(|row| width(row) != width(&values[0])))
    {
        return Err(error);
    }
    match &values[..] {
        [] => Err(Error::new(ErrorKind::Input, format!("`{}` holds no integer", path.display()))),
        [only] if *ty == Type::Int => Ok((only.clone(), false)),
        _ => Ok((List::from_values(values).into(), *ty == Type::Int)),
    }
}

/// A JSON list as a value of this type, or else as a sweep over such values.
fn from_json(path: &Path, text: &str, ty: &Type, budget: &Budget) -> Result<(Value, bool)> {
    let mistake = |why: String| Error::new(ErrorKind::Input, format!("{}: {why}", path.display()));
    // The shortest item has two bytes, and becomes a JSON value and then one of ours.
    budget.admit(text.len() as u64 * 48)?;
    let json = serde_json::from_str(text).map_err(|error| mistake(format!("bad JSON: {error}")))?;
    match (json_value(&json, ty), json_value(&json, &Type::List(ty.clone().into()))) {
        (Ok(value), _) => Ok((value, false)),
        (_, Ok(values)) => Ok((values, true)),
        (Err(why), Err(as_sweep)) => Err(mistake(if *ty == Type::Int { as_sweep } else { why })),
    }
}

fn json_value(json: &Json, ty: &Type) -> Result<Value, String> {
    let value = match (json, ty) {
        (Json::Array(items), Type::List(ty)) => {
            let items = items.iter().map(|item| json_value(item, ty)).collect::<Result<_, _>>()?;
            Some(List::from_values(items).into())
        }
        (Json::Number(number), Type::Int) => whole_number(&number.to_string()).map(Value::from),
        (&Json::Bool(truth), Type::Int) => Some(Value::Int(truth.into())),
        _ => None,
    };
    value.ok_or_else(|| format!("`{}` is not {ty}", shortened(&json.to_string())))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    let separates = |c: char| is_blank(c) || SEPARATORS.iter().any(|set| set.contains(&c));
    line.split(separates).map(|word| word.trim_matches(QUOTES)).filter(|word| !word.is_empty())
}

/// How many empty cells a row starts with.
fn indent(line: &str, separators: &[char]) -> usize {
    line.split(separators).take_while(|cell| words(cell).next().is_none()).count()
}

/// Whether an empty cell lies between two others.
fn has_gap(line: &str, separators: &[char]) -> bool {
    let mut cells = line.split(separators).map(|cell| words(cell).next().is_some());
    cells.any(|is_full| is_full) && cells.any(|is_full| !is_full) && cells.any(|is_full| is_full)
}

/// A cell such as `1,200` or `1 200`, where the rest of its line suggests that it is one number.
fn grouped_number(line: &str) -> Option<&str> {
    let is_grouped = |cell: &&str| {
        let mut groups = cell.trim_start_matches('-').split([',', ' ', '\u{a0}', '\u{202f}']);
        let first = groups.next().unwrap_or_default();
        let mut rest = groups.peekable();
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && rest.peek().is_some()
            && rest.all(|group| group.len() == 3 && group.bytes().all(|it| it.is_ascii_digit()))
    };
    let mut quoted = line.split(QUOTES).skip(1).step_by(2);
    let has_padded_group = |cell: &&str| words(cell).any(|group| group.starts_with('0'));
    let separator = SEPARATORS.into_iter().find(|&set| line.contains(set));
    let cells = || line.split(separator.unwrap_or_default()).map(str::trim);
    let is_single = |cell: &str| words(cell).nth(1).is_none();
    let among_singles = || {
        let cell = cells().find(is_grouped)?;
        let are_numbers = cells().all(|cell| is_single(cell) || is_grouped(&cell));
        (are_numbers && cells().any(|cell| !cell.is_empty() && is_single(cell))).then_some(cell)
    };
    let padded =
        || line.split_whitespace().chain(cells()).filter(is_grouped).find(has_padded_group);
    quoted.find(is_grouped).or_else(among_singles).or_else(padded)
}
