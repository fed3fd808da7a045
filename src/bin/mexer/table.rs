//! `mexer info` and `mexer verify`.

use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::{HumanBytes, HumanCount};
use mexer::{ErrorKind, FileFormat, Options, Result, Session};

use crate::Verdict;
use crate::common::Caps;
use crate::output::Output;
use crate::words::counted;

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

fn open(table: &Path, mut options: Options) -> Result<Session> {
    options.file.format = Some(FileFormat::Table);
    Session::open(table, &[], &options)
}

pub(super) fn info(arguments: &InfoArguments, output: &mut Output) -> Result<()> {
    let session = open(&arguments.table, Options::default())?;
    let Some(table) = session.table().filter(|_| !arguments.rules) else {
        return output.text(session.rules());
    };
    if output.json {
        return output.object(&table);
    }
    output.line(&table.heading)?;
    if let Some(start) = &table.start {
        output.line(format_args!("start:     {start}"))?;
    }
    let symmetry = match &table.assumed[..] {
        [] if table.symmetric => " up to symmetry".into(),
        [] => String::new(),
        assumed => format!(" up to symmetry (assumed: {})", assumed.join(", ")),
    };
    let (positions, ends) = (HumanCount(table.positions), HumanCount(table.ends));
    output.line(format_args!("positions: {positions}{symmetry}, {ends} of them finished"))?;
    output.line(format_args!("values:    {}", table.values.join(", ")))?;
    let (size, each) = (HumanBytes(table.bytes), table.bytes as f64 / table.positions as f64);
    let format = table.format;
    output.line(format_args!("size:      {size}, {each:.3} bytes a position, in format {format}"))
}

pub(super) fn verify(arguments: &VerifyArguments, output: &mut Output) -> Result<Verdict> {
    let options = output.watch(arguments.caps.options(), arguments.verbose);
    match open(&arguments.table, options)?.verify() {
        Ok(result) if output.json => output.object(&result)?,
        Ok(result) => output.line(format_args!(
            "verified: the checksums hold, and the rules give the value at each of {}",
            counted(result.verified, "position")
        ))?,
        Err(error) if matches!(error.kind(), ErrorKind::File | ErrorKind::Rules) => {
            output.fail(&error);
            return Ok(Verdict::No);
        }
        Err(error) => return Err(error),
    }
    Ok(Verdict::Answered)
}
