//! The canonical forms of a table of values.

use hashbrown::HashMap;

use super::Audit;
use crate::game::Result;
use crate::partisan::{Form, Forms, Notation};

/// One thread's copy of a table's forms.
pub(super) struct ValueCheck {
    forms: Forms,
    restored: HashMap<u32, Form>,
}

impl Audit<'_> {
    /// Derives the form at a place from both players' options. It leaves any position in hand.
    pub(super) fn check_form(&mut self, place: u64) -> Result<()> {
        let fresh =
            || ValueCheck { forms: Forms::new(self.budget.clone()), restored: HashMap::new() };
        let ValueCheck { mut forms, mut restored } = self.values.take().unwrap_or_else(fresh);
        let (table, (entry, _)) = (self.table, self.visit(place)?);
        let (stated, mover) =
            (table.form(entry, &mut forms, &mut restored)?, self.examiner.mover(&self.key));
        let mut options = [Vec::new(), Vec::new()];
        let twin = self.twin()?;
        for (place, side) in [(place, mover), (twin, mover.other())] {
            self.visit(place)?;
            let mut children = self.children.iter();
            for &len in &self.lens {
                let parts = children
                    .by_ref()
                    .take(len)
                    .map(|&(_, part)| table.form(part, &mut forms, &mut restored));
                let parts = parts.collect::<Result<Vec<_>>>()?;
                options[side as usize].push(forms.sum(&parts)?);
            }
        }
        let derived = forms.canonical(&mut options)?;
        let outcome = if forms.is_won_by(derived, mover)? { 1 } else { -1 };
        if derived != stated {
            let [stated, derived] = [stated, derived].map(|form| forms.text(form, Notation::Short));
            return Err(self.fault(format_args!(
                "it has {:.200}, and the rules give {:.200}",
                stated?, derived?
            )));
        } else if entry.worth != crate::game::Worth::plain(outcome) {
            return Err(self.fault("its outcome is not that of its value"));
        }
        self.values = Some(ValueCheck { forms, restored });
        Ok(())
    }

    /// The place of the position in hand, with the other player to move.
    pub(super) fn twin(&mut self) -> Result<u64> {
        let mut key = self.key.clone();
        if let Some(bit) = self.examiner.turn_bit() {
            key[bit / 64] ^= 1 << (bit % 64);
        }
        let found = self.reader.find(&key)?.map(|(place, _)| place);
        found.ok_or_else(|| self.fault("it holds a position for only one of the players"))
    }
}
