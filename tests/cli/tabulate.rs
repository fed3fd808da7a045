//! `tabulate`.

use std::io::Read;

use serde_json::json;

use crate::support::Folder;

#[test]
fn every_form_of_rows() {
    let folder = Folder::new();
    let commands = [
        "tabulate takeaway pile=1..5 --best --distance",
        "tabulate takeaway pile=1..100 --only loss",
        "tabulate takeaway pile=1..10 --only loss --bfile",
        "tabulate wythoff a=0..3 b=0..a",
        "tabulate wythoff a=0..2 b=0..2 --grundy",
        "tabulate nim 'piles=lists(1..2, 2)' --best --csv",
        "tabulate kalah seeds=1..2 --json",
    ];
    let transcript = commands.map(|command| format!("$ mexer {command}\n{}", folder.text(command)));
    insta::assert_snapshot!(transcript.join("\n"));
}

#[test]
fn refused_starts_are_passed_over() {
    let folder = Folder::with_rules(
        "param k = 1\nstate n = 1\nrequire k != 2, \"no\"\nrequire n % 2, \"odd\"\n",
    );
    folder.expect("tabulate my.game n=1..10 k=1..3 --count", json!({"count": 10}));
}

#[test]
fn totals_are_exact() {
    let total = Folder::new().text("tabulate takeaway pile=1..3 --total '10 ** 40 * pile'");
    assert_eq!(total, format!("6{}\n", "0".repeat(40)));
}

#[test]
fn an_error_after_many_rows_leaves_one_json_object() {
    let folder = Folder::with_rules("state n = 0\nlose if 1 // (n - 40000) < 5\n");
    let ran = folder.run("tabulate my.game n=0..50000 --json");
    let answer: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((ran.code, &answer["error"]["kind"]), (Some(2), &json!("rules")));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder = Folder::with_rules("state n = 0\n");
    let mut child = folder.command("tabulate my.game n=0..10**15").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), ended.stderr), (Some(0), vec![]));
}

#[test]
fn a_b_file_has_consecutive_indices() {
    for sweep in ["nim piles=lists(0..1,2)", "takeaway pile=1,2,4", "takeaway pile=3,2,1"] {
        let ran = Folder::new().run(&format!("tabulate {sweep} --bfile"));
        assert!(ran.code == Some(2) && ran.stdout.is_empty() && ran.stderr.contains("--bfile"));
    }
}
