//! `mexer new`.

use std::io::Write;

use clap::Args;
use mexer::{Error, ErrorKind, Result};

use crate::output::Output;

const STARTER: &str = r#""""Take up to `most` stones from a pile. Whoever cannot move loses."""
param most = 3     # a setting: try most=5
state pile = 21    # the position, and its start value

move take(t in 1..min(most, pile)):
    pile -= t

# A closed form. `mexer check` compares it with the engine; after that it answers at pile=10**18.
theory multiples:
    check most in 1..5, pile in 0..40
    claim win = pile % (most + 1) != 0
"#;

#[derive(Args)]
pub(super) struct Arguments {
    /// The rules go in NAME.game
    name: String,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<()> {
    let path = format!("{}.game", arguments.name.strip_suffix(".game").unwrap_or(&arguments.name));
    let written =
        std::fs::File::create_new(&path).and_then(|mut file| file.write_all(STARTER.as_bytes()));
    written
        .map_err(|error| Error::new(ErrorKind::File, format!("cannot create `{path}`: {error}")))?;
    if output.json {
        return output.object(&serde_json::json!({ "file": path }));
    }
    output.line(format_args!("Wrote {path}. Try:\n  mexer solve {path} pile=30\n  mexer tabulate {path} pile=0..40 --only loss\n  mexer check {path}"))
}
