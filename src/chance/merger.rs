//! Merges the results of a move that are alike. A handful of dice falls in thousands of ways that
//! come to a few, and each result costs memory, a rounding and a product of fractions.

use hashbrown::HashMap;

use crate::game::Branch;

/// A position with fewer results is left as it is.
const MANY: usize = 64;
/// After so many results it is clear whether merging pays.
const TRIAL: u64 = 1 << 16;

#[derive(Default)]
pub(super) struct Merger {
    /// By child, gain, extra turn and denominator.
    places: HashMap<(u128, i64, bool, u64), usize>,
    listed: u64,
    kept: u64,
}

impl Merger {
    /// Whether so many results have come to one, on average, where there were many.
    pub fn has_shrunk(&self, times: u64) -> bool {
        self.listed > times * self.kept
    }

    #[inline]
    pub fn merge(&mut self, results: &mut Vec<Branch<u128>>) {
        if results.len() < MANY || self.listed >= TRIAL && !self.has_shrunk(2) {
            return;
        }
        let mut kept = 0;
        for at in 0..results.len() {
            let result @ Branch { to, gain, odds, again, is_first } = results[at];
            if is_first {
                self.places.clear();
            }
            let place = *self.places.entry((to, gain, again, odds.total)).or_insert(kept);
            if place == kept {
                results[kept] = result;
                kept += 1;
            } else {
                // The chances of one move add up to 1, so this stays within the denominator.
                results[place].odds.weight += odds.weight;
            }
        }
        self.listed += results.len() as u64;
        self.kept += kept as u64;
        results.truncate(kept);
    }
}
