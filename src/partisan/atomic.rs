//! The atomic weight of an infinitesimal: about how many ups it is worth.

use super::forms::remember;
use super::{Dyadic, Form, Forms, LEFT, RIGHT};
use crate::game::Result;

/// What the calculus gives for a form, which is sure to be its weight only if it is all-small.
#[derive(Clone, Copy)]
pub(super) struct Weight {
    ups: Form,
    /// A nimber that is no position of the form.
    remote: u64,
    is_all_small: bool,
}

impl Forms {
    /// `None` unless it differs from some multiple of up by less than a remote star can tell.
    pub fn atomic_weight(&mut self, form: Form) -> Result<Option<Form>> {
        if *self.stops(form) != [Dyadic::ZERO; 2] {
            return Ok(None);
        }
        let Weight { ups, remote, is_all_small } = self.weighed(form)?;
        if is_all_small {
            return Ok(Some(ups));
        }
        // The difference must be within up, star and a remote red kite (Winning Ways, chapter 8).
        let multiple = self.times_up(ups)?;
        let (difference, star) =
            (self.subtract(form, multiple)?, remote.next_power_of_two().max(2));
        let star = self.nimber(star)?;
        let lesser = self.options(star, LEFT)?.to_vec();
        let kite = self.canonical(&mut [lesser.clone(), [lesser, vec![star]].concat()])?;
        let up_star = self.number_up_star(Dyadic::ZERO, 1, 1)?;
        let (above, opposite) = (self.add(up_star, kite)?, self.negative(difference)?);
        Ok((self.is_at_most(difference, above)? && self.is_at_most(opposite, above)?)
            .then_some(ups))
    }

    /// Norton's multiple of up.
    fn times_up(&mut self, times: Form) -> Result<Form> {
        let bounty = self.number_up_star(Dyadic::ZERO, 2, 1)?;
        let whole = |forms: &mut Self, form| {
            let count = forms.as_fraction(form).filter(|&(_, exponent)| exponent == 0);
            count.map(|(ups, _)| forms.number_up_star(Dyadic::ZERO, ups, 0)).transpose()
        };
        self.with_bounty(times, bounty, &whole, &mut Default::default())
    }

    fn weighed(&mut self, form: Form) -> Result<Weight> {
        if let Some((ups, star)) = self.up_star(form) {
            let (ups, is_all_small) =
                (Dyadic::new(ups.into(), 0), self.stops(form)[LEFT] == Dyadic::ZERO);
            return Ok(Weight { ups: self.number(ups)?, remote: (star | 1) + 1, is_all_small });
        } else if let Some(&known) = self.atomic_weights.get(&form) {
            return Ok(known);
        }
        let weighed = self.deeper(|forms| forms.weigh_options(form))?;
        remember(&mut self.atomic_weights, form, weighed, &self.budget)
    }

    /// The atomic weight calculus, of Winning Ways, chapter 8.
    fn weigh_options(&mut self, form: Form) -> Result<Weight> {
        let (mut options, mut remote, mut is_all_small) = ([Vec::new(), Vec::new()], 0, true);
        for (side, handicap) in [(LEFT, -2), (RIGHT, 2)] {
            let handicap = self.number(Dyadic::integer(handicap))?;
            for &option in self.options(form, side)?.iter() {
                let weight = self.weighed(option)?;
                options[side].push(self.add(weight.ups, handicap)?);
                remote = remote.max(weight.remote);
                is_all_small &= weight.is_all_small;
            }
        }
        let weight = self.canonical(&mut options.clone())?;
        if !self.is_number(weight) || self.stops(weight)[LEFT].exponent() > 0 {
            return Ok(Weight { ups: weight, remote, is_all_small });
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
            let ups = if fits { best } else { self.number(&bound + &Dyadic::integer(step))? };
            return Ok(Weight { ups, remote, is_all_small });
        }
        Ok(Weight { ups: weight, remote, is_all_small })
    }
}
