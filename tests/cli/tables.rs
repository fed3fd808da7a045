//! Saved tables, through the program.

use serde_json::{Value, json};

use crate::support::{Folder, test_game};

fn without_source(mut answer: Value) -> Value {
    answer.as_object_mut().unwrap().remove("source");
    answer
}

#[test]
fn a_table_answers_as_the_engine_does() {
    let folder = Folder::new();
    let games = [
        ("tictactoe".into(), "--distance"),
        ("nim piles=3,4,5".into(), "--distance --grundy"),
        ("nim piles=3,4,5 --misere".into(), ""),
        ("schwenk 'f(q)=3*q' pile=30".into(), ""),
        ("kalah".into(), ""),
        ("bridge".into(), ""),
        ("rook-mate n=4".into(), "--distance"),
        (test_game("cat-and-mouse"), ""),
    ];
    for (game, values) in games {
        let positions = &folder.json(&format!("solve {game} {values} --save t.table"))["positions"];
        folder.expect("verify t.table", json!({"verified": positions}));
        folder.expect("info t.table", json!({"positions": positions, "format": 1}));
        let saved = folder.json(&format!("solve t.table {values} --moves --line"));
        let solved = folder.json(&format!("solve {game} {values} --moves --line --engine"));
        assert_eq!(saved["source"], "table", "{game}");
        assert_eq!(without_source(saved), without_source(solved), "{game}");
    }
}

#[test]
fn bytes_depend_on_neither_threads_nor_method() {
    let folder = Folder::new();
    let bytes = |flags: &str| {
        folder.text(&format!("solve connect4 width=4 height=4 --distance --save t.table {flags}"));
        std::fs::read(folder.path().join("t.table")).unwrap()
    };
    let one = bytes("--threads 1");
    assert!(one == bytes("--threads 3") && one == bytes("--method retrograde"));
}

#[test]
fn what_a_table_lacks_is_solved() {
    let folder = Folder::new();
    folder.text("solve takeaway pile=20 --save t.table");
    folder.expect("solve t.table pile=21 --engine", json!({"outcome": "loss", "source": "engine"}));
    folder.expect("solve t.table --distance --engine", json!({"source": "engine"}));
    folder.expect("solve t.table k=2", json!({"source": "table"}));
    folder.expect_failure("solve t.table k=3", 2, &["t.table", "k=2"]);
    folder.expect_failure("solve t.table --misere", 2, &["without --misere"]);
}

#[test]
fn a_failed_save_loses_nothing() {
    let folder = Folder::with_rules("state n = 3\nmove down if n:\n    n -= 1\n");
    folder.expect_failure("solve my.game --save my.game", 2, &["would be lost"]);
    folder.expect_failure("solve my.game --save no/t.table", 2, &["no folder"]);
    folder.text("solve my.game --save t.table");
    folder.expect_failure("solve connect4 width=7 height=6 --timeout 0.2 --save t.table", 3, &[]);
    folder.expect("verify t.table", json!({"verified": 4}));
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

/// Each format's fixture is `solve rook-mate n=4 --distance --save`, as that version wrote it.
#[test]
fn tables_of_every_format_open() {
    let folder = Folder::new();
    folder.write("1.table", include_bytes!("../tables/format-1.table"));
    let solved = folder.json("solve rook-mate n=4 --distance --all");
    folder.expect("verify 1.table", json!({"verified": solved["positions"]}));
    folder.expect(
        "solve 1.table --distance",
        json!({"distance": solved["distance"], "source": "table"}),
    );
}
