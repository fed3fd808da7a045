//! Follows the manual's pages as a reader would.
//!
//! A fenced block marked `file=NAME` is written to that file, and one marked `append=NAME` is added
//! to it. In a `console` block each `$` line is run by a shell, and must print what follows it.

use std::path::Path;
use std::process::Command;

use crate::support::{Folder, PROGRAM};

fn printed(folder: &Folder, command: &str) -> String {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let own = Path::new(PROGRAM).parent().map(Path::to_owned);
    let path = std::env::join_paths(own.into_iter().chain(std::env::split_paths(&inherited)));
    let output = Command::new("sh")
        .args(["-c", &format!("exec 2>&1; {command}")])
        .env("PATH", path.unwrap())
        .current_dir(folder.path())
        .output();
    String::from_utf8(output.unwrap().stdout).unwrap()
}

fn follow(page: &str) {
    let (folder, mut commands) = (Folder::new(), 0);
    for block in page.split("\n```").skip(1).step_by(2) {
        let (marks, text) = block.split_once('\n').unwrap();
        if let Some((_, name)) = marks.split_once("file=") {
            folder.write(name, format!("{text}\n"));
        } else if let Some((_, name)) = marks.split_once("append=") {
            let so_far = std::fs::read_to_string(folder.path().join(name)).unwrap();
            folder.write(name, format!("{so_far}\n{text}\n"));
        } else if marks == "console" {
            for exchange in format!("\n{text}").split("\n$ ").skip(1) {
                let (command, wanted) = exchange.split_once('\n').unwrap_or((exchange, ""));
                assert_eq!(printed(&folder, command).trim_end(), wanted.trim_end(), "$ {command}");
                commands += 1;
            }
        }
    }
    assert!(commands > 0);
}

#[test]
fn the_tutorial() {
    follow(include_str!("../../docs/tutorial.md"));
}

#[test]
fn the_page_on_theories() {
    follow(include_str!("../../docs/theories.md"));
}

#[test]
fn the_page_on_bundled_games() {
    follow(include_str!("../../docs/games.md"));
}
