//! Positions as lists of integers, and native code that lists the children of one.

use crate::compile::Variant;
use crate::compile::layout::{Layout, Slot, item_slots};
use crate::compile::native::{FEWEST_STEPS, Native};
use crate::compile::runtime::Context;
use crate::compile::shape::{Interval, Shape};
use crate::compile::translate::{Entry, Status};
use crate::game::{Budget, Result};
use crate::lang::{Position, Value};

/// No table reaches beyond these.
const COORDINATES: Interval = Interval::new(-(1 << 40), 1 << 40);

/// A position's coordinates are its integers in reading order, and then any `player`.
pub(crate) struct Prober {
    pub(super) variant: Variant,
    /// Native code has its address.
    pub(super) layout: Box<Layout>,
    slots: Vec<(Slot, Interval)>,
    native: Option<Native>,
    context: Context,
    keys: Vec<u64>,
    weights: Vec<i64>,
    /// For the columns that nothing here reads.
    spare: Vec<i64>,
    /// The place in `keys` of each child, or of each part of one.
    children: Vec<usize>,
    is_over: bool,
}

impl Prober {
    /// For positions whose lists are as long as this one's. The reason, if there is none, is worded
    /// to follow "since".
    pub fn new(
        variant: &Variant,
        like: &Position,
        budget: &Budget,
    ) -> Result<Result<Self, &'static str>> {
        let (mut shapes, has_player) = (Vec::new(), variant.program().has_player);
        let mut count = usize::from(has_player);
        for (field, value) in like.fields.iter().enumerate() {
            let declared = variant.setup.bounds(field).map(|(low, high)| Interval::new(low, high));
            let range = declared.unwrap_or(COORDINATES).meet(COORDINATES);
            let Some((shape, range)) = Shape::of(value).zip(range) else {
                return Ok(Err("its numbers are too large"));
            };
            count = count.saturating_add(shape.fixed_cells().unwrap_or(usize::MAX));
            shapes.push(shape.with_ints(range));
        }
        if !(1..=super::MOST_COORDINATES).contains(&count) {
            return Ok(Err("a position is not a few integers"));
        } else if !Native::suits(budget) {
            return Ok(Err("--steps is too low for native code"));
        }
        let (layout, mut slots) = (Box::new(Layout::new(&shapes, has_player, budget)?), Vec::new());
        layout.fields.iter().for_each(|field| add_slots(&field.shape, &field.slots, &mut slots));
        slots.extend(layout.player.map(|slot| (slot, Interval::BOOL)));
        // A loop may never end in a cell that play does not reach.
        let (variant, context) = (variant.clone(), Context::new(budget.with_steps(FEWEST_STEPS)));
        let (native, keys, weights, spare, children, is_over) = Default::default();
        Ok(Ok(Self {
            variant,
            layout,
            slots,
            native,
            context,
            keys,
            weights,
            spare,
            children,
            is_over,
        }))
    }

    /// The least and the greatest value that each coordinate may have.
    pub fn limits(&self) -> Vec<(i64, i64)> {
        self.slots.iter().map(|(_, range)| (range.low as i64, range.high as i64)).collect()
    }

    /// What a user would call each coordinate.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (field, layout) in self.variant.program().fields.iter().zip(&self.layout.fields) {
            match layout.shape {
                Shape::Int(_) => names.push(field.name.clone()),
                _ => names.extend(
                    (0..layout.shape.fixed_cells().unwrap_or(0))
                        .map(|at| format!("{}[{at}]", field.name)),
                ),
            }
        }
        names.extend(self.layout.player.map(|_| "player".into()));
        names
    }

    /// False if its lists have other lengths, or a number is too large.
    pub fn read(&self, position: &Position, coordinates: &mut Vec<i64>) -> bool {
        coordinates.clear();
        let mut fields = self.layout.fields.iter().zip(&position.fields);
        let fits = fields.all(|(field, value)| flatten(&field.shape, value, coordinates));
        coordinates.extend(self.layout.player.map(|_| position.player as i64));
        fits && position.parts.is_none()
    }

    /// The key of a position, unless a coordinate is out of its limits.
    fn key(&self, coordinates: &[i64]) -> Option<Vec<u64>> {
        let mut key = vec![0; self.layout.words];
        let mut slots = self.slots.iter().zip(coordinates);
        slots
            .all(|(&(slot, range), &value)| slot.write(&mut key, range, value.into()))
            .then_some(key)
    }

    /// Lists a position's first children, or their parts, and says how many. `None` if the rules fail
    /// there, or lead to a position that has no coordinates.
    pub fn expand(&mut self, coordinates: &[i64], most: usize) -> Result<Option<usize>> {
        if self.native.is_none() {
            let entries = [Entry::Expand(&self.layout)];
            self.native = Native::compile(&self.variant.setup, &entries, &self.context.budget);
        }
        let Some((native, key)) = self.native.as_ref().zip(self.key(coordinates)) else {
            return self.context.budget.poll().map(|()| None);
        };
        if self.weights.len() < most {
            self.context.budget.admit((8 * most * (key.len() + 4)) as u64)?;
            (self.keys, self.weights) = (vec![0; most * key.len()], vec![0; most]);
            self.spare = vec![0; 2 * most];
        }
        // SAFETY: no call is running.
        unsafe { self.context.reset() };
        let (registers, spare) = (&mut self.context.registers, self.spare.as_mut_ptr());
        (registers.children, registers.keys) = (most, self.keys.as_mut_ptr().expose_provenance());
        registers.weights = self.weights.as_mut_ptr().expose_provenance();
        (registers.again, registers.prefers) =
            (spare.expose_provenance(), spare.expose_provenance());
        // SAFETY: the key has the layout's length, and each column has room for `most` children.
        let Some(status) = (unsafe { native.call(0, &mut self.context, key.as_ptr()) }) else {
            return self.context.error.take().map_or(Ok(None), Err);
        };
        let written =
            if status == Status::End as i64 { 0 } else { self.context.registers.children };
        self.is_over = written == 0;
        self.children.clear();
        if self.variant.program().draw.is_some() {
            // A table sees to a result that changes nothing.
            let keys = self.keys.chunks_exact(key.len()).take(written).enumerate();
            self.children.extend(keys.filter(|it| it.1 != key).map(|it| it.0));
        } else if self.variant.program().part.is_none() {
            self.children.extend(0..written);
        } else {
            // A move's first weight counts its parts, and one with none has a placeholder. The last
            // move may be cut short, and then its weight is 0.
            let mut at = 0;
            while at < written {
                let parts = self.weights[at] as usize;
                self.children.extend(at..written.min(at + parts));
                at += parts.max(1);
            }
        }
        Ok(Some(self.children.len()))
    }

    /// Loop steps in all the expansions so far.
    pub fn steps_run(&self) -> u64 {
        self.context.steps_run()
    }

    /// Whether the position that was just expanded is a finished game.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    pub fn position(&self, coordinates: &[i64]) -> Option<Position> {
        Some(self.layout.unpack(&self.key(coordinates)?))
    }

    /// One coordinate of a child that was just listed.
    #[inline]
    pub fn coordinate(&self, child: usize, coordinate: usize) -> i64 {
        let (slot, range) = self.slots[coordinate];
        slot.read(&self.keys[self.children[child] * self.layout.words..], range) as i64
    }

    pub fn write_child(&self, child: usize, coordinates: &mut [i64]) {
        coordinates.iter_mut().enumerate().for_each(|(at, to)| *to = self.coordinate(child, at));
    }

    /// What the move to a child gains or costs.
    pub fn weight(&self, child: usize) -> i64 {
        self.weights[self.children[child]]
    }
}

fn add_slots(shape: &Shape, slots: &[Slot], all: &mut Vec<(Slot, Interval)>) {
    match shape {
        Shape::Never => {}
        Shape::Int(range) => all.push((slots[0], *range)),
        Shape::List(len, item) => {
            item_slots(item, slots).take(len.high as usize).for_each(|it| add_slots(item, it, all));
        }
    }
}

fn flatten(shape: &Shape, value: &Value, coordinates: &mut Vec<i64>) -> bool {
    match (shape, value.as_list(), value.as_i64()) {
        (Shape::List(len, item), Some(list), _) => {
            len.contains(list.len() as i128)
                && list.iter().all(|it| flatten(item, &it, coordinates))
        }
        (Shape::Int(range), _, Some(number)) => {
            coordinates.push(number);
            range.contains(number.into())
        }
        _ => false,
    }
}
