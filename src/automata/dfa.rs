//! The automata, and how one is built and made minimal.
//!
//! An automaton reads its numbers from the highest digit down, after any number of leading zeros,
//! and accepts only greedy digits. It takes them one *track* at a time, so its nodes lie in layers,
//! one for each track and each place in the system's period, and no alphabet grows with the tracks:
//!
//! ```text
//! layer 0 ─x─▶ layer 1 ─y─▶ layer 2 ─z─▶ layer 0, where a word may end
//! ```

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use super::Numeration;
use super::algebra::Results;
use super::linear::Constraint;
use crate::game::{Budget, Error, ErrorKind, Result};

/// A variable.
pub(crate) type Track = u32;

/// In each layer, the node from which nothing is accepted.
pub(super) const DEAD: u32 = 0;
pub(super) const START: u32 = 1;

const POLL_EVERY: u64 = 1 << 14;
const LARGEST_DIGIT: i64 = 63;

/// Minimal, with nodes in the order of the words that first reach them. So automata on the same
/// tracks are equal exactly when their sets are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Dfa {
    /// In order. There are none in a constant.
    pub(super) tracks: Vec<Track>,
    /// At `node * radix + digit`, a node of the next layer.
    pub(super) layers: Vec<Vec<u32>>,
    /// For each node of the first layer.
    pub(super) accepts: Vec<bool>,
}

impl Dfa {
    pub fn constant(value: bool) -> Rc<Self> {
        Rc::new(Self { tracks: Vec::new(), layers: Vec::new(), accepts: vec![false, value] })
    }

    pub fn as_constant(&self) -> Option<bool> {
        self.tracks.is_empty().then(|| self.accepts[START as usize])
    }

    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    pub(super) fn size(&self) -> usize {
        self.layers.iter().map(Vec::len).sum()
    }

    /// The same with other tracks, which must be in the same order.
    pub fn renamed(&self, tracks: Vec<Track>) -> Rc<Self> {
        if self.tracks.is_empty() {
            return Rc::new(self.clone());
        }
        assert!(tracks.len() == self.tracks.len() && tracks.is_sorted_by(|a, b| a < b));
        Rc::new(Self { tracks, ..self.clone() })
    }
}

/// Builds the automata of one system, within caps.
pub(crate) struct Automata {
    pub system: Numeration,
    /// One more than the greatest digit.
    pub(super) radix: usize,
    budget: Budget,
    most_nodes: usize,
    most_work: u64,
    work: Cell<u64>,
    /// For 1, 2, … tracks, what accepts all greedy digits.
    greedy: RefCell<Vec<Rc<Dfa>>>,
    pub(super) constraints: RefCell<HashMap<Constraint, Rc<Dfa>>>,
    pub(super) results: RefCell<Results>,
}

/// The distinct states that have been met in one layer. State `n` is node `n + 1`.
struct Met<S> {
    states: Vec<S>,
    index: HashTable<u32>,
}

impl<S: Hash + Eq> Met<S> {
    fn node(&mut self, state: S, hasher: &DefaultHashBuilder) -> u32 {
        let Self { states, index } = self;
        let is_it = |&node: &u32| states[node as usize - 1] == state;
        let hash = |&node: &u32| hasher.hash_one(&states[node as usize - 1]);
        match index.entry(hasher.hash_one(&state), is_it, hash) {
            Entry::Occupied(found) => *found.get(),
            Entry::Vacant(room) => {
                states.push(state);
                *room.insert(states.len() as u32).get()
            }
        }
    }
}

impl Automata {
    /// No automaton gets more than `most_nodes`, and all together take `most_work` steps.
    pub fn new(
        system: Numeration,
        most_nodes: usize,
        most_work: u64,
        budget: &Budget,
    ) -> Result<Self> {
        if system.digit_bound() > LARGEST_DIGIT {
            let message = format!("automata take digits up to {LARGEST_DIGIT}");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let (work, greedy, constraints, results) = Default::default();
        let (radix, budget) = (system.digit_bound() as usize + 1, budget.clone());
        let mut automata = Self {
            system,
            radix,
            budget,
            most_nodes,
            most_work,
            work,
            greedy,
            constraints,
            results,
        };
        let wide = automata.greedy_digits()?;
        let edges = wide.layers.iter().flat_map(|layer| layer.iter().enumerate());
        let digits = edges.filter(|(_, to)| **to != DEAD).map(|(edge, _)| edge % radix);
        automata.radix = digits.max().unwrap_or(0) + 1;
        automata.greedy = vec![Rc::new(automata.greedy_digits()?)].into();
        Ok(automata)
    }

    pub fn radix(&self) -> usize {
        self.radix
    }

    pub(super) fn spend(&self, steps: usize) -> Result<()> {
        let before = self.work.replace(self.work.get() + steps as u64);
        if before / POLL_EVERY == self.work.get() / POLL_EVERY {
            return Ok(());
        } else if before > self.most_work {
            let message = format!("the automata need more than {} steps", self.most_work);
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.budget
            .spend(self.work.get() / POLL_EVERY * POLL_EVERY - before / POLL_EVERY * POLL_EVERY)?;
        self.budget.poll()
    }

    pub(super) fn next(&self, dfa: &Dfa, layer: usize, node: u32, digit: usize) -> u32 {
        dfa.layers[layer][node as usize * self.radix + digit]
    }

    /// What accepts every tuple of so many numbers, which is at least one.
    pub(super) fn greedy(&self, count: usize) -> Result<Rc<Dfa>> {
        while self.greedy.borrow().len() < count {
            let known = self.greedy.borrow().len();
            let (one, fewer) = (self.greedy(1)?, self.greedy(known)?);
            let step = |layer: usize, &[early, last]: &[u32; 2], digit: usize| {
                let (place, track) = (layer / (known + 1), layer % (known + 1));
                let nodes = match track < known {
                    true => [self.next(&fewer, place * known + track, early, digit), last],
                    false => [early, self.next(&one, place, last, digit)],
                };
                Ok((!nodes.contains(&DEAD)).then_some(nodes))
            };
            let accepts = |nodes: &[u32; 2]| {
                fewer.accepts[nodes[0] as usize] && one.accepts[nodes[1] as usize]
            };
            let more = self.explore((0..=known as Track).collect(), [START; 2], step, accepts)?;
            self.greedy.borrow_mut().push(Rc::new(more));
        }
        Ok(self.greedy.borrow()[count - 1].clone())
    }

    /// The automaton of all states that `step` reaches, given a layer, a state and a digit. A
    /// constant comes with no tracks.
    pub(super) fn build<S: Hash + Eq>(
        &self,
        tracks: Vec<Track>,
        start: S,
        step: impl FnMut(usize, &S, usize) -> Result<Option<S>>,
        accepts: impl Fn(&S) -> bool,
    ) -> Result<Rc<Dfa>> {
        let all = self.greedy(tracks.len())?;
        let dfa = self.explore(tracks, start, step, accepts)?;
        Ok(if !dfa.accepts.contains(&true) {
            Dfa::constant(false)
        } else if dfa.accepts == all.accepts && dfa.layers == all.layers {
            Dfa::constant(true)
        } else {
            Rc::new(dfa)
        })
    }

    pub(super) fn explore<S: Hash + Eq>(
        &self,
        tracks: Vec<Track>,
        start: S,
        mut step: impl FnMut(usize, &S, usize) -> Result<Option<S>>,
        accepts: impl Fn(&S) -> bool,
    ) -> Result<Dfa> {
        let (count, radix) = (tracks.len() * self.system.period(), self.radix);
        let hasher = DefaultHashBuilder::default();
        let mut met: Vec<_> =
            (0..count).map(|_| Met { states: Vec::new(), index: HashTable::new() }).collect();
        let mut layers = vec![vec![DEAD; radix]; count];
        met[0].node(start, &hasher);
        let (mut layer, mut nodes) = (0, 0);
        // States are met in order of depth, so a layer with nothing new ends the search.
        while layers[layer].len() / radix <= met[layer].states.len() {
            let below = (layer + 1) % count;
            for at in layers[layer].len() / radix - 1..met[layer].states.len() {
                for digit in 0..radix {
                    let state = step(layer, &met[layer].states[at], digit)?;
                    layers[layer].push(state.map_or(DEAD, |it| met[below].node(it, &hasher)));
                }
                nodes += 1;
                if nodes > self.most_nodes {
                    let message = format!("an automaton needs more than {} nodes", self.most_nodes);
                    return Err(Error::new(ErrorKind::Limit, message));
                }
                self.spend(4 * radix)?;
            }
            layer = below;
        }
        let accepts = [false].into_iter().chain(met[0].states.iter().map(accepts)).collect();
        drop(met);
        self.minimal(Dfa { tracks, layers, accepts })
    }

    /// Moore's method: splits the nodes by where their digits lead, until nothing splits.
    fn minimal(&self, dfa: Dfa) -> Result<Dfa> {
        let (count, radix) = (dfa.layers.len(), self.radix);
        let mut classes: Vec<Vec<u32>> = vec![Vec::new(); count];
        classes[0] = dfa.accepts.iter().map(|&accepts| accepts.into()).collect();
        let (mut layers, mut accepts) = (vec![Vec::<u32>::new(); count], Vec::new());
        let (mut index, mut known) = (HashTable::<u32>::new(), 0);
        let hash = |edges: &[u32]| {
            let mix =
                |hash: u64, &to: &u32| (hash ^ u64::from(to)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let hash = edges.iter().fold(0, |hash, to| mix(hash, to).rotate_left(29));
            mix(hash, &0) ^ hash
        };
        loop {
            accepts.clear();
            for layer in (0..count).rev() {
                let (edges, below) = (&mut layers[layer], &classes[(layer + 1) % count]);
                let mut own = Vec::with_capacity(dfa.layers[layer].len() / radix);
                edges.clear();
                index.clear();
                for (node, targets) in dfa.layers[layer].chunks_exact(radix).enumerate() {
                    let new = edges.len() / radix;
                    edges.extend(targets.iter().map(|&to| below[to as usize]));
                    let of = |class: u32| &edges[class as usize * radix..][..radix];
                    let is_it = |&class: &u32| {
                        of(class).iter().zip(of(new as u32)).all(|(a, b)| a == b)
                            && (layer > 0 || accepts[class as usize] == dfa.accepts[node])
                    };
                    match index.entry(hash(of(new as u32)), is_it, |&class| hash(of(class))) {
                        Entry::Occupied(found) => {
                            own.push(*found.get());
                            edges.truncate(new * radix);
                        }
                        Entry::Vacant(room) => {
                            own.push(*room.insert(new as u32).get());
                            if layer == 0 {
                                accepts.push(dfa.accepts[node]);
                            }
                        }
                    }
                }
                self.spend(own.len())?;
                classes[layer] = own;
            }
            // Classes are numbered by their first nodes, so equal splits have equal numbers.
            if std::mem::replace(&mut known, accepts.len()) == accepts.len() {
                return Ok(Dfa { tracks: dfa.tracks, layers, accepts });
            }
        }
    }
}
