//! Packed rules as the value solver sees them: either player can be asked to move.

use super::Packed;
use super::regions::Board;
use super::symmetry::Logging;
use super::worker::Worker;
use crate::game::{Children, Expanded, Expander, Key, Player, Result};
use crate::lang::Position;
use crate::partisan::{Sums, TwoSided};
use crate::structure::{Proved, prove_regions};

pub(crate) struct Sides {
    pub(super) worker: Worker,
    /// It logs where symmetries are relied on.
    expander: Expanders,
    pub(super) board: Option<Board>,
    pub(super) words: Vec<u64>,
    pub(super) images: Vec<u128>,
}

enum Expanders {
    Narrow(Box<dyn Expander<u64>>, Children<u64>),
    Wide(Box<dyn Expander<u128>>, Children<u128>),
}

impl Sides {
    /// `regions` is the wall of the rules' board, and whether its cells join at corners.
    pub fn new(packed: &Packed, regions: Option<(i128, bool)>) -> Self {
        fn plain<K: Key>(packed: &Packed) -> Box<dyn Expander<K>> {
            let worker = Worker::new(packed.0.clone());
            if packed.0.variant.symmetric {
                Box::new(Logging::new(worker))
            } else {
                Box::new(worker)
            }
        }
        let (shared, program) = (&packed.0, packed.0.variant.program());
        let board = program.regions.as_ref().zip(regions);
        Self {
            expander: match packed.is_wide() {
                true => Expanders::Wide(plain(packed), Children::default()),
                false => Expanders::Narrow(plain(packed), Children::default()),
            },
            board: board.and_then(|(it, (wall, diagonal))| {
                Board::new(&shared.layout, it.field, wall, diagonal)
            }),
            words: vec![0; shared.layout.words],
            images: Vec::new(),
            worker: Worker::new(shared.clone()),
        }
    }

    /// Whether positions are cut into regions.
    pub fn has_regions(&self) -> bool {
        self.board.is_some()
    }

    /// Proves that the board is the sum of its regions, under that `wall` and `diagonal`.
    pub fn prove_regions(&self, field: usize, cut: (i128, bool)) -> Result<Proved> {
        let shared = &self.worker.shared;
        match shared.domain() {
            Ok(domain) => prove_regions(&shared.variant.setup, &domain, field, cut, &shared.budget),
            Err(why) => Ok(Err(why)),
        }
    }

    pub fn key(&mut self, position: &Position) -> Result<u128> {
        let key = self.worker.shared.unreduced_key(position)?;
        self.with_mover(key, Player::First)
    }

    /// With the first player to move.
    pub fn position(&self, key: u128) -> Position {
        self.worker.shared.position(key)
    }

    #[inline]
    fn with_mover(&mut self, key: u128, player: Player) -> Result<u128> {
        let shared = &self.worker.shared;
        let Some(slot) = shared.layout.player else { return Ok(key) };
        if shared.interner.is_none() {
            let bit = 64 * slot.word + u32::from(slot.shift);
            return Ok(key & !(1 << bit) | (player as u128) << bit);
        }
        shared.read(key, &mut self.words);
        let word = &mut self.words[slot.word as usize];
        *word = *word & !(1 << slot.shift) | (player as u64) << slot.shift;
        shared.key(&self.words)
    }
}

fn expand<K: Key>(
    expander: &mut dyn Expander<K>,
    children: &mut Children<K>,
    key: u128,
    out: &mut Sums,
) -> Result<()> {
    children.truncate(0);
    let expanded = expander.expand_plain(K::narrow(key), usize::MAX, children)?;
    expander.reduce(Some((K::narrow(key), matches!(expanded, Expanded::End(_)))), &mut [])?;
    for parts in children.sums(0).filter(|_| expanded.end().is_none()) {
        out.keys.extend(parts.iter().map(|part| part.widen()));
        out.lens.push(parts.len());
    }
    Ok(())
}

impl TwoSided for Sides {
    fn options(&mut self, key: u128, player: Player, out: &mut Sums) -> Result<()> {
        let (key, first) = (self.with_mover(key, player)?, out.keys.len());
        match &mut self.expander {
            Expanders::Narrow(expander, children) => expand(&mut **expander, children, key, out)?,
            Expanders::Wide(expander, children) => expand(&mut **expander, children, key, out)?,
        }
        for child in &mut out.keys[first..] {
            *child = self.with_mover(*child, Player::First)?;
        }
        Ok(())
    }

    fn simplify(&mut self, key: u128, out: &mut Vec<u128>) -> Result<()> {
        if self.board.is_some() {
            return self.regions(key, out);
        }
        out.push(key);
        let last = out.len() - 1;
        if self.worker.reduces { self.worker.reduce(&mut out[last..]) } else { Ok(()) }
    }

    fn size(&mut self, key: u128) -> u32 {
        self.open_cells(key)
    }

    fn mobility(&mut self, key: u128, player: Player) -> Result<usize> {
        fn count<K: Key>(
            expander: &mut dyn Expander<K>,
            moves: &mut Children<K>,
            key: u128,
        ) -> Result<usize> {
            moves.truncate(0);
            expander.expand_plain(K::narrow(key), usize::MAX, moves).map(|_| moves.len())
        }
        let key = self.with_mover(key, player)?;
        match &mut self.expander {
            Expanders::Narrow(expander, children) => count(&mut **expander, children, key),
            Expanders::Wide(expander, children) => count(&mut **expander, children, key),
        }
    }

    fn describe(&self, key: u128) -> String {
        self.worker.shared.variant.program().describe(&self.position(key))
    }
}
