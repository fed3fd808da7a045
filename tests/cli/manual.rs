//! Follows the manual's pages, and the examples in `--help`, as a reader would.
//!
//! | A fenced block marked | Is |
//! |---|---|
//! | `file=NAME`, `append=NAME` | written to that file, or added to it. A rule file must solve. |
//! | `console` | run: each `$` line must print what follows it. |
//! | `sh` | run: each line that starts with `mexer` must succeed. |
//! | `sh long` | the same, but each may run out of time. |
//! | `pycon` | left to the Python package's tests. |
//! | `text` | left alone. |

use std::path::Path;
use std::process::Command;

use crate::support::{Folder, PROGRAM};

/// What a shell prints for the command, and whether that succeeded.
fn shell(folder: &Folder, command: &str) -> (String, bool) {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let own = Path::new(PROGRAM).parent().map(Path::to_owned);
    let path = std::env::join_paths(own.into_iter().chain(std::env::split_paths(&inherited)));
    let output = Command::new("bash")
        .args(["-c", &format!("exec 2>&1; {command}")])
        .env("PATH", path.unwrap())
        .current_dir(folder.path())
        .output()
        .unwrap();
    (String::from_utf8(output.stdout).unwrap(), output.status.success())
}

fn follow(page: &str) {
    let page = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(page)).unwrap();
    let folder = Folder::new();
    for block in page.split("\n```").skip(1).step_by(2) {
        let (marks, text) = block.split_once('\n').unwrap();
        let commands = text.lines().filter(|line| line.starts_with("mexer "));
        if let Some((kind, name)) = marks.split_once('=') {
            let so_far = std::fs::read_to_string(folder.path().join(name));
            let before = so_far.ok().filter(|_| kind.ends_with("append")).map(|it| it + "\n");
            folder.write(name, format!("{}{text}\n", before.unwrap_or_default()));
            if name.ends_with(".game") {
                folder.text(&format!("solve {name}"));
            }
        } else if marks == "console" {
            for exchange in format!("\n{text}").split("\n$ ").skip(1) {
                let (command, wanted) = exchange.split_once('\n').unwrap_or((exchange, ""));
                assert_eq!(shell(&folder, command).0.trim_end(), wanted.trim_end(), "$ {command}");
            }
        } else if marks == "sh" {
            for command in commands {
                let (printed, is_success) = shell(&folder, command);
                assert!(is_success, "$ {command}\n{printed}");
            }
        } else if marks == "sh long" {
            for command in commands {
                let (printed, _) = shell(&folder, &format!("{command} --timeout 0.2"));
                assert!(printed.contains("the time limit"), "$ {command}\n{printed}");
            }
        } else {
            assert!(["text", "pycon"].contains(&marks), "this block is not tested:\n{text}");
        }
    }
}

macro_rules! pages {
    ($($name:ident)*) => {
        $(#[test]
        fn $name() {
            follow(concat!("docs/", stringify!($name), ".md"));
        })*

        #[test]
        fn every_page_is_followed_and_linked() {
            for page in Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").read_dir().unwrap() {
                let name = page.unwrap().file_name().into_string().unwrap();
                let pages = [$(include_str!(concat!("../../docs/", stringify!($name), ".md"))),*];
                let is_shown = name.ends_with(".png") && pages.iter().any(|it| it.contains(&format!("]({name})")));
                assert!(is_shown || include_str!("../../README.md").contains(&format!("(docs/{name})")), "{name}");
                assert!(name.strip_suffix(".md").is_none_or(|it| [$(stringify!($name)),*].contains(&it)));
            }
        }
    };
}

pages! {
    architecture chance cli discovery explorer games graphs language library partisan performance pictures python scale solvers sums
    tables theorems theories tutorial
}

#[test]
fn the_readme() {
    follow("README.md");
}

#[test]
fn each_command_has_an_example_that_works() {
    let folder = Folder::new();
    folder.text("solve connect4 width=4 height=3 --save c4.table");
    let help = folder.text("--help");
    let listed = help.split_once("Commands:\n").unwrap().1.lines().take_while(|it| !it.is_empty());
    for command in
        listed.filter_map(|line| line.split_whitespace().next()).filter(|&it| it != "help")
    {
        let help = folder.text(&format!("{command} --help"));
        let example = help.split_once("Example:").expect(command).1.trim();
        assert!(example.contains(&format!("mexer {command} ")), "{example}");
        // A server does not end, and has tests of its own.
        if command != "serve" {
            let (printed, is_success) = shell(&folder, example);
            assert!(is_success, "$ {example}\n{printed}");
        }
    }
}

#[test]
fn a_shell_completes_commands_and_flags() {
    let ask = "source <(mexer completions bash); COMP_WORDS=(mexer solve --mis); COMP_CWORD=2; \
               _mexer mexer --mis solve; echo $COMPREPLY";
    assert_eq!(shell(&Folder::new(), ask).0, "--misere\n");
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        let answer = Folder::new().json(&format!("completions {shell}"));
        assert!(answer["script"].as_str().unwrap().contains("tabulate"));
    }
}
