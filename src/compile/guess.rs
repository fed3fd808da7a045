//! Guesses the ranges that the rules do not declare, and widens them when a position escapes.

use std::ops::ControlFlow;

use super::Variant;
use super::shape::{Interval, Shape, bit_length};
use crate::game::Budget;
use crate::lang::{Machine, Position};

/// Steps spent on playing at random, to see how positions grow before solving again.
const SAMPLE_EFFORT: u64 = 20_000;
const SAMPLE_GAMES: usize = 8;
const SAMPLE_MOVES: usize = 64;

/// A shape for each field.
#[derive(Clone)]
pub(crate) struct Guess {
    pub(super) shapes: Vec<Shape>,
    /// How often each field has escaped. It grows faster each time, so that restarts are few.
    escapes: Vec<u32>,
}

impl Guess {
    pub fn new(variant: &Variant) -> Self {
        let fields = variant.program().fields.len();
        Self { shapes: vec![Shape::Never; fields], escapes: vec![0; fields] }
    }

    /// Makes room for a position, and no more than whole bits give.
    pub fn include(&mut self, variant: &Variant, position: &Position) {
        for (index, value) in position.fields.iter().enumerate() {
            let seen = self.shapes[index].hull(&Shape::of(value).unwrap_or(Shape::Never));
            self.shapes[index] = match (variant.setup.bounds(index), seen.ints()) {
                (Some((low, high)), _) => seen.with_ints(Interval::new(low, high)),
                (None, Some(ints)) => seen.with_ints(whole_bits(ints, 0)),
                (None, None) => seen,
            };
        }
    }

    /// Makes room for a position that did not fit, and for others like it.
    pub fn widen(&mut self, variant: &Variant, escapee: &Position, budget: &Budget) {
        let before = self.shapes.clone();
        self.include(variant, escapee);
        if self.escapes.iter().all(|&escapes| escapes == 0) {
            self.include_random_games(variant, escapee, budget);
        }
        for ((old, new), escapes) in before.iter().zip(&mut self.shapes).zip(&mut self.escapes) {
            let (times, is_scalar) = (*escapes, new.depth() == 0);
            let ints = |old: Interval, new: Interval| match times {
                _ if old == new => new,
                1.. if is_scalar => whole_bits(new, new.bits().div_ceil(4).max(times)),
                _ => whole_bits(new, times / 2),
            };
            let lengths = |old: Interval, new: Interval| {
                let spare =
                    if new.high > old.high { new.high * i128::from(times.min(4)) / 4 } else { 0 };
                Interval::new(if old == new { new.low } else { 0 }, new.high + spare)
            };
            *escapes += u32::from(old != new);
            *new = old.combine(new, &ints, &lengths);
        }
    }

    /// Errors are left for the solver to meet.
    fn include_random_games(&mut self, variant: &Variant, start: &Position, budget: &Budget) {
        let mut machine = Machine::new(variant.setup.clone(), budget.with_effort(SAMPLE_EFFORT));
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..SAMPLE_GAMES {
            let mut position = start.clone();
            while let Ok(None) = machine.ending(&position) {
                let (mut next, mut moves) = (None, 0);
                let played = machine.children(&position, &mut |played| {
                    moves += 1;
                    if random.usize(..moves) == 0 {
                        next = random.choice(played.position.components()).cloned();
                    }
                    if moves < SAMPLE_MOVES {
                        ControlFlow::Continue(())
                    } else {
                        ControlFlow::Break(())
                    }
                });
                let (Ok(()), Some(next)) = (played, next) else { break };
                self.include(variant, &next);
                position = next;
            }
        }
    }
}

/// The range from 0, or around 0, that takes the fewest bits plus `spare`.
fn whole_bits(range: Interval, spare: u32) -> Interval {
    let top = (1 << (bit_length(range.high.max(!range.low)) + spare).min(63)) - 1;
    Interval::new(if range.low < 0 { !top } else { 0 }, top)
}
