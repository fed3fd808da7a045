//! Learns an automaton from the values in a box.
//!
//! Two prefixes lead to one state if the values agree wherever the box holds a continuation of both
//! (Myhill and Nerode, on what is known). Greedy digits keep the order of numbers, so a prefix's
//! continuations of one length are a smaller box.

use super::dfa::{Automata, DEAD, Dfa, START};
use super::words::Table;
use crate::game::Result;

/// The outputs for all tuples below `sides`, with the last number running fastest.
pub(crate) struct Sample {
    pub sides: Vec<usize>,
    pub outputs: Vec<i8>,
}

impl Sample {
    pub const UNKNOWN: i8 = i8::MIN;

    pub fn index(&self, numbers: impl IntoIterator<Item = usize>) -> usize {
        numbers.into_iter().zip(&self.sides).fold(0, |index, (n, side)| index * side + n)
    }

    /// Whether the boxes of this size at two corners agree. No corner stands for zeros.
    fn agrees(&self, size: &[usize], own: usize, other: Option<usize>) -> bool {
        let is_like = |(&a, &b): (&i8, &i8)| a == b || a == Self::UNKNOWN || b == Self::UNKNOWN;
        match (size, other) {
            ([len], Some(other)) => {
                self.outputs[own..][..*len].iter().zip(&self.outputs[other..]).all(is_like)
            }
            ([len], None) => self.outputs[own..][..*len].iter().all(|it| is_like((it, &0))),
            _ => {
                let stride: usize =
                    self.sides[self.sides.len() + 1 - size.len()..].iter().product();
                let mut offsets = (0..size[0]).map(|at| at * stride);
                offsets.all(|by| self.agrees(&size[1..], own + by, other.map(|it| it + by)))
            }
        }
    }
}

/// The digits so far of each number, with the node that they reach among greedy digits.
#[derive(Clone)]
struct Prefix(Vec<(Vec<i64>, u32)>);

/// Along each side, the first continuation of a prefix and how many there are.
type Continuations = Vec<(u128, u128)>;

struct Learner<'a> {
    automata: &'a Automata,
    sample: &'a Sample,
    /// For each number of digits to go and each node, how many greedy words follow.
    counts: Vec<Vec<u128>>,
}

impl Learner<'_> {
    /// For each length at which a word can end, from the shortest.
    fn continuations(&self, prefix: &Prefix) -> Vec<Continuations> {
        let (terms, period) = (self.automata.system.terms(), self.automata.system.period());
        let len = prefix.0[0].0.len();
        let lengths = (0..self.counts.len()).filter(|left| (len + left).is_multiple_of(period));
        let with = |left: usize| {
            let side = |(digits, node): &(Vec<i64>, u32)| {
                let term =
                    |place: usize| terms.get(left + place).copied().unwrap_or(u64::MAX.into());
                let parts = digits.iter().rev().enumerate().map(|(at, &it)| it as u128 * term(at));
                (parts.sum(), self.counts[left][*node as usize])
            };
            prefix.0.iter().map(side).collect()
        };
        lengths.map(with).collect()
    }

    /// Whether the other's continuations can stand for these. None stands for a dead end.
    fn is_like(&self, own: &[Continuations], other: Option<&[Continuations]>) -> bool {
        let sample = self.sample;
        let corner = |of: &Continuations| sample.index(of.iter().map(|side| side.0 as usize));
        own.iter().enumerate().all(|(at, own)| {
            let other = other.map(|other| &other[at]);
            let size = (0..own.len()).map(|side| {
                let furthest = other.map_or(0, |it| it[side].0).max(own[side].0);
                (sample.sides[side] as u128).saturating_sub(furthest).min(own[side].1) as usize
            });
            let size: Vec<_> = size.collect();
            other.is_none_or(|other| own.iter().zip(other).all(|(a, b)| a.1 <= b.1))
                && (size.contains(&0) || sample.agrees(&size, corner(own), other.map(corner)))
        })
    }

    fn output(&self, shortest: &Continuations) -> i64 {
        let sides = shortest.iter().zip(&self.sample.sides);
        if sides.clone().any(|(&(first, count), &side)| count == 0 || first >= side as u128) {
            return 0;
        }
        let output = self.sample.outputs[self.sample.index(sides.map(|(it, _)| it.0 as usize))];
        if output == Sample::UNKNOWN { 0 } else { output.into() }
    }
}

impl Automata {
    /// A table that gives what the sample shows, unless it would need more than so many steps.
    pub fn learn(&self, sample: &Sample, most_steps: usize) -> Result<Option<Table>> {
        let (greedy, period, count) = (self.greedy(1)?, self.system.period(), sample.sides.len());
        let learner = Learner { automata: self, sample, counts: self.counts(&greedy, sample) };
        let root = Prefix(vec![(Vec::new(), START); count]);
        let mut states = vec![(learner.continuations(&root), root)];
        let (mut table, mut steps) = (Table::default(), 0);
        while let Some((continuations, prefix)) = states.get(table.0.len()).cloned() {
            let (place, mut own) = (prefix.0[0].0.len() % period, Vec::new());
            for letter in 0..self.radix.pow(count as u32) {
                let digit =
                    |track: usize| letter / self.radix.pow((count - 1 - track) as u32) % self.radix;
                let longer = prefix.0.iter().enumerate().map(|(track, (digits, node))| {
                    let node = self.next(&greedy, place, *node, digit(track));
                    ([digits, &[digit(track) as i64][..]].concat(), node)
                });
                let longer = Prefix(longer.collect());
                if longer.0.iter().any(|(_, node)| *node == DEAD) {
                    continue;
                }
                self.spend(1 << 10)?;
                let after = learner.continuations(&longer);
                if learner.is_like(&after, None) {
                    continue;
                }
                let known = states.iter().position(|(theirs, other)| {
                    other.0[0].0.len() % period == (place + 1) % period
                        && learner.is_like(&after, Some(theirs))
                });
                let to = known.unwrap_or_else(|| {
                    states.push((after, longer));
                    states.len() - 1
                });
                own.push(((0..count).map(|track| digit(track) as i64).collect(), to));
                steps += 1;
                if steps > most_steps {
                    return Ok(None);
                }
            }
            table.0.push((if place == 0 { learner.output(&continuations[0]) } else { 0 }, own));
        }
        Ok(self.gives(&table, sample)?.then_some(table))
    }

    fn counts(&self, greedy: &Dfa, sample: &Sample) -> Vec<Vec<u128>> {
        let (period, widest) =
            (self.system.period(), sample.sides.iter().max().map_or(0, |it| *it));
        let longest = self.system.digits_of_word(widest as u64).len().next_multiple_of(period);
        let mut counts = vec![greedy.accepts.iter().map(|&it| it.into()).collect::<Vec<u128>>()];
        for left in 1..longest + period {
            let edges = greedy.layers[(period - left % period) % period].chunks(self.radix);
            let count = |edges: &[u32]| edges.iter().map(|&to| counts[left - 1][to as usize]).sum();
            counts.push(edges.map(count).collect());
        }
        counts
    }

    /// Whether a table gives each output that the sample knows.
    pub fn gives(&self, table: &Table, sample: &Sample) -> Result<bool> {
        // Most tables fail at once, so digits are worked out as they are needed.
        let mut words = Vec::new();
        let (mut numbers, mut digits) = (vec![0; sample.sides.len()], Vec::new());
        for &output in &sample.outputs {
            self.spend(8)?;
            if numbers.contains(&words.len()) {
                words.push(self.system.digits_of_word(words.len() as u64));
            }
            let len = numbers.iter().map(|&n| words[n].len()).max().unwrap_or(0);
            let mut places = (1..=len.next_multiple_of(self.system.period())).rev();
            let state = places.try_fold(0, |state, place| {
                let digit =
                    |&n: &usize| words[n].len().checked_sub(place).map_or(0, |at| words[n][at]);
                digits.clear();
                digits.extend(numbers.iter().map(digit));
                table.step(state, &digits)
            });
            if output != Sample::UNKNOWN && state.map_or(0, |at| table.0[at].0) != i64::from(output)
            {
                return Ok(false);
            }
            for (n, side) in numbers.iter_mut().zip(&sample.sides).rev() {
                *n = (*n + 1) % side;
                if *n > 0 {
                    break;
                }
            }
        }
        Ok(true)
    }
}
