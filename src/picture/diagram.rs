//! A solved state graph, and its text in the DOT language.

use std::fmt;

use petgraph::dot::{Config, Dot};
use petgraph::graph::{DiGraph, EdgeReference};

use super::{Accent, Palette, Reading, Rgb, printable};

pub(crate) struct Node {
    /// The position as people see it, on one line or several.
    pub text: String,
    pub reading: Reading,
    /// It has moves that are not drawn.
    pub is_trimmed: bool,
}

pub(crate) struct Arrow {
    pub text: String,
    pub is_best: bool,
}

pub(crate) struct Diagram {
    pub title: String,
    /// Its nodes are in order of their fewest moves from the start, which is first.
    pub graph: DiGraph<Node, Arrow>,
}

/// Graphviz reads `&lt;` in a label as `<`. The other escapes are petgraph's to make.
fn dot_text(text: &str) -> String {
    printable(text).replace('&', "&amp;")
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}\n{}", dot_text(&self.text), self.reading)
    }
}

impl fmt::Display for Arrow {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&dot_text(&self.text))
    }
}

impl Diagram {
    pub(super) const PLAIN_ARROW: Rgb = Rgb([0xae, 0xb6, 0xc2]);

    pub(super) fn palette(&self) -> Palette {
        Palette::new(self.graph.node_weights().map(|node| node.reading), Accent::Losses)
    }

    /// Nodes are named by number, from 0 for the start.
    pub fn dot(&self) -> String {
        let palette = self.palette();
        let arrow = |_, arrow: EdgeReference<Arrow>| match arrow.weight().is_best {
            true => format!(r#"color = "{}" penwidth = 2 "#, Rgb::INK),
            false => format!(r#"color = "{}" "#, Self::PLAIN_ARROW),
        };
        let node = |_, (_, node): (_, &Node)| {
            let fill = palette.colour(node.reading);
            let style = if node.is_trimmed { r#"style = "filled,rounded,dashed" "# } else { "" };
            format!(r#"fillcolor = "{fill}" fontcolor = "{}" {style}"#, fill.ink())
        };
        let body = Dot::with_attr_getters(&self.graph, &[Config::GraphContentOnly], &arrow, &node);
        let nodes = r#"node [ shape = box style = "filled,rounded" fontname = monospace ]"#;
        format!("digraph {{\n    {nodes}\n    edge [ fontname = monospace ]\n{body}}}\n")
    }
}
