//! Bad input and caps, from the outside. The language's own diagnostics are tested with it.

use serde_json::json;

use crate::support::Folder;

#[test]
fn bad_arguments_name_their_cause() {
    let cases: &[(&str, &[&str])] = &[
        ("solve takeawy", &["did you mean `takeaway`"]),
        ("solve takeaway piel=3", &["piel", "`pile`"]),
        ("solve takeaway pile=10^18", &["**"]),
        ("solve takeaway pile=1 pile=2", &["twice"]),
        ("solve takeaway pile", &["NAME=VALUE"]),
        ("solve takeaway pile=1..3", &["tabulate"]),
        ("solve takeaway pile=[[1]]", &["an integer"]),
        ("solve takeaway pile=2**64", &["pile", "64"]),
        ("solve takeaway player=2", &["0 or 1"]),
        ("solve nim piles=@absent.txt", &["absent.txt"]),
        ("solve takeaway pile=10 --after 'take(10)'", &["take(10)", "take(1)"]),
        ("solve takeaway --after 'tke(1)'", &["`take`"]),
        ("solve takeaway --after 'take([1])'", &["not a legal move"]),
        ("solve wythoff --after 3", &["left(3) or right(3)"]),
        ("solve tictactoe --grundy", &["Grundy", "player"]),
        ("solve kalah --distance", &["score game"]),
        ("solve bridge --misere", &["one-player"]),
        ("solve rook-mate n=4 --method search", &["retrograde"]),
        ("solve nim --memory lots", &["500M"]),
        ("tabulate kalah seeds=1..2 --only win", &["scores"]),
    ];
    for (arguments, phrases) in cases {
        Folder::new().expect_failure(arguments, 2, phrases);
    }
}

/// Each fault lies deep enough for native code to meet it first.
#[test]
fn faults_in_the_rules_name_the_line_the_position_and_the_move() {
    let cases: &[(&str, &[&str])] = &[
        ("move down(t in 1..n // n) if n: n -= t", &["my.game:2:", "n=0", "before its `if`"]),
        ("move down if n: n -= 1 + 0 // (n - 7)", &["my.game:2:", "zero", "n=7", "down"]),
        ("move down if n: n -= [1][n == 7]", &["my.game:2:", "index", "n=7", "down"]),
        ("move down if n: n -= 1 if n > 7 else 2 ** 70", &["my.game:2:", "n=7", "down"]),
        (
            "move down if n: n -= 1 if n > 7 else -1\nstage -n",
            &["my.game:3:", "n=7", "down", "lowers"],
        ),
        ("move down if n: n -= 1; cost n - 7", &["my.game:2:", "n=7", "down"]),
        ("move down: n -= n > 7; gain 1", &["cycle", "n=7"]),
    ];
    for (rules, phrases) in cases {
        Folder::with_rules(&format!("state n = 200000\n{rules}\n")).expect_failure(
            "solve my.game --all",
            2,
            phrases,
        );
    }
}

#[test]
fn a_false_symmetry_is_an_error() {
    let rules = "state a = 3\nstate b = 4\nmove x if a: a -= 1\nmove y(t in 1..min(2, b)): b -= t\nsymmetry swap: a, b = b, a\n";
    let folder = Folder::with_rules(rules);
    folder.expect_failure("solve my.game", 2, &["`swap`", "my.game:5"]);
    folder.expect("solve my.game --no-symmetry", json!({"outcome": "loss"}));
}

#[test]
fn one_text_for_two_moves_is_an_error() {
    let folder = Folder::with_rules("state n = 2\nmove go if n: n -= 1\nmove go if n: n = 0\n");
    folder.expect_failure("solve my.game --moves", 2, &["two different results"]);
    let folder = Folder::with_rules("state n = 1\nmove go if n: n -= 1\nmove go if n: n = 0\n");
    folder.expect("solve my.game --moves", json!({"best_moves": ["go"]}));
}

#[test]
fn failures_are_json_too() {
    for arguments in ["solve missing.game --json", "solve --json --nonsense"] {
        let ran = Folder::new().run(arguments);
        let answer: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
        assert!(ran.code == Some(2) && answer["error"]["message"].is_string(), "{ran:?}");
    }
}
