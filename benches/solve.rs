//! Whole runs of the program, one for each method, and the library on a game written in Rust.
//! An argument picks the benchmarks whose names hold it.
//!
//! The signature is the counted work of all the runs. It is the same on every machine, so a change
//! that only speeds the code up leaves it alone, and one that alters a plan shows in it.

use std::process::Command;
use std::time::Instant;

use mexer::{Game, Moves, Result, Solver};

const RUNS: &[(&str, &str)] = &[
    ("start-up", "solve takeaway pile=32"),
    ("theory", "solve takeaway pile=10**18"),
    ("sweep", "tabulate takeaway pile=1..400 --grundy --count --engine"),
    ("stages", "solve connect4 width=4 height=5 --all"),
    ("retrograde", "solve rook-mate --all --distance"),
    ("alpha-beta", "solve connect4 width=5 height=5"),
    ("scores", "solve kalah pits=4 seeds=4"),
    ("dense", "solve wythoff a=300 b=299 --grundy --engine"),
    ("parts", "solve cram rows=4 cols=5 --grundy --engine"),
    ("costs", "solve bridge times=1..14 --engine"),
];

const SAMPLES: usize = 11;

fn measure(name: &str, mut work: impl FnMut()) {
    if std::env::args().skip(1).any(|only| !only.starts_with('-') && !name.contains(&only)) {
        return;
    }
    let mut times = [(); SAMPLES].map(|()| {
        let began = Instant::now();
        work();
        began.elapsed()
    });
    times.sort();
    println!("{name:16} median {:>9.2?}, least {:>9.2?}", times[SAMPLES / 2], times[0]);
}

/// Take a square number of stones.
struct Squares;

impl Game for Squares {
    type Position = u64;

    fn expand(&self, &pile: &u64, moves: &mut Moves<u64>) -> Result<()> {
        (1..=pile.isqrt()).try_for_each(|root| moves.push(pile - root * root).map(drop))
    }
}

/// The sum of the work that `--explain` lists.
fn work(arguments: &str) -> u64 {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mexer"));
    let output = command.args(arguments.split(' ')).arg("--explain").output().unwrap();
    let explanation = String::from_utf8(output.stderr).unwrap();
    let amounts = explanation.split(": spent ").skip(1).filter_map(|rest| rest.split(' ').next());
    amounts.map(|amount| amount.replace(',', "").parse::<u64>().unwrap()).sum()
}

fn main() {
    println!("{:16} {}", "signature", RUNS.iter().map(|(_, it)| work(it)).sum::<u64>());
    for (name, arguments) in RUNS {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mexer"));
        command.args(arguments.split(' '));
        measure(name, || assert!(command.output().unwrap().status.success()));
    }
    measure("library", || _ = Solver::new(Squares).grundy(&10_000).unwrap());
}
