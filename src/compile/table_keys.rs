//! The keys of a saved table: a layout that depends only on the game, where a solve's depends on
//! which positions happened to outgrow it first.

use super::layout::{Layout, Slot, item_slots};
use super::orbit::Orbit;
use super::shape::{Interval, Shape};
use super::worker::Worker;
use super::{Guess, Packed, Variant};
use crate::game::{
    Budget, Children, Codec, Edge, Expanded, Expander, Key, Player, Result, is_out_of_range,
};
use crate::lang::{Position, Type};
use crate::solve::Solution;
use crate::table::{Examiner, Feed, Found, Ranges, Speller, join_words, split_words};

/// Rules over a table's layout.
#[derive(Clone)]
pub(crate) struct TableKeys(Packed);

impl TableKeys {
    /// The least layout that holds `start`, the positions solved and all their images.
    pub fn fitting(
        solved: &Packed,
        start: &Position,
        solution: &dyn Solution<u128>,
    ) -> Result<Self> {
        let (from, mut worker) = (&*solved.0, Worker::new(solved.0.clone()));
        let (variant, budget) = (&from.variant, &from.budget);
        let mut guess = Guess::new(variant);
        let include = |guess: &mut Guess, position: &Position| {
            guess.include(variant, position);
            let from_zero =
                |lengths: Interval, _| Interval::new(lengths.single().unwrap_or(0), lengths.high);
            for shape in &mut guess.shapes {
                *shape = shape.combine(shape, &|ints, _| ints, &from_zero);
            }
            Layout::new(&guess.shapes, variant.program().has_player, budget)
        };
        let mut layout = include(&mut guess, start)?;
        let (mut orbit, mut words, mut fitted) =
            (Orbit::default(), vec![0; from.layout.words], Vec::new());
        let positions = (layout != from.layout).then(|| Feed::of(solution, budget)).transpose()?;
        'scan: for position in positions.into_iter().flat_map(|feed| feed.unordered(budget)) {
            let (key, _) = position?;
            let key = [key as u64, (key >> 64) as u64];
            let images = orbit.of(&key, variant.symmetries(), |symmetry, key, image| {
                worker.image(symmetry, join_words(key)).map(|key| split_words(key, image))
            })?;
            for image in images {
                from.read(join_words(image), &mut words);
                fitted.resize(layout.words, 0);
                if !repack((&from.layout, &words), (&layout, &mut fitted)) {
                    layout = include(&mut guess, &from.layout.unpack(&words))?;
                    if layout == from.layout {
                        break 'scan;
                    }
                }
            }
        }
        Packed::new(variant, &guess, budget).map(Self)
    }

    /// `None` if these ranges do not suit the rules, or do not make keys of this many words.
    pub fn read(
        variant: &Variant,
        ranges: &[Ranges],
        words: usize,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let (fields, mut guess) = (&variant.program().fields, Guess::new(variant));
        let shapes = ranges.iter().zip(fields).enumerate().map(|(index, (ranges, field))| {
            let ints = ranges.ints.map(|(low, high)| Interval::new(low, high));
            let is_allowed = |ints: Interval| match variant.setup.bounds(index) {
                Some(bounds) => (ints.low, ints.high) == bounds,
                None => ints.low <= ints.high && ints.within(Interval::WORD),
            };
            shape(&ranges.lengths, ints, &field.ty).filter(|_| ints.is_none_or(is_allowed))
        });
        guess.shapes = shapes.map_while(|shape| shape).collect();
        if guess.shapes.len() != fields.len() {
            return Ok(None);
        }
        Ok(Some(Self(Packed::new(variant, &guess, budget)?)).filter(|keys| keys.words() == words))
    }

    fn layout(&self) -> &Layout {
        &self.0.0.layout
    }

    pub fn variant(&self) -> &Variant {
        &self.0.0.variant
    }

    /// As [`Packed::trusts_symmetries`].
    pub fn trusts_symmetries(&self) -> Result<bool> {
        self.0.trusts_symmetries()
    }

    pub fn words(&self) -> usize {
        self.layout().words
    }

    pub fn ranges(&self) -> Vec<Ranges> {
        let ranges = |mut shape: &Shape| {
            let (ints, mut lengths) = (shape.ints().map(|ints| (ints.low, ints.high)), Vec::new());
            while let Shape::List(length, item) = shape {
                lengths.push((length.low as u64, length.high as u64));
                shape = item;
            }
            Ranges { lengths, ints }
        };
        self.layout().fields.iter().map(|field| ranges(&field.shape)).collect()
    }

    /// An order of a key's bits that interleaves the fields of equal size; empty if there are none.
    pub fn weave(&self) -> Vec<u8> {
        if self.words() > 2 {
            return Vec::new();
        }
        let bits_of = |slot: &Slot| {
            let low = 64 * slot.word as u8 + slot.shift;
            low..low + slot.width
        };
        let fields = self.layout().fields.iter();
        let fields: Vec<Vec<_>> =
            fields.map(|it| it.slots.iter().flat_map(bits_of).collect()).collect();
        let mut order: Vec<_> = (0..64 * self.words() as u8).collect();
        order.sort_by_key(|bit| {
            let place = |field: &Vec<u8>| {
                let group = fields.iter().position(|other| other.len() == field.len());
                group.zip(field.iter().position(|own| own == bit))
            };
            fields.iter().find_map(place).unwrap_or((fields.len(), 0))
        });
        let used = order.iter().take(fields.concat().len());
        if used.is_sorted() { Vec::new() } else { order }
    }

    /// Whether the keys of a solve are in the same order as these.
    pub fn keeps_order_of(&self, solved: &Packed) -> bool {
        let mut fields = solved.0.layout.fields.iter().zip(&self.layout().fields);
        solved.0.interner.is_none()
            && fields.all(|(from, to)| sorts_alike(&from.shape, &to.shape, false))
    }

    /// Turns the keys of the solve that these were fitted to into these.
    pub fn respeller(&self, solved: &Packed) -> impl FnMut(u128, &mut [u64]) -> Result<()> {
        let (from, mut clerk) = (solved.0.clone(), self.clerk());
        // In another order, another image may be the least.
        let reduces = from.variant.symmetric && !self.keeps_order_of(solved);
        let (is_same, mut words) = (from.layout == *self.layout(), vec![0; from.layout.words]);
        move |key, spelt| {
            if is_same {
                from.read(key, spelt);
            } else if reduces {
                clerk.spell(&from.position(key), spelt)?;
            } else {
                from.read(key, &mut words);
                repack((&from.layout, &words), (&clerk.worker.shared.layout, spelt));
            }
            Ok(())
        }
    }

    pub fn clerk(&self) -> Clerk {
        Clerk {
            worker: Worker::new(self.0.0.clone()),
            words: vec![0; self.words()],
            narrow: Children::default(),
            wide: Children::default(),
        }
    }
}

/// The shape with these lengths and integers, if it is one of this type.
fn shape(lengths: &[(u64, u64)], ints: Option<Interval>, ty: &Type) -> Option<Shape> {
    let (Some((&(low, high), inner)), Type::List(item)) = (lengths.split_first(), ty) else {
        return ints.filter(|_| lengths.is_empty() && *ty == Type::Int).map(Shape::Int);
    };
    let length = Interval::new(low.into(), high.into());
    let item = match high {
        0 if inner.is_empty() && ints.is_none() => Shape::Never,
        _ => shape(inner, ints, item)?,
    };
    (low <= high && length.within(Interval::LENGTH)).then(|| Shape::list(length, item))
}

/// An item beyond the end of its list sorts as the low end of its range, so that must not move.
fn sorts_alike(from: &Shape, to: &Shape, may_be_absent: bool) -> bool {
    match (from, to) {
        (Shape::Int(from), Shape::Int(to)) => !may_be_absent || from.low == to.low,
        (Shape::List(length, from), Shape::List(new_length, to)) => {
            (!may_be_absent || length.low == new_length.low)
                && sorts_alike(from, to, may_be_absent || new_length.single().is_none())
        }
        _ => true,
    }
}

/// Overwrites a key with the same position in another layout. False if it does not fit.
fn repack((from, key): (&Layout, &[u64]), (to, new_key): (&Layout, &mut [u64])) -> bool {
    fn copy(
        from: (&Shape, &[Slot]),
        key: &[u64],
        to: (&Shape, &[Slot]),
        new_key: &mut [u64],
    ) -> bool {
        match (from.0, to.0) {
            (Shape::Int(range), Shape::Int(new_range)) => {
                to.1[0].write(new_key, *new_range, from.1[0].read(key, *range))
            }
            (Shape::List(lengths, item), Shape::List(new_lengths, new_item)) => {
                let len = from.1[0].read(key, *lengths);
                let mut items =
                    item_slots(item, from.1).zip(item_slots(new_item, to.1)).take(len as usize);
                to.1[0].write(new_key, *new_lengths, len)
                    && items.all(|(old, new)| copy((item, old), key, (new_item, new), new_key))
            }
            _ => false,
        }
    }
    new_key.fill(0);
    if let Some(slot) = to.player {
        slot.write(new_key, Interval::BOOL, from.mover(key) as i128);
    }
    let mut fields = from.fields.iter().zip(&to.fields);
    fields.all(|(from, to)| copy((&from.shape, &from.slots), key, (&to.shape, &to.slots), new_key))
}

/// One thread's way to spell and examine a table's keys.
pub(crate) struct Clerk {
    worker: Worker,
    words: Vec<u64>,
    narrow: Children<u64>,
    wide: Children<u128>,
}

impl Clerk {
    pub fn position(&self, key: &[u64]) -> Position {
        self.worker.shared.layout.unpack(key)
    }
}

impl Speller<Position> for Clerk {
    fn spell(&mut self, position: &Position, key: &mut [u64]) -> Result<bool> {
        match self.worker.key(position) {
            Err(error) if is_out_of_range(&error) => Ok(false),
            // No test showed that the position is worth what its image is.
            Err(_) if self.worker.shared.variant.premises.take_doubted().is_some() => Ok(false),
            found => found.map(|found| self.worker.shared.read(found, key)).map(|()| true),
        }
    }
}

fn expand<K: Key>(
    worker: &mut Worker,
    key: u128,
    children: &mut Children<K>,
    (keys, edges): (&mut Vec<u64>, &mut Vec<Edge>),
) -> Result<Found> {
    if worker.shared.variant.symmetric {
        worker.test_symmetries(key)?;
    }
    children.truncate(0);
    if let Expanded::End(value) = worker.expand(K::narrow(key), usize::MAX, children)? {
        return Ok(Found::End(value));
    }
    for (index, child) in children.keys.iter().enumerate() {
        let end = keys.len();
        keys.resize(end + worker.shared.layout.words, 0);
        worker.shared.read(child.widen(), &mut keys[end..]);
        edges.push(match worker.shared.traits.has_parts {
            true => Edge { weight: children.weights[index], again: false },
            false => children.edge(index, &worker.shared.traits),
        });
    }
    Ok(Found::Moves)
}

impl Examiner for Clerk {
    fn is_position(&mut self, key: &[u64]) -> bool {
        let layout = &self.worker.shared.layout;
        repack((layout, key), (layout, &mut self.words)) && self.words == key
    }

    fn expand(&mut self, key: &[u64], keys: &mut Vec<u64>, edges: &mut Vec<Edge>) -> Result<Found> {
        let own = self.worker.shared.key(key)?;
        let found = match key.len() {
            2 => expand(&mut self.worker, own, &mut self.wide, (keys, edges)),
            _ => expand(&mut self.worker, own, &mut self.narrow, (keys, edges)),
        };
        found.or_else(|error| if is_out_of_range(&error) { Ok(Found::Stray) } else { Err(error) })
    }

    fn mover(&mut self, key: &[u64]) -> Player {
        self.worker.shared.layout.mover(key)
    }

    fn describe(&mut self, key: &[u64]) -> String {
        let shared = &self.worker.shared;
        shared.variant.program().describe(&shared.layout.unpack(key))
    }

    fn turn_bit(&self) -> Option<usize> {
        let slot = self.worker.shared.layout.player?;
        Some(64 * slot.word as usize + usize::from(slot.shift))
    }
}
