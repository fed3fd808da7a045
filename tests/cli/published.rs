//! Values that others have computed. Each test names its source.

use serde_json::json;

use crate::support::{Folder, test_game};

/// John Tromp, https://tromp.github.io/c4/c4.html
#[test]
fn connect_four_counts() {
    let folder = Folder::new();
    for game in ["connect4".into(), test_game("connect4-bits")] {
        for (size, positions) in [("width=4 height=4", 161_029), ("width=4 height=5", 1_706_255)] {
            let wanted = json!({"outcome": "draw", "positions": positions});
            folder.expect(&format!("solve {game} {size} --all --no-symmetry"), wanted);
        }
    }
}

/// OpenSpiel's counts; up to symmetry, the sum of OEIS A008907 (Russ Cox).
#[test]
fn tic_tac_toe_counts() {
    let folder = Folder::new();
    folder.expect(
        "solve tictactoe --all --no-symmetry",
        json!({"outcome": "draw", "positions": 5478, "ends": 958}),
    );
    folder.expect("solve tictactoe --all", json!({"positions": 765}));
}

/// Ronald de Man's Syzygy tables, in the statistics kept by Niklas Fiekas.
#[test]
fn longest_mates() {
    let folder = Folder::new();
    folder.expect("solve rook-mate --all --distance", json!({"outcome": "win", "longest": 32}));
    folder.expect(
        &format!("solve {} --all --distance", test_game("queen-mate")),
        json!({"longest": 20}),
    );
}

/// Irving, Donkers and Uiterwijk, "Solving Kalah" (2000).
#[test]
fn kalah_margins() {
    Folder::new().expect("solve kalah pits=4 seeds=3", json!({"score": 8}));
    Folder::new().expect("solve kalah pits=6 seeds=1", json!({"score": 2}));
}

/// The GamesCrafters group at Berkeley.
#[test]
fn l_game_and_quixo() {
    let folder = Folder::new();
    folder.expect(
        &format!("solve {} --all", test_game("l-game")),
        json!({"outcome": "draw", "positions": 2296}),
    );
    folder.expect(
        &format!("solve {} --distance", test_game("quixo")),
        json!({"outcome": "win", "distance": 7}),
    );
}

/// OEIS A003411 (Sloane, Guy and Topor), and A030193 (Jan Kristian Haugland).
#[test]
fn losing_piles() {
    let folder = Folder::new();
    let losses = folder.text("tabulate takeaway k=3 pile=1..300 --only loss --engine");
    assert_eq!(losses, "1, 2, 3, 4, 6, 8, 11, 15, 21, 29, 40, 55, 76, 105, 145, 200, 276\n");
    let losses =
        folder.text(&format!("tabulate {} pile=0..70 --only loss", test_game("subtract-square")));
    assert_eq!(losses, "0, 2, 5, 7, 10, 12, 15, 17, 20, 22, 34, 39, 44, 52, 57, 62, 65, 67\n");
}

/// The example in Project Euler's problem 260.
#[test]
fn three_piles_total() {
    let sweep = "z=0..100 y=0..z x=0..y --only loss --total x+y+z";
    Folder::new().expect(
        &format!("tabulate {} {sweep}", test_game("three-piles")),
        json!({"total": 173_895}),
    );
}

/// The samples of Codeforces 919F and 850C, and of LeetCode 913.
#[test]
fn contest_samples() {
    let samples = [
        ("hands-mod-five", "mine=[1]*8 theirs=[1]*8", "draw"),
        ("hands-mod-five", "mine=1,0,0,0,0,0,0,0 theirs=0,0,0,4,0,0,2,0", "win"),
        ("prime-powers", "numbers=1,1,17,17", "win"),
        ("prime-powers", "numbers=1,1,17,289", "loss"),
        ("cat-and-mouse", "", "draw"),
        ("cat-and-mouse", "graph=[[1,3],[0],[3],[0,2]]", "win"),
    ];
    for (game, settings, outcome) in samples {
        Folder::new()
            .expect(&format!("solve {} {settings}", test_game(game)), json!({"outcome": outcome}));
    }
}
