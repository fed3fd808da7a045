//! The variables of a proof: the bits of a position, of its child, and of a move's arguments.

use std::rc::Rc;

use super::integer::Int;
use super::logic::{Bit, Logic, Renaming};
use super::symbol::{Symbol, beyond};
use crate::game::{Budget, Player, Result};
use crate::lang::{Position, Setup, Value};

/// The widest argument of a move, and the widest Grundy value.
const LEVELS: usize = 72;
const MOST_INTEGERS: usize = 256;
/// An integer of this many bits is more like a cell than a quantity.
const NARROW: usize = 3;
/// A game with no more bits than this gets few nodes, which are quicker to set up.
const FEW_BITS: usize = 16;
const FEW_NODES: usize = 1 << 17;

/// One integer of a position.
pub(super) struct Slot {
    /// `None` for the player.
    pub field: Option<usize>,
    pub declared: Option<(i128, i128)>,
    /// Its value in a position, and in the child.
    pub now: Int,
    pub next: Int,
}

pub(super) struct Variables {
    pub logic: Rc<Logic>,
    pub slots: Vec<Slot>,
    /// The fields, made of the slots.
    pub fields: Vec<Symbol>,
    /// All the bits of a position; of a child; of the spare integers.
    pub now: Bit,
    pub next: Bit,
    pub spares: Bit,
    /// Those of the spare integers that moves use.
    pub arguments: Bit,
    pub to_next: Renaming,
    pub to_now: Renaming,
    /// One for each argument of a move, and one more.
    spare_bits: Vec<Vec<Bit>>,
    shape: Position,
}

/// How many integers a value holds.
pub(super) fn size(value: &Value) -> usize {
    value.as_list().map_or(1, |list| list.iter().map(|item| size(&item)).sum())
}

/// The bits that hold these bounds, and whether the last is a sign.
fn width((low, high): (i128, i128)) -> (usize, bool) {
    let bits = |n: i128| (128 - n.max(!n).leading_zeros()) as usize;
    (bits(low).max(bits(high)) + usize::from(low < 0), low < 0)
}

impl Variables {
    /// For positions with lists as long as those of `shape`. `undeclared` bounds the rest.
    pub fn new(
        setup: &Setup,
        shape: &Position,
        undeclared: (i128, i128),
        most_nodes: usize,
        budget: &Budget,
    ) -> Result<Self> {
        let program = &setup.program;
        let of_field = |(field, value)| vec![(Some(field), setup.bounds(field)); size(value)];
        let mut kinds: Vec<_> = shape.fields.iter().enumerate().flat_map(of_field).collect();
        if kinds.len() > MOST_INTEGERS {
            return Err(beyond(format_args!("a position of over {MOST_INTEGERS} integers")));
        }
        kinds.extend(program.has_player.then_some((None, Some((0, i128::from(!program.puzzle))))));
        let widths: Vec<_> = kinds.iter().map(|kind| width(kind.1.unwrap_or(undeclared))).collect();
        let spares = program.moves.iter().map(|rule| rule.args.len()).max().unwrap_or(0) + 1;
        let lengths: Vec<_> =
            widths.iter().map(|width| width.0).chain(vec![LEVELS; spares]).collect();

        // Bits of equal weight lie together, highest first, which keeps sums and comparisons small.
        // Cells come whole, before them. A child's bit follows its parent's.
        let places = |(int, &length)| (0..length).map(move |place| (int, place));
        let mut order: Vec<(usize, usize)> = lengths.iter().enumerate().flat_map(places).collect();
        order.sort_by_key(|&(int, place)| match lengths[int] {
            ..=NARROW => (0, int, LEVELS - place),
            _ => (1, LEVELS - place, int),
        });
        let is_small = lengths[..kinds.len()].iter().sum::<usize>() <= FEW_BITS;
        let nodes = if is_small { most_nodes.min(FEW_NODES) } else { most_nodes };
        let logic = Logic::new(2 * order.len() as u32, nodes, budget);
        let [mut now, next] = [0, 1].map(|side| {
            let mut bits = vec![Vec::new(); lengths.len()];
            for (number, &(int, _)) in order.iter().enumerate().rev() {
                bits[int].push(logic.variable(2 * number as u32 + side));
            }
            bits
        });
        let (spare_bits, next) = (now.split_off(kinds.len()), &next[..kinds.len()]);

        let slots = kinds.iter().enumerate().map(|(at, &(field, declared))| {
            let [now, next] = [&now[at], &next[at]].map(|bits| match widths[at].1 {
                true => Int::signed(bits.clone()),
                false => Int::unsigned(&logic, bits.clone()),
            });
            Slot { field, declared, now, next }
        });
        let slots: Vec<_> = slots.collect();
        let mut ints = slots.iter().map(|slot| Symbol::from(slot.now.clone()));
        let mut next_int = || ints.next().unwrap_or(0.into());
        let cube = |bits: &[Vec<Bit>]| logic.all(bits.concat());
        Ok(Self {
            fields: shape.fields.iter().map(|of| Symbol::shaped_like(of, &mut next_int)).collect(),
            now: cube(&now),
            next: cube(next),
            spares: cube(&spare_bits),
            arguments: cube(&spare_bits[..spares - 1]),
            to_next: Renaming::new(now.iter().flatten().zip(next.iter().flatten()))?,
            to_now: Renaming::new(next.iter().flatten().zip(now.iter().flatten()))?,
            spare_bits,
            shape: shape.clone(),
            slots,
            logic,
        })
    }

    pub fn shape(&self) -> &Position {
        &self.shape
    }

    /// 0 in a game that does not tell the players apart.
    pub fn player(&self) -> Int {
        let slot = self.slots.last().filter(|slot| slot.field.is_none());
        slot.map_or_else(|| Int::constant(&self.logic, 0), |slot| slot.now.clone())
    }

    /// A free integer that can take any value between the two. `None` is the one that no move uses.
    pub fn spare(&self, argument: Option<usize>, [a, b]: [&Int; 2], at: &Bit) -> Result<Int> {
        let bits = &self.spare_bits[argument.unwrap_or(self.spare_bits.len() - 1)];
        let width = a.width().max(b.width());
        let bits = bits.get(..width).ok_or_else(|| beyond("so wide a range of values"))?;
        Ok(match at.meets(&(a.is_negative() | b.is_negative()))? {
            true => Int::signed(bits.to_vec()),
            false => Int::unsigned(&self.logic, bits[..width - 1].to_vec()),
        })
    }

    /// The first position of a set that is not empty, by these measures and then by size; also as
    /// a set of one.
    pub fn first(&self, set: &Bit, measures: &[Int]) -> Result<(Position, Bit)> {
        let sizes: Vec<_> = self.slots.iter().map(|slot| slot.now.abs()).collect();
        let mut set = set.clone();
        for measure in measures.iter().chain([&Int::sum(&self.logic, &sizes)]) {
            set = measure.least(&set)?.1;
        }
        let mut values = Vec::new();
        for slot in &self.slots {
            let (value, rest) = slot.now.least(&set)?;
            values.push(Symbol::Known(value.into()));
            set = rest;
        }
        let mut values = values.into_iter();
        let mut next = || values.next().unwrap_or(0.into());
        let fields = self.shape.fields.iter().map(|of| Symbol::shaped_like(of, &mut next));
        let fields = Symbol::all_known(&fields.collect::<Vec<_>>()).unwrap_or_default();
        let player = Player::from_bit(next().known() == Some(&Value::Int(1)));
        Ok((Position::new(fields, player), set))
    }
}
