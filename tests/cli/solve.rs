//! `solve`, `games` and `new`.

use serde_json::json;

use crate::support::Folder;

#[test]
fn text_says_who_wins_and_how() {
    let folder = Folder::new();
    let commands = [
        "solve takeaway pile=32",
        "solve tictactoe --after '0 1' --moves --distance --line",
        "solve tictactoe --after '0 3 1 4 2'",
        "solve kalah --after 'sow(1)'",
        "solve bridge --line",
        "solve chomp rows=3,3 --all --grundy --distance",
    ];
    let transcript = commands.map(|command| format!("$ mexer {command}\n{}", folder.text(command)));
    insta::assert_snapshot!(transcript.join("\n"));
}

#[test]
fn methods_and_threads_agree() {
    let folder = Folder::new();
    for game in [
        "nim piles=3,5,6 --grundy",
        "connect4 width=4 height=4 --after 1",
        "kalah",
        "chomp --distance",
    ] {
        let plain = folder.json(&format!(
            "solve {game} --moves --engine --method retrograde --threads 1 --no-symmetry"
        ));
        for flags in
            ["--method search", "--method search --threads 3", "--method auto", "--steps 1e6"]
        {
            assert_eq!(
                folder.json(&format!("solve {game} --moves --engine {flags}")),
                plain,
                "{game} {flags}"
            );
        }
    }
}

#[test]
fn best_moves_end_a_won_game() {
    let rules = "players 1\nstate at = 0\nwin if at == 3\nmove wait: pass\nmove step: at += 1\n";
    Folder::with_rules(rules)
        .expect("solve my.game --line", json!({"line": ["step", "step", "step"]}));
    let rules = "players 1\nstate at = 0\nend if at == 2\nmove hop: at = 1 - at; cost 0\nmove exit if at: at = 2; cost 5\n";
    Folder::with_rules(rules)
        .expect("solve my.game --line", json!({"cost": 5, "line": ["hop", "exit"]}));
}

#[test]
fn endless_play_has_its_winner() {
    let folder = Folder::with_rules("state at = 0\nwinner 1 if endless\nmove turn: at = 1 - at\n");
    folder.expect("solve my.game --distance", json!({"outcome": "loss", "distance": null}));
    folder.expect("solve my.game player=1", json!({"outcome": "win", "best_move": "turn"}));
}

#[test]
fn banked_points_follow_the_player_to_move() {
    let rules =
        "state n = 6\nmove take(t in 1..min(2, n)):\n    n -= t; gain t\n    if t == 1: again\n";
    let folder = Folder::with_rules(rules);
    folder.expect("solve my.game --after 1", json!({"to_move": 0, "banked": 1, "score": 5}));
    folder.expect(
        "solve my.game --after 'take(1), take(2)'",
        json!({"to_move": 1, "banked": -3, "score": 3}),
    );
}

#[test]
fn positions_may_be_any_width_and_may_grow() {
    let wide =
        "state row = [10**15] * 40\nmove drop(i in 0..2) if row[i] > 10**15 - 4: row[i] -= 1\n";
    Folder::with_rules(wide).expect("solve my.game --all", json!({"positions": 125}));
    let growing = "state row = []\nmove add(x in [-len(row), 7 ** len(row)]) if len(row) < 14: row.append(x)\n";
    Folder::with_rules(growing)
        .expect("solve my.game --all", json!({"positions": 32_767, "outcome": "loss"}));
    let unsigned =
        "state b: 0..2**64 - 1 = 2**64 - 1\nmove clear(i in 50..63) if b >> i & 1: b ^= 1 << i\n";
    Folder::with_rules(unsigned)
        .expect("solve my.game --all", json!({"positions": 16_384, "position": {"b": u64::MAX}}));
}

#[test]
fn a_search_stops_at_the_first_of_very_many_moves() {
    let folder = Folder::with_rules("state n = 10**18\nmove leave(m in range(n)): n = m\n");
    folder.expect("solve my.game", json!({"outcome": "win", "best_move": "leave(0)"}));
    folder
        .expect("solve my.game --after 'leave(10**17)'", json!({"position": {"n": 10u64.pow(17)}}));
}

#[test]
fn reported_positions_are_not_symmetric_stand_ins() {
    let rules = "state a = 0\nstate b = 5\nmove left if a: a -= 1\nmove right if b: b -= 1\nsymmetry swap: a, b = b, a\n";
    for (settings, a, b) in [("a=0 b=5", 0, 5), ("a=5 b=0", 5, 0)] {
        let wanted = json!({"longest": 5, "longest_at": {"a": a, "b": b}, "by_distance": [1, 1, 1, 1, 1, 1]});
        Folder::with_rules(rules)
            .expect(&format!("solve my.game {settings} --all --distance"), wanted);
    }
}

#[test]
fn files_as_people_save_them() {
    let folder = Folder::new();
    let rules = "# Stöcke\r\nparam takes = [1]\r\nstate pile = 5 \r\n\r\nmove take(t in takes) if t <= pile:\r\n\tpile -= t";
    let utf16: Vec<_> =
        [0xfeff].into_iter().chain(rules.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    folder.write("takes.txt", "\u{feff}1;\t\"2\"\r\n\r\n3,\r\n");
    for bytes in [format!("\u{feff}{rules}").into_bytes(), utf16] {
        folder.write("my.game", bytes);
        folder.expect(
            "solve my.game pile=8 takes=@takes.txt",
            json!({"params": {"takes": [1, 2, 3]}, "outcome": "loss"}),
        );
    }
}

#[test]
fn a_file_wins_over_a_bundled_game() {
    let folder = Folder::new();
    folder.write("nim", "state other = 1\n");
    folder.expect("solve nim", json!({"position": {"other": 1}}));
    assert!(folder.text("games nim").contains("piles"));
}

#[test]
fn the_starter_file_works_and_is_never_overwritten() {
    let folder = Folder::new();
    folder.text("new stones");
    folder.expect("solve stones.game pile=10**18", json!({"outcome": "loss", "source": "theory"}));
    folder.expect_failure("new stones", 2, &["stones.game"]);
}
