//! Proofs with unknown params or large divisors, and of classes and values, must be exact at each
//! point and find exceptions however far off.

use std::sync::Arc;

use fastrand::Rng;

use super::{Status, prove_for_all};
use crate::compile::Variant;
use crate::game::{Budget, Player};
use crate::lang::{Formula, Position, Setup, Sort, Value, load_text};

/// 1 if the first theory is proved, -1 if it is refuted, and else 0.
fn verdict(rules: &str, unknown: &[usize]) -> i32 {
    let (program, budget) = (Arc::new(load_text(rules).unwrap()), Budget::default());
    let shape = Position::new(vec![Value::Int(0); program.fields.len()], Player::First);
    let variant = Variant::new(Setup::new(program, &[], &budget).unwrap(), false, false).unwrap();
    match prove_for_all(&variant, 0, &shape, unknown, 1 << 20, &budget).unwrap().status {
        Status::Proved => 1,
        Status::Refuted(_) => -1,
        Status::Unknown(_) => 0,
    }
}

fn expression(random: &mut Rng, depth: usize) -> String {
    let leaves = ["a", "a", "m", "1", "2", "(a % (m + 1))"];
    let forms = [
        "(# + #)",
        "(# - #)",
        "(# % (m + 1))",
        "min(#, #)",
        "abs(#)",
        "(# // 2)",
        "(# if # < # else #)",
        "(# // (m + 1) * (m + 1))",
    ];
    let options = if depth == 0 { &leaves[..] } else { &forms[..] };
    let mut pieces = options[random.usize(..options.len())].split('#');
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |text, piece| text + &expression(random, depth - 1) + piece)
}

#[test]
fn arithmetic_in_a_radix_is_exact() {
    let (mut random, mut proved) = (Rng::with_seed(6), [0; 2]);
    for round in 0..60 {
        let is_unknown = round % 2 == 0;
        let m = if is_unknown { random.i64(0..5) } else { 1_000_000_006 };
        let a = random.i64(0..3) * m + random.i64(0..4);
        let text = format!("{} + a % (m + 1)", expression(&mut random, 2));
        let names = ["a", "m"].map(|name| (name.to_owned(), Sort::Int));
        let mut evaluator =
            Formula::parse("<test>", &text, &names).unwrap().evaluator(&Budget::default());
        let value = evaluator.eval(&[a.into(), m.into()]).unwrap().as_i64().unwrap();
        let verdicts = [value, value + 1].map(|claimed| {
            let rules = format!(
                "param m = {m}\nstate a = 0\nwin if a != {a} or m != {m} or {text} == {claimed}\n\
                 move never if False: pass\ntheory t: claim win = True"
            );
            verdict(&rules, if is_unknown { &[0] } else { &[] })
        });
        assert!(verdicts[0] >= 0 && verdicts[1] <= 0, "{text} at a={a} m={m}: {verdicts:?}");
        proved[round % 2] += usize::from(verdicts == [1, -1]);
    }
    assert!(proved.iter().all(|&count| count > 20), "{proved:?}");
}

#[test]
fn an_exception_in_the_params_is_never_proved() {
    let rules = |params: &str, extra: &str| {
        format!(
            "{params}\nstate n = 0\nmove take(t in 1..min(top, n)): n -= t\n{extra}\n\
             theory t: claim grundy = n % (top + 1)"
        )
    };
    for (params, unknown) in [
        ("param top = 3", &[0][..]),
        ("param k = 3\nconst top = 2 * k", &[0]),
        ("param top = 10**12", &[]),
    ] {
        assert_eq!(verdict(&rules(params, ""), unknown), 1, "{params}");
        for extra in [
            "move far if top == 10**12 and n == top + 1: n = 0",
            "move far if n // (top + 1) == 10**15 and n % (top + 1) == 0: n = 0",
            "move round if n == 2 * top + 3: n += top + 2",
        ] {
            assert!(verdict(&rules(params, extra), unknown) < 1, "{params}: {extra}");
        }
    }
    let derived = "param k = 3\nparam top = k + 1\nstate n: 0..top = 0\nmove up if n < top: n += 1\n\
                   theory t: claim win = (BOUND - n) % 2 == 1";
    assert_eq!(["top", "4"].map(|it| verdict(&derived.replace("BOUND", it), &[0])), [1, -1]);
}

#[test]
fn classes_and_values_are_proved_for_both_movers() {
    let rules = "state a = 0\nstate b = 0\nmove l(k in 1..a) if player == 0: a -= k\n\
                 move r if player == 1 and b: b -= 1\n";
    let class = "claim class = 'L' if a > b else 'R' if a < b else 'P'";
    for (theory, wanted) in [
        ("claim value = a - b".into(), 1),
        ("claim value = a - b - (b == 10**15)".into(), -1),
        ("claim value = 2 * (a - b)".into(), -1),
        ("claim value = a - b + player * (a == 7)".into(), -1),
        (class.into(), 1),
        // This is right about the player to move, and wrong about the other.
        (format!("{class} if player == 0 else 'L' if a == 10**9 else 'P'"), -1),
    ] {
        let found = verdict(&format!("{rules}theory t: {theory}"), &[]);
        assert!(
            found == wanted || wanted < 0 && found == 0 && theory.contains("player"),
            "{theory}"
        );
    }
    // Left could move for ever in a sum, though not in turn.
    let endless = "state a = 0\nmove wait if player == 0: pass\ntheory t: claim class = 'L'";
    assert_eq!(verdict(endless, &[]), 0);
}
