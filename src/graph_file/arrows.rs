//! A graph as it is read: names in order of first appearance, and arrows between them.

use hashbrown::HashMap;

use crate::game::{Budget, Error, ErrorKind, Result};

/// Smaller numbers are looked up by index, which is several times faster than hashing.
const INDEXED_NUMBERS: u32 = 1 << 22;
const UNSEEN: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Arrows {
    pub names: Vec<String>,
    pub ends: Vec<(u32, u32)>,
    /// One for each arrow, or none.
    pub weights: Vec<i64>,
    by_number: Vec<u32>,
    by_name: HashMap<String, u32>,
}

/// A whole number in its plainest spelling, so that `007` stays a name of its own.
pub(super) fn plain_number(name: &str) -> Option<u32> {
    name.parse().ok().filter(|_| name == "0" || !name.starts_with(['0', '+']))
}

impl Arrows {
    pub fn node(&mut self, name: &str, budget: &Budget) -> Result<u32> {
        let place = match plain_number(name).filter(|&number| number < INDEXED_NUMBERS) {
            Some(number) => {
                if self.by_number.len() <= number as usize {
                    self.by_number.resize(number as usize + 1, UNSEEN);
                }
                &mut self.by_number[number as usize]
            }
            None => self.by_name.entry_ref(name).or_insert(UNSEEN),
        };
        if *place == UNSEEN {
            make_room(self.names.len(), 128, budget)?;
            *place = self.names.len() as u32;
            self.names.push(name.into());
        }
        Ok(*place)
    }

    pub fn add(&mut self, from: u32, to: u32, budget: &Budget) -> Result<()> {
        make_room(self.ends.len(), 16, budget)?;
        self.ends.push((from, to));
        Ok(())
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
