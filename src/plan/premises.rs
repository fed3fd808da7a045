//! The gate that every answer passes: it names what the answer assumes, and has the work done again
//! without a symmetry or `regions` that proves false or cannot be tested.

use super::{Planner, Reply};
use crate::engine::MoveGenerator;
use crate::game::{Assumed, Error, ErrorKind, Result};
use crate::text::counted;

impl<R: MoveGenerator> Planner<R> {
    pub(super) fn vouched(
        &mut self,
        work: impl Fn(&mut Self) -> Result<Reply<R::Move>>,
    ) -> Result<Reply<R::Move>> {
        let mut reply = self.minding_premises(work)?;
        let mut premises = Assumed::default();
        self.engine.take_assumed(&mut premises);
        self.answers_on_premises +=
            u64::from(!premises.is_empty() || self.chance.is_some() && !reply.assumed.is_empty());
        reply.assumed.add_all(&premises);
        Ok(reply)
    }

    pub(crate) fn minding_premises<T>(
        &mut self,
        work: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<T> {
        loop {
            let error = match work(self) {
                Ok(done) => return Ok(done),
                Err(error) if error.kind().is_cap() => {
                    return Err(self.theories.advice().fold(error, Error::note));
                }
                Err(error) if self.engine.has_site() => return Err(error),
                Err(error) => error,
            };
            let Some(premise) = self.generator.drop_doubted() else { return Err(error) };
            let saved = self.engine.valuer.take().and_then(|valuer| valuer.saved);
            self.engine = (self.new_engine)(&self.generator);
            self.chance.iter_mut().for_each(super::ChancePlanner::forget);
            if let Some((valuer, saved)) = self.engine.valuer.as_mut().zip(saved) {
                valuer.saved = Some(saved.afresh());
            }
            let reason = error.to_string().replace('\n', "; ");
            match std::mem::take(&mut self.answers_on_premises) {
                0 => self.theories.warn(format!("`{premise}` is not used: {reason}")),
                answers => {
                    let doubt = format!("{} before this may be wrong", counted(answers, "answer"));
                    return Err(Error::new(ErrorKind::Refuted, reason).note(doubt));
                }
            }
        }
    }
}
