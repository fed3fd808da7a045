//! A rule file's game of chance, over packed keys.

use std::ops::ControlFlow;

use super::native::cap_reached;
use super::runtime::Context;
use super::translate::Status;
use super::worker::Worker;
use super::{Guess, Packed, Premise, Variant};
use crate::game::{
    Branch, Budget, ChanceSpace, Codec, Error, ErrorKind, Odds, Player, Result, is_out_of_range,
};
use crate::lang::{Machine, Position};

/// An assumed symmetry is tested at so many positions, and any other at all of them.
const TESTED_IF_ASSUMED: u64 = 1 << 12;

pub(crate) struct PackedChance {
    variant: Variant,
    budget: Budget,
    guess: Guess,
    /// There is none until there has been a position.
    worker: Option<Worker>,
    machine: Machine,
    context: Context,
    /// Columns for native code. The odds are a weight and a total. Of the flags, 1 is `again` and 2
    /// marks a move's first result.
    keys: Vec<u64>,
    gains: Vec<i64>,
    flags: Vec<u8>,
    odds: Vec<[u64; 2]>,
    tested: u64,
    generation: u64,
}

impl PackedChance {
    pub fn new(variant: &Variant, budget: &Budget) -> Self {
        Self {
            variant: variant.clone(),
            budget: budget.clone(),
            guess: Guess::new(variant),
            worker: None,
            machine: Machine::new(variant.setup.clone(), budget.clone()),
            context: Context::new(budget.clone()),
            keys: Vec::new(),
            gains: Vec::new(),
            flags: Vec::new(),
            odds: Vec::new(),
            tested: 0,
            generation: 0,
        }
    }

    fn worker(&self) -> &Worker {
        self.worker.as_ref().expect("room has been made for a position")
    }

    fn worker_mut(&mut self) -> &mut Worker {
        self.worker.as_mut().expect("room has been made for a position")
    }

    /// The rules over the present keys.
    pub fn packed(&self) -> Packed {
        Packed(self.worker().shared.clone())
    }

    /// `None` if native code bails, or there is none.
    #[inline]
    fn list_natively(
        &mut self,
        key: u128,
        out: &mut Vec<Branch<u128>>,
    ) -> Result<Option<Option<i64>>> {
        let Self { worker: Some(worker), context, keys, gains, flags, odds, .. } = self else {
            return Ok(None);
        };
        let (shared, words) = (&*worker.shared, worker.shared.layout.words);
        let Some(Some(compiled)) = shared.compiled() else { return Ok(None) };
        loop {
            let room = gains.len();
            // The position's own words come last.
            keys.resize((room + 1) * words, 0);
            shared.read(key, &mut keys[room * words..]);
            // SAFETY: no call is running.
            unsafe { context.reset() };
            let (registers, first) = (&mut context.registers, keys.as_mut_ptr());
            registers.children = room;
            registers.keys = first.expose_provenance();
            registers.weights = gains.as_mut_ptr().expose_provenance();
            registers.again = flags.as_mut_ptr().expose_provenance();
            registers.prefers = odds.as_mut_ptr().expose_provenance();
            // SAFETY: each column has room for `room` results, and the key lies just past that.
            let Some(status) =
                (unsafe { compiled.native.call(0, context, first.add(room * words)) })
            else {
                return Ok(None);
            };
            if status == Status::End as i64 {
                return Ok(Some(Some(shared.variant.end_value(Some(context.registers.value)))));
            } else if status == Status::All as i64 {
                break;
            }
            let room = (4 * room).max(64);
            shared.budget.admit((room * (8 * words + 80)) as u64)?;
            (*gains, *flags, *odds) = (vec![0; room], vec![0; room], vec![[0; 2]; room]);
        }
        for at in 0..context.registers.children {
            let to = if words == 1 {
                keys[at].into()
            } else {
                shared.key(&keys[at * words..][..words])?
            };
            let odds = Odds { weight: odds[at][0], total: odds[at][1] };
            out.push(Branch {
                to,
                gain: gains[at],
                odds,
                again: flags[at] & 1 != 0,
                is_first: flags[at] & 2 != 0,
            });
        }
        Ok(Some(out.is_empty().then(|| shared.variant.end_value(None))))
    }

    /// What native code must equal.
    #[cold]
    fn list_in_interpreter(
        &mut self,
        key: u128,
        out: &mut Vec<Branch<u128>>,
    ) -> Result<Option<i64>> {
        let shared = self.worker().shared.clone();
        let position = shared.position(key);
        let mut list = |machine: &mut Machine| {
            out.clear();
            let ruled = machine.ending(&position)?;
            let mut added = Ok(());
            if ruled.is_none() {
                machine.children(&position, &mut |played| {
                    added = shared.unreduced_key(&played.position).and_then(|to| {
                        crate::solve::memory::push(
                            out,
                            Branch::new(to, played.edge, played.luck.as_deref()),
                            &shared.budget,
                        )
                    });
                    if added.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
                })?;
            }
            added.map(|()| out.is_empty().then(|| shared.variant.end_value(ruled)))
        };
        cap_reached(&mut self.context, &shared.variant.setup, |machine| list(machine).map(drop))?;
        let before = self.machine.steps_run();
        let end = list(&mut self.machine)?;
        shared.count_steps(self.machine.steps_run() - before + 4 * out.len() as u64);
        Ok(end)
    }

    #[inline]
    fn list(&mut self, key: u128, out: &mut Vec<Branch<u128>>) -> Result<Option<i64>> {
        out.clear();
        let end = match self.list_natively(key, out)? {
            Some(end) => end,
            None => self.list_in_interpreter(key, out)?,
        };
        if self.variant.symmetric {
            let worker = self.worker_mut();
            out.iter_mut().try_for_each(|it| worker.reduce(std::slice::from_mut(&mut it.to)))?;
        }
        Ok(end)
    }

    /// Fails unless each image of the position ends alike, or has the same moves up to symmetry.
    fn test_symmetries(&mut self, key: u128) -> Result<()> {
        let mut images = Vec::new();
        self.worker_mut().other_images(key, &mut images)?;
        let mut in_order = |key| -> Result<_> {
            let mut results = Vec::new();
            let end = self.list(key, &mut results)?;
            let moves = Branch::moves(&results).map(|results| {
                let mut sorted: Vec<_> = results
                    .iter()
                    .map(|it| (it.to, it.gain, it.again, it.odds.reduced()))
                    .collect();
                sorted.sort_unstable();
                sorted
            });
            Ok((end, moves.collect::<std::collections::BTreeSet<_>>()))
        };
        let own = in_order(key)?;
        for image in images {
            if in_order(image)? != own {
                let [own, image] =
                    [key, image].map(|it| self.variant.program().describe(&self.position(it)));
                let error = Error::new(
                    ErrorKind::Rules,
                    format!("{own} does not play as its image {image} does"),
                );
                return Err(self.variant.premises.doubt(Premise::Symmetry, error));
            }
        }
        Ok(())
    }
}

impl ChanceSpace<Position> for PackedChance {
    fn make_room(&mut self, position: &Position, error: Option<&Error>) -> Result<bool> {
        match error.map(|error| error.subject::<Position>().filter(|_| is_out_of_range(error))) {
            Some(Some(outside)) => self.guess.widen(&self.variant, outside, &self.budget),
            None if self.worker.is_none() => self.guess.include(&self.variant, position),
            _ => return Ok(false),
        }
        self.worker = Some(Worker::new(Packed::new(&self.variant, &self.guess, &self.budget)?.0));
        self.generation += 1;
        Ok(true)
    }

    fn generation(&self) -> u64 {
        self.generation
    }

    fn key(&mut self, position: &Position) -> Result<u128> {
        self.worker_mut().key(position)
    }

    fn position(&self, key: u128) -> Position {
        self.worker().shared.position(key)
    }

    fn is_wide(&self) -> bool {
        self.worker().shared.layout.words == 2
    }

    fn expand(&mut self, key: u128, out: &mut Vec<Branch<u128>>) -> Result<Option<i64>> {
        if self.variant.symmetric
            && (self.tested < TESTED_IF_ASSUMED
                || self.variant.assumed_symmetries().count() < self.variant.symmetries())
        {
            self.tested += 1;
            self.test_symmetries(key)?;
        }
        self.list(key, out)
    }

    fn mover(&self, key: u128) -> Player {
        let shared = &self.worker().shared;
        match shared.interner {
            Some(_) if shared.layout.player.is_some() => shared.position(key).player,
            _ => shared.layout.mover(&[key as u64, (key >> 64) as u64]),
        }
    }

    fn describe_move(&mut self, key: u128, place: usize) -> Result<String> {
        let (position, mut labels) = (self.position(key), Vec::new());
        self.machine.moves(&position, &mut |label, played| {
            labels.extend(played.luck.is_none_or(|it| it.is_first).then_some(label));
            ControlFlow::Continue(())
        })?;
        Ok(format!("at {}, the move {}", self.variant.program().describe(&position), labels[place]))
    }

    fn as_any(&self) -> &dyn std::any::Any {
        self
    }
}

#[cfg(any(test, fuzzing))]
impl PackedChance {
    /// Panics if native code lists other results than the interpreter. Says whether it listed any.
    pub(super) fn compare(packed: Packed, position: &Position) -> Result<bool> {
        let mut space = Self::new(&packed.0.variant, &packed.0.budget);
        let key = packed.0.unreduced_key(position)?;
        space.worker = Some(Worker::new(packed.0));
        let (mut got, mut wanted) = (Vec::new(), Vec::new());
        let Some(end) = space.list_natively(key, &mut got)? else { return Ok(false) };
        assert_eq!(end, space.list_in_interpreter(key, &mut wanted)?, "at {position:?}");
        got.iter_mut().chain(&mut wanted).for_each(|it| it.odds = it.odds.reduced());
        assert_eq!(got, wanted, "at {position:?}");
        Ok(true)
    }
}
