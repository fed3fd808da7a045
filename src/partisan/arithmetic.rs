//! Comparison, addition and negation.

use super::forms::remember;
use super::{Dyadic, Form, Forms, LEFT, RIGHT};
use crate::game::Result;

/// Whether one game is at most another, where their stops settle that.
#[inline]
pub(super) fn by_stops(a: &[Dyadic; 2], b: &[Dyadic; 2]) -> Option<bool> {
    if a[LEFT] < b[RIGHT] {
        return Some(true);
    }
    (a[LEFT] > b[LEFT] || a[RIGHT] > b[RIGHT]).then_some(false)
}

impl Forms {
    #[inline]
    pub fn is_at_most(&mut self, a: Form, b: Form) -> Result<bool> {
        if let Some(answer) = by_stops(self.stops(a), self.stops(b)).or((a == b).then_some(true)) {
            return Ok(answer);
        } else if let (Some(a), Some(b)) = (self.up_star(a), self.up_star(b)) {
            // One up is more than any nimber but star.
            return Ok(b.0 - a.0 > i64::from(a.1 ^ b.1 == 1));
        }
        self.at_most.get(&(a, b)).copied().map_or_else(|| self.compare_options(a, b), Ok)
    }

    /// Whether the player on this side likes `a` at least as well as `b`.
    #[inline]
    pub(super) fn is_as_good(&mut self, side: usize, a: Form, b: Form) -> Result<bool> {
        if side == LEFT { self.is_at_most(b, a) } else { self.is_at_most(a, b) }
    }

    fn compare_options(&mut self, a: Form, b: Form) -> Result<bool> {
        let answer = self.deeper(|forms| {
            for (side, own, other) in [(LEFT, a, b), (RIGHT, b, a)] {
                // Nobody need move in a number while there is anything else.
                if forms.is_number(own) {
                    continue;
                }
                for &option in forms.options(own, side)?.iter() {
                    if forms.is_as_good(side, option, other)? {
                        return Ok(false);
                    }
                }
            }
            Ok(true)
        })?;
        remember(&mut self.at_most, (a, b), answer, &self.budget)
    }

    pub fn add(&mut self, a: Form, b: Form) -> Result<Form> {
        let (a, b) = (a.min(b), a.max(b));
        if a == Self::ZERO {
            return Ok(b);
        } else if let (Some(of_a), Some(of_b)) = (self.up_star(a), self.up_star(b)) {
            let number = &self.stops(a)[LEFT] + &self.stops(b)[LEFT];
            return self.number_up_star(number, of_a.0 + of_b.0, of_a.1 ^ of_b.1);
        } else if let Some(&sum) = self.sums.get(&(a, b)) {
            return Ok(sum);
        }
        let sum = self.deeper(|forms| {
            let mut options = [Vec::new(), Vec::new()];
            for (own, other) in [(a, b), (b, a)] {
                for side in [LEFT, RIGHT].into_iter().take(if forms.is_number(own) { 0 } else { 2 })
                {
                    for &option in forms.options(own, side)?.iter() {
                        options[side].push(forms.add(option, other)?);
                    }
                }
            }
            if !forms.is_number(a) && !forms.is_number(b) {
                return forms.canonical(&mut options);
            }
            // A number only shifts the other's options.
            let stops = [LEFT, RIGHT].map(|side| &forms.stops(a)[side] + &forms.stops(b)[side]);
            forms.intern(&mut options, stops)
        })?;
        remember(&mut self.sums, (a, b), sum, &self.budget)
    }

    /// Adds the numbers, ups and nimbers last, since each partial sum would be a new form.
    pub fn sum(&mut self, terms: &[Form]) -> Result<Form> {
        let mut totals = [Self::ZERO; 2];
        for &term in terms {
            let total = &mut totals[usize::from(self.adds_quickly(term))];
            *total = self.add(*total, term)?;
        }
        self.add(totals[0], totals[1])
    }

    pub fn negative(&mut self, form: Form) -> Result<Form> {
        if let Some(parts) = self.parts(form) {
            return self.number_up_star(-&parts.number, -parts.ups, parts.star);
        } else if let Some(&negative) = self.negatives.get(&form) {
            return Ok(negative);
        }
        let negative = self.deeper(|forms| {
            let mut options = [Vec::new(), Vec::new()];
            for side in [LEFT, RIGHT] {
                for &option in forms.options(form, 1 - side)?.iter() {
                    options[side].push(forms.negative(option)?);
                }
            }
            let stops = [RIGHT, LEFT].map(|side| -&forms.stops(form)[side]);
            forms.intern(&mut options, stops)
        })?;
        remember(&mut self.negatives, form, negative, &self.budget)
    }

    pub fn subtract(&mut self, a: Form, b: Form) -> Result<Form> {
        if a == b {
            Ok(Self::ZERO)
        } else {
            self.negative(b).and_then(|negative| self.add(a, negative))
        }
    }
}
