//! Sees early that a game will not fit in memory.

use indicatif::HumanBytes;

use super::store::Stage;
use crate::game::{Children, Error, ErrorKind, Key, Result};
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
    let (bytes, left) =
        (HumanBytes((to_come * bytes_each) as u64), HumanBytes(crew.budget.memory_left()));
    let message = format!(
        "this game will not fit in memory: after {} moves, it looks like having at least {to_come:.0e} more \
         positions, or {bytes}, and {left} is left",
        levels.len()
    );
    Err(Error::new(ErrorKind::Memory, message))
}

/// How many more levels a quarter of some random games reach.
fn usual_length<K: Key>(crew: &mut Crew<K>, sample: &[K]) -> Result<usize> {
    let (mut random, mut children, mut lengths) =
        (fastrand::Rng::with_seed(1), Children::default(), [0; WALKS]);
    for length in &mut lengths {
        let mut position = random.choice(sample).copied();
        while let Some(key) = position.filter(|_| *length < LONGEST_WALK) {
            children.truncate(0);
            crew.lead().expand_all(key, &mut children)?;
            (position, *length) = (random.choice(&children.keys).copied(), *length + 1);
        }
    }
    Ok(*lengths.select_nth_unstable(WALKS * 3 / 4).1)
}
