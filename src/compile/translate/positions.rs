//! Fields out of a key, and back into one.

use super::Translator;
use super::symbol::{MOST_ITEMS, Sym};
use crate::compile::layout::{FieldLayout, Layout, Slot, item_slots};
use crate::compile::machine::{Cell, Flow, Reg, Stop};
use crate::compile::runtime::Call;
use crate::compile::runtime::helpers;
use crate::compile::shape::{Interval, Shape};

/// Whether a field is taken apart at compile time, or is a list in the arena.
pub(super) fn is_inline(field: &FieldLayout) -> bool {
    field.shape.fixed_cells().is_some()
        && field.slots.len() <= MOST_ITEMS
        && field.alphabet.is_none()
}

impl Translator<'_, '_> {
    /// Starts the slots with the fields, `player` and `stuck`. Gives the key's words.
    pub(super) fn read_key(&mut self, layout: &Layout, key: Reg) -> Flow<Vec<Reg>> {
        let mut used = vec![0; layout.words];
        for slot in layout.fields.iter().flat_map(|field| &field.slots).chain(&layout.player) {
            used[slot.word as usize] = used[slot.word as usize].max(slot.shift + slot.width);
        }
        self.effort += 8 * layout.words;
        let range =
            |bits: u8| if bits < 64 { Interval::new(0, (1 << bits) - 1) } else { Interval::WORD };
        let words: Vec<_> =
            (0..layout.words).map(|at| self.code.load(key, 8 * at, range(used[at]))).collect();
        for field in &layout.fields {
            let value = if is_inline(field) {
                self.read_cells(&field.shape, &field.slots, &words)?
            } else {
                let args = [self.address_of(field), key, self.count(layout.words)];
                Sym::from_word(
                    self.list_helper(Call::of3(helpers::unpack, args))?,
                    &field.shape,
                    false,
                )?
            };
            self.slots.push(value);
        }
        let player = match layout.player {
            Some(slot) => self.read_cells(&Shape::Int(Interval::BOOL), &[slot], &words)?,
            None => Sym::Int(self.code.int(0)),
        };
        self.slots.extend([player, Sym::Unset]);
        Ok(words)
    }

    fn read_cells(&mut self, shape: &Shape, slots: &[Slot], words: &[Reg]) -> Flow<Sym> {
        match shape {
            Shape::Never => Err(Stop::Dead),
            Shape::Int(range) => {
                let Slot { word, shift, width } = slots[0];
                let bits = self.code.bits(
                    words[word as usize],
                    shift.into(),
                    width.into(),
                    range.high - range.low,
                );
                Ok(Sym::Int(self.code.add_int(bits, range.low)?))
            }
            Shape::List(len, item) => {
                let items = item_slots(item, slots).take(len.high as usize);
                Ok(Sym::list(
                    items.map(|slots| self.read_cells(item, slots, words)).collect::<Flow<_>>()?,
                ))
            }
        }
    }

    pub(super) fn sort_fields(&mut self) -> Flow {
        for (index, _) in self.program.fields.iter().enumerate().filter(|(_, field)| field.sorted) {
            let slot = self.frame.fields + index;
            self.slots[slot] = self.ascending(&self.slots[slot].clone(), false)?;
        }
        Ok(())
    }

    /// Stores the key of the position in the slots, and bails if it does not fit. Gives the words
    /// stored, which lack any field that is a list in the arena.
    pub(super) fn write_key(&mut self, layout: &Layout, key: Reg) -> Flow<Vec<Reg>> {
        let mut cells = vec![Vec::new(); layout.words];
        let (mut fits, mut in_arena) = (Vec::new(), Vec::new());
        self.effort += 8 * layout.words;
        for (index, field) in layout.fields.iter().enumerate() {
            let value = self.slots[self.frame.fields + index].clone();
            if is_inline(field) {
                self.write_cells(&field.shape, &field.slots, &value, &mut cells, &mut fits)?;
            } else {
                in_arena.push((field, self.word(&value)?));
            }
        }
        if let Some(slot) = layout.player {
            let player = self.slots[self.player_slot()].clone();
            self.write_cells(&Shape::Int(Interval::BOOL), &[slot], &player, &mut cells, &mut fits)?;
        }
        let fits = self.code.all_of(&fits);
        self.code.guard(fits)?;
        let words: Vec<_> = cells.iter().map(|cells| self.code.pack(cells)).collect();
        words.iter().enumerate().for_each(|(at, &word)| self.code.store(key, 8 * at, word));
        for (field, list) in in_arena {
            let args = [self.address_of(field), list, key, self.count(layout.words)];
            let fits = self.helper(Call::of4(helpers::pack, args), Interval::BOOL);
            self.code.guard(fits)?;
        }
        Ok(words)
    }

    fn write_cells(
        &mut self,
        shape: &Shape,
        slots: &[Slot],
        value: &Sym,
        cells: &mut [Vec<Cell>],
        fits: &mut Vec<Reg>,
    ) -> Flow {
        match shape {
            Shape::Never => return Err(Stop::Dead),
            Shape::Int(range) => {
                let value = value.int()?;
                fits.push(self.code.is_within(value, *range));
                if slots[0].width > 0 {
                    cells[slots[0].word as usize].push(Cell {
                        value,
                        bias: range.low,
                        shift: slots[0].shift.into(),
                    });
                }
            }
            Shape::List(wanted, item) => {
                let len = self.len(value)?;
                self.code.confine(len, *wanted)?;
                for (index, slots) in item_slots(item, slots).take(wanted.high as usize).enumerate()
                {
                    let index = self.count(index);
                    let value = self.item(value, index)?;
                    self.write_cells(item, slots, &value, cells, fits)?;
                }
            }
        }
        Ok(())
    }
}
