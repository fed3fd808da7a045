//! Plays some games, to see which box they stay in and in which order it can be filled.
//!
//! It runs the rules and does not read them. What it finds is only a guess, which the table then
//! tests.

use super::hull::Hull;
use super::{NO_ORDER, RULES_FAIL, TOO_LARGE};
use crate::compile::table::{Form, Prober};
use crate::game::{Answered, Budget, Result};

/// Moves that are listed at a position, and of those, how many are weighed for the next.
const MOST_LISTED: usize = 1 << 12;
const MOST_WEIGHED: usize = 48;
/// Games that aim at no one coordinate are played until there have been so many moves.
const ENOUGH_MOVES: usize = 5_000;
const LONGEST_GAME: usize = 40_000;
/// A game leaps ahead once it has made the same move so often, or has gone on for so long.
const STEADY: usize = 24;
const LONG: usize = 20_000;
const CELLS_SAMPLED: usize = 96;

#[derive(Clone)]
pub(super) struct Survey {
    pub hull: Hull,
    random: fastrand::Rng,
    /// A leap may pass an end that play would have met.
    pub may_leap: bool,
    moves_made: usize,
    /// In moves, those leapt included.
    pub longest_game: i64,
    pub greatest_weight: u64,
}

/// What sampled cells are like.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    /// The share of the box that is in the hull.
    pub filled: f64,
    pub moves: f64,
    /// Of loops in the rules.
    pub steps: f64,
}

impl Survey {
    pub fn new(hull: Hull) -> Self {
        let random = fastrand::Rng::with_seed(0);
        Self { hull, random, may_leap: true, moves_made: 0, longest_game: 0, greatest_weight: 0 }
    }

    /// Plays games that take each form as far as they can either way, and some at random.
    pub fn explore(&mut self, prober: &mut Prober, start: &[i64], budget: &Budget) -> Answered<()> {
        self.hull.add_point(start);
        let (forms, enough) = (self.hull.forms().to_vec(), self.moves_made + ENOUGH_MOVES);
        for game in 0..4 * forms.len() + 8 {
            if game >= 2 * start.len() && self.moves_made > enough {
                break;
            }
            let sign = if game % 2 == 0 { 1 } else { -1 };
            let aim = forms[game / 2 % forms.len()].iter().map(|&(it, factor)| (it, sign * factor));
            let whim = if game < 2 * forms.len() { 0.0 } else { self.random.f64() };
            let moves_before = self.moves_made;
            self.play(prober, start, &aim.collect(), whim, budget)?;
            // A long game may have had no time to reach the end.
            if self.moves_made - moves_before >= LONGEST_GAME && game > 4 {
                break;
            }
        }
        Ok(())
    }

    /// Makes the move that raises `aim` the most, or with the chance `whim` any.
    fn play(
        &mut self,
        prober: &mut Prober,
        start: &[i64],
        aim: &Form,
        whim: f64,
        budget: &Budget,
    ) -> Answered<()> {
        let (mut at, mut child, mut last_step) = (start.to_vec(), start.to_vec(), Vec::new());
        let (mut streak, mut since, mut length, mut has_leapt) = (0, start.to_vec(), 0, false);
        for moves in 1..=LONGEST_GAME {
            let count = match prober.expand(&at, MOST_LISTED)? {
                None if !has_leapt => return Err(RULES_FAIL),
                None | Some(0) => break,
                Some(count) => count,
            };
            let chosen = self.choose(prober, count, aim, whim);
            for sampled in
                [0, count - 1, self.random.usize(..count)].into_iter().take(count).chain([chosen])
            {
                prober.write_child(sampled, &mut child);
                self.hull.add_move(&at, &child);
                self.greatest_weight =
                    self.greatest_weight.max(prober.weight(sampled).unsigned_abs());
            }
            let step: Vec<_> = child.iter().zip(&at).map(|(to, from)| to - from).collect();
            if step != last_step && moves < LONG && at.len() > 1 {
                (streak, last_step) = (0, step);
                since.clone_from(&at);
            }
            at.clone_from(&child);
            (streak, length, self.moves_made) =
                (streak + 1, length + 1, self.moves_made + 1 + count / 64);
            if streak >= STEADY && self.may_leap {
                if moves >= LONG {
                    // What has only wandered, as a remainder does, stays where it is.
                    for ((since, &now), first) in since.iter_mut().zip(&at).zip(start) {
                        if now.abs_diff(*first) < LONG as u64 / 8 {
                            *since = now;
                        }
                    }
                }
                let times = self.leap(prober, &since, &mut at)?;
                (length, has_leapt) = (length + times * streak as i64, has_leapt || times > 0);
                streak = 0;
                since.clone_from(&at);
            }
            if moves.is_multiple_of(256) {
                self.review(budget)?;
            }
        }
        self.longest_game = self.longest_game.max(length);
        self.review(budget)
    }

    fn choose(&mut self, prober: &Prober, count: usize, aim: &Form, whim: f64) -> usize {
        if self.random.f64() < whim {
            return self.random.usize(..count);
        }
        let height = |&child: &usize| -> i64 {
            aim.iter().map(|&(it, factor)| factor * prober.coordinate(child, it)).sum()
        };
        let weighed = (0..count).step_by(count.div_ceil(MOST_WEIGHED)).chain([count - 1]);
        weighed.max_by_key(height).unwrap_or(0)
    }

    /// Goes on the way that play has gone since `from`, for as long as there are moves and no
    /// coordinate passes 0. Says how many times as far that was.
    fn leap(&mut self, prober: &mut Prober, from: &[i64], at: &mut Vec<i64>) -> Result<i64> {
        let way: Vec<_> = at.iter().zip(from).map(|(to, from)| to - from).collect();
        let (mut times, mut stride, mut is_speeding) = (0, i64::from(from != at), true);
        while (1..1 << 40).contains(&stride) {
            let further = at
                .iter()
                .zip(&way)
                .map(|(&at, &way)| at.saturating_add(stride.saturating_mul(way)));
            let further: Vec<_> = further.collect();
            let keeps_signs = further
                .iter()
                .zip(&*at)
                .all(|(new, old)| new == old || new.signum() == old.signum());
            if keeps_signs && prober.expand(&further, 4)? > Some(0) {
                (*at, times) = (further, times + stride);
            } else {
                is_speeding = false;
            }
            stride = if is_speeding { 2 * stride } else { stride / 2 };
        }
        self.hull.add_point(at);
        Ok(times)
    }

    fn review(&self, budget: &Budget) -> Answered<()> {
        budget.poll()?;
        if self.hull.is_too_large() {
            return Err(TOO_LARGE);
        }
        self.hull.order().map(drop).ok_or(NO_ORDER)
    }

    /// Makes room for where the moves from its edges lead, if that takes little. Games that were
    /// not played are then likely to stay inside too.
    pub fn pad(&mut self, prober: &mut Prober) -> Result<()> {
        let mut padded = self.hull.clone();
        for _ in 0..4 * CELLS_SAMPLED {
            let mut point = self.hull.random_point(&mut self.random);
            if !self.hull.contains(&point) {
                continue;
            }
            let coordinate = self.random.usize(..point.len());
            let (down, up) = self.hull.slack(&point, coordinate);
            point[coordinate] += if self.random.bool() { up } else { -down };
            let count = prober.expand(&point, MOST_LISTED)?.unwrap_or(0);
            for child in (0..count).step_by(count.div_ceil(8).max(1)).chain(count.checked_sub(1)) {
                prober.write_child(child, &mut point);
                padded.add_point(&point);
            }
        }
        if padded.volume() <= 2.5 * self.hull.volume() {
            self.hull = padded;
        }
        self.hull.add_margins();
        Ok(())
    }

    pub fn sample(&mut self, prober: &mut Prober) -> Result<Sample> {
        let (mut inside, mut moves) = (0, 0);
        let steps_before = prober.steps_run();
        for _ in 0..CELLS_SAMPLED {
            let point = self.hull.random_point(&mut self.random);
            if self.hull.contains(&point) {
                (inside, moves) =
                    (inside + 1, moves + prober.expand(&point, MOST_LISTED)?.unwrap_or(0));
            }
        }
        let inside = f64::from(inside.max(1));
        Ok(Sample {
            filled: inside / CELLS_SAMPLED as f64,
            moves: (moves as f64 / inside).max(1.0),
            steps: (prober.steps_run() - steps_before) as f64 / inside,
        })
    }
}
