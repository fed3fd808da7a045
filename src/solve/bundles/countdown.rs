//! Outcomes from the ends back, one distance at a time.
//!
//! Groups are dealt out to shards. Each shard reverses the bundles of its own groups and changes
//! only those, so threads share nothing that they write.

use super::{Bundle, Bundled, bits};
use crate::game::{Key, Result};
use crate::solve::crew::{Crew, Worker};
use crate::solve::memory;

/// Each shard costs four bytes a group.
const MOST_SHARDS: usize = 16;

/// Positions of a group that have just been solved.
#[derive(Clone, Copy)]
struct Decided {
    group: u32,
    won: u64,
    lost: u64,
}

struct Shard {
    /// The bundles into a group run from its entry to the next. They link to places in this shard.
    starts: Vec<u32>,
    bundles: Vec<Bundle>,
    /// For each place: the positions not yet solved, those just won, those just lost, and then, bit
    /// by bit from the lowest, how many moves of each position are not yet known to lose.
    states: Vec<u64>,
    stride: usize,
    /// The places where something was just solved.
    changed: Vec<u32>,
}

pub(super) fn solve<K: Key>(
    crew: &mut Crew<K>,
    bundles: Vec<Vec<Bundle>>,
    solved: &mut Bundled<K>,
) -> Result<()> {
    let groups = bundles.len();
    let count = crew.threads_for(solved.positions as usize).min(MOST_SHARDS);
    let mut hands = vec![Vec::new(); count];
    for (group, bundles) in bundles.into_iter().enumerate() {
        memory::push(&mut hands[group % count], bundles, &crew.budget)?;
    }
    let mut shards =
        crew.map(count, hands.into_iter(), |worker, hand| Shard::reverse(worker, hand, groups))?;

    let ends = (0..).zip(&solved.groups).filter(|(_, group)| group.won | group.lost != 0);
    let mut frontier: Vec<_> =
        ends.map(|(group, ends)| Decided { group, won: ends.won, lost: ends.lost }).collect();
    while !frontier.is_empty() {
        record(solved, &frontier);
        let threads = crew.threads_for(4 * frontier.len());
        crew.map(threads, shards.iter_mut(), |worker, shard| shard.step(worker, &frontier))?;
        frontier.clear();
        for (number, shard) in shards.iter_mut().enumerate() {
            frontier.extend(shard.changed.drain(..).map(|place| {
                let state = &mut shard.states[place as usize * shard.stride..];
                let [won, lost] = [1, 2].map(|word| std::mem::take(&mut state[word]));
                Decided { group: place * count as u32 + number as u32, won, lost }
            }));
        }
        frontier.sort_unstable_by_key(|decided| decided.group);
    }
    Ok(())
}

/// Writes down the positions at the next distance.
fn record<K: Key>(solved: &mut Bundled<K>, frontier: &[Decided]) {
    let (distance, mut counts) = (solved.counts.len() as u32, [0, 0]);
    for &Decided { group, won, lost } in frontier {
        let group = &mut solved.groups[group as usize];
        (group.won, group.lost) = (group.won | won, group.lost | lost);
        counts[0] += u64::from(lost.count_ones());
        counts[1] += u64::from(won.count_ones());
        if !solved.distances.is_empty() {
            bits(won | lost).for_each(|bit| solved.distances[group.rank_of(bit)] = distance);
        }
    }
    solved.counts.push(counts);
}

impl Shard {
    /// A counting sort of the bundles from each place, by which of the `groups` they lead to.
    fn reverse<K: Key>(
        worker: &mut Worker<K>,
        hand: Vec<Vec<Bundle>>,
        groups: usize,
    ) -> Result<Self> {
        let most_moves = hand.iter().map(Vec::len).max().unwrap_or(0);
        let stride = 3 + (usize::BITS - most_moves.leading_zeros()) as usize;
        let mut states = memory::table(hand.len() * stride, 0u64, &worker.budget)?;
        let mut starts = memory::table(groups + 1, 0u32, &worker.budget)?;
        for (bundles, state) in hand.iter().zip(states.chunks_exact_mut(stride)) {
            worker.tick(1 + bundles.len())?;
            for bundle in bundles {
                starts[bundle.group()] += 1;
                state[0] |= bundle.movers;
                let mut carry = bundle.movers;
                for digit in &mut state[3..] {
                    (*digit, carry) = (*digit ^ carry, *digit & carry);
                }
            }
        }
        // Each entry becomes the end of its row, and moves down to the start as the row is filled.
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut reversed = memory::default_table(total as usize, &worker.budget)?;
        for (place, bundles) in (0..).zip(hand) {
            worker.tick(1 + bundles.len())?;
            for bundle in bundles {
                let at = &mut starts[bundle.group()];
                *at -= 1;
                reversed[*at as usize] =
                    Bundle::new(bundle.movers, place, bundle.again(), bundle.rotation());
            }
        }
        Ok(Self { starts, bundles: reversed, states, stride, changed: Vec::new() })
    }

    /// Solves the positions of this shard that `frontier` decides.
    fn step<K: Key>(&mut self, worker: &mut Worker<K>, frontier: &[Decided]) -> Result<()> {
        for child in frontier {
            let row = &self.starts[child.group as usize..];
            let bundles = &self.bundles[row[0] as usize..row[1] as usize];
            worker.tick(1 + bundles.len() / 4)?;
            for &bundle in bundles {
                let sides = [child.lost, child.won].map(|set| set.rotate_right(bundle.rotation()));
                let again = usize::from(bundle.again());
                let state = &mut self.states[bundle.group() * self.stride..][..self.stride];
                let open = state[0] & bundle.movers;
                let (won, refuted) = (open & sides[again], open & sides[1 - again]);
                if won | refuted == 0 {
                    continue;
                }
                let (mut borrow, mut lost) = (refuted, refuted);
                for digit in &mut state[3..] {
                    (*digit, borrow) = (*digit ^ borrow, !*digit & borrow);
                    lost &= !*digit;
                }
                if won | lost != 0 && state[1] | state[2] == 0 {
                    self.changed.push(bundle.group() as u32);
                }
                state[0] &= !(won | lost);
                state[1] |= won;
                state[2] |= lost;
            }
        }
        Ok(())
    }
}
