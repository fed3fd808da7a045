//! Whole runs of the program, one for each method, and the library on a game written in Rust.

use std::process::Command;

use criterion::{Criterion, criterion_group, criterion_main};
use mexer::{Game, Moves, Result, Solver};

const RUNS: &[(&str, &str)] = &[
    ("start-up", "solve takeaway pile=32"),
    ("theory", "solve takeaway pile=10**18"),
    ("sweep", "tabulate takeaway pile=1..400 --grundy --count --engine"),
    ("stages", "solve connect4 width=4 height=5 --all"),
    ("retrograde", "solve rook-mate --all --distance"),
    ("alpha-beta", "solve connect4 width=5 height=5"),
    ("scores", "solve kalah pits=4 seeds=4"),
    ("costs", "solve bridge times=1..14 --engine"),
];

fn program(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("program");
    group.sample_size(10);
    for (name, arguments) in RUNS {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mexer"));
        command.args(arguments.split(' '));
        group.bench_function(*name, |bencher| {
            bencher.iter(|| assert!(command.output().unwrap().status.success()))
        });
    }
}

/// Take a square number of stones.
struct Squares;

impl Game for Squares {
    type Position = u64;

    fn expand(&self, &pile: &u64, moves: &mut Moves<u64>) -> Result<()> {
        (1..=pile.isqrt()).try_for_each(|root| moves.push(pile - root * root).map(drop))
    }
}

fn library(criterion: &mut Criterion) {
    criterion.bench_function("library/grundy", |bencher| {
        bencher.iter(|| Solver::new(Squares).grundy(&10_000).unwrap())
    });
}

criterion_group!(benches, program, library);
criterion_main!(benches);
