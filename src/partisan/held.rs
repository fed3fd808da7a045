//! A form as the rest of the library sees it.

use super::{Form, Forms, Notation, thermograph};
use crate::game::{Player, Result};

/// A form with its arena. It borrows that, so the arena cannot be dropped or replaced before it is,
/// and it gives no way to take the form to another.
pub(crate) struct HeldForm<'a> {
    forms: &'a mut Forms,
    form: Form,
}

impl<'a> HeldForm<'a> {
    /// `make` works in the arena.
    pub fn new(
        forms: &'a mut Forms,
        make: impl FnOnce(&mut Forms) -> Result<Form>,
    ) -> Result<Self> {
        Ok(Self { form: make(forms)?, forms })
    }

    pub fn text(&mut self, notation: Notation) -> Result<String> {
        self.forms.text(self.form, notation)
    }

    /// Whether it is the value that this text stands for.
    pub fn is(&mut self, text: &str) -> Result<bool> {
        Ok(super::parse_value(self.forms, text)? == self.form)
    }

    pub fn thermograph(&mut self) -> Result<thermograph::Thermograph> {
        self.forms.thermograph(self.form)
    }

    pub fn is_won_by(&mut self, mover: Player) -> Result<bool> {
        self.forms.is_won_by(self.form, mover)
    }

    pub fn stops(&self) -> [String; 2] {
        self.forms.stops(self.form).each_ref().map(ToString::to_string)
    }

    pub fn atomic_weight(&mut self) -> Result<Option<HeldForm<'_>>> {
        let weight = self.forms.atomic_weight(self.form)?;
        Ok(weight.map(|form| HeldForm { forms: self.forms, form }))
    }
}
