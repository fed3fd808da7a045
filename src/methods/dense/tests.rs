//! Tables of random rules, against retrograde analysis.

use std::ops::ControlFlow;
use std::sync::Arc;

use fastrand::Rng;

use super::Tables;
use crate::compile::Variant;
use crate::engine::{MoveGenerator, RuleMoves, Unanswered, Values};
use crate::game::{Budget, Goal, Kind, Limits, Pace};
use crate::lang::{Position, Setup, load_text};
use crate::schedule::Method;

/// Replaces each `{a¦b}` with one choice, and each `#` with a digit.
fn spell(template: &str, random: &mut Rng) -> String {
    let mut text = template.to_owned();
    while let Some(open) = text.rfind('{') {
        let close = open + text[open..].find('}').unwrap();
        let choices: Vec<_> = text[open + 1..close].split('¦').collect();
        let choice = choices[random.usize(..choices.len())].to_owned();
        text.replace_range(open..=close, &choice);
    }
    text.chars().map(|c| if c == '#' { random.char('1'..='4') } else { c }).collect()
}

/// Fields and moves. `$` is a move's effects.
const FAMILIES: &[&str] = &[
    "state a = {#¦##}\nstate b = ##\n\
     move p(t in {1..a¦1..min(a, #)¦range(a, 0, -1)¦range(#, a + 1, #)}){¦¦ if t % # != 1}: a -= t$\n\
     move q(t in 0..b - #): b = t$\n\
     {¦move r(t in 1..min(a, b // #)): a -= t; b -= t$\n¦move r if a > #: a -= #; b += 1$\n}",
    "state a = 0\nstate b = ##\n\
     move p if a <= b: a += {1¦#}$\n\
     move q(t in {[1]¦1..#¦1..b - a}) if {a <= b¦a + t <= b¦a < b and ROW[b] % 3}: b -= t$\n",
    "state a = 0\nstate b = 1\n\
     move p(t in 1..min({2 * b¦b + #}, ## - a)): a += t; b = {max(b, t)¦t¦(b + t) % 7¦b + ROW[a] % 3}$\n",
    "state a = {0¦#}\nstate b = 0\n\
     move p(t in range({6¦8})) if not a >> t & 1{¦ and t != b}: a |= 1 << t; b = {b¦t}$\n",
    "state a = ##\nstate b = #\n\
     move p(t in 1..#) if a > t: a -= t + 1; b += {1¦t}$\n\
     move q if b >= 2: b -= 2; a += {1¦1¦2}$\n",
    "state a = #\nstate b = 0\nstate row{¦: sorted} = [#, #, {#¦#, 1}]\n\
     move p(i in range(len(row)), t in 1..row[i]): row[i] -= t{¦; b = t}$\n\
     move q(i in 1..2) if row[i] and a: row[i] -= 1; row[i - 1] += 1; a -= {1¦1¦0}$\n",
    "state a = {##¦###}\nstate b = 2\n\
     {move p(t in [1, #, ##]) if t <= a¦move p(t in 1..min(a, #))¦move p(t in [a % 7 + 1, 3]) if a > 7}: a -= t$\n\
     {¦move q if a > 1: a //= 2$\n¦move q if a == ##: a += 40 // (a % 3)$\n¦move q if a == ##: a += ##$\n}",
    "state a = ##\nstate b = ##\nmove p if a: a -= 1$\nmove q if b >= 2: b -= {1¦2}$\n\
     move r if {a + b¦(a + b) % 5 == #}: {a, b = 0, 0¦a -= a; b //= b + 1}$\n",
];

/// What goes before the moves, their effects, and what comes after.
const KINDS: &[[&str; 3]] = &[
    ["{¦impartial\n}", "", ""],
    [
        "{¦¦players 1\n}",
        "",
        "{win¦lose¦draw} if {a == b¦a + b == ##¦a % 5 == #}\n{¦draw if stuck\n¦win if stuck and b\nlose if a == 3\n}",
    ],
    ["", "{¦; again¦; a += 0 * player}", "{¦win if player and a == #\n}"],
    [
        "{¦¦players 1\n}",
        "; gain {ROW[a % 50]¦#¦a - b¦ROW[b % 50] * {10**3¦10**9}}",
        "{¦¦score a * 10**# if a == b + #\n¦score b if stuck\n}",
    ],
    ["", "; gain {a¦ROW[b % 50] - 30}{¦; again}", ""],
    [
        "{¦players 1\n}",
        "; cost {#¦ROW[a % 50]¦ROW[b % 50] * 10**{2¦8}}",
        "{end if a + b < #¦end if a == #¦end if a > ##}\n",
    ],
];

const SPLITS: &str = "state a = ##\nstate b = {#¦##}\n\
    move p(t in {1..a // 2¦#..a - #}){¦ if t != a - t}:\n    part a = t\n    {part a = a - t¦if t > #: part a = a - t, b = b // 2¦if t == #: skip}\n\
    move q(t in 1..min(b, {#¦b})){: b -= t¦:\n    if t < b: part b = b - t}\n{¦lose if a == b\n}";

fn random_rules(random: &mut Rng) -> String {
    let [before, effects, after] = KINDS[random.usize(..KINDS.len())];
    let rules = match FAMILIES.get(random.usize(..=FAMILIES.len())) {
        Some(family) => format!("{before}{}{after}", family.replace('$', effects)),
        None => SPLITS.into(),
    };
    format!("const ROW = [(i * i * 7 + 3) % 61 for i in range(60)]\n{}", spell(&rules, random))
}

/// Some of the positions that can be reached.
fn reachable(generator: &mut RuleMoves, start: &Position, random: &mut Rng) -> Vec<Position> {
    let mut positions = vec![start.clone()];
    for _ in 0..60 {
        let from = positions[random.usize(positions.len() / 2..positions.len())].clone();
        let mut children = Vec::new();
        _ = generator.moves(&from, &mut |step| {
            children.extend(step.child.components().iter().cloned());
            ControlFlow::Continue(())
        });
        positions.extend(random.choice(children));
    }
    positions
}

/// `MEXER_SEEDS=5000..9000` runs other seeds.
#[test]
fn a_table_of_random_rules_equals_retrograde_analysis() {
    let seeds = std::env::var("MEXER_SEEDS").unwrap_or("0..300".into());
    let (first, last) = seeds.split_once("..").unwrap();
    let budget =
        Budget::new(&Limits { threads: Some(3), memory: Some(1 << 30), ..Limits::default() });
    let (mut solvable, mut solved, mut rolled, mut with_rays) = (0, 0, 0, 0);
    for seed in first.parse::<u64>().unwrap()..last.parse().unwrap() {
        let random = &mut Rng::with_seed(seed);
        let rules = random_rules(random);
        let program = load_text(&rules).unwrap_or_else(|error| panic!("{error}\n{rules}"));
        let goal = match program.kind {
            _ if program.part.is_some() => Goal::Grundy,
            Kind::Outcome if program.impartial => Goal::Grundy,
            Kind::Outcome if random.bool() => Goal::Distance,
            kind => Goal::of(kind),
        };
        let misere =
            matches!(goal, Goal::Outcome | Goal::Distance) && !program.puzzle && random.bool();
        let variant =
            Variant::new(Setup::new(Arc::new(program), &[], &budget).unwrap(), misere, true)
                .unwrap();
        let mut generator = RuleMoves::new(variant.clone(), budget.clone());
        let start = generator.machine.start(&[], None).unwrap();

        let mut tables = Tables::new(&variant, &budget);
        (tables.smallest_ring, tables.moves_for_threads) = (0, 0.0);
        (tables.moves_for_rays, tables.moves_a_chunk) = (if random.bool() { 0.0 } else { 1e9 }, 16);
        let filled = tables.survey(std::slice::from_ref(&start)).and_then(|()| {
            let keeps_all = random.bool();
            while !tables.fill(goal, keeps_all)? {}
            Ok(())
        });
        let mut engine = generator
            .with_budget(budget.with_effort(3_000_000))
            .engine(Method::Retrograde, Pace::Quick);
        let mut plain =
            |position: &Position| Values::<RuleMoves>::worth(&mut engine, position, goal);
        let context = format!("seed {seed}, {goal:?}, misère {misere}, in\n{rules}");
        match (plain(&start), filled) {
            (_, Err(Unanswered::Failed(error))) => panic!("{error}, with {context}"),
            (Ok(_), Ok(())) => (solvable, solved) = (solvable + 1, solved + 1),
            (Ok(_), Err(_)) => {
                solvable += 1;
                continue;
            }
            // A win needs no look at the moves after it.
            (Err(error), filled) => {
                assert!(filled.is_err() || goal == Goal::Outcome, "{error:?}, with {context}");
                continue;
            }
        }
        let has_rolled = tables.tables.iter().any(|table| table.grid.ring.is_some());
        (rolled, with_rays) =
            (rolled + u32::from(has_rolled), with_rays + u32::from(tables.has_rays));
        assert!(tables.worth(&start, goal).is_some(), "{context}");
        for position in reachable(&mut generator, &start, random) {
            let Some(mut worth) = tables.worth(&position, goal) else { continue };
            let wanted = plain(&position).unwrap();
            if goal != Goal::Distance {
                worth.distance = wanted.distance;
            }
            assert_eq!(worth, wanted, "at {}, with {context}", generator.describe(&position));
        }
    }
    let counts = format!("{solved} of {solvable}, {rolled} in a ring, {with_rays} with rays");
    assert!(solved * 10 > solvable * 8 && rolled > 0 && with_rays > 0, "{counts}");
    println!("{counts}");
}
