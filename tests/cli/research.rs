//! Families of games: params in proofs, partisan values in theories, mixed sums, loops and codes.

use serde_json::{Value, json};

use crate::support::Folder;

const UP_TO: &str = "param top = 3\nstate pile = 9\nmove take(t in 1..min(top, pile)): pile -= t\n\
                     theory turns: claim grundy = pile % (top + 1)\n";
const TWO_SETS: &str = "state n = 9\nmove take(k in [1 + player, 3]) if k <= n: n -= k\n";
const WIND_UP: &str = "impartial\nstate at = 1\nmove take(t in [2, 3]) if at: at = (at - t) % 12\n";

fn best_guess(rules: &str, sweep: &str) -> Value {
    Folder::with_rules(rules).json(&format!("guess my.game {sweep}"))["guesses"][0].clone()
}

#[test]
fn a_judge_proves_once_for_all_its_params() {
    let judge = "judge:\n    for i in 1..2000: print(solve(top=10**9 + i, pile=10**18).grundy)";
    let ran = Folder::with_rules(&format!("{UP_TO}{judge}"))
        .run_with_input("judge my.game --timeout 60", "");
    let wanted = (1..=2000).map(|i| format!("{}\n", 10u64.pow(18) % (10u64.pow(9) + i + 1)));
    assert_eq!(ran.stdout, wanted.collect::<String>(), "{}", ran.stderr);
}

#[test]
fn proofs_over_params() {
    let folder = Folder::with_rules(UP_TO);
    let proofs = folder.json("prove my.game top=[2,10**9]")["theories"].clone();
    assert_eq!(
        (&proofs[1]["at"], &proofs[1]["status"]),
        (&json!({"top": 1_000_000_000}), &json!("proved"))
    );
    assert!(folder.text("prove my.game --for-all top").contains("for all top >= 0"));
    folder.expect_failure("prove my.game --for-all pile", 2, &["`pile` is not one"]);
    folder.expect_failure("prove my.game pile=1..3", 2, &["can sweep params"]);
    let ran = folder.run("prove my.game --for-all top --claim win=pile%(top+1)>(top==777)");
    assert!(ran.stdout.contains("wrong at top=777 pile=1"), "{ran:?}");
}

/// Codeforces 1537D; Winning Ways, chapter 14; and Fraenkel, "The vile, dopey, evil and odious game
/// players" (2012).
#[test]
fn guesses_read_as_their_sources_do() {
    for (rules, sweep, summary) in [
        (
            "state n = 9\nmove sub(d in 2..n - 1) if n % d == 0: n -= d",
            "n=1..200",
            "if popcount(n) == 1 else n % 2 == 0",
        ),
        (TWO_SETS, "n=0..100", "win = n >= 1 if player == 0 else n in [2, 3]"),
        (
            "state n: 0..200 = 5\nmove turn(a in 0..n - 1, b in 0..max(a - 1, 0)): part n = a; part n = b",
            "n=1..64 --grundy",
            "popcount(n - 1) % 2",
        ),
        (
            "param t = 3\nstate n = 9\nmove sub(d in 1..min(t - 1, n)): n -= d\nmove cut if n: n //= t",
            "t=2..4 n=0..100",
            "in base t, the losses are where n ends in an odd number of zeros",
        ),
    ] {
        let guess = best_guess(rules, sweep);
        assert!(guess["summary"].as_str().unwrap().contains(summary), "{guess}");
    }
}

#[test]
fn guesses_for_each_param_paste_together() {
    let rules = "param t = 3\nstate n = 9\nmove sub(d in [1, t, t * t + 1]) if d <= n: n -= d\n";
    let folder = Folder::with_rules(rules);
    folder.write("my.game", rules.to_owned() + &folder.text("guess my.game t=2..4 n=0..200"));
    assert_eq!(folder.text("check my.game").lines().count(), 3);
}

#[test]
fn values_are_guessed_checked_and_used() {
    let stalk = "state n = 9\nmove cut(k in 0..n - 1) if (k == 0) == (player == 0): n = k\n";
    let guess = best_guess(stalk, "n=1..24 --value");
    let folder =
        Folder::with_rules(&format!("{stalk}assume {}", guess["theory"].as_str().unwrap()));
    folder.text("check my.game");
    let far = folder.json("solve my.game n=3000 --value");
    assert_eq!((&far["source"], far["value"].as_str().unwrap().len()), (&json!("theory"), 905));

    let folder = Folder::with_rules(TWO_SETS);
    folder.expect(
        "period my.game",
        json!({"period": 1, "preperiod": 4, "proved": true, "classes": "PLNNL"}),
    );
    // With Left to move at n=2, this is right about the mover.
    let ran = folder.run("check my.game n=2 --claim 'class = \"PLL\"[n]' --json");
    let found: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(found["theories"][0]["counterexample"]["actual"], "N", "{ran:?}");
    folder.expect_failure("check my.game --claim value=str(n)+chr(123)", 2, &["is not a value"]);
}

#[test]
fn a_sum_with_values_and_other_games() {
    let folder = Folder::new();
    let own = folder.json("solve toads-and-frogs --sum row=T.F,TT.F --value");
    let mixed =
        folder.json("solve toads-and-frogs row=T.F --plus 'toads-and-frogs row=TT.F' --value");
    assert_eq!((&mixed["value"], &mixed["best_move"]), (&own["value"], &own["best_move"]));
    folder.expect(
        "solve nim piles=1 --plus *3 --plus=-0",
        json!({"outcome": "win", "best_move": "1:to(*)"}),
    );
    folder
        .expect("solve clobber board=xo player=1 --plus {0|-2}", json!({"best_move": "1:to(-2)"}));
    folder.expect_failure("solve nim --plus {1|", 2, &["--plus"]);
    folder.expect_failure("solve nim --plus pig", 2, &["--plus 'pig'"]);
    folder.expect_failure("play nim --plus 1", 2, &["only `solve`"]);
}

#[test]
fn grundy_values_among_cycles_add_and_lead_to_the_end() {
    let folder = Folder::with_rules(WIND_UP);
    folder.expect(
        "solve my.game --grundy",
        json!({"outcome": "win", "grundy": "infinite", "exits": [0]}),
    );
    folder.expect("solve my.game --sum at=1,7 --grundy", json!({"outcome": "draw", "exits": [1]}));
    assert!(
        folder
            .text("tabulate my.game at=6..7 --grundy --csv")
            .contains("6,win,infinite(0),engine\n7,win,1,")
    );
    let mut moves = Vec::new();
    // The loser stalls with the last legal move.
    for _ in 0..40 {
        let answer = folder
            .json(&format!("solve my.game --sum at=7,9,10 --moves --after '{}'", moves.join(" ")));
        let last = answer["moves"].as_array().unwrap().last().map(|it| &it["move"]);
        let Some(next) = answer["best_move"].as_str().or(last.and_then(Value::as_str)) else {
            return assert_eq!(moves.len() % 2, 1);
        };
        moves.push(next.to_owned());
    }
    panic!("no end after {moves:?}");
}

/// Winning Ways, chapter 4: 0.3F has the period 6, with a saltus of 3.
#[test]
fn hexadecimal_and_repeating_codes() {
    let folder = Folder::new();
    folder.expect("period octal:0.3F --up-to 60", json!({"period": 6, "saltus": 3}));
    folder.expect("solve octal:0.[3] heap=77 --grundy", json!({"grundy": 77}));
    folder.expect("solve octal:0.[30] heap=77 --grundy", json!({"grundy": 1}));
    folder.expect("solve hex:0.8 heap=4 --grundy", json!({"best_move": "split(1, 1, 1)"}));
    folder.expect_failure("solve octal:0.8", 2, &["hex:0.8"]);
    folder.expect_failure("solve octal:0.[3", 2, &["`[`"]);
}

/// `DQc` is the example in McKay's description of the format.
#[test]
fn families_from_files() {
    let folder = Folder::with_rules(
        "param near = [[1], [0, 2], [1]]\nstate at = 0\nmove go(to in near[at]) if to > at: at = to",
    );
    folder.write("graphs.g6", "\u{feff}>>graph6<<DQc\r\n\r\nD?{\r\n");
    let rows = |command: &str| folder.json(command)["rows"].clone();
    assert_eq!(
        rows("tabulate my.game near=@graphs.g6")[0]["at"]["near"],
        json!([[2, 4], [3], [0], [1, 4], [0, 3]])
    );
    assert_eq!(
        rows("tabulate col n=5 edges=@graphs.g6")[1]["at"]["edges"],
        json!([[0, 4], [1, 4], [2, 4], [3, 4]])
    );
    folder.write("bad.g6", "DQc\nDQ");
    folder.expect_failure("tabulate my.game near=@bad.g6", 2, &["bad.g6:2"]);
    folder.write("rows.txt", "T.F\r\n\r\nTT.F\r\n");
    assert_eq!(rows("tabulate toads-and-frogs row=@rows.txt")[1]["at"]["row"], "TT.F");
}
