//! The flags that put a solve on disk, or on several hosts.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use xxhash_rust::xxh3::xxh3_64;

use crate::cluster::{Cluster, parse_hosts};
use crate::engine::{Referee, RuleReferee};
use crate::game::{Result, SourceFile};
use crate::lang::{Position, Value};
use crate::query::read_text;
use crate::solve::{Peers, Scratch, Site};

#[derive(Args)]
pub(super) struct SiteFlags {
    /// Keep stages in this folder, so that they need not fit in memory and a rerun carries on
    #[arg(long, value_name = "DIR", help_heading = "Large games")]
    pub scratch: Option<PathBuf>,
    /// Share the work among the processes in this file, one host:port a line; implies --all
    #[arg(long, value_name = "FILE", requires = "rank", help_heading = "Large games")]
    pub hosts: Option<PathBuf>,
    /// Which of those this process is, from 0; rank 0 gives the answer
    #[arg(long, value_name = "I", requires = "hosts", help_heading = "Large games")]
    pub rank: Option<usize>,
}

impl SiteFlags {
    /// `None` if the solve is in memory, in this process.
    pub fn open(
        &self,
        referee: &RuleReferee,
        start: &Position,
        collects_all: bool,
    ) -> Result<Option<Arc<Site>>> {
        if self.scratch.is_none() && self.hosts.is_none() {
            return Ok(None);
        }
        let (game, rank) = (fingerprint(referee, start), self.rank.unwrap_or(0));
        let hosts = self.hosts.as_ref().map(|path| {
            parse_hosts(
                &SourceFile {
                    name: path.display().to_string(),
                    text: read_text(path, referee.budget())?,
                },
                rank,
            )
        });
        let hosts = hosts.transpose()?.filter(|hosts| hosts.len() > 1);
        let scratch =
            self.scratch.as_ref().map(|folder| Scratch::open(folder, rank, game)).transpose()?;
        let join = |hosts: Vec<String>| {
            let subject = game.wrapping_add(hosts.len() as u64);
            Cluster::join(hosts, rank, subject, referee.budget())
                .map(|it| Box::new(it) as Box<dyn Peers>)
        };
        Ok(Some(Arc::new(Site::new(scratch, hosts.map(join).transpose()?, collects_all))))
    }
}

/// Of all that decides what a position is worth, and of this program's version.
fn fingerprint(referee: &RuleReferee, start: &Position) -> u64 {
    let (variant, program) = (&referee.variant, referee.variant.program());
    let fields = start.components().iter().flat_map(|part| &part.fields);
    let values: Vec<_> = variant
        .setup
        .params
        .iter()
        .chain(program.plain_consts())
        .chain(fields)
        .map(Value::source)
        .collect();
    let rules = program.flattened().replace("\r\n", "\n");
    let flags = (variant.misere, variant.symmetric, start.player);
    xxh3_64(
        format!(
            "{:?}",
            (env!("CARGO_PKG_VERSION"), rules, &program.function_settings, values, flags)
        )
        .as_bytes(),
    )
}
