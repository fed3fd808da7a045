//! Cuts a packed board into its connected regions, and tests the assumption that they play as the
//! whole does.

use hashbrown::HashSet;

use super::Premise;
use super::bitboard::{Bitboard, Bits};
use super::layout::{Layout, Slot};
use super::orbit::Permutations;
use super::shape::{Interval, Shape};
use super::sides::Sides;
use crate::game::{Error, ErrorKind, Player, Result};
use crate::partisan::{Sums, TwoSided};

/// The sample: the positions nearest the start, then random games. It ends after so many moves.
const NEAREST: usize = 200;
const RANDOM_GAMES: usize = 100;
const LONGEST_GAME: usize = 200;
const MOST_MOVES: usize = 12_000;

/// A rectangle of at most 128 cells. A set of cells has a bit for each, row by row.
pub(super) struct Board {
    cells: Vec<Slot>,
    width: u32,
    /// As a slot holds it.
    wall: u64,
    is_diagonal: bool,
    /// The cells of the first column, and of the last.
    edges: [u128; 2],
    /// For each word of a key, the board's bits, and what they are if it is all wall.
    blank: Vec<(u64, u64)>,
    narrow: Option<Bitboard<u64>>,
    wide: Option<Bitboard<u128>>,
}

/// Appends each region, as the least key that moving it and these symmetries give it.
#[inline]
fn cut<K: Bits>(
    board: &Bitboard<K>,
    symmetries: Option<&Permutations<K>>,
    key: K,
    out: &mut Vec<u128>,
) {
    let mut open = board.open_cells(key);
    while open != K::default() {
        let region = board.first_region(open);
        open = open ^ region;
        let alone = board.isolate(key, region);
        let lesser = |least: K, image| match board.open_cells(image) {
            cells if cells == K::default() => least,
            cells => least.min(board.isolate(image, cells)),
        };
        out.push(symmetries.map_or(alone, |it| it.fold_images(alone, alone, lesser)).widen());
    }
}

fn members(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let cell = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(cell)
    })
}

fn mask(slot: Slot) -> u64 {
    ((1u128 << slot.width) - 1) as u64
}

impl Board {
    /// `None` unless the field always has the same shape, and can hold a wall.
    pub fn new(layout: &Layout, field: usize, wall: i128, is_diagonal: bool) -> Option<Self> {
        let field = &layout.fields[field];
        let (count, range): (_, Interval) = (field.shape.fixed_cells()?, field.shape.ints()?);
        let Shape::List(len, item) = &field.shape else { return None };
        let width = if let Shape::List(row, _) = &**item { row.high } else { len.high } as u32;
        // The lengths are fixed, so their slots have no bits.
        let cells: Vec<_> = field.slots.iter().copied().filter(|slot| slot.width > 0).collect();
        ((1..=128).contains(&count) && cells.len() == count && range.contains(wall))
            .then_some(())?;
        let wall = match &field.alphabet {
            Some(alphabet) => alphabet.letters.iter().position(|&it| wall == it.into())? as u64,
            None => (wall - range.low) as u64,
        };
        let mut blank = vec![(0, 0); cells[count - 1].word as usize + 1];
        for &slot in &cells {
            blank[slot.word as usize].0 |= mask(slot) << slot.shift;
            blank[slot.word as usize].1 |= wall << slot.shift;
        }
        let column = |x| (x..count as u32).step_by(width as usize).map(|cell| 1 << cell).sum();
        let fits = |words| layout.words == words && cells[0].width < 32;
        let narrow = fits(1).then(|| Bitboard::new(&cells, width, wall, is_diagonal)).flatten();
        let wide = fits(2).then(|| Bitboard::new(&cells, width, wall, is_diagonal)).flatten();
        let edges = [column(0), column(width - 1)];
        Some(Self { cells, width, wall, is_diagonal, edges, blank, narrow, wide })
    }

    #[inline]
    fn cell(&self, key: &[u64], cell: usize) -> u64 {
        let slot = self.cells[cell];
        key[slot.word as usize] >> slot.shift & mask(slot)
    }

    fn open_cells(&self, key: &[u64]) -> u128 {
        (0..self.cells.len())
            .rev()
            .fold(0, |open, cell| open << 1 | u128::from(self.cell(key, cell) != self.wall))
    }

    /// The region of the first of these cells.
    fn first_region(&self, open: u128) -> u128 {
        let (mut region, mut before) = (open & open.wrapping_neg(), 0);
        while region != before {
            before = region;
            let across = region | (region & !self.edges[0]) >> 1 | (region & !self.edges[1]) << 1;
            let rows = if self.is_diagonal { across } else { region };
            region =
                open & (across | rows.unbounded_shl(self.width) | rows.unbounded_shr(self.width));
        }
        region
    }

    /// Overwrites `to` with the position that has only this region, moved to the top left corner.
    fn isolate(&self, from: &[u64], region: u128, to: &mut [u64]) {
        to.copy_from_slice(from);
        to.iter_mut()
            .zip(&self.blank)
            .for_each(|(word, (bits, walls))| *word = *word & !bits | walls);
        let left = (0..self.width).find(|&x| region & self.edges[0] << x != 0).unwrap_or(0);
        let shift = (region.trailing_zeros() / self.width * self.width + left) as usize;
        for cell in members(region) {
            let slot = self.cells[cell - shift];
            to[slot.word as usize] ^= (self.cell(from, cell) ^ self.wall) << slot.shift;
        }
    }
}

impl Sides {
    /// Appends each region, as the least key that moving it and the symmetries give it.
    pub(super) fn regions(&mut self, key: u128, out: &mut Vec<u128>) -> Result<()> {
        let Self { board: Some(board), worker, .. } = self else { return Ok(()) };
        let tables = worker.shared.compiled().flatten().filter(|_| worker.reduces);
        let narrow = tables.and_then(|it| it.narrow_symmetries.as_ref());
        let wide = tables.and_then(|it| it.wide_symmetries.as_ref());
        match (&board.narrow, &board.wide) {
            (Some(board), _) if narrow.is_some() == worker.reduces => {
                cut(board, narrow, key as u64, out)
            }
            (_, Some(board)) if wide.is_some() == worker.reduces => cut(board, wide, key, out),
            _ => return self.regions_by_cells(key, out),
        }
        Ok(())
    }

    /// How many cells are no wall.
    pub(super) fn open_cells(&mut self, key: u128) -> u32 {
        match &self.board {
            Some(Board { narrow: Some(board), .. }) => board.open_cells(key as u64).count_ones(),
            Some(Board { wide: Some(board), .. }) => board.open_cells(key).count_ones(),
            Some(board) => {
                self.worker.shared.read(key, &mut self.words);
                board.open_cells(&self.words).count_ones()
            }
            None => 0,
        }
    }

    fn regions_by_cells(&mut self, key: u128, out: &mut Vec<u128>) -> Result<()> {
        let Self { board: Some(board), worker, words, images, .. } = self else { return Ok(()) };
        let shared = worker.shared.clone();
        let mut room = [0; 3 * 4];
        let mut spare = if words.len() <= 4 { Vec::new() } else { vec![0; 3 * words.len()] };
        let room = if spare.is_empty() { &mut room[..3 * words.len()] } else { &mut spare[..] };
        let (least, room) = room.split_at_mut(words.len());
        let (image, moved) = room.split_at_mut(words.len());
        shared.read(key, words);
        let mut open = board.open_cells(words);
        while open != 0 {
            let region = board.first_region(open);
            open ^= region;
            board.isolate(words, region, least);
            if worker.reduces {
                worker.other_images(shared.key(least)?, images)?;
                for &key in &*images {
                    shared.read(key, image);
                    let cells = board.open_cells(image);
                    if cells != 0 {
                        board.isolate(image, cells, moved);
                    }
                    if cells != 0 && crate::table::compare_keys(moved, least).is_lt() {
                        least.copy_from_slice(moved);
                    }
                }
            }
            out.push(shared.key(least)?);
        }
        Ok(())
    }

    /// Fails unless, in a fixed sample of what can be reached, the board plays as its regions do.
    pub fn test_regions_near(&mut self, start: u128) -> Result<()> {
        let (mut queue, mut seen, mut moves) = (vec![start], HashSet::<u128>::from([start]), 0);
        for next in 0..NEAREST {
            let Some(&key) = queue.get(next) else { return Ok(()) };
            let children = self.test_regions_at(key)?;
            moves += children.len();
            queue.extend(children.into_iter().filter(|&child| seen.insert(child)));
            if moves > MOST_MOVES / 3 {
                break;
            }
        }
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..RANDOM_GAMES {
            let mut key = start;
            for _ in 0..LONGEST_GAME {
                let children = self.test_regions_at(key)?;
                moves += children.len();
                let Some(child) = random.choice(children) else { break };
                key = child;
            }
            if moves > MOST_MOVES {
                break;
            }
        }
        Ok(())
    }

    /// Each of a player's options as regions, along with `others`, and all the positions in them.
    fn options_in_regions(
        &mut self,
        key: u128,
        player: Player,
        others: &[u128],
    ) -> Result<(Vec<Vec<u128>>, Vec<u128>)> {
        let (mut sums, mut options) = (Sums::default(), Vec::new());
        self.worker.shared.budget.poll()?;
        self.options(key, player, &mut sums)?;
        let mut parts = sums.keys.iter();
        for len in sums.lens {
            let mut regions = others.to_vec();
            parts.by_ref().take(len).try_for_each(|&part| self.regions(part, &mut regions))?;
            regions.sort_unstable();
            options.push(regions);
        }
        Ok((options, sums.keys))
    }

    /// Gives both players' children.
    fn test_regions_at(&mut self, key: u128) -> Result<Vec<u128>> {
        let (mut regions, mut children) = (Vec::new(), Vec::new());
        self.regions(key, &mut regions)?;
        for player in [Player::First, Player::Second] {
            let ((mut whole, own), mut apart) =
                (self.options_in_regions(key, player, &[])?, Vec::new());
            for (index, &region) in regions.iter().enumerate() {
                let others = [&regions[..index], &regions[index + 1..]].concat();
                apart.extend(self.options_in_regions(region, player, &others)?.0);
            }
            for options in [&mut whole, &mut apart] {
                options.sort_unstable();
                options.dedup();
            }
            if whole != apart {
                return Err(self.not_independent(key, player));
            }
            children.extend(own);
        }
        Ok(children)
    }

    fn not_independent(&self, key: u128, player: Player) -> Error {
        let program = self.worker.shared.variant.program();
        let position = crate::lang::Position { player, ..self.position(key) };
        let error = Error::new(ErrorKind::Rules, "this board is not the sum of its regions")
            .note(format!("in the position {}", program.describe(&position)))
            .note("the moves are not those of the regions, each alone in the top left corner")
            .help("a move must keep to one region and not depend on where that lies; see to `wall`, `diagonal` and any symmetry");
        let error = program
            .regions
            .iter()
            .fold(error, |error, it| error.at(program.sources.locate(it.span)));
        self.worker.shared.variant.premises.doubt(Premise::Regions, error)
    }
}
