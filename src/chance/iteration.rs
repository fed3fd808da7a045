//! Bounds by iteration, for a model whose equations have one solution.
//!
//! The iteration widens each move by some slack, and so settles a little outside the solution. It
//! proves nothing, and may leap ahead. The proof is one more sweep, with only the rounding allowed for,
//! that moves no bound outwards: the solution then lies between them (Hartmanns and Kaminski).

use super::Fuel;
use super::intervals::{Bounds, TINY};
use super::model::Model;
use crate::game::Answered;

struct Move {
    constant: Bounds,
    /// What its rounding is measured against, besides the values of its arcs.
    size: f64,
    arcs: u32,
}

struct Node {
    /// The best of the moves that are sure to leave the model.
    leaving: Bounds,
    /// How many others it has.
    moves: u32,
    maximizes: bool,
}

pub(super) struct Iteration {
    nodes: Vec<Node>,
    moves: Vec<Move>,
    /// Places in `values`.
    targets: Vec<u32>,
    chances: Vec<f64>,
    /// Each node's bounds, and then the opponent's there.
    values: Vec<Bounds>,
    whole: f64,
    rounding: f64,
    slack: f64,
    /// What the last sweep changed each node by, and how that compares with the sweep before.
    steps: Vec<Bounds>,
    ratio: f64,
    /// How steady the ratio must be for a leap, and the size of the step before the last leap.
    steadiness: f64,
    before_leap: f64,
}

#[inline(always)]
fn better(a: Bounds, b: Bounds, maximizes: bool) -> Bounds {
    match maximizes {
        true => [0, 1].map(|end| if a[end] > b[end] { a[end] } else { b[end] }),
        false => [0, 1].map(|end| if a[end] < b[end] { a[end] } else { b[end] }),
    }
}

impl Iteration {
    pub fn new(model: &Model<Bounds>, slack: f64) -> Self {
        let whole = model.whole as f64;
        let (mut nodes, mut moves) =
            (Vec::with_capacity(model.len()), Vec::with_capacity(model.len()));
        for (node, &maximizes) in model.maximizes.iter().enumerate() {
            let worst = if maximizes { f64::NEG_INFINITY } else { f64::INFINITY };
            let (mut leaving, first) = ([worst; 2], moves.len());
            for number in model.moves_of(node) {
                let (constant, arcs) = (model.moves[number].constant, model.arcs_of(number));
                if arcs.is_empty() {
                    leaving = better(leaving, constant, maximizes);
                    continue;
                }
                let flips = arcs.iter().filter(|arc| arc.flips);
                let flipped = whole * flips.map(|arc| arc.odds.to_f64()).sum::<f64>();
                let size = constant[0].abs().max(constant[1].abs()) + flipped;
                moves.push(Move { constant, size, arcs: arcs.len() as u32 });
            }
            nodes.push(Node { leaving, moves: (moves.len() - first) as u32, maximizes });
        }
        let most_arcs = moves.iter().map(|it| it.arcs).max().unwrap_or(0);
        let rounding = f64::from(most_arcs + 8) * f64::EPSILON / 2.0;
        Self {
            nodes,
            moves,
            targets: model.arcs.iter().map(|arc| 2 * arc.to + u32::from(arc.flips)).collect(),
            chances: model.arcs.iter().map(|arc| arc.odds.to_f64()).collect(),
            values: [[0.0; 2], [whole; 2]].repeat(model.len()),
            whole,
            rounding,
            slack: slack.max(3.0 * rounding),
            steps: vec![[0.0; 2]; model.len()],
            ratio: f64::NAN,
            steadiness: 0.05,
            before_leap: f64::INFINITY,
        }
    }

    /// Carries on until the bounds are proved.
    pub fn run(&mut self, fuel: &mut Fuel) -> Answered<Vec<Bounds>> {
        loop {
            fuel.burn((self.targets.len() + 2 * self.moves.len()) as u64)?;
            let (is_settled, [overlap, before, size]) = self.sweep::<false>();
            if is_settled {
                let kept = self.values.clone();
                if self.sweep::<true>().0 {
                    return Ok(self.values.iter().copied().step_by(2).collect());
                }
                self.values = kept;
            } else {
                self.leap_if_steady(overlap / before, size);
            }
        }
    }

    /// Once each step is the last times one ratio, they add up to a geometric series (Aitken).
    fn leap_if_steady(&mut self, ratio: f64, size: f64) {
        let change = (ratio - std::mem::replace(&mut self.ratio, ratio)).abs();
        if !(ratio.abs() < 1.0 && change < self.steadiness * (1.0 - ratio)) {
            return;
        } else if size >= std::mem::replace(&mut self.before_leap, size) {
            self.steadiness /= 4.0;
        }
        let ahead = ratio / (1.0 - ratio);
        for ([own, other], step) in self.values.as_chunks_mut().0.iter_mut().zip(&mut self.steps) {
            *own = [0, 1].map(|end| own[end] + ahead * step[end]);
            *other = [self.whole - own[1], self.whole - own[0]];
            *step = [0.0; 2];
        }
    }

    /// One pass, in place. Says whether no bound would have moved outwards but for the slack. The three
    /// sums are the products of the last steps and these.
    fn sweep<const IS_PROOF: bool>(&mut self) -> (bool, [f64; 3]) {
        let (mut moves, mut targets, mut chances) =
            (&self.moves[..], &self.targets[..], &self.chances[..]);
        let mut is_inside = true;
        let mut products = [[0.0; 2]; 3];
        for (node, &Node { leaving, moves: count, maximizes }) in self.nodes.iter().enumerate() {
            let (mut tight, mut loose) = (leaving, leaving);
            for next in moves.split_off(..count as usize).unwrap_or_default() {
                let (mut sum, mut size) = (next.constant, [next.size; 2]);
                let own_targets = targets.split_off(..next.arcs as usize).unwrap_or_default();
                let own_chances = chances.split_off(..next.arcs as usize).unwrap_or_default();
                for (&target, &chance) in own_targets.iter().zip(own_chances) {
                    let term = self.values[target as usize].map(|it| chance * it);
                    sum = [0, 1].map(|end| sum[end] + term[end]);
                    size = [0, 1].map(|end| size[end] + term[end].abs());
                }
                let widened = |by: f64, more: f64| {
                    [0, 1].map(|end| sum[end] + ([-by, by][end] * size[end] + [-more, more][end]))
                };
                tight = better(tight, widened(self.rounding, TINY), maximizes);
                loose = better(loose, widened(self.slack, 3.0 * TINY), maximizes);
            }
            let (old, new) = (self.values[2 * node], if IS_PROOF { tight } else { loose });
            is_inside &= (old[0] <= tight[0]) & (tight[1] <= old[1]);
            self.values[2 * node] = new;
            self.values[2 * node + 1] = [self.whole - new[1], self.whole - new[0]];
            if !IS_PROOF {
                let step = [0, 1].map(|end| new[end] - old[end]);
                let last = std::mem::replace(&mut self.steps[node], step);
                for (sum, [a, b]) in
                    products.iter_mut().zip([[step, last], [last, last], [step, step]])
                {
                    *sum = [0, 1].map(|end| sum[end] + a[end] * b[end]);
                }
            }
        }
        (is_inside, products.map(|[low, high]| low + high))
    }
}
