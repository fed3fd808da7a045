//! The variables of a proof: the integers of a position, of its child, and of a move's arguments.

use std::cell::OnceCell;
use std::rc::Rc;

use super::radices::{Divisors, Radices, Ranged, TRACKS_EACH};
use crate::automata::{Automata, Numeration, Track};
use crate::game::{Budget, Player, Result};
use crate::lang::{List, Position, Setup, Value};
use crate::symbolic::bits::Bits;
use crate::symbolic::diagrams::Diagrams;
use crate::symbolic::integer::Int;
use crate::symbolic::logic::{Bit, Form, Group, Logic, Renaming};
use crate::symbolic::pieces::Arithmetic;
use crate::symbolic::run::{Others, varies};
use crate::symbolic::symbol::{Symbol, beyond};

/// The widest argument of a move, and the widest Grundy value.
const LEVELS: usize = 72;
const MOST_INTEGERS: usize = 256;
const MOST_FOR_AUTOMATA: usize = 12;
/// An integer of this many bits is more like a cell than a quantity.
const NARROW: usize = 3;
/// One with no more values than this is in no radix.
const FEW_VALUES: i128 = 16;

/// One integer of a position.
pub(super) struct Slot {
    /// `None` for the player.
    pub field: Option<usize>,
    pub declared: Option<(i128, i128)>,
    /// Its value in a position, and in the child.
    pub now: Int,
    pub next: Int,
    /// Where the low parts of each are in range.
    pub in_range: [Bit; 2],
    /// With automata, the tracks of `next`, and the least that they can hold.
    tracks: Option<([Track; 4], Option<i128>)>,
}

impl Slot {
    /// Where it has this value in the child.
    pub fn becomes(&self, value: &Int) -> Bit {
        self.next.equals(value) & &self.in_range[1]
    }

    /// A set, with this value for the slot's own in the child. Only for automata.
    pub fn substituted(&self, set: &Bit, value: &Int) -> Bit {
        let Some((tracks, lowest)) = self.tracks else { return set.clone() };
        if set.dfa().is_ok_and(|dfa| tracks.iter().any(|track| dfa.tracks().contains(track))) {
            return set.meets_for_some(&self.becomes(value), &Group::Tracks(tracks.into()));
        }
        lowest.map_or_else(|| set.clone(), |lowest| set & !value.is_less(&value.number(lowest)))
    }
}

pub(super) struct Variables {
    pub logic: Rc<Logic>,
    pub radices: Radices,
    pub slots: Vec<Slot>,
    /// The fields, made of the slots.
    pub fields: Vec<Symbol>,
    /// The field that is a list of any length, with a slot for one of its heaps.
    pub heaps: Option<usize>,
    /// A position with the spare integers; a child; the spare integers.
    pub parents: Group,
    pub next: Group,
    pub spares: Group,
    /// Those of the spare integers that moves use.
    pub arguments: Group,
    pub to_next: Renaming,
    pub to_now: Renaming,
    /// One for each argument of a move, and one more.
    spare_ints: Vec<Spare>,
    shape: Position,
}

enum Spare {
    Bits(Vec<Bit>),
    Track(Track),
}

/// What the variables are made for.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub setup: &'a Setup,
    /// Lists are as long as its are.
    pub shape: &'a Position,
    /// Integers without declared bounds may be negative.
    pub is_signed: bool,
    /// Params that may be any natural number.
    pub unknown: &'a [usize],
    pub divisors: &'a Divisors,
    pub named: &'a Rc<OnceCell<Numeration>>,
    pub budget: &'a Budget,
}

/// The field and the declared bounds of each slot.
type Kinds = Vec<(Option<usize>, Option<(i128, i128)>)>;

impl Subject<'_> {
    fn kinds(&self, most: usize) -> Result<Kinds> {
        let Self { setup, shape, .. } = self;
        let bounds =
            |field| setup.bounds(field).filter(|_| !bounds_vary(setup, self.unknown, field));
        let of_field = |(field, value)| vec![(Some(field), bounds(field)); size(value)];
        let mut kinds: Vec<_> = shape.fields.iter().enumerate().flat_map(of_field).collect();
        if kinds.len() > most {
            return Err(beyond(format_args!("a position of over {most} integers")));
        }
        let program = &setup.program;
        kinds.extend(program.has_player.then_some((None, Some((0, i128::from(!program.puzzle))))));
        Ok(kinds)
    }

    fn spares(&self) -> usize {
        self.setup.program.moves.iter().map(|rule| rule.args.len()).max().unwrap_or(0) + 1
    }

    fn fields(&self, slots: &[Slot]) -> Vec<Symbol> {
        let mut ints = slots.iter().map(|slot| Symbol::from(slot.now.clone()));
        let mut next_int = || ints.next().unwrap_or(0.into());
        self.shape.fields.iter().map(|of| Symbol::shaped_like(of, &mut next_int)).collect()
    }
}

pub(super) fn bounds_vary(setup: &Setup, unknown: &[usize], field: usize) -> bool {
    let mut ends = setup.program.fields[field].bounds.iter().flat_map(|(low, high)| [low, high]);
    ends.any(|end| varies(setup, unknown, &end.expr))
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
    /// With a bit for each binary digit, of which an integer without bounds has 63.
    pub fn on_diagrams(subject: Subject, most_nodes: usize) -> Result<Self> {
        let (kinds, spares) = (subject.kinds(MOST_INTEGERS)?, subject.spares());
        let undeclared = (if subject.is_signed { i64::MIN.into() } else { 0 }, i64::MAX.into());
        let widths: Vec<_> = kinds.iter().map(|kind| width(kind.1.unwrap_or(undeclared))).collect();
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
        let diagrams = Box::new(Diagrams::new(most_nodes, subject.budget));
        let logic = Logic::new(Form::Diagrams(diagrams), subject.named, subject.budget);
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
                true => Bits::signed(bits.clone()).into(),
                false => Bits::unsigned(&logic, bits.clone()).into(),
            });
            let in_range = [0, 1].map(|_| logic.constant(true));
            Slot { field, declared, now, next, in_range, tracks: None }
        });
        let slots: Vec<_> = slots.collect();
        let group = |bits: &[Vec<Bit>]| Group::Bits(logic.all(bits.concat()));
        Ok(Self {
            fields: subject.fields(&slots),
            heaps: None,
            radices: Radices::none(&logic),
            parents: group(&[&now[..], &spare_bits].concat()),
            next: group(next),
            spares: group(&spare_bits),
            arguments: group(&spare_bits[..spares - 1]),
            to_next: Renaming::of_bits(&logic, now.iter().flatten().zip(next.iter().flatten()))?,
            to_now: Renaming::of_bits(&logic, next.iter().flatten().zip(now.iter().flatten()))?,
            spare_ints: spare_bits.into_iter().map(Spare::Bits).collect(),
            shape: subject.shape.clone(),
            slots,
            logic,
        })
    }

    /// With a track for each integer. The field `heaps` is a list of any length.
    pub fn on_automata(subject: Subject, automata: Automata, heaps: Option<usize>) -> Result<Self> {
        let mut shape = subject.shape.clone();
        if let Some(list) = heaps {
            shape.fields[list] = List::from_ints(vec![0]).into();
        }
        let subject = Subject { shape: &shape, ..subject };
        let kinds = subject.kinds(MOST_FOR_AUTOMATA)?;
        let form = Form::Automata(Box::new(Arithmetic::new(automata)));
        let logic = Logic::new(form, subject.named, subject.budget);
        let radices = Radices::new(&logic, subject.unknown, subject.divisors)?;
        let slots = kinds.iter().zip(0..).map(|(&(field, declared), at): (_, Track)| {
            let (first, is_signed) = (TRACKS_EACH * at, subject.is_signed && declared.is_none());
            let lowest = declared.map_or(0, |(low, _)| low.min(0));
            let highest = declared.map(|(_, high)| high).filter(|high| high - lowest < FEW_VALUES);
            let [now, next] = [first, first + 1].map(|track| {
                let depth = if highest.is_some() { 0 } else { usize::MAX };
                let (n, is_in_range) = radices.variable(track, is_signed, depth);
                let n = n.plus(&n.number(lowest));
                if let Some(highest) = highest.filter(|_| !radices.params.radices.is_empty()) {
                    radices.domain.add(&[track], &!n.number(highest).is_less(&n));
                }
                (n, is_in_range)
            });
            let tracks = Some(([1, 3, 5, 7].map(|it| first + it), (!is_signed).then_some(lowest)));
            Slot { field, declared, now: now.0, next: next.0, in_range: [now.1, next.1], tracks }
        });
        let slots: Vec<_> = slots.collect();
        let mut fields = subject.fields(&slots);
        if let Some(list) = heaps {
            fields[list] = Symbol::heaps(fields[list].list()?.remove(0));
        }
        let [own, all] =
            [0, subject.spares()].map(|more| (slots.len() + more) as Track * TRACKS_EACH);
        let now = (0..own).step_by(2);
        Ok(Self {
            parents: Group::Tracks(now.clone().chain(own..all).collect()),
            next: Group::Tracks(now.clone().map(|track| track + 1).collect()),
            spares: Group::Tracks((own..all).collect()),
            arguments: Group::Tracks((own..all - TRACKS_EACH).collect()),
            to_next: Renaming::Tracks(now.clone().map(|track| (track, track + 1)).collect()),
            to_now: Renaming::Tracks(now.map(|track| (track + 1, track)).collect()),
            spare_ints: (own..all).step_by(TRACKS_EACH as usize).map(Spare::Track).collect(),
            fields,
            heaps,
            radices,
            shape,
            slots,
            logic,
        })
    }

    /// With automata, one of the natural numbers that neither positions nor moves use.
    pub fn fresh(&self, number: Track) -> (Track, Int) {
        let track = (self.slots.len() + self.spare_ints.len()) as Track * TRACKS_EACH + number;
        (track, self.radices.variable(track, false, 0).0)
    }

    pub fn others(&self) -> Option<Others> {
        let slot =
            self.slots.iter().find(|slot| slot.field.is_some() && slot.field == self.heaps)?;
        let [(first, above), (second, nim_sum)] = [self.fresh(0), self.fresh(1)];
        let tracks = [first, second];
        let least = above.plus(&above.number(slot.declared.map_or(0, |(low, _)| low)));
        Some(Others { heap: slot.now.clone(), least, nim_sum, tracks })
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
    pub fn spare(&self, argument: Option<usize>, [a, b]: [&Int; 2], at: &Bit) -> Result<Ranged> {
        let is_signed = at.meets(&(a.is_negative() | b.is_negative()))?;
        let bits = match &self.spare_ints[argument.unwrap_or(self.spare_ints.len() - 1)] {
            // An argument will meet the position's integers, however small its range looks.
            Spare::Track(track) => {
                let depth = argument.map_or(a.depth().max(b.depth()), |_| usize::MAX);
                return Ok(self.radices.variable(*track, is_signed, depth));
            }
            Spare::Bits(bits) => bits,
        };
        let width = a.bits()?.width().max(b.bits()?.width());
        let bits = bits.get(..width).ok_or_else(|| beyond("so wide a range of values"))?;
        let bits = match is_signed {
            true => Bits::signed(bits.to_vec()),
            false => Bits::unsigned(&self.logic, bits[..width - 1].to_vec()),
        };
        Ok((bits.into(), self.logic.constant(true)))
    }

    /// Whether a measure has a least value in a set, under each choice of the unknown params.
    pub fn has_floor(&self, measure: &Int, set: &Bit) -> Result<bool> {
        if self.radices.params.unknown.is_empty() {
            return measure.has_floor(set);
        }
        let (track, depth) = self.fresh(2);
        let is_lower = measure.leading().plus(&depth).is_negative();
        let is_passed = set.meets_for_some(&is_lower, &self.parents).for_some(&self.next);
        Ok(!(!(!is_passed).for_some(&Group::Tracks(vec![track]))).is_possible()?)
    }

    /// Small values of the unknown params in a set that is not empty, and its part that has them.
    pub fn first_params(&self, set: &Bit) -> Result<(Vec<(usize, Value)>, Bit)> {
        let (mut values, mut set) = (Vec::new(), set.clone());
        for (index, param) in &self.radices.params.unknown {
            let (value, rest) = param.least(&set)?;
            values.push((*index, value.into()));
            set = rest;
        }
        Ok((values, set))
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
