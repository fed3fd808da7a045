//! A position as its rules' `view` draws it, and the clicks that make each move.

use serde::Serialize;

use super::play::{State, Step};
use super::{Position, Session};
use crate::engine::MoveGenerator;
use crate::game::{ErrorKind, Player, Result};
use crate::lang::{self, Value, flat_name};

/// The rest of a longer sum is left out.
const MOST_COMPONENTS: usize = 40;

/// A position, or one component of a sum.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene {
    /// Its place in the sum.
    pub component: Option<usize>,
    /// It alone.
    pub state: State,
    /// `None` if the rules have no `view`, or it draws too much.
    pub shapes: Option<Vec<Shape>>,
}

/// One call in a `view` block. What the call leaves out is empty.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Shape {
    /// `square`, `node`, `edge`, `counters` or `caption`.
    pub kind: String,
    /// What a click on it is called. The `k`th last of some counters adds `,k`.
    pub name: String,
    /// How far across it is.
    pub x: Option<i64>,
    /// How far down.
    pub y: Option<i64>,
    /// Of a square.
    pub width: Option<i64>,
    /// Of a square.
    pub height: Option<i64>,
    /// Of counters, in decimal.
    pub count: String,
    /// The names of what an edge joins.
    pub ends: [String; 2],
    /// The text on it.
    pub label: String,
    /// Its own colour.
    pub colour: String,
    /// That of a disc on a square.
    pub piece: String,
}

impl Shape {
    fn of(call: &[Value]) -> Self {
        let mut shape = Self { kind: call[0].letters(), ..Self::default() };
        for pair in call[1..].chunks(2) {
            let value = &pair[1];
            match &*pair[0].letters() {
                "name" => shape.name = flat_name(value),
                "x" => shape.x = value.as_i64(),
                "y" => shape.y = value.as_i64(),
                "width" => shape.width = value.as_i64(),
                "height" => shape.height = value.as_i64(),
                "count" => shape.count = value.to_string(),
                "start" => shape.ends[0] = flat_name(value),
                "end" => shape.ends[1] = flat_name(value),
                "label" => shape.label = value.letters(),
                "colour" => shape.colour = value.letters(),
                _ => shape.piece = value.letters(),
            }
        }
        shape
    }
}

impl Session {
    /// The position, or each of the first 40 components in which somebody can move. `gains` are what
    /// each player's moves have made so far.
    pub fn scenes(&mut self, state: &State, gains: [i128; 2]) -> Result<Vec<Scene>> {
        self.ask(&state.position, |planner| {
            let (generator, is_sum, mut scenes) =
                (planner.generator_mut(), state.position.is_sum(), Vec::new());
            let movers = &[Player::First, Player::Second]
                [..1 + usize::from(generator.variant.program().has_player)];
            for (index, part) in state.position.inner.components().iter().enumerate() {
                let mut is_shown = !is_sum;
                for &mover in movers {
                    is_shown = is_shown
                        || generator
                            .ending(&lang::Position::new(part.fields.clone(), mover))?
                            .is_none();
                }
                if scenes.len() == MOST_COMPONENTS {
                    break;
                } else if !is_shown {
                    continue;
                }
                let calls = match generator.machine.view(part, state.to_move, gains) {
                    Err(error) if error.kind() == ErrorKind::Limit => None,
                    calls => calls?,
                };
                scenes.push(Scene {
                    component: is_sum.then_some(index),
                    state: State {
                        position: Position::new(&state.position.setup, part.clone()),
                        ..state.clone()
                    },
                    shapes: calls.map(|calls| calls.iter().map(|call| Shape::of(call)).collect()),
                });
            }
            Ok(scenes)
        })
    }

    /// Each run of clicks that makes a move from this state, as names. In a sum they start with the
    /// component's place, as in `1:3`.
    pub fn clicks(&mut self, state: &State, step: &Step) -> Result<Vec<Vec<String>>> {
        self.ask(&state.position, |planner| {
            let part = &state.position.inner.components()[step.label.component.unwrap_or(0)];
            let prefix = step.label.component.map(|index| format!("{index}:")).unwrap_or_default();
            let lists = planner.generator_mut().machine.clicks(part, state.to_move, &step.label)?;
            let names = |list: &Value| {
                list.shown_items().iter().map(|it| format!("{prefix}{}", flat_name(it))).collect()
            };
            Ok(lists.iter().map(names).collect())
        })
    }
}
