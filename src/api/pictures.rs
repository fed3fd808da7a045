//! Plots and maps of sweeps, and drawings of solved graphs.

use std::path::{Path, PathBuf};

use petgraph::graph::DiGraph;
use serde::Serialize;

use super::data::Valuation;
use super::play::State;
use super::session::Origin;
use super::states::states;
use super::{Arrow, Detail, Extent, Node, Session, words};
use crate::engine::RuleMoves;
use crate::game::{Assumed, Error, ErrorKind, Player, Result};
use crate::lang::{Move, Position};
use crate::picture::{
    self, Accent, Axis, Chart, Diagram, LegendEntry, Palette, Reading, Rgb, Target,
};
use crate::plan::Source;

/// Beyond these, nobody could read the drawing.
const MOST_DRAWN: usize = 500;
const MOST_ARROWS_DRAWN: usize = 5000;
const MOST_LISTED: usize = 20_000;
const MOST_MAPPED: usize = 1 << 20;

/// What [`Session::graph`] is to draw.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Drawing {
    /// The file to write: a `.dot` or an `.svg`. Without one, the result holds the DOT text.
    pub file: Option<PathBuf>,
    /// Leave out positions that take more than this many moves to reach.
    pub depth: Option<usize>,
    /// What to give besides each value.
    pub detail: Detail,
}

/// A graph that was drawn.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Drawn {
    /// Its text, unless that went to a file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dot: Option<String>,
    /// The file that was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The number of its arrows.
    pub moves: usize,
    /// The number of its nodes.
    pub positions: usize,
    /// Each source that gave a value.
    #[serde(skip)]
    pub sources: Vec<Source>,
    /// What some value assumes.
    #[serde(skip_serializing_if = "Assumed::is_empty")]
    pub assumed: Assumed,
}

/// A plot that was written.
#[cfg(feature = "plot")]
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Plotted {
    /// The file.
    pub file: String,
    /// What some value assumes.
    #[serde(skip_serializing_if = "Assumed::is_empty")]
    pub assumed: Assumed,
}

/// The values of one or two sweeps, as coloured cells.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Map {
    /// The first sweep.
    pub across: MapAxis,
    /// The second.
    pub up: Option<MapAxis>,
    /// Each value that occurs.
    pub swatches: Vec<Swatch>,
    /// Row by row from the bottom, each cell's place in `swatches`, unless it has no start.
    pub cells: Vec<Option<usize>>,
    /// What the colours mean.
    pub legend: Vec<LegendEntry>,
    /// A sentence for each theory that gave some values.
    pub notes: Vec<String>,
    /// Each source that gave a value.
    #[serde(skip)]
    pub sources: Vec<Source>,
    /// What some value assumes.
    #[serde(skip_serializing_if = "Assumed::is_empty")]
    pub assumed: Assumed,
}

/// A swept setting.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MapAxis {
    /// Its name.
    pub name: String,
    /// In rising order.
    pub values: Vec<String>,
}

/// A value in words and colours.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Swatch {
    /// Such as `win in 3`.
    pub text: String,
    /// The distance, the Grundy value, the score or the cost alone, if there is one.
    pub amount: String,
    /// Its colour.
    pub fill: Rgb,
    /// The colour of text on that.
    pub ink: Rgb,
}

impl Swatch {
    /// One for each of the values that are shown together, with the colours spread over them.
    pub fn of(valuations: &[Valuation], accent: Accent) -> Vec<Self> {
        let readings = valuations.iter().map(|it| {
            Reading::new(it.value, it.distance.flatten(), it.grundy.map(u64::cast_signed))
        });
        let palette = Palette::new(readings.clone(), accent);
        readings.map(|reading| Self::new(&palette, reading)).collect()
    }

    fn new(palette: &Palette, reading: Reading) -> Self {
        let fill = palette.colour(reading);
        let amount = reading.amount.map(|amount| reading.family.spell(amount)).unwrap_or_default();
        Self { text: reading.to_string(), amount, fill, ink: fill.ink() }
    }
}

impl Session {
    /// Draws the values of one or two sweeps, in a `.png` or an `.svg`.
    ///
    /// # Errors
    /// If there is no sweep or too large a one, or the file cannot be written.
    #[cfg(feature = "plot")]
    pub fn plot(&mut self, mut detail: Detail, file: impl AsRef<Path>) -> Result<Plotted> {
        const MOST_CELLS: usize = 1 << 24;
        let target = self.target(file.as_ref(), &["png", "svg"])?;
        self.call(|Self { name, family, settings, .. }| {
            let misere = family.options.misere;
            detail.grundy |= family.program.part.is_some()
                && family.program.impartial
                && !misere
                && !detail.distance;
            let chart = Chart::solve(family, settings, detail.question(), MOST_CELLS)?;

            let mut title =
                [std::slice::from_ref(name), &family.program.function_settings].concat();
            let fixed = settings.list.iter().filter(|it| !it.is_sweep);
            title.extend(fixed.map(|it| format!("{}={}", it.name, it.text)));
            title.extend(misere.then(|| "(misère)".into()));
            let mut note = "Values are for the player to move.".to_owned();
            if !chart.grounds.assumed.is_empty() {
                note += &format!(" Some assume {}.", chart.grounds.assumed);
            }
            picture::Plot::new(&chart, title.join(" "), note, &family.budget)?.write(&target)?;
            Ok(Plotted {
                file: file.as_ref().display().to_string(),
                assumed: chart.grounds.assumed,
            })
        })
    }

    /// Draws the thermograph of a position, in a `.png` or an `.svg`.
    ///
    /// # Errors
    /// If the game has no canonical forms, or the file cannot be written.
    #[cfg(feature = "plot")]
    pub fn plot_thermograph(&mut self, state: &State, file: impl AsRef<Path>) -> Result<Plotted> {
        let (target, title) =
            (self.target(file.as_ref(), &["png", "svg"])?, self.heading(&state.position)?);
        self.ask(&state.position, |planner| {
            let (reply, form) = planner.answer_with_form(&state.position.inner, <_>::default())?;
            let super::canonical::Canonical { value, temperature, mean, thermograph, .. } =
                super::canonical::Canonical::of(form)?;
            let note = format!("Temperature {temperature}, mean {mean}, value {value:.200}");
            let budget = crate::engine::MoveGenerator::budget(planner.generator());
            picture::Plot::thermograph(&thermograph, title, note, budget)?.write(&target)?;
            Ok(Plotted { file: file.as_ref().display().to_string(), assumed: reply.assumed })
        })
    }

    /// The values of one or two sweeps, for a client to draw.
    ///
    /// # Errors
    /// If there is no sweep, or it has over a million cells.
    pub fn map(&mut self, detail: Detail) -> Result<Map> {
        self.call(|Self { family, settings, .. }| {
            let chart = Chart::solve(family, settings, detail.question(), MOST_MAPPED)?;
            let axis = |Axis { name, setting, values }: &Axis| MapAxis {
                name: name.clone(),
                values: values
                    .iter()
                    .map(|it| family.program.shown(*setting, it.held()).to_string())
                    .collect(),
            };
            let palette = chart.palette();
            let theories =
                chart.grounds.sources.iter().filter(|it| matches!(it, Source::Theory { .. }));
            Ok(Map {
                across: axis(&chart.across),
                up: chart.up.as_ref().map(axis),
                swatches: chart.readings.iter().map(|&it| Swatch::new(&palette, it)).collect(),
                cells: chart.cells().collect(),
                legend: palette.legend(),
                notes: theories.map(|theory| format!("Some are from {theory}.")).collect(),
                sources: chart.grounds.sources,
                assumed: chart.grounds.assumed,
            })
        })
    }

    /// Draws the solved graph of the positions that can be reached.
    ///
    /// # Errors
    /// If it is too large to read, or the file cannot be written.
    pub fn graph(&mut self, start: &State, drawing: &Drawing) -> Result<Drawn> {
        let target = drawing.file.as_ref().map(|it| self.target(it, &["dot", "gv", "svg"]));
        let (target, name) = (target.transpose()?, self.name.clone());
        let is_svg = target.as_ref().is_some_and(|target| target.format == "svg");
        let positions = if is_svg { MOST_DRAWN } else { MOST_LISTED };
        let extent = Extent { depth: drawing.depth, positions };
        let advised = |error: Error| match error.kind() {
            ErrorKind::Limit if is_svg => {
                error.help("trim it, as with --depth 2; or write a .dot file, which can be larger")
            }
            ErrorKind::Limit => {
                error.help("trim it, as with --depth 2, or start from a smaller position")
            }
            _ => error,
        };
        self.ask(&start.position, |planner| {
            let question = drawing.detail.question();
            let states =
                states(planner, &start.position.inner, question, extent).map_err(advised)?;
            if is_svg && states.edge_count() > MOST_ARROWS_DRAWN {
                let message = format!("the graph has more than {MOST_ARROWS_DRAWN} moves");
                return Err(advised(Error::new(ErrorKind::Limit, message)));
            }
            let diagram = diagram(planner.generator_mut(), &name, &states, start.to_move)?;
            let text = if is_svg { diagram.svg() } else { diagram.dot() };
            if let Some(target) = &target {
                target.write(text.as_bytes())?;
            }
            let (mut sources, mut assumed) = (Vec::new(), Assumed::default());
            for node in states.node_weights() {
                node.source.add_to(&mut sources);
                assumed.add_all(&node.assumed);
            }
            Ok(Drawn {
                dot: target.is_none().then_some(text),
                file: drawing.file.as_ref().map(|path| path.display().to_string()),
                moves: states.edge_count(),
                positions: states.node_count(),
                sources,
                assumed,
            })
        })
    }

    fn target(&self, file: &Path, formats: &[&str]) -> Result<Target> {
        let target = Target::new(file, formats)?;
        if let Origin::Path(game) = &self.origin {
            target.spare(game)?;
        }
        Ok(target)
    }
}

fn diagram(
    generator: &mut RuleMoves,
    name: &str,
    states: &DiGraph<Node<Position>, Arrow<Move>>,
    first_mover: Player,
) -> Result<Diagram> {
    // `show` may read whose turn it is, which not every position says.
    let mut movers = vec![None; states.node_count()];
    movers[0] = Some(first_mover);
    for arrow in states.raw_edges() {
        let mover = movers[arrow.source().index()].unwrap_or_default();
        let next = if arrow.weight.again { mover } else { mover.other() };
        movers[arrow.target().index()].get_or_insert(next);
    }
    let has_player = generator.variant.program().has_player;
    let mut texts = Vec::new();
    for (Node { position, .. }, mover) in states.node_weights().zip(movers) {
        let mover = mover.filter(|_| !has_player).unwrap_or(position.player);
        texts.push(words::shown(generator, position, mover)?);
    }
    let graph = states.map(
        |place, node| picture::Node {
            text: std::mem::take(&mut texts[place.index()]),
            reading: Reading::new(node.value, node.distance, node.grundy.map(u64::cast_signed)),
            is_trimmed: node.is_trimmed,
        },
        |_, arrow| {
            let luck =
                arrow.chance.map(|[weight, total]| format!("={} ({weight}/{total})", arrow.draws));
            picture::Arrow {
                text: format!("{}{}", arrow.label, luck.unwrap_or_default()),
                is_best: arrow.is_best,
            }
        },
    );
    Ok(Diagram { title: words::heading(name, &generator.variant), graph })
}
