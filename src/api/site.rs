//! A solve on disk, or on several hosts, from its first stage to its last.

use std::path::Path;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::solve::Solve;
use crate::engine::{MoveGenerator, RuleMoves};
use crate::game::{Budget, Result};
use crate::lang::{Position, Value};
use crate::plan::Planner;
use crate::solve::{Peers, Scratch, Site};

/// Where a solve runs. `None` is in this process's memory.
pub(super) struct Venue(Option<Arc<Site>>);

impl Venue {
    /// Moves the planner's engine there.
    pub fn open(
        planner: &mut Planner<RuleMoves>,
        start: &Position,
        solve: &Solve,
        rank: usize,
    ) -> Result<Self> {
        if solve.scratch.is_none() && solve.hosts.is_none() {
            return Ok(Self(None));
        }
        planner
            .generator()
            .variant
            .program()
            .refuse_chance("stages to keep in --scratch, or to share among --hosts")?;
        let game = fingerprint(planner.generator(), start);
        let scratch = solve.scratch.as_ref().map(|it| Scratch::open(it, rank, game)).transpose()?;
        let peers = match &solve.hosts {
            Some(hosts) => join(hosts, rank, game, planner.generator().budget())?,
            None => None,
        };
        let collects_all = rank == 0 && solve.save.is_some() || solve.line || solve.distance;
        let site = Arc::new(Site::new(scratch, peers, collects_all));
        planner.engine().move_to(site.clone());
        Ok(Self(Some(site)))
    }

    /// Waits for every rank, so that none clears its stages until the table is safe, and parts.
    pub fn finish_together<T>(&self, result: Result<T>) -> Result<T> {
        let Some(site) = &self.0 else { return result };
        let result = result.and_then(|done| site.share(()).map(|_| done));
        if let Some(peers) = &site.peers {
            peers.leave();
        }
        result
    }

    /// With a scratch folder, whether it had stages from an earlier run.
    pub fn has_resumed(&self) -> Option<bool> {
        self.0.as_ref().filter(|site| site.scratch.is_some()).map(|site| site.has_resumed())
    }

    pub fn clear(&self) {
        self.0.iter().flat_map(|site| &site.scratch).for_each(Scratch::clear);
    }
}

/// `None` if the file names only this process.
#[cfg(feature = "cluster")]
fn join(hosts: &Path, rank: usize, game: u64, budget: &Budget) -> Result<Option<Box<dyn Peers>>> {
    use crate::cluster::{Cluster, parse_hosts};

    let text = crate::load::read_text(hosts, None, budget)?;
    let file = crate::game::SourceFile { name: hosts.display().to_string(), text };
    let hosts = parse_hosts(&file, rank)?;
    if hosts.len() == 1 {
        return Ok(None);
    }
    let subject = game.wrapping_add(hosts.len() as u64);
    Ok(Some(Box::new(Cluster::join(hosts, rank, subject, budget)?)))
}

#[cfg(not(feature = "cluster"))]
fn join(_: &Path, _: usize, _: u64, _: &Budget) -> Result<Option<Box<dyn Peers>>> {
    let message = "this build cannot share work among hosts: it lacks the `cluster` feature";
    Err(crate::Error::new(crate::ErrorKind::Unsupported, message))
}

/// Of all that decides what a position is worth, and of this program's version.
fn fingerprint(generator: &RuleMoves, start: &Position) -> u64 {
    let (variant, program) = (&generator.variant, generator.variant.program());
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
    let assumed: Vec<_> = variant.assumed_symmetries().collect();
    let flags = (variant.misere, variant.symmetric, assumed, start.player);
    xxh3_64(
        format!(
            "{:?}",
            (env!("CARGO_PKG_VERSION"), rules, &program.function_settings, values, flags)
        )
        .as_bytes(),
    )
}
