//! Graph files as games.

use serde_json::json;

use crate::support::Folder;

#[test]
fn names_stand_for_nodes_everywhere() {
    let folder = Folder::new();
    folder.write("g.dot", "digraph { \"=1+1\" -> {a \"the end\"}; a -> b -> a; b -> a }");
    let start = json!({"position": {"node": "=1+1"}, "outcome": "win", "best_move": "to(the end)"});
    folder.expect("solve g.dot", start.clone());
    folder.expect("solve g.dot --after 'to(the end)'", json!({"outcome": "loss"}));
    folder.expect("solve g.dot node=a --after 'b a b' --moves", json!({"best_moves": ["to(a)"]}));
    let rows = "node,outcome,source\n'=1+1,win,engine\na,draw,engine\nthe end,loss,engine\nb,draw,engine\n";
    assert_eq!(folder.text("tabulate g.dot --csv"), rows);
    assert_eq!(folder.text("tabulate g.dot node=b,a --only draw"), "b, a\n");
    folder.expect_failure("solve g.dot node=theend", 2, &["no node named", "`the end`"]);
    folder.expect_failure("solve g.dot --after b", 2, &["not a legal move", "to(a)"]);

    folder.text("solve g.dot --save g.table");
    folder.expect("solve g.table", start);
    folder.expect("solve g.table node=b", json!({"outcome": "draw", "source": "table"}));
    folder.expect("verify g.table", json!({"verified": 4}));
}

#[test]
fn numbered_nodes_keep_their_numbers() {
    let folder = Folder::new();
    folder.write("g.edges", "7 6\n6 5\n5 4\n");
    folder.expect("check g.edges --claim 'win = node % 2'", json!({"theories": [{"holds": true}]}));
    assert_eq!(folder.text("tabulate g.edges --only win"), "7, 5\n");
    assert_eq!(folder.text("tabulate g.edges node=4..6 --only loss"), "4, 6\n");
    folder.expect_failure("solve g.edges node=3", 2, &["no node named `3`"]);
}

#[test]
fn each_player_takes_the_parallel_edge_that_suits() {
    let folder = Folder::new();
    folder.write("g.csv", "a,b,5\na,b,1\nb,c,10\nb,c,30\nb,c,20\n");
    folder.expect("solve g.csv --line", json!({"cost": 31, "line": ["to(b)", "to(c)"]}));
    folder.expect("solve g.csv player=1", json!({"cost": 15}));
}

#[test]
fn names_in_a_legacy_encoding_stay_apart() {
    let folder = Folder::new();
    folder.write("g.csv", b"from,to\nB\xe4r,B\xf6r\n");
    folder.expect_failure("solve g.csv", 2, &["g.csv:2", "--encoding"]);
    folder
        .expect("solve g.csv --encoding latin1", json!({"outcome": "win", "best_move": "to(Bör)"}));
}

#[test]
fn several_tokens_are_a_sum() {
    let folder = Folder::new();
    folder.write("g.csv", "from,to\na,b\na,c\nb,c\n");
    let expected = json!({"grundy": 3, "best_move": "0:to(b)"});
    folder.expect("solve g.csv --sum node=a,b --grundy", expected);
    folder.expect("solve g.csv --plus node=b --after 0:to(b)", json!({"outcome": "loss"}));
    folder.expect("solve nim piles=1,2 --plus piles=3", json!({"outcome": "loss"}));
}
