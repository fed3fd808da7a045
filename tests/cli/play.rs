//! `play`, through pipes and in a terminal.

use serde_json::{Value, json};

use crate::support::Folder;

fn record(folder: &Folder, arguments: &str, input: &str) -> Value {
    let ran = folder.run_with_input(&format!("play {arguments} --json"), input);
    assert_eq!(ran.code, Some(0), "{ran:#?}");
    serde_json::from_str(&ran.stdout).unwrap()
}

#[test]
fn a_game_of_each_kind() {
    let folder = Folder::new();
    let games = [
        ("takeaway pile=6", "undo\ntake(9)\ntkae(1)\n1 +\n\n2\n"),
        ("takeaway pile=6", "hint\n1\nundo\ntake 1\nhint\n1\n"),
        ("tictactoe --after '0 4 8 1' --second", "hint\nquit\n"),
        ("kalah pits=2 seeds=1", "hint\n0\n1\n1\n"),
        ("bridge times=1,2", "hint\n0 1\n"),
        ("kayles --sum pins=2,1", "0:1\n"),
    ];
    let transcript = games.map(|(arguments, input)| {
        let ran = folder.run_with_input(&format!("play {arguments}"), input);
        assert_eq!(ran.code, Some(0), "{ran:#?}");
        format!("$ mexer play {arguments}\n{}", ran.stdout)
    });
    insta::assert_snapshot!(transcript.join("\n"));
}

#[test]
fn a_won_game_is_never_let_slip() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(8));
    // Illegal moves are asked for again, so random numbers make a random opponent.
    for game in ["takeaway pile=33 --second", "takeaway pile=34", "takeaway pile=9 --misere"] {
        for _ in 0..4 {
            let input: String = (0..200).map(|_| format!("{}\n", random.u8(1..6))).collect();
            assert_eq!(record(&folder, game, &input)["outcome"], "loss", "{game}");
        }
    }
}

#[test]
fn a_loser_holds_out_and_a_winner_hurries() {
    let folder = Folder::with_rules("state n = 9\nmove take(t in [3, 1]) if t <= n: n -= t\n");
    assert_eq!(record(&folder, "my.game n=6 --second", "")["moves"], json!(["take(1)"]));
    assert_eq!(record(&folder, "my.game n=3 --second", "")["moves"], json!(["take(3)"]));
}

#[test]
fn a_theory_plays_where_the_engine_cannot() {
    let ran = Folder::new().run_with_input("play nim piles=10**18,10**18 ", "take(0, 7)\n");
    assert!(ran.stdout.contains("mexer relies on theory `"), "{ran:#?}");
    assert!(ran.stdout.contains("mexer plays take(1, 7)"), "{ran:#?}");
}

#[test]
fn a_turn_that_never_ends_ends_the_game() {
    let folder = Folder::with_rules("state n = 0\nmove turn:\n    n = 1 - n\n    again\n");
    assert_eq!(record(&folder, "my.game --second", "")["outcome"], "draw");
}

#[test]
fn a_file_of_moves_may_come_from_windows() {
    let moves = &record(&Folder::new(), "takeaway pile=3", "\u{feff}1\r\n")["moves"];
    assert_eq!(*moves, json!(["take(1)", "take(2)"]));
}

#[test]
fn a_puzzle_has_no_second_player() {
    Folder::new().expect_failure("play bridge --second", 2, &["one-player"]);
}

#[cfg(unix)]
#[test]
fn in_a_terminal_the_clock_waits_for_the_person() {
    let folder = Folder::new();
    let mut terminal = folder.in_terminal("play takeaway pile=4 --timeout 1");
    terminal.exp_string("> ").unwrap();
    std::thread::sleep(std::time::Duration::from_millis(1300));
    terminal.send_line("hint").unwrap();
    let before = terminal.exp_string("hint: take(1) wins in 3 moves").unwrap();
    assert!(!before.contains("visited"), "progress was shown at the prompt: {before}");
    for (typed, answer) in [("7", "not a legal move"), ("1", "plays take(1)"), ("2", "You win.")] {
        terminal.exp_string("> ").unwrap();
        terminal.send_line(typed).unwrap();
        terminal.exp_string(answer).unwrap();
    }
    terminal.exp_eof().unwrap();
}
