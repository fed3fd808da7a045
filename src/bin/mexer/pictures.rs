//! `mexer plot` and `mexer graph`.

use std::path::PathBuf;

use clap::Args;
use mexer::questions::Drawing;
use mexer::{Detail, Error, ErrorKind, Result};

use crate::common::Common;
use crate::output::Output;
use crate::start::Start;
use crate::words::counted;

#[derive(Args)]
pub(super) struct PlotArguments {
    /// The picture to write: a .png or an .svg
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Show the number of moves to the end
    #[arg(long, conflicts_with = "grundy")]
    distance: bool,
    /// Show Grundy values
    #[arg(long)]
    grundy: bool,
    /// Draw the thermograph of one position
    #[arg(long, conflicts_with_all = ["distance", "grundy"])]
    thermograph: bool,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
pub(super) struct GraphArguments {
    /// The file to write: a .dot or an .svg [default: DOT on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Leave out positions that take more than this many moves to reach
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    /// Also give the number of moves to the end
    #[arg(long)]
    distance: bool,
    /// Give Grundy values
    #[arg(long, conflicts_with = "distance")]
    grundy: bool,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    common: Common,
}

pub(super) fn plot(arguments: &PlotArguments, output: &mut Output) -> Result<()> {
    let mut detail = Detail::NONE;
    (detail.distance, detail.grundy) = (arguments.distance, arguments.grundy);
    arguments.common.run(output, |session, output| {
        let plotted = if arguments.thermograph {
            let start = arguments.start.reach(session)?;
            session.plot_thermograph(&start, &arguments.output)?
        } else if arguments.start.is_plain() {
            session.plot(detail, &arguments.output)?
        } else {
            return Err(Error::new(
                ErrorKind::Input,
                "--after, --plus and --sum are for --thermograph",
            ));
        };
        if output.json {
            output.object(&plotted)
        } else {
            output.line(format_args!("wrote {}", plotted.file))
        }
    })
}

pub(super) fn graph(arguments: &GraphArguments, output: &mut Output) -> Result<()> {
    let mut drawing = Drawing::default();
    (drawing.file, drawing.depth) = (arguments.output.clone(), arguments.depth);
    (drawing.detail.distance, drawing.detail.grundy) = (arguments.distance, arguments.grundy);
    arguments.common.run(output, |session, output| {
        let start = arguments.start.reach(session)?;
        let drawn = session.graph(&start, &drawing)?;
        output.credit("values", &drawn.sources, &drawn.assumed);
        match &drawn.file {
            _ if output.json => output.object(&drawn),
            Some(file) => {
                let positions = counted(drawn.positions as u64, "position");
                let moves = counted(drawn.moves as u64, "move");
                output.line(format_args!("wrote {file}: {positions}, {moves}"))
            }
            None => output.text(drawn.dot.unwrap_or_default()),
        }
    })
}
