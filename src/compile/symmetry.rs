//! Tests that declared symmetries are true ones, since a false one would give wrong answers.

use std::collections::VecDeque;

use hashbrown::HashSet;

use super::Packed;
use super::worker::Worker;
use crate::game::{Children, Codec, Edge, Error, ErrorKind, Expanded, Expander, Key, Result};
use crate::lang::Position;

/// The sample: the positions nearest the start, then random games for the deeper ones.
const NEAREST: usize = 600;
const RANDOM_GAMES: usize = 40;
const LONGEST_GAME: usize = 60;
/// The sample ends once it has looked at this many moves.
const MOST_MOVES: usize = 60_000;
/// Positions with more moves are passed over.
const WIDEST: usize = 20_000;

/// How a position plays: its result, or its moves without order or repeats.
#[derive(PartialEq)]
enum Behaviour {
    Ends(i64),
    Moves(Vec<(u128, Edge)>),
    /// The same in a game with parts.
    Sums(Vec<Vec<u128>>),
    TooWide,
}

impl Worker {
    fn behaviour(&mut self, key: u128) -> Result<Behaviour> {
        fn with_keys<K: Key>(worker: &mut Worker, key: u128) -> Result<Behaviour> {
            let mut children = Children::<K>::default();
            Ok(match worker.expand(K::narrow(key), WIDEST, &mut children)? {
                Expanded::End(value) => Behaviour::Ends(value),
                Expanded::Some => Behaviour::TooWide,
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
            with_keys::<u128>(self, key)
        } else {
            with_keys::<u64>(self, key)
        }
    }

    /// Fails unless each symmetry's image plays as this position does. Gives its children.
    pub(super) fn test_symmetries_at(&mut self, key: u128) -> Result<Vec<u128>> {
        let own = self.behaviour(key)?;
        for symmetry in 0..self.shared.variant.symmetries() {
            let image = self.image(symmetry, key)?;
            let difference = match (&own, self.behaviour(image)?) {
                (own, other) if *own == other => continue,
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
            _ => Vec::new(),
        })
    }
}

impl Worker {
    /// The first position that `key` stands for among those reachable from `start`.
    pub(super) fn first_image_reached(
        &mut self,
        start: &Position,
        key: u128,
    ) -> Result<Option<u128>> {
        fn search<K: Key>(reducer: &mut Worker, start: u128, wanted: K) -> Result<u128> {
            let mut mover = Worker::new(reducer.shared.clone());
            mover.reduces = false;
            let (mut children, mut seen) = (Children::<K>::default(), HashSet::new());
            let mut queue = VecDeque::new();
            children.keys.push(K::narrow(start));
            loop {
                let mut reduced = children.keys.clone();
                reducer.reduce(&mut reduced)?;
                for (&child, reduced) in children.keys.iter().zip(reduced) {
                    if reduced == wanted {
                        return Ok(child.widen());
                    }
                    queue.extend(seen.insert(reduced).then_some(child));
                }
                let Some(next) = queue.pop_front() else { return Ok(wanted.widen()) };
                mover.shared.budget.poll()?;
                children.truncate(0);
                mover.expand(next, usize::MAX, &mut children)?;
            }
        }
        let start = self.shared.unreduced_key(start)?;
        // If the start is its own only image, then every image of a reachable position is reachable.
        if self.images(start)?.len() == 1 {
            return Ok(None);
        }
        if self.shared.layout.words == 2 {
            search(self, start, key)
        } else {
            search(self, start, key as u64)
        }
        .map(Some)
    }
}

impl Packed {
    /// Tests the symmetries on a fixed sample of what is reachable from `start`.
    pub fn test_symmetries_near(&self, start: &Position) -> Result<()> {
        let mut worker = Worker::new(self.0.clone());
        let start = self.0.unreduced_key(start)?;
        let (mut queue, mut seen, mut moves) = (vec![start], HashSet::<u128>::from([start]), 0);
        for next in 0..NEAREST {
            let Some(&key) = queue.get(next) else { return Ok(()) };
            let children = worker.test_symmetries_at(key)?;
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
                let children = worker.test_symmetries_at(key)?;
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
