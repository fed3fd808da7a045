//! Cooling and heating: a tax on each move, and a bounty.

use super::forms::remember;
use super::{Dyadic, Form, Forms, LEFT, RIGHT};
use crate::game::{Error, ErrorKind, Result};

type Memo = hashbrown::HashMap<Form, Form>;

impl Forms {
    /// Past its temperature a game stays at its mean.
    pub fn cooled(&mut self, form: Form, tax: Form) -> Result<Form> {
        if !self.is_number(tax) || self.stops(tax)[LEFT] <= Dyadic::integer(-1) {
            return Err(Error::new(ErrorKind::Input, "a game is cooled by a number above -1"));
        }
        let bounty = self.negative(tax)?;
        let settled = |forms: &mut Self, form| {
            let thermograph = forms.thermograph(form)?;
            let is_frozen = thermograph.temperature < forms.stops(tax)[LEFT];
            is_frozen.then(|| forms.number(thermograph.mean)).transpose()
        };
        self.with_bounty(form, bounty, &settled, &mut Memo::new())
    }

    pub fn heated(&mut self, form: Form, bounty: Form) -> Result<Form> {
        let settled = |forms: &mut Self, form| Ok(forms.is_number(form).then_some(form));
        self.with_bounty(form, bounty, &settled, &mut Memo::new())
    }

    /// The game in which each move earns a bounty, as far as the forms that are `settled`.
    pub(super) fn with_bounty(
        &mut self,
        form: Form,
        bounty: Form,
        settled: &dyn Fn(&mut Self, Form) -> Result<Option<Form>>,
        memo: &mut Memo,
    ) -> Result<Form> {
        if let Some(known) =
            memo.get(&form).copied().map_or_else(|| settled(self, form), |it| Ok(Some(it)))?
        {
            return Ok(known);
        }
        let changed = self.deeper(|forms| {
            let mut options = [Vec::new(), Vec::new()];
            for (side, gain) in [(LEFT, bounty), (RIGHT, forms.negative(bounty)?)] {
                for &option in forms.options(form, side)?.iter() {
                    let option = forms.with_bounty(option, bounty, settled, memo)?;
                    options[side].push(forms.add(option, gain)?);
                }
            }
            forms.canonical(&mut options)
        })?;
        remember(memo, form, changed, &self.budget)
    }
}
