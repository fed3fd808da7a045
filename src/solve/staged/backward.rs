//! From one solved level to the level before it: expand again, and look the children up.

use super::BATCH;
use super::columns::WorthColumn;
use super::index::Index;
use super::store::{Part, Stage};
use crate::game::{Children, Goal, Key, Result, Worth};
use crate::solve::crew::{Crew, Worker};
use crate::solve::{backup, memory};

/// Solves `levels`, each of which holds the children of the one before.
pub(super) fn solve<K: Key>(crew: &mut Crew<K>, goal: Goal, levels: &mut [Stage<K>]) -> Result<()> {
    let mut index = Index::new(levels.iter().map(Stage::len).max().unwrap_or(0));
    let mut hands: Vec<_> = (0..crew.budget.threads()).map(|_| Hand::default()).collect();
    // The last level is all ends, so it is solved as it stands.
    for depth in (1..levels.len()).rev() {
        index.load(crew, &levels[depth])?;
        let level = &mut levels[depth - 1];
        let hands = &mut hands[..crew.threads_for(level.len())];
        crew.map_with(hands, level.parts.iter_mut(), |worker, hand, part| {
            hand.solve(worker, goal, part, &index)
        })?;
    }
    Ok(())
}

/// One thread's buffers.
#[derive(Default)]
#[repr(align(128))] // Neighbours in a list must not share a cache line.
struct Hand<K> {
    /// The positions that are not ends, and the index of each in its part.
    keys: Vec<K>,
    places: Vec<usize>,
    worths: Vec<Worth>,
    children: Children<K>,
    done: Vec<(usize, Option<i64>)>,
    found: Vec<Worth>,
    values: Vec<u64>,
}

impl<K: Key> Hand<K> {
    fn solve(
        &mut self,
        worker: &mut Worker<K>,
        goal: Goal,
        part: &mut Part<K>,
        index: &Index<K>,
    ) -> Result<()> {
        let len = part.keys.len();
        if len > self.worths.capacity() {
            memory::admit::<(K, Worth)>(len, &worker.budget)?;
        }
        self.keys.clear();
        self.keys.extend(part.keys.iter());
        self.worths.resize(len, Worth::plain(0));
        for (end, at) in ones(part.is_end.iter().copied()).enumerate() {
            self.worths[at] = part.worths.get(end);
        }
        self.places.clear();
        self.places.extend(ones(part.is_end.iter().map(|word| !word)).take_while(|&at| at < len));
        (0..self.places.len()).for_each(|open| self.keys[open] = self.keys[self.places[open]]);
        self.keys.truncate(self.places.len());
        let mut next = 0;
        while next < self.keys.len() {
            worker.expand_run(&self.keys[next..], BATCH, &mut self.children, &mut self.done)?;
            self.solve_batch(worker, goal, index, next)?;
            next += self.done.len();
        }
        (part.is_end, part.worths) = (Vec::new(), WorthColumn::new(&self.worths));
        Ok(())
    }

    /// Values the positions from `next` on, which have just been expanded.
    #[inline(never)]
    fn solve_batch(
        &mut self,
        worker: &Worker<K>,
        goal: Goal,
        index: &Index<K>,
        next: usize,
    ) -> Result<()> {
        let Self { keys, places, worths, children, done, found, values } = self;
        memory::admit::<Worth>(children.len(), &worker.budget)?;
        index.get_all(&children.keys, found)?;
        let (mut first, is_plain) =
            (0, goal == Goal::Outcome && !worker.traits.has_again && !worker.traits.puzzle);
        for ((&key, &at), &(end, ending)) in keys[next..].iter().zip(&places[next..]).zip(&*done) {
            let found = found[first..end].iter().copied();
            worths[at] = if ending.is_some() {
                return Err(backup::fickle_moves());
            } else if is_plain {
                Worth::plain(-found.fold(1, |least, child| least.min(child.value)))
            } else {
                let edges = (first..end).map(|child| children.edge(child, &worker.traits));
                backup::combine(goal, worker.mover(goal, key), edges.zip(found), values)?
            };
            first = end;
        }
        Ok(())
    }
}

/// The indices of the one bits.
fn ones(mut words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    let (mut word, mut end) = (0, 0);
    std::iter::from_fn(move || {
        while word == 0 {
            (word, end) = (words.next()?, end + 64);
        }
        let bit = word.trailing_zeros() as usize;
        word &= word - 1;
        Some(end - 64 + bit)
    })
}
