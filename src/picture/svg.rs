//! A solved state graph as an SVG picture.

use std::fmt::{self, Write};

use super::layout::Layout;
use super::{Arrow, Diagram, Node, Rgb, printable};
use crate::text::cut_to;

/// The width of a character and the height of a line, in the monospaced font of nodes.
const LETTER: f64 = 7.3;
const LINE: f64 = 15.0;
const PADDING: f64 = 8.0;
const MARGIN: f64 = 44.0;
const HEADING: f64 = 84.0;
/// A node shows at most so many lines, of so many characters. Its tooltip has the rest.
const LARGEST_TEXT: (usize, usize) = (24, 60);
/// Every arrow is labelled when there are no more than this; otherwise only the best are.
const MOST_LABELS: usize = 80;

type Point = [f64; 2];

fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn width_of(text: &str) -> f64 {
    LETTER * text.chars().count() as f64
}

impl Node {
    fn lines(&self) -> Vec<String> {
        let (most, room) = LARGEST_TEXT;
        let lines = self.text.lines().take(most + 1).enumerate();
        lines.map(|(at, line)| cut_to(if at < most { line } else { "…" }, room)).collect()
    }

    fn text_width(&self) -> f64 {
        self.lines().iter().map(|line| width_of(line)).fold(0.0, f64::max)
    }

    fn width(&self) -> f64 {
        self.text_width().max(width_of(&self.reading.to_string())) + 2.0 * PADDING
    }

    fn height(&self) -> f64 {
        (self.lines().len() + 1) as f64 * LINE + 1.5 * PADDING
    }
}

struct Drawing<'a> {
    diagram: &'a Diagram,
    layout: Layout,
    /// The top and the bottom of each row.
    rows: Vec<[f64; 2]>,
    /// Between rows.
    gap: f64,
    width: f64,
}

impl Diagram {
    pub fn svg(&self) -> String {
        let nodes = self.graph.raw_nodes();
        let mut layout = Layout::new(&self.graph, nodes.iter().map(|node| node.weight.width()));
        let width = layout.slots.iter().map(|slot| slot.x + slot.width / 2.0).fold(0.0, f64::max);
        let page = (width + 2.0 * MARGIN).max(680.0);
        layout.slots.iter_mut().for_each(|slot| slot.x += (page - width) / 2.0);
        // Arrows that run far sideways need more height to be told apart.
        let (gap, mut top) = ((width / 22.0).clamp(58.0, 240.0), HEADING);
        let rows = layout.rows.iter().map(|row| {
            let heights = row.iter().filter_map(|&slot| Some(nodes.get(slot)?.weight.height()));
            let row = [top, top + heights.fold(0.0, f64::max)];
            top = row[1] + gap;
            row
        });
        let rows = rows.collect();
        Drawing { diagram: self, layout, rows, gap, width: page }.to_string()
    }
}

impl Drawing<'_> {
    /// The top and the bottom of a slot. A node is as tall as its row.
    fn span(&self, slot: usize) -> [f64; 2] {
        self.rows[self.layout.slots[slot].row]
    }

    /// The Bézier curve between two slots. Arrows down keep to the middle of a node, and the others
    /// to one side, so that a move and its reverse both show.
    fn curve(&self, from: usize, to: usize) -> [Point; 4] {
        let (start, end) = (&self.layout.slots[from], &self.layout.slots[to]);
        let ([top, bottom], [end_top, end_bottom]) = (self.span(from), self.span(to));
        let ([x0, y0], [x1, y1], [pull0, pull1]) = if start.row < end.row {
            let lean = ((start.x - end.x) / 12.0).clamp(-end.width / 5.0, end.width / 5.0);
            ([start.x, bottom], [end.x + lean, end_top], [0.5, -0.5])
        } else if start.row > end.row {
            let side = |width: f64| width / 3.0;
            ([start.x + side(start.width), top], [end.x + side(end.width), end_bottom], [-0.5, 0.5])
        } else {
            let (side, pull) = if start.x < end.x { (0.2, 0.45) } else { (0.38, 0.7) };
            let x1 = end.x - end.width * if from == to { 0.1 } else { side };
            ([start.x - start.width * side, bottom], [x1, bottom], [pull, pull])
        };
        [[x0, y0], [x0, y0 + pull0 * self.gap], [x1, y1 + pull1 * self.gap], [x1, y1]]
    }

    fn arrows(&self) -> impl Iterator<Item = (&Arrow, &Vec<usize>)> {
        let all = || self.diagram.graph.edge_weights().zip(&self.layout.routes);
        all().filter(|(arrow, _)| !arrow.is_best).chain(all().filter(|(arrow, _)| arrow.is_best))
    }

    fn write_arrow(&self, f: &mut fmt::Formatter, arrow: &Arrow, route: &[usize]) -> fmt::Result {
        let mut path = String::new();
        for pair in route.windows(2) {
            let [start, rest @ ..] = self.curve(pair[0], pair[1]);
            let pen = if path.is_empty() { 'M' } else { 'L' };
            write!(path, "{pen}{:.0} {:.0}C", start[0], start[1])?;
            rest.iter().try_for_each(|[x, y]| write!(path, "{x:.0} {y:.0} "))?;
        }
        let (class, text) = (if arrow.is_best { "best" } else { "plain" }, escaped(&arrow.text));
        writeln!(f, r#"<path class="{class}" d="{path}"><title>{text}</title></path>"#)
    }

    /// Labels arrows, the best first, wherever along their first curve there is room.
    fn write_labels(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (arrows, mut taken) = (Vec::from_iter(self.arrows()), Vec::<(Point, f64)>::new());
        let is_wanted = |arrow: &Arrow| arrow.is_best || arrows.len() <= MOST_LABELS;
        for &(arrow, route) in arrows.iter().rev().filter(|(arrow, _)| is_wanted(arrow)) {
            let (curve, text) = (self.curve(route[0], route[1]), cut_to(&arrow.text, 30));
            let width = width_of(&text) * 0.92;
            let spots = [0.5, 0.65, 0.35, 0.75, 0.25].map(|t: f64| {
                let s = 1.0 - t;
                let weights = [s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t];
                [0, 1].map(|i| curve.iter().zip(weights).map(|(p, w)| p[i] * w).sum::<f64>())
            });
            let is_free = |[x, y]: &Point| {
                taken.iter().all(|([other_x, other_y], other_width)| {
                    (x - other_x).abs() > (width + other_width) / 2.0 + 3.0
                        || (y - other_y).abs() > 11.0
                })
            };
            let Some([x, y]) = spots.into_iter().find(is_free) else { continue };
            taken.push(([x, y], width));
            let ink = if arrow.is_best { Rgb::INK } else { Rgb::FAINT_INK };
            let (y, text) = (y + 4.0, escaped(&text));
            writeln!(f, r#"<text class="move" x="{x:.0}" y="{y:.0}" fill="{ink}">{text}</text>"#)?;
        }
        Ok(())
    }

    fn write_node(&self, f: &mut fmt::Formatter, at: usize, node: &Node, fill: Rgb) -> fmt::Result {
        let (slot, [top, bottom]) = (&self.layout.slots[at], self.span(at));
        let (x, width, height) = (slot.x, slot.width, bottom - top);
        let (left, class) = (x - width / 2.0, if node.is_trimmed { "trimmed" } else { "node" });
        writeln!(f, r#"<g fill="{}"><title>{}</title>"#, fill.ink(), escaped(&node.text))?;
        writeln!(
            f,
            r#"<rect class="{class}" x="{left:.0}" y="{top:.0}" width="{width:.0}" height="{height:.0}" rx="7" fill="{fill}"/>"#
        )?;
        let (left, mut y) = (x - node.text_width() / 2.0, top + 2.0);
        for line in node.lines() {
            y += LINE;
            writeln!(f, r#"<text x="{left:.0}" y="{y:.0}">{}</text>"#, escaped(&line))?;
        }
        let y = bottom - PADDING;
        writeln!(f, r#"<text class="value" x="{x:.0}" y="{y:.0}">{}</text></g>"#, node.reading)
    }
}

impl fmt::Display for Drawing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Diagram { title, graph } = self.diagram;
        let (width, height) = (self.width, self.rows[self.rows.len() - 1][1] + 0.7 * self.gap);
        let (ink, faint, plain) = (Rgb::INK, Rgb::FAINT_INK, Diagram::PLAIN_ARROW);
        let title = escaped(&cut_to(title, (width / 12.0) as usize));
        let has_trimmed = graph.node_weights().any(|node| node.is_trimmed);
        let dashes = if has_trimmed { " Play goes on from dashed boxes." } else { "" };
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}" xml:space="preserve">
<style>
text {{ font-family: "DejaVu Sans Mono", Menlo, monospace; font-size: 12px }}
.value {{ font-weight: bold; text-anchor: middle }}
.move {{ font-size: 11px; text-anchor: middle; stroke: white; stroke-width: 4; paint-order: stroke; stroke-linejoin: round }}
.title {{ font-family: sans-serif; font-size: 20px; fill: {ink} }}
.note {{ font-family: sans-serif; fill: {faint} }}
.node {{ stroke: {ink}; stroke-opacity: 0.25 }}
.trimmed {{ stroke: {ink}; stroke-dasharray: 4 3 }}
.plain {{ fill: none; stroke: {plain}; marker-end: url(#plain) }}
.best {{ fill: none; stroke: {ink}; stroke-width: 1.8; marker-end: url(#best) }}
</style>
<rect width="100%" height="100%" fill="white"/>
<text class="title" x="24" y="34">{title}</text>
<text class="note" x="24" y="56">Values are for the player to move. Dark arrows are best moves.{dashes}</text>"#
        )?;
        for (id, colour) in [("plain", plain), ("best", ink)] {
            writeln!(
                f,
                r#"<marker id="{id}" markerUnits="userSpaceOnUse" markerWidth="9" markerHeight="8" refX="8" refY="4" orient="auto"><path d="M0 0L9 4L0 8z" fill="{colour}"/></marker>"#
            )?;
        }
        self.arrows().try_for_each(|(arrow, route)| self.write_arrow(f, arrow, route))?;
        self.write_labels(f)?;
        let palette = self.diagram.palette();
        for (at, node) in graph.node_weights().enumerate() {
            self.write_node(f, at, node, palette.colour(node.reading))?;
        }
        writeln!(f, "</svg>")
    }
}
