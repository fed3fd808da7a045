//! Tests that declared symmetries are true ones, since a false one would give wrong answers.

use hashbrown::HashSet;

use super::Packed;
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

impl Packed {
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
