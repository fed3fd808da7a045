//! A graph as it is read: names in order of first appearance, and arrows between them.

use hashbrown::HashMap;

use crate::game::{Budget, Error, ErrorKind, Result};

/// A smaller number is its own id, so that reading it needs no look-up that would miss the cache.
const INDEXED_NUMBERS: u32 = 1 << 22;

#[derive(Default)]
pub(super) struct Arrows {
    pub names: Vec<String>,
    /// Ids, and once [resolved](Self::resolved) places in `names`.
    pub ends: Vec<(u32, u32)>,
    /// One for each arrow, or none.
    pub weights: Vec<i64>,
    /// One for each name.
    ids: Vec<u32>,
    /// A bit for each number.
    seen: Vec<u64>,
    by_name: HashMap<String, u32>,
}

/// A whole number in its plainest spelling, so that `007` stays a name of its own.
pub(super) fn plain_number(name: &str) -> Option<u32> {
    name.parse().ok().filter(|_| name == "0" || !name.starts_with(['0', '+']))
}

impl Arrows {
    /// Gives its id.
    pub fn node(&mut self, name: &str, budget: &Budget) -> Result<u32> {
        let (id, is_new) = match plain_number(name).filter(|&number| number < INDEXED_NUMBERS) {
            Some(number) => {
                self.seen.resize(self.seen.len().max(number as usize / 64 + 1), 0);
                let (word, bit) = (&mut self.seen[number as usize / 64], 1 << (number % 64));
                (number, std::mem::replace(word, *word | bit) & bit == 0)
            }
            None => {
                let next = INDEXED_NUMBERS + self.by_name.len() as u32;
                let id = *self.by_name.entry_ref(name).or_insert(next);
                (id, id == next)
            }
        };
        if is_new {
            make_room(self.names.len(), 128, budget)?;
            self.names.push(name.into());
            self.ids.push(id);
        }
        Ok(id)
    }

    pub fn resolved(mut self) -> Self {
        let mut places = vec![0; self.ids.iter().max().map_or(0, |&id| id as usize + 1)];
        self.ids.iter().zip(0..).for_each(|(&id, place)| places[id as usize] = place);
        self.ends
            .iter_mut()
            .for_each(|end| *end = (places[end.0 as usize], places[end.1 as usize]));
        self
    }

    pub fn add(&mut self, from: u32, to: u32, budget: &Budget) -> Result<()> {
        make_room(self.ends.len(), 16, budget)?;
        self.ends.push((from, to));
        Ok(())
    }

    /// Adds the arrow that goes back along this one, with the same weight.
    pub fn add_reverse(&mut self, arrow: usize, budget: &Budget) -> Result<()> {
        let (from, to) = self.ends[arrow];
        self.weights.extend(self.weights.get(arrow).copied());
        self.add(to, from, budget)
    }

    /// The resolved graph with each name changed. Nodes that come to share a name become one.
    pub fn renamed(self, rename: fn(&str) -> &str, budget: &Budget) -> Result<Self> {
        let mut renamed = Self { ends: self.ends, weights: self.weights, ..Self::default() };
        let ids = self.names.iter().map(|name| renamed.node(rename(name), budget));
        let ids = ids.collect::<Result<Vec<_>>>()?;
        renamed.ends.iter_mut().for_each(|end| *end = (ids[end.0 as usize], ids[end.1 as usize]));
        Ok(renamed.resolved())
    }
}

/// Called before each item is added to a list of `len`.
fn make_room(len: usize, bytes_each: u64, budget: &Budget) -> Result<()> {
    if len >= i32::MAX as usize {
        Err(Error::new(ErrorKind::Limit, "a graph file may have 2^31 nodes or edges at most"))
    } else if len.is_power_of_two() && len >= 1024 {
        budget.admit(len as u64 * bytes_each)
    } else if len.is_multiple_of(1 << 14) {
        budget.poll()
    } else {
        Ok(())
    }
}
