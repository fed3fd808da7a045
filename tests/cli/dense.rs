//! The dense table method in each command, against a search.

use serde_json::json;

use crate::support::Folder;

const QUEEN: &str = "\
impartial
state a = 150
state b = 149
move left(t in 1..a): a -= t
move right(t in 1..b): b -= t
move both(t in 1..min(a, b)): a -= t; b -= t
judge:
    for _ in range(read()): print(solve(a=read(), b=read()).grundy)
";

const ROW: &str = "\
param n = 1100
const ROW = [(i * i * 7919 + 13 * i) % 1009 for i in range(n)]
state low = 0
state high = n - 1
move left if low <= high: gain ROW[low]; low += 1
move right if low <= high: gain ROW[high]; high -= 1
";

#[track_caller]
fn assert_dense_equals_plain(folder: &Folder, command: &str, input: &str) {
    let dense = folder.run_with_input(&format!("{command} --json --explain"), input);
    let plain = folder.run_with_input(&format!("{command} --json --method search"), input);
    assert!(dense.stderr.contains("filled a dense table"), "{command}\n{}", dense.stderr);
    assert_eq!((dense.code, dense.stdout), (Some(0), plain.stdout), "{command}");
}

#[test]
fn each_command_gets_the_plain_answer() {
    let folder = Folder::with_rules(QUEEN);
    for command in [
        "solve my.game --grundy --moves",
        "solve my.game --distance --line --misere",
        "solve my.game --plus 'a=90 b=170'",
        "solve my.game --all --distance",
        "tabulate my.game a=0..120 b=0..120 --grundy",
        "tabulate my.game a=0..120 b=a..120 --distance --best",
    ] {
        assert_dense_equals_plain(&folder, command, "");
    }
    assert_dense_equals_plain(&folder, "judge my.game", "4  100 90  3 4  130 160  160 20");
    // Wythoff's pairs, OEIS A000201 and A001950.
    folder.expect("solve my.game a=999 b=1617 --grundy", json!({"grundy": 0}));
}

#[test]
fn a_table_that_keeps_only_its_last_cells_still_gives_moves_and_lines() {
    let folder = Folder::with_rules(ROW);
    assert!(folder.run("solve my.game --explain").stderr.contains("kept only the last"));
    assert_dense_equals_plain(&folder, "solve my.game --moves", "");
    assert_dense_equals_plain(&folder, "solve my.game --line", "");
    assert_dense_equals_plain(
        &folder,
        "solve my.game --batch -",
        "low=0\nlow=700\nhigh=3\nlow=1\n",
    );
}

#[test]
fn a_saved_table_and_a_check_cover_just_what_can_be_reached() {
    let rules = QUEEN
        .replace("left(t in 1..a)", "left(t in range(2, a + 1, 2))")
        .replace("both(t in 1..min(a, b))", "both(t in range(2, min(a, b) + 1, 2))");
    let folder = Folder::with_rules(&rules);
    assert_dense_equals_plain(&folder, "solve my.game a=200 --grundy --save t.table", "");
    folder.expect("solve my.game a=200 --grundy --save t.table", json!({"positions": 101 * 150}));
    folder.expect("verify t.table", json!({"verified": 101 * 150}));
    let check = "check my.game a=200 --claim 'win = a + b > 0' --json";
    let [dense, plain] =
        ["dense", "retrograde"].map(|method| folder.run(&format!("{check} --method {method}")));
    assert!(dense.stdout.contains("counterexample"), "{dense:?}");
    assert_eq!((dense.code, dense.stdout), (plain.code, plain.stdout));
}

#[test]
fn an_error_counts_only_in_a_cell_that_can_be_reached() {
    let rules = |at: u32| ROW.replace("low += 1", &format!("low += 2; gain 0 // (low - {at})"));
    assert_dense_equals_plain(&Folder::with_rules(&rules(501)), "solve my.game", "");
    Folder::with_rules(&rules(500)).expect_failure(
        "solve my.game",
        2,
        &["my.game:5", "zero", "low=498"],
    );
}

#[test]
fn a_box_that_is_nearly_all_out_of_reach_is_declined() {
    let rules = "state a = 10**5\nstate b = 10**5\nmove step(t in 1..2) if a >= t: a -= t; b -= t; gain b % 7\n";
    let ran = Folder::with_rules(rules).run("solve my.game --explain --memory 300M");
    assert_eq!(ran.code, Some(0), "{ran:?}");
}
