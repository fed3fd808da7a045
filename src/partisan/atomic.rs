//! The atomic weight of an all-small game: about how many ups it is worth.

use super::forms::remember;
use super::{Dyadic, Form, Forms, LEFT, RIGHT};
use crate::game::Result;

impl Forms {
    /// `None` unless, throughout the form, either both players have a move or neither has.
    pub fn atomic_weight(&mut self, form: Form) -> Result<Option<Form>> {
        Ok(self.weighed(form)?.map(|(weight, _)| weight))
    }

    /// With a remote star: a nimber that is no position of the form.
    fn weighed(&mut self, form: Form) -> Result<Option<(Form, u64)>> {
        if *self.stops(form) != [Dyadic::ZERO; 2] {
            return Ok(None);
        } else if let Some((ups, star)) = self.up_star(form) {
            return Ok(Some((self.number(Dyadic::new(ups.into(), 0))?, (star | 1) + 1)));
        } else if let Some(&known) = self.atomic_weights.get(&form) {
            return Ok(known);
        }
        let weighed = self.deeper(|forms| forms.weigh_options(form))?;
        remember(&mut self.atomic_weights, form, weighed, &self.budget)
    }

    /// The atomic weight calculus, of Winning Ways, chapter 8.
    fn weigh_options(&mut self, form: Form) -> Result<Option<(Form, u64)>> {
        let (mut options, mut remote) = ([Vec::new(), Vec::new()], 0);
        for (side, handicap) in [(LEFT, -2), (RIGHT, 2)] {
            let handicap = self.number(Dyadic::integer(handicap))?;
            for &option in self.options(form, side)?.iter() {
                let Some((weight, star)) = self.weighed(option)? else { return Ok(None) };
                options[side].push(self.add(weight, handicap)?);
                remote = remote.max(star);
            }
        }
        let weight = self.canonical(&mut options.clone())?;
        if !self.is_number(weight) || self.stops(weight)[LEFT].exponent() > 0 {
            return Ok(Some((weight, remote)));
        }
        // Of the integers that fit between the options, a player who beats a remote star has the best.
        let star = self.nimber(remote)?;
        for (side, step) in [(LEFT, -1), (RIGHT, 1)] {
            if !self.is_as_good(side, form, star)? {
                continue;
            }
            let stops = options[1 - side].iter().map(|&option| &self.stops(option)[side]);
            let bound = if side == LEFT {
                stops.min().map(|it| it.floor(0))
            } else {
                stops.max().map(|it| -&(-it).floor(0))
            };
            let bound = bound.unwrap_or(Dyadic::ZERO);
            let (mut fits, best) = (true, self.number(bound.clone())?);
            for &option in &options[1 - side] {
                fits = fits && !self.is_as_good(1 - side, option, best)?;
            }
            return Ok(Some((
                if fits { best } else { self.number(&bound + &Dyadic::integer(step))? },
                remote,
            )));
        }
        Ok(Some((Self::ZERO, remote)))
    }
}
