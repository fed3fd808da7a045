//! The flags that say how to read files.

use clap::{Args, ValueEnum};
use mexer::{FileFormat, FileOptions};

#[derive(Args)]
pub(super) struct FileFlags {
    /// What GAME holds, where its extension does not say
    #[arg(long, value_enum, help_heading = "Files")]
    format: Option<FormatName>,
    /// The columns of an edge list, by the header's names or by number from 1
    #[arg(long, value_name = "FROM,TO[,WEIGHT]", help_heading = "Files")]
    columns: Option<String>,
    /// Every edge goes both ways
    #[arg(long, help_heading = "Files")]
    undirected: bool,
    /// The edge list starts with the numbers of nodes and edges, as in a contest
    #[arg(long, help_heading = "Files")]
    counted: bool,
    /// The encoding of files and input without a byte-order mark, such as gbk [default: utf-8]
    #[arg(long, value_name = "LABEL", help_heading = "Files")]
    pub encoding: Option<String>,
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
    pub fn options(&self) -> FileOptions {
        let mut options = FileOptions::default();
        let columns = self.columns.iter().flat_map(|columns| columns.split(','));
        options.columns = columns.map(|column| column.trim().to_owned()).collect();
        (options.counted, options.undirected) = (self.counted, self.undirected);
        options.encoding.clone_from(&self.encoding);
        options.format = self.format.map(|name| match name {
            FormatName::Rules => FileFormat::Rules,
            FormatName::Dot => FileFormat::Dot,
            FormatName::Edges => FileFormat::Edges,
            FormatName::Csv => FileFormat::Csv,
            FormatName::Tsv => FileFormat::Tsv,
        });
        options
    }
}
