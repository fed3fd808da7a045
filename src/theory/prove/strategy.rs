//! The moves that a proved theory makes good, as automata. They find one among 10^18 in a single pass
//! over the digits of the position.

use std::sync::Arc;

use super::argument;
use super::attempts::Attempts;
use super::induction::Induction;
use super::radices::TRACKS_EACH;
use crate::automata::{Dfa, Reader, Track};
use crate::game::Result;
use crate::lang::{Move, Position, Value};
use crate::symbolic::symbol::beyond;

/// For a game whose fields are integers.
pub(crate) struct Strategy {
    reader: Reader,
    /// The track of the value that a move is to give.
    wanted: Track,
    /// In move order.
    options: Vec<Options>,
}

/// The moves of one rule that share their known arguments. The others have tracks after `wanted`.
struct Options {
    name: Arc<str>,
    args: Vec<Option<Value>>,
    good: Dfa,
}

impl Strategy {
    pub(super) fn new(attempts: &Attempts, shape: &Position) -> Result<Self> {
        let Attempts { variant, theory, budget, .. } = *attempts;
        let variables = |is_signed| attempts.tracks(shape, is_signed, None);
        let (model, _) = argument::model(variant, theory, &variables, budget)?;
        let induction = Induction::new(&model, &variant.program().theories[theory])?;
        let (vars, mut options) = (&model.vars, Vec::new());
        let (wanted, grundy) = vars.fresh(0);
        for (branch, mut good) in model.branches.iter().zip(induction.good_moves(&grundy)) {
            for (arg, place) in branch.args.iter().zip(1..).filter(|it| it.0.known().is_none()) {
                let arg = arg.int(&vars.logic)?;
                if good.meets(&arg.is_negative())? {
                    return Err(beyond("a negative argument"));
                }
                good = good & arg.equals(&vars.fresh(place).1);
            }
            options.push(Options {
                name: branch.rule.name.as_str().into(),
                args: branch.args.iter().map(|arg| arg.known().cloned()).collect(),
                good: (**good.for_some(&vars.spares).dfa()?).clone(),
            });
        }
        let arithmetic = vars.logic.arithmetic().ok_or_else(|| beyond("digits"))?;
        Ok(Self { reader: arithmetic.automata.reader(), wanted, options })
    }

    /// A move that leaves this Grundy value, if the theory claims those, and else one that keeps the
    /// position's value. Each argument is the least that serves.
    pub fn first_move(&self, position: &Position, grundy: i64) -> Option<Move> {
        let mut known = vec![(self.wanted, grundy.unsigned_abs())];
        let player = Value::Int(position.player as i64);
        for (value, slot) in position.fields.iter().chain([&player]).zip(0..) {
            let size = u64::try_from(value.as_i128()?).ok()?;
            // The sign has a track of its own.
            known.extend([(TRACKS_EACH * slot, size), (TRACKS_EACH * slot + 2, 0)]);
        }
        self.options.iter().find_map(|Options { name, args, good }| {
            let mut known = known.clone();
            let mut least = |track| {
                let least = self.reader.least(good, &known, track)?;
                known.push((track, least));
                Some(Value::from(i128::from(least)))
            };
            if args.iter().all(Option::is_some) {
                least(self.wanted + 1)?;
            }
            let args = args
                .iter()
                .zip(self.wanted + 1..)
                .map(|(arg, track)| arg.clone().or_else(|| least(track)));
            Some(Move::new(name.clone(), args.collect::<Option<_>>()?))
        })
    }
}
