//! What has been proved of one game's rules, and what has had to be given up.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::game::{Budget, Error, Result, Warn};
use crate::lang::{Position, Setup};
use crate::structure::{Domain, Ending, Proved, prove_symmetries};

/// A claim in the rules that only saves work, so that a question can be put again without it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Premise {
    Symmetry,
    Regions,
}

pub(crate) struct Premises {
    setup: Arc<Setup>,
    pub warn: Warn,
    symmetry_proofs: Mutex<Vec<(Domain, Proved)>>,
    ending: Mutex<Option<Ending>>,
    doubted: Mutex<Option<Premise>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Premises {
    pub fn new(setup: &Arc<Setup>, warn: Warn) -> Self {
        Self {
            setup: setup.clone(),
            warn,
            symmetry_proofs: Mutex::default(),
            ending: Mutex::default(),
            doubted: Mutex::default(),
        }
    }

    /// Proves those symmetries that are not assumed.
    pub fn prove_symmetries(&self, domain: Domain, budget: &Budget) -> Result<Proved> {
        let mut proofs = locked(&self.symmetry_proofs);
        if let Some((_, proved)) = proofs.iter().find(|(own, _)| *own == domain) {
            return Ok(proved.clone());
        }
        let symmetries = &self.setup.program.symmetries;
        let unassumed: Vec<_> =
            (0..symmetries.len()).filter(|&it| !symmetries[it].is_assumed).collect();
        let proved = prove_symmetries(&self.setup, &domain, &unassumed, budget)?;
        proofs.push((domain, proved.clone()));
        Ok(proved)
    }

    /// Whether it is proved that all play from this position ends.
    pub fn prove_end(&self, position: &Position, budget: &Budget) -> Result<bool> {
        let mut ending = locked(&self.ending);
        let ending = ending.get_or_insert_with(|| Ending::new(&self.setup));
        ending.is_proved_from(position, budget)
    }

    /// Notes that the work which is stopping with this error could be done without the premise.
    pub fn doubt(&self, premise: Premise, error: Error) -> Error {
        *locked(&self.doubted) = Some(premise);
        error
    }

    pub fn take_doubted(&self) -> Option<Premise> {
        locked(&self.doubted).take()
    }
}
