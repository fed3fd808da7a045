//! `mexer plot`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::common::{Common, Loaded};
use super::output::Output;
use super::target::Target;
use super::words::joined;
use crate::game::Result;
use crate::picture::{Chart, Plot};
use crate::query::{Question, Source};

const MOST_CELLS: usize = 1 << 24;

#[derive(Args)]
pub(super) struct Arguments {
    /// The picture to write: a .png or an .svg
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Show the number of moves to the end
    #[arg(long, conflicts_with = "grundy")]
    distance: bool,
    /// Show Grundy values
    #[arg(long)]
    grundy: bool,
    #[command(flatten)]
    common: Common,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<()> {
    let target = Target::new(&arguments.output, &["png", "svg"])?;
    let Loaded { name, mut session, settings } = arguments.common.load(None, output)?;
    let grundy = arguments.grundy
        || session.program.part.is_some() && !session.options.misere && !arguments.distance;
    let question = Question { distance: arguments.distance, grundy, ..Question::default() };
    let chart = Chart::solve(&mut session, &settings, question, MOST_CELLS)?;

    let fixed =
        settings.list.iter().filter(|it| !it.is_sweep).map(|it| format!("{}={}", it.name, it.text));
    let title = [name].into_iter().chain(session.program.function_settings.clone()).chain(fixed);
    let title = joined(title.chain(session.options.misere.then(|| "(misère)".into())), " ");
    let mut note = "Values are for the player to move.".to_owned();
    for source in &chart.sources {
        if let Source::Theory { name, .. } = source {
            note += &format!(" Some are from the checked theory {name}.");
        }
    }
    let plot = Plot::new(&chart, title, note, &session.budget)?;
    target.write(&if target.format == "png" { plot.png()? } else { plot.svg()?.into_bytes() })?;

    let file = arguments.output.display().to_string();
    match output.json {
        true => output.object(&json!({ "file": file }))?,
        false => output.line(format_args!("wrote {file}"))?,
    }
    arguments.common.explain(&session, output);
    Ok(())
}
