//! Starts that are given as boards.

use serde_json::json;

use crate::support::Folder;

#[test]
fn the_board_says_whose_turn_it_is() {
    let folder = Folder::new();
    let noughts = "solve tictactoe board=1,2,1,0,2,0,1,0,0 --distance";
    folder.expect(noughts, json!({"outcome": "win", "distance": 1, "best_move": "place(7)"}));
    folder.expect(&format!("{noughts} player=0"), json!({"distance": 1, "best_move": "place(3)"}));
    let won = "solve tictactoe board=1,1,1,2,2,0,0,0,0 --distance";
    folder.expect(won, json!({"outcome": "loss", "distance": 0}));
    let small = "solve connect4 width=4 height=4";
    let given = folder.json(&format!("{small} columns=[[1,1,1,0],[2,2,0,0],[0,0,0,0],[0,0,0,0]]"));
    let played = folder.json(&format!("{small} --after '0 1 0 1 0'"));
    for key in ["position", "outcome", "best_move"] {
        assert_eq!(given[key], played[key]);
    }
}

#[test]
fn impossible_starts_are_refused_with_the_reason() {
    for (start, reason) in [
        ("tictactoe board=1,1,0,0,0,0,0,0,0", "X moves first"),
        ("tictactoe board=1,1,1,2,2,0,2,0,0", "already has three"),
        ("connect4 width=2 height=2 columns=[[0,1],[0,0]]", "above an empty cell"),
        ("rook-mate king=4,0 rook=0,7 enemy=4,7", "in check"),
        ("rook-mate king=4,0 rook=4,0", "one square"),
        ("rook-mate king=4,0 rook=0,7 enemy=4,1", "side by side"),
    ] {
        Folder::new().expect_failure(&format!("solve {start}"), 2, &[reason]);
    }
}

#[test]
fn a_table_keeps_its_first_mover() {
    let folder = Folder::new();
    folder.text("solve tictactoe board=1,0,0,0,0,0,0,0,0 --save t.table");
    folder.expect("solve t.table", json!({"source": "table", "position": {"player": 1}}));
    let later = json!({"source": "table", "outcome": "win", "position": {"player": 0}});
    folder.expect("solve t.table board=1,2,0,0,0,0,0,0,0", later);
}

#[test]
fn a_move_that_wins_at_once_is_named() {
    let (folder, solve) = (Folder::new(), "solve tictactoe board=1,0,0,1,0,2,0,2,0");
    folder.expect(solve, json!({"best_move": "place(1)", "wins_at_once": "place(6)"}));
    assert!(folder.text(solve).contains("wins at once: place(6)"));
    assert!(folder.json("solve nim piles=1,2").get("wins_at_once").is_none());
    // Taking the last stone loses at once.
    assert!(folder.json("solve nim piles=2 --misere").get("wins_at_once").is_none());
}
