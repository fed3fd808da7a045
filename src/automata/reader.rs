//! Runs a finished automaton on numbers, of which some are to be found.

use super::Numeration;
use super::dfa::{Automata, DEAD, Dfa, START, Track};

/// A number that is found may have this many more digits than the longest that is given.
const HEADROOM: usize = 8;

pub(crate) struct Reader {
    system: Numeration,
    radix: usize,
}

impl Automata {
    pub fn reader(&self) -> Reader {
        Reader { system: self.system.clone(), radix: self.radix }
    }
}

impl Reader {
    /// The least number on a track with which an automaton can accept, given those on some others.
    pub fn least(&self, dfa: &Dfa, given: &[(Track, u64)], track: Track) -> Option<u64> {
        if let Some(accepts) = dfa.as_constant() {
            return accepts.then_some(0);
        }
        let digits = |own: &Track| {
            given.iter().find(|it| it.0 == *own).map(|it| self.system.digits_of_word(it.1))
        };
        let words: Vec<_> = dfa.tracks.iter().map(digits).collect();
        let longest = words.iter().flatten().map(Vec::len).max().unwrap_or(0);
        let (count, places) =
            (words.len(), (longest + HEADROOM).next_multiple_of(self.system.period()));
        // Each digit that a step may read from a node, with where it leads.
        let edges = |step: usize, node: u32| {
            let digits = words[step % count].as_ref().map_or(0..self.radix, |word| {
                let at = (step / count + word.len()).checked_sub(places);
                let digit = at.map_or(0, |at| word[at] as usize);
                digit..digit + 1
            });
            let row = &dfa.layers[step % dfa.layers.len()][node as usize * self.radix..];
            digits.map(move |digit| (digit, row[digit])).filter(|edge| edge.1 != DEAD)
        };

        // The nodes that can be reached after each step, and then those of them that can accept.
        let (mut nodes, mut starts) = (vec![START], vec![0, 1]);
        for step in 0..count * places {
            for at in starts[step]..starts[step + 1] {
                for (_, to) in edges(step, nodes[at]) {
                    if !nodes[starts[step + 1]..].contains(&to) {
                        nodes.push(to);
                    }
                }
            }
            if nodes.len() == starts[step + 1] {
                return None;
            }
            starts.push(nodes.len());
        }
        let after = |step: usize| starts[step]..starts[step + 1];
        for at in after(count * places) {
            nodes[at] = if dfa.accepts[nodes[at] as usize] { nodes[at] } else { DEAD };
        }
        for step in (0..count * places).rev() {
            for at in after(step) {
                if !edges(step, nodes[at]).any(|(_, to)| nodes[after(step + 1)].contains(&to)) {
                    nodes[at] = DEAD;
                }
            }
        }

        let (mut here, mut next, mut found) = (vec![nodes[0]], Vec::new(), Vec::new());
        for step in 0..count * places {
            next.clear();
            let live = |edge: &(usize, u32)| nodes[after(step + 1)].contains(&edge.1);
            next.extend(here.iter().flat_map(|&node| edges(step, node)).filter(live));
            let least = next.iter().min()?.0;
            if dfa.tracks[step % count] == track {
                next.retain(|edge| edge.0 == least);
                found.push(least as i64);
            }
            here.clear();
            here.extend(next.iter().map(|edge| edge.1));
            here.sort_unstable();
            here.dedup();
        }
        self.system.value(&found).ok()?.try_into().ok()
    }
}
