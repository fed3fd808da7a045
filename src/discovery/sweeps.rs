//! What is swept for a guess, where that is more or less than the user gave.

use std::sync::Arc;

use super::learning::Axes;
use super::{Guesser, Guesses, Target};
use crate::game::Result;
use crate::lang::Setting;
use crate::load::{Assignment, Settings};
use crate::plan::Family;

/// About how many starts are swept if the user sweeps none.
const DEFAULT_ROWS: f64 = 1024.;
/// Where no form fits all choices of params, each gets a guess of its own if they are this few.
const MOST_GAMES: usize = 16;

fn is_param(assignment: &Assignment) -> bool {
    matches!(assignment.setting, Setting::Param(_))
}

fn written(assignment: &Assignment) -> String {
    format!("{}={}", assignment.name, assignment.text)
}

impl Guesser {
    fn parsed(&self, settings: &[String]) -> Result<Settings> {
        let Family { program, budget, .. } = &self.family;
        Settings::parse(program, settings, budget)
    }

    pub(super) fn guess_widely(&mut self, settings: &Settings) -> Result<Guesses> {
        let (mut texts, program): (Vec<_>, _) =
            (settings.list.iter().map(written).collect(), self.family.program.clone());
        let has = |setting| settings.list.iter().any(|it| it.setting == setting);
        if settings.list.iter().all(is_param) {
            // Every field is swept.
            let rows = self.rows(settings)?;
            let games = rows.len().max(1) as f64;
            if let Some(axes) = rows.first().and_then(|row| Axes::of(&row.setup)) {
                let sweeps = axes.sweeps_of((DEFAULT_ROWS / games).max(DEFAULT_ROWS / 4.));
                texts.extend(
                    sweeps.filter(|it| self.target != Target::Value || !it.starts_with("player=")),
                );
            }
        } else if program.has_player
            && !(program.puzzle || has(Setting::Player) || self.target == Target::Value)
            && program.start_player.is_none()
        {
            // No proof can do without the other player's positions.
            let both = self.parsed(&[&texts[..], &["player=0..1".into()]].concat())?;
            match self.afresh()?.guess(&both) {
                Ok(found) if !found.guesses.is_empty() => return Ok(found),
                _ => self.family.budget.poll()?,
            }
        }
        let widened =
            (texts.len() > settings.list.len()).then(|| self.parsed(&texts)).transpose()?;
        let (settings, mut each) = (widened.as_ref().unwrap_or(settings), self.afresh()?);
        let mut found = self.guess(settings)?;
        if found.guesses.is_empty() && settings.sweeps().any(|(_, it)| !is_param(it)) {
            found.guesses = each.guess_each(settings)?;
            found.near_misses.retain(|_| found.guesses.is_empty());
        }
        Ok(found)
    }

    fn afresh(&self) -> Result<Self> {
        Self::new(&self.family, self.target, self.family.budget.clone())
    }

    /// The best guess under each choice of the swept params.
    fn guess_each(&mut self, settings: &Settings) -> Result<Vec<super::Guess>> {
        let mut rows = self.rows(settings)?;
        rows.sort_by(|a, b| a.setup.params.cmp(&b.setup.params));
        rows.dedup_by(|a, b| Arc::ptr_eq(&a.setup, &b.setup) || a.setup.params == b.setup.params);
        let mut guesses = Vec::new();
        for (row, number) in rows.iter().zip(1..).filter(|_| (2..=MOST_GAMES).contains(&rows.len()))
        {
            let fixed = |it: &Assignment| match it.setting {
                Setting::Param(index) if it.is_sweep => {
                    Some(format!("{}={}", it.name, row.setup.params[index].source()))
                }
                _ => None,
            };
            let own: Vec<_> =
                settings.list.iter().map(|it| fixed(it).unwrap_or_else(|| written(it))).collect();
            let mut guesser = Self { suffix: format!("_{number}"), ..self.afresh()? };
            let mut best = guesser.guess(&self.parsed(&own)?)?.guesses.into_iter().next();
            if let Some(guess) = &mut best {
                let params: Vec<_> = settings.list.iter().filter_map(fixed).collect();
                guess.summary = format!("with {}: {}", params.join(" "), guess.summary);
            }
            guesses.extend(best);
        }
        Ok(guesses)
    }
}
