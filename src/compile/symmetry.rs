//! Tests that declared symmetries are true ones, since a false one would give wrong answers.
//!
//! One that is neither proved nor assumed is tested at every position where a solver relies on it.
//! One that is assumed is tested at those that an [`ExpandedLog`](super::expanded) keeps.

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashSet;

use super::expanded::MOST_IMAGES;
use super::worker::Worker;
use super::{Packed, Premise};
use crate::game::{
    Children, ClaimedBounds, Edge, Error, ErrorKind, Expanded, Expander, Key, Result,
};
use crate::lang::Position;

/// After so many tests in full, a proof is likely to cost less than the rest would.
const WORTH_PROVING: u64 = 4_096;
/// A position with more moves cannot be tested in full.
const WIDEST_IN_FULL: usize = 1 << 20;

/// The sample: the positions nearest the start, then random games for the deeper ones.
const NEAREST: usize = 600;
const RANDOM_GAMES: usize = 40;
const LONGEST_GAME: usize = 60;
/// The sample ends once it has looked at this many moves.
const MOST_MOVES: usize = 60_000;
/// In the sample, a position with more moves is not compared, though a few of its children are.
const WIDEST: usize = 20_000;
const CHILDREN_OF_WIDE: usize = 100;

/// How a position plays.
#[derive(Default, PartialEq)]
struct Behaviour {
    end: Option<i64>,
    /// It has more moves than were asked for.
    is_too_wide: bool,
    /// Without order or repeats; or the first ones, as they came.
    moves: Vec<(u128, Edge)>,
    /// The same in a game with parts.
    sums: Vec<Vec<u128>>,
}

/// Room to compare a position with its images.
#[derive(Default)]
pub(super) struct Comparison {
    own: Behaviour,
    other: Behaviour,
    images: Vec<u128>,
    narrow: Children<u64>,
    wide: Children<u128>,
}

impl Behaviour {
    fn read<K: Key>(
        &mut self,
        worker: &mut Worker,
        key: u128,
        limit: usize,
        children: &mut Children<K>,
    ) -> Result<()> {
        children.truncate(0);
        let (expanded, traits) =
            (worker.expand(K::narrow(key), limit, children)?, &worker.shared.traits);
        (self.end, self.is_too_wide) = (expanded.end(), expanded == Expanded::Some);
        self.moves.clear();
        self.sums.clear();
        if traits.has_parts && !self.is_too_wide {
            let widened = |parts: &[K]| parts.iter().map(|part| part.widen()).collect();
            self.sums.extend(children.sums(0).map(widened));
            self.sums.iter_mut().for_each(|parts| parts.sort_unstable());
            self.sums.sort_unstable();
            self.sums.dedup();
            return Ok(());
        }
        let child = |at: usize| (children.keys[at].widen(), children.edge(at, traits));
        self.moves.extend((0..children.len()).map(child));
        if !self.is_too_wide {
            self.moves.sort_unstable();
            self.moves.dedup();
        }
        Ok(())
    }

    /// How the two are seen to differ, if they are.
    fn difference(&self, other: &Self) -> Option<&'static str> {
        match (self.end, other.end) {
            (Some(own), Some(other)) if own != other => Some("the two end with different results"),
            (Some(_), None) | (None, Some(_)) => Some("the game is over in only one of them"),
            _ if self.is_too_wide || other.is_too_wide || self == other => None,
            _ => Some("their moves lead to different positions, or gain or cost different amounts"),
        }
    }
}

impl Comparison {
    fn read(&mut self, worker: &mut Worker, key: u128, limit: usize, is_own: bool) -> Result<()> {
        let behaviour = if is_own { &mut self.own } else { &mut self.other };
        match worker.shared.layout.words {
            2 => behaviour.read(worker, key, limit, &mut self.wide)?,
            _ => behaviour.read(worker, key, limit, &mut self.narrow)?,
        }
        // Moves are sorted as well as made, and a sum is a list of its own.
        worker.work_in_tests += (8 + 2 * behaviour.moves.len() + 16 * behaviour.sums.len()) as u64;
        Ok(())
    }
}

impl Worker {
    /// Fails unless each symmetry's image plays as this position does. Gives some of its children.
    fn test_symmetries_at(&mut self, key: u128, limit: usize) -> Result<Vec<u128>> {
        let mut comparison = Comparison::default();
        comparison.read(self, key, limit, true)?;
        for symmetry in 0..self.shared.variant.symmetries() {
            let image = self.image(symmetry, key)?;
            comparison.read(self, image, limit, false)?;
            if let Some(difference) = comparison.own.difference(&comparison.other) {
                return Err(self.false_symmetry(symmetry, [key, image], difference));
            }
        }
        let Behaviour { moves, sums, is_too_wide, .. } = comparison.own;
        let spacing = if is_too_wide { WIDEST / CHILDREN_OF_WIDE } else { 1 };
        Ok(moves
            .into_iter()
            .step_by(spacing)
            .map(|(child, _)| child)
            .chain(sums.concat())
            .collect())
    }

    fn false_symmetry(&self, symmetry: usize, keys: [u128; 2], difference: &str) -> Error {
        let (variant, program) = (&self.shared.variant, self.shared.variant.program());
        let [from, to] = keys.map(|key| program.describe(&self.shared.position(key)));
        let symmetry = &program.symmetries[symmetry];
        let error = Error::new(
            ErrorKind::Rules,
            format!("`{}` is not a symmetry of this game", symmetry.name),
        )
        .at(program.sources.locate(symmetry.span))
        .note(format!("it maps {from} to {to}"))
        .note(format!("but {difference}"));
        if symmetry.is_assumed {
            return variant.premises.doubt(Premise::Symmetry, error);
        }
        error.help("correct it, remove it, or pass --no-symmetry")
    }

    fn untestable(&self, key: u128, why: &str) -> Error {
        let variant = &self.shared.variant;
        let position = variant.program().describe(&self.shared.position(key));
        let error = Error::new(
            ErrorKind::Unsupported,
            "the symmetries are not proved, and cannot be tested in full",
        )
        .note(format!("{why} {position}"))
        .help("to rely on them, write `assume symmetry`, or pass --assume");
        variant.premises.doubt(Premise::Symmetry, error)
    }

    /// Fails unless every image plays as this position does. False if one has over `limit` moves.
    pub(super) fn test_orbit(&mut self, key: u128, limit: usize) -> Result<bool> {
        let mut comparison = std::mem::take(&mut self.comparison);
        self.other_images(key, &mut comparison.images)?;
        let (mut is_whole, mut is_alike) = (true, true);
        for index in 0..comparison.images.len() {
            if index == 0 {
                comparison.read(self, key, limit, true)?;
            }
            comparison.read(self, comparison.images[index], limit, false)?;
            is_whole &= !comparison.own.is_too_wide && !comparison.other.is_too_wide;
            is_alike &= comparison.own.difference(&comparison.other).is_none();
        }
        if !is_alike {
            // Finds the symmetry to blame.
            for &image in [key].iter().chain(&comparison.images) {
                self.test_symmetries_at(image, limit)?;
            }
        }
        self.comparison = comparison;
        Ok(is_whole && is_alike)
    }

    fn test_in_full(&mut self, key: u128) -> Result<()> {
        let tested = self.shared.tested.fetch_add(1, Relaxed);
        if tested.is_multiple_of(16) {
            self.shared.budget.poll()?;
        }
        if tested >= WORTH_PROVING && self.shared.trusts_symmetries()?
            || self.test_orbit(key, WIDEST)?
            || self.shared.trusts_symmetries()?
            || self.test_orbit(key, WIDEST_IN_FULL)?
        {
            return Ok(());
        }
        Err(self.untestable(key, "there are too many moves in"))
    }

    /// A test reaches only the images of the key that stands for a position, which has `images` of its
    /// own. So the position must be among them.
    #[cold]
    pub(super) fn require_way_back(&mut self, least: u128, images: usize) -> Result<()> {
        let mut others = Vec::new();
        self.other_images(least, &mut others)?;
        if others.len() + 1 == images || self.shared.trusts_symmetries()? {
            return Ok(());
        }
        Err(self.untestable(least, "they do not lead back from"))
    }
}

pub(super) fn mix(key: u128, salt: u64) -> u64 {
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    let high = fold((key >> 64) as u64 ^ 0x243f_6a88_85a3_08d3, salt ^ 0xa409_3822_299f_31d1);
    fold(fold(key as u64 ^ high, 0x9e37_79b9_7f4a_7c15), 0xd134_2543_de82_ef95)
}

impl Worker {
    /// Fails unless every image of each position in the log plays as that position does.
    fn test_logged(&mut self) -> Result<()> {
        let (shared, mut images) = (self.shared.clone(), Vec::new());
        let (sample, spacing) = shared.expanded.newly_sampled();
        for key in sample {
            self.other_images(key, &mut images)?;
            shared.images_seen.fetch_add(images.len() as u64 * spacing, Relaxed);
        }
        for key in shared.expanded.take(shared.images_seen.load(Relaxed) > MOST_IMAGES) {
            if mix(key, 0).is_multiple_of(16) {
                shared.budget.poll()?;
            }
            self.test_orbit(key, WIDEST)?;
        }
        Ok(())
    }
}

/// A solver's expander, which tests or logs the positions at which it relies on the symmetries.
pub(super) struct Logging {
    worker: Worker,
    has_assumptions: bool,
    /// With so many keys in the log, they are tested without waiting for the solver to finish.
    most_waiting: usize,
}

impl Logging {
    pub fn new(worker: Worker) -> Self {
        const MOST_WAITING: u64 = 4 * MOST_IMAGES;
        let affordable = worker.shared.budget.memory_left() / 16 / size_of::<u128>() as u64;
        let has_assumptions = worker.shared.variant.assumed_symmetries().next().is_some();
        Self { has_assumptions, most_waiting: affordable.min(MOST_WAITING) as usize, worker }
    }

    #[inline]
    fn record(&mut self, mut keys: impl Iterator<Item = (u128, bool)>) -> Result<()> {
        if self.worker.shared.must_test_symmetries() {
            keys.try_for_each(|(key, _)| self.worker.test_in_full(key))?;
        } else if self.has_assumptions
            && self.worker.shared.expanded.record(keys) > self.most_waiting
        {
            self.worker.test_logged()?;
        }
        Ok(())
    }
}

impl<K: Key> Expander<K> for Logging {
    fn expand(&mut self, key: K, limit: usize, out: &mut Children<K>) -> Result<Expanded> {
        let expanded = self.worker.expand(key, limit, out)?;
        let is_end = matches!(expanded, Expanded::End(_));
        // A look at the end rules that finds none is followed by a full expansion, or is not used.
        if is_end || limit > 0 {
            self.record([(key.widen(), is_end)].into_iter())?;
        }
        Ok(expanded)
    }

    fn expand_run(
        &mut self,
        keys: &[K],
        enough: usize,
        out: &mut Children<K>,
        done: &mut Vec<(usize, Option<i64>)>,
    ) -> Result<()> {
        let before = done.len();
        self.worker.expand_run(keys, enough, out, done)?;
        let ran = keys.iter().zip(&done[before..]);
        self.record(ran.map(|(key, (_, end))| (key.widen(), end.is_some())))
    }

    fn expand_plain_run(
        &mut self,
        keys: &[K],
        enough: usize,
        out: &mut Children<K>,
        done: &mut Vec<(usize, Option<i64>)>,
    ) -> Result<()> {
        let before = done.len();
        self.worker.expand_plain_run(keys, enough, out, done)?;
        let ran = keys.iter().zip(&done[before..]);
        self.record(ran.map(|(key, (_, end))| (key.widen(), end.is_some())))
    }

    #[inline]
    fn expand_plain(&mut self, key: K, limit: usize, out: &mut Children<K>) -> Result<Expanded> {
        match self.worker.shared.traits.reduces_apart {
            true => self.worker.expand_plain(key, limit, out),
            false => self.expand(key, limit, out),
        }
    }

    fn reduce(&mut self, relied_on: Option<(K, bool)>, keys: &mut [K]) -> Result<()> {
        self.record(relied_on.map(|(key, is_end)| (key.widen(), is_end)).into_iter())?;
        self.worker.reduce(keys)
    }

    fn ends_in_sight(&mut self, keys: &[K], ends: &mut Vec<Option<i64>>) -> Result<()> {
        self.worker.ends_in_sight(keys, ends)?;
        if self.worker.shared.traits.reduces_apart {
            return Ok(());
        }
        let found = keys.iter().zip(&*ends).filter(|(_, end)| end.is_some());
        self.record(found.map(|(key, _)| (key.widen(), true)))
    }

    fn work_in_rules(&self) -> u64 {
        Expander::<K>::work_in_rules(&self.worker) + self.worker.work_in_tests
    }

    fn claimed(&mut self, key: K) -> Result<ClaimedBounds> {
        self.worker.claimed(key)
    }

    fn stage(&mut self, key: K) -> Result<i64> {
        self.worker.stage(key)
    }
}

impl Packed {
    /// Tests assumed symmetries where solvers have relied on them since the last call.
    pub fn test_symmetries_used(&self) -> Result<()> {
        if !self.0.variant.symmetric || self.0.expanded.is_empty() {
            return Ok(());
        }
        Worker::new(self.0.clone()).test_logged()
    }

    /// Tests the symmetries on a fixed sample of what is reachable from `start`.
    pub fn test_symmetries_near(&self, start: &Position) -> Result<()> {
        let mut worker = Worker::new(self.0.clone());
        let start = self.0.unreduced_key(start)?;
        let (mut queue, mut seen, mut moves) = (vec![start], HashSet::<u128>::from([start]), 0);
        for next in 0..NEAREST {
            self.0.budget.poll()?;
            let Some(&key) = queue.get(next) else { return Ok(()) };
            let children = worker.test_symmetries_at(key, WIDEST)?;
            moves += children.len();
            queue.extend(children.into_iter().filter(|&child| seen.insert(child)));
            if moves > MOST_MOVES / 2 {
                break;
            }
        }
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..RANDOM_GAMES {
            let mut key = start;
            for _ in 0..LONGEST_GAME {
                self.0.budget.poll()?;
                let children = worker.test_symmetries_at(key, WIDEST)?;
                moves += children.len();
                let Some(child) = random.choice(children).filter(|_| moves <= MOST_MOVES) else {
                    break;
                };
                key = child;
            }
        }
        Ok(())
    }
}
