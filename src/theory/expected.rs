//! Claims of expected values, against exact solutions.

use std::sync::Arc;

use super::check_lines::{Play, Rows, starts_to_check};
use crate::chance::Fraction;
use crate::engine::{Expectations, MoveGenerator, RuleMoves};
use crate::game::{Result, Worth};
use crate::lang::{Claimed, Given, Machine, Position, Program};

/// What comparing a theory's claims showed.
pub(crate) struct Compared {
    pub positions: u64,
    /// Whether each claim was compared.
    pub claims: Vec<bool>,
    /// Somewhere a move that keeps the value may lead nowhere.
    pub has_ranks: bool,
    /// The smallest.
    pub mistake: Option<Mistake>,
}

pub(crate) struct Mistake {
    pub generator: RuleMoves,
    pub position: Position,
    pub claim: usize,
    pub claimed: Fraction,
    pub actual: Fraction,
}

/// A theory's claims at a position, each with its number.
pub(crate) fn claimed_values(
    machine: &mut Machine,
    theory: usize,
    position: &Position,
) -> Result<Vec<(usize, Fraction)>> {
    let claims = machine.claims(theory, position)?.into_iter().filter_map(|(number, claimed)| {
        let Claimed::Value(value) = claimed else { return None };
        let [top, bottom] =
            [0, 1].map(|at| value.as_list().map(|parts| parts.get(at)).unwrap_or_default());
        let is_infinite = top.as_i64() == Some(Worth::INFINITE) && bottom.as_i64() == Some(1);
        Some((
            number,
            if is_infinite {
                Fraction::Infinite
            } else {
                Fraction::parse(&top.to_string(), &bottom.to_string())?
            },
        ))
    });
    Ok(claims.collect())
}

/// As [`check_theory`](super::check_theory). No solve may take more than `most_work`.
pub(crate) fn check_expected(
    program: &Arc<Program>,
    theory: usize,
    (rows, in_use): (Rows, &Given),
    play: Play,
    most_work: u64,
) -> Result<Compared> {
    let claims = vec![false; program.theories[theory].claims.len()];
    let mut all = Compared { positions: 0, claims, has_ranks: false, mistake: None };
    for (mut generator, starts) in
        starts_to_check(program, theory, rows, in_use, Play { symmetric: false, ..play })?
    {
        let mut solver = Expectations::new(&generator, crate::Method::Retrograde, 0.0)?;
        let walk = solver.solve_all_exactly(&starts, most_work)?;
        all.has_ranks |= walk.has_ranks();
        let entries: Vec<_> = walk.entries().map(|(key, value, _)| (key, value.clone())).collect();
        for (key, actual) in entries {
            let position = solver.space().position(key);
            let claims = claimed_values(&mut generator.machine, theory, &position)?;
            all.positions += u64::from(!claims.is_empty());
            for (claim, claimed) in claims {
                all.claims[claim] = true;
                let is_smaller =
                    |known: &Mistake| generator.compare_sizes(&position, &known.position).is_lt();
                if claimed != actual && all.mistake.as_ref().is_none_or(is_smaller) {
                    let (generator, position) =
                        (generator.with_budget(play.budget.clone()), position.clone());
                    all.mistake = Some(Mistake {
                        generator,
                        position,
                        claim,
                        claimed,
                        actual: actual.clone(),
                    });
                }
            }
        }
    }
    Ok(all)
}
