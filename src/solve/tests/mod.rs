mod agreement;
mod random;
mod reference;

use crate::game::{Budget, Limits};

fn budget(threads: usize) -> Budget {
    Budget::new(&Limits { threads: Some(threads), memory: Some(4 << 30), ..Limits::default() })
}
