//! Under small bounds, a proof must say what comparing every position says.

use std::sync::Arc;

use fastrand::Rng;

use super::{Status, prove};
use crate::compile::Variant;
use crate::engine::{MoveGenerator, RuleMoves, Values};
use crate::game::{Budget, Goal};
use crate::lang::{Given, Position, Setup, Value, load_text};
use crate::solve::Method;
use crate::theory::{Play, check_theory};

const TOP: i64 = 6;

fn expression(random: &mut Rng, depth: usize) -> String {
    let leaves = ["a", "b", "a", "b", "1", "2", "3", "-2"];
    let forms = [
        "(# + #)",
        "(# - #)",
        "(# * 3)",
        "(# // 2)",
        "(# // -3)",
        "(# % 3)",
        "(# % -2)",
        "(# & #)",
        "(# | #)",
        "(# ^ #)",
        "(~#)",
        "(-#)",
        "(# >> 1)",
        "(# << 2)",
        "min(#, #)",
        "max(#, #)",
        "abs(#)",
        "(# < #)",
        "(# == #)",
        "(# <= # < #)",
        "(# if # else #)",
        "(# and #)",
        "(# or #)",
        "(not #)",
        "(# in [1, #])",
        "[#, #, 4][# % 3]",
        "sum([#, #])",
        "xor([#, #])",
        "(# in 1..#)",
        "popcount(abs(#))",
        "bit_length(abs(#))",
        "any(x > # for x in [a, b])",
        "sorted([#, #])[0]",
        "sum(x for x in [a, b, 2] if x != #)",
        "(# * #)",
        "twist(#)",
        "mex([#, #, 0])",
    ];
    let options = if depth == 0 { &leaves[..] } else { &forms[..] };
    let pieces = options[random.usize(..options.len())].split('#');
    let filled =
        pieces.map(String::from).reduce(|all, piece| all + &expression(random, depth - 1) + &piece);
    filled.unwrap_or_default()
}

fn game(random: &mut Rng) -> String {
    let moves = [
        "(t in 1..a) if #: a -= t",
        "(t in 1..min(a, b)):\n    if #: skip\n    a, b = a - t, b - t",
        "(t in [1, 3]) if t <= b:\n    b -= t\n    if #: again",
        " if b:\n    b -= 1\n    a = # % 7",
        "(t in range(b)):\n    for _ in 1..2:\n        if t and #: t -= 1\n    b = t",
        " if #: a, b = b, a",
    ];
    let ends = ["", "", "win if # == 2\n", "draw if # == 3\n", "win if stuck\n"];
    let mut text = format!(
        "state a: 0..{TOP} = 0\nstate b: 0..{TOP} = 0\ndef twist(n):\n    if n > 2: return n - 5\n    return 1 - n\n{}",
        ends[random.usize(..ends.len())]
    );
    (0..random.usize(1..4))
        .for_each(|n| text += &format!("move m{n}{}\n", moves[random.usize(..moves.len())]));
    let pieces = text.split('#').map(String::from);
    pieces.reduce(|all, piece| all + &expression(random, 2) + &piece).unwrap_or_default()
}

fn variant(text: &str, budget: &Budget) -> Variant {
    let program = load_text(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    Variant::new(Setup::new(Arc::new(program), &[], budget).unwrap(), false, true).unwrap()
}

#[test]
fn proofs_agree_with_exhaustive_checks() {
    let (mut random, budget, mut counts) = (Rng::with_seed(9), Budget::default(), [0; 3]);
    let at = |a, b| Position::new(vec![Value::Int(a), Value::Int(b)], Default::default());
    for round in 0..120 {
        let rules = game(&mut random);
        let mut engine = RuleMoves::new(variant(&rules, &budget), budget.clone())
            .engine(Method::Auto, crate::game::Pace::Full);
        let mut worth =
            |a, b| Values::<RuleMoves>::worth(&mut engine, &at(a, b), Goal::Outcome).unwrap().value;
        let mut table: Vec<Vec<_>> =
            (0..=TOP).map(|a| (0..=TOP).map(|b| worth(a, b)).collect()).collect();
        if round % 2 == 0 {
            let cell = &mut table[random.usize(..7)][random.usize(..7)];
            *cell = (*cell + 2) % 3 - 1;
        }
        let text = format!(
            "{rules}theory t:\n    check a in 0..{TOP}, b in 0..{TOP}\n    claim outcome = {table:?}[a][b]\n"
        );
        let (variant, none) = (variant(&text, &budget), Given::default());
        let play = Play {
            misere: false,
            symmetric: true,
            method: Method::Auto,
            pace: crate::game::Pace::Full,
            budget: &budget,
        };
        let checked =
            check_theory(&variant.setup.program, 0, &mut |each| each(&none), &none, play).unwrap();
        match prove(&variant, 0, &at(0, 0), 1 << 17, &budget).unwrap().status {
            Status::Proved => {
                assert!(checked.holds(), "{text}");
                counts[0] += 1;
            }
            Status::Refuted(refutation) => {
                let wrong = checked.counterexample.unwrap_or_else(|| panic!("{text}"));
                let (found, truth) = (&refutation.found, (wrong.position, wrong.actual));
                assert!(
                    !refutation.is_pinned
                        || (found.position.clone(), found.actual.clone()) == truth,
                    "{text}"
                );
                counts[1] += 1;
            }
            Status::Unknown(_) => counts[2] += 1,
        }
    }
    assert!(counts[0] > 30 && counts[1] > 30, "{counts:?}");
}
