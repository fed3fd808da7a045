//! Alpha-beta search on rule files, against retrograde analysis.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::Folder;

#[test]
fn a_short_win_is_found_on_an_open_board() {
    let question = "solve connect4 width=7 height=6 --after '5 0 3 5' --distance --timeout 100";
    Folder::new()
        .expect(question, json!({"outcome": "win", "distance": 3, "best_move": "drop(4)"}));
}

/// The box of this board has 7·10^9 cells, each far slower than a dense table expects.
#[test]
fn a_slow_dense_table_gives_way() {
    Folder::new().expect(
        "solve connect4 width=5 height=4 --distance --timeout 100",
        json!({"outcome": "draw"}),
    );
}

/// Each is too large for the memoized search that comes first. The variants end in other ways.
#[test]
fn distances_by_search_equal_those_of_a_table() {
    let row = include_str!("../games/in-a-row.game").to_owned();
    let variants = [
        (row.clone(), "m=4 n=3 k=3", 12),
        (row.replace("lose if any", "win if any"), "m=4 n=3 k=3", 12),
        (row.replace("draw if stuck", "symmetry turn: board = board[::-1]"), "m=4 n=3 k=4", 12),
        (
            row.replace(
                ": board[s] = 1 + player",
                ":\n    board[s] = 1 + player\n    if s == 5: again",
            ),
            "m=4 n=3 k=3",
            12,
        ),
    ];
    let (mut random, mut searched) = (Rng::with_seed(1), 0);
    for (rules, settings, cells) in variants {
        let folder = Folder::with_rules(&rules);
        folder.text(&format!(
            "solve my.game {settings} --distance --method retrograde --save t.table"
        ));
        let mut lines = String::from("--distance\n");
        for _ in 0..40 {
            let moves = random.choose_multiple(0..cells, 2);
            let flag = if random.bool() { "--distance" } else { "" };
            lines += &format!("--after '{} {}' {flag}\n", moves[1], moves[0]);
        }
        folder.write("lines", lines);
        let mut answers = |game: &str| -> Vec<_> {
            let ran = folder.run(&format!("solve {game} --batch lines --json --explain"));
            searched += u32::from(ran.stderr.contains("alpha-beta: spent"));
            let rows = ran.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
            rows.map(|row| (row["outcome"].as_str().unwrap().to_owned(), row["distance"].clone()))
                .collect()
        };
        assert_eq!(
            answers(&format!("my.game {settings} --method search")),
            answers("t.table"),
            "{rules}"
        );
    }
    assert!(searched >= 2, "{searched}");
}
