mod agreement;
mod extremes;
mod interning;
mod random;
mod reference;

use super::Method;
use crate::game::{Budget, Limits};

const METHODS: [Method; 3] = [Method::Auto, Method::Retrograde, Method::Search];

fn budget(threads: usize) -> Budget {
    Budget::new(&Limits { threads: Some(threads), memory: Some(4 << 30), ..Limits::default() })
}
