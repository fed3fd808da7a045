//! `mexer info` and `mexer verify`.

use std::path::PathBuf;

use clap::Args;
use indicatif::{HumanBytes, HumanCount};
use serde::Serialize;

use super::Verdict;
use super::common::Caps;
use super::json::{Named, Params, value_name};
use super::output::Output;
use super::words;
use crate::game::{Budget, ErrorKind, Goal, Player, Result};
use crate::lang::{Extras, Machine};
use crate::query::Saved;
use crate::table::FORMAT;
use crate::text::counted;

#[derive(Args)]
pub(super) struct InfoArguments {
    /// A file that `solve --save` wrote
    table: PathBuf,
    /// Print only the rules that it holds
    #[arg(long, conflicts_with = "json")]
    rules: bool,
}

#[derive(Args)]
pub(super) struct VerifyArguments {
    /// A file that `solve --save` wrote
    table: PathBuf,
    /// Log progress even without a terminal
    #[arg(long)]
    verbose: bool,
    #[command(flatten)]
    caps: Caps,
}

#[derive(Serialize)]
struct Object<'a> {
    format: u32,
    game: &'a str,
    params: Params<'a>,
    start: Option<Named>,
    misere: bool,
    symmetric: bool,
    values: Vec<&'static str>,
    positions: u64,
    ends: u64,
    cyclic: bool,
    bytes: u64,
}

pub(super) fn info(arguments: &InfoArguments, output: &mut Output) -> Result<()> {
    let budget = Budget::default();
    let saved = Saved::open(&arguments.table, &Extras::default(), &budget)?;
    let (header, variant) = (&saved.table.header, saved.keys.variant());
    if arguments.rules {
        return output.text(variant.program().flattened());
    }
    let player = Player::from_bit(saved.second_player_starts);
    // A table saved after some moves may start where a `require` would not.
    let start = Machine::new(variant.setup.clone(), budget).start(&[], player).ok();
    let extras = [(Goal::Distance, "distance"), (Goal::Grundy, "grundy")];
    let extras = extras.into_iter().filter(|&(goal, _)| header.holds.answers(goal));
    let kind = header.holds.kind();
    let object = Object {
        format: FORMAT,
        game: &saved.name,
        params: Params(&variant.setup),
        start: start.as_ref().map(|start| Named::position(variant.program(), start)),
        misere: variant.misere,
        symmetric: variant.symmetric,
        values: [value_name(kind)].into_iter().chain(extras.map(|(_, name)| name)).collect(),
        positions: header.positions,
        ends: header.ends,
        cyclic: header.cyclic,
        bytes: saved.table.bytes(),
    };
    if output.json {
        return output.object(&object);
    }
    output.line(words::heading(&saved.name, variant))?;
    if let Some(start) = &start {
        output.line(format_args!("start:     {}", variant.program().describe(start)))?;
    }
    let symmetry = if variant.symmetric { " up to symmetry" } else { "" };
    let (positions, ends) = (HumanCount(header.positions), HumanCount(header.ends));
    output.line(format_args!("positions: {positions}{symmetry}, {ends} of them finished"))?;
    output.line(format_args!("values:    {}", object.values.join(", ")))?;
    let (size, each) = (HumanBytes(object.bytes), object.bytes as f64 / header.positions as f64);
    output.line(format_args!("size:      {size}, {each:.3} bytes a position, in format {FORMAT}"))
}

pub(super) fn verify(arguments: &VerifyArguments, output: &mut Output) -> Result<Verdict> {
    let budget = arguments.caps.budget();
    output.watch(&budget, arguments.verbose);
    let saved = Saved::open(&arguments.table, &Extras::default(), &budget)?;
    match saved.verify(&budget) {
        Ok(entries) if output.json => output.object(&serde_json::json!({ "verified": entries }))?,
        Ok(entries) => output.line(format_args!(
            "verified: the checksums hold, and the rules give the value at each of {}",
            counted(entries, "position")
        ))?,
        Err(error) if matches!(error.kind(), ErrorKind::File | ErrorKind::Rules) => {
            output.fail(&error);
            return Ok(Verdict::No);
        }
        Err(error) => return Err(error),
    }
    Ok(Verdict::Answered)
}
