//! `plot` and `graph`.

use serde_json::json;

use crate::support::Folder;

const MARKUP: &str =
    "state n = 3\nmove take(t in 1..n): n -= t\nshow:\n    print('<b>\"&amp;\\\\', n)\n";

#[test]
fn a_map_has_a_cell_for_each_start() {
    let folder = Folder::new();
    folder.text("plot wythoff a=0..19 b=0..19 -o w.png");
    let file = std::io::Cursor::new(std::fs::read(folder.path().join("w.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    let count = |is_it: fn(&&[u8]) -> bool| pixels.chunks(3).filter(is_it).count() as f64;
    let orange = count(|it| it[0] > 150 && it[2] < 60);
    let blue = count(|it| it[2] > 200 && it[0] < it[2] - 25);
    // 15 of the 400 starts are lost.
    assert!((orange / (orange + blue) * 400. - 15.).abs() < 1., "{orange} {blue}");
}

#[test]
fn a_plot_refuses_before_it_solves() {
    let folder = Folder::new();
    folder.expect_failure("plot connect4 width=7..9 height=6..7 -o c.jpg", 2, &[".png or .svg"]);
    folder.expect_failure("plot connect4 width=7..9 height=6..7 -o no/c.png", 2, &["no/c.png"]);
    folder.expect_failure("plot wythoff -o w.png", 2, &["no sweep"]);
    folder.expect_failure("graph connect4 -o c.svg", 3, &["--depth"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_graph_reads_back_as_the_same_game() {
    let folder = Folder::with_rules(MARKUP);
    for game in ["my.game", "takeaway pile=13", "nim piles=2,3,4"] {
        folder.text(&format!("graph {game} -o g.dot"));
        let own = folder.json(&format!("solve {game} --all --distance --no-symmetry"));
        let wanted =
            json!({"distance": own["distance"], "wins": own["wins"], "losses": own["losses"]});
        folder.expect("solve g.dot --all --distance", wanted);
    }
    folder.expect("graph tictactoe --depth 1", json!({"positions": 10, "moves": 9}));
}

#[test]
fn a_games_text_stays_text() {
    let folder = Folder::with_rules(MARKUP);
    folder.text("graph my.game -o g.svg");
    let svg = std::fs::read_to_string(folder.path().join("g.svg")).unwrap();
    assert!(
        svg.contains("&lt;b&gt;") && svg.contains("&amp;amp;") && !svg.contains("<b>"),
        "{svg}"
    );

    folder.write("<i>.game", MARKUP);
    folder.text("plot '<i>.game' n=0..9 -o p.svg");
    let svg = std::fs::read_to_string(folder.path().join("p.svg")).unwrap();
    assert!(svg.contains("&lt;i&gt;") && !svg.contains("<i>"), "{svg}");
}
