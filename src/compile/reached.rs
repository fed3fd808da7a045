//! Finds a real position for a key that stands for many.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashSet;

use super::worker::Worker;
use crate::game::{Children, Codec, Expander, Key, Result};
use crate::lang::Position;

/// So many positions are taken in order of depth. After them, those most like an image come first.
const NEAREST: usize = 20_000;

impl Worker {
    /// A position that `key` stands for, among those reachable from `starts`. `None` if they all are.
    pub(super) fn first_image_reached(
        &mut self,
        starts: &[Position],
        key: u128,
    ) -> Result<Option<u128>> {
        let starts: Vec<_> =
            starts.iter().map(|it| self.shared.unreduced_key(it)).collect::<Result<_>>()?;
        // If the start is its own only image, then every image of a reachable position is reachable.
        if !self.reduces || starts.len() == 1 && self.images(starts[0])?.len() == 1 {
            return Ok(None);
        }
        match self.shared.layout.words {
            2 => self.search_for_image(&starts, key),
            _ => self.search_for_image(&starts, key as u64),
        }
        .map(Some)
    }

    fn search_for_image<K: Key>(&mut self, starts: &[u128], wanted: K) -> Result<u128> {
        let (mut mover, mut images) = (Worker::new(self.shared.clone()), Vec::new());
        mover.reduces = false;
        self.other_images(wanted.widen(), &mut images)?;
        images.push(wanted.widen());
        let (mut children, mut seen) = (Children::<K>::default(), HashSet::new());
        let mut queue = BinaryHeap::new();
        children.keys.extend(starts.iter().map(|&start| K::narrow(start)));
        loop {
            if seen.len() + children.len() > seen.capacity() {
                self.shared.budget.admit(8 * seen.allocation_size() as u64)?;
            }
            let mut reduced = children.keys.clone();
            self.reduce(&mut reduced)?;
            for (&child, reduced) in children.keys.iter().zip(reduced) {
                if reduced == wanted {
                    return Ok(child.widen());
                } else if seen.insert(reduced) {
                    let unlike = images.iter().map(|image| (image ^ child.widen()).count_ones());
                    let is_guided = seen.len() > NEAREST && self.shared.interner.is_none();
                    queue.push(Reverse((is_guided.then(|| unlike.min()), seen.len(), child)));
                }
            }
            let Some(Reverse((.., next))) = queue.pop() else { return Ok(wanted.widen()) };
            self.shared.budget.poll()?;
            children.truncate(0);
            mover.expand(next, usize::MAX, &mut children)?;
        }
    }
}
