//! Sees early that a game will not fit in memory.

use super::store::Stage;
use crate::game::{Bytes, Children, Error, ErrorKind, Key, Result};
use crate::solve::crew::Crew;

/// Smaller levels say too little about growth, and cost too little to wait for.
const SMALLEST_LEVEL: usize = 1 << 20;
const WALKS: usize = 33;
const LONGEST_WALK: usize = 256;
/// The estimate must pass the cap by this factor, since it is rough.
const MARGIN: f64 = 1.5;

/// Fails if even a low estimate of the levels to come is far more than `ranks` processes can hold.
/// `sample` are some positions of the next level.
pub(super) fn check<K: Key>(
    crew: &mut Crew<K>,
    levels: &[Stage<K>],
    latest: &Stage<K>,
    sample: &[K],
    ranks: usize,
) -> Result<()> {
    let ([.., fourth, _, second, _], SMALLEST_LEVEL..) = (levels, latest.len()) else {
        return Ok(());
    };
    // Growth is taken over two moves, since it often alternates, and is taken to go on slowing as it has.
    let growth = |from: &Stage<K>, to: &Stage<K>| (to.len() as f64 / from.len() as f64).sqrt();
    let (mut rate, mut size, mut to_come) = (growth(second, latest), latest.len() as f64, 0.);
    let slowing = (growth(fourth, second) - rate).max(0.) / 2.;
    for _ in 0..usual_length(crew, sample)? {
        rate = (rate - slowing).max(0.);
        size *= rate;
        to_come += size;
    }
    let bytes_each = 1.
        + latest.parts.iter().map(|part| part.outline.bytes).sum::<usize>() as f64
            / latest.len() as f64;
    if to_come * bytes_each <= MARGIN * ranks as f64 * crew.budget.memory_left() as f64 {
        return Ok(());
    }
    let (bytes, left) = (Bytes((to_come * bytes_each) as u64), Bytes(crew.budget.memory_left()));
    let message = format!(
        "this game will not fit in memory: after {} moves, it looks like having {to_come:.0e} more \
         positions, or {bytes}, and {left} is left",
        levels.len()
    );
    Err(Error::new(ErrorKind::Memory, message)
.help("that is an estimate; `--method retrograde` makes none, but needs more room for each position"))
}

/// How many more levels a quarter of some random games reach. Where two of them meet, the game has
/// narrowed, and that counts as their end.
fn usual_length<K: Key>(crew: &mut Crew<K>, sample: &[K]) -> Result<usize> {
    let (mut random, mut children) = (fastrand::Rng::with_seed(1), Children::default());
    let mut walks: Vec<K> = (0..WALKS).filter_map(|_| random.choice(sample).copied()).collect();
    for length in 0..LONGEST_WALK {
        walks.sort_unstable();
        walks.dedup();
        if walks.len() <= WALKS / 4 {
            return Ok(length);
        }
        for key in std::mem::take(&mut walks) {
            children.truncate(0);
            crew.lead().expand_all(key, &mut children)?;
            walks.extend(random.choice(&children.keys));
        }
    }
    Ok(LONGEST_WALK)
}
