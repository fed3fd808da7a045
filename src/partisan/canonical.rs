//! From any options to the canonical form: dominated ones are dropped, and reversible ones bypassed.

use hashbrown::HashMap;

use super::arithmetic::by_stops;
use super::forms::remember;
use super::{Dyadic, Form, Forms, LEFT, RIGHT};
use crate::game::Result;

/// A game that is no number, and not yet canonical.
struct Draft {
    options: [Vec<Form>; 2],
    stops: [Dyadic; 2],
    /// What [`Forms::is_as_good_as_draft`] has found.
    known: HashMap<(usize, Form), bool>,
}

impl Forms {
    /// The value of the game with these options, for Left and for Right. The lists are left in disorder.
    pub fn canonical(&mut self, options: &mut [Vec<Form>; 2]) -> Result<Form> {
        for side in [LEFT, RIGHT] {
            self.drop_dominated(side, &mut options[side])?;
        }
        // 1. If any number lies between the options, the game is the simplest such.
        let mut bounds = [None, None];
        for side in [LEFT, RIGHT] {
            let stops = options[side].iter().map(|&option| &self.stops(option)[1 - side]);
            let Some(stop) = (if side == LEFT { stops.max() } else { stops.min() }).cloned() else {
                continue;
            };
            let (number, mut is_allowed) = (self.number(stop.clone())?, true);
            for &option in &options[side] {
                is_allowed = is_allowed && !self.is_as_good(side, option, number)?;
            }
            bounds[side] = Some((stop, is_allowed));
        }
        let [low, high] = bounds.each_ref().map(|bound| bound.as_ref().map(|it| (&it.0, it.1)));
        if let Some(number) = Dyadic::simplest(low, high) {
            return self.number(number);
        }
        // 2. An option is reversible if some reply to it is, for the opponent, as good as the game.
        let stops = bounds.map(|bound| bound.map_or(Dyadic::ZERO, |it| it.0));
        let mut draft = Draft { options: options.clone(), stops, known: HashMap::new() };
        for side in [LEFT, RIGHT] {
            let (mut next, mut has_changed) = (0, false);
            while let Some(&option) = options[side].get(next) {
                let Some(reply) = self.reversal(side, option, &mut draft)? else {
                    next += 1;
                    continue;
                };
                options[side].swap_remove(next);
                for &bypass in self.options(reply, side)?.iter() {
                    if !options[side].contains(&bypass) {
                        options[side].push(bypass);
                    }
                }
                has_changed = true;
            }
            if has_changed {
                self.drop_dominated(side, &mut options[side])?;
            }
        }
        // 3. It may be a number with ups and a nimber.
        match self.up_star_of(options, &draft.stops) {
            Some((ups, star)) => self.number_up_star(draft.stops[LEFT].clone(), ups, star),
            None => self.intern(options, draft.stops),
        }
    }

    fn drop_dominated(&mut self, side: usize, options: &mut Vec<Form>) -> Result<()> {
        options.sort_unstable();
        options.dedup();
        let mut kept = 0;
        'options: for next in 0..options.len() {
            self.tick()?;
            let (option, mut at) = (options[next], 0);
            while at < kept {
                if self.is_as_good(side, options[at], option)? {
                    continue 'options;
                } else if self.is_as_good(side, option, options[at])? {
                    kept -= 1;
                    options[at] = options[kept];
                } else {
                    at += 1;
                }
            }
            options[kept] = option;
            kept += 1;
        }
        options.truncate(kept);
        Ok(())
    }

    fn reversal(&mut self, side: usize, option: Form, draft: &mut Draft) -> Result<Option<Form>> {
        self.tick()?;
        for &reply in self.options(option, 1 - side)?.iter() {
            if self.is_as_good_as_draft(1 - side, reply, draft)? {
                return Ok(Some(reply));
            }
        }
        Ok(None)
    }

    /// Whether the player on this side likes the form at least as well as the draft.
    fn is_as_good_as_draft(&mut self, side: usize, form: Form, draft: &mut Draft) -> Result<bool> {
        let (own, other) = (self.stops(form), &draft.stops);
        let settled = if side == LEFT { by_stops(other, own) } else { by_stops(own, other) };
        if let Some(answer) = settled.or_else(|| draft.known.get(&(side, form)).copied()) {
            return Ok(answer);
        }
        for &option in &draft.options[side] {
            if self.is_as_good(side, option, form)? {
                return Ok(false);
            }
        }
        if self.is_number(form) {
            return Ok(true);
        }
        let answer = self.deeper(|forms| Ok(forms.reversal(side, form, draft)?.is_none()))?;
        remember(&mut draft.known, (side, form), answer, &self.budget)
    }

    /// The ups and the nimber of a form with these canonical options, if it has only those and a number.
    fn up_star_of(&self, options: &[Vec<Form>; 2], stops: &[Dyadic; 2]) -> Option<(i64, u64)> {
        let part = |&option: &Form| {
            self.up_star(option).filter(|_| self.stops(option)[LEFT] == stops[LEFT])
        };
        (stops[LEFT] == stops[RIGHT]).then_some(())?;
        let parts = |side: usize| options[side].iter().map(part).collect::<Option<Vec<_>>>();
        let mut parts = [parts(LEFT)?, parts(RIGHT)?];
        parts.iter_mut().for_each(|parts| parts.sort_unstable());
        let is_nimber =
            |parts: &Vec<(i64, u64)>| parts.iter().zip(0..).all(|(&part, star)| part == (0, star));
        if parts[LEFT] == parts[RIGHT] && is_nimber(&parts[LEFT]) {
            return Some((0, parts[LEFT].len() as u64));
        }
        [(LEFT, 1), (RIGHT, -1)].into_iter().find_map(|(side, sign)| {
            match (&parts[side][..], &parts[1 - side][..]) {
                ([(0, 0), (0, 1)], [(0, 0)]) => Some((sign, 1)),
                ([(0, 0)], &[(ups, star)]) if ups * sign >= 0 => Some((ups + sign, star ^ 1)),
                _ => None,
            }
        })
    }
}
