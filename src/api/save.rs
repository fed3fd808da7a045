//! Solves every reachable position, and writes a rule file's game as a table.

use super::census::Census;
use crate::compile::TableKeys;
use crate::engine::{MoveGenerator, RuleMoves, Solved};
use crate::game::{Error, ErrorKind, Goal, Player, Result};
use crate::lang::{Position, Setting, Setup, Value};
use crate::load::pieces;
use crate::plan::{Planner, Question};
use crate::table::{self, Destination, Piece, Plan, SavedGame, SavedGraph, SavedRules};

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
    let plan = Plan {
        words: keys.words(),
        spell: &mut keys.respeller(&packed),
        keeps_order: keys.keeps_order_of(&packed),
        weave: keys.weave(),
        game: SavedGame::Rules(rules),
        forms,
        assumed: variant.assumed_symmetries().map(String::from).collect(),
    };
    table::write(destination, &solved.solutions, question.distance, plan, generator.budget())?;
    let starts = if starts[0].parts.is_some() { std::slice::from_ref(start) } else { starts };
    Census::of(&solved, starts, generator, question)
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
