//! Forms as a saved table lists them.

use hashbrown::HashMap;
use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

use super::{Dyadic, Form, Forms, LEFT, RIGHT};
use crate::game::Result;

/// A number needs a line of play this long to have so fine a denominator.
const FINEST: u64 = 1 << 24;

/// Changing this changes the table format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum StoredForm {
    /// A number, so many ups, and a nimber. The numerator is in two's complement, low byte first.
    Sum { numerator: Vec<u8>, exponent: u64, ups: i64, star: u64 },
    /// The places of Left's options and of Right's, which come earlier in the list.
    Options([Vec<u32>; 2]),
}

impl Forms {
    /// Lists a form after all that it is made of, unless `places` has it, and gives its place.
    pub fn store(
        &mut self,
        form: Form,
        list: &mut Vec<StoredForm>,
        places: &mut HashMap<Form, u32>,
    ) -> Result<u32> {
        if let Some(&place) = places.get(&form) {
            return Ok(place);
        }
        let stored = match self.parts(form) {
            Some(parts) => {
                let (numerator, exponent) = parts.number.parts();
                StoredForm::Sum {
                    numerator: numerator.to_signed_bytes_le(),
                    exponent,
                    ups: parts.ups,
                    star: parts.star,
                }
            }
            None => self.deeper(|forms| {
                let mut side = |side| -> Result<_> {
                    forms
                        .options(form, side)?
                        .iter()
                        .map(|&it| forms.store(it, list, places))
                        .collect()
                };
                Ok(StoredForm::Options([side(LEFT)?, side(RIGHT)?]))
            })?,
        };
        places.insert(form, list.len() as u32);
        list.push(stored);
        Ok(list.len() as u32 - 1)
    }

    /// The form at a place, with those restored before in `known`. `None` if the list is malformed.
    pub fn restore(
        &mut self,
        place: u32,
        list: &[StoredForm],
        known: &mut HashMap<u32, Form>,
    ) -> Result<Option<Form>> {
        let form = match list.get(place as usize) {
            _ if known.contains_key(&place) => return Ok(known.get(&place).copied()),
            Some(StoredForm::Sum { numerator, exponent: exponent @ ..FINEST, ups, star }) => {
                let number = Dyadic::new(BigInt::from_signed_bytes_le(numerator), *exponent);
                self.number_up_star(number, *ups, *star)?
            }
            Some(StoredForm::Options(places)) => {
                let mut options = [Vec::new(), Vec::new()];
                for (side, places) in places.iter().enumerate() {
                    for &option in places {
                        let earlier = &list[..place as usize];
                        let found = self.deeper(|forms| forms.restore(option, earlier, known))?;
                        let Some(option) = found.filter(|_| option < place) else {
                            return Ok(None);
                        };
                        options[side].push(option);
                    }
                }
                self.canonical(&mut options)?
            }
            _ => return Ok(None),
        };
        known.insert(place, form);
        Ok(Some(form))
    }
}
