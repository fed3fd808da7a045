//! A strongly connected component as equations: each move is a constant, and arcs that stay inside.

use std::ops::Range;

use super::Arithmetic;
use crate::game::{Answered, Odds};

#[derive(Clone, Copy)]
pub(crate) struct Arc {
    pub to: u32,
    /// The value there is the opponent's.
    pub flips: bool,
    pub odds: Odds,
}

#[derive(Clone)]
pub(crate) struct Move<N> {
    /// What its gains, and its results outside, add to its value.
    pub constant: N,
    /// The chance of a result outside, if there is one.
    pub exit: Option<N>,
    /// Whether some result loses points, and whether some result gains them.
    pub gains: [bool; 2],
    pub arcs: Range<u32>,
}

pub(crate) struct Model<N> {
    /// Where each node's moves end.
    ends: Vec<u32>,
    pub maximizes: Vec<bool>,
    pub moves: Vec<Move<N>>,
    pub arcs: Vec<Arc>,
    /// What the two players' values add up to.
    pub whole: i64,
}

impl<N: Clone> Model<N> {
    pub fn new(whole: i64) -> Self {
        Self { ends: Vec::new(), maximizes: Vec::new(), moves: Vec::new(), arcs: Vec::new(), whole }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Adds a move with the arcs that have been pushed since the last.
    pub fn add_move(&mut self, constant: N, exit: Option<N>, gains: [bool; 2]) {
        let arcs = self.moves.last().map_or(0, |last| last.arcs.end)..self.arcs.len() as u32;
        self.moves.push(Move { constant, exit, gains, arcs });
    }

    pub fn copy_move(&mut self, from: &Self, number: usize) {
        let Move { constant, exit, gains, .. } = from.moves[number].clone();
        self.arcs.extend_from_slice(from.arcs_of(number));
        self.add_move(constant, exit, gains);
    }

    /// Adds a node with the moves that have been added since the last.
    pub fn add_node(&mut self, maximizes: bool) {
        self.ends.push(self.moves.len() as u32);
        self.maximizes.push(maximizes);
    }

    #[inline]
    pub fn moves_of(&self, node: usize) -> Range<usize> {
        node.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[node] as usize
    }

    #[inline]
    pub fn arcs_of(&self, number: usize) -> &[Arc] {
        let Range { start, end } = self.moves[number].arcs;
        &self.arcs[start as usize..end as usize]
    }

    pub fn has_choice(&self, maximizes: bool) -> bool {
        (0..self.len())
            .any(|node| self.maximizes[node] == maximizes && self.moves_of(node).len() > 1)
    }

    /// The same with only some moves. A node that is left with none is worth 0.
    pub fn keeping<A: Arithmetic<Number = N>>(
        &self,
        numbers: &A,
        is_kept: impl Fn(usize, usize) -> bool,
    ) -> Self {
        let mut kept = Self::new(self.whole);
        for node in 0..self.len() {
            let before = kept.moves.len();
            self.moves_of(node)
                .filter(|&it| is_kept(node, it))
                .for_each(|it| kept.copy_move(self, it));
            if kept.moves.len() == before {
                kept.add_move(numbers.integer(0), Some(numbers.integer(1)), [false; 2]);
            }
            kept.add_node(self.maximizes[node]);
        }
        kept
    }

    /// The same in exact numbers.
    pub fn converted<A: Arithmetic>(
        &self,
        numbers: &A,
        convert: impl Fn(&N) -> A::Number,
    ) -> Model<A::Number> {
        let moves = self.moves.iter().enumerate().map(|(number, it)| {
            let less = |rest, arc: &Arc| numbers.sub(&rest, &numbers.chance(arc.odds));
            let exit = it
                .exit
                .as_ref()
                .map(|_| self.arcs_of(number).iter().fold(numbers.integer(1), less));
            Move { constant: convert(&it.constant), exit, gains: it.gains, arcs: it.arcs.clone() }
        });
        Model {
            ends: self.ends.clone(),
            maximizes: self.maximizes.clone(),
            moves: moves.collect(),
            arcs: self.arcs.clone(),
            whole: self.whole,
        }
    }

    /// What a move is worth, given what the nodes are.
    pub fn value<A: Arithmetic<Number = N>>(&self, numbers: &A, number: usize, values: &[N]) -> N {
        self.arcs_of(number).iter().fold(self.moves[number].constant.clone(), |sum, arc| {
            let mut value = values[arc.to as usize].clone();
            if arc.flips {
                value = numbers.sub(&numbers.integer(self.whole), &value);
            }
            numbers.add(&sum, &numbers.mul(&value, &numbers.chance(arc.odds)))
        })
    }

    /// Solves it as a model without flips, in which every value is that of node 0's mover. There each
    /// node has a copy for each player who may be to move at it.
    pub fn unfolded<A: Arithmetic<Number = N>>(
        &self,
        numbers: &A,
        solve: impl FnOnce(&Self) -> Answered<Vec<N>>,
    ) -> Answered<Vec<N>> {
        if !self.arcs.iter().any(|arc| arc.flips) {
            return solve(self);
        }
        let (copies, places) = self.copies();
        let whole = numbers.integer(self.whole);
        let mut plain = Self::new(self.whole);
        for (node, is_other) in copies {
            for number in self.moves_of(node) {
                plain.arcs.extend(self.arcs_of(number).iter().map(|arc| {
                    let to = places[arc.to as usize][usize::from(is_other != arc.flips)];
                    Arc { to, flips: false, odds: arc.odds }
                }));
                let Move { mut constant, exit, gains, .. } = self.moves[number].clone();
                if is_other {
                    let shared =
                        exit.as_ref().map_or(numbers.integer(0), |it| numbers.mul(&whole, it));
                    constant = numbers.sub(&shared, &constant);
                }
                plain.add_move(constant, exit, gains);
            }
            plain.add_node(self.maximizes[node] != is_other);
        }
        let values = solve(&plain)?;
        let value = |&[own, other]: &[u32; 2]| match values.get(own as usize) {
            Some(value) => value.clone(),
            None => numbers.sub(&whole, &values[other as usize]),
        };
        Ok(places.iter().map(value).collect())
    }

    /// Each node with each mover that play from node 0 gives it, in order, and the places of those.
    pub fn copies(&self) -> (Vec<(usize, bool)>, Vec<[u32; 2]>) {
        let mut places = vec![[u32::MAX; 2]; self.len()];
        let mut pending = vec![(0, false)];
        while let Some((node, is_other)) = pending.pop() {
            if std::mem::replace(&mut places[node][usize::from(is_other)], 0) != 0 {
                let arcs = self.moves_of(node).flat_map(|number| self.arcs_of(number));
                pending.extend(arcs.map(|arc| (arc.to as usize, is_other != arc.flips)));
            }
        }
        let mut copies = Vec::new();
        for (node, places) in places.iter_mut().enumerate() {
            for (side, place) in places.iter_mut().enumerate().filter(|it| *it.1 == 0) {
                *place = copies.len() as u32;
                copies.push((node, side == 1));
            }
        }
        (copies, places)
    }
}

/// The nodes from which play comes, with some chance, to a goal.
pub(super) struct Attractor {
    /// For each node, from 1, when it was found; or 0.
    pub order: Vec<u32>,
    /// For each node that was found, a move that leads on. For any other, its first.
    pub via: Vec<usize>,
    /// For each move, whether it has some chance to come to a goal or to a node that was found.
    pub leads_on: Vec<bool>,
}

/// What an [`Attractor`] is found for. The first two speak of nodes, and the others of moves.
pub(super) struct Aim<'a> {
    pub is_goal: &'a dyn Fn(usize) -> bool,
    /// One move that leads on is enough. Otherwise all that are allowed must.
    pub is_willing: &'a dyn Fn(usize) -> bool,
    pub is_allowed: &'a dyn Fn(usize) -> bool,
    pub reaches_goal: &'a dyn Fn(usize) -> bool,
}

impl Attractor {
    pub fn new<N: Clone>(model: &Model<N>, aim: Aim) -> Self {
        // The moves that have an arc to each node, in compressed rows.
        let mut starts = vec![0u32; model.len() + 1];
        model.arcs.iter().for_each(|arc| starts[arc.to as usize] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut sources = vec![0u32; model.arcs.len()];
        let mut owners = vec![0u32; model.moves.len()];
        let mut needed = vec![0u32; model.len()];
        let mut pending = Vec::new();
        for (node, needed) in needed.iter_mut().enumerate() {
            for number in model.moves_of(node) {
                owners[number] = node as u32;
                *needed += u32::from((aim.is_allowed)(number));
                pending.extend((aim.reaches_goal)(number).then_some(number as u32));
                for arc in model.arcs_of(number) {
                    starts[arc.to as usize] -= 1;
                    sources[starts[arc.to as usize] as usize] = number as u32;
                }
            }
        }
        let moves_to = |node: usize| &sources[starts[node] as usize..starts[node + 1] as usize];
        let mut order = vec![0; model.len()];
        for node in (0..model.len()).filter(|&node| (aim.is_goal)(node)) {
            order[node] = 1;
            pending.extend_from_slice(moves_to(node));
        }
        let mut via: Vec<_> = (0..model.len()).map(|node| model.moves_of(node).start).collect();
        let mut leads_on = vec![false; model.moves.len()];
        let mut found = 1;
        // Breadth first, so that the moves in `via` take short ways.
        let mut pending = std::collections::VecDeque::from(pending);
        while let Some(number) = pending.pop_front().map(|it| it as usize) {
            let node = owners[number] as usize;
            if std::mem::replace(&mut leads_on[number], true)
                || order[node] > 0
                || !(aim.is_allowed)(number)
            {
                continue;
            }
            needed[node] -= 1;
            if needed[node] == 0 || (aim.is_willing)(node) {
                found += 1;
                (order[node], via[node]) = (found, number);
                pending.extend(moves_to(node));
            }
        }
        Self { order, via, leads_on }
    }

    /// Towards the model's exits, by any move.
    pub fn to_exits<N: Clone>(model: &Model<N>, is_willing: &dyn Fn(usize) -> bool) -> Self {
        let reaches_goal = &|number: usize| model.moves[number].exit.is_some();
        Self::new(
            model,
            Aim { is_goal: &|_| false, is_willing, is_allowed: &|_| true, reaches_goal },
        )
    }
}
