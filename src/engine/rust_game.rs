//! A [`Game`] written in Rust as the engine sees it. Its positions are interned, and a move is
//! named by the position that it leads to.

use std::cmp::Ordering;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::keys::{Keying, Opened};
use super::rust_chance::InternedChance;
use super::{Engine, MoveGenerator, Step, StepOf};
use crate::game::{
    Budget, Children, Codec, Edge, Error, ErrorKind, Expanded, Expander, Game, Kind, Luck, Moves,
    Odds, Pace, Player, Result, Space, Traits, Worth,
};
use crate::schedule::Method;
use crate::solve::{Interner, Solver};

/// A claimed move is looked for among this many. Past them, the theory's check vouches for it.
const MOST_SEARCHED: usize = 1 << 20;

pub(crate) struct RustMoves<G: Game> {
    pub game: Arc<G>,
    /// Whether [`Game::canonical`] is used.
    pub symmetric: bool,
    pub misere: bool,
    budget: Budget,
    moves: Moves<G::Position>,
}

impl<G: Game> RustMoves<G> {
    pub fn new(game: Arc<G>, budget: Budget) -> Self {
        Self {
            game,
            symmetric: true,
            misere: false,
            budget,
            moves: Moves {
                children: Vec::new(),
                weights: Vec::new(),
                end: None,
                is_amount: false,
                limit: 0,
                is_full: false,
            },
        }
    }

    /// The position that stands for this one.
    pub fn canonical(&self, position: G::Position) -> G::Position {
        if self.symmetric { self.game.canonical(position) } else { position }
    }

    /// The children that have just been listed, as the results of moves.
    fn results(&mut self) -> Vec<StepOf<Self>> {
        let (mut steps, mut children) = (Vec::new(), self.moves.children.drain(..));
        for weights in self.moves.weights.chunk_by(|_, next| !next.1) {
            let total = weights.iter().map(|it| u64::from(it.0)).sum();
            let (before, mut label) = (steps.len(), None);
            for (&(weight, _), (child, edge)) in weights.iter().zip(&mut children) {
                let label = label.get_or_insert_with(|| child.clone()).clone();
                let odds = Odds { weight: weight.into(), total };
                let luck = Some(Box::new(Luck {
                    odds,
                    is_first: steps.len() == before,
                    draws: String::new(),
                }));
                steps.extend((weight > 0).then_some(Step { label, child, edge, prefer: 0, luck }));
            }
        }
        steps
    }

    /// Leaves the first `limit` children in `moves`.
    fn expand(&mut self, position: &G::Position, limit: usize) -> Result<Expanded> {
        let (traits, moves) = (self.traits(), &mut self.moves);
        moves.children.clear();
        moves.weights.clear();
        (moves.end, moves.limit, moves.is_full) = (None, limit, false);
        let stopped = match self.game.expand(position, moves) {
            Err(error) if !moves.is_full => {
                return Err(error.note(format!("in the position {position:?}")));
            }
            result => result.is_err() || limit > 0 && moves.children.len() == limit,
        };
        self.budget.spend(1 + moves.children.len() as u64)?;
        let amounts =
            || moves.end.into_iter().chain(moves.children.iter().map(|(_, edge)| edge.weight));
        let fault = match traits.kind {
            kind if self.misere && (kind != Kind::Outcome || traits.puzzle) => {
                "misère play needs an outcome game for two"
            }
            Kind::Cost if amounts().any(|cost| !(0..Worth::INFINITE).contains(&cost)) => {
                "a cost is negative or too large"
            }
            Kind::Outcome if moves.end.is_some() && moves.is_amount => {
                "an outcome game ends with an amount"
            }
            Kind::Score | Kind::Cost if moves.end.is_some() && !moves.is_amount => {
                "a score or cost game ends with an outcome"
            }
            kind if (kind == Kind::Cost || traits.endless_winner.is_some())
                && !traits.puzzle
                && self.game.player(position).is_none() =>
            {
                "this game depends on whose turn it is, and `Game::player` does not say"
            }
            Kind::Outcome if moves.children.iter().any(|(_, edge)| edge.weight != 0) => {
                "a move in an outcome game has an amount"
            }
            _ if !traits.has_chance && moves.weights.iter().any(|&it| it != (1, true)) => {
                "a move has several results or a weight, and `Game::has_chance` is false"
            }
            _ if traits.has_chance
                && !stopped
                && moves
                    .weights
                    .chunk_by(|_, next| !next.1)
                    .any(|it| it.iter().all(|it| it.0 == 0)) =>
            {
                "every result of a move has the weight 0"
            }
            _ => "",
        };
        if !fault.is_empty() {
            return Err(
                Error::new(ErrorKind::Rules, fault).note(format!("in the position {position:?}"))
            );
        }
        moves.children.iter_mut().for_each(|(_, edge)| edge.again |= traits.puzzle);
        let sign = if self.misere { -1 } else { 1 };
        Ok(match moves.end {
            Some(0) if traits.puzzle && traits.kind == Kind::Outcome => Expanded::End(-1),
            Some(value) => Expanded::End(sign * value),
            None if stopped => Expanded::Some,
            None if moves.children.is_empty() => Expanded::End(sign * traits.stuck_value()),
            None => Expanded::All,
        })
    }
}

impl<G: Game> MoveGenerator for RustMoves<G> {
    type Position = G::Position;
    type Move = G::Position;

    fn traits(&self) -> Traits {
        let (kind, puzzle, endless_winner) =
            (self.game.kind(), self.game.is_puzzle(), self.game.endless_winner());
        let has_chance = self.game.has_chance();
        Traits { kind, puzzle, endless_winner, has_chance, has_again: true, ..Traits::default() }
    }

    fn budget(&self) -> &Budget {
        &self.budget
    }

    fn with_budget(&self, budget: Budget) -> Self {
        Self {
            symmetric: self.symmetric,
            misere: self.misere,
            ..Self::new(self.game.clone(), budget)
        }
    }

    fn engine(&self, method: Method, pace: Pace) -> Engine<G::Position> {
        let keying = (self.with_budget(self.budget.clone()), method, pace);
        Engine::new(method, (self.traits(), &self.budget), keying, Vec::new())
    }

    fn chance(&self) -> super::ChanceParts<G::Position> {
        let generator = self.with_budget(self.budget.clone());
        (Box::new(InternedChance { generator, positions: Interner::default() }), None)
    }

    fn mover(&self, position: &G::Position) -> Player {
        self.game.player(position).unwrap_or_default()
    }

    fn moves(
        &mut self,
        position: &G::Position,
        each: &mut dyn FnMut(StepOf<Self>) -> ControlFlow<()>,
    ) -> Result<Option<i64>> {
        let (mut seen, mut limit) = (0, 16);
        loop {
            self.budget.admit((limit * size_of::<(G::Position, Edge)>()) as u64)?;
            let expanded = self.expand(position, limit)?;
            if let Expanded::End(value) = expanded {
                return Ok(Some(value));
            }
            if self.game.has_chance() && expanded == Expanded::All {
                _ = self.results().into_iter().try_for_each(&mut *each);
                return Ok(None);
            } else if self.game.has_chance() {
                limit *= 4;
                continue;
            }
            let steps = self.moves.children.drain(..).skip(seen);
            let mut steps = steps.map(|(child, edge)| Step {
                label: child.clone(),
                child,
                edge,
                prefer: 0,
                luck: None,
            });
            if steps.try_for_each(&mut *each).is_break() || expanded == Expanded::All {
                return Ok(None);
            }
            (seen, limit) = (limit, 4 * limit);
        }
    }

    fn play(&mut self, position: &G::Position, child: &G::Position) -> Result<Vec<StepOf<Self>>> {
        let step =
            |edge| Step { label: child.clone(), child: child.clone(), edge, prefer: 0, luck: None };
        let expanded = self.expand(position, MOST_SEARCHED)?;
        let steps: Vec<_> = self
            .moves
            .children
            .iter()
            .filter(|(to, _)| to == child)
            .map(|&(_, edge)| step(edge))
            .collect();
        Ok(match expanded {
            Expanded::End(_) => Vec::new(),
            Expanded::Some if steps.is_empty() => vec![step(Edge::default())],
            _ => steps,
        })
    }

    fn proves_end(&mut self, _: &G::Position) -> Result<bool> {
        Ok(self.game.always_ends())
    }

    fn describe(&self, position: &G::Position) -> String {
        format!("{position:?}")
    }

    /// Nothing is known of a position but how it prints.
    fn compare_sizes(&self, a: &G::Position, b: &G::Position) -> Ordering {
        let (a, b) = (self.describe(a), self.describe(b));
        a.len().cmp(&b.len()).then(a.cmp(&b))
    }
}

struct Interned<G: Game> {
    generator: RustMoves<G>,
    positions: Arc<Interner<G::Position>>,
}

impl<G: Game> Clone for Interned<G> {
    fn clone(&self) -> Self {
        Self {
            generator: self.generator.with_budget(self.generator.budget.clone()),
            positions: self.positions.clone(),
        }
    }
}

impl<G: Game> Keying<G::Position> for (RustMoves<G>, Method, Pace) {
    fn open(&mut self, _: &[G::Position], _: &[G::Position]) -> Result<Opened<G::Position>> {
        let budget = self.0.budget.clone();
        let space = Arc::new(Interned {
            generator: self.0.with_budget(budget.clone()),
            positions: Arc::default(),
        });
        let solver = Solver::<u64>::new(space.clone(), self.1, budget).paced(self.2);
        Ok(Opened::new(solver, Arc::new(move || Box::new(Interned::clone(&space)))))
    }
}

impl<G: Game> Space<u64> for Interned<G> {
    fn traits(&self) -> Traits {
        self.generator.traits()
    }

    fn expander(&self) -> Box<dyn Expander<u64>> {
        Box::new(self.clone())
    }

    fn mover(&self, key: u64) -> Player {
        self.generator.mover(&self.positions.get(key))
    }

    fn describe(&self, key: u64) -> String {
        self.generator.describe(&self.positions.get(key))
    }
}

impl<G: Game> Expander<u64> for Interned<G> {
    fn expand(&mut self, key: u64, limit: usize, out: &mut Children<u64>) -> Result<Expanded> {
        let Self { generator, positions } = self;
        let (traits, expanded) =
            (generator.traits(), generator.expand(&positions.get(key), limit)?);
        if !matches!(expanded, Expanded::End(_)) {
            out.reserve(&traits, generator.moves.children.len(), &generator.budget)?;
            for (child, edge) in generator.moves.children.drain(..) {
                out.push(
                    &traits,
                    positions.intern(
                        &if generator.symmetric { generator.game.canonical(child) } else { child },
                        &generator.budget,
                    )?,
                    edge,
                    0,
                );
            }
        }
        Ok(expanded)
    }
}

impl<G: Game> Codec<G::Position> for Interned<G> {
    fn key(&mut self, position: &G::Position) -> Result<u128> {
        let canonical = self.generator.canonical(position.clone());
        self.positions.intern(&canonical, &self.generator.budget).map(u128::from)
    }

    fn position(&self, key: u128) -> G::Position {
        self.positions.get(key as u64)
    }
}
