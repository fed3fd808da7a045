//! Finds a real position for a key that stands for many.

use std::collections::VecDeque;

use hashbrown::HashSet;

use super::worker::Worker;
use crate::game::{Children, Codec, Expander, Key, Result};
use crate::lang::Position;

impl Worker {
    /// The first position that `key` stands for among those reachable from `start`.
    pub(super) fn first_image_reached(
        &mut self,
        start: &Position,
        key: u128,
    ) -> Result<Option<u128>> {
        fn search<K: Key>(reducer: &mut Worker, start: u128, wanted: K) -> Result<u128> {
            let mut mover = Worker::new(reducer.shared.clone());
            mover.reduces = false;
            let (mut children, mut seen) = (Children::<K>::default(), HashSet::new());
            let mut queue = VecDeque::new();
            children.keys.push(K::narrow(start));
            loop {
                if seen.len() + children.len() > seen.capacity() {
                    mover.shared.budget.admit(4 * seen.allocation_size() as u64)?;
                }
                let mut reduced = children.keys.clone();
                reducer.reduce(&mut reduced)?;
                for (&child, reduced) in children.keys.iter().zip(reduced) {
                    if reduced == wanted {
                        return Ok(child.widen());
                    }
                    queue.extend(seen.insert(reduced).then_some(child));
                }
                let Some(next) = queue.pop_front() else { return Ok(wanted.widen()) };
                mover.shared.budget.poll()?;
                children.truncate(0);
                mover.expand(next, usize::MAX, &mut children)?;
            }
        }
        let start = self.shared.unreduced_key(start)?;
        // If the start is its own only image, then every image of a reachable position is reachable.
        if self.images(start)?.len() == 1 {
            return Ok(None);
        }
        if self.shared.layout.words == 2 {
            search(self, start, key)
        } else {
            search(self, start, key as u64)
        }
        .map(Some)
    }
}
