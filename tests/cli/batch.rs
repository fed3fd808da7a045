//! `solve --batch`.

use std::io::{BufRead, BufReader, Write};

use serde_json::Value;

use crate::support::Folder;

fn rows(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_line_gets_the_answer_of_its_own_command() {
    let folder = Folder::new();
    for (game, lines) in [
        (
            "takeaway",
            &["pile=32", "k=3 pile=19 --moves", "pile=32 --after 'take(3)' --distance"][..],
        ),
        ("kayles", &["pins=4 --plus pins=1", "--sum pins=5,7,2 --grundy", "pins=9 --line"]),
        ("schwenk", &["pile=30", "'f(q)=q*q' pile=30", "pile=31"]),
    ] {
        folder.write("lines", lines.join("\n\n# a comment\n"));
        let alone = lines.iter().map(|line| folder.json(&format!("solve {game} {line}")));
        let batch = folder.text(&format!("solve {game} --batch lines --json"));
        assert_eq!(rows(&batch), alone.collect::<Vec<_>>());
    }
}

#[test]
fn a_line_adds_to_the_command() {
    let folder = Folder::new();
    let ran = folder.run_with_input("solve wythoff a=3 b=a+2 --grundy --batch -", "a=4\nb=3");
    let wanted =
        ["a=4 b=6", "a=3 b=3"].map(|it| folder.json(&format!("solve wythoff {it} --grundy")));
    for (line, wanted) in ran.stdout.lines().zip(&wanted) {
        assert!(
            line.starts_with("win\t") && line.ends_with(&format!("\tgrundy={}", wanted["grundy"]))
        );
    }
    assert_eq!(ran.stdout.lines().count(), 2);
}

#[test]
fn a_bad_line_gets_an_error_and_the_batch_goes_on() {
    let lines = "piel=3\npile='3\n--save x\npile=1..3\npile=5 --after 9\npile=34\n";
    let ran = Folder::new().run_with_input("solve takeaway --batch - --json", lines);
    let rows = rows(&ran.stdout);
    for (index, cause) in
        ["piel", "quotation", "--save", "one value", "not a legal"].iter().enumerate()
    {
        let message = rows[index]["error"]["message"].as_str().unwrap();
        assert!(
            message.contains(cause) && message.contains(&format!("line {}", index + 1)),
            "{message}"
        );
    }
    assert_eq!((ran.code, &rows[5]["outcome"]), (Some(2), &"loss".into()));
}

#[test]
fn a_cap_is_on_each_line() {
    let lines = "width=7 height=6\nwidth=3 height=3\n";
    for (cap, kind) in [("--timeout 2", "timeout"), ("--memory 40M --method retrograde", "memory")]
    {
        let ran =
            Folder::new().run_with_input(&format!("solve connect4 --batch - --json {cap}"), lines);
        let rows = rows(&ran.stdout);
        assert_eq!((ran.code, &rows[0]["error"]["kind"]), (Some(3), &kind.into()));
        assert_eq!(rows[1]["outcome"], "draw", "{ran:?}");
    }
}

#[test]
fn a_file_may_be_saved_in_any_usual_way() {
    let (folder, text) = (Folder::new(), "\u{feff}pile=32\r\n \r\npile=34");
    let wide: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &wide] {
        folder.write("lines", bytes);
        assert_eq!(folder.text("solve takeaway --batch lines"), "win\tbest_move=take(3)\nloss\n");
    }
    folder.expect_failure("solve takeaway --batch missing", 2, &["missing"]);
}

#[test]
fn each_answer_comes_before_the_next_line_is_sent() {
    let folder = Folder::new();
    let mut child = folder.command("solve takeaway --batch -").spawn().unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut answers = BufReader::new(output).lines();
    for pile in [21, 34, 55] {
        writeln!(input, "pile={pile}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), "loss");
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}
