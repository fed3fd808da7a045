//! `guess` and `prove`.

use serde_json::{Value, json};

use crate::support::{Folder, test_game};

/// The best guess, after it has been pasted into the rules and has answered as wanted.
fn pasted(rules: &str, sweep: &str, question: &str, wanted: Value) -> Value {
    let folder = Folder::with_rules(rules);
    let guess = folder.json(&format!("guess my.game {sweep}"))["guesses"][0].clone();
    folder.write("my.game", format!("{rules}\n{}", guess["theory"].as_str().unwrap()));
    folder.text("check my.game");
    folder.expect(&format!("solve my.game {question} --timeout 60"), wanted);
    guess
}

#[test]
fn a_formula_in_a_swept_param() {
    let rules = "param top = 3\nstate pile = 9\nmove take(t in 1..min(top, pile)): pile -= t";
    let wanted = json!({"outcome": "loss", "source": "theory"});
    let guess = pasted(rules, "top=1..4 pile=0..20", "top=999 pile=10**18", wanted);
    assert_eq!(guess["proved"], true);
}

/// Wythoff (1907): the losses are ⌊kφ⌋ and ⌊kφ⌋ + k.
#[test]
fn the_golden_ratio() {
    let rules = "state a = 1\nstate b = 1\nmove x(t in 1..a): a -= t\nmove y(t in 1..b): b -= t\n\
                 move z(t in 1..min(a, b)): a, b = a - t, b - t";
    let far = "a=1618033988749894848 b=2618033988749894848";
    let guess =
        pasted(rules, "a=0..30 b=0..30", far, json!({"outcome": "loss", "source": "theory"}));
    assert_eq!((&guess["kind"], &guess["proved"]), (&json!("beatty"), &json!(false)));
}

#[test]
fn staircase_nim_counts_alternate_steps() {
    let rules = "state x = [1]\nmove slide(i in range(len(x)), t in 1..x[i]):\n    x[i] -= t\n    if i: x[i - 1] += t";
    let wanted = json!({"outcome": "loss", "source": "theory"});
    pasted(rules, "'x=lists(0..3, 3)'", "x=10**15,77,10**15", wanted);
}

#[test]
fn a_cost_that_is_a_polynomial() {
    let rules = "players 1\nstate n = 1\nend if n == 0\nmove down:\n    cost n\n    n -= 1";
    pasted(
        rules,
        "n=0..40",
        "n=10**9",
        json!({"cost": 500_000_000_500_000_000u64, "source": "theory"}),
    );
}

#[test]
fn a_pattern_that_soon_breaks_is_no_guess() {
    let folder = Folder::with_rules("state n = 1\nmove take(t in [1, 2, 99]) if t <= n: n -= t");
    assert_eq!(folder.run("guess my.game n=0..60").code, Some(1));
    let squares = folder.run(&format!("guess {} pile=0..200", test_game("subtract-square")));
    assert!(
        squares.code == Some(1)
            && squares.stdout.contains("\n0, 2, 5, 7, 10, 12, 15, 17, 20, 22, 34,")
    );
    folder.expect_failure("guess my.game", 2, &["needs a sweep"]);
}

#[test]
fn proofs_and_refutations() {
    let folder = Folder::with_rules("state n = 9\nmove take(t in 1..min(3, n)): n -= t");
    let status = |claim: &str| {
        let ran = folder.run(&format!("prove my.game --claim '{claim}' --json"));
        let theory = serde_json::from_str::<Value>(&ran.stdout).unwrap()["theories"][0].clone();
        assert_eq!(ran.code, Some((theory["status"] != "proved").into()));
        theory
    };
    assert_eq!(status("grundy = n % 4")["status"], "proved");
    let far = status("win = n % 4 != 0 or n == 4 * 10**12")["counterexample"].clone();
    assert_eq!(
        (&far["position"]["n"], &far["pinned"]),
        (&json!(4_000_000_000_000u64), &json!(true))
    );
    assert_eq!(status("win = n * n % 8 != 0")["status"], "unknown");

    folder.write("my.game", "state n: 0..1 = 0\nmove turn: n = 1 - n");
    assert!(status("win = n")["reason"].as_str().unwrap().contains("play may not end"));
}
