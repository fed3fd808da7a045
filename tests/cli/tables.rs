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
        folder.expect("info t.table", json!({"positions": positions, "format": 3}));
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

#[test]
fn a_table_keeps_to_its_own_game() {
    let rules = "param k = 2\nparam most = k + 1\nstate pile = 20\nrequire pile % 2 == 0\n\
                 move take(t in 1..min(most, pile)): pile -= t\njudge: print(solve(k=read()).win)\n\
                 theory t:\n    check k in 1..3\n    claim win = pile % (k + 2) != 0\n";
    let folder = Folder::with_rules(rules);
    folder.text("solve my.game --after 1 --save t.table");
    folder.expect("solve t.table", json!({"position": {"pile": 19}, "source": "table"}));
    folder.expect("check t.table", json!({"theories": [{"holds": true}]}));
    assert_eq!(folder.run_with_input("judge t.table", "2").stdout, "1\n");
    assert!(folder.run_with_input("judge t.table", "3").stderr.contains("with k=2"));
    folder.text("solve octal:0.77 heap=9 --save t.table");
    folder.expect("solve t.table 'heap=12 * 10**16'", json!({"grundy": 4}));
}

/// Tables as each format was first written, of every kind of key and value. They are never remade.
/// `verify` derives each entry from the rules, so it fails if keys come to be read otherwise.
#[test]
fn tables_of_every_format_open() {
    let formats = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tables")).unwrap();
    let files = formats.flat_map(|format| format.unwrap().path().read_dir().unwrap());
    let (folder, mut opened) = (Folder::new(), 0);
    // The library's tests open the table of a game written in Rust.
    for path in files.map(|file| file.unwrap().path()).filter(|it| !it.ends_with("rust.table")) {
        folder.write("t.table", std::fs::read(&path).unwrap());
        let (saved, solved) = (folder.json("solve t.table"), folder.json("solve t.table --all"));
        // A table of values has the positions that either player's moves lead to, in any order.
        let is_of_values = path.parent().unwrap().ends_with("format-2");
        let counted = if is_of_values { folder.json("info t.table") } else { solved.clone() };
        folder.expect("verify t.table", json!({"verified": counted["positions"]}));
        assert_eq!(saved["source"], "table", "{path:?}");
        for key in ["outcome", "score", "cost", "grundy", "best_move"] {
            assert_eq!(saved[key], solved[key], "{path:?}");
        }
        opened += 1;
    }
    assert!(opened >= 10);
}
