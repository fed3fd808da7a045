//! Tests of the language as a whole, and what they share.

mod corpus;
pub(crate) mod generated;
mod judges;
mod limits;
mod loading;
mod mistakes;
mod retyping;
mod rules;

use std::ops::ControlFlow;
use std::sync::{Arc, LazyLock};

use super::*;
use crate::game::{Budget, Error, ErrorKind, Player, Result, SourceFile};

/// Making a budget asks the system about its memory, which is slow.
static BUDGET: LazyLock<Budget> = LazyLock::new(Budget::default);

/// Named texts. The first is the root.
struct Files<'a>(&'a [(&'a str, &'a str)]);

impl Includes for Files<'_> {
    fn find(&mut self, name: &str, _from: &str) -> Result<SourceFile> {
        let found = self.0.iter().find(|(known, _)| *known == name);
        let (_, text) = found.ok_or_else(|| Error::new(ErrorKind::File, "no such file"))?;
        Ok(SourceFile { name: name.into(), text: (*text).into() })
    }
}

fn load_files(files: &[(&str, &str)], extras: &Extras) -> Result<Program> {
    load(Files(files).find(files[0].0, "")?, &mut Files(files), extras)
}

pub(crate) fn program(source: &str) -> Result<Program> {
    load_files(&[("test.game", source)], &Extras::default())
}

fn started(program: Program, budget: &Budget) -> Result<(Machine, Position)> {
    let mut machine = Machine::new(Setup::new(Arc::new(program), &[], budget)?, budget.clone());
    let start = machine.start(&[], Player::First)?;
    Ok((machine, start))
}

fn game(source: &str) -> (Machine, Position) {
    let game = program(source).and_then(|program| started(program, &BUDGET));
    game.unwrap_or_else(|error| panic!("{}", error.report(false)))
}

/// Runs every kind of block at the start, and gives the first few children.
fn exercise(source: &str, budget: &Budget) -> Result<Vec<Played>> {
    let (mut machine, start) = started(program(source)?, budget)?;
    let program = machine.setup().program.clone();
    let mut children = Vec::new();
    machine.children(&start, &mut |played| {
        children.push(played);
        if children.len() < 20 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    machine.ending(&start)?;
    machine.stage(&start)?;
    machine.show(&start, Player::First)?;
    for symmetry in 0..program.symmetries.len() {
        machine.image(symmetry, &start)?;
    }
    for theory in 0..program.theories.len() {
        machine.claims(theory, &start)?;
    }
    if program.judge.is_some() {
        judge(&mut machine, &mut &b"1 ab 2 c"[..], &mut Vec::new(), &mut Echo::default())?;
    }
    Ok(children)
}

/// Answers each question with its first setting, and keeps a record.
#[derive(Default)]
struct Echo(Vec<String>);

impl Oracle for Echo {
    fn attribute(
        &mut self,
        settings: &[(Setting, Value)],
        summed: usize,
        attribute: Attribute,
    ) -> Result<Value> {
        let shown: Vec<_> =
            settings.iter().map(|(name, v)| format!("{name:?}={}", v.brief())).collect();
        self.0.push(format!(
            "{attribute:?} of {}{}",
            if summed > 0 { "sum " } else { "" },
            shown.join(" ")
        ));
        let first = settings.first().map(|(_, value)| value.clone());
        first.ok_or_else(|| Error::new(ErrorKind::Unsupported, "no answer"))
    }
}

fn judge(
    machine: &mut Machine,
    input: &mut dyn std::io::BufRead,
    output: &mut dyn std::io::Write,
    oracle: &mut Echo,
) -> Result<()> {
    let mut contest = Contest::new(input, None, output, oracle, &BUDGET);
    contest.rewind(true);
    machine.judge(&mut contest).and(contest.flush())
}

fn judged(source: &str, input: &[u8]) -> Result<String> {
    let (mut machine, _) = started(program(source)?, &BUDGET)?;
    let mut output = Vec::new();
    judge(&mut machine, &mut &*input, &mut output, &mut Echo::default())?;
    Ok(String::from_utf8(output).unwrap())
}

/// The named sections of a data file.
fn cases(data: &str) -> impl Iterator<Item = (&str, &str)> {
    data.split("\n--- ").skip(1).map(|case| case.split_once('\n').unwrap())
}
