//! `guess` and `prove`.

use serde_json::{Value, json};

use crate::support::{Folder, test_game};

/// The best guess, after it has been pasted into the rules and has answered as wanted.
fn pasted(rules: &str, sweep: &str, question: &str, wanted: Value) -> Value {
    let folder = Folder::with_rules(rules);
    let guess = folder.json(&format!("guess my.game {sweep}"))["guesses"][0].clone();
    folder.write("my.game", format!("{rules}\n{}", guess["theory"].as_str().unwrap()));
    folder.text("check my.game");
    let flag =
        if guess["proved"] == true || question.contains("--assume") { "" } else { "--assume" };
    folder.expect(&format!("solve my.game {question} {flag} --timeout 60"), wanted);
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
    assert_eq!((&guess["kind"], &guess["proved"]), (&json!("automaton"), &json!(true)));
}

/// Fraenkel, "Heap games, numeration systems and sequences" (1998): with s = 2 and t = 2 the losses
/// start (1, 4), (2, 8), (3, 12), (5, 18), and the larger is always 2a + 2n.
#[test]
fn a_relative_of_wythoff_in_a_system_of_its_own() {
    let rules = "state a = 1\nstate b = 1\nmove x(t in 1..a): a -= t\nmove y(t in 1..b): b -= t\n\
                 move z(k in 1..a, l in max(1, k // 2)..min(b, 2 * k + 1)): a -= k; b -= l";
    let folder = Folder::with_rules(rules);
    let guess = folder.json("guess my.game --walnut")["guesses"][0].clone();
    assert_eq!(guess["unbounded"], true);
    assert!(guess["theory"].as_str().unwrap().contains("recurrence(1, 4; 3, 2)"), "{guess}");
    assert!(guess["walnut"].as_str().unwrap().contains("\n{0,1,2,3} {0,1,2,3}\n\n0 0\n0 0 -> 0\n"));
    folder.write("my.game", format!("{rules}\n{}", guess["theory"].as_str().unwrap()));
    folder.text("check my.game a=5 b=18");
}

#[test]
fn an_exception_too_far_off_to_solve_is_learnt_from_the_proof() {
    // Nothing moves to an odd pile, so the exception changes no other value.
    let folder =
        Folder::with_rules("state n = 9\nlose if n == 10**15 + 1\nmove cut if n: n = n // 4 * 2");
    let guess = folder.json("guess my.game")["guesses"][0].clone();
    assert_eq!(guess["unbounded"], true, "{guess}");
}

#[test]
fn cases_on_a_param_and_a_period_that_depends_on_it() {
    let rules = "param k = 3\nstate n = 10\nmove step(d in [1, 2, k]) if d <= n: n -= d";
    let wanted = json!({"outcome": "win", "source": "theory"});
    pasted(rules, "k=3..11 n=0..50", "k=30000 n=30001000030000 --assume", wanted);
    let (folder, far) = (Folder::with_rules(rules), "k=3000 n=3000");
    let found: Value =
        serde_json::from_str(&folder.run("guess my.game k=3000 n=0..200 --json").stdout).unwrap();
    assert_eq!(found["near_misses"][0]["fails_at"], far);
}

#[test]
fn a_distance_comes_with_its_outcome() {
    let rules = "state n = 9\nmove take(t in 1..min(2, n)): n -= t";
    let wanted =
        json!({"outcome": "win", "distance": 2_000_000_000_000_001_u64, "source": "theory"});
    let guess = pasted(rules, "n=0..99 --distance", "n=3*10**15+1 --distance", wanted);
    assert_eq!(guess["unbounded"], true);
}

#[test]
fn only_a_proved_theory_answers_under_proved() {
    let folder = Folder::with_rules(
        "state a = 9\nmove m(t in 1..min(3, abs(a))): a -= t if a > 0 else -t\n\
         theory four:\n    check a in -9..9\n    claim win = a % 4 != 0 or a == -10**15",
    );
    let proved = json!({"outcome": "loss", "theory": {"name": "four", "proved": true}});
    folder.expect("solve my.game a=10**15 --proved", proved);
    folder.expect_failure("solve my.game a=-10**15 --proved --timeout 1", 3, &["only for a >= 0"]);
    let long = "solve nim piles=10**18,5,7,9,10**18,11 --proved";
    folder.expect(long, json!({"outcome": "loss", "theory": {"proved": true}}));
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
    // Up to 98 the losses are the multiples of 3. Only a form that knows better can be given.
    let guessed = folder.run("guess my.game n=0..60");
    if guessed.code != Some(1) {
        let rules = std::fs::read_to_string(folder.path().join("my.game")).unwrap();
        folder.write("guessed.game", format!("{rules}\n{}", guessed.stdout));
        folder.text("check guessed.game n=0..500");
    }
    let squares = folder.run(&format!("guess {} pile=0..200", test_game("subtract-square")));
    assert!(
        squares.code == Some(1)
            && squares.stdout.contains("\n0, 2, 5, 7, 10, 12, 15, 17, 20, 22, 34,")
    );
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
