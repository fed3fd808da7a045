//! The claims that an answer rests on, with no proof and no test in full.

use std::fmt;
use std::ops::Deref;

use serde::Serialize;

/// The names of the theories and symmetries that an answer assumes, and `regions` if it assumes that.
/// They are in order, and there are none in an answer that rests on the rules alone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Assumed(Vec<String>);

impl Assumed {
    /// Whether nothing is assumed.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn add(&mut self, name: &str) {
        if let Err(place) = self.0.binary_search_by(|known| known.as_str().cmp(name)) {
            self.0.insert(place, name.into());
        }
    }

    pub(crate) fn add_all(&mut self, others: &[String]) {
        others.iter().for_each(|name| self.add(name));
    }
}

impl Deref for Assumed {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

/// With commas between.
impl fmt::Display for Assumed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.join(", "))
    }
}
