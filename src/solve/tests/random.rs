//! Random games as explicit graphs, and their spaces under several kinds of key.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use fastrand::Rng;

use crate::game::{
    Children, Edge, Expanded, Expander, Key, KeyFields, Kind, Player, Result, Space, Traits, Worth,
};

#[derive(Clone, Debug)]
pub struct Node {
    pub mover: Player,
    pub stage: i64,
    /// The value of the position if it has no moves.
    pub end: i64,
    pub moves: Vec<(usize, Edge)>,
}

#[derive(Clone, Debug)]
pub struct Game {
    pub traits: Traits,
    pub nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Cyclic,
    Acyclic,
    /// Every move goes one layer down.
    Graded,
    /// Graded, but for a stray move or two.
    NearlyGraded,
    /// No move goes up a layer, and the layer is given as the stage.
    Staged,
}

pub const SHAPES: [Shape; 5] =
    [Shape::Cyclic, Shape::Acyclic, Shape::Graded, Shape::NearlyGraded, Shape::Staged];

impl Game {
    pub fn random(rng: &mut Rng, shape: Shape, kind: Kind) -> Self {
        let (layers, width, degree) = (rng.usize(1..12), rng.usize(1..24), rng.usize(1..8));
        Self::sized(rng, shape, kind, (layers, width), 0..=degree)
    }

    pub fn sized(
        rng: &mut Rng,
        shape: Shape,
        kind: Kind,
        (layers, width): (usize, usize),
        degree: RangeInclusive<usize>,
    ) -> Self {
        let puzzle = kind != Kind::Score && rng.u8(..6) == 0;
        let contest = kind == Kind::Outcome && !puzzle;
        let traits = Traits {
            kind,
            puzzle,
            endless_winner: (contest && rng.u8(..3) == 0).then(|| Player::from_bit(rng.bool())),
            has_again: !puzzle && rng.bool(),
            has_prefer: rng.bool(),
            has_stage: shape == Shape::Staged || shape == Shape::Graded && rng.bool(),
            key_bits: None,
            ..Traits::default()
        };
        let scale = [1, 1, 1, 300, 1 << 40][rng.usize(..5)];
        let may_draw = contest && rng.bool();
        let only_losses = !may_draw && !puzzle && rng.bool();
        let node = |at: usize| Node {
            mover: Player::from_bit(match () {
                () if puzzle => false,
                () if traits.has_again || shape != Shape::Graded => rng.bool(),
                () => at / width % 2 == 1,
            }),
            stage: (at / width) as i64 * 3 - 7,
            end: match kind {
                Kind::Outcome if only_losses => -1,
                Kind::Outcome if may_draw => rng.i64(-1..=1),
                Kind::Outcome => 2 * rng.i64(0..=1) - 1,
                Kind::Score => rng.i64(-5..=5) * scale,
                Kind::Cost => [0, 0, 3 * scale, Worth::INFINITE][rng.usize(..4)],
            },
            moves: Vec::new(),
        };
        let count = layers * width;
        let mut nodes: Vec<_> = (0..count).map(node).collect();
        for at in 0..count {
            let layer = at / width * width;
            for _ in 0..rng.usize(degree.clone()) {
                let targets = match shape {
                    Shape::Cyclic => 0..count,
                    Shape::Acyclic => at + 1..count,
                    Shape::NearlyGraded if rng.usize(..count) == 0 => 0..count,
                    Shape::Graded | Shape::NearlyGraded => layer + width..layer + 2 * width,
                    Shape::Staged => layer..layer + 3 * width,
                };
                let Some(child) = rng.choice(targets).filter(|&child| child < count) else {
                    continue;
                };
                let again = nodes[at].mover == nodes[child].mover;
                let weight = match kind {
                    Kind::Outcome => 0,
                    Kind::Score => rng.i64(-3..=3) * scale,
                    Kind::Cost => rng.i64(0..3) * scale,
                };
                if !again || puzzle || traits.has_again {
                    nodes[at].moves.push((child, Edge { weight, again }));
                }
            }
        }
        // The facts that a rule file's end rules would show, where they are true.
        let ends = || nodes.iter().filter(|node| node.moves.is_empty());
        let takes_turns = !puzzle && !traits.has_again;
        let traits = Traits {
            last_mover_never_loses: contest && takes_turns && ends().all(|node| node.end <= 0),
            wins_are_in_sight: contest && rng.bool(),
            ..traits
        };
        Self { traits, nodes }
    }
}

/// A [`Game`] with keys given to its positions and its moves in a random order.
#[derive(Clone)]
pub struct Keyed<K> {
    game: Arc<Game>,
    pub keys: Arc<Vec<K>>,
    nodes: Arc<HashMap<K, usize>>,
}

impl<K: Key> Keyed<K> {
    /// With no `key_bits`, keys are small numbers as if interned.
    pub fn new(rng: &mut Rng, game: &Game, key_bits: Option<u32>) -> Self {
        let mut game = game.clone();
        game.traits.key_bits = key_bits;
        game.nodes.iter_mut().for_each(|node| rng.shuffle(&mut node.moves));
        let largest = u128::MAX >> (128 - key_bits.unwrap_or(game.nodes.len().ilog2() + 2));
        let (mut keys, mut nodes) = (Vec::new(), HashMap::new());
        while keys.len() < game.nodes.len() {
            let extremes = [0, largest, rng.u128(..=largest) >> rng.u32(..128)];
            let key = extremes.get(rng.usize(..10)).copied().unwrap_or(rng.u128(..=largest));
            nodes.entry(K::narrow(key)).or_insert_with_key(|&key| {
                keys.push(key);
                keys.len() - 1
            });
        }
        Self { game: game.into(), keys: keys.into(), nodes: nodes.into() }
    }

    fn node(&self, key: K) -> &Node {
        &self.game.nodes[self.nodes[&key]]
    }
}

impl<K: Key> Space<K> for Keyed<K> {
    fn traits(&self) -> Traits {
        self.game.traits
    }

    fn expander(&self) -> Box<dyn Expander<K>> {
        Box::new(self.clone())
    }

    fn mover(&self, key: K) -> Player {
        self.node(key).mover
    }

    fn key_fields(&self) -> Option<KeyFields> {
        let bits = self.game.traits.key_bits?;
        let masks = (0..bits).step_by(4).map(|low| 15 << low).collect();
        Some(KeyFields { masks, turn: 0, group: None })
    }

    fn describe(&self, key: K) -> String {
        self.nodes[&key].to_string()
    }
}

impl<K: Key> Expander<K> for Keyed<K> {
    fn expand(&mut self, key: K, limit: usize, out: &mut Children<K>) -> Result<Expanded> {
        let Node { end, moves, .. } = self.node(key);
        // Half the positions use the latitude that `Expanded::Some` allows.
        let coy = self.nodes[&key] % 2 == 1;
        for &(child, edge) in moves.iter().take(limit) {
            out.push(&self.game.traits, self.keys[child], edge, child as i64 % 3);
        }
        Ok(match moves.len() {
            0 if self.game.traits.wins_are_in_sight && *end != 0 => Expanded::End(*end),
            count if count > limit || count == limit && coy => Expanded::Some,
            0 => Expanded::End(*end),
            _ => Expanded::All,
        })
    }

    fn stage(&mut self, key: K) -> Result<i64> {
        Ok(self.node(key).stage)
    }
}
