//! The `mexer` program: arguments and presentation. The library does the work.
//!
//! The Python package compiles this folder too, as a module whose items it imports at its root.

pub(crate) mod batch;
pub(crate) mod common;
pub(crate) mod file_flags;
pub(crate) mod games;
pub(crate) mod guess;
pub(crate) mod interrupt;
pub(crate) mod judge;
pub(crate) mod new;
pub(crate) mod output;
pub(crate) mod period;
pub(crate) mod pictures;
pub(crate) mod play;
pub(crate) mod process;
pub(crate) mod progress;
pub(crate) mod rows;
pub(crate) mod serve;
pub(crate) mod solve;
pub(crate) mod start;
pub(crate) mod table;
pub(crate) mod tabulate;
pub(crate) mod theories;
pub(crate) mod value;
pub(crate) mod web;
pub(crate) mod words;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use mexer::{Error, ErrorKind, Result};

use output::Output;

/// Solves games from a short rule file.
#[derive(Parser)]
#[command(name = "mexer", version, after_help = "Start with:  mexer solve takeaway pile=32")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object, and nothing else
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Find the value of a position, and its best move
    #[command(after_help = "Example:  mexer solve nim piles=7,9,12,15 --moves")]
    Solve(solve::Arguments),
    /// Solve many starts, and print a row for each
    #[command(after_help = "Example:  mexer tabulate takeaway k=3 pile=1..200 --only loss")]
    Tabulate(tabulate::Arguments),
    /// Compare theories with the engine
    #[command(
        after_help = "Example:  mexer check nim 'piles=lists(0..6, 3)' --claim 'win = xor(piles) != 0'"
    )]
    Check(theories::CheckArguments),
    /// Propose closed forms that survive a larger range
    #[command(after_help = "Example:  mexer guess takeaway k=3 pile=1..2000")]
    Guess(guess::Arguments),
    /// Prove theories for positions too many to list
    #[command(after_help = "Example:  mexer prove nim --claim 'win = xor(piles) != 0'")]
    Prove(theories::ProveArguments),
    /// Run a game's `judge:` block on standard input
    #[command(after_help = "Example:  echo 1 32 2 | mexer judge takeaway")]
    Judge(common::Common),
    /// Find the period of a one-heap game's Grundy values
    #[command(after_help = "Example:  mexer period octal:0.77")]
    Period(period::Arguments),
    /// Work out a sum of partisan values, or compare two
    #[command(after_help = "Example:  mexer value '{3|1} + ^* - 2'")]
    Value(value::Arguments),
    /// Describe a saved table
    #[command(after_help = "Example:  mexer info c4.table")]
    Info(table::InfoArguments),
    /// Re-derive every entry of a saved table from its children and the rules
    #[command(after_help = "Example:  mexer verify c4.table")]
    Verify(table::VerifyArguments),
    /// Play against perfect play, in the terminal
    #[command(after_help = "Example:  mexer play nim piles=3,5,7")]
    Play(play::Arguments),
    /// Explore a game in a browser
    #[command(after_help = "With no game, it opens a gallery.\n\nExample:  mexer serve tictactoe")]
    Serve(serve::Arguments),
    /// Draw the values of one or two sweeps, or a thermograph
    #[command(after_help = "Example:  mexer plot wythoff a=0..100 b=0..100 -o wythoff.png")]
    Plot(pictures::PlotArguments),
    /// Draw the solved graph of positions
    #[command(after_help = "Example:  mexer graph nim piles=1,2,3 -o nim.svg")]
    Graph(pictures::GraphArguments),
    /// List the bundled games, or print one's rules
    #[command(after_help = "Example:  mexer games nim")]
    Games(games::Arguments),
    /// Write a rule file to start from
    #[command(after_help = "Example:  mexer new stones")]
    New(new::Arguments),
    /// Print a script that lets a shell complete commands and flags
    #[command(after_help = "Example:  source <(mexer completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// How a command came out, as its exit code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Answered = 0,
    /// A check said no.
    No = 1,
    BadInput = 2,
    Capped = 3,
}

impl Verdict {
    fn of_check(holds: bool) -> Self {
        if holds { Self::Answered } else { Self::No }
    }

    fn of_error(error: &Error) -> Self {
        match error.kind() {
            ErrorKind::Refuted => Self::No,
            kind if kind.is_cap() => Self::Capped,
            _ => Self::BadInput,
        }
    }
}

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().collect();
    ExitCode::from(run_program(&words, &[]) as u8)
}

/// `launcher` is the command that runs this program again, unless that is the executable itself.
pub(crate) fn run_program(words: &[OsString], launcher: &[OsString]) -> Verdict {
    process::save_address_space();
    let arguments = match Arguments::try_parse_from(words) {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() && words.iter().any(|word| word == "--json") => {
            let message = error.to_string();
            return Output::new(true)
                .fail(&Error::new(ErrorKind::Input, message.trim_start_matches("error: ").trim()));
        }
        Err(error) => error.exit(),
    };
    let writes_files =
        matches!(arguments.command, Command::Solve(_) | Command::Plot(_) | Command::Graph(_));
    interrupt::handle_signals(writes_files);
    let mut output = Output::new(arguments.json);
    let verdict = run(arguments.command, [launcher, &words[1..]], &mut output);
    let verdict = verdict.and_then(|verdict| output.finish().map(|()| verdict));
    verdict.unwrap_or_else(|error| output.fail(&error))
}

fn run(command: Command, relaunch: [&[OsString]; 2], output: &mut Output) -> Result<Verdict> {
    match command {
        Command::Check(arguments) => return theories::check(&arguments, output),
        Command::Verify(arguments) => return table::verify(&arguments, output),
        Command::Period(arguments) => return period::run(&arguments, output),
        Command::Prove(arguments) => return theories::prove(&arguments, output),
        Command::Guess(arguments) => return guess::run(&arguments, output),
        Command::Serve(arguments) => serve::run(arguments, relaunch, output),
        Command::Plot(arguments) => pictures::plot(&arguments, output),
        Command::Graph(arguments) => pictures::graph(&arguments, output),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "mexer", &mut script);
            let script = String::from_utf8_lossy(&script);
            if output.json {
                output.object(&serde_json::json!({ "script": script }))
            } else {
                output.text(script)
            }
        }
        Command::Value(arguments) => value::run(&arguments, output),
        Command::Info(arguments) => table::info(&arguments, output),
        Command::Solve(arguments) => return solve::run(&arguments, output),
        Command::Tabulate(arguments) => tabulate::run(&arguments, output),
        Command::Judge(arguments) => judge::run(&arguments, output),
        Command::Play(arguments) => play::run(&arguments, output),
        Command::Games(arguments) => games::run(&arguments, output),
        Command::New(arguments) => new::run(&arguments, output),
    }
    .map(|()| Verdict::Answered)
}
