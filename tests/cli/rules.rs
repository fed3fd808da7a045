//! Faults in the rules that show at only a few positions, which every method must report.

use serde_json::json;

use crate::support::Folder;

const WAYS: [&str; 4] = ["", "--method search", "--method retrograde", "--all"];

#[test]
fn a_symmetry_that_fails_at_one_position() {
    let folder = Folder::with_rules(
        "state x = 100\nstate y = 104\nmove left(t in 1..min(3, x)): x -= t\n\
         move right(t in 1..min(3, y)): y -= t\nmove bonus if x == 4 and y == 0: x = 0\n\
         symmetry swap: x, y = y, x\n",
    );
    for way in WAYS {
        folder.expect_failure(&format!("solve my.game {way}"), 2, &["swap"]);
    }
    folder.expect("solve my.game --no-symmetry", json!({"outcome": "loss"}));
}

#[test]
fn an_error_that_changes_no_field() {
    for slip in ["_z = 10 // (n - 77)", "_z = [0, 1][2 * (n == 77)]", "_z = 1 << abs(n - 77) - 1"] {
        let rules = format!("state n = 5000\nmove t(k in 1..2) if n >= k:\n    {slip}\n    n -= k");
        let folder = Folder::with_rules(&rules);
        for command in ["solve my.game", "solve my.game --all", "tabulate my.game n=1..5000"] {
            folder.expect_failure(command, 2, &["my.game:3", "n=77"]);
        }
    }
}

#[test]
fn two_moves_of_one_text_are_not_saved() {
    let folder = Folder::with_rules(
        "state n = 5000\nmove t(k in 1..2) if n >= k: n -= k\n\
         move t(k in 1..2) if n >= 2 * k and n < 100: n -= 2 * k\n",
    );
    folder.expect_failure("solve my.game --save t.table", 2, &["t("]);
    assert!(!folder.path().join("t.table").exists());
}

#[test]
fn a_guard_that_ignores_the_argument_is_evaluated_once() {
    // Trying each argument would pass the limit on steps.
    let folder = Folder::with_rules("state x = 1\nmove a(k in 1..10**15) if x == 0: x = k\n");
    folder.expect("solve my.game --all", json!({"outcome": "loss", "positions": 1}));
    // With no argument to try, the guard is never reached.
    let folder = Folder::with_rules("state x = 0\nmove a(k in 1..x) if 1 // x: x -= k\n");
    folder.expect("solve my.game", json!({"outcome": "loss"}));
}

#[test]
fn no_guess_rests_on_finished_games() {
    let folder = Folder::with_rules(
        "impartial\nstate a = 5\nstate k = 2\nmove take(t in 1..a // k): a -= t",
    );
    let ran = folder.run("guess my.game k=20000..20005 a=0..20 --grundy --json");
    assert!(ran.stdout.contains("\"guesses\":[]") && ran.stderr.contains("have a move"), "{ran:?}");
}
