//! Cuts a narrow layout into fields, and tabulates the symmetries that act on those one by one.

use super::Variant;
use super::layout::{Layout, Slot, item_slots};
use super::native::Native;
use super::runtime::Context;
use super::shape::Shape;
use crate::game::{Budget, FieldGroup};

/// A list of so many bits, such as a square's two coordinates, stays in one piece.
const SMALL_LIST_BITS: u32 = 8;
/// So does a sorted one of this many, such as two knights. No wider field is tabulated.
const TABULATED_BITS: u32 = 12;

fn mask_of(slots: &[Slot]) -> u32 {
    slots.iter().fold(0, |mask, slot| mask | (((1u64 << slot.width) - 1) << slot.shift) as u32)
}

/// The bits of each field, and those of the turn, which is one of them.
pub(super) fn masks(variant: &Variant, layout: &Layout) -> Option<(Vec<u32>, u32)> {
    fn cut(shape: &Shape, slots: &[Slot], most_bits: u32, masks: &mut Vec<u32>) {
        match shape {
            Shape::List(_, item) if mask_of(slots).count_ones() > most_bits => {
                masks.push(mask_of(&slots[..1]));
                item_slots(item, slots).for_each(|slots| cut(item, slots, SMALL_LIST_BITS, masks));
            }
            _ => masks.push(mask_of(slots)),
        }
    }
    (layout.bits <= 32 && layout.fields.iter().all(|it| it.alphabet.is_none())).then_some(())?;
    let mut masks = Vec::new();
    for (field, declared) in layout.fields.iter().zip(&variant.program().fields) {
        let most_bits = if declared.sorted { TABULATED_BITS } else { SMALL_LIST_BITS };
        cut(&field.shape, &field.slots, most_bits, &mut masks);
    }
    let turn = mask_of(layout.player.as_slice());
    masks.push(turn);
    masks.retain(|&mask| mask != 0);
    Some((masks, turn))
}

/// The symmetries' entries follow the first of `native`.
pub(super) fn group(
    variant: &Variant,
    layout: &Layout,
    native: &Native,
    budget: &Budget,
) -> Option<FieldGroup> {
    let (masks, turn) = masks(variant, layout)?;
    let is_one_field = |read: &u64| masks.iter().any(|&mask| read & !u64::from(mask) == 0);
    masks.iter().all(|mask| mask.count_ones() <= TABULATED_BITS).then_some(())?;
    let mut keys = Vec::new();
    for mask in &masks {
        let shift = mask.trailing_zeros();
        for key in (0..=mask >> shift).map(|value| u64::from(value) << shift) {
            let (position, mut repacked) = (layout.unpack(&[key]), [0]);
            let mut fields = position.fields.iter().zip(&variant.program().fields);
            let is_position = layout.pack(&position, &mut repacked)
                && repacked == [key]
                && fields.all(|(value, field)| {
                    !field.sorted || value.as_list().is_none_or(|list| list.iter().is_sorted())
                });
            keys.push(is_position.then_some(key));
        }
    }
    let (mut context, mut generators) = (Context::new(budget.clone()), Vec::new());
    for entry in 1..=variant.symmetries() {
        native.images[entry].reads.as_ref()?.iter().all(is_one_field).then_some(())?;
        let mut image_of = |key: u64| {
            let mut image = 0u64;
            // SAFETY: no call is running.
            unsafe { context.reset() };
            context.registers.keys = std::ptr::from_mut(&mut image).expose_provenance();
            // SAFETY: both keys are of one word, as the layout is.
            unsafe { native.call(entry, &mut context, &key) }?;
            Some(Some(image as u32))
        };
        generators.push(
            keys.iter().map(|key| key.map_or(Some(None), &mut image_of)).collect::<Option<_>>()?,
        );
    }
    FieldGroup::new(&masks, turn, &generators)
}
