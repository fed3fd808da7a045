//! `mexer graph`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::common::{Common, Loaded};
use super::output::Output;
use super::start::Start;
use super::target::Target;
use super::words;
use crate::game::{Error, ErrorKind, Result};
use crate::picture::{Arrow, Diagram, Node, Reading};
use crate::query::{Extent, Question, Source};
use crate::text::counted;

/// Beyond these, nobody could read the drawing.
const MOST_DRAWN: usize = 500;
const MOST_ARROWS_DRAWN: usize = 5000;
const MOST_LISTED: usize = 20_000;

#[derive(Args)]
pub(super) struct Arguments {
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

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<()> {
    let target = arguments
        .output
        .as_deref()
        .map(|path| Target::new(path, &["dot", "gv", "svg"]))
        .transpose()?;
    target.iter().try_for_each(|target| target.spare(arguments.common.game.as_ref()))?;
    let is_drawn = target.as_ref().is_some_and(|target| target.format == "svg");
    let Loaded { name, mut session, settings } = arguments.common.load(None, output)?;
    let (game, start) = arguments.start.reach(&mut session, &settings)?;
    let adviser = session.adviser(game);
    let question =
        Question { distance: arguments.distance, grundy: arguments.grundy, ..Question::default() };
    let extent = Extent {
        depth: arguments.depth,
        positions: if is_drawn { MOST_DRAWN } else { MOST_LISTED },
    };
    let advised = |error: Error| match error.kind() {
        ErrorKind::Limit if is_drawn => {
            error.help("trim it, as with --depth 2; or write a .dot file, which can be larger")
        }
        ErrorKind::Limit => {
            error.help("trim it, as with --depth 2, or start from a smaller position")
        }
        _ => error,
    };
    let states = adviser.states(&start.position, question, extent).map_err(advised)?;
    if is_drawn && states.edge_count() > MOST_ARROWS_DRAWN {
        return Err(advised(Error::new(
            ErrorKind::Limit,
            format!("the graph has more than {MOST_ARROWS_DRAWN} moves"),
        )));
    }

    // `show` may read whose turn it is, which not every position says.
    let mut movers = vec![None; states.node_count()];
    movers[0] = Some(start.to_move);
    for arrow in states.raw_edges() {
        let next = movers[arrow.source().index()]
            .map(|mover| if arrow.weight.again { mover } else { mover.other() });
        movers[arrow.target().index()].get_or_insert(next.unwrap_or_default());
    }
    let has_player = adviser.referee.variant.program().has_player;
    let texts = states.node_weights().zip(movers).map(|(node, mover)| {
        let mover = mover.filter(|_| !has_player).unwrap_or(node.position.player);
        words::shown(&mut adviser.referee, &node.position, mover)
    });
    let mut texts = texts.collect::<Result<Vec<_>>>()?;
    let graph = states.map(
        |place, node| Node {
            text: std::mem::take(&mut texts[place.index()]),
            reading: Reading::new(
                node.value,
                node.distance,
                node.grundy.map(|grundy| grundy as i64),
            ),
            is_trimmed: node.is_trimmed,
        },
        |_, arrow| Arrow { text: arrow.label.to_string(), is_best: arrow.is_best },
    );
    let (positions, moves) = (graph.node_count() as u64, graph.edge_count() as u64);
    let diagram = Diagram { title: words::heading(&name, &adviser.referee.variant), graph };
    let text = if is_drawn { diagram.svg() } else { diagram.dot() };
    target.iter().try_for_each(|target| target.write(text.as_bytes()))?;

    let mut sources = Vec::new();
    states.node_weights().for_each(|node| node.source.add_to(&mut sources));
    for theory in sources.iter().filter(|source| matches!(source, Source::Theory { .. })) {
        output.remark(&format!("note: some values are from {}", words::source(theory)));
    }
    arguments.common.explain(&session, output);

    let file = arguments.output.as_ref().map(|path| path.display().to_string());
    match (file, output.json) {
        (Some(file), true) => {
            output.object(&json!({"file": file, "positions": positions, "moves": moves}))
        }
        (None, true) => {
            output.object(&json!({"dot": text, "positions": positions, "moves": moves}))
        }
        (Some(file), false) => output.line(format_args!(
            "wrote {file}: {}, {}",
            counted(positions, "position"),
            counted(moves, "move")
        )),
        (None, false) => output.text(text),
    }
}
