//! Solves every reachable position, and writes a rule file's game as a table.

use super::census::Census;
use crate::compile::{Packed, PackedChance, TableKeys};
use crate::engine::{MoveGenerator, RuleMoves, Solved};
use crate::game::{Error, ErrorKind, Goal, Player, Result, Worth};
use crate::lang::{Position, Setting, Setup, Value};
use crate::load::pieces;
use crate::plan::{Planner, Question};
use crate::solve::Listed;
use crate::table::{self, Destination, Entry, Piece, Plan, SavedGame, SavedGraph, SavedRules};

pub(super) fn solve_all(
    planner: &mut Planner<RuleMoves>,
    starts: &[Position],
    question: Question,
) -> Result<Solved<Position>> {
    planner.allow(question)?;
    let goals = question.goals(planner.generator().traits().kind);
    planner.solve_all(RuleMoves::components(&starts[0]).unwrap_or(starts), goals)
}

/// Solves everything reachable from `starts`, for all that its table may need. A sum comes alone.
pub(super) fn solve_for_table<R: MoveGenerator>(
    planner: &mut Planner<R>,
    starts: &[R::Position],
    question: Question,
) -> Result<Solved<R::Position>> {
    // The components of a sum may be added in any way later, which takes their Grundy values.
    let question =
        Question { grundy: question.grundy || R::components(&starts[0]).is_some(), ..question };
    planner.allow(question)?;
    let traits = planner.generator().traits();
    if traits.has_parts && (traits.misere || question.distance) {
        let message = "a table of components holds their Grundy values, which give neither \
                       distances nor misère outcomes";
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    let goals = match question.goals(traits.kind) {
        _ if traits.has_parts => &[Goal::Grundy],
        // Whether play cycles is not known yet, and if it does the table needs distances.
        [Goal::Outcome] => &[Goal::Distance],
        goals => goals,
    };
    planner.solve_all(R::components(&starts[0]).unwrap_or(starts), goals)
}

/// Writes the table of the game called `name`. The first of `starts` becomes its own.
pub(super) fn save(
    planner: &mut Planner<RuleMoves>,
    starts: &[Position],
    (question, with_forms): (Question, bool),
    name: &str,
    destination: &Destination,
) -> Result<Census> {
    let nothing = || Error::new(ErrorKind::Input, "no component is left to save");
    let start = starts[0].components().first().ok_or_else(nothing)?;
    let program = planner.generator().variant.program();
    let (solved, forms) = match program.has_player {
        true if with_forms || program.part.is_some() || starts[0].parts.is_some() => {
            planner.allow(question)?;
            let starts = RuleMoves::components(&starts[0]).unwrap_or(starts);
            let mut generator =
                planner.generator().with_budget(planner.generator().budget().clone());
            let goals =
                [if question.distance { Goal::Distance } else { Goal::Outcome }, Goal::Grundy];
            generator.solve_all_by_value(planner.engine(), starts, &goals)?
        }
        // The form of an impartial game is its nimber.
        _ => (
            solve_for_table(
                planner,
                starts,
                Question { grundy: question.grundy || with_forms, ..question },
            )?,
            Vec::new(),
        ),
    };
    if solved.solutions.iter().any(|it| it.goal() == Goal::Score && it.cyclic()) {
        let message = "a table cannot hold the scores of a game in which play can cycle";
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    let unkeyed = || Error::new(ErrorKind::Unsupported, "this game cannot be saved as a table");
    let packed = planner.engine().packed().ok_or_else(unkeyed)?;
    let generator = planner.generator_mut();
    generator.refuse_ambiguous_moves(&solved)?;
    let keys = TableKeys::fitting(&packed, start, &*solved.solutions[0])?;
    let spell = &mut keys.respeller(&packed);
    let plan = Plan { forms, ..plan(generator, (&packed, &keys), spell, start, name) };
    table::write(destination, &solved.solutions, question.distance, plan, generator.budget())?;
    let starts = if starts[0].parts.is_some() { std::slice::from_ref(start) } else { starts };
    Census::of(&solved, starts, generator, question)
}

/// Solves everything in a game of chance that can be reached from `starts`, and perhaps saves it.
pub(super) fn all_expectations(
    planner: &mut Planner<RuleMoves>,
    starts: &[Position],
    name: &str,
    destination: Option<&Destination>,
) -> Result<Census> {
    planner.minding_premises(|planner| {
        let budget = planner.generator().budget().clone();
        let mut generator = planner.generator().with_budget(budget.clone());
        let solver = planner.chance.as_mut().expect("it is a game of chance").solver(&generator)?;
        let walk = solver.solve_all(starts)?;
        let (positions, ends, cyclic) = (walk.entries().count() as u64, walk.ends, walk.cyclic);
        let census = Census {
            positions,
            ends,
            is_up_to_symmetry: generator.variant.symmetric,
            ..Census::default()
        };
        let Some(destination) = destination else { return Ok(census) };
        budget.admit(96 * positions)?;
        let entries = walk.entries().map(|(key, &[low, high], rank)| {
            // A margin lets the table be verified by bounds that are found in another order.
            let margin =
                if low < high { high - low + 1e-14 * low.abs().max(high.abs()) } else { 0.0 };
            (key, Entry::of_bounds([low - margin, high + margin], rank > 0))
        });
        let entries: Vec<_> = entries.collect();
        let space = solver.space().as_any().downcast_ref::<PackedChance>();
        let packed = space.expect("it is a rule file's game").packed();
        let listed = Listed::new(
            Goal::Outcome,
            entries.iter().map(|it| (it.0, Worth::plain(0))).collect(),
            ends,
        );
        let keys = TableKeys::fitting(&packed, &starts[0], &listed)?;
        let spell = &mut keys.respeller(&packed);
        let plan = plan(&mut generator, (&packed, &keys), spell, &starts[0], name);
        table::write_expectations(destination, &entries, (ends, cyclic), plan, &budget)
            .map(|()| census)
    })
}

/// How the keys of a solve become those of the table whose own start is `start`.
fn plan<'a>(
    generator: &mut RuleMoves,
    (packed, keys): (&Packed, &TableKeys),
    spell: &'a mut dyn FnMut(u128, &mut [u64]) -> Result<()>,
    start: &Position,
    name: &str,
) -> Plan<'a> {
    let (variant, program) = (keys.variant(), keys.variant().program());
    let params = &variant.setup.params;
    let rules = SavedRules {
        name: name.into(),
        text: program.flattened(),
        functions: program.function_settings.clone(),
        params: unless_derived(params, |index, others| {
            !program.has_plain_default(Setting::Param(index))
                && Setup::new(variant.setup.program.clone(), others, generator.budget())
                    .is_ok_and(|it| it.params == *params)
        }),
        fields: unless_derived(&start.fields, |index, others| {
            !program.has_plain_default(Setting::Field(index))
                && generator.machine.start(others, start.player).is_ok_and(|it| it == *start)
        }),
        second_player_starts: start.player == Player::Second,
        misere: variant.misere,
        symmetric: variant.symmetric,
        unused: false,
        ranges: keys.ranges(),
        graph: program.names.as_ref().map(|names| SavedGraph {
            names: names.0.clone(),
            consts: program.plain_consts().map(pieces::split).collect(),
        }),
    };
    Plan {
        words: keys.words(),
        spell,
        keeps_order: keys.keeps_order_of(packed),
        weave: keys.weave(),
        game: SavedGame::Rules(rules),
        forms: Vec::new(),
        assumed: variant.assumed_symmetries().map(String::from).collect(),
    }
}

/// Leaves out a value that the rules would derive from the others as it is, so that it goes on
/// following those when a question or a theory's check sets them.
fn unless_derived(
    values: &[Value],
    mut is_derived: impl FnMut(usize, &[(usize, Value)]) -> bool,
) -> Vec<Option<Vec<Piece>>> {
    let all: Vec<_> = values.iter().cloned().enumerate().collect();
    let kept = all.iter().map(|(index, value)| {
        let others = [&all[..*index], &all[index + 1..]].concat();
        (!is_derived(*index, &others)).then(|| pieces::split(value))
    });
    kept.collect()
}
