//! Connectives and quantifiers.

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::dfa::{Automata, DEAD, Dfa, START, Track};
use crate::game::Result;

/// Results are forgotten once they have this many edges in all.
const MOST_REMEMBERED: usize = 1 << 24;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Connective {
    And,
    Or,
    Xor,
}

impl Connective {
    pub fn of(self, a: bool, b: bool) -> bool {
        match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Operation {
    Join(Connective, [*const Dfa; 2]),
    Project(*const Dfa, Track),
}

/// Running rules asks for the same few results again and again.
#[derive(Default)]
pub(super) struct Results {
    /// Each with its operands, which keeps their addresses from being used again.
    known: HashMap<Operation, (Rc<Dfa>, [Rc<Dfa>; 2])>,
    distinct: HashSet<Rc<Dfa>>,
    edges: usize,
}

impl Automata {
    fn remembered(
        &self,
        operation: Operation,
        operands: [&Rc<Dfa>; 2],
        work: impl FnOnce() -> Result<Rc<Dfa>>,
    ) -> Result<Rc<Dfa>> {
        if let Some((result, _)) = self.results.borrow().known.get(&operation) {
            return Ok(result.clone());
        }
        let result = work()?;
        let mut results = self.results.borrow_mut();
        if results.edges > MOST_REMEMBERED {
            *results = Results::default();
        }
        results.edges += result.size() + 64;
        let result = results.distinct.get_or_insert(result).clone();
        results.known.insert(operation, (result.clone(), operands.map(Rc::clone)));
        Ok(result)
    }

    pub fn not(&self, dfa: &Rc<Dfa>) -> Result<Rc<Dfa>> {
        self.join(Connective::Xor, dfa, &Dfa::constant(true))
    }

    pub fn and(&self, a: &Rc<Dfa>, b: &Rc<Dfa>) -> Result<Rc<Dfa>> {
        self.join(Connective::And, a, b)
    }

    pub fn join(&self, connective: Connective, a: &Rc<Dfa>, b: &Rc<Dfa>) -> Result<Rc<Dfa>> {
        let (a, b) = if a.as_constant().is_some() { (b, a) } else { (a, b) };
        // What it gives where `a` is false, and where `a` is true.
        let table = match b.as_constant() {
            Some(b) => Some([connective.of(false, b), connective.of(true, b)]),
            None => Rc::ptr_eq(a, b).then(|| [false, connective.of(true, true)]),
        };
        let other = match (table, a.as_constant()) {
            (Some(table), Some(a)) => return Ok(Dfa::constant(table[usize::from(a)])),
            (Some([low, high]), _) if low == high => return Ok(Dfa::constant(low)),
            (Some([false, true]), _) => return Ok(a.clone()),
            (Some(_), _) => std::ptr::null(),
            (None, _) => Rc::as_ptr(b),
        };
        let pair = [Rc::as_ptr(a).min(other), Rc::as_ptr(a).max(other)];
        self.remembered(Operation::Join(connective, pair), [a, b], || {
            self.product(connective, a, b)
        })
    }

    fn product(&self, connective: Connective, a: &Dfa, b: &Dfa) -> Result<Rc<Dfa>> {
        let mut tracks = [&a.tracks[..], &b.tracks].concat();
        tracks.sort_unstable();
        tracks.dedup();
        // For each layer of the product, the operand's layer that reads that digit.
        let [of_a, of_b] = [a, b].map(|dfa| {
            let layer = |layer: usize| {
                let at = dfa.tracks.binary_search(&tracks[layer % tracks.len()]).ok()?;
                Some(layer / tracks.len() * dfa.tracks.len() + at)
            };
            (0..tracks.len() * self.system.period()).map(layer).collect::<Vec<_>>()
        });
        // Only a conjunction gets greedy digits from its operands alone.
        let (greedy, is_and) = (self.greedy(tracks.len())?, connective == Connective::And);
        let step = |layer: usize, &[x, y, all]: &[u32; 3], digit: usize| {
            let x = of_a[layer].map_or(x, |own| self.next(a, own, x, digit));
            let y = of_b[layer].map_or(y, |own| self.next(b, own, y, digit));
            if is_and {
                return Ok((x != DEAD && y != DEAD).then_some([x, y, START]));
            }
            let all = self.next(&greedy, layer, all, digit);
            Ok((all != DEAD && (x != DEAD || y != DEAD)).then_some([x, y, all]))
        };
        let accepts = |&[x, y, all]: &[u32; 3]| {
            connective.of(a.accepts[x as usize], b.accepts[y as usize])
                && (is_and || greedy.accepts[all as usize])
        };
        self.build(tracks.clone(), [START; 3], step, accepts)
    }

    /// True where some values of the tracks that `is_bound` picks make it true.
    pub fn exists(&self, dfa: &Rc<Dfa>, is_bound: impl Fn(Track) -> bool) -> Result<Rc<Dfa>> {
        if dfa.tracks.iter().all(|&track| is_bound(track)) {
            // One that accepts nothing has no tracks.
            return Ok(Dfa::constant(dfa.as_constant() != Some(false)));
        }
        // One at a time, since making each result minimal keeps the next one's subsets small.
        let Some(bound) = dfa.tracks.iter().copied().rfind(|&track| is_bound(track)) else {
            return Ok(dfa.clone());
        };
        let kept = dfa.tracks.iter().copied().filter(|&track| track != bound).collect();
        let operation = Operation::Project(Rc::as_ptr(dfa), bound);
        let fewer = self.remembered(operation, [dfa, dfa], || self.project(dfa, kept))?;
        self.exists(&fewer, is_bound)
    }

    /// The subset construction. A state is the nodes that can be at the next kept layer, and whether
    /// one could accept on the way.
    fn project(&self, dfa: &Dfa, kept: Vec<Track>) -> Result<Rc<Dfa>> {
        let count = dfa.layers.len();
        let is_kept: Vec<_> =
            (0..count).map(|layer| kept.contains(&dfa.tracks[layer % dfa.tracks.len()])).collect();
        let kept_layers: Vec<_> = (0..count).filter(|&layer| is_kept[layer]).collect();
        let widest = dfa.layers.iter().map(|layer| layer.len() / self.radix).max().unwrap_or(0);
        let (mut is_met, mut met) = (vec![false; widest], Vec::new());
        is_met[DEAD as usize] = true;
        // Moves the nodes on by one layer: by this digit if the layer is kept, and else by any.
        let mut advance = |nodes: &mut Vec<u32>, layer: usize, digit: usize| {
            let digits = if is_kept[layer] { digit..digit + 1 } else { 0..self.radix };
            for &node in &*nodes {
                for &to in &dfa.layers[layer][node as usize * self.radix..][digits.clone()] {
                    if !std::mem::replace(&mut is_met[to as usize], true) {
                        met.push(to);
                    }
                }
            }
            met.iter().for_each(|&node| is_met[node as usize] = false);
            std::mem::swap(nodes, &mut met);
            let steps = met.len();
            met.clear();
            self.spend(steps)
        };
        let can_accept = |nodes: &[u32]| nodes.iter().any(|&node| dfa.accepts[node as usize]);

        // The bound numbers may be longer than the others. The start is among the nodes that follow
        // it, so their set only grows.
        let (mut nodes, mut known) = (vec![START], 0);
        while std::mem::replace(&mut known, nodes.len()) < nodes.len() {
            (0..count).try_for_each(|layer| advance(&mut nodes, layer, 0))?;
        }
        let accepts = can_accept(&nodes);
        (0..kept_layers[0]).try_for_each(|layer| advance(&mut nodes, layer, 0))?;
        nodes.sort_unstable();

        let start = (Box::from(&nodes[..]), accepts);
        let step = |layer: usize, (from, _): &(Box<[u32]>, bool), digit: usize| {
            let (mut layer, mut accepts) = (kept_layers[layer], false);
            nodes.clear();
            nodes.extend_from_slice(from);
            loop {
                advance(&mut nodes, layer, digit)?;
                layer = (layer + 1) % count;
                accepts |= layer == 0 && can_accept(&nodes);
                if is_kept[layer] {
                    nodes.sort_unstable();
                    return Ok(
                        (accepts || !nodes.is_empty()).then(|| (Box::from(&nodes[..]), accepts))
                    );
                }
            }
        };
        self.build(kept.clone(), start, step, |state| state.1)
    }
}
