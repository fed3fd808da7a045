//! Guesses the ranges that the rules do not declare, and widens them when a position escapes.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::layout::{Alphabet, Layout};
use super::shape::{Interval, Shape, bit_length};
use super::{Packed, Variant};
use crate::game::{Budget, Result};
use crate::lang::{Machine, Position, Sort, Value};

/// Steps spent on playing at random, to see how positions grow before solving again.
const SAMPLE_EFFORT: u64 = 20_000;
const SAMPLE_GAMES: usize = 8;
const SAMPLE_MOVES: usize = 64;
/// Each new letter starts the solve again, so after so many the alphabet is given up.
const MOST_NEW_LETTERS: u32 = 3;

/// A shape for each field.
#[derive(Clone)]
pub(crate) struct Guess {
    pub(super) shapes: Vec<Shape>,
    /// How often each field has escaped. It grows faster each time, so that restarts are few.
    escapes: Vec<u32>,
    /// The fields that are text, if those may be spelt in an alphabet, and the letters so far.
    texts: Vec<usize>,
    letters: BTreeSet<i64>,
    /// How often a position has escaped by a new letter.
    new_letters: u32,
}

fn is_text(sort: &Sort) -> bool {
    if let Sort::List(item) = sort { is_text(item) } else { *sort == Sort::Text }
}

fn add_letters(text: &Value, letters: &mut BTreeSet<i64>) {
    match text.as_list() {
        Some(list) => list.iter().for_each(|item| add_letters(&item, letters)),
        None => letters.extend(text.as_i64()),
    }
}

impl Guess {
    pub fn new(variant: &Variant) -> Self {
        let fields = variant.program().fields.len();
        let (texts, letters, new_letters) = Default::default();
        let (shapes, escapes) = (vec![Shape::Never; fields], vec![0; fields]);
        Self { shapes, escapes, texts, letters, new_letters }
    }

    /// The same, but a letter of a text may take only the bits that tell it from the others seen.
    pub fn with_alphabet(self, variant: &Variant) -> Self {
        let fields = variant.program().fields.iter().enumerate();
        Self { texts: fields.filter(|it| is_text(&it.1.sort)).map(|it| it.0).collect(), ..self }
    }

    /// Says whether there was one.
    pub fn drop_alphabet(&mut self) -> bool {
        !std::mem::take(&mut self.texts).is_empty()
    }

    /// Native code works faster on a short text of fixed length as it is, if the key has room.
    pub(super) fn layout(&self, has_player: bool, budget: &Budget) -> Result<Layout> {
        let plain = Layout::new(&self.shapes, has_player, budget)?;
        if self.texts.is_empty() {
            return Ok(plain);
        }
        let alphabet = |(field, shape): (usize, &Shape)| {
            let gains = plain.words > 2 || shape.fixed_cells().is_none();
            Alphabet::new(&self.letters, shape.ints()?)
                .filter(|_| gains && self.texts.contains(&field))
        };
        let alphabets: Vec<_> = self.shapes.iter().enumerate().map(alphabet).collect();
        Layout::spelt(&self.shapes, &alphabets, has_player, budget)
    }

    /// Makes room for the plain integers of another game of the same rules.
    pub fn include_integers_of(&mut self, other: &Packed) {
        for (own, field) in self.shapes.iter_mut().zip(&other.0.layout.fields) {
            if let Shape::Int(_) = field.shape {
                *own = own.hull(&field.shape);
            }
        }
    }

    /// Makes room for a position, and no more than whole bits give.
    pub fn include(&mut self, variant: &Variant, position: &Position) {
        self.texts.iter().for_each(|&it| add_letters(&position.fields[it], &mut self.letters));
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
        let (before, letters) = (self.shapes.clone(), self.letters.len());
        self.include(variant, escapee);
        self.new_letters += u32::from(self.letters.len() > letters);
        if self.new_letters > MOST_NEW_LETTERS {
            self.texts.clear();
        }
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
        // Lists that have grown get any room that the key has to spare.
        let longer = |old: Interval, new: Interval| {
            if new.high > old.high { Interval::new(0, new.high + new.high / 4 + 1) } else { new }
        };
        let words =
            |guess: &Self| Some(guess.layout(variant.program().has_player, budget).ok()?.words);
        for _ in 0..4 {
            let shapes = before.iter().zip(&self.shapes);
            let shapes =
                shapes.map(|(old, new)| old.combine(new, &|_, new| new, &longer)).collect();
            let roomier = Self { shapes, ..self.clone() };
            if words(self).is_some_and(|now| now <= 2 && words(&roomier) == Some(now)) {
                *self = roomier;
            }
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
