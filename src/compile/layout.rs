//! Positions packed into 64-bit words.
//!
//! Each integer, and each list length that can vary, gets a slot just wide enough for its range.
//! Slots fill words from the low end and never straddle two. The player's bit comes last.
//!
//! ```text
//! state pile: 0..100;  state row: 0..2 (2 or 3 items)
//!
//!   bit 14    13..12   11..10   9..8     7          6..0
//!   player    row[2]   row[1]   row[0]   len - 2    pile
//! ```

use std::collections::BTreeSet;

use super::shape::{Interval, Shape};
use crate::game::{Budget, Player, Result};
use crate::lang::{List, Position, Value};

/// Where one integer lives. It is stored less the low end of its range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    pub word: u32,
    pub shift: u8,
    pub width: u8,
}

impl Slot {
    #[inline]
    pub fn read(self, key: &[u64], range: Interval) -> i128 {
        let mask = ((1u128 << self.width) - 1) as u64;
        i128::from(key[self.word as usize] >> self.shift & mask) + range.low
    }

    /// Fills a slot that is still zero. False if the value is out of range.
    #[inline]
    pub fn write(self, key: &mut [u64], range: Interval, value: i128) -> bool {
        key[self.word as usize] |= (value.wrapping_sub(range.low) as u64) << self.shift;
        range.contains(value)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FieldLayout {
    pub shape: Shape,
    /// In reading order: a list's length, then its longest possible run of items.
    pub slots: Vec<Slot>,
    /// If there is one, the slot of each innermost integer holds its number in this.
    pub alphabet: Option<Alphabet>,
}

/// The letters that a text is known to use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Alphabet {
    pub letters: Vec<i64>,
    /// For each code point, its place in `letters`.
    numbers: Vec<u8>,
}

impl Alphabet {
    const ABSENT: u8 = u8::MAX;

    /// Of those letters that lie in a range, unless that saves nothing.
    pub fn new(letters: &BTreeSet<i64>, range: Interval) -> Option<Self> {
        let letters: Vec<_> =
            letters.iter().copied().filter(|&it| range.contains(it.into())).collect();
        let fits = range.within(Interval::new(0, 0x1ffff)) && letters.len() < Self::ABSENT.into();
        let mut numbers = vec![Self::ABSENT; *letters.last().filter(|_| fits)? as usize + 1];
        (0..).zip(&letters).for_each(|(number, &letter)| numbers[letter as usize] = number);
        Some(Self { letters, numbers }).filter(|it| it.range().bits() < range.bits())
    }

    fn range(&self) -> Interval {
        Interval::new(0, self.letters.len() as i128 - 1)
    }
}

impl FieldLayout {
    /// Reads innermost integers, of a range that fits a word.
    #[inline]
    pub fn read_run(&self, range: Interval, slots: &[Slot], key: &[u64], items: &mut [i64]) {
        let mask = slots.first().map_or(0, |slot| ((1u128 << slot.width) - 1) as u64);
        let stored = slots.iter().map(|slot| key[slot.word as usize] >> slot.shift & mask);
        let items = items.iter_mut().zip(stored);
        match &self.alphabet {
            Some(Alphabet { letters, .. }) => {
                items.for_each(|(item, n)| *item = letters[n as usize])
            }
            None => items.for_each(|(item, n)| *item = (n as i64).wrapping_add(range.low as i64)),
        }
    }

    /// Fills slots that are still zero with innermost integers. False if one does not fit.
    #[inline]
    pub fn write_run(
        &self,
        range: Interval,
        slots: &[Slot],
        items: &[i64],
        key: &mut [u64],
    ) -> bool {
        #[inline(always)]
        fn write(
            slots: &[Slot],
            items: &[i64],
            key: &mut [u64],
            mut stored: impl FnMut(i64) -> u64,
        ) {
            let (mut word, mut bits) = (slots.first().map_or(0, |slot| slot.word), 0);
            for (slot, &item) in slots.iter().zip(items) {
                if slot.word != word {
                    key[std::mem::replace(&mut word, slot.word) as usize] |=
                        std::mem::take(&mut bits);
                }
                bits |= stored(item).wrapping_shl(slot.shift.into());
            }
            key[word as usize] |= bits;
        }
        let mut fits = true;
        match &self.alphabet {
            Some(Alphabet { numbers, .. }) => write(slots, items, key, |letter| {
                let number = numbers.get(letter as usize).copied().unwrap_or(Alphabet::ABSENT);
                fits &= number != Alphabet::ABSENT;
                number.into()
            }),
            None => write(slots, items, key, |item| {
                fits &= range.contains(item.into());
                item.wrapping_sub(range.low as i64) as u64
            }),
        }
        fits
    }

    fn pack(&self, shape: &Shape, slots: &[Slot], value: &Value, key: &mut [u64]) -> bool {
        let (Shape::List(length, item), Some(list)) = (shape, value.as_list()) else {
            let Shape::Int(range) = shape else { return false };
            return match value.as_i64() {
                Some(n) => self.write_run(*range, slots, &[n], key),
                None => value.as_i128().is_some_and(|n| slots[0].write(key, *range, n)),
            };
        };
        slots[0].write(key, *length, list.len() as i128)
            && match (&**item, list.as_ints()) {
                (Shape::Int(range), Some(ints)) => self.write_run(*range, &slots[1..], ints, key),
                _ => (list.iter().zip(item_slots(item, slots)))
                    .all(|(value, slots)| self.pack(item, slots, &value, key)),
            }
    }

    fn unpack(&self, shape: &Shape, slots: &[Slot], key: &[u64]) -> Value {
        let (length, item) = match shape {
            Shape::Never => return Value::Int(0),
            Shape::Int(range) => return slots[0].read(key, *range).into(),
            Shape::List(length, item) => (slots[0].read(key, *length) as usize, item),
        };
        Value::List(match **item {
            Shape::Int(range) if range.within(Interval::WORD) => {
                let mut items = vec![0; length];
                self.read_run(range, &slots[1..], key, &mut items);
                List::from_ints(items)
            }
            _ => {
                let slots = item_slots(item, slots).take(length);
                List::from_values(slots.map(|slots| self.unpack(item, slots, key)).collect())
            }
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub fields: Vec<FieldLayout>,
    pub player: Option<Slot>,
    pub words: usize,
    /// Up to and including the highest bit in use.
    pub bits: usize,
}

/// How many slots a value of this shape takes.
fn slot_count(shape: &Shape) -> usize {
    match shape {
        Shape::Never => 0,
        Shape::Int(_) => 1,
        Shape::List(length, item) => {
            slot_count(item).saturating_mul(length.high as usize).saturating_add(1)
        }
    }
}

fn value_count(shape: &Shape) -> f64 {
    match shape {
        Shape::Never => 1.0,
        Shape::Int(range) => (range.high - range.low + 1) as f64,
        Shape::List(length, item) => {
            let items = value_count(item);
            (length.low..=length.high).map(|length| items.powf(length as f64)).sum()
        }
    }
}

impl Layout {
    pub fn new(shapes: &[Shape], has_player: bool, budget: &Budget) -> Result<Self> {
        Self::spelt(shapes, &[], has_player, budget)
    }

    /// With an alphabet for some of the fields.
    pub fn spelt(
        shapes: &[Shape],
        alphabets: &[Option<Alphabet>],
        has_player: bool,
        budget: &Budget,
    ) -> Result<Self> {
        let slots = shapes.iter().map(slot_count).fold(0, usize::saturating_add);
        budget.admit(slots.saturating_mul(2 * size_of::<Slot>()) as u64)?;
        let mut cursor = Cursor::default();
        let fields = shapes.iter().enumerate().map(|(field, shape)| {
            let mut slots = Vec::with_capacity(slot_count(shape));
            let alphabet = alphabets.get(field).cloned().flatten();
            let stored = alphabet.as_ref().map(|it| shape.with_ints(it.range()));
            cursor.place_all(stored.as_ref().unwrap_or(shape), &mut slots);
            FieldLayout { shape: shape.clone(), slots, alphabet }
        });
        let fields = fields.collect();
        let player = has_player.then(|| cursor.place(Interval::BOOL));
        Ok(Self { fields, player, words: cursor.bit.div_ceil(64).max(1), bits: cursor.bit })
    }

    /// Roughly how many positions fit.
    pub fn capacity(&self) -> f64 {
        let fields = self.fields.iter().map(|field| match &field.alphabet {
            Some(alphabet) => value_count(&field.shape.with_ints(alphabet.range())),
            None => value_count(&field.shape),
        });
        fields.product::<f64>() * if self.player.is_some() { 2.0 } else { 1.0 }
    }

    /// Overwrites `key`. False if the position does not fit.
    pub fn pack(&self, position: &Position, key: &mut [u64]) -> bool {
        key.fill(0);
        if let Some(slot) = self.player {
            slot.write(key, Interval::BOOL, position.player as i128);
        }
        let mut fields = self.fields.iter().zip(&position.fields);
        fields.all(|(field, value)| field.pack(&field.shape, &field.slots, value, key))
    }

    pub fn unpack(&self, key: &[u64]) -> Position {
        let fields = self.fields.iter().map(|field| field.unpack(&field.shape, &field.slots, key));
        Position::new(fields.collect(), self.mover(key))
    }

    #[inline]
    pub fn mover(&self, key: &[u64]) -> Player {
        Player::from_bit(self.player.is_some_and(|slot| slot.read(key, Interval::BOOL) == 1))
    }
}

#[derive(Default)]
struct Cursor {
    bit: usize,
}

impl Cursor {
    fn place(&mut self, range: Interval) -> Slot {
        let width = range.bits() as usize;
        if width == 0 {
            return Slot { word: 0, shift: 0, width: 0 };
        }
        if self.bit % 64 + width > 64 {
            self.bit = self.bit.next_multiple_of(64);
        }
        let (word, shift) = ((self.bit / 64) as u32, (self.bit % 64) as u8);
        self.bit += width;
        Slot { word, shift, width: width as u8 }
    }

    fn place_all(&mut self, shape: &Shape, slots: &mut Vec<Slot>) {
        match shape {
            Shape::Never => {}
            Shape::Int(range) => slots.push(self.place(*range)),
            Shape::List(length, item) => {
                slots.push(self.place(*length));
                (0..length.high).for_each(|_| self.place_all(item, slots));
            }
        }
    }
}

/// The slots of each item of the list that `slots` starts with.
pub(crate) fn item_slots<'a>(item: &Shape, slots: &'a [Slot]) -> impl Iterator<Item = &'a [Slot]> {
    slots[1..].chunks(slot_count(item).max(1))
}
