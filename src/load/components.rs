//! The components of a sum, as `--sum` and `--plus` give them.

use super::Settings;
use super::moves::split_outside;
use crate::game::{Budget, Error, ErrorKind, Kind, Result};
use crate::lang::ir::EndResult;
use crate::lang::{Given, Program, Setting, Sort, Value};

/// Fails unless positions of this game can be added.
pub(crate) fn allow_sums(program: &Program) -> Result<()> {
    program.refuse_chance("sums")?;
    let ends_suddenly = program.ends.iter().any(|end| !matches!(end.result, EndResult::Lose));
    let (why, help) = match () {
        () if program.has_player
            && let Some(why) = program.why_not_normal_play() =>
        {
            (why, "put the components in one position, as a list")
        }
        () if !program.impartial && !program.has_player => (
            "it is not declared `impartial`",
            "declare it, if both players have the same moves and no field is relative to the mover",
        ),
        () if program.kind != Kind::Outcome => {
            ("it has scores or costs", "put the components in one position, as a list")
        }
        () if ends_suddenly => (
            "it has `win if` or `draw if`, which would end the whole game from one component",
            "leave out the moves that allow a sudden win, or use --misere if the last mover loses",
        ),
        () if program.again.is_some() => {
            ("a move can give another turn", "put the components in one position, as a list")
        }
        () => return Ok(()),
    };
    let message = format!("positions of this game cannot be added: {why}");
    Err(Error::new(ErrorKind::Unsupported, message).help(help))
}

/// The settings of each component. `given` is one itself, unless `sum` makes several of it.
pub(crate) fn components(
    program: &Program,
    given: &Given,
    sum: &[String],
    plus: &[String],
    budget: &Budget,
) -> Result<Vec<Given>> {
    allow_sums(program)?;
    let mut starts = if sum.is_empty() { vec![given.clone()] } else { Vec::new() };
    let mut params = given.clone();
    params.fields.clear();
    for (flag, texts, base) in [("--sum", sum, given), ("--plus", plus, &params)] {
        for text in texts {
            let mut settings = assignments(text);
            if flag == "--sum" {
                settings.iter_mut().for_each(|setting| quote_texts(program, setting));
            }
            add_components(program, &settings, base, &mut starts, budget)
                .map_err(|error| error.note(format!("in {flag} '{text}'")))?;
        }
    }
    Ok(starts)
}

/// Adds a start for each combination of some fields' values.
fn add_components(
    program: &Program,
    settings: &[String],
    base: &Given,
    starts: &mut Vec<Given>,
    budget: &Budget,
) -> Result<()> {
    let settings = Settings::parse(program, settings, budget)?;
    for assignment in &settings.list {
        let why = match assignment.setting {
            Setting::Field(_) if base.has(assignment.setting) => "is set twice",
            Setting::Field(_) => continue,
            _ => "is not a field, and only fields can differ from one component to another",
        };
        return Err(Error::new(ErrorKind::Input, format!("`{}` {why}", assignment.name)));
    }
    settings.for_each(program, budget, &mut |own, _| {
        if starts.len() == starts.capacity() {
            budget.admit(4 * size_of_val(&starts[..]) as u64)?;
        }
        starts.push(base.with_all(own));
        Ok(())
    })
}

/// In `--sum row=ab,cd`, the commas part bare texts, or boards of text, as they do numbers.
fn quote_texts(program: &Program, setting: &mut String) {
    let Some((name, texts)) = setting.split_once('=') else { return };
    let sort = program.setting(name.trim()).ok().map(|it| program.setting_sort(it));
    let is_rows = sort == Some(&Sort::Text.list());
    if (is_rows || sort == Some(&Sort::Text)) && !texts.starts_with(['[', '"', '\'', '@']) {
        let quoted = |text: &str| Value::text(text).source();
        let item = |text: &str| match is_rows {
            true => format!("[{}]", text.split('|').map(quoted).collect::<Vec<_>>().join(",")),
            false => quoted(text),
        };
        *setting = format!(
            "{name}=[{}]",
            texts.split(',').map(|it| item(it.trim())).collect::<Vec<_>>().join(",")
        );
    }
}

/// Splits `w=3 h=4`, or `w=3, h=4`, where a value may hold spaces and commas too.
pub(crate) fn assignments(text: &str) -> Vec<String> {
    let starts_one = |word: &str| {
        word.split_once('=').is_some_and(|(name, value)| {
            let is_name = name.chars().all(|c| c.is_alphanumeric() || c == '_');
            is_name && !name.is_empty() && !value.starts_with('=')
        })
    };
    let words = split_outside(text, |c| c.is_whitespace() || c == ',' || c == ';');
    let starts = words.skip(1).filter(|word| starts_one(word));
    let mut cuts = vec![0];
    cuts.extend(starts.map(|word| word.as_ptr().addr() - text.as_ptr().addr()));
    cuts.push(text.len());
    let piece = |cut: &[usize]| text[cut[0]..cut[1]].trim().trim_end_matches([',', ';']).into();
    cuts.windows(2).map(piece).collect()
}
