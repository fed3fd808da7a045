//! Runs the program in a folder of its own.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_mexer");

pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder that holds these rules as `my.game`.
    pub fn with_rules(rules: &str) -> Self {
        let folder = Self::new();
        folder.write("my.game", rules);
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path().join(name), contents).unwrap();
    }

    /// The arguments are split as a shell would split them.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(shlex::split(arguments).unwrap()).current_dir(self.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Starts a command with a pseudo-terminal for all three of its streams.
    #[cfg(unix)]
    pub fn in_terminal(&self, arguments: &str) -> rexpect::session::PtySession {
        let mut command = self.command(arguments);
        command.stdin(Stdio::inherit()).stdout(Stdio::inherit()).stderr(Stdio::inherit());
        command.env("TERM", "xterm").env_remove("NO_COLOR");
        rexpect::session::spawn_command(command, Some(60_000)).unwrap()
    }

    pub fn run_with_input(&self, arguments: &str, input: &(impl AsRef<[u8]> + ?Sized)) -> Ran {
        let input = input.as_ref();
        let mut child = self.command(arguments).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // The program may end without reading it all.
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!stderr.contains("panicked"), "mexer {arguments}\n{stderr}");
        Ran { code: output.status.code(), stdout, stderr }
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.run_with_input(arguments, "")
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn text(&self, arguments: &str) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.code, Some(0), "mexer {arguments}\n{}", ran.stderr);
        ran.stdout
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --json"))).unwrap()
    }

    /// Asserts that the answer has at least these keys, with these values.
    #[track_caller]
    pub fn expect(&self, arguments: &str, wanted: Value) {
        let answer = self.json(arguments);
        assert!(covers(&answer, &wanted), "mexer {arguments}\nwanted {wanted}\ngot {answer}");
    }

    /// Asserts the exit code, and that standard error has each of these phrases.
    #[track_caller]
    pub fn expect_failure(&self, arguments: &str, code: i32, phrases: &[&str]) {
        let ran = self.run(arguments);
        let says_it = phrases.iter().all(|phrase| ran.stderr.contains(phrase));
        assert!(
            ran.code == Some(code) && says_it,
            "mexer {arguments}\nwanted {code} and {phrases:?}\ngot {ran:#?}"
        );
    }
}

fn covers(answer: &Value, wanted: &Value) -> bool {
    match (answer, wanted) {
        (Value::Object(answer), Value::Object(wanted)) => wanted
            .iter()
            .all(|(key, wanted)| answer.get(key).is_some_and(|answer| covers(answer, wanted))),
        (Value::Array(answer), Value::Array(wanted)) => {
            answer.len() == wanted.len() && answer.iter().zip(wanted).all(|(a, w)| covers(a, w))
        }
        _ => answer == wanted,
    }
}

/// The path of a rule file in `tests/games`, quoted for a command.
pub fn test_game(name: &str) -> String {
    let path = format!("{}/tests/games/{name}.game", env!("CARGO_MANIFEST_DIR"));
    shlex::try_quote(&path).unwrap().into()
}
