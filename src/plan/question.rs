//! What the planner is asked, and what it replies.

use std::fmt;
use std::sync::Arc;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::engine::{Analyst, Answered, Expected, MoveGenerator, Unanswered, ValuedMove, Values};
use crate::game::{Assumed, Goal, Kind, Theorem, Traits, Value, Worth};
use crate::text::counted;

/// Where an answer came from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// The engine solved the position.
    Engine,
    /// A saved table holds it.
    Table,
    /// A closed form gave it.
    #[non_exhaustive]
    Theory {
        /// The theory's name.
        name: Arc<str>,
        /// On how many positions it agreed with the engine.
        checked: u64,
        /// Whether the claims that answered were also checked with the params of this question.
        checked_params: bool,
        /// It was proved for this position. Otherwise it is assumed.
        proved: bool,
        /// If it was found from the rules alone, what it says: comments and perhaps a `theory` block,
        /// which can be pasted into them.
        theorem: Option<Arc<str>>,
    },
}

impl Source {
    /// `engine`, `table` or `theory`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Engine => "engine",
            Self::Table => "table",
            Self::Theory { .. } => "theory",
        }
    }

    pub(crate) fn of(theorem: &Theorem) -> Self {
        let (name, theorem) = (theorem.name.clone(), Some(theorem.text.clone()));
        Self::Theory { name, checked: 0, checked_params: true, proved: true, theorem }
    }

    /// Adds it to a list that has each source once, with the weakest check that a theory had.
    pub(crate) fn add_to(&self, sources: &mut Vec<Source>) {
        let same = sources.iter_mut().find(|known| match (&**known, self) {
            (Self::Theory { name, .. }, Self::Theory { name: other, .. }) => name == other,
            (known, _) => known == self,
        });
        match (same, self) {
            (Some(known), Self::Theory { checked_params: false, .. }) => known.clone_from(self),
            (Some(_), _) => {}
            (None, _) => sources.push(self.clone()),
        }
    }
}

/// Worded to follow "from".
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self::Theory { name, checked, checked_params, proved, theorem } = self else {
            return write!(f, "the {}", self.name());
        };
        if theorem.is_some() {
            return write!(f, "theory `{name}`, which was found from the rules and proved");
        } else if *proved {
            return write!(f, "theory `{name}`, which is proved");
        }
        if *checked == 0 {
            return write!(f, "theory `{name}`, which is assumed");
        }
        let positions = counted(checked, "position");
        let params = if *checked_params { "" } else { ", and not again with these params" };
        write!(
            f,
            "theory `{name}`, which is assumed, and was checked against the engine on {positions}{params}"
        )
    }
}

/// As `{"source": name}`, with a theory's details under `theory`.
impl Serialize for Source {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("source", self.name())?;
        if let Self::Theory { name, checked, checked_params, proved, theorem } = self {
            let mut theory = serde_json::json!({
                "name": **name, "checked": checked, "checked_params": checked_params,
                "proved": proved,
            });
            if let Some(theorem) = theorem {
                theory["theorem"] = (**theorem).into();
            }
            map.serialize_entry("theory", &theory)?;
        }
        map.end()
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Best {
    #[default]
    NotWanted,
    /// A theory's value is worth having even without a move.
    IfKnown,
    Required,
}

/// What is wanted besides the value.
#[derive(Clone, Copy, Default)]
pub(crate) struct Question {
    pub distance: bool,
    pub grundy: bool,
    pub best: Best,
    pub moves: bool,
    pub line: bool,
    /// A Grundy value may be one of a game that cycles, and so be infinite, or promise no end.
    pub allows_loops: bool,
    /// In a game of chance, if it is not what the planner was made with.
    pub exactness: Option<super::Exactness>,
}

impl Question {
    /// The value and, if it is known, a best move.
    pub fn of_move() -> Self {
        Self { best: Best::IfKnown, ..Self::default() }
    }

    /// Adds what the engine finds anyway.
    pub fn with_unasked(self, traits: Traits) -> Self {
        Self { grundy: self.grundy || traits.adds_grundy(), ..self }
    }

    /// What must be solved for. The first gives the value.
    pub fn goals(self, kind: Kind) -> &'static [Goal] {
        match (self.distance, self.grundy, kind) {
            (true, true, _) => &[Goal::Distance, Goal::Grundy],
            (true, false, _) => &[Goal::Distance],
            (false, true, _) => &[Goal::Grundy],
            (false, false, Kind::Outcome) => &[Goal::Outcome],
            (false, false, Kind::Score) => &[Goal::Score],
            (false, false, Kind::Cost) => &[Goal::Cost],
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Reply<M> {
    pub worth: Worth,
    /// In a game of chance, where `worth` means nothing.
    pub expected: Option<Box<Expected>>,
    /// If it was asked for, and there is one.
    pub distance: Option<u64>,
    pub grundy: Option<i64>,
    /// Those of an infinite Grundy value.
    pub exits: Option<Vec<u64>>,
    pub best_move: Option<M>,
    /// There may be a best move, but the method that answered does not know one.
    pub move_unknown: bool,
    pub moves: Option<Vec<ValuedMove<M>>>,
    pub line: Option<Vec<M>>,
    pub source: Source,
    pub assumed: Assumed,
    /// As [`Values::reach`].
    pub reach: Option<usize>,
}

impl<M> Reply<M> {
    pub fn value(&self, kind: Kind) -> Value {
        self.expected
            .as_ref()
            .map_or(Value::new(kind, self.worth.value), |it| Value::Expected(it.expectation))
    }

    /// Just a value, from the engine.
    pub fn of(worth: Worth) -> Self {
        Self {
            worth,
            expected: None,
            distance: None,
            grundy: None,
            exits: None,
            best_move: None,
            move_unknown: false,
            moves: None,
            line: None,
            source: Source::Engine,
            assumed: Assumed::default(),
            reach: None,
        }
    }
}

/// What some replies rest on, taken together.
#[derive(Clone, Default)]
pub(crate) struct Grounds {
    pub sources: Vec<Source>,
    pub assumed: Assumed,
}

impl Grounds {
    /// An answer is only as sure as its weakest source.
    pub fn source(&self) -> Source {
        let theory = self.sources.iter().find(|source| matches!(source, Source::Theory { .. }));
        let only = if let [only] = &self.sources[..] { Some(only) } else { None };
        theory.or(only).cloned().unwrap_or(Source::Engine)
    }

    pub fn add<M>(&mut self, reply: &Reply<M>) {
        reply.source.add_to(&mut self.sources);
        self.assumed.add_all(&reply.assumed);
    }
}

/// Answers a question from one source of values.
pub(crate) fn reply<R: MoveGenerator>(
    generator: &mut R,
    values: &mut dyn Values<R>,
    position: &R::Position,
    question: Question,
) -> Answered<Reply<R::Move>> {
    let goal = if question.distance { Goal::Distance } else { Goal::of(generator.traits().kind) };
    let mut analyst = Analyst { generator, values, goal, with_grundy: question.grundy };
    let mut reply = Reply::of(analyst.worth(position)?);
    reply.grundy = analyst.grundy(position)?;
    reply.reach = analyst.values.reach(position);
    if question.best != Best::NotWanted {
        match analyst.best_move(position) {
            Err(Unanswered::Declined(_)) if question.best == Best::IfKnown => {
                reply.move_unknown = true;
            }
            best => reply.best_move = best?.map(|step| step.label),
        }
    }
    if question.distance {
        reply.distance = analyst.values.distance(position)?;
    }
    if question.moves {
        reply.moves = Some(analyst.valued_moves(position)?);
    }
    if question.line {
        reply.line = Some(analyst.line(position)?);
    }
    Ok(reply)
}
