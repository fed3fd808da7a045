//! Proves that all play from a position ends.
//!
//! It finds ranges that no move leaves. Moves that change the length of a list must never come back
//! to the same lengths, and the other moves must each lower a [measure](super::measures).

use std::sync::Arc;

use hashbrown::HashMap;
use num_traits::ToPrimitive;

use super::measures::{Transition, all_make_progress};
use super::model::{Model, unproved};
use super::{Domain, EFFORT, attempt};
use crate::game::{Budget, ErrorKind, Player, Result};
use crate::lang::{List, Position, Setup, Value};
use crate::symbolic::integer::Int;
use crate::symbolic::logic::Bit;
use crate::symbolic::run::Approximation;
use crate::symbolic::symbol::{Symbol, varying_length};

const WORD: (i128, i128) = (i64::MIN as i128, i64::MAX as i128);
/// A range that has grown so often goes as far as a field can.
const MOST_WIDENINGS: u32 = 2;
/// The ways in which one move may leave items out of its lists.
const MOST_LENGTHS: usize = 256;

/// What has been proved of one game, under one allowance for all the positions asked about.
pub(crate) struct Ending {
    setup: Arc<Setup>,
    effort_left: u64,
    ranges: Vec<(i128, i128)>,
    widenings: Vec<u32>,
    /// Positions whose integers are all 0, which stand for the lengths of their lists. Each is
    /// proved within `ranges`, or is on the path that is being proved.
    shapes: HashMap<Position, bool>,
    /// End rules are costly to follow and seldom needed, so they come in only after a failure.
    heeds_ends: bool,
    has_failed: bool,
}

/// Why a shape was not proved.
enum Setback {
    /// A range has grown, so the work must be done again.
    Widened,
    Failed(crate::game::Error),
}

impl From<crate::game::Error> for Setback {
    fn from(error: crate::game::Error) -> Self {
        Self::Failed(error)
    }
}

/// The range from 0, or around 0, that takes the fewest whole bits.
fn whole_bits((low, high): (i128, i128)) -> (i128, i128) {
    let top = (1 << (i128::BITS - high.max(-low).max(0).leading_zeros()).min(63)) - 1;
    // Rules often negate a cell, so the range is even about 0 unless it is a whole word.
    let bottom = if top == WORD.1 { WORD.0 } else { -top };
    (if low < 0 { bottom } else { 0 }, top)
}

fn hull(a: (i128, i128), b: (i128, i128)) -> (i128, i128) {
    (a.0.min(b.0), a.1.max(b.1))
}

/// The value with 0 for each integer. `range` grows to hold them.
fn zeroed(value: &Value, range: &mut (i128, i128)) -> Value {
    let Some(list) = value.as_list() else {
        *range = hull(*range, value.as_i128().map_or(WORD, |n| (n, n)));
        return Value::Int(0);
    };
    List::from_values(list.iter().map(|item| zeroed(&item, range)).collect()).into()
}

/// The same for a symbol, whose integers are appended.
fn split(symbol: &Symbol, model: &Model, ints: &mut Vec<Int>) -> Result<Value> {
    if symbol.is_int() {
        ints.push(symbol.int(&model.logic)?);
        return Ok(Value::Int(0));
    }
    let items = symbol.list()?.into_iter().map(|item| split(&item, model, ints));
    Ok(List::from_values(items.collect::<Result<_>>()?).into())
}

/// Adds a child once for each choice of the optional items in its fields, with where that is made.
fn add_by_length(at: Bit, child: Vec<Symbol>, all: &mut Vec<(Bit, Vec<Symbol>)>) -> Result<()> {
    let optional = child.iter().enumerate().find_map(|(field, value)| {
        let Symbol::Picked(items) = value else { return None };
        let place = items.iter().position(|(is_there, _)| is_there.as_constant() != Some(true))?;
        Some((field, items.to_vec(), place))
    });
    if !at.is_possible()? {
        return Ok(());
    } else if all.len() > MOST_LENGTHS {
        return Err(varying_length());
    }
    let Some((field, mut items, place)) = optional else {
        all.push((at, child));
        return Ok(());
    };
    let is_there = std::mem::replace(&mut items[place].0, at.logic().constant(true));
    let (mut with, mut without) = (child.clone(), child);
    with[field] = Symbol::picked(items.clone());
    items.remove(place);
    without[field] = Symbol::picked(items);
    add_by_length(&at & &is_there, with, all)?;
    add_by_length(at & !is_there, without, all)
}

impl Ending {
    pub fn new(setup: &Arc<Setup>) -> Self {
        let fields = setup.program.fields.len();
        Self {
            setup: setup.clone(),
            effort_left: EFFORT,
            ranges: (0..fields).map(|field| setup.bounds(field).unwrap_or((0, 0))).collect(),
            widenings: vec![0; fields],
            shapes: HashMap::new(),
            heeds_ends: false,
            has_failed: false,
        }
    }

    pub fn is_proved_from(&mut self, position: &Position, budget: &Budget) -> Result<bool> {
        if self.has_failed {
            return Ok(false);
        }
        let mut fields = Vec::new();
        for (field, value) in position.fields.iter().enumerate() {
            let mut range = self.ranges[field];
            fields.push(zeroed(value, &mut range));
            if range != self.ranges[field] {
                self.ranges[field] = whole_bits(range);
                self.shapes.clear();
            }
        }
        let shape = Position::new(fields, Player::First);
        if self.shapes.contains_key(&shape) {
            return Ok(true);
        }
        let allowance = budget.with_effort(self.effort_left);
        let proved = attempt(&allowance, || self.prove(&shape, &allowance));
        self.effort_left = allowance.effort_left();
        if matches!(proved, Ok(Ok(()))) {
            return Ok(true);
        } else if proved.is_ok() && !self.heeds_ends && !self.setup.program.ends.is_empty() {
            *self =
                Self { heeds_ends: true, effort_left: self.effort_left, ..Self::new(&self.setup) };
            return self.is_proved_from(position, budget);
        }
        self.shapes.clear();
        self.has_failed = proved.is_ok();
        proved.map(|_| false)
    }

    fn prove(&mut self, shape: &Position, allowance: &Budget) -> Result<()> {
        loop {
            match self.visit(shape, allowance) {
                Ok(()) => return Ok(()),
                Err(Setback::Widened) => self.shapes.clear(),
                Err(Setback::Failed(error)) => return Err(error),
            }
        }
    }

    fn visit(&mut self, shape: &Position, allowance: &Budget) -> std::result::Result<(), Setback> {
        match self.shapes.get(shape) {
            Some(true) => return Ok(()),
            Some(false) => return Err(unproved("a list can come back to its length").into()),
            None => self.shapes.insert(shape.clone(), false),
        };
        for next in self.examine(shape, allowance)? {
            self.visit(&next, allowance)?;
        }
        self.shapes.insert(shape.clone(), true);
        Ok(())
    }

    /// Proves that play cannot keep to this shape for ever, and gives the shapes that it can go to.
    fn examine(
        &mut self,
        shape: &Position,
        allowance: &Budget,
    ) -> std::result::Result<Vec<Position>, Setback> {
        let setup = self.setup.clone();
        let domain = Domain { shape: shape.clone(), ranges: self.ranges.clone() };
        let mut model = Model::new(&setup, &domain, allowance)?;
        model.run.approximation = Some(Approximation::new(model.unknowns.clone()));
        let fields = model.fields(&model.values());
        let (mut transitions, mut next_shapes) = (Vec::new(), Vec::new());
        let mut reached = self.ranges.clone();
        for player in model.players() {
            model.run.player = player.into();
            let open = self.open_positions(&mut model, &fields)?;
            for branch in model.moves(&fields, &open)? {
                let mut children = Vec::new();
                for (made, child) in branch.children {
                    add_by_length(made & &branch.legal, child, &mut children)?;
                }
                for (at, child) in children {
                    let (mut ints, mut lengths) = (Vec::new(), Vec::new());
                    for (field, value) in child.iter().enumerate() {
                        let first = ints.len();
                        lengths.push(split(value, &model, &mut ints)?);
                        if setup.bounds(field).is_none() {
                            include(&mut reached[field], &ints[first..], &at)?;
                        }
                    }
                    let next = Position::new(lengths, Player::First);
                    if next == *shape {
                        transitions.push(Transition::new(&model, at, ints));
                    } else if at.is_possible()? && !next_shapes.contains(&next) {
                        next_shapes.push(next);
                    }
                }
            }
        }
        if reached != self.ranges {
            self.widen(&reached);
            return Err(Setback::Widened);
        }
        let is_open_ended =
            |field: usize| setup.bounds(field).is_none() && domain.ranges[field].1 == WORD.1;
        if !all_make_progress(&model, transitions, &is_open_ended)? {
            return Err(unproved("no measure was found that every move lowers").into());
        }
        Ok(next_shapes)
    }

    /// At least those at which no end rule holds.
    fn open_positions(&self, model: &mut Model, fields: &[Symbol]) -> Result<Bit> {
        let mut open = model.logic.constant(true);
        let early = if self.heeds_ends { model.program.ends_around_moves().0 } else { &[] };
        for rule in early {
            if !open.is_possible()? {
                break;
            }
            model.run.begin(&open, fields, &[], rule.condition.locals);
            match model.run.truth(&rule.condition.expr) {
                Ok(ends) => open = open & !ends,
                Err(error) if error.kind() == ErrorKind::Unsupported => {}
                Err(error) => return Err(error),
            }
        }
        Ok(open)
    }

    fn widen(&mut self, reached: &[(i128, i128)]) {
        for (field, &range) in reached.iter().enumerate() {
            if range != self.ranges[field] {
                self.widenings[field] += 1;
                let is_restless = self.widenings[field] > MOST_WIDENINGS;
                self.ranges[field] =
                    if is_restless { whole_bits((range.0, WORD.1)) } else { range };
            }
        }
    }
}

/// Makes a range of whole bits hold what these integers can be at some positions. What is beyond 64
/// bits is an error, and so no move.
fn include(range: &mut (i128, i128), ints: &[Int], at: &Bit) -> Result<()> {
    for n in ints {
        let width = 1 + (i128::BITS - range.1.leading_zeros()) as usize;
        let plainly_fits = n.bits()?.width() <= width
            && (range.0 == WORD.0 || n.is_negative().as_constant() == Some(false));
        if plainly_fits || !at.is_possible()? {
            continue;
        }
        let low = n.least(at)?.0.to_i128().unwrap_or(WORD.0);
        let high = (-n.negated().least(at)?.0).to_i128().unwrap_or(WORD.1);
        *range = whole_bits(hull(*range, (low, high)));
    }
    Ok(())
}
