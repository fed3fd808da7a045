//! The flags that say how to read a graph file.

use clap::{Args, ValueEnum};

use crate::game::{Error, ErrorKind, Result};
use crate::graph_file::{Format, Hints};

#[derive(Args)]
pub(super) struct FileFlags {
    /// What GAME holds, where its extension does not say
    #[arg(long, value_enum, help_heading = "Graph files")]
    format: Option<FormatName>,
    /// The columns of an edge list, by the header's names or by number from 1
    #[arg(long, value_name = "FROM,TO[,WEIGHT]", help_heading = "Graph files")]
    columns: Option<String>,
    /// Every edge goes both ways
    #[arg(long, help_heading = "Graph files")]
    undirected: bool,
    /// The edge list starts with the numbers of nodes and edges, as in a contest
    #[arg(long, help_heading = "Graph files")]
    counted: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    Rules,
    Dot,
    /// An edge list, where a row that starts with `#` is a comment
    Edges,
    /// An edge list without comments
    Csv,
    /// The same, separated by tabs
    Tsv,
}

impl FileFlags {
    pub fn hints(&self) -> Result<Hints> {
        let columns = self.columns.iter().flat_map(|columns| columns.split(','));
        let columns: Vec<_> = columns.map(|column| column.trim().to_owned()).collect();
        if self.columns.is_some() && !matches!(columns.len(), 2 | 3) {
            let message = "--columns takes two or three columns: FROM,TO or FROM,TO,WEIGHT";
            return Err(Error::new(ErrorKind::Input, message));
        }
        let format = self.format.map(|name| match name {
            FormatName::Rules => Format::Rules,
            FormatName::Dot => Format::Dot,
            FormatName::Edges => Format::Edges,
            FormatName::Csv => Format::Csv,
            FormatName::Tsv => Format::Tsv,
        });
        Ok(Hints { format, counted: self.counted, columns, undirected: self.undirected })
    }
}
