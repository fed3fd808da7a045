//! Tests that declared symmetries are true ones, since a false one would give wrong answers.

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashSet;

use super::Packed;
use super::expanded::MOST_IMAGES;
use super::worker::Worker;
use crate::game::{Children, Edge, Error, ErrorKind, Expanded, Expander, Key, Result};
use crate::lang::Position;

/// The sample: the positions nearest the start, then random games for the deeper ones.
const NEAREST: usize = 600;
const RANDOM_GAMES: usize = 40;
const LONGEST_GAME: usize = 60;
/// The sample ends once it has looked at this many moves.
const MOST_MOVES: usize = 60_000;
/// In the sample, a position with more moves is not compared, though a few of its children are.
const WIDEST: usize = 20_000;
const CHILDREN_OF_WIDE: usize = 100;

/// How a position plays: its result, or its moves without order or repeats.
#[derive(PartialEq)]
enum Behaviour {
    Ends(i64),
    Moves(Vec<(u128, Edge)>),
    /// The same in a game with parts.
    Sums(Vec<Vec<u128>>),
    TooWide(Vec<u128>),
}

impl Worker {
    fn behaviour(&mut self, key: u128, limit: usize) -> Result<Behaviour> {
        fn with_keys<K: Key>(worker: &mut Worker, key: u128, limit: usize) -> Result<Behaviour> {
            let mut children = Children::<K>::default();
            Ok(match worker.expand(K::narrow(key), limit, &mut children)? {
                Expanded::End(value) => Behaviour::Ends(value),
                Expanded::Some => Behaviour::TooWide(
                    children
                        .keys
                        .iter()
                        .step_by(WIDEST / CHILDREN_OF_WIDE)
                        .map(|child| child.widen())
                        .collect(),
                ),
                Expanded::All if worker.shared.traits.has_parts => {
                    let widened = |parts: &[K]| parts.iter().map(|part| part.widen()).collect();
                    let mut sums: Vec<Vec<_>> = children.sums(0).map(widened).collect();
                    sums.iter_mut().for_each(|parts| parts.sort_unstable());
                    sums.sort_unstable();
                    sums.dedup();
                    Behaviour::Sums(sums)
                }
                Expanded::All => {
                    let child = |at: usize| {
                        (children.keys[at].widen(), children.edge(at, &worker.shared.traits))
                    };
                    let mut moves: Vec<_> = (0..children.len()).map(child).collect();
                    moves.sort_unstable();
                    moves.dedup();
                    Behaviour::Moves(moves)
                }
            })
        }
        if self.shared.layout.words == 2 {
            with_keys::<u128>(self, key, limit)
        } else {
            with_keys::<u64>(self, key, limit)
        }
    }

    /// Fails unless each symmetry's image plays as this position does. Gives its children.
    pub(super) fn test_symmetries_at(&mut self, key: u128, limit: usize) -> Result<Vec<u128>> {
        let own = self.behaviour(key, limit)?;
        for symmetry in 0..self.shared.variant.symmetries() {
            let image = self.image(symmetry, key)?;
            let difference = match (&own, self.behaviour(image, limit)?) {
                (own, other) if *own == other => continue,
                (Behaviour::TooWide(_), Behaviour::TooWide(_)) => continue,
                (Behaviour::Ends(_), Behaviour::Ends(_)) => "the two end with different results",
                (Behaviour::Ends(_), _) | (_, Behaviour::Ends(_)) => {
                    "the game is over in only one of them"
                }
                _ => "their moves lead to different positions, or gain or cost different amounts",
            };
            let program = self.shared.variant.program();
            let [from, to] = [key, image].map(|key| program.describe(&self.shared.position(key)));
            let symmetry = &program.symmetries[symmetry];
            return Err(Error::new(
                ErrorKind::Rules,
                format!("`{}` is not a symmetry of this game", symmetry.name),
            )
            .at(program.sources.locate(symmetry.span))
            .note(format!("it maps {from} to {to}"))
            .note(format!("but {difference}"))
            .help("correct it, remove it, or pass --no-symmetry"));
        }
        Ok(match own {
            Behaviour::Moves(moves) => moves.into_iter().map(|(child, _)| child).collect(),
            Behaviour::Sums(sums) => sums.concat(),
            Behaviour::TooWide(children) => children,
            Behaviour::Ends(_) => Vec::new(),
        })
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
    /// A hash of how a position plays that ignores the order of its moves.
    fn fingerprint<K: Key>(&mut self, key: u128, children: &mut Children<K>) -> Result<u64> {
        children.truncate(0);
        let (expanded, traits) =
            (self.expand(K::narrow(key), WIDEST, children)?, &self.shared.traits);
        let total =
            |keys: &[K]| keys.iter().fold(0, |sum, key| mix(key.widen(), 0).wrapping_add(sum));
        let sum = |hashes: &mut dyn Iterator<Item = u64>| hashes.fold(0, u64::wrapping_add);
        Ok(match expanded {
            Expanded::End(value) => mix(value as u128, 1),
            Expanded::Some => 0,
            Expanded::All if traits.has_parts => {
                sum(&mut children.sums(0).map(|parts| mix(total(parts).into(), 2)))
            }
            Expanded::All if !traits.has_weights() && !traits.has_again => total(&children.keys),
            Expanded::All => sum(&mut (0..children.len()).map(|at| {
                let Edge { weight, again } = children.edge(at, traits);
                mix(children.keys[at].widen(), mix(weight as u128, again.into()))
            })),
        })
    }

    /// Fails unless every image of each position in the log plays as that position does.
    fn test_logged<K: Key>(&mut self) -> Result<()> {
        let (shared, mut images) = (self.shared.clone(), Vec::new());
        let (sample, spacing) = shared.expanded.newly_sampled();
        for key in sample {
            self.other_images(key, &mut images)?;
            shared.images_seen.fetch_add(images.len() as u64 * spacing, Relaxed);
        }
        let mut children = Children::<K>::default();
        for key in shared.expanded.take(shared.images_seen.load(Relaxed) > MOST_IMAGES) {
            if mix(key, 0).is_multiple_of(16) {
                shared.budget.poll()?;
            }
            self.other_images(key, &mut images)?;
            let own = self.fingerprint(key, &mut children)?;
            let mut is_alike = true;
            for &image in &images {
                is_alike &= self.fingerprint(image, &mut children)? == own;
            }
            // Repeated moves change a fingerprint, so only the full comparison can refute.
            if !is_alike {
                for &image in [key].iter().chain(&images) {
                    self.test_symmetries_at(image, WIDEST)?;
                }
            }
        }
        Ok(())
    }
}

/// A solver's expander, which logs the positions at which it relies on the symmetries.
pub(super) struct Logging {
    worker: Worker,
    /// With so many keys in the log, they are tested without waiting for the solver to finish.
    most_waiting: usize,
}

impl Logging {
    pub fn new(worker: Worker) -> Self {
        const MOST_WAITING: u64 = 4 * MOST_IMAGES;
        let affordable = worker.shared.budget.memory_left() / 16 / size_of::<u128>() as u64;
        Self { most_waiting: affordable.min(MOST_WAITING) as usize, worker }
    }

    #[inline]
    fn record<K: Key>(&mut self, keys: impl Iterator<Item = (u128, bool)>) -> Result<()> {
        if self.worker.shared.expanded.record(keys) > self.most_waiting {
            self.worker.test_logged::<K>()?;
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
            self.record::<K>([(key.widen(), is_end)].into_iter())?;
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
        self.record::<K>(ran.map(|(key, (_, end))| (key.widen(), end.is_some())))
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
        self.record::<K>(ran.map(|(key, (_, end))| (key.widen(), end.is_some())))
    }

    #[inline]
    fn expand_plain(&mut self, key: K, limit: usize, out: &mut Children<K>) -> Result<Expanded> {
        match self.worker.shared.traits.reduces_apart {
            true => self.worker.expand_plain(key, limit, out),
            false => self.expand(key, limit, out),
        }
    }

    fn reduce(&mut self, relied_on: Option<(K, bool)>, keys: &mut [K]) -> Result<()> {
        self.record::<K>(relied_on.map(|(key, is_end)| (key.widen(), is_end)).into_iter())?;
        self.worker.reduce(keys)
    }

    fn ends_in_sight(&mut self, keys: &[K], ends: &mut Vec<Option<i64>>) -> Result<()> {
        self.worker.ends_in_sight(keys, ends)?;
        if self.worker.shared.traits.reduces_apart {
            return Ok(());
        }
        let found = keys.iter().zip(&*ends).filter(|(_, end)| end.is_some());
        self.record::<K>(found.map(|(key, _)| (key.widen(), true)))
    }

    fn stage(&mut self, key: K) -> Result<i64> {
        self.worker.stage(key)
    }
}

impl Packed {
    /// Tests the symmetries where solvers have relied on them since the last call.
    pub fn test_symmetries_used(&self) -> Result<()> {
        if !self.0.variant.symmetric || self.0.expanded.is_empty() {
            return Ok(());
        }
        let mut worker = Worker::new(self.0.clone());
        if self.is_wide() { worker.test_logged::<u128>() } else { worker.test_logged::<u64>() }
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
