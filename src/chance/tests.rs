//! Random games of chance, against a search of all pairs of strategies.

use dashu_ratio::RBig;
use fastrand::Rng;

use super::Fraction;
use crate::{ErrorKind, Game, Kind, Moves, Options, Outcome, Player, Result, Solver, Value};

/// A node, and whether the second player is to move.
type State = (usize, bool);

#[derive(Clone, Copy, Debug)]
struct Fall {
    to: usize,
    weight: u32,
    gain: i64,
    again: bool,
}

#[derive(Clone, Debug)]
struct Random {
    kind: Kind,
    is_puzzle: bool,
    /// The position says whose turn it is.
    has_player: bool,
    endless_winner: Option<Player>,
    /// Each node's moves, or if it has none its value.
    nodes: Vec<(Vec<Vec<Fall>>, i64)>,
}

impl Random {
    fn new(rng: &mut Rng, playing: usize) -> Self {
        let kind = [Kind::Outcome, Kind::Score, Kind::Cost][rng.usize(..3)];
        let is_puzzle = rng.u8(..3) == 0;
        let has_player = !is_puzzle && (kind == Kind::Cost || rng.bool());
        let endless_winner = (has_player && kind == Kind::Outcome && rng.bool())
            .then(|| Player::from_bit(rng.bool()));
        let (least, most) = match kind {
            Kind::Outcome => (-1, 1),
            Kind::Score => (-3, 3),
            Kind::Cost => (0, 3),
        };
        let rarity = rng.u8(2..12);
        let node = |index: usize| {
            let count = if index < playing { rng.usize(1..=2) } else { 0 };
            let mut one_move = || {
                let count = rng.usize(1..=3).min(rng.usize(1..=3));
                let fall = |_| Fall {
                    to: rng.usize(..playing + 2),
                    weight: rng.u32(1..4),
                    gain: if kind != Kind::Outcome && rng.u8(..rarity) == 0 {
                        rng.i64(least..=most)
                    } else {
                        0
                    },
                    again: is_puzzle || rng.u8(..3) == 0,
                };
                (0..count).map(fall).collect()
            };
            ((0..count).map(|_| one_move()).collect(), rng.i64(least..=most))
        };
        Self {
            kind,
            is_puzzle,
            has_player,
            endless_winner,
            nodes: (0..playing + 2).map(node).collect(),
        }
    }

    /// Each fall gets a position of its own, so that a move is known by its first.
    fn position(&self, (node, is_second): State, tag: usize) -> (State, usize) {
        ((node, is_second && self.has_player), tag)
    }

    /// For the first player. `None` is infinite, and in a score game undefined.
    fn play(&self, choice: &dyn Fn(State) -> usize) -> Vec<Option<RBig>> {
        let size = 2 * self.nodes.len();
        let state = |at: usize| (at / 2, at % 2 == 1);
        let falls =
            |at: usize| self.nodes[at / 2].0.get(choice(state(at))).cloned().unwrap_or_default();
        let target =
            |at: usize, fall: &Fall| 2 * fall.to + usize::from((at % 2 == 1) == fall.again);
        let mut reaches: Vec<Vec<_>> =
            (0..size).map(|at| (0..size).map(|to| to == at).collect()).collect();
        for _ in 0..size {
            for at in 0..size {
                for fall in falls(at) {
                    let further = reaches[target(at, &fall)].clone();
                    reaches[at].iter_mut().zip(further).for_each(|(own, more)| *own |= more);
                }
            }
        }
        let is_closed = |at: usize| {
            !falls(at).is_empty() && (0..size).all(|to| !reaches[at][to] || reaches[to][at])
        };
        let sign = |at: usize| if at % 2 == 1 && self.kind != Kind::Cost { -1 } else { 1 };
        // Outcomes are worked out from -1 to 1.
        let endless = match self.endless_winner {
            Some(Player::First) => 1,
            _ => -i64::from(
                self.kind == Kind::Outcome && (self.is_puzzle || self.endless_winner.is_some()),
            ),
        };
        let mut rows = vec![vec![RBig::ZERO; size + 1]; size];
        for (at, row) in rows.iter_mut().enumerate() {
            row[at] = RBig::ONE;
            let total: u32 = falls(at).iter().map(|it| it.weight).sum();
            let end = self.nodes[at / 2].1;
            let end =
                if self.is_puzzle && self.kind == Kind::Outcome && end == 0 { -1 } else { end };
            if is_closed(at) || total == 0 {
                row[size] = if total == 0 { sign(at) * end } else { endless }.into();
                continue;
            }
            for fall in falls(at) {
                let chance = RBig::from_parts(fall.weight.into(), total.into());
                row[size] += &chance * RBig::from(sign(at) * fall.gain);
                row[target(at, &fall)] -= chance;
            }
        }
        for at in 0..size {
            let pivot: Vec<_> = rows[at].iter().map(|it| it / &rows[at][at]).collect();
            for row in rows.iter_mut().filter(|row| !row[at].is_zero()) {
                let factor = row[at].clone();
                row.iter_mut().zip(&pivot).for_each(|(own, it)| *own -= it * &factor);
            }
            rows[at] = pivot;
        }
        let is_endless = |at| {
            is_closed(at) && (self.kind == Kind::Cost || falls(at).iter().any(|it| it.gain != 0))
        };
        let value = |at: usize| {
            (0..size).all(|to| !(reaches[at][to] && is_endless(to))).then(|| rows[at][size].clone())
        };
        (0..size).map(value).collect()
    }

    /// The value of node 0. The one who is `following` makes the moves that are given.
    fn value(&self, following: Option<(bool, &dyn Fn(State) -> usize)>) -> Fraction {
        let playing = self.nodes.len() - 2;
        let strategies = |side| {
            if following.is_some_and(|it| it.0 == side) || side && self.is_puzzle {
                1
            } else {
                1 << playing
            }
        };
        let against = |first: usize| {
            let values = (0..strategies(true)).map(|second: usize| {
                let choice = |(node, is_second): State| match following {
                    Some((side, given)) if side == is_second => given((node, is_second)),
                    _ => ([first, second][usize::from(is_second)] >> node & 1)
                        .min(self.nodes[node].0.len().saturating_sub(1)),
                };
                match (self.play(&choice).swap_remove(0), self.kind) {
                    (Some(value), Kind::Outcome) => {
                        Fraction::Finite((value + RBig::ONE) / RBig::from(2))
                    }
                    (Some(value), _) => Fraction::Finite(value),
                    (None, Kind::Cost) => Fraction::Infinite,
                    // The solver answers only if a lone player would lose points for ever.
                    (None, _) => Fraction::Finite((-1000).into()),
                }
            });
            if self.kind == Kind::Cost { values.max() } else { values.min() }.unwrap()
        };
        let values = (0..strategies(false)).map(against);
        if self.kind == Kind::Cost { values.min() } else { values.max() }.unwrap()
    }
}

impl Game for Random {
    type Position = (State, usize);

    fn expand(
        &self,
        &((node, is_second), _): &Self::Position,
        moves: &mut Moves<Self::Position>,
    ) -> Result<()> {
        let (choices, end) = &self.nodes[node];
        match self.kind {
            _ if !choices.is_empty() => {}
            Kind::Outcome => moves.end(Outcome::from_sign(*end)),
            _ => moves.end_with(*end),
        }
        for (number, falls) in choices.iter().enumerate() {
            for (at, fall) in falls.iter().enumerate() {
                let to = self.position((fall.to, is_second == fall.again), number);
                let added = if at == 0 { moves.push(to)? } else { moves.or(to)? };
                let added = added.weight(fall.weight).worth(fall.gain);
                if fall.again {
                    added.again();
                }
            }
        }
        Ok(())
    }

    fn kind(&self) -> Kind {
        self.kind
    }

    fn is_puzzle(&self) -> bool {
        self.is_puzzle
    }

    fn has_chance(&self) -> bool {
        true
    }

    fn endless_winner(&self) -> Option<Player> {
        self.endless_winner
    }

    fn player(&self, &((_, is_second), _): &Self::Position) -> Option<Player> {
        self.has_player.then(|| Player::from_bit(is_second))
    }

    fn canonical(&self, (state, _): Self::Position) -> Self::Position {
        (state, 0)
    }
}

fn solver(game: &Random, exact: bool, modulus: Option<u64>) -> Solver<Random> {
    Solver::with_options(game.clone(), &Options { exact, modulus, ..Options::default() })
}

fn assert_holds(value: Value, truth: &str, context: &str) {
    let Value::Expected(expected) = value else { panic!("{value:?}") };
    let [low, high] = expected.bounds();
    let (top, bottom) = truth.split_once('/').unwrap_or((truth, "1"));
    let truth = Fraction::parse(top, bottom).unwrap_or(Fraction::Infinite);
    assert!(
        Fraction::of_float(low) <= truth && truth <= Fraction::of_float(high),
        "{low} {high} {truth} {context}"
    );
    assert!(low == high || high - low <= 1e-9 * low.abs().max(1e-200), "{low} {high} {context}");
}

#[test]
fn values_and_best_moves_are_those_of_the_best_strategies() {
    const PRIME: u64 = 998_244_353;
    let (mut infinite, mut refused) = (0, 0);
    for seed in 0..700 {
        let game = Random::new(&mut Rng::with_seed(seed), 2 + seed as usize % 2);
        let (start, context) = (game.position((0, false), 0), format!("seed {seed}: {game:?}"));
        let exact = match solver(&game, true, None).solve(&start) {
            Err(error) => {
                assert!(
                    game.kind == Kind::Score && error.kind() == ErrorKind::Rules,
                    "{error} {context}"
                );
                refused += 1;
                continue;
            }
            Ok(answer) => answer.exact.fraction.unwrap(),
        };
        let truth = game.value(None);
        infinite += u32::from(truth == Fraction::Infinite);
        assert_eq!(exact, truth.to_string(), "{context}");
        let modular = solver(&game, false, Some(PRIME)).solve(&start).unwrap();
        assert_eq!(modular.exact.residue, truth.residue(PRIME), "{context}");
        assert_holds(modular.value, &exact, &context);

        let mut advisor = solver(&game, seed % 4 < 2, None);
        assert_holds(advisor.value(&start).unwrap(), &exact, &context);
        let states = (0..2 * game.nodes.len()).map(|at| game.position((at / 2, at % 2 == 1), 0));
        let best = states
            .map(|it| advisor.solve(&it).ok().and_then(|it| it.best_move).map_or(0, |it| it.1));
        let best: Vec<_> = best.collect();
        let given = |(node, is_second): State| best[2 * node + usize::from(is_second)];
        for side in [false, true] {
            assert_eq!(game.value(Some((side, &given))), truth, "{best:?} {side} {context}");
        }
    }
    assert!(infinite > 10 && (1..100).contains(&refused), "{infinite} {refused}");
}

#[test]
fn bounds_hold_the_fractions_of_larger_games() {
    let mut solved = 0;
    for seed in 0..150 {
        let game = Random::new(&mut Rng::with_seed(seed), 10 + seed as usize % 30);
        let (mut exact, mut bounded) = (solver(&game, true, None), solver(&game, false, None));
        for node in 0..game.nodes.len() {
            let position = game.position((node, false), 0);
            let Ok(truth) = exact.solve(&position) else { break };
            let truth = truth.exact.fraction.unwrap();
            assert_holds(bounded.value(&position).unwrap(), &truth, &format!("seed {seed}"));
            solved += 1;
        }
    }
    assert!(solved > 2000, "{solved}");
}
