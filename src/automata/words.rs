//! Automata from machines that read digits, and numbers from automata.

use std::hash::Hash;
use std::rc::Rc;

use num_bigint::BigInt;

use super::dfa::{Automata, DEAD, Dfa, START, Track};
use crate::game::Result;

/// A machine as people write one: for each state its output, and where each tuple of digits leads.
/// It starts in the first state, and gives 0 once a tuple leads nowhere.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Table(pub Vec<(i64, Vec<Step>)>);

type Step = (Vec<i64>, usize);

impl Table {
    pub fn steps(&self) -> usize {
        self.0.iter().map(|(_, steps)| steps.len()).sum()
    }

    pub fn step(&self, state: usize, digits: &[i64]) -> Option<usize> {
        self.0[state].1.iter().find(|(own, _)| own == digits).map(|(_, to)| *to)
    }
}

impl Automata {
    /// What a machine accepts, if it reads a digit of each track at a time, in the order given. It
    /// does not get leading zeros, except as many as fill the system's period.
    pub fn machine<S: Clone + Hash + Eq>(
        &self,
        tracks: &[Track],
        start: S,
        step: impl Fn(&S, &[i64]) -> Option<S>,
        accepts: impl Fn(&S) -> bool,
    ) -> Result<Rc<Dfa>> {
        #[derive(Clone, PartialEq, Eq, Hash)]
        struct Reading<S> {
            state: Option<S>,
            digits: Vec<i64>,
            has_begun: bool,
            greedy: u32,
        }
        let mut own = tracks.to_vec();
        own.sort_unstable();
        own.dedup();
        let (count, greedy) = (own.len(), self.greedy(own.len())?);
        let digits = vec![0; tracks.len()];
        let start = Reading { state: Some(start), digits, has_begun: false, greedy: START };
        let read = |layer: usize, from: &Reading<S>, digit: usize| {
            let mut to = Reading {
                has_begun: from.has_begun || digit > 0,
                greedy: self.next(&greedy, layer, from.greedy, digit),
                ..from.clone()
            };
            for at in (0..tracks.len()).filter(|&at| tracks[at] == own[layer % count]) {
                to.digits[at] = digit as i64;
            }
            if layer + 1 == greedy.layers.len() && !to.has_begun {
                return Ok(Some(start.clone()));
            } else if layer % count == count - 1 {
                to.state = to.state.and_then(|state| step(&state, &to.digits));
                to.digits.fill(0);
            }
            Ok((to.greedy != DEAD && (to.state.is_some() || !to.has_begun)).then_some(to))
        };
        let is_final = |at: &Reading<S>| {
            greedy.accepts[at.greedy as usize] && at.state.as_ref().is_some_and(&accepts)
        };
        self.build(own.clone(), start.clone(), read, is_final)
    }

    /// Where a table's output is this, which is not 0.
    pub fn output(&self, table: &Table, tracks: &[Track], output: i64) -> Result<Rc<Dfa>> {
        self.machine(tracks, 0, |&at, digits| table.step(at, digits), |&at| table.0[at].0 == output)
    }

    /// A table that gives 1 for what an automaton accepts.
    pub fn table(&self, dfa: &Dfa) -> Table {
        let (count, mut states, mut table) = (dfa.tracks.len(), vec![(0, START)], Table::default());
        while let Some(&(first, node)) = states.get(table.0.len()) {
            let mut paths = vec![(node, Vec::new())];
            for layer in first..first + count {
                paths = paths
                    .iter()
                    .flat_map(|(node, it)| self.longer(dfa, layer, *node, it))
                    .collect();
            }
            let step = |(node, digits)| {
                let state = ((first + count) % dfa.layers.len(), node);
                let to = states.iter().position(|it| *it == state).unwrap_or_else(|| {
                    states.push(state);
                    states.len() - 1
                });
                (digits, to)
            };
            let steps = paths.into_iter().map(step).collect();
            table.0.push(((first == 0 && dfa.accepts[node as usize]).into(), steps));
        }
        table
    }

    /// Each live node that follows one, with a word that is longer by the digit that leads there.
    fn longer(
        &self,
        dfa: &Dfa,
        layer: usize,
        node: u32,
        word: &[i64],
    ) -> impl Iterator<Item = (u32, Vec<i64>)> {
        let edges =
            (0..self.radix).map(move |digit| (self.next(dfa, layer, node, digit), digit as i64));
        edges.filter(|(to, _)| *to != DEAD).map(move |(to, digit)| (to, [word, &[digit]].concat()))
    }

    /// Where a track is this natural number.
    pub fn number(&self, track: Track, n: &BigInt) -> Result<Rc<Dfa>> {
        let mut digits = self.system.digits(n)?;
        while digits.len() % self.system.period() != 0 {
            digits.insert(0, 0);
        }
        let step = |&at: &usize, read: &[i64]| (digits.get(at) == Some(&read[0])).then_some(at + 1);
        self.machine(&[track], 0, step, |&at| at == digits.len())
    }

    /// The tuples that it accepts, in the order of their words, unless there are more than `most`.
    /// It is not a constant.
    pub fn members(&self, dfa: &Dfa, most: usize) -> Result<Option<Vec<Vec<BigInt>>>> {
        let (count, mut found) = (dfa.tracks.len(), Vec::new());
        let mut words = vec![(START, Vec::<i64>::new())];
        // Every live node leads to some member, so many words mean many members.
        for layer in (0..dfa.layers.len()).cycle() {
            if layer == 0 {
                let is_zero = |word: &[i64]| !word.is_empty() && word.iter().all(|&it| it == 0);
                words.retain(|(_, word)| !is_zero(word));
                for (_, word) in words.iter().filter(|(node, _)| dfa.accepts[*node as usize]) {
                    let track = |at: usize| {
                        let digits = word.iter().skip(at).step_by(count);
                        self.system.value(&digits.copied().collect::<Vec<_>>())
                    };
                    found.push((0..count).map(track).collect::<Result<_>>()?);
                }
            }
            if found.len() > most || words.len() > most + 1 {
                return Ok(None);
            } else if words.is_empty() {
                break;
            }
            words =
                words.iter().flat_map(|(node, it)| self.longer(dfa, layer, *node, it)).collect();
            self.spend(words.len())?;
        }
        Ok(Some(found))
    }

    /// The least number that an automaton of at most one track accepts.
    pub fn least(&self, dfa: &Dfa) -> Result<Option<BigInt>> {
        if let Some(holds) = dfa.as_constant() {
            return Ok(holds.then_some(BigInt::ZERO));
        }
        // Nodes are in the order of their first words, and so is each node's first edge in.
        let Some(last) = dfa.accepts.iter().position(|&accepts| accepts) else { return Ok(None) };
        let (mut layer, mut node, mut digits) = (0, last as u32, Vec::new());
        while (layer, node) != (0, START) {
            layer = (layer + dfa.layers.len() - 1) % dfa.layers.len();
            let edge = dfa.layers[layer].iter().position(|&to| to == node).unwrap_or_default();
            digits.insert(0, (edge % self.radix) as i64);
            node = (edge / self.radix) as u32;
        }
        self.system.value(&digits).map(Some)
    }
}
