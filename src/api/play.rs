//! Playing a game: its start, the moves to choose from, and advice.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::data::Valuation;
use super::session::owned;
use super::{Position, Session, words};
use crate::engine::{self, MoveGenerator, RuleMoves, StepOf};
use crate::game::{Assumed, Error, ErrorKind, Kind, Outcome, Player, Result, Value};
use crate::lang::{self, Given};
use crate::load::{Underway, components, result_text};
use crate::plan::{Listing, Source, advise};

/// A position, with what else play has settled.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct State {
    /// The position.
    pub position: Position,
    /// Whose turn it is, even if positions do not hold that.
    pub to_move: Player,
    /// The cost so far, or the lead of the player to move.
    pub banked: i128,
    /// It was reached by playing moves.
    pub is_under_way: bool,
}

/// A legal move, and what it leads to.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// As [`Session::play`] reads it.
    #[serde(rename = "move")]
    pub text: String,
    /// How things stand after it; if it has `falls`, after the first.
    #[serde(flatten)]
    pub state: State,
    /// Each way that it can fall, if there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub falls: Vec<Fall>,
    #[serde(skip)]
    pub(super) label: lang::Move,
}

/// One way in which a move that draws at random can fall.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fall {
    /// Its chance, as a numerator and a denominator.
    pub chance: [u64; 2],
    /// The move with what it has drawn, such as `throw=4`.
    #[serde(flatten)]
    pub step: Step,
}

impl Step {
    /// The way that it falls, given a random number from 0 up to 1.
    #[must_use]
    pub fn throw(mut self, mut random: f64) -> Self {
        let is_drawn = |Fall { chance: [weight, total], .. }: &Fall| {
            random -= *weight as f64 / *total as f64;
            random < 0.0
        };
        match self.falls.iter().position(is_drawn).or(self.falls.len().checked_sub(1)) {
            Some(place) => self.falls.swap_remove(place).step,
            None => self,
        }
    }
}

/// A position's first moves. There may be 10^18, or a long way between two.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MoveList {
    /// In move order.
    pub moves: Vec<Step>,
    /// Some may be left out.
    pub has_more: bool,
}

/// How to go on.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Advice {
    /// A best move; in a lost position, one that holds out.
    pub step: Step,
    /// Of the position, with the distance if that came cheap.
    #[serde(flatten)]
    pub valuation: Valuation,
    /// Where that came from.
    #[serde(flatten)]
    pub source: Source,
    /// What it assumes.
    #[serde(skip_serializing_if = "Assumed::is_empty")]
    pub assumed: Assumed,
}

impl Session {
    /// The start that the settings give.
    ///
    /// # Errors
    /// If they hold a sweep, or a `require` refuses them.
    pub fn start(&mut self) -> Result<State> {
        self.start_from(|own, given| own.family.start(given))
    }

    /// The same for a position that arose in play: if every field is set, no `require` refuses it.
    pub fn resume(&mut self) -> Result<State> {
        self.start_from(|Self { family, .. }, given| match family.start_if_allowed(given)? {
            Some(start) => Ok(start),
            None if given.fields.len() == family.program.fields.len() => {
                Ok((family.game(given)?, given.partial_position(&family.program)))
            }
            None => family.start(given),
        })
    }

    /// A sum of starts, as `--sum heap=5,7,2` and `--plus heap=5` give them.
    ///
    /// # Errors
    /// As [`start`](Self::start), and if this game's positions cannot be added.
    pub fn start_sum(&mut self, sum: &[&str], plus: &[&str]) -> Result<State> {
        self.start_from(|Self { family, .. }, given| {
            let starts =
                components(&family.program, given, &owned(sum), &owned(plus), &family.budget)?;
            family.start_sum(given, starts.len(), |index, start| {
                start.reset_to(&starts[index]);
                Ok(())
            })
        })
    }

    /// Plays moves such as `take(3) take(1)`, or `3 1`; in a sum, `0:take(3)`.
    ///
    /// # Errors
    /// If one is not legal.
    pub fn play(&mut self, state: &State, moves: &str) -> Result<State> {
        self.ask(&state.position, |planner| {
            let mut underway = state.underway();
            underway.play_all(planner.generator_mut(), moves)?;
            Ok(state.at(underway))
        })
    }

    /// Reads one move as a person might type it, with or without its name and brackets: `take 0 3`.
    ///
    /// # Errors
    /// If it is not legal, or could be two moves.
    pub fn step(&mut self, state: &State, text: &str) -> Result<Step> {
        self.ask(&state.position, |planner| {
            Ok(state.step(&state.underway().find_loosely(planner.generator_mut(), text)?))
        })
    }

    /// The first legal moves: `most` of them, or as many as a quick look finds.
    pub fn moves(&mut self, state: &State, most: usize) -> Result<MoveList> {
        self.ask(&state.position, |planner| {
            let Listing { steps, has_more } =
                Listing::of(planner.generator(), &state.position.inner, most)?;
            Ok(MoveList {
                moves: engine::Step::moves(&steps).map(|it| state.step(it)).collect(),
                has_more,
            })
        })
    }

    /// A move to play.
    ///
    /// # Errors
    /// If the game is over.
    pub fn advise(&mut self, state: &State) -> Result<Advice> {
        self.ask(&state.position, |planner| {
            let (step, reply) = advise(planner, &state.position.inner)?;
            let mut valuation = Valuation::from(reply.value(state.kind()));
            valuation.distance = reply.distance.map(Some);
            Ok(Advice {
                step: state.step(&step),
                valuation,
                source: reply.source,
                assumed: reply.assumed,
            })
        })
    }

    /// The position for people: the `show` block's text, or the fields, with any board as a grid.
    pub fn show(&mut self, State { position, to_move, .. }: &State) -> Result<String> {
        self.ask(position, |planner| {
            words::shown(planner.generator_mut(), &position.inner, *to_move)
        })
    }

    /// If the game is over, its result for the player to move, with what is banked.
    pub fn result(&mut self, state: &State) -> Result<Option<Value>> {
        self.ask(&state.position, |planner| {
            let ending = planner.generator_mut().ending(&state.position.inner)?;
            let Some(ending) = ending else { return Ok(None) };
            if Value::new(state.kind(), ending) == Value::Cost(None) {
                return Ok(Some(Value::Cost(None)));
            }
            let total = i64::try_from(state.banked + i128::from(ending))
                .map_err(|_| Error::new(ErrorKind::Rules, "a total does not fit in 64 bits"))?;
            Ok(Some(Value::new(state.kind(), total)))
        })
    }

    /// The result for the player to move if play goes on for ever.
    pub fn endless_result(&mut self, state: &State) -> Result<Value> {
        self.ask(&state.position, |planner| {
            Ok(match planner.generator().traits().endless_winner {
                _ if state.kind() == Kind::Cost => Value::Cost(None),
                None => Value::Outcome(Outcome::Draw),
                Some(winner) if winner == state.to_move => Value::Outcome(Outcome::Win),
                Some(_) => Value::Outcome(Outcome::Loss),
            })
        })
    }

    fn start_from(
        &mut self,
        start: impl FnOnce(&mut Self, &Given) -> Result<(usize, lang::Position)>,
    ) -> Result<State> {
        self.call(|own| {
            let given = own.given()?;
            let (game, inner) = start(own, &given)?;
            let to_move = given.to_move(&inner);
            let position =
                Position::new(&own.family.planner(game).generator().variant.setup, inner);
            Ok(State { position, to_move, banked: 0, is_under_way: false })
        })
    }
}

impl State {
    pub(super) fn kind(&self) -> Kind {
        self.position.setup.program.kind
    }

    fn underway(&self) -> Underway {
        let position = self.position.inner.clone();
        Underway { position, to_move: self.to_move, banked: self.banked }
    }

    fn at(&self, Underway { position, to_move, banked }: Underway) -> Self {
        let position = Position::new(&self.position.setup, position);
        Self { position, to_move, banked, is_under_way: true }
    }

    /// From the results of one move.
    fn step(&self, results: &[StepOf<RuleMoves>]) -> Step {
        let mut underway = self.underway();
        underway.advance(self.kind(), results[0].clone());
        let label = results[0].label.clone();
        if let [only] = results {
            return Step {
                text: result_text(only),
                state: self.at(underway),
                falls: Vec::new(),
                label,
            };
        }
        let falls = results.iter().filter_map(|result| {
            let odds = result.luck.as_ref()?.odds;
            Some(Fall {
                chance: [odds.weight, odds.total],
                step: self.step(std::slice::from_ref(result)),
            })
        });
        Step {
            text: results[0].label.to_string(),
            state: self.at(underway),
            falls: falls.collect(),
            label,
        }
    }
}

/// As `position`, or for a sum `components`; and once it is under way, `to_move` and `banked`.
impl Serialize for State {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        let key = if self.position.is_sum() { "components" } else { "position" };
        map.serialize_entry(key, &self.position)?;
        if self.is_under_way {
            map.serialize_entry("to_move", &(self.to_move as u8))?;
            if self.kind() != Kind::Outcome {
                map.serialize_entry("banked", &self.banked)?;
            }
        }
        map.end()
    }
}
