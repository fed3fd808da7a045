//! Random rules of each shape, and near misses of it, against retrograde analysis.

use std::sync::Arc;

use fastrand::Rng;

use super::Boxes;
use crate::compile::Variant;
use crate::engine::{MoveGenerator, RuleMoves, Values};
use crate::game::{Budget, Goal, Pace, unless_declined};
use crate::lang::{Given, Position, Setting, Setup, Value, load_text};
use crate::methods::{LineValues, RuleMethod};
use crate::schedule::Method;

fn pick<'a>(rng: &mut Rng, options: &[&'a str]) -> &'a str {
    options[rng.usize(..options.len())]
}

/// Whether a box was solved. If so, every position in it, and every line, must be right.
fn agrees(rules: &str, tops: &[usize], along: usize) -> bool {
    let budget = Budget::default();
    let program = Arc::new(load_text(rules).unwrap_or_else(|error| panic!("{error}\n{rules}")));
    let variant =
        Variant::new(Setup::new(program.clone(), &[], &budget).unwrap(), false, true).unwrap();
    let mut solved = [Method::Sieve, Method::Thresholds].into_iter().filter_map(|method| {
        let mut dense = Boxes::new(&variant, &budget, method);
        let solved = dense.find_shape().and_then(|()| dense.solve(tops, along));
        unless_declined(solved).unwrap().map(|()| dense)
    });
    let Some(mut dense) = solved.next() else {
        return false;
    };
    let mut engine = RuleMoves::new(variant, budget).engine(Method::Retrograde, Pace::Full);
    let mut is_won = |position: &Position| {
        Values::<RuleMoves>::worth(&mut engine, position, Goal::Outcome)
            .unwrap_or_else(|error| panic!("{error:?}\n{rules}"))
            .value
            > 0
    };
    let mut given = Given::default();
    (0..tops.len()).for_each(|field| _ = given.set(&program, Setting::Field(field), Value::Int(0)));
    assert!(dense.serves(&given, along));
    let mut firsts =
        vec![Position { fields: vec![Value::Int(0); tops.len()], ..Position::default() }];
    let with = |position: &Position, field: usize, value: usize| {
        let mut position = position.clone();
        position.fields[field] = Value::Int(value as i64);
        position
    };
    for field in (0..tops.len()).filter(|&field| field != along) {
        firsts = firsts
            .iter()
            .flat_map(|first| (0..=tops[field]).map(move |value| with(first, field, value)))
            .collect();
    }
    for first in firsts {
        let mut wanted = Vec::new();
        for value in 0..=tops[along] {
            let position = with(&first, along, value);
            let won = is_won(&position);
            let found = dense.known(&position, Goal::Outcome).map(|worth| worth.value > 0);
            assert_eq!(found, Some(won), "at {position:?} in\n{rules}");
            wanted.extend((!won && value >= 3).then(|| value as u32 - 3));
        }
        let line = dense.line(&with(&first, along, 3), tops[along] - 2);
        let Ok(LineValues::Losses(listed)) = line else { panic!("no line in\n{rules}") };
        assert_eq!(listed, wanted, "from {first:?} in\n{rules}");
    }
    true
}

const SHIFTS: &[&str] = &[
    "(t in 1..X): X -= t",
    "(t in 1..min(X, 5)): X = X - t",
    "(t in [2, 7, 70]) if t <= X: X -= t",
    "(t in 1..X) if t % 3: X -= t",
    "(t in range(1, X + 1, 2)): X += -t",
    "(r in 1..isqrt(X)): X -= r * r",
    "(r in 1..X) if r * r <= X: X -= r ** 2",
    "(e in range(bit_length(X))): X -= 1 << e",
    "(t in 1..X // 3): X -= 3 * t",
    "(t in 3..9):\n    X -= t\n    if X < 0: skip",
    "(t in [s for s in [1, 4, 6] if s <= X]): X -= t",
    " if X: X -= 1",
    " if X >= 2 and not Y == 0: X, Y = X - 2, Y - 1",
    "(t in 1..min(X, Y)): X -= t; Y -= t",
    "(t in 1..min(X // 2, Y)): X -= 2 * t; Y -= t",
    "(t in 1..X, u in 0..min(1, Y)): X -= t; Y -= u",
    "(m in 1..3, t in 1..min(p for i, p in enumerate([X, Y]) if m >> i & 1)):\n    if m & 1: X -= t\n    if m & 2: Y -= t",
];

const NEAR_SHIFTS: &[&str] = &[
    "(t in 1..X) if X % 2: X -= t",
    "(t in 1..X) if X > 4: X -= t",
    "(t in 1..X) if X != 6: X -= t",
    "(t in 1..X) if X < 9: X -= t",
    "(t in 1..X // 2): X -= t",
    "(t in 1..X - 1): X -= t",
    "(t in 1..min(X, Y)): X -= t",
    "(t in X // 2 + 1..X): X -= t",
    "(t in 1..X):\n    X -= t\n    if X == 3: skip",
    "(t in 1..X):\n    if X == 5: X -= t\n    else: X -= 1",
    "(t in 1..X):\n    X -= 1\n    if X == 4: return\n    X -= t - 1",
    "(t in 1..X):\n    while X > t: X -= 1\n    X -= 1",
    " if X: X //= 2",
    " if X: X -= 1; Y = 0",
    " if X: X -= 1\nlose if X == 5",
];

#[test]
fn sieves_equal_retrograde_analysis() {
    let (mut rng, mut missed) = (Rng::with_seed(1), 0);
    for round in 0..150 {
        let tops = [&[200][..], &[9, 70], &[20, 17], &[8, 9, 10]][rng.usize(..4)];
        let is_near_miss = round % 3 == 0;
        let mut rules: String =
            (0..tops.len()).map(|field| format!("state f{field} = 1\n")).collect();
        for rule in 0..rng.usize(1..5) {
            let form = std::iter::repeat_with(|| {
                pick(&mut rng, if is_near_miss && rule == 0 { NEAR_SHIFTS } else { SHIFTS })
            })
            .find(|form| tops.len() > 1 || !form.contains('Y'))
            .unwrap();
            let x = rng.usize(..tops.len());
            rules += &format!(
                "move m{rule}{}\n",
                form.replace('X', &format!("f{x}"))
                    .replace('Y', &format!("f{}", (x + 1) % tops.len()))
            );
        }
        let solved = agrees(&rules, tops, rng.usize(..tops.len()));
        assert!(solved || is_near_miss, "not sieved:\n{rules}");
        missed += usize::from(!solved);
    }
    assert!(missed > 25);
}

const CAPPED: &[&str] = &[
    "(t in 1..min(cap, X)):\n",
    "(t in 2..min(X, 2 * cap + 1)):\n",
    "(t in 1..X) if t <= cap:\n",
    "(t in 1..cap) if t <= X:\n",
    "(t in 1..X) if 0 < t < cap and t % 3 != 2:\n",
    "(t in range(1, X + 1, 2)) if 2 * t - 1 <= cap:\n",
    "(t in 1..cap):\n    if t > X: skip\n",
    "(t in 1..X):\n    if t > cap or X == 7: skip\n",
];

const NEAR_CAPPED: &[&str] = &[
    "(t in 1..X) if t >= cap:\n",
    "(t in 1..X) if t != cap:\n",
    "(t in max(cap, 1)..X):\n",
    "(t in 1..min(X, 9 - cap)):\n",
    "(t in 1..X) if t % 4 <= cap:\n",
    "(t in 1..X) if t <= cap or t == 5:\n",
    "(t in range(min(X, cap), 0, -1)):\n",
    "(t in range(X, 0, -1)) if t <= cap:\n",
    "(t in 1..X):\n    if t != 4:\n        if t > cap: skip\n",
    "(t in 1..min(cap, X)):\n    if cap == 3: t = 1\n",
];

const NEW_CAPS: &[&str] = &[
    "cap = min(2 * t, X)",
    "cap = t",
    "cap = 3 * t - 2",
    "cap = t % 3 + X % 2",
    "cap = 4 if t == 1 else 1",
];
const KEPT_CAPS: &[&str] =
    &["pass", "cap = max(cap, t)", "if t > 1: cap = t", "if t == 2: return\n    cap = t"];
const ENDS: &[&str] = &["", "", "win if a == 0\n", "lose if a == 4\nwin if a < 2\n"];
const NEAR_ENDS: &[&str] = &["win if stuck\n", "lose if cap == 2\n", "draw if a == 3\n"];

#[test]
fn thresholds_equal_retrograde_analysis() {
    let (mut rng, mut missed) = (Rng::with_seed(2), 0);
    for round in 0..120 {
        let (fields, tops, piles) = match rng.u8(..3) {
            0 => ("state a = 1\nstate cap = 1\n", &[40, 12][..], &["a"][..]),
            1 => ("state cap = 1\nstate a = 1\n", &[12, 40][..], &["a"][..]),
            _ => ("state a = 1\nstate cap = 1\nstate b = 1\n", &[9, 5, 8][..], &["a", "b"][..]),
        };
        let flaw = round % 6;
        let mut rules =
            format!("{fields}{}", pick(&mut rng, if flaw == 0 { NEAR_ENDS } else { ENDS }));
        for rule in 0..rng.usize(1..3) {
            let head = pick(&mut rng, if flaw == 1 && rule == 0 { NEAR_CAPPED } else { CAPPED });
            let tail = pick(&mut rng, if flaw == 2 && rule == 0 { KEPT_CAPS } else { NEW_CAPS });
            rules += &format!("move m{rule}{head}    X -= t\n    {tail}\n")
                .replace('X', pick(&mut rng, piles));
        }
        let solved = agrees(&rules, tops, rng.usize(..tops.len()));
        assert!(solved || flaw < 3, "no thresholds:\n{rules}");
        missed += usize::from(!solved);
    }
    assert!(missed > 40);
}

#[test]
fn long_moves_are_marked_by_segment() {
    let rules =
        "state a = 0\nstate b = 0\nmove m(r in 1..isqrt(b)): b -= r * r\nmove n if a: a -= 1";
    assert!(agrees(rules, &[2, 3000], 1));
}
