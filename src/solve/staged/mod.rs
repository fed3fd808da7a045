//! Solving a stage at a time, with no moves stored between stages.
//!
//! There is one algorithm. Its [`Site`] decides whether parts of stages are held in memory or in
//! files, and whether other processes have some of them.

mod backward;
mod columns;
mod disjoint;
mod forward;
mod hinted;
mod index;
mod outlook;
mod piles;
mod ranges;
mod scratch;
mod site;
mod solved;
mod store;

use xxhash_rust::xxh3::xxh3_64;

use self::forward::{Forward, Plan};
pub(super) use self::hinted::solve_by_hint;
pub(crate) use self::scratch::Scratch;
pub(crate) use self::site::{Peers, Site};
use self::solved::Stages;
use self::store::{Part, Stage};
use super::crew::Crew;
use super::memory;
use crate::game::{Error, ErrorKind, Goal, Key, Result};

/// Parts that are passed between ranks are held several times over: here, in transit and there.
const ROOM_DIVISOR: u64 = 8;
/// Children are sorted into ranges, or looked up, about this many at a time.
const BATCH: usize = 1024;
/// A look-up in the solution may try every stage.
const MOST_STAGES: usize = 1 << 12;
/// Comparing levels may read each position this many times before it is given up as too slow.
const MOST_REREADS: usize = 64;
/// The hints of a smaller level cost too little to go without.
const WORTH_HINTS: usize = 1 << 18;
/// The buffers of a game with fewer positions are too small to hand back to the system.
const WORTH_RELEASING: usize = 1 << 24;

/// Why a game cannot be solved in stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Obstacle {
    /// Some position is reached by lines of different lengths.
    NotGraded,
    /// The stage hint and the depth put positions in different orders.
    HintDiffers,
    /// There are too many stages for their size.
    TooThin,
}

impl Obstacle {
    /// Worded to follow "since".
    pub fn reason(self) -> &'static str {
        match self {
            Self::NotGraded => "lines of different lengths lead to the same position",
            Self::HintDiffers => "the declared stage does not follow the number of moves played",
            Self::TooThin => "the game has too many small stages",
        }
    }
}

pub(super) type Attempt<K> = Result<Stages<K>, Obstacle>;

/// Solves all that is reachable, with the positions at each depth as a stage.
pub(super) fn solve_by_depth<K: Key>(
    crew: &mut Crew<K>,
    starts: &[K],
    goal: Goal,
) -> Result<Attempt<K>> {
    let site = crew.site.clone();
    by_depth(crew, &site, starts, goal).map_err(|error| match site.abandon(error) {
        error if error.kind() == ErrorKind::Memory && site.scratch.is_none() => {
            error.help("--scratch DIR keeps stages on disk; or raise --memory")
        }
        error => error,
    })
}

fn by_depth<K: Key>(
    crew: &mut Crew<K>,
    site: &Site,
    starts: &[K],
    goal: Goal,
) -> Result<Attempt<K>> {
    let subject = subject(crew, starts)?;
    if site.share((subject.clone(), format!("{goal:?}")))?.windows(2).any(|pair| pair[0] != pair[1])
    {
        let error = Error::new(ErrorKind::Input, "the ranks were asked for different things");
        return Err(error.help("give each the same command, but for --rank"));
    }
    memory::admit::<K>(2 * starts.len(), &crew.budget)?;
    let mut level = unsolved_stage(crew, starts.to_vec())?;
    for part in level.parts.iter_mut().filter(|part| !site.owns(part.outline.range)) {
        *part = Part::elsewhere(part.outline);
    }
    let mut forward = Forward::new(crew.budget.threads());
    let (mut levels, mut last_hint) = (Vec::<Stage<K>>::new(), i64::MIN);
    // Levels before this one have lower hints than any to come.
    let (mut first_rival, mut has_hints, mut has_rivals) = (0, true, false);
    let (mut positions, mut ends, mut reread) = (0, 0, 0);
    while !level.parts.is_empty() {
        let name = format!("{subject}-keys-{}", levels.len() + 1);
        crew.budget.announce(format!("listing the positions at depth {}", levels.len() + 1));
        has_rivals |= levels.iter().any(|earlier| earlier.bit_counts.meets(level.bit_counts));
        let (next, survey) = match forward::recall(site, &name, &mut level)? {
            Some(recalled) => recalled,
            None => {
                let mut plan = Plan::new(crew, site, &level)?;
                // Hints only save comparing levels, which bit counts may do for nothing.
                plan.wants_hints &= has_hints && (has_rivals || level.len() < WORTH_HINTS);
                if disjoint::shows_overlap(site, &plan.sample, &level, &levels[first_rival..])? {
                    return Ok(Err(Obstacle::NotGraded));
                } else if site.scratch.is_none() {
                    outlook::check(crew, &levels, &level, &plan.sample, site.ranks())?;
                }
                forward.advance(crew, site, &name, &mut level, plan)?
            }
        };
        has_hints &= survey.hints.is_some();
        if let Some((least, most)) = survey.hints {
            if least < last_hint {
                return Ok(Err(Obstacle::HintDiffers));
            } else if least > last_hint {
                first_rival = levels.len();
            }
            last_hint = most;
        }
        positions += level.len();
        ends += survey.ends;
        let Some(read) = disjoint::check(crew, site, &level, &levels[first_rival..])? else {
            return Ok(Err(Obstacle::NotGraded));
        };
        reread += read;
        if too_thin(levels.len(), positions) || reread > MOST_REREADS * positions {
            return Ok(Err(Obstacle::TooThin));
        }
        levels.push(std::mem::replace(&mut level, next));
    }
    drop(forward);
    if positions >= WORTH_RELEASING {
        memory::release_freed();
    }
    backward::solve(crew, site, goal, &mut levels, &|depth| format!("{subject}-{goal:?}-{depth}"))?;
    let mut stages = Stages::new(crew, site, goal, levels, ends, false)?;
    stages.collect(crew, site).map(|()| Ok(stages))
}

/// Tells this solve's files from those of any other in the same game.
fn subject<K: Key>(crew: &Crew<K>, starts: &[K]) -> Result<String> {
    let site = &crew.site;
    if site.scratch.is_none() && site.peers.is_none() {
        return Ok(String::new());
    }
    let spelling = crew.space.spelling().ok_or_else(|| {
        Error::new(
            ErrorKind::Unsupported,
            "a position takes over 128 bits, which rules out --scratch and --hosts",
        )
        .help("declare tight bounds on the fields, as in `state board: 0..2`")
    })?;
    let starts: Vec<_> = starts.iter().map(|start| start.widen()).collect();
    Ok(format!(
        "{:016x}",
        xxh3_64(&site::encode((spelling, starts, site.ranks(), crew.tuning.part_moves)))
    ))
}

/// The memory that every rank has left; enough to make progress in any case.
fn agreed_room<K: Key>(crew: &Crew<K>, site: &Site) -> Result<u64> {
    Ok(site.share(crew.budget.memory_left())?.into_iter().fold(u64::MAX, u64::min).max(4 << 20))
}

fn unsolved_stage<K: Key>(crew: &Crew<K>, mut keys: Vec<K>) -> Result<Stage<K>> {
    keys.sort_unstable();
    keys.dedup();
    let (mut scratch, parts) =
        (Vec::new(), keys.chunks(crew.tuning.part_moves.div_ceil(2)).enumerate());
    Ok(Stage::new(
        parts
            .map(|(range, keys)| Part::new(range, keys, &mut scratch, None))
            .collect::<Result<_>>()?,
    ))
}

/// Whether the fixed cost of each stage outweighs what staging saves.
fn too_thin(stages: usize, positions: usize) -> bool {
    stages > MOST_STAGES.min(128 + positions / 1024)
}
